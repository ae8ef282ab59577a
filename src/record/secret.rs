//! Tells a secret by the name that it stands under, since a password has no shape of its own.

use std::sync::LazyLock;

use regex::Regex;

use crate::digest::Digest;
use crate::ledger::{Attestation, Basis, Source};
use crate::select::Selector;

/// Only the end of a name says what its value is: `password_min_length` holds no password.
const SURE: [&str; 9] = [
    "password",
    "passwd",
    "passphrase",
    "secret",
    "secretkey",
    "apikey",
    "privatekey",
    "accesskey",
    "secretkeybase",
];
/// These often name something else, such as `cost_per_token`, so the value must look the part too.
const LIKELY: [&str; 9] = [
    "token",
    "pass",
    "pwd",
    "pw",
    "credential",
    "credentials",
    "signingkey",
    "encryptionkey",
    "masterkey",
];
/// These may follow a secret's name and leave it one, as in `DB_PASSWORD_PROD`.
const WHICH_ONE: &str = "prod production live staging stage dev development test qa local \
                         default old new previous current value plain plaintext";
/// A table whose every value is likely to be one.
const TABLES: [&str; 3] = ["secrets", "passwords", "credentials"];

/// The name under which the value of `it` seems to be a secret, if there is one.
pub fn name_of(fact: &str, it: &Attestation) -> Option<String> {
    // What was typed may still be the very text that the selector picks.
    let is_typed = it.basis == Basis::Asserted && it.watch.picked != Some(Digest::of(&it.value));
    // A claim in words is about the secret, and is not the secret.
    if is_typed && it.value.contains(' ') {
        return None;
    }
    let selectors = it.rests_on().filter_map(Source::selector);
    let names = selectors.filter_map(|selector| match selector {
        Selector::Key(name) | Selector::Symbol(name) => Some(name.to_string()),
        Selector::Pattern { regex, .. } => Some(name_in_pattern(regex)),
        Selector::Lines { .. } => None,
    });
    let own = crate::ledger::name::family(fact).to_owned();
    let mut names = names.filter(|_| !is_typed).chain([own]);
    let assigned = || {
        // Only a literal: lines of code may well say `password: str` or `password = read()`.
        static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?m)([\w.-]+)["']? *[=:] *("[^"\n]*"|'[^'\n]*'|[^\s(\[.]*[0-9][^\s(\[.]*)[,;]? *$"#).unwrap()
        });
        let has_one = !is_typed && it.value.contains(['=', ':']);
        let mut pairs = has_one.then(|| ASSIGNMENT.captures_iter(&it.value))?;
        let found = pairs.find(|pair| is_secret(&pair[1], &pair[2]));
        found.map(|pair| pair[1].to_owned())
    };
    names
        .find(|name| is_secret(name, &it.value))
        .or_else(assigned)
}

/// What a pattern such as `DB_PASSWORD\s*=\s*(.+)` looks for before its value.
fn name_in_pattern(regex: &str) -> String {
    static SYNTAX: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\(\?[a-zA-Z-]*[:)]|\\.|\[[^\]]*\]").unwrap());
    let plain = SYNTAX.replace_all(regex, " ");
    let name = plain.split(['=', ':', '(']).next().unwrap_or_default();
    name.trim_matches(|c: char| !c.is_alphanumeric()).to_owned()
}

/// In lower case, split at punctuation, digits and humps.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in name.chars() {
        let goes_on = last.is_alphabetic() && !(last.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphabetic() => {}
            Some(word) if goes_on => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        last = c;
    }
    words
}

fn is_secret(name: &str, value: &str) -> bool {
    let value = value.trim_matches(|c: char| c.is_whitespace() || "\"',;".contains(c));
    let is_number = value.parse::<f64>().is_ok();
    let is_setting = "true false yes no on off null none required optional"
        .split(' ')
        .any(|word| value.eq_ignore_ascii_case(word));
    let is_variable = value.strip_prefix('$').is_some_and(|rest| {
        rest.starts_with(['{', '(']) || rest.chars().all(|c| c.is_ascii_uppercase() || c == '_')
    });
    let is_placeholder = is_variable
        || value.starts_with("{{")
        || value.starts_with('<') && value.ends_with('>')
        || value.chars().all(|c| c == '*');
    if is_setting || is_placeholder || is_number && value.len() <= 3 {
        return false;
    }
    let mut words = words(name);
    while (words.pop_if(|last| WHICH_ONE.split(' ').any(|it| it == last))).is_some() {}
    let tails = || (1..=words.len().min(3)).map(|count| words[words.len() - count..].concat());
    let ends_in = |endings: &[&str]| tails().any(|tail| endings.contains(&tail.as_str()));
    let is_opaque = value.len() >= 8 && !is_number && !value.contains(char::is_whitespace);
    let is_plural = |tail: String| tail.strip_suffix('s').is_some_and(|it| SURE.contains(&it));
    let in_table = (words.iter().any(|word| TABLES.contains(&word.as_str()))
        || tails().any(is_plural))
        && value.contains(|c: char| c.is_ascii_digit())
        && !value.contains(['/', '.']);
    ends_in(&SURE)
        || words.last().is_some_and(|word| word.ends_with("password"))
        || is_opaque && (ends_in(&LIKELY) || in_table)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_end_of_the_name_and_the_value_decide() {
        for (name, value) in [
            ("db_password", "hunter"),
            ("/db/Password", "123456"),
            ("PGPASSWORD", "$2b$12$abc"),
            ("oauth.clientSecret", "two words"),
            ("STRIPE_API_KEY", "abc"),
            ("password2", "x"),
            ("auth.token", "a1b2c3d4e5"),
            ("DB_PASS", "correcthorse"),
            ("secrets.stripe", "a1b2c3d4e5"),
            ("DB_PASSWORD_PROD", "hunter"),
            ("jwt_secret.staging.value", "hunter"),
            ("apiKeys.0", "a1b2c3d4e5"),
        ] {
            assert!(is_secret(name, value), "{name}");
        }
        for (name, value) in [
            ("password_min_length", "12"),
            ("password.hash", "argon2id"),
            ("min_password", "12"),
            ("require_password", "True"),
            ("db_password", "${DB_PASSWORD}"),
            ("db_password", "<your password>"),
            ("db_password", ""),
            ("cost_per_token", "0.0000025"),
            ("max_tokens", "12345678"),
            ("eos_token", "<|endoftext|>"),
            ("compass", "north-by-west"),
            ("secrets.backend", "kubernetes"),
            ("max_api_keys", "1000"),
            ("password_policy.default", "strict"),
            ("sort_key", "created_at"),
        ] {
            assert!(!is_secret(name, value), "{name}");
        }
    }

    #[test]
    fn a_pattern_names_what_comes_before_its_value() {
        for regex in [
            r"(?m)^DB_PASSWORD\s*=\s*(.+)",
            r#""DB_PASSWORD": "([^"]+)""#,
            r"DB_PASSWORD[ \t]+(\S+)",
        ] {
            assert_eq!(name_in_pattern(regex), "DB_PASSWORD");
        }
    }
}
