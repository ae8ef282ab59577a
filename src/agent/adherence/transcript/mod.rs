//! Agents' transcripts, streamed as calls in bounded memory.
//!
//! Transcripts hold secrets, so no error leaves this module: what cannot be read is only counted.

mod lines;

use std::borrow::Cow;
use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashSet;
use jiff::civil::Date;
use jiff::tz::Offset;
use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::Coverage;
use crate::agent::tool::{self, Arguments};
use crate::policy::Call;
use lines::each_line;

/// A repeated block is recognised for at least this many calls.
const REMEMBERED_IDS: usize = 200_000;
/// Calls wait for their results, of which one may be a refusal, until this many more were made.
const MOST_WAITING: usize = 64;

/// Words near the start of the result that Claude Code records for a call that did not run.
const REFUSALS: [&str; 13] = [
    "The user doesn't want to",
    "Permission to ",
    "Permission for this",
    "has been denied",
    "requested permissions to",
    "requires approval",
    "require approval",
    "an approval request expired",
    "[Tool call skipped",
    "PreToolUse",
    "denied this tool",
    "by git fact rule",
    "Blocked by hook",
];

#[derive(Deserialize)]
struct TranscriptLine<'a> {
    timestamp: Option<jiff::Timestamp>,
    cwd: Option<PathBuf>,
    #[serde(default, rename = "isSidechain")]
    by_subagent: bool,
    #[serde(borrow)]
    message: Option<Message<'a>>,
}

#[derive(Deserialize)]
struct Message<'a> {
    #[serde(borrow, default, deserialize_with = "blocks")]
    content: Vec<Block<'a>>,
}

#[derive(Deserialize)]
struct Block<'a> {
    #[serde(borrow, default, rename = "type")]
    kind: Cow<'a, str>,
    #[serde(borrow, default)]
    id: Cow<'a, str>,
    #[serde(borrow, default)]
    name: Cow<'a, str>,
    #[serde(borrow, default)]
    input: Arguments<'a>,
    #[serde(borrow, default)]
    tool_use_id: Cow<'a, str>,
    is_error: Option<bool>,
    #[serde(borrow)]
    content: Option<&'a RawValue>,
}

impl Block<'_> {
    /// A command that ran and failed is an error too, and starts with its exit code.
    fn is_refusal(&self) -> bool {
        let content = self.content.filter(|_| self.is_error == Some(true));
        content.map(RawValue::get).is_some_and(|text| {
            let start = &text[..text.floor_char_boundary(200)];
            !start.contains("Exit code") && REFUSALS.iter().any(|words| start.contains(words))
        })
    }
}

/// A call that was made.
pub(super) struct PastCall {
    /// In UTC.
    pub day: Date,
    pub call: Call,
    /// A hash of its id, which a copy of the transcript shares. `None` where it has no id.
    pub id: Option<u64>,
}

/// Where the session in `file` was started, if it says.
pub(super) fn working_folder(file: &Path) -> Option<PathBuf> {
    first_in(file, |line| line.cwd)
}

/// The id of the first call in `file`, hashed as in [`PastCall`].
pub(super) fn first_id(file: &Path) -> Option<u64> {
    let call = first_in(file, |line| {
        let mut blocks = line.message?.content.into_iter();
        Some(hashed(&blocks.find(|it| it.kind == "tool_use")?.id))
    });
    call.flatten()
}

fn first_in<T>(file: &Path, pick: impl Fn(TranscriptLine) -> Option<T>) -> Option<T> {
    let mut first = None;
    let _ = each_line(file, |line| {
        first = line.and_then(|line| pick(serde_json::from_slice(line).ok()?));
        first.is_none()
    });
    first
}

fn hashed(id: &str) -> Option<u64> {
    (!id.is_empty()).then(|| foldhash::quality::FixedState::default().hash_one(id))
}

/// The transcripts in `folder`, and in its subfolders if `subagents`. A file stands for itself.
pub(super) fn files(
    folder: &Path,
    subagents: bool,
    seen: &mut Coverage,
) -> io::Result<Vec<PathBuf>> {
    if folder.is_file() {
        return Ok(vec![folder.to_owned()]);
    }
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        let (kind, path) = entry.and_then(|entry| Ok((entry.file_type()?, entry.path())))?;
        if kind.is_dir() && subagents {
            match files(&path, true, seen) {
                Ok(inner) => found.extend(inner),
                Err(_) => seen.unreadable_files += 1,
            }
        } else if !kind.is_dir()
            && path
                .extension()
                .is_some_and(|e| e.eq_ignore_ascii_case("jsonl"))
        {
            found.push(path);
        }
    }
    Ok(found)
}

