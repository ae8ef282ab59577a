use super::*;

fn run(page: &str, value: &str, former: &[&str], rewrites_spans: bool) -> Rewritten {
    let update = Update {
        name: "x",
        value: Figure::new(value),
        former,
        rewrites_spans,
        changed: false,
    };
    Rewriting::new("a.md", page).rewrite(&|name| (name == "x").then_some(update))
}

fn span(options: &str, shown: &str) -> String {
    format!("é <!-- fact:x {options} -->{shown}<!-- /fact --> 7\r\n")
}

#[test]
fn former_values_or_the_one_token_of_the_shape_are_replaced() {
    for (options, shown, former, value, wanted) in [
        (
            "",
            "v1.2.0/x-1.2.0.tgz needs 11.2.0",
            "1.2.0",
            "1.3.0",
            "v1.3.0/x-1.3.0.tgz needs 11.2.0",
        ),
        (
            "",
            "0.04/rate_0.01.pdf",
            "0.04",
            "0.01",
            "0.01/rate_0.01.pdf",
        ),
        ("", "not wired up", "not wired up", "wired up", "wired up"),
        ("", "&gt;=3.9", ">=3.9", ">=3.10", "&gt;=3.10"),
        ("", "a\r\nb", "a\nb", "a\nc", "a\r\nc"),
        ("percent round=1 decimal=,", "33,3 %", "", "0.5", "50,0 %"),
        (
            "thousands=,",
            "about 1,200 users",
            "",
            "987654",
            "about 987,654 users",
        ),
        ("", "$0.05 for 30 s", "", "0.01", "$0.01 for 30 s"),
        ("", "33.5%", "", "50", "50%"),
        ("", "-3 °C", "", "4", "4 °C"),
        ("", "x-1.0.0/y-1.0.0", "", "2.0.0", "x-2.0.0/y-2.0.0"),
        (
            "",
            "on 2026-01-31, at 9",
            "",
            "2027-02-01",
            "on 2027-02-01, at 9",
        ),
        ("", "up to 32 KiB of 4", "", "64 KiB", "up to 64 KiB of 4"),
        ("", "commit 1a2b3c4", "", "ffe0123", "commit ffe0123"),
        ("", "**absent**", "", "shipped", "**shipped**"),
    ] {
        let rewritten = run(&span(options, shown), value, &[former], true);
        assert_eq!(
            rewritten,
            Rewritten {
                text: span(options, wanted),
                left: vec![],
                anchors: vec![]
            }
        );
    }
}

#[test]
fn what_is_ambiguous_or_unsafe_is_left_to_a_person() {
    for (options, shown, value, reason) in [
        ("", "3 of 4", "5", "not clear which"),
        ("", "30 minutes", "0.5", "not clear which"),
        ("", "9 users", "many", "not clear which"),
        ("", "old", "", "not clear which"),
        ("", "old", "a<!-- /fact -->", "markup"),
        ("", "old", "<script>", "markup"),
        ("", "old", "a\n\n# b", "markup"),
        ("", "old", "`", "markup"),
        ("", "old", "a\\", "disturb"),
        ("round=1", "1.0", "soon", "need a number"),
    ] {
        let rewritten = run(&span(options, shown), value, &["old"], true);
        assert_eq!(rewritten.text, span(options, shown));
        assert!(
            rewritten.left[0].reason.contains(reason),
            "{value}: {:?}",
            rewritten.left
        );
    }
    assert_eq!(
        run(&span("", "1"), "2", &["1"], false).left[0].reason,
        "the marked text does not show 2"
    );
}

#[test]
fn two_facts_in_one_block_are_rewritten_together() {
    let page = |a, b| {
        format!(
            "<!-- fact:a -->\n<!-- fact:b -->\n```\n{a} {b}\n```\n<!-- /fact -->\n<!-- /fact -->\n"
        )
    };
    let before = page(1, 2);
    let rewritten = Rewriting::new("a.md", &before).rewrite(&|name| {
        let (value, former): (_, &[&str]) = if name == "a" {
            ("3", &["1"])
        } else {
            ("4", &["2"])
        };
        Some(Update {
            name: "",
            value: Figure::new(value),
            former,
            rewrites_spans: true,
            changed: false,
        })
    });
    assert_eq!(
        rewritten,
        Rewritten {
            text: page(3, 4),
            left: vec![],
            anchors: vec![]
        }
    );
}

#[test]
fn a_change_of_value_calls_open_markers_for_review() {
    let stamped = run("a <!-- fact:x -->\n", "1", &[], false);
    assert_eq!(
        stamped,
        Rewritten {
            text: format!("a <!-- fact:x @{} -->\n", stamp("1")),
            left: vec![],
            anchors: vec![]
        }
    );
    assert_eq!(run(&stamped.text, "1", &[], true), stamped);
    let changed = run(&stamped.text, "2", &["1"], true);
    assert_eq!(
        (changed.text.as_str(), changed.left.len()),
        ("a <!-- fact:x @review -->\n", 1)
    );
    assert_eq!(run(&changed.text, "2", &["1"], true), changed);
}

#[test]
fn a_place_inside_one_that_is_rewritten_gets_no_new_wording() {
    let text = "Use alpha beta gamma for it.\n";
    let [wide, inner] =
        [4..20, 15..20].map(|place| Anchor::at("a.txt", text, place, Default::default()).unwrap());
    let update = Update {
        name: "x",
        value: Figure::new("one"),
        former: &["alpha beta gamma"],
        rewrites_spans: true,
        changed: true,
    };
    let page = Rewriting {
        anchors: &[("x", &wide), ("y", &inner)],
        ..Rewriting::new("a.txt", text)
    };
    let rewritten = page.rewrite(&|name| (name == "x").then_some(update));
    assert_eq!(rewritten.text, "Use one for it.\n");
    assert!(rewritten.anchors.iter().all(|(name, _)| name == "x"));
}
