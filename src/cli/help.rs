//! The list of commands in groups, which clap cannot draw by itself.

use std::fmt::Write;

use super::output::STRONG;

/// Each heading, and the command that starts its group. The order is that of `Command`.
const GROUPS: [(&str, &str); 6] = [
    ("Everyday", "status"),
    ("Change facts", "cite"),
    ("Look things up", "get"),
    ("Share with a team", "init"),
    ("Agents and editors", "policy"),
    ("Learn and install", "explain"),
];

pub fn grouped(mut root: clap::Command) -> clap::Command {
    // A command has no description until it is built.
    root.build();
    let commands = || {
        root.get_subcommands()
            .filter(|it| !it.is_hide_set() && it.get_name() != "help")
    };
    let width = commands().map(|it| it.get_name().len()).max().unwrap_or(0);
    let mut list = String::new();
    for command in commands() {
        let (name, about) = (command.get_name(), command.get_about().unwrap_or_default());
        if let Some((heading, _)) = GROUPS.iter().find(|(_, first)| *first == name) {
            let _ = writeln!(list, "\n{STRONG}{heading}:{STRONG:#}");
        }
        let _ = writeln!(list, "  {STRONG}{name:width$}{STRONG:#}  {about}");
    }
    root.help_template(format!(
        "{{about-with-newline}}\n{{usage-heading}} {{usage}}\n{list}\n{STRONG}Options:{STRONG:#}\n{{options}}\n\n\
         New here? Run `git fact scan`. `git fact help COMMAND` explains a command."
    ))
}
