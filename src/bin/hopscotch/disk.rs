//! The native `Host`: real files, standard output and the system's clock.

use crate::{staging, terminal};
use hopscotch::data::memory;
use hopscotch::host::{Bytes, File, Host};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

pub struct Disk {
    started: Instant,
    output_closed: AtomicBool,
}

impl Disk {
    pub fn new() -> Disk {
        Disk { started: Instant::now(), output_closed: AtomicBool::new(false) }
    }
}

impl Host for Disk {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        // A device can be endless.
        let (file, room) = (fs::File::open(path)?, memory::limit().saturating_sub(memory::held()) / 2);
        let (size, mut bytes) = (file.metadata()?.len(), Vec::new());
        if size < room {
            bytes.try_reserve_exact(size as usize)?;
            file.take(room).read_to_end(&mut bytes)?;
        }
        let needed = size.max(bytes.len() as u64);
        if needed < room { Ok(Bytes::new(bytes)) } else { Err(io::Error::other(memory::exhausted(2 * needed))) }
    }

    fn read_start(&self, path: &str) -> io::Result<Bytes> {
        let mut bytes = Vec::new();
        fs::File::open(path)?.take(1 << 16).read_to_end(&mut bytes).map(|_| Bytes::new(bytes))
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        Some(fs::read_dir(path).ok()?.flatten().map(|entry| entry.file_name().to_string_lossy().into_owned()).collect())
    }

    fn write(&self, path: &str, bytes: Bytes) -> io::Result<()> {
        replace_file(path, &bytes)
    }

    fn size(&self, path: &str) -> Option<u64> {
        Some(fs::metadata(path).ok()?.len())
    }

    fn replace(&self, path: &str, files: &[File]) -> io::Result<()> {
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
        staging::exchange(&target, |staged| {
            if files.is_empty() {
                return fs::create_dir(staged);
            }
            for (file, bytes) in files {
                let place = match file[path.len()..].trim_start_matches('/') {
                    "" => staged.to_path_buf(),
                    below => staged.join(below),
                };
                staging::create(&place, None)?.write_all(bytes)?;
            }
            Ok(())
        })
    }

    fn progress(&self, iteration: u64, total: Option<u64>) {
        terminal::note_loop(iteration, total);
    }

    fn print(&self, text: &str) {
        let failed = terminal::uninterrupted(|| io::stdout().lock().write_all(text.as_bytes()).is_err());
        self.output_closed.fetch_or(failed, Relaxed);
    }

    fn now(&self) -> u64 {
        self.started.elapsed().as_nanos() as u64
    }

    fn entropy(&self) -> u64 {
        RandomState::new().hash_one(self.started)
    }

    /// As when the output is piped to `head`.
    fn is_cancelled(&self) -> bool {
        self.output_closed.load(Relaxed)
    }
}

fn replace_file(path: &str, bytes: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.into());
    let existing = fs::metadata(&target).ok();
    match &existing {
        Some(existing) if existing.is_dir() => return Err(io::Error::other("it is a folder")),
        Some(existing) if existing.permissions().readonly() => return Err(io::ErrorKind::PermissionDenied.into()),
        // Renaming would replace a pipe or a device.
        Some(existing) if !existing.is_file() => return terminal::uninterrupted(|| fs::write(&target, bytes)),
        _ => {}
    }
    staging::put(&target, |staged| staging::create(staged, existing.map(|own| own.permissions()))?.write_all(bytes))
}
