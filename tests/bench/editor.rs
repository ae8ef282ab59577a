//! The time from a keystroke to its diagnostics.

use std::io::BufReader;
use std::process::Stdio;
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::json;

use crate::workload::{self, Scratch};

/// Prints a row for a document and one for a source. Each keystroke makes a finding come or go.
pub fn keystrokes(repo: &Scratch) {
    let mut command = repo.command("git-fact");
    let mut server = command
        .arg("lsp")
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let (mut input, mut output) = (
        server.stdin.take().unwrap(),
        BufReader::new(server.stdout.take().unwrap()),
    );
    let start = Request::new(1.into(), "initialize".into(), json!({"capabilities": {}}));
    Message::from(start).write(&mut input).unwrap();
    for (case, path) in [
        ("document", workload::document(7)),
        ("source", workload::source(7)),
    ] {
        let uri = format!("file://{}/{path}", repo.path.display());
        let saved = std::fs::read_to_string(repo.path.join(path)).unwrap();
        let (mut ours, mut peers) = (Vec::new(), Vec::new());
        for version in 0..=100 {
            let text = if version % 2 == 0 {
                saved.clone()
            } else {
                saved.replace("1049", &format!("1049{version}"))
            };
            let method = if version == 0 {
                "textDocument/didOpen"
            } else {
                "textDocument/didChange"
            };
            let params = json!({"textDocument": {"uri": uri, "version": version, "text": text}, "contentChanges": [{"text": text}]});
            let started = Instant::now();
            Message::from(Notification::new(method.into(), params))
                .write(&mut input)
                .unwrap();
            let found = loop {
                if let Message::Notification(it) = Message::read(&mut output).unwrap().unwrap()
                    && it.params["uri"] == uri
                    && it.params["version"] == version
                {
                    break it.params["diagnostics"].as_array().unwrap().len();
                }
            };
            ours.push(started.elapsed());
            assert_eq!(found, version % 2);
            let mut peer = repo.command("git");
            let started = Instant::now();
            peer.args(["rev-parse", "HEAD"])
                .stdout(Stdio::null())
                .status()
                .unwrap();
            peers.push(started.elapsed());
        }
        let [ms, theirs] = [ours, peers].map(|mut times: Vec<Duration>| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1000.0
        });
        println!(
            "| Keystroke in a {case} | {ms:.1} | {theirs:.1} | {:.2}× | {:.2}× | |",
            theirs / ms,
            ms / theirs
        );
    }
    drop(input);
    server.wait().unwrap();
}
