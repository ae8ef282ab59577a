//! What changed in the ledger between a base and a head, which a reviewer cannot see in the diff.

use foldhash::HashSet;
use schemars::JsonSchema;
use serde::Serialize;

use super::inquiry::Inquiry;
use super::resolve::{Arrival, Evidence};
use super::{Checked, Place, Status, View};
use crate::ledger::{Action, Attestation, Basis, Entry, Ledger, Op, Scope, Source};
use crate::repo::Oid;
use crate::{Result, diff};

/// How long before a branch's first commit an entry that names the branch is still taken for its work.
const HEAD_START: i64 = 7 * 24 * 60 * 60;

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct Change {
    pub kind: ChangeKind,
    /// Null for a change of the policy, and for a redaction.
    pub fact: Option<String>,
    /// The value at the base.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<String>,
    /// The value at the head.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<String>,
    /// The source of a new fact, the document whose citation was removed, or what was redacted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// What the entry changed in how the fact is checked, or the lines that it changed in the policy.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub settings: Vec<ChangedSetting>,
    pub cited_in: Vec<Place>,
    pub by: String,
    #[schemars(with = "String")]
    pub at: jiff::Timestamp,
    /// The reason that its author gave.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// The entry is a fork's, and not yet in the team's ledger.
    pub from_fork: bool,
}

