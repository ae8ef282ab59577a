//! The cache may change how long a verdict takes, and nothing else.

use crate::support::{Repo, config, span};
use crate::team::team;

const CACHE: &str = ".git/fact/cache";
const FILES: usize = 60;

/// Enough facts, of every kind, for each file of the cache to be written.
fn crowd(repo: &Repo) {
    let mut items = String::new();
    for n in 0..FILES {
        let value = format!("{n}.5");
        repo.write(&format!("c/{n}.json"), config(&value, "a"));
        let cited = span(&format!("f{n}"), &value);
        let (path, text) = match n % 10 {
            0 => (format!("d/{n}.py"), format!("# It is {cited}.\n")),
            1 => (
                format!("d/{n}.md"),
                format!("The rate of {n} is {value} here.\n"),
            ),
            _ => (
                format!("d/{n}.md"),
                format!("It is {cited}.\n\nAnd more.\n"),
            ),
        };
        repo.write(&path, text);
        items += &format!("{{\"id\":\"f{n}\",\"source\":\"c/{n}.json\",\"key\":\"rate\"}}\n");
    }
    repo.write("d/mention.py", format!("sample = '{}'\n", span("f2", "0")));
    repo.commit(&[]);
    repo.fact_with_input("import -", items).ok();
    for line in [
        "cite f1 d/1.md --no-marker",
        "add sum --expr '{f2} + {f3}'",
        "add twice --expr '{sum} * 2 > 10'",
        "add pages --expr 'count(files(\"d/*.md\")) > 52'",
        "add read --expr 'key(\"c/4.json\", \"rate\") < 5'",
        "add folder reviewed --source c --method read",
        "add outside 7 --source external:db --method asked --ttl 7d",
        "refresh",
    ] {
        repo.fact(line).ok();
    }
    repo.commit(&[]);
}

/// Something that a person might do next. It may well be refused.
fn step(dice: &mut fastrand::Rng) -> String {
    // Mostly the same few, so that changes meet.
    let (n, value) = (dice.usize(0..6), dice.usize(1..4));
    let commit = "git add -A; git commit -qm Change";
    let source = format!("sed -i.old 's/[0-9]*[.][0-9]*/{n}.{value}/' c/{n}.json; rm c/*.old");
    let page = format!("sed -i.old 's/{n}[.][0-9]/{n}.{value}/' d/{n}.*; rm d/*.old");
    let typed = span(&format!("f{}", dice.usize(0..8)), &format!("{n}.5"));
    let work = match dice.usize(..26) {
        0 | 1 => source,
        2 => page,
        3 | 4 => format!("{source}; {page}"),
        5 => format!("echo 'Also {typed}.' >> d/{n}.md"),
        6 => format!("echo '{typed}' > d/new{n}.md; echo '{}' > d/odd.md", span("new1", "1")),
        7 => format!("git mv d/{n}.md d/moved{n}.md"),
        8 => format!("git rm -qf d/{n}.md"),
        9 => format!("git mv c/{n}.json c/moved{n}.json"),
        10 => format!("echo 'd/{n}.md -fact' > .gitattributes"),
        11 => "for f in d/*.md; do echo More. >> $f; done".to_owned(),
        12 | 13 => "git fact refresh".to_owned(),
        14 => format!("git fact add new{value} 1 --source external:db --method asked"),
        15 => format!("git fact retire f{n} -m Gone"),
        16 => format!("git fact edit f{n} --ttl {}d", 3 * value),
        17 => format!("git fact redact f{n} -m Secret"),
        18 => format!("echo 'pass finding rule FACT-00{value} name r because \"b\"' | git fact policy set -"),
        19 => return format!("git checkout -qf -B side{value} HEAD~{}", value - 1),
        20 => return format!("git checkout -qf main; git merge -q --no-ff side{value}"),
        21 => return "git reset -q --hard; git clean -qfd".to_owned(),
        22 => return "git update-ref refs/notes/facts refs/notes/facts~".to_owned(),
        23 => return "git fact sync".to_owned(),
        24 => return format!("cd ../ben; git fact sync; git fact add ben{value} 2 --source external:db; git fact sync"),
        _ => return "git commit -q --amend -m Again; git reflog expire --expire=now --all; git gc -q --prune=now".to_owned(),
    };
    match dice.usize(..4) {
        0 => work,
        1 => format!("{work}; git add -A"),
        _ => format!("{work}; {commit}"),
    }
}

