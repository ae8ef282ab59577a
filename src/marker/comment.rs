//! Finds the comments that are markers, or were meant to be.
//!
//! The search starts from the word `fact` and looks outwards, so a text without it costs two
//! passes of memchr. Prose never counts: the word has to open a comment.

use std::ops::Range;
use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::filetype::{CommentStyle, FileType, HTML};

/// How far a comment's end is looked for, so that unclosed ones cannot make the search quadratic.
const LONGEST: usize = 1024;

#[derive(Debug)]
pub(super) struct Comment<'a> {
    pub range: Range<usize>,
    pub closes: bool,
    /// Written as CASP does: `casp:fact ID`.
    pub casp: bool,
    /// The name, then the options or the stamp.
    pub words: &'a str,
    /// Where `words` end.
    pub words_end: usize,
    pub fault: Option<&'static str>,
}

/// Where the word may start a marker: not inside a word, nor after one as in "fun fact".
fn keywords(bytes: &[u8]) -> impl Iterator<Item = usize> {
    // Making a searcher takes longer than searching a short file.
    static TAILS: LazyLock<[Finder; 2]> = LazyLock::new(|| ["act", "ACT"].map(Finder::new));
    let tails = TAILS.iter().flat_map(|tail| tail.find_iter(bytes));
    tails.filter_map(|at| at.checked_sub(1)).filter(|&at| {
        let goes_on = |b: &u8| b.is_ascii_alphabetic() && *b != b's';
        bytes[at].eq_ignore_ascii_case(&b'f') && !bytes.get(at + 4).is_some_and(goes_on) && {
            let before = bytes[..at].trim_ascii_end();
            before.last().is_some_and(|b| !b.is_ascii_alphanumeric()) || before.ends_with(b"end")
        }
    })
}

/// A quick test on a file's undecoded bytes. If it is false, the file has no marker.
pub fn may_hold_markers(bytes: &[u8]) -> bool {
    bytes.starts_with(b"\xff\xfe")
        || bytes.starts_with(b"\xfe\xff")
        || keywords(bytes).next().is_some()
}

/// The marker comments of `text`, in order.
pub(super) fn comments(syntax: FileType, text: &str) -> Vec<Comment<'_>> {
    let mut comments: Vec<_> = keywords(text.as_bytes())
        .filter_map(|at| read(syntax, text, at))
        .collect();
    comments.sort_by_key(|comment| comment.range.start);
    comments.dedup_by(|next, kept| next.range.start < kept.range.end);
    comments
}

/// Whether `word` can name a fact, with or without `@CONTEXT`.
pub fn is_name(word: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || "._-/".contains(c))
    };
    word.splitn(2, '@').all(is_part)
}

/// Reads the comment around the keyword at `at`.
fn read(syntax: FileType, text: &str, at: usize) -> Option<Comment<'_>> {
    let casp = text[..at].ends_with("casp:");
    let before = &text[..at - if casp { "casp:".len() } else { 0 }];
    let (opening, slash) = match opening(syntax, before) {
        Some(opening) => (opening, ""),
        None => ["/", "/ ", "\\", "end", "end ", "end-", "end:"]
            .into_iter()
            .find_map(|slash| Some((opening(syntax, before.strip_suffix(slash)?)?, slash)))?,
    };
    let (keyword, from) = (text.get(at..at + 4)?, at + 4);
    let (body, end, is_ended) = body(text, from, opening.style);
    let exact = keyword == "fact";
    let in_line = opening.style.takes_line();
    let words = body
        .trim_start_matches('s')
        .trim_start()
        .trim_start_matches([':', '='])
        .trim_start();
    let joint = &body[..body.len() - words.len()];

    let closes = !slash.is_empty() || body.is_empty();
    let fault = if closes {
        let named = !joint.is_empty() && is_name(words);
        let proper = exact && slash == "/" && !joint.starts_with('s');
        // `# Fact` is a heading and `# end fact` is prose.
        if !(words.is_empty() || named) || (in_line && slash != "/") {
            return None;
        }
        (!proper).then_some("a span is closed by `/fact`")
    } else if exact && (joint == ":" || (casp && !joint.is_empty())) {
        None
    } else if is_near_miss(keyword, joint, words, in_line) {
        Some("a marker starts with `fact:NAME`, in lower case and with no space")
    } else {
        return None;
    };
    let fault = match (opening.is_sound, is_ended) {
        (false, _) => Some("a comment starts with `<!--`"),
        (_, false) => Some("the comment is not closed"),
        _ => fault,
    };
    Some(Comment {
        range: opening.start..end,
        closes,
        casp,
        words,
        words_end: from + body.len(),
        fault,
    })
}

