//! An entry's spelling in a note: one line of JSON that carries its own hash.

use std::borrow::Cow;
use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Action, Attestation, Basis, BasisKind, Entry, HOUSEKEEPING, Op, Origin, POLICY, Redaction,
    Removed, Scope, Source, SpelledAnchor, Trace, Watch, name,
};
use crate::Str;
use crate::digest::{Digest, Sha256};
use crate::repo::Oid;
use crate::select::Selector;

pub const VERSION: u32 = 2;
/// The longest line, in bytes.
pub const LIMIT: usize = 8 << 20;
/// The highest `seq`, which every reader of JSON can hold.
pub const LAST_SEQ: u64 = (1 << 53) - 1;
const OPENINGS: [&str; VERSION as usize] = [r#"{"v":1,"entry":""#, r#"{"v":2,"entry":""#];

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// Written by a later version, in this format.
    Newer(u64),
    Damaged(String),
}

/// Borrows from the line unless it has escapes, which `Option<Cow<str>>` would not.
#[derive(Default, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
#[schemars(inline)]
struct Word<'a>(#[serde(borrow)] Cow<'a, str>);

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

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// One line of a note in refs/notes/facts. docs/format.md describes each field.
#[derive(Serialize, JsonSchema)]
pub struct Sealed<'a> {
    pub v: u32,
    pub entry: String,
    #[serde(flatten)]
    pub line: Line<'a>,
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

/// A source, and its hashes at the time of the write.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Watched<'a> {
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
}

/// One part of the change of files that an entry goes with.
#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", bound(deserialize = "'de: 'a"))]
enum Traced<'a> {
    Gone(Watched<'a>),
    Created(Watched<'a>),
    Picked {
        before: Word<'a>,
        after: Watched<'a>,
    },
    Lines {
        path: Word<'a>,
        added: Vec<Word<'a>>,
        removed: Vec<Word<'a>>,
    },
    Unmarked {
        doc: Word<'a>,
        passages: Vec<Word<'a>>,
        deleted: Vec<Word<'a>>,
    },
    Alongside {
        path: Word<'a>,
        line: Word<'a>,
    },
    Unanchored {
        doc: Word<'a>,
        ids: Vec<Word<'a>>,
    },
}

/// The format that `entry` was written in.
pub fn version_of(entry: &Entry) -> u32 {
    entry.origin.scope.map_or(1, |_| VERSION)
}

/// Spells `entry`, and gives it the id that follows from that spelling.
pub fn seal(entry: &mut Entry) -> String {
    let json =
        serde_json::to_string(&Line::from(&*entry)).expect("strings and numbers always serialize");
    let rest = &json[1..];
    entry.id = Digest::of(rest);
    format!(
        "{}{}\",{rest}",
        OPENINGS[version_of(entry) as usize - 1],
        entry.id
    )
}

/// The lines of a note, without the blank ones.
pub fn split(note: &[u8]) -> impl Iterator<Item = &[u8]> {
    let ends = memchr::memchr_iter(b'\n', note).chain([note.len()]);
    let lines = ends.scan(0, |start, end| {
        Some(&note[std::mem::replace(start, end + 1)..end])
    });
    lines
        .map(<[u8]>::trim_ascii)
        .filter(|line| !line.is_empty())
}

/// The name in an attestation that `git fact` spelled, found without parsing the line.
pub fn attested_name(line: &[u8]) -> Option<&str> {
    let rest = &line[memchr::memmem::find(line, b"\",")? + 2..];
    let name = rest.strip_prefix(br#""op":"attest","id":""#)?;
    str::from_utf8(&name[..memchr::memchr(b'"', name)?]).ok()
}

pub fn parse(line: &[u8]) -> Result<Entry, Fault> {
    let damaged = |why: &str| Fault::Damaged(why.to_owned());
    if line.len() > LIMIT {
        return Err(damaged(&format!("it is over {} MiB long", LIMIT >> 20)));
    }
    let line = str::from_utf8(line).map_err(|_| damaged("it is not UTF-8"))?;
    let (version, id, rest) = opening(line).ok_or_else(|| damaged("it is not an entry"))?;
    let id = Digest::parse(id)
        .filter(|hash| *hash == Digest::of(rest) && !id.bytes().any(|c| c.is_ascii_uppercase()))
        .ok_or_else(|| damaged("it fails its hash"))?;
    if version > VERSION.into() {
        return Err(Fault::Newer(version));
    }
    let line: Line = serde_json::from_str(line).map_err(|error| damaged(&error.to_string()))?;
    let entry = line.into_entry(id);
    let entry = entry.ok_or_else(|| damaged("a field is missing or malformed"))?;
    // Format 1 kept whatever an import said.
    let is_checked = |it: &&Attestation| version_of(&entry) > 1 || it.action != Action::Import;
    let checked = entry.attestation().filter(is_checked);
    if checked.is_some_and(Attestation::contradicts_its_digest) {
        return Err(damaged("its value is not the one that its digest is of"));
    }
    Ok(entry)
}

/// The format, the hash, and what it is the hash of. A line of any format, now or later, starts so.
fn opening(line: &str) -> Option<(u64, &str, &str)> {
    let rest = line.strip_prefix(r#"{"v":"#)?;
    let (digits, rest) = rest.split_at(rest.bytes().position(|it| !it.is_ascii_digit())?);
    let (id, rest) = rest.strip_prefix(r#","entry":""#)?.split_once("\",")?;
    let version = digits.parse().ok().filter(|_| !digits.starts_with('0'))?;
    Some((version, id, rest))
}

fn word(text: &Str) -> Word<'_> {
    Word(Cow::Borrowed(text))
}

fn spelled<'a>(value: impl ToString) -> Word<'a> {
    Word(Cow::Owned(value.to_string()))
}

fn owned(word: Word) -> Str {
    word.0.as_ref().into()
}

/// `None` if the field is there and malformed.
fn parsed<T>(field: Option<Word>, parse: impl Fn(&str) -> Option<T>) -> Option<Option<T>> {
    field.map_or(Some(None), |word| parse(&word.0).map(Some))
}

fn words(list: &[Str]) -> Vec<Word<'_>> {
    list.iter().map(word).collect()
}

fn all_owned(list: Vec<Word>) -> Vec<Str> {
    list.into_iter().map(owned).collect()
}

fn digests(words: Vec<Word>) -> Option<Vec<Digest>> {
    words.iter().map(|word| Digest::parse(&word.0)).collect()
}

impl<'a> From<&'a Watch> for Watched<'a> {
    fn from(watch: &'a Watch) -> Self {
        Self {
            object: watch.object.map(spelled),
            source_hash: watch.checksum.map(spelled),
            watched: watch.picked.map(spelled),
            ..Self::from(&watch.source)
        }
    }
}

impl<'a> From<&'a Source> for Watched<'a> {
    fn from(source: &'a Source) -> Self {
        let rest = Self {
            source: spelled(source.spelled()),
            ..Self::default()
        };
        match source.selector() {
            None => rest,
            Some(Selector::Key(key)) => Self {
                key: Some(word(key)),
                ..rest
            },
            Some(Selector::Pattern { regex, first }) => Self {
                pattern: Some(word(regex)),
                first: *first,
                ..rest
            },
            Some(Selector::Lines { start, end }) => Self {
                lines: Some([*start, *end]),
                ..rest
            },
            Some(Selector::Symbol(symbol)) => Self {
                symbol: Some(word(symbol)),
                ..rest
            },
        }
    }
}

