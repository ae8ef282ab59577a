//! What one entry weakens, or vouches for by hand, beside the entries before it.

use super::{Change, ChangeKind, ChangedSetting, SettingName};
use crate::diff;
use crate::ledger::{Action, Attestation, Basis, Entry, Ledger, Op};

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

pub(super) fn weakening(ledger: &Ledger, entry: &Entry) -> Option<Change> {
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
            let is_renewed =
                new.verified_at > old.verified_at || new.watch.state() != old.watch.state();
            let kind = match new.action {
                _ if !settings.is_empty() => ChangeKind::Edited,
                Action::Confirm => ChangeKind::Confirmed,
                _ if !new.is_by_hand() => return None,
                _ if new.value != old.value => ChangeKind::Changed,
                Action::Import if is_renewed => ChangeKind::Confirmed,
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
    if new.from.is_none() || !new.keeps_source(&old.watch.source) {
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
