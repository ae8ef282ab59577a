use git_fact::record;
use git_fact::{Result, Str};

use super::flags::{Citing, Everywhere, Note};
use super::{Exit, output, written};

/// Tie a fact to the place where a document quotes it
///
/// Finds the value in any usual spelling. In ordinary Markdown text it gets a marker, and anywhere else
/// the ledger keeps the text around it. If the value is not there, or is there several times, it shows
/// what to type.
#[derive(clap::Args)]
pub struct Args {
    /// The fact
    name: String,
    /// The documents, each with an optional line
    #[arg(value_name = "DOC[:LINE]", required = true)]
    docs: Vec<String>,
    #[command(flatten)]
    citing: Citing,
    /// Cite the value of this key in JSON, YAML, TOML or front matter
    #[arg(long, short, conflicts_with_all = ["open", "template", "action"])]
    key: Option<Str>,
    /// Record that you have checked the prose against the current value, and accept its rewording
    #[arg(long, group = "action", conflicts_with = "citing")]
    confirm: bool,
    /// End the citation, and take the markers out
    #[arg(long, group = "action", conflicts_with = "citing")]
    remove: bool,
    #[command(flatten)]
    note: Note,
    #[command(flatten)]
    everywhere: Everywhere,
}

pub fn run(args: Args) -> Result<Exit> {
    let repo = super::repo()?;
    if args.everywhere.everywhere && !args.remove {
        return Err(
            git_fact::Error::new("--everywhere goes only with --remove").with_help("leave it out")
        );
    }
    let cites = args.citing.cites(repo, &args.docs, args.key)?;
    let (name, note) = (args.name.as_str(), args.note.text.as_deref());
    let docs: Vec<Str> = cites.iter().map(|cite| cite.doc.clone()).collect();
    let done = if args.remove {
        record::uncite(repo, name, &cites, &args.everywhere.reason(&args.note))?
    } else if args.confirm {
        record::confirm(repo, name, &docs, note)?
    } else {
        record::cite(repo, name, &cites, note)?
    };
    written::print(&done)?;
    if done.entries.is_empty() && done.edits.is_empty() {
        output::line("nothing to change: the citations are there already")?;
    }
    Ok(Exit::Clean)
}
