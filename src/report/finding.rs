//! A finding in words: what is wrong, what else to know of it, and how to fix it.

use std::fmt::{self, Display};

use crate::command::{Command, Setting};
use crate::error::Way;
use crate::ledger::Source;
use crate::marker::{Passage, Verdict, list};
use crate::select::Selector;
use crate::text::{brief, figure, visible};
use crate::verify::{Doubt, Fate, Finding, InputProblem, Place, Problem, Statement};

/// The value, and beside it the label of an external source.
fn value(statement: &Statement) -> String {
    match &statement.source {
        Source::External(label) => {
            format!("{} (external:{})", brief(&statement.value), brief(label))
        }
        _ => brief(&statement.value).into_owned(),
    }
}

fn source(source: &Source) -> String {
    brief(&source.to_string()).into_owned()
}

/// What is wrong, in one sentence.
impl Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = brief(self.fact.as_deref().unwrap_or_default());
        let path = visible(self.path.as_deref().unwrap_or_default());
        let recorded = figure(self.recorded.as_deref().unwrap_or_default());
        match &self.problem {
            Problem::Unbound(stale) => write!(f, "{path} {stale}"),
            Problem::SourceMissing {
                why,
                seems_moved_to,
            } => {
                write!(f, "{name} cannot be checked: {}", visible(why.message()))?;
                let moved = seems_moved_to.iter().map(|path| visible(path));
                moved.into_iter().try_for_each(|path| {
                    write!(f, "; it seems to have moved to {path}, with changes")
                })
            }
            Problem::SourceMoved {
                was,
                current: Some(now),
            } if was.source.selector().is_some_and(Selector::is_list) => {
                let (old, new) = (list::of_value(&was.value), list::of_value(now));
                let difference =
                    list::difference(&list::lacking(&new, &old), &list::lacking(&old, &new));
                write!(f, "{name} has changed: the recorded list {difference}")
            }
            Problem::SourceMoved { .. } if diff(self).is_some() => {
                write!(f, "the text of {name} has changed")
            }
            Problem::DocDisagrees { .. } if diff(self).is_some() => {
                write!(f, "{path} does not show the text of {name}")
            }
            Problem::DocMayDisagree { shown } => write!(
                f,
                "{path} may still say {} for {name}, which is now {recorded}; the text was reworded, so the value cannot be found in it",
                brief(shown)
            ),
            Problem::SourceMoved {
                current: Some(now), ..
            } => write!(f, "{name} was {recorded} and is now {}", brief(now)),
            Problem::SourceMoved { was, .. } => {
                write!(
                    f,
                    "{} has changed since {name} was {} as {recorded} on {}",
                    source(&was.source),
                    was.basis.word(),
                    was.verified_on
                )
            }
            Problem::Expired { was, fresh_through } => {
                write!(
                    f,
                    "{name} = {} was verified on {} and was good through {fresh_through}",
                    value(was),
                    was.verified_on
                )
            }
            Problem::DatedInTheFuture(it) => write!(
                f,
                "{name} = {} is dated in the future, {}",
                value(it),
                it.verified_on
            ),
            Problem::NoTtl(it) => write!(
                f,
                "{name} = {} has no TTL, so it would never be checked again",
                value(it)
            ),
            Problem::MarkerVanished(fate) => match fate {
                Fate::Stayed(Passage {
                    fence: Some(line), ..
                }) => write!(
                    f,
                    "the marker for {name} in {path} is inside the code fence that opens at line {line}, where it counts as an example"
                ),
                Fate::Stayed(_) => write!(
                    f,
                    "{path} has lost a marker for {name}, and the text is still there, unchecked"
                ),
                Fate::Reverted(_) => write!(f, "a revert took the marker for {name} out of {path}"),
                Fate::MayBeEnded(_) => write!(
                    f,
                    "{path} has lost a marker for {name}; someone ended that citation on a branch that does not seem to be merged here"
                ),
                Fate::Reworded(_) => write!(
                    f,
                    "the text of {path} that cited {name} has changed, and the value cannot be found in it"
                ),
                Fate::PassageDeleted => {
                    write!(f, "the passage of {path} that cited {name} is gone")
                }
                Fate::PageDeleted => write!(f, "{path} cited {name} and is gone"),
                Fate::NoMarker => write!(
                    f,
                    "{path} is recorded as citing {name}, but has no marker for it"
                ),
            },
            Problem::MethodMissing(it) => {
                write!(
                    f,
                    "{name} = {} was typed in, with no method to say how it is known",
                    value(it)
                )
            }
            Problem::MethodTrap { rule, because, .. } => {
                write!(
                    f,
                    "the method of {name} breaks the rule {}: {}",
                    visible(rule),
                    visible(because)
                )
            }
            Problem::DocDisagrees {
                shown,
                verdict,
                is_value_stale,
            } => match verdict {
                Verdict::HoldsFormer { former } => write!(
                    f,
                    "{path} still says {}, a former value of {name}",
                    brief(former)
                ),
                Verdict::ListDiffers { missing, extra } => {
                    write!(
                        f,
                        "the list of {name} in {path} {}",
                        list::difference(missing, extra)
                    )
                }
                Verdict::Unformattable { reason } => {
                    write!(f, "{path} cannot show {name}: {}", visible(reason))
                }
                Verdict::Lacks { wanted } if *is_value_stale => write!(
                    f,
                    "{path} says {}, but {name} was last recorded as {}, which may be out of date too",
                    brief(shown.trim()),
                    brief(wanted)
                ),
                Verdict::Lacks { wanted } => write!(
                    f,
                    "{path} says {}, but {name} is {}",
                    brief(shown.trim()),
                    brief(wanted)
                ),
                _ => write!(f, "{path} does not show {name}"),
            },
            Problem::DocUnreviewed => write!(
                f,
                "{path} has not been reviewed since {name} became {recorded}"
            ),
            Problem::DocWentBack { later, .. } => write!(
                f,
                "{path} gives {recorded} for {name}, but {} recorded {} later, on {}",
                brief(&later.by),
                brief(&later.value),
                later.verified_on
            ),
            Problem::MarkerMalformed { reason } => {
                write!(f, "a marker in {path} is malformed: {}", visible(reason))
            }
            Problem::UnknownFact { .. } => {
                write!(f, "{path} cites {name}, but there is no such fact")
            }
            Problem::CitesRetired { by, why } => {
                write!(f, "{path} cites {name}, which {} retired", brief(by))?;
                why.iter().try_for_each(|why| write!(f, ": {}", brief(why)))
            }
            Problem::InputStale(inputs) => {
                let each = inputs
                    .iter()
                    .map(|(input, problem)| format!("{}, which {problem}", brief(input)));
                write!(
                    f,
                    "{name} depends on {}",
                    each.collect::<Vec<_>>().join(", and on ")
                )
            }
            Problem::InvariantBroken {
                expression,
                failure,
                operands,
                places,
            } => {
                match failure {
                    Some(why) => write!(
                        f,
                        "{name} cannot be evaluated ({}): {}",
                        visible(why.message()),
                        source(expression)
                    )?,
                    None => write!(f, "{name} is false: {}", source(expression))?,
                }
                operands
                    .iter()
                    .try_for_each(|operand| write!(f, "; {}", visible(operand)))?;
                places
                    .iter()
                    .enumerate()
                    .try_for_each(|(at, (path, line))| {
                        write!(
                            f,
                            "{} {}",
                            if at == 0 { "; see" } else { "," },
                            visible(path)
                        )?;
                        line.iter().try_for_each(|line| write!(f, ":{line}"))
                    })
            }
            Problem::MatchesNothing { glob, regex } => {
                write!(
                    f,
                    "{name} looks for {} in {} and no longer finds it, so it may be checking nothing",
                    brief(regex),
                    brief(glob)
                )
            }
            Problem::Conflict(both) => {
                let [one, two] = both.each_ref().map(|it| {
                    let what = if both[0].source == both[1].source {
                        value(it)
                    } else {
                        format!("from {}", source(&it.source))
                    };
                    format!("{what} ({}, {})", brief(&it.by), it.verified_on)
                });
                write!(f, "{name} is both {one} and {two}")
            }
            Problem::PolicyConflict { authors } => {
                let authors: Vec<_> = authors.iter().map(|author| brief(author)).collect();
                write!(
                    f,
                    "the policy was set at the same time by {}; until it is set again, the stricter rule applies",
                    authors.join(" and ")
                )
            }
            Problem::SourceRenamed { from, to } => write!(
                f,
                "the source of {name} was renamed from {} to {}",
                visible(from),
                visible(to)
            ),
            Problem::LedgerDamaged { on, reason } => write!(
                f,
                "a line of the ledger, in the note on {on}, is damaged: {}",
                brief(reason)
            ),
            Problem::PolicyUnreadable { by, why } => write!(
                f,
                "the policy that {} set cannot be read, so the one before it is used: {}",
                brief(by),
                brief(why.message())
            ),
            Problem::Unadopted(rule) => write!(
                f,
                "{name} passes only with a fork's entry, and would get {} once merged; check this change out and adopt the entry first",
                rule.code()
            ),
            Problem::Superseded(both) => write!(
                f,
                "{name} is {} here, but {} recorded {} on {} in work that is not merged here",
                value(&both[0]),
                brief(&both[1].by),
                brief(&both[1].value),
                both[1].verified_on
            ),
        }
    }
}

