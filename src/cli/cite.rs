use git_fact::marker::Placement;
use git_fact::record::{self, Cite};
use git_fact::{Result, Str};

use super::flags::{Everywhere, Note};
use super::{Exit, output, written};

/// Mark where a document quotes a fact
///
/// Accepts a marker that is there, or wraps the value's one occurrence without changing how the page
/// renders. With none or several, it shows what to type.
#[derive(clap::Args)]
pub struct Args {
    /// The fact
    name: String,
    /// The documents, each perhaps with the line to mark
    #[arg(value_name = "DOC[:LINE]", required = true)]
    docs: Vec<String>,
    /// Wrap every occurrence
    #[arg(long, conflicts_with_all = ["open", "action"])]
    all: bool,
    /// Add an open marker, for prose that rests on the fact without spelling it
    #[arg(long, conflicts_with_all = ["replace", "action"])]
    open: bool,
    /// The document is out of date and says OLD: wrap that, and write the value in its place
    #[arg(
        long,
        value_name = "OLD",
        allow_hyphen_values = true,
        conflicts_with = "action"
    )]
    replace: Option<String>,
    /// You have read the prose against the value: stamp its open markers
    #[arg(long, group = "action")]
    confirm: bool,
    /// End the citation, and take the markers out
    #[arg(long, group = "action")]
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
    let mut cites = Vec::new();
    for typed in &args.docs {
        let with_line = typed
            .rsplit_once(':')
            .and_then(|(path, line)| Some((path, line.parse().ok()?)));
        let with_line = with_line.filter(|_| !std::path::Path::new(typed).exists());
        let (path, line) =
            with_line.map_or((typed.as_str(), None), |(path, line)| (path, Some(line)));
        let placement = Placement {
            line,
            all: args.all,
            open: args.open,
            replace: args.replace.as_deref(),
        };
        cites.push(Cite {
            doc: repo.stored_path(path)?,
            placement,
        });
    }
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
        output::line("nothing to change: the markers are there already")?;
    }
    Ok(Exit::Clean)
}
