use std::io::Read;
use std::path::PathBuf;

use git_fact::Result;
use git_fact::agent::{guard, hook};
use git_fact::error::Context;
use git_fact::text::Text;

use super::{Exit, output};

/// Judge a coding agent's call: a PreToolUse hook for Claude Code
///
/// Reads the call as JSON on stdin, and prints a denial, a warning or nothing. `git fact init --agent`
/// installs it. Exit 2, which stops the call, if the call or the policy cannot be read.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .read_to_end(&mut bytes)
        .context(|| "cannot read the call")?;
    let json = Text::decode(&bytes).text;
    let here = std::env::current_dir().unwrap_or_default();
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    let objections = guard::review(&hook::HookInput::parse(&json)?, &here, project.as_deref())?;
    if let Some(answer) = hook::answer(&objections) {
        output::raw(answer + "\n")?;
    }
    Ok(Exit::Clean)
}
