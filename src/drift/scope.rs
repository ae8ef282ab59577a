//! What a file's path says of it: whether it is the project's own, and whether it speaks of today.

use super::words;
use crate::filetype::{FileType, Layout, Role};
pub use crate::path::{file_name, folder_of, is_under};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// Describes the project as it is.
    Document,
    /// A changelog, a dated note or a frozen version, which rightly says what is no longer so.
    PastDocument,
    /// HTML, TeX or plain text, which is searched only for the values of facts.
    OtherDocument,
    /// The project's own code, settings and manifests.
    Source,
    /// Sets up CI, or a tool around the project.
    Tooling,
    /// Code that documents may copy, and that defines nothing for the project.
    Example,
    /// Tests, other people's code, lock files and media.
    Unrelated,
}

/// The file's name up to its first dot.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.split('.').next().unwrap_or(name)
}

/// The folders that hold `path`, from the nearest to the root.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    let ends = path.rmatch_indices('/').map(|(slash, _)| &path[..slash]);
    ends.chain([""])
}

impl Purpose {
    pub fn of(path: &str) -> Self {
        let (folder, name, kind) = (folder_of(path), file_name(path), FileType::of(path));
        if kind.role == Role::Binary || is_unrelated_folder(folder) {
            return Self::Unrelated;
        }
        if kind.role == Role::Document || path.starts_with(".github/ISSUE_TEMPLATE/") {
            let is_prose = match kind.layout {
                Layout::Html | Layout::Tex => false,
                Layout::Plain => is_docs_folder(folder) || words::has(name, "readme llms install"),
                _ => true,
            };
            let is_template = kind.layout == Layout::Html && !is_docs_folder(folder);
            return match (is_prose, tells_of_the_past(path)) {
                _ if is_template
                    || words::has(name, "license licence licenses copying authors notice") =>
                {
                    Self::Unrelated
                }
                (true, true) => Self::PastDocument,
                (true, false) => Self::Document,
                (false, true) => Self::Unrelated,
                (false, false) => Self::OtherDocument,
            };
        }
        // In Java the folders under the source root are a package name, such as com/example.
        let folder = ["/java/", "/kotlin/"].iter().fold(folder, |folder, root| {
            folder.split_once(root).map_or(folder, |(before, _)| before)
        });
        if words::has(name, "lock sum snap min") && !words::has(name, "rs go py java rb ts c h") {
            Self::Unrelated
        } else if words::has(folder, EXAMPLES)
            || is_docs_folder(folder)
            || name.starts_with("example") && name.ends_with("_test.go")
        {
            Self::Example
        } else if is_test_file(name) || words::has(folder, "locales locale translations i18n") {
            Self::Unrelated
        } else if name == "mkdocs.yml"
            || path.starts_with('.') && !words::has(name, "env version versions nvmrc")
            || folder.starts_with("ci") && words::has(folder, "ci")
        {
            Self::Tooling
        } else {
            Self::Source
        }
    }

    pub fn is_document(self) -> bool {
        matches!(self, Self::Document | Self::PastDocument)
    }
}

const EXAMPLES: &str =
    "example examples sample samples demo demos bench benches benchmark benchmarks playground";

fn is_test_file(name: &str) -> bool {
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let ends = [
        "_test", "_tests", "-test", "-tests", ".test", ".spec", "_spec", "Test", "Tests",
        ".test-d", ".tst",
    ];
    stem.starts_with("test_")
        || ends.iter().any(|end| stem.ends_with(end))
        || ["tests", "conftest"].contains(&stem)
}

fn is_docs_folder(folder: &str) -> bool {
    folder.split('/').any(|name| {
        matches!(
            name,
            "doc" | "docs" | "documentation" | "website" | "www" | "site" | "book" | "guides"
        ) || name.starts_with("docs-")
    })
}

/// Whether nothing under `folder` is a document or a source of the project's own.
pub fn is_unrelated_folder(folder: &str) -> bool {
    const FOREIGN: [&str; 11] = [
        "vendor",
        "vendored",
        "_vendor",
        "node_modules",
        "third_party",
        "third-party",
        "thirdparty",
        "3rdparty",
        "deps",
        "dist",
        "typeshed",
    ];
    const TESTS: &str =
        "test tests testsuite testdata fixture fixtures snapshots mocks corpus mdtest fuzz";
    // A manual may have a chapter on tests, and an example may have tests that a manual quotes.
    let mut is_for_readers = false;
    folder.split('/').any(|name| {
        is_for_readers |=
            is_docs_folder(name) || name.starts_with('.') || name.starts_with("example");
        FOREIGN.contains(&name)
            || !is_for_readers && (name == "spec" || name == "e2e" || words::has(name, TESTS))
    })
}

