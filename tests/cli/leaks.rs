//! What must not reach the shared ledger, and taking it out again where it did.

use crate::support::{Repo, config, span};
use crate::team::team;

const SECRET: &str = "Acme-Bank";

fn add_secret(repo: &Repo) {
    repo.fact(&format!(
        "add top {SECRET} --source external:crm --method asked"
    ))
    .ok();
}

#[test]
fn a_teammates_entry_records_nothing_from_my_untracked_file() {
    let (origin, work) = team();
    let theirs = origin.synced("theirs", &[]);
    work.write(".env", format!("PORT=80\nKEY={SECRET}\n"));
    work.fact("add port --source .env --pattern 'PORT=(.+)'")
        .ok();
    work.fact("sync").ok();
    theirs.write(".env", "PORT=80\nKEY=x\n");
    for line in [
        "sync",
        "add direct --source .env --pattern 'KEY=(.+)'",
        r#"add worked --expr 'pattern(".env", "KEY=(.+)")' --ttl 1y"#,
        "add echo --expr '{worked}' --ttl 1y",
        "add resting 1 --source external:desk --method asked --depends-on worked",
        // A fact that I did declare, pointed at another line.
        "edit port --source .env --pattern 'KEY=(.+)'",
        "sync",
    ] {
        theirs.fact(line).ok();
    }
    work.git(&["pull", "-q"]);
    for line in [
        "refresh direct",
        "refresh worked",
        "refresh echo",
        "refresh resting --confirm -m fine",
    ] {
        work.refuses(line, "this clone did not declare it");
    }
    for line in [
        "refresh",
        "refresh port",
        "edit direct --ttl 1y",
        "edit port --method m",
    ] {
        work.fact(line);
        assert!(!work.reaches(SECRET), "{line}");
    }
    work.git(&["add", ".env"]);
    work.fact("refresh direct").ok().says(SECRET);
}

#[test]
fn my_own_fact_is_read_from_a_new_file_and_followed_to_one() {
    let repo = Repo::priced();
    repo.write("new.json", "[1]");
    repo.fact("add new --source new.json --key /0").ok();
    repo.write("new.json", "[2]");
    repo.sh("mv config.json moved.json").ok();
    repo.fact("refresh").ok().says("new = 2").says("moved.json");
    repo.write("moved.json", config("0.05", "a"));
    repo.fact("refresh rate").ok().says("rate = 0.05");
}

