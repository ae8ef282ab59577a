use git_fact::Result;
use git_fact::query::{self, Described, Filter};
use git_fact::report::text;
use git_fact::text::{brief, visible};
use git_fact::workspace::Purpose;

use super::flags::Where;
use super::output::{FAINT, STRONG};
use super::{Exit, list, output};

/// Show one fact in full: its value, source, citations and findings
#[derive(clap::Args)]
pub struct Args {
    /// The fact
    name: String,
    #[command(flatten)]
    place: Where,
    /// Print JSON: a list, with an item for each context
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Exit> {
    let workspace = super::workspace(Purpose::Verdict)?;
    let repo = &workspace.repo;
    let request = args.place.request(repo, repo.current(), vec![args.name])?;
    let facts = query::describe(
        workspace,
        &request,
        &Filter {
            retired: true,
            ..Filter::default()
        },
    )?;
    if args.json {
        return output::json(&facts).map(|()| Exit::Clean);
    }
    let shown: Vec<_> = facts
        .iter()
        .map(|fact| {
            fields(fact) + &text::findings(repo, &fact.findings, output::stdout_has_color())
        })
        .collect();
    output::print(shown.join("\n"))?;
    Ok(Exit::Clean)
}

fn fields(fact: &Described) -> String {
    let mut text = format!(
        "{STRONG}{}{STRONG:#}  {}\n",
        fact.standing.id,
        list::status(fact, 0)
    );
    let mut field = |name: &str, value: Option<&str>| {
        for (number, line) in value.iter().flat_map(|value| value.lines()).enumerate() {
            text += &format!(
                "  {FAINT}{:11}{FAINT:#}{}\n",
                if number == 0 { name } else { "" },
                visible(line)
            );
        }
    };
    field("value", Some(&fact.standing.value));
    field(
        "basis",
        Some(&format!(
            "{}{}",
            fact.standing.basis.word(),
            if fact.estimate { ", an estimate" } else { "" }
        )),
    );
    field("source", Some(&fact.source));
    field("method", fact.method.as_deref());
    field("command", fact.run.as_deref());
    field("database", fact.target.as_deref());
    field("verified", Some(&fact.verified_at.to_string()));
    field(
        "fresh",
        fact.fresh_through
            .zip(fact.ttl_days)
            .map(|(last, days)| format!("through {last} ({days}d)"))
            .as_deref(),
    );
    field("by", Some(&fact.by));
    field("note", fact.note.as_deref());
    field("retired", fact.retired.as_deref());
    field(
        "inputs",
        Some(
            &fact
                .inputs
                .iter()
                .map(|(name, value)| format!("{name} = {}\n", brief(value)))
                .collect::<String>(),
        ),
    );
    field(
        "cited in",
        Some(
            &fact
                .cited_in
                .iter()
                .map(|place| format!("{place}\n"))
                .collect::<String>(),
        ),
    );
    field("entry", Some(&fact.entry));
    text
}
