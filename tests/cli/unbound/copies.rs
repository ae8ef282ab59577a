//! FACT-019: samples and pasted output.

use super::{edit_leaves, leaves};

#[test]
fn a_copy_is_behind_only_if_it_is_a_copy() {
    let sample = "client = Client(retries=3)\nreply = client.get('/users')\nprint(reply.json())\n";
    let readme = format!(
        "```python\n{sample}```\n\n```python\nreply = client.get('/users')\n```\n\n```\n-v  print every file that was skipped\n```\n"
    );
    let before = [
        ("examples/a.py", sample),
        ("cli.py", "HELP = 'print every file that was skipped'\n"),
        ("README.md", &readme),
    ];
    leaves(
        &before,
        &[
            ("examples/a.py", &sample.replace("get(", "fetch(")),
            ("cli.py", "HELP = 'say more'\n"),
        ],
        &["019 README.md:3", "019 README.md:12"],
    );
    leaves(
        &before,
        &[
            ("examples/a.py", &sample.replace('\'', "\"")),
            (
                "cli.py",
                "HELP = ('print every file '\n  'that was skipped')\n",
            ),
        ],
        &[],
    );
}

#[test]
fn a_sample_follows_values_and_not_style() {
    let sample =
        "client = Client(retries=3)\ndef handle(reply, unused): pass\nwidget.show(client.name)\n";
    let (file, readme) = (
        ("examples/a.py", sample),
        format!("```python\n{sample}```\n"),
    );
    edit_leaves(file, ["3", "5"], &readme, &["019 README.md:2"]);
    edit_leaves(file, [", unused", ""], &readme, &[]);
    edit_leaves(
        file,
        ["widget.show(client.name)", "widget.render(client.title)"],
        &readme,
        &[],
    );
    edit_leaves(file, ["widget.show", "show"], &readme, &[]);
}

#[test]
fn an_adapted_sample_follows_only_a_file_that_the_page_names() {
    let sample: String = (1..7).map(|n| format!("register_step({n})\n")).collect();
    let (file, readme) = (
        ("examples/steps.py", &*sample),
        format!("```python\n{sample}something_else()\n```\n"),
    );
    edit_leaves(file, ["(1)", "(9)"], &readme, &[]);
    edit_leaves(
        file,
        ["(1)", "(9)"],
        &format!("{readme}\nFrom `steps.py`.\n"),
        &["019 README.md:2"],
    );
}

#[test]
fn a_removed_string_is_missed_in_output_only() {
    let (long, short) = (
        "say('no file was found in the folder')\n",
        "sh('bundle exec rake test')\n",
    );
    let readme = "```\nno file was found in the folder\n```\n\n```python\nmine = \"no file was found in the folder\"\n```\n\n`bundle exec rake test`\n";
    let both = [long, short].concat();
    edit_leaves(
        ("a.py", &format!("x = 1\n{both}")),
        [&both, ""],
        readme,
        &["019 README.md:2"],
    );
}

#[test]
fn a_doc_comment_is_help_only_where_a_library_prints_it() {
    let code = "#[derive(Parser)]\nstruct A {\n    /// Print every file that was skipped\n    all: bool,\n}\n";
    let (edit, readme) = (
        ["every", "each"],
        "```\n--all  Print every file that was skipped\n```\n",
    );
    edit_leaves(("a.rs", code), edit, readme, &["019 README.md:2"]);
    edit_leaves(
        ("a.rs", &code.replace("Parser", "Debug")),
        edit,
        readme,
        &[],
    );
}

#[test]
fn pasted_help_with_an_old_default_gets_one_finding() {
    let code = "package a\n\nfunc f() {\n\tflags.Int(\"max-depth\", 20, \"look this far into each folder\")\n}\n";
    let readme = "```\n--max-depth int  look this far into each folder (default 20)\n```\n";
    edit_leaves(
        ("a.go", code),
        ["20, \"look this", "50, \"go this"],
        readme,
        &["019 README.md:2"],
    );
}
