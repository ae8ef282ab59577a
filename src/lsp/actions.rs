//! Code actions: a finding's edit, and binding the figure under the cursor.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::file::OpenFile;
use super::protocol::{DocumentParams, Lines, TextEdit, difference};
use crate::drift::propose::{Lead, Leads, Options};
use crate::marker::{Citing, Figure, Placement, Site};
use crate::record::{self, Cite, Runner, Spec};
use crate::repo::{Repo, Revision};
use crate::select::Selector;
use crate::text::{Text, brief};
use crate::{Result, Str, query};

pub const BIND: &str = "git-fact.bind";
/// The protocol's `triggerKind` for a request that the user did not make.
const ASKED_BY_EDITOR: u8 = 2;

/// The argument of [`BIND`]: what a binding adds to the ledger. It has no room for a command to run.
#[derive(Debug, Serialize, Deserialize)]
pub struct Binding {
    name: String,
    /// The file and the selector of a fact that is new.
    source: Option<(Str, Selector)>,
    /// The document and the line of a citation that can have no marker.
    unmarked: Option<(Str, u32)>,
}

/// `buffer` is the editor's own text.
pub fn actions(file: &OpenFile, params: &DocumentParams, buffer: &str) -> Result<Value> {
    let (buffer, mut actions) = (Lines::new(buffer.to_owned()), Vec::new());
    let in_file =
        |edit: &TextEdit| json!({ "changes": { params.text_document.uri.as_str(): [edit] } });
    // A filter of git's may have changed the text that the edit was worked out on.
    let fits = |edit: &&TextEdit| file.lines.agrees(&buffer, edit.range);
    for mark in file
        .marks()?
        .iter()
        .filter(|it| it.diagnostic.range.touches(params.range))
    {
        actions.extend(mark.edits.iter().filter(fits).map(|edit| {
            json!({
                "title": format!("Change to {}", brief(&edit.new_text)),
                "kind": "quickfix",
                "isPreferred": true,
                "diagnostics": [mark.diagnostic],
                "edit": in_file(edit),
            })
        }));
    }
    // `scan` reads history, so it runs only when the user asks, and on a line with a figure.
    let line = &file.lines.text[file.lines.line(params.range.start.line)];
    if params.context.trigger_kind != Some(ASKED_BY_EDITOR)
        && line.contains(|c: char| c.is_ascii_digit())
        && file.citation_at(params.range.start).is_none()
    {
        let Leads {
            copies, proposals, ..
        } = leads(file)?;
        let site = record::site_of(file.focus.view.snapshot, &OnceCell::new(), file.path)?;
        let saved = std::fs::read(file.focus.view.repo.on_disk(file.path)?).unwrap_or_default();
        let is_saved = Text::decode(&saved).text.lines().eq(buffer.text.lines());
        for lead in copies.iter().chain(&proposals) {
            let Some((edit, binding)) = binding(file, params, lead, site) else {
                continue;
            };
            // A citation without a marker is made from the file on disk.
            if !edit.as_ref().map_or(is_saved, |edit| fits(&edit)) {
                continue;
            }
            let mut title = format!("Bind {} to the fact {}", brief(&lead.value), lead.id);
            title.extend(
                binding
                    .source
                    .iter()
                    .map(|(file, selector)| format!(", read from {} {selector}", brief(file))),
            );
            let mut action = json!({ "title": title, "kind": "refactor.rewrite" });
            if let Some(edit) = &edit {
                action["edit"] = in_file(edit);
            }
            if binding.source.is_some() || binding.unmarked.is_some() {
                action["command"] =
                    json!({ "title": "Record it", "command": BIND, "arguments": [binding] });
            }
            actions.push(action);
        }
    }
    Ok(actions.into())
}

fn leads(file: &OpenFile) -> Result<Leads> {
    let options = Options {
        limit: usize::MAX,
        write: false,
    };
    Ok(query::scan::scan(&file.analysis.workspace, Revision::Worktree, &options)?.leads)
}

/// How to cite the figure at the cursor, if that is one of the quotes of `lead`: the edit that puts
/// a marker around it, where a marker does no harm, and what the ledger needs.
fn binding(
    file: &OpenFile,
    params: &DocumentParams,
    lead: &Lead,
    site: Site,
) -> Option<(Option<TextEdit>, Binding)> {
    let (text, index) = (&file.lines.text, params.range.start.line);
    let (line, bytes) = (index.saturating_add(1), file.lines.line(index));
    let mut quotes = lead.quotes.iter();
    let quote =
        quotes.find(|it| it.path == file.path && it.line == line && it.citable && !it.outdated)?;
    let mut starts = text[bytes.clone()]
        .match_indices(&quote.text)
        .map(|(at, _)| bytes.start + at);
    starts.find(|start| {
        file.lines
            .region(*start..start + quote.text.len())
            .touches(params.range)
    })?;
    let placement = Placement {
        line: Some(line),
        ..Placement::default()
    };
    let citing = Citing::new(
        file.path,
        text,
        &lead.id,
        Figure::new(&lead.value),
        &placement,
    );
    let cited = Citing { site, ..citing }.cite().ok()?;
    let (old, new) = difference(text, &cited.text);
    let edit = (!new.is_empty()).then(|| TextEdit {
        range: file.lines.region(old),
        new_text: cited.text[new].to_owned(),
    });
    let binding = Binding {
        name: lead.id.clone(),
        source: lead
            .origin
            .as_ref()
            .map(|it| (it.source.clone(), it.selector.clone())),
        unmarked: edit.is_none().then(|| (file.path.into(), line)),
    };
    Some((edit, binding))
}

pub fn bind(
    repo: &Repo,
    Binding {
        name,
        source,
        unmarked,
    }: Binding,
) -> Result<()> {
    let repo = &repo.reopen()?;
    if let Some((file, selector)) = source {
        let spec = Spec {
            source: Some(repo.typed_path(&file)),
            selector: Some(Some(selector)),
            ..Spec::default()
        };
        record::add(
            repo,
            &name,
            &spec,
            &Runner::new(record::DEFAULT_TIMEOUT, &|_, _| false),
        )?;
    }
    if let Some((doc, line)) = unmarked {
        let placement = Placement {
            line: Some(line),
            no_marker: true,
            ..Placement::default()
        };
        record::cite(repo, &name, &[Cite { doc, placement }], None)?;
    }
    Ok(())
}