fn tells_of_the_past(path: &str) -> bool {
    const PAST: &str = "changelog changelogs changes changeset changesets history news releases blog blogs \
        posts migration migrations migrating migrate upgrade upgrades upgrading archive archived archives \
        versioned previous adr adrs rfc rfcs proposal proposals design designs decisions plans deprecations \
        deprecated whatsnew announcements relnotes releasenotes legacy postmortems roadmap benchmarks";
    let is_version = |name: &str| {
        let name = name
            .trim_start_matches("version-")
            .trim_start_matches("release-");
        let bare = name.trim_start_matches('v');
        let digits = bare.bytes().take_while(u8::is_ascii_digit).count();
        let mut rest = bare[digits..].chars();
        digits > 0
            && match rest.next() {
                None => bare != name,
                Some('.') => rest.next().is_some_and(|c| c.is_ascii_digit() || c == 'x'),
                _ => false,
            }
    };
    words::has(path, PAST)
        || words::has(path, "release") && words::has(path, "notes")
        || words::has(path, "whats") && words::has(path, "new")
        || has_date(path)
        || path.split('/').any(is_version)
}

/// Whether `text` has a year and a month, as in `2026-09`.
pub fn has_date(text: &str) -> bool {
    text.as_bytes().windows(7).any(|it| {
        matches!(
            it,
            [
                b'2',
                b'0',
                b'0'..=b'9',
                b'0'..=b'9',
                b'-' | b'/' | b'_',
                b'0' | b'1',
                b'0'..=b'9'
            ]
        )
    })
}

/// Whether the document is for those who work on the project, so that its paths and commands are
/// the repository's own and not the reader's.
pub fn is_for_contributors(path: &str) -> bool {
    const WORDS: &str = "contributing contribute contributors development developing developer developers dev \
        hacking architecture internals maintainers maintaining releasing";
    path.starts_with('.')
        || matches!(file_name(path), "AGENTS.md" | "CLAUDE.md" | "GEMINI.md")
        || words::has(path, WORDS)
}

/// Whether a file says at its top that a program wrote it.
pub fn is_generated(text: &str) -> bool {
    let head = text[..text.floor_char_boundary(300)].to_lowercase();
    let signs = [
        "do not edit",
        "@generated",
        "autogenerated",
        "auto-generated",
    ];
    signs.iter().any(|sign| head.contains(sign))
}

/// Whether the document is one that tells a newcomer what to install.
pub fn is_front(path: &str) -> bool {
    is_for_contributors(path)
        || words::has(
            path,
            "readme index install installation installing started quickstart setup building build requirements",
        )
}

/// Where the original would be, if a folder of `path` names a language, as `de` and `zh-CN` do.
pub fn originals(path: &str) -> impl Iterator<Item = String> {
    let folders = folder_of(path).split('/');
    let languages = folders.filter(|name| {
        *name != "en"
            && name
                .split(['-', '_'])
                .next()
                .is_some_and(|code| code.len() == 2 || code.len() == 3 && name.len() == 6)
    });
    languages.flat_map(move |name| {
        ["", "en/"].map(|english| path.replacen(&format!("{name}/"), english, 1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_tells_what_a_file_is_for() {
        let cases = [
            (
                Purpose::Document,
                "AGENTS.md .cursor/rules/a.mdc .github/ISSUE_TEMPLATE/bug.yml docs/tests/a.rst docs/01.intro.md",
            ),
            (
                Purpose::PastDocument,
                "CHANGELOG.md logs/2026-09-01.md docs/v1/a.md versioned_docs/version-2.x/a.md",
            ),
            (
                Purpose::Source,
                "src/lock.rs Makefile .nvmrc src/main/java/com/example/A.java",
            ),
            (Purpose::Tooling, ".github/workflows/ci.yml .travis.yml"),
            (Purpose::Example, "examples/a/tests/b.py docs/conf.py"),
            (
                Purpose::Unrelated,
                "Cargo.lock vendor/a/README.md a_test.go tests/a.md LICENSE.md a.png",
            ),
        ];
        for (purpose, paths) in cases {
            for path in paths.split(' ') {
                assert_eq!(Purpose::of(path), purpose, "{path}");
            }
        }
    }
}
