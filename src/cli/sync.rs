use git_fact::Result;
use git_fact::sync::{self, Exchange, SyncOptions, Synced, entries};

use super::{Exit, output, written};

/// Exchange the ledger with a remote: fetch, merge, push
///
/// Nothing is forced and no entry is ever lost. From then on, plain `git pull` brings the remote's
/// entries too. In a shallow or partial clone, this also fetches what the verdict on HEAD depends on.
///
/// A URL that is no remote's is a fork: its attestations count in this clone's checks, but its policy,
/// retirements and removed citations do not, and nothing of it is published until --adopt.
#[derive(clap::Args)]
pub struct Args {
    /// A remote, or a fork's URL [default: fact.remote, else the remote synced before, else origin]
    #[arg(value_name = "REMOTE|URL")]
    with: Option<String>,
    /// Only fetch, which needs no identity and no write access
    #[arg(long)]
    no_push: bool,
    /// Take the fork's entries into the team's ledger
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
        adopt: args.adopt,
        base: args.base,
    };
    print(&sync::sync(super::repo()?, &options)?, options.adopt)?;
    Ok(Exit::Clean)
}

pub fn print(synced: &Synced, adopted: bool) -> Result<()> {
    if synced.exchanges.is_empty() {
        output::line("there is no remote, so the ledger is this clone's alone")?;
    }
    for exchange in &synced.exchanges {
        output::line(format!(
            "{}: {}",
            exchange.peer.label,
            summary(exchange, adopted)
        ))?;
        if exchange.peer.is_fork() && adopted {
            // In full, since no diff showed them to a reviewer.
            let lines = exchange.received.iter().map(|entry| {
                format!(
                    "  {}, by {}\n",
                    written::entry(entry),
                    git_fact::text::brief(&entry.by)
                )
            });
            output::print(lines.collect::<String>())?;
        }
    }
    synced.notices.iter().for_each(output::note);
    Ok(())
}

fn summary(exchange: &Exchange, adopted: bool) -> String {
    let (received, lacked) = (exchange.received.len(), exchange.lacked.len());
    let is_fork = exchange.peer.is_fork();
    let parts = [
        (received > 0).then(|| match (is_fork, adopted) {
            (true, true) => format!("adopted {}", entries(received)),
            (true, false) => format!(
                "read {} of a fork, for this clone's checks only (--adopt takes them in)",
                entries(received)
            ),
            (false, _) => format!("received {}", entries(received)),
        }),
        (lacked > 0 && exchange.pushed).then(|| format!("sent {}", entries(lacked))),
        (lacked > 0 && !exchange.pushed && !is_fork)
            .then(|| format!("{} not pushed yet", entries(lacked))),
    ];
    match parts.into_iter().flatten().collect::<Vec<_>>() {
        parts if parts.is_empty() => "up to date".to_owned(),
        parts => parts.join(", "),
    }
}
