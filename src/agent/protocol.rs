//! What an agent's hook asks and what the guard answers, in terms that belong to no one agent.

use std::path::PathBuf;

use super::tool::ToolUse;
use crate::policy::{Decision, Verdict};
use crate::text::visible;

/// Claude Code and Copilot cut an answer, or move it to a file, past 10,000 characters.
const ANSWER_LIMIT: usize = 9_000;

#[derive(Debug)]
pub struct HookRequest {
    pub session: Option<String>,
    pub cwd: Option<PathBuf>,
    pub event: Event,
}

#[derive(Debug)]
pub enum Event {
    /// `is_mid_turn` is set after the agent's context was compacted, when its work goes on.
    Start {
        is_mid_turn: bool,
    },
    /// There is one use for each file of a patch, and else one.
    Call {
        uses: Vec<ToolUse>,
        moment: Moment,
    },
    /// `was_sent_back` is set when a stop hook has kept this turn going already.
    Stop {
        was_sent_back: bool,
    },
    Other,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Moment {
    Before,
    /// For an agent that takes a warning only after the call.
    BeforeWithoutWarnings,
    After,
}

impl Moment {
    /// Whether an objection with this verdict can be made then.
    pub fn takes(self, verdict: Verdict) -> bool {
        match self {
            Self::Before => true,
            Self::BeforeWithoutWarnings => verdict > Verdict::Warn,
            Self::After => verdict == Verdict::Warn,
        }
    }

    pub fn of(self, uses: Vec<ToolUse>) -> Event {
        Event::Call { uses, moment: self }
    }
}

/// There is no way to say "allow", which would skip the user's own permission prompts.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    /// Adds to the agent's context.
    Inform,
    /// Hands the decision on a call to the person.
    Ask,
    Deny,
    /// Keeps the agent from stopping.
    SendBack,
    /// Shows the person a message, and lets the agent stop.
    TellUser,
}

#[derive(Debug)]
pub struct Answer {
    pub effect: Effect,
    pub text: String,
}

/// One reason to warn of a call, to ask about it or to block it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Objection {
    pub verdict: Verdict,
    pub rule: String,
    pub reason: String,
}

impl Answer {
    pub fn new(effect: Effect, mut text: String) -> Self {
        if text.len() > ANSWER_LIMIT {
            text.truncate(text.floor_char_boundary(ANSWER_LIMIT));
            text.push('…');
        }
        Self { effect, text }
    }

    /// `objections` are in order of strictness. A pass is no answer.
    pub fn to(objections: &[Objection]) -> Option<Self> {
        let effect = match objections.first()?.verdict {
            Verdict::Block => Effect::Deny,
            Verdict::Ask => Effect::Ask,
            Verdict::Warn | Verdict::Pass => Effect::Inform,
        };
        let reasons: Vec<_> = objections.iter().map(|one| one.reason.as_str()).collect();
        Some(Self::new(effect, reasons.join("\n\n")))
    }

    /// For an agent that would run the call if it were told to ask.
    pub fn denying_in_place_of_asking(self) -> Self {
        match self.effect {
            Effect::Ask => Self::new(
                Effect::Deny,
                format!(
                    "{}\nIf it is needed, ask the user to run it themselves.",
                    self.text
                ),
            ),
            _ => self,
        }
    }
}

impl Objection {
    pub fn warning(rule: &str, reason: String) -> Self {
        Self {
            verdict: Verdict::Warn,
            rule: rule.to_owned(),
            reason,
        }
    }

    pub fn from_decision(decision: &Decision) -> Option<Self> {
        let rule = decision.rule?;
        let verb = match decision.verdict {
            Verdict::Pass => return None,
            Verdict::Warn => "Warning from",
            Verdict::Ask => "Left to the user by",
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
