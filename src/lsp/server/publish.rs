//! Sends diagnostics, and takes back those that no longer hold.

use std::collections::BTreeMap;

use serde_json::json;

use super::{Buffer, Current, Server};
use crate::lsp::file;
use crate::lsp::protocol::{Diagnostic, uri_of};
use crate::{Result, Str};

/// Of the files that are not open, so many get their diagnostics.
const MOST_CLOSED_FILES: usize = 200;

impl Server<'_> {
    /// They are sent even if they are the same, since after an edit the editor has moved the old ones.
    pub(super) fn publish_open(&mut self, path: &str, current: &Result<Current>) -> Result<()> {
        let marks = self.with_file(path, current, |file| file.marks());
        let diagnostics = marks.map_or_else(
            |error| vec![file::failure(&error)],
            |marks| marks.into_iter().map(|mark| mark.diagnostic).collect(),
        );
        let Buffer { uri, version, .. } = &self.buffers[path];
        self.publish(uri.clone(), *version, diagnostics)
    }

    fn publish(
        &mut self,
        uri: String,
        version: Option<i64>,
        diagnostics: Vec<Diagnostic>,
    ) -> Result<()> {
        let mut params = json!({ "uri": uri, "diagnostics": diagnostics });
        if let Some(version) = version {
            params["version"] = version.into();
        }
        if diagnostics.is_empty() {
            self.published.remove(&uri);
        } else {
            self.published.insert(uri, diagnostics);
        }
        self.client
            .notify("textDocument/publishDiagnostics", params)
    }

    pub(super) fn publish_all(&mut self, current: &Result<Current>) -> Result<()> {
        let open: Vec<Str> = self.buffers.keys().cloned().collect();
        open.iter().for_each(|path| self.lay_over(path, current));
        let mut closed: BTreeMap<String, Vec<Diagnostic>> = BTreeMap::new();
        let is_closed = |uri: &&String| self.open_path(uri).is_none();
        closed.extend(
            self.published
                .keys()
                .filter(is_closed)
                .map(|uri| (uri.clone(), Vec::new())),
        );
        if let Ok(Current { analysis, snapshot }) = current {
            let files = analysis
                .findings
                .iter()
                .filter(|(path, _)| !self.buffers.contains_key(*path));
            for (path, findings) in files.take(MOST_CLOSED_FILES) {
                // A directory or a deleted file cannot be opened, and the documents that quote it show its findings.
                if let (Ok(lines), Ok(file)) =
                    (file::lines_at(snapshot, path), self.repo.on_disk(path))
                    && file.is_file()
                {
                    closed.insert(
                        uri_of(&file),
                        file::closed_diagnostics(findings, path, &lines),
                    );
                }
            }
            for notice in &analysis.notices {
                if self.notices_shown.insert(notice.clone()) {
                    self.client.notify(
                        "window/showMessage",
                        json!({ "type": 2, "message": format!("git fact: {notice}") }),
                    )?;
                }
            }
        }
        // These first: an editor may take two spellings of a URI for one file that has just been opened.
        for (uri, diagnostics) in closed {
            if self.published.get(&uri).map_or(&[][..], Vec::as_slice) != diagnostics {
                self.publish(uri, None, diagnostics)?;
            }
        }
        open.iter()
            .try_for_each(|path| self.publish_open(path, current))
    }
}
