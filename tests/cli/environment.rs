//! The tool agrees with git about its settings, its objects, its refs and the work tree.

use crate::repositories::has_reftable;
use crate::support::{Repo, World, config, span};

fn stale() -> Repo {
    let repo = Repo::priced();
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    repo
}

#[test]
fn settings_on_gits_command_line_count() {
    let repo = Repo::priced();
    let add = "fact add z 1 --source external:x --method reported";
    repo.sh(&format!(
        r#"git -c user.name="O'Bot!" -c a.flag -c 'a.x=y.z=' {add}1"#
    ))
    .ok();
    repo.fact("log z").says("O'Bot!");
    repo.write("../more", "[user]\nname = Included\n");
    repo.sh(r#"git -c include.path="$HOME/more" fact edit z 2"#)
        .ok();
    repo.fact("log z").says("Included");
    let numbered = repo
        .with_env("GIT_CONFIG_COUNT", "1")
        .with_env("GIT_CONFIG_KEY_0", "user.name")
        .with_env("GIT_CONFIG_VALUE_0", "Numbered");
    numbered.sh("git -c a.b=c fact edit z 3").ok();
    repo.fact("log z").says("Numbered");
    numbered.sh("git -c user.name=Last fact edit z 4").ok();
    repo.fact("log z").says("Last");
}

#[test]
fn a_repository_that_git_refuses_gives_no_verdict() {
    let repo = stale();
    let foreign = repo.with_env("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1");
    foreign.fact("verify").exits(2).says("safe.directory");
    foreign.sh("git -c safe.directory='*' fact verify").exits(1);
    // A repository cannot vouch for itself.
    repo.git(&["config", "safe.directory", "*"]);
    foreign.fact("verify").exits(2);

    let bare = repo.world.clone_of(&repo, "bare", &["--mirror"]);
    bare.git(&["remote", "remove", "origin"]);
    bare.git(&["config", "--global", "safe.bareRepository", "explicit"]);
    if bare.sh("git log").code != 0 {
        bare.fact("verify").exits(2).says("safe.bareRepository");
    } else {
        crate::support::skip("safe.bareRepository needs git 2.38");
    }

    repo.sh("git config core.repositoryFormatVersion 1; git config extensions.future x")
        .ok();
    repo.fact("verify").exits(2).says("future");
}

#[test]
fn a_pre_receive_hook_sees_the_objects_in_quarantine() {
    for (flags, git_dir) in [
        (&["--bare"][..], "."),
        (&["--initial-branch=other"], ".git"),
    ] {
        let repo = Repo::priced();
        // Git quotes a path with a colon in the list of object directories.
        let server = repo.world.init("sé:rver", flags);
        repo.git(&["remote", "add", "origin", &server.url()]);
        repo.sh("git push -q origin main; git fact sync").ok();
        let server = server.at(git_dir);
        server.write(
            "hooks/pre-receive",
            "#!/bin/sh\nread old new name\nexec git fact verify --rev $new --base $old\n",
        );
        server.sh("chmod +x hooks/pre-receive").ok();
        repo.commit(&[("config.json", &config("0.04", "b"))]);
        repo.sh("git push origin main").ok().says("1 fresh");
        repo.commit(&[("config.json", &config("0.01", "b"))]);
        for limit in ["100", "1"] {
            server.git(&["config", "receive.unpackLimit", limit]);
            repo.sh("git push origin main").exits(1).says("FACT-002");
        }
        assert_eq!(
            server.sh("ls -A objects | grep -v '^..$'").stdout,
            "info\npack\n"
        );
    }
}

#[test]
fn a_write_goes_to_the_object_directory_that_the_environment_names() {
    let repo = Repo::priced();
    repo.sh("mv .git/objects ../old; mkdir .git/objects ../new")
        .ok();
    let moved = repo
        .with_env("GIT_OBJECT_DIRECTORY", "../new")
        .with_env("GIT_ALTERNATE_OBJECT_DIRECTORIES", "../old");
    moved
        .fact("add other --source config.json --key other")
        .ok();
    assert_eq!(moved.statuses(), ["other fresh", "rate fresh"]);
    moved.git(&["fsck"]);
    let quarantined = moved.with_env("GIT_QUARANTINE_PATH", "../new");
    quarantined.refuses("add a --source config.json --key a", "post-receive");
}

#[test]
fn a_git_that_is_too_old_is_named_as_the_cause() {
    let repo = Repo::priced();
    repo.git(&["remote", "add", "origin", "../nowhere"]);
    let old = "#!/bin/sh\n[ $1 = --version ] && echo git version 2.25.1 && exit\nexit 129\n";
    repo.write("../old/git", old);
    repo.sh("chmod +x ../old/git; PATH=$HOME/old:$PATH git-fact sync")
        .exits(2)
        .says("needs git 2.30 or newer, and this is git 2.25");
}

#[test]
fn a_broken_ref_is_never_an_absent_one() {
    let missing = "1".repeat(40);
    let packed = "git pack-refs --all; sed -i.old";
    for damage in [
        ": >.git/refs/notes/facts",
        "echo junk >.git/refs/notes/facts",
        &format!("echo {missing} >.git/refs/notes/facts"),
        "git symbolic-ref refs/notes/facts refs/notes/gone",
        "ln -sf gone .git/refs/notes/facts",
        "mkdir -p .git/refs/notes/remotes/o; : >.git/refs/notes/remotes/o/facts",
        &format!("{packed} 's|.* refs/notes/facts|junk|' .git/packed-refs"),
        &format!("{packed} 's|.\\( refs/notes/facts\\)|z\\1|' .git/packed-refs"),
        &format!("{packed} 's|.* refs/heads/main|junk|' .git/packed-refs"),
        "git pack-refs --all; printf %s \"$(sed 's/cts$//' .git/packed-refs)\" >.git/packed-refs",
        ": >.git/refs/heads/main",
        &format!("echo {missing} >.git/refs/heads/main"),
        "echo junk >.git/HEAD",
        "echo 'ref: refs/gone' >.git/HEAD",
    ] {
        let repo = stale();
        repo.sh(damage).ok();
        for command in ["verify", "verify --worktree", "refresh"] {
            let ran = repo.fact(command);
            assert!(
                ran.code == 2 && ran.stderr.contains("is broken"),
                "{damage}: {ran:#?}"
            );
        }
    }
}

#[test]
fn nor_is_it_in_reftable() {
    let damages = [
        "git symbolic-ref refs/notes/facts refs/notes/gone",
        "id=$(git rev-parse refs/notes/facts); rm -f .git/objects/$(echo $id | sed 's|..|&/|')",
        "for table in .git/reftable/*.ref; do echo junk >$table; done",
        "rm .git/reftable/*.ref",
        ": >.git/reftable/tables.list",
    ];
    for damage in damages.iter().filter(|_| has_reftable()) {
        let repo = World::new()
            .init("work", &["--ref-format=reftable"])
            .price();
        let head = repo.git(&["rev-parse", "HEAD"]);
        repo.sh(damage).ok();
        for command in ["verify", &format!("verify --rev {head}"), "list"] {
            assert_eq!(repo.fact(command).code, 2, "{command} after {damage}");
        }
    }
}

#[test]
fn a_failing_describe_is_not_a_missing_tag() {
    let repo = Repo::priced();
    let add = r#"add release --expr 'latest_tag("v*")'"#;
    repo.refuses(add, "no tag in this history matches");
    repo.git(&["tag", "v1"]);
    repo.commit(&[]);
    let between = repo.git(&["rev-parse", "HEAD"]);
    repo.commit(&[]);
    repo.fact(add).ok();
    repo.write(".git/refs/tags/v2", "");
    repo.fact("verify release").exits(2).says("refs/tags/v2");
    repo.remove(".git/refs/tags/v2");
    repo.remove(&format!(".git/objects/{}/{}", &between[..2], &between[2..]));
    repo.fact("verify release")
        .exits(2)
        .says("could not find the latest tag");
}

#[test]
fn a_document_is_read_and_written_in_its_working_tree_encoding() {
    for (declared, saved_as, word) in [
        ("SHIFT-JIS", "SHIFT-JIS", "表"),
        ("EUC-KR", "EUC-KR", "값"),
        ("CP852", "CP852", "ř"),
        ("IBM037", "IBM037", "é"),
        ("UTF-16LE", "UTF-16LE", "é"),
        ("UTF-16", "UTF-16BE", "\u{feff}é"),
        ("UTF-16LE-BOM", "UTF-16LE", "\u{feff}é"),
        ("UTF-32", "UTF-32LE", "\u{feff}é"),
        ("UTF-32", "UTF-32BE", "\u{feff}é"),
    ] {
        let repo = Repo::priced();
        let encoded = |name: &str, text: &str| {
            let convert = format!("iconv -f UTF-8 -t {saved_as} >{name}");
            repo.run("sh", &["-c", &convert], text).ok();
        };
        let page = |figure: &str| format!("{word} costs {figure} a minute.\r\nMixed ends.\n");
        let rule = format!("page.md text working-tree-encoding={declared}\n");
        repo.write(".gitattributes", rule);
        repo.git(&["config", "core.safecrlf", "true"]);
        encoded("page.md", &page("0.04"));
        repo.fact("cite rate page.md")
            .ok()
            .says(&format!("{} costs", word.trim_start_matches('\u{feff}')));
        repo.write("config.json", config("0.01", "a"));
        repo.fact("verify --worktree").exits(1).says("page.md");
        repo.fact("refresh").ok();
        encoded("../wanted", &page(&span("rate", "0.01")));
        repo.sh("cmp page.md ../wanted").ok();
        repo.fact("add page read --source page.md --method 'read it'")
            .ok();
        repo.sh("git -c core.safecrlf=false add -A; git commit -qm Change")
            .ok();
        assert_eq!(repo.statuses(), ["page fresh", "rate fresh"], "{declared}");
    }
}

#[test]
fn text_that_does_not_fit_its_encoding_is_not_written_and_stops_nothing_else() {
    let repo = Repo::with(&[("sign.json", r#"{"sign": "USD"}"#)]);
    repo.commit(&[
        (".gitattributes", "*.txt working-tree-encoding=SHIFT-JIS\n"),
        ("page.txt", "Pay in USD now.\n"),
    ]);
    repo.write("junk.txt", b"\x93\xff\xff");
    repo.fact("add sign --source sign.json --key sign --used-in page.txt")
        .ok();
    repo.write("sign.json", r#"{"sign": "₹"}"#);
    repo.fact("refresh").says("cannot be written in SHIFT-JIS");
    assert!(repo.read("page.txt").contains("USD"));
}

/// A priced repository in the middle of a merge in which `path` conflicts.
fn conflicted(path: &str, ours: &str, theirs: &str) -> Repo {
    let repo = Repo::priced();
    repo.commit(&[("src/a.txt", "a\n"), ("other.md", "Text.\n")]);
    repo.fact("add code read --source src --method 'read it'")
        .ok();
    repo.branch("side");
    repo.commit(&[(path, theirs)]);
    repo.switch("main");
    repo.commit(&[(path, ours)]);
    repo.sh("git merge side").exits(1);
    repo
}

#[test]
fn an_unmerged_source_or_document_is_neither_checked_nor_written() {
    let page = |word| format!("{word} {}.\n", span("rate", "0.04"));
    for (path, ours, theirs) in [
        ("config.json", config("0.04", "b"), config("0.04", "c")),
        ("README.md", page("Ours"), page("Theirs")),
        ("other.md", page("Ours"), page("Theirs")),
        ("src/a.txt", "b\n".into(), "c\n".into()),
    ] {
        let repo = conflicted(path, &ours, &theirs);
        // With no conflict marker left in it, it is still unmerged.
        repo.write(path, ours);
        for command in ["verify --worktree", "verify --staged", "refresh"] {
            repo.refuses(command, &format!("{path} is unmerged"));
        }
    }
}

#[test]
fn a_conflict_in_a_file_that_no_fact_touches_stops_only_edits_of_it() {
    let repo = conflicted("other.md", "It is 0.04.\n", "Theirs.\n");
    assert!(repo.findings("--worktree").is_empty());
    repo.fact("add other --source config.json --key other").ok();
    repo.refuses("cite rate other.md", "other.md is unmerged");
}

#[test]
fn a_local_override_is_not_seen_recorded_or_overwritten() {
    for flag in ["skip-worktree", "assume-unchanged"] {
        let repo = Repo::priced();
        repo.git(&[
            "update-index",
            &format!("--{flag}"),
            "config.json",
            "README.md",
        ]);
        repo.write("config.json", config("9", "mine"));
        repo.write("README.md", span("rate", "9"));
        assert!(repo.findings("--worktree").is_empty());
        repo.fact("add other --source config.json --key other")
            .ok()
            .says("other = a");
        let undo = format!("git update-index --no-{flag} config.json");
        repo.refuses(
            "add size --source config.json --run 'wc -c <config.json'",
            &undo,
        );
        assert_eq!(repo.statuses(), ["other fresh", "rate fresh"]);

        repo.sh(&undo).ok();
        repo.write("config.json", config("0.01", "a"));
        repo.fact("refresh")
            .says(&format!("README.md is marked {flag}"));
        assert_eq!(repo.read("README.md"), span("rate", "9"));
    }
}

#[test]
fn the_work_tree_takes_in_new_files_that_are_not_ignored() {
    let repo = Repo::priced();
    repo.commit(&[("src/a.js", "a"), (".gitignore", "build/\n*.log.md\n")]);
    repo.fact(r#"add quiet --expr 'count(matches("src/**", "latency")) == 0'"#)
        .ok();
    let wrong = format!("latency {}\n", span("rate", "7"));
    repo.world.init("work/src/nested", &[]);
    for unseen in ["src/build/a.md", "src/a.log.md", "src/nested/a.md"] {
        repo.write(unseen, &wrong);
    }
    assert!(repo.findings("--worktree").is_empty());
    repo.write("src/new/deep/plan.md", &wrong);
    assert_eq!(
        repo.at("src").findings("--worktree"),
        ["FACT-007 rate", "FACT-011 quiet"]
    );
    assert!(repo.findings("--staged").is_empty());
}

#[test]
fn a_write_records_nothing_that_rests_on_a_stray_file() {
    let repo = Repo::priced();
    repo.commit(&[("src/a.js", "a")]);
    repo.write("src/stray.js", "b");
    repo.write("copy.md", span("rate", "0.04"));
    for source in [
        "folder read --source src --method 'read it'",
        "glob read --source 'src/*.js' --method 'read it'",
        r#"files --expr 'count(files("src/*"))'"#,
    ] {
        let ran = repo.fact(&format!("add {source}")).ok();
        ran.says("git does not track: src/stray.js");
    }
    repo.write("config.json", config("0.01", "a"));
    repo.fact("refresh").ok();
    assert_eq!(repo.read("copy.md"), span("rate", "0.01"));
    repo.sh("git log -p refs/notes/facts")
        .says("README.md")
        .never_says("copy.md");
    repo.sh("git clean -qf").ok();
    repo.commit(&[]);
    assert_eq!(repo.report("")["summary"]["fresh"], 4);
    assert_eq!(repo.value("files"), "1");
}

#[test]
fn a_huge_new_file_is_attested_by_its_content() {
    let repo = Repo::priced();
    let file = std::fs::File::create(repo.path.join("dump.md")).unwrap();
    file.set_len(65 << 20).unwrap();
    repo.fact("add dump read --source dump.md --method 'read it'")
        .ok();
    let id = repo.git(&["hash-object", "dump.md"]);
    repo.sh(&format!("git notes --ref=facts show {id}"))
        .says("dump");
}

#[cfg(target_os = "linux")]
#[test]
fn files_whose_names_are_not_utf8_are_read_and_written() {
    let repo = Repo::priced();
    let write = |byte, figure| {
        let text = span("rate", figure);
        repo.sh(&format!(
            r#"mkdir -p d; echo '{text}' >"d/$(printf 'caf\{byte}').md""#
        ))
        .ok();
    };
    write("350", "0.04");
    write("351", "7");
    assert_eq!(repo.findings("--worktree"), ["FACT-007 rate"]);
    repo.commit(&[]);
    for view in ["", "--staged", "--worktree"] {
        repo.fact(&format!("verify {view}"))
            .exits(1)
            .says("caf\u{fffd}E9.md");
    }
    write("351", "0.04");
    repo.write("config.json", config("0.01", "a"));
    repo.fact("refresh").ok();
    repo.fact("add folder read --source d --method 'read it'")
        .ok();
    repo.sh("cat d/*").never_says("0.04");
    repo.commit(&[]);
    assert_eq!(repo.statuses(), ["folder fresh", "rate fresh"]);
    repo.finds(&[]);
}
