//! The session with one editor: its open texts, when to check again, and what has been published.

mod publish;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};

use super::analysis::{Analysis, git_state};
use super::file::{self, OpenFile};
use super::protocol::{Diagnostic, DocumentParams, path_of};
use super::{Client, Wake, actions, lookup};
use crate::repo::{Repo, Revision, Snapshot};
use crate::{Error, Result, Str};

/// How long typing must pause before the whole repository is checked.
const PAUSE: Duration = Duration::from_millis(300);
/// Editors do not report changes under `.git`, so it is looked at this often.
const POLL: Duration = Duration::from_secs(1);

pub struct Abilities {
    pub watches_files: bool,
    pub refreshes_lenses: bool,
}

struct Buffer {
    uri: String,
    version: Option<i64>,
    text: String,
}

pub struct Server<'w> {
    repo: Repo,
    client: Client<'w>,
    abilities: Abilities,
    wake: Sender<Wake>,
    buffers: BTreeMap<Str, Buffer>,
    /// By URI, the diagnostics that the editor has.
    published: BTreeMap<String, Vec<Diagnostic>>,
    notices_shown: BTreeSet<String>,
    index_file: PathBuf,
    git_state: String,
    next_poll: Instant,
    check_due: Option<Instant>,
    is_checking: bool,
    requests_sent: i32,
}

/// The last check of the whole repository, and the work tree with the editor's texts laid over it.
struct Current<'a> {
    analysis: &'a Analysis,
    snapshot: Snapshot<'a>,
}

impl<'w> Server<'w> {
    pub fn new(
        repo: Repo,
        client: Client<'w>,
        abilities: Abilities,
        wake: Sender<Wake>,
    ) -> Result<Self> {
        let index_file = repo.git_path("index")?;
        Ok(Self {
            git_state: git_state(&repo, &index_file),
            repo,
            client,
            abilities,
            wake,
            buffers: BTreeMap::new(),
            published: BTreeMap::new(),
            notices_shown: BTreeSet::new(),
            index_file,
            next_poll: Instant::now() + POLL,
            check_due: None,
            is_checking: false,
            requests_sent: 0,
        })
    }

    pub fn run(mut self, woken: &Receiver<Wake>) -> Result<()> {
        let mut analysis = Analysis::new(&self.repo, Vec::new());
        loop {
            let current = analysis
                .as_ref()
                .map_err(Error::clone)
                .and_then(|analysis| {
                    let snapshot = analysis.workspace.repo.snapshot(Revision::Worktree)?;
                    Ok(Current { analysis, snapshot })
                });
            self.publish_all(&current)?;
            let next = loop {
                match woken.recv_timeout(self.start_what_is_due()) {
                    Ok(Wake::Message(Message::Request(request))) => {
                        self.on_request(request, &current)?
                    }
                    Ok(Wake::Message(Message::Notification(it))) if it.method == "exit" => {
                        return Ok(());
                    }
                    Ok(Wake::Message(Message::Notification(it))) => {
                        self.on_notification(it, &current)?
                    }
                    Ok(Wake::Message(Message::Response(_))) | Err(RecvTimeoutError::Timeout) => {}
                    Ok(Wake::Analysed(next)) => break *next,
                    Ok(Wake::Disconnected) | Err(_) => return Ok(()),
                }
            };
            drop(current);
            // Freeing a large ledger would hold up the next keystroke.
            let old = std::mem::replace(&mut analysis, next);
            std::thread::spawn(move || drop(old));
            self.is_checking = false;
            if self.abilities.refreshes_lenses {
                self.ask("workspace/codeLens/refresh", Value::Null)?;
            }
        }
    }

    /// Says how long nothing else will be.
    fn start_what_is_due(&mut self) -> Duration {
        let now = Instant::now();
        if now >= self.next_poll {
            self.next_poll = now + POLL;
            let state = git_state(&self.repo, &self.index_file);
            if std::mem::replace(&mut self.git_state, state) != self.git_state {
                self.schedule_check(Duration::ZERO);
            }
        }
        if !self.is_checking && self.check_due.is_some_and(|due| due <= Instant::now()) {
            self.start_check();
        }
        let due = self.check_due.filter(|_| !self.is_checking);
        due.map_or(self.next_poll, |due| due.min(self.next_poll))
            .saturating_duration_since(now)
    }

    /// Of the whole repository, on another thread.
    fn start_check(&mut self) {
        let texts = (self.buffers.iter()).map(|(path, it)| (path.clone(), it.text.clone()));
        let (repo, wake, texts) = (self.repo.clone(), self.wake.clone(), texts.collect());
        let check = move || drop(wake.send(Wake::Analysed(Analysis::new(&repo, texts).into())));
        // Parsers recurse, and expect the stack of a main thread.
        let worker = std::thread::Builder::new().stack_size(8 << 20);
        (self.check_due, self.is_checking) = (None, worker.spawn(check).is_ok());
    }

