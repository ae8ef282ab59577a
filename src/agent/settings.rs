//! Claude Code's settings: the guard goes in and comes out, and no other byte changes.

use std::ops::Range;
use std::path::{Path, PathBuf};

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;

use crate::text::lines_around;
use crate::{Error, Result};

/// Relative to the repository's root.
pub const PROJECT_FILE: &str = ".claude/settings.json";
pub const LOCAL_FILE: &str = ".claude/settings.local.json";

/// What the guard is added to where there are no settings yet.
pub(super) const EMPTY: &str = "{}\n";

/// The keys that lead to the list of matcher groups.
const ROUTE: [&str; 2] = ["hooks", "PreToolUse"];
const GROUP: &str =
    r#"{ "matcher": "*", "hooks": [{ "type": "command", "command": "git fact guard" }] }"#;

/// Where the agent keeps its user's settings and transcripts.
pub fn user_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("CLAUDE_CONFIG_DIR").filter(|folder| !folder.is_empty());
    let usual = || Some(std::env::home_dir()?.join(Path::new(".claude")));
    chosen.map(PathBuf::from).or_else(usual)
}

pub fn has_guard(settings: &str) -> Result<bool> {
    Ok(parse(settings)?.is_some_and(|root| guard_in(&root).is_some()))
}

/// `settings` with the guard added, unless it is there.
pub fn with_guard(settings: &str) -> Result<String> {
    let Some(root) = parse(settings)? else {
        // Nothing, or only comments.
        return with_guard(format!("{}\n{EMPTY}", settings.trim_end()).trim_start());
    };
    if guard_in(&root).is_some() {
        return Ok(settings.to_owned());
    }
    let (mut container, mut missing) = (&root, &ROUTE[..]);
    while let [key, rest @ ..] = missing
        && let Some(property) = object(container)?.get(key)
    {
        (container, missing) = (&property.value, rest);
    }
    let list = format!("\"{}\": [\n\t{GROUP}\n]", ROUTE[1]);
    let item = match missing {
        [] if container.as_array().is_none() => return Err(misshapen()),
        [] => GROUP.to_owned(),
        [_] => list,
        _ => format!("\"{}\": {{\n\t{}\n}}", ROUTE[0], list.replace('\n', "\n\t")),
    };
    Ok(appended(settings, container, &item))
}

/// `settings` without the guard, and without the containers that held nothing else.
pub fn without_guard(settings: &str) -> Result<String> {
    let root = parse(settings)?;
    let Some(chain) = root.as_ref().and_then(guard_in) else {
        return Ok(settings.to_owned());
    };
    let shared = chain
        .iter()
        .rfind(|(container, _)| items(container).len() > 1);
    let (container, at) = *shared.unwrap_or(&chain[0]);
    let (whole, items) = (container.range(), items(container));
    let cut = match (at.checked_sub(1), items.get(at + 1)) {
        (Some(before), _) => items[before].end..items[at].end,
        (None, Some(next)) => items[at].start..next.start,
        (None, None) => whole.start + 1..whole.end - 1,
    };
    without_guard(&[&settings[..cut.start], &settings[cut.end..]].concat())
}

/// The agent's own `permissions.deny` rules.
pub fn deny_rules(settings: &str) -> Result<Vec<String>> {
    let root = parse(settings)?;
    let list = root.as_ref().and_then(|root| {
        let permissions = root.as_object()?.get_object("permissions")?;
        permissions.get_array("deny")
    });
    let rules = list.into_iter().flat_map(|list| &list.elements);
    let rules = rules.filter_map(Value::as_string_lit);
    Ok(rules.map(|rule| rule.value.to_string()).collect())
}

fn parse(settings: &str) -> Result<Option<Value<'_>>> {
    let parsed = jsonc_parser::parse_to_ast(settings, &Default::default(), &Default::default());
    let invalid = |error| Error::new(format!("not valid JSON: {error}")).with_help("fix the file");
    Ok(parsed.map_err(invalid)?.value)
}

fn object<'v, 't>(value: &'v Value<'t>) -> Result<&'v Object<'t>> {
    value.as_object().ok_or_else(misshapen)
}

