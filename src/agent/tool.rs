//! A tool's name and input, as the hook and the transcripts both spell them, read as a call.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use compact_str::CompactString;
use serde::de::{Deserializer, Visitor};
use serde_json::value::RawValue;

use super::edit::{self, FileEdit, Replacement};
use crate::policy::{Call, Input};

/// Values stay undecoded: most of the bytes are file contents that no rule looks at.
pub(super) type Arguments<'a> = BTreeMap<CompactString, &'a RawValue>;

/// Turns a path as the agent spelled it into the one that rules see.
pub(super) type Locate<'a> = &'a dyn Fn(&Path) -> String;

/// Rules know a tool by Claude Code's name for it, so that one policy holds for every agent.
const TOOL_NAMES: [(&str, &[&str]); 8] = [
    ("Bash", &["Shell", "bash", "run_shell_command"]),
    ("PowerShell", &["powershell"]),
    ("Read", &["view", "read_file"]),
    ("Write", &["create", "write_file"]),
    (
        "Edit",
        &[
            "edit",
            "str_replace_editor",
            "apply_patch",
            "replace",
            "StrReplace",
            "Delete",
        ],
    ),
    (
        "Grep",
        &["grep", "rg", "grep_search", "search_file_content"],
    ),
    ("Glob", &["glob"]),
    ("Agent", &["task"]),
];

/// A call with its paths as the agent spelled them, and what it would make of its file.
#[derive(Debug)]
pub struct ToolUse {
    pub call: Call,
    pub edit: FileEdit,
}

impl ToolUse {
    pub fn shell(line: String) -> Self {
        let call = Call {
            tool: "Bash".into(),
            input: Input::Shell(line),
        };
        Self {
            call,
            edit: FileEdit::Unknown,
        }
    }

    /// The call as rules see it, given what they call its path.
    pub fn located(&self, locate: Locate) -> Call {
        let mut call = self.call.clone();
        if let Input::Other {
            text,
            path: Some(path),
        } = &mut call.input
        {
            let located = locate(path.as_ref());
            if text == path {
                text.clone_from(&located);
            }
            *path = located;
        }
        call
    }
}

pub fn runs_shell(tool: &str) -> bool {
    matches!(tool, "Bash" | "PowerShell" | "Monitor")
}

pub(super) fn reads_file(tool: &str) -> bool {
    matches!(tool, "Read" | "NotebookRead")
}

pub(super) fn writes_file(tool: &str) -> bool {
    matches!(tool, "Write" | "Edit" | "MultiEdit" | "NotebookEdit")
}

fn first(arguments: &Arguments, names: &[&str]) -> Option<String> {
    names.iter().find_map(|name| string(arguments.get(*name)?))
}

pub(super) fn call(tool: &str, arguments: &Arguments, locate: Locate) -> Call {
    let known = TOOL_NAMES.iter().find(|(_, others)| others.contains(&tool));
    let tool = known.map_or(tool, |(name, _)| name);
    let path = || first(arguments, &["path", "dir_path"]);
    let input = if runs_shell(tool)
        && let Some(line) = first(arguments, &["command"])
    {
        Input::Shell(line)
    } else if let Some(file) = first(arguments, &["file_path", "notebook_path"])
        .or_else(|| path().filter(|_| reads_file(tool) || writes_file(tool)))
    {
        let path = locate(file.as_ref());
        Input::Other {
            text: path.clone(),
            path: Some(path),
        }
    } else {
        let spelled = |value: &&RawValue| string(value).unwrap_or_else(|| value.get().to_owned());
        let values: Vec<_> = arguments.values().map(spelled).collect();
        let folder = path().filter(|_| matches!(tool, "Grep" | "Glob"));
        Input::Other {
            text: values.join("\n"),
            path: folder.map(|folder| locate(folder.as_ref())),
        }
    };
    Call {
        tool: tool.to_owned(),
        input,
    }
}

