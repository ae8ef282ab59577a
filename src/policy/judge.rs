//! The evaluator: the last matching rule decides, and a `quick` one decides at once.

use std::cell::OnceCell;

use super::pattern::Haystack;
use super::rule::{Action, Condition, Kind, Rule, Ruleset, Tag, Test};
use super::{Pattern, shell};

/// For a finding: waived, a warning, an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Warn,
    /// Only for a call: the person decides.
    Ask,
    Block,
}

#[derive(Debug, Clone, Copy)]
pub struct Decision<'a> {
    pub verdict: Verdict,
    /// The rule that decided. With none, the subject passes.
    pub rule: Option<&'a Rule>,
}

#[derive(Debug, Clone, Copy)]
pub struct FindingSubject<'a> {
    /// Such as "FACT-002".
    pub code: &'a str,
    pub fact: &'a str,
    pub path: Option<&'a str>,
    /// The finding's message.
    pub text: &'a str,
    /// What the verifier knows beyond the code, such as "retired".
    pub tag: Option<&'a str>,
}

/// What an agent asks one of its tools to do.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Call {
    pub tool: String,
    pub input: Input,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Input {
    /// A line of shell, each command of which is judged apart.
    Shell(String),
    /// `path` is relative to the repository where it lies inside.
    Other { text: String, path: Option<String> },
}

/// What the guard learns of a call from the files that it would read or write.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CallTag {
    /// An `import` that changes no fact of the ledger.
    OnlyNewFacts,
    /// An edit that adds a `fact-ignore` comment or a `-fact` attribute.
    AddsExcuse,
    /// An edit of an agent's settings, after which it would not run the guard.
    RemovesGuard,
}

impl CallTag {
    /// In the order of the variants.
    pub(super) const NAMES: [&str; 3] = ["only-new-facts", "adds-excuse", "removes-guard"];
}

/// How one subject came by its verdict.
#[derive(Debug)]
pub struct Trace<'a> {
    pub text: String,
    pub matched: Vec<&'a Rule>,
    pub decision: Decision<'a>,
}

pub(super) struct Subject<'a> {
    kind: Kind,
    text: Haystack<'a>,
    path: Option<Haystack<'a>>,
    fact: Option<&'a str>,
    tool: Option<&'a str>,
    program: Option<&'a str>,
    code: Option<&'a str>,
    tag: Option<&'a str>,
    /// A method is read as shell only if a rule asks for its programs.
    commands: OnceCell<Vec<shell::Command>>,
}

impl Verdict {
    pub fn word(self) -> &'static str {
        match self {
            Self::Pass => "pass",
            Self::Warn => "warn",
            Self::Ask => "ask",
            Self::Block => "block",
        }
    }
}

impl Call {
    pub fn path(&self) -> Option<&str> {
        match &self.input {
            Input::Shell(_) => None,
            Input::Other { path, .. } => path.as_deref(),
        }
    }

    pub(super) fn each_subject(&self, tag: Option<CallTag>, mut visit: impl FnMut(&Subject)) {
        let tool = Some(self.tool.as_str());
        let tag = tag.map(|tag| CallTag::NAMES[tag as usize]);
        match &self.input {
            Input::Shell(line) => shell::split(line).iter().for_each(|command| {
                visit(&Subject {
                    tool,
                    tag,
                    program: Some(&command.program),
                    ..Subject::new(Kind::Call, &command.text)
                });
            }),
            Input::Other { text, path } => visit(&Subject {
                tool,
                tag,
                path: path.as_deref().map(Haystack::new),
                ..Subject::new(Kind::Call, text)
            }),
        }
    }
}

impl<'a> Subject<'a> {
    fn new(kind: Kind, text: &'a str) -> Self {
        Self {
            kind,
            text: Haystack::new(text),
            path: None,
            fact: None,
            tool: None,
            program: None,
            code: None,
            tag: None,
            commands: OnceCell::new(),
        }
    }

    pub fn method(fact: &'a str, text: &'a str) -> Self {
        Self {
            fact: Some(fact),
            ..Self::new(Kind::Method, text)
        }
    }

    pub fn finding(finding: &FindingSubject<'a>) -> Self {
        Self {
            path: finding.path.map(Haystack::new),
            fact: Some(finding.fact),
            code: Some(finding.code),
            tag: finding.tag,
            ..Self::new(Kind::Finding, finding.text)
        }
    }

    /// `None` where the answer rests on a pattern that does not compile.
    fn meets(&self, rule: &Rule, tags: &[Tag]) -> Option<bool> {
        if !rule.kinds.contains(&self.kind) {
            return Some(false);
        }
        // Three passes, so that no pattern is even read for a rule that a name rules out, and none
        // is compiled for a rule that a missing literal rules out.
        let mut conditions = rule.conditions.iter();
        if conditions.any(|condition| self.has(&condition.test, tags) == Some(condition.negated)) {
            return Some(false);
        }
        let impossible = |condition: &Condition| {
            let possible = self.on_text(&condition.test, Pattern::is_possible);
            !condition.negated && possible == Some(false)
        };
        if rule.conditions.iter().any(impossible) {
            return Some(false);
        }
        for condition in &rule.conditions {
            if let Some(found) = self.on_text(&condition.test, Pattern::search)
                && found? == condition.negated
            {
                return Some(false);
            }
        }
        Some(true)
    }

