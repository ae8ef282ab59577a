//! What a redaction names, what it rewrites, and what a clone lets go of afterwards.

use serde_json::json;

use crate::support::{Repo, config, span};
use crate::team::{newer_line, team};

const SECRET: &str = "Acme-Bank";

fn add_secret(repo: &Repo) {
    repo.fact(&format!(
        "add top {SECRET} --source external:crm --method asked"
    ))
    .ok();
}

/// Enough entries for the ledger to be kept in the cache.
fn crowd(repo: &Repo) {
    let item = |n| format!("{{\"id\":\"f{n}\",\"source\":\"config.json\",\"key\":\"a\"}}\n");
    repo.fact_with_input("import -", String::from_iter((0..40).map(item)))
        .ok();
}

#[test]
fn a_target_is_a_name_or_at_least_seven_digits_of_an_id() {
    let repo = Repo::priced();
    ["a", "b", "c"].iter().for_each(|name| repo.claim(name));
    let id = repo.fact("log c --json").json()[0]["entry"].clone();
    let digits = &id.as_str().unwrap()["b3:".len()..];
    repo.refuses(&format!("redact {} -m why", &digits[..6]), &digits[..6]);
    repo.refuses("redact rate-or -m why", "rate-or");
    repo.fact(&format!("redact a b a {} -m why", &digits[..7]))
        .ok();
    let record = &repo.fact("log --json").json()[0];
    assert_eq!(record["facts"], json!(["a", "b"]));
    assert_eq!(repo.noted(), [":ledger", "rate"]);

    // A line of a newer format may repeat it, and cannot be read to tell.
    let id = repo.fact("log rate --json").json()[0]["entry"].clone();
    repo.scribble(&newer_line());
    repo.refuses(&format!("redact {id} -m why"), "upgrade");
}

#[test]
fn each_document_that_still_cites_the_fact_is_named_once() {
    let repo = Repo::priced();
    let cited = span("rate", "0.04");
    repo.commit(&[
        ("z.md", &format!("{cited} or {cited}\n")),
        ("a.md", "The rate is 0.04 here.\n"),
    ]);
    repo.fact("cite rate a.md --no-marker").ok();
    repo.fact("redact rate -m why")
        .ok()
        .says(" README.md, a.md, z.md ");
}

