//! Flags that several commands share.

use std::time::Duration;

use git_fact::command::{CiteFlag, Command};
use git_fact::marker::{self, Placement};
use git_fact::record::{self, Cite, Reason, Spec, ttl};
use git_fact::repo::{Repo, Revision};
use git_fact::select::Selector;
use git_fact::text::brief;
use git_fact::verify::Request;
use git_fact::{Error, Result, Str};

/// How a fact is declared.
#[derive(clap::Args)]
pub struct Declaration {
    /// Where the value comes from: a file, a directory, a quoted glob, or external:LABEL
    #[arg(long, short)]
    source: Option<String>,
    /// Compute the value from other facts and files, in place of a source
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true, conflicts_with_all = ["source", "selector", "run"])]
    expr: Option<String>,
    /// Watch one key: a.b[0].c, or a JSON Pointer
    #[arg(long, short, group = "selector")]
    key: Option<String>,
    /// Watch the first group of a regular expression
    #[arg(
        long,
        value_name = "REGEX",
        group = "selector",
        allow_hyphen_values = true
    )]
    pattern: Option<String>,
    /// Take the pattern's first match where matches disagree
    #[arg(long, requires = "pattern")]
    first: bool,
    /// Watch these lines, wherever in the file they move
    #[arg(long, value_name = "A-B", group = "selector")]
    lines: Option<String>,
    /// Watch a constant or a definition: NAME or Type.member
    #[arg(long, value_name = "NAME", group = "selector")]
    symbol: Option<String>,
    /// How the value was obtained, for people; never run. A typed VALUE without one gets a warning
    #[arg(long, value_name = "TEXT", conflicts_with = "run")]
    method: Option<String>,
    /// Measure the value with this shell command, at the root of the repository
    #[arg(long, value_name = "COMMAND")]
    run: Option<String>,
    /// How long it stays fresh: 90, 90d, 12w, 6mo, 1y, or none [external sources: 30d]
    #[arg(long, value_name = "DAYS")]
    ttl: Option<String>,
    /// A document that quotes the value, to be cited as `cite` does (repeatable)
    #[arg(long, value_name = "DOC[:LINE]")]
    used_in: Vec<String>,
    #[command(flatten)]
    citing: Citing,
    /// A fact that this figure was worked out from (repeatable)
    #[arg(long, value_name = "NAME")]
    depends_on: Vec<String>,
    /// Declare the value an estimate, so that a method known to be inexact is accepted
    #[arg(long)]
    estimate: bool,
    /// Record a true-or-false expression even though it is false now
    #[arg(long, requires = "expr")]
    force: bool,
    #[command(flatten)]
    pub timeout: Timeout,
    #[command(flatten)]
    note: Note,
}

impl Declaration {
    pub fn spec(&self, repo: &Repo, value: Option<String>) -> Result<Spec> {
        if value.is_some() && self.run.is_some() {
            return Err(Error::new("a value is either typed or measured")
                .with_help("leave out VALUE or --run"));
        }
        let selector = match (&self.key, &self.pattern, &self.lines, &self.symbol) {
            (Some(key), ..) => Some(Selector::Key(key.into())),
            (_, Some(regex), ..) => Some(Selector::Pattern {
                regex: regex.into(),
                first: self.first,
            }),
            (.., Some(lines), _) => Some(parse_lines(lines)?),
            (.., symbol) => symbol
                .as_ref()
                .map(|symbol| Selector::Symbol(symbol.into())),
        };
        let days = |typed: &String| {
            if typed == "none" {
                Ok(None)
            } else {
                ttl::parse(typed).map(Some)
            }
        };
        Ok(Spec {
            value,
            source: self.source.clone(),
            expr: self.expr.clone(),
            selector: selector.map(Some),
            ttl_days: self.ttl.as_ref().map(days).transpose()?,
            method: self.method.clone(),
            run: self.run.clone(),
            used_in: self.citing.cites(repo, &self.used_in, None)?,
            depends_on: (!self.depends_on.is_empty()).then(|| self.depends_on.clone()),
            estimate: self.estimate.then_some(true),
            reason: Reason::noting(self.note.text.as_deref()),
            force: self.force,
        })
    }
}

/// What to cite in a document, and how.
#[derive(clap::Args)]
#[group(id = "citing")]
pub struct Citing {
    /// Cite every occurrence
    #[arg(long, conflicts_with = "open")]
    all: bool,
    /// Add an open marker, for prose that depends on the fact without quoting its value
    #[arg(long, conflicts_with_all = ["replace", "no_marker", "template", "within"])]
    open: bool,
    /// The document is out of date and says OLD: cite that, and write the value in its place
    #[arg(long, value_name = "OLD", allow_hyphen_values = true)]
    replace: Option<Str>,
    /// Leave the document as it is, and find the value by the text around it
    #[arg(long)]
    no_marker: bool,
    /// Cite each place that this matches, now or later, as in 'widget:v{}'; DOC may be a quoted glob
    #[arg(
        long = "match",
        value_name = "TEMPLATE",
        allow_hyphen_values = true,
        conflicts_with = "replace"
    )]
    template: Option<Str>,
    /// The figure is rough, and may be this far from the value, as in 20%
    #[arg(long, value_name = "PERCENT")]
    within: Option<String>,
}

