//! The words of a text, so that a search opens only the files that may match.

use foldhash::HashSet;

pub type WordHash = u32;

#[derive(Debug)]
pub struct WordFilter(HashSet<WordHash>);

/// The hashes of a query's words, computed once for all the files that are asked.
pub struct Query(Vec<WordHash>);

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Calls `each` with the hash of every run of bytes that `is_part` accepts, whatever its letter
/// case. Underscores do not count, since markup puts them around words.
fn hash_runs(text: &str, is_part: impl Fn(&u8) -> bool, mut each: impl FnMut(WordHash)) {
    let mut hash = 0u64;
    for byte in text.bytes().chain([b' ']) {
        if is_part(&byte) {
            hash = (hash ^ u64::from(byte | 0x20)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        } else if hash != 0 && byte != b'_' {
            // The high bits of a product are the well-mixed ones.
            each((std::mem::take(&mut hash) >> 32) as WordHash);
        }
    }
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut hashes = Vec::new();
        hash_runs(text, u8::is_ascii_alphanumeric, |hash| hashes.push(hash));
        Self(hashes)
    }

    /// For a number, which may have letters beside it, as in `30s` and `v2`.
    pub fn of_digits(number: &str) -> Self {
        let mut hashes = Vec::new();
        hash_runs(number, u8::is_ascii_digit, |hash| hashes.push(hash));
        Self(hashes)
    }

    pub fn hashes(&self) -> &[WordHash] {
        &self.0
    }
}

impl WordFilter {
    pub fn of(text: &str) -> Self {
        let mut hashes =
            HashSet::with_capacity_and_hasher(text.len() / 64 + 32, Default::default());
        hash_runs(text, u8::is_ascii_alphanumeric, |hash| {
            hashes.extend([hash])
        });
        hash_runs(text, u8::is_ascii_digit, |hash| hashes.extend([hash]));
        Self(hashes)
    }

    /// False if the text is sure to lack one of the query's words.
    pub fn may_have(&self, query: &Query) -> bool {
        query.0.iter().all(|hash| self.0.contains(hash))
    }

    pub fn hashes(&self) -> impl Iterator<Item = WordHash> {
        self.0.iter().copied()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_found_whole_and_in_any_case() {
        let filter = WordFilter::of("Pass --sort-files, or set MAX_SIZE");
        for (query, found) in [
            ("sort-files", true),
            ("max_size", true),
            ("size", false),
            ("sort keys", false),
        ] {
            assert_eq!(filter.may_have(&Query::new(query)), found, "{query}");
        }
    }

    #[test]
    fn a_number_is_found_beside_its_unit() {
        let filter = WordFilter::of("It waits 1,500ms in v2.10, or 30_000.");
        for (number, found) in [
            ("1,500", true),
            ("2.10", true),
            ("30_000", true),
            ("50", false),
        ] {
            assert_eq!(
                filter.may_have(&Query::of_digits(number)),
                found,
                "{number}"
            );
        }
    }
}
