//! One run of an agent: what was stale at its start, and what it has left false at its stop.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::advice::{listed, misleads, placed_advice};
use super::weakening;
use crate::Result;
use crate::digest::Digest;
use crate::error::Context;
use crate::repo::{Oid, Repo, Revision, Snapshot};
use crate::text::{counted, visible};
use crate::verify::{self, Finding, Identity, Report, Request};
use crate::workspace::{Purpose, Workspace};

const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const MOST_LINES: usize = 20;

/// A session's folder, which has a [`Baseline`] for each work tree that the agent has used.
pub struct Session(PathBuf);

/// A work tree as the agent found it.
#[derive(Serialize, Deserialize)]
struct Baseline {
    root: PathBuf,
    head: Option<Oid>,
    /// Of every branch, so that switching to one is not taken for the agent's work.
    tips: Vec<Oid>,
    /// Findings that were there at the start, or that the agent has been sent back for.
    known: Vec<KnownFinding>,
    was_sent_back: bool,
}

#[derive(Default)]
struct LeftFalse {
    findings: Vec<Finding>,
    /// Whether they were looked for behind an excuse that the session added.
    has_new_excuse: bool,
}

#[derive(Serialize, Deserialize)]
struct KnownFinding {
    identity: Identity,
    quotations: usize,
}

impl From<&Finding> for KnownFinding {
    fn from(finding: &Finding) -> Self {
        Self {
            identity: finding.identity(),
            quotations: finding.cited_in.len(),
        }
    }
}

impl Session {
    pub fn new(repo: &Repo, id: Option<&str>) -> Self {
        let name = Digest::of(id.unwrap_or_default()).hex();
        Self(repo.state_dir().join("sessions").join(&name[..32]))
    }

    fn file(&self, repo: &Repo) -> Result<PathBuf> {
        let name = Digest::of(repo.root()?.as_os_str().as_encoded_bytes()).hex();
        Ok(self.0.join(&name[..32]))
    }

    /// The work tree as the agent finds it, which is recorded unless its work is going on.
    pub fn start(&self, repo: &Repo, is_mid_turn: bool) -> Result<(Workspace, Report)> {
        let workspace = Workspace::open(repo, Purpose::Advice)?;
        let files = workspace.snapshot(Revision::Worktree)?;
        let report = check(&workspace, &files, files.commit)?;
        if !is_mid_turn || !self.file(repo)?.exists() {
            // A read-only `.git` must not cost the agent its briefing.
            let _ = self.record(&files, &report);
        }
        Ok((workspace, report))
    }

    /// For a work tree that the agent comes to later, or a start that no hook saw.
    pub fn enter(&self, repo: &Repo) -> Result<()> {
        if !self.file(repo)?.exists() {
            // Where nothing can be recorded, each call would pay for the check again.
            fs::create_dir_all(&self.0).context(|| "cannot record the session")?;
            self.start(repo, false)?;
        }
        Ok(())
    }

    fn record(&self, files: &Snapshot, report: &Report) -> Result<()> {
        let repo = files.repo;
        self.forget_old_sessions();
        let branches = [repo.refs("refs/heads/")?, repo.refs("refs/remotes/")?];
        let mut baseline = Baseline {
            root: repo.root()?.to_owned(),
            head: report.revision,
            tips: branches.into_iter().flatten().map(|(_, tip)| tip).collect(),
            known: report.findings.iter().map(KnownFinding::from).collect(),
            was_sent_back: false,
        };
        // The stop will look behind an excuse that the user has yet to commit.
        if let Some(head) = baseline.head
            && !weakening::unexcused_files(files, head)?.is_empty()
        {
            let hidden = baseline.left_false(repo)?.findings;
            baseline.known.extend(hidden.iter().map(KnownFinding::from));
        }
        baseline.save(&self.file(repo)?)
    }

    fn forget_old_sessions(&self) {
        let sessions = self.0.parent().and_then(|all| fs::read_dir(all).ok());
        for session in sessions.into_iter().flatten().flatten() {
            let modified = session.metadata().and_then(|it| it.modified());
            if modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR)) {
                let _ = fs::remove_dir_all(session.path());
            }
        }
    }

    /// Why the agent must go on, if it has left something false that it has not been told of.
    pub fn stop(&self, repo: &Repo, mut was_sent_back: bool) -> Result<Option<String>> {
        let files = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let loaded = files.filter_map(|file| Some((Baseline::load(&file.path())?, file.path())));
        let mut trees: Vec<_> = loaded
            .filter(|(it, _)| it.root.join(".git").exists())
            .collect();
        trees.sort_by(|one, two| one.0.root.cmp(&two.0.root));
        was_sent_back |= trees.iter().any(|(it, _)| it.was_sent_back);
        let (mut lines, mut has_new_excuse) = (Vec::new(), false);
        for (baseline, _) in &mut trees {
            let is_here = baseline.root == repo.root()?;
            let left = if was_sent_back {
                LeftFalse::default()
            } else if is_here {
                baseline.left_false(repo)?
            } else {
                baseline.left_false(&Repo::discover(&baseline.root)?)?
            };
            let place = format!("in {}, ", visible(&baseline.root.to_string_lossy()));
            let place = if is_here { "" } else { &place };
            for finding in &left.findings {
                lines.push(format!("{place}{}", placed_advice(finding)));
                baseline.known.push(finding.into());
            }
            baseline.was_sent_back = !left.findings.is_empty();
            has_new_excuse |= left.has_new_excuse;
        }
        // Only now, so that an error above does not mark a finding as told.
        trees
            .iter()
            .try_for_each(|(baseline, file)| baseline.save(file))?;
        let mut heading = format!(
            "git fact: the changes of this session leave {} false or unverified. Fix what you can, and tell the user of the rest.",
            counted(lines.len(), "claim")
        );
        if has_new_excuse {
            heading += " A fact-ignore comment or a -fact attribute from this session does not count: take it out, unless the user agreed to it.";
        }
        Ok(listed(&heading, &lines, MOST_LINES))
    }
}

