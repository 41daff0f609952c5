//! The lines of a file that hold something, in bounded memory.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, Read},
    path::Path,
};

use serde::de::IgnoredAny;

use super::Purpose;

const MIB: u64 = 1 << 20;
/// A recording's frame may hold all of a stream, with its text escaped.
const LONGEST_LINE: u64 = 128 * MIB;
/// What is played is held in memory.
const LARGEST_PLAYED: u64 = 512 * MIB;

pub struct Lines {
    /// The current line, with no BOM and no space around it.
    pub line: Vec<u8>,
    /// Its number, from 1.
    pub number: usize,
    reader: BufReader<Box<dyn Read>>,
    is_too_long: bool,
    /// Whether the file is a saved response of `watch`.
    is_event_stream: Option<bool>,
    bytes_left: u64,
}

impl Lines {
    pub fn open(path: &Path, purpose: Purpose) -> io::Result<Self> {
        let file: Box<dyn Read> =
            if path == "-" { Box::new(io::stdin()) } else { Box::new(File::open(path)?) };
        Ok(Self {
            line: Vec::new(),
            number: 0,
            reader: BufReader::with_capacity(1 << 16, file),
            is_too_long: false,
            is_event_stream: None,
            bytes_left: if purpose == Purpose::Play { LARGEST_PLAYED } else { u64::MAX },
        })
    }

    /// Goes to the next line, and gives whether there is one.
    pub fn advance(&mut self) -> io::Result<bool> {
        loop {
            self.line.clear();
            let length = (&mut self.reader).take(LONGEST_LINE).read_until(b'\n', &mut self.line)?;
            if length == 0 {
                return Ok(false);
            }
            self.number += 1;
            self.bytes_left = self.bytes_left.checked_sub(length as u64).ok_or_else(|| {
                let limit = LARGEST_PLAYED / MIB;
                io::Error::other(format!("it is over the limit of {limit} MiB; play its start"))
            })?;
            self.is_too_long = length as u64 == LONGEST_LINE && !self.line.ends_with(b"\n");
            if self.is_too_long {
                self.reader.skip_until(b'\n')?;
            }
            self.trim();
            if !self.line.is_empty() {
                return Ok(true);
            }
        }
    }

    pub fn text(&self) -> Result<&str, String> {
        if self.is_too_long {
            let limit = LONGEST_LINE / MIB;
            return Err(format!("over the limit of {limit} MiB; put each frame on its own line"));
        }
        str::from_utf8(&self.line).map_err(|error| format!("not UTF-8 ({error}); save it as UTF-8"))
    }

    /// Whether the line is the start of a JSON object.
    pub fn is_unfinished(&self) -> bool {
        // A number that stops at its sign or its point counts as a wrong one.
        let is_at_end = |error: serde_json::Error| {
            error.is_eof() || error.column() >= self.line.len() && !self.line.ends_with(b"}")
        };
        !self.is_too_long
            && self.line.starts_with(b"{")
            && serde_json::from_slice::<IgnoredAny>(&self.line).is_err_and(is_at_end)
    }

    fn trim(&mut self) {
        self.line.truncate(self.line.trim_ascii_end().len());
        let line = &self.line[..];
        let mut rest = line.trim_prefix("\u{feff}".as_bytes()).trim_ascii_start();
        if !rest.is_empty() && *self.is_event_stream.get_or_insert(rest.starts_with(b"data:")) {
            let is_other_field = ["id:", "event:", "retry:", ":"].map(str::as_bytes);
            rest = match rest.strip_prefix(b"data:") {
                Some(data) => data.trim_ascii_start(),
                None if is_other_field.iter().any(|name| rest.starts_with(name)) => &[],
                None => rest,
            };
        }
        self.line.drain(..line.len() - rest.len());
    }
}
