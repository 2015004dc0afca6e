//! Finds the pinned `systemds` wheel: a local copy, the cache, or one download with pip.

use crate::Result;
use sha2::{Digest, Sha256};
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

const REQUIREMENT: &str = "systemds==3.4.0";
const FILE: &str = "systemds-3.4.0-py3-none-any.whl";
const SHA256: &str = "c0b699ffd5e92028bdbd68cc141d9170964ac4543d478553545c66430b51c341";
const LOCAL_COPY: &str = "HOPSCOTCH_SYSTEMDS_WHEEL";

pub fn load() -> Result<Vec<u8>> {
    println!("cargo::rerun-if-env-changed={LOCAL_COPY}");
    let path = match env::var_os(LOCAL_COPY) {
        Some(path) => PathBuf::from(path),
        None => download_once()?,
    };
    let bytes = fs::read(&path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let digest: String = Sha256::digest(&bytes).iter().map(|byte| format!("{byte:02x}")).collect();
    if digest != SHA256 {
        return Err(format!("{} is not {REQUIREMENT}: its sha256 is {digest}, not {SHA256}", path.display()).into());
    }
    Ok(bytes)
}

fn download_once() -> Result<PathBuf> {
    let cache = cache_folder().ok_or("no cache folder: set HOPSCOTCH_CACHE")?;
    let wheel = cache.join(FILE);
    if wheel.exists() {
        return Ok(wheel);
    }
    // Downloading beside the cache and renaming keeps a concurrent build from reading half a file.
    let staging = cache.join(format!("download-{}", std::process::id()));
    let downloaded = Command::new("python3")
        .args(["-m", "pip", "download", "--quiet", "--no-deps", "--only-binary=:all:", REQUIREMENT, "--dest"])
        .arg(&staging)
        .status();
    if !downloaded.is_ok_and(|status| status.success()) {
        return Err(format!("pip could not fetch {REQUIREMENT}: install pip, or set {LOCAL_COPY} to {FILE}").into());
    }
    fs::rename(staging.join(FILE), &wheel)?;
    fs::remove_dir(staging)?;
    Ok(wheel)
}

/// The same folder that `build.sh` uses.
fn cache_folder() -> Option<PathBuf> {
    let variable = |name| env::var_os(name).map(PathBuf::from);
    let user_cache = || variable("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    variable("HOPSCOTCH_CACHE").or_else(|| Some(user_cache()?.join("hopscotch")))
}
