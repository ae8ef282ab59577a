//! Hands a file to the parser of its format.

use super::ini::Dialect;
use super::tree::KeyTree;
use super::{
    File, ITEM_LIMIT, env, front_matter, has_symbols, ini, json, properties, toml, xml, yaml,
};
use crate::filetype::{FileType, KeyFormat};
use crate::{Error, Result};

/// The parser of TOML takes up to 600 bytes for one dot, four times what the others take for an item.
const TOML_LIMIT: usize = ITEM_LIMIT / 4;

/// A parser's memory follows the number of items, which may be half the number of bytes. They are
/// counted beforehand by the signs that can start one, since no parser can be stopped halfway.
fn within_memory(file: File, format: KeyFormat) -> Result<()> {
    let (limit, is_sign): (_, fn(&u8) -> bool) = match format {
        KeyFormat::Toml | KeyFormat::FrontMatter => {
            (TOML_LIMIT, |b| b.is_ascii() && !b.is_ascii_alphanumeric())
        }
        KeyFormat::Json | KeyFormat::Json5 => (ITEM_LIMIT, |b| b",:[{".contains(b)),
        KeyFormat::Yaml | KeyFormat::JsonOrYaml => (ITEM_LIMIT, |b| b",:[{-?".contains(b)),
        KeyFormat::Xml => (ITEM_LIMIT, |b| b"<=".contains(b)),
        KeyFormat::Ini | KeyFormat::PythonIni | KeyFormat::Env | KeyFormat::Properties => {
            (ITEM_LIMIT, |b| *b == b'\n')
        }
    };
    let parsed = match format {
        KeyFormat::FrontMatter => &file.text[..front_matter::front_matter_end(file.text)],
        _ => file.text,
    };
    match parsed.len() > limit && parsed.bytes().filter(is_sign).nth(limit).is_some() {
        true => Err(file.too_many(limit)),
        false => Ok(()),
    }
}

pub fn parse(file: File<'_>) -> Result<KeyTree<'_>> {
    let Some(format) = FileType::of(file.path).keys else {
        let help = if has_symbols(file.path) {
            "name a constant with --symbol NAME, or pick the value with --pattern"
        } else {
            "pick the value with --pattern, as in --pattern '^version = (.+)$'"
        };
        return Err(Error::new(format!(
            "--key cannot tell the format of {file} from its name; it reads JSON, TOML, YAML, \
             INI, .env, .properties, XML and Markdown front matter"
        ))
        .with_help(help));
    };
    if !matches!(format, KeyFormat::Json | KeyFormat::Yaml | KeyFormat::Xml) {
        file.in_lines()?;
    }
    within_memory(file, format)?;
    let mut tree = KeyTree::new(file);
    let whole = 0..file.text.len();
    tree.root = match format {
        KeyFormat::Json => json::parse(&mut tree, false),
        KeyFormat::Json5 => json::parse(&mut tree, true),
        KeyFormat::JsonOrYaml if file.text.trim_start().starts_with(['{', '/']) => {
            json::parse(&mut tree, true)
        }
        KeyFormat::Yaml | KeyFormat::JsonOrYaml => yaml::parse(&mut tree, whole),
        KeyFormat::Toml => toml::parse(&mut tree, whole),
        KeyFormat::Ini => ini::parse(&mut tree, Dialect::Plain),
        KeyFormat::PythonIni => ini::parse(&mut tree, Dialect::Python),
        KeyFormat::Env => env::parse(&mut tree),
        KeyFormat::Properties => properties::parse(&mut tree),
        KeyFormat::Xml => xml::parse(&mut tree),
        KeyFormat::FrontMatter => front_matter::parse(&mut tree),
    }?;
    Ok(tree)
}
