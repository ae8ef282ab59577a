//! Random histories of branch, rebase, squash, cherry-pick and revert, held to the aim of the branch
//! rules: the verdict that you would get if each fact lived in a tracked file.
//!
//! So every write also saves the fact under `shadow/`, git merges those files with the rest, and an
//! oracle that reads nothing else says which facts should be reported. Days pass between steps, and some of the
//! team edit files by hand and never run the tool. `HISTORIES=500` runs more seeds.

use std::collections::BTreeSet;

use crate::support::{DAY, Repo, span};

const STEPS: usize = 30;
const LONGEST_PAUSE: i64 = 9 * DAY;

struct Team {
    repo: Repo,
    dice: fastrand::Rng,
    branches: Vec<String>,
    counter: u32,
    /// Each (fact, value) that has been verified on any branch.
    attested: BTreeSet<(String, String)>,
    diary: Vec<String>,
}

fn config(value: &str, other: u32) -> String {
    format!("value = {value}\na = 1\nb = 2\nc = 3\nother = {other}\n")
}

impl Team {
    fn new(seed: u64) -> Self {
        let repo = Repo::new();
        repo.world.wait(-LONGEST_PAUSE * STEPS as i64);
        (0..3).for_each(|n| repo.write(&format!("old{n}.toml"), config(&format!("{n}.5"), 0)));
        repo.commit(&[("shadow/.keep", "")]);
        Self {
            repo,
            dice: fastrand::Rng::with_seed(seed),
            branches: Vec::new(),
            counter: 100,
            attested: BTreeSet::new(),
            diary: Vec::new(),
        }
    }

    fn fresh(&mut self) -> u32 {
        self.counter += 1;
        self.counter
    }

    fn file(&self, path: &str) -> Option<String> {
        std::fs::read_to_string(self.repo.path.join(path)).ok()
    }

    fn shadows(&self, ending: &str) -> Vec<String> {
        let files = std::fs::read_dir(self.repo.path.join("shadow"))
            .unwrap()
            .map(|file| file.unwrap().file_name().into_string().unwrap());
        files
            .filter_map(|file| Some(file.strip_suffix(ending)?.to_owned()))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }

    fn source(&self, fact: &str) -> String {
        self.file(&format!("shadow/{fact}.source")).unwrap()
    }

    /// The fact that this one is twice.
    fn input(&self, fact: &str) -> Option<String> {
        self.source(fact).strip_prefix("twice ").map(str::to_owned)
    }

    /// What the source says, or for an external fact, what was last recorded on this line of history.
    fn value(&self, fact: &str) -> Option<String> {
        if let Some(input) = self.input(fact) {
            return Some((self.value(&input)?.parse::<f64>().unwrap() * 2.0).to_string());
        }
        match self.source(fact).as_str() {
            "external" => self.file(&format!("shadow/{fact}.value")),
            path => Some(
                self.file(path)?
                    .lines()
                    .next()?
                    .strip_prefix("value = ")?
                    .to_owned(),
            ),
        }
    }

    fn docs(&self, fact: &str) -> Vec<String> {
        self.shadows(".cites")
            .into_iter()
            .filter(|doc| doc.starts_with(&format!("{fact}-")))
            .collect()
    }

    /// The texts of its documents that still have a marker.
    fn marked(&self, fact: &str) -> Vec<(String, String)> {
        let docs = self.docs(fact).into_iter();
        docs.filter_map(|doc| Some((doc.clone(), self.file(&doc)?)))
            .filter(|(_, text)| text.contains("<!-- fact:"))
            .collect()
    }

    /// Whether neither an entry nor the documents vouch for what the source says.
    fn is_stale(&self, fact: &str) -> bool {
        if let Some(input) = self.input(fact) {
            return self.is_stale(&input);
        }
        let marked = self.marked(fact);
        self.value(fact).is_none_or(|value| {
            let shown = |(_, text): &(String, String)| text.contains(&span(fact, &value));
            (marked.is_empty() || !marked.iter().all(shown))
                && !self.attested.contains(&(fact.to_owned(), value))
        })
    }

