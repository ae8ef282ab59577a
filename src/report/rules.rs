//! What `git fact explain` and `docs/rules.md` say of each rule.

use crate::verify::Rule;

#[derive(Debug)]
pub struct Explanation {
    pub checks: &'static str,
    /// The kind of incident that earns the rule its place.
    pub incident: &'static str,
    pub fix: &'static str,
}

pub fn explain(rule: Rule) -> Explanation {
    match rule {
        Rule::SourceMissing => Explanation {
            checks: "The source is gone or cannot be parsed, its selector finds nothing, or the fact has \
                no source.",
            incident: "A config file is deleted or a key renamed, and the figure that came from it lives on \
                in the documents with nothing behind it.",
            fix: "Restore the source, point the fact at its new one with `git fact edit NAME --source \
                PATH`, or end it with `git fact retire NAME -m WHY`.",
        },
        Rule::SourceMoved => Explanation {
            checks: "The source has changed since the value was verified. It is not reported for a value that a selector reads, if every document that cites it shows the new one.",
            incident: "A price changes in the config, six documents keep quoting the old one, and a budget \
                is built on it.",
            fix: "`git fact refresh NAME` reads or measures the value again and fixes the \
                documents. An asserted fact needs `--value NEW`, or `--confirm -m WHY` if the \
                claim still holds.",
        },
        Rule::Expired => Explanation {
            checks: "The TTL has run out, an external fact has none, or the fact is dated in the future.",
            incident: "A row count or an invoice total is measured once, and is still quoted a year later \
                because nothing in the repository ever changed.",
            fix: "Verify it again with `git fact refresh NAME`. `git fact edit NAME --ttl 90d` \
                changes how long that lasts, and does not revive a fact that has expired.",
        },
        Rule::MarkerVanished => Explanation {
            checks: "A marker is gone from a document that had it, and has not moved to another. For a citation without a marker, it warns that the text is gone or can no longer be found.",
            incident: "A page is rewritten, the comment around the figure is lost, and the figure stays \
                behind where no check will ever see it again.",
            fix: "Put the marker back with `git fact cite NAME DOC`, or end the citation with `git \
                fact cite --remove NAME DOC`.",
        },
        Rule::MethodMissing => Explanation {
            checks: "A value was typed in by hand, with no `--method` to say how it is known.",
            incident: "A figure is doubted, and nobody can say how it was arrived at, so nobody can check \
                it.",
            fix: "Say how it was obtained: `git fact edit NAME --method TEXT`.",
        },
        Rule::MethodTrap => Explanation {
            checks: "According to the policy, the method or command gives an estimate that looks like an exact figure. `add` refuses these, unless the fact is declared an \
                `--estimate`.",
            incident: "A query planner's guess at a table's size is copied into a report as the exact count \
                of its rows.",
            fix: "Measure it the way that the finding suggests, or say what it is with `git fact edit \
                NAME --estimate`.",
        },
        Rule::DocDisagrees => Explanation {
            checks: "A document shows another value than the fact that it cites, or a former value beside the right one.",
            incident: "A download link has its version bumped in the directory and not in the file name, \
                and every new user gets a 404.",
            fix: "`git fact refresh NAME` rewrites the cited text. Where it cannot tell which part is the value, it says so, and you edit the text.",
        },
        Rule::DocUnreviewed => Explanation {
            checks: "A passage with an open marker has not been reviewed since its fact's value changed.",
            incident: "A playbook says that a feature is still to be built, the feature ships, and someone \
                who trusts the playbook builds it again.",
            fix: "Read the prose against the new value, correct it, then confirm it with `git fact cite \
                --confirm NAME DOC`.",
        },
        Rule::UnknownFact => Explanation {
            checks: "A marker is malformed or names no fact. One that names a retired fact is a warning.",
            incident: "A name is mistyped in a marker, the figure looks checked, and nothing ever checks \
                it.",
            fix: "Correct the marker, fetch the fact with `git fact sync`, declare it with `git fact \
                add`, or take the marker out. `-fact` in `.gitattributes` skips a file.",
        },
        Rule::InputStale => Explanation {
            checks: "A fact that this one depends on is stale, or has changed value since this one was \
                verified.",
            incident: "A unit cost is corrected, and the total that was worked out from it in a spreadsheet \
                is not.",
            fix: "Refresh the input. Then work the figure out again, and record it with `git fact \
                refresh NAME --value NEW`; an expression needs nothing more.",
        },
        Rule::InvariantBroken => Explanation {
            checks: "An expression is false or cannot be evaluated, or a `matches` in it has stopped \
                finding anything.",
            incident: "A page says 80% beside 103 of 132. Neither figure ever went stale: they were never \
                reconciled.",
            fix: "Make it true again, or change the expression with `git fact edit NAME --expr EXPRESSION`. If it is not meant to hold any more, update the documents and run `git fact retire NAME -m WHY`. `git fact refresh NAME` accepts that a `matches` finds nothing.",
        },
        Rule::Conflict => Explanation {
            checks: "Two people recorded different values for the same content, or different sources, without seeing each other's entry, and the work of both is merged here. Concurrent edits of the policy conflict too.",
            incident: "Two people count the same thing on the same day and get different numbers, and \
                whoever happens to push last becomes the truth.",
            fix: "Any later entry settles it: `git fact refresh NAME --value VALUE`, `git fact edit \
                NAME --source PATH` or `git fact policy edit`. So do documents that show one of the \
                values.",
        },
        Rule::SourceRenamed => Explanation {
            checks: "The source file was renamed, and the part that the fact watches has not changed.",
            incident: "A file moves, a checker calls every fact on it broken, and the team learns to ignore \
                the checker.",
            fix: "`git fact refresh NAME` follows it.",
        },
        Rule::LedgerDamaged => Explanation {
            checks: "A line of the ledger is unreadable or fails its hash, or the policy cannot be read.",
            incident: "Someone corrects a value with `git notes edit`, and a reader that skipped what it \
                could not parse would drop the fact without a word.",
            fix: "`git fact doctor --fix` appends an entry that sets the line aside. The line is kept, \
                and so is the entry that it was edited from. `git fact policy edit` replaces a policy.",
        },
        Rule::Superseded => Explanation {
            checks: "Someone recorded another value later, in work that is not merged here. Or, with `--base`, a fact passes only with a fork's entry, which is an error.",
            incident: "A recount sits on an unmerged branch for weeks, while the main branch goes on \
                publishing the figure that it disproved.",
            fix: "Merge the branch that has the new value, take the value here with `git fact refresh \
                NAME --value NEW`, or, if the old one is right, say so with `--confirm -m WHY`. For a fork's entry, \
                check the change out and run `git fact sync --adopt URL`.",
        },
        Rule::TargetGone => Explanation {
            checks: "With `--base`: the change removes or moves a file, directory, heading or label, and a \
                document still links to it or names it. Or it moves a document away from its links.",
            incident: "A guide moves to another folder, and the README's link to it is a 404 for every new \
                user.",
            fix: "Correct the link or the path. `git fact scan --fix` does so where git saw the file move.",
        },
        Rule::NameGone => Explanation {
            checks: "With `--base`: the change removes, renames or deprecates a script, target, flag, \
                subcommand, variable, key, input, dependency or definition that a document still names.",
            incident: "A script is renamed, and a coding agent's instructions go on telling it to run the old \
                one.",
            fix: "Name what replaced it, or take the passage out. A `fact-ignore` comment excuses a line that \
                is right as it stands.",
        },
        Rule::ValueLeftBehind => Explanation {
            checks: "With `--base`: the change gives a version, toolchain, default or limit another value, and \
                a document still has the old one beside its name.",
            incident: "The manifest asks for a newer compiler, and newcomers install the one that the README \
                names.",
            fix: "Correct the value. Where a selector can read it, the finding gives the commands that keep \
                it current from then on.",
        },
        Rule::CopyLeftBehind => Explanation {
            checks: "With `--base`: the change edits lines or a message, and a document has the old text in a \
                sample or in pasted output.",
            incident: "An example is corrected, and the tutorial that was copied from it no longer runs.",
            fix: "Copy the text again, or include the file in place of a copy.",
        },
        Rule::ListLeftBehind => Explanation {
            checks: "With `--base`: the change adds or removes one of a set of options, inputs, variants or \
                files, and a list or table that names nearly all of them is not updated.",
            incident: "An action gains an input that its table of inputs lacks, and nobody finds it.",
            fix: "Add the item to the list, or take it out.",
        },
        Rule::FigureContradicts => Explanation {
            checks: "With `--base`: new text gives a former value or another figure beside a fact's name, or \
                puts one new figure that has no fact into three documents or more.",
            incident: "A pitch gives a margin from memory, while the ledger has the one that follows from the \
                prices.",
            fix: "Correct the figure and cite the fact, or declare a fact with `git fact add`.",
        },
    }
}