/// Gives each call in `file` that ran, once. Paths are made relative to the first of `roots` that
/// holds them. The caller counts the calls.
pub(super) fn read(
    file: &Path,
    roots: &[PathBuf],
    subagents: bool,
    mut visit: impl FnMut(PastCall),
) -> Coverage {
    let mut seen = Coverage::default();
    let (mut ids, mut waiting) = (RecentIds::default(), VecDeque::<PastCall>::new());
    let (wanted, error) = (Finder::new(r#""tool_use""#), Finder::new(r#""is_error":"#));
    let mut calls_in = |line: &[u8]| {
        // Nearly all of the bytes are tools' results, which are not worth parsing.
        let is_stop_reason = |at| line[..at].trim_ascii_end().ends_with(br#""stop_reason":"#);
        let is_set = |at| {
            line[at + error.needle().len()..]
                .trim_ascii_start()
                .starts_with(b"true")
        };
        if wanted.find_iter(line).all(is_stop_reason) && !error.find_iter(line).any(is_set) {
            return looks_whole(line).then_some(());
        }
        let line: TranscriptLine = serde_json::from_str(str::from_utf8(line).ok()?).ok()?;
        let roots = || Vec::from_iter(roots.iter().chain(&line.cwd).map(PathBuf::as_path));
        let locate = |path: &Path| tool::relative(path, &roots());
        for block in line.message.iter().flat_map(|message| &message.content) {
            if block.kind == "tool_use" {
                let (day, id) = (
                    Offset::UTC.to_datetime(line.timestamp?).date(),
                    hashed(&block.id),
                );
                if (subagents || !line.by_subagent) && id.is_none_or(|id| ids.is_new(id)) {
                    let call = tool::call(&block.name, &block.input, &locate);
                    waiting.push_back(PastCall { day, call, id });
                }
            } else if let Some(id) = hashed(&block.tool_use_id).filter(|_| block.is_refusal())
                && let Some(at) = waiting.iter().rposition(|call| call.id == Some(id))
            {
                waiting.remove(at);
                seen.refused_calls += 1;
            }
        }
        let settled = waiting.len().saturating_sub(MOST_WAITING);
        waiting.drain(..settled).for_each(&mut visit);
        Some(())
    };
    let (mut whole, mut damaged) = (0_u64, 0);
    let outcome = each_line(file, |line| {
        match line.map(<[u8]>::trim_ascii) {
            Some([]) => {}
            Some(line) if calls_in(line).is_some() => whole += 1,
            _ => damaged += 1,
        }
        true
    });
    waiting.into_iter().for_each(visit);
    seen.unreadable_lines = damaged;
    if outcome.is_err() || (whole == 0 && damaged > 0) {
        seen.unreadable_files = 1;
    } else {
        seen.files = 1;
    }
    seen
}

fn looks_whole(line: &[u8]) -> bool {
    matches!(line, [b'{', inside @ .., b'}'] if matches!(inside.trim_ascii_start(), [] | [b'"', ..]))
}

/// Hashes of ids, in two generations so that memory does not grow with the file.
#[derive(Default)]
struct RecentIds {
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl RecentIds {
    fn is_new(&mut self, id: u64) -> bool {
        if self.newer.len() == REMEMBERED_IDS {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        !self.older.contains(&id) && self.newer.insert(id)
    }
}

/// A message's content is a list of blocks, or plain text.
fn blocks<'de, D: Deserializer<'de>>(content: D) -> Result<Vec<Block<'de>>, D::Error> {
    struct MessageContent;
    impl<'de> Visitor<'de> for MessageContent {
        type Value = Vec<Block<'de>>;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("text or blocks")
        }

        fn visit_str<E>(self, _: &str) -> Result<Self::Value, E> {
            Ok(Vec::new())
        }

        fn visit_seq<A: SeqAccess<'de>>(self, mut blocks: A) -> Result<Self::Value, A::Error> {
            std::iter::from_fn(|| blocks.next_element().transpose()).collect()
        }
    }
    content.deserialize_any(MessageContent)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn line(id: &str, more: &str) -> String {
        let input = r#"{"file_path":"/elsewhere/é.rs","content":"\ud83d"}"#;
        let block = format!(r#"{{"type":"tool_use","id":"{id}","name":"Write","input":{input}}}"#);
        format!(r#"{{"cwd":"/elsewhere",{more}"message":{{"content":[{block}]}}}}"#)
    }

    const LATE: &str = r#""timestamp":"2026-07-01T23:30:00.5-02:00","#;

    fn calls(bytes: &[u8]) -> (Vec<String>, Coverage) {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, bytes).unwrap();
        let mut calls = Vec::new();
        let coverage = read(file.path(), &[], false, |PastCall { day, call, .. }| {
            calls.push(format!("{day} {}", call.path().unwrap()));
        });
        (calls, coverage)
    }

    #[test]
    fn a_transcript_reads_the_same_however_it_was_saved() {
        let clean = [line("a", LATE), line("b", LATE), line("a", LATE)].join("\n") + "\n";
        let windows = format!("\u{feff}{}", clean.trim_end().replace('\n', "\r\n\r\n"));
        let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [clean.as_bytes(), windows.as_bytes(), &wide] {
            let (calls, coverage) = calls(bytes);
            assert_eq!(calls, ["2026-07-02 é.rs"; 2]);
            assert_eq!((coverage.files, coverage.unreadable_lines), (1, 0));
        }
    }

    #[test]
    fn damaged_lines_are_counted_and_the_rest_are_read() {
        let padded = |id, size| line(id, &format!(r#"{LATE}"pad":"{}","#, "x".repeat(size)));
        let lines = [
            line("undated", ""),
            line("cut", LATE)[..120].to_owned(),
            "not json".to_owned(),
            padded("past the limit", lines::LINE_LIMIT),
            padded("past the buffer", 300 << 10),
            line("subagent", &format!(r#"{LATE}"isSidechain":true,"#)),
            r#"{"message":{"content":"hello"},"about":"tool_use"}"#.to_owned(),
            line("last", LATE),
        ];
        let (calls, coverage) = calls(lines.join("\n").as_bytes());
        assert_eq!((calls.len(), coverage.unreadable_lines), (2, 4));
    }
}
