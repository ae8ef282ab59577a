//! The folders in which Claude Code keeps the transcripts of one repository.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Coverage, transcript};
use crate::agent::adapters::claude_folder;

/// Claude Code cuts a project's folder name here and appends a hash.
const NAME_LIMIT: usize = 200;

/// Those of sessions that were started in one of `roots`, or below one.
pub fn default_folders(roots: &[PathBuf]) -> Vec<PathBuf> {
    let projects = claude_folder().and_then(|folder| fs::read_dir(folder.join("projects")).ok());
    let projects = projects.into_iter().flatten().flatten().map(|it| it.path());
    let is_ours =
        |folder: &PathBuf| folder.is_dir() && roots.iter().any(|root| is_of(folder, root));
    let mut folders: Vec<_> = projects.filter(is_ours).collect();
    folders.sort();
    folders
}

/// The name of the folder for sessions that were started in `place`.
fn encoded(place: &Path) -> String {
    let encode = |unit| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() => char::from(byte),
        _ => '-',
    };
    place
        .to_string_lossy()
        .encode_utf16()
        .map(encode)
        .take(NAME_LIMIT)
        .collect()
}

fn is_of(folder: &Path, root: &Path) -> bool {
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    if !name.starts_with(&encoded(root)) {
        return false;
    }
    // `app/web` and its neighbour `app-web` get the same name, so a transcript has the last word.
    let files = transcript::files(folder, false, &mut Coverage::default()).unwrap_or_default();
    name == encoded(root)
        || match files
            .iter()
            .find_map(|file| transcript::working_folder(file))
        {
            Some(started_in) => started_in.starts_with(root),
            None => names_a_folder_in(&name, root),
        }
}

fn names_a_folder_in(name: &str, place: &Path) -> bool {
    let own = encoded(place);
    let inner = || fs::read_dir(place).into_iter().flatten().flatten();
    name == own
        || name.starts_with(&own)
            && (own.len() == NAME_LIMIT || inner().any(|it| names_a_folder_in(name, &it.path())))
}
