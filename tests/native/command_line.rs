//! The program as a shell sees it.

use std::fs;
use std::path::Path;
use std::process::Command;

/// The exit status, stdout and stderr.
fn hopscotch(folder: &Path, arguments: &[&str]) -> (i32, String, String) {
    let done = Command::new(env!("CARGO_BIN_EXE_hopscotch")).current_dir(folder).args(arguments).output().unwrap();
    (done.status.code().unwrap(), String::from_utf8(done.stdout).unwrap(), String::from_utf8(done.stderr).unwrap())
}

fn anywhere(arguments: &[&str]) -> (i32, String, String) {
    hopscotch(tempfile::tempdir().unwrap().path(), arguments)
}

#[test]
fn arguments_are_typed_by_their_text() {
    let arguments = [
        "-args",
        "-3",
        "x y",
        "-nvargs",
        "rate=0.5",
        "on=TRUE",
        "-exec",
        "singlenode",
        "-s",
        "print($1 * $rate + $2 + !$on)",
    ];
    assert_eq!(anywhere(&arguments), (0, "-1.5x yFALSE\n".into(), String::new()));
}

#[test]
fn a_seed_fixes_unseeded_draws() {
    let draw = |more: &[&str]| anywhere(&[&["-s", "print(sum(rand(rows=9, cols=9)))"], more].concat()).1;
    assert_eq!(draw(&["-seed", "4"]), draw(&["-seed", "4", "--threads", "1", "--disable", "all"]));
    assert_ne!(draw(&["-seed", "4"]), draw(&["-seed", "5"]));
    assert_ne!(draw(&[]), draw(&[]));
}

#[test]
fn a_seed_gives_the_same_numbers_however_the_path_is_typed() {
    let folder = tempfile::tempdir().unwrap();
    let script = folder.path().join("job.dml");
    fs::write(&script, "print(sum(rand(rows=9, cols=9)))").unwrap();
    let draws =
        ["job.dml", "./job.dml", script.to_str().unwrap()].map(|path| hopscotch(folder.path(), &[path, "-seed", "4"]));
    assert!(draws.iter().all(|draw| draw.0 == 0 && *draw == draws[0]), "{draws:?}");
}

#[test]
fn options_of_systemds_that_change_nothing_are_named_once() {
    let arguments = [
        "-config",
        "my.xml",
        "-debug",
        "-lineage",
        "reuse_full",
        "-mem",
        "-explain",
        "codegen",
        "-debug",
        "-s",
        "print(1)",
    ];
    let (status, stdout, stderr) = anywhere(&arguments);
    assert_eq!((status, stdout.as_str(), stderr.lines().count()), (0, "1\n", 1), "{stderr}");
    assert_eq!(["-config", "-debug", "-lineage", "-mem", "codegen"].map(|flag| stderr.matches(flag).count()), [1; 5]);
}

#[test]
fn a_script_may_have_any_encoding_and_line_ending() {
    let script = "# größe\rprint(\"Größe\")\rprint(2)\r";
    let utf16: Vec<u8> = format!("\u{feff}{script}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [script.into(), encoding_rs::WINDOWS_1252.encode(script).0.into_owned(), utf16] {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("job.dml"), bytes).unwrap();
        assert_eq!(hopscotch(folder.path(), &["job.dml"]).1, "Größe\n2\n");
    }
}

#[test]
fn a_write_replaces_a_folder_of_parts_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    for path in ["parts/part-00000", "parts/part-00001", "parts/_SUCCESS", "mine/thesis.txt"] {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, "").unwrap();
    }
    let write_to =
        |path: &str| hopscotch(folder.path(), &["-s", &format!("write(seq(1, 2), \"{path}\", format=\"csv\")")]);
    assert_eq!((write_to("parts").0, write_to("mine").0), (0, 1));
    assert_eq!(fs::read_to_string(folder.path().join("parts")).unwrap(), "1.0\n2.0\n");
    assert!(folder.path().join("mine/thesis.txt").exists());
}

