//! The whole repository, checked in the background, and from that the few facts that one file needs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use foldhash::HashMap;

use crate::ledger::{Ledger, Source, notes};
use crate::repo::{Repo, Revision, Snapshot};
use crate::verify::{self, Checked, Finding, Notice, Problem, Request, Severity, Verifier, View};
use crate::workspace::{Checkout, Purpose, Workspace};
use crate::{Result, Str};

/// Guessing the name that a marker meant reads every name, so only a file's first findings get it.
const MOST_GUESSES: usize = 20;

pub struct Analysis {
    /// With the unsaved texts that were checked.
    pub workspace: Workspace,
    /// By the file that each is in, or that quotes its fact.
    pub findings: BTreeMap<Str, Vec<Finding>>,
    pub notices: Vec<String>,
    /// The facts that rest on each file or are cited in it.
    facts_of: HashMap<Str, Vec<Str>>,
    /// The facts that rest on a directory or a glob.
    wide: Vec<(Source, Str)>,
    docs_of: HashMap<Str, Vec<Str>>,
}

/// The facts of one file as they stand now, and the findings that are in it or that it quotes.
pub struct Focus<'a> {
    pub view: &'a View<'a>,
    pub facts: Vec<&'a Checked<'a>>,
    pub findings: Vec<Finding>,
}

/// Changes with a commit, a checkout, a write to the ledger, a sync and the date.
pub fn git_state(repo: &Repo, index: &Path) -> String {
    let modified = |file: &Path| file.metadata().and_then(|it| it.modified()).ok();
    let (staged, settings) = (modified(index), modified(&repo.common_dir().join("config")));
    let (head, tips, default) = (repo.head(), notes::Tips::read(repo), repo.default_branch());
    format!(
        "{head:?} {tips:?} {default:?} {staged:?} {settings:?} {}",
        verify::today()
    )
}

impl Analysis {
    pub fn new(repo: &Repo, unsaved: Vec<(Str, String)>) -> Result<Self> {
        let mut workspace = Workspace::open(&repo.reopen()?, Purpose::Advice)?;
        workspace.unsaved = unsaved;
        let request = Request {
            bases: Vec::from_iter(Checkout::read(&workspace.repo)?.start),
            ..Request::new(Revision::Worktree)
        };
        let report = verify::verify(&workspace, &request)?;
        let mut analysis = Self {
            notices: report.notices.iter().map(Notice::to_string).collect(),
            findings: BTreeMap::new(),
            facts_of: HashMap::default(),
            wide: Vec::new(),
            docs_of: HashMap::default(),
            workspace,
        };
        for finding in report.findings {
            if !analysis.is_shown(&finding) {
                continue;
            }
            let quoting = finding.cited_in.iter().map(|place| place.path.as_str());
            let paths: BTreeSet<Str> = quoting
                .chain(finding.path.as_deref())
                .map(Str::from)
                .collect();
            if paths.is_empty() {
                analysis
                    .notices
                    .push(format!("{} {finding}", finding.rule().code()));
            }
            for path in paths {
                analysis
                    .findings
                    .entry(path)
                    .or_default()
                    .push(finding.clone());
            }
        }
        if analysis.workspace.ledger.has_facts() {
            analysis.index()?;
        }
        Ok(analysis)
    }

    /// Without the ledger every marker names an unknown fact, and a notice says what to do.
    fn is_shown(&self, finding: &Finding) -> bool {
        finding.severity != Severity::Waived
            && !(self.workspace.is_unfetched
                && matches!(finding.problem, Problem::UnknownFact { .. }))
    }

    fn index(&mut self) -> Result<()> {
        verify::checking(
            &self.workspace,
            &Request::new(Revision::Worktree),
            |verifier| {
                for checked in verifier.live(&Vec::from_iter(verifier.view.ledger.facts()))? {
                    let name = Str::from(checked.name());
                    let mut docs: Vec<Str> =
                        checked.cited.iter().map(|it| it.doc.path.clone()).collect();
                    docs.extend(checked.moved.iter().map(|(_, to)| to.clone()));
                    docs.dedup();
                    let mut files = docs.clone();
                    files.extend(checked.losses.iter().map(|loss| loss.doc.clone()));
                    for source in checked.claim.get().rests_on().chain([checked.source()]) {
                        match source {
                            Source::File { path, .. } => files.push(path.clone()),
                            Source::Directory(_) | Source::Glob(_) => {
                                self.wide.push((source.clone(), name.clone()))
                            }
                            _ => {}
                        }
                    }
                    for file in files {
                        self.facts_of.entry(file).or_default().push(name.clone());
                    }
                    self.docs_of.insert(name, docs);
                }
                Ok(())
            },
        )
    }

    /// Lends `work` the facts of the file at `path`. This runs on each keystroke, so it checks a
    /// ledger of those facts alone and searches only the documents that cite them.
    pub fn focus<T>(
        &self,
        snapshot: &Snapshot,
        path: &str,
        text: &str,
        work: impl for<'a> FnOnce(&Focus<'a>) -> Result<T>,
    ) -> Result<T> {
        let whole = &self.workspace.ledger;
        let markers = verify::markers_in(path, text.as_bytes());
        let wide = self.wide.iter().filter(|(source, _)| source.covers(path));
        let known = self
            .facts_of
            .get(path)
            .into_iter()
            .flatten()
            .chain(wide.map(|(_, name)| name));
        let own: BTreeSet<&Str> = known.chain(markers.iter().map(|it| &it.name)).collect();
        let (mut names, mut waiting) = (own.clone(), Vec::from_iter(own.iter().copied()));
        while let Some(name) = waiting.pop() {
            let claims = whole
                .named(name)
                .iter()
                .filter_map(|entry| entry.attestation());
            let inputs = claims.flat_map(|it| &it.inputs).map(|(input, _)| input);
            waiting.extend(inputs.filter(|input| names.insert(input)));
        }
        let mut ledger = Ledger::default();
        ledger.add(names.iter().flat_map(|name| whole.named(name)).cloned());
        let docs = names
            .iter()
            .filter_map(|name| self.docs_of.get(*name))
            .flatten()
            .cloned();
        let docs = Vec::from_iter(docs.chain([path.into()]).collect::<BTreeSet<Str>>());

        let view = View::among(
            &ledger,
            self.workspace.policy()?,
            snapshot,
            verify::today(),
            verify::Reach::Only(&docs),
        )?;
        let verifier = Verifier::new(&view);
        let facts = own.iter().filter_map(|name| ledger.fact(name));
        let mut facts: Vec<_> = facts.map(|fact| verifier.of(fact)).collect::<Result<_>>()?;
        facts.retain(|fact| !fact.is_gone());
        let mut findings = view.check_ledger();
        findings.extend(facts.iter().flat_map(|fact| fact.findings.iter().cloned()));
        findings.retain(|it| {
            let is_quoted = it.cited_in.iter().any(|place| place.path == path);
            self.is_shown(it) && (is_quoted || it.path.as_deref() == Some(path))
        });
        for finding in findings.iter_mut().take(MOST_GUESSES) {
            if let (Problem::UnknownFact { nearest }, Some(name)) =
                (&mut finding.problem, &finding.fact)
            {
                *nearest = whole.nearest(name).map(Str::from);
            }
        }
        work(&Focus {
            view: &view,
            facts,
            findings,
        })
    }
}
