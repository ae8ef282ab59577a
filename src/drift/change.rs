//! What differs between a base and the present: the files, and their lines.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use foldhash::{HashMap, HashSet};

use super::page::Page;
use super::present::Present;
use super::scope::Purpose;
use super::settings::{self, Setting};
use super::{scope, tokens};
use crate::diff::{self, Run};
use crate::filetype::{FileType, Language};
use crate::repo::{Attributes, FileChange, Node, Snapshot, locked};
use crate::{Result, Str, parallel};

pub struct Change<'a> {
    pub base: &'a Snapshot<'a>,
    pub now: &'a Present<'a>,
    /// Sorted by path.
    pub files: Vec<FileChange>,
    /// The changed files of code and settings.
    pub edits: Vec<Edit>,
    added: Vec<(Str, Node)>,
    removed: Vec<(Str, Node)>,
    /// Of each added file, and of each removed one. `None` for one that the clone has lost.
    kinds: [OnceLock<Vec<Option<FileKind>>>; 2],
    moves: Mutex<HashMap<Str, Option<Str>>>,
    old_pages: Mutex<HashMap<Str, Option<Arc<Page>>>>,
    added_code: OnceLock<String>,
}

/// One file's text before and after. A side that does not exist is empty.
pub struct Edit {
    pub path: Str,
    pub purpose: Purpose,
    pub old: Lines,
    pub new: Lines,
    /// Only the changed runs.
    pub hunks: Vec<Run>,
    settings: OnceLock<[Vec<Setting>; 2]>,
}

pub struct Lines {
    pub text: String,
    /// Where each line starts, and then the end of the text.
    starts: Vec<u32>,
}

impl Lines {
    pub fn new(text: &str) -> Self {
        let text = without_tests(text).replace("\r\n", "\n");
        let ends = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        let mut starts: Vec<u32> = [0]
            .into_iter()
            .chain(ends)
            .chain([text.len() as u32])
            .collect();
        starts.dedup();
        Self { text, starts }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn get(&self, index: usize) -> &str {
        self.span(index..index + 1).trim_end()
    }

    /// The text of some lines, of which those past the end are left out.
    pub fn span(&self, lines: Range<usize>) -> &str {
        let start = |index: usize| self.starts[index.min(self.len())] as usize;
        &self.text[start(lines.start)..start(lines.end)]
    }

    pub fn index_of(&self, offset: usize) -> usize {
        self.starts
            .partition_point(|start| *start as usize <= offset)
            .saturating_sub(1)
    }

    /// The lines that the one at `index` is indented under, from the nearest outwards.
    pub fn parents(&self, index: usize) -> impl Iterator<Item = usize> {
        let mut depth = super::page::indent(self.get(index));
        (index.saturating_sub(500)..index)
            .rev()
            .filter(move |above| {
                let line = self.get(*above);
                let is_outer =
                    line.contains(char::is_alphabetic) && super::page::indent(line) < depth;
                depth = if is_outer {
                    super::page::indent(line)
                } else {
                    depth
                };
                is_outer
            })
    }
}

/// Rust keeps a file's tests at its end.
pub fn without_tests(text: &str) -> &str {
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), "\n#[cfg(test)]");
    let opens_module = |at: &usize| {
        let next = text[at + 1..].lines().nth(1);
        next.is_some_and(|line| line.starts_with("mod ") && line.ends_with('{'))
    };
    &text[..starts.find(opens_module).map_or(text.len(), |at| at + 1)]
}

impl Edit {
    pub fn new(path: &str, old: &str, new: &str) -> Self {
        let (old, new) = (Lines::new(old), Lines::new(new));
        let mut hunks = diff::runs(&old.text, &new.text);
        hunks.retain(|run| run.changed);
        Self {
            path: path.into(),
            purpose: Purpose::of(path),
            old,
            new,
            hunks,
            settings: OnceLock::new(),
        }
    }

    pub fn removed(&self) -> impl Iterator<Item = (usize, &str)> {
        let indexes = self.hunks.iter().flat_map(|hunk| hunk.old.clone());
        indexes
            .map(|index| (index, self.old.get(index)))
            .filter(|(_, line)| line.len() < LONGEST_LINE)
    }

    pub fn added(&self) -> impl Iterator<Item = (usize, &str)> {
        let indexes = self.hunks.iter().flat_map(|hunk| hunk.new.clone());
        indexes
            .map(|index| (index, self.new.get(index)))
            .filter(|(_, line)| line.len() < LONGEST_LINE)
    }

    /// What `read` finds on the removed lines, and on the added ones.
    pub fn on_changed_lines<T>(&self, read: impl Fn(&Lines, usize) -> Vec<T>) -> [Vec<T>; 2] {
        [
            self.removed()
                .flat_map(|(at, _)| read(&self.old, at))
                .collect(),
            self.added()
                .flat_map(|(at, _)| read(&self.new, at))
                .collect(),
        ]
    }