impl Display for InputProblem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => write!(f, "does not exist, or depends on it in a cycle"),
            Self::Elsewhere => write!(f, "was declared in work that is not merged here"),
            Self::Stale => write!(f, "is stale"),
            Self::Changed { from, to } => write!(f, "was {} and is now {}", brief(from), brief(to)),
        }
    }
}

impl Display for Doubt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("the fact may not apply here: ")?;
        match self {
            Self::CitationsDeleted => write!(f, "every passage that cited it has been deleted"),
            Self::Reverted => write!(
                f,
                "the commit that added its source's content has been reverted"
            ),
            Self::NeverSeen => write!(
                f,
                "it was declared on content that no commit here has had, unless a squash hid it"
            ),
            Self::UnknownCommit => write!(
                f,
                "it was declared on a commit that is not in this clone's history"
            ),
            Self::OlderBranch => {
                write!(f, "this branch was started before it was declared")
            }
            Self::MayBeRetired { by } => write!(
                f,
                "{} retired it on a branch, which may or may not be merged here",
                brief(by)
            ),
            Self::RetiredEarly { by } => write!(
                f,
                "{} retired it before the branch that declared it was merged",
                brief(by)
            ),
        }
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", visible(&self.path), self.line)
    }
}

/// For a value of several lines: how it differs from what was recorded, or from what a page shows.
pub fn diff(finding: &Finding) -> Option<String> {
    const MOST_LINES: usize = 40;
    let (old, new): (&str, &str) = match &finding.problem {
        Problem::SourceMoved { was, current } => (&was.value, current.as_ref()?),
        Problem::DocDisagrees {
            shown,
            verdict: Verdict::Lacks { wanted },
            ..
        } => (shown, wanted),
        _ => return None,
    };
    // Indentation is not compared, so it is not shown.
    let lines = |text: &str| -> String {
        text.trim()
            .lines()
            .map(|it| format!("{}\n", it.trim()))
            .collect()
    };
    let diff = new
        .contains('\n')
        .then(|| crate::diff::unified(&lines(old), &lines(new)))?;
    let changed = diff.lines().filter(|line| !line.starts_with("@@"));
    let mut shown: Vec<_> = changed.take(MOST_LINES + 1).map(brief).collect();
    shown
        .iter_mut()
        .skip(MOST_LINES)
        .for_each(|line| *line = "…".into());
    Some(shown.join("\n"))
}

