//! The guard's log of its objections. It has no field that could hold a call's text.

use std::collections::BTreeMap;
use std::fs::{self, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::protocol::Objection;
use crate::policy::Verdict;

const CURRENT: &str = "guard.log";
const PREVIOUS: &str = "guard.log.1";
/// For each of the two files.
const SIZE_LIMIT: u64 = 256 * 1024;

#[derive(Serialize, Deserialize)]
struct LogLine {
    time: Timestamp,
    rule: String,
    verdict: String,
}

/// `folder` is the repository's local state.
pub(super) fn append(folder: &Path, time: Timestamp, objections: &[Objection]) -> io::Result<()> {
    let mut lines = Vec::new();
    for objection in objections {
        let line = LogLine {
            time,
            rule: objection.rule.clone(),
            verdict: objection.verdict.word().to_owned(),
        };
        serde_json::to_writer(&mut lines, &line)?;
        lines.push(b'\n');
    }
    fs::create_dir_all(folder)?;
    let path = folder.join(CURRENT);
    if fs::metadata(&path).is_ok_and(|file| file.len() + lines.len() as u64 > SIZE_LIMIT) {
        fs::rename(&path, folder.join(PREVIOUS))?;
    }
    // One write in append mode, so that parallel calls do not mix their lines.
    let mut file = OpenOptions::new().create(true).append(true).open(path)?;
    file.write_all(&lines)
}

/// How many calls each rule has blocked, as far back as the log goes.
pub fn blocks(folder: &Path) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for name in [PREVIOUS, CURRENT] {
        let bytes = fs::read(folder.join(name)).unwrap_or_default();
        let lines = bytes.split(|byte| *byte == b'\n');
        for line in lines.filter_map(|line| serde_json::from_slice::<LogLine>(line).ok()) {
            if line.verdict == Verdict::Block.word() {
                *counts.entry(line.rule).or_default() += 1;
            }
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_log_keeps_its_newest_lines_within_its_cap() {
        let folder = tempfile::tempdir().unwrap();
        let write = |rule: &str, verdict, count| {
            let objection = Objection {
                verdict,
                rule: rule.into(),
                reason: String::new(),
            };
            append(
                folder.path(),
                Timestamp::UNIX_EPOCH,
                &vec![objection; count],
            )
            .unwrap();
        };
        write("old", Verdict::Block, 1);
        (0..20).for_each(|_| write("noise", Verdict::Warn, 500));
        write("new", Verdict::Block, 2);
        assert_eq!(blocks(folder.path()), [("new".to_owned(), 2)].into());
        for file in fs::read_dir(folder.path()).unwrap() {
            assert!(file.unwrap().metadata().unwrap().len() <= SIZE_LIMIT);
        }
    }
}
