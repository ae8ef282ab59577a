//! Lists in a sentence, in items or in a table's column. Their order and letter case do not count.

use std::ops::Range;

use super::lines::{self, Line};
use super::options::ListLayout;
use super::{table, token};

/// What parts the items of a fact's value.
pub const SEPARATOR: &str = ", ";

/// What may part the items of a sentence, longest first.
const JOINTS: [&str; 9] = [
    ", and ", ", or ", " and ", " or ", " & ", ",", ";", "/", "|",
];
const WRAPPERS: [char; 4] = ['`', '*', '"', '\''];

pub(super) struct Listed {
    pub place: Range<usize>,
    pub layout: ListLayout,
}

pub fn of_value(value: &str) -> Vec<String> {
    let items = value.split(SEPARATOR).filter(|item| !item.is_empty());
    items.map(str::to_owned).collect()
}

/// The ways in which a page may write a name of the code, such as `BlockDevice`.
const STYLES: [fn(&str) -> String; 5] = [
    str::to_owned,
    str::to_lowercase,
    |item| joined(item, '-'),
    |item| joined(item, '_'),
    str::to_uppercase,
];

/// The words of `item` in lower case, with `joint` between them.
fn joined(item: &str, joint: char) -> String {
    let mut words = String::new();
    for (at, c) in item.char_indices() {
        let starts_word = c.is_uppercase() && item[..at].ends_with(char::is_lowercase);
        words.extend((starts_word || "-_".contains(c)).then_some(joint));
        words.extend(c.to_lowercase().filter(|c| !"-_".contains(*c)));
    }
    words
}

/// What all the spellings of an item have in common.
fn folded(item: &str) -> String {
    let is_name = item.starts_with(char::is_alphabetic);
    item.to_lowercase()
        .replace(|c| is_name && "-_".contains(c), "")
}

/// Those of `items` that `others` lack.
pub fn lacking(items: &[String], others: &[String]) -> Vec<String> {
    let others: foldhash::HashSet<_> = others.iter().map(|it| folded(it)).collect();
    let lacked = items.iter().filter(|it| !others.contains(&folded(it)));
    lacked.cloned().collect()
}

/// What is wrong with a list, in words that follow its name.
pub fn difference(missing: &[String], extra: &[String]) -> String {
    let part = |items: &[String], before: &str| {
        let names = crate::text::brief(&items.join(SEPARATOR)).into_owned();
        (!items.is_empty()).then(|| format!("{before} {names}"))
    };
    let parts = [part(missing, "lacks"), part(extra, "should not have")];
    parts
        .into_iter()
        .flatten()
        .collect::<Vec<_>>()
        .join(" and ")
}

/// The items that `shown` names.
pub(super) fn items(shown: &str, layout: ListLayout) -> Vec<String> {
    let parts: Vec<String> = match layout {
        ListLayout::Sentence => split(shown).0,
        ListLayout::Items => {
            let all: Vec<_> = lines::from(shown, 0).collect();
            // The first line has lost its indentation, and deeper items belong to the one above.
            let bullets = || {
                all.iter()
                    .filter_map(|line| Some((line, bullet(line.text)?)))
            };
            let level = bullets().skip(1).map(|(line, _)| line.indent()).min();
            let own = bullets().filter(|(line, _)| line.start == 0 || Some(line.indent()) == level);
            // A row of a list-table in reST is a list of its cells.
            own.map(|(_, item)| bullet(item).unwrap_or(item).to_owned())
                .collect()
        }
        ListLayout::Column(column) => table::column(shown, usize::from(column) - 1)
            .map(str::to_owned)
            .collect(),
    };
    parts
        .iter()
        .map(|part| name(part).to_owned())
        .filter(|it| !it.is_empty())
        .collect()
}

/// An item without its markup, and without the remark that follows it.
fn name(item: &str) -> &str {
    let item = item.trim().trim_start_matches('[');
    let inner = item.trim_start_matches(WRAPPERS);
    let end = match item[..item.len() - inner.len()].chars().next_back() {
        Some(wrapper) => inner.find(wrapper),
        None => [": ", " - ", " – ", " — ", " (", "]"]
            .iter()
            .filter_map(|it| inner.find(it))
            .min(),
    };
    inner[..end.unwrap_or(inner.len())]
        .trim_end_matches([':', '.', ',', ';'])
        .trim()
}

