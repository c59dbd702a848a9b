//! A text file as whole lines: one at a time for its head, then in chunks that are parsed in parallel.

use std::io::Read;
use std::mem;

use ctd_core::Monitor;
use memchr::{memchr2, memrchr2};
use rayon::prelude::*;

use super::{Comment, Dialect, Rows};
use crate::source::{Stream, decoded};
use crate::{Fault, Result};

/// A chunk and what is parsed from it stay in a core's own cache.
const CHUNK_BYTES: usize = 1 << 18;
/// Chunks in flight for each thread: enough that few threads idle at the end of a wave.
const CHUNKS_PER_THREAD: usize = 8;
/// Room for a METIS row of twenty million neighbours.
const MAX_LINE_BYTES: usize = 1 << 28;

/// What was made of a chunk and its number of lines, or else the line that stopped it.
type Parsed<T> = (Result<T, Fault>, u64);

pub(crate) struct TextFile {
    reader: Stream,
    buffer: Vec<u8>,
    /// `buffer[start..whole]` holds the whole lines that are not yet taken.
    start: usize,
    whole: usize,
    ended: bool,
    /// The number of lines taken.
    pub line: u64,
}

impl TextFile {
    /// The text is UTF-8, or UTF-16 behind a byte-order mark.
    pub fn new(stream: Stream) -> Self {
        Self {
            reader: Box::new(decoded(stream)),
            buffer: Vec::new(),
            start: 0,
            whole: 0,
            ended: false,
            line: 0,
        }
    }

    /// About a chunk of the next lines, each with its line end; empty at the end of the file.
    fn peek(&mut self) -> Result<&[u8]> {
        self.peek_at_least(CHUNK_BYTES / 2)
    }

    /// The same, with room for `bytes` bytes of them.
    pub fn peek_at_least(&mut self, bytes: usize) -> Result<&[u8]> {
        self.buffer.drain(..self.start);
        self.whole -= mem::take(&mut self.start);
        while !self.ended && (self.whole == 0 || self.buffer.len() < bytes) {
            let searched = self.buffer.len().saturating_sub(1);
            Fault::limit("bytes in a line", searched as u64, MAX_LINE_BYTES)
                .map_err(|f| f.on_line(self.line + 1))?;
            self.buffer.reserve(CHUNK_BYTES);
            self.ended = self.reader.by_ref().take(CHUNK_BYTES as u64).read_to_end(&mut self.buffer)? == 0;
            if self.ended && self.buffer.last().is_some_and(|&last| last != b'\n') {
                self.buffer.push(b'\n');
            }
            // A final carriage return may be half of a line end.
            let fresh = &self.buffer[searched..];
            if let Some(end) = memrchr2(b'\n', b'\r', fresh.strip_suffix(b"\r").unwrap_or(fresh)) {
                self.whole = searched + end + 1;
            }
        }
        Ok(&self.buffer[..self.whole])
    }

    /// Whether the last peek reached the end of the file.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// Takes the next line, trimmed, if there is one and it is `wanted`.
    pub fn line_if(&mut self, wanted: impl FnOnce(&str) -> bool) -> Result<Option<String>> {
        if self.start == self.whole {
            self.peek()?;
        }
        let rest = &self.buffer[self.start..self.whole];
        let Some(end) = memchr2(b'\n', b'\r', rest) else { return Ok(None) };
        let line = String::from_utf8_lossy(&rest[..end]);
        if !wanted(line.trim()) {
            return Ok(None);
        }
        self.start += end + 1 + usize::from(rest[end..].starts_with(b"\r\n"));
        self.line += 1;
        Ok(Some(line.trim().into()))
    }

    /// Skips empty lines and comments, and returns the first of the comments and the last.
    pub fn skip_comments(&mut self, is_comment: impl Fn(&str) -> bool) -> Result<Vec<Comment>> {
        const KEPT: usize = 100;
        let mut comments = Vec::new();
        while let Some(text) = self.line_if(|line| line.is_empty() || is_comment(line))? {
            if !text.is_empty() {
                comments.truncate(KEPT - 1);
                comments.push(Comment { line: self.line, text });
            }
        }
        Ok(comments)
    }

