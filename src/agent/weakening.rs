//! Ways to weaken a guard that the text of a call does not show. The policy sees them as tags.

use std::path::Path;

use super::adapters::AGENTS;
use super::edit::FileEdit;
use super::{install, setup};
use crate::filetype::is_document;
use crate::ledger::Ledger;
use crate::policy::{CallTag, Input};
use crate::record::item;
use crate::repo::{Attributes, Node, Oid, Repo, Revision, Snapshot};
use crate::text::Text;
use crate::{Error, Result, Str, diff};

const EXCUSE: &str = "fact-ignore";

/// What a shell line turns out to do, when it is run in `cwd`.
pub fn of_line(repo: &Repo, input: &Input, cwd: &Path) -> Option<CallTag> {
    let Input::Shell(line) = input else {
        return None;
    };
    // Any other command on the line could write the file first.
    let is_plain = |c: char| c.is_alphanumeric() || "./_- ".contains(c);
    let file = match Vec::from_iter(line.split_whitespace())[..] {
        ["git", "fact", "import", file] | ["git-fact", "import", file] => cwd.join(file),
        _ => return None,
    };
    let are_new = || {
        let (items, ledger) = (item::parse(&install::text_of(&file)?)?, Ledger::open(repo)?);
        let mut facts = items.facts.iter();
        Ok::<_, Error>(facts.all(|(_, item)| ledger.fact(&item.id).is_none()))
    };
    let only_adds = line.trim().chars().all(is_plain) && file.is_file() && are_new().ok()?;
    only_adds.then_some(CallTag::OnlyNewFacts)
}

/// What `edit` does to the file at `path`, which starts at the root unless it is outside `repo`.
pub fn of_edit(repo: &Repo, path: &str, edit: &FileEdit) -> Option<CallTag> {
    let root = repo.root().ok()?;
    let file = root.join(path);
    let before = || Text::decode(&super::edit::content(&file)).text.into_owned();
    let real = dunce::canonicalize(&file).unwrap_or_else(|_| file.clone());
    for agent in AGENTS {
        let is_edited = |it: &&std::path::PathBuf| {
            **it == file || dunce::canonicalize(it).is_ok_and(|it| it == real)
        };
        if let Some(settings) = setup::files(root, agent).iter().find(is_edited) {
            // An edit that cannot be followed may be a deletion.
            let after = edit.applied_to(&before()).unwrap_or_default();
            let left = setup::guarded_events(root, agent, Some((settings, &after)));
            let had = setup::guarded_events(root, agent, None);
            if had.iter().any(|event| !left.contains(event)) {
                return Some(CallTag::RemovesGuard);
            }
        }
    }
    if !(can_excuse(path) && Path::new(path).is_relative()) {
        return None;
    }
    let before = before();
    let adds = |before: &str, after: &str| without_new_excuses(path, before, after).is_some();
    let adds_one = match (edit.applied_to(&before), edit) {
        (Some(after), _) => adds(&before, &after),
        // Some agents place a replacement that does not match exactly.
        (None, FileEdit::Replace(all)) => all.iter().any(|it| adds(&it.old, &it.new)),
        (None, _) => false,
    };
    adds_one.then_some(CallTag::AddsExcuse)
}

/// Each file of the work tree that has gained an excuse since `base`, as it would be without it.
pub fn unexcused_files(worktree: &Snapshot, base: Oid) -> Result<Vec<(Str, String)>> {
    let repo = worktree.repo;
    let text = |node: Option<Node>| match node.filter(Node::is_file) {
        Some(node) => Ok(Text::decode(&repo.read_document(node.id)?)
            .text
            .into_owned()),
        None => Ok::<_, Error>(String::new()),
    };
    let base = repo.snapshot(Revision::Commit(base))?;
    let mut files = Vec::new();
    for file in worktree.changes_since(&base, "")? {
        if can_excuse(&file.path) && file.after.is_some() {
            let plain = without_new_excuses(&file.path, &text(file.before)?, &text(file.after)?);
            files.extend(plain.map(|plain| (file.path, plain)));
        }
    }
    Ok(files)
}

fn can_excuse(path: &str) -> bool {
    is_document(path) || Attributes::are_in(path)
}

/// `after` with the excuses that `before` lacks put out of action, if there are any. Every line
/// keeps its number.
fn without_new_excuses(path: &str, before: &str, after: &str) -> Option<String> {
    let mut lines: Vec<String> = after.split_inclusive('\n').map(str::to_owned).collect();
    if Attributes::are_in(path) {
        let is_new = |line: &str| !before.lines().any(|old| old.trim() == line.trim());
        let hides = |word: &&str| {
            [
                "-fact",
                "fact=false",
                "linguist-vendored",
                "linguist-vendored=true",
            ]
            .contains(word)
        };
        for line in lines.iter_mut().filter(|line| !line.starts_with('#')) {
            if line.split_whitespace().any(|word| hides(&word)) && is_new(line) {
                let kept = line.split_whitespace().filter(|word| !hides(word));
                *line = Vec::from_iter(kept).join(" ") + "\n";
            }
        }
    } else if after.contains(EXCUSE) {
        let old: Vec<&str> = before.split_inclusive('\n').collect();
        // By passage, so that rewording a line that was excused adds nothing.
        for run in diff::runs(before, after)
            .into_iter()
            .filter(|it| it.changed)
        {
            if excuses_in(&lines[run.new.clone()].concat()) > excuses_in(&old[run.old].concat()) {
                for line in &mut lines[run.new] {
                    *line = line.replace(EXCUSE, &"x".repeat(EXCUSE.len()));
                }
            }
        }
    }
    Some(lines.concat()).filter(|plain| plain != after)
}

/// One in a code span is only spoken of.
fn excuses_in(text: &str) -> usize {
    let prose = text.lines().flat_map(|line| line.split('`').step_by(2));
    prose.map(|part| part.matches(EXCUSE).count()).sum()
}
