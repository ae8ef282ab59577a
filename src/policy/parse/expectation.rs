//! The grammar of `expect`.

use super::Parser;
use crate::Result;
use crate::policy::pattern::Syntax;
use crate::policy::rule::{Expectation, Order, Tag};

const EXPECT_CLAUSES: &[&str] = &["within", "since", "name", "because", "min", "caveat", "in"];

impl Parser<'_> {
    pub(super) fn expectation(&mut self) -> Result<()> {
        let response = self.expected_tag()?;
        let order = match self.keyword("`after` or `before`", &["after", "before"])? {
            "after" => Order::After,
            _ => Order::Before,
        };
        let trigger = self.expected_tag()?;
        let (mut within, mut since, mut min, mut scope) = (None, None, None, None);
        let (mut name, mut because, mut caveat) = (None, None, None);
        while let Some(token) = self.lexer.token()? {
            match self.lexer.keyword(&token, EXPECT_CLAUSES)? {
                "within" => self.once(&token, &mut within, |parser| {
                    let steps = |text: &str| text.parse().ok().filter(|steps| *steps >= 1);
                    parser.value("a number of steps, at least 1", steps)
                }),
                "since" => self.once(&token, &mut since, |parser| {
                    parser.value("a date such as 2026-07-01", |text| text.parse().ok())
                }),
                "min" => self.once(&token, &mut min, |parser| {
                    parser.value("a percentage from 0% to 100%", |text| {
                        let share: f64 = text.strip_suffix('%')?.parse().ok()?;
                        (0.0..=100.0).contains(&share).then_some(share)
                    })
                }),
                "in" => self.once(&token, &mut scope, |parser| parser.pattern(Syntax::Path)),
                "name" => self.once(&token, &mut name, Self::name),
                "because" => self.once(&token, &mut because, Self::sentence),
                _ => self.once(&token, &mut caveat, Self::sentence),
            }?;
        }
        let (name, because) = self.explained(name, because)?;
        let expectation = Expectation {
            name: name.into(),
            because,
            response,
            order,
            trigger,
            within: self.require(within, "within N", "the window is counted in steps")?,
            since: self.require(
                since,
                "since DATE",
                "work from before that date is not counted",
            )?,
            min,
            caveat,
            scope,
        };
        self.set.expectations.push(expectation);
        Ok(())
    }

    fn expected_tag(&mut self) -> Result<Tag> {
        let token = self.identifier("a tag")?;
        let tag = self.define_tag(&token.text, &[]);
        self.expected_tags.push(token);
        Ok(tag)
    }
}
