//! Puts a written value in place of whatever value was there before, and of nothing else.

use crate::data::{Result, fault};
use crate::host::{Bytes, File, Host};

pub struct Written {
    pub(super) path: String,
    /// One file at `path`, or the files of a list below it.
    pub(super) data: Vec<File>,
    pub(super) metadata: Bytes,
}

impl Written {
    pub fn store(self, host: &dyn Host) -> Result<()> {
        let Written { path, data, metadata } = self;
        let earlier_folder = host.list(&path);
        if earlier_folder.as_ref().is_some_and(|names| !holds_one_value(&path, names, host)) {
            let fault = fault!("cannot write {path}: it is a folder, and holds more than the parts of one value");
            return Err(fault.hint("name a file in it, or remove the folder first"));
        }
        let stored = match &data[..] {
            [(file, bytes)] if *file == path && earlier_folder.is_none() => host.write(file, bytes.clone()),
            files => host.replace(&path, files),
        };
        stored.map_err(|error| fault!("cannot write {path}: {error}"))?;
        host.write(&format!("{path}.mtd"), metadata).map_err(|error| fault!("cannot write {path}.mtd: {error}"))
    }
}

/// Whether the folder is a list, or a value in parts. Any other may hold the user's own files.
fn holds_one_value(path: &str, names: &[String], host: &dyn Host) -> bool {
    if matches!(path.rsplit('/').next(), Some("" | "." | "..")) {
        return false;
    }
    let is_described = |path: &str| host.read_start(&format!("{path}.mtd")).is_ok();
    let is_marker = |name: &str| name == "_SUCCESS" || name.ends_with(".crc") || name.ends_with(".mtd");
    let members: Vec<&String> = names.iter().filter(|name| !is_marker(name)).collect();
    let unnumbered = |name: &str| name.replace(|character: char| character.is_ascii_digit(), "");

    let folder_is_described = is_described(path);
    members.iter().all(|name| {
        let member = format!("{path}/{name}");
        let is_item = name.split_once('_').is_some_and(|(position, _)| position.parse::<u32>().is_ok());
        // Hadoop's names are like part-00000 and 0-m-00000.
        let is_from_hadoop = name.starts_with("part-") || unnumbered(name) == "-m-";
        let is_one_of_a_series = unnumbered(name) != **name && unnumbered(name) == unnumbered(members[0]);
        if is_item && is_described(&member) {
            return true;
        }
        let is_part = is_from_hadoop || is_one_of_a_series && (folder_is_described || is_described(&member));
        is_part && host.list(&member).is_none()
    })
}