    /// Skips the lines before `line`.
    pub fn skip_to(&mut self, line: u64) -> Result<()> {
        while self.line + 1 < line && self.line_if(|_| true)?.is_some() {}
        Ok(())
    }

    /// Parses the rest in parallel, and hands over each chunk's result in order, with the number of lines before it.
    pub fn parse_all<T: Send>(
        &mut self,
        dialect: Dialect,
        monitor: &Monitor,
        parse: impl Fn(&mut Rows<'_>) -> Result<T, Fault> + Sync,
        mut consume: impl FnMut(T, u64) -> Result<()> + Send,
    ) -> Result<()> {
        let count = CHUNKS_PER_THREAD * rayon::current_num_threads();
        let (mut current, mut next, mut parsed) = (Vec::new(), Vec::new(), Vec::new());
        let mut line = self.line;
        self.take_chunks(count, &mut current)?;
        while !(current.is_empty() && parsed.is_empty()) {
            monitor.check()?;
            let (read, fresh) = rayon::join(
                || deliver(parsed, &mut line, &mut consume).map(|()| self.take_chunks(count, &mut next)),
                || parse_chunks(&mut current, dialect, &parse),
            );
            parsed = fresh;
            if let Err(error) = read? {
                // Faults come in the order of the file, and a line that is too long is the one after all that parsed.
                parsed.extend(parse_chunks(&mut next, dialect, &parse));
                deliver(parsed, &mut line, &mut consume)?;
                return Err(if error.place.is_some() { error.fault.on_line(line + 1) } else { error });
            }
            mem::swap(&mut current, &mut next);
        }
        Ok(())
    }

    /// As [`parse_all`](Self::parse_all) for up to `count` chunks. Returns whether there were any.
    pub fn parse_some<T: Send>(
        &mut self,
        count: usize,
        dialect: Dialect,
        parse: impl Fn(&mut Rows<'_>) -> Result<T, Fault> + Sync,
        mut consume: impl FnMut(T, u64) -> Result<()>,
    ) -> Result<bool> {
        let mut chunks = Vec::new();
        let read = self.take_chunks(count, &mut chunks);
        deliver(parse_chunks(&mut chunks, dialect, &parse), &mut self.line, &mut consume)?;
        read.map_err(|error| if error.place.is_some() { error.fault.on_line(self.line + 1) } else { error })?;
        Ok(!chunks.is_empty())
    }

    /// Replaces `chunks` by the next ones, reusing their storage.
    fn take_chunks(&mut self, count: usize, chunks: &mut Vec<Vec<u8>>) -> Result<()> {
        let mut spares = mem::take(chunks);
        while chunks.len() < count && !self.peek()?.is_empty() {
            let mut rest = spares.pop().unwrap_or_default();
            rest.clear();
            rest.extend(self.buffer.drain(mem::take(&mut self.whole)..));
            chunks.push(mem::replace(&mut self.buffer, rest));
        }
        Ok(())
    }
}

fn parse_chunks<T: Send>(
    chunks: &mut [Vec<u8>],
    dialect: Dialect,
    parse: &(impl Fn(&mut Rows<'_>) -> Result<T, Fault> + Sync),
) -> Vec<Parsed<T>> {
    let parse_one = |chunk: &mut Vec<u8>| {
        let mut rows = Rows::new(chunk, dialect);
        (parse(&mut rows), rows.line)
    };
    chunks.par_iter_mut().with_max_len(1).map(parse_one).collect()
}

fn deliver<T>(
    parsed: Vec<Parsed<T>>,
    line: &mut u64,
    consume: &mut impl FnMut(T, u64) -> Result<()>,
) -> Result<()> {
    for (result, lines) in parsed {
        consume(result.map_err(|fault| fault.on_line(*line + lines))?, *line)?;
        *line += lines;
    }
    Ok(())
}
