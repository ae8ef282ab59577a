//! AsciiDoc.

use super::outline::{Code, Heading, LinkKind, Outline};
use super::{lines, span_in};

pub fn read(text: &str) -> Outline {
    let mut outline = Outline::default();
    let (mut open, mut language) = (None::<(&str, usize)>, "");
    for (start, line) in lines(text) {
        let end = start + line.len();
        if line.starts_with("include::") {
            macros(&mut outline, text, line);
        } else if let Some((delimiter, from)) = open {
            if line.trim_end() == delimiter {
                match delimiter {
                    "////" => outline.hidden.push(from..start),
                    _ => outline.code.push(Code {
                        range: from..start,
                        is_block: true,
                        language: language.into(),
                    }),
                }
                (open, language) = (None, "");
            }
        } else if matches!(line.trim_end(), "----" | "...." | "////") || line.starts_with("```") {
            open = Some((
                if line.starts_with('`') {
                    "```"
                } else {
                    line.trim_end()
                },
                end,
            ));
        } else if line.starts_with("//") {
            outline.hidden.push(start..end);
        } else if let Some(options) = line.strip_prefix("[source,") {
            language = options.split([',', ']']).next().unwrap_or_default().trim();
        } else {
            if let Some((signs, title)) = line
                .split_once(' ')
                .filter(|it| !it.0.is_empty() && it.0.trim_matches('=').is_empty())
            {
                outline.headings.push(Heading {
                    range: start..end,
                    level: signs.len(),
                    text: title.trim().into(),
                });
            }
            macros(&mut outline, text, line);
            for code in line.split('`').skip(1).step_by(2) {
                outline.code.push(Code {
                    range: span_in(text, code),
                    is_block: false,
                    language: "".into(),
                });
            }
        }
    }
    outline
}

fn macros<'t>(outline: &mut Outline, text: &str, line: &'t str) {
    let after = |opener: &'static str, closers: &'static [char]| {
        let parts = line.split(opener).skip(1);
        parts.filter_map(move |rest: &'t str| {
            Some(rest.split_once(closers)?.0.trim_start_matches(':'))
        })
    };
    let ids = after("[[", &[',', ']'])
        .chain(after("[#", &[',', ']', '.']))
        .chain(after("[id=\"", &['"']));
    outline.labels.extend(ids.map(Into::into));
    for target in after("xref:", &['[']).chain(after("<<", &[',', '>'])) {
        let kind = if target.contains(['#', '/']) || target.ends_with(".adoc") {
            LinkKind::Address
        } else {
            LinkKind::Label
        };
        outline.link(span_in(text, target), kind);
    }
    for target in ["link:", "include:", "image:"]
        .into_iter()
        .flat_map(|name| after(name, &['[']))
    {
        outline.link(span_in(text, target), LinkKind::Address);
    }
}