/// Changes a byte in each file of the cache, or cuts it short.
fn damage(repo: &Repo, dice: &mut fastrand::Rng) {
    let mut files = Vec::from_iter(
        std::fs::read_dir(repo.path.join(CACHE))
            .into_iter()
            .flatten()
            .flatten(),
    );
    files.sort_by_key(std::fs::DirEntry::file_name);
    for file in files {
        let mut bytes = std::fs::read(file.path()).unwrap();
        let at = (dice.f64() * bytes.len() as f64) as usize;
        match dice.usize(..4) {
            0 => bytes.truncate(at),
            _ => bytes[at] ^= 1,
        }
        std::fs::write(file.path(), bytes).unwrap();
    }
}

fn history(seed: u64) {
    let (origin, ana) = team();
    origin.synced("ben", &[]);
    crowd(&ana);
    ana.sh("git push -q --no-verify origin main; git fact sync; git fact verify")
        .ok();
    let (mut dice, mut diary) = (fastrand::Rng::with_seed(seed), String::new());
    for _ in 0..30 {
        let line = step(&mut dice);
        ana.world.wait(3600);
        ana.sh(&line);
        diary += &format!("{line}\n");
        let later = format!("verify --json --at {}", ana.world.day(9));
        let fact = format!("get {}", ["f0", "f1", "f2", "twice"][dice.usize(..4)]);
        let mut questions = [
            "verify --json",
            "verify --json --worktree",
            "verify --json --staged",
            "verify --json --base HEAD~",
            "verify --json --worktree --base HEAD~2",
            "list --json",
            &later,
            &fact,
        ];
        dice.shuffle(&mut questions);
        let answers = || {
            let ran = questions[..3].iter().map(|line| ana.fact(line));
            Vec::from_iter(ran.map(|it| (it.code, it.stdout)))
        };
        let warm = answers();
        // With a file in its place, none can be written either.
        ana.sh(&format!(
            "mkdir -p {CACHE}; mv {CACHE} ../warm; touch {CACHE}"
        ))
        .ok();
        let cold = answers();
        assert_eq!(warm, cold, "seed {seed}, {questions:?} after:\n{diary}");
        if dice.usize(..3) == 0 {
            ana.sh(&format!("rm {CACHE}; cp -r ../warm {CACHE}")).ok();
            damage(&ana, &mut dice);
            assert_eq!(
                answers(),
                cold,
                "seed {seed}, damaged, {questions:?} after:\n{diary}"
            );
        }
        ana.sh(&format!("rm -r {CACHE}; mv ../warm {CACHE}")).ok();
    }
}

/// `CACHE_SEEDS=100` tries more.
#[test]
fn warm_cold_and_damaged_caches_give_the_same_reports() {
    let seeds = std::env::var("CACHE_SEEDS").map_or(3, |count| count.parse().unwrap());
    (0..seeds).for_each(history);
}

#[test]
fn a_warm_check_reads_only_what_the_change_touched() {
    let repo = Repo::new();
    crowd(&repo);
    let before = repo.report("");
    assert_eq!(
        repo.sh(&format!("ls {CACHE}")).stdout,
        "documents\nledger\nresults\n"
    );
    repo.commit(&[("c/7.json", &config("1", "a"))]);
    // Nothing else could tell that these are not read.
    repo.git(&["gc", "-q"]);
    let unpack = "mv .git/objects/pack/*.pack ../all; rm -f .git/objects/pack/*; git unpack-objects -q < ../all";
    repo.sh(unpack).ok();
    for name in ["HEAD:d/8.md", "HEAD:c/8.json"] {
        let id = repo.git(&["rev-parse", name]);
        repo.remove(&format!(".git/objects/{}/{}", &id[..2], &id[2..]));
    }
    let after = repo.report("");
    assert_eq!(after["summary"]["facts"], before["summary"]["facts"]);
    assert_eq!(repo.findings(""), ["FACT-002 f7", "FACT-002 folder"]);
    repo.sh(&format!("rm -r {CACHE}")).ok();
    repo.refuses("verify", "is missing from this clone");
}

