//! Tests that hold `docs/commands.md` and `docs/rules.md` to the code. `UPDATE_DOCS=1` rewrites them.

use clap::{Arg, Command};
use git_fact::policy::{FindingSubject, Policy, Verdict};
use git_fact::verify::Rule;

const GENERATED: &str = "<!-- Generated from the code by `UPDATE_DOCS=1 cargo test`. -->";

fn hold(name: &str, wanted: &str) {
    let path = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join(name);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        std::fs::write(&path, wanted).unwrap();
    }
    let written = std::fs::read_to_string(&path).unwrap();
    assert!(
        written.lines().eq(wanted.lines()),
        "{name} is out of date: UPDATE_DOCS=1 cargo test"
    );
}

/// Help as Markdown: its code spans stay, and its flags become code.
fn prose(help: impl ToString) -> String {
    let special =
        regex::Regex::new(r"`[^`]*`|(?<flag>\B--[a-z][a-z-]*)|(?<markup>[<*\\])").unwrap();
    let marked = |found: &regex::Captures| match (found.name("flag"), found.name("markup")) {
        (Some(_), _) => format!("`{}`", &found[0]),
        (_, Some(_)) => format!("\\{}", &found[0]),
        _ => found[0].to_owned(),
    };
    special.replace_all(&help.to_string(), marked).into_owned()
}

fn link(title: &str) -> String {
    format!("[{title}](#{})", title.to_lowercase().replace(' ', "-"))
}

fn row(arg: &Arg) -> String {
    let help = arg.get_long_help().or(arg.get_help());
    let help = help.unwrap_or_else(|| panic!("{arg} has no help"));
    let mut parts = vec![prose(help).trim_end_matches('.').replace("\n\n", ". ")];
    if arg.get_action().takes_values() {
        let choice = |value: &clap::builder::PossibleValue| match value.get_help() {
            Some(help) => format!("`{}` ({})", value.get_name(), prose(help)),
            None => format!("`{}`", value.get_name()),
        };
        let choices: Vec<_> = arg.get_possible_values().iter().map(choice).collect();
        parts.extend((!choices.is_empty()).then(|| format!("One of {}", choices.join(", "))));
        let default = arg.get_default_values().first().filter(|it| !it.is_empty());
        parts.extend(default.map(|value| format!("Default: `{}`", value.display())));
    }
    let short = arg.get_short().map(|letter| format!("`-{letter}`, "));
    let meaning = parts.join(". ").replace('|', "\\|").replace('\n', " ");
    format!("| {}`{arg}` | {meaning} |\n", short.unwrap_or_default())
}

/// The earlier command whose flags this one shares, so that the page explains them once.
fn model(command: &Command) -> Option<Command> {
    let name = match command.get_bin_name()?.strip_prefix("git fact ")? {
        "edit" => "add",
        "get" | "list" | "show" | "graph" | "export" => "verify",
        _ => return None,
    };
    let mut all = super::man::commands().into_iter();
    all.find(|it| it.get_name() == name)
}

