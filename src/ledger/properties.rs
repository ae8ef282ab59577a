//! Seeded property tests of a line's spelling and of the fold.

use jiff::Timestamp;
use proptest::collection::{btree_map, vec};
use proptest::option::of;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::line::{Fault, parse, seal, split};
use super::*;
use crate::Str;
use crate::digest::Sha256;
use crate::select::Selector;

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}

fn text() -> impl Strategy<Value = Str> {
    vec(any::<char>(), 0..6).prop_map(Str::from_iter)
}

/// Some of these could be taken for another kind of source.
fn path() -> impl Strategy<Value = Str> {
    let parts = ["a", "é \"b\"\n", "glob:", "expr:1", "external:x", ".", ".."];
    vec(select(parts.to_vec()), 1..3).prop_map(|parts| parts.join("/").into())
}

fn digest() -> impl Strategy<Value = Digest> {
    any::<u8>().prop_map(|byte| Digest::of([byte]))
}

fn oid() -> impl Strategy<Value = Oid> {
    (digest(), select(vec![40, 64]))
        .prop_map(|(digest, length)| Oid::parse(&digest.hex()[..length]).unwrap())
}

fn time() -> impl Strategy<Value = Timestamp> {
    let (first, last) = (Timestamp::MIN.as_second(), Timestamp::MAX.as_second());
    prop_oneof![first..=last, select(vec![first, -1, 0, last])]
        .prop_map(|second| Timestamp::from_second(second).unwrap())
}

fn watch() -> impl Strategy<Value = Watch> {
    let selector = prop_oneof![
        text().prop_map(Selector::Key),
        text().prop_map(Selector::Symbol),
        (text(), any::<bool>()).prop_map(|(regex, first)| Selector::Pattern { regex, first }),
        (1..=u32::MAX, any::<u32>()).prop_map(|(start, end)| Selector::Lines {
            start,
            end: end.max(start)
        }),
    ];
    let source = prop_oneof![
        4 => (path(), of(selector)).prop_map(|(path, selector)| Source::File { path, selector }),
        1 => prop_oneof![path(), Just("".into())].prop_map(Source::Directory),
        1 => text().prop_map(Source::Glob),
        1 => text().prop_map(Source::External),
        1 => text().prop_map(Source::Expression),
        1 => Just(Source::Unknown),
    ];
    (source, of(oid()), of(digest()), of(digest())).prop_map(|(source, object, sum, picked)| {
        Watch {
            source,
            object,
            checksum: sum.map(|sum| Sha256(sum.0)),
            picked,
        }
    })
}

fn texts() -> impl Strategy<Value = Vec<Str>> {
    vec(text(), 0..3)
}

fn trace() -> impl Strategy<Value = Trace> {
    prop_oneof![
        watch().prop_map(|watch| Trace::Gone(watch.source)),
        watch().prop_map(|watch| Trace::Created(watch.source)),
        (watch(), digest(), digest()).prop_map(|(Watch { source, .. }, before, after)| {
            Trace::Picked {
                source,
                before,
                after,
            }
        }),
        (text(), texts(), texts()).prop_map(|(path, added, removed)| Trace::Lines {
            path,
            added,
            removed
        }),
        (text(), texts(), texts()).prop_map(|(doc, passages, deleted)| Trace::Unmarked {
            doc,
            passages,
            deleted
        }),
    ]
}

fn pairs() -> impl Strategy<Value = Vec<(Str, Str)>> {
    btree_map(text(), text(), 0..3).prop_map(Vec::from_iter)
}

prop_compose! {
    fn attestation()(
        action in select(vec![Action::Add, Action::Mint, Action::Edit, Action::Refresh, Action::Confirm, Action::Cite, Action::Import]),
        basis in prop_oneof![
            Just(Basis::Read),
            Just(Basis::Asserted),
            (of(text()), of(text())).prop_map(|(run, target)| Basis::Measured { run, target }),
            (vec(watch(), 0..3), texts()).prop_map(|(reads, matched)| Basis::Computed { reads, matched }),
        ],
        (from, value, estimate, method) in (of(digest()), text(), any::<bool>(), of(text())),
        (watch, mut state_after_write) in (watch(), vec(watch(), 0..3)),
        (marker_counts, new_passages) in (btree_map(text(), any::<u32>(), 0..2), texts()),
        (verified_at, ttl_days) in (time(), of(any::<u32>())),
        (inputs, moved, anchors) in (pairs(), pairs(), vec((text(), text(), of(any::<[u32; 2]>())), 0..2)),
        (used_in, unmarked, recited) in (vec(text(), 0..3), vec(text(), 0..2), vec(text(), 0..2)),
    ) -> Attestation {
        state_after_write.retain(|_| basis.kind() != BasisKind::Computed);
        let anchor = |(doc, before, nth)| crate::marker::Anchor { doc, before, nth, ..Default::default() };
        let mut it = Attestation {
            anchors: anchors.into_iter().map(anchor).collect(),
            action, from, value, basis, watch, method, estimate, verified_at, ttl_days, inputs, used_in,
            unmarked, recited, moved, marker_counts: Vec::from_iter(marker_counts), new_passages, state_after_write,
        };
        if it.contradicts_its_digest() {
            it.watch.picked = Some(Digest::of(&it.value));
        }
        it
    }
}