    fn should_ring(&self) -> BTreeSet<String> {
        let is_reported = |fact: &String| {
            let agrees = |doc: &String| {
                let shown = self.file(doc).zip(self.value(fact));
                shown.is_some_and(|(text, value)| text.contains(&span(fact, &value)))
            };
            self.is_stale(fact) || !self.docs(fact).iter().all(agrees)
        };
        self.shadows(".source")
            .into_iter()
            .filter(is_reported)
            .collect()
    }

    fn check(&self) {
        // FACT-015 is about other branches by design, and fails nothing.
        let findings = self
            .repo
            .findings("")
            .into_iter()
            .filter(|finding| !finding.starts_with("FACT-015"));
        let reported: BTreeSet<String> = findings.map(|finding| finding[9..].to_owned()).collect();
        assert_eq!(
            reported,
            self.should_ring(),
            "after\n{}\n{}",
            self.diary.join("\n"),
            self.repo.fact("verify").text()
        );
    }

    fn write(&mut self, fact: &str, line: &str) {
        self.diary.push(format!("  git fact {line}"));
        let ran = self.repo.fact(line);
        assert!(ran.code < 2, "{}\n{}", self.diary.join("\n"), ran.text());
        let value = self.value(fact).unwrap();
        self.repo.write(&format!("shadow/{fact}.value"), &value);
        self.attested.insert((fact.to_owned(), value));
    }

    fn new_doc(&mut self, fact: &str, value: &str) -> String {
        let doc = format!("{fact}-{}.md", self.fresh());
        self.repo.write(&doc, format!("It is {value} now.\n"));
        self.repo.write(&format!("shadow/{doc}.cites"), "");
        doc
    }

    fn declare(&mut self) {
        let (n, kind) = (self.fresh(), self.dice.u8(0..4));
        let (fact, value) = (format!("f{n}"), format!("{n}.5"));
        let source = match kind {
            0 => "external".to_owned(),
            1 => format!("old{}.toml", self.dice.u8(0..3)),
            _ => format!("{fact}.toml"),
        };
        if kind >= 2 {
            self.repo.write(&source, config(&value, 0));
        }
        self.repo.write(&format!("shadow/{fact}.source"), &source);
        self.repo.write(&format!("shadow/{fact}.value"), &value);
        let mut line = match kind {
            0 => format!("add {fact} {value} --source external:x --method m --ttl 5y"),
            _ => format!("add {fact} --source {source} --key value"),
        };
        if kind < 3 {
            line += &format!(
                " --used-in {}",
                self.new_doc(&fact, &self.value(&fact).unwrap())
            );
        }
        self.write(&fact, &line);
    }

    fn declare_expression(&mut self, input: &str) {
        let fact = format!("f{}", self.fresh());
        self.repo
            .write(&format!("shadow/{fact}.source"), format!("twice {input}"));
        let doc = self.new_doc(&fact, &self.value(&fact).unwrap());
        self.write(
            &fact,
            &format!("add {fact} --expr '{{{input}}} * 2' --used-in {doc}"),
        );
    }

    /// As someone without the tool does, who may miss a page.
    fn update_documents_by_hand(&mut self, fact: &str) {
        let mut facts = self.shadows(".source");
        facts.retain(|other| other == fact || self.input(other).as_deref() == Some(fact));
        for fact in facts {
            for (doc, _) in self.marked(&fact) {
                if self.dice.u8(0..5) > 0 {
                    let value = self.value(&fact).unwrap();
                    self.diary.push(format!("  {doc} says {value}, by hand"));
                    self.repo
                        .write(&doc, format!("It is {} now.\n", span(&fact, &value)));
                }
            }
        }
    }

