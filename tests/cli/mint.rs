//! `add --mint`: each number once, and each fact one number.

use crate::support::Repo;
use crate::team::team;

pub const MINT: &str = "add --mint B 'a bug' --source external:tracker --method reported";

#[test]
fn with_no_remote_numbers_follow_the_highest_here() {
    let repo = Repo::priced();
    repo.claim("B-7");
    repo.fact("retire B-7 -m fixed").ok();
    repo.fact(MINT).ok().says("minted B-8 = a bug");
    repo.fact("add --mint b --source config.json --key rate")
        .ok()
        .says("minted B-9 = 0.04");
    repo.fact("add --mint C -5 --source external:desk --method asked")
        .ok()
        .says("minted C-1 = -5");
    repo.refuses("add B-10 1 --source external:desk", "git fact add --mint B");
    repo.refuses(
        "add --mint 'a b' 1 --source external:desk",
        "cannot name a series",
    );
    repo.refuses(
        "add --mint B name 1 --source external:desk",
        "leave out NAME",
    );
    repo.claim("D-18446744073709551615");
    repo.refuses("add --mint D 1 --source external:desk", "no number after");
}

#[test]
fn a_number_is_the_remotes_to_give() {
    let (origin, work) = team();
    let clone = origin.cloned("clone", &[]);
    work.fact(MINT).ok().says("B-1");
    clone.fact(MINT).ok().says("B-2");
    assert_eq!(origin.noted(), ["B-1", "B-2", "rate"]);
    assert_eq!(clone.ledger(), origin.ledger());

    clone.commit(&[("bugs.md", "Known: a bug\n")]);
    let cited = format!("{MINT} --used-in bugs.md");
    clone.git(&[
        "config",
        "remote.origin.receivepack",
        "echo read-only key >&2; false",
    ]);
    clone.refuses(&cited, "read-only key");
    clone.git(&["config", "--unset", "remote.origin.receivepack"]);
    clone.fact(&cited).ok().says("B-3");
    assert_eq!(
        clone.read("bugs.md"),
        "Known: <!-- fact:B-3 -->a bug<!-- /fact -->\n"
    );
    clone.git(&["remote", "set-url", "origin", "../gone.git"]);
    clone.refuses(MINT, "none was taken");
}

#[test]
fn a_lost_race_takes_the_next_number_and_measures_once() {
    let (origin, work) = team();
    origin.synced("rival", &[]);
    let rival = format!("unset GIT_DIR GIT_WORK_TREE; cd ../rival; git-fact {MINT} >&2");
    work.script(
        "../measure",
        &format!("echo ran >> ../runs; ({rival}); echo 7"),
    );
    work.fact("add --mint B --source external:desk --run ../measure")
        .ok()
        .says("minted B-2 = 7");
    assert_eq!(work.read("../runs"), "ran\n");
    assert_eq!(origin.noted(), ["B-1", "B-2", "rate"]);
}

#[test]
fn a_push_whose_answer_is_lost_keeps_its_number() {
    let (origin, work) = team();
    // The ref has moved, and the server dies before it says so.
    origin.script(
        "hooks/reference-transaction",
        r#"[ "$1" != committed ] || kill -9 $PPID"#,
    );
    work.fact(MINT).ok().says("minted B-1");
    assert_eq!(origin.noted(), ["B-1", "rate"]);

    // This time it stays down, so that nobody can ask.
    work.commit(&[("bugs.md", "Known: a bug\n")]);
    origin.script(
        "hooks/reference-transaction",
        r#"[ "$1" != committed ] || { mv HEAD down; kill -9 $PPID; }"#,
    );
    let cited = format!("{MINT} --used-in bugs.md");
    work.refuses(&cited, "run this same command again");
    origin
        .sh("mv down HEAD; rm hooks/reference-transaction")
        .ok();
    work.fact(&cited)
        .ok()
        .says("minted B-2")
        .says("no new one was taken");
    assert!(work.read("bugs.md").contains("fact:B-2"));
    assert_eq!(origin.noted(), ["B-1", "B-2", "rate"]);
    work.fact(MINT).ok().says("minted B-3");
}

#[test]
fn a_document_saved_during_the_push_keeps_both_edits() {
    let (origin, work) = team();
    work.commit(&[("bugs.md", "Known: a bug\n")]);
    origin.script(
        "hooks/post-receive",
        "echo Typed meanwhile. >> ../work/bugs.md",
    );
    work.fact(&format!("{MINT} --used-in bugs.md")).ok();
    assert_eq!(
        work.read("bugs.md"),
        "Known: <!-- fact:B-1 -->a bug<!-- /fact -->\nTyped meanwhile.\n"
    );
}

#[test]
fn a_number_does_not_expire_unless_it_is_given_a_ttl() {
    let repo = Repo::priced();
    repo.fact(MINT).ok();
    repo.fact(&format!("{MINT} --ttl 1y")).ok();
    let later = format!("--at {}", repo.world.day(400));
    assert_eq!(repo.findings(&later), ["FACT-003 B-2"]);
    repo.fact("edit B-2 --ttl none").ok();
    assert_eq!(repo.findings(&later), [""; 0]);
}

#[test]
fn a_number_is_still_one_after_export_and_import() {
    let (from, to) = (Repo::priced(), Repo::priced());
    from.fact(MINT).ok();
    let exported = from.fact("export B-1").ok().stdout;
    for text in [
        &exported,
        &exported,
        &exported.replace("\"value\":\"", "\"value\":\"Old: "),
    ] {
        to.fact_with_input("import -", text).ok();
        assert_eq!(to.findings(&format!("--at {}", to.world.day(400))), [""; 0]);
    }
    assert!(to.value("B-1").starts_with("Old: "));
    to.fact(MINT).ok().says("B-2");
}
