//! `sync` with real bare remotes: the ordinary way, remotes that misbehave, forks, and thin clones.

use crate::support::{DAY, Repo, World, config, span};
use crate::team::{REMOVE_NOTES, newer_line, team};

#[test]
fn a_clone_is_not_clean_until_it_has_asked_and_asking_needs_no_identity() {
    let (origin, work) = team();
    let clone = origin.cloned("clone", &[]);
    clone.claim("mine");
    work.claim("theirs");
    work.fact("sync").ok();
    let fresh = origin.cloned("fresh", &[]);
    fresh.fact("verify").exits(2).says("git fact sync");
    origin
        .world
        .home()
        .write(".gitconfig", "[user]\nuseConfigOnly = true\n");
    clone
        .fact("sync --no-push")
        .ok()
        .says("origin: received 2 entries, 1 entry not pushed yet");
    assert_eq!(clone.noted(), ["mine", "rate", "theirs"]);
    assert_eq!(origin.noted(), ["rate", "theirs"]);
    assert!(!clone.path.join(".git/FETCH_HEAD").exists());
    clone.fact("sync").ok().says("origin: sent 1 entry");
    clone.fact("sync").ok().says("origin: up to date");
    assert_eq!(origin.ledger(), clone.ledger());
    origin.git(&["fsck", "--strict"]);
}

#[test]
fn plain_pull_brings_entries_and_keeps_unpushed_ones_even_after_a_rename() {
    let (origin, work) = team();
    let clone = origin.synced("clone", &[]);
    clone.git(&["remote", "rename", "origin", "team"]);
    clone.claim("mine");
    work.claim("theirs");
    work.fact("sync").ok();
    clone.git(&["pull", "-q", "--prune"]);
    assert_eq!(
        clone.statuses(),
        ["mine fresh", "rate fresh", "theirs fresh"]
    );
    clone
        .fact("sync")
        .ok()
        .says("team: received 1 entry, sent 1 entry");
    assert_eq!(
        clone.git(&["config", "--get-all", "remote.team.fetch"]),
        "+refs/heads/*:refs/remotes/team/*\n+refs/notes/facts*:refs/notes/remotes/team/facts*"
    );
}

