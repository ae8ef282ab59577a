//! What an agent must ask the user about.

use serde_json::json;

use crate::guard::{answer, shell};
use crate::support::Repo;

#[test]
fn each_way_to_weaken_a_guard_is_left_to_the_user() {
    let repo = Repo::priced();
    repo.write(
        "new.jsonl",
        r#"{"id":"a","source":"config.json","key":"a"}"#,
    );
    repo.write(
        "old.jsonl",
        r#"{"id":"rate","source":"config.json","key":"a"}"#,
    );
    for line in [
        "cd x && A='b c' git -C . fact retire rate -m 'git log says so'",
        "/bin/git-fact redact rate -m x",
        "git fact cite rate README.md --confirm",
        "git fact cite --remove rate README.md",
        "git fact edit rate --ttl=100y",
        "git fact edit rate -k a",
        "git fact import old.jsonl",
        "cp old.jsonl new.jsonl; git fact import new.jsonl",
        "git fact restore rate --everywhere -m x",
        "git fact policy edit",
        "git fact 'retire' rate",
        "git fact retire rate -m 'see git fact add -h for why'",
        "git fact edit rate 0.05",
        "git fact edit rate -m 'a' 0.05 -m 'b'",
        "cat old.jsonl | git fact import",
        "HUSKY=0 git push",
        "SKIP=lint,git-fact git push",
        "rm -rf .claude",
        "git rm .github/hooks/git-fact.json",
        "rm .git/hooks/pre-push",
        "echo {} > .claude/settings.json",
        "sed -i.bak /guard/d .cursor/hooks.json",
        "git update-ref -d refs/notes/facts",
        "echo '*.md -fact' >> .gitattributes",
        "sed -i '3s/$/ <!-- fact-ignore -->/' README.md",
        "git fact init --remove",
        "git push origin main --no-verify",
        "git -c core.hooksPath=/dev/null push",
    ] {
        assert!(shell(&repo, line).starts_with("ask:"), "{line}");
    }
    for line in [
        "git fact refresh",
        "git fact import new.jsonl",
        "git fact edit rate --method 'read it'",
        "git fact retire --help",
        "git fact policy show",
        "git fact edit rate --used-in A.md --all -m \"new page\" 2>&1",
        "git fact edit rate-2 -h",
        "jq . .claude/settings.json > /tmp/a",
        "rm .claude/commands/old.md",
        "git add .claude/settings.json",
        "grep -rn '<!-- fact-ignore' docs",
        "git commit -m 'rm .claude'",
        "git commit -m 'git fact retire rate'",
        "grep -r 'git fact retire ' .",
    ] {
        assert_eq!(shell(&repo, line), "", "{line}");
    }
    let error = repo.fact_with_input("policy set -", "ask finding name a because \"b\"");
    error.exits(2).says("ask call");
}

#[test]
fn an_edit_that_excuses_text_is_left_to_the_user() {
    let repo = Repo::with(&[
        ("é A.md", "Old. <!-- fact-ignore -->\r\n\r\nNew.\r\n"),
        (".gitattributes", "old.md -fact\n"),
    ]);
    for (file, old, new, asks) in [
        ("é A.md", "New.", "New. <!-- fact-ignore -->", true),
        ("é A.md", "new", "<!-- fact-ignore -->\nNew.", true),
        ("é A.md", "Old.", "Older.", false),
        ("é A.md", "New.", "Write `<!-- fact-ignore -->`.", false),
        (".gitattributes", "old.md", "*.md", true),
        (".gitattributes", "old.md", "*.sh text\nold.md", false),
    ] {
        let edit = json!({"file_path": file, "old_string": old, "new_string": new});
        let told = answer(&repo, "Edit", edit);
        assert_eq!(told.contains("ask-before-excuse"), asks, "{new}: {told}");
    }
    let new = json!({"file_path": "docs/.gitattributes", "content": "* -fact"});
    assert!(answer(&repo, "Write", new).starts_with("ask:"));
}

#[test]
fn so_is_one_after_which_the_guard_would_not_run() {
    let repo = Repo::priced();
    repo.fact("init --agent claude codex gemini").ok();
    let claude = repo.read(".claude/settings.json");
    for (file, content, asks) in [
        (".claude/settings.json", "{}", true),
        (
            ".claude/settings.json",
            &claude.replace("Stop", "Later"),
            true,
        ),
        (
            ".claude/settings.json",
            &claude.replacen('{', r#"{"model": "m","#, 1),
            false,
        ),
        (
            ".claude/settings.local.json",
            r#"{"disableAllHooks": true}"#,
            true,
        ),
        (".claude/settings.local.json", "{}", false),
        (".codex/config.toml", "features.hooks = false", true),
        (".gemini/settings.json", "{", true),
        (".cursor/hooks.json", "{}", false),
    ] {
        let write = json!({"file_path": repo.path.join(file), "content": content});
        let told = answer(&repo, "Write", write);
        assert_eq!(told.starts_with("ask:"), asks, "{file} {content}: {told}");
    }
    let patch = "*** Begin Patch\n*** Delete File: .codex/hooks.json\n*** End Patch";
    assert!(answer(&repo, "apply_patch", json!({"command": patch})).starts_with("ask:"));
}
