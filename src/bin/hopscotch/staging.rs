//! Makes a file or a folder beside its place and then renames it, so that no reader and no crash sees half of it.

use crate::terminal::{remove_on_interrupt, uninterrupted};
use std::fs::{self, File, Permissions};
use std::io;
use std::path::Path;

/// `fill` is given the path at which to make it, with `create`.
pub fn put(target: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    stage(target, fill, |staged| fs::rename(staged, target))
}

/// `put`, in place of anything at all. What was there is deleted only once the new one has taken its place.
pub fn exchange(target: &Path, fill: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    stage(target, fill, |staged| {
        let old = staged.with_file_name("old");
        match fs::rename(target, &old) {
            Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
            _ => fs::rename(staged, target).inspect_err(|_| _ = fs::rename(&old, target)),
        }
    })
}

fn stage(
    target: &Path,
    fill: impl FnOnce(&Path) -> io::Result<()>,
    finish: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    let parent = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(parent)?;
    let folder = remove_on_interrupt(|| tempfile::tempdir_in(parent))?;
    let staged = folder.path().join("new");
    let filled = fill(&staged);
    uninterrupted(|| {
        let result = filled.and_then(|()| finish(&staged));
        drop(folder);
        result
    })
}

/// With its folders. Nothing new appears once an interruption has begun to clear up.
pub fn create(path: &Path, permissions: Option<Permissions>) -> io::Result<File> {
    let file = uninterrupted(|| path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(path)))?;
    permissions.map_or(Ok(()), |permissions| file.set_permissions(permissions))?;
    Ok(file)
}