/// A sentence's items as they are written, and what stands between them.
fn split(shown: &str) -> (Vec<String>, Vec<String>) {
    let shown = shown.split_whitespace().collect::<Vec<_>>().join(" ");
    // A slash or a bar parts items only where nothing else does, since an item may hold one.
    let is_plain = JOINTS[..7].iter().any(|joint| shown.contains(joint));
    let joints = if is_plain { &JOINTS[..7] } else { &JOINTS[..] };
    let (mut items, mut between, mut from, mut at) = (Vec::new(), Vec::new(), 0, 0);
    while at < shown.len() {
        let joint = joints
            .iter()
            .find(|it| shown.as_bytes()[at..].starts_with(it.as_bytes()));
        let Some(joint) = joint else {
            at += 1;
            continue;
        };
        let item = shown[from..at].trim_end();
        at = shown.len() - shown[at + joint.len()..].trim_start().len();
        between.push(shown[from + item.len()..at].to_owned());
        items.push(item.to_owned());
        from = at;
    }
    items.push(shown[from..].to_owned());
    (items, between)
}

/// The sentence's list `shown`, naming `wanted` in the same style. `None` if it is not plain that
/// nothing but the list would be lost.
pub(super) fn rewritten(shown: &str, wanted: &[String]) -> Option<String> {
    let (written, between) = split(shown);
    let had = items(shown, ListLayout::Sentence);
    let (open, close) = written.first()?.split_once(had.first()?.as_str())?;
    let wrapped = |item: &String| format!("{open}{item}{close}");
    let is_uniform = had.iter().map(wrapped).eq(written.iter().cloned());
    let kept = lacking(&had, &lacking(&had, wanted));
    if !is_uniform || kept.is_empty() {
        return None;
    }
    let fits = |style: &&fn(&str) -> String| {
        kept.iter()
            .all(|it| wanted.iter().any(|own| style(own) == *it))
    };
    let styled = |style: &fn(&str) -> String| wanted.iter().map(|it| style(it)).collect::<Vec<_>>();
    let mut spellings: Vec<_> = STYLES.iter().filter(fits).map(styled).collect();
    spellings.dedup();
    // `auto` for `Auto` does not say whether `OnTty` is `on-tty` or `on_tty`.
    let wanted = match &spellings[..] {
        [only] => only,
        [own, ..] if own == wanted => own,
        _ if lacking(wanted, &had).is_empty() => wanted,
        _ => return None,
    };
    // The page keeps its own order and spelling, unless those were the source's.
    let is_in_order =
        !spellings.is_empty() && kept.iter().eq(wanted.iter().filter(|it| kept.contains(it)));
    let all = match is_in_order {
        true => wanted.to_vec(),
        false => [kept, lacking(wanted, &had)].concat(),
    };
    let last = between.last().map_or(SEPARATOR, String::as_str);
    let is_word = last.contains(|c: char| c.is_alphabetic() || c == '&');
    let mut sentence = String::new();
    for (at, item) in all.iter().enumerate() {
        sentence += match at {
            0 => "",
            1 if all.len() == 2 && is_word => last.trim_start_matches(','),
            _ if at + 1 == all.len() || !is_word => last,
            _ if between.len() > 1 => &between[0],
            _ => SEPARATOR,
        };
        sentence += &wrapped(item);
    }
    Some(sentence)
}

pub(super) fn bullet(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[&str] = if unnumbered.len() < line.len() {
        &[". ", ") "]
    } else {
        &["- ", "* ", "+ "]
    };
    marks.iter().find_map(|mark| unnumbered.strip_prefix(mark))
}

/// The list's items, or the table's rows, from the line at `start` on.
pub(super) fn rows(text: &str, start: usize) -> Option<Range<usize>> {
    let first = lines::from(text, start).next()?;
    let is_item = |line: &Line| {
        line.is_blank()
            || line.indent() > first.indent()
            || line.indent() == first.indent() && bullet(line.text).is_some()
    };
    let last = match bullet(first.text) {
        Some(_) => (lines::from(text, start).take_while(is_item))
            .filter(|line| !line.is_blank())
            .last(),
        None => table::last_row(text, start),
    };
    Some(first.indented()..last?.end())
}

