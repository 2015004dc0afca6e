//! Gives any bytes to the compiler, or to one of the file readers. None may panic, hang or outgrow its memory.

#![no_main]

use hopscotch::data::memory;
use hopscotch::formats::{self, Settings};
use hopscotch::host::{Bytes, File, Host, MemoryFiles};
use std::io;
use std::sync::LazyLock;

#[global_allocator]
static ALLOCATOR: memory::Counted = memory::Counted;

static TARGET: LazyLock<String> = LazyLock::new(|| {
    memory::set_limit(128 << 20);
    std::env::var("FUZZ_TARGET").expect("`./build.sh fuzz` sets FUZZ_TARGET")
});

/// The arguments with which each file is read.
const WAYS: [&[(&str, &str)]; 6] = [
    &[],
    &[("data_type", "frame")],
    &[("rows", "3"), ("cols", "4")],
    &[("rows", "3"), ("cols", "4"), ("data_type", "frame"), ("header", "TRUE")],
    &[("sep", ";"), ("dec", ","), ("skip", "1"), ("header", "TRUE")],
    &[("data_type", "scalar")],
];
/// The files that a `.mtd` file is taken to describe.
const DESCRIBED: [&[u8]; 5] = [
    include_bytes!("../tests/native/samples/systemds/people.csv"),
    include_bytes!("../tests/native/samples/systemds/dense.csv"),
    include_bytes!("../tests/native/samples/systemds/dense.text"),
    include_bytes!("../tests/native/samples/systemds/dense.libsvm"),
    include_bytes!("../tests/native/samples/systemds/dense.binary"),
];

#[derive(Default)]
struct Files(MemoryFiles);

impl Host for Files {
    fn read(&self, path: &str) -> io::Result<Bytes> {
        self.0.read(path)
    }

    fn list(&self, path: &str) -> Option<Vec<String>> {
        self.0.list(path)
    }

    fn write(&self, path: &str, bytes: Bytes) -> io::Result<()> {
        self.0.write(path, bytes)
    }

    fn replace(&self, path: &str, files: &[File]) -> io::Result<()> {
        self.0.replace(path, files)
    }

    fn print(&self, _: &str) {}

    fn now(&self) -> u64 {
        0
    }

    fn entropy(&self) -> u64 {
        0
    }
}

fn compile(text: &str) {
    let options = hopscotch::Options { with_instructions: true, with_outline: true, ..Default::default() };
    let host = Files::default();
    let compilation = hopscotch::compile("main.dml", text, &options, &host);
    compilation.plan();
    let outline = compilation.outline();
    let position = hopscotch::syntax::Position { line: text.lines().count() as u32, column: text.len() as u32 % 40 };
    let cursor = hopscotch::editor::Cursor::new("main.dml", text, position, &outline, &host);
    let _ = (cursor.describe(), cursor.complete(), cursor.signature(), cursor.rename("other", &[]));
}

fn read(files: &[(&str, &[u8])], arguments: &[(&str, &str)]) {
    let (mut host, mut settings) = (Files::default(), Settings::default());
    files.iter().for_each(|(path, bytes)| host.0.add(path, Bytes::new(bytes.to_vec())));
    arguments.iter().for_each(|(key, value)| settings.set(key, *value));
    _ = formats::outline("X", settings.clone(), &(&host as &dyn Host));
    _ = formats::dialect("X", settings.clone(), &(&host as &dyn Host));
    _ = formats::portable("X", &settings, &(&host as &dyn Host));
    _ = formats::read("X", settings, &(&host as &dyn Host));
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| match TARGET.as_str() {
    "compiler" => std::str::from_utf8(bytes).into_iter().for_each(compile),
    "mtd" => DESCRIBED.iter().for_each(|data| read(&[("X", data), ("X.mtd", bytes)], &[])),
    format => WAYS.iter().for_each(|way| read(&[("X", bytes)], &[way, &[("format", format)][..]].concat())),
});
