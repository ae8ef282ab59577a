//! The steps that every attestation shares: its value, its inputs, its citations, and what it left.

use super::Draft;
use crate::expr::{Expr, Value};
use crate::ledger::{Action, Attestation, Attested, Basis, Op, Source, Watch};
use crate::select::Selector;
use crate::text::brief;
use crate::verify::{Checked, Checks, Status};
use crate::{Error, Result, Str};

/// An attestation on its way into the ledger.
pub(super) struct Pending<'a> {
    pub name: Str,
    pub it: Attestation,
    /// The fact as it stood in the work tree, unless it is new.
    pub before: Option<&'a Checked<'a>>,
    /// The value before it is rounded for print.
    pub computed: Option<Value>,
    /// The operands of an invariant that is false.
    broken: Vec<String>,
    /// Documents that the user named.
    pub named: Vec<Str>,
    /// Whether `it.watch` is what the work tree holds.
    pub intact: bool,
}

impl<'a> Pending<'a> {
    pub fn new(draft: &Draft, name: &str, action: Action, source: Source) -> Self {
        let it = Attestation::new(action, Watch::bare(source), draft.by.when);
        Self {
            name: name.into(),
            it,
            before: None,
            computed: None,
            broken: Vec::new(),
            named: Vec::new(),
            intact: false,
        }
    }

    /// The same claim as `before`, verified no later.
    pub fn following(checks: &Checks, before: &'a Checked<'a>, action: Action) -> Result<Self> {
        let known = before.attested.get().clone();
        let it = Attestation {
            action,
            from: Some(before.attested.entry.id),
            watch: Watch {
                source: before.source().clone(),
                ..known.watch
            },
            unmarked: Vec::new(),
            left: Vec::new(),
            ..known
        };
        let intact = it.watch.state() != crate::ledger::State::Absent
            && checks
                .verifier
                .sources
                .holds(checks.verifier.snapshot, &it.watch)?;
        Ok(Self {
            name: before.name().into(),
            it,
            before: Some(before),
            computed: None,
            broken: Vec::new(),
            named: Vec::new(),
            intact,
        })
    }

