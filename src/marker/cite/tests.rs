//! Where `cite` writes a marker and where it does without, in which spelling, and what `refresh` then writes.

use crate::marker::*;

fn cite(path: &str, text: &str, value: &str, placement: &Placement) -> crate::Result<Cited> {
    let citing = Citing::new(path, text, "x", Figure::new(value), placement);
    Citing {
        is_list: value.contains(", "),
        ..citing
    }
    .cite()
}

/// What becomes of `text` once it is cited for `value`, and that changes to `next`.
fn refreshed(path: &str, text: &str, [value, next]: [&str; 2], placement: &Placement) -> String {
    let cited = cite(path, text, value, placement).unwrap_or_else(|why| panic!("{text}: {why}"));
    let anchors: Vec<_> = cited.anchors.iter().map(|anchor| ("x", anchor)).collect();
    let update = Update {
        name: "x",
        value: Figure::new(next),
        former: &[value],
        mend_spans: true,
        changed: true,
    };
    let mended = Mending {
        anchors: &anchors,
        ..Mending::new(path, &cited.text)
    }
    .mend(&|_| Some(update));
    let left = mended.left.first().map(|left| left.reason.clone());
    left.unwrap_or_else(|| unwrap(path, &mended.text, "x"))
}

fn refusal(text: &str, placement: Placement) -> String {
    let error = cite("my doc.md", text, "1.5", &placement).unwrap_err();
    format!(
        "{error}\n{}",
        crate::report::command::help(error.help()).unwrap()
    )
}

#[test]
fn only_ordinary_markdown_text_gets_a_marker() {
    use Obstacle::*;
    for (path, text, wanted) in [
        ("a.md", "It is $1.5 today, not $2.\r\n", None),
        ("a.md", "- It is (1.5), see `{a}`.\n", None),
        ("a.md", "> It is **up to 1.5 s**.\n", None),
        ("a.md", "1.5 is it.\n", Some(LineStart)),
        ("a.md", "It is\n1.5 today.\n", Some(LineStart)),
        ("a.md", "# Version 1.5\n", Some(Heading)),
        ("a.md", "Run `x 1.5` now.\n", Some(Code)),
        ("a.md", "```sh\nx 1.5\n```\n", Some(Code)),
        ("a.md", "!!! note\n\n    It is 1.5.\n", Some(Code)),
        ("a.md", "!!! note\n    It is 1.5.\n", Some(Markup)),
        ("a.md", "See [it](https://x/1.5) now.\n", Some(Link)),
        ("a.md", "See https://x/v1.5/y.\n", Some(Markup)),
        ("a.md", "[a]: https://x/1.5\n", Some(Markup)),
        ("a.md", "So $x = 1.5 y$ holds.\n", Some(Markup)),
        ("a.md", "$$\n\nx = 1.5\n\n$$\n", Some(Markup)),
        ("a.md", "| a |\n|---|\n| b 1.5 |\n", Some(Table)),
        ("a.md", "See <img alt=\"1.5\"> now.\n", Some(Directive)),
        (
            "a.md",
            "<!-- x-release-please-version -->\nIt is 1.5.\n",
            Some(Directive),
        ),
        (
            "a.md",
            "<!-- BEGIN_DOCS -->\n\nA\n\nIt is 1.5.\n\n<!-- END_DOCS -->\n",
            Some(Generated),
        ),
        ("a.md", "{{< note >}}\n\nIt is 1.5.\n", Some(Template)),
        (
            "a.md",
            "---\nv: 1.5\n---\n<!-- 1.5 -->\n",
            Some(FrontMatter),
        ),
        ("a.mdx", "It is 1.5.\n", Some(Mdx)),
        ("a.rst", "It is 1.5.\n", Some(NotMarkdown)),
        ("a.py", "\"\"\"It is 1.5.\"\"\"\n", Some(NotMarkdown)),
        ("a.json", "[1.5]", Some(NotMarkdown)),
    ] {
        let cited = cite(path, text, "1.5", &Placement::default()).unwrap();
        assert_eq!(cited.placed[0].obstacle, wanted, "{text}");
        assert_eq!(cited.text == text, wanted.is_some());
        let next = refreshed(path, text, ["1.5", "20.25"], &Placement::default());
        assert_eq!(next, text.replacen("1.5", "20.25", 1));
    }
}

