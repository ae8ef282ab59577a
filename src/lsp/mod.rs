//! `git fact lsp`: the findings of `verify`, in an editor and on unsaved text.
//!
//! A keystroke checks only the facts of its own file. After a pause, a save or a change in git, the
//! whole repository is checked on another thread, which also finds what nobody bound.

mod actions;
mod analysis;
mod file;
mod lookup;
mod protocol;
mod server;

use std::io::{BufRead, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use crate::Result;
use crate::error::Context;
use crate::repo::Repo;
use analysis::Analysis;
use server::Server;

/// What the server waits for.
enum Wake {
    Message(Message),
    Analysed(Box<Result<Analysis>>),
    Disconnected,
}

/// The way to the editor.
struct Client<'w>(&'w mut dyn Write);

impl Client<'_> {
    fn send(&mut self, message: impl Into<Message>) -> Result<()> {
        message
            .into()
            .write(&mut self.0)
            .context(|| "cannot write to the editor")
    }

    fn notify(&mut self, method: &str, params: Value) -> Result<()> {
        self.send(Notification::new(method.to_owned(), params))
    }

    fn refuse(&mut self, request: Request, code: ErrorCode, why: &str) -> Result<()> {
        self.send(Response::new_err(request.id, code as i32, why.to_owned()))
    }
}

/// Serves until the editor leaves. `here` stands in for a root that the editor does not name.
pub fn serve(
    mut input: impl BufRead + Send + 'static,
    output: &mut dyn Write,
    here: &Path,
) -> Result<()> {
    let (wake, woken) = mpsc::channel();
    let reader = wake.clone();
    std::thread::spawn(move || {
        loop {
            match Message::read(&mut input) {
                Ok(Some(message)) => drop(reader.send(Wake::Message(message))),
                // One message that cannot be read must not end the session.
                Err(error) if error.kind() == ErrorKind::InvalidData => {}
                _ => break drop(reader.send(Wake::Disconnected)),
            }
        }
    });
    let mut client = Client(output);
    let request = loop {
        match woken.recv() {
            Ok(Wake::Message(Message::Request(request))) if request.method == "initialize" => {
                break request;
            }
            Ok(Wake::Message(Message::Request(request))) => {
                client.refuse(
                    request,
                    ErrorCode::ServerNotInitialized,
                    "send initialize first",
                )?;
            }
            Ok(Wake::Message(Message::Notification(it))) if it.method != "exit" => {}
            _ => return Ok(()),
        }
    };
    let root = root(&request.params).unwrap_or_else(|| here.to_owned());
    let repo = Repo::discover(&root).and_then(|repo| Repo::discover(repo.root()?));
    let repo = match repo {
        Ok(repo) => repo,
        Err(error) => return client.refuse(request, ErrorCode::RequestFailed, error.message()),
    };
    let can = |name: &str| {
        request
            .params
            .pointer(&format!("/capabilities/workspace/{name}"))
            == Some(&Value::Bool(true))
    };
    let abilities = server::Abilities {
        watches_files: can("didChangeWatchedFiles/dynamicRegistration"),
        refreshes_lenses: can("codeLens/refreshSupport"),
    };
    client.send(Response::new_ok(request.id, capabilities()))?;
    Server::new(repo, client, abilities, wake)?.run(&woken)
}

fn root(params: &Value) -> Option<PathBuf> {
    let uris = ["/rootUri", "/workspaceFolders/0/uri"].map(|it| params.pointer(it));
    uris.into_iter()
        .find_map(|uri| protocol::path_of(uri?.as_str()?))
}

fn capabilities() -> Value {
    json!({
        "serverInfo": { "name": "git-fact", "version": env!("CARGO_PKG_VERSION") },
        "capabilities": {
            // Each change brings the whole text.
            "textDocumentSync": { "openClose": true, "change": 1, "save": true },
            "hoverProvider": true,
            "definitionProvider": true,
            "referencesProvider": true,
            "codeLensProvider": {},
            "codeActionProvider": { "codeActionKinds": ["quickfix", "refactor.rewrite"] },
            "completionProvider": { "triggerCharacters": [":"] },
            "executeCommandProvider": { "commands": [actions::BIND] },
        },
    })
}
