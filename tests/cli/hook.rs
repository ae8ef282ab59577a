//! `init` and the pre-push hook, through real pushes.

use crate::support::{DAY, Repo, World, config, span};
use crate::team::team;

fn hooked() -> (Repo, Repo) {
    let (origin, work) = team();
    work.fact("init").ok().says("installed .git/hooks/pre-push");
    (origin, work)
}

/// Leaves `main` checked out, and a stale `rate` on the branch `cheaper`.
fn branch_off_stale(work: &Repo) {
    work.branch("cheaper");
    work.commit(&[("config.json", &config("0.01", "a"))]);
    work.switch("main");
}

/// The stale branch is stopped though it is not checked out, and once fixed goes with its entry.
fn blocks_stale_and_passes_good(origin: &Repo, work: &Repo) {
    branch_off_stale(work);
    work.push("origin cheaper").exits(1).says("FACT-002");
    work.switch("cheaper");
    work.fact("refresh").ok();
    work.commit(&[]);
    let before = origin.ledger();
    work.push("--dry-run origin cheaper").ok();
    assert_eq!(origin.ledger(), before);
    work.push("origin cheaper")
        .ok()
        .says("published 1 entry to origin: rate");
    assert!(origin.findings("--rev cheaper").is_empty());
}

#[test]
fn it_checks_what_is_pushed_and_then_publishes() {
    let (origin, work) = hooked();
    blocks_stale_and_passes_good(&origin, &work);
}

#[test]
fn it_is_silent_and_offline_with_nothing_to_say() {
    let (_, work) = hooked();
    work.commit(&[("other", "")]);
    work.write("config.json", config("0.99", "uncommitted"));
    work.git(&[
        "config",
        "remote.origin.uploadpack",
        "touch ../fetched; git upload-pack",
    ]);
    work.sh("git tag -am Release v1; git tag key HEAD:README.md")
        .ok();
    for flags in [
        "",
        "",
        "--tags",
        "origin HEAD@{0}:refs/heads/new",
        "origin :new",
    ] {
        assert_eq!(work.push(&format!("-q {flags}")).ok().text(), "", "{flags}");
    }
    assert!(!work.path.join("../fetched").exists());
}

#[test]
fn every_pushed_ref_is_checked_and_nothing_is_published_with_a_blocked_push() {
    let (origin, work) = hooked();
    branch_off_stale(&work);
    work.git(&["tag", "-am", "Release", "v1", "cheaper"]);
    work.commit(&[]);
    work.claim("mine");
    work.push("origin main v1")
        .exits(1)
        .says("refs/tags/v1")
        .says("--no-verify");
    assert_eq!(origin.noted(), ["rate"]);
}

#[test]
fn what_the_remote_has_already_is_printed_and_does_not_block() {
    let (_, work) = hooked();
    work.branch("old");
    work.push("-q origin old").ok();
    work.switch("main");
    work.commit(&[("config.json", &config("0.01", "a"))]);
    work.push("--no-verify").ok();
    work.world.wait(-40 * DAY);
    work.claim("expired");
    work.world.wait(40 * DAY);

    work.branch("hotfix");
    work.commit(&[("fix", "")]);
    work.push("origin hotfix")
        .ok()
        .says("FACT-002")
        .says("FACT-003")
        .says("0 introduced");
    work.sh("git commit -q --amend -m Reworded; git push -f origin hotfix")
        .ok();
    // A branch from before the fault, which merges it in.
    work.sh("git switch -q old; git commit -qm Work --allow-empty; git push -q origin old; git merge -q --no-edit main").ok();
    work.push("origin old").ok().says("FACT-002");
    work.sh(
        "git switch -q --orphan pages; git commit -qm Site --allow-empty; git push origin pages",
    )
    .ok();

    work.switch("hotfix");
    work.commit(&[("pitch.md", &format!("Only {}!\n", span("rate", "0.04")))]);
    work.push("origin hotfix").exits(1);
}

