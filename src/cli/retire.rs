use git_fact::{Result, record};

use super::flags::{Everywhere, Note};
use super::{Exit, written};

/// End a fact, and take its markers out of the work tree's documents
///
/// On a branch, the fact ends wherever your change is merged: the removed markers, the deleted source,
/// or the edit that made it false. If no file changes, run it on the default branch or pass
/// --everywhere.
#[derive(clap::Args)]
pub struct Retire {
    /// The fact
    name: String,
    #[command(flatten)]
    note: Note,
    #[command(flatten)]
    everywhere: Everywhere,
}

/// Bring back a retired fact
#[derive(clap::Args)]
pub struct Restore {
    /// The fact
    name: String,
    #[command(flatten)]
    note: Note,
    #[command(flatten)]
    everywhere: Everywhere,
}

pub fn retire(args: Retire) -> Result<Exit> {
    written::print(&record::retire(
        super::repo()?,
        &args.name,
        &args.everywhere.reason(&args.note),
    )?)?;
    Ok(Exit::Clean)
}

pub fn restore(args: Restore) -> Result<Exit> {
    written::print(&record::restore(
        super::repo()?,
        &args.name,
        &args.everywhere.reason(&args.note),
    )?)?;
    Ok(Exit::Clean)
}
