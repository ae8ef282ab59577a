//! Calls as steps: their tags, and none of their text.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::HashMap;
use jiff::civil::Date;

use crate::policy::{Call, Ruleset, Tag};

/// Bounds on what is remembered: so many calls, of at most so many commands.
const REMEMBERED_CALLS: usize = 4096;
const REMEMBERED_PARTS: usize = 16;

/// A call with a tag.
#[derive(Debug, Clone)]
pub(super) struct AgentStep {
    pub day: Date,
    /// Sorted.
    pub tags: Rc<[Tag]>,
    /// The tags of each command of a shell line, in order.
    pub parts: Rc<[Vec<Tag>]>,
    /// For each expectation, whether a path of the step lies within its `in`.
    pub in_scope: Vec<bool>,
    /// Whether another transcript has counted it.
    pub is_copy: bool,
}

/// An agent comes back to the same files and commands, so recent calls are tagged only once.
pub(super) struct Steps<'a> {
    rules: &'a Ruleset,
    hasher: foldhash::quality::FixedState,
    recent: HashMap<u64, AgentStep>,
}

impl<'a> Steps<'a> {
    pub fn new(rules: &'a Ruleset) -> Self {
        Self {
            rules,
            hasher: Default::default(),
            recent: HashMap::default(),
        }
    }

    pub fn of(&mut self, day: Date, call: &Call) -> Option<AgentStep> {
        let key = self.hasher.hash_one(call);
        if let Some(known) = self.recent.get(&key) {
            return Some(AgentStep {
                day,
                ..known.clone()
            });
        }
        let step = self.tagged(day, call)?;
        if self.recent.len() == REMEMBERED_CALLS {
            self.recent.clear();
        }
        if step.parts.len() <= REMEMBERED_PARTS {
            self.recent.insert(key, step.clone());
        }
        Some(step)
    }

    fn tagged(&self, day: Date, call: &Call) -> Option<AgentStep> {
        let parts = self.rules.tags_of(call);
        let mut tags = parts.concat();
        tags.sort_unstable();
        tags.dedup();
        // `cd app && make lint` is a step of linting and nothing else.
        if tags.len() > 1 {
            tags.retain(|tag| self.rules.tag_name(*tag) != "shell");
        }
        let in_scope = self
            .rules
            .expectations()
            .iter()
            .map(|rule| match &rule.scope {
                Some(glob) => call.path().and_then(|path| glob.is_match(path)) == Some(true),
                None => true,
            });
        (!tags.is_empty()).then(|| AgentStep {
            day,
            tags: tags.into(),
            parts: parts.into(),
            in_scope: in_scope.collect(),
            is_copy: false,
        })
    }
}