#[test]
fn a_fault_on_a_published_branch_is_still_new_to_the_trunk() {
    let (_, work) = hooked();
    branch_off_stale(&work);
    work.push("--no-verify origin cheaper").ok();
    work.push("origin cheaper:copy").ok().says("FACT-002");
    work.push("origin cheaper:main").exits(1);
}

#[test]
fn a_teammates_entry_is_fetched_before_a_push_is_blocked() {
    let (origin, work) = hooked();
    let mate = origin.synced("mate", &[]);
    mate.write("config.json", config("0.04", "b"));
    work.fact("add whole read --source config.json --method 'read it'")
        .ok();
    work.fact("sync").ok();
    mate.fact("sync").ok();
    mate.fact("refresh whole --confirm -m 'still so'").ok();
    mate.fact("sync").ok();
    work.commit(&[("config.json", &config("0.04", "b"))]);
    assert_eq!(work.push("-q").ok().text(), "");
}

#[test]
fn it_publishes_only_where_and_when_it_should() {
    let (origin, work) = hooked();
    work.claim("first");
    work.commit(&[]);
    work.push("--atomic origin main refs/notes/facts")
        .ok()
        .never_says("published");
    assert_eq!(origin.noted(), ["first", "rate"]);

    work.claim("second");
    let mirror = work.world.init("mirror.git", &["--bare"]);
    work.git(&["remote", "add", "mirror", &mirror.url()]);
    work.push("mirror main").ok();
    work.push("../mirror.git main:other").ok();
    work.sh("git -c alias.try='push -n' try").ok();
    assert_eq!((mirror.noted().len(), origin.noted().len()), (0, 2));

    origin.script(
        "hooks/update",
        r#"[ "$1" != refs/notes/facts ] || { echo no notes here; exit 1; }"#,
    );
    work.commit(&[]);
    work.push("")
        .ok()
        .says("no notes here")
        .says("git fact sync");
    origin.remove("hooks/update");
    // The remote has moved on, and this push has no commit to send.
    let mate = origin.synced("mate", &[]);
    mate.claim("third");
    mate.fact("sync").ok();
    work.push(&format!("{} main", origin.url()))
        .ok()
        .says("published 1 entry to origin: second");
    assert_eq!(origin.noted(), ["first", "rate", "second", "third"]);
}

#[test]
fn a_project_with_no_facts_is_never_blocked() {
    let world = World::new();
    let origin = world.init("origin.git", &["--bare"]);
    let work = origin.cloned("work", &[]);
    work.write(
        ".githooks/pre-push",
        include_str!("../../.githooks/pre-push"),
    );
    work.sh("chmod +x .githooks/pre-push; git config core.hooksPath .githooks")
        .ok();
    work.commit(&[("README.md", &span("example", "1"))]);
    work.git(&["config", "remote.origin.uploadpack", "false"]);
    work.push("-u origin main")
        .ok()
        .says("the push was not checked");
    work.git(&["config", "--unset", "remote.origin.uploadpack"]);
    work.commit(&[]);
    assert_eq!(work.push("-q").ok().text(), "");
    work.fact("init").ok().says("already");
    work.fact("init --remove")
        .ok()
        .says("a file of the project");
    assert_eq!(work.git(&["status", "--porcelain"]), "");
}

#[test]
fn it_never_passes_what_it_could_not_check() {
    let (origin, work) = hooked();
    // A clone with the hook that never ran `init`, and a partial one at that.
    let clone = origin.cloned("clone", &["--filter=blob:none"]);
    clone.sh("cp ../work/.git/hooks/pre-push .git/hooks").ok();
    branch_off_stale(&clone);
    clone.push("origin cheaper").exits(1).says("FACT-002");

    work.fact_with_input("hook pre-push origin", "not a ref\n")
        .exits(2)
        .says("could not check");
    let unknown = format!("x {} refs/heads/x {}\n", "1".repeat(40), "0".repeat(40));
    work.fact_with_input("hook pre-push origin", unknown)
        .exits(2)
        .says("could not check");
    work.sh("mkdir ../bin; ln -s $(command -v cat) ../bin; PATH=../bin .git/hooks/pre-push origin")
        .exits(2)
        .says("git-fact is not on the PATH");
    work.scribble(&crate::team::newer_line());
    work.commit(&[]);
    work.push("").exits(1).says("upgrade");
}

