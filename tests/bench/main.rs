//! `cargo bench -- [verify] [calls] [commands] [shapes] [scale] [adherence] [editor] [nightly] [large=PATH]`: every figure in
//! docs/performance.md, each a ratio to a peer that takes turns with us in the same run.

mod calls;
mod editor;
mod race;
mod workload;

use std::path::Path;

use race::{Entrant, race};
use workload::Scratch;

fn main() {
    let words: Vec<String> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let wanted = |part: &str| words.is_empty() || words.iter().any(|word| word == part);
    if wanted("verify") {
        heading("verify, beside `outdatty check`");
        [10, 1_000, 10_000].into_iter().for_each(verify);
    }
    if wanted("calls") {
        [10, 10_000].into_iter().for_each(calls);
    }
    if wanted("commands") {
        for facts in [1_000, 10_000] {
            heading(&format!(
                "Commands at {facts} facts, beside `git rev-parse HEAD`"
            ));
            commands(facts);
        }
    }
    if wanted("shapes") {
        heading("Ledgers of other shapes, beside `outdatty check`");
        shapes();
    }
    for path in words.iter().filter_map(|word| word.strip_prefix("large=")) {
        heading("50 facts in a large repository, beside `git status`");
        let repo = workload::large(Path::new(path));
        cold_and_warm(
            "verify",
            &repo,
            Entrant::new(&repo, "git status --porcelain"),
        );
    }
    if wanted("editor") {
        heading("`lsp` at 10000 facts, beside `git rev-parse HEAD`");
        editor::keystrokes(&workload::imported(10_000));
    }
    if wanted("adherence") {
        heading("1 GB of transcripts, beside a Python loop of `json.loads`");
        [3000, 200].into_iter().for_each(adherence);
    }
    if wanted("nightly") {
        nightly();
    }
    // Last, since a child's peak memory is never reported as less than this process's own.
    if wanted("scale") {
        heading("verify at ten times the size");
        verify(100_000);
    }
}

fn heading(title: &str) {
    println!(
        "\n## {title}\n\n| Case | ms | Peer's ms | Speed | Time | Peak MB |\n|---|--:|--:|--:|--:|--:|"
    );
}

fn cold_and_warm(case: &str, repo: &Scratch, peer: Entrant) {
    let cold = Entrant::new(repo, "git-fact verify").after(|| repo.sh("rm -rf .git/fact/cache"));
    // The cold run before it has just filled the cache.
    let warm = Entrant::new(repo, "git-fact verify");
    race(
        peer,
        vec![
            (format!("{case}, cold"), cold),
            (format!("{case}, warm"), warm),
        ],
    );
}

fn verify(facts: usize) {
    let repo = workload::fresh_clone(facts);
    cold_and_warm(
        &format!("{facts} facts"),
        &repo,
        Entrant::new(&repo, "outdatty check"),
    );
}

fn calls(facts: usize) {
    heading(&format!(
        "Calls at {facts} facts, beside `git rev-parse HEAD`"
    ));
    let repo = workload::fresh_clone(facts);
    let subject = calls::Subject {
        fact: "f7",
        document: &workload::document(7),
        source: &workload::source(7),
    };
    calls::after_one_commit(&repo, &subject, |nth| repo.write_fact(7, 2500 + nth));
}

