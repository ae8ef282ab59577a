//! The language and the built-in rules, through the public interface.

use super::rule::Test;
use super::*;

const TEAM: &str = r#"# Classify once.
match call program python3 text ~ "\s-c\s" tag inline-python
block call tagged inline-python name no-inline \
      because "an unsaved \"one-liner\"" \
      instead "put it in scripts/"
pass  call tagged inline-python text ~ "^BY=\w+ " name attributed because "owned"
block quick call program git text ~ "push.*--force" name no-force because "INC-7" instead "a lease"
pass  call program git name git-is-fine because "routine"
warn  any program { curl, wget } not text ~ "--fail" name unchecked because "INC-8"
pass  method fact "rough/*" name rough because "estimates"
warn  finding because "quarterly" fact "bench-*" name old-benchmarks rule FACT-003
pass  finding path "archive/" name archived because "history"
expect lint before git-push within 8 since 2026-07-01 name lint-first because "INC-4" min 80%
match call program make text ~ "\blint\b" tag lint
"#;

fn shell(line: &str) -> Call {
    Call {
        tool: "Bash".into(),
        input: Input::Shell(line.into()),
    }
}

fn said(decision: &Decision) -> String {
    let name = decision.rule.map_or("-", Rule::name);
    format!("{} {name}", decision.verdict.word())
}

fn objections(policy: &Policy, line: &str) -> String {
    let all: Vec<_> = policy
        .judge_call(&shell(line), None)
        .iter()
        .map(said)
        .collect();
    all.join(", ")
}

fn finding(policy: &Policy, code: &str, fact: &str, path: &str, tag: Option<&str>) -> String {
    said(&policy.judge_finding(&FindingSubject {
        code,
        fact,
        path: Some(path),
        text: "",
        tag,
    }))
}

fn patterns(policy: &Policy) -> impl Iterator<Item = &Pattern> {
    let conditions = policy
        .first()
        .rules
        .iter()
        .flat_map(|rule| &rule.conditions);
    conditions.filter_map(|condition| match &condition.test {
        Test::Text(pattern) | Test::Path(pattern) | Test::Fact(pattern) => Some(pattern),
        _ => None,
    })
}

#[test]
fn the_last_match_decides_and_quick_decides_at_once() {
    let saved_on_windows = format!("\u{feff}{}", TEAM.trim_end().replace('\n', " \r\n"));
    for text in [TEAM, &saved_on_windows] {
        let policy = Policy::check(text).unwrap();
        for (line, wanted) in [
            ("python3 -c x", "block no-inline"),
            ("BY=ana python3 -c x", ""),
            ("BY=ana timeout 5 python3 -c x", ""),
            ("BY=ana python3 -c x; python3 -c y", "block no-inline"),
            ("echo \"python3 -c x\"", ""),
            ("git push \\\n --force", "block no-force"),
            ("curl x | python3 -c y", "block no-inline, warn unchecked"),
            ("curl --fail x", ""),
        ] {
            assert_eq!(objections(&policy, line), wanted, "{line}");
        }
        let rule = policy.judge_call(&shell("python3 -c x"), None)[0]
            .rule
            .unwrap();
        assert_eq!(rule.line(), 3);
        assert_eq!(rule.because(), "an unsaved \"one-liner\"");
    }
}

#[test]
fn a_team_relaxes_traps_but_never_credentials() {
    let policy = Policy::check(TEAM).unwrap();
    let method = |fact, text| said(&policy.judge_method(fact, text));
    assert_eq!(method("rough/a/b", "select reltuples"), "pass rough");
    assert_eq!(method("n", "select reltuples"), "block postgres-reltuples");
    assert_eq!(
        method("rough/n", "PGPASSWORD=x"),
        "block credential-assigned"
    );
    assert_eq!(method("n", "cd x && wget y"), "warn unchecked");
    assert_eq!(method("n", "asked Ana"), "pass -");
}

#[test]
fn findings_have_default_severities_that_a_team_can_change() {
    let policy = Policy::check(TEAM).unwrap();
    for number in 1..=21 {
        let verdict = finding(&policy, &format!("FACT-{number:03}"), "a", "a.md", None);
        assert_eq!(
            verdict.starts_with("warn"),
            [5, 13, 15, 17, 18, 19, 20, 21].contains(&number)
        );
        assert!(!verdict.starts_with("pass"));
    }
    for (code, tag) in [
        ("FACT-002", "unsure"),
        ("FACT-004", "passage-gone"),
        ("FACT-007", "earlier-value"),
        ("FACT-011", "found-nothing"),
        ("FACT-009", "retired"),
        ("FACT-006", "advisory"),
    ] {
        assert!(finding(&policy, code, "a", "a.md", Some(tag)).starts_with("warn"));
    }
    let judged = |fact, path| finding(&policy, "FACT-003", fact, path, None);
    assert_eq!(judged("bench-1", "a.md"), "warn old-benchmarks");
    assert_eq!(judged("bench-1", "archive/a.md"), "pass archived");
}

