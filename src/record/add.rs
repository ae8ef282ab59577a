//! `add`: declares a fact.

use super::attest::Pending;
use super::{Cite, Draft, Reason, Runner, Written, screen, source, transact, ttl};
use crate::command::Command;
use crate::ledger::{Action, Basis, Source, name};
use crate::repo::Repo;
use crate::select::Selector;
use crate::text::brief;
use crate::verify::{Checked, Verifier};
use crate::{Error, Result, Str};

/// What the user said about a fact, to `add` or to `edit`.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Spec {
    pub value: Option<String>,
    /// As typed.
    pub source: Option<String>,
    pub expr: Option<String>,
    /// `Some(None)` takes the selector, and likewise the TTL, away.
    pub selector: Option<Option<Selector>>,
    pub ttl_days: Option<Option<u32>>,
    pub method: Option<String>,
    pub run: Option<String>,
    pub used_in: Vec<Cite>,
    pub depends_on: Option<Vec<String>>,
    pub estimate: Option<bool>,
    pub reason: Reason,
    /// Record an invariant that is false already.
    pub force: bool,
}

pub fn add(repo: &Repo, name: &str, spec: &Spec, runner: &Runner) -> Result<Written> {
    Ok(transact(repo, false, |draft| {
        plan_add(draft, name, Action::Add, spec, runner)
    })?
    .1)
}

/// Drafts the first attestation of `name`. `action` is `Add` or `Mint`.
pub fn plan_add(
    draft: &Draft,
    name: &str,
    action: Action,
    spec: &Spec,
    runner: &Runner,
) -> Result<()> {
    let is_known = draft.workspace.ledger.fact(name).is_some();
    if !is_known || spec.used_in.is_empty() {
        draft.claim(name, action)?;
    }
    draft.checking(|verifier| {
        let mut source = spec
            .source(draft, spec.selector.clone().flatten())?
            .ok_or_else(|| {
                Error::new(format!("{name} needs a source"))
                    .with_help("give --source FILE, --source external:LABEL or --expr EXPRESSION")
            })?;
        if spec.value.is_none() && spec.run.is_none() {
            source = source::as_cited(verifier, source, &spec.used_in)?;
        }
        if is_known && spec.only_cites(verifier.named(name)?, &source) {
            let cite = |pending: &mut Pending| draft.place_all(verifier, pending, &spec.used_in);
            return super::cite::plan_cite(
                draft,
                verifier,
                name,
                spec.reason.note.as_deref(),
                cite,
            );
        }
        draft
            .claim(name, action)
            .map_err(|error| match spec.used_in.first() {
                Some(Cite { doc, placement })
                    if verifier.named(name).is_ok_and(|it| it.retired.is_none()) =>
                {
                    let (fact, doc) = (name.into(), draft.repo.typed_path(doc).into());
                    error.suggest(
                        "to quote it",
                        Command::Cite {
                            fact,
                            doc,
                            line: placement.line,
                        },
                    )
                }
                _ => error,
            })?;
        let mut pending = Pending::new(draft, name, action, source);
        pending.it.basis = Basis::Read;
        spec.apply(draft, verifier, &mut pending, runner, true)?;
        draft.show(verifier, [&pending], false)?;
        pending.record(draft, verifier, &spec.reason)
    })
}

/// The series and number of a name such as `B-125`.
pub fn series_of(name: &str) -> Option<(&str, u64)> {
    let (series, number) = name.rsplit_once('-')?;
    Some((series, number.parse().ok()?))
}

impl Draft<'_> {
    /// Refuses a name that a new fact may not have.
    pub(super) fn claim(&self, name: &str, action: Action) -> Result<()> {
        name::check(name)?;
        let ledger = &self.workspace.ledger;
        let names = self.names.get_or_init(|| {
            let folded = |name: &str| (Str::from_str_to_lowercase(name), Str::from(name));
            let mut names = Vec::from_iter(ledger.names().into_iter().map(folded));
            names.sort();
            names
        });
        // Those that start with `start`, in any letter case.
        let like = |start: &str| {
            let start = Str::from_str_to_lowercase(start);
            let later = &names[names.partition_point(|(folded, _)| *folded < start)..];
            later
                .iter()
                .take_while(move |(folded, _)| folded.starts_with(&*start))
        };
        let same = like(name)
            .next()
            .filter(|(folded, _)| *folded == name.to_lowercase());
        if let Some(holder) = same.and_then(|(_, known)| ledger.fact(known)) {
            let (known, first) = (holder.name(), holder.first().entry);
            let command = match holder.was_retired_last() {
                true => Command::Restore { fact: known.into() },
                false => Command::Edit {
                    fact: known.into(),
                    change: None,
                },
            };
            let advice = if holder.was_retired_last() {
                "since it is retired"
            } else {
                "to change that fact, give the new flags to"
            };
            return Err(Error::new(format!(
                "the name {known} is in use: {} declared it on {}",
                brief(&first.by),
                first.day()
            ))
            .with_help("choose another name")
            .suggest(advice, command));
        }
        let series = series_of(name)
            .filter(|_| action == Action::Add)
            .and_then(|(series, _)| {
                let mut minted = like(&format!("{series}-")).filter_map(|(_, known)| {
                    let (own, _) = series_of(known).filter(|it| it.0.len() == series.len())?;
                    (ledger.fact(known)?.first().action == Action::Mint).then(|| Str::from(own))
                });
                minted.next()
            });
        match series {
            Some(series) => Err(Error::new(format!(
                "{name} belongs to the series {series}, whose numbers are given out by --mint"
            ))
            .suggest(
                "",
                Command::AddMint {
                    series: series.clone(),
                },
            )),
            None => Ok(()),
        }
    }
}

