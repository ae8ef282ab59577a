//! Exact numbers. A rational never rounds `(m - 1) / m`, so a figure is rounded once, when shown.

use std::fmt;

use num_bigint::BigInt;
use num_rational::BigRational;
use num_traits::{Pow, Signed, Zero};

/// The most digits that a number may have above or below its fraction bar. Without a bound, a
/// few facts that square each other would take all memory.
pub const MAX_DIGITS: u32 = 1_000;

/// The places shown of a number that has no finite decimal.
const PLACES: u32 = 6;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(BigRational);

/// Why arithmetic has no result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Undefined {
    DivisionByZero,
    TooLarge,
}

fn ten_to(power: u32) -> BigInt {
    Pow::pow(BigInt::from(10), power)
}

/// What the last of so many places counts.
fn unit(places: i16) -> BigRational {
    let unit = BigRational::from(ten_to(places.unsigned_abs().into()));
    if places < 0 { unit } else { unit.recip() }
}

impl Number {
    /// Reads a decimal as configs spell them: `-3`, `0.04`, `.5`, `1e-3`, `10_000`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = match unsigned.split_once(['e', 'E']) {
            Some((mantissa, exponent)) => (mantissa, exponent.parse::<i16>().ok()?),
            None => (unsigned, 0),
        };
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let is_group = |group: &str| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit());
        let is_digits = |part: &str| part.is_empty() || part.split('_').all(is_group);
        if !is_digits(whole) || !is_digits(fraction) || mantissa.ends_with('.') {
            return None;
        }
        let fraction = fraction.replace('_', "");
        let digits = whole.replace('_', "") + &fraction;
        if digits.len() + usize::from(exponent.unsigned_abs()) > MAX_DIGITS as usize {
            return None;
        }
        let digits: BigInt = digits.parse().ok()?;
        let size = BigRational::new(
            digits * ten_to(exponent.max(0).unsigned_abs().into()),
            ten_to(fraction.len() as u32 + u32::from(exponent.min(0).unsigned_abs())),
        );
        Some(Self(if text.starts_with('-') { -size } else { size }))
    }

    fn bounded(value: BigRational) -> Result<Self, Undefined> {
        // A decimal digit is a little under 10/3 bits.
        if value.numer().bits().max(value.denom().bits()) > u64::from(MAX_DIGITS) * 10 / 3 {
            return Err(Undefined::TooLarge);
        }
        Ok(Self(value))
    }

    pub fn plus(&self, other: &Self) -> Result<Self, Undefined> {
        Self::bounded(&self.0 + &other.0)
    }

    pub fn minus(&self, other: &Self) -> Result<Self, Undefined> {
        Self::bounded(&self.0 - &other.0)
    }

    pub fn times(&self, other: &Self) -> Result<Self, Undefined> {
        Self::bounded(&self.0 * &other.0)
    }

    pub fn over(&self, other: &Self) -> Result<Self, Undefined> {
        if other.0.is_zero() {
            return Err(Undefined::DivisionByZero);
        }
        Self::bounded(&self.0 / &other.0)
    }

    #[must_use]
    pub fn negated(&self) -> Self {
        Self(-&self.0)
    }

    #[must_use]
    pub fn abs(&self) -> Self {
        Self(self.0.abs())
    }

    #[must_use]
    pub fn percent(&self) -> Self {
        Self(&self.0 * ten_to(2))
    }

    /// The number, if it is a whole one that fits.
    pub fn to_i16(&self) -> Option<i16> {
        let whole = self.0.is_integer().then(|| self.0.numer())?;
        whole.try_into().ok()
    }

    /// Halves round away from zero. Negative places round to tens, hundreds and so on.
    #[must_use]
    pub fn rounded(&self, places: i16) -> Self {
        let unit = unit(places);
        Self((&self.0 / &unit).round() * unit)
    }

    /// The greatest number with so many places that is not above this one.
    #[must_use]
    pub fn rounded_down(&self, places: i16) -> Self {
        let unit = unit(places);
        Self((&self.0 / &unit).floor() * unit)
    }

    pub fn whole(number: u64) -> Self {
        Self(BigInt::from(number).into())
    }

    /// The number rounded to, and written with, exactly `places` places.
    pub fn fixed(&self, places: u32) -> String {
        let scaled = (&self.0 * ten_to(places)).round().to_integer();
        let sign = if scaled.is_negative() { "-" } else { "" };
        let places = places as usize;
        let digits = format!("{:0>width$}", scaled.magnitude(), width = places + 1);
        match digits.split_at(digits.len() - places) {
            (whole, "") => format!("{sign}{whole}"),
            (whole, fraction) => format!("{sign}{whole}.{fraction}"),
        }
    }

    /// How many places write the number in full, if any do.
    fn finite_places(&self) -> Option<u32> {
        let twos = self.0.denom().trailing_zeros()?;
        let mut rest = self.0.denom() >> twos;
        let mut fives = 0;
        while (&rest % 5u32).is_zero() {
            rest /= 5u32;
            fives += 1;
        }
        (rest == BigInt::from(1)).then_some(fives.max(twos as u32))
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.fixed(self.finite_places().unwrap_or(PLACES)))
    }
}

impl fmt::Display for Undefined {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::DivisionByZero => f.write_str("division by zero"),
            Self::TooLarge => write!(f, "the result is past the limit of {MAX_DIGITS} digits"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn number(text: &str) -> Number {
        Number::parse(text).unwrap()
    }

    #[test]
    fn numbers_are_read_as_configs_spell_them() {
        for (text, shown) in [
            ("3.10", "3.1"),
            ("-.5", "-0.5"),
            ("+007", "7"),
            ("1e-9", "0.000000001"),
            ("1.5E+3", "1500"),
            (" 10_000\n", "10000"),
            ("-0.0", "0"),
        ] {
            assert_eq!(number(text).to_string(), shown);
        }
        for text in [
            "", "-", ".", "1.", "1.2.3", "1,000", "_1", "1e", "e5", "--1", "1e9999", "NaN", "٣",
        ] {
            assert_eq!(Number::parse(text), None, "{text}");
        }
    }

    #[test]
    fn halves_round_away_from_zero() {
        assert_eq!(number("2.5").fixed(0), "3");
        assert_eq!(number("-0.125").fixed(2), "-0.13");
        assert_eq!(number("-0.04").fixed(1), "0.0");
        assert_eq!(number("1250").rounded(-2), number("1300"));
        assert_eq!(
            number("2").over(&number("3")).unwrap().to_string(),
            "0.666667"
        );
    }

    #[test]
    fn arithmetic_is_exact_and_bounded() {
        assert_eq!(number("0.1").plus(&number("0.2")), Ok(number("0.3")));
        assert_eq!(
            number("1").over(&number("0")),
            Err(Undefined::DivisionByZero)
        );
        assert_eq!(
            number("1e900").times(&number("1e900")),
            Err(Undefined::TooLarge)
        );
    }
}
