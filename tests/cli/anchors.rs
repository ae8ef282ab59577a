//! Citations without a marker: through rewordings, branches, removal, import and export.

use crate::support::{Repo, World};

const PAGE: &str = "Intro.\n\nInstall widget 1.4.0 today.\n\nEnd.\n";

fn manifest(version: &str) -> String {
    format!("{{\"version\": \"{version}\"}}\n")
}

fn declare(repo: &Repo) {
    repo.commit(&[("package.json", &manifest("1.4.0")), ("a.md", PAGE)]);
    repo.fact("add version -s package.json -k version --used-in a.md --no-marker")
        .ok();
}

fn cited() -> Repo {
    let repo = Repo::new();
    declare(&repo);
    repo
}

fn release(repo: &Repo, version: &str) {
    repo.commit(&[("package.json", &manifest(version))]);
}

#[test]
fn a_page_is_checked_and_rewritten_with_no_marker() {
    let repo = cited();
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.finds(&[]);
    repo.fact("cite version a.md")
        .ok()
        .says("nothing to change");
    repo.commit(&[("a.md", &PAGE.replace("1.4.0", "1.3.0"))]);
    repo.finds(&["FACT-007 version"]);
    release(&repo, "2.0.0-rc.1");
    repo.fact("refresh").ok();
    assert_eq!(repo.read("a.md"), PAGE.replace("1.4.0", "2.0.0-rc.1"));
    // Whoever changes both needs no entry.
    repo.commit(&[
        ("a.md", &PAGE.replace("1.4.0", "2.0.0")),
        ("package.json", &manifest("2.0.0")),
    ]);
    repo.finds(&[]);
}

#[test]
fn a_figure_is_followed_through_rewordings_and_moves() {
    let repo = cited();
    repo.commit(&[(
        "a.md",
        "Intro.\n\nThe current release is 1.4.0, so get that.\n\nEnd.\n",
    )]);
    repo.git(&["mv", "a.md", "b.md"]);
    repo.commit(&[]);
    let page =
        |version| format!("Since 1.4.0.\n\nThe current release is now {version}, so get that.\n");
    repo.commit(&[
        ("b.md", &page("1.5.0")),
        ("package.json", &manifest("1.5.0")),
    ]);
    repo.commit(&[("b.md", "Since 1.4.0.\n"), ("c.md", &page("1.5.0"))]);
    repo.finds(&[]);
    release(&repo, "1.6.0");
    repo.fact("verify").exits(1).says("c.md:3");
    repo.fact("refresh").exits(1).says("reworded");
    repo.fact("cite --confirm version c.md").ok();
    assert_eq!(repo.read("c.md"), page("1.6.0"));
    repo.commit(&[]);

    // The write has recorded the new wording, so a clone with no history finds it.
    let world = World::new();
    let shallow = world.clone_of(&repo, "shallow", &["--depth=1"]);
    shallow.git(&["fetch", "-q", "origin", "refs/notes/facts:refs/notes/facts"]);
    shallow.finds(&[]);
    shallow.commit(&[("c.md", &page("1.0.0"))]);
    shallow.finds(&["FACT-007 version"]);
}

#[test]
fn a_sentence_with_another_subject_is_left_to_a_person() {
    let page =
        |one, two| format!("Install {one} today.\n\nA\n\nThe latest widget is {two} by the way.\n");
    let repo = cited();
    repo.commit(&[("b.md", &page("widget 1.4.0", "1.4.0"))]);
    repo.fact("cite version b.md --all --no-marker").ok();
    repo.commit(&[("b.md", &page("gizmo 1.4.0", "1.4.0"))]);
    repo.fact("verify --base HEAD^").ok();
    for version in ["1.5.0", "1.6.0"] {
        release(&repo, version);
        repo.fact("refresh")
            .exits(1)
            .says("`Install gizmo 1.4.0 today.`")
            .says("git fact cite --remove version b.md:1");
        assert_eq!(repo.read("b.md"), page("gizmo 1.4.0", version));
        repo.commit(&[]);
    }
    repo.fact("cite --remove version b.md:1").ok();
    release(&repo, "1.7.0");
    repo.fact("refresh").ok();
    assert_eq!(repo.read("b.md"), page("gizmo 1.4.0", "1.7.0"));
}

#[test]
fn a_confirmation_on_one_branch_leaves_the_others_as_they_were() {
    let page = |who, version| format!("{who} should all go and install widget {version} today.\n");
    let repo = cited();
    repo.commit(&[("b.md", &page("Users", "1.4.0"))]);
    repo.fact("cite version b.md --no-marker").ok();
    repo.branch("work");
    repo.commit(&[("b.md", &page("Admins", "1.4.0"))]);
    repo.fact("cite --confirm version b.md").ok();
    repo.switch("main");
    release(&repo, "1.5.0");
    repo.fact("refresh").ok();
    assert_eq!(repo.read("b.md"), page("Users", "1.5.0"));
}

