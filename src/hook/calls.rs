//! Whether a script, or a hook manager's settings, run our hook so that it can stop a push.

use std::path::Path;

use crate::select::{Document, Selector};
use crate::text::Text;

const CALL: &str = "fact hook pre-push";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Listing {
    Absent,
    Working,
    /// It is there, and this is why it would let a push through.
    Broken(&'static str),
}

pub fn is_call(command: &str) -> bool {
    command.contains(CALL)
}

/// For a script that git starts itself.
pub fn in_hook(text: &str, stops_on_error: bool) -> Listing {
    let shebang = text.split('\n').next().filter(|it| it.starts_with("#!"));
    match in_script(text, stops_on_error) {
        Listing::Working if cfg!(unix) && shebang.is_some_and(|it| it.ends_with('\r')) => {
            Listing::Broken("its lines end in CRLF, so git cannot start it")
        }
        listing => listing,
    }
}

/// `stops_on_error` is for a script that is run with `sh -e`.
pub fn in_script(text: &str, stops_on_error: bool) -> Listing {
    let is_code = |line: &&str| {
        let line = line.trim();
        !line.is_empty() && (!line.starts_with('#') || line.starts_with("#!"))
    };
    let lines = text.lines().filter(is_code);
    let lines = Vec::from_iter(lines.map(|line| line.split(" #").next().unwrap_or(line)));
    let is_printed = |line: &str| {
        matches!(line.split_whitespace().next(), Some("echo" | "printf")) && !line.contains('|')
    };
    let Some(at) = lines.iter().position(|it| is_call(it) && !is_printed(it)) else {
        return Listing::Absent;
    };
    let (earlier, call, next) = (&lines[..at], lines[at].trim(), lines.get(at + 1));
    let (before, after) = call.split_once(CALL).unwrap_or_default();
    let is_set = |flag: &dyn Fn(&str) -> bool| {
        let options = (earlier.iter()).filter(|it| it.starts_with("#!") || it.starts_with("set "));
        options.flat_map(|it| it.split_whitespace()).any(flag)
    };
    let stops_on_error = stops_on_error
        || is_set(&|word| word == "errexit" || word.starts_with('-') && word.contains('e'));
    let keeps_status = |next: &&str| {
        next.contains("$?") || ["exit", "fi", "else", "}", "done", ";;"].contains(&next.trim())
    };
    let is_bare = call.starts_with("git") && !call.contains(['|', ';', '&']);
    let goes_on = match after.rsplit_once("||") {
        Some((_, otherwise)) => {
            // Anything else may be a function that exits, or keep the status for later.
            let first = otherwise.split_whitespace().next();
            let succeeds = matches!(first, Some("true" | ":" | "echo" | "printf"));
            otherwise.trim() == "exit 0" || succeeds && !otherwise.contains("exit")
        }
        None if after.contains('|') => !is_set(&|word| word == "pipefail"),
        None => {
            after.ends_with(" &") || is_bare && !stops_on_error && !next.is_none_or(keeps_status)
        }
    };
    let is_fed = before.replace("||", "").contains('|') || after.contains('<');
    Listing::Broken(if earlier.iter().any(|line| ends_script(line)) {
        "the script exits before it"
    } else if call.starts_with('\u{feff}') {
        "a byte order mark stands before it"
    } else if after.replace(' ', "").contains("</dev/null") || !is_fed && takes_input(earlier) {
        "it is not told what is pushed; put it before any command that reads standard input"
    } else if goes_on {
        "the script goes on when it fails; end its line with `|| exit`"
    } else {
        return Listing::Working;
    })
}

/// A line that is indented is taken to be under a condition.
fn ends_script(line: &str) -> bool {
    let replaces_shell = |rest: &str| {
        !rest
            .trim_start_matches(char::is_numeric)
            .starts_with(['<', '>'])
    };
    line.trim_end() == "exit"
        || line.starts_with("exit ")
        || line.strip_prefix("exec ").is_some_and(replaces_shell)
}

/// Whether one of `lines` uses up the list of refs, which git gives a hook only once.
fn takes_input(lines: &[&str]) -> bool {
    let loops_over_a_file = lines.iter().any(|line| line.contains("done <"));
    lines.iter().any(|line| {
        let words = Vec::from_iter(line.split_whitespace());
        let reads = match words[..] {
            ["while" | "read", ..] => words.contains(&"read") && !loops_over_a_file,
            ["cat", first, ..] => first.starts_with('>'),
            _ => line.contains("$(cat)") || line.contains("lfs pre-push"),
        };
        reads && !line.replace("||", "").contains(['|', '<']) || line.trim().starts_with("exec <")
    })
}

/// A file of settings as the key and value of each scalar.
struct Settings(Vec<(String, String)>);

impl Settings {
    fn read(file: &str, text: &str) -> Self {
        let literals = Document::new(file, text).literals().unwrap_or_default();
        let keyed = literals
            .into_iter()
            .filter_map(|literal| match literal.selector {
                Selector::Key(key) => Some((key.into(), literal.value)),
                _ => None,
            });
        Self(keyed.collect())
    }

    /// Whether there is anything at `table.name`, or under it.
    fn has(&self, table: &str, name: &str) -> bool {
        let key = format!("{table}.{name}");
        let mut rests = self.0.iter().filter_map(|(it, _)| it.strip_prefix(&key));
        rests.any(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    fn get(&self, table: &str, name: &str) -> Option<&str> {
        let key = format!("{table}.{name}");
        let found = self.0.iter().find(|(other, _)| *other == key);
        found.map(|(_, value)| value.as_str())
    }

    fn list(&self, key: &str) -> Option<Vec<&str>> {
        let start = format!("{key}[");
        let items = self.0.iter().filter(|(other, _)| other.starts_with(&start));
        Some(Vec::from_iter(items.map(|(_, value)| value.as_str()))).filter(|it| !it.is_empty())
    }

    /// The tables that have a `name` which `accepts` takes.
    fn tables(&self, name: &str, accepts: fn(&str) -> bool) -> Vec<&str> {
        let accepted = self.0.iter().filter(|(_, value)| accepts(value));
        accepted
            .filter_map(|(key, _)| key.strip_suffix(name)?.strip_suffix('.'))
            .collect()
    }
}

/// One entry that works is enough.
fn best(faults: impl Iterator<Item = Option<&'static str>>) -> Listing {
    faults.min().map_or(Listing::Absent, |fault| {
        fault.map_or(Listing::Working, Listing::Broken)
    })
}

/// `root` is the work tree's, where a developer's own file overrides the project's.
pub fn in_lefthook(root: &Path, file: &str, text: &str) -> Listing {
    let mut settings = Settings::read(file, text);
    let local = file.replace("lefthook.", "lefthook-local.");
    if let Ok(bytes) = std::fs::read(root.join(&local)) {
        let mut overrides = Settings::read(&local, &Text::decode(&bytes).text).0;
        // Its jobs are numbered apart.
        overrides.retain(|(key, _)| !key.contains(".jobs["));
        settings.0.splice(..0, overrides);
    }
    best(settings.tables("run", is_call).into_iter().map(|job| {
        let own_or_shared = |name| settings.get(job, name).or(settings.get("pre-push", name));
        let has = |name| settings.has(job, name) || settings.has("pre-push", name);
        // `merge` and `rebase` are the only conditions that name no branch and run no command.
        let conditions = [job, "pre-push"].map(|it| settings.list(&format!("{it}.skip")));
        let mut conditions = conditions.into_iter().flatten().flatten();
        let is_filtered = ["glob", "root", "exclude", "file_types"]
            .into_iter()
            .any(has);
        let run = settings.get(job, "run").unwrap_or_default();
        let echoed = own_or_shared("files").and_then(|it| it.strip_prefix("echo "));
        if !job.starts_with("pre-push.") {
            Some("it is not under pre-push")
        } else if own_or_shared("skip") == Some("true") {
            Some("it is skipped")
        } else if has("only") || conditions.any(|it| !it.starts_with("merge") && it != "rebase") {
            Some("its `only` or `skip` leaves some pushes out")
        } else if echoed.is_some_and(|file| !root.join(file.trim_matches(['"', '\''])).is_file()) {
            Some("lefthook skips it, since the file that `files` names is not there")
        } else if settings.get(job, "use_stdin") != Some("true") {
            Some("without `use_stdin: true` it is not told what is pushed")
        } else if own_or_shared("files").is_none() || !run.contains("{files}") || is_filtered {
            Some("lefthook skips it for a push in which it sees no file")
        } else if own_or_shared("files").is_some_and(|files| files.contains("--git-path")) {
            Some("lefthook skips it in a linked worktree and in a submodule")
        } else if let Listing::Broken(why) = in_script(run, false) {
            Some(why)
        } else {
            None
        }
    }))
}

pub fn in_pre_commit(file: &str, text: &str) -> Listing {
    let settings = Settings::read(file, text);
    let mut hooks = settings.tables("entry", is_call);
    hooks.extend(settings.tables("id", |id| matches!(id, "git-fact" | "git-fact-system")));
    best(hooks.into_iter().map(|hook| {
        // A hook of this project's own manifest has the right settings unless they are overridden.
        let repo = hook
            .rsplit_once(".hooks[")
            .and_then(|(repo, _)| settings.get(repo, "repo"));
        let is_local = repo == Some("local");
        let is = |name, wanted| {
            settings
                .get(hook, name)
                .map_or(!is_local, |value| value == wanted)
        };
        let stages = settings.list(&format!("{hook}.stages"));
        let stages = stages.or_else(|| settings.list("default_stages").filter(|_| is_local));
        if !settings.get(hook, "entry").map_or(!is_local, is_call) {
            Some("its entry is another command")
        } else if stages.is_some_and(|all| !all.contains(&"pre-push") && !all.contains(&"push")) {
            Some("pre-push is not among its stages")
        } else if !is("always_run", "true") {
            Some("without `always_run: true` it is skipped for a push that only deletes files")
        } else if !is("pass_filenames", "false") {
            Some("without `pass_filenames: false` it takes a file's name for the remote")
        } else {
            None
        }
    }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hook::Manager;

    #[test]
    fn a_script_works_only_if_a_failure_ends_it() {
        for (script, works) in [
            ("lint\nCALL\n# done\n", true),
            ("CALL || exit\nlint\n", true),
            ("set -eu\nCALL\nlint\n", true),
            ("CALL\nstatus=$?\nlint\nexit $status\n", true),
            ("if ! CALL; then\n  exit 1\nfi\n", true),
            ("CALL\nlint\n", false),
            ("CALL || true\n", false),
            ("exit 0\nCALL\n", false),
            ("# CALL\n", false),
            ("echo 'run CALL'\n", false),
            ("exec lint\nCALL\n", false),
            ("exec 1>&2\nCALL\n", true),
            ("CALL || echo failed\n", false),
            ("CALL || { echo failed; exit 1; }\n", true),
            ("CALL | tee log\n", false),
            ("set -eo pipefail\nCALL | tee log\n", true),
            ("CALL </dev/null\n", false),
            ("git lfs pre-push \"$@\"\nCALL\n", false),
            ("while read -r a b; do\n  lint\ndone\nCALL\n", false),
            ("while read -r a; do\n  lint\ndone < list\nCALL\n", true),
            ("refs=$(cat)\nCALL\n", false),
            ("refs=$(cat)\necho \"$refs\" | CALL\n", true),
            ("#!/bin/sh\r\nCALL\r\n", cfg!(windows)),
            (include_str!("../../.githooks/pre-push"), true),
        ] {
            let script = script.replace("CALL", "git fact hook pre-push \"$@\"");
            assert_eq!(
                in_hook(&script, false) == Listing::Working,
                works,
                "{script}"
            );
        }
    }

    #[test]
    fn each_setting_that_lets_a_push_through_is_seen() {
        let lefthook = [
            ("use_stdin: true", "use_stdin: false"),
            ("pre-push:", "pre-commit:"),
            ("echo lefthook.yml", "git rev-parse --git-path HEAD"),
            (" # {files}", ""),
            ("echo lefthook.yml", "echo gone.yml"),
            ("      use_", "      root: web/\n      use_"),
            ("      use_", "      only:\n        - ref: main\n      use_"),
            ("      use_", "      skip:\n        - ref: main\n      use_"),
            ("  commands:", "  skip: true\n  commands:"),
        ];
        let pre_commit = [
            ("[pre-push]", "[pre-commit]"),
            ("hook pre-push", "verify"),
            ("always_run: true", ""),
            ("pass_filenames: false", ""),
        ];
        let root = tempfile::tempdir().unwrap();
        for (manager, file, changes) in [
            (Manager::Lefthook, "lefthook.toml", &[][..]),
            (Manager::Lefthook, "lefthook.json", &[]),
            (Manager::Lefthook, "lefthook.yml", &lefthook),
            (Manager::PreCommit, ".pre-commit-config.yaml", &pre_commit),
        ] {
            let (lines, root) = (manager.lines(file), root.path());
            std::fs::write(root.join(file), "").unwrap();
            assert_eq!(
                manager.listing(root, file, &lines.replace('\n', "\r\n")),
                Listing::Working
            );
            for (right, wrong) in changes {
                let listing = manager.listing(root, file, &lines.replace(right, wrong));
                assert!(
                    matches!(listing, Listing::Broken(_)),
                    "{right}: {listing:?}"
                );
            }
        }
    }
}
