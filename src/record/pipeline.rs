//! Makes `sh` say how each command of a pipeline ended.
//!
//! `set -o pipefail` will not do. Dash may lack it, it fails `yes | head -1`, and it gives one
//! status for all, so a harmless one hides a failure. So each stage is wrapped to log its own.

use std::ops::Range;
use std::path::Path;

use crate::text::quoted;

/// Runs as a stage ends, with its status, its number, and the number of the stage that feeds it.
///
/// Programs fail in many ways when their reader leaves, and whether they notice is a race. So what
/// a stage left unread is read for it, and the stage before it ends with its true status. Only one
/// that still writes after a second is cut off, and then its status means nothing.
const ON_END: &str = r#"_git_fact_end() { set +e; echo "ended $2 $1" >>"$_git_fact_log"; exec >/dev/null 2>&1; if [ -n "$3" ] && [ $(head -c 1 | wc -c) != 0 ]; then exec 8<&0; cat <&8 & _reader=$!; exec 8<&-; { sleep 1; kill $_reader; } </dev/null & wait $_reader || echo "cut $3" >>"$_git_fact_log"; kill $!; fi; exit $1; }"#;

/// Keeps the recursion within the stack. Pipelines that are nested deeper are not watched.
const NESTING_LIMIT: usize = 128;

pub struct Pipelines<'a> {
    command: &'a str,
    /// The commands that a pipe joins, each after those that are nested in it.
    stages: Vec<PipedCommand>,
    /// The last command of all, piped or not.
    last: Range<usize>,
    at: usize,
    /// The words that end the here-documents which start on the next line.
    awaited: Vec<String>,
}

struct PipedCommand {
    range: Range<usize>,
    fed_by: Option<usize>,
}

impl<'a> Pipelines<'a> {
    /// Anything that is not valid shell is left for the shell to refuse.
    pub fn of(command: &'a str) -> Self {
        let mut found = Self {
            command,
            stages: Vec::new(),
            last: 0..0,
            at: 0,
            awaited: Vec::new(),
        };
        found.list("", 0);
        found
    }

    /// The command, changed to write to `log` what [`Self::failure`] reads.
    pub fn script(&self, log: &Path) -> String {
        if self.stages.is_empty() {
            return self.command.to_owned();
        }
        let mut script = self.command.to_owned();
        let mut inserts = Vec::new();
        for (number, stage) in self.stages.iter().enumerate() {
            let fed_by = stage.fed_by.map_or("\"\"".into(), |it| it.to_string());
            let trap = format!(" ( trap '_git_fact_end $? {number} {fed_by}' EXIT; ( ");
            inserts.extend([(stage.range.start, trap), (stage.range.end, " ) ) ".into())]);
        }
        inserts.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
        for (at, text) in inserts {
            script.insert_str(at, &text);
        }
        let log = log.to_string_lossy();
        format!("_git_fact_log={}; {ON_END}; {script}", quoted(&log))
    }

    /// The first command that failed with its output piped on, and its status. The status of a
    /// pipeline's last command is the shell's to act on.
    pub fn failure(&self, log: &str) -> Option<(&'a str, i32)> {
        let feeds = |number| self.stages.iter().any(|it| it.fed_by == Some(number));
        log.lines().find_map(|line| {
            let (number, status) = line.strip_prefix("ended ")?.split_once(' ')?;
            let (number, status): (usize, i32) = (number.parse().ok()?, status.parse().ok()?);
            let text = &self.command[self.stages.get(number)?.range.clone()];
            let is_fine = status == 0
                || status == 1 && is_search(text)
                || !feeds(number)
                || log.contains(&format!("cut {number}\n"));
            (!is_fine).then_some((text, status))
        })
    }

    pub fn ends_in_search(&self) -> bool {
        is_search(&self.command[self.last.clone()])
    }

