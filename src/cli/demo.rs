use git_fact::error::Context;
use git_fact::repo::Scratch;
use git_fact::{Error, Result};

use super::output::{FAINT, STRONG};
use super::{Exit, output};

/// Watch a stale figure get caught and fixed, in a scratch repository
#[derive(clap::Args)]
pub struct Args {
    /// Keep the repository, and say where it is
    #[arg(long)]
    keep: bool,
}

const BUDGET: &str = "# Budget\n\nA minute of transcription costs $0.04.\n";
const PITCH: &str = "# Unit economics\n\nAt $0.04 a minute, the margin is healthy.\n";

fn pricing(price: &str, region: &str) -> String {
    format!(
        "{{\n  \"region\": \"{region}\",\n  \"providers\": {{\n    \"current\": {{ \"per_minute\": {price} }}\n  }}\n}}\n"
    )
}

pub fn run(args: Args) -> Result<Exit> {
    let folder = tempfile::Builder::new()
        .prefix("git-fact-demo-")
        .disable_cleanup(args.keep)
        .tempdir();
    let folder = folder.context(|| "cannot make a scratch directory")?;
    let repo = Scratch::init(folder.path())?;
    repo.set("user.name", "Demo")?;
    repo.set("user.email", "demo@example.com")?;
    repo.commit(&[
        ("config/pricing.json", &pricing("0.04", "eu")),
        ("docs/budget.md", BUDGET),
        ("docs/unit-economics.md", PITCH),
    ])?;

    fact(
        &repo,
        "Two documents quote a price from the config. Bind it to its source:",
        "add unit-cost --source config/pricing.json --key providers.current.per_minute --used-in docs/budget.md --used-in docs/unit-economics.md",
        0,
    )?;
    repo.commit(&[("config/pricing.json", &pricing("0.04", "us"))])?;
    fact(
        &repo,
        "Someone commits an edit elsewhere in the config. Nothing is reported:",
        "verify",
        0,
    )?;
    repo.commit(&[("config/pricing.json", &pricing("0.01", "us"))])?;
    fact(&repo, "Later, someone commits a new price:", "verify", 1)?;
    fact(
        &repo,
        "One command records it and fixes both documents:",
        "refresh unit-cost",
        0,
    )?;
    repo.commit(&[])?;
    fact(
        &repo,
        "Once that is committed, the check passes, and no file was added to the project:",
        "verify",
        0,
    )?;
    if args.keep {
        output::note(format_args!(
            "the repository is in {}",
            folder.path().display()
        ));
    }
    Ok(Exit::Clean)
}

/// Runs the real command, and holds it to the exit code that the story needs.
fn fact(repo: &Scratch, story: &str, args: &str, code: i32) -> Result<()> {
    output::line(format_args!(
        "{FAINT}# {story}{FAINT:#}\n{STRONG}$ git fact {args}{STRONG:#}"
    ))?;
    let program = std::env::current_exe().context(|| "cannot find this program")?;
    let color = if output::stdout_has_color() {
        "--color=always"
    } else {
        "--color=never"
    };
    let status = repo
        .command(program)
        .args(args.split(' '))
        .arg(color)
        .status()
        .context(|| "cannot run git fact")?;
    if status.code() != Some(code) {
        return Err(Error::new(format!(
            "`git fact {args}` ended with {status}, and should have exited {code}"
        )));
    }
    output::line("")
}
