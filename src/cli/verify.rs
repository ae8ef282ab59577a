use std::fs::OpenOptions;
use std::io::{IsTerminal, Write};

use git_fact::command::Command;
use git_fact::error::Context;
use git_fact::repo::Revision;
use git_fact::report::{github, gitlab, markdown, sarif, short, text};
use git_fact::text::{counted, visible};
use git_fact::workspace::{self, Purpose, Workspace};
use git_fact::{Result, query, verify};

use super::flags::Where;
use super::{Exit, output, variable};

/// Check the facts; with --base, also find the text that a change has made stale
///
/// It looks at HEAD unless told otherwise. It changes nothing,
/// runs no fact's command, and needs no network and no git identity.
#[derive(clap::Args)]
pub struct Args {
    /// The facts [default: all, and every marker]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    place: Where,
    /// Fail only on what is new since the merge base with REV, and also check text that cites no fact
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// Fail on warnings too
    #[arg(long)]
    strict: bool,
    /// How to print the report
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// The same as --format json
    #[arg(long, conflicts_with = "format")]
    json: bool,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For people
    Text,
    /// path:line:column: message, for editors
    Short,
    /// For scripts
    Json,
    /// GitHub Actions annotations, and the Markdown report as the step's summary
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// A GitLab Code Quality report
    Gitlab,
    /// One comment for a pull request
    Markdown,
}

pub fn run(args: Args) -> Result<Exit> {
    // What a change leaves behind in unbound text needs no ledger.
    let is_unfetched = args.base.is_some() && workspace::is_unfetched(super::repo()?)?;
    let workspace = match is_unfetched {
        true => Box::leak(Workspace::open(super::repo()?, Purpose::Advice)?.into()),
        false => super::workspace(Purpose::Verdict)?,
    };
    let repo = &workspace.repo;
    let mut request = args.place.request(repo, Revision::Head, args.names)?;
    request.is_last = true;
    let base = args.base.map(|base| repo.base_of(request.revision, &base));
    let mut report = base.transpose().and_then(|base| {
        request.bases.extend(base);
        verify::verify(workspace, &request)
    });
    if is_unfetched {
        let found = report.ok().map(verify::Report::without_the_ledger);
        report = found
            .filter(|it| !it.findings.is_empty())
            .ok_or_else(workspace::unfetched);
    }
    let report = Box::leak(Box::new(report?));
    report.notices.iter().for_each(output::note);
    match if args.json { Format::Json } else { args.format } {
        Format::Json => output::json(report)?,
        Format::Short => output::raw(short::render(repo, report, args.strict))?,
        Format::Sarif => output::json(&sarif::render(report, args.strict))?,
        Format::Gitlab => output::json(&gitlab::render(report, args.strict))?,
        Format::Markdown => output::raw(comment(report, args.strict))?,
        Format::Github => {
            output::raw(github::render(report, args.strict))?;
            if let Some(path) = variable("GITHUB_STEP_SUMMARY") {
                let file = OpenOptions::new().append(true).create(true).open(&path);
                file.and_then(|mut file| file.write_all(comment(report, args.strict).as_bytes()))
                    .context(|| format!("cannot write the step summary to {}", visible(&path)))?;
            }
        }
        Format::Text => {
            output::print(text::body(repo, report, output::stdout_has_color()))?;
            let mut summary = text::summary(report);
            if request.revision == Revision::Head
                && !repo.is_bare()
                && std::io::stdout().is_terminal()
            {
                summary += &match &query::uncommitted(workspace)?[..] {
                    [] => String::new(),
                    [only] => format!(
                        " ({} has uncommitted changes: try --worktree)",
                        visible(only)
                    ),
                    many => format!(
                        " ({} have uncommitted changes: try --worktree)",
                        counted(many.len(), "watched file")
                    ),
                };
            }
            output::line(summary)?;
            if report.summary.facts == 0 && report.base.is_none() && report.findings.is_empty() {
                output::note(format_args!(
                    "without --base, only facts are checked; `{}` looks for stale text",
                    Command::Scan
                ));
            }
        }
    }
    if is_unfetched {
        return Err(workspace::unfetched());
    }
    Ok(Exit::failing_if(report.fails(args.strict)))
}

/// The Markdown report. In a forge's CI, its places link to their lines.
fn comment(report: &verify::Report, strict: bool) -> String {
    let github = variable("GITHUB_SERVER_URL").zip(variable("GITHUB_REPOSITORY"));
    let github = github.map(|(server, repository)| format!("{server}/{repository}/blob"));
    let files = github.or_else(|| Some(variable("CI_PROJECT_URL")? + "/-/blob"));
    markdown::render(report, strict, files.as_deref())
}
