//! A Markdown page's front matter: YAML between `---` lines, or TOML between `+++` lines.

use super::tree::{Id, KeyTree};
use super::{span_in, toml, yaml};
use crate::{Error, Result};

pub fn parse(tree: &mut KeyTree<'_>) -> Result<Id> {
    let file = tree.file;
    let mut lines = file.text.trim_start().split_inclusive('\n');
    let first = lines.next().unwrap_or_default();
    let fence = first.trim_end();
    if fence != "---" && fence != "+++" {
        return Err(
            Error::new(format!("{file} has no front matter for --key to read"))
                .with_help("pick a value in the page's text with --pattern"),
        );
    }
    let opening = span_in(file.text, first);
    let closes =
        |line: &&str| line.trim_end() == fence || (fence, line.trim_end()) == ("---", "...");
    let Some(last) = lines.find(closes) else {
        let cause = format_args!("no line of {fence} closes it");
        return Err(file.invalid("front matter", opening, cause));
    };
    let part = opening.end..span_in(file.text, last).start;
    match fence {
        "---" => yaml::parse(tree, part),
        _ => toml::parse(tree, part),
    }
}
