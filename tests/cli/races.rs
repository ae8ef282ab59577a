//! Nothing is lost: to writers that race, to writers that die, or to any order of syncs.

use std::collections::BTreeSet;
use std::process::Stdio;
use std::time::Instant;

use crate::mint::MINT;
use crate::support::{BINARY, Repo, span};
use crate::team::{REMOVE_NOTES, at_once, team};

#[test]
fn forty_writers_in_one_clone_and_one_document_lose_nothing() {
    let keys: Vec<_> = (0..40).map(|n| format!("\"k{n}\": {}", 1000 + n)).collect();
    let page: String = (1000..1040).map(|n| format!("It is {n} here.\n")).collect();
    let repo = Repo::with(&[
        ("all.json", &format!("{{{}}}", keys.join(","))),
        ("all.md", &page),
    ]);
    at_once(40, |n| {
        repo.fact(&format!(
            "add f{n} --source all.json --key k{n} --used-in all.md"
        ))
        .ok()
    });
    assert_eq!(repo.noted().len(), 40);
    let line = |n| {
        format!(
            "It is {} here.\n",
            span(&format!("f{n}"), &format!("{}", 1000 + n))
        )
    };
    assert_eq!(repo.read("all.md"), (0..40).map(line).collect::<String>());
    repo.commit(&[]);
    repo.finds(&[]);
}

#[test]
fn sixteen_clones_race_to_sync_and_then_to_mint() {
    let (origin, _) = team();
    let clones = at_once(16, |n| {
        let clone = origin.cloned(&format!("clone{n}"), &["--template="]);
        clone.claim(&format!("f{n}"));
        clone
    });
    at_once(16, |n| clones[n].fact("sync").ok());
    assert_eq!(origin.noted().len(), 17);

    // The same words, author and second: only the remote can tell these apart.
    let now = format!("{}T12:00:00Z", origin.world.day(0));
    let said = at_once(16, |n| {
        clones[n]
            .with_env("GIT_COMMITTER_DATE", &now)
            .fact(MINT)
            .ok()
            .stdout
    });
    let numbers: BTreeSet<_> = said
        .iter()
        .map(|it| it.split(' ').nth(1).unwrap().to_owned())
        .collect();
    assert_eq!(numbers, (1..=16).map(|n| format!("B-{n}")).collect());
    assert_eq!((origin.noted().len(), origin.note_lines().len()), (33, 33));
}

#[test]
fn writes_syncs_and_mints_race_within_one_clone() {
    let (origin, work) = team();
    let clone = origin.cloned("clone", &[]);
    at_once(12, |n| {
        let repo = if n < 3 { &work } else { &clone };
        match n % 3 {
            0 => drop(repo.fact(MINT).ok()),
            _ => repo.claim(&format!("f{n}")),
        }
        repo.fact("sync").ok();
    });
    assert_eq!((origin.noted().len(), origin.note_lines().len()), (13, 13));
    assert_eq!(origin.noted()[..4], ["B-1", "B-2", "B-3", "B-4"]);
}

#[test]
fn a_writer_killed_at_any_moment_leaves_the_old_state_or_the_new() {
    let page: String = (1000..1031).map(|n| format!("It is {n} here.\n")).collect();
    let repo = Repo::with(&[("all.md", &page)]);
    let add =
        |n: u32| format!("add f{n} {n} --source external:desk --method asked --used-in all.md");
    let start = Instant::now();
    repo.fact(&add(1000)).ok();
    // Only to spread the kills over a write's whole life.
    let (life, mut random) = (start.elapsed(), fastrand::Rng::with_seed(7));
    for n in 1001..1030 {
        let (lines, page) = (repo.note_lines(), repo.read("all.md"));
        let mut writer = repo.command(BINARY);
        let mut writer = writer
            .args(add(n).split(' '))
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        std::thread::sleep(life.mul_f64(random.f64() * 1.2));
        writer.kill().unwrap();
        writer.wait().unwrap();
        let now = repo.note_lines();
        assert!(now.is_superset(&lines) && now.len() <= lines.len() + 1);
        let wrapped = page.replace(
            &format!(" {n} "),
            &format!(" {} ", span(&format!("f{n}"), &n.to_string())),
        );
        let found = repo.read("all.md");
        assert!(
            found == page || found == wrapped && now.len() > lines.len(),
            "{found}"
        );
        // Git's own lock, which a kill can leave as it can for any git command.
        if repo.path.join(".git/refs/notes/facts.lock").exists() {
            repo.refuses(&add(1030), "facts.lock");
            repo.remove(".git/refs/notes/facts.lock");
        }
    }
    repo.fact(&add(1030)).ok();
    repo.git(&["fsck", "--strict"]);
    assert_eq!(repo.git(&["status", "--porcelain"]), " M all.md");
}

/// A run of the convergence test, with what must be left at its end.
#[derive(Default)]
struct Model {
    lines: BTreeSet<String>,
    redacted: Vec<String>,
    story: Vec<String>,
}

impl Model {
    fn run(&mut self, repo: &Repo, script: &str) {
        self.story
            .push(format!("{}: {script}", repo.path.display()));
        let ran = repo.sh(script);
        assert_eq!(ran.code, 0, "{}\n{:#?}", ran.text(), self.story);
    }

