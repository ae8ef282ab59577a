use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use git_fact::command::Command;
use git_fact::digest::Digest;
use git_fact::error::Context;
use git_fact::ledger::{Entry, Ledger, Op, POLICY};
use git_fact::policy::{self, Call, FindingSubject, Input, Policy, Ruleset, Trace, Verdict};
use git_fact::record::Reason;
use git_fact::repo::Repo;
use git_fact::text::{brief, counted, quoted, visible};
use git_fact::verify::Rule;
use git_fact::workspace::{Purpose, Workspace};
use git_fact::{Error, Result, record};

use super::Exit;
use super::flags::{Everywhere, Note};
use super::output::{self, FAINT, STRONG};

/// Manage the rules for methods, severities and coding agents
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: PolicyCommand,
}

#[derive(clap::Subcommand)]
enum PolicyCommand {
    /// Check a policy and store it in the ledger
    ///
    /// It holds on every branch at once, so this needs the default branch or --everywhere.
    Set {
        /// The policy's text, or - for standard input
        file: PathBuf,
        #[command(flatten)]
        note: Note,
        #[command(flatten)]
        everywhere: Everywhere,
    },
    /// Change the policy in git's editor
    Edit {
        #[command(flatten)]
        note: Note,
        #[command(flatten)]
        everywhere: Everywhere,
    },
    /// Print the team's policy
    Show {
        /// Print the built-in rules instead
        #[arg(long)]
        built_in: bool,
    },
    /// Show who changed the policy, when and why
    Log {
        /// Show each change
        #[arg(long, short)]
        patch: bool,
    },
    /// Show which rules match, and which decides. Exit 1 for a block
    Test(TestArgs),
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("subject").required(true).multiple(true))]
struct TestArgs {
    /// A line of shell; with --tool or --finding, the call's text or the finding's message
    #[arg(group = "subject")]
    text: Option<String>,
    /// Judge a fact's method
    #[arg(long, value_name = "TEXT", group = "subject", conflicts_with_all = ["text", "finding", "tool", "path"])]
    method: Option<String>,
    /// Judge a finding, such as FACT-003
    #[arg(long, value_name = "CODE", group = "subject", conflicts_with = "tool")]
    finding: Option<String>,
    /// Judge a call of this tool [default: Bash]
    #[arg(long, value_name = "NAME", group = "subject")]
    tool: Option<String>,
    /// The fact that the method or the finding belongs to
    #[arg(
        long,
        value_name = "NAME",
        default_value = "",
        hide_default_value = true
    )]
    fact: String,
    /// The file of the call or the finding, from the root of the repository
    #[arg(long)]
    path: Option<String>,
    /// Try this file's policy in place of the stored one
    #[arg(long, value_name = "FILE")]
    policy: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Exit> {
    match args.command {
        PolicyCommand::Set {
            file,
            note,
            everywhere,
        } => set(super::repo()?, &file, &everywhere.reason(&note), None),
        PolicyCommand::Edit { note, everywhere } => edit(super::repo()?, &everywhere.reason(&note)),
        PolicyCommand::Show { built_in: true } => print_text(policy::BUILT_IN),
        PolicyCommand::Show { .. } => show(&stored(Purpose::Advice)?.ledger),
        PolicyCommand::Log { patch } => log(&stored(Purpose::Advice)?.ledger, patch),
        PolicyCommand::Test(args) => return test(args),
    }?;
    Ok(Exit::Clean)
}

/// The policy's entries alone.
pub fn stored(purpose: Purpose) -> Result<&'static Workspace> {
    Ok(super::noticed(Workspace::open_policy(
        super::repo()?,
        purpose,
    )?))
}

fn read(file: &Path) -> Result<(String, Policy)> {
    let text = super::read_input(file)?.replace("\r\n", "\n");
    let name = if file == "-" {
        Path::new("stdin")
    } else {
        file
    };
    Policy::check_named(name, &text).map(|policy| (text, policy))
}

