//! Who is writing, and when, as git would put it in a commit.

use jiff::Timestamp;

use super::Repo;
use crate::error::Context;
use crate::{Error, Result};

#[derive(Debug, Clone)]
pub struct Signature {
    /// `Name <email>`.
    pub who: String,
    pub when: Timestamp,
}

impl Repo {
    /// The author's name with the committer's time: history is searched by committer dates.
    pub fn signature(&self) -> Result<Signature> {
        let Some(author) = self.gix().author() else {
            return Err(Error::could_not_look(
                "git does not know who you are, and each entry names its author",
            )
            .with_help(
                "git config user.name 'Your Name' && git config user.email you@example.com",
            ));
        };
        let author = author.context(|| "cannot read your git identity")?;
        let who = format!("{} <{}>", plain(author.name), plain(author.email));
        Ok(Signature {
            who,
            when: self.commit_time()?,
        })
    }

    /// For commits that add no entry, such as a merge of ledgers, which need no identity.
    pub fn signature_or_anonymous(&self) -> Result<Signature> {
        self.signature().or_else(|_| {
            Ok(Signature {
                who: "git fact <>".to_owned(),
                when: self.commit_time()?,
            })
        })
    }

    fn commit_time(&self) -> Result<Timestamp> {
        let seconds = match std::env::var("GIT_COMMITTER_DATE") {
            Ok(date) if !date.is_empty() => {
                let date = gix::date::parse(&date, None);
                date.context(|| "GIT_COMMITTER_DATE is not a date that git accepts")?
                    .seconds
            }
            _ => Timestamp::now().as_second(),
        };
        Timestamp::from_second(seconds).context(|| "GIT_COMMITTER_DATE is out of range")
    }
}

/// Git drops the same characters, which would break a commit's header.
fn plain(part: &gix::bstr::BStr) -> String {
    part.to_string()
        .replace(['<', '>', '\n'], "")
        .trim()
        .to_owned()
}
