//! The engine of `git fact`. It returns typed data; only the binary prints.
//!
//! The command line is the supported interface. `docs/architecture.md` shows how the modules fit.

pub mod agent;
pub mod command;
pub mod diff;
pub mod digest;
pub mod doctor;
pub mod drift;
pub mod error;
pub mod expr;
pub mod filetype;
mod glob;
pub mod hook;
pub mod ledger;
pub mod lsp;
pub mod marker;
pub mod number;
mod parallel;
mod path;
pub mod policy;
pub mod progress;
pub mod query;
pub mod record;
pub mod repo;
pub mod report;
pub mod select;
pub mod sync;
pub mod text;
pub mod verify;
pub mod workspace;

pub use error::{Error, Result};

/// Most names, values and paths are short enough to need no allocation.
pub type Str = compact_str::CompactString;