#[derive(Debug, Clone, Serialize, JsonSchema)]
pub struct ChangedSetting {
    pub name: SettingName,
    /// Null where there was none.
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SettingName {
    /// With its selector, or the expression.
    Source,
    Basis,
    Command,
    Ttl,
    Estimate,
    Input,
    /// A line of the policy.
    Rule,
}

impl SettingName {
    pub fn word(self) -> &'static str {
        match self {
            Self::Source => "source",
            Self::Basis => "basis",
            Self::Command => "command",
            Self::Ttl => "TTL",
            Self::Estimate => "estimate",
            Self::Input => "input",
            Self::Rule => "rule",
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Added,
    /// It has another value.
    Changed,
    /// A person vouched for the same value.
    Confirmed,
    /// The same value was read or measured again.
    Renewed,
    /// Its source, method, TTL or citations changed.
    Edited,
    Retired,
    Restored,
    Uncited,
    Policy,
    Redacted,
}

impl ChangeKind {
    pub fn words(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Changed => "changed",
            Self::Confirmed => "confirmed by hand",
            Self::Renewed => "renewed",
            Self::Edited => "edited",
            Self::Retired => "retired",
            Self::Restored => "restored",
            Self::Uncited => "citation removed",
            Self::Policy => "policy changed",
            Self::Redacted => "redacted",
        }
    }
}

impl Change {
    fn new(kind: ChangeKind, entry: &Entry) -> Self {
        Self {
            kind,
            fact: (!entry.name.starts_with(':')).then(|| entry.name.to_string()),
            before: None,
            after: None,
            detail: None,
            settings: Vec::new(),
            cited_in: Vec::new(),
            by: entry.by.to_string(),
            at: entry.at,
            note: entry.note.as_ref().map(ToString::to_string),
            from_fork: entry.from_fork,
        }
    }
}

/// A first sieve that needs no other entry: [`weakenings`] finds nothing in those that fail it.
pub fn may_weaken(entry: &Entry) -> bool {
    match &entry.op {
        Op::Attest(it) if it.from.is_none() => entry.seq > 1,
        Op::Attest(it) if it.action == Action::Refresh => {
            it.basis == Basis::Asserted || !entry.carried_by.is_empty()
        }
        Op::SetAside { .. } => false,
        _ => true,
    }
}

/// Those of `entries`, which are in `ledger`, that weaken a guard or renew a fact on a person's word.
pub fn weakenings(ledger: &Ledger, entries: &[Entry]) -> Vec<Change> {
    let entries = entries.iter().filter(|entry| may_weaken(entry));
    entries.filter_map(|it| weakening(ledger, it)).collect()
}

fn weakening(ledger: &Ledger, entry: &Entry) -> Option<Change> {
    let all = ledger.named(&entry.name);
    let earlier = &all[..all.iter().rposition(|it| it.id == entry.id)?];
    let last = || earlier.iter().rev().find_map(Entry::attestation);
    let change = |kind| Change::new(kind, entry);
    Some(match &entry.op {
        Op::Retire => Change {
            before: last().map(|it| it.value.to_string()),
            ..change(ChangeKind::Retired)
        },
        Op::Restore => Change {
            after: last().map(|it| it.value.to_string()),
            ..change(ChangeKind::Restored)
        },
        Op::Uncite { doc } => Change {
            detail: Some(doc.to_string()),
            ..change(ChangeKind::Uncited)
        },
        Op::Policy { text } => {
            let old = earlier.iter().rev().find_map(|it| match &it.op {
                Op::Policy { text } if entry.prev.contains(&it.id) => Some(text.as_str()),
                _ => None,
            });
            Change {
                settings: changed_rules(old.unwrap_or_default(), text),
                ..change(ChangeKind::Policy)
            }
        }
        Op::Redact(redaction) => Change {
            detail: Some(redaction.to_string()),
            ..change(ChangeKind::Redacted)
        },
        Op::SetAside { .. } => return None,
        Op::Attest(new) => {
            let parent = earlier.iter().rfind(|it| Some(it.id) == new.from);
            let old = parent.and_then(Entry::attestation).or_else(last)?;
            let settings = changed_settings(old, new);
            let kind = match new.action {
                _ if !settings.is_empty() => ChangeKind::Edited,
                Action::Confirm => ChangeKind::Confirmed,
                _ if new.basis != Basis::Asserted => return None,
                _ if new.value != old.value => ChangeKind::Changed,
                _ => return None,
            };
            Change {
                before: Some(old.value.to_string()),
                after: Some(new.value.to_string()),
                settings,
                ..change(kind)
            }
        }
    })
}

fn changed_settings(old: &Attestation, new: &Attestation) -> Vec<ChangedSetting> {
    let mut settings = Vec::new();
    let mut compare = |name, of: &dyn Fn(&Attestation) -> Option<String>| {
        let (before, after) = (of(old), of(new));
        settings.extend((before != after).then_some(ChangedSetting {
            name,
            before,
            after,
        }));
    };
    let is_edit = matches!(new.action, Action::Edit | Action::Import) || new.from.is_none();
    let is_alike = |it: &Source| it.is_by_lines() && it.path() == old.watch.source.path();
    // `refresh` follows lines down their file.
    if is_edit || !(is_alike(&old.watch.source) && is_alike(&new.watch.source)) {
        compare(SettingName::Source, &|it| Some(it.watch.source.to_string()));
    }
    compare(SettingName::Basis, &|it| {
        Some(it.basis.kind().word().into())
    });
    compare(SettingName::Command, &|it| {
        it.basis.run().map(ToString::to_string)
    });
    // Any other entry only repeats the TTL that is in force.
    if is_edit {
        compare(SettingName::Ttl, &|it| {
            it.ttl_days.map(|days| format!("{days}d"))
        });
        compare(SettingName::Estimate, &|it| {
            Some(if it.estimate { "yes" } else { "no" }.into())
        });
    }
    for (name, _) in &old.inputs {
        compare(SettingName::Input, &|it| {
            it.input(name).map(|_| name.to_string())
        });
    }
    settings
}

fn changed_rules(old: &str, new: &str) -> Vec<ChangedSetting> {
    let (before, after): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let rules = |lines: &[&str]| -> Vec<String> {
        let lines = lines.iter().map(|line| line.trim());
        let rules = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        rules.map(str::to_owned).collect()
    };
    let mut settings = Vec::new();
    for run in diff::runs(old, new).into_iter().filter(|run| run.changed) {
        let (before, after) = (rules(&before[run.old]), rules(&after[run.new]));
        settings.extend((0..before.len().max(after.len())).map(|at| ChangedSetting {
            name: SettingName::Rule,
            before: before.get(at).cloned(),
            after: after.get(at).cloned(),
        }));
    }
    settings
}

/// Each side comes with its facts, in order of name.
pub fn between<'a, 'b>(
    (start, base): (&'b View<'b>, &[&Checked]),
    (view, head): (&'a View<'a>, &[&Checked]),
    commit: Oid,
) -> Result<Vec<Change>> {
    let ledger = view.ledger;
    let (mut changes, mut listed, mut between) =
        (Vec::new(), HashSet::default(), HashSet::default());
    for now in head.iter().filter(|now| now.status != Status::Elsewhere) {
        let then = base
            .binary_search_by_key(&now.name(), |then| then.name())
            .ok()
            .map(|at| base[at]);
        let then = then.filter(|then| then.status != Status::Elsewhere);
        if let Some(then) = then.map(|then| then.claim.entry) {
            let since = now.fact.lineage(now.claim).map(|claim| claim.entry);
            between.extend(since.take_while(|it| it.seq > then.seq).map(|it| it.id));
        }
        let entry = now.claim.entry;
        // A value that was read or computed here, and that nobody recorded, is no change to the ledger.
        if now.value != now.claim.value && then.is_some()
            || then.is_some_and(|then| then.claim == now.claim)
        {
            continue;
        }
        let kind = match (then, now.claim.action) {
            (None, _) => ChangeKind::Added,
            (Some(then), _) if then.value != now.value => ChangeKind::Changed,
            (_, Action::Confirm) => ChangeKind::Confirmed,
            (_, Action::Refresh) => ChangeKind::Renewed,
            _ => ChangeKind::Edited,
        };
        let new_source = then.is_none_or(|then| then.claim.source() != now.claim.source());
        let settings = then.and_then(|_| weakening(ledger, entry));
        let settings = settings.map(|it| it.settings).unwrap_or_default();
        let says_source = settings.iter().any(|it| it.name == SettingName::Source);
        listed.insert(entry.id);
        changes.push(Change {
            before: then.map(|then| then.value.to_string()),
            after: Some(now.value.to_string()),
            detail: (new_source && !says_source).then(|| now.claim.source().to_string()),
            settings,
            cited_in: now.cited.iter().copied().map(Place::from).collect(),
            ..Change::new(kind, entry)
        });
    }
    let mut period = Period::new(view, commit)?;
    for entry in ledger.entries().iter().filter(|it| may_weaken(it)) {
        let is_carried = !entry.carried_by.is_empty();
        // An entry that holds everywhere is in the base as much as in the head, so only time can tell.
        let is_in_range = between.contains(&entry.id) || period.holds(entry)?;
        if listed.contains(&entry.id) || !is_in_range && !is_carried {
            continue;
        }
        let Some(mut change) = weakening(ledger, entry) else {
            continue;
        };
        let now = head.binary_search_by_key(&entry.name.as_str(), |it| it.name());
        let now = now.ok().map(|at| head[at]);
        let is_wanted = match change.kind {
            _ if !is_in_range => !has_arrived(start, entry)? && has_arrived(view, entry)?,
            // Those of other branches say nothing about the content here.
            ChangeKind::Confirmed | ChangeKind::Changed => now.is_some_and(|now| {
                let mut lineage = now.fact.lineage(now.claim);
                now.status != Status::Elsewhere && lineage.any(|it| it.entry.id == entry.id)
            }),
            ChangeKind::Edited => !is_carried || has_arrived(view, entry)?,
            _ => true,
        };
        if is_wanted {
            let cited = now.iter().flat_map(|now| &now.cited);
            change.cited_in = cited.copied().map(Place::from).collect();
            changes.push(change);
        }
    }
    Ok(changes)
}

/// Whether the change of files that `entry` waits for is in `view`.
fn has_arrived<'a>(view: &'a View<'a>, entry: &Entry) -> Result<bool> {
    let own = view
        .ledger
        .fact(&entry.name)
        .and_then(|fact| Some((fact, fact.entries.iter().rfind(|it| it.id == entry.id)?)));
    own.map_or(Ok(false), |(fact, own)| {
        Ok(Inquiry::new(view, fact).arrival(own)? == Arrival::Arrived)
    })
}

