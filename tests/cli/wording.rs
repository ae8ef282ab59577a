//! The words of every finding and the spelling of every command, as `insta` snapshots, and messages
//! that must not mislead.
//! `INSTA_UPDATE=always cargo test wording` accepts a change.

use git_fact::command::{CiteFlag, Command, RefreshFlag, Setting};
use git_fact::ledger::{BasisKind, Source};
use git_fact::marker::{Page, Verdict};
use git_fact::report::finding::{help, remarks};
use git_fact::select::Selector;
use git_fact::verify::{Doubt, Fate, Finding, InputProblem, Problem, Statement};
use git_fact::{Error, Str};
use jiff::civil::date;

use crate::released::{AT, format_1};
use crate::support::{Repo, config, span};

fn statement(value: &str, source: Source) -> Statement {
    Statement {
        value: value.into(),
        source,
        basis: BasisKind::Asserted,
        by: "Test".into(),
        verified_on: date(2026, 1, 5),
    }
}

fn worded(finding: &Finding) -> String {
    let lines = remarks(finding)
        .chain([help(finding)])
        .filter(|line| !line.is_empty());
    let more: String = lines.map(|line| format!("  {line}\n")).collect();
    format!("{} {finding}\n{more}", finding.rule().code())
}

#[test]
fn problems() {
    let counted = |value| statement(value, Source::External("prod".into()));
    let read = |path| statement("4", Source::file(path));
    let passage = Page::new("a.md", &span("rate", "4"), "rate", &[])
        .marked
        .remove(0);
    let disagrees = |verdict| Problem::DocDisagrees {
        shown: "4".into(),
        verdict,
        is_value_stale: false,
    };
    let broken = |failure| Problem::InvariantBroken {
        expression: Source::Expression("{a} < 2".into()),
        failure,
        operands: vec!["{a} is 3".into()],
        places: vec![("a.json".into(), Some(2)), ("b.txt".into(), None)],
    };
    let problems = [
        Problem::SourceMissing {
            why: Error::new("a.json is gone"),
            seems_moved_to: Some("b.json".into()),
        },
        Problem::SourceMoved {
            was: read("a.json"),
            current: Some("5".into()),
        },
        Problem::SourceMoved {
            was: read("a.json"),
            current: None,
        },
        Problem::Expired {
            was: counted("4"),
            fresh_through: date(2026, 2, 4),
        },
        Problem::DatedInTheFuture(counted("4")),
        Problem::NoTtl(counted("4")),
        Problem::MarkerVanished(Fate::Stayed(passage.clone())),
        Problem::MarkerVanished(Fate::MayBeEnded(passage.clone())),
        Problem::MarkerVanished(Fate::Reverted(passage)),
        Problem::MarkerVanished(Fate::PassageDeleted),
        Problem::MarkerVanished(Fate::PageDeleted),
        Problem::MarkerVanished(Fate::NoMarker),
        Problem::MethodMissing(counted("4")),
        Problem::MethodTrap {
            rule: "sample".into(),
            because: "it guesses".into(),
            instead: Some("count".into()),
            is_advisory: false,
        },
        disagrees(Verdict::Lacks { wanted: "5".into() }),
        disagrees(Verdict::HoldsFormer { former: "3".into() }),
        disagrees(Verdict::Unformattable {
            reason: "it is no number".into(),
        }),
        Problem::DocUnreviewed,
        Problem::DocWentBack {
            later: counted("5"),
            is_open: false,
        },
        Problem::MarkerMalformed {
            reason: "it is never closed".into(),
        },
        Problem::UnknownFact {
            nearest: Some("rates".into()),
        },
        Problem::CitesRetired {
            by: "Test".into(),
            why: Some("unused".into()),
        },
        Problem::InputStale(vec![
            ("a".into(), InputProblem::Elsewhere),
            ("b".into(), InputProblem::Stale),
            ("c".into(), InputProblem::Unknown),
            (
                "d".into(),
                InputProblem::Changed {
                    from: "1".into(),
                    to: "2".into(),
                },
            ),
        ]),
        broken(None),
        broken(Some(Error::new("division by zero"))),
        Problem::MatchesNothing {
            glob: "src/*".into(),
            regex: "TODO".into(),
        },
        Problem::Conflict([counted("4"), counted("5")].into()),
        Problem::Conflict([read("a.json"), read("b.json")].into()),
        Problem::PolicyConflict {
            authors: vec!["One".into(), "Two".into()],
        },
        Problem::SourceRenamed {
            from: "a.json".into(),
            to: "b.json".into(),
        },
        Problem::LedgerDamaged {
            on: git_fact::repo::Oid::parse("1".repeat(40)).unwrap(),
            reason: "it is not JSON".into(),
        },
        Problem::PolicyUnreadable {
            by: "Bo".into(),
            why: Error::new("line 1: the rule has no name"),
        },
        Problem::Superseded([counted("4"), counted("5")].into()),
        Problem::Unadopted(git_fact::verify::Rule::SourceMoved),
    ];
    let finding = |problem| Finding {
        path: Some("a.md".into()),
        recorded: Some("4".into()),
        ..Finding::new(problem, Some("rate"), [])
    };
    let doubts = [
        Doubt::CitationsDeleted,
        Doubt::Reverted,
        Doubt::NeverSeen,
        Doubt::UnknownCommit,
        Doubt::OlderBranch,
        Doubt::MayBeRetired { by: "Test".into() },
    ];
    let doubted = doubts.map(|doubt| Finding {
        doubt: Some(doubt),
        ..finding(Problem::DocUnreviewed)
    });
    let travelled = Finding {
        branch: Some("side".into()),
        history_cut: true,
        ..finding(Problem::DocUnreviewed)
    };
    let findings = problems
        .map(finding)
        .into_iter()
        .chain(doubted)
        .chain([travelled]);
    insta::assert_snapshot!(findings.map(|it| worded(&it)).collect::<String>());
}

