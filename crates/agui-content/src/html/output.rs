//! Writes a cleaned document, unless that would be slow.

use std::io::{self, Write};

use ammonia::Document;

use super::HtmlError;

/// After each `&`, and each sign from U+0080 to U+00BF, html5ever's serializer searches the rest of
/// the text for an angle bracket again.
pub const MAX_ESCAPES: usize = 10_000;

pub fn serialize(document: &Document) -> Result<String, HtmlError> {
    let mut output = Output::default();
    document.write_to(&mut output).map_err(|_| HtmlError::TooManyEscapes)?;
    Ok(String::from_utf8_lossy_owned(output.bytes))
}

#[derive(Default)]
struct Output {
    bytes: Vec<u8>,
    /// How many have been written since the last angle bracket.
    escapes: usize,
}

impl Write for Output {
    fn write(&mut self, piece: &[u8]) -> io::Result<usize> {
        match piece {
            [b'<', ..] | b"&lt;" | b"&gt;" => self.escapes = 0,
            [b'&' | 0xC2, ..] => self.escapes += 1,
            _ => {}
        }
        if self.escapes > MAX_ESCAPES {
            return Err(io::ErrorKind::QuotaExceeded.into());
        }
        self.bytes.write(piece)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