/// Tells `<!-- fact: rate -->` from `<!-- fact: cats purr -->` and `<!-- fact check -->`.
fn is_near_miss(keyword: &str, joint: &str, words: &str, in_line: bool) -> bool {
    let mut words = words.split_whitespace();
    let name = words.next().unwrap_or_default();
    let has_options = words.clone().next().is_some();
    let is_option = |word: &str| word.starts_with('@') || word.contains('=') || word == "percent";
    // `.. fact::` is a directive, `# Fact: x` a sentence, and `facts:start` another tool's.
    let is_other = joint.contains("::")
        || (in_line && keyword != "fact" && joint.ends_with(' '))
        || ["start", "begin", "end"]
            .iter()
            .any(|word| name.eq_ignore_ascii_case(word));
    (joint.contains([':', '=']) || (has_options && !joint.is_empty()))
        && is_name(name)
        && words.all(is_option)
        && !is_other
}

struct Opening {
    start: usize,
    style: CommentStyle,
    is_sound: bool,
}

/// The start of a comment that `before` ends with.
fn opening(syntax: FileType, before: &str) -> Option<Opening> {
    let sound = syntax.comments.iter().chain([&HTML]).find_map(|&style| {
        let start = if style.takes_line() {
            line_opening(syntax, before, style)?
        } else {
            let rest = before.trim_end().strip_suffix(style.open)?;
            (!rest.ends_with('\\')).then_some(rest.len())?
        };
        Some(Opening {
            start,
            style,
            is_sound: true,
        })
    });
    sound.or_else(|| {
        // `<!-`, `<--`, or the dash that an editor made of two hyphens.
        let rest = before.trim_end_matches(['!', '-', '–', '—', ' ', '\t']);
        let marks = before[rest.len()..].trim();
        let start = rest
            .strip_suffix('<')
            .filter(|rest| !rest.ends_with('\\'))?
            .len();
        (marks.len() > 1).then_some(Opening {
            start,
            style: HTML,
            is_sound: marks.starts_with("!--"),
        })
    })
}

fn line_opening(syntax: FileType, before: &str, style: CommentStyle) -> Option<usize> {
    // `///`, `//!` and `##` open comments too.
    let marks = before.trim_end_matches([' ', '\t']);
    let marks = marks.strip_suffix('!').unwrap_or(marks);
    let rest = marks
        .strip_suffix(style.open)?
        .trim_end_matches(|c| style.open.ends_with(c));
    let indented = rest.trim_end_matches([' ', '\t']);
    let is_first = indented.is_empty() || indented.ends_with('\n');
    let is_trailing = syntax.has_trailing_comments() && indented.len() < rest.len();
    (is_first || is_trailing).then_some(rest.len())
}

/// What a comment says from `from` on, where it ends, and whether it ends as it should.
fn body(text: &str, from: usize, style: CommentStyle) -> (&str, usize, bool) {
    let rest = &text[from..text.floor_char_boundary(from + LONGEST)];
    let closed = (!style.takes_line())
        .then(|| rest.find(style.close))
        .flatten();
    match closed.filter(|&end| !rest[..end].contains(style.open)) {
        Some(end) => {
            let body = &rest[..end];
            let body = body.strip_suffix(" -").unwrap_or(body);
            (body.trim_end(), from + end + style.close.len(), true)
        }
        None => {
            let ends = |c| c == '\n' || c == '\r' || (!style.takes_line() && "<>".contains(c));
            let line = rest.split(ends).next().unwrap_or_default().trim_end();
            let body = if style.takes_line() {
                line
            } else {
                line.trim_end_matches(['-', '–', '—', ' '])
            };
            (body, from + line.len(), style.takes_line())
        }
    }
}
