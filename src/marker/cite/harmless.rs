//! Where a marker is known to be harmless: in ordinary Markdown text that no tool will trip over.

use std::fmt;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use crate::filetype::{FileType, Layout};
use crate::marker::anchor::past_markers;
use crate::marker::{blocks, markdown};
use crate::select::front_matter_end;
use crate::text::lines_around;

/// Why a place is cited without a marker.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Asked,
    NotMarkdown,
    Mdx,
    Hugo,
    Formatter,
    Generated,
    Skipped,
    Template,
    FrontMatter,
    Heading,
    Code,
    Table,
    Link,
    LineStart,
    Directive,
    Markup,
}

impl fmt::Display for Obstacle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Asked => "you asked for none",
            Self::NotMarkdown => "the file is not Markdown",
            Self::Mdx => "the page may be compiled as MDX",
            Self::Hugo => "Hugo builds this project's pages",
            Self::Formatter => "a formatter wraps this project's prose",
            Self::Generated => "the text is generated",
            Self::Skipped => ".gitattributes keeps the file out of the search for markers",
            Self::Template => "the page has template tags",
            Self::FrontMatter => "it is in front matter",
            Self::Heading => "it is in a heading",
            Self::Code => "it is in code or indented text",
            Self::Table => "it is in a table",
            Self::Link => "it is in a link",
            Self::LineStart => "it starts a line",
            Self::Directive => "it is next to HTML or another tool's directive",
            Self::Markup => "the text around it may be markup",
        })
    }
}

/// What the project does with its Markdown, as far as that rules out markers.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Site {
    pub obstacle: Option<Obstacle>,
    /// The page is compiled as MDX, whatever its name, so that an HTML comment is an error.
    pub is_mdx: bool,
}

impl Site {
    /// Whether a file of this name may say anything about the site.
    pub fn is_setting(path: &str) -> bool {
        let name = crate::path::file_name(path);
        let starts = "docusaurus.config. hugo. config. .prettierrc prettier.config. package.json \
                      deno.json dprint.json .dprint.json .mdformat.toml .pre-commit-config.";
        starts
            .split_whitespace()
            .any(|start| name.starts_with(start))
            || name.ends_with(".gotmpl")
    }

    /// Takes in what the file at `path` says about the page at `doc`. Its text is read only if needed.
    pub fn learn<E>(
        &mut self,
        doc: &str,
        path: &str,
        text: impl FnOnce() -> Result<String, E>,
    ) -> Result<(), E> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |at| at + 1));
        let (is_above, stem) = (
            doc.starts_with(folder),
            name.split('.').next().unwrap_or_default(),
        );
        // A site in `website/` often takes its pages from `docs/` beside it.
        let pages = doc.strip_prefix(folder).unwrap_or(doc);
        let found = match stem {
            _ if path.strip_suffix(".gotmpl") == Some(doc) => Some(Obstacle::Generated),
            _ if name.ends_with(".gotmpl") => None,
            "docusaurus" => {
                let sources = ["docs/", "blog/", "src/", "i18n/", "versioned_docs/"];
                self.is_mdx |= sources.iter().any(|it| pages.starts_with(it));
                // Any other page may be imported by one of those.
                Some(Obstacle::Mdx)
            }
            "hugo" | "config" => {
                let is_content = doc.starts_with("content/") || doc.contains("/content/");
                let is_data = [".toml", ".yaml", ".yml", ".json"]
                    .iter()
                    .any(|it| name.ends_with(it));
                let is_hugo = is_content
                    && is_data
                    && (stem == "hugo" || text()?.to_lowercase().contains("baseurl"));
                is_hugo.then_some(Obstacle::Hugo)
            }
            _ if is_above => {
                let text: String = text()?
                    .chars()
                    .filter(|c| c.is_alphanumeric() || *c == '-')
                    .collect();
                let wraps = |sign: &&str| text.contains(*sign);
                let width = text
                    .split("wrap")
                    .skip(1)
                    .any(|it| it.starts_with(|c: char| c.is_ascii_digit()));
                (["proseWrapalways", "textWrapalways", "prose-wrapalways"]
                    .iter()
                    .any(wraps)
                    || stem == "deno" && !text.contains("proseWrap")
                    || width && (name == ".mdformat.toml" || text.contains("mdformat")))
                .then_some(Obstacle::Formatter)
            }
            _ => None,
        };
        self.obstacle = self.obstacle.or(found);
        Ok(())
    }
}

/// What speaks against a marker around `place`, if anything does.
pub(super) fn obstacle(
    syntax: FileType,
    site: Site,
    text: &str,
    place: &Range<usize>,
) -> Option<Obstacle> {
    match syntax.layout {
        Layout::Markdown => {}
        Layout::Mdx => return Some(Obstacle::Mdx),
        _ => return Some(Obstacle::NotMarkdown),
    }
    if place.start < front_matter_end(text) {
        return Some(Obstacle::FrontMatter);
    }
    let has_tags = ["{%", "{{<", "{{%"].iter().any(|tag| text.contains(tag));
    (site.obstacle)
        .or(is_generated(text, place.start).then_some(Obstacle::Generated))
        .or(has_tags.then_some(Obstacle::Template))
        .or_else(|| in_structure(text, place))
        .or_else(|| in_paragraph(text, place))
}