#[test]
fn an_earlier_hook_keeps_its_input_its_name_and_its_veto_and_is_put_back() {
    let (origin, work) = team();
    let body = r#"{ echo "$(basename "$0") $1"; cat; } > ../seen; [ ! -e ../veto ]"#;
    work.script(".git/hooks/pre-push", body);
    let (earlier, settings) = (work.read(".git/hooks/pre-push"), work.read(".git/config"));
    work.fact("init").ok().says("pre-push.before-fact");
    work.fact("init").ok().says("already");
    assert_eq!(work.read(".git/config"), settings);
    work.commit(&[]);
    work.claim("mine");
    work.write("../veto", "");
    work.push("").exits(1);
    assert!(
        work.read("../seen")
            .starts_with("pre-push origin\nrefs/heads/main ")
    );
    assert_eq!(origin.noted(), ["rate"]);
    work.remove("../veto");
    work.push("").ok().says("published");

    work.fact("init --remove")
        .ok()
        .says("put the earlier hook back");
    work.fact("init --remove").ok().says("was not installed");
    assert_eq!(work.read(".git/hooks/pre-push"), earlier);
    assert!(!work.read(".git/config").contains("notes"));
    assert_eq!(work.noted(), ["mine", "rate"]);

    work.script(".git/hooks/pre-push.before-fact", "echo another");
    work.fact("init").exits(2).says("two different hooks");
    assert_eq!(work.read(".git/hooks/pre-push"), earlier);
}

#[test]
fn init_follows_hooks_path_and_linked_worktrees_and_works_offline() {
    let (origin, work) = team();
    work.git(&["worktree", "add", "-q", "../linked"]);
    let linked = work.at("../linked");
    linked.fact("init").ok().says("work/.git/hooks/pre-push");
    linked.commit(&[("config.json", &config("0.01", "a"))]);
    linked.push("origin linked").exits(1).says("FACT-002");

    work.git(&["config", "core.hooksPath", "my hooks"]);
    work.write("deep/file", "");
    work.git(&["remote", "set-url", "origin", "../gone.git"]);
    work.at("deep")
        .fact("init")
        .exits(2)
        .says("work/my hooks/pre-push")
        .says("could not fetch");
    work.push(&format!("{} linked", origin.url()))
        .exits(1)
        .says("FACT-002");
}

/// Adds the lines that `init` prints to `file`, and turns the manager on with `activate`.
fn under(manager: &str, file: &str, activate: &str) {
    let (origin, work) = team();
    if !crate::support::has_program(manager) {
        return;
    }
    work.write(file, "");
    let said = work.fact("init").ok().says(manager).says(file).stdout;
    assert!(!work.path.join(".git/hooks/pre-push").exists());
    work.commit(&[(file, &format!("{}\n", said.split("\n\n").nth(1).unwrap()))]);
    work.push("").ok();
    work.fact("doctor").says("pushes are not checked");
    work.sh(activate).ok();
    work.fact("doctor")
        .says(&format!("{manager} checks each push"));
    blocks_stale_and_passes_good(&origin, &work);
    work.sh(&format!(
        "git worktree add -q ../linked; cd ../linked; {activate}"
    ))
    .ok();
    let linked = work.at("../linked");
    linked.commit(&[("config.json", &config("0.77", "a"))]);
    linked.push("origin linked").exits(1).says("FACT-002");
}

#[test]
fn husky_is_found_in_a_subfolder() {
    under_husky_at("web/.husky");
    under_husky_at("tools/hooks");
}

