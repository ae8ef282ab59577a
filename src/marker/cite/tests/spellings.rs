//! The spelling in which a value is cited, and what `refresh` then writes.

use super::*;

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
fn a_unit_stays_in_step_with_its_figure() {
    for (path, text, values, wanted) in [
        (
            "a.md",
            "It waits 1 minute.\n",
            ["60", "120"],
            "It waits 2 minutes.\n",
        ),
        (
            "a.rst",
            "It waits 2\nminutes first.\n",
            ["120", "60"],
            "It waits 1\nminute first.\n",
        ),
        ("a.rst", "1 day\n=====\n", ["1", "7"], "7 days\n======\n"),
        (
            "a.md",
            "It has a 1 minute limit.\n",
            ["1", "2"],
            "It has a 2 minute limit.\n",
        ),
        (
            "a.py",
            "# Waits 30 seconds.\n",
            ["30", "1"],
            "# Waits 1 second.\n",
        ),
        (
            "a.py",
            "run('30 seconds')\n",
            ["30", "1"],
            "run('1 seconds')\n",
        ),
        (
            "a.md",
            "It waits 1 min.\n",
            ["60", "120"],
            "It waits 2 min.\n",
        ),
        (
            "a.md",
            "Type `every 1 day` now.\n",
            ["1", "2"],
            "Type `every 2 day` now.\n",
        ),
    ] {
        assert_eq!(refreshed(path, text, values, &Placement::default()), wanted);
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
fn a_column_is_found_in_the_tables_of_rest_and_asciidoc() {
    for (path, page) in [
        (
            "a.rst",
            "===== ====\nName  Does\n===== ====\nalpha a\n      more\n\nbeta  b\n===== ====\n\nText.\n",
        ),
        (
            "a.rst",
            "+---+-------+\n| n | Name  |\n+===+=======+\n| 1 | alpha |\n+---+-------+\n| 2 | beta  |\n+---+-------+\n",
        ),
        (
            "a.rst",
            ".. list-table::\n   :header-rows: 1\n\n   * - Name\n     - Does\n   * - ``alpha``\n     - a\n   * - ``beta``\n     - b\n",
        ),
        (
            "a.adoc",
            "|===\n|Name |Does\n\n|alpha |a\n\n|beta |b\n|===\n\nText.\n",
        ),
    ] {
        let cited = cite(path, page, "beta, alpha", &Placement::default()).unwrap();
        let check =
            |value| cited.anchors[0].markers("x", path, page)[0].check(Figure::new(value), &[]);
        assert_eq!(check("beta, alpha"), Verdict::Agrees, "{page}");
        let (missing, extra) = (vec!["gamma".into()], vec!["beta".into()]);
        assert_eq!(
            check("alpha, gamma"),
            Verdict::ListDiffers { missing, extra },
            "{page}"
        );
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
