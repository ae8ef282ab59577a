//! Hover, definition, references, code lenses and completion.

use serde_json::{Value, json};

use super::file::{OpenFile, lines_of};
use super::protocol::{DocumentParams, Location, Region, uri_of};
use crate::Result;
use crate::text::{brief, counted};
use crate::verify::Checked;

/// The editor asks again as the name grows.
const MOST_COMPLETIONS: usize = 200;
/// The protocol's kind of completion that a fact is listed as.
const CONSTANT: u8 = 21;

/// In plain text, so that nothing in the ledger can become a link or an image.
pub fn hover(file: &OpenFile, params: &DocumentParams) -> Result<Value> {
    let described: Vec<_> = file
        .facts_at(params.position)?
        .into_iter()
        .map(describe)
        .collect();
    let contents = json!({ "kind": "plaintext", "value": described.join("\n\n") });
    Ok(if described.is_empty() {
        Value::Null
    } else {
        json!({ "contents": contents })
    })
}

fn describe(fact: &Checked) -> String {
    let claim = fact.claim;
    let status = if fact.retired.is_some() {
        "retired"
    } else {
        fact.status.word()
    };
    let method = claim.basis.run().or(claim.method.as_ref());
    let lines = [
        Some(format!(
            "{} = {} ({status})",
            fact.name(),
            brief(&fact.value)
        )),
        fact.current()
            .map(|now| format!("The source now says {}", brief(now))),
        Some(format!("Source: {}", brief(&fact.source().to_string()))),
        Some(match method {
            Some(method) => format!("Method: {}, {}", claim.basis.kind().word(), brief(method)),
            None => format!("Method: {}", claim.basis.kind().word()),
        }),
        Some(format!(
            "Verified by {} on {}",
            brief(claim.entry.author()),
            claim.verified_on()
        )),
        Some(
            fact.fresh_through()
                .map_or("Does not expire".into(), |last| {
                    format!("Good through {last}")
                }),
        ),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

pub fn definition(file: &OpenFile, params: &DocumentParams) -> Result<Value> {
    let source = file
        .citation_at(params.position)
        .map(|(fact, _)| file.source_of(fact));
    Ok(json!(source.transpose()?))
}

pub fn references(file: &OpenFile, params: &DocumentParams) -> Result<Value> {
    let (repo, mut places) = (file.focus.view.repo, Vec::new());
    for fact in file.facts_at(params.position)? {
        if params.context.include_declaration {
            places.extend(file.source_of(fact)?);
        }
        for of_doc in fact.cited.chunk_by(|one, two| one.doc.path == two.doc.path) {
            let doc = of_doc[0].doc;
            let (uri, lines) = (uri_of(&repo.on_disk(&doc.path)?), lines_of(repo, doc.blob)?);
            places.extend(of_doc.iter().map(|it| Location {
                uri: uri.clone(),
                range: lines.region(it.marker.range.clone()),
            }));
        }
    }
    Ok(json!(places))
}

pub fn lenses(file: &OpenFile, _: &DocumentParams) -> Result<Value> {
    let lenses = file.sources()?.into_iter().map(|(fact, region)| {
        let documents = fact
            .cited
            .chunk_by(|one, two| one.doc.path == two.doc.path)
            .count();
        let title = format!(
            "{}: quoted in {}",
            fact.name(),
            counted(documents, "document")
        );
        let range = Region {
            end: region.start,
            ..region
        };
        // No command is common to all editors, so it is only a label.
        json!({ "range": range, "command": { "title": title, "command": "" } })
    });
    Ok(lenses.collect())
}

pub fn completions(file: &OpenFile, params: &DocumentParams) -> Result<Value> {
    let (lines, offset) = (&file.lines, file.lines.offset(params.position));
    let before = &lines.text[lines.line(params.position.line).start..offset];
    let is_of_name = |c: char| c.is_alphanumeric() || "._-/@".contains(c);
    // The word has to open a comment, as in a marker.
    let opens_comment = |start: &str| {
        start
            .trim_end()
            .ends_with(|c: char| c.is_ascii_punctuation())
    };
    let typed = before
        .rsplit_once("fact:")
        .filter(|(start, typed)| opens_comment(start) && typed.chars().all(is_of_name));
    let Some((_, typed)) = typed else {
        return Ok(Value::Null);
    };
    let (range, wanted) = (
        lines.region(offset - typed.len()..offset),
        typed.to_lowercase(),
    );
    let ledger = &file.analysis.workspace.ledger;
    let names = (ledger.names().into_iter()).filter(|name| name.to_lowercase().contains(&wanted));
    let facts = names.filter_map(|name| ledger.fact(name));
    let facts = facts.filter(|fact| !fact.was_retired_last());
    let items = facts.take(MOST_COMPLETIONS).map(|fact| {
        json!({
            "label": fact.name(),
            "kind": CONSTANT,
            "detail": brief(&fact.latest().value),
            "textEdit": { "range": range, "newText": fact.name() },
        })
    });
    let items: Vec<_> = items.collect();
    Ok(json!({ "isIncomplete": items.len() == MOST_COMPLETIONS, "items": items }))
}
