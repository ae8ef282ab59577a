//! What markers need to know of Markdown: where code is, and where a comment changes nothing.
//!
//! CommonMark has too many ways for a comment to matter to list them, so a marker is written only
//! if the page parses as it did before.

use std::fmt::Write;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};

use super::blocks;
use super::edit::{Edit, newline};
use crate::text::lines_around;

/// The extensions that GitHub renders.
pub(super) const OPTIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_GFM);

/// The fenced and inline code that starts before `until`, in order.
pub(super) fn code(text: &str, until: usize) -> Vec<Range<usize>> {
    code_within(text, until, 4)
}

fn code_within(text: &str, until: usize, depth: u8) -> Vec<Range<usize>> {
    let before = &text.as_bytes()[..until];
    let mut code = Vec::new();
    if memchr::memchr(b'`', before).is_none() && memchr::memmem::find(before, b"~~~").is_none() {
        return code;
    }
    let mut indented: Option<Vec<Range<usize>>> = None;
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        match (event, &mut indented) {
            (Event::Text(_), Some(lines)) => lines.push(range),
            (_, Some(lines)) => {
                code.extend(code_in_indented(text, lines, depth - 1));
                indented = None;
            }
            _ if range.start > until => break,
            (Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))), _) => {
                code.push(range)
            }
            (Event::Start(Tag::CodeBlock(_)), _) if depth > 0 => indented = Some(Vec::new()),
            _ => {}
        }
    }
    code
}

/// Indented text may be the body of an MkDocs admonition, with examples of its own.
fn code_in_indented(text: &str, lines: &[Range<usize>], depth: u8) -> Vec<Range<usize>> {
    let (mut body, mut starts) = (String::new(), Vec::new());
    for line in lines {
        starts.push(body.len());
        body.push_str(&text[line.clone()]);
    }
    let origin = |at: usize| {
        let line = starts.partition_point(|&start| start <= at) - 1;
        lines[line].start + at - starts[line]
    };
    let code = code_within(&body, body.len(), depth);
    code.into_iter()
        .map(|code| origin(code.start)..origin(code.end - 1) + 1)
        .collect()
}

/// What `text` renders as, apart from the given comments, in a form that can be compared.
pub(super) fn rendering(text: &str, comments: &[&str]) -> String {
    let mut page = String::new();
    for event in Parser::new_ext(text, OPTIONS) {
        let event = match event {
            Event::Start(Tag::HtmlBlock) | Event::End(TagEnd::HtmlBlock) => continue,
            // The parser keeps a code block's last line end only where the file has one.
            Event::End(TagEnd::CodeBlock) => {
                page.truncate(page.trim_end().len());
                event
            }
            Event::Text(text) => {
                page.push_str(&text);
                continue;
            }
            Event::Html(html) | Event::InlineHtml(html) => {
                let html = comments
                    .iter()
                    .fold(html.to_string(), |html, comment| html.replace(comment, ""));
                if html.trim().is_empty() {
                    continue;
                }
                Event::Html(html.trim().to_owned().into())
            }
            event => event,
        };
        // A space at the end of a heading would become part of its anchor.
        if !matches!(event, Event::End(TagEnd::Heading(_))) {
            page.truncate(page.trim_end_matches(' ').len());
        }
        // Strings print alike whether borrowed or owned only once they are all owned.
        let _ = write!(page, "\0{:?}", event.into_static());
    }
    page
}

/// The inline elements and the blocks that hold `place`, each from the innermost out.
fn enclosing(text: &str, place: &Range<usize>) -> (Vec<Range<usize>>, Vec<Range<usize>>) {
    let (mut inlines, mut blocks, mut in_image) = (Vec::new(), Vec::new(), false);
    for (event, range) in Parser::new_ext(text, OPTIONS).into_offset_iter() {
        if range.start > place.start || range.end < place.end {
            continue;
        }
        match event {
            // A comment in an image's description would become part of it.
            _ if in_image => {}
            Event::Start(Tag::Image { .. }) => {
                in_image = true;
                inlines.push(range);
            }
            Event::Code(_)
            | Event::InlineHtml(_)
            | Event::Start(Tag::Emphasis | Tag::Strong | Tag::Strikethrough | Tag::Link { .. }) => {
                inlines.push(range)
            }
            Event::Start(Tag::TableHead | Tag::TableRow | Tag::TableCell) => {}
            Event::Start(_) => blocks.push(range),
            _ => {}
        }
    }
    if let Some(outer) = blocks.first_mut()
        && let Some(title) = admonition_above(text, outer.start)
    {
        outer.start = title;
    }
    inlines.reverse();
    blocks.reverse();
    // A link's definition belongs to no block.
    blocks.push(blocks::paragraph(text, place.clone()));
    (inlines, blocks)
}

/// Lines that site generators read, and that CommonMark takes for text.
fn is_directive(line: &str) -> bool {
    ["!!!", "???", "=== ", ":::", "$$"]
        .iter()
        .any(|start| line.trim_start().starts_with(start))
}

/// Where the MkDocs admonition starts whose indented body has the block at `start`.
fn admonition_above(text: &str, start: usize) -> Option<usize> {
    let line = lines_around(text, start..start).start;
    let above = text[..line].trim_end().len();
    let title = lines_around(text, above..above);
    (start > line && is_directive(&text[title.clone()])).then_some(title.start)
}

/// `before` as the lines that continue it start: quotation marks stay and bullets become spaces.
fn margin(before: &str) -> String {
    before
        .chars()
        .map(|c| if c == '>' || c == '\t' { c } else { ' ' })
        .collect()
}

/// Where a block's own lines of comment could start. An indented block's go four columns left.
fn block_starts(text: &str, block: &Range<usize>) -> [usize; 3] {
    let line = lines_around(text, block.start..block.start).start;
    let before = &text[line..block.start];
    let outdented = before
        .strip_suffix("    ")
        .or(before.strip_suffix('\t'))
        .unwrap_or(before);
    [block.start, line + outdented.len(), line]
}

fn line_after(text: &str, start: usize, block: &Range<usize>, comment: &str) -> Edit {
    let before = &text[lines_around(text, start..start).start..start];
    let last = text[..block.end].trim_end().len().max(start);
    Edit::insert(
        lines_around(text, last..last).end,
        format!("{}{}{comment}", newline(text), margin(before)),
    )
}

/// Ways to put `comment` at the end of `line`, or else after a block that holds it.
pub(super) fn endings(text: &str, line: Range<usize>, comment: &str) -> Vec<Vec<Edit>> {
    let words = text[line.clone()].trim_end();
    let cell = words.strip_suffix('|').map_or(words, str::trim_end);
    let end = line.start + cell.len();
    let (inlines, blocks) = enclosing(
        text,
        &(text.floor_char_boundary(end.saturating_sub(1))..end),
    );
    let mut ways = Vec::new();
    let in_tag = inlines.first().is_some_and(|inline| inline.end > end)
        || blocks::with_tag(text, end..end) != (end..end);
    if cell.contains(char::is_alphanumeric) && !is_directive(words) && !in_tag {
        ways.push(vec![Edit::insert(end, format!(" {comment}"))]);
    }
    for block in &blocks {
        ways.extend(
            block_starts(text, block).map(|start| vec![line_after(text, start, block, comment)]),
        );
    }
    ways
}