fn commands(facts: usize) {
    let repo = workload::fresh_clone(facts);
    let rules: String = (0..100).map(|n| format!("block call program tool{n} text ~ \"--flag{n}\\b\" name r{n} because \"b\" instead \"i\"\n")).collect();
    repo.write("../policy", &rules);
    let input =
        serde_json::json!({"command": "cargo test --all && git push origin main | tee log"});
    let call = serde_json::json!({"hook_event_name": "PreToolUse", "cwd": repo.path, "tool_name": "Bash", "tool_input": input});
    repo.write("../bash", &call.to_string());
    repo.sh("git-fact policy set ../policy; git-fact sync");
    let plain = |line: &str| {
        (
            format!("`{line}`"),
            Entrant::new(&repo, &format!("git-fact {line}")),
        )
    };
    let guard = Entrant::new(&repo, "git-fact guard").fed("../bash");
    let entrants = vec![
        plain("refresh"),
        plain("list"),
        plain("verify --worktree"),
        plain("scan"),
        plain("sync"),
        ("guard, shell call, 100 rules".to_owned(), guard),
    ];
    race(Entrant::new(&repo, "git rev-parse HEAD"), entrants);
    let forget = || {
        repo.sh(
            "git update-ref -d refs/notes/facts; git update-ref -d refs/notes/remotes/origin/facts",
        )
    };
    let import = Entrant::new(&repo, "git-fact import ../facts.jsonl").after(forget);
    race(
        Entrant::new(&repo, "git rev-parse HEAD"),
        vec![("`import` of them all".to_owned(), import)],
    );
}

fn shapes() {
    for (case, repo) in [
        (
            "10000 facts, each source edited beside its key",
            workload::edited as fn() -> Scratch,
        ),
        ("1000 facts of 100 entries each", workload::deep),
        ("5000 single writes, never repacked", workload::grown),
    ] {
        let repo = repo();
        cold_and_warm(case, &repo, Entrant::new(&repo, "outdatty check"));
    }
}

fn adherence(result_bytes: usize) {
    let repo = workload::transcripts(result_bytes);
    let script = "import glob, json\nfor path in glob.glob('../transcripts/*'):\n    for line in open(path, 'rb'):\n        json.loads(line)\n";
    repo.write("../loop.py", script);
    let ours = Entrant::new(&repo, "git-fact adherence --transcripts ../transcripts");
    race(
        Entrant::new(&repo, "python3 ../loop.py"),
        vec![(format!("tool results of {result_bytes} bytes"), ours)],
    );
}

fn nightly() {
    println!(
        "\n## 200 facts renewed nightly\n\n| Nights | .git, MB | Its cache | sync, s | CPU | verify, s | CPU |\n|--:|--:|--:|--:|--:|--:|--:|"
    );
    let mut ledger = workload::Nightly::new(1095);
    for nights in [110, 1095] {
        ledger.grow_to(nights);
        let (repo, today) = (&ledger.repo, ledger.today());
        let [all, cache] = [".git", ".git/fact/cache"].map(|folder| {
            let kilobytes = repo.output(&format!("du -sk {folder} | cut -f1"));
            kilobytes.parse::<f64>().unwrap() * 1024.0 / 1e6
        });
        let mut turns: [Vec<f64>; 4] = Default::default();
        for _ in 0..3 {
            repo.sh("cd ..; rm -rf fresh; git clone -q \"file://$PWD/origin.git\" fresh");
            let lines = [&["sync", "--no-push"][..], &["verify", "--at", &today]];
            let times = lines.map(|args| race::once(repo, "../fresh", args));
            (turns.iter_mut().zip(times.concat())).for_each(|(all, time)| all.push(time));
        }
        let logged = repo.output("cd ../fresh; git-fact log | wc -l");
        assert_eq!(logged, (200 * (nights + 1)).to_string());
        let [sync, sync_cpu, verify, verify_cpu] = turns.map(|mut times| {
            times.sort_by(f64::total_cmp);
            times[1]
        });
        println!(
            "| {nights} | {all:.1} | {cache:.1} | {sync:.2} | {sync_cpu:.2} | {verify:.2} | {verify_cpu:.2} |"
        );
    }
    heading("Calls at 200 facts of 1,095 entries, beside `git rev-parse HEAD`");
    let repo = &ledger.repo;
    repo.sh("cd ..; mv work first; mv fresh work");
    let subject = calls::Subject {
        fact: "m7",
        document: "README.md",
        source: "package.json",
    };
    calls::after_one_commit(repo, &subject, |_| repo.sh("echo More. >> README.md"));
}
