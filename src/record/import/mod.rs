//! `import`: many facts in one commit, all or nothing, with no document edited and no command run.

mod fields;

use foldhash::HashMap;

use super::attest::Pending;
use super::item::{self, Item};
use super::{Draft, Reason, Written, screen, transact, ttl};
use crate::command::Command;
use crate::expr::Expr;
use crate::ledger::{Action, Attestation, Basis, BasisKind, Fact, Op, POLICY, Source, Watch};
use crate::marker::Anchor;
use crate::progress::Stage;
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::{Verifier, View, inputs_first, page};
use crate::{Error, Result, Str};
use fields::{anchors_of, parse_time, take_value, watch_of};

#[derive(Debug, Default)]
pub struct Imported {
    /// How many facts the file has, whether the ledger had them already or not.
    pub read: usize,
    pub written: Written,
}

struct Job<'i> {
    line: u32,
    item: &'i Item,
    inputs: Vec<Str>,
}

impl Job<'_> {
    fn blame(&self, why: Error) -> Error {
        why.within(format_args!("line {}, {}", self.line, brief(&self.item.id)))
    }
}

pub fn import(repo: &Repo, text: &str, reason: &Reason) -> Result<Imported> {
    let items = item::parse(text)?;
    let plan = |draft: &mut Draft| {
        let (mut jobs, mut lines) = (Vec::new(), HashMap::default());
        for (line, item) in &items.facts {
            let mut job = Job {
                line: *line,
                item,
                inputs: item
                    .depends_on
                    .iter()
                    .chain(item.inputs.keys())
                    .cloned()
                    .collect(),
            };
            if let Some(first) = lines.insert(item.id.to_lowercase(), line) {
                return Err(job.blame(
                    Error::new(format!("line {first} has this id too"))
                        .with_help("give each fact its own id"),
                ));
            }
            if let Some(text) = &item.expr {
                job.inputs = Expr::parse(text)
                    .map_err(|why| job.blame(why))?
                    .facts()
                    .into_iter()
                    .map(Str::from)
                    .collect();
            }
            jobs.push(job);
        }
        draft.checking(|verifier| take_all(draft, verifier, &jobs, reason))?;
        add_traps(draft, &items.traps)
    };
    Ok(Imported {
        read: items.facts.len(),
        written: transact(repo, false, plan)?.1,
    })
}

fn take_all<'a>(
    draft: &Draft,
    verifier: &'a Verifier<'a>,
    jobs: &[Job],
    reason: &Reason,
) -> Result<()> {
    let (repo, snapshot) = (draft.repo, &draft.snapshot);
    let watches = crate::parallel::map(jobs, |job| {
        watch_of(repo, snapshot, job.item).map_err(|why| job.blame(why))
    })?;
    verifier
        .view
        .sources
        .prepare(snapshot, &watches.iter().collect::<Vec<_>>())?;
    let stage = Stage::new("importing facts", jobs.len());
    let places: HashMap<&str, usize> = jobs
        .iter()
        .map(|job| job.item.id.as_str())
        .zip(0..)
        .collect();
    let inputs = |at: usize| {
        Ok(jobs[at]
            .inputs
            .iter()
            .filter_map(|name| places.get(name.as_str()).copied())
            .collect())
    };
    inputs_first(0..jobs.len(), inputs)?
        .into_iter()
        .try_for_each(|at| {
            stage.tick();
            take_in(draft, verifier, &jobs[at], watches[at].clone(), reason)
                .map_err(|why| jobs[at].blame(why))
        })
}

