//! A stored policy, whose patterns nobody has checked, read and then asked for verdicts.
#![no_main]

use git_fact::policy::{Call, FindingSubject, Input, Policy};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(policy) = Policy::load(&[text]) else {
        return;
    };
    policy.judge_method("rate", "read it off the café's dashboard");
    policy.judge_finding(&FindingSubject {
        code: "FACT-002",
        fact: "rate",
        path: Some("docs/a.md"),
        text: "rate moved",
        tag: None,
    });
    policy.judge_call(
        &Call {
            tool: "Bash".into(),
            input: Input::Shell("a b".into()),
        },
        None,
    );
});
