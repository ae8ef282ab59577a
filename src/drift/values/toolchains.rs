//! The oldest version of a language or tool that the project builds with.

use std::collections::BTreeSet;
use std::ops::Range;

use super::Update;
use super::version::{self, Version};
use crate::Result;
use crate::drift::change::{Change, Edit};
use crate::drift::page::{self, Page};
use crate::drift::project::{Project, is_manifest};
use crate::drift::scope::{self, Purpose};
use crate::drift::settings::Setting;
use crate::drift::stale::Stale;
use crate::drift::words;

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Tool {
    name: &'static str,
    /// Without `version`, as `words::folded` writes them.
    keys: &'static str,
    /// What documents call it.
    words: &'static str,
}

const fn tool_row(name: &'static str, keys: &'static str, words: &'static str) -> Tool {
    Tool { name, keys, words }
}

const TOOLS: [Tool; 12] = [
    tool_row(
        "Rust",
        "rust msrv toolchain channel",
        "rust rustc msrv cargo rustup",
    ),
    tool_row("Go", "go golang", "go golang"),
    tool_row("Node.js", "node nodejs", "node nodejs nvm"),
    tool_row(
        "Python",
        "python requirespython pythonrequires",
        "python cpython",
    ),
    tool_row("Ruby", "ruby requiredruby rvm", "ruby mri"),
    tool_row("PHP", "php", "php"),
    tool_row(
        "Java",
        "java jdk mavencompilerrelease mavencompilersource sourcecompatibility",
        "java jdk",
    ),
    tool_row(".NET", "dotnet sdk", "net dotnet"),
    tool_row("Terraform", "terraform required", "terraform"),
    tool_row("CMake", "cmake", "cmake"),
    tool_row("Elixir", "elixir", "elixir"),
    tool_row("pnpm", "pnpm", "pnpm"),
];

/// The tool whose version the setting gives.
pub fn tool(path: &str, setting: &Setting) -> Option<&'static Tool> {
    let key = match &setting.names[..] {
        [last, compiler, maven, ..] if compiler == "compiler" => {
            words::folded(&[&**maven, compiler, last].concat())
        }
        [last, owner, ..] if last == "version" => words::folded(owner),
        _ => words::folded(setting.key()),
    };
    let key = key
        .trim_end_matches('s')
        .trim_end_matches("version")
        .trim_start_matches("minimum")
        .trim_start_matches("min");
    let is_elsewhere = key == "channel" && !path.contains("rust-toolchain")
        || key == "required" && !path.ends_with(".tf");
    let mut tools = TOOLS
        .iter()
        .filter(|_| !is_elsewhere && Version::parse(&setting.value).is_some());
    tools.find(|tool| {
        tool.keys
            .split(' ')
            .any(|known| known.trim_end_matches('s') == key.trim_end_matches('s'))
    })
}

fn oldest<'s>(
    path: &str,
    settings: &'s [Setting],
    wanted: &Tool,
) -> Option<(Version<'s>, &'s Setting)> {
    let own = settings
        .iter()
        .filter(|setting| tool(path, setting) == Some(wanted));
    own.filter_map(|setting| Some((Version::parse(&setting.value)?, setting)))
        .min_by(|one, two| one.0.cmp(&two.0))
}

pub fn check(
    change: &Change,
    edit: &Edit,
    old: &[Setting],
    new: &[Setting],
    found: &mut Vec<Stale>,
) -> Result<()> {
    let tools: BTreeSet<_> = new
        .iter()
        .filter_map(|setting| tool(&edit.path, setting))
        .collect();
    for tool in tools {
        let (Some((was, old)), Some((is, new))) =
            (oldest(&edit.path, old, tool), oldest(&edit.path, new, tool))
        else {
            continue;
        };
        if was.agrees(&is) {
            continue;
        }
        let mut places = Vec::new();
        for page in change.now.pages()? {
            for (span, written) in version::all_in(page) {
                let is_old = written.agrees(&was) && !written.agrees(&is);
                // "Needs 3.7. For 3.6, install an older release" has been brought up to date.
                let is_known = || {
                    let before = page.paragraph(span.start).start..span.start;
                    let mut earlier =
                        version::all_in(page).filter(|it| before.contains(&it.0.start));
                    earlier.any(|(_, other)| {
                        other.numbers.len() == written.numbers.len() && other.agrees(&is)
                    })
                };
                // Java is built with one version to run on an older, so CI speaks for contributors only.
                let is_addressed = edit.purpose != Purpose::Tooling
                    || tool.name != "Java"
                    || scope::is_for_contributors(&page.path);
                if is_old
                    && is_addressed
                    && is_requirement(page, &span, tool, change.now.project()?)
                    && !is_known()
                    && !is_held_elsewhere(change, edit, tool, page, &written)?
                {
                    places.push((page, span));
                }
            }
        }
        Update { edit, old, new }.report(
            change,
            &format!("{} version", tool.name),
            places,
            found,
        )?;
    }
    Ok(())
}

