//! A command that the user may be told to run. `report::command` spells it.

use crate::Str;

/// Paths are as the user would type them in the current directory.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Add,
    AddMint {
        series: Str,
    },
    AddRead {
        fact: Str,
        source: Str,
        /// As a selector displays itself, which is quoted already.
        selector: String,
        used_in: Vec<Str>,
    },
    /// The command that was refused, with other arguments.
    Again {
        arguments: Vec<Str>,
    },
    Cite {
        fact: Str,
        doc: Str,
        line: Option<u32>,
    },
    CiteConfirm {
        fact: Str,
        doc: Str,
    },
    /// `cite` with flags that say what to cite.
    CiteWith {
        fact: Str,
        doc: Str,
        line: Option<u32>,
        replace: Option<Str>,
        flags: Vec<CiteFlag>,
    },
    CiteRemove {
        fact: Str,
        doc: Str,
        line: Option<u32>,
    },
    DoctorFix,
    Edit {
        fact: Str,
        change: Option<Setting>,
    },
    /// Not a command, but the flags to add to the one that was refused.
    Everywhere,
    Explain,
    /// The short help, of one command or of all.
    Help {
        command: Option<&'static str>,
    },
    /// The long help of `import`.
    ImportHelp,
    Init,
    InitAgent {
        agent: &'static str,
    },
    List,
    Log {
        fact: Str,
    },
    ManInstall,
    PolicyEdit,
    PolicySet,
    PolicyShowBuiltIn,
    Redact {
        targets: Vec<Str>,
    },
    Refresh {
        fact: Option<Str>,
        flag: Option<RefreshFlag>,
    },
    Restore {
        fact: Str,
    },
    Retire {
        fact: Str,
    },
    Scan,
    ScanFix,
    Show {
        fact: Str,
    },
    Status,
    Sync,
    SyncAdopt,
    /// Fetches, and publishes nothing.
    SyncFetch {
        from: Option<Str>,
        base: Option<Str>,
    },
    SyncWith {
        remote: Str,
    },
    Verify {
        fact: Option<Str>,
    },
    VerifyRev,
}

/// What an `edit` changes. Where a variant has no value, the user fills one in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Setting {
    Estimate,
    Expression,
    Lines,
    Method,
    /// As a selector displays itself, which is quoted already.
    Selector(String),
    Source(Option<Str>),
    Ttl,
    Value,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum CiteFlag {
    All,
    Key(Str),
    NoMarker,
    Within(u8),
    /// With no line, the user fills one in.
    Open,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum RefreshFlag {
    Confirm,
    Retarget,
    Value,
    Yes,
}

impl Command {
    pub fn refresh(fact: &str) -> Self {
        Self::Refresh {
            fact: Some(fact.into()),
            flag: None,
        }
    }

    pub fn refresh_with(fact: &str, flag: RefreshFlag) -> Self {
        Self::Refresh {
            fact: Some(fact.into()),
            flag: Some(flag),
        }
    }

    pub fn edit(fact: &str, change: Setting) -> Self {
        Self::Edit {
            fact: fact.into(),
            change: Some(change),
        }
    }
}
