//! Checks one fact: finds the attestation that applies, works out the value, and tries each rule.

use jiff::civil::Date;

use super::citations::Citation;
use super::compute::{Computed, compute};
use super::inquiry::Inquiry;
use super::losses::{self, Loss, Tracker};
use super::resolve::{self, Cited, Declaration, Evidence, Later, Presence, Retirement, Sighting};
use super::{Content, Doubt, Finding, Status, View, anchors, content, rules};
use crate::expr::{Expr, Failure, Value};
use crate::ledger::{Basis, Claim, Entry, Fact, Scope, Source, Watch};
use crate::marker::Figure;
use crate::{Error, Result, Str};

/// A fact at a revision.
pub struct Checked<'a> {
    pub fact: Fact<'a>,
    pub status: Status,
    /// The retirement that has reached the revision.
    pub retired: Option<&'a Entry>,
    pub declared: Declaration<'a>,
    /// The attestation that applies, or the latest where the fact is `elsewhere` or gone.
    pub claim: Claim<'a>,
    pub later: Option<Later<'a>>,
    pub rival: Option<Claim<'a>>,
    pub content: Content,
    /// Where the source went, with its content intact or its documents right.
    pub renamed_to: Option<Source>,
    /// As recorded, or as read or computed here.
    pub value: Str,
    pub computed: Option<Value>,
    /// Whether the value is about to change, because its source or an input's has moved.
    pub unsettled: bool,
    /// Values that it has had here and that a marker still shows.
    pub former: Vec<Str>,
    pub cited: Vec<Citation<'a>>,
    pub anchored: &'a anchors::Anchored,
    pub losses: Vec<Loss>,
    /// Documents that are gone and where their markers are, which no entry records yet.
    pub moved: Vec<(Str, Str)>,
    pub findings: Vec<Finding>,
    pub history_cut: bool,
    /// Whether the result can be [carried](super::carry) to another revision.
    pub(super) is_settled: bool,
}

/// Each input's name, and its result unless it is unknown or depends on this fact.
pub type Inputs<'c, 'a> = Vec<(&'a Str, Option<&'c Checked<'a>>)>;

/// What the rules look at.
pub struct Case<'c, 'a> {
    pub view: &'a View<'a>,
    pub checked: &'c Checked<'a>,
    pub inputs: Inputs<'c, 'a>,
    pub computed: Option<Computed>,
}

impl<'a> Checked<'a> {
    pub fn name(&self) -> &'a str {
        self.fact.name()
    }

    pub fn figure(&self) -> Figure<'_> {
        figure(&self.value, self.computed.as_ref())
    }

    pub fn former(&self) -> Vec<&str> {
        self.former.iter().map(Str::as_str).collect()
    }

    /// As an operand of an expression.
    pub fn operand(&self) -> Value {
        self.computed
            .clone()
            .unwrap_or_else(|| Value::Text(self.value.to_string()))
    }

    /// What a read fact's source says now, if the documents have yet to follow it.
    pub fn current(&self) -> Option<&str> {
        match &self.content {
            Content::Changed(reading) if self.claim.basis == Basis::Read => {
                reading.value.as_deref()
            }
            _ => None,
        }
    }

    /// The source, under its new name if it has one.
    pub fn source(&self) -> &Source {
        let declared = self.declared.origin.source();
        // Each `refresh` follows lines down their file.
        self.renamed_to
            .as_ref()
            .unwrap_or(if declared.is_by_lines() {
                self.claim.source()
            } else {
                declared
            })
    }

    /// The content that was verified, at the place where the source is now.
    pub fn watch(&self) -> Watch {
        self.claim.watch.at(self.source())
    }

    pub fn fresh_through(&self) -> Option<Date> {
        self.declared.fresh_through(self.claim)
    }

    /// FACT-001, whether or not it is reported.
    pub fn source_missing(&self, view: &'a View<'a>) -> Option<Finding> {
        rules::source_missing(&Case {
            view,
            checked: self,
            inputs: Vec::new(),
            computed: None,
        })
    }

    /// Whether it was retired and no marker here still cites it, so that nothing is reported of it.
    pub fn is_gone(&self) -> bool {
        self.cited.is_empty() && self.retired.is_some()
    }
}

/// A value as markers show it.
pub fn figure<'v>(text: &'v str, computed: Option<&'v Value>) -> Figure<'v> {
    let exact = match computed {
        Some(Value::Number(number)) => Some(number),
        _ => None,
    };
    Figure { text, exact }
}

