//! The notices that name the files in which markers may have been missed.

use crate::command::Command;
use crate::text::{counted, visible};
use crate::verify::Unread;

pub fn notices<'a>(files: impl Iterator<Item = (&'a str, Unread)>) -> Vec<String> {
    let (mut notices, mut not_fetched) = (Vec::new(), Vec::new());
    for (path, why) in files {
        let path = visible(path);
        let (why, fix) = match why {
            Unread::TooLarge => ("is larger than 64 MiB", "split it"),
            Unread::NotText => (
                "is binary, or UTF-16 with no byte order mark, or UTF-32",
                "save it as UTF-8",
            ),
            Unread::LfsPointer => ("is kept in LFS", "store it in git"),
            Unread::PartlyText => {
                notices.push(format!(
                    "{path} is not UTF-8, so only its ASCII text was checked: save it as UTF-8"
                ));
                continue;
            }
            Unread::NotFetched => {
                not_fetched.push(path);
                continue;
            }
        };
        notices.push(format!(
            "{path} {why}, so it was not searched for markers: {fix}, or mark it -fact in .gitattributes"
        ));
    }
    // A sparse checkout may lack most of a repository.
    let fetch = Command::SyncFetch {
        from: None,
        base: None,
    };
    notices.extend(not_fetched.first().map(|first| {
        format!(
            "this clone lacks {}, such as {first}, and no marker there was checked: {fetch}",
            counted(not_fetched.len(), "source file")
        )
    }));
    notices
}
