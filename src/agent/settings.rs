//! An agent's file of hooks: the guard goes in and comes out, and no other byte changes.

use std::ops::Range;

use jsonc_parser::ast::Value;
use jsonc_parser::common::Ranged;

use super::adapters::{Agent, AgentHook, Layout};
use crate::text::{brief, lines_around};
use crate::{Error, Result};

const GUARD: &str = "git fact guard";

/// What a teammate who has not installed git-fact must get past: Copilot denies a call on any
/// failure of a hook, and reads Claude Code's settings too.
const IF_INSTALLED: &str = "command -v git-fact >/dev/null || exit 0";
const IF_INSTALLED_IN_POWERSHELL: &str =
    "if (-not (Get-Command git-fact -ErrorAction SilentlyContinue)) { exit 0 }";

/// Only a gate may fail. Exit 2 from a stop hook, as an older version gives, would hold the agent for ever.
fn command(hook: AgentHook) -> String {
    let ending = if hook.is_gate { "" } else { " || true" };
    format!("{IF_INSTALLED}; {GUARD}{ending}")
}

/// An item of an event's list.
fn entry(layout: Layout, hook: AgentHook) -> String {
    let command = command(hook);
    match layout {
        Layout::Groups => {
            format!(r#"{{ "hooks": [{{ "type": "command", "command": "{command}" }}] }}"#)
        }
        Layout::Commands => format!(r#"{{ "command": "{command}" }}"#),
        Layout::Shells => {
            let code = if hook.is_gate { "$LASTEXITCODE" } else { "0" };
            let windows = format!("{IF_INSTALLED_IN_POWERSHELL}; {GUARD}; exit {code}");
            format!(r#"{{ "type": "command", "bash": "{command}", "powershell": "{windows}" }}"#)
        }
    }
}

/// The command that runs the guard for an event, and the containers around it.
struct Installed<'v, 't> {
    /// Outermost first, each with the place of the item that holds the guard.
    chain: Vec<(&'v Value<'t>, usize)>,
    /// The object that has `command`.
    handler: &'v Value<'t>,
    command: &'v Value<'t>,
    /// The item of the event's list, which has the matcher if there is one.
    entry: &'v Value<'t>,
}

/// Whether `settings` have the guard for `hook`. It is an error if it is there to no effect.
pub(super) fn runs_guard(settings: &str, layout: Layout, hook: AgentHook) -> Result<bool> {
    let root = parse(settings).unwrap_or_default();
    let Some((root, found)) = (root.as_ref()).and_then(|it| Some((it, guard_in(it, hook.event)?)))
    else {
        return Ok(false);
    };
    let matcher = text_at(found.entry, "matcher").filter(|it| !["", "*", "**", ".*"].contains(it));
    let is_start = hook.event.eq_ignore_ascii_case("SessionStart");
    let is_grouped = member(found.entry, "hooks").is_some();
    let is_typed = text_at(found.handler, "type") == Some("command");
    let command = found.command.as_string_lit().map_or("", |it| &it.value);
    let (_, after_guard) = command.rsplit_once("fact guard").unwrap_or_default();
    let is_async = member(found.handler, "async").and_then(|(_, it)| it.as_boolean_lit());
    // Gemini CLI knows a hook by its name, or else by its command.
    let name = text_at(found.handler, "name").unwrap_or(command);
    let (fault, help) = match matcher {
        Some(matcher) if hook.is_gate || is_start && !matcher.contains("startup") => (
            format!("gives the guard only calls of {}", brief(matcher)),
            "take its matcher out",
        ),
        _ if is_grouped != (layout == Layout::Groups) || is_grouped && !is_typed => (
            "is not shaped as the agent expects".into(),
            "delete it, and run `git fact init --agent` again",
        ),
        _ if member(found.handler, "if").is_some() => (
            "gives the guard only some calls".into(),
            "take its `if` out",
        ),
        _ if is_async.is_some_and(|it| it.value) => (
            "does not wait for the guard's answer".into(),
            "take `async` out",
        ),
        _ if after_guard.replace("2>", "").contains('>') => (
            "throws the guard's answer away".into(),
            "take the redirection out",
        ),
        _ if texts_at(root, "hooksConfig", "disabled").any(|it| it == name) => (
            "is turned off".into(),
            "take it out of hooksConfig.disabled",
        ),
        _ => return Ok(true),
    };
    Err(Error::new(format!("its {} hook {fault}", hook.event)).with_help(help))
}

/// What makes `settings` more than JSON, if they can be parsed at all.
pub(super) fn looseness(settings: &str, takes_comments: bool) -> Result<Option<String>> {
    parse(settings)?;
    let strict = jsonc_parser::ParseOptions {
        allow_comments: takes_comments,
        allow_trailing_commas: false,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    };
    let parsed = jsonc_parser::parse_to_ast(settings, &Default::default(), &strict);
    Ok(parsed.err().map(|error| error.to_string()))
}

pub(super) fn has_version(settings: &str) -> bool {
    let root = parse(settings).unwrap_or_default();
    root.is_some_and(|root| member(&root, "version").is_some())
}

/// `settings` with each of the agent's hooks that it lacks.
pub(super) fn with_guard(settings: &str, agent: &Agent) -> Result<String> {
    let mut settings = settings.to_owned();
    if parse(&settings)?.is_none() {
        // Nothing, or only comments.
        settings = format!("{}\n{}", settings.trim_end(), agent.empty_file)
            .trim_start()
            .to_owned();
    }
    (agent.hooks.iter()).try_fold(settings, |text, hook| with_hook(&text, agent.layout, *hook))
}

fn with_hook(settings: &str, layout: Layout, hook: AgentHook) -> Result<String> {
    let root = parse(settings)?.ok_or_else(misshapen)?;
    if let Some(found) = guard_in(&root, hook.event) {
        let mut settings = settings.to_owned();
        // Version 0.1.0 wrote the bare command. Any other spelling is the user's own.
        if found
            .command
            .as_string_lit()
            .is_some_and(|it| it.value == GUARD)
        {
            let range = found.command.range();
            settings.replace_range(range.start..range.end, &format!("\"{}\"", command(hook)));
        }
        return Ok(settings);
    }
    let route = ["hooks", hook.event];
    let (mut container, mut missing) = (&root, &route[..]);
    while let [key, rest @ ..] = missing {
        container.as_object().ok_or_else(misshapen)?;
        let Some((_, inner)) = member(container, key) else {
            break;
        };
        (container, missing) = (inner, rest);
    }
    let entry = entry(layout, hook);
    let list = format!("\"{}\": [\n\t{entry}\n]", hook.event);
    let item = match missing {
        [] if container.as_array().is_none() => return Err(misshapen()),
        [] => entry,
        [_] => list,
        _ => format!("\"hooks\": {{\n\t{}\n}}", list.replace('\n', "\n\t")),
    };
    Ok(appended(settings, container, &item))
}

/// `settings` without the guard, and without the containers that held nothing else.
pub(super) fn without_guard(settings: &str, agent: &Agent) -> Result<String> {
    let root = parse(settings)?;
    let found = (agent.hooks.iter()).find_map(|hook| guard_in(root.as_ref()?, hook.event));
    let Some(Installed { chain, .. }) = found else {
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
    without_guard(
        &[&settings[..cut.start], &settings[cut.end..]].concat(),
        agent,
    )
}

/// Claude Code's own `permissions.deny` rules.
pub fn deny_rules(settings: &str) -> Result<Vec<String>> {
    let root = parse(settings)?;
    let rules = root
        .iter()
        .flat_map(|it| texts_at(it, "permissions", "deny"));
    Ok(rules.map(str::to_owned).collect())
}

fn parse(settings: &str) -> Result<Option<Value<'_>>> {
    let parsed = jsonc_parser::parse_to_ast(settings, &Default::default(), &Default::default());
    let invalid = |error| Error::new(format!("not valid JSON: {error}")).with_help("fix the file");
    Ok(parsed.map_err(invalid)?.value)
}

fn misshapen() -> Error {
    Error::new("the settings are not shaped as the agent expects")
        .with_help(r#"hooks are written as {"hooks": {"EVENT": [ … ]}}"#)
}

/// The value of `key` in an object, and its place there. Of two, agents take the last.
fn member<'v, 't>(value: &'v Value<'t>, key: &str) -> Option<(usize, &'v Value<'t>)> {
    let mut properties = value.as_object()?.properties.iter().enumerate();
    let (at, property) = properties.rfind(|(_, property)| property.name.as_str() == key)?;
    Some((at, &property.value))
}

fn text_at<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    Some(&member(value, key)?.1.as_string_lit()?.value)
}

/// The strings in the list `table.key`.
fn texts_at<'v>(root: &'v Value, table: &str, key: &str) -> impl Iterator<Item = &'v str> {
    let list = member(root, table).and_then(|(_, table)| member(table, key)?.1.as_array());
    let items = list.into_iter().flat_map(|list| &list.elements);
    items.filter_map(|item| Some(&*item.as_string_lit()?.value))
}

fn guard_in<'v, 't>(root: &'v Value<'t>, event: &str) -> Option<Installed<'v, 't>> {
    let command_of = |handler: &'v Value<'t>| {
        let (_, command) = member(handler, "command").or_else(|| member(handler, "bash"))?;
        let text = &command.as_string_lit()?.value;
        (text.contains(GUARD) || text.contains("git-fact guard")).then_some(command)
    };
    let (hooks_at, hooks) = member(root, "hooks")?;
    let (list_at, list) = member(hooks, event)?;
    let mut entries = list.as_array()?.elements.iter().enumerate();
    entries.find_map(|(entry_at, entry)| {
        let mut chain = vec![(root, hooks_at), (hooks, list_at), (list, entry_at)];
        let handler = match member(entry, "hooks") {
            None => entry,
            Some((_, handlers)) => {
                let mut each = handlers.as_array()?.elements.iter().enumerate();
                let (at, handler) = each.find(|(_, it)| command_of(it).is_some())?;
                chain.push((handlers, at));
                handler
            }
        };
        Some(Installed {
            chain,
            handler,
            command: command_of(handler)?,
            entry,
        })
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
    use crate::agent::adapters::CLAUDE;

    #[test]
    fn the_guard_goes_in_once_and_comes_out_without_a_trace() {
        let theirs = r#"{"matcher": "Bash", "hooks": [{"type": "command", "command": "lint"}]}"#;
        for before in [
            "{}\n".to_owned(),
            "{\r\n\t\"z\": 1.10,\r\n\t\"a\": \"é\"\r\n}".to_owned(),
            "{\n    \"hooks\": {\n        \"Setup\": []\n    },\n    \"a\": 1\n}\n".to_owned(),
            format!(r#"{{"hooks":{{"PreToolUse":[{theirs}]}}}}"#),
        ] {
            let after = with_guard(&before, &CLAUDE).unwrap();
            let settings: serde_json::Value = serde_json::from_str(&after).unwrap();
            let groups = settings["hooks"]["PreToolUse"].as_array().unwrap();
            assert_eq!(
                groups.last().unwrap()["hooks"][0]["command"],
                "command -v git-fact >/dev/null || exit 0; git fact guard"
            );
            assert_eq!(
                after.contains("\r\n\t\t\"PreToolUse"),
                before.contains('\r')
            );
            assert_eq!(with_guard(&after, &CLAUDE).unwrap(), after);
            assert_eq!(without_guard(&after, &CLAUDE).unwrap(), before);
        }
    }

    #[test]
    fn a_handler_that_shares_the_guards_group_stays() {
        let group =
            |handlers| format!(r#"{{"hooks":{{"PreToolUse":[{{"hooks":[{handlers}]}}]}}}}"#);
        let both = group(r#"{"command":"git-fact guard"}, {"command":"lint"}"#);
        assert_eq!(
            without_guard(&both, &CLAUDE).unwrap(),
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
            assert!(with_guard(text, &CLAUDE).is_err(), "{text}");
        }
    }
}
