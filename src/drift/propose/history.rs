//! Which of several sources with one value a document follows: the one that it has moved with.

use super::sources::Found;
use crate::Result;
use crate::drift::page::Page;
use crate::drift::present::Present;
use crate::marker;
use crate::repo::Commit;
use crate::select::Document;

/// Positive if the page once had another value that the source had then, and negative if it had
/// today's value before the source did. `bases` are newest first.
pub fn following(now: &Present, bases: &[Commit], found: &Found, page: &Page) -> Result<i32> {
    let mut last = None;
    for base in bases {
        let base = now.snapshot.repo.snapshot_of(base);
        let (Some(source), Some(old_page)) = (base.get(&found.path)?, base.get(&page.path)?) else {
            break;
        };
        if last.replace(source.id) == Some(source.id) || !source.is_file() || !old_page.is_file() {
            continue;
        }
        let (text, said) = (
            now.text(&found.path, source.id)?,
            now.text(&page.path, old_page.id)?,
        );
        let held = Document::new(&found.path, &text)
            .select(&found.selector)
            .ok();
        if let Some(held) = held
            .and_then(|read| read.value)
            .filter(|held| *held != found.value)
        {
            let count = |text: &str, value: &str| marker::occurrences(text, value).len();
            if count(&said, &held) > count(&page.text, &held) {
                return Ok(1);
            } else if count(&said, &found.value) >= count(&page.text, &found.value) {
                return Ok(-1);
            }
        }
    }
    Ok(0)
}
