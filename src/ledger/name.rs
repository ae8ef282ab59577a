//! What a fact may be called.

use crate::text::brief;
use crate::{Error, Result};

const LONGEST: usize = 200;

/// Letters, digits, `.`, `_`, `-` and `/`, then perhaps `@` and a context of the same.
pub fn is_valid(name: &str) -> bool {
    let part = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_alphanumeric() || matches!(c, '.' | '_' | '-' | '/'))
    };
    // A leading `-` reads as a flag, and `--` is not allowed inside an XML comment.
    name.len() <= LONGEST
        && !name.starts_with('-')
        && !name.contains("--")
        && name.splitn(2, '@').all(part)
}

pub fn check(name: &str) -> Result<()> {
    if is_valid(name) {
        return Ok(());
    }
    Err(Error::new(format!("\"{}\" cannot be a fact's name", brief(name))).with_help(format!(
        "use up to {LONGEST} letters, digits, `.`, `_`, `-` and `/`, with no `--` or leading `-`: unit-cost, rows@live"
    )))
}

/// The name without its context.
pub fn family(name: &str) -> &str {
    name.split_once('@').map_or(name, |(family, _)| family)
}