fn misshapen() -> Error {
    Error::new("the settings are not shaped as the agent expects")
        .with_help(r#"hooks are written as {"hooks": {"PreToolUse": [ … ]}}"#)
}

/// The containers around the guard, outermost first, each with the place of the item that holds it.
fn guard_in<'v, 't>(root: &'v Value<'t>) -> Option<Vec<(&'v Value<'t>, usize)>> {
    let member = |value: &'v Value<'t>, key: &str| {
        let mut properties = value.as_object()?.properties.iter().enumerate();
        let (at, property) = properties.find(|(_, property)| property.name.as_str() == key)?;
        Some((at, &property.value))
    };
    let is_guard = |handler: &'v Value<'t>| {
        let command = member(handler, "command").and_then(|(_, value)| value.as_string_lit());
        let spellings = ["git fact guard", "git-fact guard"];
        command.is_some_and(|command| spellings.iter().any(|ours| command.value.contains(ours)))
    };
    let (hooks_at, hooks) = member(root, ROUTE[0])?;
    let (groups_at, groups) = member(hooks, ROUTE[1])?;
    let mut candidates = groups.as_array()?.elements.iter().enumerate();
    candidates.find_map(|(group_at, group)| {
        let (_, handlers) = member(group, "hooks")?;
        let handler_at = handlers.as_array()?.elements.iter().position(is_guard)?;
        Some(vec![
            (root, hooks_at),
            (hooks, groups_at),
            (groups, group_at),
            (handlers, handler_at),
        ])
    })
}

fn items(container: &Value) -> Vec<Range<usize>> {
    let span = |range: jsonc_parser::common::Range| range.start..range.end;
    match container {
        Value::Object(object) => object.properties.iter().map(|p| span(p.range())).collect(),
        Value::Array(array) => array.elements.iter().map(|e| span(e.range())).collect(),
        _ => Vec::new(),
    }
}

/// `text` with `item`, whose own lines are indented by tabs, as the last item of `container`.
fn appended(text: &str, container: &Value, item: &str) -> String {
    let indent_of = |line: &str| line[..line.len() - line.trim_start().len()].to_owned();
    let mut indents = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(indent_of);
    let step = indents.find(|indent| !indent.is_empty());
    let step = step.as_deref().unwrap_or("  ");
    let start = container.range().start;
    let line_end = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let outer = line_end.to_owned() + &indent_of(&text[lines_around(text, start..start)]);
    let item = format!("\n{item}").replace('\t', step);
    let item = item.replace('\n', &format!("{outer}{step}"));
    match items(container).last() {
        Some(last) => format!("{},{item}{}", &text[..last.end], &text[last.end..]),
        None => {
            let (before, after) = text.split_at(start + 1);
            format!("{before}{item}{outer}{}", after.trim_start())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guard_goes_in_once_and_comes_out_without_a_trace() {
        let theirs = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}"#;
        for before in [
            "{}\n".to_owned(),
            "{\r\n\t\"z\": 1.10,\r\n\t\"a\": \"é\"\r\n}".to_owned(),
            "{\n    \"hooks\": {\n        \"Stop\": []\n    },\n    \"a\": 1\n}\n".to_owned(),
            format!(r#"{{"hooks":{{"PreToolUse":[{theirs}]}}}}"#),
        ] {
            let after = with_guard(&before).unwrap();
            let settings: serde_json::Value = serde_json::from_str(&after).unwrap();
            let groups = settings["hooks"]["PreToolUse"].as_array().unwrap();
            assert_eq!(
                groups.last().unwrap()["hooks"][0]["command"],
                "git fact guard"
            );
            assert_eq!(
                after.contains("\r\n\t\t\"PreToolUse"),
                before.contains('\r')
            );
            assert_eq!(with_guard(&after).unwrap(), after);
            assert_eq!(without_guard(&after).unwrap(), before);
        }
    }

    #[test]
    fn a_handler_that_shares_the_guards_group_stays() {
        let group =
            |handlers| format!(r#"{{"hooks":{{"PreToolUse":[{{"hooks":[{handlers}]}}]}}}}"#);
        let both = group(r#"{"command":"git-fact guard"}, {"command":"lint"}"#);
        assert_eq!(
            without_guard(&both).unwrap(),
            group(r#"{"command":"lint"}"#)
        );
    }

    #[test]
    fn settings_of_another_shape_are_refused() {
        for text in [
            "{",
            "[]",
            r#"{"hooks":[]}"#,
            r#"{"hooks":{"PreToolUse":{}}}"#,
        ] {
            assert!(with_guard(text).is_err(), "{text}");
        }
    }
}