#[test]
fn a_value_under_a_secrets_name_is_refused_however_it_is_picked() {
    let repo = Repo::with(&[
        (
            "c.json",
            r#"{"db": {"password": "tr0ub4dor", "password_min_length": 12}, "api_key": ""}"#,
        ),
        ("c.py", "DB_PASSWORD = 'tr0ub4dor'\n"),
    ]);
    for how in [
        "k --source c.json --key db.password",
        "k --source c.py --symbol DB_PASSWORD",
        "k --source c.py --pattern \"DB_PASSWORD = '(.+)'\"",
        "k --source c.py --lines 1-1",
        r#"k --expr 'key("c.json", "db.password")'"#,
        "db_password tr0ub4dor --source external:vault --method asked",
    ] {
        repo.refuses(&format!("add {how}"), "suggests a secret")
            .never_says("tr0ub4dor");
    }
    repo.write(
        "code.py",
        "def login(password: str):\n    password = read(2)\n",
    );
    repo.fact("add code --source code.py --lines 1-2").ok();
    repo.fact("add length --source c.json --key db.password_min_length")
        .ok();
    repo.fact(r#"add set --expr 'key("c.json", "db.password") != ""'"#)
        .ok();
    repo.fact("add blank --source c.json --key api_key").ok();
    repo.commit(&[("c.json", r#"{"api_key": "tr0ub4dor"}"#)]);
    repo.refuses("refresh blank", "suggests a secret");
}

#[test]
fn a_fact_that_is_retired_before_any_push_is_never_published() {
    for publish in [
        "git-fact sync",
        "git push",
        &format!("git-fact {}", crate::mint::MINT),
    ] {
        let (origin, work) = team();
        work.fact("init").ok();
        add_secret(&work);
        work.claim("kept");
        work.fact("retire top -m mistake").ok();
        work.commit(&[]);
        work.sh(publish).ok();
        assert!(
            !origin.reaches(SECRET) && !work.reaches(SECRET),
            "{publish}"
        );
        assert!(origin.noted().contains(&"kept".into()));
    }
}

#[test]
fn a_plain_push_of_the_ledger_is_refused_if_it_would_leak_and_lists_what_it_weakens() {
    for flags in ["--mirror", "origin main refs/notes/facts"] {
        let (origin, work) = team();
        work.fact("init").ok();
        add_secret(&work);
        work.fact("retire top -m mistake").ok();
        work.push(flags).exits(1).says("ever published: top");
        assert!(!origin.reaches(SECRET));
        work.fact("sync").ok();
        work.fact("edit rate --ttl 100y -m quieter").ok();
        work.push(flags).ok().says("36500d").says("quieter");
        assert!(!origin.reaches(SECRET));
    }
}

#[test]
fn a_clone_that_missed_a_redaction_cannot_force_its_ledger_back() {
    let (origin, work) = team();
    add_secret(&work);
    work.fact("sync").ok();
    let late = origin.cloned("late", &[]);
    late.fact("init").ok();
    work.fact("redact top -m leaked").ok();
    work.fact("sync").ok();
    late.push("--mirror").exits(1).says("redacted");
    assert!(!origin.reaches(SECRET));
    late.fact("sync").ok();
    late.push("--mirror").ok();
    assert!(!origin.reaches(SECRET) && !late.reaches(SECRET));
}

#[test]
fn a_retired_fact_is_published_if_it_was_before_or_a_branch_still_needs_it() {
    let (origin, work) = team();
    let early = origin.ledger();
    work.claim("old");
    work.fact("sync").ok();
    origin
        .sh(&format!("git update-ref refs/notes/facts {early}"))
        .ok();
    work.fact("retire old -m done").ok();
    work.commit(&[("a.md", &span("cited", "1"))]);
    work.claim("cited");
    work.branch("topic");
    work.fact("retire cited -m going").ok();
    work.commit(&[]);
    work.fact("sync").ok().never_says("dropped");
    assert_eq!(origin.noted(), ["cited", "old", "rate"]);
}

#[test]
fn a_redacted_fact_leaves_every_clone_with_the_copies_that_were_not_pushed_yet() {
    let (origin, work) = team();
    add_secret(&work);
    work.fact("sync").ok().never_says("dropped");
    let (busy, idle) = (origin.synced("busy", &[]), origin.synced("idle", &[]));
    let before = origin.ledger();
    busy.fact("refresh top --confirm -m 'asked again'").ok();
    busy.claim("published");
    busy.fact("sync").ok();
    busy.fact("refresh top --confirm -m 'and again'").ok();
    busy.claim("unpublished");
    work.fact("init").ok();
    work.refuses("redact top -m ' '", "needs a reason");
    work.refuses("redact tap -m why", "did you mean top");
    work.fact("redact top -m 'a customer'").ok().says("rotate");
    idle.fact("sync").ok();
    busy.fact("sync").ok();
    work.commit(&[]);
    work.push("")
        .ok()
        .says("redacted (top), by Test")
        .says("a customer");
    assert!(!origin.reaches(SECRET));

    // A plain pull hides it at once, and a stale clone that forces the old history back is undone.
    idle.git(&["pull", "-q"]);
    idle.fact("log").ok().says("a customer").never_says(SECRET);
    idle.git(&[
        "push",
        "-qf",
        "origin",
        &format!("{}:refs/notes/facts", before.trim()),
    ]);
    for clone in [&idle, &busy, &work] {
        clone.fact("sync").ok();
        clone.sh("git gc -q --prune=now; git cat-file --batch-all-objects --batch; grep -rs Acme .git/fact || :")
            .ok()
            .never_says(SECRET);
        assert_eq!(
            clone.statuses(),
            ["published fresh", "rate fresh", "unpublished fresh"]
        );
    }
    assert!(!origin.reaches(SECRET));
    origin.git(&["fsck", "--strict"]);

    // The name is free again.
    work.claim("top");
    work.fact("sync").ok();
    assert_eq!(origin.synced("new", &[]).value("top"), "1");
}

#[test]
fn one_entry_is_redacted_and_those_around_it_still_follow_each_other() {
    let repo = Repo::priced();
    repo.claim("users");
    repo.fact(&format!("refresh users --value {SECRET}")).ok();
    repo.fact("add twice --expr '{users}'").ok();
    repo.fact("refresh users --value 3").ok();
    let id = repo.fact("log users --json").json()[1]["entry"].clone();
    let said = repo
        .fact(&format!("redact {id} -m pasted"))
        .ok()
        .says("repeated in 1 entry");
    let advice = said.stderr.split("git fact ").nth(1).unwrap();
    repo.fact(advice.lines().next().unwrap()).ok();
    assert!(!repo.reaches(SECRET));
    repo.fact("verify --strict").ok();
    assert_eq!(repo.value("users"), "3");
    let record = repo.fact("log --json").json()[0]["entry"].clone();
    repo.refuses(&format!("redact {record} -m undo"), "would bring back");
}

#[test]
fn a_redacted_number_is_not_given_out_again() {
    let (_, work) = team();
    work.fact(crate::mint::MINT).ok().says("B-1");
    work.fact("redact B-1 -m private").ok();
    work.fact(crate::mint::MINT).ok().says("B-2");
}

#[test]
fn a_job_runs_only_the_commands_that_it_names_and_approves_none_for_later() {
    let (origin, work) = team();
    work.fact("add safe --source external:x --run 'echo ${N:-1}'")
        .ok();
    work.fact("add other --source external:x --run 'touch ran; echo 1'")
        .ok();
    work.fact("sync").ok();
    let job = origin.synced("job", &[]).with_env("N", "2");
    job.fact("refresh --trust 'echo ${N:-1}' --trust 'touch ran'")
        .exits(1)
        .says("safe = 2")
        .says("not approved");
    assert!(!job.path.join("ran").exists());
    job.refuses("refresh safe", "not approved");
}

#[test]
fn a_secret_is_refused_when_it_is_typed_as_a_claim_about_its_key() {
    let repo = Repo::with(&[("c.json", r#"{"password": "hunter22x"}"#)]);
    let flags = "--source c.json --key password --method read";
    repo.refuses(&format!("add k hunter22x {flags}"), "suggests a secret");
    repo.fact(&format!("add k rotated {flags}")).ok();
}

#[test]
fn a_remote_that_refuses_a_redaction_is_told_what_to_allow() {
    let (origin, work) = team();
    origin.script("hooks/update", r#"git merge-base --is-ancestor "$2" "$3""#);
    work.fact("redact rate -m leaked").ok();
    work.fact("sync").exits(2).says("forced push");
}