#[test]
fn a_fact_goes_from_the_notes_that_it_shares_and_the_other_lines_stay_in_place() {
    let repo = Repo::with(&[("config.json", &config("0.04", SECRET))]);
    for line in [
        "add rate --source config.json --key rate",
        "add top --source config.json --key other",
        // This moves the first line of each into one batch.
        "refresh rate top",
        "redact top -m why",
    ] {
        repo.fact(line).ok();
    }
    assert!(!repo.reaches(SECRET));
    let source = repo.git(&["rev-parse", "HEAD:config.json"]);
    let listed = repo.git(&["notes", "--ref=facts", "list"]);
    let mut places = Vec::new();
    for (blob, on) in listed.lines().map(|it| it.split_once(' ').unwrap()) {
        let lines = repo.git(&["cat-file", "blob", blob]);
        let place = if on == blob {
            "batch"
        } else if on == source {
            "source"
        } else {
            "other"
        };
        places.push((place, lines.matches(r#""id":"rate""#).count()));
    }
    places.sort_unstable();
    assert_eq!(places, [("batch", 1), ("other", 0), ("source", 1)]);
}

#[test]
fn a_damaged_line_is_one_finding_wherever_it_is_repeated_until_it_is_redacted() {
    let (origin, work) = team();
    work.scribble(&format!("{SECRET}\njunk"));
    work.plant("elsewhere", &format!("{SECRET}\njunk\nmore junk"));
    let errors = |repo: &Repo| repo.report("")["summary"]["errors"].clone();
    assert_eq!(errors(&work), 3);
    work.fact("sync").ok();
    work.fact(&format!(
        "redact {} -m why",
        blake3::hash(SECRET.as_bytes())
    ))
    .ok();
    // The copy of the remote's ledger still has it.
    assert_eq!(errors(&work), 2);
    work.fact("sync").ok();
    assert!(!origin.reaches(SECRET));
}

#[test]
fn a_clone_lets_go_of_its_cache_its_reflogs_and_its_forks_when_it_learns_of_a_redaction() {
    let (origin, work) = team();
    add_secret(&work);
    crowd(&work);
    work.fact("sync").ok();
    let logless = origin.synced("logless", &["--config=core.logAllRefUpdates=false"]);
    let fork = origin.synced("fork", &[]);
    fork.claim("theirs");
    let kept = |repo: &Repo| {
        repo.git(&[
            "for-each-ref",
            "--format=%(refname:lstrip=2)",
            "refs/notes/forks",
            "refs/notes/seen",
        ])
    };
    for clone in [&work, &logless] {
        clone.fact("sync --no-push ../fork").ok();
    }
    fork.fact("sync").ok();
    // A merge with no redaction in it forgets nothing.
    logless.sh("git pull -q; git-fact doctor --fix").ok();
    let beside = "refs/notes/remotes/origin/other";
    work.git(&["update-ref", beside, "HEAD"]);
    for (clone, line) in [(&work, "redact top -m why"), (&logless, "doctor --fix")] {
        clone.sh("git pull -q; git-fact verify").ok();
        let cache = clone.path.join(".git/fact/cache/ledger");
        assert!(cache.exists());
        assert_eq!(kept(clone).lines().count(), 2);
        clone.fact(line).ok();
        let left = "cat .git/logs/refs/notes/facts .git/logs/refs/notes/remotes/origin/facts; grep -rl Acme .git/fact; :";
        assert_eq!(clone.run("sh", &["-c", left], "").stdout, "", "{line}");
        assert_eq!(kept(clone), "", "{line}");
        clone.fact("sync").ok();
    }
    assert_eq!(work.git(&["reflog", beside]).lines().count(), 1);
}

#[test]
fn a_cache_that_cannot_be_removed_is_an_error() {
    let repo = Repo::priced();
    repo.write(".git/fact/cache", "a file");
    repo.fact("redact rate -m why").exits(2).says("fact/cache");
}

#[test]
fn a_warm_cache_follows_whatever_plain_git_does_to_the_ledger() {
    let (origin, work) = team();
    crowd(&work);
    add_secret(&work);
    work.fact("sync").ok();
    let (other, before) = (origin.synced("other", &[]), origin.ledger());
    // Fills the cache anew, and asks with it after `change`.
    let after = |change: &dyn Fn(), question: &str| {
        work.sh("rm -rf .git/fact/cache; git-fact get rate; test -f .git/fact/cache/ledger")
            .ok();
        change();
        work.fact(question).code
    };
    let redact = || {
        other.sh("git-fact redact top -m why; git-fact sync").ok();
        work.git(&["pull", "-q"]);
    };
    assert_eq!(after(&redact, "get top"), 2);
    work.fact("sync").ok();
    let force_back = || {
        origin.git(&["update-ref", "refs/notes/facts", before.trim()]);
        work.git(&["pull", "-q"]);
    };
    assert_eq!(after(&force_back, "get top"), 2);
    work.claim("undone");
    let undo = || drop(work.git(&["update-ref", "refs/notes/facts", "refs/notes/facts~"]));
    assert_eq!(after(&undo, "get undone"), 2);
    assert_eq!(after(&|| work.scribble("junk"), "verify"), 1);
    assert_eq!(after(&|| work.scribble(&newer_line()), "get rate"), 2);
}

#[test]
fn history_starts_afresh_only_where_it_holds_what_was_redacted() {
    let repo = Repo::priced();
    add_secret(&repo);
    repo.git(&["update-ref", "refs/old", "refs/notes/facts"]);
    repo.fact("redact top -m why").ok();
    repo.claim("next");
    assert_eq!(repo.git(&["rev-list", "--count", "refs/notes/facts"]), "2");
    repo.sh("git update-ref refs/notes/facts $(git commit-tree -m Merge -p refs/notes/facts -p refs/old refs/notes/facts^{tree})").ok();
    repo.claim("last");
    assert!(!repo.reaches(SECRET));
    assert_eq!(repo.noted(), [":ledger", "last", "next", "rate"]);
}

#[test]
fn a_redaction_holds_when_another_fact_is_withheld_from_the_same_push() {
    let (origin, work) = team();
    add_secret(&work);
    work.fact("sync").ok();
    work.fact("redact top -m why").ok();
    work.claim("mistake");
    work.fact("retire mistake -m why").ok();
    work.fact("sync").ok();
    assert!(!origin.reaches(SECRET));
    assert_eq!(origin.noted(), [":ledger", "rate"]);
}

#[test]
fn a_forks_redaction_is_not_adopted_with_its_other_entries() {
    let (origin, work) = team();
    let fork = origin.synced("fork", &[]);
    work.claim("ours");
    fork.claim("ours");
    fork.fact("redact rate ours -m 'in my way'").ok();
    fork.claim("theirs");
    work.fact("sync --adopt ../fork").ok();
    assert_eq!(work.noted(), ["ours", "rate", "theirs"]);
}

#[test]
fn only_the_push_that_carries_a_redaction_is_forced() {
    let (_, work) = team();
    let watched = work.before_git(r#"echo "$*" >> ~/calls"#);
    for (line, is_forced) in [
        ("add a 1 --source external:x", false),
        ("redact a -m why", true),
        ("add b 1 --source external:x", false),
    ] {
        work.fact(line).ok();
        work.write("../calls", "");
        watched.fact("sync").ok();
        assert_eq!(
            work.read("../calls").contains(" --force"),
            is_forced,
            "{line}"
        );
    }
}

#[test]
fn a_plain_push_is_judged_by_what_that_remote_would_gain() {
    let (origin, work) = team();
    work.fact("init").ok();
    work.claim("kept");
    let harmless = work.ledger();
    add_secret(&work);
    work.fact("retire top -m mistake").ok();
    work.push(&format!("origin {}:refs/notes/facts", harmless.trim()))
        .ok();
    assert_eq!(origin.noted(), ["kept", "rate"]);
    // This clone has never seen the commit that it would replace there.
    let other = work.world.init("other", &[]);
    other.claim("unknown");
    work.push("-f ../other refs/notes/facts")
        .exits(1)
        .says("top");
    assert!(!other.reaches(SECRET));
}