#[test]
fn a_lost_citation_blocks_nobody_until_the_value_changes() {
    let (repo, page) = (
        cited(),
        "Intro.\n\nTake 1.4.0 of this, or 1.4.0 of that.\n\nEnd.\n",
    );
    repo.commit(&[("a.md", page)]);
    repo.fact("verify --base HEAD^")
        .ok()
        .says("FACT-004")
        .says("cannot be found");
    release(&repo, "1.5.0");
    repo.fact("verify").exits(1).says("a.md:3");
    repo.fact("refresh")
        .exits(1)
        .says("a.md may still say 1.4.0");
    assert_eq!(repo.read("a.md"), page);
    repo.finds(&["FACT-004 version", "FACT-007 version"]);
    repo.fact("cite version a.md --replace 1.4.0 --all --no-marker")
        .ok();
    repo.commit(&[]);
    repo.finds(&[]);
}

#[test]
fn a_rewording_that_a_squash_hides_is_reported() {
    let repo = Repo::with(&[("package.json", &manifest("1.4.0")), ("a.md", "Intro.\n")]);
    repo.branch("work");
    declare(&repo);
    repo.commit(&[("a.md", &PAGE.replace("today", "at once"))]);
    repo.switch("main");
    assert_eq!(repo.statuses(), ["version elsewhere"]);
    repo.squash("work");
    release(&repo, "1.5.0");
    repo.fact("verify").exits(1).says("a.md:3");
}

#[test]
fn another_branch_is_reported_only_if_its_page_disagrees() {
    let repo = Repo::with(&[("a.md", PAGE)]);
    repo.branch("work");
    declare(&repo);
    repo.switch("main");
    repo.finds(&[]);
    repo.commit(&[("package.json", &manifest("1.2.0"))]);
    repo.finds(&["FACT-002 version"]);
    repo.commit(&[("a.md", &PAGE.replace("1.4.0", "1.2.0"))]);
    repo.finds(&[]);
}

#[test]
fn an_external_value_is_the_one_that_the_page_shows() {
    let repo = Repo::with(&[("a.rst", "A seat costs 12 euros.\n")]);
    repo.fact("add seat 12 -s external:shop --method looked --used-in a.rst")
        .ok();
    repo.branch("dearer");
    repo.fact("refresh seat --value 15").ok();
    repo.commit(&[]);
    repo.switch("main");
    repo.finds(&["FACT-015 seat"]);
    repo.squash("dearer");
    repo.finds(&[]);
    assert_eq!(repo.value("seat"), "15");
}

#[test]
fn deleting_the_text_carries_the_removal() {
    let repo = cited();
    repo.branch("work");
    repo.refuses("cite --remove version a.md", "--everywhere");
    repo.commit(&[("a.md", "Intro.\n\nEnd.\n")]);
    repo.fact("verify").ok().says("is gone");
    repo.fact("cite --remove version a.md").ok();
    repo.finds(&[]);
    repo.switch("main");
    release(&repo, "1.5.0");
    repo.fact("verify").exits(1).says("a.md:3");

    repo.fact("refresh").ok();
    repo.fact("cite --remove version a.md").ok();
    repo.commit(&[("a.md", PAGE)]);
    repo.finds(&[]);
    repo.fact("cite version a.md --replace 1.4.0 --no-marker")
        .ok();
    repo.commit(&[("a.md", PAGE)]);
    repo.finds(&["FACT-007 version"]);
}

#[test]
fn a_retirement_waits_for_the_deletion_of_the_text() {
    let repo = cited();
    repo.branch("work");
    repo.commit(&[("a.md", "Intro.\n\nEnd.\n")]);
    repo.fact("retire version -m unused").ok();
    repo.finds(&[]);
    repo.switch("main");
    assert_eq!(repo.statuses(), ["version fresh"]);
    repo.squash("work");
    assert_eq!(repo.statuses(), [""; 0]);
}

#[test]
fn an_anchor_does_not_hide_a_lost_marker_and_may_replace_one() {
    let repo = cited();
    let page = format!("{PAGE}\nWe ship 1.4.0 now.\n");
    repo.commit(&[("a.md", &page)]);
    repo.fact("cite version a.md:7").ok();
    repo.commit(&[]);
    repo.commit(&[("a.md", &page)]);
    repo.fact("verify").exits(1).says("FACT-004");
    repo.fact("cite version a.md:7 --no-marker").ok();
    repo.finds(&[]);
}

