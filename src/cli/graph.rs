use std::collections::BTreeMap;

use git_fact::Result;
use git_fact::command::Command;
use git_fact::query::graph::{Graph, Node, Standing, graph};
use git_fact::text::brief;
use git_fact::workspace::Purpose;

use super::flags::Where;
use super::{Exit, output};

/// Draw source → fact → document, with the stale paths marked
#[derive(clap::Args)]
pub struct Args {
    /// Only these facts, and those that they depend on
    #[arg(value_name = "NAME")]
    names: Vec<String>,
    /// Mermaid renders on GitHub and GitLab; DOT is for Graphviz
    #[arg(long, value_enum, default_value = "mermaid")]
    format: Format,
    #[command(flatten)]
    place: Where,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Mermaid,
    Dot,
}

const RED: &str = "#d1242f";

pub fn run(args: Args) -> Result<Exit> {
    let workspace = super::workspace(Purpose::Verdict)?;
    let repo = &workspace.repo;
    let request = args.place.request(repo, repo.current(), args.names)?;
    let graph = graph(workspace, &request)?;
    if graph.nodes.is_empty() {
        output::note(format_args!(
            "no facts to draw; `{}` proposes some",
            Command::Scan
        ));
    }
    output::raw(match args.format {
        Format::Mermaid => mermaid(&graph),
        Format::Dot => dot(&graph),
    })?;
    Ok(Exit::Clean)
}

/// Nodes go by number, so that nobody's text is ever an identifier.
fn numbers(graph: &Graph) -> BTreeMap<&Node, usize> {
    graph.nodes.keys().zip(0..).collect()
}

/// Stale is said in words too, for readers who do not see the colour.
fn label(node: &Node, standing: &Standing) -> String {
    let (Node::Source(name) | Node::Fact(name) | Node::Document(name)) = node;
    let value = standing
        .value
        .as_ref()
        .map(|value| format!(" = {}", brief(value)));
    let is_source = matches!(node, Node::Source(_));
    let note = if standing.stale && !is_source {
        " (stale)"
    } else {
        ""
    };
    format!("{}{}{note}", brief(name), value.unwrap_or_default())
}

fn mermaid(graph: &Graph) -> String {
    // Mermaid reads HTML, Markdown, `fa:` icons and `%%` directives inside quotes.
    let escaped = |text: &str| -> String {
        let each = text.chars().map(|c| match c {
            _ if c.is_alphanumeric() || " .,-/=()".contains(c) => c.to_string(),
            _ => format!("#{};", u32::from(c)),
        });
        each.collect()
    };
    let numbers = numbers(graph);
    let mut text = String::from("flowchart LR\n");
    for (node, standing) in &graph.nodes {
        let (open, close) = match node {
            Node::Source(_) => ("[(", ")]"),
            Node::Fact(_) => ("([", "])"),
            Node::Document(_) => ("[", "]"),
        };
        let class = if standing.stale { ":::stale" } else { "" };
        let label = escaped(&label(node, standing));
        text += &format!("  n{}{open}\"{label}\"{close}{class}\n", numbers[node]);
    }
    let mut stale = Vec::new();
    for (at, ((from, to), edge)) in graph.edges.iter().enumerate() {
        let label = edge
            .label
            .as_ref()
            .map(|label| format!("|\"{}\"|", escaped(&brief(label))));
        let arrow = if edge.stale { "==>" } else { "-->" };
        text += &format!(
            "  n{} {arrow}{} n{}\n",
            numbers[from],
            label.unwrap_or_default(),
            numbers[to]
        );
        stale.extend(edge.stale.then(|| at.to_string()));
    }
    if graph.nodes.values().any(|standing| standing.stale) {
        text += &format!("  classDef stale stroke:{RED},stroke-width:3px\n");
    }
    if !stale.is_empty() {
        text += &format!("  linkStyle {} stroke:{RED}\n", stale.join(","));
    }
    text
}

fn dot(graph: &Graph) -> String {
    // Graphviz reads entities in labels, as well as `\N` and the like.
    let escaped = |text: &str| {
        text.replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
    };
    let style = |stale: bool| {
        if stale {
            format!(", color=\"{RED}\", penwidth=3")
        } else {
            String::new()
        }
    };
    let numbers = numbers(graph);
    let mut text = String::from("digraph facts {\n  rankdir=LR;\n");
    for (node, standing) in &graph.nodes {
        let shape = match node {
            Node::Source(_) => "cylinder",
            Node::Fact(_) => "ellipse",
            Node::Document(_) => "note",
        };
        let (label, style) = (escaped(&label(node, standing)), style(standing.stale));
        text += &format!(
            "  n{} [label=\"{label}\", shape={shape}{style}];\n",
            numbers[node]
        );
    }
    for ((from, to), edge) in &graph.edges {
        let label = escaped(&brief(edge.label.as_deref().unwrap_or_default()));
        text += &format!(
            "  n{} -> n{} [label=\"{label}\"{}];\n",
            numbers[from],
            numbers[to],
            style(edge.stale)
        );
    }
    text + "}\n"
}
