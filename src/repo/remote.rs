//! Fetching and pushing. Each call moves what it is given and nothing else, whatever the config says.

use super::git::Git;
use super::{Oid, Repo};
use crate::Result;

/// Git takes one more for `--unshallow`, which would fetch the history of the code too.
const WHOLE_HISTORY: &str = "--depth=2147483646";

/// How much a fetch brings.
#[derive(Debug, Clone, Copy)]
pub enum Extent {
    /// As much as the clone's depth and filter allow.
    Usual,
    /// This many commits from each tip.
    Depth(u32),
    /// This many commits past the shallow boundary.
    Deepen(u32),
    /// Every new object, whatever the filter, and refs that are gone there go here too.
    Mirror(Gaps),
}

/// What an earlier fetch left out of refs that must be whole.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Gaps {
    pub objects: bool,
    pub history: bool,
}

/// A fetch or push that git ran, and that did not succeed.
#[derive(Debug)]
pub struct FailedTransfer {
    /// Git's own words, line by line. They may hold the address, and so a credential.
    pub reason: Vec<String>,
    /// Whether the remote answered, and turned a ref down.
    pub rejected: bool,
}

#[derive(Debug, Clone, Copy)]
pub enum RefKind {
    Branch,
    Tag,
}

pub type Transfer<T = ()> = Result<T, FailedTransfer>;

impl Repo {
    /// `wanted` holds refspecs or object ids.
    pub fn fetch(&self, address: &str, wanted: &[String], extent: Extent) -> Result<Transfer> {
        let (prune, amount) = match extent {
            Extent::Usual => ("--no-prune", "--quiet".to_owned()),
            Extent::Depth(commits) => ("--no-prune", format!("--depth={commits}")),
            Extent::Deepen(commits) => ("--no-prune", format!("--deepen={commits}")),
            Extent::Mirror(_) => ("--prune", "--no-filter".to_owned()),
        };
        let mut flags = vec![prune, &amount];
        if let Extent::Mirror(gaps) = extent {
            flags.extend(gaps.objects.then_some("--refetch"));
            flags.extend(gaps.history.then_some(WHOLE_HISTORY));
        }
        flags.extend(["--no-prune-tags", "--no-auto-gc", "--refmap="]);
        // Loose notes read several times slower than packed, but a pack for each entry soon costs a `gc`.
        let mut git = self.fetching("fetch.unpackLimit=16", &flags, address, wanted);
        if flags.contains(&"--refetch") {
            git = git.needs((2, 36), "fetching the ledger into a partial clone");
        }
        Ok(transfer(git.env("GIT_NO_LAZY_FETCH", "0"))?.map(drop))
    }

    /// Objects that a partial clone lacks, as git itself would ask for them.
    pub(super) fn fetch_objects(&self, promisor: &str, ids: &[String]) -> Result<()> {
        let flags = ["--quiet", "--filter=blob:none"];
        let git = self.fetching("fetch.negotiationAlgorithm=noop", &flags, promisor, ids);
        git.run().map(drop)
    }

    fn fetching(&self, setting: &str, flags: &[&str], address: &str, wanted: &[String]) -> Git {
        let fixed = [
            "--no-tags",
            "--no-write-fetch-head",
            "--recurse-submodules=no",
            "--stdin",
            "--",
            address,
        ];
        self.git([&["-c", setting, "fetch"], flags, &fixed].concat())
            .input(wanted.join("\n") + "\n")
    }

    /// Moves the ref `name` forward to `commit`. `remote` is the one that `address` stands for, if any.
    /// With a `lease` it moves anywhere, but only from there.
    pub fn push(
        &self,
        address: &str,
        remote: Option<&str>,
        commit: Oid,
        name: &str,
        lease: Option<Oid>,
    ) -> Result<Transfer> {
        let force = lease.map_or("--no-force-with-lease".to_owned(), |from| {
            format!("--force-with-lease={name}:{from}")
        });
        // A mirror clone would force every ref.
        let mirror = remote.map(|remote| format!("remote.{remote}.mirror=false"));
        let args = [
            "-c",
            "advice.pushUpdateRejected=false",
            // Batches of entries are mostly hashes. Deltas between them save no room, take five
            // sixths of a large push, and slow every later fetch.
            "-c",
            "core.bigFileThreshold=32k",
            "push",
            "--porcelain",
            &force,
            // The pre-push hook is for code, and may be what started this push.
            "--no-verify",
            "--no-follow-tags",
            "--recurse-submodules=no",
            "--",
            address,
            &format!("{commit}:{name}"),
        ];
        let git = self.git(mirror.iter().flat_map(|it| ["-c", it]).chain(args));
        Ok(transfer(git.env("GIT_NO_LAZY_FETCH", "0"))?.map(drop))
    }

    /// Each ref, with the object that it names, and a tag again with the commit behind that.
    pub fn remote_refs(
        &self,
        address: &str,
        kind: RefKind,
    ) -> Result<Transfer<Vec<(String, Oid)>>> {
        let kind = match kind {
            RefKind::Branch => "--heads",
            RefKind::Tag => "--tags",
        };
        let parse = |line: &str| {
            let (id, name) = line.split_once('\t')?;
            Some((name.trim_end_matches("^{}").to_owned(), Oid::parse(id)?))
        };
        let listed = transfer(self.git(["ls-remote", kind, "--", address]))?;
        Ok(listed.map(|listed| listed.lines().filter_map(parse).collect()))
    }
}

fn transfer(git: Git) -> Result<Transfer<String>> {
    let output = git.output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    if output.status.success() {
        return Ok(Ok(stdout.into_owned()));
    }
    let rejections = stdout.lines().filter(|line| line.starts_with('!'));
    let summaries = rejections.clone().filter_map(|it| it.rsplit('\t').next());
    let lines = stderr.lines().chain(summaries).map(str::trim);
    Ok(Err(FailedTransfer {
        reason: lines.filter(|it| !it.is_empty()).map(Into::into).collect(),
        rejected: rejections.count() > 0,
    }))
}
