//! A note line: raw, and under a right hash, which the fuzzer could never find by itself.
#![no_main]

use git_fact::digest::Digest;
use git_fact::ledger::{Ledger, line};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut ledger = Ledger::default();
    for (rest, version) in text.lines().flat_map(|rest| [(rest, 1), (rest, 2)]) {
        let _ = line::parse(rest.as_bytes());
        let sealed = format!(r#"{{"v":{version},"entry":"{}",{rest}"#, Digest::of(rest));
        if let Ok(mut entry) = line::parse(sealed.as_bytes()) {
            let again = line::seal(&mut entry);
            assert_eq!(line::parse(again.as_bytes()).as_ref(), Ok(&entry));
            ledger.add([entry]);
        }
    }
    for fact in ledger.facts() {
        let latest = fact.latest();
        let _ = (latest.verified_on(), latest.source().covers("a/b"));
        let _ = (fact.lineage(latest).count(), fact.concurrent_with(latest));
    }
});
