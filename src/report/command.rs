//! The spelling of every command that is suggested to the user.

use std::fmt;

use crate::command::{CiteFlag, Command, RefreshFlag, Setting};
use crate::error::Way;
use crate::text::{quoted, visible};

/// The ways out of an error, as one sentence, or a line each where there are many.
pub fn help(ways: &[Way]) -> Option<String> {
    let each = ways.iter().map(Way::to_string);
    let joint = if ways.len() > 2 { "\n" } else { ", or " };
    (!ways.is_empty()).then(|| each.collect::<Vec<_>>().join(joint))
}

impl fmt::Display for Way {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.command {
            None => f.write_str(&self.advice),
            Some(command) if self.advice.is_empty() => command.fmt(f),
            Some(command) => write!(f, "{}: {command}", self.advice),
        }
    }
}

/// Users' text as one argument that a shell passes on unchanged.
fn word(text: &str) -> String {
    visible(&quoted(text)).into_owned()
}

fn optional(prefix: &str, text: &Option<crate::Str>) -> String {
    text.iter()
        .map(|text| format!(" {prefix}{}", word(text)))
        .collect()
}

fn place(doc: &str, line: Option<u32>) -> String {
    word(&line.map_or(doc.to_owned(), |line| format!("{doc}:{line}")))
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self != Self::Everywhere {
            f.write_str("git fact ")?;
        }
        match self {
            Self::Everywhere => write!(f, "pass --everywhere -m WHY"),
            Self::ScanFix => write!(f, "scan --fix"),
            Self::Add => write!(f, "add NAME --source PATH"),
            Self::AddMint { series } => write!(f, "add --mint {} …", word(series)),
            Self::AddRead {
                fact,
                source,
                selector,
                used_in,
            } => {
                write!(f, "add {} --source {} {selector}", word(fact), word(source))?;
                used_in
                    .iter()
                    .try_for_each(|doc| write!(f, " --used-in {}", word(doc)))
            }
            Self::Again { arguments } => f.write_str(
                &arguments
                    .iter()
                    .map(|it| word(it))
                    .collect::<Vec<_>>()
                    .join(" "),
            ),
            Self::Cite { fact, doc, line } => {
                write!(f, "cite {} {}", word(fact), place(doc, *line))
            }
            Self::CiteConfirm { fact, doc } => {
                write!(f, "cite --confirm {} {}", word(fact), word(doc))
            }
            Self::CiteWith {
                fact,
                doc,
                line,
                replace,
                flags,
            } => {
                let place = match line {
                    None if flags.contains(&CiteFlag::Open) => word(&format!("{doc}:LINE")),
                    _ => place(doc, *line),
                };
                let flag = |flag: &CiteFlag| match flag {
                    CiteFlag::All => " --all".to_owned(),
                    CiteFlag::Key(key) => format!(" --key={}", word(key)),
                    CiteFlag::NoMarker => " --no-marker".to_owned(),
                    CiteFlag::Open => " --open".to_owned(),
                    CiteFlag::Within(percent) => format!(" --within {percent}%"),
                };
                let flag: String = flags.iter().map(flag).collect();
                // After a space, a leading dash would be read as another flag.
                let is_dashed = replace.as_ref().is_some_and(|old| old.starts_with('-'));
                let replace = optional(
                    if is_dashed {
                        "--replace="
                    } else {
                        "--replace "
                    },
                    replace,
                );
                write!(f, "cite {} {place}{replace}{flag}", word(fact))
            }
            Self::CiteRemove { fact, doc, line } => {
                write!(f, "cite --remove {} {}", word(fact), place(doc, *line))
            }
            Self::DoctorFix => write!(f, "doctor --fix"),
            Self::Edit { fact, change: None } => write!(f, "edit {}", word(fact)),
            Self::Edit {
                fact,
                change: Some(change),
            } => write!(f, "edit {} {change}", word(fact)),
            Self::Explain => write!(f, "explain"),
            Self::Help { command: None } => write!(f, "-h"),
            Self::Help {
                command: Some(name),
            } => write!(f, "{name} -h"),
            Self::ImportHelp => write!(f, "import --help"),
            Self::Init => write!(f, "init"),
            Self::InitAgent { agent } => write!(f, "init --agent {agent}"),
            Self::List => write!(f, "list"),
            Self::Log { fact } => write!(f, "log {}", word(fact)),
            Self::ManInstall => write!(f, "man --install"),
            Self::PolicyEdit => write!(f, "policy edit"),
            Self::PolicySet => write!(f, "policy set FILE"),
            Self::PolicyShowBuiltIn => write!(f, "policy show --built-in"),
            Self::Redact { targets } => {
                let targets: Vec<_> = targets.iter().map(|target| word(target)).collect();
                write!(f, "redact {} -m WHY", targets.join(" "))
            }
            Self::Refresh { fact, flag } => {
                let flag = match flag {
                    None => "",
                    Some(RefreshFlag::Confirm) => " --confirm -m WHY",
                    Some(RefreshFlag::Retarget) => " --retarget",
                    Some(RefreshFlag::Value) => " --value NEW",
                    Some(RefreshFlag::Yes) => " --yes",
                };
                write!(f, "refresh{}{flag}", optional("", fact))
            }
            Self::Restore { fact } => write!(f, "restore {}", word(fact)),
            Self::Retire { fact } => write!(f, "retire {} -m WHY", word(fact)),
            Self::Scan => write!(f, "scan"),
            Self::Show { fact } => write!(f, "show {}", word(fact)),
            Self::Status => write!(f, "status"),
            Self::Sync => write!(f, "sync"),
            Self::SyncAdopt => write!(f, "sync --adopt URL"),
            Self::SyncFetch { from, base } => write!(
                f,
                "sync --no-push{}{}",
                optional("--base ", base),
                optional("", from)
            ),
            Self::SyncWith { remote } => write!(f, "sync {}", word(remote)),
            Self::Verify { fact } => write!(f, "verify{}", optional("", fact)),
            Self::VerifyRev => write!(f, "verify --rev REF"),
        }
    }
}

impl serde::Serialize for Command {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_str(self)
    }
}

impl fmt::Display for Setting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Estimate => write!(f, "--estimate"),
            Self::Expression => write!(f, "--expr EXPRESSION"),
            Self::Lines => write!(f, "--lines A-B"),
            Self::Method => write!(f, "--method 'how you know'"),
            Self::Selector(selector) => f.write_str(selector),
            Self::Source(None) => write!(f, "--source PATH"),
            Self::Source(Some(path)) => write!(f, "--source {}", word(path)),
            Self::Ttl => write!(f, "--ttl 30d"),
            Self::Value => write!(f, "VALUE"),
        }
    }
}
