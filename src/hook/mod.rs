//! The pre-push hook: installing it, and running it.

mod bases;
mod calls;
pub mod install;
mod invocation;
mod manager;
pub mod pre_push;

pub use calls::Listing;
pub use manager::Manager;