fn take_in<'a>(
    draft: &Draft,
    verifier: &'a Verifier<'a>,
    job: &Job,
    watch: Watch,
    reason: &Reason,
) -> Result<()> {
    let (item, known) = (job.item, verifier.view.ledger.fact(&job.item.id));
    // A number is told by the action of its first entry.
    let first = match item.minted {
        true => Action::Mint,
        false => Action::Import,
    };
    let action = known.map_or(first, |_| Action::Import);
    let mut pending = Pending::new(draft, &item.id, action, watch.source.clone());
    let it = &mut pending.it;
    (it.watch, it.estimate, it.ttl_days) = (watch, item.estimate, item.ttl_days.map(|days| days.0));
    if item.run.is_some() || item.basis == Some(BasisKind::Measured) {
        it.basis = Basis::Measured {
            run: item.run.clone(),
            target: item.target.clone(),
        };
    }
    it.method = item
        .method
        .clone()
        .filter(|method| !method.trim().is_empty());
    match &item.verified_at {
        Some(time) => it.verified_at = parse_time(time)?,
        None => {
            screen::methods(draft.policy(), &item.id, it)?;
            let expires = matches!(it.watch.source, Source::External(_)) && !item.minted;
            it.ttl_days = it.ttl_days.or(expires.then_some(ttl::EXTERNAL_DEFAULT));
        }
    }
    if item.expr.is_some() {
        pending.compute(draft, verifier)?;
        item.verified_at
            .as_ref()
            .map_or_else(|| pending.refuse_if_false(), |_| Ok(()))?;
    } else {
        take_value(verifier, item, &mut pending)?;
        pending.depend_on(draft, verifier, &job.inputs)?;
        for (name, value) in &mut pending.it.inputs {
            *value = item.inputs.get(name).unwrap_or(value).clone();
        }
    }
    for doc in &item.used_in {
        let doc = draft.repo.stored_path_from_root(doc)?;
        if !has_marker(verifier, &item.id, &doc)? {
            pending.it.unmarked.push(doc.clone());
        }
        pending.named.push(doc);
    }
    let mut anchors = anchors_of(draft, item, &pending)?;
    let recorded = || {
        known
            .iter()
            .flat_map(|fact| fact.attestations())
            .flat_map(|it| &it.get().anchors)
    };
    anchors.retain(|new| {
        !recorded().any(|it| {
            *it == Anchor {
                id: it.id.clone(),
                ..new.clone()
            }
        })
    });
    match known {
        Some(fact)
            if anchors.is_empty() && is_known(fact, &pending, item.verified_at.is_some()) =>
        {
            return Ok(());
        }
        Some(fact) if fact.first().action == first && verifier.of(fact)?.retired.is_none() => {
            pending.follow(verifier.of(fact)?)
        }
        _ => draft.claim(&item.id, Action::Import)?,
    }
    for anchor in anchors {
        pending.add_anchor(draft, anchor);
    }
    draft.plan(&pending);
    let note = item
        .note
        .as_deref()
        .or(reason.note.as_deref())
        .map(str::to_owned);
    pending.record(draft, verifier, &Reason { note, ..*reason })
}

fn has_marker(verifier: &Verifier, name: &str, doc: &str) -> Result<bool> {
    let View {
        citations,
        snapshot,
        ..
    } = verifier.view;
    match citations.doc(doc) {
        Some(_) => Ok(citations.of(name).iter().any(|cited| cited.doc.path == doc)),
        None => Ok(!page(snapshot, doc, name, &[])?.marked.is_empty()),
    }
}

/// Whether some attestation says all that the item says. The content is left out for an item that
/// is not kept as it is, or importing a file again would renew its asserted facts unseen.
fn is_known(fact: Fact, pending: &Pending, kept: bool) -> bool {
    fn claim(it: &Attestation) -> impl PartialEq {
        let inputs: Vec<_> = it.inputs.iter().map(|(name, _)| name).collect();
        (
            (!it.watch.source.is_expression()).then_some(&it.value),
            &it.watch.source,
            &it.method,
            it.basis.run(),
            it.ttl_days,
            it.estimate,
            inputs,
        )
    }
    let it = &pending.it;
    let is_recorded = |doc: &Str| fact.attestations().any(|known| known.used_in.contains(doc));
    pending.named.iter().all(is_recorded)
        && fact.attestations().any(|known| {
            claim(known.get()) == claim(it) && (!kept || known.verified_at == it.verified_at)
        })
}

fn add_traps(draft: &Draft, traps: &[String]) -> Result<()> {
    let policies = draft.workspace.ledger.policies();
    let mut text = policies
        .first()
        .map_or(String::new(), |(_, text)| (*text).to_owned());
    let length = text.len();
    for rule in traps
        .iter()
        .filter(|trap| !trap.trim().is_empty())
        .map(|trap| crate::policy::trap_rule(trap))
    {
        if !text.contains(rule.trim_end()) {
            text += if text.is_empty() || text.ends_with('\n') {
                ""
            } else {
                "\n"
            };
            text += &format!("{}\n", rule.trim_end());
        }
    }
    match policies.len() {
        _ if text.len() == length => Ok(()),
        0 | 1 => {
            // More traps only make the policy stricter, so they need no particular branch.
            crate::policy::Policy::check(&text)?;
            draft.append(
                POLICY,
                Some("traps from an import"),
                Op::Policy { text: text.into() },
            )
        }
        _ => Err(
            Error::new("the traps cannot be added while the policy is in conflict")
                .suggest("", Command::PolicyEdit),
        ),
    }
}
