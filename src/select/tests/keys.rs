use super::*;

#[test]
fn json_is_read_as_spelled() {
    let text = r#"{ // note
      "x": [{"v": 3.10},], "a.b": {"c/d": "é\n"}, "on": true, "none": null, "": {"0": 1e3}
    }"#;
    let cases = [
        ("x[0].v", "3.10"),
        ("x.0.v", "3.10"),
        (".x[0].v", "3.10"),
        ("/x/0/v", "3.10"),
        ("a.b.c/d", "é\n"),
        ("/a.b/c~1d", "é\n"),
        ("\"a.b\".c/d", "é\n"),
        ("[\"a.b\"].c/d", "é\n"),
        ("on", "true"),
        ("none", "null"),
        ("//0", "1e3"),
    ];
    assert_values("A.JSON", text, key, &cases);
    assert_eq!(&text[selected("a.json", text, &key("x[0].v")).span], "3.10");
    assert_values(
        "a.json5",
        "{a: 0x1F, b: 'x'}",
        key,
        &[("a", "0x1F"), ("b", "x")],
    );
    assert_refused(
        "a.json",
        "{\n\"a\": 1 \"b\": 2}",
        &key("a"),
        &["not valid JSON", "line 2"],
    );
}

#[test]
fn toml_is_read_as_spelled() {
    let text = "n = 1_000\nday = 2024-01-02\ns = '''\na\nb'''\n[x]\nv = 3.10 # note\n\
                [[package]]\nname = 'a'\nversion = '1'\n[[package]]\nname = 'b'\nversion = '2'\n";
    let cases = [
        ("n", "1_000"),
        ("day", "2024-01-02"),
        ("s", "a\nb"),
        ("x.v", "3.10"),
        ("package[1].version", "2"),
        ("package[name=a].version", "1"),
    ];
    assert_values("Cargo.lock", text, key, &cases);
    assert_refused(
        "a.toml",
        "a = 1\na = 2\n",
        &key("a"),
        &["duplicate key a", "line 2"],
    );
}

#[test]
fn yaml_follows_aliases_and_merges() {
    let text = "ñ: é\na: &a {v: 3.10, w: 1}\nb: &b {w: 2, z: 3}\nx:\n  <<: [*a, *b]\n  z: own\n\
                y: *a\non: no\nempty:\ntilde: ~\nref: !Ref db\nstr: !!str 5\nblock: |\n  one\n  two\n";
    let cases = [
        ("x.v", "3.10"),
        ("x.w", "1"),
        ("x.z", "own"),
        ("y.v", "3.10"),
        ("on", "no"),
        ("empty", ""),
        ("tilde", "~"),
        ("ref", "!Ref db"),
        ("str", "5"),
        ("block", "one\ntwo"),
    ];
    assert_values("CITATION.cff", text, key, &cases);
    assert_eq!(&text[selected("a.yml", text, &key("x.v")).span], "3.10");
    assert_refused(
        "a.yml",
        "a: &a [*a]\n",
        &key("a"),
        &["inside its own anchor"],
    );
}

#[test]
fn yaml_documents_are_searched_together() {
    let text =
        "---\nkind: Service\nmeta: {name: s}\nport: 80\n---\nkind: Job\nmeta: {name: j}\n---\n";
    let cases = [
        ("port", "80"),
        ("[1].kind", "Job"),
        ("[meta.name=j].kind", "Job"),
    ];
    assert_values("k8s.yaml", text, key, &cases);
    assert_refused(
        "a.yml",
        text,
        &key("kind"),
        &["Service (line 2)", "Job (line 6)"],
    );
}

#[test]
fn ini_is_read_in_its_dialect() {
    let text = "top = 1\n; note\n[a.b]\npath = C:\\new ; why\n\tq = \"x ; y\" # why\ncolor = #fff\n\
                flag\nurl: http://x/?a=b\n[remote \"origin\"]\n\turl = u\n[a.b]\nlater = 2\n";
    let cases = [
        ("top", "1"),
        ("a.b.path", "C:\\new"),
        ("a.b.q", "x ; y"),
        ("a.b.color", "#fff"),
        ("a.b.flag", ""),
        ("a.b.url", "http://x/?a=b"),
        ("remote.origin.url", "u"),
        ("a.b.later", "2"),
    ];
    assert_values("app.ini", text, key, &cases);
    let text = "[options]\nneeds =\n    a>=1 ; python_version<'3'\n    # note\n    b\nv = 3.10\n";
    let cases = [
        ("options.needs", "a>=1 ; python_version<'3'\nb"),
        ("options.v", "3.10"),
    ];
    assert_values("setup.cfg", text, key, &cases);
    assert_values(
        ".editorconfig",
        "[*.{js,py}]\nn = 4\n",
        key,
        &[("*.{js,py}.n", "4")],
    );
}

#[test]
fn env_files_are_never_expanded() {
    let text = "# A=0\nexport A=\"3.10\" # why\nB = $HOME#x # why\nC='one\nD=two'\nE=\nF=\"a\\\"b\"\nG=\"a\"b\n";
    let cases = [
        ("A", "3.10"),
        ("B", "$HOME#x"),
        ("C", "one\nD=two"),
        ("E", ""),
        ("F", "a\"b"),
        ("G", "\"a\"b"),
    ];
    assert_values("deploy/.env.production", text, key, &cases);
    assert_refused(".env", text, &key("D"), &["no key D"]);
    assert_refused(".env", "A=\"x\n", &key("A"), &["never closed"]);
}

