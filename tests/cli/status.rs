//! `status`, `verify --format short` and the grouped help.

use crate::support::{Repo, config};
use crate::team::team;

#[test]
fn status_says_what_needs_attention_and_exits_0() {
    let (origin, work) = team();
    work.fact("add users 1200 --source external:db --method counted --ttl 10d")
        .ok();
    work.write("config.json", config("0.01", "a"));
    work.fact("status")
        .ok()
        .says("2 facts, 1 fresh, 1 stale")
        .says("FACT-002 config.json:2: rate was 0.04 and is now 0.01; quoted in README.md:1\n    fix: git fact refresh rate")
        .says(&format!("users = 1200, good through {}", work.world.day(10)))
        .says("verified by Test")
        .says("1 entry for origin: users")
        .says("there is no pre-push hook");
    let json = work.fact("status --json").ok().json();
    assert_eq!(json["findings"][0]["rule"], "FACT-002");
    assert_eq!(json["expiring"][0]["days_left"], 5);
    assert_eq!(json["unpublished"][0]["facts"][0], "users");
    let unfetched = origin.cloned("clone", &[]).fact("status").ok();
    assert_eq!(unfetched.stdout.matches("git fact sync").count(), 1);
    unfetched
        .says("could not be checked")
        .says("git fact sync")
        .never_says("fresh");
}

#[test]
fn the_short_format_counts_characters_and_starts_from_the_current_folder() {
    let repo = Repo::priced();
    repo.commit(&[("docs/a.md", "\r\né <!-- fact:rate -->9<!-- /fact -->\r\n")]);
    let ran = repo.at("docs").fact("verify --format short").exits(1);
    assert!(
        ran.stdout.starts_with("a.md:2:3: error: FACT-007 ") && ran.stdout.lines().count() == 1,
        "{}",
        ran.stdout
    );
}

#[test]
fn the_help_starts_with_the_everyday_commands() {
    let repo = Repo::new();
    for (line, code) in [("-h", 0), ("help", 0), ("", 2)] {
        let text = repo
            .fact(line)
            .exits(code)
            .says("Agents and editors:")
            .text();
        let group = text
            .split("Everyday:\n")
            .nth(1)
            .unwrap()
            .lines()
            .take_while(|it| !it.is_empty());
        let names: Vec<_> = group
            .filter_map(|it| it.split_whitespace().next())
            .collect();
        assert_eq!(names, ["status", "scan", "add", "verify", "refresh"]);
    }
    repo.fact("add -h")
        .ok()
        .says("--source")
        .never_says("Everyday");
}