/// The text of each HTML comment that is no marker.
fn foreign_comments(text: &str) -> impl Iterator<Item = String> {
    let starts = text.match_indices("<!--").map(|(at, _)| &text[at..]);
    let foreign =
        starts.filter(|rest| past_markers(rest).len() == rest.len() && !rest.contains("casp:fact"));
    foreign.map(|rest| rest.split("-->").next().unwrap_or(rest).to_lowercase())
}

/// Whether the page says that it is generated, or `at` is in a part that a tool fills in.
fn is_generated(text: &str, at: usize) -> bool {
    let head = text[..text.floor_char_boundary(600)].to_lowercase();
    let signs = [
        "do not edit",
        "don't edit",
        "auto-generated",
        "autogenerated",
        "generated by",
        "@generated",
    ];
    let has_word = |comment: &str, words: &[&str]| {
        comment
            .split(|c: char| !c.is_alphabetic())
            .any(|word| words.contains(&word))
    };
    let is_end = |it: &str| has_word(it, &["end", "stop", "tocstop"]) || it.starts_with("<!-- /");
    let opened = foreign_comments(&text[..at])
        .last()
        .is_some_and(|it| !is_end(&it));
    signs.iter().any(|sign| head.contains(sign))
        || opened
            && foreign_comments(&text[at..])
                .next()
                .is_some_and(|it| is_end(&it))
}

/// Anything but plain text in a paragraph or an item.
fn in_structure(text: &str, place: &Range<usize>) -> Option<Obstacle> {
    let mut covered = place.start;
    for (event, range) in Parser::new_ext(text, markdown::OPTIONS).into_offset_iter() {
        if range.end <= place.start || place.end <= range.start {
            continue;
        }
        match event {
            Event::Start(Tag::Heading { .. }) => return Some(Obstacle::Heading),
            Event::Code(_) | Event::Start(Tag::CodeBlock(_)) => return Some(Obstacle::Code),
            Event::Start(Tag::Table(_)) => return Some(Obstacle::Table),
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => return Some(Obstacle::Link),
            Event::Html(_) | Event::InlineHtml(_) => return Some(Obstacle::Directive),
            Event::Text(_) if range.start <= covered => covered = range.end,
            _ => {}
        }
    }
    // A link's definition gives no event.
    (covered < place.end).then_some(Obstacle::Markup)
}

/// What CommonMark takes for text, and an extension or a formatter may not.
fn in_paragraph(text: &str, place: &Range<usize>) -> Option<Obstacle> {
    let paragraph = blocks::paragraph(text, place.clone());
    let (before, after) = (
        &text[paragraph.start..place.start],
        &text[place.end..paragraph.end],
    );
    let line = &text[lines_around(text, place.clone()).start..place.start];
    if line.chars().all(|c| " \t>-+*.)0123456789".contains(c)) {
        return Some(Obstacle::LineStart);
    }
    let above = text[..paragraph.start].trim_end().len();
    let near = &text[lines_around(text, above..above).start..paragraph.end];
    let outside_code: String = text[paragraph.clone()].split('`').step_by(2).collect();
    let has_tag = |(at, _): (usize, &str)| {
        let rest = &outside_code[at..];
        past_markers(rest).len() == rest.len() && !rest[1..].starts_with([' ', '='])
    };
    if foreign_comments(near).next().is_some() || outside_code.match_indices('<').any(has_tag) {
        return Some(Obstacle::Directive);
    }
    let is_directive = |line: &str| {
        ["!!!", "???", "===", ":", "*[", "%", "--8<--"]
            .iter()
            .any(|it| line.trim_start().starts_with(it))
    };
    let is_open = |fence: &str| text[..place.start].matches(fence).count() % 2 == 1;
    // In "$5 or $6" the second sign opens nothing and closes nothing.
    let closes_maths = |rest: &str| !rest.starts_with(|c: char| c.is_ascii_digit() || c == '<');
    let in_maths =
        before.matches('$').count() % 2 == 1 && after.split('$').nth(1).is_some_and(closes_maths);
    let start = before.trim_end_matches(|c: char| !c.is_whitespace()).len();
    let ends = [
        &before[start..],
        after.split(char::is_whitespace).next().unwrap_or_default(),
    ];
    let is_plain = |c: char| c.is_alphanumeric() || "$€£¥%.,;:!?()*_-+/°–—。，、（）".contains(c);
    let word = [ends[0], &text[place.clone()], ends[1]].concat();
    let is_markup = text[paragraph].lines().any(is_directive)
        || ["{", "\\(", "\\[", "[[", "==", "++", "^^"]
            .iter()
            .any(|it| outside_code.contains(it))
        || is_open(":::")
        || is_open("$$")
        || in_maths
        || ends.concat().contains(|c| !is_plain(c))
        || ends[0].ends_with(':')
        || ["://", "www.", "@", "--", "..."]
            .iter()
            .any(|it| word.contains(it));
    is_markup.then_some(Obstacle::Markup)
}
