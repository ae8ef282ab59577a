//! The dependencies of manifests that are code or plain lines, and so have no keys to read.

use super::change::Lines;
use super::settings::Setting;
use super::tokens::{self, Token::*};
use super::{scope, words};
use crate::filetype::FileType;

/// The dependency on a line, as a manifest with keys would give it. Its value is the version, if any.
pub fn on_line(path: &str, lines: &Lines, index: usize) -> Option<Setting> {
    let (file, line) = (scope::file_name(path), lines.get(index).trim());
    let tokens = || tokens::of(line, FileType::of(path));
    let parent = || lines.parents(index).next().map_or("", |at| lines.get(at));
    let (name, version, group) = match file {
        "go.mod" => {
            let module = line.strip_prefix("require ");
            let module = module.or(parent().starts_with("require").then_some(line))?;
            let (module, version) = module.split_once(" v")?;
            (go_package(module)?, version, "")
        }
        _ if file == "Gemfile" || file.ends_with(".gemspec") => match tokens()[..] {
            [Word("gem"), Quoted(name), ref rest @ ..] => {
                (name, tokens::strings(rest).next().unwrap_or(""), parent())
            }
            [_, Sign("."), Word(call), ref rest @ ..] if call.ends_with("_dependency") => {
                let mut strings = tokens::strings(rest);
                (strings.next()?, strings.next().unwrap_or(""), call)
            }
            _ => return None,
        },
        "build.gradle" | "build.gradle.kts" => match tokens()[..] {
            [Word(group), Quoted(id), ..] | [Word(group), Sign("("), Quoted(id), ..]
                if parent().contains("dependencies") =>
            {
                let artifact = id.split_once(':')?.1;
                let (name, version) = artifact.split_once(':').unwrap_or((artifact, ""));
                (name, version, group)
            }
            _ => return None,
        },
        "setup.py" => match tokens()[..] {
            [Quoted(text)] | [Quoted(text), Sign(",")] if parent().contains("_require") => {
                let (name, version) = requirement(text);
                (name, version, parent())
            }
            _ => return None,
        },
        _ if is_requirements(path) => {
            let (name, version) = requirement(line);
            (name, version, file)
        }
        _ => return None,
    };
    let table = match words::has(group, "dev development test tests docs") {
        true => "dev-dependencies",
        false => "dependencies",
    };
    // What a dependency depends on is not the project's own choice.
    let is_own = tokens::is_name(name) && !name.starts_with('-') && !line.ends_with("// indirect");
    is_own.then(|| Setting {
        names: vec![name.into(), table.into()],
        value: version.into(),
        line: index,
        is_default: false,
    })
}

pub fn is_requirements(path: &str) -> bool {
    path.ends_with(".txt") && scope::file_name(path).contains("requirements")
}

/// The name in one of Python's requirements, and the rest.
pub fn requirement(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
    text.split_at(end.unwrap_or(text.len()))
}

/// The last step of a Go module's path, before any major version.
pub fn go_package(module: &str) -> Option<&str> {
    let mut steps = module.trim().rsplit('/');
    steps.find(|step| step.trim_start_matches('v').parse::<u8>().is_err())
}
