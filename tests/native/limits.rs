//! Each limit, in a process whose memory and processor time the system caps.

use std::process::Command;

/// The error, or else the output.
fn capped(script: &str, memory: &str) -> String {
    capped_with_data(script, "", memory)
}

/// The data is in `data.csv`.
fn capped_with_data(script: &str, data: &str, memory: &str) -> String {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("main.dml"), script).unwrap();
    std::fs::write(folder.path().join("data.csv"), data).unwrap();
    let limited = "ulimit -d 2500000; ulimit -t 30; exec \"$0\" main.dml --threads 2 --memory \"$1\"";
    let done = Command::new("sh")
        .args(["-c", limited, env!("CARGO_BIN_EXE_hopscotch"), memory])
        .current_dir(&folder)
        .output()
        .unwrap();
    let [printed, complaint] = [done.stdout, done.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    assert!(matches!(done.status.code(), Some(0 | 1)), "{:.200}: {} {complaint:.500}", script, done.status);
    if done.status.success() { printed } else { complaint }
}

#[track_caller]
fn refused(script: &str, memory: &str, parts: &[&str]) {
    let message = capped(script, memory);
    assert!(parts.iter().all(|part| message.contains(part)), "{script:.200}\n{message:.700}");
}

#[test]
fn size_and_nesting() {
    let cases = [
        (format!("x = {}1{}", "(-".repeat(100_000), " + 1)".repeat(100_000)), "more than 500 operators deep"),
        (format!("{}x = 1", "if (TRUE) ".repeat(100_000)), "nested more than 200 deep"),
        ("#".repeat(9 << 20), "at most 8 MiB"),
        ("f = function(Integer n) { f(n + 1); print(n) }\nf(1)".into(), "calls are nested 200000 deep"),
        ("f = function(Integer n) { parfor (i in 1:1) f(n + 1); print(n) }\nf(1)".into(), "nested more than 100 deep"),
        ("L = list(1)\nwhile (TRUE) L = list(L, 1)".into(), "nested more than 500 deep"),
        ("print(sum(matrix(1, 3e9, 1)))".into(), "limit of 2147483647 rows"),
        ("s = \"ab\"\nwhile (TRUE) s = s + s".into(), "at most 512 MiB"),
    ];
    cases.iter().for_each(|(script, expected)| refused(script, "2g", &[expected, "main.dml:"]));
}

#[test]
fn total_memory() {
    let on_line_2 = [
        "print(max(rand(rows=1e5, cols=1e5)))",
        "print(max(rand(rows=1e8, cols=1e8, sparsity=0.001)))",
        "print(max(seq(1, 2e9)))",
        "print(max(outer(X, t(X), \"+\")))",
        "print(max(X %*% t(X + 1)))",
        "print(max(diag(X) + 1))",
        "print(toString(frame(\"a\", rows=1e5, cols=1e5)))",
        "print(toString(as.frame(diag(X))))",
        "print(max(sample(2e9, 2e9, TRUE)))",
        "print(max(inv(diag(X))))",
        "while (TRUE) X = rbind(X, X)",
        "while (TRUE) { L = append(L, X + 1); X = X + 1 }",
        "for (i in 1:1e9) L = append(L, \"a text that is long enough to fill memory in a while \" + i)",
        "print(sum(read(\"/dev/zero\", format=\"csv\")))",
    ];
    for line in on_line_2 {
        let script = format!("X = seq(1, 1e5); L = list()\n{line}\nprint(sum(X) + length(L))");
        refused(&script, "200m", &["memory", "the limit is 209.7 MB", "main.dml:2:"]);
    }
}

#[test]
fn a_frame_of_short_cells_takes_at_most_four_times_its_file() {
    let data = "a,b,c,d,e,f,g,h,i,j\n".repeat(1_000_000);
    let script =
        "F = read(\"data.csv\", data_type=\"frame\", header=FALSE)\nprint(nrow(F) + as.scalar(F[nrow(F), 10]))";
    // The file itself is in memory too, while it is read.
    assert_eq!(capped_with_data(script, &data, "100m"), "1000000j\n");
    let refusal = capped_with_data(script, &data, "40m");
    assert!(refusal.contains("the limit is 41.9 MB") && refusal.contains("main.dml:1:"), "{refusal}");
}

#[test]
fn flat_chains_may_be_long() {
    let sum = format!("x = time() * 0\nprint({}x)", "x + 1 + ".repeat(10_000));
    let arms: String = (0..3000).map(|arm| format!("if (x == {arm}) print({arm}) else ")).collect();
    assert_eq!(capped(&sum, "2g"), "10000\n");
    assert_eq!(capped(&format!("x = time() * 0 + 2999\n{arms}print(\"none\")"), "2g"), "2999\n");
}

#[test]
fn an_allocation_that_the_system_refuses() {
    refused("x = 1\nprint(max(rand(rows=2e4, cols=2e4)))", "100g", &["not enough memory for 3.2 GB", "main.dml:2:"]);
}

/// Each would take more than the caps if the compiler worked it out.
#[test]
fn huge_constants_are_not_folded() {
    let doubled = |first: &str, step: &str| format!("x = {first}\n{}", format!("x = {step}\n").repeat(60));
    let calls: String = (1..60)
        .map(|at| format!("f{at} = function(Double x) return (Double y) {{ y = f{0}(x + 1) + f{0}(2 * x) }}\n", at - 1))
        .collect();
    let huge = [
        doubled("\"ab\"", "x + x"),
        doubled("list(1, 2)", "list(x, x, x)"),
        doubled("list(1, 2)", "append(x, x)"),
        "x = sum(seq(1, 2e9)) + sum(matrix(1, 2e9, 2e9)) + nrow(frame(\"a\", rows=2e9, cols=2e9))".into(),
        "x = 0\nfor (i in 1:1e18) x = x + i".into(),
        format!("x = f59(1)\n{calls}f0 = function(Double x) return (Double y) {{ y = x }}"),
    ];
    for code in huge {
        let (statements, functions) = code.split_at(code.find("f1 =").unwrap_or(code.len()));
        let script =
            format!("if (time() < 0) {{\n{statements}\nprint(toString(list(x)))\n}}\nprint(\"usable\")\n{functions}");
        assert_eq!(capped(&script, "2g"), "usable\n");
    }
}

#[test]
fn an_address_is_only_a_file_name() {
    refused("print(sum(read(\"http://localhost/X.csv\", format=\"csv\")))", "1g", &["there is no such file"]);
}
