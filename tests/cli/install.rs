//! The manual and the completions, tried with the real `man` and shells where they are installed.

use crate::support::{BINARY, Repo, World, has_program};

/// A home in which the program is at `folder`, with only the system's directories after it.
fn installed_in(folder: &str) -> Repo {
    let home = World::new().home();
    let bin = home.path.join(folder);
    std::fs::create_dir_all(&bin).unwrap();
    std::os::unix::fs::symlink(BINARY, bin.join("git-fact")).unwrap();
    home.with_env("PATH", &format!("{}:/usr/bin:/bin", bin.display()))
}

#[test]
fn help_works_once_the_manual_is_installed() {
    for (bin, pages) in [
        (".cargo/bin", ".cargo/share/man/man1"),
        (".pyenv/shims", ".local/share/man/man1"),
    ] {
        let home = installed_in(bin);
        if !has_program("mandb") {
            return;
        }
        home.write(".manpath", "# mine");
        home.sh("git fact man --install").ok().says(pages);
        let settings = home.read(".manpath");
        assert_eq!(settings.lines().next(), Some("# mine"));
        assert_eq!(settings == "# mine", bin.ends_with("bin"), "{settings}");
        home.sh("git fact man --install").ok();
        assert_eq!(home.read(".manpath"), settings);

        home.sh("git fact --help").ok().says("git-fact-verify(1)");
        let page = home.sh("man git-fact-policy-test").ok();
        page.says("git fact policy test").says("--finding");
        home.sh("git init -q work; cd work; git fact doctor")
            .says("finds the man page");
    }
}

#[test]
fn a_prefix_that_cannot_be_written_gives_way_to_the_home() {
    let home = installed_in("opt/bin");
    home.write("opt/share", "in the way");
    home.sh("git fact man --install").says(".local/share/man");
    assert!(
        home.read(".local/share/man/man1/git-fact.1")
            .contains(".TH")
    );
}

#[test]
fn pages_that_man_will_not_find_are_no_success() {
    let home = installed_in("bin").with_env("MANPATH", "/nowhere");
    let ran = home.sh("git fact man --install").exits(1);
    let (_, fix) = ran.stderr.split_once("profile: ").unwrap();
    if has_program("mandb") {
        home.sh(&format!("{fix}git fact --help")).ok();
    }
}

#[test]
fn a_packager_names_the_directory() {
    let home = World::new().home();
    home.fact("man --install --dir out/man1").ok();
    assert_eq!(home.read("out/man1/git-fact.1"), home.fact("man").stdout);
    assert!(home.read("out/man1/git-fact-add.1").contains("Declare"));
    let refused = home.fact("man --install --dir out/man1/git-fact.1");
    refused.exits(2).says("cannot write to out/man1/git-fact.1");
}

/// What follows the program's name, and the one word that it completes to.
const TYPED: [(&str, &str); 5] = [
    ("ver", "verify"),
    ("verify --stag", "--staged"),
    ("verify --format sa", "sarif"),
    ("policy show --bu", "--built-in"),
    ("hook pre", "pre-push"),
];

/// `script` is run by `shell`, and prints the completions of `$LINE`.
fn completes(shell: &str, script: &str) {
    let home = World::new().home();
    for program in ["git fact", "git -C . fact", "git-fact"] {
        for (typed, word) in TYPED {
            let line = format!("{program} {typed}");
            let ran = home.with_env("LINE", &line).run(shell, &["-c", script], "");
            assert_eq!(ran.text().trim(), word, "{line}");
        }
    }
}

#[test]
fn bash_completes_both_spellings() {
    // Git installs this on Debian and Ubuntu, and so in CI.
    if std::path::Path::new("/usr/share/bash-completion/completions/git").exists() {
        let script = r#"
            . /usr/share/bash-completion/completions/git
            eval "$(git fact completions bash)"
            COMP_WORDS=($LINE); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            function=$(complete -p "${COMP_WORDS[0]}" | sed 's/.*-F \([^ ]*\).*/\1/')
            $function "${COMP_WORDS[0]}" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
            echo "${COMPREPLY[@]}""#;
        completes("bash", script);
    }
}

#[test]
fn fish_completes_both_spellings() {
    if has_program("fish") {
        let script = "git fact completions fish | source; complete -C $LINE | cut -f1";
        completes("fish", script);
    }
}

#[test]
fn zsh_gets_the_function_that_its_git_completion_calls() {
    if has_program("zsh") {
        let script = r#"autoload compinit; compinit -u -D
            eval "$(git fact completions zsh)"; print $_comps[git-fact] $+functions[_git-fact]"#;
        let ran = World::new().home().run("zsh", &["-fc", script], "").ok();
        assert_eq!(ran.text(), "_git-fact 1\n");
    }
}