#[test]
fn a_spelling_is_recognised_and_kept() {
    for (value, written, options, next, rewritten) in [
        ("30_000", "30 seconds", "per=1000", "45500", "45.5 seconds"),
        ("300", "5 min", "per=60", "600", "10 min"),
        ("0.25", "250ms", "times=1000", "1.5", "1500ms"),
        ("10485760", "10 MiB", "per=1048576", "16777216", "16 MiB"),
        ("500000", "500 kB", "per=1000", "2000000", "2000 kB"),
        ("0.333333", "33%", "percent round=0", "0.5", "50%"),
        ("0.0512", "5%", "percent round=0", "0.071", "7%"),
        ("0.125", "12.5 %", "percent", "0.5", "50 %"),
        ("0.085", "0,085 €", "decimal=,", "0.1", "0,1 €"),
        ("0.5", "$0.50", "round=2", "1", "$1.00"),
        ("10_000", "10,000", "thousands=,", "2000", "2,000"),
        ("10_000", "10000", "round=0", "2_000", "2000"),
        ("30.0", "30", "per=1", "2.5", "2.5"),
        ("0.18.1", "`~> 0.18`", "parts=2", "0.19.2", "`~> 0.19`"),
        ("1.90", "1.90.0", "parts=3", "1.91", "1.91.0"),
        ("4.1.0", "`a@v4`", "parts=1", "5.0.1", "`a@v5`"),
        ("v1.2.0", "1.2.0", "bare", "v2.0.0", "2.0.0"),
        ("auto", "Auto", "case=title", "never", "Never"),
        ("4", "four", "words", "12", "twelve"),
        (
            "1.0.0",
            "![](//img.shields.io/badge/v-1.0.0-red)",
            "badge",
            "1.1.0-rc.1",
            "![](//img.shields.io/badge/v-1.1.0--rc.1-red)",
        ),
        (
            "3.9, 3.10",
            "3.9 and 3.10",
            "list",
            "3.10, 3.11, 3.12",
            "3.10, 3.11 and 3.12",
        ),
        (
            "a, b, c",
            "`c`, `a`, or `b`",
            "list",
            "a, c, d",
            "`c`, `a`, or `d`",
        ),
        ("a, b, c", "`c`, `a`, or `b`", "list", "a, c", "`c` or `a`"),
    ] {
        for path in ["a.md", "a.txt"] {
            let page = |it| format!("It is {it} now, after 3 tries.\n");
            let cited = cite(path, &page(written), value, &Placement::default());
            assert_eq!(
                cited.expect(written).placed[0].options.to_string(),
                options,
                "{written}"
            );
            assert_eq!(
                refreshed(path, &page(written), [value, next], &Placement::default()),
                page(rewritten)
            );
        }
    }
    for (value, written) in [
        ("3.10", "3.1"),
        ("1.96", "2.0"),
        ("30000", "30 users"),
        ("2.0.0", "2.0.0-SNAPSHOT"),
    ] {
        assert!(
            cite(
                "a.md",
                &format!("It is {written}."),
                value,
                &Placement::default()
            )
            .is_err(),
            "{written}"
        );
    }
}

#[test]
fn an_outdated_figure_keeps_its_spelling() {
    for (value, old, text, wanted) in [
        ("0.333333", "75", "A 75% cut", "A 33% cut"),
        ("0.333333", "75%", "A 75% cut", "A 33% cut"),
        ("45000", "30", "In 30 seconds", "In 45 seconds"),
        ("45", "30", "In 30 seconds", "In 45 seconds"),
        ("25000", "1,200", "For 1,200 users", "For 25,000 users"),
        ("0.125", "0.04", "At 0.04 each", "At 0.125 each"),
        ("2.1.3", "1.9", "Use `~> 1.9`", "Use `~> 2.1`"),
        ("5", "four", "In four steps", "In five steps"),
    ] {
        let placement = Placement {
            replace: Some(old.into()),
            ..Placement::default()
        };
        let cited = cite("a.md", text, value, &placement).unwrap();
        assert_eq!(unwrap("a.md", &cited.text, "x"), wanted);
    }
}

