//! Names that need no parser to be found: scripts, targets, flags, variables, keys, dependencies.

use foldhash::HashSet;

use super::{Lost, is_used, is_used_in_any_spelling};
use crate::Result;
use crate::drift::change::{Change, Edit, Lines};
use crate::drift::page::whole_words;
use crate::drift::project::is_manifest;
use crate::drift::scope::{self, Purpose};
use crate::drift::settings::{self, Setting};
use crate::drift::stale::Noun;
use crate::drift::tokens::{self, Token, Token::*};
use crate::drift::words;
use crate::filetype::FileType;

/// What the file's removed lines declare and its added lines do not.
pub fn lost<'a>(change: &Change, edit: &'a Edit) -> Vec<Lost<'a>> {
    if edit.removed().next().is_none() || scope::is_generated(&edit.old.text) {
        return Vec::new();
    }
    let [old, new]: [Vec<_>; 2] = match edit.kind().keys {
        Some(_) => edit
            .settings(change.now)
            .each_ref()
            .map(|all| all.iter().filter_map(|it| keyed(&edit.path, it)).collect()),
        None => {
            let read = |lines, changed: &mut dyn Iterator<Item = (usize, &str)>| {
                changed
                    .flat_map(|(index, _)| on_line(&edit.path, lines, index))
                    .collect()
            };
            [
                read(&edit.old, &mut edit.removed()),
                read(&edit.new, &mut edit.added()),
            ]
        }
    };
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
type Declared = (String, Noun, usize);