impl Baseline {
    fn load(file: &Path) -> Option<Self> {
        postcard::from_bytes(&fs::read(file).ok()?).ok()
    }

    /// Whole or not at all, since an agent may run several hooks at once.
    fn save(&self, file: &Path) -> Result<()> {
        let write = || -> Result<(), Box<dyn std::error::Error>> {
            let folder = file.parent().unwrap_or(file);
            fs::create_dir_all(folder)?;
            let mut beside = tempfile::NamedTempFile::new_in(folder)?;
            beside.write_all(&postcard::to_stdvec(self)?)?;
            beside.persist(file)?;
            Ok(())
        };
        write().context(|| "cannot record the session")
    }

    /// The latest commits under `HEAD` that are not the agent's work: it found them, or pulled them.
    fn bases(&self, repo: &Repo) -> Result<Vec<Oid>> {
        let Some(head) = repo.head()?.filter(|head| Some(*head) != self.head) else {
            return Ok(Vec::from_iter(self.head));
        };
        let mut others: Vec<Oid> = self.head.iter().chain(&self.tips).copied().collect();
        let pulled = [
            repo.current_branch()?,
            repo.default_branch()?.map(|it| it.name),
        ];
        for (name, tip) in repo.refs("refs/remotes/")? {
            let is_pulled = |branch: &String| name.ends_with(&format!("/{branch}"));
            if !others.contains(&tip) && pulled.iter().flatten().any(is_pulled) {
                others.extend(repo.last_fetched(&name)?);
            }
        }
        let mut bases = repo.independent(repo.branch_points(head, &others)?.into_iter())?;
        // After an amend or a rebase, the commit that the agent found is no longer an ancestor.
        if let Some(start) = self.head.filter(|start| repo.has(*start))
            && !repo.is_ancestor(start, head)?
        {
            bases.push(start);
        }
        Ok(bases)
    }

    fn left_false(&self, repo: &Repo) -> Result<LeftFalse> {
        let (workspace, bases) = (Workspace::open(repo, Purpose::Advice)?, self.bases(repo)?);
        let files = workspace.snapshot(Revision::Worktree)?;
        let unexcused = match bases.first() {
            Some(base) => weakening::unexcused_files(&files, *base)?,
            None => Vec::new(),
        };
        for (path, text) in &unexcused {
            files.lay_over(path, text);
        }
        let introduced = |base| {
            let mut findings = check(&workspace, &files, base)?.findings;
            findings.retain(|it| it.introduced != Some(false) && misleads(it));
            Ok::<_, crate::Error>(findings)
        };
        let mut left = introduced(bases.first().copied())?;
        for base in bases.iter().skip(1) {
            let again: foldhash::HashSet<_> = introduced(Some(*base))?
                .iter()
                .map(Finding::identity)
                .collect();
            left.retain(|finding| again.contains(&finding.identity()));
        }
        let mut known: foldhash::HashMap<Identity, Vec<usize>> = foldhash::HashMap::default();
        for it in &self.known {
            known.entry(it.identity).or_default().push(it.quotations);
        }
        // Each stands for one finding, so that copying a fault is a new one.
        left.retain(|finding| {
            let now = KnownFinding::from(finding);
            let alike = known.entry(now.identity).or_default();
            let same = alike.iter().position(|then| *then >= now.quotations);
            same.map(|at| alike.swap_remove(at)).is_none()
        });
        Ok(LeftFalse {
            findings: left,
            has_new_excuse: !unexcused.is_empty(),
        })
    }
}

fn check(workspace: &Workspace, files: &Snapshot, base: Option<Oid>) -> Result<Report> {
    let request = Request {
        bases: Vec::from_iter(base),
        ..Request::new(Revision::Worktree)
    };
    let mut report = verify::verify_files(workspace, &request, files)?;
    // Without the ledger every marker names an unknown fact, and the notice says what to do.
    if workspace.is_unfetched {
        report
            .findings
            .retain(|it| !matches!(it.problem, verify::Problem::UnknownFact { .. }));
    }
    Ok(report)
}
