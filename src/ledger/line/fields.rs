//! The fields of a line, to and from an entry.

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::LAST_SEQ;
use super::trace::Traced;
use super::watch::Watched;
use super::word::{Word, all_owned, digests, is_default, owned, parsed, spelled, word, words};
use crate::Str;
use crate::digest::Digest;
use crate::ledger::{
    Action, Attestation, Basis, BasisKind, BranchLine, Entry, HOUSEKEEPING, Op, Origin, POLICY,
    Redaction, Removed, Scope, SpelledAnchor, Watch, name,
};
use crate::repo::Oid;

#[derive(Default, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Operation {
    #[default]
    Attest,
    Retire,
    Restore,
    Uncite,
    Policy,
    SetAside,
    Redact,
}

/// A line of a note, after its leading `v` and `entry`.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Line<'a> {
    op: Operation,
    id: Word<'a>,
    seq: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    prev: Vec<Word<'a>>,
    at: Word<'a>,
    by: Word<'a>,
    #[serde(skip_serializing_if = "is_default")]
    note: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    action: Option<Action>,
    #[serde(skip_serializing_if = "is_default")]
    from: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    value: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    basis: Option<BasisKind>,
    // The fields of `Watched`, spelled out because `flatten` would halve the speed of reading.
    #[serde(default, skip_serializing_if = "is_default")]
    source: Word<'a>,
    #[serde(skip_serializing_if = "is_default")]
    key: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    pattern: Option<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    first: bool,
    #[serde(skip_serializing_if = "is_default")]
    lines: Option<[u32; 2]>,
    #[serde(skip_serializing_if = "is_default")]
    symbol: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    object: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    source_hash: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    watched: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    method: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    run: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    target: Option<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    estimate: bool,
    #[serde(skip_serializing_if = "is_default")]
    verified_at: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    ttl_days: Option<u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    inputs: BTreeMap<Word<'a>, Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    used_in: Vec<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    anchors: Vec<SpelledAnchor>,
    #[serde(default, skip_serializing_if = "is_default")]
    unmarked: Vec<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    recited: Vec<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    moved: BTreeMap<Word<'a>, Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    matched: Vec<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    marker_counts: BTreeMap<Word<'a>, u32>,
    #[serde(default, skip_serializing_if = "is_default")]
    new_passages: Vec<Word<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    left: Vec<Watched<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    scope: Option<Scope>,
    #[serde(skip_serializing_if = "is_default")]
    branch: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    head: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    base: Option<Word<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    carried_by: Vec<Traced<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    alongside: BTreeMap<Word<'a>, Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    early: bool,
    #[serde(skip_serializing_if = "is_default")]
    doc: Option<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    text: Option<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    damaged: Vec<Word<'a>>,
    #[serde(default, skip_serializing_if = "is_default")]
    facts: Vec<Word<'a>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    removed: Vec<RemovedLine<'a>>,
}

/// A line that was redacted, with its links.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
struct RemovedLine<'a> {
    entry: Word<'a>,
    #[serde(default, skip_serializing_if = "is_default")]
    prev: Vec<Word<'a>>,
    #[serde(skip_serializing_if = "is_default")]
    from: Option<Word<'a>>,
}

impl<'a> From<&'a Entry> for Line<'a> {
    fn from(entry: &'a Entry) -> Self {
        let mut line = Self {
            id: word(&entry.name),
            seq: entry.seq,
            prev: entry.prev.iter().map(spelled).collect(),
            at: spelled(entry.at),
            by: word(&entry.by),
            note: entry.note.as_ref().map(word),
            scope: entry.origin.scope,
            branch: entry.origin.branch.as_ref().map(word),
            head: entry.origin.head.map(spelled),
            base: entry.origin.base.map(spelled),
            carried_by: entry.carried_by.iter().map(Traced::from).collect(),
            alongside: (entry.alongside.iter())
                .map(|it| (word(&it.path), word(&it.fingerprint)))
                .collect(),
            early: entry.is_early,
            ..Self::default()
        };
        match &entry.op {
            Op::Attest(attestation) => return line.attesting(attestation),
            Op::Retire => line.op = Operation::Retire,
            Op::Restore => line.op = Operation::Restore,
            Op::Uncite { doc } => (line.op, line.doc) = (Operation::Uncite, Some(word(doc))),
            Op::Policy { text } => (line.op, line.text) = (Operation::Policy, Some(word(text))),
            Op::SetAside { lines } => {
                (line.op, line.damaged) = (Operation::SetAside, lines.iter().map(spelled).collect())
            }
            Op::Redact(redaction) => {
                let removed = redaction.lines.iter().map(|it| RemovedLine {
                    entry: spelled(it.id),
                    prev: it.prev.iter().map(spelled).collect(),
                    from: it.from.map(spelled),
                });
                (line.op, line.facts) = (Operation::Redact, words(&redaction.facts));
                line.removed = removed.collect();
            }
        }
        line
    }
}

