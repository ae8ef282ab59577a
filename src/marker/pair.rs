//! Pairs opening comments with closing ones, and makes markers of them.

use std::ops::Range;

use compact_str::CompactString;

use super::comment::{self, Comment};
use super::{Binding, Kind, Marker, SpanOptions, Stamp, markdown, token};
use crate::filetype::FileType;
use crate::text::{brief, line_of};

/// Each span keeps a copy of its text, so nesting has to be bounded.
const MAX_NESTING: usize = 128;

/// A marker, with the places that edits need.
pub(super) struct Located {
    pub marker: Marker,
    pub opener: Range<usize>,
    pub closer: Option<Range<usize>>,
    /// An open marker's stamp with the space before it; empty where it has none.
    pub stamp: Range<usize>,
}

pub(super) fn scan(syntax: FileType, text: &str) -> Vec<Located> {
    let mut comments = comment::comments(syntax, text);
    if let Some(last) = comments.last().filter(|_| syntax.is_markdown()) {
        let code = markdown::code(text, last.range.start);
        comments.retain(|comment| {
            !token::is_within(&code, &(comment.range.start..comment.range.start + 1))
        });
    }
    let partners = partners(&comments);
    let (mut line, mut counted, mut depth) = (1, 0, 0);
    let mut found = Vec::with_capacity(comments.len() / 2 + 1);
    for (at, comment) in comments.iter().enumerate() {
        if comment.closes && partners[at].is_some() {
            depth -= 1;
            continue;
        }
        depth += usize::from(partners[at].is_some());
        line += line_of(&text[counted..], comment.range.start - counted) - 1;
        counted = comment.range.start;

        let whole = &comments[at..=partners[at].unwrap_or(at)];
        let closer = whole[1..].last().map(|closer| closer.range.clone());
        let kind = if depth > MAX_NESTING {
            Err(format!("spans are nested past the limit of {MAX_NESTING}"))
        } else {
            kind(text, comment, &whole[1..])
        };
        let name = name(comment);
        found.push(Located {
            marker: Marker {
                name: name.into(),
                line,
                binding: Binding::Comments,
                range: comment.range.start..closer.as_ref().unwrap_or(&comment.range).end,
                kind: kind.unwrap_or_else(|reason| Kind::Malformed {
                    reason: reason.into(),
                }),
            },
            opener: comment.range.clone(),
            closer,
            stamp: comment.words_end - (comment.words.len() - name.len())..comment.words_end,
        });
    }
    found
}

fn name<'a>(comment: &Comment<'a>) -> &'a str {
    comment
        .words
        .split(char::is_whitespace)
        .next()
        .unwrap_or_default()
}

/// For each comment, the one that closes it or that it closes. A closer takes the nearest opener
/// that could start a span, or the nearest of the name that it gives.
fn partners(comments: &[Comment]) -> Vec<Option<usize>> {
    let mut partners = vec![None; comments.len()];
    let mut waiting: Vec<usize> = Vec::new();
    for (at, comment) in comments.iter().enumerate() {
        if !comment.closes {
            if comment.casp || !comment.words.contains(" @") {
                waiting.push(at);
            }
            continue;
        }
        let fits = |&opener: &usize| {
            let opener = &comments[opener];
            opener.casp == comment.casp
                && (comment.words.is_empty() || comment.words == name(opener))
        };
        if let Some(back) = waiting.iter().rev().take(MAX_NESTING).position(fits) {
            let place = waiting.len() - 1 - back;
            (partners[at], partners[waiting[place]]) = (Some(waiting[place]), Some(at));
            waiting.truncate(place);
        }
    }
    partners
}

