//! Puts an open marker beside a passage, without changing how the page renders.

use std::ops::Range;

use super::Citing;
use crate::Result;
use crate::filetype::{CommentStyle, FileType, HTML, Layout};
use crate::marker::edit::{Edit, apply, newline};
use crate::marker::pair::Located;
use crate::marker::{Kind, blocks, markdown, stamp, token};
use crate::select::front_matter_end;
use crate::text::lines_around;

impl Citing<'_> {
    /// The indentation of a comment line beside `lines`, and what parts it from them.
    fn setting<'t>(&self, text: &'t str, lines: &Range<usize>) -> (&'t str, String) {
        let block = &text[lines.clone()];
        let indent = &block[..block.len() - block.trim_start_matches([' ', '\t']).len()];
        match self.syntax().layout {
            Layout::Rst => ("", newline(text).repeat(2)),
            Layout::AsciiDoc => ("", newline(text).into()),
            _ => (indent, newline(text).into()),
        }
    }

    pub(super) fn add_open(&self) -> Result<String> {
        if self.syntax().layout == Layout::Unknown {
            return Err(self.has_no_comments());
        }
        let (text, region) = (self.text, self.region()?);
        let is_open = |found: &&Located| matches!(found.marker.kind, Kind::Open { .. });
        if self
            .own()
            .iter()
            .filter(is_open)
            .any(|found| region.contains(&found.opener.start))
        {
            return Ok(text.to_owned());
        }
        let end = match (
            self.placement.line,
            self.visible(token::spellings(text, self.value.text), |it| it)?
                .as_slice(),
        ) {
            (None, [place]) => place.end,
            _ => text[..region.end].trim_end().len(),
        };
        let line = lines_around(text, end..end);
        let body = format!("fact:{} @{}", self.name, stamp(self.value.text));
        let ways = |style: CommentStyle| {
            let comment = style.around(&body);
            match self.syntax().layout {
                Layout::Markdown | Layout::Mdx => {
                    let matter = text[..front_matter_end(text)].trim_end().len();
                    if line.start < matter {
                        let end = lines_around(text, matter..matter).end;
                        return vec![vec![Edit::insert(
                            end,
                            format!("{}{comment}", newline(text)),
                        )]];
                    }
                    markdown::endings(text, line.clone(), &comment)
                }
                Layout::Html | Layout::Plain => {
                    let end = blocks::with_tag(text, line.end..line.end).end;
                    vec![vec![Edit::insert(end, format!(" {comment}"))]]
                }
                layout => {
                    let lines = blocks::lines(layout, text, line.clone());
                    let (indent, gap) = self.setting(text, &lines);
                    vec![vec![Edit::insert(
                        lines.end,
                        format!("{gap}{indent}{comment}"),
                    )]]
                }
            }
        };
        let style = if self.site.is_mdx {
            FileType::of(".mdx")
        } else {
            self.syntax()
        }
        .written();
        // The parser knows no MDX, so it is shown an HTML comment in the same place.
        let mut ways = ways(style).into_iter().zip(ways(HTML));
        let (edits, _) = ways
            .find(|(edits, probe)| self.adds_only_a_marker(text, edits, probe, &[&body]))
            .ok_or_else(|| self.no_room(line.clone()))?;
        Ok(apply(text, edits))
    }
}
