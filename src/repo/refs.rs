//! Refs and revisions. gix cannot read reftable and would see no refs at all, so there they go
//! through `git`.

use gix::refs::transaction::{Change, LogChange, PreviousValue, RefEdit};

use super::{Oid, Repo, Signature};
use crate::error::Context;
use crate::text::{brief, quoted};
use crate::{Error, Result};

impl Repo {
    fn uses_reftable(&self) -> bool {
        self.config("extensions.refStorage")
            .is_some_and(|storage| storage != "files")
    }

    /// `None` while the branch is unborn.
    pub fn head(&self) -> Result<Option<Oid>> {
        if self.uses_reftable() {
            return self.ask_git("HEAD");
        }
        let head = self.gix().head().context(|| "cannot read HEAD")?;
        Ok(head.id().map(|id| Oid(id.detach())))
    }

    fn ask_git(&self, spec: &str) -> Result<Option<Oid>> {
        let args = ["rev-parse", "--quiet", "--verify", "--end-of-options", spec];
        Ok(Oid::parse(self.git(args).output()?.stdout.trim_ascii()))
    }

    /// The commit that `spec` names, in any of git's spellings, if there is one.
    pub fn find_commit(&self, spec: &str) -> Result<Option<Oid>> {
        let spec = format!("{spec}^{{commit}}");
        if !self.uses_reftable()
            && let Ok(id) = self.gix().rev_parse_single(spec.as_str())
        {
            return Ok(Some(Oid(id.detach())));
        }
        self.ask_git(&spec)
    }

    pub fn resolve(&self, spec: &str) -> Result<Oid> {
        self.find_commit(spec)?.ok_or_else(|| {
            Error::could_not_look(format!("{} is not a commit in this clone", brief(spec)))
                .with_help("check its spelling, or bring it here with `git fetch`")
        })
    }

    /// Every ref under `prefix`, which ends in a slash.
    pub fn refs(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        if self.uses_reftable() {
            let listed = self
                .git(["for-each-ref", "--format=%(objectname) %(refname)", prefix])
                .run()?;
            let parts = listed.lines().filter_map(|line| line.split_once(' '));
            return Ok(parts
                .filter_map(|(id, name)| Some((name.to_owned(), Oid::parse(id)?)))
                .collect());
        }
        let doing = || format!("cannot read the refs under {prefix}");
        let platform = self.gix().references().context(doing)?;
        let mut found = Vec::new();
        for reference in platform.prefixed(prefix).context(doing)? {
            let mut reference = reference.context(doing)?;
            let id = match reference.follow_to_object() {
                // Git too skips a remote's `HEAD` whose branch is gone.
                Err(_) if reference.target().try_name().is_some() => continue,
                id => id.context(doing)?.detach(),
            };
            found.push((reference.name().as_bstr().to_string(), Oid(id)));
        }
        Ok(found)
    }

    pub fn reference(&self, name: &str) -> Result<Option<Oid>> {
        if self.uses_reftable() {
            return self.ask_git(name);
        }
        let doing = || format!("cannot read {name}");
        let Some(mut found) = self.gix().try_find_reference(name).context(doing)? else {
            return Ok(None);
        };
        Ok(Some(Oid(found.follow_to_object().context(doing)?.detach())))
    }