fn section(mut command: Command, is_root: bool) -> String {
    let usage = command.render_usage().to_string();
    let usage = usage.replace("Usage: ", "").replace("\n       ", "\n");
    let title = command.get_bin_name().unwrap();
    let about = prose(command.get_long_about().or(command.get_about()).unwrap());
    let mut text = format!("\n## {title}\n\n{about}\n\n```text\n{usage}\n```\n");
    let mut args: Vec<_> = command.get_arguments().collect();
    args.retain(|arg| !arg.is_hide_set() && (is_root || !arg.is_global_set()));
    args.retain(|arg| arg.get_id() != "help");
    args.sort_by_key(|arg| !arg.is_positional());
    if let Some(model) = model(&command) {
        let is_shared = |arg: &mut &Arg| {
            !arg.is_positional() && model.get_arguments().any(|it| row(it) == row(arg))
        };
        let shared = args.extract_if(.., is_shared);
        let flags = Vec::from_iter(shared.map(|arg| format!("`--{}`", arg.get_long().unwrap())));
        text += &format!(
            "\nAs for {}: {}.\n",
            link(model.get_bin_name().unwrap()),
            flags.join(", ")
        );
    }
    if !args.is_empty() {
        text += "\n| Argument | Meaning |\n|---|---|\n";
        text.extend(args.into_iter().map(row));
    }
    if command.has_subcommands() {
        text += "\n| Command | Does |\n|---|---|\n";
    }
    for below in command.get_subcommands().filter(|it| !it.is_hide_set()) {
        let (title, about) = (below.get_bin_name().unwrap(), below.get_about().unwrap());
        text += &format!("| {} | {} |\n", link(title), prose(about));
    }
    let examples = command.get_after_help();
    text.extend(examples.map(|examples| format!("\n```text\n{examples}\n```\n")));
    text
}

#[test]
fn the_command_reference_is_that_of_the_code() {
    let mut page = format!("# Commands\n\n{GENERATED}\n\n");
    page += "`git fact help COMMAND` prints the same, and so does `man git-fact-COMMAND` once the\n\
             [manual is installed](install.md#the-manual).\n";
    let commands = super::man::commands().into_iter().enumerate();
    page.extend(commands.map(|(n, command)| section(command, n == 0)));
    hold("docs/commands.md", &page);
}

/// What the built-in policy makes of a rule's findings, with each tag that changes that.
fn severity(policy: &Policy, code: &str) -> (&'static str, Vec<String>) {
    let judged = |tag| {
        let decision = policy.judge_finding(&FindingSubject {
            code,
            fact: "",
            path: None,
            text: "",
            tag,
        });
        let word = match decision.verdict {
            Verdict::Block | Verdict::Ask => "error",
            Verdict::Warn => "warning",
            Verdict::Pass => "waived",
        };
        (word, decision.rule.unwrap().because())
    };
    let (usual, _) = judged(None);
    let tags = regex::Regex::new(r"(?m)^\w+ +finding rule .*\btagged (\S+)").unwrap();
    let mut exceptions = Vec::new();
    for found in tags.captures_iter(git_fact::policy::BUILT_IN) {
        let (_, [tag]) = found.extract();
        let (word, because) = judged(Some(tag));
        exceptions
            .extend((word != usual).then(|| format!("; {word} if tagged `{tag}`: {because}")));
    }
    (usual, exceptions)
}

#[test]
fn the_rule_reference_is_that_of_the_code() {
    let policy = Policy::load(&[]).unwrap();
    let mut page = format!("# Rules\n\n{GENERATED}\n\n");
    page += "What `git fact verify` can find. `git fact explain CODE` prints a rule, and the team's\n\
             [policy](policy.md) can change its severity. `git fact get` exits 1 for a stale fact. Where it is\n\
             [unsure](branches.md#when-it-is-unsure) whether a fact applies, its findings are warnings, tagged `unsure`.\n\n\
             | Rule | Default severity | Makes the fact stale |\n|---|---|---|\n";
    let mut sections = String::new();
    for rule in Rule::all() {
        let text = git_fact::report::rules::explain(rule);
        let title = format!("{} {}", rule.code(), rule.name());
        let (usual, exceptions) = severity(&policy, rule.code());
        let stale = if rule.makes_stale() { "yes" } else { "no" };
        page += &format!("| {} | {usual} | {stale} |\n", link(&title));
        let severity = match exceptions.concat() {
            none if none.is_empty() => none,
            some => format!("- **Severity:** {usual}{some}.\n"),
        };
        sections += &format!(
            "\n## {title}\n\n{}\n\n{severity}- **Why it matters:** {}\n- **To fix it:** {}\n",
            prose(text.checks),
            prose(text.incident),
            prose(text.fix),
        );
    }
    hold("docs/rules.md", &(page + &sections));
}
