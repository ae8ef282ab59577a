//! Results go to stdout, and the rest to stderr.

use std::fmt::Display;
use std::io::{ErrorKind, Write};

use anstream::{AutoStream, ColorChoice};
use anstyle::{AnsiColor, Style};
use git_fact::error::Context;
use git_fact::report::diagnostic::Diagnostic;
use git_fact::{Error, Result};

pub const GOOD: Style = AnsiColor::Green.on_default();
pub const BAD: Style = AnsiColor::Red.on_default();
pub const FAINT: Style = Style::new().dimmed();
pub const STRONG: Style = Style::new().bold();

pub fn choose_color(choice: clap::ColorChoice) {
    match choice {
        clap::ColorChoice::Auto => ColorChoice::Auto,
        clap::ColorChoice::Always => ColorChoice::Always,
        clap::ColorChoice::Never => ColorChoice::Never,
    }
    .write_global();
}

pub fn stdout_has_color() -> bool {
    AutoStream::choice(&std::io::stdout()) != ColorChoice::Never
}

pub fn stderr_has_color() -> bool {
    AutoStream::choice(&std::io::stderr()) != ColorChoice::Never
}

/// A reader that has gone, as `head` does, is no fault; a full disk is.
fn checked(written: std::io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        other => other.context(|| "cannot write the output"),
    }
}

/// Prints `text` as it is, less its styles where colour is off.
pub fn print(text: impl AsRef<str>) -> Result<()> {
    checked(
        anstream::stdout()
            .lock()
            .write_all(text.as_ref().as_bytes()),
    )
}

pub fn line(text: impl Display) -> Result<()> {
    print(format!("{text}\n"))
}

/// Prints bytes that are meant for a program.
pub fn raw(bytes: impl AsRef<[u8]>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    checked(
        stdout
            .write_all(bytes.as_ref())
            .and_then(|()| stdout.flush()),
    )
}

pub fn json(value: &impl serde::Serialize) -> Result<()> {
    let mut text = serde_json::to_vec_pretty(value).context(|| "cannot make JSON")?;
    text.push(b'\n');
    raw(text)
}

/// Text for stderr, as it is.
pub fn aside(text: impl AsRef<str>) {
    // There is nowhere left to report a failure to.
    let _ = anstream::stderr()
        .lock()
        .write_all(text.as_ref().as_bytes());
}

pub fn note(text: impl Display) {
    aside(format!("{STRONG}note:{STRONG:#} {text}\n"));
}

pub fn error(error: &Error) {
    aside(Diagnostic::from(error).render(stderr_has_color()));
}

/// Asks on the terminal. Anything but a yes is a no.
pub fn agrees(question: &str) -> bool {
    aside(format!("{question} [y/N] "));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
