//! The grammar, and the checks that keep a rule from being silently dead or unexplained.

mod expectation;

use compact_str::CompactString;
use foldhash::HashMap;

use super::lexer::{Lexer, Token};
use super::pattern::{Pattern, Syntax};
use super::rule::{Action, Condition, Kind, Names, Rule, Ruleset, Tag, TagDefinition, Test};
use crate::text::{brief, nearest};
use crate::{Error, Result};

/// The tags that the verifier gives to findings before any rule sees them.
/// It no longer gives `documents-agree`, which stored policies may name.
const FINDING_TAGS: [&str; 8] = [
    "retired",
    "found-nothing",
    "unadopted",
    "advisory",
    "passage-gone",
    "earlier-value",
    "unsure",
    "documents-agree",
];
const LAST_FINDING_CODE: u8 = 21;

const OPENINGS: &[&str] = &["pass", "warn", "ask", "block", "trap", "match", "expect"];
const SUBJECTS: &[&str] = &["call", "method", "finding", "any", "quick"];
const CLAUSES: &[&str] = &[
    "text", "program", "tool", "path", "fact", "rule", "tagged", "not", "tag", "name", "because",
    "instead", "quick",
];
const CONDITIONS: &[&str] = CLAUSES.split_at(7).0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Patterns {
    Compiled,
    Deferred,
}

struct Parser<'a> {
    lexer: Lexer<'a>,
    set: Ruleset,
    built_in: bool,
    patterns: Patterns,
    /// Each name in lower case, with its line if it is the team's.
    names: HashMap<CompactString, Option<u32>>,
    line: u32,
    /// An `expect` may stand above the rule that gives its tag, so these are checked last.
    expected_tags: Vec<Token<'a>>,
}

/// The built-in rules, then those in `text`.
pub(super) fn ruleset(file: &str, text: &str, patterns: Patterns) -> Result<Ruleset> {
    let mut parser = Parser {
        lexer: Lexer::new("built-in rules", super::BUILT_IN),
        set: Ruleset::default(),
        built_in: true,
        patterns: Patterns::Deferred,
        names: HashMap::default(),
        line: 0,
        expected_tags: Vec::new(),
    };
    for name in FINDING_TAGS {
        parser.define_tag(name, &[Kind::Finding]);
    }
    for name in super::CallTag::NAMES {
        parser.define_tag(name, &[Kind::Call]);
    }
    parser.statements()?;
    (parser.lexer, parser.built_in, parser.patterns) = (Lexer::new(file, text), false, patterns);
    parser.statements()?;
    for token in &parser.expected_tags {
        parser.known_tag(token, &[Kind::Call])?;
    }
    Ok(parser.set)
}

impl<'a> Parser<'a> {
    fn statements(&mut self) -> Result<()> {
        while let Some(line) = self.lexer.next_rule() {
            self.line = line;
            match self.keyword("an action", OPENINGS)? {
                "pass" => self.rule(Action::Pass),
                "warn" => self.rule(Action::Warn),
                "ask" => self.rule(Action::Ask),
                "block" => self.rule(Action::Block),
                "trap" => self.rule(Action::Trap),
                "match" => self.rule(Action::Match),
                _ => self.expectation(),
            }?;
        }
        Ok(())
    }

    fn rule(&mut self, action: Action) -> Result<()> {
        let mut quick = false;
        let kinds: &[Kind] = loop {
            match self.keyword("a subject (call, method, finding or any)", SUBJECTS)? {
                "call" => break &[Kind::Call],
                "method" => break &[Kind::Method],
                "finding" => break &[Kind::Finding],
                "any" => break &[Kind::Call, Kind::Method],
                _ => quick = true,
            }
        };
        let (mut conditions, mut tags) = (Vec::new(), Vec::new());
        let (mut name, mut because, mut instead) = (None, None, None);
        while let Some(token) = self.lexer.token()? {
            match self.lexer.keyword(&token, CLAUSES)? {
                "quick" => quick = true,
                "tag" => tags.push(self.identifier("a tag")?),
                "name" => self.once(&token, &mut name, Self::name)?,
                "because" => self.once(&token, &mut because, Self::sentence)?,
                "instead" => self.once(&token, &mut instead, Self::sentence)?,
                "not" => {
                    let token = self.lexer.operand("a condition")?;
                    conditions.push(self.condition(&token, kinds, true)?);
                }
                _ => conditions.push(self.condition(&token, kinds, false)?),
            }
        }
        if action == Action::Match {
            self.require(tags.first(), "tag TAG", "`match` only tags")?;
            if quick {
                return Err(self.faulty("`match` decides nothing, so it cannot be `quick`"));
            }
        } else {
            self.explained(name.as_ref(), because.as_ref())?;
        }
        if matches!(action, Action::Block | Action::Trap) {
            let why = "a block must say what to do instead";
            self.require(instead.as_ref(), "instead \"…\"", why)?;
        }
        if action == Action::Trap && kinds.len() == 1 {
            return Err(self.faulty("a trap judges calls and methods: write `trap any`"));
        }
        if action == Action::Ask && kinds != [Kind::Call] {
            return Err(self.faulty("`ask` applies only to an agent's calls: write `ask call`"));
        }
        let tags = tags.iter().map(|tag| self.define_tag(&tag.text, kinds));
        let tags = tags.collect();
        self.set.rules.push(Rule {
            action,
            quick,
            kinds,
            conditions,
            tags,
            name: name.unwrap_or_default(),
            because: because.unwrap_or_default(),
            instead,
            line: self.line,
            built_in: self.built_in,
        });
        Ok(())
    }