/// `rest` is the comments after `opener`, up to the one that closes it.
fn kind(text: &str, opener: &Comment, rest: &[Comment]) -> Result<Kind, String> {
    if let Some(fault) = opener.fault.or(rest.last().and_then(|closer| closer.fault)) {
        return Err(fault.into());
    }
    if opener.closes {
        return Err(
            "`/fact` closes no span: its opening marker is missing, mistyped or has a stamp".into(),
        );
    }
    let mut words = opener.words.split_whitespace();
    let name = words.next().ok_or("the marker names no fact")?;
    if !comment::is_name(name) {
        return Err(format!(
            "`{}` is not a name: use letters, digits, `.`, `_`, `-` and `/`",
            brief(name)
        ));
    }
    let (mut format, mut stamp) = (SpanOptions::default(), Stamp::None);
    for word in words {
        match word.strip_prefix('@') {
            Some(_) if stamp != Stamp::None => return Err("the marker has two stamps".into()),
            Some("review") => stamp = Stamp::Review,
            Some(hash) if hash.len() == 6 && hash.bytes().all(|b| b.is_ascii_hexdigit()) => {
                stamp = Stamp::Hash(hash.to_ascii_lowercase().into());
            }
            Some(_) => {
                return Err(format!(
                    "`{}` is not a stamp: write `@review`, then confirm it",
                    brief(word)
                ));
            }
            None => format.set(word)?,
        }
    }
    match rest.split_last().filter(|_| !opener.casp) {
        Some(_) if stamp != Stamp::None => Err("a span takes no stamp".into()),
        Some((closer, nested)) => {
            let inner = opener.range.end..closer.range.start;
            let around = [&text[..opener.range.start], &text[closer.range.end..]];
            if token::cuts_a_number(around, &text[inner.clone()]) {
                return Err("the number goes on outside the span".into());
            }
            Ok(Kind::Span {
                text: blanked(text, inner.clone(), nested),
                inner,
                format,
            })
        }
        None if format == SpanOptions::default() => Ok(Kind::Open { stamp }),
        None => Err("options are for a span, and no `/fact` closes this one".into()),
    }
}

/// The text at `inner`. Spaces stand for the `nested` comments, whose names and options would
/// otherwise pass for values.
fn blanked(text: &str, inner: Range<usize>, nested: &[Comment]) -> CompactString {
    let mut blanked = CompactString::default();
    let mut from = inner.start;
    for comment in nested {
        blanked.push_str(&text[from..comment.range.start]);
        blanked.extend(comment.range.clone().map(|_| ' '));
        from = comment.range.end;
    }
    blanked.push_str(&text[from..inner.end]);
    blanked
}

#[cfg(test)]
mod tests {
    use crate::marker::{Kind, find, may_hold_markers};

    /// Each marker as `line name text`, `line name open` or `line name !`.
    fn seen(path: &str, text: &str) -> Vec<String> {
        let markers = find(path, text);
        assert!(markers.is_empty() || may_hold_markers(text.as_bytes()));
        let describe = |kind: &Kind| match kind {
            Kind::Span { text, .. } => text.trim().to_owned(),
            Kind::Open { .. } => "open".into(),
            Kind::Malformed { .. } => "!".into(),
        };
        markers
            .iter()
            .map(|m| format!("{} {} {}", m.line, m.name, describe(&m.kind)))
            .collect()
    }

    #[test]
    fn every_kind_of_file_has_its_comments() {
        for (path, text) in [
            ("a.md", "é <!--fact:x@live-->5<!--/fact-->"),
            ("a.md", "<!---\tfact:x@live --->5<!-- /fact:x@live -->"),
            ("a.MDX", "a {/* fact:x@live */}5{/* /fact */}"),
            ("a.rst", ".. fact:x@live\r\n\r\n5\r\n\r\n.. /fact\r\n"),
            ("a.adoc", "// fact:x@live\n5\n// /fact"),
            ("a.tex", "% fact:x@live\n5\n% /fact"),
            ("a.org", "# fact:x@live\n5\n# /fact"),
            ("a.txt", "<!-- fact:x@live -->5<!-- /fact -->"),
            ("a.html", "<b><!--\n fact:x@live\n-->5<!-- /fact --></b>"),
            ("a.rs", "\t/// fact:x@live\n5\n\t//! /fact"),
            ("a.rs", "//! Up to <!-- fact:x@live -->5<!-- /fact -->."),
            ("a.c", "int a = /* fact:x@live */ 5 /* /fact */;"),
            ("a.sql", "-- fact:x@live\n5\n-- /fact"),
            ("Dockerfile", "#fact:x@live\n5\n#/fact"),
        ] {
            assert_eq!(seen(path, text), ["1 x@live 5"], "{path}: {text}");
        }
        assert_eq!(seen("a.py", "\nLIMIT = 5  # fact:x @1A2b3c"), ["2 x open"]);
    }

