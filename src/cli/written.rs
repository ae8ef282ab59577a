//! Says what a change to the ledger did.

use git_fact::Result;
use git_fact::ledger::{Action, Entry, Op, Source};
use git_fact::marker::{Obstacle, Placed};
use git_fact::record::{Attention, Written};
use git_fact::report;
use git_fact::text::{brief, counted, figure, visible};
use git_fact::verify::Notice;

use super::output::{self, BAD, FAINT, GOOD, STRONG};

/// An entry in a few words, without its author and date.
pub fn entry(entry: &Entry) -> String {
    let name = &entry.name;
    let it = match &entry.op {
        Op::Attest(it) => it,
        Op::Retire => return format!("retired {STRONG}{name}{STRONG:#}"),
        Op::Restore => return format!("restored {STRONG}{name}{STRONG:#}"),
        Op::Uncite { doc } => {
            return format!("{} no longer cites {STRONG}{name}{STRONG:#}", visible(doc));
        }
        Op::Policy { .. } => return "set the policy".to_owned(),
        Op::Redact(it) => return format!("redacted {}", brief(&it.to_string())),
        Op::SetAside { lines } => {
            return format!("set aside {}", counted(lines.len(), "damaged line"));
        }
    };
    let basis = it.basis.kind().word();
    let source = brief(&it.watch.source.to_string()).into_owned();
    let how = match (&it.watch.source, &it.basis) {
        (_, git_fact::ledger::Basis::Read) | (Source::Expression(_), _) => {
            format!("{basis} from {source}")
        }
        (Source::External(_), _) => format!("{basis}, {source}"),
        _ => format!("{basis}, watching {source}"),
    };
    let estimate = if it.estimate { ", an estimate" } else { "" };
    let until = match (it.fresh_through(it.ttl_days), it.ttl_days) {
        // A longer TTL does not bring back one that had run out, which this entry cannot know.
        (_, Some(days)) if it.action == Action::Edit => format!(", TTL {days}d"),
        (Some(last), _) => format!(", fresh through {last}"),
        _ => String::new(),
    };
    format!(
        "{} {STRONG}{name}{STRONG:#} = {} {FAINT}({how}{estimate}{until}){FAINT:#}",
        it.action.past_tense(),
        figure(&it.value)
    )
}

/// What the diff does not show of new citations: those with no marker, and which spelling each took.
fn citations(placed: &[Placed]) -> String {
    const MOST: usize = 20;
    let told = placed
        .iter()
        .filter(|it| it.obstacle.is_some() || it.options != Default::default());
    let lines = told.clone().take(MOST).map(|it| {
        let options = Some(it.options.to_string()).filter(|it| !it.is_empty());
        let options = options
            .map(|options| format!(" ({options})"))
            .unwrap_or_default();
        let how = match it.obstacle {
            None => String::new(),
            Some(Obstacle::Asked) => " with no marker".to_owned(),
            Some(why) => format!(" with no marker, since {why}"),
        };
        format!(
            "{}:{}: cited {}{options}{how}\n",
            visible(&it.path),
            it.line,
            figure(&it.shown)
        )
    });
    let more = told.count().saturating_sub(MOST);
    lines
        .chain((more > 0).then(|| format!("and {more} more\n")))
        .collect()
}

pub fn print(written: &Written) -> Result<()> {
    let mut text: String = written.entries.iter().map(|it| entry(it) + "\n").collect();
    for edit in &written.edits {
        text += &format!("{}:{}\n", visible(&edit.path), edit.line);
        text.extend(
            edit.before
                .iter()
                .map(|line| format!("{BAD}- {}{BAD:#}\n", shown(line))),
        );
        text.extend(
            edit.after
                .iter()
                .map(|line| format!("{GOOD}+ {}{GOOD:#}\n", shown(line))),
        );
    }
    text += &citations(&written.placed);
    output::print(text)?;
    asides(written);
    Ok(())
}

/// What the user should know besides, on stderr.
pub fn asides(written: &Written) {
    for item in &written.attention {
        let (message, help) = match item {
            Attention::Failed { why, .. } => (
                why.message().to_owned(),
                report::command::help(why.help()).unwrap_or_default(),
            ),
            Attention::Found(finding) => {
                (finding.to_string(), report::finding::help_in_lines(finding))
            }
        };
        let [message, help] =
            [message, help].map(|text| text.lines().map(visible).collect::<Vec<_>>().join("\n"));
        output::aside(format!("{BAD}needs you:{BAD:#} {message}\n"));
        if !help.is_empty() {
            output::aside(format!("  help: {}\n", help.replace('\n', "\n        ")));
        }
    }
    let weakenings = written.entries.iter().filter(|entry| {
        entry
            .attestation()
            .is_none_or(|it| it.action == Action::Edit)
    });
    let mut paths: Vec<_> = weakenings
        .flat_map(|entry| &entry.carried_by)
        .filter_map(|trace| trace.path())
        .collect();
    paths.sort_unstable();
    paths.dedup();
    if !paths.is_empty() {
        output::note(format_args!(
            "this takes effect wherever your change to {} is merged",
            brief(&paths.join(", "))
        ));
    }
    if !written.left_out.is_empty() {
        output::note(format_args!(
            "left out {} that git does not track: {}; to count a new file, `git add` it first",
            counted(written.left_out.len(), "file"),
            brief(&written.left_out.join(", "))
        ));
    }
    if written.is_unfetched {
        output::note(Notice::Unfetched);
    }
}

fn shown(line: &str) -> String {
    visible(&line.replace('\t', "    ")).into_owned()
}
