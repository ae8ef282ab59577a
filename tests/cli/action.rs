//! The GitHub action's scripts and the recipes of docs/ci.md, run as CI runs them: in a depth-1 clone
//! with no git identity. A stand-in for `gh` records what would be posted.

#![cfg(unix)]

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde_json::{Value, json};

use crate::support::{Ran, Repo, World, config, span};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Answers a listing with comments.json, and logs any other call with the file that it would send.
const GH: &str = r#"#!/bin/sh
[ ! -e "$HOME/read-only" ] || exit 1
for last; do :; done
case "$*" in
*--paginate*) jq -r "$last" "$HOME/comments.json" ;;
*) { echo "$*"; cat "${last#body=@}"; } >>"$HOME/posted" ;;
esac
"#;

/// A forge that holds the priced repository, and its author's clone.
struct Forge {
    origin: Repo,
    author: Repo,
}

impl Forge {
    fn new() -> Self {
        let world = World::new();
        let (origin, author) = (
            world.init("origin.git", &["--bare"]),
            world.init("work", &[]).price(),
        );
        author.git(&["remote", "add", "origin", &origin.url()]);
        author.commit(&[("later", "so that the clone is cut short")]);
        let forge = Self { origin, author };
        forge.publish();
        forge
    }

    fn publish(&self) {
        self.author.git(&["push", "-q", "origin", "HEAD"]);
        self.author.fact("sync").ok();
    }

    /// Makes the merge commit of a pull request, as GitHub does, and gives its event.
    fn pull_request(&self, from: &Repo, branch: &str) -> Value {
        let (author, base) = (&self.author, self.author.git(&["rev-parse", "main"]));
        author.git(&["fetch", "-q", &from.url(), branch]);
        let head = author.git(&["rev-parse", "FETCH_HEAD"]);
        author.sh(&format!("git switch -qd main; git merge -q --no-ff {head}; git push -qf origin HEAD:refs/pull/7/merge")).ok();
        let id = if from.path == author.path { 1 } else { 2 };
        json!({
            "repository": {"id": 1, "default_branch": "main"},
            "pull_request": {"number": 7, "base": {"sha": base}, "head": {"sha": head, "repo": {"id": id, "clone_url": from.url()}}},
        })
    }

    /// A runner with `reference` checked out the way actions/checkout does it.
    fn runner(&self, name: &str, reference: &str, event: &Value) -> Repo {
        let home = self.origin.world.home();
        home.sh("rm -rf runner").ok();
        let home = home.at("runner");
        for (file, text) in [
            ("event.json", &*event.to_string()),
            ("bin/gh", GH),
            ("comments.json", "[]"),
            ("posted", ""),
        ] {
            home.write(file, text);
        }
        let url = self.origin.url();
        home.sh(&format!(
            "chmod +x bin/gh; git init -q ci; cd ci; git config user.useConfigOnly true; git remote add origin {url}
             git fetch -q --no-tags --depth=1 origin {reference}; git checkout -q --detach FETCH_HEAD"
        )).ok();
        let (folder, ci) = (home.path.display(), home.at("ci"));
        [
            ("HOME", &*folder.to_string()),
            ("RUNNER_TEMP", &folder.to_string()),
            ("GITHUB_EVENT_NAME", name),
            ("GITHUB_EVENT_PATH", &format!("{folder}/event.json")),
            ("GITHUB_STEP_SUMMARY", &format!("{folder}/summary")),
            ("GITHUB_OUTPUT", &format!("{folder}/output")),
            ("GITHUB_REF", reference),
            ("GITHUB_SHA", &ci.git(&["rev-parse", "HEAD"])),
            ("GITHUB_REPOSITORY", "a/b"),
            ("INPUT_BASE", ""),
            ("INPUT_STRICT", "false"),
            ("INPUT_COMMENT", "true"),
            ("INPUT_VERIFY", "true"),
        ]
        .iter()
        .fold(ci.clone(), |ci, (name, value)| ci.with_env(name, value))
    }

    fn push(&self, branch: &str) -> Repo {
        self.runner(
            "push",
            &format!("refs/heads/{branch}"),
            &json!({"repository": {"id": 1, "default_branch": "main"}}),
        )
    }
}

fn step(ci: &Repo, script: &str) -> Ran {
    ci.run(
        "bash",
        &["-ec", &format!("PATH=$HOME/bin:$PATH\n{script}")],
        "",
    )
}

fn action(ci: &Repo) -> Ran {
    step(ci, &format!("bash '{ROOT}/action/verify.sh'"))
}

/// The code blocks of docs/ci.md that hold `words`.
fn recipes(words: &str) -> Vec<String> {
    let (mut blocks, mut text) = (Vec::new(), String::new());
    for event in Parser::new(include_str!("../../docs/ci.md")) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => text.clear(),
            Event::Text(more) => text += &more,
            Event::End(TagEnd::CodeBlock) if text.contains(words) => blocks.push(text.clone()),
            _ => {}
        }
    }
    assert!(!blocks.is_empty(), "no recipe holds {words}");
    blocks
}

