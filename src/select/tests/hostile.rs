//! Input past the limits, and input that is no file of its kind at all.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::*;

#[test]
fn too_many_items_are_refused_before_they_are_parsed() {
    for (path, item, limit) in [
        ("a.toml", "a.", "limit of 1 million"),
        ("a.json", "[0,", "limit of 4 million"),
        ("a.yml", "--", "limit of 4 million"),
        ("a.xml", "<<", "limit of 4 million"),
        ("a.ini", "\n\n", "limit of 4 million"),
    ] {
        assert_refused(path, &item.repeat(2_000_001), &key("a"), &[limit]);
    }
}

#[test]
fn a_pattern_may_match_often_but_not_read_the_file_for_each_match() {
    let text = "a".repeat(40_000);
    assert_eq!(captures("a", &text).unwrap().len(), 40_000);
    assert_eq!(
        captures(r#""([^"]*)""#, &"\"a\" ".repeat(40_000))
            .unwrap()
            .len(),
        40_000
    );
    let error = captures(".*b|a", &text).unwrap_err();
    assert!(error.message().contains("limit of 128 MiB"), "{error}");
}

#[test]
fn deep_nesting_is_refused_at_the_limit() {
    for (path, open, close) in [
        ("a.json", "[", "]"),
        ("a.yml", "[", "]"),
        ("a.yml", "- ", ""),
        ("a.xml", "<a k=''>", "</a>"),
    ] {
        let nested = |depth| format!("{}1{}", open.repeat(depth), close.repeat(depth));
        assert!(
            Document::new(path, &nested(127)).select(&key("")).is_ok(),
            "{path}"
        );
        for depth in [129, 500, 50_000] {
            assert_refused(path, &nested(depth), &key("a"), &["limit of 128"]);
        }
    }
    assert_refused(
        "a.toml",
        &format!("a = {}", "[".repeat(50_000)),
        &key("a"),
        &["limit of 80"],
    );
    let dotted = format!("{}a = ", "a.".repeat(78));
    let text = format!(
        "{dotted}{}1{}",
        format!("{{{dotted}").repeat(78),
        "}".repeat(78)
    );
    assert_refused("a.toml", &text, &key("a"), &["limit"]);
    let chain: String = (0..200)
        .map(|n| format!("a{}: &a{0} [*a{n}]\n", n + 1))
        .collect();
    assert_refused(
        "a.yml",
        &format!("a0: &a0 x\n{chain}"),
        &key("a0"),
        &["limit of 128"],
    );
    assert_refused(
        "a.rs",
        &("mod a {".repeat(200) + &"}".repeat(200)),
        &symbol("a"),
        &["limit of 128"],
    );
    let code = format!("X = {}a{}\n", "(".repeat(20_000), ")".repeat(20_000));
    assert_eq!(
        Document::new("a.py", &code)
            .select(&symbol("X"))
            .unwrap()
            .value,
        None
    );
}

#[test]
fn tags_that_open_nothing_are_no_nesting() {
    let flat = "<b c='>'/><b></b><!-- <b> --><![CDATA[<b>]]><?b <b> ?>".repeat(500);
    let text = format!("<a>{flat}<k>1</k></a>");
    assert_eq!(selected("a.xml", &text, &key("a.k")).value.unwrap(), "1");
}

#[test]
fn an_alias_bomb_is_never_expanded() {
    let levels: String = (0..40)
        .map(|n| format!("a{}: &a{0} [*a{n}, *a{n}, *a{n}]\n", n + 1))
        .collect();
    let text = format!("a0: &a0 x\n{levels}");
    assert_eq!(selected("a.yml", &text, &key("a40")).value, None);
    assert_eq!(Document::new("a.yml", &text).literals().unwrap().len(), 1);
    let text = format!(
        "a: &a\n  ? {}\n  : 1\nb:\n{}",
        "k".repeat(60_000),
        "- <<: *a\n".repeat(2000)
    );
    assert_refused("a.yml", &text, &key("a"), &["limit of 64 MiB"]);
}

#[test]
fn entity_bombs_and_external_entities_are_refused() {
    let levels: String = (0..9)
        .map(|n| format!("<!ENTITY e{} '{}'>", n + 1, format!("&e{n};").repeat(10)))
        .collect();
    let text = format!("<!DOCTYPE a [<!ENTITY e0 'x'>{levels}]><a>&e9;</a>");
    assert_refused("a.xml", &text, &key("a"), &["limit of 255"]);
    let text = format!(
        "<!DOCTYPE a [<!ENTITY e '{}'>]><a>{}</a>",
        "x".repeat(50_000),
        "&e;".repeat(50_000)
    );
    assert_refused("a.xml", &text, &key("a"), &["limit of 64 MiB"]);
    let text = "<!DOCTYPE a [<!ENTITY e SYSTEM 'other.txt'>]><a>&e;</a>";
    assert_refused("a.xml", text, &key("a"), &["entity"]);
}

#[test]
fn sizes_are_limited() {
    let text = format!("a={}\nb={0}x\n", "x".repeat(VALUE_LIMIT));
    assert_eq!(
        selected(".env", &text, &key("a")).value.unwrap().len(),
        VALUE_LIMIT
    );
    for selector in [
        key("b"),
        pattern("b=(.*)"),
        Selector::Lines { start: 1, end: 2 },
    ] {
        assert_refused(".env", &text, &selector, &["limit of 64 KiB"]);
    }
    assert_refused(
        "a.json",
        &" ".repeat(FILE_LIMIT + 1),
        &key("a"),
        &["limit of 64 MiB"],
    );
    assert_refused(
        "a",
        "",
        &pattern(&"a".repeat(SELECTOR_LIMIT + 1)),
        &["limit of 16 KiB"],
    );
}

const SAMPLES: [(&str, &str); 21] = [
    ("a.json", r#"{"a": [1, {"b": "é"}], "b": null}"#),
    ("a.toml", "a = [1, {b = 'é'}]\n[b]\na = 1.0\n"),
    (
        "a.yml",
        "a: &x\n  - b: é\nb:\n  <<: *x\n  c: |\n    t\n---\na: !t [1]\n",
    ),
    ("a.ini", "a = 'é' ; c\n[b]\na: 1\n  2\n"),
    ("a.cfg", "[a]\nb =\n  é\n"),
    (".env", "export a=\"é\\\"\" # c\nb='1\n2'\n"),
    ("a.properties", "a\\ é = \\u00e9\\\n  x\nb:1\n"),
    (
        "a.xml",
        "<!DOCTYPE a [<!ENTITY e 'é'>]><a b='1'><b>&e;</b><b/></a>",
    ),
    ("a.md", "---\na: é\n---\n"),
    ("a.rs", "const a: &str = r#\"é\"#;\n#[x] fn b() { (1,) }\n"),
    ("a.py", "a = 'é'\ndef b(c=1):\n  '''d'''\n  return 0x1\n"),
    ("a.tsx", "const a = `é`; class b { c = 1n }\n"),
    (
        "a.go",
        "package p\nconst a, c = 'é', 1\nfunc (s *S) b() {}\n",
    ),
    ("a.java", "class b { String a = \"é\"; long c = 1L; }"),
    (
        "a.c",
        "#define a (\"é\") // c\nint b(int *c) { c++; }\n#define d 'é'",
    ),
    (
        "a.cpp",
        "class b { public: int a{1}; ~b(); }; int b::c = 1'0;",
    ),
    (
        "a.cs",
        "class b { [Obsolete] string a = @\"é\"; void c(int d = 1) {} }",
    ),
    ("a.kt", "val a = \"é\"\nfun b(c: Int = 1) { a++ }\n"),
    (
        "a.php",
        "<?php define('a', 'é'); function b($c = ['d' => 1]) {}",
    ),
    ("a.rb", "A = <<~X\né\nX\ndef b(c: 'é') @a = :d end\n"),
    (
        "a.tf",
        "variable \"b\" {\n  default = \"é\"\n}\na = { c = 1 }\n",
    ),
];

const SCRAPS: [&str; 28] = [
    "", "a", "b", "é", "0", ".", "/", "[", "]", "{", "}", "(", "\"", "'", "\\", "\n", "\r", " ",
    "\t", "=", ":", "#", "*", "&", "<", "-", "\0", "\u{a0}",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn nothing_panics_and_every_span_lies_in_the_text(
        (path, sample) in select(&SAMPLES[..]),
        edits in prop::collection::vec((0..80usize, 0..4usize, select(&SCRAPS[..])), 0..5),
        name in prop::collection::vec(select(&SCRAPS[..]), 0..5),
        (start, end) in (0..4u32, 0..4u32),
    ) {
        let mut text = sample.to_owned();
        for (at, length, scrap) in edits {
            let at = text.floor_char_boundary(at % (text.len() + 1));
            text.replace_range(at..text.ceil_char_boundary(at + length), scrap);
        }
        let (document, name) = (Document::new(path, &text), name.concat());
        for found in definitions(path, &text).unwrap_or_default() {
            prop_assert!(text.get(found.span).is_some(), "{} in {text:?}", found.name);
        }
        let listed = document.literals().unwrap_or_default().into_iter().map(|literal| literal.selector);
        let asked = [key(&name), key("a"), symbol(&name), symbol("b"), pattern(&name), Selector::Lines { start, end }];
        for selector in listed.chain(asked) {
            let inside = match document.select(&selector) {
                Ok(selection) => text.get(selection.span).is_some(),
                Err(error) => error.excerpt().is_none_or(|at| at.text.get(at.span.clone()).is_some()),
            };
            prop_assert!(inside, "{selector} in {text:?}");
        }
    }
}
