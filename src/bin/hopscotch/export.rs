//! Puts an export on the disk.

use crate::staging;
use hopscotch::cluster::Export;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

/// The folder appears whole or not at all, and never in place of one that has files.
pub fn save(export: &Export, folder: &Path, with_data: bool) -> io::Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(io::Error::other("the folder is not empty"));
    }
    staging::put(folder, |staged| {
        for path in export.data.iter().filter(|_| with_data) {
            let mut source = File::open(path)?;
            let mut copy = staging::create(&staged.join(path), Some(source.metadata()?.permissions()))?;
            io::copy(&mut source, &mut copy)?;
        }
        for (path, bytes) in export.clean_copies.iter().filter(|_| with_data) {
            staging::create(&staged.join(path), None)?.write_all(bytes)?;
        }
        export
            .files
            .iter()
            .try_for_each(|(path, text)| staging::create(&staged.join(path), None)?.write_all(text.as_bytes()))
    })
}
