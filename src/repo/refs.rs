//! Refs and revisions. gix cannot read reftable and would see no refs at all, so there they go
//! through `git`.

use gix::refs::Target;
use gix::refs::transaction::{Change, LogChange, PreviousValue, RefEdit};

use super::{Oid, Repo, Revision, Signature, git, open};
use crate::command::Command;
use crate::error::Context;
use crate::text::{brief, quoted, visible};
use crate::{Error, Result};

impl Repo {
    pub(super) fn uses_reftable(&self) -> bool {
        self.config("extensions.refStorage")
            .is_some_and(|storage| storage != "files")
    }

    /// `None` while the branch is unborn.
    pub fn head(&self) -> Result<Option<Oid>> {
        if let Some(id) = self.follow("HEAD")? {
            return Ok(Some(id));
        }
        match self.symbolic_target("HEAD")? {
            Some(branch) if branch.starts_with("refs/heads/") => self.reference(&branch),
            _ => Err(broken("HEAD", "it names no branch and no commit")),
        }
    }

    /// `None` only if there is no such ref: a broken one is an error.
    pub fn reference(&self, name: &str) -> Result<Option<Oid>> {
        let id = self.follow(name)?;
        if id.is_none()
            && let Some(target) = self.symbolic_target(name)?
        {
            let why = format!("it points at {}, which does not exist", brief(&target));
            return Err(broken(name, &why));
        }
        Ok(id)
    }

    /// The object at the end of `name`, which may be symbolic. `None` where that leads to no ref.
    fn follow(&self, name: &str) -> Result<Option<Oid>> {
        if self.uses_reftable() {
            let id = self.rev_parse(name).ask()?.and_then(Oid::parse);
            return id.map(|id| self.existing(name, id)).transpose();
        }
        let mut next = name.to_owned();
        // Git follows no more than this either.
        for _ in 0..5 {
            match self.target(&next)? {
                None => return Ok(None),
                Some(Target::Object(id)) => return self.existing(&next, Oid(id)).map(Some),
                Some(Target::Symbolic(name)) => next = name.to_string(),
            }
        }
        Err(broken(name, "it leads through too many symbolic refs"))
    }

    fn target(&self, name: &str) -> Result<Option<Target>> {
        let found = self.gix().try_find_reference(name).context(|| UNREADABLE);
        let found = found.map_err(|error| broken(name, error.message()))?;
        if found.is_none() && self.common_dir.join(name).is_symlink() {
            return Err(broken(name, "it is a link to nothing"));
        }
        // gix also tries the name as a short one, under refs/heads/ and the like.
        let exact = found.filter(|found| found.name().as_bstr() == name);
        Ok(exact.map(|found| found.detach().target))
    }

    fn existing(&self, name: &str, id: Oid) -> Result<Oid> {
        match self.has(id) {
            true => Ok(id),
            false => Err(broken(name, &format!("its object {id} is missing"))),
        }
    }

    fn rev_parse(&self, spec: &str) -> git::Git {
        self.git(["rev-parse", "--quiet", "--verify", "--end-of-options", spec])
    }

    /// The commit that `spec` names, in any of git's spellings, if there is one.
    pub fn find_commit(&self, spec: &str) -> Result<Option<Oid>> {
        let spec = format!("{spec}^{{commit}}");
        if !self.uses_reftable()
            && let Ok(id) = self.gix().rev_parse_single(spec.as_str())
        {
            return Ok(Some(Oid(id.detach())));
        }
        // Git has several exit codes for a revision that is not here.
        Ok(Oid::parse(
            self.rev_parse(&spec).output()?.stdout.trim_ascii(),
        ))
    }

    pub fn resolve(&self, spec: &str) -> Result<Oid> {
        self.find_commit(spec)?.ok_or_else(|| {
            Error::could_not_look(format!("{} is not a commit in this clone", brief(spec)))
                .with_help("check its spelling, or bring it here with `git fetch`")
        })
    }

