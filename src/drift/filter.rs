//! A Bloom filter of a text's words, so that a search opens only the files that may match.

#[derive(Debug)]
pub struct WordFilter(Vec<u64>);

/// The hashes of a query's words, computed once for all the files that are asked.
pub struct Query(Vec<u64>);

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Calls `each` with the hash of every word, whatever its letter case. Underscores do not count,
/// since markup puts them around words.
fn hash_words(text: &str, mut each: impl FnMut(u64)) {
    let mut hash = 0u64;
    for byte in text.bytes() {
        if byte.is_ascii_alphanumeric() {
            hash = (hash ^ u64::from(byte | 0x20)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        } else if hash != 0 && byte != b'_' {
            each(std::mem::take(&mut hash));
        }
    }
    if hash != 0 {
        each(hash);
    }
}

impl Query {
    pub fn new(text: &str) -> Self {
        let mut hashes = Vec::new();
        hash_words(text, |hash| hashes.push(hash));
        Self(hashes)
    }
}

impl WordFilter {
    pub fn of(text: &str) -> Self {
        let mut filter = Self(vec![0; (text.len() / 64).next_power_of_two().max(16)]);
        hash_words(text, |hash| {
            let (slot, bits) = filter.place(hash);
            filter.0[slot] |= bits;
        });
        filter
    }

    /// False if the text is sure to lack one of the query's words.
    pub fn may_have(&self, query: &Query) -> bool {
        query.0.iter().all(|hash| {
            let (slot, bits) = self.place(*hash);
            self.0[slot] & bits == bits
        })
    }

    /// The high bits of a product are the well-mixed ones.
    fn place(&self, hash: u64) -> (usize, u64) {
        let bits = [58, 52, 46]
            .iter()
            .fold(0, |bits, shift| bits | 1 << (hash >> shift & 63));
        ((hash >> 26) as usize & (self.0.len() - 1), bits)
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
}
