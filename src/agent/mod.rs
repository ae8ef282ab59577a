//! Coding agents: the hooks that guard their work, and the habits that their transcripts show.

pub mod adapters;
pub mod adherence;
mod advice;
mod briefing;
mod edit;
pub mod guard;
pub mod install;
pub mod log;
mod protocol;
mod session;
pub mod settings;
pub mod setup;
mod tool;
mod warnings;
mod weakening;

pub use tool::runs_shell;
