//! Questions about history that `git rev-list`, `git log` and `git diff` answer.

use jiff::Timestamp;

use super::{Oid, Repo};
use crate::Result;

/// Some files, named from the root.
#[derive(Debug, Clone, Copy)]
pub enum Pathspec<'a> {
    /// A file or a directory.
    Path(&'a str),
    Glob(&'a str),
}

impl Repo {
    fn rev_list(&self, flags: &[&str], tips: &[Oid], hidden: &[Oid]) -> Result<String> {
        let hidden = hidden.iter().map(|id| format!("^{id}\n"));
        let revisions: String = hidden
            .chain(tips.iter().map(|id| format!("{id}\n")))
            .collect();
        let listing = self.git([&["rev-list"], flags, &["--stdin"]].concat());
        listing.input(revisions).run()
    }

    /// The commits in the history of `tips`, and not of `hidden`, whose parents this clone lacks.
    pub fn cut_roots(&self, tips: &[Oid], hidden: Option<Oid>) -> Result<Vec<Oid>> {
        let mut cut = Vec::new();
        if !self.shallow_boundary().is_empty() {
            let roots = self.rev_list(&["--max-parents=0"], tips, hidden.as_slice())?;
            for root in roots.lines().filter_map(Oid::parse) {
                cut.extend(self.commit(root)?.cut.then_some(root));
            }
        }
        Ok(cut)
    }

    /// Whether a partial clone lacks any object in the history of `tips`.
    pub fn lacks_objects(&self, tips: &[Oid]) -> Result<bool> {
        let flags = ["--objects", "--quiet", "--missing=print"];
        Ok(self.promisor().is_some() && !self.rev_list(&flags, tips, &[])?.is_empty())
    }

    /// The commits, newest first, at which the history of `commit` joins that of `others`: itself,
    /// if it is in theirs. Those of `others` that this clone lacks are left out.
    pub fn branch_points(&self, commit: Oid, others: &[Oid]) -> Result<Vec<Oid>> {
        let listed = self.rev_list(&["--boundary", "--ignore-missing"], &[commit], others)?;
        if listed.is_empty() {
            return Ok(vec![commit]);
        }
        let boundary = listed.lines().filter_map(|line| line.strip_prefix('-'));
        Ok(boundary.filter_map(Oid::parse).collect())
    }

    /// When the oldest commit that `tip` has and `base` lacks was first written, which a rebase keeps.
    pub fn first_authored(&self, tip: Oid, base: Oid) -> Result<Option<i64>> {
        let listed = self.rev_list(&["--format=%at"], &[tip], &[base])?;
        Ok(listed.lines().filter_map(|line| line.parse().ok()).min())
    }

    /// The diff from `commit` to the work tree, for people.
    pub fn diff_since(&self, commit: Oid, files: Pathspec) -> Result<String> {
        let commit = commit.to_string();
        self.about(files, &["diff", "--no-ext-diff", "--no-textconv", &commit])
    }

    /// The latest commits to `files`, a line each, for people.
    pub fn log_since(&self, since: Timestamp, files: Pathspec) -> Result<String> {
        let since = format!("--since={since}");
        self.about(files, &["log", "-20", "--format=%h %an: %s", &since])
    }

    /// Whether a commit that `after` has and `before` lacks changes `path`, and says that it is a revert.
    pub fn has_revert(&self, before: Oid, after: Oid, path: &str) -> Result<bool> {
        // What git writes in the body, and the subject that forges keep when they squash a revert.
        let says = [
            "--basic-regexp",
            "--grep=^This reverts commit ",
            "--grep=^Revert \"",
        ];
        let range = format!("{before}..{after}");
        let args = [&["rev-list", "-1", "--full-history"], &says[..], &[&range]].concat();
        Ok(!self.about(Pathspec::Path(path), &args)?.is_empty())
    }

    fn about(&self, files: Pathspec, args: &[&str]) -> Result<String> {
        let pathspec = match files {
            Pathspec::Path(path) => format!(":(top,literal){path}"),
            Pathspec::Glob(glob) => format!(":(top,glob){glob}"),
        };
        self.git([args, &["--no-color", "--", &pathspec]].concat())
            // Some editors set it for all that they start.
            .env("GIT_LITERAL_PATHSPECS", "0")
            .run()
    }
}