impl Spec {
    /// The source that was typed, if any.
    pub(super) fn source(
        &self,
        draft: &Draft,
        selector: Option<Selector>,
    ) -> Result<Option<Source>> {
        if let Some(expression) = &self.expr {
            return Ok(Some(Source::Expression(expression.as_str().into())));
        }
        let resolve = |typed: &String| {
            source::resolve(&draft.snapshot, typed, selector, &|path| {
                draft.repo.stored_path(path)
            })
        };
        self.source.as_ref().map(resolve).transpose()
    }

    /// Puts all that the user said into `pending`, whose source is set. With `reread`, attests the source anew.
    pub(super) fn apply<'a>(
        &self,
        draft: &Draft,
        verifier: &'a Verifier<'a>,
        pending: &mut Pending<'a>,
        runner: &Runner,
        reread: bool,
    ) -> Result<()> {
        self.describe(pending)?;
        // Before any command runs.
        self.reason
            .note
            .iter()
            .try_for_each(|note| screen::text(draft.policy(), "note", note))?;
        if self.method.is_some() || self.run.is_some() || self.estimate.is_some() {
            screen::methods(draft.policy(), &pending.name, &pending.it)?;
        }
        if let Some(names) = &self.depends_on {
            let had = std::mem::take(&mut pending.it.inputs);
            pending.depend_on(draft, verifier, names)?;
            // Naming an input again is no check of the figure against its new value.
            for input in &mut pending.it.inputs {
                *input = had
                    .iter()
                    .find(|(name, _)| *name == input.0)
                    .unwrap_or(input)
                    .clone();
            }
        }
        if pending.it.watch.source.is_expression() {
            pending.compute(draft, verifier)?;
            if self.expr.is_some() && !self.force {
                pending.refuse_if_false()?;
            }
        } else if reread {
            pending.read(verifier)?;
        }
        if self.run.is_some() {
            runner.measure(draft, &pending.name, &mut pending.it, None)?;
        }
        screen::texts(draft.policy(), &pending.it)?;
        draft.place_all(verifier, pending, &self.used_in)
    }

    /// Whether it says nothing new of `known`, whose source is to be `source`, but where it is used.
    fn only_cites(&self, known: &Checked, source: &Source) -> bool {
        let it = known.claim;
        let is_same = |given: &Option<String>, known: Option<&Str>| {
            given
                .as_ref()
                .is_none_or(|given| known.is_some_and(|known| known == given.trim()))
        };
        let inputs = self.depends_on.iter().flatten();
        known.retired.is_none()
            && known.source() == source
            && is_same(&self.value, Some(&it.value))
            && is_same(&self.run, it.basis.run())
            && is_same(&self.method, it.method.as_ref())
            && self
                .ttl_days
                .is_none_or(|days| days == known.declared.ttl_days)
            && self
                .estimate
                .is_none_or(|estimate| estimate == known.declared.estimate)
            && inputs.into_iter().all(|input| it.input(input).is_some())
    }

    fn describe(&self, pending: &mut Pending) -> Result<()> {
        let first = pending.before.map(|before| before.fact.first().action);
        let it = &mut pending.it;
        let text = |text: &String| Some(Str::from(text.trim())).filter(|text| !text.is_empty());
        if let Source::Expression(_) = it.watch.source {
            if self.value.is_some()
                || self.run.is_some()
                || self.depends_on.is_some()
                || self.selector.is_some()
            {
                return Err(
                    Error::new("--expr already gives the value and names the inputs").with_help(
                        "leave out VALUE, --run, --depends-on and the selector, or give a --source",
                    ),
                );
            }
        } else if let Some(value) = &self.value {
            it.value = text(value).ok_or_else(|| {
                Error::new("the value is empty")
                    .with_help("type the claim, such as 0.04 or 'not wired up'")
            })?;
            it.basis = Basis::Asserted;
        } else if let Some(command) = &self.run {
            let run = Some(text(command).ok_or_else(|| {
                Error::new("the command is empty")
                    .with_help("give --run a command that prints the value")
            })?);
            (it.basis, it.method) = (Basis::Measured { run, target: None }, None);
        }
        it.method = self.method.as_ref().map_or(it.method.take(), text);
        it.estimate = self.estimate.unwrap_or(it.estimate);
        it.ttl_days = self.ttl_days.unwrap_or(it.ttl_days);
        // That a number was given out stays true.
        let is_minted = first.unwrap_or(it.action) == Action::Mint && it.is_by_hand();
        if let (Source::External(_), None, false) = (&it.watch.source, it.ttl_days, is_minted) {
            if self.ttl_days.is_some() {
                return Err(Error::new(
                    "an external fact needs a TTL, since nothing else can make it stale",
                )
                .with_help("give a long one, such as --ttl 1y"));
            }
            it.ttl_days = Some(ttl::EXTERNAL_DEFAULT);
        }
        Ok(())
    }
}
