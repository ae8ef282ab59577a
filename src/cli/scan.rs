use git_fact::Result;
use git_fact::command::Command;
use git_fact::drift::propose::{Confidence, Lead, Options};
use git_fact::query::scan::{Scan, scan};
use git_fact::repo::Revision;
use git_fact::text::{brief, counted, visible};
use git_fact::workspace::{Purpose, Workspace};
use git_fact::{record, report};

use super::output::{BAD, FAINT, STRONG};
use super::{Exit, output, written};

/// Find what is stale in the documents, with no set-up
///
/// Lists the links, names, values, samples and lists that were true in an earlier commit and no longer
/// are. Then it lists places that quote a fact without citing it, and proposes new facts for versions,
/// defaults and limits, as commands to paste.
#[derive(clap::Args)]
pub struct Args {
    /// Look at this commit [default: the work tree]
    #[arg(long, conflicts_with_all = ["fix", "write"])]
    rev: Option<String>,
    /// Make the corrections that are certain, such as a link to a file that git saw move
    #[arg(long)]
    fix: bool,
    /// Cite the places that quote a fact's current value
    #[arg(long)]
    write: bool,
    /// Propose at most this many facts
    #[arg(long, value_name = "COUNT", default_value_t = 20)]
    limit: usize,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

/// More places than this for one fact are counted; its commands name them all.
const QUOTES_SHOWN: usize = 8;

pub fn run(args: Args) -> Result<Exit> {
    let workspace = Workspace::open(super::repo()?, Purpose::Advice)?;
    // Most projects that are scanned have no ledger anywhere, and a notice about it would only puzzle.
    let is_new = !workspace.ledger.has_facts();
    let workspace = match is_new {
        true => Box::leak(workspace.into()),
        false => super::noticed(workspace),
    };
    let repo = &workspace.repo;
    let revision = match &args.rev {
        Some(rev) => Revision::Commit(repo.resolve(rev)?),
        None => repo.current(),
    };
    let options = Options {
        limit: args.limit,
        write: args.write,
    };
    let show = |done| {
        if args.json {
            Ok(())
        } else {
            written::print(&done)
        }
    };
    let mut found = scan(workspace, revision, &options)?;
    if args.fix && !found.fixable().is_empty() {
        show(record::fix(repo, &found.fixable())?)?;
        found = scan(workspace, revision, &options)?;
    }
    if args.write {
        show(record::cite_each(repo, &found.citations())?)?;
        let marked = found
            .leads
            .copies
            .iter_mut()
            .filter(|lead| lead.is_citable());
        marked.for_each(|lead| lead.commands.clear());
    }
    found.notices.iter().for_each(output::note);
    if args.json {
        return output::json(&found).map(|()| Exit::Clean);
    }
    output::print(stale(&found) + &leads(&found, args.write))?;
    if is_new && workspace.is_unfetched && !found.leads.proposals.is_empty() {
        output::note(format_args!(
            "before you add a fact, run `{}`, which fetches any that your team already has",
            Command::Init
        ));
    }
    Ok(Exit::Clean)
}

fn stale(found: &Scan) -> String {
    if found.stale.is_empty() {
        return String::new();
    }
    let mut text = format!("{STRONG}## Stale{STRONG:#}\n\n");
    for (finding, stale) in found.stale.iter().filter_map(|it| Some((it, it.stale()?))) {
        let fix = stale
            .replacement
            .as_ref()
            .map(|_| format!("; {}", report::unbound::advice(stale)));
        text += &format!(
            "# {} {BAD}{}:{}{BAD:#} {stale}{}\n#   {FAINT}{}{FAINT:#}\n",
            finding.rule().code(),
            visible(&stale.path),
            stale.line,
            fix.unwrap_or_default(),
            visible(&stale.excerpt),
        );
    }
    if !found.fixable().is_empty() {
        text += &format!("{}\n", Command::ScanFix);
    }
    text + "\n"
}

/// All but the commands is a shell comment, so that the report is also a script.
fn leads(scan: &Scan, written: bool) -> String {
    let found = &scan.leads;
    let is_left = |lead: &&Lead| !written || lead.quotes.iter().any(|quote| !quote.citable);
    let sections: [(&str, Vec<&Lead>); 3] = [
        ("Former values of facts", found.former.iter().collect()),
        (
            "Unmarked copies of facts",
            found.copies.iter().filter(is_left).collect(),
        ),
        ("Proposed facts", found.proposals.iter().collect()),
    ];
    let mut text = String::new();
    for (title, leads) in sections.iter().filter(|(_, leads)| !leads.is_empty()) {
        text += &format!("{STRONG}## {title}{STRONG:#}\n\n");
        text.extend(leads.iter().map(|lead| self::lead(lead)));
    }
    let former = found.former.iter().flat_map(|lead| &lead.quotes);
    let is_listed = |path: &str, line| {
        scan.stale
            .iter()
            .any(|it| it.path.as_deref() == Some(path) && it.line == Some(line))
    };
    let outdated = scan.stale.len()
        + former
            .filter(|quote| !is_listed(&quote.path, quote.line))
            .count();
    let marked = found.copies.iter().flat_map(|lead| &lead.quotes);
    let marked = marked.filter(|quote| written && quote.citable).count();
    text += &format!(
        "# {}: {outdated} out of date, {}{} unmarked, {} proposed{}\n",
        counted(found.documents, "document"),
        if written {
            format!("{marked} marked, ")
        } else {
            String::new()
        },
        found
            .copies
            .iter()
            .map(|lead| lead.quotes.len())
            .sum::<usize>()
            - marked,
        counted(found.proposals.len(), "fact"),
        if found.more > 0 {
            format!(" (and {} past --limit)", found.more)
        } else {
            String::new()
        },
    );
    text
}

fn lead(lead: &Lead) -> String {
    let origin = lead
        .origin
        .as_ref()
        .map(|origin| format!(", from {}:{}", visible(&origin.source), origin.line));
    let confidence = match lead.confidence {
        Confidence::High => "high",
        Confidence::Medium => "medium",
    };
    let mut text = format!(
        "# {STRONG}{} = {}{STRONG:#}{} {FAINT}({confidence} confidence){FAINT:#}\n",
        lead.id,
        brief(&lead.value),
        origin.unwrap_or_default(),
    );
    let mut quotes: Vec<_> = lead.quotes.iter().collect();
    quotes.sort_by_key(|quote| !quote.outdated);
    quotes.dedup_by_key(|quote| (&quote.path, quote.line, quote.outdated));
    // Every outdated figure is shown: those are what a scan is for.
    let shown = QUOTES_SHOWN.max(quotes.partition_point(|quote| quote.outdated));
    for quote in quotes.iter().take(shown) {
        let outdated = if quote.outdated {
            format!(" {BAD}still says {}{BAD:#}", brief(&quote.text))
        } else {
            String::new()
        };
        let by_hand = if quote.citable {
            ""
        } else {
            " (cannot be cited automatically)"
        };
        text += &format!(
            "#   {}:{}{outdated}{by_hand}: {FAINT}{}{FAINT:#}\n",
            visible(&quote.path),
            quote.line,
            visible(&quote.excerpt),
        );
    }
    if quotes.len() > shown {
        text += &format!("#   and {} more\n", quotes.len() - shown);
    }
    text.extend(lead.commands.iter().map(|command| format!("{command}\n")));
    text + "\n"
}