impl Citing {
    /// `docs` are as typed, each perhaps with a line.
    pub fn cites(&self, repo: &Repo, docs: &[String], key: Option<Str>) -> Result<Vec<Cite>> {
        let within = |typed: &String| {
            marker::percentage(typed).ok_or_else(|| {
                Error::new(format!(
                    "\"{}\" is not a percentage that --within accepts",
                    brief(typed)
                ))
                .with_help("write a percentage from 1% to 99%")
            })
        };
        let placement = Placement {
            line: None,
            all: self.all,
            open: self.open,
            replace: self.replace.clone(),
            no_marker: self.no_marker,
            template: self.template.clone(),
            key,
            within: self.within.as_ref().map(within).transpose()?,
        };
        if docs.is_empty() && placement != Placement::default() {
            return Err(Error::new("there is no document to cite the fact in")
                .with_help("add --used-in DOC"));
        }
        let cite = |typed: &String| {
            let (path, line) = with_line(typed);
            Ok(Cite {
                doc: repo.stored_path(path)?,
                placement: Placement {
                    line,
                    ..placement.clone()
                },
            })
        };
        docs.iter().map(cite).collect()
    }
}

fn with_line(typed: &str) -> (&str, Option<u32>) {
    let split = typed
        .rsplit_once(':')
        .and_then(|(path, line)| Some((path, Some(line.parse().ok()?))));
    split
        .filter(|_| !std::path::Path::new(typed).exists())
        .unwrap_or((typed, None))
}

/// A refused `add` or `edit` has written nothing, so each way out that is a `cite` becomes the
/// same command again, with that citation.
pub fn as_one_command(repo: &Repo, why: Error) -> Error {
    let typed: Vec<Str> = std::env::args_os()
        .skip(1)
        .map(|it| it.to_string_lossy().into())
        .collect();
    let mut ways = why.help().to_vec();
    for way in &mut ways {
        let Some(Command::CiteWith {
            doc,
            line,
            replace,
            flags,
            ..
        }) = way.command.clone()
        else {
            continue;
        };
        let place = match line {
            Some(line) => format!("{doc}:{line}"),
            None if flags.contains(&CiteFlag::Open) => format!("{doc}:LINE"),
            None => doc.to_string(),
        };
        let is_it = |typed: &str| {
            repo.stored_path(with_line(typed).0).ok() == repo.stored_path(doc.as_str()).ok()
        };
        let mut arguments = typed.clone();
        for at in 1..typed.len() {
            match typed[at].strip_prefix("--used-in=") {
                Some(given) if is_it(given) => arguments[at] = format!("--used-in={place}").into(),
                None if typed[at - 1] == "--used-in" && is_it(&typed[at]) => {
                    arguments[at] = place.as_str().into()
                }
                _ => {}
            }
        }
        let lacks = |flag: &Str| !typed.iter().any(|it| it.split('=').next() == Some(flag));
        let switches = [(CiteFlag::All, "--all"), (CiteFlag::Open, "--open")].into_iter();
        let switches = switches
            .filter(|(flag, _)| flags.contains(flag))
            .map(|(_, name)| Str::from(name));
        arguments.extend(switches.filter(lacks));
        arguments.extend(
            replace
                .filter(|_| lacks(&"--replace".into()))
                .into_iter()
                .flat_map(|old| ["--replace".into(), old]),
        );
        way.command = Some(Command::Again { arguments });
    }
    why.with_ways(ways)
}

fn parse_lines(typed: &str) -> Result<Selector> {
    let (start, end) = typed.split_once('-').unwrap_or((typed, typed));
    match (start.trim().parse(), end.trim().parse()) {
        (Ok(start @ 1..), Ok(end)) if start <= end => Ok(Selector::Lines { start, end }),
        _ => Err(
            Error::new(format!("\"{}\" is not a range of lines", brief(typed)))
                .with_help("write 12-20, or 12; the first line is 1"),
        ),
    }
}

#[derive(clap::Args)]
pub struct Note {
    /// The reason, which is kept in the ledger
    #[arg(id = "message", long, short, value_name = "NOTE")]
    pub text: Option<String>,
}

#[derive(clap::Args)]
pub struct Everywhere {
    /// Apply this on every branch at once, without waiting for a merge; say why with -m
    #[arg(long, requires = "message")]
    pub everywhere: bool,
}

impl Everywhere {
    pub fn reason(&self, note: &Note) -> Reason {
        Reason {
            note: note.text.clone(),
            everywhere: self.everywhere,
        }
    }
}

#[derive(clap::Args)]
pub struct Timeout {
    /// Kill a measuring command, and all that it started, after this long
    #[arg(long, value_name = "SECONDS", default_value_t = record::DEFAULT_TIMEOUT.as_secs())]
    timeout: u64,
}

impl Timeout {
    pub fn runner<'a>(&self, approver: record::Approver<'a>) -> record::Runner<'a> {
        record::Runner::new(Duration::from_secs(self.timeout), approver)
    }
}

/// Which files, and which day.
#[derive(clap::Args)]
pub struct Where {
    /// Look at this commit
    #[arg(long, group = "revision")]
    rev: Option<String>,
    /// Look at the index
    #[arg(long, group = "revision", visible_alias = "cached")]
    staged: bool,
    /// Look at the work tree
    #[arg(long, group = "revision")]
    worktree: bool,
    /// Check as if today were this date: YYYY-MM-DD
    #[arg(long, value_name = "DATE")]
    at: Option<String>,
}

impl Where {
    pub fn request(&self, repo: &Repo, default: Revision, names: Vec<String>) -> Result<Request> {
        let revision = match &self.rev {
            Some(rev) => Revision::Commit(repo.resolve(rev)?),
            None if self.staged => Revision::Staged,
            None if self.worktree => Revision::Worktree,
            None => default,
        };
        let mut request = Request {
            names,
            ..Request::new(revision)
        };
        if let Some(day) = &self.at {
            let malformed = |_| {
                Error::new(format!("\"{}\" is not a date", brief(day)))
                    .with_help("write --at 2027-01-31")
            };
            request.today = day.parse().map_err(malformed)?;
        }
        Ok(request)
    }
}
