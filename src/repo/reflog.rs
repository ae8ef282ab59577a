//! A ref's reflog, which alone remembers what plain git fetched.

use gix::bstr::BString;

use super::{Oid, Repo};
use crate::Result;
use crate::error::Context;

struct Move {
    from: Option<Oid>,
    to: Oid,
    /// Git does not translate these messages.
    why: BString,
}

impl Move {
    fn is_forward(&self) -> bool {
        self.why.ends_with(b"fast-forward") || self.why == "git fact"
    }

    fn is_fetch(&self) -> bool {
        self.why.starts_with(b"fetch") || self.why.starts_with(b"pull")
    }
}

impl Repo {
    /// Oldest first.
    fn moves(&self, name: &str) -> Result<Vec<Move>> {
        let mut moves: Vec<Move> = Vec::new();
        if self.uses_reftable() {
            let listed = self.git(["log", "--walk-reflogs", "--format=%H %gs", name, "--"]);
            for (id, why) in listed
                .run()?
                .lines()
                .rev()
                .filter_map(|it| it.split_once(' '))
            {
                let (from, why) = (moves.last().map(|last| last.to), why.into());
                moves.extend(Oid::parse(id).map(|to| Move { from, to, why }));
            }
            return Ok(moves);
        }
        let doing = || format!("cannot read the reflog of {name}");
        if let Some(reference) = self.gix().try_find_reference(name).context(doing)? {
            let mut log = reference.log_iter();
            // Git too passes over a line that it cannot parse.
            let lines = log.all().context(doing)?.into_iter().flatten().flatten();
            moves.extend(lines.map(|line| Move {
                from: Some(Oid(line.previous_oid())).filter(|id| !id.is_null()),
                to: Oid(line.new_oid()),
                why: line.message.to_owned(),
            }));
        }
        Ok(moves)
    }

    /// The commits at which `name` stood before each move that is not known to have been forward.
    pub fn replaced_tips(&self, name: &str) -> Result<Vec<Oid>> {
        let replaced = self.moves(name)?.into_iter().filter(|it| !it.is_forward());
        let tips = replaced.filter_map(|it| it.from);
        Ok(tips.filter(|id| self.commit(*id).is_ok()).collect())
    }

    /// Where the last fetch left the remote-tracking branch `name`, which a push moves too.
    pub fn last_fetched(&self, name: &str) -> Result<Option<Oid>> {
        let mut fetches = self.moves(name)?.into_iter().filter(Move::is_fetch);
        Ok(fetches.next_back().map(|it| it.to))
    }

    /// Whether plain git ever fetched straight into `name`, as a mirror does.
    pub fn was_fetched_into(&self, name: &str) -> Result<bool> {
        // A bare repository keeps no reflog, and nothing can be declared in one.
        Ok(self.reference(name)?.is_some()
            && (self.is_bare() || self.last_fetched(name)?.is_some()))
    }

    /// Empties the reflog of `name`, if it has one.
    pub fn clear_reflog(&self, name: &str) -> Result<()> {
        if self.git(["reflog", "exists", name]).ask()?.is_some() {
            self.git(["reflog", "expire", "--expire=all", name]).run()?;
        }
        Ok(())
    }
}
