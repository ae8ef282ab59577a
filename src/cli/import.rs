use std::path::PathBuf;

use git_fact::text::counted;
use git_fact::{Result, record};

use super::flags::{Everywhere, Note};
use super::{Exit, output, written};

/// Declare many facts at once, from JSON Lines, a JSON array or CASP's facts.json
///
/// All or nothing, in one commit; it edits no document and runs no command, and importing a file again
/// changes nothing. An item with verified_at is kept as it is, stale or not; one without is read now.
///
/// Fields: id, value, source or expr; key, pattern (with first), lines or symbol; method, run, estimate,
/// ttl_days, used_in, anchors, depends_on, note; and what `export` adds: verified_at, basis, source_hash, watched,
/// target, inputs, minted. Paths start at the root of the repository.
#[derive(clap::Args)]
pub struct Args {
    /// The file, or - for standard input
    file: PathBuf,
    #[command(flatten)]
    note: Note,
    #[command(flatten)]
    everywhere: Everywhere,
}

pub fn run(args: Args) -> Result<Exit> {
    let imported = record::import(
        super::repo()?,
        &super::read_input(&args.file)?,
        &args.everywhere.reason(&args.note),
    )?;
    let entries = &imported.written.entries;
    let facts = entries
        .iter()
        .filter(|entry| entry.attestation().is_some())
        .count();
    let mut text = format!("imported {}", counted(facts, "fact"));
    text.extend((imported.read > facts).then(|| format!("; {} unchanged", imported.read - facts)));
    text.extend((entries.len() > facts).then_some("; its traps are in the policy"));
    output::line(text)?;
    written::asides(&imported.written);
    Ok(Exit::Clean)
}