    fn rest(&self) -> &'a str {
        &self.command[self.at..]
    }

    fn eat(&mut self, text: &str) -> bool {
        let is_next = self.rest().starts_with(text);
        self.at += if is_next { text.len() } else { 0 };
        is_next
    }

    fn take_until(&mut self, stop: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(stop).unwrap_or(rest.len())];
        self.at += taken.len();
        taken
    }

    /// Skips blanks and comments, and with `lines` also line ends and their here-documents.
    fn skip_blanks(&mut self, lines: bool) {
        loop {
            if self.eat("#") {
                self.take_until(|c| c == '\n');
            } else if lines && self.eat("\n") {
                for end in std::mem::take(&mut self.awaited) {
                    while self.take_until(|c| c == '\n').trim_start_matches('\t') != end
                        && self.eat("\n")
                    {}
                }
            } else if !(self.eat(" ") || self.eat("\t") || self.eat("\\\n")) {
                return;
            }
        }
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        let after = self.rest().strip_prefix(keyword);
        after.is_some_and(|after| after.chars().next().is_none_or(ends_word)) && self.eat(keyword)
    }

    /// Commands up to and including `closer`.
    fn list(&mut self, closer: &str, depth: usize) {
        if depth > NESTING_LIMIT {
            self.at = self.command.len();
        }
        let mut at_pattern = closer == "esac";
        loop {
            self.skip_blanks(true);
            if self.rest().is_empty() || self.eat(")") || depth > 0 && self.keyword(closer) {
                return;
            } else if std::mem::take(&mut at_pattern) {
                // The bars between a `case`'s patterns are no pipes.
                while !self.rest().is_empty() && !self.eat(")") {
                    self.piece(depth);
                }
            } else if self.eat(";;") {
                at_pattern = true;
            } else if !([";", "&", "|"].iter().any(|it| self.eat(it))
                || (["then", "elif", "else", "do", "!"].iter()).any(|it| self.keyword(it)))
            {
                self.pipeline(depth);
            }
        }
    }

    fn pipeline(&mut self, depth: usize) {
        let mut fed_by = None;
        loop {
            let range = self.stage(depth + 1);
            let is_piped = !self.rest().starts_with("||") && self.eat("|");
            self.last = range.clone();
            if is_piped || fed_by.is_some() {
                self.stages.push(PipedCommand { range, fed_by });
            }
            if !is_piped {
                return;
            }
            fed_by = Some(self.stages.len() - 1);
            self.skip_blanks(true);
        }
    }

    /// One command, simple or compound, with its redirections.
    fn stage(&mut self, depth: usize) -> Range<usize> {
        let start = self.at;
        if self.keyword("{") {
            self.list("}", depth);
        } else if self.keyword("if") {
            self.list("fi", depth);
        } else if ["for", "while", "until"].iter().any(|it| self.keyword(it)) {
            self.list("done", depth);
        } else if self.keyword("case") {
            for _subject_then_in in 0..2 {
                self.skip_blanks(true);
                self.word(depth);
            }
            self.list("esac", depth);
        }
        loop {
            let end = self.at;
            self.skip_blanks(false);
            if self.eat("<<-") || !self.rest().starts_with("<<<") && self.eat("<<") {
                self.skip_blanks(false);
                let word = self.word(depth);
                self.awaited.push(word.replace(['\'', '"', '\\'], ""));
            } else if self.eat("()") {
                // A function's body follows, as a command of its own.
                return start..end;
            } else if self.eat("(") {
                self.list(")", depth);
            } else if !["<<<", ">&", "<&", ">|", "&>", "<", ">"]
                .iter()
                .any(|it| self.eat(it))
                && self.word(depth).is_empty()
            {
                return start..end;
            }
        }
    }

    fn word(&mut self, depth: usize) -> &'a str {
        let start = self.at;
        while self.rest().starts_with(|c| !ends_word(c)) {
            self.piece(depth);
        }
        &self.command[start..self.at]
    }

    /// One character, or all that it opens.
    fn piece(&mut self, depth: usize) {
        if self.eat("'") {
            self.take_until(|c| c == '\'');
            self.eat("'");
        } else if self.eat("\"") {
            while !self.rest().is_empty() && !self.eat("\"") {
                self.expansion(depth);
            }
        } else {
            self.expansion(depth);
        }
    }

    /// The same, where quotes are ordinary characters.
    fn expansion(&mut self, depth: usize) {
        if depth > NESTING_LIMIT {
            self.at = self.command.len();
        } else if self.eat("$((") {
            let mut open = 2;
            while open > 0 && !self.rest().is_empty() {
                open += i32::from(self.rest().starts_with('('));
                open -= i32::from(self.rest().starts_with(')'));
                self.piece(depth + 1);
            }
        } else if self.eat("$(") {
            self.list(")", depth + 1);
        } else if self.eat("${") {
            while !self.rest().is_empty() && !self.eat("}") {
                self.piece(depth + 1);
            }
        } else {
            let in_backticks = self.eat("`");
            loop {
                if in_backticks && self.eat("`") {
                    return;
                }
                self.eat("\\");
                self.at += self.rest().chars().next().map_or(0, char::len_utf8);
                if !in_backticks || self.rest().is_empty() {
                    return;
                }
            }
        }
    }
}

fn ends_word(c: char) -> bool {
    " \t\n;&|()<>".contains(c)
}

/// Whether the command's status 1 says that it found nothing, which is an answer.
fn is_search(command: &str) -> bool {
    let mut words = command.split_whitespace().skip_while(|it| it.contains('='));
    let program = words.next().and_then(|path| path.rsplit('/').next());
    matches!(
        (program, words.next()),
        (Some("grep" | "egrep" | "fgrep" | "zgrep" | "rg"), _) | (Some("git"), Some("grep"))
    )
}

#[cfg(test)]
proptest::proptest! {
    #[test]
    fn any_text_is_scanned_to_its_end(
        command in r#"(case |in |esac|if |fi|\{ |\}|\$\(|\$\{|<<|[é|&;()'"`\\#\n a]){0,30}"#
    ) {
        let script = Pipelines::of(&command).script(Path::new("log"));
        assert!(script.len() >= command.len());
    }
}