/// The time in which the change was worked on.
struct Period<'a> {
    view: &'a View<'a>,
    base: Oid,
    base_time: i64,
    /// Of the change's first commit. A rebase, or a merge of the base, moves the base past it.
    start: Option<i64>,
}

impl<'a> Period<'a> {
    fn new(view: &'a View<'a>, base: Oid) -> Result<Self> {
        let base_time = view.repo.commit(base)?.time;
        Ok(Self {
            view,
            base,
            base_time,
            start: None,
        })
    }

    fn holds(&mut self, entry: &Entry) -> Result<bool> {
        let (view, at) = (self.view, entry.at.as_second());
        if at >= self.base_time || entry.from_fork {
            return Ok(true);
        }
        let is_off_default = matches!(
            entry.origin.scope,
            Some(Scope::OtherBranch | Scope::Everywhere)
        );
        let Some(tip) = view.snapshot.commit.filter(|_| is_off_default) else {
            return Ok(false);
        };
        let start = match self.start {
            Some(known) => known,
            None => {
                let first = view.repo.first_authored(tip, self.base)?;
                *self.start.insert(first.unwrap_or(i64::MAX))
            }
        };
        let is_here = view.branch().is_some() && view.branch() == entry.origin.branch.as_deref();
        Ok(at >= start || is_here && at >= start.saturating_sub(HEAD_START))
    }
}
