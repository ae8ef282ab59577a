//! The layers of docs/architecture.md, read off the source.

use std::path::Path;

/// Each module may use only those after it.
const MODULES: &str = "cli lsp doctor hook agent report sync query record verify drift workspace ledger repo \
                       expr marker select policy filetype glob path parallel progress diff digest number \
                       error command text";

/// Each source file's path below `src`, and its code without comments or tests.
fn sources(folder: &Path) -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let mut found = Vec::new();
    for entry in std::fs::read_dir(root.join(folder)).unwrap() {
        let path = folder.join(entry.unwrap().file_name());
        if path.file_stem().is_some_and(|stem| stem == "tests") {
            continue;
        } else if root.join(&path).is_dir() {
            found.extend(sources(&path));
        } else if path.extension().is_some_and(|ending| ending == "rs") {
            let text = std::fs::read_to_string(root.join(&path)).unwrap();
            let code = text.lines().take_while(|line| *line != "mod tests {");
            let code = code.filter(|line| !line.trim_start().starts_with("//"));
            found.push((path.to_string_lossy().into_owned(), code.collect()));
        }
    }
    found
}

fn module(path: &str) -> &str {
    path.split(['/', '\\', '.']).next().unwrap()
}

#[test]
fn each_module_uses_only_those_below_it() {
    let place = |name: &str| MODULES.split(' ').position(|known| known == name);
    let uses = regex::Regex::new(r"\bcrate::(\{[^}]*|\w+)").unwrap();
    for (path, code) in sources(Path::new("")) {
        if matches!(module(&path), "lib" | "main") {
            continue;
        }
        let own = place(module(&path)).unwrap_or_else(|| panic!("{path} is in no layer"));
        for used in uses.captures_iter(&code) {
            for name in used[1].split(['{', ',', ' ', ':']) {
                assert!(
                    place(name).is_none_or(|other| other >= own),
                    "{path} uses {name}"
                );
            }
        }
    }
}

#[test]
fn only_repo_calls_git_and_only_the_command_line_prints_or_exits() {
    for (owners, pattern) in [
        (&["repo"][..], r#"\bgix::|Command::new\("git"\)"#),
        (&["cli", "main"], r"\be?print(ln)?!|process::exit|ExitCode"),
    ] {
        let pattern = regex::Regex::new(pattern).unwrap();
        for (path, code) in sources(Path::new("")) {
            let found = pattern
                .find(&code)
                .filter(|_| !owners.contains(&module(&path)));
            assert_eq!(found.map(|it| it.as_str()), None, "in {path}");
        }
    }
}
