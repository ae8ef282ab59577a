//! reStructuredText, with Sphinx's roles and directives.

use std::ops::Range;

use super::outline::{Code, Heading, LinkKind, Outline};
use super::{indent, lines, span_in};

pub fn read(text: &str) -> Outline {
    let all: Vec<_> = lines(text).collect();
    let (mut outline, mut underlines) = (Outline::default(), Vec::new());
    let (mut at, mut prose_from) = (0, 0);
    while let Some(&(start, line)) = all.get(at) {
        at += 1;
        let content = line.trim();
        if let Some(sign) = all.get(at).and_then(|(_, next)| underline(content, next)) {
            if !underlines.contains(&sign) {
                underlines.push(sign);
            }
            let level = underlines
                .iter()
                .take_while(|known| **known != sign)
                .count()
                + 1;
            outline.headings.push(Heading {
                range: start..start + line.len(),
                level,
                text: content.into(),
            });
        }
        let explicit = content.strip_prefix(".. ");
        outline
            .labels
            .extend(content.strip_prefix(":name: ").map(Into::into));
        if explicit.is_none() && !content.ends_with("::") {
            continue;
        }
        let is_inside =
            |(_, inner): &&(usize, &str)| inner.trim().is_empty() || indent(inner) > indent(line);
        let count = all[at..].iter().take_while(is_inside).count();
        let offset = |at: usize| all.get(at).map_or(text.len(), |line| line.0);
        let body = offset(at)..offset(at + count);
        let language = match explicit.map(|rest| (rest, rest.split_once("::"))) {
            None => "",
            Some((rest, _)) if rest.starts_with('_') => {
                match rest[1..].split_once(": ") {
                    Some((_, address)) => {
                        outline.link(span_in(text, address.trim()), LinkKind::Address)
                    }
                    None => outline
                        .labels
                        .push(rest[1..].trim_end_matches(':').trim_matches('`').into()),
                }
                continue;
            }
            Some((_, Some(("code" | "code-block" | "sourcecode", language)))) => language.trim(),
            Some((_, Some((name, argument)))) => {
                let name = name.rsplit(' ').next().unwrap_or(name);
                outline.directive(text, name, argument, &text[body]);
                continue;
            }
            Some((rest, None)) => {
                if !rest.starts_with('[') {
                    outline.hidden.push(start..body.end);
                }
                continue;
            }
        };
        inline(&mut outline, text, prose_from..body.start);
        (prose_from, at) = (body.end, at + count);
        outline.code.push(Code {
            range: body,
            is_block: true,
            language: language.into(),
        });
    }
    inline(&mut outline, text, prose_from..text.len());
    outline
}

/// The character that `next` underlines `title` with.
fn underline(title: &str, next: &str) -> Option<char> {
    let sign = next.chars().next().filter(char::is_ascii_punctuation)?;
    let is_rule =
        next.trim_end().chars().all(|c| c == sign) && next.len() >= title.chars().count().min(4);
    (is_rule && title.contains(char::is_alphanumeric)).then_some(sign)
}

fn inline(outline: &mut Outline, text: &str, prose: Range<usize>) {
    let mut rest = &text[prose];
    while let Some(open) = rest.find('`') {
        let before = &rest[..open];
        let opened = rest[open..].trim_start_matches('`');
        let ticks = &rest[open..rest.len() - opened.len()];
        let closed = opened.split_once(ticks).filter(|(inner, _)| {
            ticks.len() < 3 && !inner.contains("\n\n") && !inner.contains("\n\r\n")
        });
        let Some((inner, after)) = closed else {
            rest = opened;
            continue;
        };
        rest = after;
        let range = span_in(text, inner);
        let role = before
            .strip_suffix(':')
            .and_then(|it| it.rsplit(':').next());
        if ticks.len() == 1 && after.starts_with('_') {
            if inner.ends_with('>') {
                outline.titled_link(text, range, LinkKind::Address);
            }
        } else if !role.is_some_and(|role| outline.role(text, role, range.clone())) {
            outline.code.push(Code {
                range,
                is_block: false,
                language: "".into(),
            });
        }
    }
}
