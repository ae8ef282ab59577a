//! What the project calls itself, told from its files: a clone may have no remote, or a fork's.

use super::present::Present;
use super::scope::{self, Purpose};
use super::words;
use crate::select::{Document, Selector};
use crate::{Result, Str};

#[derive(Debug, Default)]
pub struct Project {
    /// Of its packages and programs, in lower case.
    pub names: Vec<Str>,
    /// Each as `owner/name`, in lower case.
    pub repositories: Vec<Str>,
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
        let mut steps = module
            .into_iter()
            .flat_map(|module| module.trim().rsplit('/'));
        names.extend(
            steps
                .find(|step| step.trim_start_matches('v').parse::<u8>().is_err())
                .map(Into::into),
        );
    }
    let bare = |name: &String| {
        let name = name.rsplit('/').next().unwrap_or(name);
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

impl Project {
    pub fn read(now: &Present) -> Result<Self> {
        let mut project = Self::default();
        for file in now.files()? {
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
                project.note_repositories(&text, |line| {
                    let key = FORGES
                        .iter()
                        .find_map(|forge| line.split_once(forge))
                        .map_or("", |it| it.0);
                    !key.trim_start().starts_with(['#', '/'])
                        && words::has(
                            key,
                            "repository homepage home module url source repo connection issues",
                        )
                });
            } else if depth == 0 && file.path.to_lowercase().starts_with("readme") {
                // A badge shows the project's own builds.
                project.note_repositories(&now.text(&file.path, file.blob)?, |line| {
                    line.contains("badge.svg") && line.contains("/workflows/")
                });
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

    fn note_repositories(&mut self, text: &str, is_own: impl Fn(&str) -> bool) {
        for line in text.lines() {
            let url = FORGES
                .iter()
                .find_map(|forge| line.find(forge))
                .map(|at| &line[at..]);
            if let Some((repository, _)) = url.filter(|_| is_own(line)).and_then(repository_in)
                && !repository.starts_with("sponsors/")
            {
                self.repositories
                    .push(Str::from_str_to_lowercase(repository));
            }
        }
    }

    pub fn is_called(&self, word: &str) -> bool {
        self.names
            .iter()
            .any(|name| name.eq_ignore_ascii_case(word))
    }
}