fn is_requirement(page: &Page, span: &Range<usize>, tool: &Tool, project: &Project) -> bool {
    const REQUIRED: &str = "require requires required requirement requirements prerequisite prerequisites need \
        needs minimum least msrv supports supported support must install installed compiles later newer higher above";
    let sentence = page.sentence(span.start);
    let before = &page.text[sentence.start..span.start];
    // "Python 3.8 and Node 18" gives each tool the number that follows it.
    let own = before
        .rsplit(|c: char| c.is_ascii_digit())
        .next()
        .unwrap_or(before);
    let last: Vec<_> = words::split(own)
        .filter(|word| !words::has(word, "v js version"))
        .collect();
    let reach = if page.text[span.clone()].contains('.') {
        5
    } else {
        1
    };
    let is_named = last
        .iter()
        .rev()
        .take(reach)
        .any(|word| words::has(word, tool.words));
    // "Node 18 supports fetch" is about Node.
    let is_subject = words::has(&page.text[span.end..sentence.end.max(span.end)], "supports");
    if !is_named
        || is_subject
        || project.is_release_in(before)
        || version::dates_something(page, span.start)
    {
        return false;
    }
    // "For Node 18+, do this" requires nothing.
    let is_conditional = words::split(before)
        .next()
        .is_some_and(|word| words::has(&word, "for if on with in"));
    let is_told = words::has(&page.text[sentence], REQUIRED)
        || words::has(page.heading_over(span.start), REQUIRED)
        || page.text[span.end..].starts_with('+') && !is_conditional
        || own.trim_end().ends_with(">=");
    let is_for_contributors = scope::is_for_contributors(&page.path);
    let is_stated = page::opens_item(&page.text[page.paragraph(span.start)])
        || words::has(before, "use uses using built written targets target");
    match page.block_at(span.start) {
        // A command that gets the tool, and not some output that names it.
        Some(_) => {
            is_for_contributors
                && words::has(
                    before,
                    "install add use default rustup nvm pyenv from image",
                )
        }
        None => {
            let is_named_last = last.last().is_some_and(|word| words::has(word, tool.words));
            is_told && scope::is_front(&page.path)
                || is_for_contributors && is_named_last && is_stated
        }
    }
}

/// Whether a file that speaks for the page with more right than the edited one still has the version.
fn is_held_elsewhere(
    change: &Change,
    edit: &Edit,
    tool: &Tool,
    page: &Page,
    written: &Version,
) -> Result<bool> {
    let is_over_page = |path: &str| scope::is_under(&page.path, scope::folder_of(path));
    let is_own_manifest = is_manifest(&edit.path) && is_over_page(&edit.path);
    for file in change
        .now
        .files()?
        .iter()
        .filter(|file| file.path != edit.path)
    {
        let outranks = match is_own_manifest {
            true => {
                is_manifest(&file.path)
                    && is_over_page(&file.path)
                    && file.path.matches('/').count() > edit.path.matches('/').count()
            }
            false => {
                is_manifest(&file.path) && file.path.matches('/').count() < 3
                    || file.purpose == Purpose::Tooling && file.path.ends_with("ml")
            }
        };
        if outranks && file.purpose != Purpose::Example {
            // Where a manifest gives the version, CI and other settings only follow it.
            let decides =
                !is_manifest(&edit.path) && is_manifest(&file.path) && is_over_page(&file.path);
            if oldest(&file.path, &change.now.settings(file)?, tool)
                .is_some_and(|(held, _)| decides || held.agrees(written) || held < *written)
            {
                return Ok(true);
            }
        }
    }
    Ok(false)
}