#[test]
fn a_rough_figure_stays_as_round_as_it_was() {
    let placement = Placement {
        within: Some(20),
        ..Placement::default()
    };
    for (text, values, wanted) in [
        ("Has about 50 files", ["52", "58"], "Has about 50 files"),
        ("Has about 50 files", ["52", "83"], "Has about 80 files"),
        ("Has 300+ rules", ["340", "299"], "Has 290+ rules"),
        ("Has 300+ rules", ["340", "480"], "Has 400+ rules"),
        (
            "Has some 1,500 users",
            ["1490", "2333"],
            "Has some 2,300 users",
        ),
    ] {
        assert_eq!(refreshed("a.md", text, values, &placement), wanted);
    }
}

#[test]
fn a_list_in_items_or_a_column_is_compared_as_a_set() {
    for text in [
        "Modes:\n\n- `b`: slow\n  - `z`\n- `a` - quick\n\nEnd.\n",
        "It is a (quick), or b (slow) here.\n",
        "| No | Mode |\n|---|---|\n| 1 | [B](b.md) |\n| 2 | a |\n",
    ] {
        let after = |next| refreshed("a.md", text, ["a, b", next], &Placement::default());
        assert_eq!(after("b, a"), text);
        assert!(
            after("a, c")
                .to_lowercase()
                .starts_with("the list lacks c and should not have b"),
            "{text}"
        );
    }
}

#[test]
fn writing_keeps_the_page_valid() {
    for (path, text, values, wanted) in [
        (
            "a.rst",
            "====\nv1.9\n====\n",
            ["1.9", "1.10"],
            "=====\nv1.10\n=====\n",
        ),
        (
            "a.rst",
            "v1.9\n--------\n",
            ["1.9", "1.10"],
            "v1.10\n--------\n",
        ),
        (
            "a.rst",
            "+-----+---+\n| 1.9 | a |\n+=====+===+\n| é   | b |\n+-----+---+\n",
            ["1.9", "1.10"],
            "+------+---+\n| 1.10 | a |\n+======+===+\n| é    | b |\n+------+---+\n",
        ),
        (
            "a.rst",
            "+-------+\n| 1.9   |\n+-------+\n",
            ["1.9", "1.10"],
            "+-------+\n| 1.10  |\n+-------+\n",
        ),
        (
            "a.rst",
            "+------+\n| 1.10 |\n+------+\n",
            ["1.10", "2.0"],
            "+------+\n| 2.0  |\n+------+\n",
        ),
        (
            "a.rst",
            "=== ===\n1.9 a\nb   c\n=== ===\n",
            ["1.9", "1.10"],
            "==== ===\n1.10 a\nb    c\n==== ===\n",
        ),
        (
            "a.rst",
            "A::\n\n    a(\n      b\n    )\n\nZ\n",
            ["a(\n  b\n)", "a(\n  b\n\n  `c`\n)"],
            "A::\n\n    a(\n      b\n\n      `c`\n    )\n\nZ\n",
        ),
        (
            "a.md",
            "- A\r\n  ```\r\n  $ x\r\n  a\r\n  b\r\n  ```\r\n",
            ["    a\n    b", "    a\n      <b> `c`"],
            "- A\r\n  ```\r\n  $ x\r\n  a\r\n    <b> `c`\r\n  ```\r\n",
        ),
        (
            "a.md",
            "```\na\nb\n```\n",
            ["a\nb", "a\n```\nb"],
            "the cited text differs from the text of x, and the value's ````` could be taken for markup",
        ),
        (
            "a.txt",
            "In 5 min.",
            ["300", "100"],
            "the cited text does not show 1.666667, and the value may need another unit",
        ),
        (
            "a.txt",
            "Use on or off.",
            ["On, Off", "On, OnTty"],
            "the list lacks OnTty and should not have off, and it is not clear which part to replace",
        ),
        (
            "a.yml",
            "mode: fast\n",
            ["fast", "a: b"],
            "with the value as it is, the file would no longer parse",
        ),
    ] {
        assert_eq!(refreshed(path, text, values, &Placement::default()), wanted);
    }
}

