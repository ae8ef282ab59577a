//! Every kind of repository gives the verdicts of an ordinary clone, and takes the same writes.

use crate::support::{Repo, World, config, has_program, span};
use crate::team::team_of;

/// The same findings in the commit, the index and the work tree.
#[track_caller]
fn all_views_find(repo: &Repo, wanted: &[&str]) {
    for view in ["", "--staged", "--worktree"] {
        assert_eq!(repo.findings(view), wanted, "{view}");
    }
}

/// A priced repository goes stale, is refreshed, and plain git reads the result.
fn round_trip(repo: &Repo) {
    all_views_find(repo, &[]);
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    all_views_find(repo, &["FACT-002 rate"]);
    assert_eq!(
        repo.report("--base HEAD^")["findings"][0]["introduced"],
        true
    );
    repo.fact("refresh").ok();
    repo.commit(&[]);
    all_views_find(repo, &[]);
    assert!(
        repo.git(&["notes", "--ref=facts", "show", "HEAD:config.json"])
            .contains("0.01")
    );
}

pub fn has_reftable() -> bool {
    let home = World::new().home();
    let works = home.sh("git init -q --ref-format=reftable probe").code == 0;
    if !works {
        crate::support::skip("reftable needs git 2.45");
    }
    works
}

/// All that passes between clones, in repositories made with `flags` and cloned with `clone_flags`.
fn team_round_trip(flags: &[&str], clone_flags: &[&str]) {
    let (origin, work) = team_of(flags);
    let clone = origin.cloned("clone", clone_flags);
    clone.fact("init").ok();
    clone.fact(crate::mint::MINT).ok().says("B-1");
    work.claim("theirs");
    work.fact("sync").ok();
    round_trip(&clone);
    clone.push("origin HEAD^:main").exits(1).says("FACT-007");
    clone.push("").ok().says("published 1 entry");
    assert_eq!(
        origin.statuses(),
        ["B-1 fresh", "rate fresh", "theirs fresh"]
    );
    // Enough objects for a pack.
    let item =
        |n| format!(r#"{{"id":"f{n}","value":"1","source":"external:desk","method":"asked"}}"#);
    clone
        .fact_with_input(
            "import -",
            (0..130).map(item).collect::<Vec<_>>().join("\n"),
        )
        .ok();
    assert_eq!(clone.statuses().len(), 133);
    clone.fact("doctor").ok();
    clone.git(&["fsck", "--strict"]);
}

#[test]
fn sha256_objects() {
    team_round_trip(&["--object-format=sha256"], &[]);
}

#[test]
fn reftable() {
    if has_reftable() {
        team_round_trip(&["--ref-format=reftable"], &["--ref-format=reftable"]);
    }
}

#[test]
fn a_linked_worktree_a_detached_head_and_a_separate_git_directory() {
    let reftable = has_reftable().then_some("--ref-format=reftable");
    for flag in ["--separate-git-dir=elsewhere"].into_iter().chain(reftable) {
        let repo = World::new().init("work", &[flag]).price();
        repo.git(&["worktree", "add", "-q", "--detach", "../linked"]);
        round_trip(&repo.at("../linked"));
        assert_eq!(
            (repo.value("rate"), repo.note_lines().len()),
            ("0.04".into(), 2)
        );
    }
}

#[test]
fn a_bare_repository_reads_and_syncs_and_says_what_needs_a_work_tree() {
    let repo = Repo::priced();
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    let bare = repo.synced("bare.git", &["--bare"]);
    assert_eq!(bare.report(""), repo.report(""));
    assert_eq!(repo.at(".git").report(""), repo.report(""));
    bare.fact("list").ok().says("rate");
    bare.fact("doctor").ok();
    for line in [
        "verify --worktree",
        "refresh",
        "add other --source config.json --key other",
    ] {
        bare.fact(line).exits(2).says("bare");
    }
    bare.git(&["worktree", "add", "-q", "../linked", "main"]);
    let linked = bare.at("../linked");
    linked.fact("refresh").ok();
    linked.commit(&[]);
    bare.finds(&[]);
}

#[test]
fn the_environment_may_name_the_repository() {
    let repo = Repo::priced();
    repo.sh("mv .git ../store; mkdir deep").ok();
    let named = |repo: Repo, store, top| {
        repo.with_env("GIT_DIR", store)
            .with_env("GIT_WORK_TREE", top)
    };
    round_trip(&named(repo.clone(), "../store", "."));
    all_views_find(&repo.with_env("GIT_DIR", "../store"), &[]);
    let deep = named(repo.at("deep"), "../../store", "..");
    deep.fact("add other --source ../config.json --key other")
        .ok();
    deep.fact("init").ok();
    all_views_find(&deep, &[]);
}

#[test]
fn an_unborn_head_takes_facts_before_the_first_commit() {
    let repo = Repo::new();
    all_views_find(&repo, &[]);
    repo.write("config.json", config("0.04", "a"));
    repo.write("README.md", "It costs 0.04 a minute.\n");
    repo.fact("add rate --source config.json --key rate --used-in README.md")
        .ok();
    repo.fact("init").ok();
    repo.fact("doctor").ok();
    assert_eq!(repo.statuses(), ["rate elsewhere"]);
    repo.commit(&[]);
    round_trip(&repo);
}

#[test]
fn a_subdirectory_and_names_that_are_not_ascii() {
    let repo = World::new().init("größe 日本", &[]);
    let (source, doc) = ("año/präis é.json", "文書/说明.md");
    repo.commit(&[(source, &config("0.04", "a")), (doc, "Cuesta 0.04.\n")]);
    let deep = repo.at("año");
    deep.fact("add rate --source 'präis é.json' --key rate --used-in ../文書/说明.md")
        .ok();
    deep.fact("add folder read --source . --method 'read it'")
        .ok();
    repo.commit(&[(source, &config("0.01", "a"))]);
    all_views_find(&deep, &["FACT-002 folder", "FACT-002 rate"]);
    assert_eq!(deep.report(""), repo.report(""));
    let finding = &deep.report("rate")["findings"][0];
    assert_eq!(
        (&finding["path"], &finding["cited_in"][0]["path"]),
        (&source.into(), &doc.into())
    );
    deep.fact("refresh rate").ok();
    assert_eq!(
        repo.read(doc),
        format!("Cuesta {}.\n", span("rate", "0.01"))
    );
}

#[test]
fn a_sparse_checkout_and_a_sparse_index() {
    for index in ["--no-sparse-index", "--sparse-index"] {
        let repo = Repo::priced();
        repo.commit(&[
            ("far/deep/limits.json", r#"{"max": 5}"#),
            ("far/doc.md", "At most 5.\n"),
        ]);
        repo.fact("add max --source far/deep/limits.json --key max --used-in far/doc.md")
            .ok();
        repo.commit(&[]);
        repo.git(&["sparse-checkout", "set", index, "near"]);
        assert!(!repo.path.join("far").exists());
        repo.fact("add again --source far/deep/limits.json --key max")
            .ok()
            .says("again = 5");
        repo.fact("add folder read --source far --method 'read it'")
            .ok();
        repo.refuses("cite again far/doc.md", "sparse-checkout add");
        round_trip(&repo);
        assert_eq!(repo.report("--worktree")["summary"]["fresh"], 4);
        assert!(
            repo.git(&["notes", "--ref=facts", "show", "HEAD:far"])
                .contains("folder")
        );
    }
}

#[test]
fn a_crlf_checkout_attests_what_git_stores() {
    let repo = Repo::priced();
    repo.commit(&[("notes.cfg", "a\nb\n")]);
    let crlf = repo.synced(
        "crlf",
        &[
            "--config=core.autocrlf=true",
            "--config=core.safecrlf=false",
        ],
    );
    assert_eq!(crlf.read("notes.cfg"), "a\r\nb\r\n");
    // Written again, so that the index cannot vouch for it.
    crlf.write("notes.cfg", "a\r\nb\r\n");
    crlf.fact("add notes read --source notes.cfg --method 'read it'")
        .ok();
    round_trip(&crlf);
    assert_eq!(
        crlf.read("README.md"),
        format!("It costs {} a minute.\r\n", span("rate", "0.01"))
    );
    crlf.fact("sync").ok();
    assert_eq!(repo.statuses(), ["notes fresh", "rate fresh"]);
}

#[test]
fn lfs_files_are_attested_as_their_pointers() {
    if !has_program("git-lfs") {
        return;
    }
    let (origin, repo) = team_of(&[]);
    repo.sh("git lfs install --local; git lfs track '*.bin' 'big.json'")
        .ok();
    repo.fact("init").ok().says("runs first");
    repo.write("model.bin", "weights one");
    repo.write("big.json", r#"{"rows": 5}"#);
    repo.fact("add accuracy 0.9 --source model.bin --method evaluated")
        .ok();
    // A commit holds only the pointer, so no clone could check a part of the file.
    repo.refuses("add rows --source big.json --key rows", "LFS");
    repo.commit(&[]);
    assert!(
        repo.git(&["show", "HEAD:model.bin"])
            .contains("oid sha256:")
    );
    all_views_find(&repo, &[]);
    repo.push("").ok().says("published");
    assert!(
        origin.path.join("lfs/objects").exists(),
        "the hook of LFS did not run"
    );
    assert_eq!(
        origin.synced("without-lfs", &[]).statuses(),
        ["accuracy fresh", "rate fresh"]
    );
    repo.write("model.bin", "weights two");
    assert_eq!(repo.findings("--worktree"), ["FACT-002 accuracy"]);
    repo.commit(&[]);
    all_views_find(&repo, &["FACT-002 accuracy"]);
}

#[test]
fn a_submodule_is_a_source_and_has_a_ledger_of_its_own() {
    let reftable = has_reftable().then_some("reftable");
    for format in ["files"].into_iter().chain(reftable) {
        let repo = Repo::priced().with_env("GIT_DEFAULT_REF_FORMAT", format);
        let library = repo.world.init("library", &[]).price();
        repo.git(&[
            "-c",
            "protocol.file.allow=always",
            "submodule",
            "add",
            "-q",
            &library.url(),
            "vendor/lib",
        ]);
        repo.fact("add audited yes --source vendor/lib --method 'read it'")
            .ok();
        repo.refuses(
            "add inner --source vendor/lib/config.json --key rate",
            "submodule",
        );
        repo.commit(&[]);
        all_views_find(&repo, &[]);
        let uninitialized = repo.synced("clone", &[]);
        all_views_find(&uninitialized, &[]);

        let inner = repo.at("vendor/lib");
        inner.fact("init").ok();
        round_trip(&inner);
        assert_eq!(
            repo.findings("--worktree"),
            ["FACT-002 audited"],
            "{format}"
        );
        repo.fact("refresh audited --confirm -m 'read again'").ok();
        repo.commit(&[]);
        all_views_find(&repo, &[]);
    }
}

#[test]
fn an_object_that_a_partial_clone_lacks_is_never_a_pass() {
    let (origin, work) = team_of(&[]);
    let partial = origin.synced("partial", &["--filter=blob:none", "--no-checkout"]);
    partial.finds(&[]);
    for (path, text) in [
        ("config.json", config("0.01", "a")),
        ("new.md", span("nothing", "1")),
    ] {
        work.commit(&[(path, &text)]);
        work.git(&["push", "-q"]);
        partial.git(&["fetch", "-q", "--update-head-ok", "origin", "main:main"]);
        partial.fact("verify").exits(2).says("git fact sync");
        partial.fact("sync --no-push").ok();
        assert_eq!(partial.report(""), work.report(""));
    }
}
