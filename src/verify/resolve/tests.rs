//! The rules as tables, with no git: each row gives a fact's entries and what the evidence says.

use super::*;
use crate::digest::Digest;
use crate::ledger::{Attestation, Basis, Ledger, Origin, Watch};
use crate::repo::Oid;
use crate::select::Selector;

/// Entries as words, each made from the attestation before it unless it says `from=PLACE`
/// or `root`. Its writer saw every earlier one, or with `unseen` only that one.
fn ledger(rows: &[&str]) -> Ledger {
    let id = |place: usize| Digest::of(place.to_string());
    let mut entries: Vec<Entry> = Vec::new();
    for (place, row) in rows.iter().enumerate() {
        let setting = |key: &str| {
            row.split(' ')
                .find_map(|word| word.strip_prefix(key)?.strip_prefix('='))
        };
        let has = |flag: &str| row.split(' ').any(|word| word == flag);
        let parent = setting("from").map(|from| from.parse().unwrap());
        let parent = parent.or(entries
            .iter()
            .rposition(|entry| entry.attestation().is_some() && !has("root")));
        let at = jiff::Timestamp::from_second(
            setting("day").map_or(0, |day| day.parse::<i64>().unwrap() * 86_400),
        )
        .unwrap();
        let mut it = match parent {
            Some(parent) => entries[parent].attestation().unwrap().clone(),
            None => Attestation::new(Action::Add, Watch::bare(Source::file("a")), at),
        };
        it.from = parent.map(id);
        it.action = if has("edit") {
            Action::Edit
        } else if has("cite") {
            Action::Cite
        } else {
            Action::Refresh
        };
        it.verified_at = if it.action == Action::Refresh {
            at
        } else {
            it.verified_at
        };
        it.value = setting("value").map_or(it.value, Into::into);
        it.watch.source = setting("source").map_or(it.watch.source, |source| {
            let lines = has("lines").then_some(Selector::Lines { start: 1, end: 2 });
            Source::from_spelling(source, lines)
        });
        if has("computed") {
            let (reads, matched) = Default::default();
            it.basis = Basis::Computed { reads, matched };
        }
        it.inputs
            .extend(setting("input").map(|name| (name.into(), "1".into())));
        it.ttl_days = setting("ttl").map_or(it.ttl_days, |ttl| ttl.parse().ok());
        it.used_in = setting("docs").map_or(it.used_in, |docs| {
            docs.split_terminator(',').map(Into::into).collect()
        });
        let unmarked = Trace::Unmarked {
            doc: "d".into(),
            passages: Vec::new(),
            deleted: Vec::new(),
        };
        let scope = setting("on").map_or(Scope::DefaultBranch, |_| Scope::OtherBranch);
        entries.push(Entry {
            id: id(place),
            name: "f".into(),
            seq: place as u64,
            prev: match has("unseen") {
                true => Vec::from_iter(parent.map(id)),
                false => (0..place).map(id).collect(),
            },
            at,
            by: "".into(),
            note: None,
            op: match row.split(' ').next() {
                Some("retire") => Op::Retire,
                Some("restore") => Op::Restore,
                Some("uncite") => Op::Uncite { doc: "d".into() },
                _ => Op::Attest(it.into()),
            },
            origin: Origin {
                scope: Some(scope).filter(|_| !has("format-1")),
                branch: setting("on").map(Into::into),
                head: setting("head").and_then(|digit| Oid::parse(digit.repeat(40))),
                ..Origin::default()
            },
            carried_by: Vec::from_iter(
                has("carried")
                    .then(|| Trace::Gone(Source::file("a")))
                    .or(has("unmarks").then_some(unmarked)),
            ),
            alongside: Vec::new(),
            is_early: has("early"),
            from_fork: false,
        });
    }
    let mut ledger = Ledger::default();
    ledger.add(entries);
    ledger
}