    /// The new lines that stand in place of the hunk with the old line `index`.
    pub fn replacing(&self, index: usize) -> Range<usize> {
        let hunk = self
            .hunks
            .get(self.hunks.partition_point(|hunk| hunk.old.end <= index));
        hunk.map_or(0..0, |hunk| hunk.new.clone())
    }

    /// Before and after.
    pub fn settings(&self, now: &Present) -> &[Vec<Setting>; 2] {
        self.settings.get_or_init(|| settings::of_edit(self, now))
    }

    pub fn kind(&self) -> FileType {
        FileType::of(&self.path)
    }
}

/// Whether a file is a document, and its language.
type FileKind = (bool, Option<Language>);

fn kind_of(path: &str) -> FileKind {
    (Purpose::of(path).is_document(), FileType::of(path).language)
}

/// A longer line is minified or generated.
const LONGEST_LINE: usize = 1000;

impl<'a> Change<'a> {
    /// `is_known` names the files whose edits need no second look.
    pub fn new(
        base: &'a Snapshot<'a>,
        now: &'a Present<'a>,
        mut is_known: impl FnMut(&FileChange) -> bool,
    ) -> Result<Self> {
        let files = now.snapshot.changes_since(base, "")?;
        let only = |side: fn(&FileChange) -> (Option<Node>, Option<Node>)| -> Vec<_> {
            let files = files.iter().filter(|file| side(file).1.is_none());
            files
                .filter_map(|file| Some((file.path.clone(), side(file).0?)))
                .collect()
        };
        let (added, removed) = (
            only(|it| (it.after, it.before)),
            only(|it| (it.before, it.after)),
        );
        let (mut attributes, mut edited) = (Attributes::new(now.snapshot), Vec::new());
        for file in paired(&files, &added, &removed) {
            let is_code = matches!(
                Purpose::of(&file.path),
                Purpose::Source | Purpose::Tooling | Purpose::Example
            );
            if is_code && !is_known(&file) && !attributes.skips(&file.path)? {
                edited.push(file);
            }
        }
        let sides = edited
            .iter()
            .flat_map(|file| [file.before, file.after])
            .flatten();
        base.repo
            .want(sides.filter(Node::is_file).map(|node| node.id))?;
        let edits = parallel::map(&edited, |file| read_edit(now, file))?
            .into_iter()
            .flatten()
            .collect();
        Ok(Self {
            base,
            now,
            files,
            edits,
            added,
            removed,
            kinds: Default::default(),
            moves: Mutex::default(),
            old_pages: Mutex::default(),
            added_code: OnceLock::new(),
        })
    }

    pub fn file(&self, path: &str) -> Option<&FileChange> {
        let at = self
            .files
            .binary_search_by(|file| file.path.as_str().cmp(path));
        at.ok().map(|at| &self.files[at])
    }

    pub fn added(&self) -> &[(Str, Node)] {
        &self.added
    }

    pub fn removed(&self) -> &[(Str, Node)] {
        &self.removed
    }

    pub fn sources(&self) -> impl Iterator<Item = &Edit> {
        self.edits
            .iter()
            .filter(|edit| edit.purpose == Purpose::Source)
    }

    /// Whether one of a small change's files uses `name`. For a large one the index is quicker.
    pub fn is_in_edits(&self, name: &str) -> bool {
        self.edits.len() < 50
            && self
                .sources()
                .any(|edit| tokens::uses(&edit.new.text, edit.kind(), name))
    }

    /// Every line that the change added to the project's own code.
    pub fn added_code(&self) -> &str {
        let lines = self.sources().flat_map(Edit::added);
        self.added_code
            .get_or_init(|| lines.flat_map(|(_, line)| [line, "\n"]).collect())
    }

    /// The new name of a removed file, or the old name of an added one.
    pub fn other_name(&self, path: &str) -> Result<Option<Str>> {
        if let Some(known) = locked(&self.moves).get(path) {
            return Ok(known.clone());
        }
        let (node, others, kinds) = match self.file(path).map(|file| (file.before, file.after)) {
            Some((Some(node), None)) => (node, &self.added, &self.kinds[0]),
            Some((None, Some(node))) => (node, &self.removed, &self.kinds[1]),
            _ => return Ok(None),
        };
        // A file keeps its kind or its content, which spares comparing a page with all new code.
        let kinds = kinds.get_or_init(|| {
            let kind = |(path, file): &(Str, Node)| {
                (!self.now.is_lost(path, file.id)).then(|| kind_of(path))
            };
            others.iter().map(kind).collect()
        });
        let own = Some(kind_of(path));
        let comparable = others
            .iter()
            .zip(kinds)
            .filter(|((_, file), kind)| file.id == node.id || **kind == own);
        let others = Vec::from_iter(comparable.map(|(other, _)| other.clone()));
        // All empty files are alike.
        let found = match self.base.repo.size(node.id) {
            Ok(0) => None,
            Err(_) if self.now.is_lost(path, node.id) => None,
            _ => self.base.repo.most_alike(path, node, &others)?.cloned(),
        };
        locked(&self.moves).insert(path.into(), found.clone());
        Ok(found)
    }