    /// Compare and swap. False if `name` was not at `old`, so that the caller starts again.
    pub fn swap_ref(&self, name: &str, old: Option<Oid>, new: Oid, by: &Signature) -> Result<bool> {
        let mut outcome = self.try_swap(name, old, new, by);
        // Plain git holds a ref's lock for a moment only.
        for _ in 0..10 {
            if outcome.is_ok() || self.reference(name)? != old {
                return Ok(outcome.is_ok());
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
            outcome = self.try_swap(name, old, new, by);
        }
        outcome
            .map(|()| true)
            .map_err(|error| self.leftover_lock(name).unwrap_or(error))
    }

    /// Fails if `name` is no longer at `old`.
    pub fn delete_ref(&self, name: &str, old: Oid) -> Result<()> {
        let args = ["update-ref", "-d", name, &old.to_string()];
        self.git(args).run().map(drop)
    }

    /// Names the lock file that stops `name` from moving, if there is one.
    pub fn leftover_lock(&self, name: &str) -> Option<Error> {
        let locks = [&format!("{name}.lock"), "reftable/tables.list.lock"];
        let lock = locks
            .iter()
            .map(|lock| self.common_dir.join(lock))
            .find(|lock| lock.exists())?;
        let lock = lock.to_string_lossy();
        Some(
            Error::could_not_look(format!("{name} is locked by {lock}")).with_help(format!(
                "if no git command is running, a killed one left it: rm {}",
                quoted(&lock)
            )),
        )
    }

    fn try_swap(&self, name: &str, old: Option<Oid>, new: Oid, by: &Signature) -> Result<()> {
        if self.uses_reftable() {
            let old = old.map(|id| id.to_string()).unwrap_or_default();
            return self
                .git(["update-ref", "-m", "git fact", name, &new.to_string(), &old])
                .run()
                .map(drop);
        }
        let doing = || format!("cannot update {name}");
        let change = Change::Update {
            log: LogChange {
                message: "git fact".into(),
                ..LogChange::default()
            },
            expected: old.map_or(PreviousValue::MustNotExist, |id| {
                PreviousValue::MustExistAndMatch(id.0.into())
            }),
            new: new.0.into(),
        };
        let edit = RefEdit::new(name.try_into().context(doing)?, change);
        let header = by.header();
        let committer = gix::actor::SignatureRef::from_bytes(header.as_bytes()).context(doing)?;
        self.gix()
            .edit_references_as([edit], Some(committer))
            .context(doing)
            .map(drop)
    }

    pub fn merge_base(&self, one: Oid, two: Oid) -> Result<Option<Oid>> {
        let base = self
            .gix()
            .merge_base(one.0, two.0)
            .context(|| "cannot find the merge base")?;
        Ok(base.map(|id| Oid(id.detach())))
    }

    /// Whether `ancestor` is `commit` or in its history.
    pub fn is_ancestor(&self, ancestor: Oid, commit: Oid) -> Result<bool> {
        Ok(self.merge_base(ancestor, commit)? == Some(ancestor))
    }

    /// Those of `commits` that are in the history of no other.
    pub fn independent(&self, commits: impl Iterator<Item = Oid>) -> Result<Vec<Oid>> {
        let mut heads: Vec<Oid> = Vec::new();
        'commits: for commit in commits {
            let mut kept = Vec::new();
            for head in &heads {
                match self.merge_base(*head, commit)? {
                    Some(base) if base == commit => continue 'commits,
                    Some(base) if base == *head => {}
                    _ => kept.push(*head),
                }
            }
            kept.push(commit);
            heads = kept;
        }
        Ok(heads)
    }

    /// The ref that the symbolic ref `name` points at.
    pub fn symbolic_target(&self, name: &str) -> Result<Option<String>> {
        if self.uses_reftable() {
            return Ok(self.git(["symbolic-ref", "--quiet", name]).run().ok());
        }
        let found = self
            .gix()
            .try_find_reference(name)
            .context(|| format!("cannot read {name}"))?;
        Ok(found.and_then(|found| Some(found.target().try_name()?.as_bstr().to_string())))
    }

    /// The nearest tag that matches `glob` in the history of `commit`.
    pub fn nearest_tag(&self, commit: Oid, glob: &str) -> Result<Option<String>> {
        let args = [
            "describe",
            "--tags",
            "--abbrev=0",
            &format!("--match={glob}"),
            &commit.to_string(),
        ];
        let output = self.git(args).output()?;
        Ok(output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }
}

impl Signature {
    /// As in a commit, after `author` or `committer`.
    pub(super) fn header(&self) -> String {
        format!("{} {} +0000", self.who, self.when.as_second())
    }
}