impl<'a> Line<'a> {
    fn attesting(self, it: &'a Attestation) -> Self {
        let pairs = |list: &'a [(Str, Str)]| {
            list.iter()
                .map(|(key, value)| (word(key), word(value)))
                .collect()
        };
        let own = Watched::from(&it.watch);
        Self {
            action: Some(it.action),
            from: it.from.map(spelled),
            value: Some(word(&it.value)),
            basis: Some(it.basis.kind()),
            source: own.source,
            key: own.key,
            pattern: own.pattern,
            first: own.first,
            lines: own.lines,
            symbol: own.symbol,
            object: own.object,
            source_hash: own.source_hash,
            watched: own.watched,
            method: it.method.as_ref().map(word),
            run: it.basis.run().map(word),
            target: it.basis.target().map(word),
            estimate: it.estimate,
            verified_at: Some(spelled(it.verified_at)),
            ttl_days: it.ttl_days,
            inputs: pairs(&it.inputs),
            used_in: words(&it.used_in),
            anchors: it.anchors.iter().map(Into::into).collect(),
            unmarked: words(&it.unmarked),
            recited: words(&it.recited),
            moved: pairs(&it.moved),
            marker_counts: it
                .marker_counts
                .iter()
                .map(|(doc, count)| (word(doc), *count))
                .collect(),
            matched: words(it.basis.matched()),
            new_passages: words(&it.new_passages),
            left: (it.basis.reads().iter().chain(&it.state_after_write))
                .map(Watched::from)
                .collect(),
            ..self
        }
    }

    pub(super) fn into_entry(self, id: Digest) -> Option<Entry> {
        let time = |word: &Word| {
            Timestamp::from_second(word.0.parse::<Timestamp>().ok()?.as_second()).ok()
        };
        let mut left: Vec<Watch> = self
            .left
            .into_iter()
            .map(Watched::into_watch)
            .collect::<Option<_>>()?;
        let pairs = |map: BTreeMap<Word, Word>| {
            map.into_iter()
                .map(|(key, value)| (owned(key), owned(value)))
                .collect()
        };
        let op = match self.op {
            Operation::Retire => Op::Retire,
            Operation::Restore => Op::Restore,
            Operation::Uncite => Op::Uncite {
                doc: owned(self.doc?),
            },
            Operation::Policy => Op::Policy {
                text: owned(self.text?),
            },
            Operation::SetAside => Op::SetAside {
                lines: digests(self.damaged)?,
            },
            Operation::Redact => {
                let removed = self.removed.into_iter().map(|it| {
                    Some(Removed {
                        id: Digest::parse(&it.entry.0)?,
                        prev: digests(it.prev)?,
                        from: parsed(it.from, Digest::parse)?,
                    })
                });
                Op::Redact(Box::new(Redaction {
                    facts: all_owned(self.facts),
                    lines: removed.collect::<Option<_>>()?,
                }))
            }
            Operation::Attest => Op::Attest(Box::new(Attestation {
                action: self.action?,
                from: parsed(self.from, Digest::parse)?,
                value: owned(self.value?),
                basis: match self.basis? {
                    BasisKind::Read => Basis::Read,
                    BasisKind::Measured => Basis::Measured {
                        run: self.run.map(owned),
                        target: self.target.map(owned),
                    },
                    BasisKind::Computed => Basis::Computed {
                        reads: std::mem::take(&mut left),
                        matched: all_owned(self.matched),
                    },
                    BasisKind::Asserted => Basis::Asserted,
                },
                watch: Watched {
                    source: self.source,
                    key: self.key,
                    pattern: self.pattern,
                    first: self.first,
                    lines: self.lines,
                    symbol: self.symbol,
                    object: self.object,
                    source_hash: self.source_hash,
                    watched: self.watched,
                }
                .into_watch()?,
                method: self.method.map(owned),
                estimate: self.estimate,
                verified_at: time(&self.verified_at?)?,
                ttl_days: self.ttl_days,
                inputs: pairs(self.inputs),
                used_in: all_owned(self.used_in),
                anchors: self
                    .anchors
                    .iter()
                    .map(|it| it.read().ok())
                    .collect::<Option<_>>()?,
                unmarked: all_owned(self.unmarked),
                recited: all_owned(self.recited),
                moved: pairs(self.moved),
                marker_counts: self
                    .marker_counts
                    .into_iter()
                    .map(|(doc, count)| (owned(doc), count))
                    .collect(),
                new_passages: all_owned(self.new_passages),
                state_after_write: left,
            })),
        };
        let named_rightly = match &op {
            Op::Redact(it) => {
                self.id.0 == HOUSEKEEPING && it.facts.iter().all(|fact| name::is_valid(fact))
            }
            Op::Policy { .. } => self.id.0 == POLICY,
            Op::SetAside { .. } => self.id.0 == HOUSEKEEPING,
            _ => name::is_valid(&self.id.0),
        };
        (named_rightly && self.seq <= LAST_SEQ).then_some(Entry {
            id,
            name: owned(self.id),
            seq: self.seq,
            prev: digests(self.prev)?,
            at: time(&self.at)?,
            by: owned(self.by),
            note: self.note.map(owned),
            op,
            origin: Origin {
                scope: self.scope,
                branch: self.branch.map(owned),
                head: parsed(self.head, |hex| Oid::parse(hex))?,
                base: parsed(self.base, |hex| Oid::parse(hex))?,
            },
            carried_by: self
                .carried_by
                .into_iter()
                .map(Traced::into_trace)
                .collect::<Option<_>>()?,
            alongside: (self.alongside.into_iter())
                .map(|(path, fingerprint)| BranchLine {
                    path: owned(path),
                    fingerprint: owned(fingerprint),
                })
                .collect(),
            is_early: self.early,
            from_fork: false,
        })
    }
}
