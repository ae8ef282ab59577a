//! Why a verdict may be incomplete, in words.

use std::fmt;

use crate::command::Command;
use crate::text::{counted, visible};
use crate::verify::{Notice, Unread};

impl fmt::Display for Notice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let fetch = Command::SyncFetch {
            from: None,
            base: None,
        };
        let (path, why, more) = match self {
            Self::Unfetched => {
                return write!(
                    f,
                    "this clone has never fetched its remote's ledger, so facts may be missing: {}",
                    Command::Sync
                );
            }
            Self::ForkRefused(names) => {
                let mut names: Vec<_> = names.iter().map(|it| it.trim_start_matches(':')).collect();
                names.dedup();
                return write!(
                    f,
                    "a fork can add or renew a fact but cannot weaken a check, so some of its entries were not counted: {}",
                    crate::text::brief(&names.join(", "))
                );
            }
            Self::HistoryCut => {
                return write!(
                    f,
                    "a result depends on history that this shallow clone lacks: {fetch}"
                );
            }
            Self::LittleHistory => {
                return write!(
                    f,
                    "this clone lacks part of its history, so some stale text may be missed: scan a full clone"
                );
            }
            Self::Skipped(skipped) => return skipped.fmt(f),
            Self::Unread { path, why, more } => (visible(path), why, more),
        };
        let (why, fix) = match why {
            Unread::TooLarge => ("is larger than 64 MiB", "split it"),
            Unread::NotText => (
                "is binary, or UTF-16 with no byte order mark, or UTF-32",
                "save it as UTF-8",
            ),
            Unread::LfsPointer => ("is kept in LFS", "store it in git"),
            Unread::PartlyText => {
                return write!(
                    f,
                    "{path} is not UTF-8, so only its ASCII text was checked: save it as UTF-8"
                );
            }
            Unread::NotFetched => {
                let lacked = counted(more + 1, "source file");
                return write!(
                    f,
                    "this clone lacks {lacked}, such as {path}, and no marker there was checked: {fetch}"
                );
            }
        };
        write!(
            f,
            "{path} {why}, so it was not searched for markers: {fix}, or mark it -fact in .gitattributes"
        )
    }
}

impl serde::Serialize for Notice {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}
