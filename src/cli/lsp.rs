use git_fact::Result;

use super::Exit;

/// Run the language server: findings as you type, hover, jumps to sources, and fixes
///
/// A language server on standard input and output, for the editor to start. It runs no command that the
/// ledger holds.
#[derive(clap::Args)]
pub struct Args {
    /// Some editors pass this, and it is the only way that is served
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(_: Args) -> Result<Exit> {
    let here = std::env::current_dir().unwrap_or_default();
    let input = std::io::BufReader::new(std::io::stdin());
    git_fact::lsp::serve(input, &mut std::io::stdout().lock(), &here)?;
    Ok(Exit::Clean)
}
