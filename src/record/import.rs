//! `import`: many facts in one commit, all or nothing, with no document edited and no command run.

use foldhash::HashMap;
use jiff::Timestamp;

use super::attest::Pending;
use super::item::{self, Item};
use super::{Draft, Written, screen, set_policy, source, transact, ttl};
use crate::digest::{Digest, Sha256};
use crate::expr::Expr;
use crate::ledger::{Action, Attestation, Basis, Fact, Source, State, Watch};
use crate::progress::Stage;
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::{Checks, markers_in};
use crate::{Error, Result, Str};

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

pub fn import(repo: &Repo, text: &str) -> Result<Imported> {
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
        draft.in_rounds(
            jobs,
            |job| (&job.item.id, &job.inputs),
            |draft, checks, jobs| round(draft, checks, &jobs),
        )?;
        add_traps(draft, &items.traps)
    };
    Ok(Imported {
        read: items.facts.len(),
        written: transact(repo, false, plan)?.1,
    })
}

fn round<'a>(draft: &Draft, checks: &'a Checks<'a>, jobs: &[Job]) -> Result<()> {
    let (repo, snapshot) = (draft.repo, &draft.snapshot);
    let watches = crate::parallel::map(jobs, |job| {
        watch_of(repo, snapshot, job.item).map_err(|why| job.blame(why))
    })?;
    checks
        .verifier
        .sources
        .prepare(snapshot, &watches.iter().collect::<Vec<_>>())?;
    let stage = Stage::new("importing facts", jobs.len());
    jobs.iter().zip(watches).try_for_each(|(job, watch)| {
        stage.tick();
        take_in(draft, checks, job, watch).map_err(|why| job.blame(why))
    })
}

/// The item's source, with whichever hashes it gives.
fn watch_of(repo: &Repo, snapshot: &crate::repo::Snapshot, item: &Item) -> Result<Watch> {
    let (selector, typed) = (item.selector()?, item.source.as_deref().unwrap_or_default());
    let store = |path: &str| repo.stored_path_from_root(path);
    let source = match &item.expr {
        Some(_) if item.source.is_some() => {
            return Err(Error::new("it has both a source and an expr").with_help("keep one"));
        }
        Some(text) => Source::Expression(text.clone()),
        None if item.verified_at.is_none() => source::resolve(snapshot, typed, selector, &store)?,
        // Kept as it is, so that `verify` reports what is wrong with it.
        None if typed.is_empty() || typed.trim() == "external:" => {
            Source::from_spelling(typed.trim(), None)
        }
        None => match source::resolve(snapshot, typed, selector.clone(), &store) {
            Err(_) if !typed.starts_with("external:") => Source::File {
                path: store(typed)?,
                selector,
            },
            resolved => resolved?,
        },
    };
    fn hash<T>(text: Option<&str>, parse: fn(&str) -> Option<T>, form: &str) -> Result<Option<T>> {
        let malformed = || {
            Error::new("a hash is malformed").with_help(format!("write {form} and 64 hex digits"))
        };
        text.filter(|text| !text.is_empty())
            .map(|text| parse(text).ok_or_else(malformed))
            .transpose()
    }
    let is_watched = source.path().is_some();
    Ok(Watch {
        checksum: hash(item.source_hash.as_deref(), Sha256::parse, "sha256:")?
            .filter(|_| is_watched),
        picked: hash(item.watched.as_deref(), Digest::parse, "b3:")?.filter(|_| is_watched),
        ..Watch::bare(source)
    })
}

fn take_in<'a>(draft: &Draft, checks: &'a Checks<'a>, job: &Job, watch: Watch) -> Result<()> {
    let (item, known) = (job.item, checks.verifier.ledger.fact(&job.item.id));
    let mut pending = Pending::new(draft, &item.id, Action::Import, watch.source.clone());
    let it = &mut pending.it;
    (it.watch, it.run, it.target, it.estimate, it.ttl_days) = (
        watch,
        item.run.clone(),
        item.target.clone(),
        item.estimate,
        item.ttl_days,
    );
    it.method = item
        .method
        .clone()
        .filter(|method| !method.trim().is_empty());
    match &item.verified_at {
        Some(time) => it.verified_at = parse_time(time)?,
        None => {
            screen::methods(&draft.policy, &item.id, it)?;
            it.ttl_days =
                it.ttl_days
                    .or(matches!(it.watch.source, Source::External(_))
                        .then_some(ttl::EXTERNAL_DEFAULT));
        }
    }
    if item.expr.is_some() {
        pending.compute(checks)?;
        item.verified_at
            .as_ref()
            .map_or_else(|| pending.refuse_if_false(), |_| Ok(()))?;
    } else {
        take_value(checks, item, &mut pending)?;
        pending.depend_on(checks, &job.inputs)?;
        for (name, value) in &mut pending.it.inputs {
            *value = item.inputs.get(name).unwrap_or(value).clone();
        }
    }
    for doc in &item.used_in {
        let doc = draft.repo.stored_path_from_root(doc)?;
        if !has_marker(checks, &item.id, &doc)? {
            pending.it.unmarked.push(doc.clone());
        }
        pending.named.push(doc);
    }
    match known {
        Some(fact) if is_known(fact, &pending, item.verified_at.is_some()) => return Ok(()),
        Some(fact) if fact.first().action == Action::Import && fact.retired().is_none() => {
            let before = checks.of(fact)?;
            (pending.it.from, pending.before) = (Some(before.attested.entry.id), Some(before));
        }
        _ => draft.claim(&item.id, Action::Import)?,
    }
    pending.record(draft, checks, item.note.as_deref())
}

