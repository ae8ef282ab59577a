//! Globs over stored paths, where `*` stays within one directory as it does in a shell.

use globset::{GlobBuilder, GlobMatcher};

use crate::text::brief;
use crate::{Error, Result};

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];

pub fn is_glob(text: &str) -> bool {
    text.contains(&SPECIAL[..4])
}

pub fn compile(glob: &str) -> Result<GlobMatcher> {
    let refusal = |why: &dyn std::fmt::Display| {
        Error::new(format!("{} is not a valid glob: {why}", brief(glob)))
            .with_help("write it like 'src/**/*.rs'")
    };
    // globset panics on a pattern whose regex is too large or too deeply nested.
    if glob.len() > 1024 || glob.matches('{').count() > 32 {
        return Err(refusal(&"the limits are 1024 bytes and 32 pairs of braces"));
    }
    let built = GlobBuilder::new(glob)
        .literal_separator(true)
        .backslash_escape(true)
        .build();
    built
        .map(|glob| glob.compile_matcher())
        .map_err(|error| refusal(error.kind()))
}

/// The deepest directory that holds every match.
pub fn folder(glob: &str) -> &str {
    let literal = &glob[..glob.find(SPECIAL).unwrap_or(glob.len())];
    crate::path::folder_of(literal)
}

/// The file that `path` names, or if it is a glob, the directory that holds every match.
pub fn scope(path: &str) -> &str {
    if is_glob(path) { folder(path) } else { path }
}
