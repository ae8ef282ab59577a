//! The fold, on entries made by hand.

use super::*;

/// One name's entries, each following the one before.
fn entries(name: &str, ops: Vec<Op>) -> Vec<Entry> {
    let mut entries: Vec<Entry> = Vec::new();
    for (op, seq) in ops.into_iter().zip(1..) {
        let prev = entries.last().map(|last| last.id).into_iter().collect();
        let (id, at) = (
            Digest::of(format!("{name} {seq}")),
            jiff::Timestamp::UNIX_EPOCH,
        );
        entries.push(Entry {
            id,
            name: name.into(),
            seq,
            prev,
            at,
            by: "".into(),
            note: None,
            op,
            origin: Origin::default(),
            carried_by: Vec::new(),
            from_fork: false,
        });
    }
    entries
}

fn ledger(entries: impl IntoIterator<Item = Entry>) -> Ledger {
    let mut ledger = Ledger::default();
    ledger.add(entries);
    ledger
}

fn attest(change: impl FnOnce(&mut Attestation)) -> Op {
    let mut it = Attestation::new(
        Action::Add,
        Watch::bare(Source::Unknown),
        jiff::Timestamp::UNIX_EPOCH,
    );
    change(&mut it);
    Op::Attest(Box::new(it))
}

fn named(names: &[&str]) -> Ledger {
    ledger(
        names
            .iter()
            .flat_map(|name| entries(name, vec![attest(|_| ()), attest(|_| ())])),
    )
}

#[test]
fn a_bare_name_stands_for_each_context_and_no_other_fact() {
    let ledger = named(&[
        "a",
        "b",
        "c",
        "rows",
        "rows-old",
        "rows@fixture",
        "rows@live",
        "rowsx",
        "w",
        "x",
        "y",
        "z",
    ]);
    let family = |name| {
        ledger
            .family(name)
            .unwrap()
            .iter()
            .map(|fact| (fact.name(), fact.entries.len()))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        family("rows"),
        [("rows", 2), ("rows@fixture", 2), ("rows@live", 2)]
    );
    assert_eq!(family("rows@live"), [("rows@live", 2)]);
    assert!(ledger.family("row").is_err());
}

#[test]
fn only_a_near_name_is_suggested() {
    let ledger = named(&["unit-cost", "ab", "rows@live"]);
    let near = ["Unit-Cost", "unit-co", "unit-c", "unit-rate", "xy", "rows"]
        .map(|name| ledger.nearest(name));
    assert_eq!(
        near,
        [
            Some("unit-cost"),
            Some("unit-cost"),
            None,
            None,
            None,
            Some("rows@live")
        ]
    );
}

#[test]
fn a_removed_citation_stays_removed_until_it_is_asked_for() {
    let lists = || attest(|it| it.used_in = vec!["a.md".into(), "b.md".into()]);
    let asks =
        |doc: &str| attest(|it| (it.used_in, it.recited) = (vec![doc.into()], vec![doc.into()]));
    let remove = || Op::Uncite { doc: "a.md".into() };
    for (ops, is_removed) in [
        (vec![lists(), lists()], false),
        (vec![lists(), remove(), lists()], true),
        (vec![lists(), remove(), asks("b.md")], true),
        (
            vec![lists(), remove(), lists(), asks("a.md"), lists()],
            false,
        ),
        (vec![lists(), remove(), asks("a.md"), Op::Retire], true),
    ] {
        let ledger = ledger(entries("f", ops));
        assert_eq!(
            ledger.fact("f").unwrap().is_uncited_last("a.md"),
            is_removed
        );
    }
}
