//! A default, a limit or another setting. Such values are common, so the name must be there too.

use std::ops::Range;

use foldhash::HashSet;

use super::Update;
use crate::drift::change::Change;
use crate::drift::filter::Query;
use crate::drift::page::{Page, has_word};
use crate::drift::scope::Purpose;
use crate::drift::stale::Stale;
use crate::drift::words::{self, Bag, Name};
use crate::drift::{settings, tokens};
use crate::filetype::FileType;
use crate::{Result, Str, marker};

pub fn check(change: &Change, update: &Update, found: &mut Vec<Stale>) -> Result<()> {
    let (key, old) = (update.new.key(), &*update.old.value);
    let is_vague = !update.new.owner().is_empty()
        && words::split(key).all(|word| {
            words::has(
                &word,
                "default value max min size limit count name type path enabled",
            )
        });
    let name = if is_vague {
        format!("{}.{key}", update.new.owner())
    } else {
        key.to_owned()
    };
    if old.is_empty()
        || update.new.value.is_empty()
        || old.len() > 60
        || old.contains(' ')
        || Name::of(&name).words.is_empty()
    {
        return Ok(());
    }
    let mut places = Vec::new();
    for spelling in spellings(update) {
        let query = match spelling.starts_with(char::is_numeric) {
            true => Query::of_digits(&spelling),
            false => Query::new(
                spelling
                    .split(|c: char| !c.is_alphanumeric())
                    .next()
                    .unwrap_or_default(),
            ),
        };
        for page in change.now.pages_with_any(Purpose::Document, &[query])? {
            let spans = page
                .text
                .match_indices(&spelling)
                .map(|(at, _)| at..at + spelling.len());
            for span in spans.filter(|span| marker::is_whole_token(&page.text, span.clone())) {
                if states_it(page, &span, &name, update)
                    || is_in_copy_of_defaults(page, &span, update)
                {
                    places.push((page, span));
                }
            }
        }
    }
    if !places.is_empty() && !is_still_given(update) {
        update.report(change, &name, places, found)?;
    }
    Ok(())
}

fn is_boolean(value: &str) -> bool {
    value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false")
}

fn spellings(update: &Update) -> Vec<String> {
    let (key, value) = (update.old.key(), &*update.old.value);
    let line = update.edit.old.get(update.old.line);
    if is_boolean(value) {
        let (all, phrase) = match value.eq_ignore_ascii_case("true") {
            true => (["true", "True"], "enabled by default"),
            false => (["false", "False"], "disabled by default"),
        };
        let phrase = (!words::has(key, "no disable disabled skip hide ignore")).then_some(phrase);
        return all.into_iter().chain(phrase).map(Into::into).collect();
    }
    let Ok(number) = value
        .replace('_', "")
        .trim_end_matches('L')
        .trim_end_matches(".0")
        .parse::<u64>()
    else {
        // A file of settings spells the variant `NotSet` as `not-set`.
        let is_variant =
            line.contains(&format!("::{value}")) || line.contains(&format!(".{value}"));
        return if is_variant {
            words::spellings(value)
        } else {
            vec![value.into()]
        };
    };
    let plain = number.to_string();
    let groups: Vec<_> = plain
        .as_bytes()
        .rchunks(3)
        .rev()
        .map(String::from_utf8_lossy)
        .collect();
    let mut all = vec![value.to_owned(), plain.clone(), groups.join(",")];
    all.dedup();
    // `30 * 1000` and `SECONDS.toMillis(30)` may be documented in the smaller unit.
    if line.contains(" * ") || line.contains("toMillis") {
        let scaled = [1000, 60_000, 1 << 10, 1 << 20].map(|unit| number.checked_mul(unit));
        all.extend(
            scaled
                .iter()
                .flatten()
                .filter(|it| **it > 0)
                .map(u64::to_string),
        );
    }
    all
}

/// Whether another line of the file gives the old value to the same name.
fn is_still_given(update: &Update) -> bool {
    let all = settings::of_file(&update.edit.path, &update.edit.new).unwrap_or_default();
    all.iter().any(|it| {
        it.key() == update.old.key()
            && it.value == update.old.value
            && (it.owner() == update.old.owner()
                || !update.new.is_default && update.edit.kind().keys.is_none())
    })
}

