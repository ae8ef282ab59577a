//! Which parser `--key` uses. The name alone decides, so that an edit never changes the reading.

use super::ini::Dialect;
use super::tree::Tree;
use super::{File, env, front_matter, has_symbols, ini, json, properties, toml, xml, yaml};
use crate::{Error, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Json,
    Json5,
    Toml,
    Yaml,
    /// Files such as `.eslintrc`, whose tools accept both.
    JsonOrYaml,
    Ini(Dialect),
    Env,
    Properties,
    Xml,
    FrontMatter,
}

impl Format {
    pub fn of(path: &str) -> Option<Self> {
        let name = File::name_of(path);
        let mut name = name.as_str();
        loop {
            if let Some(format) = Self::named(name) {
                return Some(format);
            }
            let (stem, extension) = name.rsplit_once('.')?;
            match extension {
                "example" | "sample" | "template" | "tmpl" | "tpl" | "dist" | "default"
                | "defaults" | "in" | "local" => name = stem,
                _ => {
                    let env = name.starts_with(".env.") && !has_symbols(name);
                    return Self::with_extension(extension).or(env.then_some(Self::Env));
                }
            }
        }
    }

    fn named(name: &str) -> Option<Self> {
        Some(match name {
            ".babelrc" | ".swcrc" | ".jshintrc" | ".nycrc" | ".bowerrc" | ".firebaserc"
            | ".watchmanconfig" | "composer.lock" | "pipfile.lock" | "flake.lock" | "deno.lock"
            | "bun.lock" | "package.resolved" => Self::Json,
            ".eslintrc" | ".prettierrc" | ".stylelintrc" | ".releaserc" | ".lintstagedrc"
            | ".commitlintrc" | ".markdownlintrc" => Self::JsonOrYaml,
            "cargo.lock" | "pipfile" | "poetry.lock" | "uv.lock" | "pdm.lock" | "gopkg.lock" => {
                Self::Toml
            }
            ".clang-format" | ".clang-tidy" | ".clangd" | ".yamllint" | ".condarc" | ".gemrc"
            | "pubspec.lock" | "podfile.lock" | "chart.lock" | "pixi.lock" => Self::Yaml,
            "tox.ini" | "pytest.ini" | "mypy.ini" | ".mypy.ini" | "alembic.ini" | ".flake8"
            | ".pylintrc" | "pylintrc" | ".coveragerc" | ".pypirc" | "pip.conf" => {
                Self::Ini(Dialect::Python)
            }
            ".editorconfig" | ".npmrc" | ".gitconfig" | ".gitmodules" | ".lfsconfig" => {
                Self::Ini(Dialect::Plain)
            }
            "env" | ".envrc" | ".flaskenv" | "os-release" => Self::Env,
            ".tool-versions" | ".sdkmanrc" => Self::Properties,
            "app.config" | "web.config" | "packages.config" | "nuget.config" => Self::Xml,
            _ => return None,
        })
    }

    fn with_extension(extension: &str) -> Option<Self> {
        Some(match extension {
            "json" | "jsonc" | "jsonld" | "geojson" | "webmanifest" | "ipynb" | "avsc"
            | "code-workspace" | "sarif" => Self::Json,
            "json5" => Self::Json5,
            "toml" => Self::Toml,
            "yaml" | "yml" | "cff" => Self::Yaml,
            "cfg" => Self::Ini(Dialect::Python),
            "ini" | "cnf" | "service" | "socket" | "timer" | "desktop" => Self::Ini(Dialect::Plain),
            "env" => Self::Env,
            "properties" => Self::Properties,
            "xml" | "csproj" | "fsproj" | "vbproj" | "vcxproj" | "props" | "targets" | "nuspec"
            | "pom" | "plist" | "resx" | "xsd" | "wsdl" | "svg" | "xaml" | "wxs" => Self::Xml,
            "md" | "mdx" | "markdown" | "mdc" | "qmd" | "rmd" => Self::FrontMatter,
            _ => return None,
        })
    }
}

pub fn parse(file: File<'_>) -> Result<Tree<'_>> {
    let Some(format) = Format::of(file.path) else {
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
    if !matches!(format, Format::Json | Format::Yaml | Format::Xml) {
        file.in_lines()?;
    }
    let mut tree = Tree::new(file);
    let whole = 0..file.text.len();
    tree.root = match format {
        Format::Json => json::parse(&mut tree, false),
        Format::Json5 => json::parse(&mut tree, true),
        Format::JsonOrYaml if file.text.trim_start().starts_with(['{', '/']) => {
            json::parse(&mut tree, true)
        }
        Format::Yaml | Format::JsonOrYaml => yaml::parse(&mut tree, whole),
        Format::Toml => toml::parse(&mut tree, whole),
        Format::Ini(dialect) => ini::parse(&mut tree, dialect),
        Format::Env => env::parse(&mut tree),
        Format::Properties => properties::parse(&mut tree),
        Format::Xml => xml::parse(&mut tree),
        Format::FrontMatter => front_matter::parse(&mut tree),
    }?;
    Ok(tree)
}
