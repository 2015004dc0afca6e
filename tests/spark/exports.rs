//! An export gives our answers on SystemDS, or says why it will not.

use crate::jar;
use crate::support::{difference, project_path, scripts_in};
use flate2::Compression;
use flate2::read::GzEncoder;
use regex_lite::Regex;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use tempfile::TempDir;

const HELPERS: &str = "norm = function(Matrix[Double] A) return (Double n) { task t { n = sqrt(sum(A ^ 2)) } }";

/// Files that we read, and that SystemDS refuses or misreads unless the export sees to it.
const SAVED_FILES: [(&str, &[u8]); 12] = [
    ("spaces.libsvm", b"1  1:0.5   3:2 \n-1 2:4\n"),
    ("from_zero.libsvm", b"1 qid:7 0:0.5 2:2\n-1 qid:7 1:4\n"),
    ("plain.libsvm", b"1 1:0.5 3:2\n-1 2:4\n"),
    ("nan.csv", b"1,nan\n-inf,4\n"),
    ("marks.csv", b"age,score\n31,NA\n45,5%\n"),
    ("semicolons.csv", b"age;score\n31;1.5\n45;2.5\n"),
    ("german.csv", b"Umfrage\n\nGr\xf6\xdfe;Gewicht\n1,5;1.080,25\n2;58,5\n"),
    ("people.csv", b"name;age\nZo\xeb;31\nJos\xe9;45\n"),
    ("array.mtx", b"%%MatrixMarket matrix array real general\n2 3\n1\n2\n3\n4\n5\n6\n"),
    ("pattern.mtx", b"%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 3\n"),
    ("loose", b"1,2\n3,4\n"),
    ("loose.mtd", b"{data_type: 'matrix', format: 'csv', rows: 2, cols: 2,}"),
];

/// A folder with a script's inputs, and the script's export in `out`.
struct Job {
    folder: TempDir,
    our_answer: String,
    warnings: String,
}

fn printed_by(done: &Output) -> String {
    assert!(
        done.status.success(),
        "{}{}",
        String::from_utf8_lossy(&done.stdout),
        String::from_utf8_lossy(&done.stderr)
    );
    String::from_utf8(done.stdout.clone()).unwrap()
}

fn hopscotch(folder: &Path, arguments: &[&str]) -> Output {
    Command::new(env!("CARGO_BIN_EXE_hopscotch")).current_dir(folder).args(arguments).output().unwrap()
}

fn write_inputs(folder: &Path) {
    let generator = "write(rand(rows=3000, cols=12, min=-1, seed=1), \"data/X.csv\", format=\"csv\")";
    printed_by(&hopscotch(folder, &["-s", generator]));
    fs::remove_file(folder.join("data/X.csv.mtd")).unwrap();

    fs::write(folder.join("helpers.dml"), HELPERS).unwrap();
    fs::create_dir_all(folder.join("lib/deep")).unwrap();
    fs::write(folder.join("lib/deep/helpers.dml"), HELPERS).unwrap();

    for (name, bytes) in SAVED_FILES {
        fs::write(folder.join("data").join(name), bytes).unwrap();
    }
    let mut compressed = Vec::new();
    GzEncoder::new(&b"a;b\n1,5;2\n3;4,5\n"[..], Compression::fast()).read_to_end(&mut compressed).unwrap();
    fs::write(folder.join("data/packed.csv.gz"), compressed).unwrap();
}

impl Job {
    fn export(script: &Path) -> Job {
        let folder = tempfile::tempdir().unwrap();
        write_inputs(folder.path());
        let common = [script.to_str().unwrap(), "-nvargs", "n=6", "title=it's a \"test\""];
        let exported = hopscotch(folder.path(), &[&common[..], &["--export", "out", "--driver-memory", "2g"]].concat());
        printed_by(&exported);
        let our_answer = printed_by(&hopscotch(folder.path(), &common));
        Job { folder, our_answer, warnings: String::from_utf8(exported.stderr).unwrap() }
    }

    fn submit(&self, mode: &str) -> Command {
        let mut submit = Command::new("sh");
        submit.arg(self.folder.path().join("out/submit.sh"));
        submit.args(["--master", "local[2]", "--conf", "spark.ui.enabled=false"]);
        submit.envs([("SYSTEMDS_JAR", &*jar()), ("SYSTEMDS_EXEC", mode), ("SPARK_LOCAL_IP", "127.0.0.1")]);
        submit
    }

    /// Gives SystemDS's statistics.
    fn expect_our_answer(&self, submit: &mut Command) -> String {
        let printed = printed_by(&submit.output().unwrap());
        let (theirs, statistics) = printed.split_once("SystemDS Statistics:").expect(&printed);
        let theirs = Regex::new(r"(?m)^\d\d/\d\d/\d\d .*\n").unwrap().replace_all(theirs, "");
        assert_eq!(difference(&self.our_answer, &theirs), None, "{submit:?}\n{printed}");
        statistics.to_string()
    }
}

#[test]
#[ignore = "needs Spark: ./build.sh test-spark"]
fn exports_give_our_answers_on_spark() {
    for script in scripts_in(&project_path("tests/spark/exports")) {
        let job = Job::export(&script);
        job.expect_our_answer(&mut job.submit("hybrid"));
        let statistics = job.expect_our_answer(&mut job.submit("spark"));
        assert!(!statistics.contains("Spark inst:\t0."), "{statistics}");
        println!("{}: {} lines agree", script.file_name().unwrap().display(), job.our_answer.lines().count());
    }
}

/// Each script's first line is a comment with words of the warning.
#[test]
#[ignore = "needs Spark: ./build.sh test-spark"]
fn what_fails_on_systemds_was_warned_of() {
    for script in scripts_in(&project_path("tests/spark/warned")) {
        let job = Job::export(&script);
        let text = fs::read_to_string(&script).unwrap();
        let words = text.lines().next().unwrap().trim_start_matches("# ");
        assert!(job.warnings.contains("warning") && job.warnings.contains(words), "{}", job.warnings);

        let done = job.submit("hybrid").output().unwrap();
        let printed = String::from_utf8_lossy(&done.stdout) + String::from_utf8_lossy(&done.stderr);
        assert!(printed.contains("An Error Occurred"), "SystemDS runs {}:\n{printed}", script.display());
    }
}

#[test]
#[ignore = "needs Spark: ./build.sh test-spark"]
fn a_driver_in_an_empty_folder_finds_its_scripts() {
    let job = Job::export(&project_path("tests/spark/cluster_mode/job.dml"));
    let path = std::env::var_os("PATH").unwrap();
    let mut folders: Vec<PathBuf> = std::env::split_paths(&path).collect();
    folders.insert(0, project_path("tests/spark/cluster_mode"));

    let driver_folder = tempfile::tempdir().unwrap();
    let mut submit = job.submit("hybrid");
    submit.env("PATH", std::env::join_paths(folders).unwrap());
    submit.env("SPARK_PATH", path).env("DRIVER_FOLDER", driver_folder.path());
    job.expect_our_answer(&mut submit);
    assert!(driver_folder.path().join("lib/deep/helpers.dml").is_file());
}
