use super::*;

#[test]
fn what_stays_behind_is_told_from_what_went() {
    let span = "Old: 600.\n\nThe public API allows <!-- fact:x -->600<!-- /fact --> calls.\n";
    let block = "<!-- fact:x -->\n```sh\nrun --limit 600\n```\n<!-- /fact -->\n";
    let open = "Only basic auth works today. <!-- fact:x @review -->\n";
    let above = "<!-- fact:x @review -->\nOnly basic auth works today.\n";
    let twice = "<!-- fact:x -->600<!-- /fact --> in, <!-- fact:x -->600<!-- /fact --> out\n";
    for (old, new, line) in [
        (
            span,
            "Old: 600.\r\n\r\nThe public API allows 600 calls.\r\n",
            Some(3),
        ),
        (span, "Old: 600.\nClients get 600.\n", Some(2)),
        (span, "Old: 600.\nClients get 900.\n", Some(2)),
        (
            span,
            "Old: 600.\nThe public API now allows 750 calls.\n",
            Some(2),
        ),
        (span, "Old: 600.\nThe public API allows many calls.\n", None),
        (
            span,
            "Old: 600.\nBursts of <!-- fact:y -->600<!-- /fact --> and 6000.\n",
            None,
        ),
        (span, "Old: 600.\n", None),
        (
            span,
            "The public API allows <!-- fact:y -->70<!-- /fact --> calls.\n",
            None,
        ),
        (block, "```sh\nrun --limit 600\n```\n", Some(2)),
        (block, "```sh\nrun\n```\n", None),
        (open, "Note that only basic\nauth works today.\n", Some(1)),
        (open, "See the handbook.\n", None),
        (above, "Only basic auth works today.\n", Some(1)),
        (
            twice,
            "<!-- fact:x -->600<!-- /fact --> in, 600 out\n",
            Some(1),
        ),
    ] {
        let [before, after] = [old, new].map(|text| Page::new("a.md", text, "x", &["600", "900"]));
        let stayed = after.remains(&before, &before.marked[0], true);
        assert_eq!(stayed.as_ref().map(|it| it.line), line, "{new}");
        assert_eq!(stayed.as_ref().and_then(|it| after.find(it)), stayed);
    }
}

#[test]
fn a_short_figure_stays_behind_only_near_the_passage_or_its_words() {
    let old = "# Limits\n\nRetries: <!-- fact:x -->3<!-- /fact -->.\n\n# Install\n\nRun it.\n";
    for (new, line) in [
        ("# Limits\n\n# Install\n\nRun it.\nNeeds Python 3.\n", None),
        ("Needs Python 3.\n# Limits\n\n# Install\n", None),
        ("# Limits\n\n# Install\n\nIt makes 3 retries.\n", Some(5)),
        ("# Limits\n\nIt tries 3 times.\n\n# Install\n", Some(3)),
        ("# Other\n\nIt tries 3 times.\n", Some(3)),
    ] {
        let [before, after] = [old, new].map(|text| Page::new("a.md", text, "x", &["3"]));
        let stayed = after.remains(&before, &before.marked[0], true);
        assert_eq!(stayed.map(|it| it.line), line, "{new}");
    }
}
