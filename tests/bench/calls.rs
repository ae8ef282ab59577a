//! The calls that run all the time, one commit after the cache was warm.

use serde_json::json;

use crate::race::{Entrant, race};
use crate::workload::Scratch;

/// What the calls are about.
pub struct Subject<'a> {
    pub fact: &'a str,
    pub document: &'a str,
    /// A JSON file with the key `name`.
    pub source: &'a str,
}

/// `change` edits the files for the commit that warms the cache, and then for the one after it.
pub fn after_one_commit(repo: &Scratch, subject: &Subject, change: impl Fn(usize)) {
    let Subject {
        fact,
        document,
        source,
    } = subject;
    let event = |name: &str, event: &str, mut fields: serde_json::Value| {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = "bench".into();
        fields["cwd"] = json!(repo.path);
        repo.write(&format!("../{name}"), &fields.to_string());
    };
    let read = json!({"file_path": repo.path.join(document)});
    let edit =
        json!({"file_path": repo.path.join(source), "old_string": "name", "new_string": "title"});
    event(
        "read",
        "PreToolUse",
        json!({"tool_name": "Read", "tool_input": read}),
    );
    event(
        "edit",
        "PreToolUse",
        json!({"tool_name": "Edit", "tool_input": edit}),
    );
    event("start", "SessionStart", json!({"source": "startup"}));
    event("stop", "Stop", json!({}));
    change(1);
    repo.sh("git commit -qam Earlier; git push -q origin main
         git-fact verify --base HEAD^; git-fact guard < ../start");
    // Cache files are replaced whole, so links keep them as they are now. A small ledger has none.
    repo.sh("mkdir -p .git/fact/cache; cp -al .git/fact/cache ../warm");
    change(2);
    // Git reads a file again if it is as new as the index.
    repo.sh("git commit -qam More; sleep 1; git status");
    repo.sh("echo refs/heads/main $(git rev-parse HEAD) refs/heads/main $(git rev-parse HEAD~) > ../push");
    let ledger = repo.output("git rev-parse refs/notes/facts");
    let rewind = || {
        repo.sh(&format!(
            "git update-ref refs/notes/facts {ledger}; rm -r .git/fact/cache; cp -al ../warm .git/fact/cache"
        ))
    };
    let call = |line: &str| Entrant::new(repo, &format!("git-fact {line}")).after(rewind);
    let entrants = [
        ("`get`", call(&format!("get {fact}"))),
        ("The guard's Read", call("guard").fed("../read")),
        ("The guard's Edit", call("guard").fed("../edit")),
        ("`verify`", call("verify")),
        ("`verify --base HEAD^`", call("verify --base HEAD^")),
        (
            "The pre-push hook",
            call("hook pre-push origin url").fed("../push"),
        ),
        ("`git status`", Entrant::new(repo, "git status --porcelain")),
        (
            "`add`",
            call(&format!("add new --source {source} --key name")),
        ),
        ("`refresh NAME`", call(&format!("refresh {fact} --yes"))),
        ("`status`", call("status")),
        ("An agent's stop hook", call("guard").fed("../stop")),
    ];
    race(
        Entrant::new(repo, "git rev-parse HEAD"),
        entrants.map(|(case, it)| (case.to_owned(), it)).into(),
    );
}
