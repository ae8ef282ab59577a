//! FACT-001.

use super::{Rule, Text, about, argument};
use crate::digest::Digest;
use crate::text::visible;
use crate::verify::check::Case;
use crate::verify::{Content, Finding};

pub const TEXT: Text = Text {
    code: "FACT-001",
    name: "source-missing",
    makes_stale: true,
    checks: "The source is gone or cannot be parsed, its selector finds nothing, or the fact has \
        no source.",
    incident: "A config file is deleted or a key renamed, and the figure that came from it lives on \
        in the documents with nothing behind it.",
    mend: "Restore the source, point the fact at its new one with `git fact edit NAME --source \
        PATH`, or end it with `git fact retire NAME -m WHY`.",
};

pub fn check(case: &Case) -> Option<Finding> {
    let Content::Missing(why, gone_to) = &case.checked.content else {
        return None;
    };
    let name = case.checked.name();
    let mut message = format!("{name} cannot be checked: {}", visible(why.message()));
    let mut help = format!("git fact edit {name} --source PATH, or git fact retire {name} -m WHY");
    if let Some(path) = gone_to.as_ref().and_then(|source| source.path()) {
        message += &format!(
            "; it seems to have become {}, and to have changed",
            visible(path)
        );
        help = format!(
            "git fact edit {name} --source {}",
            argument(case.inquiry.verifier, path)
        );
    } else if let Some(mend) = crate::report::command::help(why.help()) {
        help = format!("{}; or {help}", visible(&mend));
    }
    let finding = about(case.checked, Rule::SourceMissing, message, help);
    Some(Finding {
        line: why
            .excerpt()
            .map(|excerpt| excerpt.first_line)
            .or(finding.line),
        passage: Digest::of(case.checked.source().to_string()),
        ..finding
    })
}
