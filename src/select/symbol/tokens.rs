//! A definition's canonical form: its tokens, without what a formatter may change.
//!
//! The grammar only says where comments, strings, statements and blocks lie. The splitting is
//! done here, so that a digest does not depend on how a grammar names or divides its nodes.

use std::borrow::Cow;
use std::ops::Range;

use tree_sitter::Node;

use super::syntax::{Syntax, has_child, named_children};
use crate::select::span_in;

/// Python's indentation has meaning. No token of the text is white space, so these cannot clash.
const INDENT: &str = "\t";
const DEDENT: &str = "\n";

enum Mark {
    Comment,
    String,
    /// A token that layout implies.
    Implied(&'static str),
    /// The comma of `(a,)`, which is no trailing comma.
    TupleComma,
}

/// The places in a file that are not read as plain words and signs, in order.
pub struct Marks {
    syntax: &'static Syntax,
    marks: Vec<(Range<usize>, Mark)>,
}

impl Marks {
    pub fn new(syntax: &'static Syntax) -> Self {
        Self {
            syntax,
            marks: Vec::new(),
        }
    }

    /// Whether the walk needs to go inside `node`.
    pub fn enter(&mut self, node: Node, parent: Option<Node>, text: &str) -> bool {
        let (syntax, kind, start) = (self.syntax, node.kind(), node.start_byte());
        let mark = match kind {
            "," if parent.is_some_and(|parent| self.is_tuple_of_one(parent)) => Mark::TupleComma,
            _ if !node.is_named() => return true,
            "block" if syntax.indented => {
                self.marks.push((start..start, Mark::Implied(INDENT)));
                return true;
            }
            _ if syntax.indented && is_docstring(node) => Mark::Comment,
            _ if kind.ends_with("comment") || kind == "line_continuation" => Mark::Comment,
            _ if syntax.strings.contains(&kind) => Mark::String,
            _ if syntax.unparsed == Some(kind) => {
                self.marks.extend(marks_in_macro(text, node.byte_range()));
                return false;
            }
            _ => return true,
        };
        self.marks.push((node.byte_range(), mark));
        false
    }

    /// Ends a node that the walk did not go inside. In Ruby, a name alone is a statement.
    pub fn pass(&mut self, node: Node, parent: Option<Node>) {
        if !self.syntax.indented && node.is_named() && !node.is_extra() {
            self.leave(node, parent);
        }
    }

    pub fn leave(&mut self, node: Node, parent: Option<Node>) {
        let (kind, parent) = (node.kind(), parent.map_or("", |parent| parent.kind()));
        let implied = match kind {
            "block" if self.syntax.indented => DEDENT,
            _ if (self.syntax.ends_statement)(kind, parent) => ";",
            _ => return,
        };
        self.marks
            .push((node.end_byte()..node.end_byte(), Mark::Implied(implied)));
    }

    fn is_tuple_of_one(&self, node: Node) -> bool {
        let tuple = self
            .syntax
            .tuples
            .iter()
            .find(|(kind, _)| *kind == node.kind());
        tuple.is_some_and(|(_, parts)| named_children(node).take(parts + 1).count() == *parts)
    }

    pub fn digest(&self, text: &str, span: Range<usize>) -> [u8; 32] {
        let mut hasher = blake3::Hasher::new();
        for token in self.tokens(text, span) {
            // 0xFF is never in UTF-8, so it parts tokens and no value has such a digest.
            hasher.update(b"\xff").update(token.as_bytes());
        }
        hasher.finalize().into()
    }

    /// Where `name` stands as a word of the code, and not in a comment or a string.
    pub fn places_of(&self, text: &str, name: &str) -> Vec<Range<usize>> {
        let tokens = self.tokens(text, 0..text.len()).into_iter();
        let places = tokens.filter_map(|token| match token {
            Cow::Borrowed(word) if word.trim_start_matches(['$', '@']) == name => {
                Some(span_in(text, word))
            }
            _ => None,
        });
        places.collect()
    }

