//! FACT-020: lists of siblings.

use super::{edit_leaves, leaves};

#[test]
fn a_list_must_have_named_nearly_all() {
    let action = |names: &str| {
        names.split(' ').fold("inputs:\n".to_owned(), |all, name| {
            all + &format!("  {name}:\n    description: x\n")
        })
    };
    let table = |names: &str| {
        names
            .split(' ')
            .fold("| Input | Does |\n|---|---|\n".to_owned(), |all, name| {
                all + &format!("| {name} | x |\n")
            })
    };
    let all = "token timeout model branch label";
    let before = [
        ("action.yml", &*action(all)),
        ("all.md", &table(all)),
        ("some.md", &table("token timeout model")),
        ("de/all.md", &table(all)),
    ];
    leaves(
        &before,
        &[(
            "action.yml",
            &action("token timeout signing model branch label"),
        )],
        &["020 all.md:4"],
    );
    leaves(
        &before,
        &[("action.yml", &action("token timeout model label"))],
        &["020 all.md:6"],
    );

    let files = [
        ("tools/alpha.sh", "a"),
        ("tools/beta.sh", "b"),
        ("tools/gamma.sh", "c"),
        ("tools/omega.sh", "d"),
    ];
    let list = (
        "README.md",
        "- `alpha.sh`\n- `beta.sh`\n- `gamma.sh`\n- `omega.sh`\n",
    );
    leaves(
        &[&files[..], &[list]].concat(),
        &[("tools/delta.sh", "e")],
        &["020 README.md:2"],
    );
}

const NAMES: [&str; 9] = [
    "alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel", "india",
];

fn each(pattern: &str) -> String {
    NAMES
        .iter()
        .map(|name| pattern.replace('§', name))
        .collect()
}

#[test]
fn siblings_are_found_however_they_are_declared() {
    for (path, start, member, end) in [
        (
            "cli.py",
            "",
            "p.add_argument(\n    '--§',\n    help='x',\n)\n",
            "",
        ),
        ("cli.py", "", "@cli.command()\ndef §():\n    pass\n\n", ""),
        ("Makefile", "", "§:\n\techo\n\n", ""),
        ("a.rs", "pub enum Mode {\n", "    §,\n", "}\n"),
        (
            "variables.tf",
            "",
            "variable \"§\" {\n  type = string\n}\n\n",
            "",
        ),
    ] {
        let code = |more: &str| [start, &each(member), more, end].concat();
        let readme = each("- `§`\n");
        leaves(
            &[(path, &code("")), ("README.md", &readme)],
            &[(path, &code(&member.replace('§', "juliet")))],
            &["020 README.md:9"],
        );
    }
}

#[test]
fn a_member_that_the_change_documented_elsewhere_has_its_place() {
    let code = "KINDS = ['red', 'green', 'blue', 'cyan', 'pink']\n";
    let before = [
        ("a.py", code),
        ("README.md", "- red\n- green\n- blue\n- cyan\n- pink\n"),
    ];
    let after = ("a.py", &*code.replace("]", ", 'teal']"));
    leaves(&before, &[after], &["020 README.md:5"]);
    leaves(
        &before,
        &[after, ("docs/more.md", "There is also teal.\n")],
        &[],
    );
}

#[test]
fn a_url_or_a_list_of_other_files_is_no_list_of_these() {
    let code = format!("KINDS = [{}]\n", each("'§', "));
    edit_leaves(
        ("a.py", &code),
        ["]", "'juliet']"],
        &format!("https://example.org/?p={}\n", each("§,")),
        &[],
    );
    let paths = NAMES.map(|name| format!("cmd/{name}.rs"));
    let mut before: Vec<_> = paths.iter().map(|path| (&**path, &**path)).collect();
    let readme = each("- [§](cli/§.md)\n");
    before.push(("README.md", &readme));
    leaves(&before, &[("cmd/prelude.rs", "x")], &[]);
}

#[test]
fn a_method_after_a_row_is_no_member() {
    let code = format!("KINDS = %i[{}]\n", each("§ "));
    edit_leaves(("a.rb", &code), ["]", "].freeze"], &each("- `§`\n"), &[]);
    edit_leaves(
        ("a.rb", &code),
        ["]", "juliet]"],
        &each("- `§`\n"),
        &["020 README.md:9"],
    );
}

#[test]
fn a_schema_that_catches_up_adds_nothing() {
    let (schema, readme) = (each("§: 1\n"), each("- `§`\n"));
    let after = ("schema.yml", &*format!("{schema}show_all: 1\n"));
    let before = [
        ("schema.yml", &*schema),
        ("README.md", &readme),
        ("a.py", "show_all = 1\n"),
    ];
    leaves(&before[..2], &[after], &["020 README.md:9"]);
    leaves(&before, &[after], &[]);
}

#[test]
fn a_commands_parameter_is_no_option() {
    let code = format!(
        "{}def run(\n{}):\n    pass\n",
        each("@click.option('--§')\n"),
        each("    §,\n")
    );
    edit_leaves(
        ("a.py", &code),
        ["):", "    juliet=False,\n):"],
        &each("- `--§`\n"),
        &[],
    );
}
