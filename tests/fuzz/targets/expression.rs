//! An expression, parsed and evaluated in a world that answers each question with its argument.
#![no_main]

use git_fact::Result;
use git_fact::expr::{Expr, Reader, Value};

struct Echo;

impl Reader for Echo {
    fn fact(&self, name: &str) -> Result<Value> {
        Ok(Value::Text(name.into()))
    }
    fn key(&self, path: &str, key: &str) -> Result<Value> {
        Ok(Value::List(vec![path.into(), key.into()]))
    }
    fn pattern(&self, _: &str, regex: &str) -> Result<String> {
        Ok(regex.into())
    }
    fn exists(&self, path: &str) -> Result<bool> {
        Ok(!path.is_empty())
    }
    fn files(&self, glob: &str) -> Result<Vec<String>> {
        Ok(glob.split_terminator(',').map(Into::into).collect())
    }
    fn matches(&self, _: &str, regex: &str) -> Result<Vec<String>> {
        self.files(regex)
    }
    fn tags(&self, glob: &str) -> Result<Vec<String>> {
        Ok(vec![glob.into()])
    }

    fn latest_tag(&self, glob: &str) -> Result<String> {
        Ok(glob.into())
    }
    fn in_history(&self, commit: &str) -> Result<bool> {
        self.exists(commit)
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(expression) = Expr::parse(text) {
        assert!(expression.facts().iter().all(|name| text.contains(name)));
        let _ = expression.evaluate(&Echo).map(|it| it.value.to_string());
    }
});
