//! A finding on text that no marker guards, in words.

use std::fmt::{self, Display};

use crate::drift::{Cause, Fate, Kind, Noun, Skipped, Stale, Unreadable};
use crate::text::{brief, visible};
use crate::verify::Finding;

/// What the document does wrong, to follow its name.
impl Display for Stale {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let written = brief(&self.written);
        let cause = self
            .cause
            .as_ref()
            .map(Cause::to_string)
            .unwrap_or_default();
        match &self.kind {
            Kind::PathGone {
                path,
                moved_to: None,
            } => write!(f, "refers to {}, which was removed", visible(path)),
            Kind::PathGone {
                path,
                moved_to: Some(new),
            } => write!(
                f,
                "refers to {}, which moved to {}",
                visible(path),
                visible(new)
            ),
            Kind::AnchorGone { anchor, moved_to } => {
                write!(
                    f,
                    "links to #{}, which {cause} no longer has",
                    brief(anchor)
                )?;
                moved_to
                    .iter()
                    .try_for_each(|new| write!(f, "; it is now in {}", visible(new)))
            }
            Kind::LabelGone { label } => write!(
                f,
                "refers to the label {}, which was removed from {cause}",
                brief(label)
            ),
            Kind::LinkMoved { from, target } => write!(
                f,
                "has the link {written}, which led from {} to {}, and is broken now that the text has moved",
                visible(from),
                visible(target)
            ),
            Kind::NameGone { name, noun, fate } => {
                write!(f, "names {}{}, which ", words_for(*noun), brief(name))?;
                match fate {
                    Fate::Removed if *noun == Noun::Module => write!(f, "was removed with {cause}"),
                    Fate::Removed => write!(f, "was removed from {cause}"),
                    Fate::Renamed(new) => write!(f, "became {} in {cause}", brief(new)),
                    Fate::Deprecated => write!(f, "{cause} now calls deprecated"),
                }
            }
            Kind::ValueLeftBehind { name, old, new, .. } => {
                let new = brief(new);
                write!(
                    f,
                    "says {written}, but {} went from {} to {new} in {cause}",
                    brief(name),
                    brief(old)
                )
            }
            Kind::CopyLeftBehind { .. } => {
                write!(f, "has a copy of text that changed in {cause}")
            }
            Kind::ListLacks { item, listed } => write!(
                f,
                "has a list that lacks {} (new in {cause}), and names {listed} others like it",
                brief(item)
            ),
            Kind::ListKeeps { item } => {
                write!(f, "still lists {} (removed from {cause})", brief(item))
            }
            Kind::FigureContradicts {
                fact,
                value,
                is_former,
            } => {
                let former = if *is_former { ", a former value" } else { "" };
                write!(
                    f,
                    "says {written}{former}, but {} is {}",
                    brief(fact),
                    brief(value)
                )
            }
            Kind::FigureRepeated { documents } => write!(
                f,
                "says {written}, which is new in {documents} documents and is not recorded as a fact"
            ),
        }
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", visible(&self.path))?;
        self.line.iter().try_for_each(|line| write!(f, ":{line}"))
    }
}

fn words_for(noun: Noun) -> &'static str {
    match noun {
        Noun::Script => "the script ",
        Noun::MakeTarget => "the target ",
        Noun::Flag => "the flag ",
        Noun::Subcommand => "the subcommand ",
        Noun::Variable => "the variable ",
        Noun::Input => "the input or output ",
        Noun::Package => "the package ",
        Noun::Module => "the module ",
        Noun::Dependency | Noun::Tool => "the dependency ",
        Noun::Parameter => "the parameter ",
        Noun::Definition | Noun::Key | Noun::Other => "",
    }
}

/// The edit that fixes it, in words.
pub fn advice(stale: &Stale) -> String {
    if let Some(replacement) = &stale.replacement {
        return format!("write {}", visible(replacement));
    }
    match &stale.kind {
        Kind::ValueLeftBehind { .. } | Kind::FigureContradicts { .. } => "correct the value".into(),
        Kind::NameGone {
            fate: Fate::Renamed(new),
            ..
        } => format!("write {}", brief(new)),
        Kind::NameGone {
            fate: Fate::Deprecated,
            ..
        } => "name what replaced it, or say that it is deprecated".into(),
        Kind::CopyLeftBehind { new: Some(new) } => {
            format!("copy it again; the source now has: {}", brief(new))
        }
        Kind::ListLacks { item, .. } => format!("add {} to the list", brief(item)),
        Kind::ListKeeps { item } => format!("take {} out of the list", brief(item)),
        Kind::FigureRepeated { .. } => "make it a fact, so that the copies stay the same".into(),
        _ => "correct or remove it".into(),
    }
}

/// The finding's commands are steps, which bind the value so that it is checked exactly from then on.
pub(super) fn help(finding: &Finding, stale: &Stale) -> String {
    let steps: Vec<_> = finding.commands().map(ToString::to_string).collect();
    match (&stale.kind, steps.join(" && ")) {
        (_, steps) if steps.is_empty() && stale.replacement.is_none() => {
            advice(stale) + super::finding::OR_EXCUSE_IT
        }
        (_, steps) if steps.is_empty() => advice(stale),
        (Kind::FigureRepeated { .. }, steps) => format!("{}: {steps}", advice(stale)),
        (_, steps) => format!("{}, or have it kept current: {steps}", advice(stale)),
    }
}

impl Display for Skipped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let why = match self.reason {
            Unreadable::TooLarge => "is larger than 2 MiB",
            Unreadable::Missing => "is missing from this clone",
            Unreadable::Binary => "is binary",
            Unreadable::Unparsable => "cannot be parsed",
        };
        write!(
            f,
            "{} {why}, so it was not searched for stale text; -fact in .gitattributes leaves it out",
            visible(&self.path)
        )
    }
}
