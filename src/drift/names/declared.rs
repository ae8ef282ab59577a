//! Names that need no parser to be found: scripts, targets, flags, variables, keys, dependencies.

use foldhash::HashSet;

use super::Lost;
use crate::drift::change::{Change, Edit, Lines};
use crate::drift::project::is_manifest;
use crate::drift::settings::{self, Setting};
use crate::drift::stale::Noun;
use crate::drift::tokens::{self, Token, Token::*};
use crate::drift::{dependencies, scope, words};
use crate::filetype::FileType;

/// What the file's removed lines declare and its added lines do not.
pub(super) fn lost<'a>(change: &Change, edit: &'a Edit) -> Vec<Lost<'a>> {
    if edit.removed().next().is_none() || scope::is_generated(&edit.old.text) {
        return Vec::new();
    }
    let [old, new] = on_both_sides(change, edit);
    let kept: HashSet<_> = new.iter().map(|(name, noun, _)| (name, noun)).collect();
    let lost = old
        .iter()
        .filter(|(name, noun, _)| !kept.contains(&(name, noun)));
    lost.map(|(name, noun, line)| Lost {
        name: name.into(),
        noun: *noun,
        edit,
        line: *line,
    })
    .collect()
}

/// A name, what it is of, and its line.
pub type Declared = (String, Noun, usize);

/// Before and after: all that a file of keys declares, or what the changed lines of code do.
pub fn on_both_sides(change: &Change, edit: &Edit) -> [Vec<Declared>; 2] {
    if edit.kind().keys.is_none() {
        return edit.on_changed_lines(|lines, index| on_line(&edit.path, lines, index));
    }
    let sides = edit.settings(change.now).each_ref();
    sides.map(|all| all.iter().filter_map(|it| keyed(&edit.path, it)).collect())
}

pub fn in_file(path: &str, lines: &Lines) -> Vec<Declared> {
    if FileType::of(path).keys.is_none() {
        return (0..lines.len())
            .flat_map(|index| on_line(path, lines, index))
            .collect();
    }
    let all = settings::of_file(path, lines).unwrap_or_default();
    all.iter().filter_map(|it| keyed(path, it)).collect()
}

fn keyed(path: &str, setting: &Setting) -> Option<Declared> {
    let names: Vec<&str> = setting.names.iter().rev().map(|name| &**name).collect();
    let file = scope::file_name(path);
    let table = names.iter().position(|name| {
        name.to_lowercase().ends_with("dependencies")
            || name.starts_with("require") && file == "composer.json"
            || *name == "ItemGroup" && names.contains(&"PackageReference")
    });
    let is_for_development = names
        .iter()
        .take(table.map_or(0, |at| at + 1))
        .any(|name| words::has(name, "dev"));
    let dependency = if is_for_development {
        Noun::Tool
    } else {
        Noun::Dependency
    };
    let (name, noun) = match (&names[..], table) {
        (["name"] | ["package" | "project", "name"], _) if is_manifest(path) => {
            (&*setting.value, Noun::Package)
        }
        (["scripts", name], _) if matches!(file, "package.json" | "composer.json") => {
            (*name, Noun::Script)
        }
        (["tasks", name, ..], _) if runner(path).is_some() => (*name, Noun::MakeTarget),
        (["inputs" | "outputs", name, ..], _) if file.starts_with("action.y") => {
            (*name, Noun::Input)
        }
        (["features", name], _) if file == "Cargo.toml" => (*name, Noun::Key),
        (_, Some(table)) if is_manifest(path) => match names
            .get(table + 1)
            .filter(|_| !names[table].starts_with("optional-"))
        {
            // An element is known by its name only where it has siblings to be told from.
            Some(&"dependency" | &"PackageReference") => {
                match names.get(table + 2)?.trim_start_matches('@') {
                    "artifactId" | "Include" => (&*setting.value, dependency),
                    "groupId" | "version" | "Version" | "scope" => return None,
                    name => (name, dependency),
                }
            }
            Some(name) => (*name, dependency),
            None => (dependencies::requirement(&setting.value).0, dependency),
        },
        // The rest of a manifest sets up other people's tools.
        _ if is_manifest(path)
            || !words::has(
                path,
                "config configs conf settings default defaults schema values env",
            ) =>
        {
            return None;
        }
        _ if is_variable(setting.key()) => (setting.key(), Noun::Variable),
        _ => (
            *names
                .iter()
                .rev()
                .find(|name| words::is_distinctive(name))?,
            Noun::Key,
        ),
    };
    Some((name.into(), noun, setting.line))
}

