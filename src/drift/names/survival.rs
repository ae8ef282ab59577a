//! Whether a name that one file lost is still to be had: from another, or from a dependency.

use super::declared::{self, runner};
use super::{Lost, is_used, is_used_in_any_spelling};
use crate::Result;
use crate::drift::change::{Change, Edit, Lines};
use crate::drift::page::has_word;
use crate::drift::project::is_manifest;
use crate::drift::stale::Noun;
use crate::drift::{scope, tokens, words};
use crate::filetype::FileType;

pub fn survives(change: &Change, lost: &Lost) -> Result<bool> {
    let (name, edit) = (&*lost.name, lost.edit);
    let declares = |path: &str, text: &str| {
        let all = declared::in_file(path, &Lines::new(text));
        all.iter().any(|it| it.0 == name && it.1 == lost.noun)
    };
    let in_files = |is_wanted: &dyn Fn(&str) -> bool,
                    test: &(dyn Fn(&str, &str) -> bool + Sync)|
     -> Result<bool> {
        let files = change.now.files()?.iter();
        let files: Vec<_> = files.filter(|file| is_wanted(&file.path)).collect();
        let has = change.now.read_each(&files, |file, text| {
            text.contains(name) && test(&file.path, text)
        })?;
        Ok(has.contains(&true))
    };
    let is_added = |word: &str| has_word(change.added_code(), word);
    let file = scope::file_name(&edit.path);
    Ok(match lost.noun {
        Noun::Script | Noun::Input if edit.kind().keys.is_some() => {
            in_files(&|path| scope::file_name(path) == file, &declares)?
        }
        Noun::MakeTarget => {
            let mut patterns = edit
                .new
                .text
                .lines()
                .filter_map(|line| line.split_once("%:"));
            patterns.any(|(start, _)| name.starts_with(start))
                || in_files(&|path| runner(path) == runner(file), &declares)?
        }
        Noun::Input => {
            // The root's documents speak of its submodules too.
            let folder = scope::folder_of(&edit.path);
            in_files(
                &|path| scope::is_under(path, folder) && path.ends_with(".tf"),
                &declares,
            )?
        }
        Noun::Package => edit.new.text.is_empty() || in_files(&is_manifest, &declares)?,
        Noun::Dependency | Noun::Tool => {
            change.now.project()?.is_called(name)
                || match (lost.noun, file) {
                    (Noun::Dependency, "package.json") => in_files(&is_manifest, &declares)?,
                    _ => in_files(&is_manifest, &|_, text| has_word(text, name))?,
                }
        }
        Noun::Subcommand => {
            is_quoted(change.added_code(), "", name)
                || edit.new.text.contains(&format!("\"{name} "))
                || edit.new.text.contains(&format!("'{name} "))
                || change.sources().any(|it| declares(&it.path, &it.new.text))
                || change.now.any_code(name, declares)?
        }
        Noun::Flag => {
            let bare = name.trim_start_matches('-');
            match words::is_distinctive(bare) {
                // A library may derive `--no-cache` from `cache`.
                true => {
                    bare.strip_prefix("no-").is_some_and(is_added)
                        || is_used(change, name)?
                        || is_used_in_any_spelling(change, bare)?
                }
                false => {
                    is_kept_by_command(change, lost)
                        || change.now.any_code(bare, |path, text| {
                            is_quoted(text, "(", bare)
                                || text
                                    .lines()
                                    .any(|line| line.trim().strip_prefix(bare) == Some(": {"))
                                || tokens::uses(text, FileType::of(path), name)
                                || declares(path, text)
                        })?
                }
            }
        }
        // A library may put a prefix before a name, as in `APP_` and `log_level`.
        Noun::Variable => {
            let is_added = |word: &str| words::spellings(word).iter().any(|it| is_added(it));
            is_used(change, name)?
                || name.split_once('_').is_some_and(|(prefix, rest)| {
                    is_added(rest)
                        && (is_added(prefix)
                            || is_added(&format!("{prefix}_"))
                            || words::is_distinctive(rest))
                })
        }
        // `output.max-size` may now be read as the field `max_size` of a type.
        _ => {
            let field = name.rsplit_once('.').map(|it| it.1);
            is_used_in_any_spelling(
                change,
                field.filter(|it| words::is_distinctive(it)).unwrap_or(name),
            )?
        }
    })
}

/// Whether the flag's own file still has its name, or the change wrote it anywhere.
pub fn is_kept_by_command(change: &Change, flag: &Lost) -> bool {
    let bare = flag.name.trim_start_matches('-');
    let mut spellings = words::spellings(bare.trim_start_matches("no-"));
    spellings.push(flag.name.to_string());
    spellings.iter().any(|it| {
        has_word(change.added_code(), it) || tokens::uses(&flag.edit.new.text, flag.edit.kind(), it)
    })
}

fn is_quoted(text: &str, before: &str, name: &str) -> bool {
    ['"', '\'']
        .iter()
        .any(|quote| text.contains(&format!("{before}{quote}{name}{quote}")))
}

/// Whether the file went with the whole of its package, which as a rule moved to a repository of its own.
pub fn left_with_package(change: &Change, edit: &Edit) -> bool {
    edit.new.text.is_empty()
        && change.removed().iter().any(|(path, _)| {
            let folder = scope::folder_of(path);
            !folder.is_empty() && scope::is_under(&edit.path, folder) && is_manifest(path)
        })
}

/// Whether the file went while a manifest gained something that is called after it, or after `name`.
pub fn moved_to_dependency(change: &Change, edit: &Edit, name: &str) -> bool {
    let names = [name, scope::stem(&edit.path)].map(words::folded);
    let manifests = change.sources().filter(|it| is_manifest(&it.path));
    let mut added = manifests
        .flat_map(Edit::added)
        .map(|(_, line)| words::folded(line));
    edit.new.text.is_empty()
        && added.any(|line| {
            names
                .iter()
                .any(|name| name.len() > 4 && line.contains(&**name))
        })
}
