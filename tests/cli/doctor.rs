//! `doctor`: each fault that it looks for, and that its fix works.

use crate::support::{DAY, Repo};
use crate::team::team;

/// Each check that is not well, as "warning hook". Whether a man page is found is the machine's affair.
#[track_caller]
fn faults(repo: &Repo) -> Vec<String> {
    let ran = repo.fact("doctor --json");
    let checks = ran.json().as_array().unwrap().clone();
    ran.exits(checks.iter().any(|check| check["health"] == "error").into());
    let amiss = checks
        .iter()
        .filter(|check| check["health"] != "ok" && check["name"] != "manual");
    let word = |check: &serde_json::Value| {
        assert!(check["help"].is_string(), "{check}");
        format!("{} {}", check["health"], check["name"]).replace('"', "")
    };
    amiss.map(word).collect()
}

#[test]
fn each_fault_of_the_set_up_goes_with_its_fix() {
    let (origin, _) = team();
    let clone = origin.cloned("clone", &[]);
    assert_eq!(faults(&clone), ["warning hook", "error remote"]);
    clone.fact("init").ok();
    assert!(faults(&clone).is_empty());

    clone.claim("mine");
    clone
        .sh("chmod -x .git/hooks/pre-push; git config --unset remote.origin.fetch notes")
        .ok();
    assert_eq!(
        faults(&clone),
        ["warning hook", "warning refspec", "warning published"]
    );
    clone
        .fact("doctor")
        .says("1 entry not pushed to origin yet");
    clone.sh("git fact init; git fact sync origin").ok();
    assert!(faults(&clone).is_empty());

    clone.git(&[
        "config",
        "--add",
        "remote.origin.fetch",
        "+refs/notes/*:refs/notes/*",
    ]);
    assert_eq!(faults(&clone), ["error refspec"]);
    let fix = "git config --unset --fixed-value remote.origin.fetch '+refs/notes/*:refs/notes/*'";
    clone.fact("doctor").says(fix);
    clone.sh(fix).ok();
    assert!(faults(&clone).is_empty());
}

#[test]
fn fix_sets_damage_aside_and_puts_pruned_lines_back() {
    let repo = Repo::priced();
    repo.fact("init").ok();
    repo.claim("pruned");
    repo.sh(crate::team::REMOVE_NOTES).ok();
    assert_eq!(faults(&repo), ["warning ledger"]);
    repo.fact("doctor --fix").ok();
    assert_eq!(repo.noted(), ["pruned", "rate"]);

    repo.scribble("not an entry");
    repo.fact("doctor").exits(1).says("1 damaged line");
    repo.fact("doctor --fix")
        .ok()
        .says("set aside 1 damaged line");
    assert!(faults(&repo).is_empty() && repo.note_lines().contains("not an entry"));

    repo.scribble(&crate::team::newer_line());
    repo.fact("doctor")
        .exits(1)
        .says("upgrade")
        .says("checks each push");
}

#[test]
fn only_a_fact_that_has_been_elsewhere_for_long_is_named() {
    let repo = Repo::with(&[("README.md", "")]);
    for (name, age) in [("forgotten", 60 * DAY), ("recent", 0)] {
        repo.branch(name);
        repo.world.wait(-age);
        repo.commit(&[(name, name), ("doc.md", "Quoted: 42\n")]);
        repo.fact(&format!(
            "add {name} 42 --source {name} --method counted --used-in doc.md"
        ))
        .ok();
        repo.commit(&[]);
        repo.world.wait(age);
        repo.switch("main");
    }
    repo.fact("doctor")
        .ok()
        .says("git fact retire forgotten")
        .never_says("recent");
    repo.fact("retire forgotten -m 'never merged'").ok();
    assert_eq!(faults(&repo), ["warning hook"]);
}

#[test]
fn it_asks_man_for_the_page() {
    let repo = Repo::new();
    let path = format!("{}:{}", repo.path.display(), std::env::var("PATH").unwrap());
    let repo = repo.with_env("PATH", &path);
    repo.script("man", "exit 16");
    repo.fact("doctor").ok().says("git fact man --install");
    repo.script("man", "echo /usr/share/man/man1/$2.1");
    repo.fact("doctor").ok().says("finds the man page");
}

#[test]
fn a_hook_that_is_in_place_and_would_let_a_push_through_is_a_fault() {
    let repo = Repo::priced();
    repo.fact("init").ok();
    let script = repo.read(".git/hooks/pre-push");
    for damaged in [
        script.replace('\n', "\r\n"),
        script.replace("updates=", "exit 0\nupdates="),
    ] {
        repo.write(".git/hooks/pre-push", damaged);
        assert_eq!(faults(&repo), ["warning hook"]);
        repo.fact("init").ok();
        assert!(faults(&repo).is_empty());
    }

    repo.script(".git/hooks/pre-push", "call_lefthook run pre-push");
    repo.write("lefthook.toml", "");
    let printed = repo.fact("init").ok().stdout;
    repo.write("lefthook.toml", printed.split("\n\n").nth(1).unwrap());
    assert!(faults(&repo).is_empty());
    assert_eq!(faults(&repo.with_env("LEFTHOOK", "0")), ["warning hook"]);
    repo.write(
        "lefthook-local.toml",
        "pre-push.commands.git-fact.skip = true",
    );
    assert_eq!(faults(&repo), ["warning hook"]);
}