#[test]
fn a_template_covers_later_pages_and_no_history() {
    let page = |version| {
        format!(
            "image: widget:v{version}-alpine\nmy-widget:v1.4.0 widget:v1 widget:v1.x.0\nAdded in `hub/widget:v1.0.0`.\n"
        )
    };
    let repo = cited();
    let others = ["CHANGELOG.md", "versioned_docs/1/a.md"];
    repo.commit(&[
        ("docs/a.md", &page("1.4.0")),
        (others[0], &page("1.0.0")),
        (others[1], &page("1.0.0")),
    ]);
    repo.refuses("cite version '**/*.md' --match 'gadget:v{}'", "nothing in");
    repo.refuses("cite version '**/*.md' --match widget", "not a template");
    repo.refuses("cite version '**/*.md'", "--match");
    repo.fact("add tag v1.4.0 -s external:hub --method looked --used-in docs/a.md --match 'image: widget:{}'").ok().says("cited v1.4.0 with");
    repo.fact("retire tag -m tried").ok();
    repo.fact("cite version '**/*.md' --match 'widget:v{}'")
        .ok()
        .says("docs/a.md:1");
    repo.commit(&[
        ("docs/b.md", &page("1.3.0")),
        ("docs/old.md", &page("1.3.0")),
    ]);
    repo.fact("cite --remove version docs/old.md").ok();
    repo.finds(&["FACT-007 version"]);
    release(&repo, "1.5.0");
    repo.fact("refresh").ok();
    assert_eq!(
        [repo.read("docs/a.md"), repo.read("docs/b.md")],
        [page("1.5.0"), page("1.5.0")]
    );
    assert_eq!(repo.read("docs/old.md"), page("1.3.0"));
    assert_eq!(
        others.map(|it| repo.read(it)),
        [page("1.0.0"), page("1.0.0")]
    );
}

#[test]
fn a_page_that_stops_matching_its_template_is_reported() {
    let repo = cited();
    let pages = ["docs/a.md", "docs/b.md", "docs/c.md", "docs/d.md"];
    repo.commit(&pages.map(|page| (page, "Pull widget:v1.4.0 now.\n")));
    repo.fact("cite version 'docs/*.md' --match 'widget:v{}'")
        .ok();
    let reworded = "Pull widget@v1.4.0 now.\n";
    repo.commit(&[
        (pages[1], reworded),
        (pages[2], reworded),
        (pages[3], "Pull it.\n"),
        ("docs/e.md", reworded),
    ]);
    repo.fact("verify").ok().says("0 errors, 2 warnings");
    repo.fact("cite version docs/c.md --no-marker").ok();
    release(&repo, "1.5.0");
    repo.fact("refresh")
        .exits(1)
        .says("docs/b.md may still say 1.4.0");
    repo.fact("cite --remove version docs/b.md").ok();
    repo.commit(&[]);
    repo.finds(&[]);
    assert_eq!(
        pages.map(|page| repo.read(page).contains("1.5.0")),
        [true, false, true, false]
    );
}

#[test]
fn a_key_is_cited_wherever_it_moves() {
    let repo = cited();
    repo.commit(&[("v.yml", "old: app:1.4.0\nimage: app:1.4.0\n")]);
    repo.refuses("cite version v.yml --key imag", "did you mean");
    repo.fact("cite version v.yml --key image").ok();
    repo.commit(&[("v.yml", "image: \"app:1.4.0\"\nold: app:1.4.0\n")]);
    release(&repo, "1.5.0");
    repo.fact("refresh").ok();
    assert_eq!(repo.read("v.yml"), "image: \"app:1.5.0\"\nold: app:1.4.0\n");
}

#[test]
fn export_and_import_carry_them() {
    let repo = cited();
    let exported = repo.fact("export").ok().stdout;
    let template = r#"{"id": "v", "source": "package.json", "key": "version", "ttl_days": "90",
        "anchors": [{"doc": "*.txt", "form": "match", "before": "w-", "options": "parts=2"}]}"#;
    let copy = Repo::with(&[
        ("package.json", &manifest("1.4.0")),
        ("a.md", PAGE),
        ("b.txt", "w-1.4\n"),
    ]);
    let both = format!("[{exported}, {template}]");
    copy.fact_with_input("import -", &both)
        .ok()
        .says("imported 2");
    copy.fact_with_input("import -", &both)
        .ok()
        .says("2 unchanged");
    copy.fact_with_input(
        "import -",
        template.replace('\n', "").replace("before", "befor"),
    )
    .exits(2)
    .says("befor");
    release(&copy, "1.5.0");
    copy.fact("refresh").ok();
    assert_eq!(
        [copy.read("a.md"), copy.read("b.txt")],
        [&PAGE.replace("1.4.0", "1.5.0"), "w-1.5\n"]
    );
}

#[test]
fn a_credential_beside_the_value_stays_out_of_the_ledger() {
    let repo = cited();
    repo.commit(&[(
        "b.txt",
        "Use postgres://ana:hunter2secret@db/app 1.4.0 now.\n",
    )]);
    repo.refuses("cite version b.txt", "cited text")
        .never_says("hunter2");
}

#[test]
fn references_to_a_changed_title_are_named_in_rest_and_asciidoc() {
    let repo = cited();
    repo.commit(&[
        (
            "b.rst",
            "Widget 1.4.0\n============\n\nSee `Widget 1.4.0`_.\n",
        ),
        ("c.adoc", "== Widget 1.4.0\n\nSee <<_widget_1_4_0>>.\n"),
    ]);
    repo.fact("cite version b.rst:1 c.adoc").ok();
    release(&repo, "1.5.0");
    repo.fact("refresh")
        .exits(1)
        .says("b.rst:4 links to")
        .says("link to <<_widget_1_5_0");
}
