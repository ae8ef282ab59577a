//! Where a file has gone, judged as git does: by what appeared, and how alike it is.
//!
//! gix's own tracker is slower where many files moved, and reads attributes that differ between
//! clones. Callers here ask about the few files that something refers to.

use foldhash::HashMap;

use super::{Node, Repo};
use crate::path::file_name;
use crate::text::{FILE_LIMIT, Text};
use crate::{Result, Str};

/// The most files that are compared by content with one other.
const MOST_COMPARED: usize = 200;

impl Repo {
    /// The one of `candidates` that has the content of the file at `path`, or else shares most of
    /// its bytes, if that is at least half, git's own bar. The likest name breaks a tie.
    pub fn most_alike<'f>(
        &self,
        path: &str,
        file: Node,
        candidates: &'f [(Str, Node)],
    ) -> Result<Option<&'f Str>> {
        let copies = candidates.iter().filter(|(_, node)| node.id == file.id);
        if let Some((copy, _)) = copies.max_by_key(|(other, _)| shared_ending(other, path)) {
            return Ok(Some(copy));
        }
        let is_comparable = |node: &Node| {
            Ok::<_, crate::Error>(node.is_file() && self.size(node.id)? <= FILE_LIMIT as u64)
        };
        if candidates.is_empty() || !is_comparable(&file)? {
            return Ok(None);
        }
        let mut candidates: Vec<_> = candidates
            .iter()
            .filter(|(_, node)| node.is_file())
            .collect();
        candidates.sort_by_cached_key(|(other, _)| std::cmp::Reverse(shared_ending(other, path)));
        candidates.truncate(MOST_COMPARED);
        self.want(candidates.iter().map(|(_, node)| node.id))?;
        let (before, mut best) = (self.read(file.id)?, None);
        let before = Text::decode(&before).text;
        for (other, node) in candidates {
            if !is_comparable(node)? {
                continue;
            }
            let alike = likeness(&before, &Text::decode(&self.read(node.id)?).text);
            if alike >= 0.5 && best.is_none_or(|(most, _)| alike > most) {
                best = Some((alike, other));
            }
            // Those of the same name come first, and git too takes one that is nearly the same.
            if alike >= 0.75 && file_name(other) == file_name(path) {
                break;
            }
        }
        Ok(best.map(|(_, other)| other))
    }
}

fn shared_ending(one: &str, two: &str) -> usize {
    let pairs = one.bytes().rev().zip(two.bytes().rev());
    pairs.take_while(|(one, two)| one == two).count()
}

fn likeness(before: &str, after: &str) -> f64 {
    let mut unmatched: HashMap<&str, usize> = HashMap::default();
    before
        .lines()
        .for_each(|line| *unmatched.entry(line).or_default() += 1);
    let mut shared = 0;
    for line in after.lines() {
        if let Some(count @ 1..) = unmatched.get_mut(line) {
            *count -= 1;
            shared += line.len() + 1;
        }
    }
    shared as f64 / before.len().max(after.len()).max(1) as f64
}
