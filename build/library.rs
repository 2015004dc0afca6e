//! Packs the library into one deflated text (`library.deflate`) and its index (`library_index.rs`).
//! One stream, because the scripts share much of their text.

use crate::Result;
use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::io::{Cursor, Read, Seek};
use std::path::Path;
use zip::ZipArchive;

/// Our own scripts, laid over Apache's `scripts/` folder.
const REPLACEMENTS: &str = "library";

/// Slips of a few words in a script, as file, wrong and right.
#[rustfmt::skip]
const CORRECTIONS: &[(&str, &str, &str)] = &[
    // A count of folds, which the declared type would turn into 1.
    ("scripts/pipelines/scripts/enumerateLogical.dml", "Boolean cvk", "Integer cvk"),
    // The permutation is the inverse of the one that sorts. Only where no eigenvalues tie are the two the same.
    ("scripts/builtin/pca.dml", "table(seq(1,D), decreasing_Idx)", "table(decreasing_Idx, seq(1,D))"),
    // Each fold would run on to the last row. The second bounds leave a row for each later fold.
    ("scripts/builtin/gridSearch.dml", "(k*fs+1):min((cvk+1)*fs,", "(min(k*fs, nrow(X)-cvk+k)+1):min((k+1)*fs, k+1-cvk+"),
    // With one column of scores, its position is always 1.
    ("scripts/builtin/l2svmPredict.dml", "Y = rowIndexMax(YRaw)", "if (ncol(YRaw) == 1) Y = YRaw > 0 else Y = rowIndexMax(YRaw)"),
    // A bias must follow its gradient, not itself.
    ("scripts/builtin/autoencoder_2layer.dml", "local_step * b1", "local_step * b1_grad"),
    ("scripts/builtin/autoencoder_2layer.dml", "local_step * b2", "local_step * b2_grad"),
    ("scripts/builtin/autoencoder_2layer.dml", "local_step * b3", "local_step * b3_grad"),
    ("scripts/builtin/autoencoder_2layer.dml", "local_step * b4", "local_step * b4_grad"),
    // `Y` may have more columns than `X`, or fewer.
    ("scripts/builtin/stratstats.dml", "rows = num_attrs, cols = num_attrs_Y", "rows = ncol(YnoNaNs), cols = num_attrs_Y"),
];

pub fn pack(wheel: &[u8], out: &Path) -> Result<()> {
    let mut wheel = ZipArchive::new(Cursor::new(wheel))?;
    let mut jar = ZipArchive::new(Cursor::new(entry(&mut wheel, "systemds/SystemDS.jar")?))?;
    let mut files = BTreeMap::new();
    for index in 0..jar.len() {
        let mut file = jar.by_index(index)?;
        let name = file.name()?.to_string();
        if name.starts_with("scripts/") && name.ends_with(".dml") {
            files.insert(name, std::io::read_to_string(&mut file)?);
        }
    }
    for (name, wrong, right) in CORRECTIONS {
        let text =
            files.get_mut(*name).filter(|text| text.contains(wrong)).ok_or(format!("{name} no longer says {wrong}"))?;
        *text = text.replace(wrong, right);
    }
    for name in ["LICENSE", "NOTICE"] {
        let text = entry(&mut wheel, &format!("systemds-3.4.0.dist-info/licenses/{name}"))?;
        files.insert(name.to_string(), String::from_utf8(text)?);
    }
    println!("cargo::rerun-if-changed={REPLACEMENTS}");
    let mut ours = BTreeMap::new();
    add_folder(Path::new(REPLACEMENTS), "scripts", &mut ours)?;
    let replaced: Vec<&str> =
        ours.keys().map(String::as_str).chain(CORRECTIONS.iter().map(|correction| correction.0)).collect();
    fs::write(out.join("library_replaced.rs"), format!("&{replaced:?}"))?;
    files.extend(ours);

    let (mut text, mut index) = (String::new(), String::new());
    for (name, content) in &files {
        writeln!(index, "({name:?}, {}..{}),", text.len(), text.len() + content.len())?;
        text.push_str(content);
    }
    fs::write(out.join("library_index.rs"), format!("&[\n{index}]"))?;
    fs::write(out.join("library.deflate"), miniz_oxide::deflate::compress_to_vec(text.as_bytes(), 9))?;
    Ok(())
}

fn entry(archive: &mut ZipArchive<impl Read + Seek>, name: &str) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    archive.by_name(name)?.read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn add_folder(folder: &Path, prefix: &str, files: &mut BTreeMap<String, String>) -> Result<()> {
    for item in fs::read_dir(folder)? {
        let item = item?;
        let name = format!("{prefix}/{}", item.file_name().to_string_lossy());
        if item.file_type()?.is_dir() {
            add_folder(&item.path(), &name, files)?;
        } else {
            files.insert(name, fs::read_to_string(item.path())?);
        }
    }
    Ok(())
}