/// The lists of `text` that come closest to naming `wanted`, of those that mostly do.
pub(super) fn find(text: &str, wanted: &[String]) -> Vec<Listed> {
    let mut all = sentences(text, wanted);
    let (mut done, mut above, mut is_below_head) = (0, "", false);
    for line in lines::from(text, 0) {
        let is_list = bullet(line.text).is_some();
        if line.text.trim() == ":header-rows: 1" {
            let is_row = |it: &Line| bullet(it.text).and_then(bullet).is_some();
            let second = lines::from(text, line.start)
                .take(100)
                .filter(is_row)
                .nth(1);
            done = second.map_or(done, |row| row.start);
        }
        if let Some(place) = (line.start >= done && !line.is_blank() && (is_list || is_below_head))
            .then(|| rows(text, line.start))
            .flatten()
        {
            let columns = 1..=line.text.split('|').count().min(30) as u8;
            let layouts = match is_list {
                true => vec![ListLayout::Items],
                false => columns.map(ListLayout::Column).collect(),
            };
            done = place.end;
            all.extend(layouts.into_iter().map(|layout| Listed {
                place: place.clone(),
                layout,
            }));
        }
        // The line that closes a table looks like the one that ends its head.
        let closes = text
            .get(done..line.start)
            .is_none_or(|it| done > 0 && it.trim().is_empty());
        is_below_head =
            !closes && table::ends_head(above, line.text) || is_below_head && line.is_blank();
        above = line.text;
    }
    let faults = |it: &Listed| {
        let shown = items(&text[it.place.clone()], it.layout);
        let missing = lacking(wanted, &shown).len();
        let (shared, faults) = (
            wanted.len() - missing,
            missing + lacking(&shown, wanted).len(),
        );
        (shared >= wanted.len().clamp(1, 2) && faults <= shared).then_some(faults)
    };
    let least = all.iter().filter_map(faults).min();
    all.retain(|it| least.is_some() && faults(it) == least);
    all.sort_by_key(|it| it.place.start);
    all
}

/// Each run of items in running text that holds one of `wanted`.
fn sentences(text: &str, wanted: &[String]) -> Vec<Listed> {
    let lower = text.to_ascii_lowercase();
    let spellings = wanted
        .iter()
        .flat_map(|it| STYLES[1..4].iter().map(|style| style(it)));
    let known = spellings.flat_map(|it| token::occurrences(&lower, &it));
    let mut known: Vec<_> = known.map(|place| wrapped(text, place)).collect();
    token::keep_outermost(&mut known);
    // An item that the value lacks is told by its looks: a number, or a word in the same wrappers.
    let mut all = known.clone();
    let is_wrapped = |place: &Range<usize>| text[place.clone()].starts_with(WRAPPERS);
    let are_numbers = wanted.iter().all(|it| token::is_number(it));
    for start in token::word_starts(text) {
        let (rest, is_part) = (&text[start..], |c: char| {
            c.is_alphanumeric() || "._-".contains(c)
        });
        let word = rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())].trim_end_matches('.');
        let place = wrapped(text, start..start + word.len());
        if if are_numbers {
            token::is_number(word)
        } else {
            is_wrapped(&place)
        } {
            all.push(place);
        }
    }
    token::keep_outermost(&mut all);
    let is_joined = |one: &Range<usize>, two: &Range<usize>| {
        let between = &text[one.end..two.start];
        let remark = between
            .trim_start()
            .strip_prefix('(')
            .and_then(|it| it.split_once(')'));
        let between = remark.map_or(between, |(_, rest)| rest);
        let is_joint = |joint: &&str| joint.split_whitespace().eq(between.split_whitespace());
        between.len() < 80 && JOINTS.iter().any(is_joint) && is_wrapped(one) == is_wrapped(two)
    };
    let runs = all
        .chunk_by(is_joined)
        .filter(|run| run.iter().any(|it| known.contains(it)));
    let listed = |run: &[Range<usize>]| Listed {
        place: run[0].start..run[run.len() - 1].end,
        layout: ListLayout::Sentence,
    };
    runs.map(listed).collect()
}

/// `place` with the quotes, backticks or stars that are on both sides of it.
fn wrapped(text: &str, mut place: Range<usize>) -> Range<usize> {
    let is_around = |place: &Range<usize>, c: char| {
        text[..place.start].ends_with(c) && text[place.end..].starts_with(c)
    };
    while WRAPPERS.iter().any(|c| is_around(&place, *c)) {
        place = place.start - 1..place.end + 1;
    }
    place
}