/// `known` gives the result for an input, which has been checked already unless there is a cycle.
pub fn check<'c, 'a: 'c>(
    view: &'a View<'a>,
    fact: Fact<'a>,
    known: impl Fn(&str) -> Option<&'c Checked<'a>>,
) -> Result<Checked<'a>> {
    let questions = view.past.questions_asked();
    let mut checked = judge(view, fact, &known)?;
    let mut inputs = checked.declared.claims[0].inputs.iter();
    checked.is_settled &= checked.findings.is_empty()
        && view.past.questions_asked() == questions
        && inputs.all(|(name, _)| known(name).is_some_and(|input| input.is_settled));
    Ok(checked)
}

fn judge<'c, 'a: 'c>(
    view: &'a View<'a>,
    fact: Fact<'a>,
    known: &impl Fn(&str) -> Option<&'c Checked<'a>>,
) -> Result<Checked<'a>> {
    let mut inquiry = Inquiry::new(view, fact);
    let (declared, retirement) = (
        resolve::declaration(fact, &inquiry)?,
        resolve::retirement(fact, &inquiry)?,
    );
    let latest = declared.claims[0];
    let mut checked = Checked {
        fact,
        status: Status::Elsewhere,
        retired: match retirement {
            Retirement::Arrived(entry) => Some(entry),
            _ => None,
        },
        declared,
        claim: latest,
        later: None,
        rival: None,
        content: Content::Intact,
        renamed_to: None,
        value: latest.value.clone(),
        computed: None,
        unsettled: false,
        former: Vec::new(),
        cited: Vec::new(),
        anchored: &anchors::NONE,
        losses: Vec::new(),
        moved: Vec::new(),
        findings: Vec::new(),
        history_cut: false,
        is_settled: true,
    };
    if checked.retired.is_some() && inquiry.cited.is_empty() {
        return Ok(Checked {
            status: Status::Stale,
            ..checked
        });
    }
    let inputs: Inputs = latest
        .get()
        .inputs
        .iter()
        .map(|(name, _)| (name, known(name)))
        .collect();
    let computed = evaluate(&inquiry, latest.source(), known)?;
    checked.is_settled = computed
        .as_ref()
        .is_none_or(|it| it.reads_only_what(latest));
    let cited = follow_citations(&inquiry, &mut checked)?;
    let result = computed.as_ref().and_then(|it| it.result.as_ref().ok());
    let cited = anchors::attach(
        &mut inquiry,
        &mut checked,
        cited,
        result.map(|it| &it.value),
    )?;
    let is_sound = result.is_some_and(|outcome| outcome.value != Value::Bool(false));
    let presence = resolve::presence(fact, cited, is_sound, &inquiry)?;
    if presence == Presence::Elsewhere
        || cited.is_none() && waits_for_inputs(&inquiry, &checked, &inputs, is_sound)?
    {
        return Ok(Checked {
            history_cut: inquiry.cut.get(),
            ..checked
        });
    }

    let is_unguarded = cited == Cited::Deleted && latest.basis == Basis::Read;
    content::settle(&inquiry, &mut checked, &inputs, is_unguarded)?;
    let is_unsettled = |input: Option<&Checked>| {
        input.is_none_or(|it| it.unsettled || it.status == Status::Elsewhere)
    };
    checked.unsettled = matches!(checked.content, Content::Changed(_))
        || inputs.iter().any(|(_, input)| is_unsettled(*input));
    if let Some(outcome) = result {
        (checked.value, checked.computed) = (
            outcome.value.to_string().into(),
            Some(outcome.value.clone()),
        );
    }
    checked.former = content::former_values(&inquiry, &checked)?;
    checked.cited = inquiry.cited.clone();

    let mut findings = rules::check(&Case {
        view,
        checked: &checked,
        inputs,
        computed,
    });
    checked.status = if findings.iter().any(Finding::makes_stale) {
        Status::Stale
    } else {
        Status::Fresh
    };
    findings.retain(|_| !is_unguarded);
    if !findings.is_empty() {
        let doubt = match (retirement, presence) {
            (Retirement::Unsure(entry), _) => Some(Doubt::MayBeRetired {
                by: entry.author().into(),
            }),
            (Retirement::Early(entry), _) => Some(Doubt::RetiredEarly {
                by: entry.author().into(),
            }),
            (_, Presence::Unsure(doubt)) => Some(doubt),
            _ => (cited.is_none()
                && inquiry.is_older_than(fact.first().entry)?
                && inquiry.is_older_than(checked.claim.entry)?)
            .then_some(Doubt::OlderBranch),
        };
        let entry = entry_that_travelled(&checked, retirement, cited);
        for finding in &mut findings {
            finding.doubt = doubt.clone();
            entry
                .filter(|_| finding.branch.is_none())
                .inspect(|entry| finding.comes_from(entry, view.branch()));
        }
    }
    findings.extend(
        checked
            .losses
            .iter()
            .map(|loss| rules::marker_vanished(view, &checked, loss)),
    );
    checked.history_cut = inquiry.cut.get();
    for finding in &mut findings {
        finding.history_cut = checked.history_cut;
        finding.judge(view.policy);
    }
    Ok(Checked {
        findings,
        ..checked
    })
}