fn keyed(path: &str, setting: &Setting) -> Option<Declared> {
    let names: Vec<&str> = setting.names.iter().rev().map(|name| &**name).collect();
    let file = scope::file_name(path);
    let table = names.iter().position(|name| {
        name.to_lowercase().ends_with("dependencies")
            || name.starts_with("require") && file == "composer.json"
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
        (["scripts", name], _) if file == "package.json" => (*name, Noun::Script),
        (["inputs" | "outputs", name, ..], _) if file.starts_with("action.y") => {
            (*name, Noun::Input)
        }
        (["features", name], _) if file == "Cargo.toml" => (*name, Noun::Key),
        (_, Some(table)) if is_manifest(path) => match names
            .get(table + 1)
            .filter(|_| !names[table].starts_with("optional-"))
        {
            Some(&"dependency") => (*names.get(table + 2)?, dependency),
            Some(name) => (*name, dependency),
            None => (
                setting
                    .value
                    .split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c))
                    .next()?,
                dependency,
            ),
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

pub fn is_makefile(path: &str) -> bool {
    let name = scope::file_name(path).to_lowercase();
    name.ends_with("makefile") || name.ends_with(".mk") || name.ends_with("justfile")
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
    if is_makefile(path) {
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
            | [.., Word("command" | "add_parser" | "subcommand"), Sign("(")],
            Quoted(usage),
        ) => (usage.split(' ').next()?, Noun::Subcommand),
        (_, Quoted(text)) if text.starts_with('-') => {
            const DECLARING: &str = "option options opt opts argument flag flags on case when";
            let flag = text
                .split([' ', ',', '=', '/', '|'])
                .find(|part| part.starts_with("--") && tokens::is_name(part))?;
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

/// Whether the project still has the name somewhere.
pub fn survives(change: &Change, lost: &Lost) -> Result<bool> {
    let name = &*lost.name;
    let declares = |path: &str, text: &str| {
        let lines = Lines::new(text);
        let all: Vec<_> = match FileType::of(path).keys {
            Some(_) => settings::of_file(path, &lines)
                .unwrap_or_default()
                .iter()
                .filter_map(|it| keyed(path, it))
                .collect(),
            None => (0..lines.len())
                .flat_map(|index| on_line(path, &lines, index))
                .collect(),
        };
        all.iter().any(|it| it.0 == name && it.1 == lost.noun)
    };
    let in_files = |is_wanted: &dyn Fn(&str) -> bool,
                    test: &(dyn Fn(&str, &str) -> bool + Sync)|
     -> Result<bool> {
        let files: Vec<_> = change
            .now
            .files()?
            .iter()
            .filter(|file| is_wanted(&file.path))
            .collect();
        Ok(change
            .now
            .read_each(&files, |file, text| {
                text.contains(name) && test(&file.path, text)
            })?
            .contains(&true))
    };
    let file = scope::file_name(&lost.edit.path);
    match lost.noun {
        Noun::Script | Noun::Input if lost.edit.kind().keys.is_some() => {
            in_files(&|path| scope::file_name(path) == file, &declares)
        }
        // A pattern rule may make any target.
        Noun::MakeTarget => Ok(in_files(&is_makefile, &declares)?
            || lost.edit.new.text.lines().any(|line| {
                line.split_once("%:")
                    .is_some_and(|(start, _)| name.starts_with(start))
            })),
        Noun::Input => {
            let folder = scope::folder_of(&lost.edit.path);
            // The root's documents speak of its submodules too.
            in_files(
                &|path| scope::is_under(path, folder) && path.ends_with(".tf"),
                &declares,
            )
        }
        Noun::Package => Ok(lost.edit.new.text.is_empty() || in_files(&is_manifest, &declares)?),
        Noun::Dependency if file == "package.json" => {
            Ok(in_files(&is_manifest, &declares)? || change.now.project()?.is_called(name))
        }
        Noun::Dependency | Noun::Tool => Ok(in_files(
            &|path| {
                is_manifest(path) || path.ends_with(".txt") && Purpose::of(path) == Purpose::Source
            },
            &|_, text| whole_words(text, name).next().is_some(),
        )? || change.now.project()?.is_called(name)),
        Noun::Subcommand => {
            let is_quoted = |text: &str| {
                ["\"", "'"]
                    .iter()
                    .any(|quote| text.contains(&format!("{quote}{name}{quote}")))
            };
            Ok(is_quoted(change.added_code())
                || ["\"", "'"]
                    .iter()
                    .any(|quote| lost.edit.new.text.contains(&format!("{quote}{name} ")))
                || change.now.any_code(name, declares)?
                || change.sources().any(|it| declares(&it.path, &it.new.text)))
        }
        Noun::Flag => {
            let bare = name.trim_start_matches('-');
            // A library may derive `--no-cache` from `cache`.
            let positive = bare
                .strip_prefix("no-")
                .filter(|rest| whole_words(change.added_code(), rest).next().is_some());
            match words::is_distinctive(bare) {
                true => Ok(positive.is_some()
                    || is_used(change, name)?
                    || is_used_in_any_spelling(change, bare)?),
                false => Ok(whole_words(change.added_code(), bare).next().is_some()
                    || tokens::uses(&lost.edit.new.text, lost.edit.kind(), bare)
                    || change.now.any_code(bare, |path, text| {
                        let is_argument = ["\"", "'"]
                            .iter()
                            .any(|quote| text.contains(&format!("({quote}{bare}{quote}")));
                        is_argument
                            || tokens::uses(text, FileType::of(path), name)
                            || declares(path, text)
                    })?),
            }
        }
        // A library may put a prefix before a name, as in `APP_` and `log_level`.
        Noun::Variable => Ok(is_used(change, name)?
            || name.split_once('_').is_some_and(|(prefix, rest)| {
                let is_added = |word: &str| {
                    words::spellings(word)
                        .iter()
                        .any(|it| whole_words(change.added_code(), it).next().is_some())
                };
                is_added(rest)
                    && (is_added(prefix)
                        || is_added(&format!("{prefix}_"))
                        || words::is_distinctive(rest))
            })),
        _ => is_used_in_any_spelling(change, name),
    }
}

/// A file's name or an HTTP header, which code uses and does not define.
fn is_foreign(name: &str) -> bool {
    name.rsplit_once('.')
        .is_some_and(|(_, extension)| extension.len() <= 4)
        || name.starts_with(char::is_uppercase) && name.contains('-')
}