#[test]
fn a_long_walk_to_the_commit_of_a_fact_is_saved_even_for_one_fact() {
    let repo = Repo::with(&[("c.json", &config("1", "a"))]);
    repo.fact("add rate --source c.json --key rate").ok();
    repo.world.wait(30 * 86_400);
    repo.commit(&[("c.json", &config("2", "a"))]);
    repo.finds(&["FACT-002 rate"]);
    repo.sh(&format!("test -s {CACHE}/forks")).ok();
    repo.finds(&["FACT-002 rate"]);
}

#[test]
fn a_cache_that_is_foreign_or_cannot_be_read_is_passed_over() {
    let repo = Repo::new();
    crowd(&repo);
    let first = repo.report("");
    for harm in [": > $f", "cp ledger x; mv x $f", "chmod 0 $f"] {
        repo.sh(&format!("cd {CACHE}; for f in *; do {harm}; done"))
            .ok();
        assert_eq!(repo.report(""), first, "{harm}");
    }
}

/// Enough documents and code for the words of each to be saved.
fn large_project() -> Repo {
    let repo = Repo::new();
    for n in 0..300 {
        let page = format!(
            "# Part {n}\n\nCall `start_part_{n}`. `PART_{n}_LIMIT` defaults to {}ms.\n",
            5000 + n
        );
        let code = format!(
            "PART_{n}_LIMIT = {}\n\ndef start_part_{n}():\n    pass\n",
            5000 + n
        );
        repo.write(&format!("docs/p{n}.md"), page);
        repo.write(&format!("lib/p{n}.py"), code);
    }
    repo.write("docs/binary.md", "\0");
    repo.commit(&[]);
    repo
}

#[test]
fn the_saved_words_of_files_find_what_reading_them_all_does() {
    let repo = large_project();
    let lose = |n: usize| format!("echo 'PART_{n}_LIMIT = 1' > lib/p{n}.py");
    let commit = "git add -A; git commit -qm Change";
    let mut dice = fastrand::Rng::with_seed(1);
    for (work, stale) in [
        // The words are saved while a page is edited, and that edit is then undone.
        (format!("echo > docs/p2.md; {}", lose(1)), "docs/p1.md docs/p1.md"),
        (format!("git checkout -q .; {}", lose(2)), "docs/p2.md docs/p2.md"),
        (format!("git checkout -q .; cp docs/p3.md docs/q.md; {commit}; {}", lose(3)), "docs/p3.md docs/p3.md docs/q.md docs/q.md"),
        ("git rm -q docs/p3.md".to_owned(), "docs/q.md docs/q.md"),
        ("git reset -q --hard; cp lib/p3.py lib/q.py; git add -A; git commit -qm Copy; git rm -q lib/p3.py".to_owned(), ""),
        (format!("git reset -q --hard; echo 'p4.md -fact' > docs/.gitattributes; {commit}; {}", lose(4)), ""),
        ("rm docs/.gitattributes".to_owned(), "docs/p4.md docs/p4.md"),
    ] {
        repo.sh(&work).ok();
        let check = || repo.report("--worktree --base HEAD");
        let warm = check();
        let findings = warm["findings"].as_array().unwrap().iter();
        let mut paths = Vec::from_iter(findings.map(|it| it["path"].as_str().unwrap()));
        paths.sort_unstable();
        assert_eq!(paths.join(" "), stale, "{work}");
        repo.sh(&format!("ls {CACHE}/words-of-documents {CACHE}/words-of-code; cp -r {CACHE} ../warm")).ok();
        damage(&repo, &mut dice);
        assert_eq!(check(), warm, "damaged: {work}");
        repo.sh(&format!("rm -r {CACHE}")).ok();
        assert_eq!(check(), warm, "cold: {work}");
        repo.sh(&format!("rm -rf {CACHE}; mv ../warm {CACHE}")).ok();
    }
}