    #[test]
    fn prose_is_never_a_marker() {
        let prose = "fun fact: x\nartifact:x\nfact:x\n# Fact: sleep\n# Fact\n# fact: cats purr\n# the fact:x\n\
            <!-- fact check -->\n<!-- fact-check -->\n<!-- artifact:x -->\n<!-- factory:x -->\n<!-- FACTS:START -->\n\
            .. fact:: x\nhttps://fact:80/fact\nso... fact:x\n// /fact/x is a path\n<fact:x>\n\\<!-- fact:x -->\n% end fact\n";
        for path in [
            "a.md", "a.mdx", "a.txt", "a.rst", "a.org", "a.adoc", "a.tex", "a.html", "a.rs", "a.py",
        ] {
            assert_eq!(seen(path, prose), [""; 0], "{path}");
        }
        assert_eq!(seen("a.md", "# fact:x\n"), [""; 0]);
        assert!(!may_hold_markers(b"In fact, the artifact: a fun fact: x"));
    }

    #[test]
    fn a_mistyped_marker_is_reported_once() {
        for text in [
            "<!-- fact: x -->5<!-- /fact -->",
            "<!-- fact: x -->",
            "<!-- Fact:x -->",
            "<!-- FACT:x -->",
            "<!-- facts:x -->",
            "<!-- fact :x -->",
            "<!-- fact x @review -->",
            "<!- fact:x -->",
            "<!— fact:x —>",
            "<!-- fact:x ->5<!-- /fact -->",
            "<!-- fact:x",
            "<!-- fact:x -->5<!-- fact -->",
            "<!-- fact:x -->5<!-- /fact",
            "<!-- fact:x -->5<!-- \\fact -->",
            "<!-- fact:x -->5<!-- endfact -->",
            "<!-- fact:x -->5<!-- /facts -->",
            "<!-- fact:x roud=1 -->5<!-- /fact -->",
            "<!-- fact:x round=1 -->5",
            "<!-- fact:x @12 -->",
            "<!-- fact:x -->1.2<!-- /fact -->.3",
            "<!-- fact:x -->1.2<!-- /fact -->-rc.1",
            "<!-- fact:x -->3<!-- /fact -->0 s",
            "<!-- fact:x -->3<!-- /fact -->,000",
            "1<!-- fact:x -->5<!-- /fact -->",
            "1.<!-- fact:x -->2.3<!-- /fact -->",
        ] {
            assert_eq!(seen("a.md", text), ["1 x !"], "{text}");
        }
        assert_eq!(seen("a.md", "<!-- fcat:x -->5\n<!-- /fact -->"), ["2  !"]);
        assert_eq!(seen("a.md", "<!-- fact:a,b -->"), ["1 a,b !"]);
        assert_eq!(seen("a.py", "# fact: x"), ["1 x !"]);
    }

    #[test]
    fn a_span_may_be_a_part_of_a_version() {
        let page = "1.<!-- fact:a -->96<!-- /fact -->.0, <!-- fact:b -->1<!-- /fact -->.<!-- fact:c -->2<!-- /fact -->.x";
        assert_eq!(seen("a.md", page), ["1 a 96", "1 b 1", "1 c 2"]);
    }

    #[test]
    fn a_marker_in_markdown_code_is_an_example() {
        let page = "```\n<!-- fact:a -->\n```\n~~~\n<!-- fact:b -->\n~~~\n`<!-- fact:c -->`\n\n\
            !!! note\n\n    It is <!-- fact:d -->5<!-- /fact -->, not `<!-- fact:e -->`.\n\n    ```\n    <!-- fact:f -->\n    ```\n";
        assert_eq!(seen("a.md", page), ["11 d 5"]);
        assert_eq!(
            seen("a.md", "A ` tick.\n\nB <!-- fact:a --> `"),
            ["3 a open"]
        );
    }

    #[test]
    fn spans_nest_and_open_markers_stay_open() {
        let page = "<!-- fact:o -->\n<!-- fact:a -->\n<!-- fact:b round=1 -->\n5 <!-- fact:s @review -->\n<!-- /fact -->\n<!-- /fact -->";
        assert_eq!(
            seen("a.md", page),
            ["1 o open", "2 a 5", "3 b 5", "4 s open"]
        );
        let deep = "<!-- fact:a -->".repeat(129) + &"<!-- /fact -->".repeat(129);
        assert_eq!(seen("a.md", &deep).last().unwrap(), "1 a !");
    }

    #[test]
    fn casp_markers_are_open_whether_closed_or_not() {
        let page = "a <!-- casp:fact a -->$5<!-- /casp:fact --> <!-- casp:fact b --> <!-- casp:fact c @review -->5<!-- /casp:fact -->";
        assert_eq!(seen("a.md", page), ["1 a open", "1 b open", "1 c open"]);
    }
}