    fn schedule_check(&mut self, wait: Duration) {
        self.check_due = Some(Instant::now() + wait);
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<()> {
        self.requests_sent += 1;
        self.client.send(Request::new(
            self.requests_sent.into(),
            method.to_owned(),
            params,
        ))
    }

    /// The stored path of a file of this work tree that git does not ignore.
    fn stored(&self, uri: &str, current: &Result<Current>) -> Option<Str> {
        let file = path_of(uri)?;
        let path = self
            .repo
            .stored_path(&file)
            .ok()
            .filter(|path| !path.is_empty())?;
        let (root, file) = (self.repo.root().ok()?, self.repo.on_disk(&path).ok()?);
        let is_nested = file
            .ancestors()
            .take_while(|it| *it != root)
            .any(|it| it.join(".git").exists());
        let is_ignored = current
            .as_ref()
            .is_ok_and(|it| it.snapshot.is_ignored(&path).unwrap_or(false));
        (!is_nested && !is_ignored).then_some(path)
    }

    fn open_path(&self, uri: &str) -> Option<Str> {
        self.buffers
            .iter()
            .find(|(_, it)| it.uri == uri)
            .map(|(path, _)| path.clone())
    }

    fn on_notification(
        &mut self,
        Notification { method, params }: Notification,
        current: &Result<Current>,
    ) -> Result<()> {
        if method == "initialized" && self.abilities.watches_files {
            let watch = json!({
                "id": "files",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": { "watchers": [{ "globPattern": "**/*" }] },
            });
            return self.ask(
                "client/registerCapability",
                json!({ "registrations": [watch] }),
            );
        } else if method == "workspace/didChangeWatchedFiles" {
            let mut uris = params["changes"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(|it| it["uri"].as_str());
            if uris.any(|uri| self.stored(uri, current).is_some()) {
                self.schedule_check(PAUSE);
            }
            return Ok(());
        }
        let DocumentParams {
            text_document: document,
            mut content_changes,
            ..
        } = serde_json::from_value(params).unwrap_or_default();
        let open = self.open_path(&document.uri);
        let (path, text) = match (method.as_str(), open, content_changes.pop()) {
            ("textDocument/didOpen", ..) => (self.stored(&document.uri, current), document.text),
            ("textDocument/didChange", path, Some(change)) => (path, change.text),
            ("textDocument/didSave" | "textDocument/didClose", Some(path), _) => {
                if method.ends_with("didClose") {
                    self.buffers.remove(&path);
                }
                self.schedule_check(Duration::ZERO);
                return Ok(());
            }
            _ => return Ok(()),
        };
        let Some(path) = path else { return Ok(()) };
        self.buffers.insert(
            path.clone(),
            Buffer {
                uri: document.uri,
                version: document.version,
                text,
            },
        );
        self.schedule_check(PAUSE);
        self.lay_over(&path, current);
        self.publish_open(&path, current)
    }

    fn lay_over(&self, path: &str, current: &Result<Current>) {
        if let Ok(current) = current {
            current.snapshot.lay_over(path, &self.buffers[path].text);
        }
    }

    fn with_file<T>(
        &self,
        path: &str,
        current: &Result<Current>,
        work: impl FnOnce(&OpenFile) -> Result<T>,
    ) -> Result<T> {
        let Current { analysis, snapshot } = current.as_ref().map_err(Error::clone)?;
        let lines = file::lines_at(snapshot, path)?;
        analysis.focus(snapshot, path, &self.buffers[path].text, |focus| {
            work(&OpenFile {
                path,
                lines,
                analysis,
                focus,
            })
        })
    }

    fn on_request(&mut self, request: Request, current: &Result<Current>) -> Result<()> {
        let params: DocumentParams =
            serde_json::from_value(request.params.clone()).unwrap_or_default();
        let path = self.open_path(&params.text_document.uri);
        let in_file = |work: &dyn Fn(&OpenFile, &DocumentParams) -> Result<Value>| match &path {
            // The file's diagnostics say why it cannot be checked.
            Some(path) if current.is_ok() => {
                self.with_file(path, current, |file| work(file, &params))
            }
            _ => Ok(Value::Null),
        };
        let result = match request.method.as_str() {
            "shutdown" => Ok(Value::Null),
            "textDocument/hover" => in_file(&lookup::hover),
            "textDocument/definition" => in_file(&lookup::definition),
            "textDocument/references" => in_file(&lookup::references),
            "textDocument/codeLens" => in_file(&lookup::lenses),
            "textDocument/completion" => in_file(&lookup::completions),
            "textDocument/codeAction" => in_file(&|file, params| {
                actions::actions(file, params, &self.buffers[file.path].text)
            }),
            "workspace/executeCommand" if request.params["command"] == actions::BIND => {
                let Ok(binding) = serde_json::from_value(request.params["arguments"][0].clone())
                else {
                    return self.client.refuse(
                        request,
                        ErrorCode::InvalidParams,
                        "the argument is not one that a code action gave",
                    );
                };
                self.schedule_check(Duration::ZERO);
                actions::bind(&self.repo, binding).map(|()| Value::Null)
            }
            _ => {
                return self
                    .client
                    .refuse(request, ErrorCode::MethodNotFound, "unknown method");
            }
        };
        match result {
            Ok(result) => self.client.send(Response::new_ok(request.id, result)),
            Err(error) => self
                .client
                .refuse(request, ErrorCode::RequestFailed, error.message()),
        }
    }
}
