//! The values that a file gives to names: keys of a manifest or config file, and constants,
//! fields and defaults in code.

use super::change::{Edit, Lines};
use super::present::Present;
use super::stale::Unreadable;
use super::tokens::{self, Token, Token::*};
use super::{dependencies, scope, words};
use crate::Str;
use crate::filetype::FileType;
use crate::select::{Document, Selector};

#[derive(Debug, Clone, PartialEq)]
pub struct Setting {
    /// The name, then those of the tables or blocks that it is in, from the nearest outwards.
    pub names: Vec<Str>,
    pub value: Str,
    /// From 0.
    pub line: usize,
    /// Something around it says "default".
    pub is_default: bool,
}

impl Setting {
    pub fn key(&self) -> &str {
        &self.names[0]
    }

    pub fn owner(&self) -> &str {
        self.names.get(1).map_or("", Str::as_str)
    }
}

/// The settings before and after. For a file of keys they are all that it has, and for code
/// those of the changed lines.
pub fn of_edit(edit: &Edit, now: &Present) -> [Vec<Setting>; 2] {
    if edit.kind().keys.is_none() {
        return edit.on_changed_lines(|lines, index| on_line(&edit.path, lines, index));
    }
    match [&edit.old, &edit.new].map(|lines| keyed(&edit.path, lines)) {
        [Some(old), Some(new)] => [old, new],
        _ => {
            // A template is not meant to parse.
            if !edit.new.text.contains("{{") {
                now.skip(&edit.path, Unreadable::Unparsable);
            }
            Default::default()
        }
    }
}

/// Every setting of a file. `None` if it does not parse.
pub fn of_file(path: &str, lines: &Lines) -> Option<Vec<Setting>> {
    match FileType::of(path).keys {
        Some(_) => keyed(path, lines),
        None => Some(
            (0..lines.len())
                .flat_map(|index| on_line(path, lines, index))
                .collect(),
        ),
    }
}

fn keyed(path: &str, lines: &Lines) -> Option<Vec<Setting>> {
    if lines.text.trim().is_empty() {
        return Some(Vec::new());
    }
    let literals = Document::new(path, &lines.text).literals().ok()?;
    let settings = literals.into_iter().filter_map(|literal| {
        let Selector::Key(key) = &literal.selector else {
            return None;
        };
        let mut names = steps(key);
        names.reverse();
        let is_default =
            words::has(key, "default defaults") || words::has(path, "default defaults");
        let line = lines.index_of(literal.span.start);
        (!names.is_empty()).then(|| Setting {
            names,
            value: literal.value.into(),
            line,
            is_default,
        })
    });
    Some(settings.collect())
}

/// The names in a key such as `a.b[0].c[name=d]`. A position in a list is no name.
fn steps(key: &str) -> Vec<Str> {
    let parts = key.split('[').enumerate().flat_map(|(at, part)| {
        let (filter, rest) = part
            .split_once(']')
            .filter(|_| at > 0)
            .unwrap_or(("", part));
        filter
            .split_once('=')
            .map(|it| it.1)
            .into_iter()
            .chain(rest.split('.'))
    });
    parts
        .filter(|name| !name.is_empty())
        .map(Into::into)
        .collect()
}

/// What reads `setting` from the file as it is now, if anything does without doubt.
pub fn selector(edit: &Edit, setting: &Setting) -> Option<Selector> {
    let document = Document::new(&edit.path, &edit.new.text);
    let literals = document.literals().ok()?.into_iter();
    let mut here = literals.filter(|it| {
        edit.new.index_of(it.span.start) == setting.line
            && it.value.replace('_', "") == setting.value.replace('_', "")
    });
    let selector = here.next().filter(|_| here.next().is_none())?.selector;
    document.select(&selector).is_ok().then_some(selector)
}

