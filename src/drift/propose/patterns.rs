//! Values that only `--pattern` can read: files with no keys, and defaults of command-line flags.

use std::sync::OnceLock;

use regex::Regex;

use super::claim::Kind::{self, Release, Setting, Toolchain};

/// How a file's name ends, the pattern, and what its value is of.
const FIXED: [(&str, &str, Kind, &str); 17] = [
    ("go.mod", r"^go ([0-9]+\.[0-9]+)", Toolchain, "go"),
    ("go.mod", r"^go ([0-9.]+)", Toolchain, "go"),
    (".nvmrc", r"^v?([0-9.]+)", Toolchain, "node"),
    (".node-version", r"^v?([0-9.]+)", Toolchain, "node"),
    (".python-version", r"^([0-9.]+)", Toolchain, "python"),
    (".ruby-version", r"([0-9.]+)", Toolchain, "ruby"),
    ("rust-toolchain", r"^([0-9.]+)", Toolchain, "rust"),
    (
        ".gemspec",
        r"required_ruby_version\D+([0-9.]+)",
        Toolchain,
        "ruby",
    ),
    (
        "CMakeLists.txt",
        r"(?i)cmake_minimum_required ?\(VERSION ([0-9]+(?:\.[0-9]+)+)",
        Toolchain,
        "cmake",
    ),
    (
        "CMakeLists.txt",
        r"(?i)^project ?\([^)]*VERSION ([0-9.]+)",
        Release,
        "",
    ),
    ("VERSION", r"^v?([0-9]\S+)", Release, ""),
    ("build.gradle", r#"^version = ["']([^"']+)"#, Release, ""),
    ("build.sbt", r#"version := "([^"]+)"#, Release, ""),
    ("mix.exs", r#"version:? "([^"]+)"#, Release, ""),
    ("Makefile", r"^VERSION *[:?]?= *v?([0-9]\S+)", Release, ""),
    ("Dockerfile", r"^EXPOSE ([0-9]+)", Setting, "port"),
    ("Containerfile", r"^EXPOSE ([0-9]+)", Setting, "port"),
];

/// Extensions, a word without which the file is not searched, and a pattern in which `NAME`
/// stands for any name. `UNIT` stands for the rest of the expression, which must stay as it is.
const NAMED: [(&[&str], &str, &str); 10] = [
    (
        &["py"],
        "default=",
        r#"--NAME"[^()]*?default="?([0-9a-z/][0-9a-z./:-]*)"?[,)]"#,
    ),
    (
        &["py"],
        "default=",
        r"--NAME'[^()]*?default='?([0-9a-z/][0-9a-z./:-]*)'?[,)]",
    ),
    (
        &["go"],
        "lag",
        r#"\((?:&\S+ )?"NAME", (?:"\w?", )?(?:time\.Duration\()?([0-9][0-9.]*)UNIT, ""#,
    ),
    (
        &["go"],
        "lag",
        r#"String\w*\((?:&\S+ )?"NAME", (?:"\w?", )?"([^"\s]{2,})", ""#,
    ),
    (
        &["rs"],
        "default_value",
        r#"default_value(?:_t)? = "?([^\s",()]+)[^\]]*\](?:\s*(?:///|#\[).*)*\s*(?:pub\S* )?NAME:"#,
    ),
    (
        &["rs"],
        "default_value",
        r#"\.long\("NAME"\)(?:\s*\.[a-z_]+\(.*\))*?\s*\.default_value\("([^"]+)"#,
    ),
    (
        &["swift", "scala", "dart"],
        "",
        r"(?:const|static|val)[a-z ]* NAME(?:: \w+)? = ([0-9][0-9._]*)L?;?$",
    ),
    (&["sh"], "", r"^\s*NAME ?= ?([0-9][0-9._]*)$"),
    (
        &["js", "ts", "mjs"],
        ".option(",
        r#"\.option\(.*--NAME [<\[].*["'], ["']?([\w.:/-]+)["']?\)"#,
    ),
    (
        &["js", "ts", "mjs"],
        "",
        r"[ .(]NAME (?:\?\?|\|\||== null \?|!= null \? \S+ :) ([0-9][0-9.e]*)(?:[,;)]| :|$)",
    ),
];

pub struct Patterned<'a> {
    pub regex: String,
    pub kind: Kind,
    pub subject: &'a str,
    /// Known beforehand if the pattern was found by searching.
    pub value: Option<&'a str>,
}

pub fn may_apply(path: &str) -> bool {
    FIXED.iter().any(|known| path.ends_with(known.0))
        || NAMED.iter().any(|known| has_extension(path, known.0))
}

fn has_extension(path: &str, extensions: &[&str]) -> bool {
    path.rsplit_once('.')
        .is_some_and(|(_, own)| extensions.contains(&own))
}

pub fn find<'a>(path: &str, text: &'a str) -> Vec<Patterned<'a>> {
    static FINDERS: [OnceLock<Regex>; NAMED.len()] = [const { OnceLock::new() }; NAMED.len()];
    let fixed = FIXED.iter().filter(|known| path.ends_with(known.0));
    let mut found: Vec<_> = fixed
        .map(|&(_, regex, kind, subject)| Patterned {
            regex: regex.into(),
            kind,
            subject,
            value: None,
        })
        .collect();
    for ((extensions, needed, template), finder) in NAMED.iter().zip(&FINDERS) {
        if !has_extension(path, extensions) || !text.contains(needed) {
            continue;
        }
        let finder = finder.get_or_init(|| {
            let any_name = template
                .replace("NAME", "(?<name>[A-Za-z][A-Za-z0-9_-]*)")
                .replace("UNIT", "(?<unit>[^,\n]*)");
            Regex::new(&format!("(?mR){any_name}")).expect("fixed")
        });
        found.extend(finder.captures_iter(text).filter_map(|groups| {
            let name = groups.name("name")?;
            let value = groups
                .iter()
                .skip(1)
                .flatten()
                .find(|group| *group != name)?;
            let unit = regex::escape(groups.name("unit").map_or("", |unit| unit.as_str()));
            Some(Patterned {
                regex: template
                    .replace("UNIT", &unit)
                    .replace("NAME", name.as_str()),
                kind: Setting,
                subject: name.as_str(),
                value: Some(value.as_str()),
            })
        }));
    }
    found
}