    /// Every ref under `prefix`, which ends in a slash. A broken one is an error, except that
    /// reftable does not list a symbolic ref that leads nowhere.
    pub fn refs(&self, prefix: &str) -> Result<Vec<(String, Oid)>> {
        let mut found = Vec::new();
        if self.uses_reftable() {
            let listing = self.git(["for-each-ref", "--format=%(objectname) %(refname)", prefix]);
            for line in listing.run()?.lines() {
                if let Some((Some(id), name)) = line
                    .split_once(' ')
                    .map(|(id, name)| (Oid::parse(id), name))
                {
                    found.push((name.to_owned(), self.existing(name, id)?));
                }
            }
            if found.is_empty() {
                // Git lists nothing, and succeeds, when it cannot read the tables.
                self.head()?;
            }
            return Ok(found);
        }
        let unreadable = |error: Error| broken(&format!("a ref under {prefix}"), error.message());
        // A listing starts after a damaged line of packed-refs without a word. A search for the
        // first name that the prefix allows ends at that line, and does report it.
        let first = self.gix().try_find_reference(&format!("{prefix}!"));
        first.context(|| UNREADABLE).map_err(unreadable)?;
        let platform = self.gix().references().context(|| UNREADABLE);
        let platform = platform.map_err(unreadable)?;
        for reference in platform
            .prefixed(prefix)
            .context(|| UNREADABLE)
            .map_err(unreadable)?
        {
            let reference = reference.context(|| UNREADABLE).map_err(unreadable)?;
            let name = reference.name().as_bstr().to_string();
            let id = match reference.detach().target {
                Target::Object(id) => Some(self.existing(&name, Oid(id))?),
                // A remote's `HEAD` outlives its branch in ordinary use.
                Target::Symbolic(_) if name.ends_with("/HEAD") => self.follow(&name)?,
                Target::Symbolic(_) => self.reference(&name)?,
            };
            found.extend(id.map(|id| (name, id)));
        }
        Ok(found)
    }

    /// Compare and swap. False if `name` was not at `old`, so that the caller starts again.
    pub fn swap_ref(&self, name: &str, old: Option<Oid>, new: Oid, by: &Signature) -> Result<bool> {
        open::refuse_in_quarantine()?;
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

    /// One attempt, which fails if `name` exists.
    pub fn create_ref(&self, name: &str, id: Oid) -> Result<()> {
        open::refuse_in_quarantine()?;
        self.try_swap(name, None, id, &self.signature_or_anonymous()?)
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

    /// The merge base of `base` and the commit that `revision` is or follows.
    pub fn base_of(&self, revision: Revision, base: &str) -> Result<Oid> {
        let tip = match revision {
            Revision::Commit(commit) => commit,
            _ => self.resolve("HEAD")?,
        };
        self.merge_base(self.resolve(base)?, tip)?.ok_or_else(|| {
            Error::could_not_look(format!(
                "could not check: {} and the revision have no common ancestor in this clone",
                quoted(base)
            ))
            .suggest(
                "in a shallow clone",
                Command::SyncFetch {
                    from: None,
                    base: Some(base.into()),
                },
            )
        })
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
            return self.git(["symbolic-ref", "--quiet", name]).ask();
        }
        Ok(match self.target(name)? {
            Some(Target::Symbolic(target)) => Some(target.to_string()),
            _ => None,
        })
    }

    /// The tags that match `glob` in the history of `commit`.
    pub fn tags_before(&self, commit: Oid, glob: &str) -> Result<Vec<String>> {
        // Git would pass over a broken tag.
        self.refs("refs/tags/")?;
        let merged = format!("--merged={commit}");
        let args = [
            "tag",
            "--list",
            "--no-column",
            "--no-ignore-case",
            &merged,
            "--",
            glob,
        ];
        let output = self.git(args).output()?;
        if !output.status.success() {
            return Err(git::failure(&output).within("could not list the tags"));
        }
        Ok(git::text(&output.stdout)
            .lines()
            .map(str::to_owned)
            .collect())
    }

    /// The nearest tag that matches `glob` in the history of `commit`. `None` only if there is none.
    pub fn nearest_tag(&self, commit: Oid, glob: &str) -> Result<Option<String>> {
        // Git would pass over a broken tag, and name an older one.
        self.refs("refs/tags/")?;
        let (commit, matching) = (commit.to_string(), format!("--match={glob}"));
        // With `--always`, finding no tag is no failure: it prints the commit.
        let args = [
            "describe",
            "--tags",
            "--abbrev=0",
            "--always",
            &matching,
            &commit,
        ];
        let output = self.git(args).env("LC_ALL", "C").output()?;
        // It also succeeds past a commit that it cannot read.
        let complained = git::text(&output.stderr)
            .lines()
            .any(|it| it.starts_with("error:"));
        if complained || !output.status.success() {
            return Err(git::failure(&output).within("could not find the latest tag"));
        }
        Ok(Some(git::text(&output.stdout)).filter(|name| *name != commit))
    }
}

const UNREADABLE: &str = "it cannot be read";

fn broken(name: &str, why: &str) -> Error {
    Error::could_not_look(format!(
        "could not check: {} is broken: {why}",
        visible(name)
    ))
    .with_help("`git fsck` lists the damage; restore the ref from its reflog or from a remote")
}

impl Signature {
    /// As in a commit, after `author` or `committer`.
    pub(super) fn header(&self) -> String {
        format!("{} {} +0000", self.who, self.when.as_second())
    }
}