#[test]
fn sync_touches_the_ledger_alone_whatever_the_config_says() {
    let (origin, work) = team();
    work.sh("git tag -am Local local
             git config fetch.pruneTags true; git config fetch.prune true; git config push.followTags true
             git config --add remote.origin.fetch '+refs/notes/*:refs/notes/*'
             git config remote.origin.mirror true").ok();
    work.script(".git/hooks/pre-push", "exit 1");
    work.claim("mine");
    work.fact("sync").ok();
    assert_eq!(origin.noted(), ["mine", "rate"]);
    assert_eq!(
        (work.git(&["tag"]), origin.git(&["tag"])),
        ("local".into(), "".into())
    );
}

#[test]
fn a_large_ledger_arrives_as_a_pack() {
    let (origin, work) = team();
    let item = |n| {
        work.write(&format!("{n}.json"), format!("[{n}]"));
        format!(r#"{{"id":"f{n}","source":"{n}.json","key":"/0"}}"#)
    };
    work.fact_with_input("import -", (0..20).map(item).collect::<Vec<_>>().join("\n"))
        .ok();
    work.fact("sync").ok();
    assert!(
        origin
            .synced("clone", &[])
            .git(&["count-objects"])
            .starts_with("0 objects")
    );
}

#[test]
fn a_remote_that_is_deleted_rewound_or_pruned_is_restored() {
    let (origin, work) = team();
    let (clone, early) = (origin.synced("clone", &[]), origin.ledger());
    work.claim("later");
    work.fact("sync").ok();
    // This clone has the entry in its tracking ref alone.
    clone.git(&["pull", "-q"]);
    for harm in [
        &format!("git update-ref refs/notes/facts {early}"),
        "git update-ref -d refs/notes/facts",
        REMOVE_NOTES,
    ] {
        origin.sh(harm).ok();
        assert!(!origin.noted().contains(&"later".to_owned()), "{harm}");
        clone.fact("sync").ok();
        assert_eq!(origin.noted(), ["later", "rate"], "{harm}");
    }
}

#[test]
fn an_unreachable_remote_gives_gits_reason_and_is_not_marked_as_read() {
    let (origin, _) = team();
    let clone = origin.cloned("clone", &[]);
    clone.git(&["remote", "set-url", "origin", "../gone.git"]);
    clone.refuses("sync", "does not appear to be a git repository");
    clone.fact("verify").exits(2).says("git fact sync");
    clone.claim("mine");
    clone.refuses("sync --no-push", "could not fetch the ledger from origin");
}

#[test]
fn a_remote_that_refuses_gives_its_reason_and_every_entry_stays() {
    let (origin, work) = team();
    work.claim("mine");
    origin.script(
        "hooks/pre-receive",
        "echo notes are not allowed here; exit 1",
    );
    work.refuses("sync", "notes are not allowed here")
        .says("pre-receive hook declined");
    origin.remove("hooks/pre-receive");
    // As a server does for someone who may only read.
    work.git(&[
        "config",
        "remote.origin.receivepack",
        "echo read-only key >&2; false",
    ]);
    work.refuses("sync", "read-only key");
    work.fact("sync --no-push").ok();
    work.git(&["config", "--unset", "remote.origin.receivepack"]);
    work.fact("sync").ok();
    assert_eq!(origin.noted(), ["mine", "rate"]);
}

#[test]
fn a_leftover_lock_is_named_with_its_mend() {
    let (origin, work) = team();
    let clone = origin.synced("clone", &[]);
    work.claim("theirs");
    work.fact("sync").ok();
    for lock in [
        ".git/refs/notes/remotes/origin/facts.lock",
        ".git/refs/notes/facts.lock",
    ] {
        clone.write(lock, "");
        clone.refuses("sync", &format!("rm {}", clone.path.join(lock).display()));
        clone.fact("doctor").exits(1).says(lock);
        clone.remove(lock);
    }
    clone.fact("sync").ok();
    assert_eq!(clone.noted(), ["rate", "theirs"]);
}

#[test]
fn a_newer_format_stops_the_sync_and_both_sides_keep_their_lines() {
    let (origin, work) = team();
    work.claim("mine");
    origin.scribble(&newer_line());
    let theirs = origin.ledger();
    for _ in 0..2 {
        work.refuses("sync", "upgrade");
    }
    assert_eq!(origin.ledger(), theirs);
}

#[test]
fn the_remote_is_never_guessed() {
    let repo = Repo::priced();
    repo.refuses("sync", "there is no remote");
    repo.fact("sync --no-push").ok().says("there is no remote");
    let [one, two] = ["one", "two"].map(|name| {
        let remote = repo.world.init(&format!("{name}.git"), &["--bare"]);
        repo.git(&["remote", "add", name, &remote.url()]);
        remote
    });
    repo.refuses("sync", "one, two");
    repo.refuses("sync orign", "neither a remote nor a URL");
    // From a subdirectory, and by another spelling of its URL.
    repo.write("deep/file", "");
    repo.at("deep")
        .fact("sync ../../two.git/")
        .ok()
        .says("two: sent 1 entry");
    repo.fact("sync").ok().says("two: up to date");
    assert_eq!((one.noted().len(), two.noted().len()), (0, 1));
    repo.git(&["config", "fact.remote", "one"]);
    repo.fact("sync").ok().says("one: sent 1 entry");
}

#[test]
fn a_clone_of_ones_own_fork_is_pointed_upstream_and_mints_only_there() {
    let (upstream, _) = team();
    let clone = upstream
        .cloned("fork.git", &["--bare"])
        .cloned("clone", &[]);
    clone.git(&["remote", "add", "upstream", &upstream.url()]);
    clone
        .fact("init")
        .ok()
        .says("git fact sync --no-push upstream");
    clone
        .fact("sync --no-push upstream")
        .ok()
        .never_says("no ledger");
    clone.refuses(crate::mint::MINT, "git config fact.remote");
    clone.git(&["config", "fact.remote", "upstream"]);
    clone.fact(crate::mint::MINT).ok();
    assert_eq!(upstream.noted(), ["B-1", "rate"]);
}

#[test]
fn a_urls_credentials_reach_git_and_nothing_else() {
    let (origin, work) = team();
    let with_token = "https://bot:s3cret@forge.invalid/team/";
    let home = format!("{}/", origin.world.home().url());
    work.git(&["config", &format!("url.{home}.insteadOf"), with_token]);
    work.fact(&format!("sync {with_token}origin.git"))
        .ok()
        .says("origin: up to date");
    work.fact(&format!("sync --no-push {with_token}gone.git"))
        .exits(2)
        .never_says("s3cret");
    // Refused by git itself, before any connection.
    let offline = work.with_env("GIT_ALLOW_PROTOCOL", "file");
    let ran = offline.fact("sync --no-push https://bot:s3cret@other.invalid/fork.git");
    ran.exits(2).says("other.invalid/fork").never_says("s3cret");
}

#[test]
fn a_forks_entries_stay_in_this_clone_until_they_are_adopted() {
    let (origin, work) = team();
    let fork = origin.synced("fork", &[]);
    fork.branch("patch");
    fork.commit(&[("config.json", &config("0.01", "a"))]);
    fork.fact("retire rate -m 'in my way'").ok();
    fork.claim("theirs");
    work.git(&["fetch", "-q", &fork.url(), "patch:patch"]);
    work.fact(&format!("sync --no-push {}", fork.url()))
        .ok()
        .says("read 2 entries of a fork");
    assert_eq!(work.findings("--rev patch"), ["FACT-002 rate"]);
    assert_eq!(work.statuses(), ["rate fresh", "theirs fresh"]);
    work.fact("doctor")
        .ok()
        .says("git update-ref -d refs/notes/forks/");

    // Pushing to a fork gives it the team's entries, and takes nothing in.
    work.claim("ours");
    work.fact("sync ../fork").ok().says("sent 1 entry");
    work.fact("sync").ok();
    assert_eq!(work.statuses(), ["ours fresh", "rate fresh"]);
    assert_eq!(fork.noted(), ["ours", "rate", "theirs"]);
    assert_eq!(origin.noted(), ["ours", "rate"]);

    work.switch("patch");
    work.fact("sync --adopt ../fork")
        .ok()
        .says("added theirs")
        .says("origin: sent 1 entry");
    assert_eq!(origin.noted(), fork.noted());
    assert!(!origin.reaches("in my way"));
    assert_eq!(work.git(&["for-each-ref", "refs/notes/forks"]), "");
}

#[test]
fn a_fork_in_a_newer_format_is_not_adopted_and_stops_nothing() {
    let (origin, work) = team();
    origin.synced("fork", &[]).scribble(&newer_line());
    work.fact("sync --no-push ../fork").ok();
    work.refuses("sync --adopt ../fork", "upgrade");
    work.fact("sync").ok();
    work.finds(&[]);
}

/// `max` is on an unmerged branch and `rate` lost its marker, both 12 commits ago.
fn team_with_a_past() -> (Repo, Repo) {
    let (origin, work) = team();
    let idle = |count| {
        work.sh(&format!(
            "for n in $(seq {count}); do git commit -qm $n --allow-empty; done"
        ))
        .ok()
    };
    work.commit(&[("large.bin", "no verdict reads this")]);
    work.branch("feature");
    work.commit(&[("limits.json", r#"{"max": 5}"#)]);
    work.fact("add max --source limits.json --key max").ok();
    work.switch("main");
    work.commit(&[("README.md", "No figure.\n")]);
    idle(12);
    work.git(&["push", "-q", "origin", "main", "feature"]);
    work.fact("sync").ok();
    (origin, work)
}

#[test]
fn shallow_and_partial_clones_agree_with_a_full_one() {
    let (origin, work) = team_with_a_past();
    let full = work.report("");
    assert_eq!(work.statuses(), ["max elsewhere", "rate fresh"]);
    assert_eq!(work.findings(""), ["FACT-004 rate"]);
    for (number, flags) in [
        "--depth=1",
        "--depth=1 --config=protocol.version=0",
        "--filter=blob:none --no-checkout",
        "--filter=tree:0 --no-checkout",
        "--depth=1 --filter=blob:none --no-checkout",
    ]
    .into_iter()
    .enumerate()
    {
        let thin = origin.synced(
            &format!("thin{number}"),
            &flags.split(' ').collect::<Vec<_>>(),
        );
        assert_eq!(thin.report(""), full, "{flags}");
        let large = work.git(&["rev-parse", "HEAD:large.bin"]);
        let listed = thin.git(&["cat-file", "--batch-all-objects", "--batch-check"]);
        assert_eq!(
            listed.contains(&large),
            !flags.contains("--filter"),
            "{flags}"
        );
    }
}

#[test]
fn history_is_fetched_only_as_far_as_a_verdict_needs() {
    let world = World::new();
    let work = world.init("work", &[]);
    work.sh("for n in $(seq 20); do git commit -qm $n --allow-empty; done")
        .ok();
    world.wait(3 * DAY);
    let work = work.price();
    work.commit(&[]);
    let count = |clone: &Repo| clone.git(&["rev-list", "--count", "HEAD"]);
    assert_eq!(count(&work.synced("held", &["--depth=1"])), "1");
    work.commit(&[("README.md", "No figure.\n")]);
    let needy = work.cloned("needy", &["--depth=1"]);
    // The remote has never seen this commit.
    needy.commit(&[]);
    needy.fact("sync --no-push").ok();
    assert_eq!(
        (count(&needy), needy.findings("")),
        ("9".into(), vec!["FACT-004 rate".into()])
    );
}

#[test]
fn a_pull_requests_checkout_gets_its_base() {
    let (origin, work) = team();
    work.branch("patch");
    work.commit(&[("pitch.md", &span("rate", "0.03"))]);
    work.sh("for n in $(seq 10); do git commit -qm $n --allow-empty; done")
        .ok();
    work.switch("main");
    work.commit(&[("other", "")]);
    work.sh("git switch -q --detach; git merge -q --no-edit patch
             git push -q origin main HEAD:refs/pull/1/merge patch:refs/pull/1/head")
        .ok();
    let id = work.git(&["rev-parse", "main"]);
    let cases = [
        ("merge", id.as_str()),
        ("merge", "HEAD^"),
        ("head", "origin/main"),
    ];
    for (number, (tip, base)) in cases.into_iter().enumerate() {
        let ci = origin.world.init(&format!("ci{number}"), &[]);
        ci.sh(&format!(
            "git remote add origin {}; git fetch -q --depth=1 origin refs/pull/1/{tip}; git switch -q --detach FETCH_HEAD",
            origin.url()
        )).ok();
        ci.fact(&format!("sync --no-push --base {base}")).ok();
        let wanted = work.report(&format!(
            "--rev {} --base main",
            ci.git(&["rev-parse", "HEAD"])
        ));
        assert_eq!(wanted["findings"][0]["introduced"], true);
        assert_eq!(ci.report(&format!("--base {base}")), wanted, "{base}");
        ci.fact("sync --no-push --base trunk")
            .exits(2)
            .says("REMOTE/BRANCH");
    }
}

#[test]
fn a_shallow_clone_gets_the_tag_that_a_fact_asks_about() {
    let (origin, work) = team();
    work.git(&["tag", "-am", "Release", "v1.2"]);
    work.sh("for n in $(seq 10); do git commit -qm $n --allow-empty; done; git push -q --tags origin main").ok();
    work.fact(r#"add release --expr 'latest_tag("v*")'"#).ok();
    work.fact("sync").ok();
    assert_eq!(
        origin
            .synced("thin", &["--depth=1", "--no-tags"])
            .value("release"),
        "v1.2"
    );
}

#[test]
fn notes_that_a_filtered_or_shallow_pull_cut_short_are_fetched_again() {
    let (origin, work) = team();
    let partial = origin.synced("partial", &["--filter=blob:none"]);
    let shallow = origin.synced("shallow", &["--depth=1"]);
    work.claim("pruned");
    work.fact("sync").ok();
    origin.sh(REMOVE_NOTES).ok();
    partial.git(&["pull", "-q"]);
    partial.fact("verify").exits(2).says("git fact sync");
    shallow.git(&["fetch", "-q", "--depth=1"]);
    shallow.fact("doctor --fix").ok();
    for clone in [partial, shallow] {
        clone.fact("sync --no-push").ok();
        assert_eq!(clone.noted(), ["pruned", "rate"]);
    }
}