/// Whether the passage says that the setting called `name` has the value at `span`.
fn states_it(page: &Page, span: &Range<usize>, name: &str, update: &Update) -> bool {
    let (old, words) = (&*update.old.value, Name::of(name));
    let is_common = is_boolean(old) || old.len() < 2 || old.chars().all(char::is_alphabetic);
    let says_default = is_given_as_default(page, span, is_common);
    let in_block = page.block_at(span.start).is_some();
    if !says_default && (is_common || in_block) {
        return false;
    }
    let sentence = &page.text[page.sentence(span.start)];
    if !is_boolean(old) && !says_default && has_word(sentence, &update.new.value) {
        return false;
    }
    let own = bare_name(name);
    // In a sample, a plain word on a line above is any table or key.
    let subject = page.subject(span.start);
    let subject =
        subject.filter(|it| !in_block || it.starts_with("--") || words::is_distinctive(it));
    let subject = subject.map(bare_name);
    let is_subject = subject.as_ref().is_some_and(|subject| {
        subject.ends_with(&*own)
            && (words.words.len() > 1
                || *subject == own
                || page.subject(span.start).is_some_and(|it| it.contains('.')))
            || own.ends_with(&**subject) && subject.len() * 2 > own.len()
    });
    let is_in_sentence = words.is_whole_in(&Bag::of(sentence));
    let is_rare = old.len() > 5 && !is_common && old.trim_end_matches('0').len() > 2
        || old.trim_end_matches('0').len() > 3 && old.parse::<f64>().is_ok();
    if says_default {
        // An entry about one option says nothing of another, however alike their names are.
        let is_about_another =
            !is_subject && page.subject(span.start).is_some_and(words::is_distinctive);
        let is_spelled = words.words.len() > 1
            && words::folded(&page.text[page.paragraph(span.start)]).contains(&*own);
        let is_in_words = is_in_sentence
            && !is_boolean(old)
            && (words.words.len() > 1 || update.new.is_default && old.len() > 1 || is_rare);
        let is_hinted =
            is_rare && update.new.is_default && words.found_in(&[&Bag::of(sentence)]) > 0;
        return is_subject || !is_about_another && (is_spelled || is_in_words || is_hinted);
    }
    let is_example =
        words::has(sentence, "example if instance suppose") || sentence.contains("e.g.");
    let is_limit = words::has(
        sentence,
        "max maximum limit limited capped most minimum least",
    ) && words.words.len() > 1;
    let is_said_default = update.new.is_default && words::has(sentence, "default defaults");
    is_in_sentence
        && !is_example
        && (is_limit || is_rare && (old.parse::<f64>().is_ok() || is_said_default))
}

/// `DEFAULT_MAX_SIZE`, `--max-size` and `maxSize` as one word.
fn bare_name(name: &str) -> Str {
    words::split(name)
        .filter(|word| !words::has(word, "default defaults"))
        .collect()
}

/// Whether the value is introduced as the default. A common one must stand right by that word.
fn is_given_as_default(page: &Page, span: &Range<usize>, is_common: bool) -> bool {
    let sentence = page.sentence(span.start);
    let before = page.text[sentence.start..span.start].to_lowercase();
    let after: Vec<_> = words::split(&page.text[span.end..sentence.end.max(span.end)])
        .take(4)
        .collect();
    let after = after.join(" ");
    let follows_cue = before.rsplit_once("default").is_some_and(|(_, between)| {
        let count = words::split(between)
            .filter(|word| !words::has(word, "s to is value of set code it this"))
            .count();
        !between.contains(|c: char| c.is_ascii_digit() || c == '|' || c == ';')
            && count <= if is_common { 0 } else { 4 }
    });
    let aside = page.text[span.end..].trim_start_matches(['`', '"', '\'', '*', ' ']);
    follows_cue
        || page.text[span.clone()].ends_with("by default")
        || aside.starts_with("(default)")
        || aside.starts_with("(the default")
        || after.starts_with("by default")
        || !is_common && after.ends_with("by default")
        || after.starts_with("is the default")
        || words::has(page.column_title(span.start), "default defaults")
}

/// Whether a block of code gives the value to the setting, among others that it copies too. A
/// sample that sets one option says nothing of its default.
fn is_in_copy_of_defaults(page: &Page, span: &Range<usize>, update: &Update) -> bool {
    let Some(block) = page.block_at(span.start) else {
        return false;
    };
    let pairs = |text: &str, kind: FileType| -> Vec<(Str, Str)> {
        let lines = text.lines().map(|line| tokens::of(line, kind));
        let pairs = lines.flat_map(|tokens| settings::pairs(&tokens));
        pairs
            .map(|(name, value)| (words::folded(name), Str::from_str_to_lowercase(value)))
            .collect()
    };
    let sample = FileType::of("sample");
    let own = (
        words::folded(update.old.key()),
        Str::from_str_to_lowercase(&update.old.value),
    );
    if !pairs(&page.text[page.line_at(span.start)], sample).contains(&own) {
        return false;
    }
    let source: HashSet<_> = pairs(&update.edit.old.text, update.edit.kind())
        .into_iter()
        .collect();
    let shown: HashSet<_> = pairs(&page.text[block.range.clone()], sample)
        .into_iter()
        .collect();
    let shared = shown.intersection(&source).count();
    shared >= 4 && shared * 3 >= shown.len() * 2
}
