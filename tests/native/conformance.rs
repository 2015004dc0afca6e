//! The cases in `tests/conformance/`, optimized on several threads and unoptimized on one.

use crate::support::*;
use hopscotch::Options;
use hopscotch::data::Scalar;
use std::fs;
use std::path::Path;

fn without_shell_quotes(word: &str) -> &str {
    let inside = |quote: char| word.strip_prefix(quote)?.strip_suffix(quote);
    inside('\'').or(inside('"')).unwrap_or(word)
}

/// A `.err` file has `line N`, and under it words that the message must hold.
fn failure(path: &Path, mut options: Options, threads: usize) -> Option<String> {
    let script = fs::read_to_string(path).unwrap();
    let words =
        script.lines().find_map(|line| line.strip_prefix("# args:")).unwrap_or_default().replace("{tmp}", "tmp");
    for (word, position) in words.split_whitespace().skip(1).map(without_shell_quotes).zip(1..) {
        let (name, text) =
            word.split_once('=').map_or((position.to_string(), word), |(name, text)| (name.to_string(), text));
        options.bindings.arguments.insert(name, Scalar::from_argument(text));
    }
    let ran = TestHost { folder: path.parent().map(Into::into), ..TestHost::default() }.run(&script, &options, threads);
    match (fs::read_to_string(path.with_extension("err")), ran.error()) {
        (Ok(expected), Some(error)) => {
            let (line, words) = expected.trim().split_once('\n').expect("a .err file has two lines");
            let mut places = std::iter::once(&error.place).chain(&error.trace).filter(|place| place.file == "main.dml");
            let is_right = places.any(|place| line == format!("line {}", place.line)) && error.message.contains(words);
            (!is_right).then(|| ran.messages())
        }
        (Ok(_), None) => Some("was not refused".into()),
        (Err(_), Some(_)) => Some(ran.messages()),
        (Err(_), None) => difference(&fs::read_to_string(path.with_extension("out")).unwrap(), &ran.printed),
    }
}

fn check_all(disabled: &str, threads: usize) {
    let folders = fs::read_dir(project_path("tests/conformance")).unwrap().map(|entry| entry.unwrap().path());
    let cases: Vec<_> = folders.filter(|folder| folder.is_dir()).flat_map(|folder| scripts_in(&folder)).collect();
    assert!(cases.len() >= 200);
    let failures = cases
        .iter()
        .filter_map(|case| Some(format!("{}: {}\n", case.display(), failure(case, without(disabled), threads)?)));
    let failures: String = failures.collect();
    assert!(failures.is_empty(), "without [{disabled}]:\n{failures}");
}

#[test]
fn optimized_on_three_threads() {
    check_all("", 3);
}

#[test]
fn unoptimized_on_one_thread() {
    check_all("all", 1);
}

#[test]
#[ignore = "slow: ./build.sh test-long"]
fn with_each_pass_off_alone() {
    hopscotch::optimize::switches().for_each(|(name, _)| check_all(name, 1));
}

#[test]
fn the_examples_run() {
    for example in scripts_in(&project_path("www/examples")) {
        let host = TestHost { folder: Some(project_path("www/examples/data")), ..TestHost::default() };
        let ran = host.run(&fs::read_to_string(&example).unwrap(), &Options::default(), 2);
        if example.ends_with("07-refused-parfor.dml") {
            assert!(ran.messages().contains("depend on each other"));
            continue;
        }
        assert!(!ran.output().is_empty() && ran.messages().is_empty(), "{}: {}", example.display(), ran.messages());
    }
}
