use super::*;

#[test]
fn a_value_is_found_as_a_whole_token() {
    for (value, texts) in [
        (
            "1.2",
            &[
                "v1.2",
                "x_1.2-1",
                "1.2.",
                "go1.2",
                "a-1.2.tgz",
                "(1.2)",
                "1.2_amd64",
                "x64_1.2",
                "1.2-alpine",
                "1.2-devel",
            ][..],
        ),
        (
            "5",
            &[
                "5s", "5m0s", "$5", "3-5", "v5", "make -j5", "4x5", "第5章", "5, 6", "_5_",
            ],
        ),
        ("-5", &["is -5."]),
        ("80", &["80 443", "1.5 80"]),
        ("10 000", &["10\u{a0}000", "10 000"]),
        ("Café", &["Cafe\u{301}.", "Café."]),
        ("Cafe\u{301}", &["Café."]),
        ("true", &["_true_", "is true.", "是true的"]),
        ("not wired up", &["é not\r\n  wired up."]),
    ] {
        for text in texts {
            assert_eq!(occurrences(text, value).len(), 1, "{value} in {text}");
        }
    }
}

#[test]
fn a_part_of_a_number_or_word_is_not_the_value() {
    for (value, texts) in [
        ("0.04", &["0.045", "10.04", "-0.04", "0.04.1"][..]),
        (
            "1.2.0",
            &[
                "11.2.0",
                "1.2.0rc1",
                "0.1.2.0",
                "1.2.0-SNAPSHOT",
                "1.2.0-rc.1",
                "1.2.0.dev0",
            ],
        ),
        (
            "5",
            &[
                "5,000", "1,5", ".5", "is -5", "md5", "a3f5", "5e3", "h5", "5m30s",
            ],
        ),
        ("-5", &["3-5"]),
        ("10", &["10 000", "10\u{a0}500", "10\u{202f}500"]),
        ("500", &["10\u{a0}500"]),
        ("Cafe", &["Cafe\u{301}"]),
        ("true", &["untrue", "trueé"]),
        ("", &["a"]),
    ] {
        for text in texts {
            assert!(occurrences(text, value).is_empty(), "{value} in {text}");
        }
    }
}