impl Watched<'_> {
    fn into_watch(self) -> Option<Watch> {
        let selector = match (self.key, self.pattern, self.lines, self.symbol) {
            (None, None, None, None) => None,
            (Some(key), None, None, None) => Some(Selector::Key(owned(key))),
            (None, Some(regex), None, None) => Some(Selector::Pattern {
                regex: owned(regex),
                first: self.first,
            }),
            (None, None, Some([start, end]), None) if 0 < start && start <= end => {
                Some(Selector::Lines { start, end })
            }
            (None, None, None, Some(symbol)) => Some(Selector::Symbol(owned(symbol))),
            _ => return None,
        };
        Some(Watch {
            source: Source::from_spelling(&self.source.0, selector),
            object: parsed(self.object, |hex| Oid::parse(hex))?,
            checksum: parsed(self.source_hash, Sha256::parse)?,
            picked: parsed(self.watched, Digest::parse)?,
        })
    }
}

impl<'a> From<&'a Trace> for Traced<'a> {
    fn from(trace: &'a Trace) -> Self {
        match trace {
            Trace::Gone(source) => Self::Gone(source.into()),
            Trace::Created(source) => Self::Created(source.into()),
            Trace::Picked {
                source,
                before,
                after,
            } => Self::Picked {
                before: spelled(before),
                after: Watched {
                    watched: Some(spelled(after)),
                    ..source.into()
                },
            },
            Trace::Lines {
                path,
                added,
                removed,
            } => Self::Lines {
                path: word(path),
                added: words(added),
                removed: words(removed),
            },
            Trace::Unmarked {
                doc,
                passages,
                deleted,
            } => Self::Unmarked {
                doc: word(doc),
                passages: words(passages),
                deleted: words(deleted),
            },
            Trace::Alongside { path, line } => Self::Alongside {
                path: word(path),
                line: word(line),
            },
            Trace::Unanchored { doc, ids } => Self::Unanchored {
                doc: word(doc),
                ids: words(ids),
            },
        }
    }
}

impl Traced<'_> {
    fn into_trace(self) -> Option<Trace> {
        Some(match self {
            Self::Gone(it) => Trace::Gone(it.into_watch()?.source),
            Self::Created(it) => Trace::Created(it.into_watch()?.source),
            Self::Picked { before, after } => {
                let Watch { source, picked, .. } = after.into_watch()?;
                Trace::Picked {
                    source,
                    before: Digest::parse(&before.0)?,
                    after: picked?,
                }
            }
            Self::Lines {
                path,
                added,
                removed,
            } => Trace::Lines {
                path: owned(path),
                added: all_owned(added),
                removed: all_owned(removed),
            },
            Self::Unmarked {
                doc,
                passages,
                deleted,
            } => Trace::Unmarked {
                doc: owned(doc),
                passages: all_owned(passages),
                deleted: all_owned(deleted),
            },
            Self::Alongside { path, line } => Trace::Alongside {
                path: owned(path),
                line: owned(line),
            },
            Self::Unanchored { doc, ids } => Trace::Unanchored {
                doc: owned(doc),
                ids: all_owned(ids),
            },
        })
    }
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
        let Watched {
            source,
            key,
            pattern,
            first,
            lines,
            symbol,
            object,
            source_hash,
            watched,
        } = (&it.watch).into();
        Self {
            action: Some(it.action),
            from: it.from.map(spelled),
            value: Some(word(&it.value)),
            basis: Some(it.basis.kind()),
            source,
            key,
            pattern,
            first,
            lines,
            symbol,
            object,
            source_hash,
            watched,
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

    fn into_entry(self, id: Digest) -> Option<Entry> {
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
        let Self {
            source,
            key,
            pattern,
            first,
            lines,
            symbol,
            object,
            source_hash,
            watched,
            ..
        } = self;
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
                    source,
                    key,
                    pattern,
                    first,
                    lines,
                    symbol,
                    object,
                    source_hash,
                    watched,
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
            from_fork: false,
        })
    }
}
