//! Cites a value in every kind of place, changes it, and renders each step with the real tools.
//! `.ci/renderers` installs them.

use std::collections::BTreeMap;

use crate::support::{Repo, has_program};

/// The second is wider, which moves line breaks, table borders and underlines.
const VERSIONS: [&str; 2] = ["2.3.9", "2.3.10"];

/// In each page, `§` stands for the value.
const MARKDOWN: &[&str] = &[
    "It is § today, and **up to § then**.\n",
    "§ starts it, and\n§ goes on.\n",
    "When it is started with no flags at all, the small old server has version § and writes **all** of its [logs](logs) to `stderr`.\n",
    "# Widget §\n\nText.\n\n## Using § here\n\nOld §\n-----\n",
    "---\ntitle: Widget §\n---\n\nText.\n",
    "- § first\n- then § next\n- `--size=§` last\n\n1. Run:\n   ```sh\n   run §\n   ```\n2. Next\n",
    "> Quote § here\n> § there\n",
    "| a | b |\n|---|---|\n| § | x `§` |\n",
    "See [v§](https://x.org/§/a), https://x.org/§/b and ![§](https://x.org/§.png).\n\n[Ref][r]\n\n[r]: https://x.org/§/c\n",
    "```sh\nrun §\n```\n\nNote[^1].\n\n[^1]: It is § now.\n",
];

const HTML: &[&str] = &[
    "<p title=\"§\">It is §</p>\n\nA <b>§</b> one.\n",
    "Text.\n\n    run §\n",
];

const JSX: &[&str] = &[
    "export const version = '§';\n\nIt is {version}, or § now.\n",
    "<Box title=\"§\">\n  Use `run §` now.\n\n```sh\nrun §\n```\n</Box>\n",
];

const MATERIAL: &[&str] = &[
    "!!! note \"For §\"\n    First §.\n\n    It is § now.\n\n    ```sh\n    run §\n    ```\n",
    "=== \"pip\"\n\n    ```sh\n    pip §\n    ```\n\n=== \"uv §\"\n\n    Use § now.\n",
    "See [get](https://x.org/§/a){ .md-button }.\n\nSo $x = § y$ holds.\n\n$$\nx = §\n$$\n\nTerm §\n:   It is ==§== now.\n",
];

const MYST: &[&str] = &[
    "Use {file}`a/§/b` here, and § there.\n\n```{note}\nIt is §.\n```\n\n:::{code-block} text\n\nrun § now\n:::\n\nSo $x = § y$.\n",
];

const REST: &[&str] = &[
    "See :ref:`l`.\n\n.. _l:\n\nUse §\n---------\n\n- Use § today.\n- Relax.\n\nRun::\n\n    run §\n",
    "+--------+-------+---+\n| stable | § | a |\n+========+=======+===+\n| old    | b     | c |\n+--------+-------+---+\n",
    "===== ====\na     b\n===== ====\n§ y\n\nz     §\n===== ====\n",
    ".. note::\n\n   It is ``§``, see `it <https://x.org/§>`_.\n\n.. |v| replace:: §\n\nUse |v|.\n\n:Field: §\n",
];

const ASCIIDOC: &[&str] = &[
    "= Widget §\n:v: §\n\nUse {v}, or § now.\n\n== On §\n\n* a §\n* b\n",
    "[source]\n----\nrun §\n----\n\n|===\n| a | §\n|===\n\nNOTE: See https://x.org/§[it].\n",
];

const SHORTCODES: &[&str] = &["{{< box title=\"§\" >}}\n\nIt is § now.\n\n{{< /box >}}\n"];

const HUGO: &[(&str, &str)] = &[
    (
        "hugo.toml",
        "disableKinds = ['home', 'section', 'taxonomy', 'term', 'rss', 'sitemap']\n",
    ),
    (
        "layouts/page.html",
        "{{ .Title }} {{ .Summary }} {{ .TableOfContents }} {{ .Content }}",
    ),
    (
        "layouts/_shortcodes/box.html",
        "<div title=\"{{ .Get \"title\" }}\">{{ .Inner }}</div>",
    ),
];

