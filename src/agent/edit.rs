//! What a call would make of a file, as far as its input tells.

use std::fs::Metadata;
use std::path::Path;

use crate::text::FILE_LIMIT;

/// Patches of this form are what Codex and Copilot edit with.
const PATCH_START: &str = "*** Begin Patch";

#[derive(Debug, Clone, PartialEq)]
pub enum FileEdit {
    Whole(String),
    Replace(Vec<Replacement>),
    Unknown,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Replacement {
    pub old: String,
    pub new: String,
    pub everywhere: bool,
}

impl FileEdit {
    /// `None` where it cannot be told.
    pub fn applied_to(&self, before: &str) -> Option<String> {
        let replacements = match self {
            Self::Whole(text) => return Some(text.clone()),
            Self::Unknown => return None,
            Self::Replace(all) => all,
        };
        // Agents write LF whatever the file has.
        let with_lf = |text: &str| text.replace("\r\n", "\n");
        let mut text = with_lf(before);
        for it in replacements {
            let old = with_lf(&it.old);
            let count = text.matches(&old).count();
            if old.is_empty() || count == 0 || count > 1 && !it.everywhere {
                return None;
            }
            text = text.replace(&old, &with_lf(&it.new));
        }
        if before.contains("\r\n") {
            text = text.replace('\n', "\r\n");
        }
        Some(text)
    }
}

/// Empty for what is no file, or too large to parse.
pub fn content(file: &Path) -> Vec<u8> {
    let is_small = |it: Metadata| it.is_file() && it.len() <= FILE_LIMIT as u64;
    let bytes = (file.metadata().is_ok_and(is_small)).then(|| std::fs::read(file));
    bytes.and_then(Result::ok).unwrap_or_default()
}

/// Each file that `text` changes, if it is a patch.
pub fn patched_files(text: &str) -> Option<Vec<(String, FileEdit)>> {
    let mut files: Vec<(String, FileEdit)> = Vec::new();
    for line in text.trim_start().strip_prefix(PATCH_START)?.lines() {
        let heading = line.strip_prefix("*** ").and_then(|it| it.split_once(": "));
        match (heading, files.last_mut()) {
            (Some((action, path)), last) => {
                if let ("Move to", Some((_, edit))) = (action, last) {
                    *edit = FileEdit::Unknown;
                }
                let edit = match action {
                    "Add File" => FileEdit::Whole(String::new()),
                    "Update File" => FileEdit::Replace(Vec::new()),
                    _ => FileEdit::Unknown,
                };
                files.push((path.trim().to_owned(), edit));
            }
            _ if line.starts_with("*** ") => {}
            (_, Some((_, FileEdit::Whole(text)))) => {
                text.extend([line.strip_prefix('+').unwrap_or(line), "\n"]);
            }
            (_, Some((_, FileEdit::Replace(hunks)))) => add_line(hunks, line),
            _ => {}
        }
    }
    Some(files)
}

fn add_line(hunks: &mut Vec<Replacement>, line: &str) {
    let is_heading = line.starts_with("@@");
    if hunks
        .last()
        .is_none_or(|hunk| is_heading && *hunk != Replacement::default())
    {
        hunks.push(Replacement::default());
    }
    let Some(hunk) = hunks.last_mut().filter(|_| !is_heading) else {
        return;
    };
    let text = line.strip_prefix([' ', '+', '-']).unwrap_or(line);
    if !line.starts_with('+') {
        hunk.old.extend([text, "\n"]);
    }
    if !line.starts_with('-') {
        hunk.new.extend([text, "\n"]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_patch_gives_each_file_as_it_would_be() {
        let patch = "*** Begin Patch\n*** Update File: a\n@@ class A\n@@ def b\n x\n-y\n+z\n@@\n-w\n\
                     *** Add File: b\n+new\n*** Update File: c\n*** Move to: d\n@@\n-x\n\
                     *** Delete File: e\n*** End Patch\n";
        let files = patched_files(patch).unwrap();
        let after = files
            .iter()
            .map(|(path, edit)| (path.as_str(), edit.applied_to("x\r\ny\r\nw\r\n")));
        assert_eq!(
            Vec::from_iter(after),
            [
                ("a", Some("x\r\nz\r\n".to_owned())),
                ("b", Some("new\n".to_owned())),
                ("c", None),
                ("d", None),
                ("e", None)
            ]
        );
        assert_eq!(files[0].1.applied_to("x\ny\nx\ny\nw\n"), None);
        assert_eq!(patched_files("ls"), None);
    }
}
