//! The steps that every attestation shares: its value, its inputs, its citations, and what it left.

use super::documents::Shown;
use super::draft::Signs;
use super::weakening::{Carrier, Work};
use super::{Draft, Reason, source};
use crate::command::Command;
use crate::expr::{Expr, Value};
use crate::ledger::{Action, Attestation, Basis, Op, Source, State, Trace, Watch};
use crate::marker::{Figure, Form, Verdict};
use crate::verify::{self, Checked, Citation, Content, Status, Verifier, inputs_first};
use crate::{Error, Result, Str};

/// Of its branch's work, a new fact keeps this many lines. An import may add thousands of facts.
const FEW_LINES: usize = 3;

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
    /// Documents that the user named, and that have a marker.
    pub named: Vec<Str>,
    /// Documents in which this write makes a citation without a marker.
    pub anchored_in: Vec<Str>,
    /// The user has confirmed a reworded citation, so that its figure is to be rewritten.
    pub is_confirmed: bool,
    /// Whether `it.watch` is what the work tree holds.
    pub intact: bool,
    /// Whether the user has just typed the source.
    pub is_typed: bool,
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
            anchored_in: Vec::new(),
            is_confirmed: false,
            intact: false,
            is_typed: true,
        }
    }

    /// The same claim as `before`, verified no later.
    pub fn following(
        draft: &Draft,
        verifier: &Verifier,
        before: &'a Checked<'a>,
        action: Action,
    ) -> Result<Self> {
        let (view, mut pending) = (
            verifier.view,
            Self::new(draft, before.name(), action, Source::Unknown),
        );
        pending.it = Attestation {
            action,
            watch: before.watch(),
            ttl_days: before.declared.ttl_days,
            estimate: before.declared.estimate,
            anchors: Vec::new(),
            unmarked: Vec::new(),
            ..before.claim.get().clone()
        };
        pending.follow(before);
        pending.is_typed = false;
        pending.intact = pending.it.watch.state() != State::Absent
            && view.sources.holds(view.snapshot, &pending.it.watch)?;
        if let Content::Unrecorded(_) = before.content {
            pending.read(verifier)?;
        }
        Ok(pending)
    }

    pub fn follow(&mut self, before: &'a Checked<'a>) {
        // Made from an attestation of the source under an earlier name, it would read as a change of source.
        let origin = before.declared.origin;
        let parent = if before.claim.source().path() == origin.source().path() {
            before.claim
        } else {
            origin
        };
        // One page that a glob has lost is no citation of its own.
        let lost = before
            .anchored
            .lost
            .iter()
            .filter(|(it, loss)| it.form != Form::Match || it.doc == loss.cited_in);
        let lost = lost.map(|(anchor, _)| anchor);
        self.it.anchors = before
            .anchored
            .standing
            .iter()
            .chain(lost)
            .cloned()
            .collect();
        (self.it.from, self.before) = (Some(parent.entry.id), Some(before));
    }

    /// Attests the source as it is now, and for a read fact takes its value from there.
    pub fn read(&mut self, verifier: &Verifier) -> Result<()> {
        let (watch, reading) = verifier
            .view
            .sources
            .attest(verifier.view.snapshot, &self.it.watch)?
            .map_err(|why| source::with_syntax_help(why, &self.it.watch.source))?;
        (self.it.watch, self.intact) = (watch, true);
        let source = &self.it.watch.source;
        if let Some(path) = source.path().filter(|_| self.it.basis != Basis::Read) {
            let snapshot = verifier.view.snapshot;
            snapshot.require_no_override(path, &|file| source.covers(file))?;
        }
        if self.it.basis == Basis::Read {
            let Some(value) = reading.value.clone() else {
                let known = (!self.is_typed).then_some(self.name.as_str());
                return Err(source::no_value(verifier, source, &reading, known)?);
            };
            self.it.value = value;
        }
        Ok(())
    }

    /// Evaluates the expression, if the source is one.
    pub fn compute(&mut self, draft: &Draft, verifier: &'a Verifier<'a>) -> Result<()> {
        let Source::Expression(text) = &self.it.watch.source else {
            return Ok(());
        };
        let expression = Expr::parse(text)?;
        self.depend_on(draft, verifier, expression.facts())?;
        let computed = verify::compute(&draft.snapshot, &expression, &|name| {
            draft.value_of(verifier, name)
        })?;
        let outcome = computed.result.map_err(|failure| failure.error)?;
        let found = computed
            .matches
            .iter()
            .filter(|call| call.hits > 0 || self.it.basis.matched().contains(&call.fingerprint()));
        self.it.basis = Basis::Computed {
            reads: computed.reads,
            matched: found.map(|call| call.fingerprint()).collect(),
        };
        self.it.value = outcome.value.to_string().into();
        (self.computed, self.broken) = (Some(outcome.value), outcome.operands);
        Ok(())
    }

    /// Refuses what was read from an untracked file at another clone's word, directly or by an input.
    pub fn require_shared(&self, draft: &Draft, verifier: &Verifier<'a>) -> Result<()> {
        if let Some(before) = self.before.filter(|_| !self.is_typed) {
            draft.require_shared(before, self.it.rests_on())?;
        }
        for (name, value) in &self.it.inputs {
            let is_planned = draft.values.borrow().contains_key(name);
            let is_recorded = self
                .before
                .is_some_and(|it| it.claim.input(name) == Some(value));
            if let Some(input) = verifier.view.ledger.fact(name)
                && !is_planned
                && !is_recorded
            {
                draft.require_shared_value(verifier, verifier.of(input)?)?;
            }
        }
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
                .with_help("correct it, or record it anyway with --force"),
        )
    }

    /// Records the value that each input has now.
    pub fn depend_on(
        &mut self,
        draft: &Draft,
        verifier: &'a Verifier<'a>,
        names: impl IntoIterator<Item = impl AsRef<str>>,
    ) -> Result<()> {
        let mut inputs = Vec::new();
        for name in names {
            let name = name.as_ref();
            // Nothing can depend yet on a fact that is new, and an input that it had closes no cycle.
            let is_new_link = self
                .before
                .is_some_and(|before| before.claim.input(name).is_none());
            if name == self.name || is_new_link && self.is_reached_from(verifier, name)? {
                return Err(Error::new(format!(
                    "{} would depend on itself, through {name}",
                    self.name
                ))
                .with_help("take one link out of the cycle"));
            }
            let value = draft.value_of(verifier, name)?;
            inputs.push((name.into(), value.to_string().into()));
        }
        inputs.sort();
        inputs.dedup();
        self.it.inputs = inputs;
        Ok(())
    }

    fn is_reached_from(&self, verifier: &'a Verifier<'a>, start: &str) -> Result<bool> {
        let inputs = |name| match verifier.view.ledger.fact(name) {
            Some(fact) => Ok(verifier
                .of(fact)?
                .claim
                .get()
                .inputs
                .iter()
                .map(|(name, _)| name.as_str())
                .collect()),
            None => Ok(Vec::new()),
        };
        Ok(inputs_first([start], inputs)?.contains(&self.name.as_str()))
    }

    pub fn figure(&self) -> Figure<'_> {
        verify::figure(&self.it.value, self.computed.as_ref())
    }

    /// Drafts the entry. Documents are edited first, since a source may be one of them.
    pub fn record(mut self, draft: &Draft, verifier: &Verifier<'a>, reason: &Reason) -> Result<()> {
        self.require_shared(draft, verifier)?;
        self.list_citations(draft, verifier)?;
        let sources = &verifier.view.sources;
        let now = |watch: &Watch| {
            let is_edited = match &watch.source {
                Source::File { path, .. } => draft.documents.borrow().has(path),
                source => draft.documents.borrow().any(|doc| source.covers(doc)),
            };
            if is_edited {
                sources.forget_listings();
            }
            let attested = sources.attest(&draft.snapshot, watch)?;
            Ok(attested.map_or_else(|_| Watch::bare(watch.source.clone()), |(watch, _)| watch))
        };
        if let Basis::Computed { reads, .. } = &mut self.it.basis {
            *reads = reads.iter().map(now).collect::<Result<_>>()?;
        }
        self.it.state_after_write.clear();
        if self.it.watch.source.path().is_some() {
            match now(&self.it.watch)? {
                state if self.intact => self.it.watch = state,
                state => self.it.state_after_write.push(state),
            }
        }
        let (it, note) = (self.it, reason.note.as_deref());
        // A source that this clone declared stays its own as it is followed to another path or line.
        let is_declaration = match self.before.filter(|_| !self.is_typed) {
            Some(before) => {
                it.watch.source != *before.claim.source() && draft.is_declared_here(before)?
            }
            None => matches!(it.watch.source, Source::File { .. } | Source::Expression(_)),
        };
        if is_declaration {
            let declaration = super::untracked::declaration(&self.name, &it.watch.source);
            draft.declaring.borrow_mut().push(declaration);
        }
        let Some(before) = self.before else {
            let mut signs = Signs::default();
            if it.cited_in().next().is_none() {
                // They only add to what is checked, so a file that cannot be read stops nobody.
                let lines = draft.rest_of_branch().unwrap_or_default();
                signs
                    .alongside
                    .extend(lines.iter().take(FEW_LINES).cloned());
            }
            let reason = Reason::noting(note);
            return draft.append_carried(&self.name, &reason, Op::Attest(it.into()), signs);
        };
        let (declared, source) = (&before.declared, it.watch.source.clone());
        let is_new_source =
            matches!(it.action, Action::Edit | Action::Import) && source != *before.source();
        let loses_an_input = before
            .claim
            .inputs
            .iter()
            .any(|(name, _)| it.input(name).is_none());
        let is_weaker = is_new_source
            || loses_an_input
            || (it.ttl_days, it.estimate) != (declared.ttl_days, declared.estimate);
        let new_sources: Vec<Source> = it.rests_on().cloned().collect();
        let is_gone = before.renamed_to.is_some() || matches!(before.content, Content::Missing(..));
        let gone = (is_gone && source != *declared.origin.source())
            .then(|| Trace::Gone(declared.origin.source().clone()));
        // On the default branch, nothing is to be refused and a TTL has no change to wait for.
        if !is_weaker || !is_new_source && draft.checkout()?.origin.is_default_branch() {
            let reason = Reason::noting(note);
            let signs = Signs {
                carried_by: Vec::from_iter(gone),
                ..Signs::default()
            };
            return draft.append_carried(&self.name, &reason, Op::Attest(it.into()), signs);
        }
        let carrier = |work: &Work| {
            if !is_new_source {
                return Ok(Carrier::default());
            }
            let mut traces = work.changes_of(&new_sources)?;
            traces.retain(|trace| matches!(trace, Trace::Created(_) | Trace::Picked { .. }));
            // A change that leaves the fact sound is no reason for the edit. On a branch of a release
            // branch, it may not even be this branch's.
            if source.is_expression() || !work.now.findings.is_empty() {
                traces.extend(work.changes_under_the_fact()?);
            }
            let is_branch_work = !traces.is_empty();
            traces.extend(gone.filter(|gone| !traces.contains(gone)));
            // That a source came or went outlasts any later edit of it.
            if !source.is_expression() && traces.iter().any(Trace::is_move) {
                traces.retain(Trace::is_move);
            }
            Ok(Carrier {
                traces,
                is_branch_work,
            })
        };
        draft.weaken(&self.name, reason, Op::Attest(it.into()), carrier)
    }
}

