use std::io::Read;
use std::path::PathBuf;

use git_fact::Result;
use git_fact::agent::guard;
use git_fact::error::Context;
use git_fact::text::Text;

use super::{Exit, output};

/// Answer a coding agent's hook: at its start, before each call and at its stop
///
/// Reads the JSON of Claude Code, Codex, Cursor, Gemini CLI or Copilot on stdin, and answers in the same
/// agent's format. `git fact init --agent` installs it. Exit 2, which stops a call, if the input is not
/// JSON or the policy cannot be read.
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args) -> Result<Exit> {
    let mut bytes = Vec::new();
    std::io::stdin()
        .read_to_end(&mut bytes)
        .context(|| "cannot read the call")?;
    let json = Text::decode(&bytes).text;
    let here = std::env::current_dir().unwrap_or_default();
    // Cursor and Gemini CLI set it too.
    let project = std::env::var_os("CLAUDE_PROJECT_DIR").map(PathBuf::from);
    if let Some(reply) = guard::reply(&json, &here, project.as_deref())? {
        output::raw(reply + "\n")?;
    }
    Ok(Exit::Clean)
}