/// The script at `key` of the YAML recipe that holds `words`.
fn script(words: &str, key: &str) -> String {
    let yaml = &recipes(words)[0];
    match git_fact::select::Document::new("recipe.yml", yaml)
        .key_item(key)
        .unwrap()
    {
        git_fact::select::KeyItem::Text(script) => script,
        git_fact::select::KeyItem::List(scripts) => scripts.join("\n"),
    }
}

fn cheaper(repo: &Repo) {
    repo.branch("cheaper");
    repo.commit(&[("config.json", &config("0.01", "a"))]);
}

#[test]
fn a_pull_request_fails_until_it_is_mended_and_keeps_one_comment() {
    let forge = Forge::new();
    cheaper(&forge.author);
    let ci = forge.runner(
        "pull_request",
        "refs/pull/7/merge",
        &forge.pull_request(&forge.author, "cheaper"),
    );
    action(&ci)
        .exits(1)
        .says("::error file=config.json,line=2,");
    let summary = ci.read("../summary");
    assert!(summary.contains("`0.04` → `0.01`"), "{summary}");
    assert_eq!(
        ci.read(ci.read("../output").trim().strip_prefix("report=").unwrap()),
        summary
    );
    let posted = ci.read("../posted");
    assert!(
        posted.contains("POST repos/a/b/issues/7/comments") && posted.ends_with(&summary),
        "{posted}"
    );
    assert_eq!(ci.git(&["status", "--porcelain"]), "");

    forge.author.switch("cheaper");
    forge.author.fact("refresh").ok();
    forge.author.commit(&[]);
    forge.publish();
    let ci = forge.runner(
        "pull_request",
        "refs/pull/7/merge",
        &forge.pull_request(&forge.author, "cheaper"),
    );
    let comments = json!([{"id": 4, "user": {"type": "User"}, "body": summary}, {"id": 5, "user": {"type": "Bot"}, "body": summary}]);
    ci.write("../comments.json", comments.to_string());
    action(&ci)
        .ok()
        .never_says("::error")
        .never_says("::warning");
    let posted = ci.read("../posted");
    assert!(
        posted.contains("PATCH repos/a/b/issues/comments/5") && posted.contains("✅"),
        "{posted}"
    );
}

#[test]
fn a_pull_request_is_not_blamed_for_what_main_did_meanwhile() {
    let forge = Forge::new();
    let old = forge.author.git(&["rev-parse", "main"]);
    forge.author.branch("typo");
    forge.author.commit(&[("notes.md", "Fixed.\n")]);
    forge.author.switch("main");
    forge
        .author
        .commit(&[("config.json", &config("0.01", "a"))]);
    forge.publish();
    let mut event = forge.pull_request(&forge.author, "typo");
    event["pull_request"]["base"]["sha"] = old.into();
    let ci = forge.runner("pull_request", "refs/pull/7/merge", &event);
    action(&ci).ok().says("::notice file=config.json");
    assert_eq!(ci.read("../posted"), "");
    action(&ci.with_env("INPUT_BASE", "none")).exits(1);
}

#[test]
fn a_forks_attestation_counts_and_its_retirement_does_not() {
    for (command, code, words) in [
        ("refresh", 0, "Test, in a fork"),
        ("retire rate -m waived", 1, "❌"),
    ] {
        let forge = Forge::new();
        let fork = forge.origin.world.clone_of(&forge.origin, "fork", &[]);
        fork.fact("sync --no-push").ok();
        cheaper(&fork);
        fork.fact(command).ok();
        fork.commit(&[]);
        let ledger = forge.origin.ledger();
        let ci = forge.runner(
            "pull_request",
            "refs/pull/7/merge",
            &forge.pull_request(&fork, "cheaper"),
        );
        ci.write("../read-only", "");
        action(&ci)
            .exits(code)
            .says("::warning title=git fact::The comment needs");
        assert!(
            ci.read("../summary").contains(words),
            "{}",
            ci.read("../summary")
        );
        assert_eq!(forge.origin.ledger(), ledger);
        assert_eq!(ci.git(&["for-each-ref", "refs/notes/forks"]), "");
    }
}

#[test]
fn main_is_checked_whole_and_a_branch_or_a_queue_against_it() {
    let forge = Forge::new();
    forge
        .author
        .commit(&[("config.json", &config("0.01", "a"))]);
    forge.author.commit(&[("unrelated", "a")]);
    forge.publish();
    action(&forge.push("main"))
        .exits(1)
        .says("::error file=config.json");

    let queue = json!({"repository": {"id": 1}, "merge_group": {"base_sha": forge.author.git(&["rev-parse", "main"])}});
    // A name that a shell would run, if it were ever pasted into a script.
    let branch = "topic/$(false)";
    forge.author.branch(branch);
    for (page, code) in [("Fine.".to_owned(), 0), (span("rate", "9"), 1)] {
        forge.author.commit(&[("new.md", &page)]);
        forge.publish();
        let quoted = format!("'{branch}'");
        action(&forge.push(&quoted)).exits(code);
        action(&forge.runner("merge_group", &quoted, &queue)).exits(code);
    }
}

