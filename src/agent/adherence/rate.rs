//! A count of occasions, and what may be concluded from it.

use serde::Serialize;

/// Fewer occasions than this are an anecdote.
pub const MINIMUM_SAMPLE: u64 = 10;

#[derive(Debug, Default, Clone, Copy, PartialEq, Eq)]
pub(super) struct Count {
    pub occasions: u64,
    pub followed: u64,
}

/// Percentages are rounded to two decimals, and are `None` where there is no data.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Rate {
    pub occasions: u64,
    pub followed: u64,
    pub rate: Option<f64>,
    /// Wilson's 95% score interval, which stays honest at small counts and near 0% or 100%.
    pub interval: Option<[f64; 2]>,
    pub anecdote: bool,
}

impl Count {
    /// A response that was never seen is no data in a small sample, where it may just be mistagged.
    pub fn rate(self, response_seen: bool) -> Rate {
        const Z: f64 = 1.959_964;
        let known = response_seen && self.occasions > 0 || self.occasions >= MINIMUM_SAMPLE;
        let n = self.occasions as f64;
        let p = self.followed as f64 / n;
        let centre = p + Z * Z / (2.0 * n);
        let margin = Z * (p * (1.0 - p) / n + Z * Z / (4.0 * n * n)).sqrt();
        let bound = |edge: f64| rounded(100.0 * edge.abs() / (1.0 + Z * Z / n));
        Rate {
            occasions: self.occasions,
            followed: self.followed,
            rate: known.then(|| rounded(100.0 * p)),
            interval: known.then(|| [bound(centre - margin), bound(centre + margin)]),
            anecdote: known && self.occasions < MINIMUM_SAMPLE,
        }
    }
}

impl std::ops::AddAssign for Count {
    fn add_assign(&mut self, other: Self) {
        self.occasions += other.occasions;
        self.followed += other.followed;
    }
}

impl Rate {
    /// Decided on the counts, so that rounding cannot lift a rate over `min`.
    pub fn is_under(&self, min: f64) -> bool {
        self.rate.is_some() && 100.0 * self.followed as f64 / (self.occasions as f64) < min
    }
}

pub(super) fn rounded(percentage: f64) -> f64 {
    (percentage * 100.0).round() / 100.0
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rate(followed: u64, occasions: u64) -> Rate {
        Count {
            occasions,
            followed,
        }
        .rate(true)
    }

    #[test]
    fn intervals_are_wilsons() {
        assert_eq!(rate(81, 263).interval, Some([25.53, 36.62]));
        assert_eq!(rate(0, 20).interval, Some([0.0, 16.11]));
        assert_eq!(rate(29, 29).interval, Some([88.3, 100.0]));
        assert_eq!(rate(103, 132).rate, Some(78.03));
        assert_eq!(rate(0, 0).rate, None);
    }

    #[test]
    fn thresholds_are_exact() {
        assert!(rate(9, 9).anecdote && !rate(10, 10).anecdote);
        assert!(!rate(4, 5).is_under(80.0) && rate(79_999, 100_000).is_under(80.0));
    }
}
