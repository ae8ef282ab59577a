//! Measuring commands: pipelines, and what happens to a command when we are killed.

use crate::support::Repo;

fn measure(repo: &Repo, name: &str, command: &str) -> crate::support::Ran {
    let command = shlex::try_quote(command).unwrap();
    repo.fact(&format!("add {name} --source external:x --run {command}"))
}

#[test]
fn a_failure_anywhere_in_a_pipeline_records_nothing() {
    let repo = Repo::with(&[("a", "a\nb\n")]);
    for command in [
        "cat missing | wc -l",
        "cat a | cat missing | wc -l",
        "grep a missing | wc -l",
        "cat missing | grep -c a",
        "cat missing | yes | head -1",
        "(echo 5; sleep 0.2; echo 6; exit 1) | head -1",
        "sh -c 'echo 5; kill -9 $$' | cat",
        "echo \"$(cat missing | wc -l) rows\"",
        "echo $(( $(cat missing | wc -l) + 1 ))",
        "n=$(cat missing|wc -l); echo $n",
        "set -e; { false; echo 1; } | wc -l",
        "for f in a missing; do cat $f; done |\n  wc -l",
        "f() { cat missing | wc -l; }; f",
        "case a in b|a) cat missing | wc -l;; esac",
        "cat <<END >/dev/null\nit's\nEND\ncat missing | wc -l",
        "if true; then cat missing 2>&1 | wc -l; fi # it's",
    ] {
        measure(&repo, "n", command).exits(2).says("` failed (exit");
    }
    assert!(repo.statuses().is_empty());
}

#[test]
fn a_sound_pipeline_gives_what_the_shell_would() {
    let repo = Repo::with(&[("a", "a\nb\n")]);
    let cases = [
        ("yes 7 | head -1", "7"),
        ("seq 1000000 | head -1", "1"),
        ("while echo 1; do sleep 0.1; done | head -1", "1"),
        ("grep z a | wc -l", "0"),
        ("cat a | grep -c z", "0"),
        ("{ cat missing || true; } | wc -l", "0"),
        ("cat a | false || echo 'x | y'", "x | y"),
        (
            "echo \"a|$(echo ')' | cat)\" \\| ${u:-|} $((1|2)) | cat",
            "a|) | | 3",
        ),
        ("echo `echo 1 | cat` | cat", "1"),
        ("cat <<'END' | head -1\na | b\nEND", "a | b"),
        ("case b in (a|b) echo 1 | cat;; *) echo 2; esac | cat", "1"),
        (
            "cat a | while read l; do echo $l | cat; done | tail -1",
            "b",
        ),
        ("{ echo 1 | cat; } | ( cat | cat )", "1"),
        ("sleep 0 & wait; cat | wc -l", "0"),
    ];
    for (at, (command, value)) in cases.iter().enumerate() {
        measure(&repo, &format!("n{at}"), command).ok();
        assert_eq!(repo.value(&format!("n{at}")), *value, "{command}");
    }
}

#[cfg(unix)]
#[test]
fn a_signal_ends_the_command_too() {
    let repo = Repo::with(&[("a", "a")]);
    // Not INT or HUP, which whoever starts the tests in the background may have set to be ignored.
    for signal in ["TERM", "KILL"] {
        // The test reads stderr to its end, so it would wait for a survivor, which would leave the file.
        let command = format!("trap '' TERM; kill -{signal} $TOOL; sleep 20; touch survived");
        let start = r#"TOOL=$$ exec "$0" add n --source a --run "$1""#;
        let mut add = repo.command("sh");
        add.args(["-c", start, env!("CARGO_BIN_EXE_git-fact"), &command]);
        let ended = add.output().unwrap().status;
        assert_eq!(ended.code(), None, "{signal}");
        repo.sh("test ! -e survived").ok();
    }
}

#[test]
fn a_database_that_is_a_file_is_told_from_another_and_is_the_same_in_each_clone() {
    let (origin, work) = crate::team::team();
    work.commit(&[("live.db", "1\n2\n"), ("test.db", "1\n")]);
    let add = r#"add rows --source external:db --run 'grep -c . "$DB"'"#;
    work.with_env("DB", "live.db").fact(add).ok();
    work.sh("git push -q; git-fact sync").ok();
    let clone = origin.synced("clone", &[]);
    for other in ["test.db", "absent.db"] {
        clone
            .with_env("DB", other)
            .refuses("refresh rows --yes", "another database");
    }
    let whole = clone.path.join("live.db");
    clone
        .with_env("DB", whole.to_str().unwrap())
        .fact("refresh rows --yes")
        .ok();
}
