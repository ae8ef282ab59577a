//! From the fields of an imported item to those of an attestation.

use jiff::Timestamp;

use crate::digest::{Digest, Sha256};
use crate::ledger::{Basis, BasisKind, Source, SpelledAnchor, State, Watch};
use crate::marker::{Anchor, Form};
use crate::record::attest::Pending;
use crate::record::item::Item;
use crate::record::{Draft, source};
use crate::repo::Repo;
use crate::text::brief;
use crate::verify::Verifier;
use crate::{Error, Result, Str};

/// The item's source, with whichever hashes it gives.
pub(super) fn watch_of(
    repo: &Repo,
    snapshot: &crate::repo::Snapshot,
    item: &Item,
) -> Result<Watch> {
    let (selector, typed) = (item.selector()?, item.source.as_deref().unwrap_or_default());
    let store = |path: &str| repo.stored_path_from_root(path);
    let source = match &item.expr {
        Some(_) if item.source.is_some() => {
            return Err(Error::new("it has both a source and an expr").with_help("keep one"));
        }
        Some(text) => Source::Expression(text.clone()),
        None if item.verified_at.is_none() => source::resolve(snapshot, typed, selector, &store)?,
        // Kept as it is, so that `verify` reports what is wrong with it.
        None if typed.is_empty() || typed.trim() == "external:" => {
            Source::from_spelling(typed.trim(), None)
        }
        None => match source::resolve(snapshot, typed, selector.clone(), &store) {
            Err(_) if !typed.starts_with("external:") => Source::File {
                path: store(typed)?,
                selector,
            },
            resolved => resolved?,
        },
    };
    fn hash<T>(text: Option<&str>, parse: fn(&str) -> Option<T>, form: &str) -> Result<Option<T>> {
        let malformed = || {
            Error::new("a hash is malformed").with_help(format!("write {form} and 64 hex digits"))
        };
        text.filter(|text| !text.is_empty())
            .map(|text| parse(text).ok_or_else(malformed))
            .transpose()
    }
    let is_watched = source.path().is_some();
    Ok(Watch {
        checksum: hash(item.source_hash.as_deref(), Sha256::parse, "sha256:")?
            .filter(|_| is_watched),
        picked: hash(item.watched.as_deref(), Digest::parse, "b3:")?.filter(|_| is_watched),
        ..Watch::bare(source)
    })
}

pub(super) fn anchors_of(draft: &Draft, item: &Item, pending: &Pending) -> Result<Vec<Anchor>> {
    let read = |spelled: &SpelledAnchor| {
        let mut anchor = spelled.read().map_err(Error::new)?;
        let has_text = [&anchor.before, &anchor.after, &anchor.key, &anchor.sample]
            .iter()
            .any(|it| !it.is_empty());
        if anchor.doc.is_empty() || !has_text && anchor.form != Form::Rows {
            return Err(
                Error::new("an anchor lacks its doc, or the text to find its place by").with_help(
                    r#"write it like {"doc":"docs/*.md","form":"match","before":"widget:v"}"#,
                ),
            );
        }
        (anchor.id, anchor.doc) = (
            Str::default(),
            draft.repo.stored_path_from_root(&anchor.doc)?,
        );
        if anchor.is_glob() {
            crate::glob::compile(&anchor.doc)?;
        }
        if anchor.sample.is_empty() && matches!(anchor.form, Form::Text | Form::Match) {
            anchor.sample = anchor
                .options
                .apply(pending.figure())
                .map_err(Error::new)?
                .into();
        }
        Ok(anchor)
    };
    item.anchors.iter().map(read).collect()
}

pub(super) fn take_value(verifier: &Verifier, item: &Item, pending: &mut Pending) -> Result<()> {
    let (sources, snapshot, it) = (
        &verifier.view.sources,
        verifier.view.snapshot,
        &mut pending.it,
    );
    let (given, kept, hashed) = (
        item.value()?,
        item.verified_at.is_some(),
        it.watch.state() != State::Absent,
    );
    let now = sources
        .read(snapshot, &it.watch)?
        .ok()
        .and_then(|reading| reading.value);
    let is_as_read = given.is_some() && given == now;
    it.basis = match item.basis {
        _ if it.basis.kind() == BasisKind::Measured => it.basis.clone(),
        Some(BasisKind::Read) if it.watch.source.selector().is_some() => Basis::Read,
        None if given.is_none() || is_as_read => Basis::Read,
        _ => Basis::Asserted,
    };
    if let (Some(given), Some(now), None, None, false) =
        (&given, &now, item.basis, &it.method, kept)
        && it.basis == Basis::Asserted
    {
        return Err(Error::new(format!(
            "its value is {}, and its selector reads {}",
            brief(given),
            brief(now)
        ))
        .with_help(
            "leave the value out, or give a method if it is a claim about what the selector picks",
        ));
    }
    match given {
        Some(value) => it.value = value,
        None if it.basis == Basis::Read && !kept => {}
        None => {
            return Err(Error::new("it has no value").with_help(
                "give one, or leave out verified_at and give a key or pattern to read it with",
            ));
        }
    }
    // What was verified earlier counts as verified against this content only if something shows that it is the same.
    let is_current = if hashed {
        sources.holds(snapshot, &it.watch)?
    } else {
        !kept || is_as_read
    };
    if is_current && it.watch.source.path().is_some() || !kept && !hashed {
        pending.read(verifier)
    } else {
        Ok(())
    }
}

pub(super) fn parse_time(text: &str) -> Result<Timestamp> {
    let day = || {
        text.parse::<jiff::civil::DateTime>()
            .ok()
            .and_then(|day| jiff::tz::Offset::UTC.to_timestamp(day).ok())
    };
    let time = text
        .parse::<Timestamp>()
        .ok()
        .or_else(day)
        .and_then(|time| Timestamp::from_second(time.as_second()).ok());
    time.ok_or_else(|| {
        Error::new(format!(
            "verified_at is \"{}\", which is not a date",
            brief(text)
        ))
        .with_help("write 2027-01-31 or 2027-01-31T09:00:00Z")
    })
}
