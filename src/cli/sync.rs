use std::io::IsTerminal;

use git_fact::Result;
use git_fact::report::text;
use git_fact::sync::{self, Adoption, Exchange, Review, Sent, SyncOptions, Synced, entries};
use git_fact::text::brief;

use super::{Exit, output, written};

/// Exchange the ledger with a remote: fetch, merge, push
///
/// No entry is lost unless it was redacted. From then on, plain `git pull` brings the remote's
/// entries too. In a shallow or partial clone, this also fetches what `verify` needs for HEAD.
///
/// A URL that is not one of your remotes is treated as a fork. Until the next sync, its new facts and
/// renewals count in this clone's checks. Entries that would weaken a check do not, and none is
/// published until you pass --adopt.
#[derive(clap::Args)]
pub struct Args {
    /// A remote, or a fork's URL [default: fact.remote, else the remote synced before, else origin]
    #[arg(value_name = "REMOTE|URL")]
    with: Option<String>,
    /// Only fetch, which needs no identity and no write access
    #[arg(long)]
    no_push: bool,
    /// Show the fork's entries that HEAD needs, then copy them into the team's ledger
    #[arg(long, requires = "with")]
    adopt: bool,
    /// Also fetch what `verify --base REV` needs: a commit id, or REMOTE/BRANCH
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let options = SyncOptions {
        with: args.with,
        push: !args.no_push,
        adopt: args.adopt.then_some(&review as Review),
        base: args.base,
    };
    print(&sync::sync(super::repo()?, &options)?, args.adopt)?;
    Ok(Exit::Clean)
}

pub fn print(synced: &Synced, adopted: bool) -> Result<()> {
    if synced.exchanges.is_empty() {
        output::line("there is no remote, so the ledger stays in this clone")?;
    }
    for exchange in &synced.exchanges {
        output::line(format!(
            "{}: {}",
            exchange.peer.label,
            summary(exchange, adopted)
        ))?;
        output::print(details(&exchange.lacked))?;
    }
    synced.notices.iter().for_each(output::note);
    Ok(())
}

/// What a push did that no diff shows.
pub fn details(sent: &Sent) -> String {
    let weakenings = sent.weakenings.iter().map(text::change);
    let withheld = sent.withheld.iter().map(|name| {
        format!("{name} was retired before it was ever published, so it was dropped instead")
    });
    (weakenings.chain(withheld))
        .map(|line| format!("  {line}\n"))
        .collect()
}

/// Lists the entries in full, since no diff showed them to a reviewer, and on a terminal asks.
fn review(adoption: &Adoption) -> Result<bool> {
    for entry in adoption.entries {
        output::line(format!(
            "{}, by {}",
            written::entry(entry),
            brief(&entry.by)
        ))?;
        if let Some(command) = entry.attestation().and_then(|it| it.basis.run()) {
            output::line(format!("  runs {}", git_fact::text::visible(command)))?;
        }
    }
    for change in &adoption.weakenings {
        output::line(format!("  {}", text::change(change)))?;
    }
    if adoption.left > 0 {
        output::note(format_args!(
            "left out {} that would weaken a check, or that HEAD does not need; check out the pull request to adopt its entries",
            entries(adoption.left)
        ));
    }
    let is_asked = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
    Ok(adoption.entries.is_empty() || !is_asked || output::agrees("Adopt these?"))
}

fn summary(exchange: &Exchange, adopted: bool) -> String {
    let (received, lacked) = (exchange.received, exchange.lacked.entries.len());
    let is_fork = exchange.peer.is_fork();
    let parts = [
        (received > 0).then(|| match (is_fork, adopted) {
            (true, true) => format!("adopted {}", entries(received)),
            (true, false) => format!(
                "read {} of a fork, for this clone's checks only (--adopt keeps them)",
                entries(received)
            ),
            (false, _) => format!("received {}", entries(received)),
        }),
        (lacked > 0 && exchange.pushed).then(|| format!("sent {}", entries(lacked))),
        (lacked > 0 && !exchange.pushed && !is_fork)
            .then(|| format!("{} not pushed yet", entries(lacked))),
    ];
    match parts.into_iter().flatten().collect::<Vec<_>>() {
        parts if parts.is_empty() && is_fork && adopted => "adopted nothing".to_owned(),
        parts if parts.is_empty() => "up to date".to_owned(),
        parts => parts.join(", "),
    }
}
