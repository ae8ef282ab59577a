//! Where `cite` writes a marker and where it does without, and what it refuses.

mod spellings;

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
        rewrites_spans: true,
        changed: true,
    };
    let rewritten = Rewriting {
        anchors: &anchors,
        ..Rewriting::new(path, &cited.text)
    }
    .rewrite(&|_| Some(update));
    let left = rewritten.left.first().map(|left| left.reason.clone());
    left.unwrap_or_else(|| unwrap(path, &rewritten.text, "x"))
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
            "with the new value, the file would no longer parse",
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
