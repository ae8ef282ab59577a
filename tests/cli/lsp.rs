//! `lsp`: from a real Neovim, and message by message.

use std::io::{BufReader, Write};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};

use crate::support::{BINARY, Repo, config, has_program, span};

#[test]
fn neovim_shows_a_diagnostic_and_a_hover_applies_a_fix_and_jumps() {
    if !has_program("nvim") {
        return;
    }
    let repo = Repo::priced();
    let manual = include_str!("../../docs/editors.md");
    repo.write(
        "../init.lua",
        manual
            .split("```lua")
            .nth(1)
            .unwrap()
            .split("```")
            .next()
            .unwrap(),
    );
    repo.write("../drive.lua", include_str!("neovim.lua"));
    repo.sh(
        "nvim --headless -n -i NONE -u ../init.lua README.md -c 'luafile ../drive.lua' -c 'qall!'",
    )
    .ok()
    .says("diagnostic FACT-007 at 0:9")
    .says("hover rate = 0.04 (fresh) | Source: config.json --key rate")
    .says(&format!(
        "fixed It costs {} a minute.",
        span("rate", "0.04")
    ))
    .says("jumped to config.json:2:11");
}

struct Editor {
    repo: Repo,
    server: Child,
    messages: Receiver<Message>,
}

impl Editor {
    fn start(repo: &Repo) -> Self {
        let mut command = repo.world.home().command(BINARY);
        let mut server = command
            .arg("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let (mut output, (sender, messages)) =
            (BufReader::new(server.stdout.take().unwrap()), channel());
        std::thread::spawn(move || {
            while let Ok(Some(message)) = Message::read(&mut output) {
                let _ = sender.send(message);
            }
        });
        let mut editor = Self {
            repo: repo.clone(),
            server,
            messages,
        };
        editor.request(
            "initialize",
            json!({"rootUri": repo.url(), "capabilities": {}}),
        );
        editor
    }

    fn uri(&self, path: &str) -> String {
        format!("{}/{path}", self.repo.url())
    }

    fn send(&mut self, message: impl Into<Message>) {
        message
            .into()
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
    }

    #[track_caller]
    fn wait<T>(&self, mut pick: impl FnMut(Message) -> Option<T>) -> T {
        loop {
            if let Some(found) = pick(self.messages.recv_timeout(Duration::from_secs(60)).unwrap())
            {
                return found;
            }
        }
    }

    #[track_caller]
    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(Request::new(1.into(), method.into(), params));
        self.wait(|message| match message {
            Message::Response(response) => Some(response.response_result.unwrap()),
            _ => None,
        })
    }

    #[track_caller]
    fn ask(&mut self, what: &str, path: &str, line: u32, character: u32) -> Value {
        let at = json!({"line": line, "character": character});
        let params = json!({"textDocument": {"uri": self.uri(path)}, "position": at, "range": {"start": at, "end": at}, "context": {}});
        self.request(&format!("textDocument/{what}"), params)
    }

    fn open(&mut self, path: &str) {
        let document = json!({"uri": self.uri(path), "version": 1, "text": self.repo.read(path)});
        self.send(Notification::new(
            "textDocument/didOpen".into(),
            json!({"textDocument": document}),
        ));
    }

    fn change(&mut self, path: &str, text: &str) {
        let params = json!({"textDocument": {"uri": self.uri(path), "version": 2}, "contentChanges": [{"text": text}]});
        self.send(Notification::new("textDocument/didChange".into(), params));
    }

