//! Claude Code's `PreToolUse` protocol: the call that comes in, and the answer that goes out.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::tool::{self, Arguments, Locate};
use crate::policy::{Call, Decision, Input, Verdict};
use crate::text::visible;
use crate::{Error, Result};

/// The agent moves anything past 10,000 characters to a file and shows only a preview.
const ANSWER_LIMIT: usize = 9_000;

#[derive(Debug, Deserialize)]
pub struct HookInput<'a> {
    pub cwd: Option<PathBuf>,
    tool_name: String,
    #[serde(borrow)]
    tool_input: Arguments<'a>,
}

/// One reason to warn of a call or to block it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Objection {
    pub verdict: Verdict,
    pub rule: String,
    pub reason: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HookOutput {
    hook_specific_output: Output,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Output {
    hook_event_name: &'static str,
    #[serde(flatten)]
    effect: Effect,
}

/// There is no way to say `allow`, which would skip the user's own permission prompts.
#[derive(Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Effect {
    Deny {
        permission_decision: &'static str,
        permission_decision_reason: String,
    },
    Inform {
        additional_context: String,
    },
}

impl<'a> HookInput<'a> {
    pub fn parse(json: &'a str) -> Result<Self> {
        serde_json::from_str(json).map_err(|error| {
            // serde quotes a value of the wrong type, and a call may hold a secret.
            let message = error.to_string();
            if error.is_data() && !message.starts_with("missing field") {
                unreadable(format!("a wrong type at column {}", error.column()))
            } else {
                unreadable(message)
            }
        })
    }

    pub(super) fn call(&self, locate: Locate) -> Result<Call> {
        let call = tool::call(&self.tool_name, &self.tool_input, locate);
        match (call.tool.as_str(), &call.input) {
            ("Bash" | "PowerShell", Input::Other { .. }) => {
                Err(unreadable("a shell call has no `command` string"))
            }
            _ => Ok(call),
        }
    }
}

fn unreadable(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot read the call: {cause}"))
        .with_help("give a PreToolUse event on stdin: JSON with cwd, tool_name and tool_input")
}

impl Objection {
    pub fn from_decision(decision: &Decision) -> Option<Self> {
        let rule = decision.rule?;
        let verb = match decision.verdict {
            Verdict::Pass => return None,
            Verdict::Warn => "Warning from",
            Verdict::Block => "Blocked by",
        };
        let (name, place, because) = (rule.name(), rule.place(), visible(rule.because()));
        let mut reason = format!("{verb} git fact rule {name} ({place}).\nBecause: {because}");
        if let Some(instead) = rule.instead() {
            reason = format!("{reason}\nInstead: {}", visible(instead));
        }
        Some(Self {
            verdict: decision.verdict,
            rule: name.to_owned(),
            reason,
        })
    }
}

/// The JSON for stdout, given objections in order of strictness. A pass is silence.
pub fn answer(objections: &[Objection]) -> Option<String> {
    let verdict = objections.first()?.verdict;
    let reasons: Vec<_> = objections.iter().map(|one| one.reason.as_str()).collect();
    let mut text = reasons.join("\n\n");
    if text.len() > ANSWER_LIMIT {
        text.truncate(text.floor_char_boundary(ANSWER_LIMIT));
        text.push('…');
    }
    let effect = match verdict {
        Verdict::Block => Effect::Deny {
            permission_decision: "deny",
            permission_decision_reason: text,
        },
        _ => Effect::Inform {
            additional_context: text,
        },
    };
    let hook_specific_output = Output {
        hook_event_name: "PreToolUse",
        effect,
    };
    serde_json::to_string(&HookOutput {
        hook_specific_output,
    })
    .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn input(tool: &str, arguments: &str) -> Result<Input> {
        let json = format!(r#"{{"tool_name":"{tool}","tool_input":{arguments},"more":1}}"#);
        Ok(HookInput::parse(&json)?
            .call(&|path| tool::relative(path, &["/repo".as_ref()]))?
            .input)
    }

    fn other(text: &str, path: Option<&str>) -> Input {
        Input::Other {
            text: text.into(),
            path: path.map(Into::into),
        }
    }

    #[test]
    fn each_kind_of_tool_gives_its_text_and_path() {
        let half_an_emoji = input("Bash", r#"{"command":"rm \ud83d"}"#).unwrap();
        assert!(matches!(half_an_emoji, Input::Shell(line) if line.starts_with("rm ")));
        assert_eq!(
            input("Write", r#"{"file_path":"/repo/a/../b.md","content":"x"}"#).unwrap(),
            other("b.md", Some("b.md"))
        );
        assert_eq!(
            input("Read", r#"{"file_path":"/repository/b.md"}"#).unwrap(),
            other("/repository/b.md", Some("/repository/b.md"))
        );
        assert_eq!(
            input("mcp__db__query", r#"{"sql":"select\n1","top":[5]}"#).unwrap(),
            other("select\n1\n[5]", None)
        );
    }

    #[test]
    fn an_unreadable_call_is_refused_without_being_quoted() {
        for arguments in [r#""CANARY""#, r#"{"command":["CANARY"]}"#, r#"{"CANARY"#] {
            let error = input("Bash", arguments).unwrap_err();
            assert!(!error.message().contains("CANARY"), "{error}");
        }
    }
}
