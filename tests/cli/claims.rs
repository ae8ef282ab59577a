//! The kinds of claim that bind in one command, and the pages that `refresh` must not make false.

use crate::support::{Repo, span};

/// Declares the fact, changes `source`, and returns the page `a.md` as `refresh` leaves it.
fn follows(path: &str, [source, changed]: [&str; 2], flags: &str, page: &str) -> String {
    let repo = Repo::with(&[(path, source), ("a.md", page)]);
    repo.fact(&format!(
        "add x -s {path} {flags} --used-in a.md --no-marker"
    ))
    .ok();
    repo.finds(&[]);
    repo.commit(&[(path, changed)]);
    repo.fact("verify").exits(1).never_says("\\n");
    repo.fact("refresh").ok();
    repo.commit(&[]);
    repo.finds(&[]);
    repo.read("a.md")
}

#[test]
fn each_kind_of_source_is_kept_in_step() {
    #[rustfmt::skip]
    let cases = [
        ("c.py", ["M = 10 * 1024 * 1024", "M = 1 << 24"], "--symbol M", ["Up to 10 MiB.", "Up to 16 MiB."]),
        ("c.py", ["M = None", "M = 500"], "--symbol M", ["Default: `None`", "Default: `500`"]),
        ("c.go", ["package c\nconst T = time.Minute\n", "package c\nconst T = 5 * time.Minute\n"], "--symbol T", ["Every 1 min.", "Every 5 min."]),
        ("c.rs", ["const C: When = When::Auto;", "const C: When = When::Never;"], "--symbol C", ["It is `auto`.", "It is `never`."]),
        ("c.rs", ["enum When { Auto, Never }", "enum When { Auto, Never, Always }"], "--symbol When", ["One of `auto` or `never`.", "One of `auto`, `never` or `always`."]),
        ("c.py", ["class A:\n    def f(x):\n        g(1)\n", "class A:\n    def f(y):\n        # Why.\n        g(2)\n"], "--symbol A.f",
         ["```\ndef f(x):\n    g(1)\n```\n", "```\ndef f(y):\n    # Why.\n    g(2)\n```\n"]),
        ("c.sql", ["a\nb\n", "a\nb\nc\n"], "", ["- A:\n\n      a\n      b\n\nZ\n", "- A:\n\n      a\n      b\n      c\n\nZ\n"]),
        ("c.json", [r#"{"os": {"mac": 1, "bsd": 2}}"#, r#"{"os": {"bsd": 2, "dos": 3}}"#], "-k os", ["On bsd and mac only.", "On bsd and dos only."]),
        ("c.yml", ["- n: a1\n- n: b1\n", "- n: a1\n- n: c1\n"], "-k '[].n'", ["Has a1, b1 now.", "Has a1, c1 now."]),
        ("c.toml", ["on = 'a.1'\np.'a.1'.r = 4\np.b.r = 7\n", "on = 'b'\np.'a.1'.r = 4\np.b.r = 7\n"], "-k 'p.{on}.r'", ["It costs $4.", "It costs $7."]),
    ];
    for (path, sources, flags, [page, wanted]) in cases {
        assert_eq!(follows(path, sources, flags, page), wanted);
    }
}

#[test]
fn a_change_of_unit_or_type_is_left_to_a_person() {
    for [old, new] in [
        ["time.Minute", "time.Hour"],
        ["2 * time.Minute", "2 * 60"],
        ["1", "Limits.Few"],
    ] {
        let (code, page) = (
            |it| format!("package c\nconst T = {it}\n"),
            format!("Every {} min.", if old.starts_with('2') { 2 } else { 1 }),
        );
        let repo = Repo::with(&[("c.go", &code(old)), ("a.txt", &page)]);
        repo.fact("add t -s c.go --symbol T --used-in a.txt").ok();
        repo.commit(&[("c.go", &code(new))]);
        repo.fact("refresh").exits(1).says("unit");
        assert_eq!(repo.read("a.txt"), page);
    }
}

#[test]
fn a_list_is_a_set_and_findings_name_the_difference() {
    let page = "| Option |\n|---|\n| `b` |\n| `a` |\n";
    let repo = Repo::with(&[("c.json", r#"{"o": ["a", "b"]}"#), ("a.md", page)]);
    repo.fact("add o -s c.json -k o --used-in a.md")
        .ok()
        .says("column=1");
    repo.commit(&[("c.json", r#"{"o": ["b", "a"]}"#)]);
    repo.finds(&[]);
    repo.commit(&[("c.json", r#"{"o": ["b", "c"]}"#)]);
    repo.fact("verify")
        .exits(1)
        .says("lacks c and should not have a");
    repo.fact("refresh")
        .exits(1)
        .says("lacks c and should not have a");
    repo.commit(&[("a.md", &page.replace("`a`", "`c`"))]);
    repo.finds(&[]);
}

#[test]
fn a_rough_count_is_reported_only_once_it_is_far_off() {
    let repo = Repo::with(&[("n.json", "[52]"), ("a.md", "There are about 50 files.\n")]);
    repo.refuses(
        "add n -s n.json -k [0] --used-in a.md --within 20",
        "not a percentage",
    );
    repo.fact("add n -s n.json -k [0] --used-in a.md --within 20%")
        .ok();
    repo.commit(&[("n.json", "[60]")]);
    repo.finds(&[]);
    repo.commit(&[("n.json", "[83]")]);
    repo.fact("verify").exits(1);
    repo.fact("refresh").ok().says("-->80<!--");
}

#[test]
fn a_constant_is_followed_to_the_one_file_that_gained_it() {
    let repo = Repo::with(&[
        ("a.py", "N = 16\nB = 1\n"),
        ("other.py", "N = 3\n"),
        ("a.txt", "Up to 16 threads.\n"),
    ]);
    repo.fact("add n -s a.py --symbol N --used-in a.txt").ok();
    repo.branch("two");
    repo.commit(&[
        ("a.py", "B = 1\n"),
        ("b.py", "N = 16\n"),
        ("c.py", "N = 16\n"),
    ]);
    repo.finds(&["FACT-001 n"]);
    repo.switch("main");
    repo.commit(&[
        ("a.py", "B = 1\n"),
        ("b.py", "N = 16\n"),
        ("other.py", "N = 4\n"),
    ]);
    repo.finds(&["FACT-013 n"]);
    repo.fact("refresh").ok();
    repo.commit(&[("b.py", "N = 5\n")]);
    repo.fact("refresh").ok();
    assert_eq!(repo.read("a.txt"), "Up to 5 threads.\n");
}

#[test]
fn the_last_release_passes_over_pre_releases_and_other_branches() {
    let repo = Repo::with(&[("a.txt", "Get 1.10.0 now.\n")]);
    for tag in ["v1.10.0", "v1.9.1", "v1.11.0-rc.1"] {
        repo.commit(&[]);
        repo.git(&["tag", tag]);
    }
    repo.branch("next");
    repo.commit(&[]);
    repo.git(&["tag", "v2.0.0"]);
    repo.switch("main");
    repo.fact(r#"add r --expr 'latest_release("v*")' --used-in a.txt"#)
        .ok()
        .says("= v1.10.0")
        .says("(bare)");
}

#[test]
fn a_refused_add_shows_one_command_that_works() {
    let repo = Repo::with(&[
        ("c.toml", "port = 80\n"),
        ("a.md", "A 80.\n\nB 80.\n"),
        ("b.md", "The port is 79.\n"),
    ]);
    for (doc, advice) in [("a.md", "for line 3: "), ("b.md", "outdated value: ")] {
        let refused = repo.refuses(
            &format!("add port -s c.toml -k port --used-in {doc}"),
            advice,
        );
        let (_, command) = refused.stderr.split_once(advice).unwrap();
        repo.sh(command
            .lines()
            .next()
            .unwrap()
            .split(", or ")
            .next()
            .unwrap())
            .ok();
    }
    assert_eq!(
        repo.read("a.md"),
        format!("A 80.\n\nB {}.\n", span("port", "80"))
    );
    assert_eq!(
        repo.read("b.md"),
        format!("The port is {}.\n", span("port", "80"))
    );
    repo.refuses(
        "add port -s c.toml -k port --ttl 9 --used-in a.md:1",
        "in use",
    );
}

#[test]
fn line_numbers_are_of_the_file_as_it_was() {
    let repo = Repo::priced();
    repo.commit(&[("a.py", "a()\nb()\nc()\n")]);
    repo.fact("cite rate a.py:1 a.py:2 --open").ok();
    let starts: Vec<_> = repo
        .read("a.py")
        .lines()
        .map(|line| line[..1].to_owned())
        .collect();
    assert_eq!(starts.concat(), "a#b#c");
}

#[test]
fn a_projects_tools_rule_out_markers() {
    for (setting, text, doc, why) in [
        ("site/docusaurus.config.ts", "", "docs/a.md", "MDX"),
        ("hugo.toml", "", "content/a.md", "Hugo"),
        (
            "package.json",
            r#"{"prettier": {"proseWrap": "always"}}"#,
            "a.md",
            "formatter",
        ),
        (
            ".gitattributes",
            "a.md linguist-vendored\n",
            "a.md",
            ".gitattributes",
        ),
        ("a.md.gotmpl", "", "a.md", "generated"),
    ] {
        let repo = Repo::priced();
        repo.commit(&[(setting, text), (doc, "It is 0.04 now.\n")]);
        repo.fact(&format!("cite rate {doc}")).ok().says(why);
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_wide_span_rewrites_only_what_has_always_followed_the_fact() {
    let block = |lines: &str| format!("{}\n", span("v", &format!("\n```\n{lines}\n```\n")));
    #[rustfmt::skip]
    let cases: [(&[&str], Option<&str>); 6] = [
        (&["a = 1.0\nb = 1.0", "a = 1.1\nb = 1.1"], Some("a = 1.2\nb = 1.2")),
        (&["a = 1.0\nb = 1.2", "a = 1.1\nb = 1.2"], Some("a = 1.2\nb = 1.2")),
        (&["a = 1.0\nb = 1.1", "a = 1.1\nb = 1.1"], None),
        (&["a = 1.0\nb = 1.1", "a = 1.1\nb = 1.1", "a = 1.2\nb = 1.1"], None),
        (&["a = 1.0", "a = 1.1", "a = 1.1\nb = 1.1"], None),
        (&["a = 1.0\nb = 7.7", "a = 1.1\nb = 7.7", "b = 7.7"], None),
    ];
    for (versions, wanted) in cases {
        let repo = Repo::with(&[("v.txt", "1.0"), ("a.md", &block(versions[0]))]);
        repo.fact("add v -s v.txt --lines 1 --used-in a.md").ok();
        repo.commit(&[("v.txt", "1.1"), ("a.md", &block(versions[1]))]);
        repo.fact("refresh").ok();
        repo.commit(&[
            ("v.txt", "1.2"),
            ("a.md", &block(versions[versions.len() - 1])),
        ]);
        match wanted {
            Some(_) => repo.fact("refresh").ok(),
            None => repo.fact("refresh").exits(1).says("`b = "),
        };
        assert_eq!(
            repo.read("a.md"),
            block(wanted.unwrap_or(versions[versions.len() - 1]))
        );
    }
}

#[test]
fn a_note_on_the_former_value_is_neither_reported_nor_rewritten() {
    let page = |text| format!(".. fact:n\n\n{text}\n\n.. /fact\n");
    let repo = Repo::with(&[("n.txt", "1000"), ("a.rst", &page("Default: ``1000``"))]);
    repo.fact("add n -s n.txt --lines 1 --used-in a.rst").ok();
    let noted = page("Default: ``2000``\n\nRaised from ``1000``.");
    repo.commit(&[("n.txt", "2000"), ("a.rst", &noted)]);
    repo.finds(&[]);
    repo.fact("refresh").ok();
    repo.commit(&[("n.txt", "3000")]);
    repo.fact("refresh").ok();
    assert_eq!(repo.read("a.rst"), noted.replace("2000", "3000"));
}

#[test]
fn a_frozen_copy_is_left_alone_unless_it_is_named() {
    let (repo, old) = (Repo::priced(), format!("It is {}.\n", span("rate", "9")));
    repo.commit(&[("site/versioned_docs/version-1/a.md", &old)]);
    repo.finds(&[]);
    repo.fact("refresh").ok();
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.fact("cite rate site/versioned_docs/version-1/a.md")
        .ok();
    repo.finds(&["FACT-007 rate"]);
}

#[test]
fn a_changed_heading_names_the_links_that_it_breaks() {
    let links = "[a](a.md#port-80) [b](c.md#port-80)\n\n[c](a.md#port-8000)\n";
    let repo = Repo::with(&[
        ("c.toml", "port = 80\n"),
        ("a.md", "## Port 80\n"),
        ("b.md", links),
    ]);
    repo.fact("add port -s c.toml -k port --used-in a.md").ok();
    repo.commit(&[("c.toml", "port = 90\n")]);
    let refreshed = repo
        .fact("refresh")
        .exits(1)
        .says("b.md:1 links to #port-80")
        .says("#port-90");
    assert_eq!(refreshed.stderr.matches("links to").count(), 1);
}

#[cfg(unix)]
#[test]
fn a_rewritten_file_keeps_its_owner() {
    use std::os::unix::fs::{MetadataExt, chown};
    let repo = Repo::priced();
    let path = repo.path.join("README.md");
    // Only root can give it away, and anyone can check that it stays theirs.
    let _ = chown(&path, Some(4242), Some(4243));
    let owner = || path.metadata().map(|it| (it.uid(), it.gid())).unwrap();
    let before = owner();
    repo.write("config.json", crate::support::config("0.5", "a"));
    repo.fact("refresh").ok().says("README.md");
    assert_eq!(owner(), before);
}

#[test]
fn a_number_that_is_grouped_with_spaces_is_one_number_and_keeps_them() {
    let repo = Repo::with(&[
        ("a.json", r#"{"few": 10, "rows": 10000}"#),
        ("a.md", "Up to 10\u{a0}000 rows.\n"),
    ]);
    repo.refuses(
        "add few --source a.json --key few --used-in a.md",
        "does not show 10",
    );
    repo.fact("add rows --source a.json --key rows --used-in a.md")
        .ok();
    repo.commit(&[("a.json", r#"{"rows": 1250000}"#)]);
    repo.fact("refresh").ok();
    assert!(
        repo.read("a.md").contains(">1\u{a0}250\u{a0}000<"),
        "{}",
        repo.read("a.md")
    );
    repo.commit(&[]);
    repo.finds(&[]);
}
