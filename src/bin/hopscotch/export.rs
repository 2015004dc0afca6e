//! Puts an export on the disk.

use hopscotch::cluster::Export;
use std::path::Path;
use std::{fs, io};

/// The folder appears whole or not at all, and never in place of one that has files.
pub fn save(export: &Export, folder: &Path, with_data: bool) -> io::Result<()> {
    if fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some()) {
        return Err(io::Error::other("the folder is not empty"));
    }
    let parent = folder.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(parent)?;
    let staging = tempfile::tempdir_in(parent)?;
    let staged = staging.path().join("export");
    let target = |path: &str| {
        let target = staged.join(path);
        fs::create_dir_all(target.parent().unwrap_or(&staged)).map(|()| target)
    };
    export.data.iter().filter(|_| with_data).try_for_each(|path| fs::copy(path, target(path)?).map(drop))?;
    export.files.iter().try_for_each(|(path, text)| fs::write(target(path)?, text))?;
    fs::rename(staged, folder)
}