/// What a reader should know besides, each a clause.
pub fn remarks(finding: &Finding) -> impl Iterator<Item = String> {
    let branch = finding.branch.as_ref().map(|branch| {
        format!(
            "this comes from an entry that was written on the branch {}",
            brief(branch)
        )
    });
    let cut = finding
        .history_cut
        .then(|| "this shallow clone lacks some history, so this may be a false alarm".to_owned());
    [branch, finding.doubt.as_ref().map(Doubt::to_string), cut]
        .into_iter()
        .flatten()
}

/// Ends the help for unmarked text, except where an agent reads it.
pub const OR_EXCUSE_IT: &str = "; if it is right as it stands, mark it with a fact-ignore comment";

/// The ways to fix it, as one sentence.
pub fn help(finding: &Finding) -> String {
    joined_help(finding, ", or ", "; ")
}

/// The same for a terminal, with a line for each way where one line would be long.
pub fn help_in_lines(finding: &Finding) -> String {
    match help(finding) {
        short if short.len() <= 120 => short,
        _ => joined_help(finding, "\nor ", "\n"),
    }
}

/// `or` stands between two ways, and `after_remark` follows what is not a way by itself.
fn joined_help(finding: &Finding, or: &str, after_remark: &str) -> String {
    let first = match &finding.problem {
        Problem::Unbound(stale) => return super::unbound::help(finding, stale),
        Problem::SourceMissing {
            why,
            seems_moved_to: None,
        } => super::command::help(why.help()).map(|help| visible(&help).into_owned()),
        Problem::MethodTrap { instead, .. } => instead
            .as_ref()
            .map(|instead| visible(instead).into_owned()),
        Problem::MarkerMalformed { .. } => Some(
            "correct it; a marked value looks like <!-- fact:NAME -->VALUE<!-- /fact -->".into(),
        ),
        Problem::MarkerVanished(Fate::Stayed(Passage { fence: Some(_), .. })) => {
            Some("close that fence above the marker".into())
        }
        Problem::UnknownFact {
            nearest: Some(nearest),
        } => return format!("did you mean {nearest}?"),
        Problem::InputStale(inputs) if inputs[0].1 == InputProblem::Elsewhere => Some(format!(
            "merge the work that declares {}",
            brief(&inputs[0].0)
        )),
        Problem::InvariantBroken {
            failure: Some(_), ..
        } => Some("fix what it reads".into()),
        Problem::InvariantBroken { .. } => Some("make it true again".into()),
        Problem::DocDisagrees {
            verdict: Verdict::ListDiffers { .. },
            ..
        } => Some("edit the list".into()),
        Problem::Superseded(_) => Some("merge that work".into()),
        _ => None,
    };
    let commands = Vec::from_iter(finding.ways().iter().map(Way::to_string)).join(or);
    // What a source holds in place of the selected thing is no way out by itself.
    let is_a_way = !matches!(finding.problem, Problem::SourceMissing { .. });
    match first {
        None => commands,
        Some(first) if commands.is_empty() => first,
        Some(first) => format!(
            "{first}{}{commands}",
            if is_a_way { or } else { after_remark }
        ),
    }
}