    /// The documents for `purpose` that the change added or edited.
    pub fn pages(&self, purpose: Purpose) -> Result<Vec<&'a Page>> {
        let paths = self.files.iter().map(|file| file.path.clone());
        self.now.pages_at(purpose, &Vec::from_iter(paths))
    }

    /// The document that the base has at `path`.
    pub fn old_page(&self, path: &str) -> Result<Option<Arc<Page>>> {
        if let Some(known) = locked(&self.old_pages).get(path) {
            return Ok(known.clone());
        }
        let page = match self.base.get(path)?.filter(Node::is_file) {
            Some(node) => Some(Arc::new(Page::new(
                path,
                node.id,
                self.now.text(path, node.id)?,
            ))),
            None => None,
        };
        locked(&self.old_pages).insert(path.into(), page.clone());
        Ok(page)
    }

    /// What `page` was in the base, under this name or another.
    pub fn earlier(&self, page: &Page) -> Result<Option<Arc<Page>>> {
        self.old_page(self.other_name(&page.path)?.as_ref().unwrap_or(&page.path))
    }

    /// Whether the base said what `page` says at `span`: on the same line, or on one that has been
    /// edited since. What the change itself wrote was never true before it.
    pub fn was_said(&self, page: &Page, span: &Range<usize>) -> Result<bool> {
        if self.file(&page.path).is_none() {
            return Ok(true);
        }
        let Some(old) = self.earlier(page)? else {
            return Ok(false);
        };
        let line = page.text[page.line_at(span.start)].trim();
        let mut places = old.text.match_indices(&page.text[span.clone()]);
        Ok(places.any(|(at, _)| {
            let was = old.text[old.line_at(at)].trim();
            was == line || !page.text.contains(was)
        }))
    }

    /// Whether a passage that a detector has matched is a claim about today that the base made too.
    pub fn is_left_behind(&self, page: &Page, span: &Range<usize>) -> Result<bool> {
        Ok(!page.tells_of_the_past(span.start) && self.was_said(page, span)?)
    }
}

/// The files whose content changed. One that is the only file of its name to go, while one other of
/// that name came, is taken to have moved, so that its lines are compared.
fn paired(files: &[FileChange], added: &[(Str, Node)], removed: &[(Str, Node)]) -> Vec<FileChange> {
    let ids = |files: &[(Str, Node)]| files.iter().map(|it| it.1.id).collect::<HashSet<_>>();
    let (arrived, left) = (ids(added), ids(removed));
    let mut by_name: HashMap<&str, [Vec<Node>; 2]> = HashMap::default();
    for (side, files) in [removed, added].into_iter().enumerate() {
        for (path, node) in files {
            by_name.entry(scope::file_name(path)).or_default()[side].push(*node);
        }
    }
    let changed = files.iter().filter_map(|file| {
        let pair = by_name
            .get(scope::file_name(&file.path))
            .filter(|sides| sides.iter().all(|side| side.len() == 1));
        let before = match (file.before, file.after) {
            (Some(node), None) if arrived.contains(&node.id) || pair.is_some() => return None,
            (None, Some(node)) if left.contains(&node.id) => return None,
            (None, _) => pair.map(|[old, _]| old[0]),
            (before, _) => before,
        };
        Some(FileChange {
            before,
            ..file.clone()
        })
    });
    changed.collect()
}

fn read_edit(now: &Present, file: &FileChange) -> Result<Option<Edit>> {
    let mut texts = [String::new(), String::new()];
    for (text, node) in texts.iter_mut().zip([file.before, file.after]) {
        let Some(node) = node.filter(Node::is_file) else {
            continue;
        };
        if now.is_lost(&file.path, node.id) {
            return Ok(None);
        }
        match now.decode(node.id, &now.snapshot.repo.read_document(node.id)?)? {
            Ok(read) => *text = read.text.into_owned(),
            Err(reason) => {
                let kind = FileType::of(&file.path);
                if kind.keys.is_some() || kind.language.is_some() {
                    now.skip(&file.path, reason);
                }
                return Ok(None);
            }
        }
    }
    Ok(Some(Edit::new(&file.path, &texts[0], &texts[1])))
}
