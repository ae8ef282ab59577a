//! Selectors, tried through `Document` as the rest of the crate uses them.

mod definitions;
mod digests;
mod hostile;
mod keys;
mod languages;
mod symbols;
mod text;

use super::*;

fn key(key: &str) -> Selector {
    Selector::Key(key.into())
}

fn symbol(name: &str) -> Selector {
    Selector::Symbol(name.into())
}

fn pattern(regex: &str) -> Selector {
    Selector::Pattern {
        regex: regex.into(),
        first: false,
    }
}

#[track_caller]
fn selected(path: &str, text: &str, selector: &Selector) -> Selection {
    let select = |text: &str| match Document::new(path, text).select(selector) {
        Ok(selection) => selection,
        Err(error) => panic!("{selector} in {text:?}: {error}"),
    };
    // Every test of a clean file is also one of the file as other editors save it.
    let clean = select(text);
    for saved in [
        &text.replace('\n', "\r\n"),
        text.strip_suffix('\n').unwrap_or(text),
    ] {
        let Selection { value, digest, .. } = select(saved);
        assert_eq!(
            (&value, digest),
            (&clean.value, clean.digest),
            "{selector} in {saved:?}"
        );
    }
    clean
}

#[track_caller]
fn assert_values(path: &str, text: &str, selector: fn(&str) -> Selector, cases: &[(&str, &str)]) {
    for (name, value) in cases {
        let found = selected(path, text, &selector(name)).value;
        assert_eq!(found.as_deref(), Some(*value), "{name} in {path}");
    }
}

#[track_caller]
fn assert_refused(path: &str, text: &str, selector: &Selector, words: &[&str]) {
    let error = Document::new(path, text).select(selector).unwrap_err();
    let said = format!(
        "{error}\n{}",
        crate::report::command::help(error.help()).unwrap_or_default()
    );
    for word in words {
        assert!(said.contains(word), "{word:?} is not in: {said}");
    }
}

#[test]
fn a_selector_is_shown_as_flags_to_paste() {
    assert_eq!(key("a.b").to_string(), "--key a.b");
    assert_eq!(key("a[0]").to_string(), "--key 'a[0]'");
    assert_eq!(
        Selector::Lines { start: 2, end: 3 }.to_string(),
        "--lines 2-3"
    );
    let first = Selector::Pattern {
        regex: "-v (.+)".into(),
        first: true,
    };
    assert_eq!(first.to_string(), "--pattern='-v (.+)' --first");
}