#[test]
fn a_warning_comes_before_an_interrupt_can_lose_it() {
    use std::io::{BufRead, BufReader};
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("X.csv"), "1,\n2,3\n").unwrap();
    let script = "print(sum(read(\"X.csv\")))\nprint(sum(inv(rand(rows=9000, cols=9000))))";
    let mut command = Command::new(env!("CARGO_BIN_EXE_hopscotch"));
    let piped = std::process::Stdio::piped;
    let mut child = command.current_dir(&folder).args(["-s", script]).stdout(piped()).stderr(piped()).spawn().unwrap();
    BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    let done = child.wait_with_output().unwrap();
    assert_eq!(done.status.code(), Some(130));
    assert!(String::from_utf8(done.stderr).unwrap().contains("X.csv: 1 empty field read as 0"));
}

#[test]
fn an_error_names_each_frame_and_exits_with_1() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(
        folder.path().join("job.dml"),
        "f = function(Double x) {\n  if (x > 0) stop(\"too big\")\n}\nprint(\"first\")\nf(1)\n",
    )
    .unwrap();
    let (status, stdout, stderr) = hopscotch(folder.path(), &["job.dml"]);
    assert_eq!((status, stdout.as_str()), (1, "first\n"));
    assert!(
        ["error: too big", "job.dml:2:14", "called from job.dml:5:1"].iter().all(|part| stderr.contains(part)),
        "{stderr}"
    );
}

#[test]
fn bad_usage_exits_with_2() {
    let wrong: [&[&str]; 7] = [
        &[],
        &["nowhere.dml"],
        &["-s"],
        &["-s", "x=1", "--thread", "2"],
        &["-s", "x=1", "--disable", "magic"],
        &["-s", "x=1", "-exec", "spark"],
        &["-s", "x=1", "-nvargs", "n"],
    ];
    for arguments in wrong {
        let (status, stdout, stderr) = anywhere(arguments);
        assert!(status == 2 && stdout.is_empty() && stderr.starts_with("hopscotch: "), "{arguments:?}");
    }
}

#[test]
fn explaining_and_checking() {
    let with = |flags: &[&str]| {
        anywhere(
            &[&["-s", "X = rand(rows=3, cols=2, seed=1)\nprint(\"ran \" + (sum(X %*% t(X) + 1) > 0))"], flags].concat(),
        )
        .1
    };
    assert_eq!(with(&["--check"]), "");
    assert!(with(&["-explain", "hops"]).contains(" : 3 x 3\n"));
    let explained = with(&["-explain"]);
    assert!(explained.contains("return\n\n# Decisions\n") && explained.contains("\n+ fold-transposes at main.dml:2:"));
    assert!(explained.contains("# Estimates\nmain: ") && explained.ends_with("\n\nran TRUE\n"));
    let hidden = "X = removeEmpty(target=seq(0, 400), margin=\"rows\")\nprint(max(X %*% t(X) %*% X))";
    for (level, shown) in [("recompile_hops", " : 400 x 1\n"), ("recompile_runtime", "gram(")] {
        let printed = anywhere(&["-s", hidden, "-explain", level]).1;
        assert!(printed.split_once("# Recompiled the block").unwrap().1.contains(shown), "{printed}");
    }
    assert!(with(&["-stats", "30"]).contains("rand at main.dml:1:5"));
    let plan: serde_json::Value = serde_json::from_str(&with(&["--plan-json"])).unwrap();
    assert_eq!(plan["functions"][0]["blocks"][0]["nodes"][0]["shape"], "3 x 2");
}

#[test]
fn a_failed_write_leaves_what_was_there() {
    let folder = tempfile::tempdir().unwrap();
    let write = |value: &str, path: &str, format: &str| {
        hopscotch(folder.path(), &["-s", &format!("X = {value}\nwrite(X, \"{path}\", format=\"{format}\")")]).0
    };
    assert_eq!(write("seq(1, 2)", "out/x.csv", "csv"), 0);
    assert_eq!((write("as.frame(\"a\")", "out/x.csv", "mm"), write("seq(1, 3)", "out", "csv")), (1, 1));
    assert_eq!(fs::read_to_string(folder.path().join("out/x.csv")).unwrap(), "1.0\n2.0\n");
    assert_eq!(fs::read_dir(folder.path().join("out")).unwrap().count(), 2);
}

