//! Cuts a byte stream into the `data` of its server-sent events.

use std::mem;

use crate::failure::Failure;

/// The most bytes in one event, or in a response that is not a stream.
pub(crate) const MOST_BYTES: usize = 16 << 20;

/// Takes bytes in pieces of any size, and looks at each once. An event that the stream ends in the
/// middle of is never given out.
#[derive(Default)]
pub(crate) struct Decoder {
    line: Vec<u8>,
    data: Vec<u8>,
    /// The last piece ended in CR, so an LF at the start of the next ends no line.
    after_cr: bool,
}

impl Decoder {
    pub fn feed(
        &mut self,
        mut bytes: &[u8],
        mut on_data: impl FnMut(&str) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        while let Some(first) = bytes.first() {
            if mem::take(&mut self.after_cr) && *first == b'\n' {
                bytes = &bytes[1..];
                continue;
            }
            let end = bytes.iter().position(|byte| matches!(byte, b'\r' | b'\n'));
            self.line.extend(&bytes[..end.unwrap_or(bytes.len())]);
            if self.line.len() + self.data.len() > MOST_BYTES {
                return Err(Failure::too_large());
            }
            let Some(end) = end else { break };
            (self.after_cr, bytes) = (bytes[end] == b'\r', &bytes[end + 1..]);
            self.end_line(&mut on_data)?;
        }
        Ok(())
    }

    fn end_line(
        &mut self,
        on_data: &mut impl FnMut(&str) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let line = without_bom(&self.line);
        if let Some(value) = line.strip_prefix(b"data:") {
            self.data.extend(value);
            self.data.push(b'\n');
        } else if line.is_empty() {
            let data = str::from_utf8(self.data.trim_ascii()).map_err(Failure::malformed)?;
            if !data.is_empty() {
                on_data(data)?;
            }
            self.data.clear();
        }
        self.line.clear();
        Ok(())
    }
}

pub(crate) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.trim_prefix("\u{feff}".as_bytes())
}