fn under_husky_at(folder: &str) {
    if !crate::support::has_program("husky") {
        return;
    }
    let (origin, work) = team();
    work.sh(&format!("husky {folder}")).ok();
    let file = format!("{folder}/pre-push");
    work.fact("init").ok().says(&format!("Add this to {file},"));
    work.commit(&[(&file, "git fact hook pre-push \"$@\"\n")]);
    work.push("").ok();
    work.fact("doctor").says("husky checks each push");
    blocks_stale_and_passes_good(&origin, &work);
}

#[test]
fn both_hooks_outlive_pre_commit_install() {
    if !crate::support::has_program("pre-commit") {
        return;
    }
    let (_, work) = team();
    work.script(".git/hooks/pre-push", "echo mine ran >&2");
    work.fact("init").ok();
    work.commit(&[(".pre-commit-config.yaml", "repos: []\n")]);
    work.sh("pre-commit install -t pre-push").ok();
    work.fact("doctor")
        .says("pre-push.legacy checks each push")
        .never_says("no longer runs");
    branch_off_stale(&work);
    work.push("origin cheaper")
        .exits(1)
        .says("mine ran")
        .says("FACT-002");
    work.sh("pre-commit install -f -t pre-push").ok();
    work.fact("doctor")
        .says("pushes are not checked")
        .says("no longer runs");
}

#[test]
fn a_shared_hooks_folder_checks_only_the_clones_that_ask() {
    let (origin, work) = team();
    work.script("../hooks/pre-push", "echo mine ran >&2");
    work.git(&["config", "--global", "core.hooksPath", "~/hooks"]);
    work.fact("init").ok().says("no other repository");
    let other = origin.cloned("other", &[]);
    branch_off_stale(&other);
    other.push("origin cheaper:theirs").ok().says("mine ran");
    assert!(!other.read(".git/config").contains("notes"));
    other.fact("doctor").says("not turned on for this clone");
    other
        .sh("git fact init; git fact init --remove")
        .ok()
        .says("off for this clone");
    work.fact("doctor").says("checks each push");
    branch_off_stale(&work);
    work.push("origin cheaper")
        .exits(1)
        .says("mine ran")
        .says("FACT-002");
}

#[test]
fn husky_runs_the_lines_that_init_prints() {
    under("husky", ".husky/pre-push", "husky");
}

#[test]
fn lefthook_runs_the_lines_that_init_prints() {
    under("lefthook", "lefthook.yml", "lefthook install");
}

#[test]
fn pre_commit_runs_the_lines_that_init_prints() {
    under(
        "pre-commit",
        ".pre-commit-config.yaml",
        "pre-commit install --hook-type pre-push",
    );
}

#[test]
fn pre_commit_runs_this_projects_manifest_on_a_first_push() {
    if !crate::support::has_program("pre-commit") {
        return;
    }
    let work = Repo::priced();
    let hooks = work.world.init("hooks", &[]);
    hooks.commit(&[(
        ".pre-commit-hooks.yaml",
        include_str!("../../.pre-commit-hooks.yaml"),
    )]);
    let (url, rev) = (hooks.url(), hooks.git(&["rev-parse", "HEAD"]));
    let settings =
        format!("repos:\n- repo: {url}\n  rev: '{rev}'\n  hooks:\n  - id: git-fact-system\n");
    work.commit(&[(".pre-commit-config.yaml", &settings)]);
    branch_off_stale(&work);
    work.sh("git init -q --bare ../origin.git; git remote add origin ../origin.git; pre-commit install -t pre-push").ok();
    work.fact("init").ok().says("already");
    work.push("origin cheaper").exits(1).says("FACT-002");
    work.push("origin main")
        .ok()
        .says("published 1 entry")
        .never_says("not checked");
    work.commit(&[]);
    work.push("origin main cheaper")
        .says("the others were not checked");
}