impl Draft<'_> {
    /// The value of an input: as this write has planned it, or else as it stands.
    pub(super) fn value_of(&self, verifier: &Verifier, name: &str) -> Result<Value> {
        if let Some(planned) = self.values.borrow().get(name) {
            return Ok(planned.clone());
        }
        let input = verifier.named(name)?;
        if input.retired.is_some() {
            return Err(retired(name));
        }
        if input.status == Status::Elsewhere {
            return Err(Error::new(format!(
                "{name} was declared in work that is not merged into this branch"
            ))
            .with_help("merge the work that declares it first"));
        }
        Ok(input.operand())
    }

    /// Makes the value of `pending` the one that facts which depend on it are worked out from.
    pub(super) fn plan(&self, pending: &Pending) {
        let value = pending
            .computed
            .clone()
            .unwrap_or_else(|| Value::Text(pending.it.value.to_string()));
        self.values.borrow_mut().insert(pending.name.clone(), value);
    }

    /// Brings the markers of `facts` up to date. Spans are rewritten only with `rewrites_spans`.
    pub(super) fn show<'p>(
        &self,
        verifier: &Verifier,
        facts: impl IntoIterator<Item = &'p Pending<'p>>,
        rewrites_spans: bool,
    ) -> Result<()> {
        let shown = facts.into_iter().map(|pending| {
            let mut former: Vec<&str> = Vec::new();
            if let Some(before) = pending.before {
                former.extend(
                    before
                        .fact
                        .lineage(before.claim)
                        .map(|earlier| earlier.get().value.as_str()),
                );
                former.extend(before.former());
                former.sort_unstable();
                former.dedup();
            }
            let value = pending.figure();
            let is_current =
                |cited: &Citation| cited.marker.check(value, &former) == Verdict::Agrees;
            let anchored = pending.before.iter().flat_map(|before| &before.cited);
            let outdated = (verifier.view.citations.of(&pending.name).into_iter())
                .chain(anchored.filter(|it| !it.marker.has_comments()).copied())
                .filter(|cited| !is_current(cited));
            let docs = outdated
                .map(|cited| cited.doc.path.as_str())
                .chain(
                    pending
                        .named
                        .iter()
                        .chain(&pending.anchored_in)
                        .map(Str::as_str),
                )
                .collect();
            let changed = pending
                .before
                .is_some_and(|before| before.claim.value != value.text);
            (
                pending.name.as_str(),
                Shown {
                    value,
                    former,
                    rewrites_spans,
                    changed,
                    docs,
                    anchors: &pending.it.anchors,
                },
            )
        });
        self.update_citations(verifier, &shown.collect())
    }
}

pub(super) fn retired(name: &str) -> Error {
    Error::new(format!("{name} is retired")).suggest("", Command::Restore { fact: name.into() })
}
