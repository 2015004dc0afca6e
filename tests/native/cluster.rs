//! Forecasts and exports. `tests/spark/` holds them against SystemDS itself.

use crate::support::*;
use hopscotch::Options;
use hopscotch::cluster::{Cluster, Export, Forecast};

fn options() -> Options {
    Options::default().for_cluster(Cluster::default()).unwrap()
}

/// Of a billion rows, with no data.
fn forecast(script: &str) -> Forecast {
    let host = TestHost::default()
        .with_file("X.mtd", r#"{"rows": 1000000000, "cols": 100, "format": "csv"}"#)
        .with_file("y.mtd", r#"{"rows": 1000000000, "cols": 1, "format": "csv"}"#)
        .with_file("M.mtd", r#"{"rows": 400000, "cols": 100, "format": "csv"}"#);
    let (options, script) = (options(), format!("X = read(\"X\"); y = read(\"y\"); M = read(\"M\")\n{script}"));
    let plan = hopscotch::compile("main.dml", &script, &options, &host).plan().unwrap();
    assert!(plan.functions[0].estimate.seconds > 0.0);
    plan.forecast.unwrap()
}

fn export(script: &str, host: &TestHost) -> Export {
    let options = options();
    let compilation = hopscotch::compile("job.dml", script, &options, host);
    compilation.export().unwrap_or_else(|| panic!("{:?}", compilation.diagnostics))
}

#[test]
fn operators_are_placed_by_what_they_need() {
    let script = "b = solve(t(X) %*% X, t(X) %*% y); print(sum(b) + max(X %*% b / 2))
        print(sum(inv(X[1:50000, ] %*% t(X[2:50001, ]))) + sum(removeEmpty(target=M, margin=\"rows\") + 1))";
    let line = |own: &hopscotch::cluster::Placement| format!("{} {:?}: {}\n", own.label, own.location, own.why);
    insta::assert_snapshot!(forecast(script).placements.iter().map(line).collect::<String>());
}

#[test]
fn a_parfor_is_remote_where_that_gives_more_workers() {
    let parfor = |count: u32, body: &str| {
        let script = format!(
            "inner = function(Matrix[Double] A) return (Double s) {{ s = max(A) }}
             outer1 = function(Matrix[Double] A) return (Double s) {{ s = inner(A) }}
             R = matrix(0, {count}, 1); parfor (i in 1:{count}) R[i, 1] = {body}\nprint(sum(R))"
        );
        let own = forecast(&script).parfors.remove(0);
        (own.is_remote, own.ships.join(" "), own.spills)
    };
    assert_eq!(parfor(500, "outer1(M[, i %% 9 + 1] * i)"), (true, "inner outer1".into(), Some(false)));
    assert_eq!(
        parfor(500, "max(abs(M[1:100000, ] - i) / (M[2:100001, ] + i) + sqrt(M[3:100002, ] * i))"),
        (true, "".into(), Some(true))
    );
    assert_eq!(parfor(4, "outer1(M[, i] * i)"), (false, "".into(), Some(false)));
    assert_eq!(parfor(500, "max(X * i)"), (false, "".into(), Some(true)));
}

#[test]
fn a_checkpoint_that_is_overwritten_before_use_is_removed() {
    let states = |script: &str| {
        Vec::from_iter(
            forecast(script)
                .checkpoints
                .iter()
                .map(|own| format!("{} {} {}", own.place.line, own.name, own.is_removed)),
        )
    };
    let repeated = "for (i in 1:9) print(max(X * i))";
    assert_eq!(states(repeated), ["1 X false"]);
    assert_eq!(states(&format!("X = X - 1\n{repeated}")), ["1 X true", "3 X false"]);
    assert_eq!(states(&format!("if (nrow(X) > time()) print(1)\nX = X - 1\n{repeated}")), ["1 X true", "4 X false"]);
    assert_eq!(states(&format!("if (time() > 0) print(sum(X))\nX = X - 1\n{repeated}")), ["1 X false", "4 X false"]);
}

#[test]
fn task_markers_go_and_lines_stay() {
    let script = "source(\"lib/f.dml\") as lib\ntask a { x = 1; task b {y = 2}};z = 3\nif (x > 0) task c { # }\n  x = 4; y = 5\n} else { task d { x = 6 } }\nprint(\"task e {\" + lib::f(x + y + z))";
    let host =
        TestHost::default().with_file("lib/f.dml", "f = function(Double x) return (Double y) { task g { y = x } }");
    let files = export(script, &host).files;
    let expected = "source(\"lib/f.dml\") as lib\nx = 1; y = 2 z = 3\nif (x > 0) { # }\n  x = 4; y = 5\n} else { x = 6 }\nprint(\"task e {\" + lib::f(x + y + z))";
    assert_eq!(files[0], ("main.dml".to_string(), expected.to_string()));
    assert_eq!(files[1], ("lib/f.dml".to_string(), "f = function(Double x) return (Double y) { y = x }".to_string()));
}

#[test]
fn a_written_expression_gets_a_name_and_our_arguments_go() {
    let script = "X = read(\"X\", format=\"csv\", dec=\",\", skip=1)\nwrite(X %*% t(X), \"a\")\nif (sum(X) > 0) write(t(X), \"b\");\nwrite(X, \"c\")";
    let exported = export(script, &TestHost::default().with_file("X", "title\n1,5;2\n3;4\n"));
    insta::assert_snapshot!(exported.files[0].1);
}

#[test]
fn what_read_found_goes_into_the_metadata() {
    let host = TestHost::default().with_file("X.csv", "a;b\n1;2\n3;4\n");
    let exported = export("print(sum(read(\"X.csv\")))", &host);
    assert_eq!((&exported.data[..], exported.clean_copies.len()), (&["X.csv".to_string()][..], 0));
    let (_, text) = exported.files.iter().find(|(path, _)| path == "X.csv.mtd").unwrap();
    let metadata: serde_json::Value = serde_json::from_str(text).unwrap();
    let found = ["sep", "header", "rows", "cols"].map(|key| metadata[key].to_string());
    assert_eq!(found, ["\";\"", "true", "2", "2"]);
}

#[test]
fn a_corrected_library_script_is_named() {
    let script = "X = rand(rows=9, cols=2, seed=1)\n[Raw, Y] = l2svmPredict(X=X, W=t(X[1, ]))\nprint(sum(Y) + sum(pca(X=X, K=1)))";
    let messages: String = export(script, &TestHost::default()).diagnostics.iter().map(|own| own.to_string()).collect();
    assert!(
        messages.contains("own scripts/builtin/l2svmPredict.dml") && messages.contains("own scripts/builtin/pca.dml"),
        "{messages}"
    );
}

#[test]
fn what_differs_on_systemds_is_named() {
    let script = "X = read(\"X.csv\", format=\"csv\", skip=1); Y = read(\"../Y\", rows=2, cols=2); Z = read(\"Z\", rows=2, cols=2)
        W = read(\"W\" + time(), rows=2, cols=2); R = rand(rows=4, cols=2); S = matrix(0, 4, 2); n = 1; n += 2
        parfor (i in 1:2) R[2 * i - 1:2 * i, ] = X
        parfor (i in 1:2) S[i, ] = X[i, ]
        for (x in seq(0, 1, 0.5)) print(x + n + sum(unique(R + S)) + sum(!(Y + Z + W < 1)))
        print(sum(imputeByMode(X)) + sum(sample(9, 2, TRUE, 7) + rand(rows=2, cols=1, seed=1)) + \"a\\\\b\")";
    let exported = export(script, &TestHost::default().with_file("X.csv", "\u{feff}title\n1,2\n3,4\n"));
    assert!(exported.data.is_empty());
    assert_eq!(exported.clean_copies, [("X.csv".to_string(), b"1.0,2.0\n3.0,4.0\n".to_vec().into())]);
    insta::assert_snapshot!(exported.diagnostics.iter().map(|own| format!("{own}\n")).collect::<String>());
}

#[test]
fn an_external_function_is_refused() {
    let script = "f = externalFunction(Double x) return (Double y) implemented in (classname=\"f\")\nprint(1)";
    let Export { files, diagnostics, .. } = export(script, &TestHost::default());
    assert!(files.is_empty());
    assert_eq!(
        diagnostics[0].to_string(),
        "job.dml:1:1: error: `f` is an external function, which SystemDS cannot call"
    );
}