#[test]
fn an_export_is_a_new_folder_whose_script_passes_any_argument_as_text() {
    use std::os::unix::fs::PermissionsExt;
    let folder = tempfile::tempdir().unwrap();
    let (root, hostile) = (folder.path(), "it's $(touch owned) `touch owned`; \"x\"\n*");
    fs::write(root.join("X.csv"), "1,2\n3,4\n").unwrap();
    let export = |target: &str, more: &[&str]| {
        let script = "print(sum(read(\"X.csv\", format=\"csv\")) + $note)";
        hopscotch(root, &[&["-s", script, "-nvargs", &format!("note={hostile}"), "--export", target], more].concat())
    };
    assert_eq!((export("out", &["--driver-memory", "2G"]).0, export("bare", &["--without-data"]).0), (0, 0));
    assert!(
        root.join("out/X.csv").exists() && root.join("bare/X.csv.mtd").exists() && !root.join("bare/X.csv").exists()
    );
    assert!(export("out", &[]).2.contains("the folder is not empty"));

    fs::write(root.join("spark-submit"), "#!/bin/sh\nprintf '<%s>' \"$@\"").unwrap();
    fs::set_permissions(root.join("spark-submit"), fs::Permissions::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", root.display(), std::env::var("PATH").unwrap());
    let mut submit = Command::new("sh");
    submit
        .arg(root.join("out/submit.sh"))
        .args(["--master", "yarn"])
        .envs([("PATH", &*path), ("SYSTEMDS_JAR", "a.jar")]);
    let words = String::from_utf8(submit.output().unwrap().stdout).unwrap();
    assert!(words.starts_with("<--driver-memory><2048m>") && words.contains("<--master><yarn><--class>"), "{words}");
    assert!(words.ends_with(&format!("<-nvargs><note={hostile}>")) && !root.join("out/owned").exists(), "{words}");
}

#[test]
fn an_interrupt_ends_a_long_operator_and_leaves_whole_files() {
    use std::io::{BufRead, BufReader};
    for endless in ["while (TRUE) write(X, \"X.csv\", format=\"csv\")", "print(sum(inv(rand(rows=9000, cols=9000))))"] {
        let folder = tempfile::tempdir().unwrap();
        let script = format!("X = seq(1, 30000)\nwrite(X, \"X.csv\", format=\"csv\")\nprint(1)\n{endless}");
        let mut command = Command::new(env!("CARGO_BIN_EXE_hopscotch"));
        let piped = std::process::Stdio::piped;
        let mut child =
            command.current_dir(&folder).args(["-s", &script]).stdout(piped()).stderr(piped()).spawn().unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
        Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let done = child.wait_with_output().unwrap();
        assert_eq!((done.status.code(), &done.stderr[..]), (Some(130), &b"hopscotch: interrupted\n"[..]));
        assert!(fs::read_to_string(folder.path().join("X.csv")).unwrap().ends_with("\n30000.0\n"));
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
    }
}

#[cfg(unix)]
#[test]
fn an_interrupted_export_leaves_nothing_behind() {
    let folder = tempfile::tempdir().unwrap();
    // The copy of a pipe waits for as long as this test holds it open.
    let pipe = folder.path().join("X.csv");
    assert!(Command::new("mkfifo").arg(&pipe).status().unwrap().success());
    let mut feeding = fs::OpenOptions::new().read(true).write(true).open(&pipe).unwrap();
    std::thread::spawn(move || {
        while std::io::Write::write_all(&mut feeding, &b"1\n".repeat(512)).is_ok() {
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    });
    fs::write(folder.path().join("X.csv.mtd"), r#"{"data_type": "matrix", "format": "binary", "rows": 9, "cols": 1}"#)
        .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_hopscotch"));
    let mut child =
        command.current_dir(&folder).args(["--export", "out", "-s", "print(sum(read(\"X.csv\")))"]).spawn().unwrap();
    let entries = || fs::read_dir(folder.path()).unwrap().count();
    while entries() == 2 && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().code(), entries()), (Some(130), 2));
}
