use git_fact::command::Command;
use git_fact::text::brief;
use git_fact::{Result, record, sync};

use super::{Exit, output, written};

/// Take a secret or a mistake out of the ledger and its history, for good
///
/// A name removes every entry of that fact, those that other clones have yet to publish too. An id,
/// as `log` shows it, removes that one line. A record of who removed them and why takes their place.
/// `sync` then carries the new history to the remote, and each clone's next `sync` takes it in.
///
/// It cannot reach a forge's caches, forks, or clones that never sync. Rotate any credential.
#[derive(clap::Args)]
pub struct Args {
    /// Facts, or ids of entries
    #[arg(value_name = "NAME|ID", required = true)]
    targets: Vec<String>,
    /// Why; this is published, so leave the secret out
    #[arg(long, short, value_name = "WHY")]
    message: String,
}

pub fn run(args: Args) -> Result<Exit> {
    let done = record::redact(super::repo()?, &args.targets, &args.message)?;
    output::line(written::entry(&done.record))?;
    if !done.repeats.is_empty() {
        let targets = done.repeats.iter().map(|entry| entry.id.short()).collect();
        output::note(format_args!(
            "a value that was removed is repeated in {}: {}",
            sync::entries(done.repeats.len()),
            Command::Redact { targets }
        ));
    }
    if !done.documents.is_empty() {
        output::note(format_args!(
            "{} still quotes it; redaction changes neither files nor their commits",
            brief(&done.documents.join(", "))
        ));
    }
    output::note(format_args!(
        "run `{}` to remove it from the remote; other clones drop it at their next sync",
        Command::Sync
    ));
    output::note(
        "a forge's caches, forks, and clones that never sync keep their copies, so rotate any credential",
    );
    output::note("its objects stay on this disk until `git gc --prune=now`");
    Ok(Exit::Clean)
}
