//! README.md and docs/*.md say what is so: their examples run, and their links and commands exist.
//!
//! Each page gets a scratch repository. Fences with `file=PATH` are written and committed first. Then
//! each `$ ` line of each `console` fence runs in `sh`, and must print what follows it, where a line
//! `...` stands for any lines and `[..]` for any text within a line. `sh` fences are not run.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use regex::Regex;

use crate::support::{Repo, World};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

#[derive(Default)]
struct Page {
    path: PathBuf,
    /// Each fence's info string and text.
    fences: Vec<(String, String)>,
    code_spans: Vec<String>,
    links: Vec<String>,
    anchors: Vec<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let mut page = Self {
            path: path.to_owned(),
            ..Self::default()
        };
        let markdown = std::fs::read_to_string(path).unwrap();
        let (mut info, mut text) = (String::new(), String::new());
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Heading { .. }) => text.clear(),
                Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(words))) => {
                    (info, text) = (words.into_string(), String::new());
                }
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Text(more) => text += &more,
                Event::Code(code) => {
                    text += &code;
                    page.code_spans.push(code.into_string());
                }
                Event::End(TagEnd::Heading(_)) => page.anchors.push(anchor(&text)),
                Event::End(TagEnd::CodeBlock) => {
                    page.fences.push((std::mem::take(&mut info), text.clone()));
                }
                _ => {}
            }
        }
        page
    }

    fn all() -> Vec<Self> {
        let folders = [PathBuf::from(ROOT), Path::new(ROOT).join("docs")];
        let files = folders.iter().flat_map(|it| it.read_dir().unwrap());
        let paths = files.map(|file| file.unwrap().path());
        let pages = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
        pages.map(|path| Self::read(&path)).collect()
    }

    fn fenced(&self, language: &str) -> impl Iterator<Item = &str> {
        let fences = self.fences.iter().filter(move |(info, _)| info == language);
        fences.map(|(_, text)| text.as_str())
    }

    /// Each command, and what it is shown to print.
    fn examples(&self) -> Vec<(String, Vec<&str>)> {
        let mut examples: Vec<(String, Vec<&str>)> = Vec::new();
        for line in self.fenced("console").flat_map(str::lines) {
            match (line.strip_prefix("$ "), examples.last_mut()) {
                (Some(command), _) => examples.push((command.to_owned(), Vec::new())),
                (None, Some((command, _))) if command.ends_with('\\') => {
                    *command += &format!("\n{line}");
                }
                (None, Some((_, shown))) => shown.push(line),
                (None, None) => panic!("{}: no command prints {line:?}", self.path.display()),
            }
        }
        examples
    }

    /// The first example that prints something else.
    fn wrong_example(&self) -> Option<String> {
        let examples = Some(self.examples()).filter(|all| !all.is_empty())?;
        let repo = Repo::new().with_env("DOCS", &format!("{ROOT}/docs"));
        let files = self.fences.iter().filter_map(|(info, text)| {
            let (_, name) = info.split_once("file=")?;
            Some((name, text.as_str()))
        });
        repo.commit(&files.collect::<Vec<_>>());
        if examples.iter().any(|(it, _)| it.contains(" examples/")) {
            repo.sh(r#"cp -R "$DOCS/examples" ."#).ok();
        }
        examples.iter().find_map(|(command, shown)| {
            let printed = repo.sh(&format!("exec 2>&1\n{command}")).stdout;
            (!matches(shown, &printed)).then(|| {
                let (page, shown) = (self.path.display(), shown.join("\n"));
                format!("{page}: $ {command}\n--- shown\n{shown}\n--- printed\n{printed}")
            })
        })
    }
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let mut anchor = heading.to_lowercase().replace(' ', "-");
    anchor.retain(|c| c.is_alphanumeric() || "-_".contains(c));
    anchor
}

fn matches(shown: &[&str], printed: &str) -> bool {
    let line = |line: &&str| match line.trim_end() {
        "..." => "(.*\n)*".to_owned(),
        line => regex::escape(line).replace(r"\[\.\.\]", ".*") + "\n",
    };
    let pattern: String = shown.iter().map(line).collect();
    let printed: String = printed
        .lines()
        .flat_map(|it| [it.trim_end(), "\n"])
        .collect();
    let whole = Regex::new(&format!("^{pattern}\n*$")).unwrap();
    whole.is_match(&printed)
}

