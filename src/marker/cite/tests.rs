//! Where `cite` puts markers in each kind of file, and that `unwrap` takes them out again.

use crate::marker::*;

/// The text after citing `1.5`, with `«` and `»` for a span's HTML comments and `@` for an open marker.
fn cited(path: &str, text: &str, placement: Placement) -> String {
    let cited = cite(path, path, text, "x", Figure::new("1.5"), &placement).unwrap();
    if placement.replace.is_none() {
        assert_eq!(unwrap(path, &cited, "x"), text, "undoing {cited:?}");
    }
    let markers = find(path, &cited);
    assert!(!markers.is_empty());
    assert!(
        markers
            .iter()
            .all(|marker| marker.check(Figure::new("1.5"), &[]) == Verdict::Agrees),
        "{cited}"
    );
    cited
        .replace(&format!("fact:x @{}", stamp("1.5")), "@")
        .replace("<!-- fact:x -->", "«")
        .replace("<!-- /fact -->", "»")
}

fn refusal(path: &str, text: &str, placement: Placement) -> String {
    let error = cite(path, path, text, "x", Figure::new("1.5"), &placement).unwrap_err();
    format!(
        "{error}\n{}",
        crate::report::command::help(error.help()).unwrap()
    )
}

#[test]
fn markdown_gets_the_narrowest_span_that_renders_alike() {
    for wanted in [
        "It is $«1.5» today.\r\n",
        "It is«\n1.5» today.",
        "«\r\n1.5» is it.\r\n",
        "# Version «1.5»\n",
        "Run «`x 1.5`» now.\n",
        "See «[it](https://x/1.5)» now.\n",
        "See «https://x/v1.5/y».\n",
        "See «<img alt=\"1.5\">» now.\n",
        "<p>«<img alt=\"1.5\">»</p>\n",
        "| a |\n|---|\n| «1.5» |\n",
        "> a«\n> 1.5» b\n",
        "1. «\n   1.5» b\n",
        "«\n```sh\nx 1.5\n```\n»\n",
        "- a\n  «\n  ```\n  1.5\n  ```\n  »\n- b\n",
        "> «\n> ```\n> 1.5\n> ```\n> »",
        "a\n\n«\n    x 1.5\n»\n",
        "«\n!!! note\n\n    It is 1.5.\n»\n",
        "[a]\n\n«\n[a]: https://x/1.5\n»\n",
        "---\nv: 1.5\n---\n<!-- 1.5 -->\nIt is «1.5».\n",
    ] {
        let text = wanted.replace("«\r\n1", "1").replace("1. «\n   ", "1. ");
        let lines = text
            .split_inclusive('\n')
            .filter(|line| !matches!(line.trim_matches([' ', '>', '\n']), "«" | "»"));
        let mut text = lines.collect::<String>().replace(['«', '»'], "");
        if !wanted.ends_with('\n') {
            text.truncate(text.trim_end().len());
        }
        assert_eq!(cited("a.md", &text, Placement::default()), wanted);
    }
}

#[test]
fn other_kinds_get_their_own_comments() {
    for (path, text, wanted) in [
        (
            "a.mdx",
            "Use 1.5 now.",
            "Use {/* fact:x */}1.5{/* /fact */} now.",
        ),
        ("a.html", "<title>v1.5</title>", "«<title>v1.5</title>»"),
        ("a.html", "<b>1.5</b>", "<b>«1.5»</b>"),
        ("a.txt", "1.5 it is", "«1.5» it is"),
        (
            "a.rst",
            "A\r\n\r\nRun::\r\n\r\n  x 1.5\r\n\r\nB\r\n",
            "A\r\n\r\n.. fact:x\r\n\r\nRun::\r\n\r\n  x 1.5\r\n\r\n.. /fact\r\n\r\nB\r\n",
        ),
        (
            "a.rst",
            "- a\n\n- 1.5",
            ".. fact:x\n\n- a\n\n- 1.5\n\n.. /fact",
        ),
        (
            "a.adoc",
            "[source]\n----\na\n\n1.5\n----\n",
            "// fact:x\n[source]\n----\na\n\n1.5\n----\n// /fact\n",
        ),
        (
            "a.org",
            "#+BEGIN_SRC sh\n\n1.5\n#+END_SRC\n",
            "# fact:x\n#+BEGIN_SRC sh\n\n1.5\n#+END_SRC\n# /fact\n",
        ),
        (
            "a.tex",
            "a\nis 1.5\nb\n",
            "a\n% fact:x\nis 1.5\n% /fact\nb\n",
        ),
        (
            "a.tex",
            "\\begin{verbatim}\n1.5\n\\end{verbatim}",
            "% fact:x\n\\begin{verbatim}\n1.5\n\\end{verbatim}\n% /fact",
        ),
        (
            "a.py",
            "def f():\n\treturn 1.5\n",
            "def f():\n\t# fact:x\n\treturn 1.5\n\t# /fact\n",
        ),
        (
            "Dockerfile",
            "RUN a \\\r\n  1.5 \\\r\n  b\r\n",
            "# fact:x\r\nRUN a \\\r\n  1.5 \\\r\n  b\r\n# /fact\r\n",
        ),
        (
            "a.css",
            "a { b: 1.5 }\n",
            "/* fact:x */\na { b: 1.5 }\n/* /fact */\n",
        ),
    ] {
        assert_eq!(cited(path, text, Placement::default()), wanted);
    }
}

