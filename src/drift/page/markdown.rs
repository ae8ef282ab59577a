//! Markdown, with the HTML, MDX and MyST that is written inside it.

use std::borrow::Cow;
use std::ops::Range;

use pulldown_cmark::{CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::outline::{Code, Heading, LinkKind, Outline};
use super::{indent, lines, span_in};

pub fn read(text: &str) -> Outline {
    let text = &*without_admonitions(text);
    let options = Options::ENABLE_TABLES
        | Options::ENABLE_FOOTNOTES
        | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
    let mut events = Parser::new_ext(text, options).into_offset_iter();
    let (mut outline, mut heading) = (Outline::default(), None::<Heading>);
    for (event, range) in events.by_ref() {
        match event {
            Event::Start(Tag::Heading { level, .. }) => {
                heading = Some(Heading {
                    range,
                    level: level as usize,
                    text: String::new(),
                });
            }
            Event::End(TagEnd::Heading(_)) => {
                outline.headings.extend(heading.take().map(without_id))
            }
            Event::Start(
                Tag::Link {
                    link_type: LinkType::Inline,
                    dest_url,
                    ..
                }
                | Tag::Image {
                    link_type: LinkType::Inline,
                    dest_url,
                    ..
                },
            ) => {
                destination(&mut outline, text, range, "](", &dest_url);
            }
            Event::Start(Tag::CodeBlock(kind)) => block(&mut outline, text, range, &kind),
            Event::Start(Tag::HtmlBlock) | Event::InlineHtml(_) => html(&mut outline, text, range),
            Event::Text(part) => heading.iter_mut().for_each(|it| it.text.push_str(&part)),
            Event::Code(part) => {
                heading.iter_mut().for_each(|it| it.text.push_str(&part));
                let content = span_in(text, text[range.clone()].trim_matches('`'));
                let role = text[..range.start]
                    .strip_suffix('}')
                    .and_then(|it| it.rsplit_once('{'));
                if !role.is_some_and(|(_, role)| outline.role(text, role, content.clone())) {
                    outline.code.push(Code {
                        range: content,
                        is_block: false,
                        language: "".into(),
                    });
                }
            }
            _ => {}
        }
    }
    for (_, definition) in events.reference_definitions().iter() {
        destination(
            &mut outline,
            text,
            definition.span.clone(),
            "]:",
            &definition.dest,
        );
    }
    outline.links.sort_by_key(|link| link.span.start);
    for (_, line) in lines(text) {
        let label = line
            .trim()
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(")="));
        outline.labels.extend(label.map(Into::into));
        // The panels and tabs of MkDocs and Retype have anchors, as headings do.
        let panel = ["==- ", "=== ", "+++ "]
            .iter()
            .find_map(|sign| line.strip_prefix(sign));
        outline.ids.extend(panel.map(Into::into));
        // `{#id}`, `{: #id }` and `{/* #id */}` give an anchor to what they follow.
        let attributes = line
            .split('{')
            .skip(1)
            .map(|rest| rest.trim_start_matches([':', ' ', '/', '*']));
        let ids =
            attributes.filter_map(|rest| rest.strip_prefix('#')?.split([' ', '}', '\\']).next());
        outline.ids.extend(ids.map(Into::into));
    }
    outline
}

/// MkDocs indents the body of a note or a tab, which CommonMark would take for code. That indentation
/// goes to the end of the line above, so that every other byte keeps its offset.
fn without_admonitions(text: &str) -> Cow<'_, str> {
    const OPENERS: [&str; 4] = ["!!! ", "??? ", "???+ ", "=== \""];
    if !OPENERS.iter().any(|opener| text.contains(opener)) {
        return text.into();
    }
    let (mut bytes, mut open, mut previous_end) = (text.as_bytes().to_vec(), Vec::new(), 0);
    for (start, line) in lines(text) {
        if !line.trim().is_empty() {
            let depth = indent(line);
            open.retain(|outer| *outer + 4 <= depth);
            if line.bytes().take(4 * open.len()).all(|byte| byte == b' ') {
                bytes[previous_end..start + 4 * open.len()].rotate_right(4 * open.len());
            }
            if OPENERS
                .iter()
                .any(|opener| line[depth..].starts_with(opener))
            {
                open.push(depth);
            }
        }
        previous_end = start + line.len();
    }
    String::from_utf8(bytes).map_or(text.into(), Cow::Owned)
}