    fn write(&mut self, repo: &Repo, script: &str) {
        self.run(repo, script);
        self.lines.extend(repo.note_lines());
    }

    /// The last that `repo` knows of the attestations that hold `text`.
    fn latest(repo: &Repo, text: &str) -> Option<serde_json::Value> {
        let log = repo.fact("log --json").ok().json();
        let mut entries = log.as_array().unwrap().iter();
        entries
            .find(|it| it["value"].as_str().is_some_and(|it| it.contains(text)))
            .cloned()
    }
}

/// `CONVERGENCE=100` runs more seeds.
#[test]
fn any_order_of_writes_syncs_redactions_and_accidents_converges_on_every_other_line() {
    let seeds = std::env::var("CONVERGENCE").map_or(4, |count| count.parse().unwrap());
    let (mut redactions, mut adoptions) = (0, 0);
    for seed in 0..seeds {
        let (mut random, mut model) = (fastrand::Rng::with_seed(seed), Model::default());
        let (origin, work) = team();
        work.claim("shared");
        work.fact("add start secret-start --source external:desk --method asked")
            .ok();
        work.fact("sync").ok();
        let mut past = vec![origin.ledger()];
        let clones = [work, origin.synced("two", &[]), origin.synced("three", &[])];
        let fork = origin.synced("fork", &[]);
        model.lines = origin.note_lines();
        for step in 0..36 {
            let clone = &clones[random.usize(..3)];
            let add = |name: &str, value: &str| {
                format!("git-fact add {name}{step} {value} --source external:desk --method asked")
            };
            match random.usize(..20) {
                0 => model.write(clone, &add("s", &format!("secret-{step}-"))),
                1 => model.write(
                    clone,
                    &format!("git-fact add f{step} --source config.json --key a"),
                ),
                2 => model.write(clone, "git-fact refresh rate"),
                3 => model.write(
                    clone,
                    &format!("git-fact refresh shared --value typo-{step}-"),
                ),
                4 => {
                    if let Some(entry) = Model::latest(clone, "secret") {
                        model.write(
                            clone,
                            &format!("git-fact refresh {} --confirm -m again", entry["id"]),
                        );
                    }
                }
                choice @ 5..=7 => {
                    let (text, target) = if choice < 7 {
                        ("secret", "id")
                    } else {
                        ("typo", "entry")
                    };
                    if let Some(entry) = Model::latest(clone, text) {
                        model.write(
                            clone,
                            &format!("git-fact redact {} -m step{step}", entry[target]),
                        );
                        model.redacted.push(entry["value"].as_str().unwrap().into());
                        redactions += 1;
                    }
                }
                8..=11 => {
                    model.run(clone, "git-fact sync");
                    past.push(origin.ledger());
                }
                12 => model.run(clone, "git-fact sync --no-push"),
                13 => model.run(clone, "git fetch --prune"),
                14 => model.run(clone, REMOVE_NOTES),
                15 => {
                    let old = &past[random.usize(..past.len())];
                    model.run(&origin, &format!("git update-ref refs/notes/facts {old}"));
                }
                16 => model.run(&origin, "git update-ref -d refs/notes/facts"),
                17 => model.run(clone, "git push -qf origin refs/notes/facts"),
                18 => model.run(clone, "git-fact sync ../fork"),
                _ => {
                    model.run(&fork, &add("k", "1"));
                    model.run(
                        &fork,
                        "git-fact edit rate --ttl 100y --everywhere -m unwanted",
                    );
                    model.write(clone, "git-fact sync --no-push --adopt ../fork");
                    assert!(clone.noted().contains(&format!("k{step}")));
                    adoptions += 1;
                }
            }
        }
        for clone in clones.iter().chain(&clones[..2]) {
            model.run(clone, "git-fact sync");
        }
        let Model {
            mut lines,
            redacted,
            story,
        } = model;
        lines.retain(|line| !redacted.iter().any(|value| line.contains(value)));
        assert_eq!(origin.note_lines(), lines, "seed {seed}: {story:#?}");
        for repo in clones.iter().chain([&origin]) {
            assert_eq!(repo.ledger(), origin.ledger(), "seed {seed}: {story:#?}");
            for text in redacted.iter().map(String::as_str).chain(["unwanted"]) {
                assert!(!repo.reaches(text), "{text}, seed {seed}: {story:#?}");
            }
        }
    }
    assert!(redactions > 0 && adoptions > 0);
}

#[test]
fn clones_that_redact_write_and_sync_at_once_lose_nothing_else() {
    let (origin, work) = team();
    (0..3).for_each(|n| work.claim(&format!("wrong{n}")));
    work.fact("sync").ok();
    let clones = at_once(6, |n| origin.synced(&format!("clone{n}"), &["--template="]));
    at_once(6, |n| {
        clones[n].claim(&format!("f{n}"));
        if n < 3 {
            clones[n].fact(&format!("redact wrong{n} -m mistake")).ok();
        }
        clones[n].fact("sync").ok();
    });
    assert_eq!(
        origin.noted(),
        [":ledger", "f0", "f1", "f2", "f3", "f4", "f5", "rate"]
    );
    assert!(!origin.reaches(r#""id":"wrong"#));
}
