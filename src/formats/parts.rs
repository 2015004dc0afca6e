//! Finds the bytes of a value: one file or a folder of parts, any of which may be compressed.

use super::decoding::decode;
use super::lines;
use crate::data::{Result, fault, memory};
use crate::host::{Bytes, Host};
use flate2::read::MultiGzDecoder;
use std::borrow::Cow;
use std::io::{self, Read};

const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];
const INFLATED_AT_ONCE: usize = 1 << 20;

/// The reading half of a `Host`.
pub trait Files {
    fn read(&self, path: &str) -> io::Result<Bytes>;
    fn list(&self, path: &str) -> Option<Vec<String>>;
    fn size(&self, path: &str) -> Option<u64>;
}

impl Files for &dyn Host {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        Host::read(*self, path)
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        Host::list(*self, path)
    }

    fn size(&self, path: &str) -> Option<u64> {
        Host::size(*self, path)
    }
}

/// The names in a folder that SystemDS wrote, in order, without its markers and checksums.
pub fn members(path: &str, files: &dyn Files) -> Option<Vec<String>> {
    let mut names = files.list(path)?;
    names.retain(|name| !name.starts_with(['.', '_']) && !name.ends_with(".mtd"));
    crate::sorting::sort(&mut names);
    Some(names)
}

pub struct Part {
    pub path: String,
    /// As stored.
    pub bytes: Bytes,
}

impl Part {
    pub fn is_compressed(&self) -> bool {
        self.bytes.starts_with(&GZIP_MAGIC)
    }

    fn inflated(&self) -> Result<Bytes> {
        if !self.is_compressed() {
            return Ok(self.bytes.clone());
        }
        let mut decoder = MultiGzDecoder::new(&self.bytes[..]);
        let mut bytes = Vec::new();
        loop {
            memory::grow(&mut bytes, INFLATED_AT_ONCE)?;
            let added = decoder.by_ref().take(INFLATED_AT_ONCE as u64).read_to_end(&mut bytes);
            if added.map_err(|error| fault!("it is a damaged .gz file: {error}"))? < INFLATED_AT_ONCE {
                bytes.shrink_to_fit();
                return Ok(Bytes::new(bytes));
            }
        }
    }
}

/// One file, or the parts into which a large one is cut.
pub fn find(path: &str, files: &dyn Files) -> Result<Vec<Part>> {
    let paths = members(path, files)
        .map_or(vec![path.to_string()], |names| names.iter().map(|name| format!("{path}/{name}")).collect());
    let load = |path: String| match files.read(&path) {
        Ok(bytes) => Ok(Part { path, bytes }),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Err(fault!("there is no such file")),
        Err(error) => Err(fault!("{error}")),
    };
    paths.into_iter().map(load).collect()
}

pub fn inflated(parts: &[Part]) -> Result<Vec<Bytes>> {
    parts.iter().map(Part::inflated).collect()
}

/// The parts as one text.
pub struct Text<'a> {
    pub text: Cow<'a, str>,
    /// The lines on which the second and later parts start.
    pub part_starts: Vec<usize>,
    /// That of the first part that is not UTF-8, if any.
    pub encoding: Option<String>,
}

pub fn joined(parts: &[Bytes]) -> Result<Text<'_>> {
    if let [only] = parts {
        let decoded = decode(only)?;
        return Ok(Text { text: decoded.text, part_starts: Vec::new(), encoding: decoded.encoding });
    }
    let mut text = String::new();
    let mut part_starts = Vec::new();
    let mut encoding = None;
    let mut line = 1;
    for part in parts {
        let decoded = decode(part)?;
        if decoded.text.is_empty() {
            continue;
        }
        if line > 1 {
            part_starts.push(line);
        }
        encoding = encoding.or(decoded.encoding);
        line += lines::each(&decoded.text).count();
        memory::grow_text(&mut text, decoded.text.len() + 1)?;
        text.push_str(&decoded.text);
        if !text.ends_with('\n') {
            text.push('\n');
        }
    }
    Ok(Text { text: text.into(), part_starts, encoding })
}