fn take_value(checks: &Checks, item: &Item, pending: &mut Pending) -> Result<()> {
    let (sources, snapshot, it) = (
        &checks.verifier.sources,
        checks.verifier.snapshot,
        &mut pending.it,
    );
    let (given, kept, hashed) = (
        item.value()?,
        item.verified_at.is_some(),
        it.watch.state() != State::Absent,
    );
    let now = sources
        .read(snapshot, &it.watch)?
        .ok()
        .and_then(|reading| reading.value);
    let is_as_read = given.is_some() && given == now;
    it.basis = match item.basis {
        _ if it.run.is_some() || item.basis == Some(Basis::Measured) => Basis::Measured,
        Some(Basis::Read) if it.watch.source.selector().is_some() => Basis::Read,
        None if given.is_none() || is_as_read => Basis::Read,
        _ => Basis::Asserted,
    };
    if let (Some(given), Some(now), None, None, false) =
        (&given, &now, item.basis, &it.method, kept)
        && it.basis == Basis::Asserted
    {
        return Err(Error::new(format!(
            "its value is {}, and its selector reads {}",
            brief(given),
            brief(now)
        ))
        .with_help(
            "leave the value out, or give a method if it is a claim about what the selector picks",
        ));
    }
    match given {
        Some(value) => it.value = value,
        None if it.basis == Basis::Read && !kept => {}
        None => {
            return Err(Error::new("it has no value").with_help(
                "give one, or leave out verified_at and give a key or pattern to read it with",
            ));
        }
    }
    // What was verified earlier counts as verified against this content only if something shows that it is the same.
    let is_current = if hashed {
        sources.holds(snapshot, &it.watch)?
    } else {
        !kept || is_as_read
    };
    if is_current && it.watch.source.path().is_some() || !kept && !hashed {
        pending.read(checks)
    } else {
        Ok(())
    }
}

fn parse_time(text: &str) -> Result<Timestamp> {
    let day = || {
        text.parse::<jiff::civil::DateTime>()
            .ok()
            .and_then(|day| jiff::tz::Offset::UTC.to_timestamp(day).ok())
    };
    let time = text
        .parse::<Timestamp>()
        .ok()
        .or_else(day)
        .and_then(|time| Timestamp::from_second(time.as_second()).ok());
    time.ok_or_else(|| {
        Error::new(format!(
            "verified_at is \"{}\", which is not a date",
            brief(text)
        ))
        .with_help("write 2027-01-31 or 2027-01-31T09:00:00Z")
    })
}

fn has_marker(checks: &Checks, name: &str, doc: &str) -> Result<bool> {
    let verifier = checks.verifier;
    if verifier.citations.doc(doc).is_some() {
        return Ok(verifier
            .citations
            .of(name)
            .iter()
            .any(|cited| cited.doc.path == doc));
    }
    let Some(node) = verifier.snapshot.get(doc)?.filter(|node| node.is_file()) else {
        return Ok(false);
    };
    Ok(markers_in(doc, &verifier.repo.read_document(node.id)?)
        .iter()
        .any(|marker| marker.name == name))
}

/// Whether some attestation says all that the item says. The content is left out for an item that
/// is not kept as it is, or importing a file again would renew its asserted facts unseen.
fn is_known(fact: Fact, pending: &Pending, kept: bool) -> bool {
    fn claim(it: &Attestation) -> impl PartialEq {
        let inputs: Vec<_> = it.inputs.iter().map(|(name, _)| name).collect();
        (
            (it.basis != Basis::Computed).then_some(&it.value),
            &it.watch.source,
            &it.method,
            &it.run,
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
    let policies = draft.ledger.policies();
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
        0 | 1 => set_policy(draft, &text, Some("traps from an import")),
        _ => Err(
            Error::new("the traps cannot be added while the policy is in conflict")
                .with_help("git fact policy edit"),
        ),
    }
}