fn without_id(mut heading: Heading) -> Heading {
    if let Some((title, _)) = heading
        .text
        .rsplit_once('{')
        .filter(|(_, rest)| rest.contains('#'))
    {
        heading.text.truncate(title.trim_end().len());
    }
    heading
}

/// A destination with escapes is not found as it is written, and is left unchecked.
fn destination(outline: &mut Outline, text: &str, link: Range<usize>, opener: &str, address: &str) {
    let written = &text[link.clone()];
    let found = written
        .rfind(opener)
        .and_then(|from| Some(from + written[from..].find(address)?));
    if let Some(at) = found {
        outline.link(
            link.start + at..link.start + at + address.len(),
            LinkKind::Address,
        );
    }
}

fn block(outline: &mut Outline, text: &str, range: Range<usize>, kind: &CodeBlockKind) {
    let written = &text[range];
    let (info, body) = match kind {
        CodeBlockKind::Indented => (&written[..0], written),
        CodeBlockKind::Fenced(_) => {
            let (first, body) = written.split_at(written.find('\n').unwrap_or(written.len()));
            (
                first.trim().trim_start_matches(['`', '~']).trim(),
                body.trim_end().trim_end_matches(['`', '~']),
            )
        }
    };
    if let Some((name, argument)) = info.strip_prefix('{').and_then(|rest| rest.split_once('}')) {
        outline.directive(text, name, argument, body);
        let names = body
            .lines()
            .filter_map(|line| line.trim().strip_prefix(":name: "));
        outline.labels.extend(names.map(Into::into));
    }
    // A fence that is never closed hides the headings after it only from some renderers.
    if matches!(kind, CodeBlockKind::Fenced(_)) && !written.trim_end().ends_with(['`', '~']) {
        let titles = body.lines().filter(|line| line.starts_with('#'));
        outline.ids.extend(titles.map(Into::into));
    }
    let language = info.split([' ', ',', '{', ':']).next().unwrap_or_default();
    outline.code.push(Code {
        range: span_in(text, body),
        is_block: true,
        language: language.to_lowercase().into(),
    });
}

fn html(outline: &mut Outline, text: &str, range: Range<usize>) {
    for (number, part) in text[range].split("<!--").enumerate() {
        let (comment, shown) = match part.find("-->") {
            _ if number == 0 => part.split_at(0),
            end => part.split_at(end.unwrap_or(part.len())),
        };
        if !comment.is_empty() {
            outline.hidden.push(span_in(text, comment));
        }
        for (at, _) in shown.match_indices('=') {
            let name = shown[..at]
                .rsplit(char::is_whitespace)
                .next()
                .unwrap_or_default();
            let rest = &shown[at + 1..];
            let value = match rest.chars().next() {
                Some(quote @ ('"' | '\'')) => rest[1..].split(quote).next(),
                _ => rest.split([' ', '>', '\n']).next(),
            };
            match (name, value) {
                ("href" | "src" | "srcset", Some(value)) => {
                    outline.link(span_in(text, value), LinkKind::Address)
                }
                ("id" | "name", Some(value)) => outline.ids.push(value.into()),
                _ => {}
            }
        }
        // `<h2>Title</h2>` has an anchor as `## Title` does.
        for (at, _) in shown.match_indices("<h") {
            if let Some((tag, _)) = shown[at + 2..]
                .split_once("</h")
                .filter(|it| it.0.starts_with(['1', '2', '3', '4', '5', '6']))
            {
                let words = tag
                    .split('<')
                    .filter_map(|part| Some(part.split_once('>')?.1));
                outline.ids.push(words.collect());
            }
        }
    }
}
