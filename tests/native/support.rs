//! Runs scripts against files in memory, and compares what they print.

use hopscotch::host::{Bytes, File, Host, MemoryFiles};
use hopscotch::optimize::Disabled;
use hopscotch::{Diagnostic, Options, Outcome};
use regex_lite::Regex;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{LazyLock, Mutex};

#[derive(Default)]
pub struct TestHost {
    pub files: MemoryFiles,
    /// Where a file that is not in memory is looked for.
    pub folder: Option<PathBuf>,
    pub printed: Mutex<String>,
    /// The run is cancelled once it has printed this.
    pub cancel_after: Option<&'static str>,
}

impl Host for TestHost {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        self.files
            .read(path)
            .or_else(|missing| std::fs::read(self.folder.as_ref().ok_or(missing)?.join(path)).map(Bytes::new))
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        let on_disk = || {
            let entries = std::fs::read_dir(self.folder.as_ref()?.join(path)).ok()?;
            Some(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect())
        };
        self.files.list(path).or_else(on_disk)
    }

    fn write(&self, path: &str, bytes: Bytes) -> io::Result<()> {
        self.files.write(path, bytes)
    }

    fn replace(&self, path: &str, files: &[File]) -> io::Result<()> {
        self.files.replace(path, files)
    }

    fn print(&self, text: &str) {
        self.printed.lock().unwrap().push_str(text);
    }

    fn now(&self) -> u64 {
        0
    }

    fn entropy(&self) -> u64 {
        7
    }

    fn is_cancelled(&self) -> bool {
        self.cancel_after.is_some_and(|text| self.printed.lock().unwrap().contains(text))
    }
}

pub struct Ran {
    pub outcome: Outcome,
    pub printed: String,
}

impl Ran {
    #[track_caller]
    pub fn output(&self) -> &str {
        assert!(self.outcome.ok, "{}", self.messages());
        &self.printed
    }

    pub fn error(&self) -> Option<&Diagnostic> {
        self.outcome.diagnostics.iter().find(|diagnostic| diagnostic.is_error())
    }

    pub fn messages(&self) -> String {
        let message = |diagnostic: &Diagnostic| {
            let labels = diagnostic.labels.iter().map(|label| format!("  {}: {}\n", label.place, label.message));
            let hint = diagnostic.hint.iter().map(|hint| format!("  hint: {hint}\n"));
            let trace = diagnostic.trace.iter().map(|call| format!("  called from {call}\n"));
            format!("{diagnostic}\n{}", labels.chain(hint).chain(trace).collect::<String>())
        };
        self.outcome.diagnostics.iter().map(message).collect()
    }
}

impl TestHost {
    pub fn with_file(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> TestHost {
        self.files.add(path, Bytes::new(bytes.into()));
        self
    }

    pub fn run(&self, script: &str, options: &Options, threads: usize) -> Ran {
        let outcome = on_threads(threads, || hopscotch::compile("main.dml", script, options, self).run());
        Ran { outcome, printed: std::mem::take(&mut self.printed.lock().unwrap()) }
    }
}

pub fn on_threads<T: Send>(threads: usize, task: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(64 << 20).build().unwrap().install(task)
}

pub fn run(script: &str) -> Ran {
    TestHost::default().run(script, &Options::default(), 2)
}

/// The same to the last bit on 1, 2 and 8 threads.
#[track_caller]
pub fn on_any_threads(script: &str) -> String {
    let report = |threads| {
        let host = TestHost::default();
        let ran = host.run(script, &Options::default(), threads);
        format!(
            "{}{}{:?}",
            ran.printed,
            ran.messages(),
            host.files
                .written()
                .into_iter()
                .map(|(path, bytes)| (path, String::from_utf8_lossy(&bytes).into_owned()))
                .collect::<Vec<_>>()
        )
    };
    let alone = report(1);
    [2, 8].into_iter().for_each(|threads| assert_eq!(report(threads), alone, "on {threads} threads"));
    alone
}

pub fn without(passes: &str) -> Options {
    Options { disabled: Disabled::parse(passes.split(',')).unwrap(), ..Options::default() }
}

pub fn project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Sorted.
pub fn scripts_in(folder: &Path) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let mut scripts: Vec<PathBuf> =
        paths.filter(|path| path.extension().is_some_and(|extension| extension == "dml")).collect();
    scripts.sort();
    scripts
}

/// Text, integers and number formats must match exactly, and doubles to a relative 1e-6.
pub fn difference(expected: &str, actual: &str) -> Option<String> {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"-?\d+\.?\d*(?:[eE][-+]?\d+)?").unwrap());
    let layout = |number: &str| number.split_once('.').map(|(_, tail)| tail.replace(char::is_numeric, "0"));
    let same_number = |a: &str, b: &str| {
        let (x, y): (f64, f64) = (a.parse().unwrap(), b.parse().unwrap());
        let close = (x - y).abs() <= (1e-6 * x.abs().max(y.abs())).max(1e-12);
        a == b || close && a.contains('.') && b.contains('.') && (a.len().max(b.len()) > 12 || layout(a) == layout(b))
    };
    let same_line = |a: &str, b: &str| {
        NUMBER.split(a).eq(NUMBER.split(b))
            && NUMBER.find_iter(a).zip(NUMBER.find_iter(b)).all(|(a, b)| same_number(a.as_str(), b.as_str()))
    };
    let [expected, actual] =
        [expected, actual].map(|text| text.trim_end().lines().map(str::trim_end).collect::<Vec<_>>());
    let differing = (0..expected.len().max(actual.len()))
        .find(|&at| expected.get(at).zip(actual.get(at)).is_none_or(|(a, b)| !same_line(a, b)))?;
    Some(format!("line {}: expected {:?}, got {:?}", differing + 1, expected.get(differing), actual.get(differing)))
}

/// Seeded choices for the property tests (SplitMix64).
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let word = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let word = (word ^ word >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        ((word ^ word >> 31) % bound as u64) as usize
    }

    pub fn one_in(&mut self, odds: usize) -> bool {
        self.below(odds) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