fn evaluate<'c, 'a: 'c>(
    inquiry: &Inquiry,
    source: &Source,
    known: &impl Fn(&str) -> Option<&'c Checked<'a>>,
) -> Result<Option<Computed>> {
    let Source::Expression(text) = source else {
        return Ok(None);
    };
    let operand = |name: &str| {
        known(name)
            .map(Checked::operand)
            .ok_or_else(|| Error::new(format!("{name} has no value here")))
    };
    let computed = match Expr::parse(text) {
        Ok(expression) => compute(inquiry.view.snapshot, &expression, &operand)?,
        Err(error) => Computed {
            result: Err(Failure {
                error,
                operands: Vec::new(),
            }),
            reads: Vec::new(),
            matches: Vec::new(),
            cut: false,
            asks_git: false,
        },
    };
    inquiry.cut.set(inquiry.cut.get() || computed.cut);
    Ok(Some(computed))
}

fn follow_citations(inquiry: &Inquiry, checked: &mut Checked) -> Result<Cited> {
    if checked.retired.is_some() || losses::are_in_place(inquiry) {
        return Ok(if inquiry.cited.is_empty() {
            Cited::Never
        } else {
            Cited::Here
        });
    }
    let mut values = vec![checked.value.clone()];
    if checked.claim.basis == Basis::Read {
        let reading = inquiry
            .view
            .sources
            .read(inquiry.view.snapshot, &checked.watch())?;
        values.extend(reading.ok().and_then(|reading| reading.value));
    }
    let mut tracker = Tracker::new(inquiry, values.iter().map(Str::as_str).collect());
    tracker.follow_listed()?;
    let cited = tracker.cited();
    (checked.losses, checked.moved) = (tracker.losses, tracker.moved);
    Ok(cited)
}

/// Whether an input is `elsewhere`, or has yet to get the value that it had when the fact was declared.
fn waits_for_inputs<'a>(
    inquiry: &Inquiry<'a>,
    checked: &Checked<'a>,
    inputs: &Inputs<'_, 'a>,
    is_sound: bool,
) -> Result<bool> {
    let first = checked.fact.first();
    for (name, input) in inputs {
        let Some(input) = input else { continue };
        if input.status == Status::Elsewhere {
            return Ok(true);
        }
        let had = first
            .input(name)
            .filter(|had| !is_sound && **had != input.value && !input.unsettled);
        let giving: Vec<_> = had
            .into_iter()
            .flat_map(|had| input.fact.attestations().filter(move |it| it.value == had))
            .collect();
        // An expression's claim is its latest, whichever branch wrote it.
        let mut with_this_value = input
            .fact
            .attestations()
            .filter(|it| it.value == input.value);
        let here = input
            .computed
            .as_ref()
            .and_then(|_| with_this_value.next_back());
        let mut earlier = input.fact.lineage(here.unwrap_or(input.claim));
        let Some(last) = giving
            .last()
            .filter(|_| !earlier.any(|it| giving.contains(&it)))
        else {
            continue;
        };
        let about_input = Inquiry::new(inquiry.view, input.fact);
        let has_arrived = match last.source().path() {
            Some(_) => matches!(
                about_input.sighting(&giving)?,
                Sighting::Held | Sighting::Reverted
            ),
            None => input.cited.is_empty() || about_input.was_shown(*last)?,
        };
        inquiry.cut.set(inquiry.cut.get() || about_input.cut.get());
        if !has_arrived && !about_input.cut.get() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The entry behind the fact's findings, if it may be here without its branch's having been merged.
fn entry_that_travelled<'a>(
    checked: &Checked<'a>,
    retirement: Retirement<'a>,
    cited: Cited,
) -> Option<&'a Entry> {
    let mut entries = checked.declared.changes().chain([checked.claim.entry]);
    match retirement {
        Retirement::Unsure(entry) | Retirement::Early(entry) => Some(entry),
        _ if cited.is_none() => {
            entries.find(|entry| entry.origin.scope != Some(Scope::DefaultBranch))
        }
        _ => entries.find(|entry| entry.origin.scope == Some(Scope::Everywhere)),
    }
}