    pub fn known(&self) -> Option<Attested<'a>> {
        self.before.map(|before| before.attested)
    }

    /// Attests the source as it is now, and for a read fact takes its value from there.
    pub fn read(&mut self, checks: &Checks) -> Result<()> {
        let (watch, reading) = checks
            .verifier
            .sources
            .attest(checks.verifier.snapshot, &self.it.watch)??;
        (self.it.watch, self.intact) = (watch, true);
        let source = &self.it.watch.source;
        if let Some(path) = source.path().filter(|_| self.it.basis != Basis::Read) {
            let snapshot = checks.verifier.snapshot;
            snapshot.require_no_override(path, &|file| source.covers(file))?;
        }
        if self.it.basis == Basis::Read {
            self.it.value = reading.value.ok_or_else(|| {
                Error::new(format!("{} gives no single value", brief(&self.it.watch.source.to_string())))
                    .with_help("pick one with --key, --pattern or --symbol, measure it with --run, or type your claim as VALUE after the name")
            })?;
        }
        Ok(())
    }

    /// Evaluates the expression, if the source is one.
    pub fn compute(&mut self, checks: &'a Checks<'a>) -> Result<()> {
        let Source::Expression(text) = &self.it.watch.source else {
            return Ok(());
        };
        let (expression, verifier) = (Expr::parse(text)?, checks.verifier);
        self.depend_on(checks, expression.facts())?;
        let operand = |name: &str| Ok(checks.of(verifier.ledger.require(name)?)?.operand());
        let computed = crate::verify::compute(verifier.snapshot, &expression, &operand)?;
        let outcome = computed.result.map_err(|failure| failure.error)?;
        (self.it.value, self.it.basis) = (outcome.value.to_string().into(), Basis::Computed);
        (self.it.left, self.computed, self.broken) =
            (computed.reads, Some(outcome.value), outcome.operands);
        Ok(())
    }

    pub fn refuse_if_false(&self) -> Result<()> {
        if self.computed != Some(Value::Bool(false)) {
            return Ok(());
        }
        let operands: String = self
            .broken
            .iter()
            .map(|operand| format!("\n{operand}"))
            .collect();
        Err(
            Error::new(format!("{} is false already{operands}", self.name))
                .with_help("correct it, or record it all the same with --force"),
        )
    }

    /// Records the value that each input has now.
    pub fn depend_on(
        &mut self,
        checks: &'a Checks<'a>,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        let mut inputs = Vec::new();
        for name in names {
            let name = name.as_ref();
            if self.is_reached_from(checks, name)? {
                return Err(Error::new(format!(
                    "{} would depend on itself, through {name}",
                    self.name
                ))
                .with_help("take one link out of the cycle"));
            }
            let input = checks.of(checks.verifier.ledger.require(name)?)?;
            if input.fact.retired().is_some() {
                return Err(Error::new(format!("{name} is retired"))
                    .with_help(format!("git fact restore {name}")));
            }
            if input.status == Status::Elsewhere {
                return Err(Error::new(format!("{name} has not reached this branch"))
                    .with_help("merge the work that declares it first"));
            }
            inputs.push((name.into(), input.value.clone()));
        }
        inputs.sort();
        inputs.dedup();
        self.it.inputs = inputs;
        Ok(())
    }

    fn is_reached_from(&self, checks: &'a Checks<'a>, start: &str) -> Result<bool> {
        let (mut waiting, mut seen) = (vec![start], foldhash::HashSet::default());
        while let Some(name) = waiting.pop() {
            if name == self.name {
                return Ok(true);
            }
            // Nothing can depend yet on a fact that is new.
            if let Some(fact) = checks
                .verifier
                .ledger
                .fact(name)
                .filter(|_| self.before.is_some() && seen.insert(name))
            {
                waiting.extend(
                    checks
                        .of(fact)?
                        .attested
                        .get()
                        .inputs
                        .iter()
                        .map(|(input, _)| input.as_str()),
                );
            }
        }
        Ok(false)
    }

    pub fn figure(&self) -> crate::marker::Figure<'_> {
        crate::verify::figure(&self.it.value, self.computed.as_ref())
    }

    /// The documents that have a marker for it, those just named included.
    fn documents<'s>(&'s self, checks: &'s Checks) -> Vec<&'s str> {
        let found = checks
            .verifier
            .citations
            .of(&self.name)
            .into_iter()
            .map(|cited| cited.doc.path.as_str());
        // A new file that nobody named may be a scratch copy, which no commit will ever have.
        let recorded = self
            .before
            .map(|it| it.fact.citations())
            .unwrap_or_default();
        let found = found.filter(|doc| {
            !checks.verifier.snapshot.is_untracked(doc) || recorded.iter().any(|(it, _)| it == doc)
        });
        let mut docs: Vec<&str> = found.chain(self.named.iter().map(Str::as_str)).collect();
        docs.sort_unstable();
        docs.dedup();
        docs
    }

    /// Whether there is a citation, or a move of one, that no entry records yet.
    pub fn has_news_of_citations(&self, checks: &Checks) -> bool {
        self.before.is_none_or(|before| {
            let recorded = before.fact.citations();
            let is_known = |doc: &str| {
                recorded.iter().any(|(known, _)| *known == doc)
                    || before.fact.is_removed(doc) && !self.named.iter().any(|named| named == doc)
            };
            !before.moved.is_empty() || !self.documents(checks).into_iter().all(is_known)
        })
    }

    /// Drafts the entry. Documents are edited first, since a source may be one of them.
    pub fn record(mut self, draft: &Draft, checks: &Checks, note: Option<&str>) -> Result<()> {
        let (sources, snapshot) = (&checks.verifier.sources, &draft.snapshot);
        let is_removed = |doc: &str| {
            self.before
                .is_some_and(|before| before.fact.is_removed(doc))
        };
        let kept = self
            .documents(checks)
            .into_iter()
            .filter(|doc| !is_removed(doc) || self.named.iter().any(|named| named == doc));
        let used_in: Vec<Str> = kept.map(Str::from).collect();
        self.it.recited = used_in
            .iter()
            .filter(|doc| is_removed(doc))
            .cloned()
            .collect();
        self.it.used_in = used_in;
        self.it.moved = self
            .before
            .iter()
            .flat_map(|before| &before.moved)
            .map(|(from, to)| ((*from).into(), (*to).into()))
            .collect();
        self.it.head = snapshot.commit;

        let was_edited = |source: &Source| match source {
            Source::File { path, .. } => draft.documents.borrow().has(path),
            _ => source.path().is_some() && draft.documents.borrow().any(|doc| source.covers(doc)),
        };
        let now = |watch: &Watch| {
            if was_edited(&watch.source) {
                sources.forget_listings();
            }
            Ok(sources
                .attest(snapshot, watch)?
                .map_or_else(|_| Watch::bare(watch.source.clone()), |(watch, _)| watch))
        };
        let mut left = self.it.left.iter().map(now).collect::<Result<Vec<_>>>()?;
        if self.it.watch.source.path().is_some() {
            left.push(now(&self.it.watch)?);
            if self.intact {
                self.it.watch = left[left.len() - 1].clone();
            }
        }
        if let Some(known) = self
            .known()
            .filter(|known| is_replaced(known.source(), &self.it.watch.source))
        {
            left.push(now(&known.watch)?);
        }
        self.it.left = if left == [self.it.watch.clone()] {
            Vec::new()
        } else {
            left
        };
        draft.append(&self.name, note, Op::Attest(Box::new(self.it)))
    }
}