impl Finding {
    /// Its commands, each with when to choose it.
    pub fn ways(&self) -> Vec<Way> {
        let way = |command: &Command| Way {
            advice: lead(&self.problem, command).into(),
            command: Some(command.clone()),
        };
        self.commands().map(way).collect()
    }
}

/// What to say before a command, where it is not plain when to choose it.
fn lead(problem: &Problem, command: &Command) -> &'static str {
    use crate::command::RefreshFlag::{Confirm, Value};
    match (problem, command) {
        (Problem::DocDisagrees { .. }, Command::Refresh { flag: Some(_), .. }) => {
            "if the document is right"
        }
        (Problem::Conflict(_), Command::Edit { .. }) => "name the right one",
        (Problem::Conflict(_), Command::Refresh { flag: Some(_), .. }) => "record the right one",
        (
            _,
            Command::Refresh {
                flag: Some(Value), ..
            },
        ) => "check the claim, then",
        (
            _,
            Command::Refresh {
                flag: Some(Confirm),
                ..
            },
        ) => "if it still holds",
        (Problem::DocMayDisagree { .. }, Command::Cite { .. }) => "correct the page, then",
        (Problem::DocMayDisagree { .. }, _) => "if the page no longer gives the value",
        (_, Command::CiteConfirm { .. }) => "read it, then",
        (Problem::MarkerVanished(fate), Command::CiteRemove { .. })
            if fate.leaves_a_figure() || matches!(fate, Fate::MayBeEnded(_)) =>
        {
            "to stop checking it"
        }
        (Problem::MarkerVanished(_), Command::Retire { .. }) => "if the fact is no longer needed",
        (Problem::MethodTrap { .. }, _) => "declare it an estimate",
        (Problem::UnknownFact { .. }, Command::Add) => "declare it",
        (Problem::UnknownFact { .. }, Command::Sync) => "fetch it from the remote",
        (Problem::InvariantBroken { .. }, Command::Retire { .. }) => {
            "if it is not meant to hold any more, as when a feature has shipped, update the documents and"
        }
        (Problem::InvariantBroken { .. }, _) => "if the expression is out of date",
        (
            Problem::DocDisagrees {
                verdict: Verdict::ListDiffers { .. },
                ..
            },
            _,
        ) => "if it is part of a sentence",
        (Problem::SourceMissing { .. }, Command::Retire { .. }) => "if it is gone for good",
        (
            Problem::SourceMissing { .. },
            Command::Edit {
                change: Some(Setting::Selector(_)),
                ..
            },
        ) => "if it was renamed or reworded",
        (
            Problem::SourceMissing {
                seems_moved_to: None,
                ..
            },
            _,
        ) => "if it is in another file",
        (Problem::InputStale(_), Command::Edit { change: None, .. }) => "give other inputs to",
        (Problem::MatchesNothing { .. }, Command::Refresh { .. }) => "if that is right",
        _ => "",
    }
}
