//! Imports point one way: each part of the crate uses only those above it in the architecture page's table.

use crate::support::project_path;
use regex_lite::Regex;
use std::fs;
use std::path::Path;

fn code_under(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| code_under(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap(),
    }
}

#[test]
fn imports_point_one_way() {
    let page = fs::read_to_string(project_path("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("The crate")).unwrap();
    let (row, import) = (Regex::new(r"(?m)^\| `([\w.]+)`").unwrap(), Regex::new(r"crate::\{?([a-z]+)").unwrap());
    let layers: Vec<&str> = row.captures_iter(table).map(|found| found.get(1).unwrap().as_str()).collect();
    assert_eq!(layers.len(), fs::read_dir(project_path("src")).unwrap().count(), "each part has a row");
    for (position, layer) in layers.iter().enumerate().filter(|(_, layer)| **layer != "bin") {
        for used in import.captures_iter(&code_under(&project_path(&format!("src/{layer}")))) {
            let below = layers[position + 1..].iter().find(|later| later.trim_end_matches(".rs") == &used[1]);
            assert_eq!(below, None, "`{layer}` uses a part below it");
        }
    }
}