#[test]
fn properties_are_read_as_java_does() {
    let text = "! note\nserver.port : 80\nurl=https\\://x\nlist = a,\\\n   b\na\\ b caf\\u00e9\n";
    let cases = [
        ("server.port", "80"),
        ("url", "https://x"),
        ("list", "a,b"),
        ("a b", "café"),
    ];
    assert_values("app.properties", text, key, &cases);
}

#[test]
fn xml_has_attributes_and_repeated_elements() {
    let text = "\n<?xml version='1.0'?><!DOCTYPE p [<!ENTITY v '7'>]>\n<p xmlns='urn:x'>\n\
                <g><a.b>3.<!-- c -->10</a.b><n>1</n></g>\n<g><t unit='s'> &v; </t><n>2</n></g>\n\
                <ref id='a' v='1'/><ref id='b' v='2'/></p>\n";
    let cases = [
        ("p.g.a.b", "3.10"),
        ("p.g.t", "7"),
        ("p.g.t.@unit", "s"),
        ("p.g[1].n", "2"),
        ("p[0].g[0].n[0]", "1"),
        ("/p/g/1/n", "2"),
        ("p.ref[@id=b].@v", "2"),
    ];
    assert_values("App.csproj", text, key, &cases);
    let prefixed = "<a xmlns:i='urn:i' v='1' i:v='2' i:w='3'/>";
    assert_values(
        "a.svg",
        prefixed,
        key,
        &[("a.@v", "1"), ("a.@i:v", "2"), ("a.@w", "3")],
    );
    assert_refused("a.xml", text, &key("p.g.n"), &["1 (line 4)", "2 (line 5)"]);
    assert_refused("a.xml", text, &key("p.ref[0].v"), &["--key 'p.ref[0].@v'"]);
    assert_refused(
        "a.xml",
        "<a>\n<b></a>",
        &key("a"),
        &["not valid XML", "line 2"],
    );
}

#[test]
fn front_matter_is_yaml_or_toml() {
    for text in ["---\né: 1\nv: 3.10\n---\nv: 2\n", "\n+++ \nv = 3.10\n+++\n"] {
        assert_eq!(&text[selected("page.md", text, &key("v")).span], "3.10");
    }
    assert_refused(
        "a.md",
        "# v: 1\n",
        &key("v"),
        &["no front matter", "--pattern"],
    );
    assert_refused("a.md", "---\nv: 1\n", &key("v"), &["closes"]);
}

#[test]
fn the_name_gives_the_format() {
    for (path, text) in [
        (".eslintrc", "// c\n{\"v\": 1}"),
        (".prettierrc", "v: 1"),
        ("Pipfile", "v = 1"),
        ("config.YML.example", "v: 1"),
        ("prod.env", "v=1"),
        (".env.json", "{\"v\": 1}"),
        (".env.local.example", "v=1"),
        (".tool-versions", "v 1"),
    ] {
        assert_values(path, text, key, &[("v", "1")]);
    }
    assert_refused(
        "Makefile",
        "v = 1",
        &key("v"),
        &["format of Makefile", "--pattern"],
    );
    assert_refused("a.py", "v = 1", &key("v"), &["--symbol"]);
}

#[test]
fn duplicates_are_refused_only_on_the_way_to_the_key() {
    let text = "{\"a\": {\"x\": 1},\n\"a\": {\"y\": 2},\n\"b\": 3, \"c.d\": 4,\n\"c\": {\"d\": 5}}";
    assert_refused(
        "a.json",
        text,
        &key("a.x"),
        &["(line 1)", "(line 2)", "duplicate"],
    );
    assert_refused(
        "a.json",
        text,
        &key("c.d"),
        &["4 (line 3)", "5 (line 4)", "Pointer"],
    );
    assert_values("a.json", text, key, &[("b", "3"), ("/c/d", "5")]);
    for (path, text) in [
        (".env", "a=1\na=2"),
        ("a.yml", "a: 1\na: 2"),
        ("a.ini", "a=1\na=2"),
    ] {
        assert_refused(path, text, &key("a"), &["1 (line 1), 2 (line 2)"]);
    }
}

#[test]
fn a_missing_key_suggests_the_nearest() {
    let text = "[package]\nrust-version = '1'\nlist = [1]\n";
    for (asked, help) in [
        ("package.rust_version", "--key package.rust-version?"),
        ("pakage.list[0]", "--key 'package.list[0]'?"),
        ("/package/lsit", "--key /package/list?"),
        ("rust-version", "--key package.rust-version?"),
        ("package.zzz", "package has list, rust-version"),
        ("package.list[3]", "an array of 1"),
    ] {
        assert_refused("Cargo.toml", text, &key(asked), &["has no key", help]);
    }
}

#[test]
fn an_item_is_a_scalar_or_a_list_of_them() {
    let document = Document::new("a.json", r#"{"a": "x", "l": [1, "b"], "t": [{}]}"#);
    assert_eq!(document.key_item("a").unwrap(), KeyItem::Text("x".into()));
    assert_eq!(
        document.key_item("l").unwrap(),
        KeyItem::List(vec!["1".into(), "b".into()])
    );
    assert!(
        document
            .key_item("t")
            .unwrap_err()
            .message()
            .contains("neither")
    );
}

#[test]
fn listed_keys_select_their_values() {
    let document = Document::new(
        "a.yml",
        "z: &z 1\na: *z\nl: [{name: n, v: 2}, 3]\n/p: {a.b: 4}\n",
    );
    let literals = document.literals().unwrap();
    let keys = ["z", "l[name=n].name", "l[name=n].v", "l[1]", "./p.a.b"].map(key);
    assert!(
        literals.iter().map(|literal| &literal.selector).eq(&keys),
        "{literals:?}"
    );
    for literal in literals {
        assert_eq!(
            document.select(&literal.selector).unwrap().value,
            Some(literal.value)
        );
    }
}