/// Lines that were followed down their file are the same source still.
fn is_replaced(old: &Source, new: &Source) -> bool {
    let by_lines = |source: &Source| matches!(source.selector(), Some(Selector::Lines { .. }));
    old != new
        && old.path().is_some()
        && !(by_lines(old) && by_lines(new) && old.path() == new.path())
}

impl Draft<'_> {
    /// Brings the markers of `facts` up to date. Spans are mended only where `mend_spans` says so.
    pub(super) fn show(
        &self,
        checks: &Checks,
        facts: &[&Pending],
        mend_spans: impl Fn(&Pending) -> bool,
    ) -> Result<()> {
        let shown = facts.iter().map(|pending| {
            let mut former = Vec::new();
            if let Some(before) = pending.before {
                former.extend(
                    before
                        .fact
                        .lineage(before.attested)
                        .map(|earlier| earlier.get().value.as_str()),
                );
                former.extend(&before.former);
                former.extend(before.passed.iter().map(Str::as_str));
                former.sort_unstable();
                former.dedup();
            }
            let value = pending.figure();
            let is_current = |cited: &crate::verify::Citation| {
                cited.marker.check(value, &former) == crate::marker::Verdict::Agrees
            };
            let outdated = checks
                .verifier
                .citations
                .of(&pending.name)
                .into_iter()
                .filter(|cited| !is_current(cited));
            let docs = outdated
                .map(|cited| cited.doc.path.as_str())
                .chain(pending.named.iter().map(Str::as_str))
                .collect();
            (
                pending.name.as_str(),
                super::documents::Shown {
                    value,
                    former,
                    mend_spans: mend_spans(pending),
                    changed: pending
                        .known()
                        .is_some_and(|known| known.value != value.text),
                    docs,
                },
            )
        });
        self.mend(&shown.collect())
    }

    /// Puts a marker for `pending` in the document at `path`, or accepts the one that is there.
    pub(super) fn place(
        &self,
        pending: &mut Pending,
        path: &Str,
        placement: &crate::marker::Placement,
    ) -> Result<()> {
        super::source::check_document(&self.snapshot, path)?;
        let typed = self.repo.typed_path(path);
        self.rewrite(path, |text| {
            crate::marker::cite(
                path,
                &typed,
                text,
                &pending.name,
                pending.figure(),
                placement,
            )
        })?;
        pending.named.push(path.clone());
        Ok(())
    }
}
