//! What the detectors find: a passage that used to be true, and what made it false.

use std::ops::Range;

use crate::Str;
use crate::repo::Oid;
use crate::select::Selector;

#[derive(Debug, Clone, PartialEq)]
pub struct Stale {
    /// The document.
    pub path: Str,
    pub blob: Oid,
    pub line: u32,
    /// From 0, in UTF-16 code units, as SARIF and editors count.
    pub column: u32,
    pub span: Range<usize>,
    /// The text at `span`.
    pub written: String,
    /// The text around it, short enough for one line of a report.
    pub excerpt: String,
    pub kind: Kind,
    /// Where the change is, unless it is in the document itself.
    pub cause: Option<Cause>,
    /// What to put at `span`, when that is certain.
    pub replacement: Option<String>,
    /// From the audit: a commit in which the passage was still true.
    pub true_at: Option<Oid>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Cause {
    pub path: Str,
    /// In the file as it is now. What was removed has none.
    pub line: Option<u32>,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A file or directory is gone.
    PathGone {
        path: Str,
        moved_to: Option<Str>,
    },
    /// A heading, or another target inside a document, is gone.
    AnchorGone {
        anchor: Str,
        moved_to: Option<Str>,
    },
    /// A label, which any document may refer to, is gone.
    LabelGone {
        label: Str,
    },
    /// The link was written for another place, from which it led to `target`.
    LinkMoved {
        from: Str,
        target: Str,
    },
    NameGone {
        name: Str,
        noun: Noun,
        fate: Fate,
    },
    ValueLeftBehind {
        name: Str,
        old: Str,
        new: Str,
        /// What reads the new value from the cause's file, if a fact could guard this passage.
        selector: Option<Selector>,
    },
    /// `new` stands in the source in place of the copied text.
    CopyLeftBehind {
        new: Option<String>,
    },
    /// The list names `listed` of the item's siblings.
    ListLacks {
        item: Str,
        listed: usize,
    },
    ListKeeps {
        item: Str,
    },
    FigureContradicts {
        fact: Str,
        value: Str,
        is_former: bool,
    },
    /// One new figure is in this many documents, and no fact holds it.
    FigureRepeated {
        documents: usize,
    },
}

/// What kind of thing a name is of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Noun {
    Script,
    MakeTarget,
    Flag,
    Subcommand,
    Variable,
    Input,
    Package,
    Module,
    Dependency,
    /// A dependency that only those who work on the project need.
    Tool,
    Definition,
    Parameter,
    Key,
    /// Whatever a deprecation message speaks of.
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    Removed,
    Renamed(Str),
    Deprecated,
}

/// A file that was passed over, so that what it says or holds was not checked.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Skipped {
    pub path: Str,
    pub reason: Unreadable,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unreadable {
    TooLarge,
    Binary,
    Unparsable,
    /// The clone lacks it, and has no remote that promises it.
    Missing,
}

impl Kind {
    pub(super) fn is_target(&self) -> bool {
        self.rank(false) == 0
    }

    /// Where two detectors report one place, the lower rank is kept.
    pub(super) fn rank(&self, in_block: bool) -> u8 {
        match self {
            Self::PathGone { .. }
            | Self::AnchorGone { .. }
            | Self::LabelGone { .. }
            | Self::LinkMoved { .. } => 0,
            Self::NameGone { .. } => 1,
            Self::CopyLeftBehind { .. } if in_block => 2,
            Self::ValueLeftBehind { .. } => 3,
            Self::CopyLeftBehind { .. } => 4,
            Self::ListLacks { .. } | Self::ListKeeps { .. } => 5,
            Self::FigureContradicts { .. } | Self::FigureRepeated { .. } => 6,
        }
    }
}

impl Cause {
    pub(super) fn file(path: &str) -> Self {
        Self {
            path: path.into(),
            line: None,
        }
    }

    /// `index` counts lines from 0.
    pub(super) fn line(path: &str, index: usize) -> Self {
        Self {
            path: path.into(),
            line: Some(index as u32 + 1),
        }
    }
}
