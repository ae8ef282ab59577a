//! A file of any size, a line at a time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::text::Text;

pub const LINE_LIMIT: usize = 16 << 20;

/// A line past the limit is given as `None`. `visit` says whether to go on.
pub fn each_line(file: &Path, visit: impl FnMut(Option<&[u8]>) -> bool) -> io::Result<()> {
    // Opening a pipe would wait for ever.
    if !file.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut reader = BufReader::with_capacity(256 << 10, File::open(file)?);
    match Encoding::for_bom(reader.fill_buf()?) {
        Some((encoding, length)) if encoding == UTF_8 => reader.consume(length),
        // No agent writes UTF-16, but an editor may have saved a small file so.
        Some(_) if reader.get_ref().metadata()?.len() <= LINE_LIMIT as u64 => {
            let mut bytes = Vec::new();
            reader.read_to_end(&mut bytes)?;
            return split_lines(Text::decode(&bytes).text.as_bytes(), visit);
        }
        _ => {}
    }
    split_lines(reader, visit)
}

/// Lends lines out of the reader's buffer, copying only those that straddle two reads.
fn split_lines(
    mut reader: impl BufRead,
    mut visit: impl FnMut(Option<&[u8]>) -> bool,
) -> io::Result<()> {
    let mut straddling = Vec::new();
    loop {
        let buffer = reader.fill_buf()?;
        if buffer.is_empty() {
            return Ok(());
        }
        let mut start = 0;
        for end in memchr::memchr_iter(b'\n', buffer) {
            if !visit(Some(&buffer[start..end])) {
                return Ok(());
            }
            start = end + 1;
        }
        reader.consume(start);
        straddling.clear();
        let mut limited = reader.by_ref().take(LINE_LIMIT as u64);
        let fits = limited.read_until(b'\n', &mut straddling)? < LINE_LIMIT;
        if !visit(fits.then_some(&straddling)) {
            return Ok(());
        }
        if !fits && !straddling.ends_with(b"\n") {
            reader.skip_until(b'\n')?;
        }
    }
}