    /// The answer to `test`, unless it takes a pattern to find out.
    fn has(&self, test: &Test, tags: &[Tag]) -> Option<bool> {
        Some(match test {
            Test::Tool(names) => self.tool.is_some_and(|tool| names.contains(tool)),
            Test::Code(names) => self.code.is_some_and(|code| names.contains(code)),
            Test::Tagged(wanted) => wanted.iter().any(|tag| tags.contains(tag)),
            Test::Program(names) if self.kind == Kind::Method => {
                let commands = self.commands.get_or_init(|| shell::split(self.text.text));
                commands.iter().any(|run| names.contains(&run.program))
            }
            Test::Program(names) => self.program.is_some_and(|name| names.contains(name)),
            Test::Path(_) if self.path.is_none() => false,
            Test::Fact(_) if self.fact.is_none() => false,
            Test::Text(_) | Test::Path(_) | Test::Fact(_) => return None,
        })
    }

    /// Applies the pattern of `test`, if it has one, to the text that it is about.
    fn on_text<T>(&self, test: &Test, apply: impl Fn(&Pattern, &Haystack) -> T) -> Option<T> {
        match test {
            Test::Text(pattern) => Some(apply(pattern, &self.text)),
            Test::Path(pattern) => Some(apply(pattern, self.path.as_ref()?)),
            Test::Fact(pattern) => Some(apply(pattern, &Haystack::new(self.fact?))),
            _ => None,
        }
    }
}

impl Ruleset {
    /// The tags of each part of `call`, in order. No verdict is sought, so `quick` stops nothing.
    pub fn tags_of(&self, call: &Call) -> Vec<Vec<Tag>> {
        let mut parts = Vec::new();
        call.each_subject(None, |subject| {
            let mut tags = Vec::new();
            for rule in self.rules.iter().filter(|rule| !rule.tags.is_empty()) {
                if subject.meets(rule, &tags) == Some(true) {
                    tags.extend(&rule.tags);
                }
            }
            parts.push(tags);
        });
        parts
    }

    pub fn trace_call(&self, call: &Call) -> Vec<Trace<'_>> {
        let mut traces = Vec::new();
        call.each_subject(None, |subject| traces.push(self.trace(subject)));
        traces
    }

    pub fn trace_method(&self, fact: &str, text: &str) -> Trace<'_> {
        self.trace(&Subject::method(fact, text))
    }

    pub fn trace_finding(&self, finding: &FindingSubject) -> Trace<'_> {
        self.trace(&Subject::finding(finding))
    }

    pub(super) fn decide(&self, subject: &Subject) -> Decision<'_> {
        self.evaluate(subject, |_| {})
    }

    /// The built-in rules that are `quick` are those for credentials.
    pub(super) fn credential_in(&self, subject: &Subject) -> Option<&Rule> {
        let built_in = self.rules.iter().take_while(|rule| rule.built_in);
        built_in
            .filter(|rule| rule.quick)
            .find(|rule| subject.meets(rule, &[]) != Some(false))
    }

    fn trace(&self, subject: &Subject) -> Trace<'_> {
        let mut matched = Vec::new();
        let decision = self.evaluate(subject, |rule| matched.push(rule));
        Trace {
            text: subject.text.text.to_owned(),
            matched,
            decision,
        }
    }

    fn evaluate<'a>(&'a self, subject: &Subject, mut seen: impl FnMut(&'a Rule)) -> Decision<'a> {
        let mut tags = Vec::from_iter(subject.tag.and_then(|name| self.tag(name)));
        let (mut verdict, mut rule) = (Verdict::Pass, None);
        for candidate in &self.rules {
            match subject.meets(candidate, &tags) {
                Some(true) => seen(candidate),
                Some(false) => continue,
                None => {
                    (verdict, rule) = (Verdict::Block, Some(&*BROKEN));
                    break;
                }
            }
            tags.extend(&candidate.tags);
            verdict = match candidate.action {
                Action::Match => continue,
                Action::Pass => Verdict::Pass,
                Action::Trap if subject.kind == Kind::Call => Verdict::Warn,
                Action::Warn => Verdict::Warn,
                Action::Ask => Verdict::Ask,
                Action::Block | Action::Trap => Verdict::Block,
            };
            rule = Some(candidate);
            if candidate.quick {
                break;
            }
        }
        Decision { verdict, rule }
    }
}

/// Decides where a stored pattern does not compile: "could not check" must not look like a pass.
static BROKEN: std::sync::LazyLock<Rule> = std::sync::LazyLock::new(|| Rule {
    action: Action::Block,
    quick: true,
    kinds: &[],
    conditions: Vec::new(),
    tags: Vec::new(),
    name: "policy-broken".into(),
    because: "a pattern in the stored policy does not compile".into(),
    instead: Some(format!(
        "fix it with `{}`",
        crate::command::Command::PolicyEdit
    )),
    line: 0,
    built_in: true,
});
