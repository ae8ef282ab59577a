//! Values that a definition has without spelling one literal: arithmetic, `None`, a variant, a
//! unit of time by itself, a list.

use std::sync::LazyLock;

use regex::Regex;

use crate::number::Number;

/// The longest expression that is worked out.
const LONGEST: usize = 200;

/// Whether the code `after` the name of a list or a table adds an item to it, or takes one away.
pub fn changes_items(after: &str) -> bool {
    static CHANGE: LazyLock<Regex> = LazyLock::new(|| {
        let methods = "add|append|clear|delete|discard|emplace|erase|extend|insert|merge!|pop|push|put|remove|retain|set|shift|splice|unshift|update";
        let call = format!(r"(?:\.|->)\s*(?i:{methods})(?:[A-Z_][A-Za-z_]*|default|item)?[( ]");
        Regex::new(&format!(
            r"(?-u)\A\s*(?:{call}|<<|\[(?u:[^\]\n])*\]\s*=(?u:[^=>]))"
        ))
        .expect("it is valid")
    });
    CHANGE.is_match(after)
}

/// The value of the expression `written`, and what it counts or is a variant of.
pub fn value(written: &str) -> Option<(String, &str)> {
    if written.len() > LONGEST {
        return None;
    }
    if matches!(written, "None" | "nil" | "null" | "NULL" | "nullptr") {
        return Some((written.to_owned(), ""));
    }
    if let Some(unit) = written
        .split('*')
        .map(str::trim)
        .find(|it| is_time_unit(it))
    {
        return Some((arithmetic(&written.replacen(unit, "1", 1))?, unit));
    }
    variant(written).or_else(|| Some((arithmetic(written)?, "")))
}

fn is_time_unit(text: &str) -> bool {
    let units = [
        "Nanosecond",
        "Microsecond",
        "Millisecond",
        "Second",
        "Minute",
        "Hour",
    ];
    text.strip_prefix("time.")
        .is_some_and(|unit| units.contains(&unit))
}

/// The `Auto` of `Color::Auto`. A name in capitals is a variant only by convention, so its type
/// is watched with it.
fn variant(written: &str) -> Option<(String, &str)> {
    let (path, name) = written.rsplit_once("::").or(written.rsplit_once('.'))?;
    let is_capital = |name: &str| name.starts_with(|c: char| c.is_ascii_uppercase());
    let is_path = written
        .chars()
        .all(|c| c.is_alphanumeric() || "_.:".contains(c));
    let is_limit = ["MAX", "MIN", "DEFAULT"]
        .iter()
        .any(|it| name.starts_with(it));
    let owner = path.rsplit([':', '.']).next()?;
    (is_path && is_capital(name) && is_capital(owner) && owner != "Self" && !is_limit)
        .then(|| (name.to_owned(), path))
}

/// Sums, products, shifts and powers of numbers. Languages differ on `/`, so it must leave no rest.
fn arithmetic(written: &str) -> Option<String> {
    let mut rest = written;
    let number = operation(&mut rest, 0)?;
    rest.trim().is_empty().then(|| number.to_string())
}

/// From the loosest. Languages differ on how tightly `<<` binds, so it goes with no other
/// operator outside brackets.
const OPERATORS: [&[&str]; 3] = [&["+", "-"], &["*", "/"], &["**", "<<"]];

fn operation(rest: &mut &str, level: usize) -> Option<Number> {
    let Some(operators) = OPERATORS.get(level) else {
        return operand(rest);
    };
    let start = *rest;
    let (mut left, mut count) = (operation(rest, level + 1)?, 0);
    while let Some(operator) = operators
        .iter()
        .find(|it| rest.trim_start().starts_with(**it))
    {
        *rest = &rest.trim_start()[operator.len()..];
        let right = operation(rest, level + 1)?;
        count += 1;
        let power = |base: &Number| {
            let times = right
                .to_i16()
                .filter(|it| (0..=128).contains(it) && count == 1)?;
            (0..times).try_fold(Number::whole(1), |product, _| product.times(base).ok())
        };
        left = match *operator {
            "+" => left.plus(&right).ok()?,
            "-" => left.minus(&right).ok()?,
            "*" => left.times(&right).ok()?,
            "/" => left.over(&right).ok().filter(|it| it.rounded(0) == *it)?,
            "**" => power(&left)?,
            _ => left.times(&power(&Number::whole(2))?).ok()?,
        };
    }
    let mut depth = 0;
    let outside: String = (start[..start.len() - rest.len()].chars())
        .filter(|c| {
            depth += i32::from(*c == '(') - i32::from(*c == ')');
            depth == 0
        })
        .collect();
    (count == 0 || level == 2 || !outside.contains("<<")).then_some(left)
}