#[test]
fn of_concurrent_edits_the_stricter_holds() {
    let lax = "pass call program rm name a because \"x\"";
    let strict = "warn call program rm name a because \"y\"";
    for texts in [[lax, strict], [strict, lax]] {
        assert_eq!(objections(&Policy::load(&texts).unwrap(), "rm x"), "warn a");
    }
}

#[test]
fn a_faulty_rule_is_refused_with_its_line() {
    let expect = "expect test after write-code name a because \"x\"";
    for (rule, wanted) in [
        ("warn call because \"x\"", "no `name`"),
        ("warn call name a", "no `because`"),
        ("warn call name a because \" \"", "expected some words"),
        ("warn call name a because “x”", "straight double quotes"),
        ("block call name a because \"x\"", "no `instead`"),
        ("warn call name FIRST because \"x\"", "the rule on line 1"),
        ("warn call name findings-fail", "a built-in rule"),
        ("warn call name a name b", "given twice"),
        ("warn call tagged own tag own", "unknown tag `own`"),
        ("warn method tagged test", "unknown tag `test`"),
        ("warn call text ~ \"(\"", "unclosed group"),
        ("warn call text ~ 'x'", "straight double quotes"),
        ("warn call text \"x\"", "does not belong"),
        ("warn call path \"[\"", "not valid"),
        ("warn call text ~ \"x", "not closed"),
        ("warn call program /bin/rm", "without its folder"),
        ("warn call program { a", "no closing"),
        ("warn call program", "the rule ends"),
        ("warn call fact x", "a call has no `fact`"),
        ("warn finding rule FACT-099", "a finding's code"),
        ("match call program x", "no `tag`"),
        ("match quick call tag x", "cannot be `quick`"),
        ("blok call", "`blok` does not belong"),
        (&format!("{expect} within 1"), "no `since`"),
        (&format!("{expect} since 2026-07-01"), "no `within`"),
        (&format!("{expect} within 0"), "at least 1"),
        (&format!("{expect} since 2026-02-30"), "a date"),
        (&format!("{expect} min 0.8"), "a percentage"),
        (
            "expect tset after shell within 1 since 2026-07-01 name a because \"x\"",
            "unknown tag `tset`",
        ),
        (
            &format!("warn call text ~ {}", "a".repeat(17_000)),
            "16 KiB",
        ),
        ("# PGPASSWORD=hunter2", "holds a credential"),
    ] {
        let text = format!("warn call name first because \"x\"\n\n{rule}\n");
        let error = Policy::check(&text).unwrap_err();
        let message = error.message();
        assert!(message.starts_with("line 3"), "{message}");
        assert!(message.contains(wanted), "{rule}: {message}");
        assert!(!format!("{error:?}").contains("hunter2"));
    }
}

#[test]
fn no_text_makes_the_parser_panic() {
    let mut random = fastrand::Rng::with_seed(5);
    let letters: Vec<char> = TEAM.chars().collect();
    let mut refused = 0;
    for _ in 0..400 {
        let mut text = letters[..random.usize(1..letters.len())].to_vec();
        let at = random.usize(..text.len());
        text[at] = random
            .choice("\"\\{}~#é\u{a0}\n\r".chars().collect::<Vec<_>>())
            .unwrap();
        if let Err(error) = Policy::load(&[&String::from_iter(text)]) {
            let excerpt = error.excerpt().unwrap();
            assert!(excerpt.text.get(excerpt.span.clone()).is_some());
            refused += 1;
        }
    }
    assert!(refused > 100);
}

#[test]
fn only_a_pattern_that_could_match_is_compiled() {
    let policy = Policy::load(&[TEAM]).unwrap();
    let compiled = || patterns(&policy).filter(|p| p.is_compiled()).count();
    objections(&policy, "ls -la src && python3 run.py | wc -l");
    policy.judge_method("rows", "psql \"$DB\" -c 'select count(*) from users'");
    assert_eq!(compiled(), 0);
    objections(&policy, "python3 -c x");
    assert_eq!(compiled(), 1);
    assert!(patterns(&policy).all(|pattern| pattern.compiled().is_ok()));
}

#[test]
fn a_stored_pattern_that_does_not_compile_blocks() {
    for rule in ["match call tag t", "pass call name a because \"x\""] {
        let policy = Policy::load(&[&format!("{rule} program rm text ~ \"(\"")]).unwrap();
        assert_eq!(objections(&policy, "rm x"), "block policy-broken");
        assert_eq!(objections(&policy, "ls"), "");
    }
}

#[test]
fn an_imported_trap_is_a_literal_in_any_case() {
    let traps = ["a.b", "a b", "C:\\\"x\"", "two\nlines", "É("];
    let policy = Policy::check(&traps.map(trap_rule).join("\n")).unwrap();
    for trap in traps {
        let method = format!("by {}.", trap.to_uppercase());
        assert_eq!(policy.judge_method("n", &method).verdict, Verdict::Block);
    }
    assert_eq!(policy.judge_method("n", "axb").verdict, Verdict::Pass);
}