    /// Edits the work tree, and says whether the commit may be reverted with no further write.
    fn work(&mut self) -> bool {
        let facts = self.shadows(".source");
        let Some(fact) = self.dice.choice(facts).filter(|_| self.dice.u8(0..5) > 0) else {
            self.declare();
            return false;
        };
        let (source, n, deed) = (self.source(&fact), self.fresh(), self.dice.u8(0..9));
        let sound = !self.should_ring().contains(&fact);
        match (self.file(&source), deed) {
            (None, 0..=3) if source == "external" && sound => {
                self.repo
                    .write(&format!("shadow/{fact}.value"), format!("{n}.5"));
                self.write(&fact, &format!("refresh {fact} --value {n}.5"));
            }
            (Some(text), 0..=3) => {
                self.diary.push(format!("  {source} says {n}.5"));
                self.repo.write(
                    &source,
                    format!("value = {n}.5\n{}", text.split_once('\n').unwrap().1),
                );
                match deed {
                    0 => {}
                    1 => self.update_documents_by_hand(&fact),
                    _ => self.write(&fact, &format!("refresh {fact}")),
                }
                return true;
            }
            (Some(_), 4) => {
                self.repo
                    .write(&source, config(&self.value(&fact).unwrap(), n));
                self.write(&fact, &format!("refresh {fact}"));
            }
            (_, 5) if sound => {
                let doc = self.new_doc(&fact, &self.value(&fact).unwrap());
                self.write(&fact, &format!("cite {fact} {doc}"));
            }
            (Some(text), 6) if sound => {
                let new = format!("moved{n}.toml");
                self.repo.write(&new, text + "# moved\n");
                self.repo.write(&format!("shadow/{fact}.source"), &new);
                self.write(&fact, &format!("edit {fact} --source {new}"));
            }
            (_, 7) => {
                // A marker that comes and goes within one squashed branch leaves no trace: a known limit.
                let on_main = |doc: &String| {
                    self.repo
                        .run("git", &["cat-file", "-e", &format!("main:{doc}")], "")
                        .code
                        == 0
                };
                if let Some(doc) = self.docs(&fact).into_iter().find(on_main) {
                    self.diary.push(format!("  {doc} loses its marker"));
                    let value = self.value(&fact).unwrap();
                    self.repo.write(&doc, format!("It is {value} now.\n"));
                }
            }
            (Some(_), 8) if sound => self.declare_expression(&fact),
            _ => {}
        }
        false
    }

    /// A conflict is left to a person, so the attempt is given up.
    fn attempt(&mut self, script: &str) -> bool {
        let merged = self.repo.sh(script).code == 0;
        self.diary.push(format!(
            "{script}{}",
            if merged { "" } else { "  (conflict)" }
        ));
        if !merged {
            self.repo
                .sh("git rebase --abort || git cherry-pick --abort || git reset -q --hard")
                .ok();
        }
        merged
    }

    fn step(&mut self) {
        self.repo.world.wait(self.dice.i64(0..LONGEST_PAUSE));
        let branch = self.dice.choice(self.branches.clone());
        match (branch, self.dice.u8(0..12)) {
            (None, _) | (_, 0..=1) => {
                let name = format!("b{}", self.fresh());
                self.attempt(&format!("git switch -qc {name} main"));
                self.branches.push(name);
                self.commit();
            }
            (Some(branch), 2..=5) => {
                self.attempt(&format!("git switch -q {branch}"));
                self.commit();
            }
            (_, 6) => {
                self.attempt("git switch -q main");
                self.commit();
            }
            (Some(branch), 7) => drop(self.attempt(&format!("git rebase -q main {branch}"))),
            (Some(branch), how) => {
                let merge = match how {
                    8 | 9 => {
                        format!("git merge --squash {branch}; git commit -qm Squash --allow-empty")
                    }
                    10 => format!("git merge --no-ff -m Merge {branch}"),
                    _ => format!("git cherry-pick --keep-redundant-commits main..{branch}"),
                };
                self.attempt(&format!("git switch -q main; {merge}"));
                self.branches.retain(|other| *other != branch);
            }
        }
        self.check();
    }

    fn commit(&mut self) {
        let revertible = self.work();
        self.repo.commit(&[]);
        if revertible && self.dice.u8(0..4) == 0 {
            self.check();
            self.attempt("git revert --no-edit HEAD");
        }
    }
}

#[test]
fn the_verdict_is_that_of_a_fact_kept_in_a_tracked_file() {
    let count = std::env::var("HISTORIES").map_or(8, |count| count.parse().unwrap());
    let failed = (0..count).filter(|seed| {
        let history = || {
            let mut team = Team::new(*seed);
            (0..STEPS).for_each(|_| team.step());
        };
        std::panic::catch_unwind(history).is_err()
    });
    assert_eq!(failed.collect::<Vec<_>>(), [0_u64; 0], "these seeds failed");
}