/// One for each file of a patch, and else one. `input` is an object, or a string that may hold one.
pub(super) fn uses(tool: &str, input: &RawValue) -> Vec<ToolUse> {
    let inner = string(input);
    let arguments = serde_json::from_str(inner.as_deref().unwrap_or(input.get()))
        .unwrap_or_else(|_| Arguments::from([("command".into(), input)]));
    let call = call(tool, &arguments, &|path| {
        path.to_string_lossy().into_owned()
    });
    if !writes_file(&call.tool) {
        return vec![ToolUse {
            call,
            edit: FileEdit::Unknown,
        }];
    }
    let patch = first(&arguments, &["command", "input", "patch"]);
    let Some(files) = patch.and_then(|patch| edit::patched_files(&patch)) else {
        return vec![ToolUse {
            call,
            edit: file_edit(&arguments).unwrap_or(FileEdit::Unknown),
        }];
    };
    let each = files.into_iter().map(|(path, edit)| {
        let tool = if matches!(edit, FileEdit::Whole(_)) {
            "Write"
        } else {
            "Edit"
        };
        let input = Input::Other {
            text: path.clone(),
            path: Some(path),
        };
        ToolUse {
            call: Call {
                tool: tool.into(),
                input,
            },
            edit,
        }
    });
    each.collect()
}

fn file_edit(arguments: &Arguments) -> Option<FileEdit> {
    if let Some(text) = first(arguments, &["content", "contents", "file_text"]) {
        return Some(FileEdit::Whole(text));
    }
    let replacement = |edit: &Arguments| {
        let is_on = |name| edit.get(name).is_some_and(|value| value.get() == "true");
        Some(Replacement {
            old: first(edit, &["old_string", "old_str"])?,
            new: first(edit, &["new_string", "new_str"])?,
            everywhere: is_on("replace_all") || is_on("allow_multiple"),
        })
    };
    let edits: Vec<Arguments> = match arguments.get("edits") {
        Some(list) => serde_json::from_str(list.get()).ok()?,
        None => vec![arguments.clone()],
    };
    edits
        .iter()
        .map(replacement)
        .collect::<Option<_>>()
        .map(FileEdit::Replace)
}

/// Read as bytes, since JavaScript can write half of a surrogate pair and a `String` refuses that.
pub(super) fn string(value: &RawValue) -> Option<String> {
    struct Lossy;
    impl Visitor<'_> for Lossy {
        type Value = String;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("a string")
        }

        fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
            Ok(String::from_utf8_lossy(bytes).into_owned())
        }
    }
    value.deserialize_bytes(Lossy).ok()
}

/// `path` from the first of `roots` that holds it, going by its spelling alone.
pub(super) fn relative(path: &Path, roots: &[&Path]) -> String {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() => drop(plain.pop()),
            _ => plain.push(part),
        }
    }
    let inside = roots.iter().find_map(|root| plain.strip_prefix(root).ok());
    let path = inside.unwrap_or(&plain).to_string_lossy();
    path.replace(std::path::MAIN_SEPARATOR, "/")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(tool: &str, arguments: &str) -> Input {
        let uses = uses(tool, serde_json::from_str(arguments).unwrap());
        uses[0]
            .located(&|path| relative(path, &["/repo".as_ref()]))
            .input
    }

    fn other(text: &str, path: Option<&str>) -> Input {
        Input::Other {
            text: text.into(),
            path: path.map(Into::into),
        }
    }

    #[test]
    fn each_kind_of_tool_gives_its_text_and_path() {
        let half_an_emoji = input("Bash", r#"{"command":"rm \ud83d"}"#);
        assert!(matches!(half_an_emoji, Input::Shell(line) if line.starts_with("rm ")));
        assert_eq!(
            input("bash", r#""{\"command\":\"ls\"}""#),
            Input::Shell("ls".into())
        );
        assert_eq!(
            input("Write", r#"{"file_path":"/repo/a/../b.md","content":"x"}"#),
            other("b.md", Some("b.md"))
        );
        assert_eq!(
            input("view", r#"{"path":"/repository/b.md"}"#),
            other("/repository/b.md", Some("/repository/b.md"))
        );
        assert_eq!(
            input("mcp__db__query", r#"{"sql":"select\n1","top":[5]}"#),
            other("select\n1\n[5]", None)
        );
    }
}
