//! A time to live, as typed.

use crate::text::brief;
use crate::{Error, Result};

/// An external fact's, unless one is given: nothing else guards it.
pub const EXTERNAL_DEFAULT: u32 = 30;
const LONGEST: u32 = 36_500;

/// In days. A month is 30 days and a year 365.
pub fn parse(typed: &str) -> Result<u32> {
    let text = typed.trim().to_ascii_lowercase();
    let (count, unit) = text.split_at(
        text.find(|c: char| !c.is_ascii_digit())
            .unwrap_or(text.len()),
    );
    let days_each = match unit.trim() {
        "" | "d" => Some(1),
        "w" => Some(7),
        "mo" => Some(30),
        "y" => Some(365),
        _ => None,
    };
    let days = count
        .parse::<u32>()
        .ok()
        .zip(days_each)
        .and_then(|(count, each)| count.checked_mul(each));
    days.filter(|days| *days <= LONGEST).ok_or_else(|| {
        Error::new(format!("\"{}\" is not a TTL", brief(typed)))
            .with_help("write 90, 90d, 12w, 6mo or 1y, up to 100y")
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_unit_is_stored_as_days() {
        for (typed, days) in [
            ("90", 90),
            ("90d", 90),
            ("12W", 84),
            ("6mo", 180),
            ("1y", 365),
            ("0", 0),
        ] {
            assert_eq!(super::parse(typed).unwrap(), days);
        }
        for typed in [
            "",
            "d",
            "6m",
            "-1",
            "1.5y",
            "101y",
            "99999999999",
            "4000000000y",
        ] {
            assert!(super::parse(typed).is_err(), "{typed}");
        }
    }
}
