use git_fact::command::Command;
use git_fact::doctor::status::{self, Expiring, Overview, Unpublished};
use git_fact::report::{finding, text};
use git_fact::text::{brief, counted, visible};
use git_fact::verify::{Finding, Severity};
use git_fact::{Result, sync};

use super::Exit;
use super::output::{self, BAD, FAINT, GOOD, STRONG};

/// With two lines each, they leave room on one screen for the rest.
const MOST_FINDINGS: usize = 6;

/// Show what is stale, what expires next, what is unpublished and what is not set up
///
/// Looks at the work tree and uses no network. It exits 0 whatever it finds; in CI, use `verify`.
#[derive(clap::Args)]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let overview = status::overview(super::repo()?);
    if args.json {
        output::json(&overview)?;
    } else {
        overview.notices.iter().for_each(output::note);
        output::print(drawn(&overview))?;
    }
    Ok(Exit::Clean)
}

fn drawn(overview: &Overview) -> String {
    let mut text = match &overview.summary {
        None => format!("{BAD}The facts could not be checked.{BAD:#}\n"),
        Some(counts) if counts.facts == 0 => {
            format!("No facts yet: `{}` proposes some.\n", Command::Scan)
        }
        Some(counts) => {
            let style = if overview.findings.is_empty() {
                GOOD
            } else {
                STRONG
            };
            let mut state = text::state(counts, &overview.findings);
            state.extend((counts.waived > 0).then(|| format!("; {} waived", counts.waived)));
            format!("{style}{state}{style:#}\n")
        }
    };
    let mut findings: Vec<_> = overview
        .findings
        .iter()
        .take(MOST_FINDINGS)
        .map(stale)
        .collect();
    if overview.findings.len() > MOST_FINDINGS {
        let more = overview.findings.len() - MOST_FINDINGS;
        findings.push(format!(
            "and {more} more, which `git fact verify --worktree` lists"
        ));
    }
    let setup = overview.setup.iter().map(|check| {
        let help = check.help.iter().map(|help| to_fix(help));
        check.message.clone() + &help.collect::<String>()
    });
    for (heading, items) in [
        ("Needs attention", findings),
        (
            "Expires next",
            overview.expiring.iter().map(expiring).collect(),
        ),
        (
            "Not published",
            overview.unpublished.iter().map(unpublished).collect(),
        ),
        ("Set-up", setup.collect()),
    ] {
        text.extend((!items.is_empty()).then(|| format!("\n{STRONG}{heading}{STRONG:#}\n")));
        text.extend(items.iter().map(|item| format!("  {item}\n")));
    }
    text
}

fn to_fix(help: &str) -> String {
    format!("\n    {FAINT}fix:{FAINT:#} {help}")
}

fn stale(it: &Finding) -> String {
    let style = if it.severity == Severity::Error {
        BAD
    } else {
        STRONG
    };
    let mut text = format!("{style}{}{style:#} ", it.rule().code());
    if let Some(path) = &it.path {
        let line = it.line.map(|line| format!(":{line}")).unwrap_or_default();
        text += &format!("{}{line}: ", visible(path));
    }
    text += &it.to_string();
    if !it.cited_in.is_empty() {
        text += &format!("; quoted in {}", text::places(&it.cited_in));
    }
    text + &to_fix(&finding::help(it))
}

fn expiring(fact: &Expiring) -> String {
    let left = match fact.days_left {
        ..=0 => "today is the last day".to_owned(),
        days => format!("{} left", counted(days as usize, "day")),
    };
    format!(
        "{} = {}, good through {} ({left}); verified by {} on {}",
        fact.id,
        brief(&fact.value),
        fact.expiry.fresh_through,
        brief(&fact.expiry.verified_by),
        fact.expiry.verified_on
    )
}

fn unpublished(it: &Unpublished) -> String {
    let (count, remote, facts) = (
        sync::entries(it.entries),
        brief(&it.remote),
        it.facts.join(", "),
    );
    let command = Command::SyncWith {
        remote: it.remote.as_str().into(),
    };
    format!(
        "{count} for {remote}: {}{}",
        brief(&facts),
        to_fix(&command.to_string())
    )
}
