//! A ref's reflog, which alone remembers what plain git fetched before the remote was rewound.

use super::{Oid, Repo};
use crate::Result;
use crate::error::Context;

/// Git does not translate these messages.
fn is_forward(message: &[u8]) -> bool {
    message.ends_with(b"fast-forward") || message == b"git fact"
}

impl Repo {
    /// The commits at which `name` stood before each move that is not known to have been forward.
    pub fn replaced_tips(&self, name: &str) -> Result<Vec<Oid>> {
        let mut tips = Vec::new();
        if self.uses_reftable() {
            let listed = self.git(["log", "--walk-reflogs", "--format=%H %gs", name, "--"]);
            let listed = listed.run()?;
            let moves: Vec<_> = listed.lines().filter_map(|it| it.split_once(' ')).collect();
            let replaced = moves
                .windows(2)
                .filter(|it| !is_forward(it[0].1.as_bytes()));
            tips.extend(replaced.filter_map(|pair| Oid::parse(pair[1].0)));
        } else {
            let doing = || format!("cannot read the reflog of {name}");
            if let Some(reference) = self.gix().try_find_reference(name).context(doing)? {
                let mut log = reference.log_iter();
                // Git too passes over a line that it cannot parse.
                let moves = log.all().context(doing)?.into_iter().flatten().flatten();
                let replaced = moves.filter(|line| !is_forward(line.message));
                tips.extend(replaced.map(|line| Oid(line.previous_oid())));
            }
        }
        tips.retain(|id| !id.is_null() && self.commit(*id).is_ok());
        Ok(tips)
    }

    /// Empties the reflog of `name`, if it has one.
    pub fn clear_reflog(&self, name: &str) -> Result<()> {
        if self.git(["reflog", "exists", name]).ask()?.is_some() {
            self.git(["reflog", "expire", "--expire=all", name]).run()?;
        }
        Ok(())
    }
}