fn operand(rest: &mut &str) -> Option<Number> {
    *rest = rest.trim_start();
    if let Some(inner) = rest.strip_prefix('(') {
        *rest = inner;
        let number = operation(rest, 0)?;
        *rest = rest.trim_start().strip_prefix(')')?;
        return Some(number);
    }
    let end = rest.find(|c: char| !c.is_ascii_alphanumeric() && !"._".contains(c));
    let (word, after) = rest.split_at(end.unwrap_or(rest.len()));
    *rest = after;
    let digits = &word[..word.find(['u', 'i', 'U', 'L', 'l']).unwrap_or(word.len())];
    // A leading zero is octal in some languages.
    let is_octal = digits.starts_with('0') && digits[1..].starts_with(|c: char| c.is_ascii_digit());
    Number::parse(digits.trim_end_matches('_')).filter(|_| !is_octal)
}

/// The items of a list of literals, such as `["a", "b"]`, `[]int{1, 2}` or `%w[a b].freeze`.
pub fn items(written: &str) -> Option<Vec<String>> {
    let written = written
        .trim_end_matches(".freeze")
        .trim_end_matches(" as const");
    let open = match written.chars().next_back()? {
        ']' => '[',
        ')' => '(',
        '}' => '{',
        _ => return None,
    };
    let (before, inner) = written[..written.len() - 1].split_once(open)?;
    if matches!(before, "%w" | "%i") {
        return Some(inner.split_whitespace().map(str::to_owned).collect());
    }
    let is_collection = [
        "",
        "set",
        "frozenset",
        "listOf",
        "setOf",
        "List.of",
        "Set.of",
        "Arrays.asList",
    ];
    if open == '(' && !is_collection.contains(&before)
        || open == '[' && !["", "&", "vec!"].contains(&before)
    {
        return None;
    }
    let (mut rest, mut items) = (
        inner.trim_matches(['[', ']', '{', '}', '(', ')']),
        Vec::new(),
    );
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == ',');
        let (item, after) = match rest.chars().next() {
            None => return Some(items),
            Some('#' | '/') => {
                rest = rest.split_once('\n').map_or("", |it| it.1);
                continue;
            }
            Some(quote @ ('"' | '\'')) => rest[1..].split_once(quote)?,
            Some(_) => {
                let (word, after) =
                    rest.split_at(rest.find([',', '\n', ' ']).unwrap_or(rest.len()));
                (
                    word.strip_prefix(':')
                        .or(Number::parse(word).map(|_| word))?,
                    after,
                )
            }
        };
        items.push(item.to_owned());
        rest = Some(after.trim_start())
            .filter(|it| it.is_empty() || it.starts_with([',', '#', '/']))?;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_every_language_agrees_on_is_worked_out() {
        for (written, wanted) in [
            ("10 * 1024 * 1024", Some(("10485760", ""))),
            ("1024 * (80 + 32)", Some(("114688", ""))),
            ("1u64 << 20", Some(("1048576", ""))),
            ("(1 << 4) - 1", Some(("15", ""))),
            ("2 * 10**3", Some(("2000", ""))),
            ("time.Minute", Some(("1", "time.Minute"))),
            ("2 * 60 * time.Second", Some(("120", "time.Second"))),
            ("Color::Auto", Some(("Auto", "Color"))),
            ("None", Some(("None", ""))),
            ("1 << 4 - 1", None),
            ("2 ** 3 ** 2", None),
            ("7 / 2", None),
            ("010 * 2", None),
            ("2 * SIZE", None),
            ("Self::LIMIT", None),
            ("Integer.MAX_VALUE", None),
            ("config.Port", None),
        ] {
            let value = value(written);
            assert_eq!(
                value.as_ref().map(|it| (it.0.as_str(), it.1)),
                wanted,
                "{written}"
            );
        }
    }

    #[test]
    fn a_list_has_items_only_if_all_are_literals() {
        for written in [
            "['a', \"b\"]",
            "&[\n\"a\", // one\n\"b\",\n]",
            "%w[a b].freeze",
            "[]string{\"a\", \"b\"}",
            "[:a, :b]",
        ] {
            assert_eq!(
                items(written),
                Some(vec!["a".into(), "b".into()]),
                "{written}"
            );
        }
        for written in [
            "[a, 'b']",
            "['a' + 'b']",
            "load('a')",
            "names['a']",
            "{'a': 1}",
        ] {
            assert_eq!(items(written), None, "{written}");
        }
    }
}