pub fn on_line(path: &str, lines: &Lines, index: usize) -> Vec<Setting> {
    let kind = FileType::of(path);
    if let Some(dependency) = dependencies::on_line(path, lines, index) {
        return vec![dependency];
    }
    let tokens = tokens::of(lines.get(index), kind);
    let mut pairs = pairs(&tokens);
    pairs.extend(bare(scope::file_name(path), &tokens));
    let variant = variant(&tokens);
    let settings = pairs.into_iter().chain(variant).filter_map(|(key, value)| {
        let parents = lines.parents(index).take(3).map(|parent| lines.get(parent));
        let parents: Vec<_> = parents.collect();
        if lines
            .span(index.saturating_sub(5)..index)
            .contains("example =")
            || parents.iter().any(|line| words::has(line, "example"))
        {
            return None;
        }
        let mut names: Vec<Str> = vec![key.into()];
        if matches!(
            &*words::folded(key),
            "default" | "defaultvalue" | "defaultvaluet"
        ) {
            names[0] = option_at(lines, index, kind)?.into();
        }
        names.extend(
            parents
                .iter()
                .filter_map(|line| tokens::lead(&tokens::of(line, kind)))
                .map(Str::from),
        );
        let mut around = parents
            .iter()
            .copied()
            .chain([lines.get(index), scope::file_name(path)]);
        let is_default = around.any(|text| words::has(text, "default defaults"));
        // Code names variants everywhere, and only a default is worth following.
        (is_default || variant != Some((key, value))).then(|| Setting {
            names,
            value: value.into(),
            line: index,
            is_default,
        })
    });
    settings.collect()
}

/// The option that a `default=` at line `index` belongs to.
fn option_at(lines: &Lines, index: usize, kind: FileType) -> Option<&str> {
    let tokens = |index| tokens::of(lines.get(index), kind);
    let own = tokens(index);
    let mut parents = lines.parents(index).map(tokens);
    // An attribute stands before its field.
    if own.first() == Some(&Sign("#"))
        || lines
            .parents(index)
            .next()
            .is_some_and(|at| lines.get(at).trim().starts_with("#["))
    {
        let below = (index + 1..index + 12).map(tokens);
        return tokens::lead(
            &below
                .into_iter()
                .find(|line| line.contains(&Sign(":")) && !line.contains(&Sign("=")))?,
        );
    }
    let start = lines
        .parents(index)
        .next()
        .filter(|_| !own.contains(&Sign("(")) || own[0] == Sign("."))
        .unwrap_or(index);
    let names = (start..=index)
        .flat_map(tokens)
        .take_while(|token| !token.text().to_lowercase().starts_with("default"));
    let quoted: Vec<_> = names
        .filter_map(|it| {
            it.name()
                .filter(|name| matches!(it, Quoted(_)) && name.len() > 2)
        })
        .collect();
    let flag = quoted
        .iter()
        .find(|name| name.starts_with("--"))
        .or(quoted.first());
    let lead = || tokens::lead(&own).filter(|lead| !lead.to_lowercase().starts_with("default"));
    flag.copied()
        .or_else(lead)
        .or_else(|| tokens::lead(&parents.next()?))
}

/// Each name on a line that is given a literal, with the literal.
pub fn pairs<'a>(tokens: &[Token<'a>]) -> Vec<(&'a str, &'a str)> {
    let literals = tokens.iter().enumerate().filter(|(at, token)| {
        let is_literal = matches!(
            token,
            Number(_) | Quoted(_) | Word("true" | "false" | "True" | "False")
        );
        let is_whole = match tokens[at + 1..] {
            [Sign("."), Word(method), ..] => words::has(
                method,
                "freeze into string owned seconds minutes hours days",
            ),
            [] | [Sign("," | ";" | ")" | "}" | "]" | "*"), ..] | [Word("as"), ..] => true,
            _ => false,
        };
        let is_short_flag = matches!(token, Quoted(text) if text.len() < 2)
            && *at > 0
            && tokens[at - 1] == Sign(",")
            && tokens.len() > at + 4;
        is_literal && is_whole && !is_short_flag
    });
    literals
        .filter_map(|(at, token)| Some((name_before(&tokens[..at])?, token.text())))
        .collect()
}

/// A name that is given a symbol, such as `:warn`, or a variant, such as `Level::Warn`.
fn variant<'a>(tokens: &[Token<'a>]) -> Option<(&'a str, &'a str)> {
    let end = tokens
        .iter()
        .rposition(|it| !matches!(it, Sign("," | ";")))?;
    match tokens[..=end] {
        [ref left @ .., Word(kind), Sign("::" | "."), Word(value)]
            if [kind, value]
                .iter()
                .all(|it| it.starts_with(char::is_uppercase)) =>
        {
            Some((name_before(left)?, value))
        }
        [ref left @ .., Sign(":"), Word(value)] if matches!(left.last(), Some(Sign(_))) => {
            Some((name_before(left)?, value))
        }
        _ => None,
    }
}