#[test]
fn a_line_settles_which_occurrence_even_in_a_block() {
    let text = "a 1.5\n\n```\nwidget 1.5\ngizmo 1.5\n```\n";
    let on_line = Placement {
        line: Some(4),
        ..Placement::default()
    };
    assert_eq!(
        refreshed("a.md", text, ["1.5", "2.5"], &on_line),
        text.replace("widget 1.5", "widget 2.5")
    );
    let all = Placement {
        all: true,
        ..Placement::default()
    };
    assert_eq!(
        refreshed("a.md", text, ["1.5", "2.5"], &all),
        text.replace("1.5", "2.5")
    );
}

#[test]
fn citing_again_changes_nothing() {
    let text = "a <!-- fact:x -->1.5<!-- /fact --> <!-- fact:x @review -->\n";
    let plain = Placement::default;
    for placement in [
        plain(),
        Placement {
            all: true,
            ..plain()
        },
        Placement {
            line: Some(1),
            ..plain()
        },
        Placement {
            open: true,
            ..plain()
        },
    ] {
        let cited = cite("a.md", text, "1.5", &placement).unwrap();
        assert_eq!((&*cited.text, cited.anchors.len()), (text, 0));
    }
}

#[test]
fn an_open_marker_ends_its_line_or_follows_its_block() {
    for (path, line, text, wanted) in [
        ("a.md", Some(1), "a  \r\nb\r\n", "a <!-- @ -->  \r\nb\r\n"),
        ("a.md", Some(1), "# a\n", "# a\n<!-- @ -->\n"),
        ("a.md", None, "a\n\nb\n", "a\n\nb <!-- @ -->\n"),
        (
            "a.md",
            Some(3),
            "| a |\n|---|\n| b |\n",
            "| a |\n|---|\n| b <!-- @ --> |\n",
        ),
        (
            "a.md",
            Some(2),
            "```\na\n```\n",
            "```\na\n```\n<!-- @ -->\n",
        ),
        ("a.rst", Some(1), "a\nb\n\nc\n", "a\nb\n\n.. @\n\nc\n"),
        ("a.rs", Some(1), "  a();\nb();\n", "  a();\n  // @\nb();\n"),
    ] {
        let placement = Placement {
            line,
            open: true,
            ..Placement::default()
        };
        let cited = cite(path, text, "1.5", &placement).unwrap().text;
        assert_eq!(unwrap(path, &cited, "x"), text);
        assert_eq!(
            cited.replace(&format!("fact:x @{}", stamp("1.5")), "@"),
            wanted
        );
    }
}

#[test]
fn refusals_show_what_was_found_and_what_to_type() {
    let plain = Placement::default;
    assert_eq!(
        refusal("a 1.5\n\nb 1.5 1.5\n", plain()),
        "my doc.md shows 1.5 in 3 places\n  1: a 1.5\n  3: b 1.5 1.5\nfor line 1: git fact cite x 'my doc.md:1'\n\
         for line 3: git fact cite x 'my doc.md:3' --all\nfor all of them: git fact cite x 'my doc.md' --all"
    );
    for (text, placement, part) in [
        (
            "It is 1.55",
            plain(),
            "it has\n  1: It is 1.55\nif 1.55 is its outdated value: git fact cite x 'my doc.md:1' --replace 1.55",
        ),
        ("None", plain(), "git fact cite x 'my doc.md:LINE' --open"),
        (
            "1.5\n",
            Placement {
                line: Some(2),
                ..plain()
            },
            "has no line 2",
        ),
        ("<!-- 1.5 -->", plain(), "except in a comment"),
        ("<!-- fact: x --> 1.5", plain(), "doc.md:1 is malformed"),
        (
            &"a 1.5\n".repeat(201),
            Placement {
                all: true,
                ..plain()
            },
            "limit of 200",
        ),
    ] {
        let refusal = refusal(text, placement);
        assert!(refusal.contains(part), "{refusal}");
    }
}