/// Those that the system defines outlive any program's use of them.
fn is_variable(name: &str) -> bool {
    !["LC_", "XDG_", "LD_", "HTTP_", "HTTPS_"]
        .iter()
        .any(|start| name.starts_with(start))
        && name.len() > 5
        && name.trim_matches('_').contains('_')
        && name
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || byte.is_ascii_digit() || byte == b'_')
}

/// The program that runs the file's targets.
pub fn runner(path: &str) -> Option<&'static str> {
    let name = scope::file_name(path).to_lowercase();
    let ends = [
        ("makefile", "make"),
        (".mk", "make"),
        ("justfile", "just"),
        ("taskfile.yml", "task"),
        ("taskfile.yaml", "task"),
    ];
    ends.iter()
        .find(|(end, _)| name.ends_with(end))
        .map(|it| it.1)
}

fn targets(line: &str) -> impl Iterator<Item = &str> {
    let head = line.split_once(':').filter(|(head, rest)| {
        !line.starts_with([' ', '\t', '#']) && !rest.starts_with('=') && !head.contains("= ")
    });
    let names = head.into_iter().flat_map(|(head, _)| head.split(' '));
    names
        .map(|name| name.trim_start_matches('@'))
        .filter(|name| tokens::is_name(name))
}

pub fn on_line(path: &str, lines: &Lines, index: usize) -> Vec<Declared> {
    let (line, kind) = (lines.get(index), FileType::of(path));
    if let Some(dependency) = dependencies::on_line(path, lines, index) {
        return Vec::from_iter(keyed(path, &dependency));
    }
    if runner(path).is_some() {
        return targets(line)
            .map(|name| (name.into(), Noun::MakeTarget, index))
            .collect();
    }
    let tokens = tokens::of(line, kind);
    let named = (0..tokens.len()).filter_map(|at| {
        // A call may have its arguments on lines of their own.
        let opener = || {
            lines
                .parents(index)
                .next()
                .map_or("", |parent| lines.get(parent))
        };
        declared_by(&tokens[..at], tokens[at], &tokens[at + 1..], opener)
    });
    // Most JSON that code spells out is another service's.
    let is_foreign = line.contains("json:\"")
        && !line.contains("yaml:\"")
        && !words::has(path, "config configs settings options");
    let named = named.filter(|_| !is_foreign);
    let mut all: Vec<_> = named.map(|(name, noun)| (name, noun, index)).collect();
    // Click and Typer name a command after its function.
    if let [Word("def"), Word(name), ..] = tokens[..]
        && let above = lines.span(index.saturating_sub(30)..index)
        && above
            .rsplit("\n\n")
            .next()
            .is_some_and(|decorators| decorators.contains(".command()"))
    {
        all.push((name.replace('_', "-"), Noun::Subcommand, index));
    }
    if let Some(name) =
        tokens::lead(&tokens).filter(|_| kind.language == Some(crate::filetype::Language::Rust))
    {
        let above = lines.span(index.saturating_sub(1)..index);
        if (above.contains("#[arg(") || above.contains("#[clap("))
            && above.contains("long")
            && !above.contains("long =")
        {
            all.push((format!("--{}", name.replace('_', "-")), Noun::Flag, index));
        } else if name.starts_with(char::is_uppercase)
            && lines
                .parents(index)
                .next()
                .is_some_and(|at| is_enum_of_commands(lines.get(at)))
        {
            all.push((
                words::split(name).collect::<Vec<_>>().join("-"),
                Noun::Subcommand,
                index,
            ));
        }
    }
    all
}

