//! Agents' transcripts, streamed as calls in bounded memory.
//!
//! Transcripts hold secrets, so no error leaves this module: what cannot be read is only counted.

use std::borrow::Cow;
use std::fs::{self, File};
use std::hash::BuildHasher;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use foldhash::HashSet;
use jiff::civil::Date;
use jiff::tz::Offset;
use memchr::memmem::Finder;
use serde::de::{Deserializer, SeqAccess, Visitor};
use serde::{Deserialize, Serialize};

use super::tool::{self, Arguments};
use crate::policy::Call;
use crate::text::Text;

const LINE_LIMIT: usize = 16 << 20;
/// A repeated block is recognised for at least this many calls.
const REMEMBERED_IDS: usize = 200_000;
/// Claude Code cuts a project's folder name here and appends a hash.
const FOLDER_NAME_LIMIT: usize = 200;

/// How much was read, and how much could not be.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Coverage {
    pub files: u64,
    pub calls: u64,
    pub unreadable_files: u64,
    pub unreadable_lines: u64,
}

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
}

/// Where Claude Code keeps the transcripts of sessions started in `root`.
pub fn default_folder(root: &Path) -> Option<PathBuf> {
    let projects = super::settings::user_folder()?.join("projects");
    let encoded = |unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    let name: String = root.to_string_lossy().encode_utf16().map(encoded).collect();
    if name.len() <= FOLDER_NAME_LIMIT {
        return Some(projects.join(name));
    }
    let mut names = fs::read_dir(&projects)
        .ok()?
        .flatten()
        .map(|e| e.file_name());
    let cut = &name[..FOLDER_NAME_LIMIT];
    Some(projects.join(names.find(|found| found.to_string_lossy().starts_with(cut))?))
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

/// Gives each call in `file` once, with its UTC day. Paths are made relative to `root`.
pub(super) fn read(
    file: &Path,
    root: Option<&Path>,
    subagents: bool,
    mut visit: impl FnMut(Date, &Call),
) -> Coverage {
    let mut seen = Coverage::default();
    let mut ids = RecentIds::default();
    let wanted = Finder::new(r#""tool_use""#);
    let mut calls_in = |line: &[u8]| {
        // Nearly all of the bytes are tools' results, which are not worth parsing.
        let is_stop_reason = |at| line[..at].trim_ascii_end().ends_with(br#""stop_reason":"#);
        if wanted.find_iter(line).all(is_stop_reason) {
            return looks_whole(line).then_some(());
        }
        let line: TranscriptLine = serde_json::from_str(str::from_utf8(line).ok()?).ok()?;
        let roots = || Vec::from_iter(root.into_iter().chain(line.cwd.as_deref()));
        let locate = |path: &Path| tool::relative(path, &roots());
        let blocks = line.message.iter().flat_map(|message| &message.content);
        for block in blocks.filter(|block| block.kind == "tool_use") {
            let day = Offset::UTC.to_datetime(line.timestamp?).date();
            if (subagents || !line.by_subagent) && ids.is_new(&block.id) {
                seen.calls += 1;
                visit(day, &tool::call(&block.name, &block.input, &locate));
            }
        }
        Some(())
    };
    let (mut whole, mut damaged) = (0_u64, 0);
    let outcome = each_line(file, |line| match line.map(<[u8]>::trim_ascii) {
        Some([]) => {}
        Some(line) if calls_in(line).is_some() => whole += 1,
        _ => damaged += 1,
    });
    seen.unreadable_lines = damaged;
    if outcome.is_err() || (whole == 0 && damaged > 0) {
        seen.unreadable_files = 1;
    } else {
        seen.files = 1;
    }
    seen
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.files += other.files;
        self.calls += other.calls;
        self.unreadable_files += other.unreadable_files;
        self.unreadable_lines += other.unreadable_lines;
    }
}

fn looks_whole(line: &[u8]) -> bool {
    matches!(line, [b'{', inside @ .., b'}'] if matches!(inside.trim_ascii_start(), [] | [b'"', ..]))
}

/// A line past the limit is given as `None`.
fn each_line(file: &Path, visit: impl FnMut(Option<&[u8]>)) -> io::Result<()> {
    // Opening a pipe would wait for ever.
    if !file.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut reader = BufReader::with_capacity(256 << 10, File::open(file)?);
    match Encoding::for_bom(reader.fill_buf()?) {
        Some((encoding, length)) if encoding == UTF_8 => reader.consume(length),
        // No agent writes UTF-16, but an editor may have saved a small file so.
        Some(_) if reader.get_ref().metadata()?.len() <= LINE_LIMIT as u64 => {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes)?;
            return split_lines(Text::decode(&bytes).text.as_bytes(), visit);
        }
        _ => {}
    }
    split_lines(reader, visit)
}

/// Lends lines out of the reader's buffer, copying only those that straddle two reads.
fn split_lines(mut reader: impl BufRead, mut visit: impl FnMut(Option<&[u8]>)) -> io::Result<()> {
    let mut straddling = Vec::new();
    loop {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', buffer) {
            visit(Some(&buffer[start..end]));
            start = end + 1;
        }
        reader.consume(start);
        straddling.clear();
        let mut limited = reader.by_ref().take(LINE_LIMIT as u64);
        if limited.read_until(b'\n', &mut straddling)? < LINE_LIMIT {
            visit(Some(&straddling));
        } else {
            visit(None);
            if !straddling.ends_with(b"\n") {
                reader.skip_until(b'\n')?;
            }
        }
    }
}

/// Hashes of ids, in two generations so that memory does not grow with the file.
#[derive(Default)]
struct RecentIds {
    hasher: foldhash::quality::FixedState,
    newer: HashSet<u64>,
    older: HashSet<u64>,
}

impl RecentIds {
    fn is_new(&mut self, id: &str) -> bool {
        if self.newer.len() == REMEMBERED_IDS {
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
        }
        let hash = self.hasher.hash_one(id);
        id.is_empty() || (!self.older.contains(&hash) && self.newer.insert(hash))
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
        let coverage = read(file.path(), None, false, |day, call| {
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
            padded("past the limit", LINE_LIMIT),
            padded("past the buffer", 300 << 10),
            line("subagent", &format!(r#"{LATE}"isSidechain":true,"#)),
            r#"{"message":{"content":"hello"},"about":"tool_use"}"#.to_owned(),
            line("last", LATE),
        ];
        let (calls, coverage) = calls(lines.join("\n").as_bytes());
        assert_eq!((calls.len(), coverage.unreadable_lines), (2, 4));
    }
}
