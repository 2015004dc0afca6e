//! Everything the core needs from the outside world. The core itself does no I/O.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::sync::{Arc, Mutex};

pub type Bytes = Arc<Vec<u8>>;

/// Called from any of the pool's threads, but `print` and `write` never from two at once.
pub trait Host: Sync {
    /// A missing file is `io::ErrorKind::NotFound`.
    fn read(&self, path: &str) -> io::Result<Bytes>;

    /// At least its first few kilobytes, for a look at a file that may be huge.
    fn read_start(&self, path: &str) -> io::Result<Bytes> {
        self.read(path)
    }

    /// The names in a folder, or `None` where `path` is not one.
    fn list(&self, path: &str) -> Option<Vec<String>>;

    /// Replaces the whole file, or leaves it as it was.
    fn write(&self, path: &str, bytes: Bytes) -> io::Result<()>;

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
pub struct MemoryFiles {
    given: BTreeMap<String, Bytes>,
    written: Mutex<BTreeMap<String, Bytes>>,
}

impl MemoryFiles {
    pub fn add(&mut self, path: &str, bytes: Bytes) {
        self.given.insert(normalize(path), bytes);
    }

    pub fn read(&self, path: &str) -> io::Result<Bytes> {
        let (path, written) = (normalize(path), self.written.lock().unwrap());
        written.get(&path).or(self.given.get(&path)).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    pub fn list(&self, path: &str) -> Option<Vec<String>> {
        let (folder, written) = (normalize(path) + "/", self.written.lock().unwrap());
        let inside =
            self.given.keys().chain(written.keys()).filter_map(|path| path.strip_prefix(&folder)?.split('/').next());
        Some(Vec::from_iter(inside.map(str::to_string).collect::<BTreeSet<_>>())).filter(|names| !names.is_empty())
    }

    pub fn write(&self, path: &str, bytes: Bytes) -> io::Result<()> {
        if normalize(path).is_empty() || self.list(path).is_some() {
            return Err(io::Error::other("it is a folder"));
        }
        self.written.lock().unwrap().insert(normalize(path), bytes);
        Ok(())
    }

    pub fn written(&self) -> BTreeMap<String, Bytes> {
        self.written.lock().unwrap().clone()
    }
}

/// The spelling under which a path is compared: `./a//b/../c` is `a/c`.
pub fn normalize(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split('/').filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop_if(|last| *last != "..").is_none() {
            parts.push(part);
        }
    }
    format!("{}{}", if path.starts_with('/') { "/" } else { "" }, parts.join("/"))
}
