use std::num::NonZeroUsize;
use std::path::PathBuf;

use git_fact::agent::adherence::{
    self, AdherenceOptions, AdherenceReport, Choices, Habit, HabitStatus, Rate, Views,
};
use git_fact::agent::log;
use git_fact::command::Command;
use git_fact::text::{counted, visible};
use git_fact::{Error, Result, record};

use super::output::{self, BAD, FAINT, STRONG};
use super::{Exit, written};

const BAR: usize = 20;

/// Count how often coding agents kept the team's habits, from their transcripts
///
/// Exit 1 if a rule is under its min, and 2 if nothing could be measured. No text from a transcript is
/// printed, except the sample paths of --actions.
#[derive(clap::Args)]
pub struct Args {
    /// A folder of .jsonl transcripts [default: Claude Code's, for this repository and its work trees]
    #[arg(long, value_name = "DIR")]
    transcripts: Option<PathBuf>,
    /// Also read subagents' transcripts, in subfolders
    #[arg(long)]
    subagents: bool,
    /// Count consecutive steps with the same tags one by one
    #[arg(long)]
    no_collapse: bool,
    /// Hold the response to the rule's `in GLOB` too
    #[arg(long)]
    scoped_response: bool,
    /// Show the rate at each window
    #[arg(long)]
    curve: bool,
    /// Show the rate on each of the last N days that had an occasion
    #[arg(long, value_name = "N")]
    by_day: Option<NonZeroUsize>,
    /// Show how far each arbitrary choice moves the rate
    #[arg(long)]
    sensitivity: bool,
    /// Show the tags that were seen
    #[arg(long)]
    actions: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Store each rate as the measured fact adherence/NAME
    #[arg(long)]
    record: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    let policy = super::policy::stored(git_fact::workspace::Purpose::Verdict)?
        .ledger
        .policy()?;
    let rules = policy.settled().ok_or_else(|| {
        Error::new("the policy has conflicting edits, so it is not clear what to measure")
            .suggest("", Command::PolicyEdit)
    })?;
    if rules.expectations().is_empty() && !args.actions && !args.json {
        return Err(no_expectation());
    }
    let mut roots = repo.work_trees();
    // One work tree may lie inside another.
    roots.reverse();
    let folders =
        (args.transcripts).map_or_else(|| adherence::default_folders(&roots), |it| vec![it]);
    if folders.is_empty() {
        return Err(Error::new("no transcripts were found for this repository")
            .with_help("give --transcripts DIR"));
    }
    let options = AdherenceOptions {
        transcripts: &folders,
        roots: &roots,
        subagents: args.subagents,
        choices: Choices {
            collapse: !args.no_collapse,
            scoped_response: args.scoped_response,
        },
        views: Views {
            curve: args.curve,
            last_days: args.by_day.map(usize::from),
            sensitivity: args.sensitivity,
            actions: args.actions,
        },
    };
    let report = adherence::measure(rules, options, log::blocks(&repo.state_dir()))?;
    if args.json {
        output::json(&report)?;
    } else {
        output::print(drawn(&report))?;
    }
    if report.rules.iter().all(|habit| habit.rate.rate.is_none()) {
        return Err(why_unmeasured(&report));
    }
    if args.record {
        let recorded = record::observe(repo, &report.observations())?;
        if args.json {
            let lines = recorded
                .entries
                .iter()
                .map(|entry| written::entry(entry) + "\n");
            output::aside(lines.collect::<String>());
        } else {
            written::print(&recorded)?;
        }
    }
    let is_under = |habit: &Habit| habit.status == HabitStatus::UnderMin;
    Ok(Exit::failing_if(report.rules.iter().any(is_under)))
}

fn no_expectation() -> Error {
    Error::new("nothing could be measured: the policy has no `expect`").suggest("add a line such as `expect test after write-code within 6 since 2026-07-01 name tests because \"…\"`", Command::PolicyEdit)
}

fn why_unmeasured(report: &AdherenceReport) -> Error {
    if report.rules.is_empty() {
        no_expectation()
    } else if report.transcripts.calls == 0 {
        Error::new("nothing could be measured: no call was found in a transcript").with_help(
            "give --transcripts a folder of .jsonl files, with --subagents for its subfolders",
        )
    } else {
        Error::new("nothing could be measured: no rule has data")
            .with_help("--actions shows the tags that were seen; check each rule's `since` too")
    }
}