    fn condition(&mut self, token: &Token, kinds: &[Kind], negated: bool) -> Result<Condition> {
        use Kind::{Call, Finding, Method};
        let word = self.lexer.keyword(token, CONDITIONS)?;
        let (test, known_of): (Test, &[Kind]) = match word {
            "text" => {
                self.keyword("`~`", &["~"])?;
                (Test::Text(self.pattern(Syntax::Regex)?), kinds)
            }
            "path" => (Test::Path(self.pattern(Syntax::Path)?), &[Call, Finding]),
            "fact" => (Test::Fact(self.pattern(Syntax::Name)?), &[Method, Finding]),
            "program" => (Test::Program(self.names(plain_name)?), &[Call, Method]),
            "tool" => (Test::Tool(self.names(plain_name)?), &[Call]),
            "rule" => (Test::Code(self.names(finding_code)?), &[Finding]),
            _ => {
                let tokens = self.lexer.list("a tag")?;
                let tags = tokens.iter().map(|tag| self.known_tag(tag, kinds));
                (Test::Tagged(tags.collect::<Result<_>>()?), kinds)
            }
        };
        if !kinds.iter().any(|kind| known_of.contains(kind)) {
            let message = format!("a {} has no `{word}`", kinds[0].word());
            let help = format!("`{word}` is a condition on a {}", either(known_of));
            return Err(self
                .lexer
                .error(token.span.clone(), message)
                .with_help(help));
        }
        Ok(Condition { negated, test })
    }