    /// The diagnostics that are next published for `path`, each as "FACT-007 0:9".
    #[track_caller]
    fn next(&self, path: &str) -> Vec<String> {
        let word = |it: &Value| {
            let start = &it["range"]["start"];
            format!(
                "{} {}:{}",
                it["code"].as_str().unwrap_or("-"),
                start["line"],
                start["character"]
            )
        };
        self.wait(|message| match message {
            Message::Notification(it) if it.params["uri"] == self.uri(path) => Some(
                it.params["diagnostics"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(word)
                    .collect(),
            ),
            _ => None,
        })
    }

    #[track_caller]
    fn comes_to_show(&self, path: &str, wanted: &[&str]) {
        while self.next(path) != wanted {}
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let status = self.server.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn an_unsaved_source_is_stale_there_and_where_it_is_quoted() {
    let repo = Repo::priced();
    repo.commit(&[("b.md", &format!("😀\r\n😀 {}\r\n", span("rate", "0.04")))]);
    let mut editor = Editor::start(&repo);
    editor.open("config.json");
    assert!(editor.next("config.json").is_empty());
    let lens = &editor.ask("codeLens", "config.json", 0, 0)[0];
    assert_eq!(
        (&lens["command"]["title"], &lens["range"]["start"]["line"]),
        (&json!("rate: quoted in 2 documents"), &json!(1))
    );
    let places = editor.ask("references", "config.json", 1, 3);
    assert_eq!(
        (&places[1]["uri"], &places[1]["range"]["start"]),
        (
            &json!(editor.uri("b.md")),
            &json!({"line": 1, "character": 3})
        )
    );

    editor.change("config.json", &config("0.01", "a"));
    editor.comes_to_show("config.json", &["FACT-002 1:10"]);
    editor.comes_to_show("README.md", &["FACT-002 0:0"]);
    editor.open("b.md");
    editor.comes_to_show("b.md", &["FACT-002 1:3"]);
    let edit = &editor.ask("codeAction", "b.md", 1, 5)[0]["edit"]["changes"][editor.uri("b.md")][0];
    assert_eq!(
        (&edit["newText"], &edit["range"]["start"]["character"]),
        (&json!("0.01"), &json!(21))
    );
    editor.change("config.json", &config("0.04", "b"));
    editor.comes_to_show("README.md", &[]);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn text_that_nobody_bound_is_checked_against_the_merge_base_and_follows_typing() {
    let repo = Repo::with(&[
        ("a.md", "See [the guide](guide.md).\n"),
        ("guide.md", "# Guide\n\nRead on.\n"),
    ]);
    repo.branch("move");
    repo.git(&["mv", "guide.md", "manual.md"]);
    repo.commit(&[]);
    let mut editor = Editor::start(&repo);
    editor.open("a.md");
    editor.comes_to_show("a.md", &["FACT-016 0:16"]);
    editor.change("a.md", "# Title\n\nSee [the guide](guide.md).\n");
    let edit =
        &editor.ask("codeAction", "a.md", 2, 18)[0]["edit"]["changes"][editor.uri("a.md")][0];
    assert_eq!(
        (&edit["newText"], &edit["range"]["start"]),
        (&json!("manual.md"), &json!({"line": 2, "character": 16}))
    );
    editor.change("a.md", "# Title\n\nSee [the guide](manual.md).\n");
    editor.comes_to_show("a.md", &[]);
}

#[test]
fn it_follows_the_ledger_and_checkouts_and_runs_no_command() {
    let repo = Repo::priced();
    repo.commit(&[("b.md", &span("count", "7"))]);
    let mut editor = Editor::start(&repo);
    editor.open("b.md");
    editor.comes_to_show("b.md", &["FACT-009 0:0"]);
    repo.fact("add count --source external:x --run 'touch ../ran; echo 7'")
        .ok();
    repo.remove("../ran");
    editor.comes_to_show("b.md", &[]);
    let hover = editor.ask("hover", "b.md", 0, 3).to_string();
    assert!(
        ["touch ../ran", "Verified by Test", "Good through"]
            .iter()
            .all(|it| hover.contains(it)),
        "{hover}"
    );
    repo.branch("cheaper");
    repo.commit(&[("config.json", &config("0.01", "a"))]);
    editor.comes_to_show("README.md", &["FACT-002 0:0"]);
    repo.switch("main");
    editor.comes_to_show("README.md", &[]);
    assert!(!repo.path.join("../ran").exists());
}

#[test]
fn names_complete_in_a_marker_and_a_figure_can_be_bound() {
    let repo = Repo::priced();
    repo.commit(&[
        ("server.toml", "port = 8443\n"),
        ("a.md", "The server listens on port 8443.\n"),
    ]);
    let mut editor = Editor::start(&repo);
    editor.open("a.md");
    let action = editor.ask("codeAction", "a.md", 0, 28)[0].take();
    let edit = &action["edit"]["changes"][editor.uri("a.md")][0];
    assert_eq!(edit["newText"], span("port", "8443"), "{action}");
    assert_eq!(editor.ask("codeAction", "a.md", 0, 2), json!([]));
    editor.request("workspace/executeCommand", action["command"].clone());
    assert_eq!(repo.value("port"), "8443");

    editor.change("a.md", "A fun fact:ra <!-- fact:ra");
    assert_eq!(editor.ask("completion", "a.md", 0, 13), Value::Null);
    assert_eq!(
        editor.ask("completion", "a.md", 0, 26)["items"][0]["textEdit"]["newText"],
        "rate"
    );
}

#[test]
fn it_survives_any_text_and_says_when_it_cannot_check() {
    let repo = Repo::priced();
    let mut editor = Editor::start(&repo);
    let parts = [
        "<!-- fact:rate -->",
        "<!-- /fact -->",
        "<!-- fact:",
        "\r",
        "\n",
        "😀",
        "\u{feff}",
        "\0",
        "`",
        "{\"rate\":",
        "é",
        "}",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    for path in ["README.md", "config.json"] {
        editor.open(path);
        for _ in 0..60 {
            let text: String = (0..random.usize(..9))
                .map(|_| parts[random.usize(..parts.len())])
                .collect();
            editor.change(path, &text);
            for what in [
                "hover",
                "definition",
                "references",
                "codeLens",
                "completion",
                "codeAction",
            ] {
                editor.ask(what, path, random.u32(..3), random.u32(..30));
            }
        }
        editor.change(path, &repo.read(path));
    }
    write!(
        editor.server.stdin.as_mut().unwrap(),
        "Content-Length: 1\r\n\r\n{{"
    )
    .unwrap();
    assert_eq!(editor.ask("hover", "../outside.md", 0, 0), Value::Null);
    repo.sh("git switch -qc other; echo 1 > config.json; git commit -qam a; git switch -q main; echo 2 > config.json; git commit -qam b; ! git merge other").ok();
    editor.comes_to_show("README.md", &["- 0:0"]);
}

#[test]
fn a_citation_without_a_marker_is_bound_shown_and_fixed_like_any_other() {
    let page = "# Ports\n\nThe server listens on port 8443.\n";
    let repo = Repo::with(&[
        ("server.toml", "port = 8443\n"),
        ("docusaurus.config.js", ""),
        ("docs/a.md", page),
    ]);
    let mut editor = Editor::start(&repo);
    editor.open("docs/a.md");
    let action = editor.ask("codeAction", "docs/a.md", 2, 28)[0].take();
    assert!(
        action["edit"].is_null() && action["command"].is_object(),
        "{action}"
    );
    editor.request("workspace/executeCommand", action["command"].clone());
    assert_eq!(repo.read("docs/a.md"), page);
    repo.commit(&[]);
    while editor.ask("hover", "docs/a.md", 2, 28).is_null() {
        editor.next("docs/a.md");
    }
    assert_eq!(
        editor.ask("definition", "docs/a.md", 2, 28)["uri"],
        editor.uri("server.toml")
    );
    editor.change("docs/a.md", &page.replace("8443", "9000"));
    editor.comes_to_show("docs/a.md", &["FACT-007 2:27"]);
    assert_eq!(
        editor.ask("codeAction", "docs/a.md", 2, 28)[0]["title"],
        "Change to 8443"
    );
}
