//! The pre-push hook: installing it, and running it.

mod bases;
pub mod install;
mod invocation;
mod manager;
pub mod pre_push;

pub use manager::Manager;
