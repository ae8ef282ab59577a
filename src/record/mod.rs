//! The commands that write: each plans its entries and edits in a [`Draft`], which is then stored
//! whole or not at all.

mod add;
mod attest;
mod cite;
mod database;
mod documents;
mod draft;
mod edit;
mod evidence;
mod fix;
mod import;
pub mod item;
mod links;
mod listing;
mod measure;
mod observed;
mod pipeline;
mod place;
mod redact;
mod refresh;
mod retire;
mod screen;
mod secret;
mod source;
pub mod ttl;
mod uncite;
mod untracked;
mod weakening;

pub use add::{Spec, add, plan_add, series_of};
pub use cite::{cite, cite_each, confirm};
pub use documents::{Attention, LineEdit};
pub use draft::{Draft, Written, transact};
pub use edit::edit;
pub use fix::fix;
pub use import::{Imported, import};
pub use measure::{Approver, DEFAULT_TIMEOUT, Runner};
pub use observed::{Observation, observe};
pub use place::{Cite, site_of};
pub use redact::{Redacted, redact};
pub use refresh::{Refresh, Renewal, refresh};
pub use retire::{restore, retire, set_aside, set_policy};
pub use screen::entry as screen_entry;
pub use uncite::uncite;
pub use weakening::Reason;
