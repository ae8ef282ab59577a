//! Nothing that can be pushed to the ledger stops a team for good, or makes it lose an entry.

use crate::support::{Repo, config};
use crate::team::{sealed, team};

fn policy(seq: u64, prev: &str, text: &str) -> String {
    let fields = format!(
        r#""op":"policy","id":":policy","seq":{seq},"prev":[{prev}],"at":"2020-01-01T00:00:00Z""#
    );
    sealed(
        2,
        &format!(r#"{fields},"by":"Bo <bo@example.com>","text":"{text}"}}"#),
    )
}

#[track_caller]
fn assert_pushes(repo: &Repo) {
    repo.commit(&[]);
    repo.push("").ok();
}

#[test]
fn only_a_sound_line_of_a_newer_format_asks_for_an_upgrade_and_redact_clears_it() {
    let (origin, work) = team();
    work.fact("init").ok();
    for stray in [r#"{"v":9}"#, r#"{"v":9,"entry":"b3:00","op":"x"}"#] {
        origin.scribble(stray);
    }
    work.git(&["pull", "-q"]);
    work.finds(&["FACT-014 -"]);
    assert_pushes(&work);
    work.fact("doctor --fix").ok();
    work.fact("sync").ok();
    work.finds(&[]);

    let other = origin.synced("other", &[]);
    origin.scribble(&sealed(9, r#""op":"x"}"#));
    other.refuses("sync", "upgrade");
    let refusal = work.refuses("sync", "upgrade").stderr;
    work.refuses("redact rate -m why", "upgrade");
    let id = regex::Regex::new("[0-9a-f]{16}").unwrap();
    work.fact(&format!(
        "redact {} -m forged",
        id.find(&refusal).unwrap().as_str()
    ))
    .ok();
    for clone in [work, other] {
        clone.fact("sync").ok();
        clone.finds(&[]);
    }
}

#[test]
fn an_entry_with_the_highest_seq_can_be_followed_any_number_of_times() {
    let repo = Repo::priced();
    repo.claim("users");
    let mut entry = repo.fact("log users --json").json()[0].clone();
    let fields = entry.as_object_mut().unwrap();
    let first = fields.remove("entry").unwrap();
    fields.remove("v");
    fields.extend([
        ("seq".into(), ((1_u64 << 53) - 1).into()),
        ("prev".into(), vec![first.clone()].into()),
        ("from".into(), first),
    ]);
    repo.plant("users", &sealed(2, &entry.to_string()[1..]));
    for value in 2..8 {
        repo.fact(&format!("refresh users --value {value}")).ok();
        assert_eq!(repo.value("users"), value.to_string());
    }
    repo.finds(&[]);
}

#[test]
fn an_unreadable_policy_is_a_finding_and_turns_no_rule_off() {
    let (origin, work) = team();
    work.fact("init").ok();
    let rules = "block finding rule FACT-005 name methods because \"b\" instead \"say how\"\n";
    work.fact("add bare 1 --source external:desk").ok();
    work.fact_with_input("policy set -", rules).ok();
    work.fact("sync").ok();
    let first = work.fact("log --json").json()[0]["entry"].to_string();
    origin.plant(":policy", &policy((1 << 53) - 1, &first, "oops"));
    work.git(&["pull", "-q"]);
    work.fact("verify bare")
        .exits(1)
        .says("policy rule methods")
        .says("Bo set cannot be read");
    assert_pushes(&work);
    work.refuses("add more 1 --source external:desk --method m", "policy set");
    work.fact_with_input("policy set -", "# none\n").ok();
    assert_eq!(work.findings(""), ["FACT-005 bare"]);
    work.claim("more");
}

#[test]
fn the_policy_is_read_whatever_a_note_beside_its_own_holds() {
    let repo = Repo::priced();
    let rule = "pass finding rule FACT-005 name lenient because \"b\"\n";
    repo.fact_with_input("policy set -", rule).ok();
    let own = repo.run("git", &["hash-object", "--stdin"], "fact::policy\n");
    let (beside, line) = (
        format!("{:0<40}", &own.stdout[..2]),
        sealed(9, r#""op":"x"}"#),
    );
    repo.git(&["notes", "--ref=facts", "add", "-m", &line, &beside]);
    repo.fact("policy show").ok().says("lenient");
}

#[test]
fn a_huge_line_or_a_flood_of_junk_is_one_finding() {
    let flood: String = (0..3000).map(|n| format!("junk {n}\n")).collect();
    let long = sealed(2, &format!(r#""note":"{}"}}"#, "x".repeat(9 << 20)));
    for (junk, words) in [(flood, "over 1000"), (long, "over 8 MiB")] {
        let (origin, work) = team();
        origin.plant("junk", &junk);
        work.git(&["pull", "-q"]);
        assert_eq!(work.report("")["summary"]["errors"], 1);
        work.fact("verify").says(words);
        work.fact("doctor --fix").ok();
        work.finds(&[]);
        work.fact("sync").ok();
        origin.synced("new", &[]).finds(&[]);
    }
}

#[test]
fn a_notes_tree_that_repeats_itself_is_read_once() {
    let (origin, work) = team();
    origin
        .sh(r#"tree=$(printf '100644 blob %s\t%032d\n' $(echo junk | git hash-object -w --stdin) 0 | git mktree)
               for _ in 1 2 3 4; do
                 tree=$(for n in $(seq 0 255); do printf '040000 tree %s\t%02x\n' $tree $n; done | git mktree)
               done
               git update-ref refs/notes/facts $(git commit-tree -p refs/notes/facts -m x $tree)"#)
        .ok();
    work.git(&["pull", "-q"]);
    work.finds(&["FACT-014 -"]);
    work.fact("doctor --fix").ok();
    work.fact("sync").ok();
    assert_eq!(
        origin
            .git(&["notes", "--ref=facts", "list"])
            .lines()
            .count(),
        3
    );
}

#[test]
fn a_ledger_that_is_no_commit_is_refused_with_the_command_that_puts_it_back() {
    let (origin, work) = team();
    let other = origin.synced("other", &[]);
    origin.git(&["update-ref", "refs/notes/facts", "HEAD:README.md"]);
    let fix = "git push --force --no-verify origin refs/notes/facts";
    other.refuses("sync", fix);
    work.git(&["pull", "-q"]);
    work.refuses("verify", fix);
    work.sh(fix).ok();
    for clone in [work, other] {
        clone.fact("sync").ok();
        assert_eq!(clone.statuses(), ["rate fresh"]);
    }
}

#[test]
fn a_commit_that_only_claims_to_be_whole_loses_nothing() {
    let (origin, work) = team();
    origin
        .sh(r#"tree=$(git mktree </dev/null)
               git update-ref refs/notes/facts $(git commit-tree -p refs/notes/facts -m x -m "Fact-Ledger-Whole: $tree" $tree)"#)
        .ok();
    work.fact("sync").ok();
    assert_eq!(origin.noted(), ["rate"]);
}

#[test]
fn what_was_only_pulled_outlives_a_rewind_of_the_remote() {
    let (origin, work) = team();
    let (other, bot) = (origin.synced("other", &[]), origin.synced("bot", &[]));
    bot.claim("pulled");
    bot.fact("sync").ok();
    for clone in [&work, &other] {
        clone.git(&["pull", "-q"]);
    }
    work.git(&["push", "-q", "--mirror"]);
    other.git(&["pull", "-q"]);
    let rewound = origin.ledger();
    for clone in [&work, &other] {
        origin
            .sh(&format!("git update-ref refs/notes/facts {rewound}"))
            .ok();
        assert_eq!(clone.value("pulled"), "1");
        clone.fact("sync").ok().says("sent 1 entry");
        assert_eq!(origin.noted(), ["pulled", "rate"]);
    }
}

#[test]
fn what_any_command_saw_outlives_a_rewind_with_no_reflog() {
    let list_seen = ["for-each-ref", "refs/notes/seen"];
    for (look, rewind) in [
        (
            "git-fact get rate",
            "git update-ref refs/notes/facts $early",
        ),
        ("git-fact policy show", "git update-ref -d refs/notes/facts"),
        (
            "git push -q origin main:topic",
            "git update-ref -d refs/notes/facts",
        ),
    ] {
        let (origin, work) = team();
        work.fact("init").ok();
        let (early, bot) = (origin.ledger(), origin.synced("bot", &[]));
        for name in ["first", "second"] {
            bot.claim(name);
            bot.fact("sync").ok();
            work.commit(&[]);
            work.sh(&format!("git fetch -q && {look}")).ok();
        }
        assert_eq!(work.git(&list_seen).lines().count(), 1, "{look}");
        origin.sh(&format!("early={early}\n{rewind}")).ok();
        work.sh(
            "git fetch -q --prune && git reflog expire --expire=now --all && git gc -q --prune=now",
        )
        .ok();
        assert_eq!(work.value("second"), "1");
        work.fact("sync").ok();
        assert_eq!(origin.noted(), ["first", "rate", "second"], "{look}");
        assert_eq!(work.git(&list_seen), "");
    }
}

#[test]
fn the_hook_keeps_what_a_forced_push_takes_off_the_remote() {
    for flags in ["--mirror", "origin :refs/notes/facts"] {
        let (origin, work) = team();
        work.fact("init").ok();
        let bot = origin.synced("bot", &[]);
        bot.claim("never-pulled");
        bot.fact("sync").ok();
        work.push(flags).ok().says("from origin");
        work.fact("sync").ok();
        assert_eq!(origin.noted(), ["never-pulled", "rate"]);
    }
}

#[test]
fn a_write_stores_what_it_adds_and_a_source_still_shows_its_facts() {
    let repo = Repo::priced();
    repo.claim("users");
    let stored = || {
        let before = repo.ledger();
        for line in ["refresh rate", "refresh users --confirm -m again"] {
            repo.fact(line).ok();
        }
        let listed = format!("git rev-list --objects refs/notes/facts ^{}", before.trim());
        let sizes = "cut -d' ' -f1 | git cat-file --batch-check | awk '$2 == \"blob\" {sum += $3} END {print sum}'";
        repo.sh(&format!("{listed} | {sizes}"))
            .stdout
            .trim()
            .parse::<usize>()
            .unwrap()
    };
    let sizes: Vec<_> = (0..6).map(|_| stored()).collect();
    assert_eq!(sizes[1], sizes[5]);
    assert_eq!(repo.note_lines().len(), 14);
    let note = repo.git(&["notes", "--ref=facts", "show", "HEAD:config.json"]);
    assert!(
        note.lines().count() == 1 && note.contains(r#""seq":7"#),
        "{note}"
    );

    // The last 16 versions of a source keep their notes.
    for n in 1..=16 {
        repo.commit(&[("config.json", &config(&n.to_string(), "a"))]);
        repo.fact("refresh rate").ok();
    }
    let has_note = |back| {
        repo.sh(&format!(
            "git notes --ref=facts show HEAD~{back}:config.json"
        ))
        .code
            == 0
    };
    assert_eq!([0, 15, 16].map(has_note), [true, true, false]);
    assert_eq!(repo.note_lines().len(), 30);
}

#[test]
fn the_next_write_removes_the_temporary_files_of_a_killed_one() {
    let repo = Repo::priced();
    let left = [".git/fact/.tmpAbCdEf", ".git/fact/cache/.tmpAbCdEf"];
    left.iter().for_each(|path| repo.write(path, "half"));
    repo.claim("next");
    assert!(left.iter().all(|path| !repo.path.join(path).exists()));
    // One that runs while another waits for its command leaves that one's files alone.
    repo.fact("add outer --source external:x --run 'git-fact add inner 1 --source external:x >/dev/null; ls -a .git/fact | grep -c ^.tmp'")
        .ok()
        .says("outer = 1");
}

#[test]
fn the_suggested_command_clears_every_line_of_a_newer_format() {
    let (_, work) = team();
    (0..3).for_each(|n| work.scribble(&sealed(9, &format!(r#""n":{n}}}"#))));
    let said = work.fact("verify").exits(2).text();
    let start = said.find("redact ").unwrap();
    work.fact(said[start..].trim()).ok();
    work.fact("verify").ok();
}

#[test]
fn a_ref_beside_the_ledger_is_no_ledger() {
    let (origin, work) = team();
    origin.git(&["update-ref", "refs/notes/facts-old/facts", "main:README.md"]);
    work.git(&["pull", "-q"]);
    work.fact("verify").ok();
    work.fact("sync").ok();
}
