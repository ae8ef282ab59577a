//! Runs a fact's command, which may be someone else's code, and only with this user's approval.

use std::cell::RefCell;
use std::io::Read;
use std::process::Stdio;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use process_wrap::std::CommandWrap;

use super::pipeline::Pipelines;
use super::{Draft, database};
use crate::command::{Command, RefreshFlag};
use crate::digest::Digest;
use crate::error::Context;
use crate::ledger::{Action, Attestation, Basis};
use crate::repo::Repo;
use crate::text::{Text, brief, visible};
use crate::{Error, Result, Str};

pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(60);
const OUTPUT_LIMIT: usize = 1 << 20;

/// Asks whether a fact's command may run: given its name and the command.
pub type Approver<'a> = &'a dyn Fn(&str, &str) -> bool;

pub struct Runner<'a> {
    timeout: Duration,
    approver: Approver<'a>,
    /// Whether a fact may be measured against another database than last time.
    pub retarget: bool,
    /// Commands that may run this once. Unlike an approval, that does not outlast the process.
    pub trusted: &'a [String],
    /// So that a write that is redone does not run its commands twice.
    results: RefCell<HashMap<Digest, Result<Str>>>,
}

impl<'a> Runner<'a> {
    pub fn new(timeout: Duration, approver: Approver<'a>) -> Self {
        Self {
            timeout,
            approver,
            retarget: false,
            trusted: &[],
            results: RefCell::default(),
        }
    }

    /// Gives `it` the output of its command as its value. `known` is the attestation that it follows,
    /// unless the user has just typed the command.
    pub(super) fn measure(
        &self,
        draft: &Draft,
        name: &str,
        it: &mut Attestation,
        known: Option<&Attestation>,
    ) -> Result<()> {
        let Some(command) = it.basis.run().cloned() else {
            return Ok(());
        };
        let command = &command;
        let variable = |name: &str| std::env::var(name).ok();
        let target = database::fingerprint(name, command, draft.repo.root()?, &variable);
        if let Some(known) =
            known.filter(|known| known.basis.target() != target.as_ref() && !self.retarget)
            && (known.basis.target().is_some() || database::is_about_one(name, command))
        {
            let shown = |target: &Option<Str>| {
                target
                    .as_deref()
                    .map_or("none".into(), |target| visible(target).into_owned())
            };
            let (was, is) = (shown(&known.basis.target().cloned()), shown(&target));
            return Err(Error::new(format!("{name} was measured against another database: its fingerprint was {was}, and here it is {is}"))
                .with_help("point the environment at the same one")
                .suggest("accept this one", Command::refresh_with(name, RefreshFlag::Retarget)));
        }
        // A mint that loses a race comes back under another number.
        let known_as = if it.action == Action::Mint { "" } else { name };
        let key = Digest::of(format!("{known_as} {command} {:?}", it.watch.state()));
        if !self.results.borrow().contains_key(&key) {
            let result = draft.unlocked(|| {
                if !self.trusted.iter().any(|it| it.trim() == command) {
                    approve(draft.repo, name, command, known.map(|_| self.approver))?;
                }
                run(draft.repo, command, self.timeout)
                    .map_err(|why| why.within(format_args!("the command of {name}")))
            });
            self.results.borrow_mut().insert(key, result);
        }
        it.value = self.results.borrow()[&key].clone()?;
        it.basis = Basis::Measured {
            run: Some(command.clone()),
            target,
        };
        Ok(())
    }
}

/// With no `approver`, the user wrote the command.
fn approve(repo: &Repo, name: &str, command: &str, approver: Option<Approver>) -> Result<()> {
    let folder = repo.state_dir().join("approved");
    let record = folder.join(Digest::of(command).hex());
    if record.exists() {
        return Ok(());
    }
    if approver.is_some_and(|approves| !approves(name, command)) {
        return Err(Error::new(format!(
            "{name} is measured by a command that you have not approved: {}",
            visible(command)
        ))
        .suggest(
            "read it, then",
            Command::refresh_with(name, RefreshFlag::Yes),
        ));
    }
    std::fs::create_dir_all(folder)
        .and_then(|()| std::fs::write(record, command))
        .context(|| "cannot record the approval")
}

