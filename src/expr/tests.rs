//! The language, against a small imaginary repository.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

struct Fake;

fn strings(items: &[&str]) -> Vec<String> {
    items.iter().map(|&item| item.into()).collect()
}

impl Reader for Fake {
    fn fact(&self, name: &str) -> Result<Value> {
        let facts = [
            ("markup", "1.5"),
            ("v", "1.10"),
            ("w", "1.1"),
            ("rows@live", "0"),
            ("word", "n/a"),
            ("on", "True"),
        ];
        let (_, value) = facts
            .into_iter()
            .find(|(known, _)| *known == name)
            .ok_or(Error::new("no such fact"))?;
        Ok(Value::Text(value.into()))
    }
    fn key(&self, path: &str, key: &str) -> Result<Value> {
        match (path, key) {
            ("state.json", "log") => Ok(Value::Text("7".into())),
            ("state.json", "done") => Ok(Value::List(strings(&["001_a", "003_c"]))),
            ("state.json", "sizes") => Ok(Value::List(strings(&["1.0", "2.5"]))),
            _ => Err(Error::new("no such key")),
        }
    }
    fn pattern(&self, _: &str, regex: &str) -> Result<String> {
        Ok(regex.into())
    }
    fn exists(&self, path: &str) -> Result<bool> {
        Ok(path == "logs/7.md")
    }
    fn files(&self, _: &str) -> Result<Vec<String>> {
        Ok(strings(&["db/001_a.sql", "db/002_b.sql"]))
    }
    fn matches(&self, _: &str, _: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
    fn tags(&self, _: &str) -> Result<Vec<String>> {
        Ok(["v1.10.0", "v1.9.0", "v1.11.0-rc.1", "v2.0a1", "vnext"]
            .map(Into::into)
            .into())
    }

    fn latest_tag(&self, _: &str) -> Result<String> {
        Ok("v1.10".into())
    }
    fn in_history(&self, commit: &str) -> Result<bool> {
        Ok(commit == "abc")
    }
}

fn outcome(source: &str) -> Outcome {
    Expr::parse(source).unwrap().evaluate(&Fake).unwrap()
}

/// The message, and the text that it points at.
fn fault(source: &str) -> (String, &str) {
    let error = match Expr::parse(source) {
        Ok(expr) => expr.evaluate(&Fake).unwrap_err().error,
        Err(error) => error,
    };
    (
        error.to_string(),
        error
            .excerpt()
            .and_then(|excerpt| {
                let start = source.find(&excerpt.text)?;
                source[start..].get(excerpt.span.clone())
            })
            .unwrap_or_default(),
    )
}

#[test]
fn values_are_exact_and_text_until_a_number_is_needed() {
    for (source, value) in [
        ("({markup} - 1) / {markup}", "0.333333"),
        ("1 / 3 * 3 == 1 and 0.1 + 0.2 == 0.3", "true"),
        ("2 + 3 * -4 - 1 - 1e-1", "-11.1"),
        ("{v}", "1.10"),
        ("{v} == {w}", "false"),
        ("{v} == 1.1 and {v} + 0 == {w} and {v} != \"1.1\"", "true"),
        ("{v} + { w }", "2.2"),
        ("{v} + \".\" + {rows@live}", "1.10.0"),
        ("(\"1\" + {rows@live}) + 1", "101"),
        ("{word} + {word}", "n/an/a"),
        ("10 > 9 and 9 >= 9 and {v} <= {w} and not {v} < {w}", "true"),
        ("true or false and false", "true"),
        ("{on} == true and {on}", "true"),
        ("exists(\"no\") and key(\"no\", \"k\") == 1", "false"),
        (r#"pattern("a", "^\S+ \"\\")"#, r#"^\S+ "\"#),
    ] {
        assert_eq!(outcome(source).value.to_string(), value, "{source}");
    }
}

#[test]
fn versions_are_ordered_as_they_are_released() {
    let rising = "0.9 1.0.dev2 1.0.0-1 1.0.0-alpha 1.0a1 1.0.0-alpha.beta 1.0.0-beta.2 1.0b11 \
        1.0.0-rc9 v1.0.0-RC10 1 1.0.post1 1.0.0.1 1.9 V1.10 10";
    let rising: Vec<_> = rising.split(' ').collect();
    for pair in rising.windows(2) {
        let source = format!(r#"version("{}") < version("{}")"#, pair[0], pair[1]);
        assert_eq!(outcome(&source).value, Value::Bool(true), "{source}");
    }
    for (source, value) in [
        (r#"version("v1.2") == "1.2.0+build.5""#, "true"),
        ("version({v}) > {w} and version({v}) < 2", "true"),
        (r#"max(version({v}), "1.9")"#, "1.10"),
        (r#"min(version({v}), key("state.json", "sizes"))"#, "1.0"),
    ] {
        assert_eq!(outcome(source).value.to_string(), value, "{source}");
    }
    for text in [
        "", "n/a", "^1.2", "1.2.x", "1..2", "1.2-", "1.2+", "1.2 beta", "1.1.1w",
    ] {
        let (message, _) = fault(&format!(r#"version("{text}")"#));
        assert!(message.ends_with("is not a version"), "{text}: {message}");
    }
    assert_eq!(fault("version({v}) >= 1.10").1, "1.10");
}

#[test]
fn every_function_gives_its_value() {
    for (source, value) in [
        ("round(2 / 3, 2) + round(-2.5, 0) + round(149, -2)", "97.67"),
        (
            r#"min(3, key("state.json", "sizes")) + max(10, 9) + abs(-1)"#,
            "12",
        ),
        (
            r#"sum(key("state.json", "sizes"), 1, matches("*", "x"))"#,
            "4.5",
        ),
        (
            r#"exists("logs/" + key("state.json", "log") + ".md")"#,
            "true",
        ),
        (r#"files("db/*")"#, "db/001_a.sql, db/002_b.sql"),
        (r#"join(replace(stems("db/*"), "00", ""), "+")"#, "1_a+2_b"),
        (r#"latest_release("v*")"#, "v1.10.0"),
        (r#"replace(latest_tag("v*"), "v", "") == {v}"#, "true"),
        (r#"count(without(stems("db/*"), "001_a", "x"))"#, "1"),
        (
            r#"without(stems("db/*"), key("state.json", "done"))"#,
            "002_b",
        ),
        (r#"contains(key("state.json", "sizes"), 1)"#, "true"),
        (r#"contains(key("state.json", "sizes"), "1")"#, "false"),
        (
            r#"same(stems("a"), stems("b")) and in_history("abc")"#,
            "true",
        ),
    ] {
        assert_eq!(outcome(source).value.to_string(), value, "{source}");
    }
}

#[test]
fn a_false_invariant_shows_its_operands() {
    assert_eq!(
        outcome("{v} >= {markup} * 2 + {v}").operands,
        [
            "{v} = 1.10",
            "{markup} = 1.5",
            "{markup} * 2 = 3",
            "{markup} * 2 + {v} = 4.1"
        ]
    );
    assert_eq!(
        outcome(r#"same(key("state.json", "done"), stems("db/*"))"#).operands[2..],
        [
            r#"only in key("state.json", "done"): [003_c]"#,
            r#"only in stems("db/*"): [002_b]"#
        ]
    );
    let failure = Expr::parse("1 / {rows@live}")
        .unwrap()
        .evaluate(&Fake)
        .unwrap_err();
    assert_eq!(failure.operands, ["{rows@live} = 0"]);
}

#[test]
fn facts_are_listed_once() {
    assert_eq!(
        Expr::parse("{b} + { a@x } * {b} + \"{c}\"")
            .unwrap()
            .facts(),
        ["b", "a@x"]
    );
}

#[test]
fn a_fault_points_at_its_place() {
    for (source, message, place) in [
        ("", "found the end, at column 1", ""),
        ("\"é\" = 1", "found `=`, at column 5", "="),
        ("1 +\n * 2", "at line 2, column 2", "*"),
        ("(1", "expected `)`", ""),
        ("{a + 1", "not closed", "{"),
        ("{a + b}", "not the name", "{a + b}"),
        ("1 + \"a", "no closing", "\""),
        ("{v} == 1.2.3", "not a number", "1.2.3"),
        ("markup * 2", "bare word", "markup"),
        ("cuont(1)", "no function", "cuont"),
        ("1 + abs(1, 2)", "abs(x)", "abs(1, 2)"),
        ("1 < 2 < 3", "chained", "<"),
        ("2 + 1 / {rows@live}", "division by zero", "1 / {rows@live}"),
        ("1 + {word}", "\"n/a\" is not a number", "{word}"),
        ("{word} != 1", "not a number", "{word}"),
        ("files(\"a\") != \"a\"", "not one value", "files(\"a\")"),
        (
            "contains({v}, \"1.1\")",
            "not a list",
            "contains({v}, \"1.1\")",
        ),
        ("not 1", "not true or false", "1"),
        ("true and {nope}", "no such fact", "{nope}"),
        (
            "min(matches(\"a\", \"b\"))",
            "empty",
            "min(matches(\"a\", \"b\"))",
        ),
    ] {
        let (said, pointed) = fault(source);
        assert!(said.contains(message), "{source}: {said}");
        assert_eq!(pointed, place, "{source}");
    }
}

#[test]
fn limits_are_named() {
    let nested = |open: &str, depth, inner: &str, close: &str| {
        open.repeat(depth) + inner + &close.repeat(depth)
    };
    assert_eq!(
        outcome(&nested("abs(", 128, "1", ")")).value.to_string(),
        "1"
    );
    assert_eq!(
        outcome(&nested("1+", 8000, "1", "")).value.to_string(),
        "8001"
    );
    for (source, limit) in [
        (nested("(", 129, "1", ")"), "128"),
        (nested("-", 9000, "1", ""), "128"),
        (nested("not ", 200, "true", ""), "128"),
        (nested("1+", 9000, "1", ""), "16 KiB"),
        (nested("1e99*", 20, "1", ""), "1000 digits"),
        (
            nested("replace(", 40, "\"a\"", ", \"a\", \"aaaa\")"),
            "64 KiB",
        ),
    ] {
        assert!(
            fault(&source).0.contains(&format!("limit of {limit}")),
            "{limit}"
        );
    }
}

const PIECES: &[&str] = &[
    "(",
    ")",
    ",",
    "{",
    "}",
    "{v}",
    "{word}",
    "\"",
    "\"a\"",
    "\\",
    "1",
    "0",
    ".",
    "e",
    "é",
    " ",
    "\n",
    "+",
    "-",
    "*",
    "/",
    "==",
    "<",
    " and ",
    "not ",
    "round(",
    "min(",
    "replace(",
    "same(",
    "without(",
    "join(",
    "files(\"a\")",
];

proptest! {
    #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_text_panics_and_each_fault_has_a_place(pieces in prop::collection::vec(prop::sample::select(PIECES), 0..9)) {
        let source = pieces.concat();
        let result = Expr::parse(&source).and_then(|expr| expr.evaluate(&Fake).map_err(|failure| failure.error));
        if let Err(error) = result {
            let at = error.excerpt().unwrap();
            prop_assert!(source.contains(&at.text) && at.text.get(at.span.clone()).is_some());
        }
    }
}