fn is_enum_of_commands(line: &str) -> bool {
    line.contains("enum ") && words::has(line, "command commands subcommand subcommands cmd")
}

/// What `token` declares, given the tokens before and after it and the line that it is indented under.
fn declared_by<'a>(
    before: &[Token],
    token: Token,
    after: &[Token],
    opener: impl Fn() -> &'a str,
) -> Option<(String, Noun)> {
    let said = |wanted: &str| {
        before
            .iter()
            .any(|it| matches!(it, Word(word) if words::has(word, wanted)))
    };
    let is_first_string = !before.iter().any(|it| matches!(it, Quoted(_)));
    let (name, noun) = match (before, token) {
        ([.., Word("env"), Sign(".")], Word(name)) if is_variable(name) => (name, Noun::Variable),
        ([Word("option"), Sign("(")], Word(name)) if is_variable(name) => (name, Noun::Variable),
        ([Word("variable" | "output")], Quoted(name)) => (name, Noun::Input),
        (
            [
                ..,
                Word("yaml" | "json" | "toml" | "mapstructure" | "koanf"),
                Sign(":"),
            ],
            Quoted(tag),
        ) => (tag.split(',').next()?, Noun::Key),
        // YAML inside a string.
        ([], Word(name))
            if matches!(
                after,
                [Sign(":"), Quoted(_) | Number(_) | Word("true" | "false")]
            ) =>
        {
            (name, Noun::Key)
        }
        (
            [.., Word("Use"), Sign(":")]
            | [.., Word("command" | "add_parser" | "subcommand"), Sign("(")]
            | [.., Word("command"), Sign("("), Word("name"), Sign("=")],
            Quoted(usage),
        ) => (usage.split(' ').next()?, Noun::Subcommand),
        (_, Quoted(text)) if text.starts_with('-') => {
            const DECLARING: &str = "option options opt opts argument flag flags on case when";
            let flag = text
                .split([' ', ',', '=', '/', '|'])
                .find(|part| part.starts_with("--") && tokens::is_name(part))?;
            // In a condition's branch or in a list, it is passed to another program.
            let is_passed = before.contains(&Sign("?")) || said("push append");
            if is_passed {
                return None;
            }
            (said(DECLARING) || before.len() < 3 && words::has(opener(), DECLARING))
                .then_some((flag, Noun::Flag))?
        }
        (_, Quoted(name)) if !tokens::is_name(name) => return None,
        (_, Quoted(name))
            if is_variable(name)
                && (said("env environ getenv envvar environment var")
                    || before.last() == Some(&Sign("="))) =>
        {
            (name, Noun::Variable)
        }
        (_, Quoted(name))
            if is_first_string
                && !name.contains(char::is_uppercase)
                && (said("long flag flags pflag")
                    || before.first() == Some(&Word("Name")) && opener().contains("Flag")) =>
        {
            return Some((format!("--{name}"), Noun::Flag));
        }
        ([], Quoted(name)) if matches!(after.first(), Some(Sign(":" | "=>"))) => (name, Noun::Key),
        ([.., Sign("(")], Quoted(name))
            if is_first_string
                && said("get set add create register emit option config setting new")
                && !is_foreign(name) =>
        {
            (name, Noun::Key)
        }
        _ => return None,
    };
    (tokens::is_name(name) && (noun != Noun::Key || words::is_distinctive(name)))
        .then(|| (name.into(), noun))
}

/// A file's name or an HTTP header, which code uses and does not define.
fn is_foreign(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| extension.len() <= 4)
        || name.starts_with(char::is_uppercase) && name.contains('-')
}
