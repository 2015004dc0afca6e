//! Everything the core needs from the outside world. The core itself does no I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::sync::{Arc, Mutex};

pub type Bytes = Arc<Vec<u8>>;

/// A path, and what is to be written there.
pub type File = (String, Bytes);

/// Called from any of the pool's threads, but `print`, `write` and `replace` never from two at once.
pub trait Host: Sync {
    /// A missing file is `io::ErrorKind::NotFound`.
    fn read(&self, path: &str) -> io::Result<Bytes>;

    /// At least its first few kilobytes, for a look at a file that may be huge.
    fn read_start(&self, path: &str) -> io::Result<Bytes> {
        self.read(path)
    }

    /// The names in a folder, or `None` where `path` is not one.
    fn list(&self, path: &str) -> Option<Vec<String>>;

    /// A file's length in bytes, if that can be told without reading it.
    fn size(&self, _path: &str) -> Option<u64> {
        None
    }

    /// Replaces the whole file, or leaves it as it was.
    fn write(&self, path: &str, bytes: Bytes) -> io::Result<()>;

    /// Puts `files` in place of the whole file or folder at `path`, or leaves that as it was. Either one of them
    /// is `path` itself, or they all lie below it.
    fn replace(&self, path: &str, files: &[File]) -> io::Result<()> {
        if self.list(path).is_some() {
            return Err(io::Error::other("it is a folder, which this host cannot replace"));
        }
        files.iter().try_for_each(|(path, bytes)| self.write(path, bytes.clone()))
    }

    fn print(&self, text: &str);

    /// Nanoseconds since any fixed moment.
    fn now(&self) -> u64;

    /// Seeds a run that was given no seed.
    fn entropy(&self) -> u64;

    /// Called often, with how far the outermost loop has come. A `while` has no total.
    fn progress(&self, _iteration: u64, _total: Option<u64>) {}

    /// Polled often. Once true, the run ends as soon as it can.
    fn is_cancelled(&self) -> bool {
        false
    }
}

/// Files in memory, for a host that has no disk.
#[derive(Default)]
pub struct MemoryFiles(Mutex<BTreeMap<String, MemoryFile>>);

struct MemoryFile {
    bytes: Bytes,
    was_written: bool,
}

/// The paths inside a folder. `0` is the character after `/`.
fn inside(folder: &str) -> Range<String> {
    format!("{folder}/")..format!("{folder}0")
}

impl MemoryFiles {
    pub fn add(&mut self, path: &str, bytes: Bytes) {
        self.0.lock().unwrap().insert(normalize(path), MemoryFile { bytes, was_written: false });
    }

    pub fn read(&self, path: &str) -> io::Result<Bytes> {
        let files = self.0.lock().unwrap();
        files.get(&normalize(path)).map(|file| file.bytes.clone()).ok_or(io::ErrorKind::NotFound.into())
    }

    pub fn list(&self, path: &str) -> Option<Vec<String>> {
        let folder = normalize(path);
        let files = self.0.lock().unwrap();
        let names = files.range(inside(&folder)).filter_map(|(path, _)| path[folder.len() + 1..].split('/').next());
        Some(Vec::from_iter(names.map(str::to_string).collect::<BTreeSet<_>>())).filter(|names| !names.is_empty())
    }

    pub fn write(&self, path: &str, bytes: Bytes) -> io::Result<()> {
        if normalize(path).is_empty() || self.list(path).is_some() {
            return Err(io::Error::other("it is a folder"));
        }
        self.0.lock().unwrap().insert(normalize(path), MemoryFile { bytes, was_written: true });
        Ok(())
    }

    pub fn replace(&self, path: &str, new_files: &[File]) -> io::Result<()> {
        let path = normalize(path);
        let mut files = self.0.lock().unwrap();
        let old_paths: Vec<String> = files.range(inside(&path)).map(|(path, _)| path.clone()).collect();
        for old_path in old_paths.iter().chain([&path]) {
            files.remove(old_path);
        }
        for (path, bytes) in new_files {
            files.insert(normalize(path), MemoryFile { bytes: bytes.clone(), was_written: true });
        }
        Ok(())
    }

    pub fn written(&self) -> BTreeMap<String, Bytes> {
        let files = self.0.lock().unwrap();
        files
            .iter()
            .filter(|(_, file)| file.was_written)
            .map(|(path, file)| (path.clone(), file.bytes.clone()))
            .collect()
    }
}

/// The path that a script means: a `file:` address is one too, and a folder needs no slash at its end.
pub fn local_path(text: &str) -> &str {
    let path =
        ["file://localhost", "file://", "file:"].iter().find_map(|scheme| text.strip_prefix(scheme)).unwrap_or(text);
    match path.trim_end_matches('/') {
        "" => path,
        trimmed => trimmed,
    }
}

/// The spelling under which a path is compared: `./a//b/../c` is `a/c`.
pub fn normalize(path: &str) -> String {
    let path = local_path(path);
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}