    fn keyword(&mut self, wanted: &str, words: &[&'static str]) -> Result<&'static str> {
        let token = self.lexer.operand(wanted)?;
        self.lexer.keyword(&token, words)
    }

    fn once<T>(
        &mut self,
        clause: &Token,
        slot: &mut Option<T>,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<()> {
        if slot.is_some() {
            let message = format!("`{}` is given twice", clause.text);
            return Err(self.lexer.error(clause.span.clone(), message));
        }
        *slot = Some(read(self)?);
        Ok(())
    }

    fn value<T>(&mut self, wanted: &str, read: impl Fn(&str) -> Option<T>) -> Result<T> {
        let token = self.lexer.operand(wanted)?;
        read(&token.text).ok_or_else(|| self.unexpected(&token, wanted))
    }

    fn identifier(&mut self, wanted: &str) -> Result<Token<'a>> {
        let token = self.lexer.operand(wanted)?;
        let allowed = |c: char| c.is_alphanumeric() || "._-".contains(c);
        if !token.text.chars().all(allowed) {
            let error = self.unexpected(&token, wanted);
            return Err(error.with_help("use letters, digits, `.`, `_` and `-`"));
        }
        Ok(token)
    }

    fn name(&mut self) -> Result<CompactString> {
        let token = self.identifier("a name")?;
        let name = CompactString::from(&*token.text);
        let line = (!self.built_in).then_some(self.line);
        let holder = match self.names.insert(name.to_lowercase(), line) {
            None => return Ok(name),
            Some(Some(line)) => format!("the rule on line {line}"),
            Some(None) => "a built-in rule".to_owned(),
        };
        let message = format!("`{name}` already names {holder}");
        let error = self.lexer.error(token.span, message);
        Err(error.with_help("give each rule a name of its own"))
    }

    fn sentence(&mut self) -> Result<String> {
        let wanted = "some words in straight double quotes";
        let token = self.lexer.operand(wanted)?;
        if !token.quoted || token.text.trim().is_empty() {
            return Err(self.unexpected(&token, wanted));
        }
        Ok(token.text.into_owned())
    }

    fn names(&mut self, fault: fn(&str) -> Option<&'static str>) -> Result<Names> {
        let tokens = self.lexer.list("a name")?;
        let names = tokens.iter().map(|token| match fault(&token.text) {
            Some(wanted) => Err(self.unexpected(token, wanted)),
            None => Ok(CompactString::from(&*token.text)),
        });
        names.collect::<Result<_>>().map(Names)
    }

    fn pattern(&mut self, syntax: Syntax) -> Result<Pattern> {
        let token = self.lexer.operand("a pattern")?;
        // Other quotes would silently become part of the pattern.
        if !token.quoted && token.text.starts_with(['\'', '“', '‘', '{']) {
            return Err(self.unexpected(&token, "a pattern in straight double quotes"));
        }
        let pattern = Pattern::new(syntax, token.text.into_owned());
        if self.patterns == Patterns::Compiled
            && let Err(cause) = pattern.compiled()
        {
            let message = format!("the pattern is not valid: {cause}");
            return Err(self.lexer.error(token.span, message));
        }
        Ok(pattern)
    }

    fn define_tag(&mut self, name: &str, kinds: &[Kind]) -> Tag {
        let tag = self.set.tag(name).unwrap_or_else(|| {
            self.set.tags.push(TagDefinition {
                name: name.into(),
                given_to: Vec::new(),
                built_in: self.built_in,
            });
            Tag(self.set.tags.len() - 1)
        });
        self.set.tags[tag.0].given_to.extend(kinds);
        tag
    }

    /// A tag that some rule so far gives to one of `kinds`.
    fn known_tag(&self, token: &Token, kinds: &[Kind]) -> Result<Tag> {
        let usable = |tag: &TagDefinition| tag.given_to.iter().any(|kind| kinds.contains(kind));
        let found = self.set.tag(&token.text);
        let found = found.filter(|tag| usable(&self.set.tags[tag.0]));
        found.ok_or_else(|| {
            let (name, subject) = (brief(&token.text), either(kinds));
            let known = self.set.tags.iter().filter(|tag| usable(tag));
            let help = match nearest(&name, known.map(|tag| tag.name.as_str())) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("give it first: match {} … tag {name}", kinds[0].word()),
            };
            let message = format!("unknown tag `{name}`: no earlier rule gives it to a {subject}");
            self.lexer
                .error(token.span.clone(), message)
                .with_help(help)
        })
    }

    fn explained<N, B>(&self, name: Option<N>, because: Option<B>) -> Result<(N, B)> {
        let why = "a rule must give its reason";
        Ok((
            self.require(name, "name ID", "messages refer to a rule by its name")?,
            self.require(because, "because \"…\"", why)?,
        ))
    }

    fn require<T>(&self, clause: Option<T>, spelled: &str, why: &str) -> Result<T> {
        clause.ok_or_else(|| {
            let word = spelled.split(' ').next().unwrap_or(spelled);
            let error = self.faulty(&format!("the rule has no `{word}`"));
            error.with_help(format!("{why}: add {spelled}"))
        })
    }

    fn faulty(&self, message: &str) -> Error {
        self.lexer.error(self.lexer.rule(), message)
    }

    fn unexpected(&self, token: &Token, wanted: &str) -> Error {
        let message = format!("expected {wanted}, not `{}`", brief(&token.text));
        self.lexer.error(token.span.clone(), message)
    }
}

fn either(kinds: &[Kind]) -> String {
    let words: Vec<_> = kinds.iter().map(|kind| kind.word()).collect();
    words.join(" or ")
}

/// What was expected, if `name` could never be a program's or a tool's.
fn plain_name(name: &str) -> Option<&'static str> {
    let stem = name.strip_suffix('*').unwrap_or(name);
    let odd = |c: char| c.is_whitespace() || "/*|,'“".contains(c);
    stem.contains(odd)
        .then_some("one name without its folder, or a list such as { npm yarn }")
}

fn finding_code(code: &str) -> Option<&'static str> {
    let known = (1..=LAST_FINDING_CODE).any(|n| code.eq_ignore_ascii_case(&format!("FACT-{n:03}")));
    (!known).then_some("a finding's code such as FACT-003")
}
