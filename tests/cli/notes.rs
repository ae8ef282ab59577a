//! The ledger as plain git sees it, and what plain git can do to it.

use crate::support::{Repo, config};
use crate::team::{REMOVE_NOTES, newer_line, sealed};

fn note(repo: &Repo) -> String {
    repo.git(&["notes", "--ref=facts", "show", "HEAD:config.json"])
}

#[test]
fn a_line_is_as_the_format_says() {
    let repo = Repo::priced();
    let line = note(&repo);
    assert_eq!(line, sealed(2, line.split_once("\",").unwrap().1));
    let entry: serde_json::Value = serde_json::from_str(&line).unwrap();
    assert_eq!(
        entry["source_hash"],
        format!("sha256:{}", &repo.sh("sha256sum config.json").stdout[..64])
    );
    assert_eq!(
        (&entry["value"], &entry["used_in"][0], &entry["by"]),
        (
            &"0.04".into(),
            &"README.md".into(),
            &"Test <test@example.com>".into()
        )
    );
    assert_eq!(
        entry["at"]
            .as_str()
            .unwrap()
            .parse::<jiff::Timestamp>()
            .unwrap()
            .as_second()
            .to_string(),
        repo.git(&["log", "-1", "--format=%ct", "refs/notes/facts"])
    );
    repo.git(&["fsck", "--strict"]);
}

#[test]
fn lines_that_plain_git_removed_are_recovered_and_restored() {
    let repo = Repo::priced();
    repo.fact("add users 12 --source external:prod --method m")
        .ok();
    repo.sh(REMOVE_NOTES).ok();
    assert_eq!(repo.git(&["notes", "--ref=facts", "list"]), "");
    assert_eq!(repo.statuses(), ["rate fresh", "users fresh"]);
    repo.fact("add more 1 --source external:x --method m").ok();
    assert_eq!(
        repo.git(&["notes", "--ref=facts", "list"]).lines().count(),
        3
    );
    assert!(note(&repo).contains("0.04"));
}

#[test]
fn gits_own_union_merge_is_correct() {
    let repo = Repo::priced();
    let start = repo.ledger();
    repo.fact("add a --source config.json --key a").ok();
    repo.sh(&format!(
        "git update-ref refs/notes/theirs refs/notes/facts; git update-ref refs/notes/facts {start}"
    ))
    .ok();
    repo.fact("add b --source config.json --key b").ok();
    repo.git(&[
        "notes",
        "--ref=facts",
        "merge",
        "-s",
        "cat_sort_uniq",
        "theirs",
    ]);
    assert_eq!(repo.statuses(), ["a fresh", "b fresh", "rate fresh"]);
}

#[test]
fn an_edited_line_is_damage_and_is_kept() {
    let repo = Repo::priced();
    let forged = note(&repo).replace("0.04", "0.05");
    repo.git(&[
        "notes",
        "--ref=facts",
        "add",
        "-f",
        "-m",
        &forged,
        "HEAD:config.json",
    ]);
    repo.finds(&["FACT-014 -"]);
    repo.fact("verify rate").exits(1).says("fails its hash");
    assert_eq!(repo.value("rate"), "0.04");
    repo.fact("doctor --fix").says("set aside 1 damaged line");
    repo.finds(&[]);
    repo.fact("refresh rate").ok();
    assert!(repo.note_lines().contains(&forged));
    repo.git(&[
        "notes",
        "--ref=facts",
        "append",
        "-m",
        "more damage",
        "HEAD:config.json",
    ]);
    repo.finds(&["FACT-014 -"]);
}

#[test]
fn unknown_fields_are_kept_and_a_newer_format_is_refused() {
    let repo = Repo::priced();
    let rest = note(&repo)
        .split_once("\",")
        .unwrap()
        .1
        .replace(r#""id":"rate""#, r#""id":"later","colour":["red"]"#);
    repo.git(&[
        "notes",
        "--ref=facts",
        "append",
        "-m",
        &sealed(2, &rest),
        "HEAD:config.json",
    ]);
    repo.fact("refresh later").says("refreshed later");
    assert!(repo.note_lines().contains(&sealed(2, &rest)) && !note(&repo).contains("\n\n"));
    repo.git(&[
        "notes",
        "--ref=facts",
        "append",
        "-m",
        &newer_line(),
        "HEAD:config.json",
    ]);
    repo.refuses("verify", "upgrade");
    repo.refuses("add a 1 --source external:x", "upgrade");
}

#[test]
fn many_loose_documents_are_read_whole_and_a_torn_one_is_no_verdict() {
    let repo = Repo::new();
    let unknown = "<!-- fact:nobody -->1<!-- /fact -->\n";
    for n in 0..150 {
        repo.write(&format!("d/{n}.md"), format!("Page {n}.\n"));
    }
    let long = "Words.\n".repeat(20_000) + unknown;
    repo.commit(&[("long.md", &long), ("short.md", unknown)]);
    let found = repo.fact("verify --format short");
    found.says("long.md:20001:").says("short.md:1:");

    let id = repo.git(&["rev-parse", "HEAD:short.md"]);
    let file = format!(".git/objects/{}/{}", &id[..2], &id[2..]);
    repo.sh(&format!(
        "head -c 30 {file} > torn; mv -f torn {file}; rm -r .git/fact/cache"
    ))
    .ok();
    repo.refuses("verify", &id);
}

#[test]
fn a_pack_of_many_notes_is_sound() {
    let repo = Repo::new();
    let mut items = String::new();
    for n in 0..150 {
        repo.write(&format!("c/{n}.json"), config(&format!("{n}.5"), "a"));
        items += &format!("{{\"id\":\"f{n}\",\"source\":\"c/{n}.json\",\"key\":\"rate\"}}\n");
    }
    repo.commit(&[]);
    repo.fact_with_input("import -", items).ok();
    repo.git(&["fsck", "--strict"]);
    repo.sh("ls .git/objects/pack").says(".pack");
    assert_eq!(repo.report("")["summary"]["fresh"], 150);
}
