//! Source files, and places in them.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A range of bytes in a source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn new(file: FileId, start: usize, end: usize) -> Span {
        Span { file, start: start as u32, end: end as u32 }
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn start_only(self) -> Span {
        Span { end: self.start, ..self }
    }

    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    pub column: u32,
}

#[derive(Debug)]
pub struct SourceFile {
    pub name: String,
    pub text: String,
    /// Embedded library code, as opposed to a file of the user's.
    pub in_library: bool,
    line_starts: Vec<u32>,
}

impl SourceFile {
    pub fn new(name: String, text: String, in_library: bool) -> SourceFile {
        // Every later stage then knows one line ending.
        let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text };
        let breaks = memchr::memchr_iter(b'\n', text.as_bytes()).map(|offset| offset as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        SourceFile { name, text, in_library, line_starts }
    }

    /// A position past the end of its line, or of the file, counts as that end.
    pub fn offset(&self, position: Position) -> usize {
        let Some(&start) = self.line_starts.get(position.line.saturating_sub(1) as usize) else {
            return self.text.len();
        };
        let line = self.text[start as usize..].split('\n').next().unwrap_or_default();
        let within = line.char_indices().nth(position.column.saturating_sub(1) as usize);
        start as usize + within.map_or(line.len(), |(offset, _)| offset)
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        let before = &self.text[self.line_starts[line - 1] as usize..offset as usize];
        Position { line: line as u32, column: before.chars().count() as u32 + 1 }
    }
}