/// Words such as `marker=5`, or `arrived=2` for the entry at that place.
struct Says(&'static str);

impl Says {
    fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0
            .split(' ')
            .filter_map(move |word| word.strip_prefix(key)?.strip_prefix('='))
    }

    fn of(&self, key: &str, entry: &Entry) -> bool {
        self.all(key).any(|place| place == entry.seq.to_string())
    }
}

impl<'a> Evidence<'a> for Says {
    fn markers(&self) -> usize {
        self.all("marker").count()
    }

    fn markers_showing(&self, claim: Claim<'a>) -> usize {
        self.all("marker")
            .filter(|shown| *shown == claim.value)
            .count()
    }

    fn was_shown(&self, claim: Claim<'a>) -> Result<bool> {
        Ok(self.of("shown", claim.entry))
    }

    fn last_shown(&self, claims: &[Claim<'a>]) -> Result<Option<Claim<'a>>> {
        Ok(claims
            .iter()
            .copied()
            .find(|claim| self.of("shown", claim.entry)))
    }

    fn arrival(&self, entry: &'a Entry) -> Result<Arrival> {
        let known = [("arrived", Arrival::Arrived), ("undone", Arrival::Undone)];
        Ok(known
            .into_iter()
            .find(|(key, _)| self.of(key, entry))
            .map_or(Arrival::Missing, |it| it.1))
    }

    fn has_gained_branch(&self, _: &'a Entry, since: &'a Entry) -> Result<bool> {
        Ok(self.of("branch-since", since))
    }

    fn has_source(&self, claim: Claim<'a>) -> Result<bool> {
        Ok(!self.of("lost", claim.entry))
    }

    fn has_had_source(&self, claim: Claim<'a>) -> Result<bool> {
        Ok(!self.of("lacks", claim.entry))
    }

    fn sighting(&self, _: &[Claim<'a>]) -> Result<Sighting> {
        use Sighting::*;
        let mut all = [Held, Reverted, Created, Changed, Unchanged, Unrelated].into_iter();
        Ok(all
            .find(|it| self.0.contains(&format!("{it:?}")))
            .expect("the result must not hang on history"))
    }

    fn is_older_than(&self, entry: &'a Entry) -> Result<bool> {
        Ok(self.of("older", entry))
    }
}

fn table(rows: &[(&[&str], &'static str, &str)], result: impl Fn(Fact, &Says) -> String) {
    for (entries, says, wanted) in rows {
        let ledger = ledger(entries);
        assert_eq!(
            result(ledger.fact("f").unwrap(), &Says(says)),
            *wanted,
            "{entries:?}, where {says}"
        );
    }
}

/// The source, the places of its claims, the last fresh day, and any rival source.
fn declared(fact: Fact, says: &Says) -> String {
    let declared = declaration(fact, says).unwrap();
    let places: Vec<_> = declared.claims.iter().map(|claim| claim.place).collect();
    let through = declared
        .fresh_through(declared.claims[0])
        .map_or("-".into(), |day| day.to_string());
    let rival = declared
        .rival
        .map(|rival| format!(" or {}", rival.source()))
        .unwrap_or_default();
    format!("{} {places:?} {through}{rival}", declared.origin.source())
}

#[test]
fn a_source_or_ttl_changes_only_where_that_has_landed() {
    let moved: &[&str] = &[
        "add ttl=9",
        "edit source=b ttl=99 on=x carried",
        "refresh from=0",
    ];
    table(
        &[
            (moved, "", "a [2, 1, 0] 1970-01-10"),
            (moved, "arrived=1", "b [2, 1, 0] 1970-04-10"),
            (moved, "undone=1", "a [2, 1, 0] 1970-01-10"),
            (
                &["add", "edit source=b on=x carried", "refresh on=x"],
                "",
                "a [2, 1, 0] -",
            ),
            (&["add", "edit source=b"], "", "b [1, 0] -"),
            (
                &["add", "edit source=external:x carried", "refresh"],
                "",
                "a [0] -",
            ),
            (&["add", "edit source=b"], "lacks=1", "a [1, 0] -"),
            (&["add", "edit source=external:x"], "", "external:x [1] -"),
            (&["add", "edit source=b format-1"], "Changed", "a [1, 0] -"),
            (&["add", "edit source=b format-1"], "Created", "b [1, 0] -"),
            (
                &[
                    "add",
                    "edit source=b carried",
                    "edit source=c from=0 carried",
                ],
                "arrived=1",
                "b [2, 1, 0] -",
            ),
            (
                &["add", "edit source=b", "edit source=c from=0 unseen"],
                "",
                "c [2, 1, 0] - or b",
            ),
            (
                &[
                    "add",
                    "edit source=b",
                    "edit source=c from=0 unseen",
                    "cite docs=d",
                ],
                "",
                "c [3, 2, 1, 0] -",
            ),
            // A renewal from a clone that had the old TTL does not bring it back.
            (
                &["add ttl=9", "edit ttl=2", "refresh from=0 day=1"],
                "",
                "a [2, 1, 0] 1970-01-04",
            ),
            (
                &["add ttl=9", "edit ttl=99 day=9"],
                "",
                "a [1, 0] 1970-04-10",
            ),
            (
                &["add ttl=9", "edit ttl=99 day=10"],
                "",
                "a [1, 0] 1970-01-10",
            ),
            (
                &["add ttl=9", "edit ttl=none day=10"],
                "",
                "a [1, 0] 1970-01-10",
            ),
            (
                &["add ttl=9", "edit ttl=99 day=10", "refresh day=11"],
                "",
                "a [2, 1, 0] 1970-04-21",
            ),
            // To cite an old value on a stale branch is not to verify it.
            (
                &["add value=1", "refresh value=2", "cite from=0"],
                "",
                "a [1, 2, 0] -",
            ),
            (
                &["add value=1", "refresh value=2", "edit value=3 from=0"],
                "",
                "a [2, 1, 0] -",
            ),
            // A second declaration counts where its content has been.
            (
                &["add", "add source=b root on=x"],
                "Unchanged",
                "a [1, 0] -",
            ),
            (&["add", "add source=b root on=x"], "Held", "b [1, 0] -"),
        ],
        declared,
    );
}

#[test]
fn only_an_edit_of_the_ttl_that_has_landed_changes_it() {
    let waiting: &[&str] = &["add ttl=9", "edit ttl=99 on=x carried"];
    table(
        &[
            (waiting, "", "a [1, 0] 1970-01-10"),
            (waiting, "arrived=1", "a [1, 0] 1970-04-10"),
            (&["add ttl=9", "refresh ttl=99"], "", "a [1, 0] 1970-01-10"),
            (
                &["add ttl=9", "edit ttl=2", "edit from=0"],
                "",
                "a [2, 1, 0] 1970-01-03",
            ),
            (
                &[
                    "add ttl=9",
                    "edit source=b on=x carried",
                    "edit ttl=99 on=x",
                ],
                "",
                "a [2, 1, 0] 1970-01-10",
            ),
        ],
        declared,
    );
}

#[test]
fn a_claim_counts_under_another_declaration_only_if_that_reads_the_content_alike() {
    table(
        &[
            (
                &["add source=a lines", "edit source=b lines carried"],
                "",
                "a --lines 1-2 [0] -",
            ),
            (&["add", "edit source=b computed carried"], "", "a [0] -"),
            (&["add", "edit source=b input=g carried"], "", "a [0] -"),
            (&["add", "edit source=b input=g"], "", "b [1, 0] -"),
            (
                &[
                    "add source=external:x",
                    "edit source=external:y",
                    "edit source=external:x",
                ],
                "",
                "external:x [2, 0] -",
            ),
            (
                &[
                    "add source=external:x",
                    "edit source=external:y carried",
                    "edit source=external:x carried",
                ],
                "",
                "external:x [0] -",
            ),
        ],
        declared,
    );
}

#[test]
fn two_sources_are_rivals_until_a_writer_has_seen_both() {
    let raced = |then| ["add", "edit source=b", "edit source=c from=0 unseen", then];
    table(
        &[
            (&raced("refresh"), "", "c [3, 2, 1, 0] -"),
            (&raced("refresh from=1 unseen"), "", "c [3, 2, 1, 0] - or b"),
            (&raced("refresh from=2 unseen"), "", "c [3, 2, 1, 0] - or b"),
            (
                &["add", "edit source=b", "edit source=b from=0 unseen"],
                "",
                "b [2, 1, 0] -",
            ),
        ],
        declared,
    );
}

#[test]
fn a_retirement_holds_where_its_change_has_arrived() {
    table(
        &[
            (&["add", "retire"], "marker=1", "retired"),
            (&["add", "retire on=x carried"], "", "live"),
            (&["add", "retire on=x carried"], "arrived=1", "retired"),
            (&["add", "retire on=x carried"], "undone=1", "unsure"),
            (&["add", "retire on=x unmarks"], "marker=1 undone=1", "live"),
            (&["add", "retire on=x unmarks"], "", "unsure"),
            (&["add", "retire unmarks"], "", "retired"),
            (&["add", "retire unmarks"], "marker=1", "live"),
            (&["add", "retire", "restore"], "", "live"),
            (&["add", "retire", "restore on=x carried"], "", "retired"),
            (
                &["add", "retire", "restore on=x carried"],
                "arrived=2",
                "live",
            ),
            (&["add", "retire", "retire on=x carried"], "", "retired"),
            (&["add on=y", "retire early"], "branch-since=1", "early"),
            (
                &["add on=y", "retire early"],
                "branch-since=1 older=1",
                "retired",
            ),
            (
                &["add on=y", "retire on=x carried early"],
                "arrived=1 branch-since=1",
                "early",
            ),
            (
                &["add on=y", "retire on=x carried early"],
                "arrived=1 branch-since=0",
                "retired",
            ),
            (
                &["add on=y", "retire on=x carried early"],
                "arrived=1 branch-since=1 marker=1",
                "retired",
            ),
            (
                &["add on=y", "retire on=x carried"],
                "arrived=1 branch-since=1",
                "retired",
            ),
        ],
        |fact, says| match retirement(fact, says).unwrap() {
            Retirement::None => "live".into(),
            Retirement::Arrived(_) => "retired".into(),
            Retirement::Unsure(_) => "unsure".into(),
            Retirement::Early(_) => "early".into(),
        },
    );
}

#[test]
fn a_fact_is_elsewhere_only_where_it_surely_has_not_arrived() {
    let unsure = "Unsure(CitationsDeleted)";
    table(
        &[
            (&["add on=x docs=d"], "", "Elsewhere"),
            (&["add on=x", "cite on=x docs=d"], "", "Elsewhere"),
            (&["add on=x", "cite on=y docs=d"], "Held", "Here"),
            (&["add", "cite docs=d"], "Held", "Here"),
            (&["add on=x docs=d", "uncite on=x"], "Held", "Here"),
            (&["add on=x"], "Created", "Here"),
            (&["add on=x"], "Unchanged", "Elsewhere"),
            (
                &["add on=x"],
                "Unchanged branch-since=0",
                "Unsure(NeverSeen)",
            ),
            (&["add on=x"], "Changed", "Unsure(NeverSeen)"),
            (&["add"], "Changed", "Here"),
            (&["add on=x"], "Unrelated", "Unsure(UnknownCommit)"),
            (&["add on=x"], "Reverted", "Unsure(Reverted)"),
            (&["add on=x"], "sound", "Here"),
            (&["add on=x", "cite on=x docs=d"], "deleted", unsure),
            (&["add", "cite on=x docs=d"], "deleted", "Here"),
            // A citation came with the fact if it was made on the same commit or side branch.
            (&["add head=1", "cite head=1 docs=d"], "deleted", unsure),
            (&["add head=1", "cite head=2 docs=d"], "deleted", "Here"),
            (
                &["add on=x head=1", "cite on=x head=2 docs=d"],
                "deleted",
                unsure,
            ),
            (&["add format-1 docs=d"], "deleted", unsure),
            (&["add format-1", "cite format-1 docs=d"], "deleted", "Here"),
        ],
        |fact, says| {
            let cited = if says.0 == "deleted" {
                Cited::Deleted
            } else {
                Cited::Never
            };
            format!(
                "{:?}",
                presence(fact, cited, says.0 == "sound", says).unwrap()
            )
        },
    );
}

#[test]
fn the_documents_choose_among_values_for_the_same_content() {
    let recount: &[&str] = &["add value=1 docs=d", "refresh value=2 on=x"];
    let raced: &[&str] = &[
        "add value=1",
        "refresh value=2",
        "refresh value=3 from=0 unseen",
    ];
    table(
        &[
            (recount, "", "1"),
            (recount, "marker=2", "1"),
            (recount, "marker=1", "0, unmerged 1"),
            (recount, "marker=1 shown=1", "0, reverted 1"),
            (recount, "marker=1 marker=2", "1"),
            (recount, "marker=1 marker=7 shown=1", "1"),
            (recount, "marker=7", "0"),
            (recount, "marker=7 shown=1", "1"),
            (
                &[
                    "add value=1 docs=d",
                    "refresh value=2 on=x",
                    "refresh from=0",
                ],
                "marker=2 shown=2",
                "1, reverted 2",
            ),
            (&["add value=1", "refresh value=2"], "marker=1", "1"),
            (
                &["add value=1", "refresh value=2"],
                "marker=1 older=1",
                "0, unmerged 1",
            ),
            (
                &["add value=1 docs=d", "refresh value=2 docs= on=x"],
                "marker=1",
                "0, unmerged 1",
            ),
            (&["add value=1", "refresh value=2"], "marker=7", "1"),
            (&["add value=1 docs=d", "refresh"], "marker=7", "1"),
            (
                &["add value=1 computed docs=d", "refresh value=2"],
                "marker=1",
                "1",
            ),
            // The latest value did not replace the one shown, so a stray marker does not bring it back.
            (
                &[
                    "add value=1 docs=d",
                    "refresh value=2 on=x",
                    "refresh value=3 from=0",
                ],
                "marker=2 marker=7 shown=2",
                "1, reverted 2",
            ),
            // A value of a source that has not landed is no rival.
            (
                &[
                    "add value=1",
                    "edit source=external:x value=2 carried",
                    "refresh value=3 from=0 unseen",
                ],
                "",
                "2",
            ),
            (
                &[raced, &["refresh value=3 from=0 unseen"]].concat(),
                "",
                "3, rival 1",
            ),
            (raced, "", "2, rival 1"),
            (raced, "marker=3", "2"),
            (raced, "marker=2 marker=3", "2, rival 1"),
            (
                &[
                    "add value=1",
                    "refresh value=2",
                    "refresh value=3",
                    "refresh value=3 from=0 unseen",
                ],
                "",
                "3",
            ),
        ],
        |fact, says| {
            let choice = choose(fact, &declaration(fact, says).unwrap().claims, says).unwrap();
            let later = match choice.later {
                Some(Later::Unmerged(later)) => format!(", unmerged {}", later.place),
                Some(Later::Reverted(later)) => format!(", reverted {}", later.place),
                None => String::new(),
            };
            let rival = choice.rival.map(|rival| format!(", rival {}", rival.place));
            format!("{}{later}{}", choice.claim.place, rival.unwrap_or_default())
        },
    );
}