fn drawn(report: &AdherenceReport) -> String {
    let mut lines = Vec::new();
    for habit in &report.rules {
        let (name, expects) = (&habit.name, visible(&habit.expects));
        lines.push(format!(
            "{STRONG}{name}{STRONG:#}: {expects}, since {}",
            habit.since
        ));
        lines.push(format!("  {}{}", row(&habit.rate), remark(habit)));
        lines.extend(
            habit
                .caveat
                .iter()
                .map(|caveat| format!("  caveat: {}", visible(caveat))),
        );
        lines.extend(views(habit));
        lines.push(String::new());
    }
    if let Some(actions) = &report.actions {
        let most = actions.first().map_or(1, |action| action.calls);
        let width = actions
            .iter()
            .map(|action| action.tag.chars().count())
            .max()
            .unwrap_or(0);
        lines.push(format!("{STRONG}calls by tag{STRONG:#}"));
        for action in actions {
            let (tag, calls, paths) = (&action.tag, action.calls, action.sample_paths.join(", "));
            let bar = bar(100.0 * calls as f64 / most as f64);
            let line = format!("  {tag:<width$}  {bar} {calls:>6}  {}", visible(&paths));
            lines.push(line.trim_end().to_owned());
        }
        lines.push(String::new());
    }
    if !report.guard_blocks.is_empty() {
        let blocks = report.guard_blocks.iter();
        let blocks: Vec<_> = blocks
            .map(|(rule, count)| format!("{} {count}", visible(rule)))
            .collect();
        lines.push(format!(
            "blocked by the guard, and not counted in any rate: {}",
            blocks.join(", ")
        ));
    }
    let read = report.transcripts;
    let [calls, files, bad_files, bad_lines] = [
        (read.calls, "call"),
        (read.files, "transcript"),
        (read.unreadable_files, "file"),
        (read.unreadable_lines, "line"),
    ]
    .map(|(count, noun)| counted(count as usize, noun));
    let period = read
        .period
        .map(|[first, last]| format!(", from {first} to {last}"));
    let refused =
        (read.refused_calls > 0).then(|| format!("; {} refused and left out", read.refused_calls));
    let (period, refused) = (period.unwrap_or_default(), refused.unwrap_or_default());
    lines.push(format!(
        "{calls} in {files}{period}{refused}; {bad_files} and {bad_lines} unreadable\n"
    ));
    lines.join("\n")
}

fn remark(habit: &Habit) -> String {
    match (habit.status, habit.min) {
        (HabitStatus::NoOccasions, _) => ": the trigger never occurred".to_owned(),
        (HabitStatus::ResponseNeverSeen, _) => {
            let occasions = counted(habit.rate.occasions as usize, "occasion");
            format!(": {occasions}, but the response was never seen at all")
        }
        (HabitStatus::UnderMin, Some(min)) => format!("  {BAD}under its min of {min}%{BAD:#}"),
        (_, Some(min)) => format!("  min {min}%"),
        _ => String::new(),
    }
}

fn views(habit: &Habit) -> Vec<String> {
    let labelled = |label: &str, rate| format!("    {label:<16} {}", row(rate));
    let mut lines = Vec::new();
    if let Some(curve) = &habit.curve {
        lines.push("  by window".to_owned());
        lines.extend(curve.iter().map(|point| {
            let own = if point.window == habit.window {
                " (rule)"
            } else {
                ""
            };
            labelled(&format!("within {}{own}", point.window), &point.rate)
        }));
    }
    if let Some(days) = &habit.by_day {
        lines.push("  by day".to_owned());
        lines.extend(
            days.iter()
                .map(|day| labelled(&day.day.to_string(), &day.rate)),
        );
    }
    for choice in habit.sensitivity.iter().flatten() {
        let moves = choice
            .spread
            .map(|points| format!(" moves it by {points:.1} points"));
        lines.push(format!("  {}{}", choice.choice, moves.unwrap_or_default()));
        lines.extend(
            choice
                .settings
                .iter()
                .map(|it| labelled(&it.setting, &it.rate)),
        );
    }
    lines
}

fn row(rate: &Rate) -> String {
    let Some((share, [low, high])) = rate.rate.zip(rate.interval) else {
        return "no data".to_owned();
    };
    let counts = format!("{}/{}", rate.followed, rate.occasions);
    let anecdote = if rate.anecdote { "  anecdote" } else { "" };
    let interval = format!("{FAINT}95%: {low:.0} to {high:.0}{FAINT:#}");
    format!(
        "{} {share:>5.1}% {counts:>9}  {interval}{anecdote}",
        bar(share)
    )
}

fn bar(percentage: f64) -> String {
    let full = ((percentage / 100.0 * BAR as f64).round() as usize).min(BAR);
    format!(
        "{}{FAINT}{}{FAINT:#}",
        "█".repeat(full),
        "░".repeat(BAR - full)
    )
}
