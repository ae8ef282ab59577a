//! What the project calls itself, told from its files: a clone may have no remote, or a fork's.

use super::present::Present;
use super::scope::{self, Purpose};
use super::{dependencies, words};
use crate::select::{Document, Selector};
use crate::{Result, Str};

#[derive(Debug, Default)]
pub struct Project {
    /// Of its packages and programs, in lower case.
    pub names: Vec<Str>,
    /// Each as `owner/name`, in lower case.
    pub repositories: Vec<Str>,
    /// The hosts of its home page and manual.
    sites: Vec<Str>,
}

pub fn is_manifest(path: &str) -> bool {
    const NAMES: [&str; 17] = [
        "Cargo.toml",
        "package.json",
        "composer.json",
        "pyproject.toml",
        "setup.py",
        "setup.cfg",
        "go.mod",
        "pom.xml",
        "gradle.properties",
        "build.gradle",
        "build.gradle.kts",
        "Chart.yaml",
        "pubspec.yaml",
        "mix.exs",
        "CMakeLists.txt",
        "Gemfile",
        "Directory.Build.props",
    ];
    NAMES.contains(&scope::file_name(path))
        || path.ends_with(".gemspec")
        || path.ends_with(".csproj")
        || dependencies::is_requirements(path)
}

/// What a manifest calls its package, and the programs that it installs.
pub fn package_names(path: &str, text: &str) -> Vec<Str> {
    const NAMES: [&str; 8] = [
        "name",
        "package.name",
        "project.name",
        "tool.poetry.name",
        "metadata.name",
        "project.artifactId",
        "POM_ARTIFACT_ID",
        "setup.name",
    ];
    const PROGRAMS: [&str; 3] = ["bin.", "project.scripts.", "tool.poetry.scripts."];
    let mut names = Vec::new();
    for literal in Document::new(path, text).literals().unwrap_or_default() {
        let (Selector::Key(key) | Selector::Symbol(key)) = &literal.selector else {
            continue;
        };
        if NAMES.contains(&&**key) || key.starts_with("bin[") && key.ends_with(".name") {
            names.push(literal.value);
        } else {
            names.extend(
                PROGRAMS
                    .iter()
                    .find_map(|table| key.strip_prefix(table))
                    .map(Into::into),
            );
        }
    }
    let file = scope::file_name(path);
    names.extend(
        file.strip_suffix(".gemspec")
            .or(file.strip_suffix(".csproj"))
            .map(Into::into),
    );
    if file == "go.mod" {
        let module = text.lines().find_map(|line| line.strip_prefix("module "));
        names.extend(module.and_then(dependencies::go_package).map(Into::into));
    }
    let bare = |name: &String| {
        let name = scope::file_name(name);
        let ends = ["-parent", "-root", "-monorepo", "-workspace"];
        Str::from_str_to_lowercase(
            ends.iter()
                .fold(name, |name, end| name.trim_end_matches(end)),
        )
    };
    names
        .iter()
        .map(bare)
        .filter(|name| name.len() > 1)
        .collect()
}

/// The `owner/name` that follows a forge's host at the start of `url`, and the rest of it.
pub fn repository_in(url: &str) -> Option<(&str, &str)> {
    let (_, path) = url.split_once(['/', ':'])?;
    let is_plain = |c: char| c.is_alphanumeric() || "-_.".contains(c);
    let (owner, rest) = path
        .split_once('/')
        .filter(|(owner, _)| owner.chars().all(is_plain))?;
    let name = &rest[..rest.find(|c| !is_plain(c)).unwrap_or(rest.len())];
    let (repository, rest) = path.split_at(owner.len() + 1 + name.len());
    Some((repository.trim_end_matches(".git"), rest))
}

pub const FORGES: [&str; 4] = [
    "github.com",
    "raw.githubusercontent.com",
    "gitlab.com",
    "codeberg.org",
];

/// Whether a manifest's line has the address of the project itself, under a key that says so.
fn gives_own_address(line: &str) -> bool {
    const KEYS: &str =
        "repository homepage home documentation module url source repo connection issues";
    let starts = FORGES.iter().chain(&["://"]);
    let key = starts
        .filter_map(|start| line.find(start))
        .min()
        .map_or("", |at| &line[..at]);
    !key.trim_start().starts_with(['#', '/']) && words::has(key, KEYS)
}

impl Project {
    pub fn read(now: &Present) -> Result<Self> {
        let mut project = Self::default();
        let is_too_deep = |folder: &str| match folder.matches('/').count() {
            0 => false,
            1 => !folder.starts_with("cmd/") && !words::has(folder, "cli"),
            _ => true,
        };
        for file in now.files_outside(is_too_deep)? {
            let depth = file.path.matches('/').count();
            let folder = scope::folder_of(&file.path);
            // Where Go and Ruby keep their programs.
            match (scope::folder_of(folder), folder) {
                ("cmd", _) => project.names.push(scope::file_name(folder).into()),
                (_, "exe") => project.names.push(scope::file_name(&file.path).into()),
                _ => {}
            }
            let is_main = depth == 0 || depth <= 2 && words::has(folder, "cli");
            if is_main && file.purpose == Purpose::Source && is_manifest(&file.path)
                || file.path == "mkdocs.yml"
            {
                let text = now.text(&file.path, file.blob)?;
                if is_manifest(&file.path) {
                    project.names.extend(package_names(&file.path, &text));
                }
                for line in text.lines().filter(|line| gives_own_address(line)) {
                    project.note_address(line);
                }
            } else if depth == 0 && file.path.to_lowercase().starts_with("readme") {
                // A badge shows the project's own builds.
                for line in now.text(&file.path, file.blob)?.lines() {
                    if line.contains("badge.svg") && line.contains("/workflows/") {
                        project.note_address(line);
                    }
                }
            }
        }
        let repositories = project.repositories.iter();
        project
            .names
            .extend(repositories.map(|repository| Str::from(scope::file_name(repository))));
        project.names.retain(|name| name.len() > 1);
        project.names.sort();
        project.names.dedup();
        Ok(project)
    }

    fn note_address(&mut self, line: &str) {
        match FORGES.iter().find_map(|forge| line.find(forge)) {
            Some(at) => {
                let found = repository_in(&line[at..]).filter(|it| !it.0.starts_with("sponsors/"));
                self.repositories
                    .extend(found.map(|it| Str::from_str_to_lowercase(it.0)));
            }
            None => {
                let url = line.split_once("://").map(|it| it.1);
                let host = url.and_then(|url| url.split(['/', '"', '\'', '<']).next());
                self.sites.extend(host.map(Into::into));
            }
        }
    }

    /// Whether a manifest gives `host` as the project's, or it bears the project's name.
    pub fn owns_host(&self, host: &str) -> bool {
        self.sites.iter().any(|site| site == host) || host.split('.').any(|it| self.is_called(it))
    }

    /// Whether `text` speaks of particular releases, as "Widget 3" and "version 2.x" do. What it says
    /// stays true of them.
    pub fn is_release_in(&self, text: &str) -> bool {
        let all: Vec<_> = text.split_whitespace().collect();
        all.array_windows().any(|[name, next]| {
            let next = next.trim_start_matches(['`', '^', 'v']);
            next.starts_with(|c: char| c.is_ascii_digit())
                && (self.is_called(name) || *name == "version" && next.contains(".x"))
        })
    }

    pub fn is_called(&self, word: &str) -> bool {
        self.names
            .iter()
            .any(|name| name.eq_ignore_ascii_case(word))
    }
}