/// `based_on` is the text that an edit started from, which must still be the one in force.
fn set(repo: &Repo, file: &Path, reason: &Reason, based_on: Option<&str>) -> Result<()> {
    let (text, policy) = read(file)?;
    let ((), written) = record::transact(repo, false, |draft| {
        if based_on.is_some_and(|base| base != in_force(&draft.workspace.ledger)) {
            let kept = file.to_string_lossy();
            return Err(
                Error::new("someone changed the policy while you were editing it").suggest(
                    format!("your text is kept in {}; start again", quoted(&kept)),
                    Command::PolicyEdit,
                ),
            );
        }
        record::set_policy(draft, &text, reason)
    })?;
    super::written::asides(&written);
    let verb = if written.entries.is_empty() {
        "the policy is unchanged"
    } else {
        "set the policy"
    };
    for rules in policy.rulesets() {
        let expectations = counted(rules.expectations().len(), "expectation");
        output::line(format_args!(
            "{verb}: {}, {expectations}",
            counted(rules.rules().count(), "rule")
        ))?;
        for (rule, tag) in rules.widened() {
            output::note(format_args!(
                "line {} widens the built-in tag {tag}",
                rule.line()
            ));
        }
    }
    Ok(())
}

/// Concurrent edits stand between conflict markers, which do not parse until someone has chosen.
fn in_force(ledger: &Ledger) -> String {
    let policies = ledger.policies();
    if policies.len() <= 1 {
        return policies.into_iter().map(|(_, text)| text).collect();
    }
    let mut whole = String::new();
    for (entry, text) in policies {
        let marker = if whole.is_empty() {
            "<<<<<<<"
        } else {
            "======="
        };
        whole += &format!("{marker} {}\n{}\n", heading(entry), text.trim_end());
    }
    whole + ">>>>>>>\n"
}

fn heading(entry: &Entry) -> String {
    format!(
        "{} {} {}",
        entry.id.abbreviated(),
        entry.day(),
        brief(entry.author())
    )
}

fn edit(repo: &Repo, reason: &Reason) -> Result<()> {
    // Before the user has typed anything.
    record::Draft::open(repo)?.allow_everywhere(reason)?;
    let base = in_force(&stored(Purpose::Advice)?.ledger);
    // Named for its base, so that a refused text is only ever resumed on top of the same policy.
    let file = repo
        .state_dir()
        .join(format!("edit-{}.policy", &Digest::of(&base).hex()[..8]));
    let writing = || format!("cannot write {}", file.display());
    if file.exists() {
        output::note("going on with the text that you last edited");
    } else {
        std::fs::create_dir_all(repo.state_dir()).context(writing)?;
        std::fs::write(&file, &base).context(writing)?;
    }
    let editor = repo.editor().map_err(|error| {
        error
            .with_help("set core.editor")
            .suggest("use", Command::PolicySet)
    })?;
    let status = std::process::Command::new(Repo::shell())
        .args(["-c", &format!("{editor} \"$@\""), &editor])
        .arg(&file)
        .status()
        .context(|| "cannot run the editor")?;
    if !status.success() {
        return Err(Error::new(format!(
            "the editor failed ({status}), so the policy is unchanged"
        ))
        .with_help("check `git var GIT_EDITOR`"));
    }
    set(repo, &file, reason, Some(&base))?;
    std::fs::remove_file(&file).context(writing)
}

fn show(ledger: &Ledger) -> Result<()> {
    match ledger.policies().len() {
        0 => output::note(format_args!(
            "the team has no policy; `{}` prints the rules in force",
            Command::PolicyShowBuiltIn
        )),
        1 => {}
        _ => output::note(format_args!(
            "these edits were made at the same time, so the stricter rule applies: {}",
            Command::PolicyEdit
        )),
    }
    print_text(&in_force(ledger))
}

/// Exactly as it is for a program, and with control characters spelled out for a terminal.
fn print_text(text: &str) -> Result<()> {
    if !std::io::stdout().is_terminal() {
        return output::raw(text);
    }
    text.lines()
        .try_for_each(|line| output::line(visible(&line.replace('\t', "    "))))
}