#[test]
fn a_job_that_cannot_check_is_never_green() {
    let forge = Forge::new();
    let ci = forge.push("main");
    action(&ci.with_env("INPUT_STRICT", "yes"))
        .exits(2)
        .says("true or false");
    action(&ci.with_env("GITHUB_EVENT_NAME", "pull_request_target"))
        .exits(2)
        .says("would not be checked");
    action(&ci.with_env("INPUT_BASE", "$(touch ran)"))
        .exits(2)
        .says("could not be checked");
    assert!(!ci.path.join("ran").exists());
    assert!(ci.read("../summary").contains("could not check"));
    ci.git(&["remote", "set-url", "origin", "../gone"]);
    action(&ci).exits(2);
    action(&ci.with_env("INPUT_VERIFY", "false")).exits(2);
}

#[test]
fn a_cached_binary_is_put_on_the_path_without_a_build() {
    let ci = Forge::new()
        .push("main")
        .with_env("GITHUB_PATH", "/dev/stdout");
    let install = format!("bash '{ROOT}/action/install.sh'");
    step(&ci, &format!("{install} key; {install} key")).ok();
    let keys = ci.read("../output");
    assert!(
        keys.starts_with("key=image-") && keys.lines().next() == keys.lines().nth(1),
        "{keys}"
    );
    let cache = "mkdir -p ../git-fact/bin; ln -s \"$(command -v git-fact)\" ../git-fact/bin/";
    step(&ci, &format!("{cache}; {install} build"))
        .ok()
        .says("runner/git-fact/bin\n");
}

#[test]
fn the_gitlab_recipe_reports_and_fails() {
    let forge = Forge::new();
    let base = forge.author.git(&["rev-parse", "main"]);
    cheaper(&forge.author);
    forge.publish();
    let script = script("codequality", "facts.script");
    step(&forge.push("main"), &script).ok();
    let ci = forge
        .push("cheaper")
        .with_env("CI_MERGE_REQUEST_DIFF_BASE_SHA", &base);
    step(&ci, &script).exits(1).says("1 introduced");
    assert!(ci.read("gl-code-quality-report.json").contains("FACT-002"));
}

#[test]
fn the_scheduled_recipe_opens_a_pull_request_with_the_mended_documents() {
    let forge = Forge::new();
    forge
        .author
        .commit(&[("config.json", &config("0.01", "a"))]);
    forge.publish();
    let ci = forge.push("main");
    ci.git(&["fetch", "-q", "--unshallow"]);
    action(&ci.with_env("INPUT_VERIFY", "false")).ok();
    for at in 2..=4 {
        step(
            &ci,
            &script("cron", &format!("jobs.refresh.steps[{at}].run")),
        )
        .ok();
    }
    assert!(
        forge
            .origin
            .git(&["show", "refresh-facts:README.md"])
            .contains(&span("rate", "0.01"))
    );
    assert!(
        ci.read("../posted").starts_with("pr create"),
        "{}",
        ci.read("../posted")
    );
    forge.origin.fact("verify --rev refresh-facts").ok();
}

#[test]
fn the_jq_bot_needs_only_git() {
    let forge = Forge::new();
    forge
        .author
        .fact("add old --source config.json --key a")
        .ok();
    forge.author.fact("retire old -m unused").ok();
    forge
        .author
        .fact("add odd '<b>' --source config.json --method read")
        .ok();
    forge
        .author
        .fact("add untouched yes --source later --method read")
        .ok();
    // The base's blob has no note of its own.
    forge
        .author
        .commit(&[("config.json", &config("0.04", "b"))]);
    forge.publish();
    let base = forge.author.git(&["rev-parse", "main"]);
    cheaper(&forge.author);
    forge.publish();
    let bot = &recipes("jq -rs")[0];
    assert!(!bot.contains("git fact"));
    assert_eq!(
        forge
            .push("cheaper")
            .run("sh", &["-ec", bot, "bot", &base], "")
            .ok()
            .stdout,
        "<p><code>config.json</code> changed. <code>odd</code> = <code>&lt;b&gt;</code> rests on it.</p>\n\
         <p><code>config.json</code> changed. <code>rate</code> = <code>0.04</code> rests on it, quoted in <code>README.md</code>.</p>\n"
    );
}

#[test]
fn actionlint_passes_every_workflow() {
    if !crate::support::has_program("actionlint") {
        return;
    }
    let repo = Repo::new();
    repo.sh(&format!("cp -R '{ROOT}/.github' '{ROOT}/action.yml' ."))
        .ok();
    for (at, workflow) in recipes("runs-on").iter().enumerate() {
        // As a local action, its inputs are checked too.
        repo.write(
            &format!(".github/workflows/recipe{at}.yml"),
            workflow.replace("OWNER/git-fact@main", "./"),
        );
    }
    repo.run("actionlint", &["-verbose"], "")
        .ok()
        .says("recipe2.yml");
}
