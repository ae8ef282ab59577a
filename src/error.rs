//! Why a command was refused or could not check: always exit 2, always a cause, usually a way out.

use std::fmt;
use std::ops::Range;

use crate::command::Command;
use crate::text::{line_of, lines_around};

pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Boxed so that `Result`s on the verifier's hot path stay small.
#[derive(Debug, Clone)]
pub struct Error(Box<Parts>);

#[derive(Debug, Clone)]
struct Parts {
    kind: ErrorKind,
    message: String,
    help: Vec<Way>,
    excerpt: Option<Excerpt>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ErrorKind {
    /// What was typed or read is wrong. In a fact's source, that is a finding.
    Invalid,
    /// Git, the disk or the clone kept us from looking. That is never a finding, nor the lack of one.
    CouldNotLook,
}

/// One way out of an error: advice, a command, or advice that leads up to a command.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Way {
    pub advice: String,
    pub command: Option<Command>,
}

/// The user's own text, with the place in it that is at fault.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Excerpt {
    pub name: String,
    pub text: String,
    pub span: Range<usize>,
    /// The number of the line that `text` starts with.
    pub first_line: u32,
}

impl Excerpt {
    /// The lines of `text` that `span` touches, cut short where they would fill a screen.
    pub fn new(name: &str, text: &str, span: Range<usize>) -> Self {
        const AROUND: usize = 400;
        let from = text.floor_char_boundary(span.start);
        let to = text.floor_char_boundary(span.end.clamp(from, from + AROUND));
        let lines = lines_around(text, from..to);
        let start = text.floor_char_boundary(lines.start.max(from.saturating_sub(AROUND)));
        let end = text.floor_char_boundary(lines.end.min(to + AROUND));
        Self {
            name: name.to_owned(),
            text: text[start..end].to_owned(),
            span: from - start..to - start,
            first_line: line_of(text, start),
        }
    }
}

impl Error {
    /// An [`ErrorKind::Invalid`].
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Parts {
            kind: ErrorKind::Invalid,
            message: message.into(),
            help: Vec::new(),
            excerpt: None,
        }))
    }

    pub fn could_not_look(message: impl Into<String>) -> Self {
        let mut error = Self::new(message);
        error.0.kind = ErrorKind::CouldNotLook;
        error
    }

    /// Says what to change, in place of any earlier help.
    #[must_use]
    pub fn with_help(mut self, advice: impl Into<String>) -> Self {
        self.0.help = vec![Way {
            advice: advice.into(),
            command: None,
        }];
        self
    }

    /// The same, with several ways out.
    #[must_use]
    pub fn with_ways(mut self, ways: Vec<Way>) -> Self {
        self.0.help = ways;
        self
    }

    /// Adds a command as a way out. `advice`, which may be empty, leads up to it.
    #[must_use]
    pub fn suggest(mut self, advice: impl Into<String>, command: Command) -> Self {
        self.0.help.push(Way {
            advice: advice.into(),
            command: Some(command),
        });
        self
    }

    /// Points at `span` in `text`, which is called `name`.
    #[must_use]
    pub fn at(mut self, name: &str, text: &str, span: Range<usize>) -> Self {
        self.0.excerpt = Some(Excerpt::new(name, text, span));
        self
    }

    /// Says where the fault was met, such as the line of an import.
    #[must_use]
    pub fn within(mut self, place: impl fmt::Display) -> Self {
        self.0.message = format!("{place}: {}", self.0.message);
        self
    }

    pub fn message(&self) -> &str {
        &self.0.message
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The ways out, of which any one will do.
    pub fn help(&self) -> &[Way] {
        &self.0.help
    }

    pub fn excerpt(&self) -> Option<&Excerpt> {
        self.0.excerpt.as_ref()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

/// Turns a library's error into ours, keeping its whole chain of causes.
pub trait Context<T> {
    fn context<D: fmt::Display>(self, doing: impl FnOnce() -> D) -> Result<T>;
}

impl<T, E: Into<Box<dyn std::error::Error>>> Context<T> for std::result::Result<T, E> {
    fn context<D: fmt::Display>(self, doing: impl FnOnce() -> D) -> Result<T> {
        self.map_err(|error| {
            let error = error.into();
            let mut message = doing().to_string();
            for cause in std::iter::successors(Some(&*error), |cause| cause.source()) {
                let cause = cause.to_string();
                if !message.contains(&cause) {
                    message = format!("{message}: {cause}");
                }
            }
            Error::could_not_look(message)
        })
    }
}
