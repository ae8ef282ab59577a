//! Turns leads into commands. Each citation is tried on a copy of the document first, so that what
//! is printed works when it is pasted.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::Lead;
use super::known::Known;
use super::mention::Mention;
use crate::command::{CiteFlag, Command};
use crate::drift::page::Page;
use crate::marker::{self, Citing, Figure, Placement};
use crate::repo::Repo;

/// Gives each proposal a name that is free.
pub fn name(proposals: &mut [Lead], facts: &[Known]) {
    let mut taken: HashSet<_> = facts
        .iter()
        .map(|known| known.fact.name().to_lowercase())
        .collect();
    for lead in proposals {
        lead.id = free_name(&lead.id, |name| taken.contains(name));
        taken.insert(lead.id.clone());
    }
}

/// A name for a fact about `subject`.
pub fn free_name(subject: &str, is_taken: impl Fn(&str) -> bool) -> String {
    let label = Some(super::claim::label(subject)).filter(|label| marker::is_name(label));
    let label = label.unwrap_or_else(|| "value".into());
    let numbered = (2..).map(|number| format!("{label}-{number}"));
    let mut names = std::iter::once(label.clone()).chain(numbered);
    names.find(|name| !is_taken(name)).unwrap_or_default()
}

pub struct Planner<'a> {
    repo: &'a Repo,
    pages: &'a [&'a Page],
    mentions: &'a [Mention],
    /// The pages as the commands so far would leave them.
    edited: BTreeMap<usize, String>,
}

impl<'a> Planner<'a> {
    pub fn new(repo: &'a Repo, pages: &'a [&'a Page], mentions: &'a [Mention]) -> Self {
        Self {
            repo,
            pages,
            mentions,
            edited: BTreeMap::new(),
        }
    }

    pub fn plan(&mut self, leads: &mut [Lead]) {
        // One that has a command already must be refreshed before it can be cited.
        for lead in leads.iter_mut().filter(|lead| lead.commands.is_empty()) {
            let mut add = lead.origin.as_ref().map(|origin| Command::AddRead {
                fact: lead.id.as_str().into(),
                source: self.repo.typed_path(&origin.source).into(),
                selector: origin.selector.to_string(),
                used_in: Vec::new(),
            });
            let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
            for (at, quote) in lead.quotes.iter().enumerate() {
                let page = self.mentions[quote.mention].page;
                groups
                    .entry((page, !quote.outdated, quote.text.clone()))
                    .or_default()
                    .push(at);
            }
            // Outdated figures go first: a span that wraps a whole block must not hold one.
            for ((page, ..), quotes) in groups {
                // `cite` refuses a file that is not UTF-8 or UTF-16.
                if !self.pages[page].text.contains(char::REPLACEMENT_CHARACTER) {
                    self.plan_page(lead, &mut add, page, &quotes);
                }
            }
            lead.commands.splice(0..0, add);
        }
    }

    /// Cites `quotes`, which are on one page and spelled alike.
    fn plan_page(
        &mut self,
        lead: &mut Lead,
        add: &mut Option<Command>,
        page: usize,
        quotes: &[usize],
    ) {
        let (path, first) = (&self.pages[page].path, &lead.quotes[quotes[0]]);
        let written = first.text.clone();
        let replace = first
            .outdated
            .then_some(&*self.mentions[first.mention].value);
        let mut lines: Vec<_> = quotes
            .iter()
            .map(|at| Some(lead.quotes[*at].line))
            .collect();
        lines.dedup();
        // A command with no line number still works after the page is edited.
        if marker::occurrences(&self.pages[page].text, &written).len() == quotes.len() {
            lines.insert(0, None);
        }
        for line in lines {
            let text = self.edited.get(&page).unwrap_or(&self.pages[page].text);
            let cite = |all| {
                let placement = Placement {
                    line,
                    all,
                    replace: replace.map(Into::into),
                    ..Placement::default()
                };
                let cited =
                    Citing::new(path, text, &lead.id, Figure::new(&lead.value), &placement).cite();
                cited
                    .ok()
                    .filter(|cited| all || !cited.placed.is_empty())
                    .map(|cited| (all, cited))
            };
            // Another figure on the line may be an example that happens to be equal.
            let own = quotes
                .iter()
                .filter(|at| line.is_none_or(|line| line == lead.quotes[**at].line))
                .count();
            let original = &self.pages[page].text;
            let passage = line
                .and_then(|line| original.lines().nth(line as usize - 1))
                .unwrap_or(original);
            if marker::occurrences(passage, &written).len() > own {
                continue;
            }
            let Some((all, cited)) = cite(false).or_else(|| cite(true)) else {
                continue;
            };
            // `cite` prefers the value's own spelling, which may stand elsewhere on the page.
            if replace.is_none() && cited.placed.iter().any(|it| !written.contains(&*it.shown)) {
                continue;
            }
            if !cited.placed.is_empty() {
                let doc = self.repo.typed_path(path).into();
                let is_plain = !all && replace.is_none() && line.is_none();
                match add
                    .as_mut()
                    .filter(|_| is_plain && lead.commands.is_empty())
                {
                    Some(Command::AddRead { used_in, .. }) => used_in.push(doc),
                    _ => lead.commands.push(Command::CiteWith {
                        fact: lead.id.as_str().into(),
                        doc,
                        line,
                        replace: replace.map(Into::into),
                        flags: Vec::from_iter(all.then_some(CiteFlag::All)),
                    }),
                }
                lead.places.push((path.clone(), line, all));
                self.edited.insert(page, cited.text);
            }
            for at in quotes {
                let quote = &mut lead.quotes[*at];
                quote.citable |= line.is_none_or(|line| line == quote.line);
            }
            if line.is_none() {
                return;
            }
        }
    }
}