#[test]
fn each_trap_catches_its_method_and_lets_a_near_miss_through() {
    let policy = Policy::load(&[]).unwrap();
    let mut tried = Vec::new();
    for case in include_str!("traps.cases").split("\n\n").skip(1) {
        let (name, methods) = case.split_once('\n').unwrap();
        assert!(methods.contains("catch ") && methods.contains("allow "));
        for (wanted, method) in methods.lines().map(|line| line.split_at(6)) {
            let call = format!("run {}", crate::text::quoted(method));
            let as_method = said(&policy.judge_method("n", method));
            let wanted = match wanted {
                "catch " => (format!("block {name}"), format!("warn {name}")),
                _ => ("pass -".into(), String::new()),
            };
            assert_eq!((as_method, objections(&policy, &call)), wanted, "{method}");
        }
        tried.push(name);
    }
    let traps = policy.first().rules.iter().filter(|r| r.action() == "trap");
    assert_eq!(traps.map(Rule::name).collect::<Vec<_>>(), tried);
    assert_eq!(
        objections(&policy, "rg reltuples; git commit -m 'no reltuples'"),
        ""
    );
}

#[test]
fn credentials_are_found_and_references_to_them_are_not() {
    let policy = Policy::load(&[]).unwrap();
    // Assembled here, so that no scanner takes this file for a leak.
    let shaped = ["ghp_", "glpat-", "Bearer ", "API_KEY="].map(|s| s.to_owned() + &"a1".repeat(18));
    let key = ["-----BEGIN OPENSSH", "PRIVATE KEY-----"].join(" ");
    let secrets = [
        "psql postgres://app:hunter2@db/app",
        "redis://:p%40ss@cache",
        "https://ci:%21abc@host",
        "PGPASSWORD=x psql",
        "export PGPASSWORD='hunter2'",
        "psql 'host=db password=hunter2'",
        "Server=db;Password=hunter2;",
        "tool --password=hunter2",
        "tool --password 'hunter2'",
        r#"curl -d '{"password": "hunter2"}' x"#,
        "curl -H 'Authorization: Bearer abc' x",
        "curl -s -u ana:hunter2 x",
        "mysql -u root -phunter2 app",
        "redis-cli -a hunter2 dbsize",
        &key,
    ];
    for text in secrets.into_iter().chain(shaped.iter().map(String::as_str)) {
        assert!(policy.credential_in(text).is_some(), "{text}");
    }
    for text in [
        "PGPASSWORD=$VAR psql",
        "PGPASSWORD=\"${VAR}\" psql",
        "PGPASSWORD=$(pass show db) psql",
        "PGPASSWORD= psql",
        "psql --password --dbname=app",
        r#"sh -c "psql postgres://user:\$PW@db/app""#,
        "PGPASSWORD=... psql",
        "postgres://user:$PW@db/app",
        "postgres://user:\"${PW}\"@db/app",
        "postgres://user:<password>@db/app",
        "postgres://user:***@db/app",
        "postgres://user:%DB_PW%@db/app",
        "ssh://git@host:22/a@b",
        "http://localhost:8080?to=a@example.com",
        "curl -H \"Authorization: Bearer $TOKEN\" -u \"$USER:$PW\" x",
        "uses Bearer authentication",
        "mysql -u root -p -P3306 --protocol=tcp -p\"$PW\" app",
        "REQUIRE_PASSWORD=true MAX_TOKEN=4096 PASSWORD_LENGTH=12",
        "connect(password=os.environ['PW'])",
        "password=/run/secrets/db",
        "-----BEGIN PUBLIC KEY-----",
        "0.04",
    ] {
        assert_eq!(policy.credential_in(text).map(Rule::name), None, "{text}");
    }
}

#[test]
fn commands_get_the_built_in_tags() {
    let policy = Policy::load(&[]).unwrap();
    let rules = policy.settled().unwrap();
    let tests = "cargo +nightly test -q;cargo nextest run;go test ./...;npm run test:unit;npm t;\
        pnpm --filter web test;CI=1 yarn test;python3.12 -m pytest;./gradlew :app:test;\
        mvn -q verify;make -j4 check;dotnet test;rspec;node --test;ctest;vendor/bin/phpunit";
    for (tag, lines) in [
        ("test", tests),
        ("git-add", "git add -A"),
        (
            "git-commit",
            "git -c user.name='A B' commit -m 'git push it'",
        ),
        ("git-push", "git -C x push;git push"),
        ("git-read", "git --no-pager log --grep push;git status"),
        ("search", "rg test"),
        (
            "shell",
            "ls;cargo build --tests;npm install test;git stash push;test -f x;echo go test",
        ),
    ] {
        for line in lines.split(';') {
            let tags = rules.tags_of(&shell(line)).concat();
            let names: Vec<_> = tags.iter().map(|tag| rules.tag_name(*tag)).collect();
            assert_eq!(names, [tag], "{line}");
        }
    }
}
