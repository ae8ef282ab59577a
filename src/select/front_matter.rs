//! A Markdown page's front matter: YAML between `---` lines, or TOML between `+++` lines.

use super::tree::{Id, KeyTree};
use super::{span_in, toml, yaml};
use crate::{Error, Result};

/// The line that opens the front matter, and the one that closes it.
fn fences(text: &str) -> Option<(&str, Option<&str>)> {
    let mut lines = text.trim_start().split_inclusive('\n');
    let first = lines.next()?;
    let fence = Some(first.trim_end()).filter(|it| matches!(*it, "---" | "+++"))?;
    let closes =
        |line: &&str| line.trim_end() == fence || (fence, line.trim_end()) == ("---", "...");
    Some((first, lines.find(closes)))
}

/// Where the front matter of a page ends, or 0.
pub fn front_matter_end(text: &str) -> usize {
    let last = fences(text).and_then(|(_, last)| last);
    last.map_or(0, |last| span_in(text, last).end)
}

pub fn parse(tree: &mut KeyTree<'_>) -> Result<Id> {
    let file = tree.file;
    let Some((first, last)) = fences(file.text) else {
        return Err(
            Error::new(format!("{file} has no front matter for --key to read"))
                .with_help("pick a value in the page's text with --pattern"),
        );
    };
    let (fence, opening) = (first.trim_end(), span_in(file.text, first));
    let Some(last) = last else {
        let cause = format_args!("no line of {fence} closes it");
        return Err(file.invalid("front matter", opening, cause));
    };
    let part = opening.end..span_in(file.text, last).start;
    match fence {
        "---" => yaml::parse(tree, part),
        _ => toml::parse(tree, part),
    }
}