fn name_before<'a>(before: &[Token<'a>]) -> Option<&'a str> {
    match *before {
        [Sign("#"), Word("define"), Word(name)] => Some(name),
        [.., name, Sign(":" | "=>")] => name.name(),
        // A property of C#.
        [
            ..,
            Word(name),
            Sign("{"),
            Word("get"),
            _,
            _,
            _,
            Sign("}"),
            Sign("="),
        ] => Some(name),
        [.., name, Sign("]" | ")"), Sign("=" | "||" | "??")] | [.., name, Sign("||" | "??")] => {
            name.name()
        }
        [ref left @ .., Sign("=" | ":=" | "?=")] => {
            let mut depth = 0;
            let start = left.iter().rposition(|token| {
                depth += i32::from(matches!(token, Sign(">" | "]")))
                    - i32::from(matches!(token, Sign("<" | "[")));
                depth <= 0 && matches!(token, Sign("," | "(" | "{" | ";" | "="))
            });
            let left = &left[start.map_or(0, |at| at + 1)..];
            match (left, left.iter().position(|token| *token == Sign(":"))) {
                (_, Some(colon @ 1..)) => left[colon - 1].name(),
                // Go writes the type after the name.
                ([Word("const" | "var"), Word(name), Word(kind), ..], _)
                    if kind.starts_with(char::is_lowercase) && name.len() > 6 =>
                {
                    Some(name)
                }
                _ => left.last()?.name(),
            }
        }
        // `flag.Int("port", 80` and `getenv("PORT", 80`, perhaps with a short flag between.
        [.., Quoted(name), Sign(","), Quoted(short), Sign(",")] if short.len() < 2 => {
            Quoted(name).name()
        }
        [.., Sign("(" | ","), Quoted(name), Sign(",")] if name.len() > 2 => {
            let reads = before.iter().any(|it| matches!(it, Word(word) if words::has(word, "flag flags get getenv fetch default env var")));
            Quoted(name)
                .name()
                .filter(|_| reads && tokens::strings(before).count() == 1)
        }
        [.., Word(call), Sign("(")] if words::has(call, "default") => Some("default"),
        // `Some(30)` and `Duration::from_secs(30)` only wrap their value.
        [ref left @ .., Word(call), Sign("(")]
            if words::has(call, "some from duration of timedelta millis") =>
        {
            let path = left
                .iter()
                .rev()
                .take_while(|it| matches!(it, Word(_) | Sign("." | "::")))
                .count();
            name_before(&left[..left.len() - path])
        }
        _ => None,
    }
}

/// Files that give a value with no `=`.
fn bare<'a>(file: &'a str, tokens: &[Token<'a>]) -> Option<(&'a str, &'a str)> {
    match (file, tokens) {
        ("go.mod", [Word("go"), Number(version)]) => Some(("go", version)),
        (".nvmrc", [Number(version)]) => Some(("node", version)),
        ("rust-toolchain", [Number(version)]) => Some(("rust", version)),
        (_, [Number(version)]) if file.to_lowercase().ends_with("version") => {
            Some((file.trim_start_matches('.'), version))
        }
        (_, [Word("EXPOSE"), Number(port)]) => Some(("port", port)),
        (_, [Word("version"), Quoted(version)]) => Some(("version", version)),
        (_, [Word("cmake_minimum_required"), _, _, Number(version), ..]) => {
            Some(("cmake", version))
        }
        (_, [Word("project"), _, _, Word("VERSION"), Number(version), ..]) => {
            Some(("version", version))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn code_gives_values_to_names() {
        let cases = [
            (
                "a.rs",
                "pub const LIMIT: Option<u32> = Some(30);",
                "LIMIT=30",
            ),
            (
                "a.rs",
                "#[arg(long, default_value_t = 8)]\npub jobs: usize,",
                "jobs=8",
            ),
            (
                "a.go",
                "f.IntVarP(&n, \"retries\", \"r\", 3, \"how often\")",
                "retries=3",
            ),
            (
                "a.go",
                "const DefaultWait time.Duration = 5 * time.Second",
                "DefaultWait=5",
            ),
            (
                "a.py",
                "p.add_argument(\n  '-d',\n  '--delay',\n  default=30,\n)",
                "--delay=30",
            ),
            ("a.py", "def f(a, strict: bool = True): pass", "strict=True"),
            ("a.js", "const wait = options.timeout ?? 500", "timeout=500"),
            ("a.c", "#define PORT 80", "PORT=80"),
            ("a.c", "if (size == 80) x = 1 + 2;", ""),
            ("go.mod", "go 1.24.0", "go=1.24.0"),
        ];
        for (path, text, wanted) in cases {
            let found = of_file(path, &Lines::new(text)).unwrap();
            let found: Vec<_> = found
                .iter()
                .map(|it| format!("{}={}", it.key(), it.value))
                .collect();
            assert_eq!(found.join(" "), wanted, "{text}");
        }
    }
}