/// Runs the script `$1` with no input. It has a process group of its own, which no signal to this
/// process reaches. So a watcher in the group waits for the end of its input, which comes however
/// this process dies. Then it removes the log `$2`, and gives the group a second to stop.
const SUPERVISOR: &str = if cfg!(unix) {
    r#"exec 9<&0 </dev/null
    { trap '' TERM; read -r _ <&9; rm -f "$2"; kill 0; sleep 1; kill -9 0; } >/dev/null 2>&1 &
    trap 'kill -9 0' TERM
    "$0" -c "$1" 9<&-
    status=$?; exec 2>/dev/null; kill -9 $!; wait; exit $status"#
} else {
    r#""$0" -c "$1" </dev/null"#
};

fn run(repo: &Repo, command: &str, timeout: Duration) -> Result<Str> {
    let pipelines = Pipelines::of(command);
    let log =
        tempfile::NamedTempFile::new_in(repo.state_dir()).context(|| "it could not be started")?;
    let script = pipelines.script(log.path());
    let root = repo.root()?;
    let mut shell = CommandWrap::with_new(Repo::shell(), |shell| {
        shell
            .args(["-c", SUPERVISOR])
            .arg(Repo::shell())
            .arg(&script)
            .arg(log.path())
            .current_dir(root)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped());
    });
    #[cfg(unix)]
    shell.wrap(process_wrap::std::ProcessGroup::leader());
    #[cfg(windows)]
    shell.wrap(process_wrap::std::JobObject);
    let mut child = shell.spawn().context(|| "it could not be started")?;
    let (sender, printed) = mpsc::channel();
    if let Some(stdout) = child.stdout().take() {
        std::thread::spawn(move || {
            let mut bytes = Vec::new();
            let _ = stdout.take(OUTPUT_LIMIT as u64 + 1).read_to_end(&mut bytes);
            sender.send(bytes)
        });
    }
    let (started, mut output) = (Instant::now(), None);
    let ended = loop {
        output = output.or_else(|| printed.try_recv().ok());
        if output
            .as_ref()
            .is_some_and(|bytes: &Vec<u8>| bytes.len() > OUTPUT_LIMIT)
        {
            break Err(Error::new("it printed more than the limit of 1 MiB")
                .with_help("print only the value"));
        }
        if let (Some(_), Ok(Some(status))) = (&output, child.try_wait()) {
            break Ok(status);
        }
        if started.elapsed() > timeout {
            break Err(
                Error::new(format!("it was stopped after {} s", timeout.as_secs()))
                    .with_help("give it longer with --timeout SECONDS"),
            );
        }
        std::thread::sleep(
            (started.elapsed() / 8).clamp(Duration::from_micros(200), Duration::from_millis(20)),
        );
    };
    if ended.is_err() {
        let _ = child.kill();
    }
    let (status, output) = (ended?, output.unwrap_or_default());
    let value = Text::decode(&output).text.trim().replace("\r\n", "\n");
    let log = std::io::read_to_string(log).context(|| "cannot tell how it ended")?;
    if let Some((stage, status)) = pipelines.failure(&log) {
        let message = format!("`{}` failed (exit status: {status})", brief(stage));
        return Err(Error::new(message).with_help(
            "nothing was recorded; if that status is expected, write `{ COMMAND || true; } | …`",
        ));
    }
    // `grep -c` prints 0 and exits 1.
    let counted_none = status.code() == Some(1) && value == "0" && pipelines.ends_in_search();
    let problem = match status.success() || counted_none {
        true if !value.is_empty() => return Ok(value.into()),
        true => "it printed nothing".to_owned(),
        false => format!("it failed ({status})"),
    };
    Err(Error::new(problem).with_help("it runs in `sh` at the root of the repository, and must print the value; nothing was recorded"))
}
