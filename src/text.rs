//! Bytes to text and back, and users' text made safe to show.

use std::borrow::Cow;
use std::ops::Range;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use crate::Str;

/// The size of the largest file that is parsed.
pub const FILE_LIMIT: usize = 64 << 20;

/// A file's text without its byte order mark. Offsets everywhere refer to this text.
#[derive(Debug)]
pub struct Text<'a> {
    pub text: Cow<'a, str>,
    encoding: &'static Encoding,
    bom: bool,
    lossy: bool,
}

impl<'a> Text<'a> {
    pub fn decode(bytes: &'a [u8]) -> Self {
        let (text, encoding, lossy) = UTF_8.decode(bytes);
        Self {
            text,
            encoding,
            bom: Encoding::for_bom(bytes).is_some(),
            lossy,
        }
    }

    /// Whether some bytes were no text, and were replaced.
    pub fn is_lossy(&self) -> bool {
        self.lossy
    }

    /// `edited` in this file's own encoding, or `None` where decoding lost bytes that writing
    /// back would destroy.
    pub fn encode(&self, edited: &str) -> Option<Vec<u8>> {
        if self.lossy {
            return None;
        }
        let whole = [if self.bom { "\u{feff}" } else { "" }, edited].concat();
        // encoding_rs follows the web and has no UTF-16 encoder.
        Some(if self.encoding == UTF_16LE {
            whole.encode_utf16().flat_map(u16::to_le_bytes).collect()
        } else if self.encoding == UTF_16BE {
            whole.encode_utf16().flat_map(u16::to_be_bytes).collect()
        } else {
            whole.into_bytes()
        })
    }
}

/// Whether `bytes` only stand for content that Git LFS keeps elsewhere.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.starts_with(b"version https://git-lfs.github.com/spec/")
}

/// The line, from 1, that holds the byte at `offset`.
pub fn line_of(text: &str, offset: usize) -> u32 {
    let before = &text.as_bytes()[..offset.min(text.len())];
    memchr::memchr_iter(b'\n', before).count() as u32 + 1
}

/// The whole lines that `span` touches, without the last line end.
pub fn lines_around(text: &str, span: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let (from, to) = (span.start.min(bytes.len()), span.end.min(bytes.len()));
    let start = memchr::memrchr(b'\n', &bytes[..from]).map_or(0, |at| at + 1);
    let end = memchr::memchr(b'\n', &bytes[to..]).map_or(bytes.len(), |at| to + at);
    start..if end > to && bytes[end - 1] == b'\r' {
        end - 1
    } else {
        end
    }
}

/// Where `part`, which was sliced from `text`, lies in it.
pub fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

/// Whether a terminal would act on `c`, or reorder the text around it, instead of showing it.
pub fn is_hidden(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` on one line, with its control characters spelled out.
pub fn visible(text: &str) -> Cow<'_, str> {
    if !text.contains(is_hidden) {
        return Cow::Borrowed(text);
    }
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if is_hidden(c) {
            shown.extend(c.escape_default());
        } else {
            shown.push(c);
        }
    }
    Cow::Owned(shown)
}

/// `text` cut to a length that fits in a message.
pub fn brief(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(120) {
        Some((at, _)) => Cow::Owned(format!("{}…", visible(&text[..at]))),
        None => visible(text),
    }
}

/// A value as a message names it: one of several lines by their number.
pub fn figure(value: &str) -> String {
    match value.lines().count() {
        count @ 2.. => counted(count, "line"),
        _ => brief(value).into_owned(),
    }
}

/// `word` as one argument of a suggested shell command.
pub fn quoted(word: &str) -> Cow<'_, str> {
    let plain = |c: char| c.is_alphanumeric() || "._-/@:+,".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        Cow::Borrowed(word)
    } else {
        Cow::Owned(format!("'{}'", word.replace('\'', r"'\''")))
    }
}

/// The candidate that `typed` is most likely a slip for. Case and punctuation are no difference.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let fold = |name: &str| -> Str {
        let letters = name.chars().filter(|c| c.is_alphanumeric());
        letters.take(200).flat_map(char::to_lowercase).collect()
    };
    let typed = fold(typed);
    let length = typed.chars().count();
    let near = candidates.into_iter().filter_map(|candidate| {
        let folded = fold(candidate);
        let other = folded.chars().count();
        // One slip in a short name, and two from five letters on.
        let allowed = if length.max(other) < 5 { 1 } else { 2 };
        // The lengths rule out most candidates cheaply.
        let slips =
            (length.abs_diff(other) <= allowed).then(|| strsim::osa_distance(&typed, &folded))?;
        (slips <= allowed && slips < length).then_some((slips, candidate))
    });
    near.min().map(|(_, candidate)| candidate)
}

/// "1 fact", "2 facts".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_is_written_back_in_its_own_encoding() {
        let little: Vec<u8> = "\u{feff}é 1\r\n"
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        let big: Vec<u8> = "\u{feff}é 1\r\n"
            .encode_utf16()
            .flat_map(u16::to_be_bytes)
            .collect();
        for bytes in [little, big, "\u{feff}é 1\r\n".into(), "é 1\r\n".into()] {
            let file = Text::decode(&bytes);
            assert_eq!(file.text, "é 1\r\n");
            assert_eq!(file.encode(&file.text), Some(bytes.clone()));
        }
        assert_eq!(Text::decode(b"caf\xe9").encode("x"), None);
    }

    #[test]
    fn only_a_likely_slip_gets_a_suggestion() {
        let near = |typed| nearest(typed, ["max_retries", "rate", "rows", "x"]);
        assert_eq!(near("maxRetrys"), Some("max_retries"));
        assert_eq!(near("RAET"), Some("rate"));
        assert_eq!([near("port"), near("y"), near("")], [None; 3]);
    }

    #[test]
    fn users_text_stays_text() {
        assert_eq!(visible("a\x1b[2J\n\u{202e}"), r"a\u{1b}[2J\n\u{202e}");
        assert_eq!(quoted("docs/año.md"), "docs/año.md");
        assert_eq!(quoted("it's $(x)"), r"'it'\''s $(x)'");
    }
}
