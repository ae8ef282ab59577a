//! Runs tree-sitter within limits. Size alone is no limit: a list of digits takes a hundred times
//! its size in memory, and some broken files make the lexer read the same text again and again.

use std::cell::Cell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::syntax::Syntax;
use crate::select::File;
use crate::{Error, Result};

#[derive(Clone, Copy)]
pub struct Budget {
    /// Steps of the parser, which bound the memory and are the same on every machine.
    pub steps: usize,
    /// The last resort, since one step of error recovery has no fixed cost.
    pub time: Duration,
}

/// tree-sitter reports its progress once in this many steps.
const STEPS_PER_REPORT: usize = 100;
/// The text is handed over in pieces, so that reading it again can be counted.
const PIECE: usize = 1 << 10;

pub fn tree(file: File, syntax: &Syntax, budget: Budget, started: Instant) -> Result<Tree> {
    let mut parser = Parser::new();
    parser
        .set_language(&(syntax.grammar)())
        .map_err(|error| Error::could_not_look(format!("could not parse {file}: {error}")))?;
    let bytes = file.text.as_bytes();
    let steps = Cell::new(0);
    let spent = || steps.get() > budget.steps;
    let mut read = |at: usize, _| {
        steps.set(steps.get() + PIECE / 64);
        let rest = bytes.get(at..).filter(|_| !spent()).unwrap_or_default();
        // To the grammar of C, a `#define` on the last line is unfinished without a line end.
        if syntax.unparsed.is_some() && at == bytes.len() && !bytes.ends_with(b"\n") {
            return &b"\n"[..];
        }
        &rest[..rest.len().min(PIECE)]
    };
    let mut report = |_: &ParseState| {
        steps.set(steps.get() + STEPS_PER_REPORT * syntax.step_cost);
        match spent() || started.elapsed() > budget.time {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    };
    let options = ParseOptions::new().progress_callback(&mut report);
    let tree = parser.parse_with_options(&mut read, None, Some(options));
    if spent() {
        let message = format!(
            "{file} is too large to read as code: parsing it passes the limit of {} million steps",
            budget.steps / 1_000_000
        );
        return Err(Error::new(message).with_help(HELP));
    }
    tree.ok_or_else(|| budget.out_of_time(file))
}

const HELP: &str = "pick the value with --pattern";

impl Budget {
    /// A slow machine is no fault of the file's, so this is a failure to look.
    pub fn out_of_time(self, file: File) -> Error {
        let seconds = self.time.as_secs();
        Error::could_not_look(format!(
            "reading {file} as code took longer than the limit of {seconds} seconds"
        ))
        .with_help(HELP)
    }
}
