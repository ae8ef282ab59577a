//! The commands that only read: what is in the ledger, and how it stands here.

pub mod graph;
mod inventory;
mod log;
pub mod scan;

pub use inventory::{Described, Filter, describe, export, glance, uncommitted};
pub use log::{Logged, log};