fn log(ledger: &Ledger, patch: bool) -> Result<()> {
    let entries = ledger.named(POLICY);
    for entry in entries.iter().rev() {
        let parent = entries
            .iter()
            .rfind(|earlier| entry.prev.contains(&earlier.id));
        let (old, new) = (parent.map_or("", text_of), text_of(entry));
        let changes = git_fact::diff::runs(old, new)
            .into_iter()
            .filter(|run| run.changed);
        let (added, removed) = changes.fold((0, 0), |sum, run| {
            (sum.0 + run.new.len(), sum.1 + run.old.len())
        });
        output::line(format_args!(
            "{} {FAINT}+{added} -{removed}{FAINT:#}",
            heading(entry)
        ))?;
        for line in entry.note.iter().flat_map(|note| note.lines()) {
            output::line(format_args!("    {}", visible(line)))?;
        }
        if patch {
            print_text(&git_fact::diff::unified(old, new))?;
        }
    }
    Ok(())
}

fn text_of(entry: &Entry) -> &str {
    match &entry.op {
        Op::Policy { text } => text,
        _ => "",
    }
}

fn test(args: TestArgs) -> Result<Exit> {
    let policy = match &args.policy {
        Some(file) => read(file)?.1,
        None => stored(Purpose::Verdict)?.ledger.policy()?,
    };
    let mut strictest = Verdict::Pass;
    for (rules, number) in policy.rulesets().zip(1..) {
        if policy.settled().is_none() {
            output::line(format_args!("concurrent edit {number}:"))?;
        }
        for trace in args.traces(rules)? {
            strictest = strictest.max(trace.decision.verdict);
            output::print(drawn(rules, &trace))?;
        }
    }
    output::line(format_args!(
        "verdict: {STRONG}{}{STRONG:#}",
        strictest.word()
    ))?;
    Ok(Exit::failing_if(strictest == Verdict::Block))
}

impl TestArgs {
    fn traces<'a>(&self, rules: &'a Ruleset) -> Result<Vec<Trace<'a>>> {
        if let Some(method) = &self.method {
            return Ok(vec![rules.trace_method(&self.fact, method)]);
        }
        if let Some(code) = &self.finding {
            let rule = Rule::find(code).ok_or_else(|| {
                Error::new(format!("there is no rule {}", brief(code)))
                    .suggest("", Command::Explain)
            })?;
            let code = rule.code();
            return Ok(vec![rules.trace_finding(&FindingSubject {
                code,
                fact: &self.fact,
                path: self.path.as_deref(),
                text: self.text.as_deref().unwrap_or(code),
                tag: None,
            })]);
        }
        let tool = self.tool.clone().unwrap_or_else(|| "Bash".to_owned());
        let text = self.text.clone().or(self.path.clone()).unwrap_or_default();
        let input = match self.path.clone() {
            _ if git_fact::agent::runs_shell(&tool) => Input::Shell(text),
            path => Input::Other { text, path },
        };
        Ok(rules.trace_call(&Call { tool, input }))
    }
}

fn drawn(rules: &Ruleset, trace: &Trace) -> String {
    let mut text = format!("{STRONG}{}{STRONG:#}\n", brief(&trace.text));
    for rule in &trace.matched {
        let mut words = vec![rule.action()];
        words.extend(rule.is_quick().then_some("quick"));
        words.extend(Some(rule.name()).filter(|name| !name.is_empty()));
        words.extend(
            rule.tags()
                .iter()
                .flat_map(|tag| ["tag", rules.tag_name(*tag)]),
        );
        text += &format!(
            "  {FAINT}{:<18}{FAINT:#} {}\n",
            rule.place(),
            words.join(" ")
        );
    }
    let Some(rule) = trace.decision.rule else {
        return text + "  pass: no rule decides\n";
    };
    let (verdict, because) = (trace.decision.verdict.word(), visible(rule.because()));
    text += &format!("  {verdict}, decided by {}: {because}\n", rule.name());
    text.extend(
        rule.instead()
            .map(|instead| format!("  instead: {}\n", visible(instead))),
    );
    text
}
