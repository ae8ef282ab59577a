//! Ledgers hold these digests for ever. A failure here means that every user's facts would be reported.

use super::*;

fn hash(parts: &[&[u8]]) -> [u8; 32] {
    blake3::hash(&parts.concat()).into()
}

#[test]
fn a_value_is_hashed_as_it_is() {
    let expected = hash(&[b"3.10"]);
    assert_eq!(
        selected("a.json", r#"{"v": "3.10"}"#, &key("v")).digest,
        expected
    );
    assert_eq!(
        selected("a", "v 3.10\n", &pattern("v (.+)")).digest,
        expected
    );
    assert_eq!(
        selected("a.py", "V = 3.10\n", &symbol("V")).digest,
        expected
    );
}

#[test]
fn lines_are_hashed_with_their_ends() {
    let lines = Selector::Lines { start: 2, end: 3 };
    assert_eq!(
        selected("a", "a\n b\nc \n", &lines).digest,
        hash(&[b" b\nc \n"])
    );
}

#[test]
fn a_container_is_hashed_alike_in_every_format() {
    let list = hash(&[b"\xffL", &hash(&[b"1"]), &hash(&[b"2"])]);
    let table = hash(&[
        b"\xffT",
        &hash(&[b"a"]),
        &list,
        &hash(&[b"b"]),
        &hash(&[b"x"]),
    ]);
    for (path, text) in [
        ("a.json", r#"{"t": {"b": "x", "a": [1, 2]}}"#),
        ("a.toml", "[t]\na = [1, 2] # c\nb = 'x'\n"),
        ("a.yml", "m: &m {b: x}\nt:\n  <<: *m\n  a:\n  - 1\n  - 2\n"),
        ("a.xml", "<t><a>1</a>\n<b>x</b><a>2</a></t>"),
    ] {
        let found = selected(path, text, &key("t"));
        assert_eq!((found.value, found.digest), (None, table), "{path}");
    }
}

#[test]
fn a_definition_is_hashed_as_its_tokens() {
    for (path, text, tokens) in [
        (
            "a.rs",
            "#[a]\npub fn f() -> u8 { g(1.5, \"s t\", 'c',) } // c",
            "#|[|a|]|pub|fn|f|(|)|-|>|u8|{|g|(|1|.|5|,|\"s t\"|,|'c'|)|}",
        ),
        (
            "a.py",
            "def f():\n  'Doc.'\n  if a:\n    b = 'x'\n  return (c,)\n",
            "def|f|(|)|:|\t|if|a|:|\t|b|=|\"x\"|;|\n|;|return|(|c|,|)",
        ),
        (
            "a.js",
            "function f() { i++\n if (a) { return /x y/ } }",
            "function|f|(|)|{|i|++|;|if|(|a|)|{|return|/x y/|;|}|;|}",
        ),
        (
            "a.ts",
            "interface f { a: string\n b(): void }",
            "interface|f|{|a|:|string|;|b|(|)|:|void|;|}",
        ),
        (
            "a.go",
            "package p\nfunc f() { a := `x y`\n return }\n",
            "func|f|(|)|{|a|:|=|`x y`|;|return|;|}",
        ),
        (
            "K.java",
            "class K { @A int f() { return 'c'; } }",
            "@|A|int|f|(|)|{|return|'c'|;|}",
        ),
    ] {
        let parts: Vec<&[u8]> = tokens
            .split('|')
            .flat_map(|token| [b"\xff", token.as_bytes()])
            .collect();
        assert_eq!(
            selected(path, text, &symbol("f")).digest,
            hash(&parts),
            "{path}"
        );
    }
}