#[test]
fn commands_keep_users_text_as_one_word() {
    let (fact, doc) = (|| Str::from("rate"), || Str::from("it's $(a).md"));
    let selector = || Selector::Key("a b".into()).to_string();
    let cite = |line, replace: Option<&str>, flag: Option<CiteFlag>| Command::CiteWith {
        fact: fact(),
        doc: doc(),
        line,
        replace: replace.map(Str::from),
        flags: Vec::from_iter(flag),
    };
    let settings = [
        Setting::Estimate,
        Setting::Expression,
        Setting::Lines,
        Setting::Method,
        Setting::Selector(selector()),
        Setting::Source(None),
        Setting::Source(Some(doc())),
        Setting::Ttl,
        Setting::Value,
    ];
    let flags = [
        RefreshFlag::Confirm,
        RefreshFlag::Retarget,
        RefreshFlag::Value,
        RefreshFlag::Yes,
    ];
    let commands = [
        Command::AddMint {
            series: "B-".into(),
        },
        Command::AddRead {
            fact: fact(),
            source: "a b.json".into(),
            selector: selector(),
            used_in: vec![doc()],
        },
        Command::Cite {
            fact: fact(),
            doc: doc(),
            line: Some(3),
        },
        Command::CiteConfirm {
            fact: fact(),
            doc: doc(),
        },
        Command::CiteRemove {
            fact: fact(),
            doc: doc(),
            line: None,
        },
        cite(Some(3), Some("-1"), Some(CiteFlag::All)),
        cite(None, None, Some(CiteFlag::Open)),
        Command::Log { fact: fact() },
        Command::Restore { fact: fact() },
        Command::Retire { fact: fact() },
        Command::Show { fact: fact() },
        Command::SyncFetch {
            from: Some("a;b".into()),
            base: Some("main".into()),
        },
        Command::SyncWith {
            remote: "a b".into(),
        },
        Command::Verify { fact: Some(fact()) },
    ];
    let all = commands
        .into_iter()
        .chain(settings.map(|it| Command::edit("rate", it)))
        .chain(flags.map(|it| Command::refresh_with("rate", it)));
    insta::assert_snapshot!(all.map(|it| format!("{it}\n")).collect::<String>());
}

#[test]
fn a_whole_report() {
    insta::assert_snapshot!(format_1().fact(&format!("verify {AT}")).exits(1).text());
}

#[test]
fn a_page_is_held_against_what_the_source_says_now() {
    let repo = Repo::priced();
    repo.commit(&[
        ("config.json", &config("0.07", "a")),
        (
            "README.md",
            &format!("It costs {} a minute.\n", span("rate", "0.09")),
        ),
    ]);
    repo.fact("verify")
        .says("README.md says 0.09, but rate is 0.07");
}

#[test]
fn a_stale_value_is_not_given_as_the_present_one() {
    let page = |port| format!("The port is {}.\n", span("port", port));
    for (how, after) in [
        ("--run 'cut -c8- port.py'", "PORT = 7070\n"),
        ("8080 --method read", "PORT = 7070\n"),
        ("--symbol PORT", "PORT = pick(7070)\n"),
        ("--symbol PORT", "ADDRESS = 7070\n"),
    ] {
        let repo = Repo::with(&[("port.py", "PORT = 8080\n"), ("README.md", &page("8080"))]);
        repo.fact(&format!("add port {how} --source port.py")).ok();
        repo.commit(&[("port.py", after), ("README.md", &page("9090"))]);
        repo.fact("verify")
            .says("says 9090, but port was last recorded as 8080, which may be out of date too")
            .never_says("port is 8080");
    }
}

