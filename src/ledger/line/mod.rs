//! An entry's spelling in a note: one line of JSON that carries its own hash.

mod fields;
mod trace;
mod watch;
mod word;

use schemars::JsonSchema;
use serde::Serialize;

pub use fields::Line;

use super::{Action, Attestation, Entry};
use crate::digest::Digest;

pub const VERSION: u32 = 2;
/// The longest line, in bytes.
pub const LIMIT: usize = 8 << 20;
/// The highest `seq`, which every reader of JSON can hold.
pub const LAST_SEQ: u64 = (1 << 53) - 1;
const START: &str = r#"{"v":"#;
const OPENINGS: [&str; VERSION as usize] = [r#"{"v":1,"entry":""#, r#"{"v":2,"entry":""#];

#[derive(Debug, PartialEq)]
pub enum Fault {
    /// Written by a later version, in this format.
    Newer(u64),
    Damaged(String),
}

/// One line of a note in refs/notes/facts. docs/format.md describes each field.
#[derive(Serialize, JsonSchema)]
pub struct Sealed<'a> {
    pub v: u32,
    pub entry: String,
    #[serde(flatten)]
    pub line: Line<'a>,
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

/// A first sieve, which parses nothing: only such a line can be [`Fault::Newer`].
pub fn claims_newer_format(line: &[u8]) -> bool {
    let starts_with = |start: &str| line.starts_with(start.as_bytes());
    starts_with(START) && !OPENINGS.into_iter().any(starts_with)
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
        return Err(damaged("its value does not match its digest"));
    }
    Ok(entry)
}

/// The format, the hash, and what it is the hash of. A line of any format, now or later, starts so.
fn opening(line: &str) -> Option<(u64, &str, &str)> {
    let rest = line.strip_prefix(START)?;
    let (digits, rest) = rest.split_at(rest.bytes().position(|it| !it.is_ascii_digit())?);
    let (id, rest) = rest.strip_prefix(r#","entry":""#)?.split_once("\",")?;
    let version = digits.parse().ok().filter(|_| !digits.starts_with('0'))?;
    Some((version, id, rest))
}
