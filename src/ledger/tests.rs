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
            alongside: Vec::new(),
            is_early: false,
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

fn redaction(facts: &[&str], lines: Vec<Removed>) -> Op {
    let facts = facts.iter().map(|it| (*it).into()).collect();
    Op::Redact(Box::new(Redaction { facts, lines }))
}

fn removed(id: Digest, prev: &[Digest]) -> Removed {
    Removed {
        id,
        prev: prev.to_vec(),
        from: None,
    }
}

#[test]
fn redactions_are_a_set_and_none_removes_another() {
    let first = entries(HOUSEKEEPING, vec![Op::Retire])[0].id;
    let ops = vec![
        redaction(&["f"], vec![]),
        redaction(&["f"], vec![removed(first, &[])]),
    ];
    let [one, two] = <[Entry; 2]>::try_from(entries(HOUSEKEEPING, ops)).unwrap();
    let mut ids = [one.id, two.id];
    ids.sort_unstable();
    for order in [[&one, &two, &one], [&two, &two, &one]] {
        let all = Redactions::among(order);
        assert_eq!(all.of_fact("f"), ids);
        assert!(!all.is_empty() && !all.remove(&one));
    }
    assert!(Redactions::among(&entries("f", vec![Op::Retire])).is_empty());
}

#[test]
fn links_lead_past_redacted_lines_even_where_those_form_a_cycle() {
    let mut all = entries("f", vec![Op::Retire; 5]);
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| all[at].id);
    all[4].prev = vec![a, d];
    let lines = vec![removed(b, &[a, c]), removed(c, &[b, a, d])];
    Redactions::among(&entries(HOUSEKEEPING, vec![redaction(&[], lines)])).apply(&mut all);
    let links = Vec::from_iter(all.into_iter().map(|entry| entry.prev));
    assert_eq!(links, [vec![], vec![a], vec![a, d]]);
}

#[test]
fn a_redaction_is_sound_only_under_the_ledgers_own_name_and_of_valid_names() {
    for (name, fact, is_sound) in [
        (HOUSEKEEPING, "f", true),
        ("f", "f", false),
        (HOUSEKEEPING, POLICY, false),
    ] {
        let mut entry = entries(name, vec![redaction(&["g", fact], vec![])]).remove(0);
        entry.origin.scope = Some(Scope::Everywhere);
        let read = line::parse(line::seal(&mut entry).as_bytes());
        assert_eq!(read.is_ok(), is_sound, "{name}, {fact}");
    }
}

#[test]
fn a_tip_is_a_former_one_only_if_no_tracking_ref_names_it() {
    let [a, b] = ["a", "b"].map(|digit| crate::repo::Oid::parse(digit.repeat(40)).unwrap());
    let tips = notes::Tips {
        tracking: vec![a],
        seen: vec![a, b],
        ..Default::default()
    };
    assert_eq!(Vec::from_iter(tips.former()), [b]);
}
