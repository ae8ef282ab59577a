//! Which files are searched for markers, and what is said of those that cannot be.

use crate::support::{Repo, span};

fn notices(repo: &Repo) -> String {
    repo.report("")["notices"].to_string()
}

#[test]
fn a_typed_marker_is_checked_in_any_kind_of_file() {
    let repo = Repo::priced();
    let wrong = span("rate", "9");
    for (path, text) in [
        (".cursor/rules/a.mdc", wrong.clone()),
        (".cursorrules", wrong.clone()),
        ("page.astro", format!("<p class=\"a\">It's {wrong}</p>")),
        ("a.ipynb", format!("{{\"source\": [\"{wrong}\"]}}")),
        ("api.yml", format!("description: \"{wrong}\"")),
        ("a.rs", format!("/// It's \"cheap: {wrong}, isn't it?")),
        ("a.py", format!("\"\"\"Costs {wrong}.\"\"\"")),
        ("bin/run", "# fact:rate\nRATE=9\n# /fact\n".into()),
    ] {
        repo.commit(&[(path, &text)]);
        assert_eq!(repo.findings(""), ["FACT-007 rate"], "{path}");
        repo.commit(&[(path, &text.replace('9', "0.04"))]);
    }
    repo.commit(&[("a.go", "// fact:rat\nconst a = 1\n// /fact\n")]);
    repo.fact("verify").says("did you mean rate?");
}

#[test]
fn code_that_only_mentions_a_marker_is_left_alone() {
    let repo = Repo::priced();
    let (wrong, other) = (span("rate", "9"), span("other", "9"));
    // Enough files for the scan to be cached.
    (0..40).for_each(|n| repo.write(&format!("src/{n}.c"), format!("int a{n};")));
    repo.commit(&[
        ("a.rs", &format!("let a = \"\\\" {wrong}\"; // `{wrong}`")),
        ("a.py", "a = 'b # fact:rate'\n# fact: sleep\n"),
        ("a.c", "int f(int /* fact */);"),
        ("a.sh", &format!("cat <<END\n{other}\nEND\n")),
        ("a.dat", &format!("\0{wrong}")),
        ("a.png", &wrong),
    ]);
    repo.finds(&[]);
    assert_eq!(notices(&repo), "[]");
    repo.fact("add other --source config.json --key rate").ok();
    repo.finds(&["FACT-007 other"]);
    repo.commit(&[(".gitattributes", "a.sh -fact\n")]);
    repo.fact("verify").never_says("a.sh");
}

#[test]
fn a_document_that_was_not_read_is_named() {
    let repo = Repo::priced();
    let page = span("rate", "0.04");
    let wide: Vec<u8> = page.encode_utf16().flat_map(u16::to_be_bytes).collect();
    repo.write("wide.md", &wide);
    repo.write("wide.ps1", &wide);
    repo.write("latin.md", [b"caf\xe9 ", page.as_bytes()].concat());
    repo.write("quiet.md", b"caf\xe9");
    repo.write("huge.md", vec![b'a'; (64 << 20) + 1]);
    let pointer = "version https://git-lfs.github.com/spec/v1\n";
    repo.commit(&[
        ("lfs.md", pointer),
        ("quiet.csv", pointer),
        ("quiet.txt", ""),
    ]);
    let said = notices(&repo);
    for notice in [
        "wide.md is binary, or UTF-16",
        "wide.ps1 is binary, or UTF-16",
        "latin.md is not UTF-8",
        "huge.md is larger",
        "lfs.md is kept in LFS",
    ] {
        assert!(said.contains(notice), "{said}");
    }
    assert!(!said.contains("quiet"), "{said}");
    repo.commit(&[(".gitattributes", "huge.md -fact\n")]);
    assert!(!notices(&repo).contains("huge.md"));
}

#[test]
fn many_like_pages_read_the_same_however_git_packs_them() {
    let repo = Repo::priced();
    // Two families of pages, in each of which every page has a figure of its own.
    for n in 0..200 {
        let prose = [
            "Calls are billed by the minute.\n",
            "Ask us about other plans.\n",
        ][n % 2];
        let page = format!("{}\n{}\n", prose.repeat(9), span("rate", &n.to_string()));
        repo.write(&format!("docs/{n}.md"), page);
    }
    repo.commit(&[]);
    let loose = repo.report("")["findings"].clone();
    assert_eq!(loose.as_array().unwrap().len(), 200);
    for (by_offset, depth) in [(true, 0), (true, 1), (true, 50), (false, 50)] {
        let setting = format!("repack.useDeltaBaseOffset={by_offset}");
        repo.git(&[
            "-c",
            &setting,
            "repack",
            "-qadf",
            &format!("--depth={depth}"),
        ]);
        repo.sh("rm -r .git/fact/cache").ok();
        assert_eq!(repo.report("")["findings"], loose, "{setting} {depth}");
    }

    let blob = repo.git(&["rev-parse", "HEAD:docs/7.md"]);
    repo.git(&["repack", "-qadf", "--depth=0"]);
    let listed = repo
        .sh("cat .git/objects/pack/*.idx | git show-index")
        .text();
    let row = listed
        .lines()
        .find(|row| row.contains(blob.trim()))
        .unwrap();
    let offset: u64 = row.split(' ').next().unwrap().parse().unwrap();
    repo.sh(&format!(
        "rm -r .git/fact/cache; pack=$(ls .git/objects/pack/*.pack); chmod u+w $pack
         printf xxxx | dd of=$pack bs=1 seek={} conv=notrunc",
        offset + 20
    ))
    .ok();
    repo.fact("verify").exits(2).says(blob.trim());
}
