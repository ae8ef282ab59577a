use git_fact::command::Command;
use git_fact::text::brief;
use git_fact::verify::Rule;
use git_fact::{Error, Result};

use super::output::STRONG;
use super::{Exit, output};

/// Say what a rule checks, why, and how to fix its findings
#[derive(clap::Args)]
pub struct Args {
    /// A code or a name, such as FACT-002 or source-moved [default: list them]
    rule: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let Some(typed) = args.rule else {
        output::print(
            Rule::all()
                .map(|rule| format!("{} {}\n", rule.code(), rule.name()))
                .collect::<String>(),
        )?;
        return Ok(Exit::Clean);
    };
    let unknown = || {
        Error::new(format!("there is no rule {}", brief(&typed)))
            .suggest("list them", Command::Explain)
    };
    let rule = Rule::find(&typed).ok_or_else(unknown)?;
    let text = git_fact::report::rules::explain(rule);
    output::line(format_args!(
        "{STRONG}{} {}{STRONG:#}",
        rule.code(),
        rule.name()
    ))?;
    for (title, words) in [
        ("Reported when", text.checks),
        ("Why it matters", text.incident),
        ("To fix it", text.fix),
    ] {
        output::line(format_args!("\n{STRONG}{title}{STRONG:#}\n{words}"))?;
    }
    Ok(Exit::Clean)
}