#[test]
fn the_summary_accounts_for_errors_that_leave_every_fact_fresh() {
    let repo = Repo::priced();
    let wrong = format!("It is {0}, or {0}.\n", span("rate", "0.09"));
    repo.commit(&[("a.md", &wrong), ("b.md", &wrong)]);
    let state = "1 fact, 1 fresh, 0 stale; 2 documents to fix";
    repo.fact("verify").says(&format!("{state}; 4 errors"));
    repo.fact("status").says(state);
    repo.git(&["notes", "--ref=facts", "add", "-m", "junk", "HEAD"]);
    repo.fact("verify")
        .says(&format!("{state}; 1 problem in the ledger; 5 errors"));
}

#[test]
fn verify_with_no_facts_says_that_it_read_no_text() {
    let repo = Repo::with(&[("README.md", "Hello.\n")]);
    repo.fact("verify")
        .ok()
        .says("no facts")
        .says("git fact scan");
    repo.fact("verify --base HEAD")
        .ok()
        .never_says("git fact scan");
}

#[test]
fn a_source_with_no_single_value_shows_what_was_found() {
    let repo = Repo::with(&[
        (
            "a.py",
            "import os\nWAIT = int(os.getenv('W', 30))\nMODES = ['a', 'b']\n",
        ),
        ("a.toml", "[server]\nport = 1\n"),
    ]);
    let sources = [
        "a.py --symbol WAIT",
        "a.py --symbol MODES",
        "a.toml --key server",
        "a.toml",
        "'*.py'",
        "external:invoice",
    ];
    let refusal = |source| {
        repo.refuses(&format!("add n --source {source}"), "no single value")
            .text()
    };
    insta::assert_snapshot!(sources.map(refusal).concat());
}

#[test]
fn a_false_invariant_says_where_its_operands_are() {
    let repo = Repo::priced();
    repo.commit(&[("src/a.py", "pass\n"), ("LIMIT", "\nmax 1\n")]);
    repo.fact(r#"add untraced --expr 'count(matches("src/**", "tracing")) == 0'"#)
        .ok();
    repo.fact(r#"add cheap --expr '{rate} < pattern("LIMIT", "max (.+)")'"#)
        .ok();
    repo.commit(&[
        ("src/b.py", "import os\nimport tracing\n"),
        ("LIMIT", "\nmax 0.01\n"),
    ]);
    repo.fact("verify --format short")
        .says("src/b.py:2:1: error:")
        .says("; see src/b.py:2")
        .says("; see LIMIT:2, config.json:2");
    repo.fact("verify untraced").says(
        "as when a feature has shipped, update the documents and: git fact retire untraced -m WHY",
    );
}

#[test]
fn selectors_are_explained_only_to_whoever_types_one() {
    let repo = Repo::with(&[("a.py", "MAX = 30\n")]);
    repo.refuses(
        "add n --source a.py --pattern 'MIN = (.+)'",
        "the first (group)",
    );
    repo.refuses("add n --source a.py --symbol unheard_of", "Type.member");
    repo.fact("add by-pattern --source a.py --pattern 'MAX = (.+)'")
        .ok();
    repo.fact("add by-symbol --source a.py --symbol MAX").ok();
    repo.commit(&[("a.py", "pass\n")]);
    for command in ["verify", "refresh", "refresh by-pattern"] {
        repo.fact(command)
            .says("if it is in another file: git fact edit by-pattern --source PATH")
            .never_says("(group)")
            .never_says("Type.member");
    }
}

#[test]
fn refresh_does_not_send_you_to_refresh() {
    let page = |wait| format!("It waits {} seconds.\n", span("wait", wait));
    let repo = Repo::with(&[("a.py", "WAIT = 30\n"), ("README.md", &page("30"))]);
    repo.fact("add wait --source a.py --symbol WAIT").ok();
    repo.fact("add twice --expr '{wait} * 2'").ok();
    repo.commit(&[("a.py", "WAIT = pick(40)\n"), ("README.md", &page("45"))]);
    repo.fact("refresh")
        .exits(1)
        .says("git fact edit wait --pattern REGEX")
        .says("twice depends on wait")
        .never_says("git fact refresh");
}
