//! Hands a file to the parser of its format.

use super::ini::Dialect;
use super::tree::KeyTree;
use super::{File, env, front_matter, has_symbols, ini, json, properties, toml, xml, yaml};
use crate::filetype::{FileType, KeyFormat};
use crate::{Error, Result};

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