#[track_caller]
fn assert_none(faults: impl IntoIterator<Item = String>) {
    let faults: Vec<_> = faults.into_iter().collect();
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn only_the_wildcards_are_wild() {
    assert!(matches(&["a [..] z", "...", "end"], "a b c z\n1\n2\nend\n"));
    assert!(matches(&["a", "..."], "a\n"));
    assert!(!matches(&["a [..] z"], "a b\nc z\n"));
    assert!(!matches(&["0.04"], "0x04\n"));
    assert!(!matches(&["a"], "a\nmore\n"));
    assert!(!matches(&[], "an error\n"));
}

#[test]
fn the_examples_print_what_they_show() {
    let pages = Page::all();
    assert!(pages.iter().any(|page| !page.examples().is_empty()));
    assert_none(pages.iter().filter_map(Page::wrong_example));
}

#[test]
fn relative_links_and_anchors_resolve() {
    let mut faults = Vec::new();
    for page in Page::all() {
        for link in page.links.iter().filter(|link| !link.contains(':')) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = match file {
                "" => page.path.clone(),
                file => page.path.with_file_name(file),
            };
            let has_anchor = || Page::read(&target).anchors.iter().any(|it| it == anchor);
            if !(target.exists() && (anchor.is_empty() || has_anchor())) {
                faults.push(format!("{}: {link} leads nowhere", page.path.display()));
            }
        }
    }
    assert_none(faults);
}

/// The first of the words after `git fact` that names no command or flag, going by `-h`.
fn unknown_word(words: &[String], help: &mut impl FnMut(&str) -> String) -> Option<String> {
    let mut command = String::new();
    for word in words.iter().take_while(|word| *word != "--") {
        let help = help(&command);
        let mut listed = help.lines().filter(|line| line.starts_with("  "));
        let is_flag = word.starts_with('-') && word.contains(char::is_alphabetic);
        if is_flag && !word.contains(' ') {
            let flag = word.split('=').next();
            let lists_it = |line: &str| {
                let flags = line.split_whitespace().take_while(|it| it.starts_with('-'));
                flags
                    .map(|it| it.split([',', '[']).next())
                    .any(|it| it == flag)
            };
            if !listed.any(lists_it) {
                return Some(word.clone());
            }
        } else if help
            .lines()
            .any(|it| it.starts_with("Usage:") && it.ends_with("<COMMAND>"))
            && word.starts_with(char::is_lowercase)
        {
            if word == "help" {
                continue;
            }
            if !listed.any(|line| line.starts_with(&format!("  {word} "))) {
                return Some(word.clone());
            }
            command += &format!("{word} ");
        }
    }
    None
}

#[test]
fn the_commands_that_are_not_run_exist() {
    let (home, mut helps) = (World::new().home(), HashMap::new());
    let mut help = |command: &str| {
        let ask = || home.fact(&format!("{command}-h")).ok().stdout;
        helps.entry(command.to_owned()).or_insert_with(ask).clone()
    };
    // Up to the end of the simple command.
    let call = r#"(?m)(?:^|[(|;&:] *)\s*git fact ((?:'[^']*'|"[^"]*"|[^'"\n|;&)#])*)"#;
    let call = Regex::new(call).unwrap();
    let mut faults = |text: &str| -> Vec<String> {
        let text = text.replace("\\\n", " ");
        let calls = call.captures_iter(&text);
        let words = calls.map(|found| shlex::split(&found[1]).unwrap());
        words
            .filter_map(|it| unknown_word(&it, &mut help))
            .collect()
    };
    assert_eq!(
        faults("git fact policy sett\ngit fact add a --expr '1 | -x' --sorce b | dot -T"),
        ["sett", "--sorce"]
    );
    let mut all = Vec::new();
    for page in Page::all() {
        let scripts = page.fenced("sh").chain(page.fenced("yaml"));
        for text in scripts.chain(page.code_spans.iter().map(String::as_str)) {
            let fault = |word| format!("{}: there is no {word} in: {text}", page.path.display());
            all.extend(faults(text).into_iter().map(fault));
        }
    }
    assert_none(all);
}
