//! Apache's library as a whole. Each script's answers are checked in `tests/conformance/library/`.

use crate::support::*;
use hopscotch::Options;
use hopscotch::resolve::{builtin_names, library_files, library_text};

/// As if they were the user's own files: then every function is resolved, and every parfor must be proved safe.
#[test]
fn every_function_compiles() {
    let folders = ["builtin/", "nn/layers/", "nn/optim/", "nn/networks/", "nn/util.dml"];
    let files: Vec<&str> = library_files()
        .filter(|file| folders.iter().any(|folder| file.starts_with(&format!("scripts/{folder}"))))
        .collect();
    assert_eq!(builtin_names().count(), 199);
    assert!(files.len() > 250);
    let errors = |file: &&str| {
        let (options, host) = (Options::default(), TestHost::default());
        let compilation = hopscotch::compile(file, library_text(file).unwrap(), &options, &host);
        compilation
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.is_error())
            .map(|error| format!("{error}\n"))
            .collect::<String>()
    };
    assert_eq!(on_threads(1, || files.iter().map(errors).collect::<String>()), "");
}

#[test]
fn each_script_has_a_case_or_a_stated_reason() {
    let compatibility = std::fs::read_to_string(project_path("docs/compatibility.md")).unwrap();
    let has_case = |name: &&str| {
        std::fs::read_to_string(project_path(&format!("tests/conformance/library/{name}.dml")))
            .is_ok_and(|case| case.contains(&format!("{name}(")) || case.contains(&format!("{name}.dml")))
    };
    let (covered, rest): (Vec<&str>, Vec<&str>) = builtin_names().partition(has_case);
    assert!(covered.len() >= 185, "{} covered, but not {rest:?}", covered.len());
    rest.iter().for_each(|name| assert!(compatibility.contains(&format!("`{name}`")), "{name} has neither"));
}

#[test]
fn a_local_file_wins() {
    let own = "m_sigmoid = function(Matrix[Double] X) return (Matrix[Double] Y) { Y = X + 41 }";
    let host = TestHost::default().with_file("scripts/builtin/sigmoid.dml", own);
    assert_eq!(host.run("print(sum(sigmoid(matrix(1, 1, 1))))", &Options::default(), 1).output(), "42.0\n");
}
