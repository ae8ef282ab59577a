//! What a policy's text says, as data.

use compact_str::CompactString;
use jiff::civil::Date;

use super::Pattern;

/// The built-in rules and one text of the team's, with the tags that they define.
#[derive(Debug, Default)]
pub struct Ruleset {
    pub(super) rules: Vec<Rule>,
    pub(super) tags: Vec<TagDefinition>,
    pub(super) expectations: Vec<Expectation>,
}

/// A tag of one [`Ruleset`], which knows its name.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Tag(pub(super) usize);

#[derive(Debug)]
pub(super) struct TagDefinition {
    pub name: CompactString,
    /// The subjects that can bear it.
    pub given_to: Vec<Kind>,
    pub built_in: bool,
}

#[derive(Debug)]
pub struct Rule {
    pub(super) action: Action,
    pub(super) quick: bool,
    pub(super) kinds: &'static [Kind],
    pub(super) conditions: Vec<Condition>,
    pub(super) tags: Vec<Tag>,
    pub(super) name: CompactString,
    pub(super) because: String,
    pub(super) instead: Option<String>,
    pub(super) line: u32,
    pub(super) built_in: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Action {
    Match,
    Pass,
    Warn,
    Ask,
    Block,
    /// Blocks a method and warns of a call, so that a trap is written once.
    Trap,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Call,
    Method,
    Finding,
}

#[derive(Debug)]
pub(super) struct Condition {
    pub negated: bool,
    pub test: Test,
}

#[derive(Debug)]
pub(super) enum Test {
    Text(Pattern),
    Path(Pattern),
    Fact(Pattern),
    Program(Names),
    Tool(Names),
    Code(Names),
    Tagged(Vec<Tag>),
}

/// Alternatives, in any letter case. One that ends in `*` is a prefix.
#[derive(Debug)]
pub(super) struct Names(pub Vec<CompactString>);

/// A habit to measure: `response` comes within `within` steps of `trigger`.
#[derive(Debug)]
pub struct Expectation {
    pub name: String,
    pub because: String,
    pub response: Tag,
    pub order: Order,
    pub trigger: Tag,
    pub within: usize,
    pub since: Date,
    /// A percentage.
    pub min: Option<f64>,
    pub caveat: Option<String>,
    pub scope: Option<Pattern>,
}

/// Where the response stands in relation to the trigger.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Order {
    After,
    Before,
}

impl Ruleset {
    /// The team's own rules.
    pub fn rules(&self) -> impl Iterator<Item = &Rule> {
        self.rules.iter().filter(|rule| !rule.built_in)
    }

    pub fn expectations(&self) -> &[Expectation] {
        &self.expectations
    }

    pub fn tag(&self, name: &str) -> Option<Tag> {
        self.tags.iter().position(|tag| tag.name == name).map(Tag)
    }

    pub fn tag_name(&self, tag: Tag) -> &str {
        self.tags.get(tag.0).map_or("", |tag| &tag.name)
    }

    /// The team's rules that give a built-in tag, and that tag.
    pub fn widened(&self) -> impl Iterator<Item = (&Rule, &str)> {
        self.rules().flat_map(move |rule| {
            let given = rule.tags.iter().map(|tag| &self.tags[tag.0]);
            given
                .filter(|tag| tag.built_in)
                .map(move |tag| (rule, tag.name.as_str()))
        })
    }
}

impl Rule {
    /// Empty for a `match` that was given none.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn because(&self) -> &str {
        &self.because
    }

    pub fn instead(&self) -> Option<&str> {
        self.instead.as_deref()
    }

    /// In the team's text, or in the built-in one.
    pub fn line(&self) -> u32 {
        self.line
    }

    pub fn is_built_in(&self) -> bool {
        self.built_in
    }

    pub fn is_quick(&self) -> bool {
        self.quick
    }

    /// The word that opens the rule.
    pub fn action(&self) -> &'static str {
        match self.action {
            Action::Match => "match",
            Action::Pass => "pass",
            Action::Warn => "warn",
            Action::Ask => "ask",
            Action::Block => "block",
            Action::Trap => "trap",
        }
    }

    pub fn tags(&self) -> &[Tag] {
        &self.tags
    }

    /// "policy line 4", or "built-in line 12".
    pub fn place(&self) -> String {
        let text = if self.built_in { "built-in" } else { "policy" };
        format!("{text} line {}", self.line)
    }
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Call => "call",
            Self::Method => "method",
            Self::Finding => "finding",
        }
    }
}

impl Names {
    pub fn contains(&self, name: &str) -> bool {
        self.0.iter().any(|wanted| match wanted.strip_suffix('*') {
            Some(prefix) => name
                .get(..prefix.len())
                .is_some_and(|start| start.eq_ignore_ascii_case(prefix)),
            None => name.eq_ignore_ascii_case(wanted),
        })
    }
}