/// `pages` are by extension. Returns how many markers were written.
fn check(renderer: &str, settings: &[(&str, &str)], pages: &[(&str, &[&[&str]])]) -> usize {
    let repo = Repo::with(settings);
    let mut names = Vec::new();
    for (extension, sets) in pages {
        for page in sets.concat() {
            let title = match (renderer, *extension) {
                ("sphinx", "rst") => ":orphan:\n\nTitle\n=====\n\n",
                ("sphinx", _) if page.starts_with(['-', '#']) && !page.starts_with("- ") => {
                    continue;
                }
                ("sphinx", _) => "---\norphan: true\n---\n\n# Title\n\n",
                ("hugo", _) if !page.starts_with("---") => "---\ntitle: Title\n---\n\n",
                _ => "",
            };
            names.push(format!("content/p{}.{extension}", names.len()));
            repo.write(
                &names[names.len() - 1],
                title.to_owned() + &page.replace('§', VERSIONS[0]),
            );
        }
    }
    repo.commit(&[("version.txt", VERSIONS[0])]);
    repo.sh("cp -r content before").ok();
    let used_in: String = names
        .iter()
        .map(|name| format!(" --used-in {name}"))
        .collect();
    repo.fact(&format!("add v -s version.txt --lines 1 --all{used_in}"))
        .ok();
    repo.sh("cp -r content cited; echo 'cited/** -fact' >.gitattributes")
        .ok();
    repo.commit(&[("version.txt", VERSIONS[1])]);
    repo.fact("refresh").ok();
    repo.commit(&[]);
    repo.finds(&[]);

    let rendered = repo
        .run(
            "render-pages",
            &[renderer, "before", "cited", "content"],
            "",
        )
        .ok();
    let [before, cited, after]: [BTreeMap<String, String>; 3] =
        serde_json::from_str(&rendered.stdout).unwrap();
    assert!(before.len() >= names.len(), "{before:?}");
    // Sphinx keeps a comment as a node of its own. A table's source gives its columns' widths.
    let unseen = regex::Regex::new(
        r#"<!-- /?fact[^>]*-->|<raw [^>]*>&lt;!-- /?fact[^<]*</raw>|colwidth="\d+""#,
    )
    .unwrap();
    let seen = |page: &str| {
        unseen
            .replace_all(page, "")
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    };
    for (name, page) in &before {
        assert_eq!(seen(&cited[name]), seen(page), "{renderer}: {name}");
        // A heading's id drops or replaces the dots.
        let wanted = [".", "-", "_", ""].iter().fold(seen(page), |page, dot| {
            page.replace(
                &VERSIONS[0].replace('.', dot),
                &VERSIONS[1].replace('.', dot),
            )
        });
        assert_eq!(seen(&after[name]), wanted, "{renderer}: {name}");
    }
    names
        .iter()
        .map(|name| repo.read(name).matches("<!-- fact:v -->").count())
        .sum()
}

#[test]
fn only_the_value_differs_under_cmark_gfm_and_prettier() {
    if has_program("render-pages") {
        let pages: &[(_, &[_])] = &[("md", &[MARKDOWN, HTML])];
        assert!(check("gfm", &[], pages) > 4);
        assert!(check("prettier", &[], pages) > 4);
        check(
            "prettier-wrap",
            &[(".prettierrc", "proseWrap: always\n")],
            pages,
        );
    }
}

#[test]
fn only_the_value_differs_under_mdx_and_docusaurus() {
    if has_program("render-pages") {
        check("mdx", &[], &[("mdx", &[MARKDOWN, JSX])]);
        let pages: &[&[&str]] = &[MARKDOWN, JSX, &[":::note[On §]\n\nIt is § now.\n\n:::\n"]];
        check(
            "docusaurus",
            &[("docusaurus.config.js", "")],
            &[("md", pages), ("mdx", pages)],
        );
    }
}

#[test]
fn only_the_value_differs_under_python_markdown_and_sphinx() {
    if has_program("render-pages") {
        assert!(check("mkdocs", &[], &[("md", &[MARKDOWN, HTML, MATERIAL])]) > 4);
        let myst: Vec<_> = MARKDOWN
            .iter()
            .copied()
            .filter(|page| !page.contains("(logs)"))
            .collect();
        assert!(
            check(
                "sphinx",
                &[("content/index.rst", "Index\n=====\n")],
                &[("rst", &[REST]), ("md", &[&myst, MYST])]
            ) > 3
        );
    }
}

#[test]
fn only_the_value_differs_under_asciidoctor_and_hugo() {
    if has_program("render-pages") {
        check("asciidoctor", &[], &[("adoc", &[ASCIIDOC])]);
        check("hugo", HUGO, &[("md", &[MARKDOWN, SHORTCODES])]);
    }
}
