//! `graph`: what each fact rests on and which documents repeat it.

use std::collections::{BTreeMap, BTreeSet};

use crate::Result;
use crate::ledger::Source;
use crate::verify::{self, Checked, Finding, Request, Rule, Severity, Status, Verifier};
use crate::workspace::Workspace;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Node {
    /// A path, a glob or an external label.
    Source(String),
    Fact(String),
    Document(String),
}

#[derive(Debug, Default)]
pub struct Standing {
    /// Only a fact has one.
    pub value: Option<String>,
    pub stale: bool,
}

#[derive(Debug, Default)]
pub struct Edge {
    /// The selector, between a source and a fact.
    pub label: Option<String>,
    pub stale: bool,
}

#[derive(Debug, Default)]
pub struct Graph {
    pub nodes: BTreeMap<Node, Standing>,
    pub edges: BTreeMap<(Node, Node), Edge>,
}

/// The graph of the facts asked for, and of all that they depend on.
pub fn graph(workspace: &Workspace, request: &Request) -> Result<Graph> {
    verify::checking(workspace, request, |verifier| {
        let mut graph = Graph::default();
        let mut pending = verifier.live(&verifier.view.ledger.select(&request.names)?)?;
        pending.retain(|checked| checked.status != Status::Elsewhere);
        let mut seen = BTreeSet::new();
        while let Some(checked) = pending.pop() {
            if seen.insert(checked.name()) {
                pending.extend(graph.add(verifier, checked)?);
            }
        }
        Ok(graph)
    })
}

impl Graph {
    /// Adds one fact with its edges, and gives its inputs.
    fn add<'c, 'a>(
        &mut self,
        verifier: &'c Verifier<'a>,
        checked: &Checked<'a>,
    ) -> Result<Vec<&'c Checked<'a>>> {
        let (fact, stale) = (
            Node::Fact(checked.name().into()),
            checked.status == Status::Stale,
        );
        self.nodes.insert(
            fact.clone(),
            Standing {
                value: Some(checked.value.to_string()),
                stale,
            },
        );

        let findings: Vec<_> = checked
            .findings
            .iter()
            .filter(|it| it.severity != Severity::Waived)
            .collect();
        let is_about = |rules: &[Rule], finding: &Finding| rules.contains(&finding.rule());

        let at_source = [Rule::SourceMissing, Rule::SourceMoved, Rule::Expired];
        let moved = findings.iter().any(|finding| is_about(&at_source, finding));
        let sources: Vec<_> = match checked.source() {
            Source::Expression(_) => checked
                .claim
                .get()
                .basis
                .reads()
                .iter()
                .map(|watch| &watch.source)
                .collect(),
            own => vec![own],
        };
        for source in sources
            .into_iter()
            .filter(|source| !matches!(source, Source::Unknown | Source::Expression(_)))
        {
            let name = match source {
                Source::File { path, .. } => path.to_string(),
                other => other.to_string(),
            };
            let node = Node::Source(name);
            self.nodes.entry(node.clone()).or_default().stale |= moved;
            let label = source.selector().map(ToString::to_string);
            self.edges.insert(
                (node, fact.clone()),
                Edge {
                    label,
                    stale: moved,
                },
            );
        }

        let at_marker = [
            Rule::MarkerVanished,
            Rule::DocDisagrees,
            Rule::DocUnreviewed,
        ];
        let wrong = findings
            .iter()
            .filter(|finding| is_about(&at_marker, finding));
        let wrong = wrong.filter_map(|finding| Some((finding.path.as_deref()?, true)));
        for (path, stale) in checked
            .cited
            .iter()
            .map(|cited| (&*cited.doc.path, stale))
            .chain(wrong)
        {
            let node = Node::Document(path.into());
            self.nodes.entry(node.clone()).or_default().stale |= stale;
            self.edges.entry((fact.clone(), node)).or_default().stale |= stale;
        }

        let mut inputs = Vec::new();
        for (name, recorded) in &checked.claim.inputs {
            let Some(input) = verifier.view.ledger.fact(name) else {
                continue;
            };
            let input = verifier.of(input)?;
            let is_derived = matches!(checked.source(), Source::Expression(_));
            let has_changed = !is_derived && input.value != *recorded;
            let edge = Edge {
                label: None,
                stale: stale && (input.status == Status::Stale || has_changed),
            };
            self.edges
                .insert((Node::Fact(name.to_string()), fact.clone()), edge);
            inputs.push(input);
        }
        Ok(inputs)
    }
}
