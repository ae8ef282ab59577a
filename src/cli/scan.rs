use git_fact::Result;
use git_fact::query::scan::{Confidence, Lead, Options, Scan, scan};
use git_fact::record;
use git_fact::text::{brief, counted, visible};
use git_fact::workspace::Purpose;

use super::output::{BAD, FAINT, STRONG};
use super::{Exit, output, written};

/// Find figures in documents that no marker guards
///
/// Lists unmarked copies of facts' current and former values, and proposes facts for the versions,
/// defaults, ports and limits that documents quote, as commands to paste. It needs no ledger.
#[derive(clap::Args)]
pub struct Args {
    /// Mark the copies of facts' current values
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
    let workspace = super::workspace(Purpose::Advice)?;
    let repo = &workspace.repo;
    let options = Options {
        limit: args.limit,
        write: args.write,
    };
    let mut found = scan(workspace, &options)?;
    if args.write {
        let done = record::cite_each(repo, &found.citations())?;
        found
            .copies
            .iter_mut()
            .filter(|lead| lead.is_citable())
            .for_each(|lead| lead.commands.clear());
        if !args.json {
            written::print(&done)?;
        }
    }
    if args.json {
        return output::json(&found).map(|()| Exit::Clean);
    }
    output::print(report(&found, args.write))?;
    Ok(Exit::Clean)
}

/// All but the commands is a shell comment, so that the report is also a script.
fn report(found: &Scan, written: bool) -> String {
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
    let quotes = |leads: &[Lead], outdated: bool| {
        let quotes = leads.iter().flat_map(|lead| &lead.quotes);
        quotes.filter(|quote| quote.outdated == outdated).count()
    };
    let outdated = quotes(&found.former, true) + quotes(&found.proposals, true);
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
        quotes(&found.copies, false) - marked,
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
            " (no command marks this yet)"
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