prop_compose! {
    /// Few names and low numbers, so that entries of one ledger tie.
    fn entry()(
        name in select(vec!["a", "A", "a@live", "a/é"]),
        seq in prop_oneof![4 => 0..3u64, 1 => 0..1u64 << 53],
        (prev, at, by, note) in (vec(digest(), 0..3), time(), text(), of(text())),
        scope in of(select(vec![Scope::DefaultBranch, Scope::OtherBranch, Scope::Everywhere])),
        (branch, head, base, carried_by) in (of(text()), of(oid()), of(oid()), vec(trace(), 0..2)),
        alongside in vec((text(), text()).prop_map(|(path, fingerprint)| super::BranchLine { path, fingerprint }), 0..2),
        op in prop_oneof![
            5 => attestation().prop_map(|it| Op::Attest(Box::new(it))),
            1 => Just(Op::Retire),
            1 => Just(Op::Restore),
            1 => text().prop_map(|doc| Op::Uncite { doc }),
            1 => text().prop_map(|text| Op::Policy { text }),
            1 => vec(digest(), 0..3).prop_map(|lines| Op::SetAside { lines }),
            1 => (digest(), vec(digest(), 0..3), of(digest())).prop_map(|(id, prev, from)| {
                let lines = vec![super::Removed { id, prev, from }];
                Op::Redact(Box::new(super::Redaction { facts: vec!["a".into()], lines }))
            }),
        ],
    ) -> Entry {
        let name = match op {
            Op::Policy { .. } => POLICY,
            Op::SetAside { .. } | Op::Redact(_) => HOUSEKEEPING,
            _ => name,
        };
        let (id, name, origin) = (Digest::default(), name.into(), Origin { scope, branch, head, base });
        let mut entry = Entry { id, name, seq, prev, at, by, note, op, origin, carried_by, alongside, is_early: seq == 1, from_fork: false };
        seal(&mut entry);
        entry
    }
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_sealed_line_is_one_line_and_parses_to_its_entry(mut entry in entry()) {
        let note = format!("\n {}\r\n", seal(&mut entry));
        let read: Vec<_> = split(note.as_bytes()).map(parse).collect();
        prop_assert_eq!(read, [Ok(entry)]);
    }

    #[test]
    fn a_right_hash_on_mangled_fields_never_panics(mut entry in entry(), at: Index, cut in 0..9usize, put in text()) {
        let line = seal(&mut entry);
        let mut rest = line.split_once("\",").unwrap().1.to_owned();
        let at = rest.floor_char_boundary(at.index(rest.len()));
        rest.replace_range(at..rest.ceil_char_boundary(at + cut), &put);
        let id = Digest::of(&rest);
        match parse(format!(r#"{{"v":1,"entry":"{id}",{rest}"#).as_bytes()) {
            Ok(entry) => prop_assert_eq!(entry.id, id),
            Err(fault) => prop_assert!(matches!(fault, Fault::Damaged(_))),
        }
    }

    #[test]
    fn noise_is_damage(bytes in vec(any::<u8>(), 0..100), opening in select(vec!["", r#"{"v":1,"entry":"b3:"#])) {
        let is_damage = matches!(parse(&[opening.as_bytes(), &bytes].concat()), Err(Fault::Damaged(_)));
        prop_assert!(is_damage);
    }
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn changing_adding_or_dropping_any_byte_is_damage(mut entry in entry(), flip in 1..=255u8) {
        let line = seal(&mut entry).into_bytes();
        for (at, &byte) in line.iter().enumerate() {
            // 0x20 changes a letter's case.
            for put in [&[byte ^ flip][..], &[byte ^ 0x20], &[byte, b' '], &[]] {
                let changed = [&line[..at], put, &line[at + 1..]].concat();
                match parse(&changed) {
                    Err(Fault::Damaged(_)) => {}
                    // Only a later version can tell whether this is one of its lines.
                    Err(Fault::Newer(_)) => prop_assert_eq!(at, r#"{"v":"#.len()),
                    // What a line means follows from its fields, which the hash covers.
                    Ok(read) => prop_assert_eq!((at, &read), (r#"{"v":"#.len(), &entry)),
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn the_fold_ignores_order_batches_and_repeats(
        entries in vec(entry(), 1..10),
        repeats in vec((any::<Index>(), any::<bool>()), 0..10),
        seed: u64,
        batch in 1..6usize,
    ) {
        let mut once = Ledger::default();
        once.add(entries.clone());
        prop_assert!(entries.iter().all(|entry| once.named(&entry.name).contains(entry)));

        // A fork's copy of the team's entry must not take its place.
        let copies = repeats.iter().map(|&(at, from_fork)| Entry { from_fork, ..at.get(&entries).clone() });
        let mut shuffled: Vec<_> = copies.chain(entries.clone()).collect();
        fastrand::Rng::with_seed(seed).shuffle(&mut shuffled);
        let mut again = Ledger::default();
        shuffled.chunks(batch).for_each(|part| again.add(part.to_vec()));
        prop_assert_eq!(again.into_entries(), once.into_entries());
    }
}