#[test]
fn a_line_or_all_settles_which_occurrence() {
    let text = "a 1.5\n\n```\n1.5 1.5\n```\n";
    assert_eq!(
        cited(
            "a.md",
            text,
            Placement {
                line: Some(1),
                ..Placement::default()
            }
        ),
        "a «1.5»\n\n```\n1.5 1.5\n```\n"
    );
    assert_eq!(
        cited(
            "a.md",
            text,
            Placement {
                all: true,
                ..Placement::default()
            }
        ),
        "a «1.5»\n\n«\n```\n1.5 1.5\n```\n»\n"
    );
    assert_eq!(
        refusal("my doc.md", text, Placement::default()),
        "my doc.md shows 1.5 in 3 places\nfor line 1: git fact cite x 'my doc.md:1'\nfor line 4: git fact cite x 'my doc.md:4'\n\
         for all of them: git fact cite x 'my doc.md' --all"
    );
}

#[test]
fn a_span_around_an_unstamped_marker_names_its_end() {
    let text = "A [b <!-- fact:y -->](/1.5).";
    assert_eq!(
        cite(
            "a.md",
            "a.md",
            text,
            "x",
            Figure::new("1.5"),
            &Placement::default()
        )
        .unwrap(),
        "A <!-- fact:x -->[b <!-- fact:y -->](/1.5)<!-- /fact:x -->."
    );
}

#[test]
fn citing_again_changes_nothing() {
    let text = "a <!-- fact:x -->1.5<!-- /fact --> <!-- fact:x @review -->\n";
    let default = Placement::default();
    for placement in [
        default,
        Placement {
            all: true,
            ..default
        },
        Placement {
            line: Some(1),
            ..default
        },
        Placement {
            open: true,
            ..default
        },
    ] {
        assert_eq!(
            cite("a.md", "a.md", text, "x", Figure::new("1.5"), &placement).unwrap(),
            text
        );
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
        assert_eq!(
            cited(
                path,
                text,
                Placement {
                    line,
                    open: true,
                    ..Placement::default()
                }
            ),
            wanted
        );
    }
}

#[test]
fn an_outdated_or_grouped_value_is_adopted() {
    assert_eq!(
        cited(
            "a.md",
            "Use `x 1.4`.",
            Placement {
                replace: Some("1.4"),
                ..Placement::default()
            }
        ),
        "Use «`x 1.5`»."
    );
    assert_eq!(
        cite(
            "a.md",
            "a.md",
            "Has 1,200 users",
            "x",
            Figure::new("1200"),
            &Placement::default()
        )
        .unwrap(),
        "Has <!-- fact:x thousands=, -->1,200<!-- /fact --> users"
    );
}

#[test]
fn refusals_show_what_to_type() {
    let default = Placement::default();
    let absent = refusal("a.md", "1.55", default);
    for part in [
        "a.md does not show 1.5",
        "git fact cite x a.md --replace OLD",
        "git fact cite x a.md:LINE --open",
        "<!-- fact:x -->1.5<!-- /fact -->",
    ] {
        assert!(absent.contains(part), "{absent}");
    }
    assert!(
        refusal(
            "a.md",
            "1.5\n",
            Placement {
                line: Some(2),
                ..default
            }
        )
        .contains("has no line 2")
    );
    assert!(refusal("a.md", "<!-- 1.5 -->", default).contains("except in a comment"));
    assert!(refusal("a.json", "[1.5]", default).contains("known to have comments"));
    assert!(refusal("a.md", "<!-- fact: x --> 1.5", default).contains("a.md:1 is malformed"));
    assert!(
        refusal(
            "a.md",
            &"a 1.5\n".repeat(201),
            Placement {
                all: true,
                ..default
            }
        )
        .contains("limit of 200")
    );
}

#[test]
fn another_spelling_of_the_value_gets_the_option_that_writes_it() {
    for (value, written, option) in [
        ("10_000", "10,000", "thousands=,"),
        ("10_000", "10000", "round=0"),
        ("1.90.0", "1.90", "parts=2"),
        ("1.90", "1.90.0", "parts=3"),
    ] {
        let (page, anywhere) = (format!("It is {written} now."), Placement::default());
        let cited = cite("a.md", "a.md", &page, "x", Figure::new(value), &anywhere);
        let wanted = format!("It is <!-- fact:x {option} -->{written}<!-- /fact --> now.");
        assert_eq!(cited.unwrap(), wanted);
    }
}
