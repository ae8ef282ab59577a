//! What a measurement saw.

use jiff::civil::Date;
use serde::Serialize;

/// How much was read, and how much could not be.
#[derive(Debug, Default, Clone, Copy, PartialEq, Eq, Serialize)]
pub struct Coverage {
    pub files: u64,
    pub calls: u64,
    /// Calls that the user, a permission rule or a hook refused. They are not among `calls`.
    pub refused_calls: u64,
    /// The days of the first and the last call.
    pub period: Option<[Date; 2]>,
    pub unreadable_files: u64,
    pub unreadable_lines: u64,
}

impl Coverage {
    pub(super) fn count_call(&mut self, day: Date) {
        self.calls += 1;
        self.widen([day, day]);
    }

    fn widen(&mut self, [from, to]: [Date; 2]) {
        let [first, last] = self.period.unwrap_or([from, to]);
        self.period = Some([first.min(from), last.max(to)]);
    }
}

impl std::ops::AddAssign for Coverage {
    fn add_assign(&mut self, other: Self) {
        self.files += other.files;
        self.calls += other.calls;
        self.refused_calls += other.refused_calls;
        other
            .period
            .into_iter()
            .for_each(|period| self.widen(period));
        self.unreadable_files += other.unreadable_files;
        self.unreadable_lines += other.unreadable_lines;
    }
}
