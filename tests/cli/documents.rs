//! Saving an edited document: all of it or none, only inside the work tree, and over nobody's edit.

use crate::repositories::has_reftable;
use crate::support::{Repo, World, config, span};

fn page(rate: &str) -> String {
    format!("It costs {} a minute.\n", span("rate", rate))
}

#[test]
fn nothing_is_written_through_a_link_that_took_the_place_of_a_page_or_its_folder() {
    for (moved, target) in [
        ("docs", "../outside"),
        ("docs/a.md", "../../outside"),
        ("docs/a.md", "../.git/inside"),
    ] {
        let repo = Repo::priced();
        repo.commit(&[("docs/a.md", &page("0.04"))]);
        repo.fact("cite rate docs/a.md").ok();
        // Git trusts the index only for files that are older than it.
        repo.sh("touch -t 202001010000 docs/a.md; git status").ok();
        let place = target.replacen("../", "", moved.matches('/').count());
        repo.sh(&format!("mv {moved} {place}; ln -s {target} {moved}"))
            .ok();
        repo.write("config.json", config("0.05", "a"));
        for line in [
            "refresh",
            "cite --remove rate docs/a.md -m gone",
            "retire rate -m gone",
        ] {
            repo.fact(line);
            assert!(repo.path.join(moved).is_symlink(), "{moved}: {line}");
            assert_eq!(repo.read("docs/a.md"), page("0.04"), "{moved}: {line}");
        }
    }
}

#[test]
fn a_link_that_leads_nowhere_is_no_page() {
    let repo = Repo::priced();
    repo.sh("ln -s nowhere a.md").ok();
    repo.refuses("cite rate a.md", "does not exist");
}

#[test]
fn a_page_over_the_size_limit_is_not_edited() {
    let repo = Repo::priced();
    repo.write("large.md", page("0.04"));
    let file = std::fs::File::options()
        .append(true)
        .open(repo.path.join("large.md"));
    file.unwrap().set_len(65 << 20).unwrap();
    for line in ["cite rate large.md", "cite --confirm rate large.md"] {
        repo.refuses(line, "64 MiB");
    }
}

#[test]
fn a_page_in_an_unknown_encoding_fails_only_when_it_must_change_and_keeps_its_wording() {
    let repo = Repo::with(&[
        ("config.json", &config("0.04", "alpha")),
        ("a.md", "The mode is alpha here.\n"),
    ]);
    repo.fact("add mode --source config.json --key other").ok();
    repo.fact("cite mode a.md --no-marker").ok();
    let latin = b"The mode is alpha here.\n\nCaf\xe9\n";
    repo.write("a.md", latin);
    repo.fact("refresh mode").ok();
    let anchors = || repo.fact("log mode --json").json()[0]["anchors"].clone();
    let before = anchors();
    assert!(before.is_array());
    repo.write("config.json", config("0.04", "1.5 or more"));
    repo.fact("refresh mode").exits(1);
    assert_eq!(std::fs::read(repo.path.join("a.md")).unwrap(), latin);
    assert_eq!(anchors(), before);
}

#[test]
fn a_glob_that_covers_the_page_is_attested_with_its_marker() {
    let repo = Repo::with(&[("docs/terms.md", "Refunds take 14 days.\n")]);
    repo.fact("add days 14 --source 'docs/*.md' --method read --used-in docs/terms.md")
        .ok();
    repo.commit(&[]);
    assert_eq!(repo.statuses(), ["days fresh"]);
}

#[test]
fn citing_writes_an_entry_only_if_it_changes_the_page() {
    let repo = Repo::priced();
    let before = repo.ledger();
    repo.fact("cite rate README.md").ok();
    assert_eq!(repo.ledger(), before);
    repo.write("README.md", page("0.04") + "\nOr 0.04 by card.\n");
    repo.fact("cite rate README.md:3").ok();
    assert_eq!(
        repo.fact("log --json").json()[0]["marker_counts"]["README.md"],
        2
    );
}

#[test]
fn each_line_that_changes_or_goes_is_shown_with_its_number() {
    let (repo, open) = (Repo::priced(), "<!-- fact:rate @review -->");
    let cited = page("0.04");
    repo.commit(&[("README.md", &format!("Title\n\n{cited}{open}\nEnd.\n"))]);
    let shown = repo.fact("retire rate -m gone").ok().stdout;
    let wanted =
        format!("README.md:3\n- {cited}+ It costs 0.04 a minute.\nREADME.md:4\n- {open}\n");
    assert!(shown.ends_with(&wanted), "{shown}");
}

#[test]
fn an_edit_that_someone_makes_meanwhile_is_kept() {
    let repo = Repo::priced();
    // The new text passes through the filter, after the page was read and before it is saved.
    repo.script(
        "../filter",
        "tee ~/text; if grep -q 0.05 ~/text && rm ~/once; then echo More. >> README.md; fi",
    );
    repo.write(".git/info/attributes", "README.md filter=meanwhile\n");
    repo.git(&["config", "filter.meanwhile.clean", "~/filter"]);
    repo.write("../once", "");
    repo.write("config.json", config("0.05", "a"));
    repo.fact("refresh").ok();
    assert_eq!(repo.read("README.md"), page("0.05") + "More.\n");
}

#[test]
fn a_page_that_there_is_no_room_for_stops_the_write_before_the_ledger_has_it() {
    let repo = Repo::priced();
    let long = page("0.04") + &"\nMore text.\n".repeat(4000);
    repo.commit(&[("README.md", &long), ("config.json", &config("0.05", "a"))]);
    let before = repo.ledger();
    repo.sh("trap '' XFSZ; ulimit -f 16; git-fact refresh")
        .exits(2);
    assert_eq!((repo.ledger(), repo.read("README.md")), (before, long));
}

#[test]
fn a_page_is_saved_even_if_the_copy_that_was_set_aside_cannot_be_moved() {
    // Only with reftable does git itself move the ref, which gives a moment to step in.
    if !has_reftable() {
        return;
    }
    let repo = World::new()
        .init("work", &["--ref-format=reftable"])
        .price();
    repo.write("config.json", config("0.05", "a"));
    let losing = repo.before_git(r#"case "$*" in *update-ref*) mv .git/fact/.tmp* ~/lost; esac"#);
    losing.fact("refresh").ok();
    assert_eq!(
        [repo.read("README.md"), repo.read("../lost")],
        [page("0.05"), page("0.05")]
    );
}
