//! One ordered rule set with one evaluator, for methods, findings and an agent's calls.
//!
//! Every command loads the policy, so loading only reads the text. A pattern is compiled the first
//! time that it could change a verdict.

mod judge;
mod lexer;
mod parse;
mod pattern;
mod rule;
pub mod shell;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::OnceLock;

pub use judge::{Call, CallTag, Decision, FindingSubject, Input, Trace, Verdict};
pub use pattern::Pattern;
pub use rule::{Expectation, Order, Rule, Ruleset, Tag};

use crate::{Error, Result};
use judge::Subject;

/// The rules that are evaluated before the team's.
pub const BUILT_IN: &str = include_str!("built-in.policy");

/// The built-in rules, then the team's.
#[derive(Debug)]
pub struct Policy {
    /// Where the team has no rules, the built-in ones are read when something is first judged.
    first: OnceLock<Ruleset>,
    /// Edits that did not see each other. Each is evaluated apart.
    concurrent: Vec<Ruleset>,
}

impl Policy {
    /// Reads a policy that is about to be stored, compiling every pattern.
    pub fn check(text: &str) -> Result<Self> {
        Self::check_named(Path::new("policy"), text)
    }

    /// As [`Policy::check`], with errors that name `file`.
    pub fn check_named(file: &Path, text: &str) -> Result<Self> {
        // Before parsing, since a syntax error would print the line.
        let built_in = Self::load(&[])?;
        for (line, number) in text.lines().zip(1..) {
            if let Some(rule) = built_in.credential_in(line) {
                let message = format!("line {number} holds a credential ({})", rule.name());
                return Err(Error::new(message).with_help("the policy is published: take it out"));
            }
        }
        Ok(Self {
            first: parse::ruleset(&file.to_string_lossy(), text, parse::Patterns::Compiled)?.into(),
            concurrent: Vec::new(),
        })
    }

    /// Reads stored policies. Several are concurrent edits, of which the stricter verdict holds.
    pub fn load(texts: &[&str]) -> Result<Self> {
        let mut all = texts.iter().map(|text| stored(text));
        Ok(Self {
            first: all
                .next()
                .transpose()?
                .map_or_else(OnceLock::new, OnceLock::from),
            concurrent: all.collect::<Result<_>>()?,
        })
    }

    fn first(&self) -> &Ruleset {
        (self.first).get_or_init(|| stored("").expect("the built-in rules parse"))
    }

    /// The one rule set, unless there are concurrent edits.
    pub fn settled(&self) -> Option<&Ruleset> {
        self.concurrent.is_empty().then(|| self.first())
    }

    pub fn rulesets(&self) -> impl Iterator<Item = &Ruleset> {
        std::iter::once(self.first()).chain(&self.concurrent)
    }

    pub fn judge_method(&self, fact: &str, text: &str) -> Decision<'_> {
        self.strictest(&Subject::method(fact, text))
    }

    pub fn judge_finding(&self, finding: &FindingSubject) -> Decision<'_> {
        self.strictest(&Subject::finding(finding))
    }

    /// One decision for each rule that warns of a part of `call` or blocks it, the strictest first.
    /// It bears `tag` before any rule sees it.
    pub fn judge_call(&self, call: &Call, tag: Option<CallTag>) -> Vec<Decision<'_>> {
        let mut objections: Vec<Decision> = Vec::new();
        call.each_subject(tag, |subject| {
            let decision = self.strictest(subject);
            let name = decision.rule.map(Rule::name);
            let known = objections.iter().any(|d| d.rule.map(Rule::name) == name);
            if decision.verdict > Verdict::Pass && !known {
                objections.push(decision);
            }
        });
        objections.sort_by_key(|decision| std::cmp::Reverse(decision.verdict));
        objections
    }

    /// The built-in rule that finds a credential in `text`, which is about to be published.
    pub fn credential_in(&self, text: &str) -> Option<&Rule> {
        self.first().credential_in(&Subject::method("", text))
    }

    fn strictest(&self, subject: &Subject) -> Decision<'_> {
        let others = self.concurrent.iter().map(|rules| rules.decide(subject));
        others.fold(self.first().decide(subject), |held, other| {
            if other.verdict > held.verdict {
                other
            } else {
                held
            }
        })
    }
}

fn stored(text: &str) -> Result<Ruleset> {
    parse::ruleset("stored policy", text, parse::Patterns::Deferred)
}

/// A line of policy that blocks methods holding `substring`, in any letter case.
pub fn trap_rule(substring: &str) -> String {
    let substring = substring.to_lowercase();
    let mut pattern = String::from("(?i)");
    for c in substring.chars() {
        if crate::text::is_hidden(c) {
            pattern.push_str(&format!(r"\x{{{:x}}}", u32::from(c)));
        } else {
            pattern.push_str(&regex::escape(c.encode_utf8(&mut [0; 4])));
        }
    }
    let words = substring.split(|c: char| !c.is_ascii_alphanumeric());
    let mut name = vec!["trap"];
    name.extend(words.filter(|word| !word.is_empty()).take(6));
    // Substrings that differ only in punctuation must not share a name.
    let hash = blake3::hash(substring.as_bytes()).to_hex();
    name.push(&hash[..6]);
    format!(
        "block method text ~ \"{}\" name {} because \"listed as a trap in an imported ledger\" \
         instead \"measure the value itself\"",
        pattern.replace('\\', r"\\").replace('"', "\\\""),
        name.join("-"),
    )
}
