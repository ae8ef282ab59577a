//! Whether a script, or a hook manager's settings, run our hook so that it can stop a push.

use crate::select::{Document, Selector};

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

/// `stops_on_error` is for a script that is run with `sh -e`.
pub fn in_script(text: &str, mut stops_on_error: bool) -> Listing {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    let mut has_exited = false;
    let call = loop {
        let Some(line) = lines.next() else {
            return Listing::Absent;
        };
        if is_call(line) && !line.trim_start().starts_with('#') {
            break line.split(" #").next().unwrap_or(line).trim();
        }
        let mut words = line.split_whitespace();
        stops_on_error |= (line.starts_with("#!") || words.clone().next() == Some("set"))
            && words.any(|word| word == "errexit" || word.starts_with('-') && word.contains('e'));
        has_exited |= line.trim_end() == "exit" || line.starts_with("exit 0");
    };
    let next = lines.map(str::trim).find(|line| !line.starts_with('#'));
    let is_bare = call.starts_with("git") && !call.contains(['|', ';', '&']);
    let keeps_status = |next: &str| {
        next.contains("$?") || ["exit", "fi", "else", "}", "done", ";;"].contains(&next)
    };
    if has_exited {
        Listing::Broken("the script exits before it")
    } else if ["|| true", "|| :", "|| exit 0", " &"]
        .iter()
        .any(|end| call.ends_with(end))
        || is_bare && !stops_on_error && !next.is_none_or(keeps_status)
    {
        Listing::Broken("the script goes on when it fails; end its line with `|| exit`")
    } else {
        Listing::Working
    }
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

pub fn in_lefthook(file: &str, text: &str) -> Listing {
    let settings = Settings::read(file, text);
    best(settings.tables("run", is_call).into_iter().map(|job| {
        let own_or_shared = |name| settings.get(job, name).or(settings.get("pre-push", name));
        let is_filtered =
            settings.get(job, "glob").is_some() || settings.list(&format!("{job}.glob")).is_some();
        let run = settings.get(job, "run").unwrap_or_default();
        if !job.starts_with("pre-push.") {
            Some("it is not under pre-push")
        } else if own_or_shared("skip") == Some("true") {
            Some("it is skipped")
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
        ] {
            let script = script.replace("CALL", "git fact hook pre-push \"$@\"");
            assert_eq!(
                in_script(&script, false) == Listing::Working,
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
            ("  commands:", "  skip: true\n  commands:"),
        ];
        let pre_commit = [
            ("[pre-push]", "[pre-commit]"),
            ("hook pre-push", "verify"),
            ("always_run: true", ""),
            ("pass_filenames: false", ""),
        ];
        for (manager, file, changes) in [
            (Manager::Lefthook, "lefthook.yml", &lefthook[..]),
            (Manager::PreCommit, ".pre-commit-config.yaml", &pre_commit),
        ] {
            let lines = manager.lines(file);
            assert_eq!(
                manager.listing(file, &lines.replace('\n', "\r\n")),
                Listing::Working
            );
            for (right, wrong) in changes {
                let listing = manager.listing(file, &lines.replace(right, wrong));
                assert!(
                    matches!(listing, Listing::Broken(_)),
                    "{right}: {listing:?}"
                );
            }
        }
    }
}
