//! FACT-016: links, anchors and paths.

use super::{GONE, GUIDE, leaves};

#[test]
fn links_of_every_markup_follow_a_moved_file() {
    let readme = "[a](./docs/guide.md#usage) [b][ref]\n\n<a href=\"docs/guide.md\">c</a>\n\n!!! note\n\n    [d](docs/guide.md#none)\n\n\
                  <!-- [e](docs/guide.md) -->\n\n[never](docs/none.md)\n\n[ref]: /docs/guide.md\n";
    leaves(
        &[
            ("docs/guide.md", GUIDE),
            ("README.md", readme),
            (
                "CHANGELOG.md",
                "Added `docs/guide.md`.\n\nSee [it](docs/guide.md).\n",
            ),
            (
                "docs/a.rst",
                "See :doc:`the guide <guide>`.\n\n.. include:: guide.md\n",
            ),
            ("docs/b.adoc", "include::guide.md[]\n"),
        ],
        &[("docs/guide.md", GONE), ("docs/user/guide.md", GUIDE)],
        &[
            "016 CHANGELOG.md:3 docs/user/guide.md",
            "016 README.md:1 ./docs/user/guide.md#usage",
            "016 README.md:3 docs/user/guide.md",
            "016 README.md:7",
            "016 README.md:13 /docs/user/guide.md",
            "016 docs/a.rst:1",
            "016 docs/a.rst:3 user/guide.md",
            "016 docs/b.adoc:1 user/guide.md",
        ],
    );
}

#[test]
fn a_moved_page_or_passage_loses_its_links() {
    let page = format!("{GUIDE}\n![logo](logo.svg)\n");
    let passage = "See [usage](#usage) for more.\n";
    leaves(
        &[
            ("a.md", &page),
            ("logo.svg", "<svg/>"),
            ("b.md", &format!("## Usage\n\n{passage}")),
        ],
        &[
            ("a.md", GONE),
            ("docs/a.md", &page),
            ("b.md", "## Usage\n"),
            ("c.md", passage),
        ],
        &["016 c.md:1", "016 docs/a.md:13 ../logo.svg"],
    );
}

#[test]
fn anchors_and_labels_are_missed_only_when_nothing_has_them() {
    let links = "[a](a.md#exit-codes)\n\n[b](a.md#old-name)\n\n[c](a.md#max-size)\n\n{ref}`setup`\n\n{ref}`moved`\n";
    leaves(
        &[
            (
                "a.md",
                "(setup)=\n(moved)=\n## Exit codes\n## Old name\n## Max size\n",
            ),
            ("b.md", links),
        ],
        &[
            (
                "a.md",
                "## Exit status\n## New name {#old-name}\n## `max-size`\n",
            ),
            ("c.rst", ".. _moved:\n\nText.\n"),
        ],
        &["016 b.md:1", "016 b.md:7"],
    );
}

#[test]
fn only_the_projects_own_urls_of_its_main_branch_are_followed() {
    let readme = "https://github.com/acme/widget/blob/main/docs/guide.md\n\nhttps://github.com/acme/widget/blob/v1.0/docs/guide.md\n\n\
                  https://github.com/other/thing/blob/main/docs/guide.md\n";
    leaves(
        &[
            ("go.mod", "module github.com/acme/widget\n"),
            ("docs/guide.md", GUIDE),
            ("README.md", readme),
        ],
        &[("docs/guide.md", GONE)],
        &["016 README.md:1"],
    );
}

#[test]
fn a_route_is_gone_unless_the_site_redirects_it() {
    leaves(
        &[
            ("docs/intro.md", "[a](/guide/setup)\n\n[b](/guide/usage/)\n"),
            ("docs/guide/setup.md", GUIDE),
            ("docs/guide/usage.md", "Use.\n"),
        ],
        &[
            ("docs/guide/setup.md", GONE),
            ("docs/guide/usage.md", GONE),
            ("docs/public/_redirects", "/guide/usage /intro\n"),
        ],
        &["016 docs/intro.md:1"],
    );
}

#[test]
fn a_path_counts_where_it_is_the_repositorys_own() {
    let text = "Edit `src/index.ts`.\n\n```sh\n./tools/release.sh\n```\n\nIt writes `gen/schema.json`.\n\nWe removed `tools/release.sh`.\n";
    leaves(
        &[
            ("src/index.ts", "a"),
            ("tools/release.sh", "b"),
            ("gen/schema.json", "{}"),
            ("AGENTS.md", text),
            ("docs/usage.md", text),
        ],
        &[
            ("src/index.ts", GONE),
            ("cli/src/index.ts", "a"),
            ("tools/release.sh", GONE),
            ("gen/schema.json", GONE),
            (".gitignore", "/gen/*.json\n"),
        ],
        &[
            "016 AGENTS.md:1 cli/src/index.ts",
            "016 AGENTS.md:4",
            "016 docs/usage.md:4",
        ],
    );
}

#[test]
fn files_that_were_merged_get_no_replacement() {
    let other = GUIDE.replace("Four", "Five");
    leaves(
        &[
            ("a.md", GUIDE),
            ("b.md", &other),
            ("README.md", "[a](a.md)\n\n[b](b.md)\n"),
        ],
        &[("a.md", GONE), ("b.md", GONE), ("c.md", GUIDE)],
        &["016 README.md:1 c.md", "016 README.md:3"],
    );
}

#[test]
fn urls_of_the_projects_own_site_are_followed_unless_they_pin_a_version() {
    let readme = "https://widget.readthedocs.io/en/latest/guide.html\n\nhttps://acme.github.io/widget/api/#usage\n\n\
                  https://manual.example.org/guide/\n\nhttps://widget.readthedocs.io/en/1.2/guide.html\n\n\
                  https://other.readthedocs.io/en/latest/guide.html\n\nhttps://acme.github.io/widget/faq/\n";
    leaves(
        &[
            ("pyproject.toml", "[project]\nname = \"widget\"\n"),
            ("mkdocs.yml", "site_url: https://manual.example.org/\n"),
            ("docs/guide.md", GUIDE),
            ("docs/api.md", "## Usage\n"),
            ("docs/faq.md", "Ask.\n"),
            ("README.md", readme),
            ("CHANGELOG.md", readme),
        ],
        &[
            ("docs/guide.md", GONE),
            ("docs/api.md", "## Use\n"),
            ("docs/faq.md", GONE),
            ("docs/faq/index.md", "Ask.\n"),
        ],
        &["016 README.md:1", "016 README.md:3", "016 README.md:5"],
    );
}

#[test]
fn an_anchor_outlives_its_heading_in_a_redirect_a_panel_or_an_open_fence() {
    let links = "[a](a.md#one)\n\n[b](a.md#two)\n\n[c](a.md#three)\n\n[d](a.md#four)\n";
    leaves(
        &[
            ("a.md", "## One\n## Two\n## Three\n## Four\n"),
            ("b.md", links),
        ],
        &[
            ("a.md", "==- Two\n\n````\ncode\n```\n\n## Three\n"),
            ("docs/extra.js", "redirect('a/#one', 'c/')\n"),
        ],
        &["016 b.md:7"],
    );
}

#[cfg(unix)]
#[test]
fn a_page_that_leaves_a_symbolic_link_keeps_its_links() {
    let page = format!("{GUIDE}\n[b](b.md)\n");
    let repo = crate::support::Repo::with(&[("docs/a.md", &page), ("docs/b.md", "B\n")]);
    repo.sh("git mv docs/a.md a.md && ln -s ../a.md docs/a.md")
        .ok();
    repo.commit(&[]);
    assert!(repo.findings("--base HEAD^").is_empty());
}
