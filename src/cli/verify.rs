use std::fs::OpenOptions;
use std::io::{IsTerminal, Write};

use git_fact::error::Context;
use git_fact::repo::Revision;
use git_fact::report::{github, gitlab, markdown, sarif, short, text};
use git_fact::text::{counted, visible};
use git_fact::workspace::Purpose;
use git_fact::{Result, query, verify};

use super::flags::Where;
use super::{Exit, output};

/// Check the facts against HEAD
///
/// Deterministic, and changes nothing: no network, no command run, no identity needed.
#[derive(clap::Args)]
pub struct Args {
    /// The facts [default: all, and every marker]
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    #[command(flatten)]
    place: Where,
    /// Fail only on what was introduced since the merge base with REV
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
    let workspace = super::workspace(Purpose::Verdict)?;
    let repo = &workspace.repo;
    let mut request = args.place.request(repo, Revision::Head, args.names)?;
    request.bases.extend(
        args.base
            .map(|base| repo.base_of(request.revision, &base))
            .transpose()?,
    );
    let report = Box::leak(Box::new(verify::verify(workspace, &request)?));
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
        }
    }
    Ok(Exit::failing_if(report.fails(args.strict)))
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// The Markdown report. In a forge's CI, its places link to their lines.
fn comment(report: &verify::Report, strict: bool) -> String {
    let github = variable("GITHUB_SERVER_URL").zip(variable("GITHUB_REPOSITORY"));
    let github = github.map(|(server, repository)| format!("{server}/{repository}/blob"));
    let files = github.or_else(|| Some(variable("CI_PROJECT_URL")? + "/-/blob"));
    markdown::render(report, strict, files.as_deref())
}
