//! A finding as `--format json` prints it.

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Serialize, Serializer};

use super::finding::help;
use crate::verify::{Finding, Place, Severity};

#[derive(Serialize, JsonSchema)]
struct Fields<'a> {
    /// The rule's code, such as `FACT-002`.
    rule: &'a str,
    /// The rule's name, such as `source-moved`.
    name: &'a str,
    severity: Severity,
    /// Null where no fact is involved.
    fact: Option<&'a str>,
    /// From the root of the repository. Null where nothing in the repository is at fault.
    path: Option<&'a str>,
    line: Option<u32>,
    message: String,
    /// The command or edit that fixes it.
    help: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    recorded: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    current: Option<&'a str>,
    /// For unmarked text: the file whose change made it false.
    #[serde(skip_serializing_if = "Option::is_none")]
    cause: Option<&'a str>,
    /// For unmarked text: the text at fault.
    #[serde(skip_serializing_if = "Option::is_none")]
    written: Option<&'a str>,
    /// What to write in its place, where that is certain.
    #[serde(skip_serializing_if = "Option::is_none")]
    replacement: Option<&'a str>,
    /// From `scan`: a commit from before the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    true_at: Option<String>,
    /// The citations that repeat a stale value.
    cited_in: &'a [Place],
    /// With `--base`: whether the change introduced it.
    #[serde(skip_serializing_if = "Option::is_none")]
    introduced: Option<bool>,
    /// The team's policy rule that set the severity.
    #[serde(skip_serializing_if = "Option::is_none")]
    policy_rule: Option<&'a str>,
    /// The branch on which the entry behind it was written, if that is another than this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    branch: Option<&'a str>,
    /// Why the fact may not apply to this revision.
    #[serde(skip_serializing_if = "Option::is_none")]
    unsure: Option<String>,
    /// The result depends on commits that this shallow clone lacks.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    history_cut: bool,
}

impl Serialize for Finding {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        let stale = self.stale();
        let fields = Fields {
            cause: stale.and_then(|it| Some(&*it.cause.as_ref()?.path)),
            written: stale.map(|it| &*it.written),
            replacement: stale.and_then(|it| it.replacement.as_deref()),
            true_at: stale
                .and_then(|it| it.true_at)
                .map(|commit| commit.to_string()),
            rule: self.rule().code(),
            name: self.rule().name(),
            severity: self.severity,
            fact: self.fact.as_deref(),
            path: self.path.as_deref(),
            line: self.line,
            message: self.to_string(),
            help: help(self),
            recorded: self.recorded.as_deref(),
            current: self.current().map(|value| value.as_str()),
            cited_in: &self.cited_in,
            introduced: self.introduced,
            policy_rule: self.policy_rule.as_deref(),
            branch: self.branch.as_deref(),
            unsure: self.doubt.as_ref().map(ToString::to_string),
            history_cut: self.history_cut,
        };
        fields.serialize(to)
    }
}

impl JsonSchema for Finding {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Finding".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Fields::json_schema(generator)
    }
}