    fn tokens<'a>(&self, text: &'a str, span: Range<usize>) -> Vec<Cow<'a, str>> {
        let mut tokens = Tokens::default();
        let mut at = span.start;
        let first = self
            .marks
            .partition_point(|(place, _)| place.start < span.start);
        let inside = self.marks[first..]
            .iter()
            .take_while(|(place, _)| place.start < span.end);
        for (place, mark) in inside {
            tokens.split(text.get(at..place.start).unwrap_or_default());
            at = at.max(place.end);
            match mark {
                Mark::Comment => {}
                Mark::String => {
                    tokens.push(self.string(text.get(place.clone()).unwrap_or_default()))
                }
                Mark::Implied(token) => tokens.push((*token).into()),
                Mark::TupleComma => {
                    tokens.push(",".into());
                    tokens.loose_comma = false;
                }
            }
        }
        tokens.split(text.get(at..span.end).unwrap_or_default());
        // What opens or closes at the edges belongs to the surroundings.
        let mut tokens = tokens.all;
        let own = |token: &Cow<str>| !matches!(&**token, ";" | INDENT | DEDENT);
        tokens.truncate(tokens.iter().rposition(own).map_or(0, |last| last + 1));
        tokens.split_off(tokens.iter().position(own).unwrap_or(0))
    }

    fn string<'a>(&self, written: &'a str) -> Cow<'a, str> {
        if self.syntax.either_quote && written.ends_with('\'') && !written.contains(['"', '\\']) {
            written.replace('\'', "\"").replace("\r\n", "\n").into()
        } else {
            written.replace("\r\n", "\n").into()
        }
    }
}

pub fn is_docstring(statement: Node) -> bool {
    let is_plain = |only: Node| only.kind() == "string" && !has_child(only, &["interpolation"]);
    statement.kind() == "expression_statement"
        && statement.child_count() == 1
        && statement.named_child(0).is_some_and(is_plain)
}

/// The body of a `#define` up to its comment.
pub fn before_comment(text: &str, span: Range<usize>) -> &str {
    let mut marks = marks_in_macro(text, span.clone()).into_iter();
    let comment =
        marks.find(|(at, mark)| matches!(mark, Mark::Comment) && text[at.clone()].starts_with('/'));
    let body = text.get(span.start..comment.map_or(span.end, |(at, _)| at.start));
    body.unwrap_or_default().trim()
}

/// The strings, comments and continued lines in the body of a `#define`.
fn marks_in_macro(text: &str, span: Range<usize>) -> Vec<(Range<usize>, Mark)> {
    let bytes = &text.as_bytes()[..span.end.min(text.len())];
    let (mut marks, mut at) = (Vec::new(), span.start);
    while at < bytes.len() {
        let (length, mark) = match &bytes[at..] {
            rest @ [b'/', b'/', ..] => (rest.len(), Mark::Comment),
            [b'\\', b'\r' | b'\n', ..] => (1, Mark::Comment),
            // After a digit, `'` separates thousands.
            [b'0'..=b'9', b'\'', ..] => {
                at += 2;
                continue;
            }
            rest @ [quote @ (b'"' | b'\''), ..] => {
                let mut end = 1;
                while rest.get(end).is_some_and(|byte| byte != quote) {
                    end += if rest[end] == b'\\' { 2 } else { 1 };
                }
                (rest.len().min(end + 1), Mark::String)
            }
            _ => {
                at += 1;
                continue;
            }
        };
        marks.push((at..at + length, mark));
        at += length;
    }
    marks
}

#[derive(Default)]
struct Tokens<'a> {
    all: Vec<Cow<'a, str>>,
    /// The last token is a comma that a closing bracket would make a trailing one.
    loose_comma: bool,
}

impl<'a> Tokens<'a> {
    fn push(&mut self, token: Cow<'a, str>) {
        let last = self.all.last().map_or("", |last| last);
        if token == ";" && last == ";" {
            return;
        }
        // In `[,]` and `[a,,]` the comma makes a hole.
        let loose_comma = token == "," && !matches!(last, "," | "[");
        if self.loose_comma && matches!(&*token, ")" | "]" | "}" | ">") {
            self.all.pop();
        }
        self.loose_comma = loose_comma;
        self.all.push(token);
    }

    /// Words, `++` and `--` are tokens, and so is each other sign.
    fn split(&mut self, code: &'a str) {
        let in_word = |c: char| c.is_alphanumeric() || c == '_' || c == '$';
        let mut rest = code.trim_start();
        while let Some(first) = rest.chars().next() {
            let length = if in_word(first) {
                rest.find(|c| !in_word(c)).unwrap_or(rest.len())
            } else if rest.starts_with("++") || rest.starts_with("--") {
                2
            } else {
                first.len_utf8()
            };
            self.push(rest[..length].into());
            rest = rest[length..].trim_start();
        }
    }
}
