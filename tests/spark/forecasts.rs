//! The forecast of where operators run, beside the plan that SystemDS prints.

use crate::jar;
use crate::support::{TestHost, project_path, scripts_in};
use hopscotch::Options;
use hopscotch::cluster::{Cluster, Location};
use regex_lite::Regex;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Command, Stdio};

const DRIVER_MIB: u64 = 1024;
const COLS: u64 = 100;
/// Of the input `X`, as multiples of the driver's budget.
const SIZES: [f64; 6] = [0.25, 0.4, 0.7, 1.3, 2.0, 4.0];

/// What kind of operator it is with the size of its result, and whether it is distributed.
type Placed = (String, bool);

#[test]
#[ignore = "needs Spark: ./build.sh test-spark"]
fn forecasts_agree_with_systemds() {
    let (mut agreeing, mut all) = (0, 0);
    for script in scripts_in(&project_path("tests/spark/placement")) {
        let before = (agreeing, all);
        for size in SIZES {
            let (folder, rows) =
                (tempfile::tempdir().unwrap(), (size * 0.7 * (DRIVER_MIB << 20) as f64) as u64 / (8 * COLS));
            for (name, rows, cols, density) in
                [("X", rows, COLS, 1.0), ("y", rows, 1, 1.0), ("S", rows, 60 * COLS, 0.01)]
            {
                let nnz = ((rows * cols) as f64 * density) as u64;
                let metadata = serde_json::json!({ "data_type": "matrix", "format": "csv", "rows": rows, "cols": cols, "nnz": nnz });
                fs::write(folder.path().join(format!("{name}.mtd")), metadata.to_string()).unwrap();
                fs::write(folder.path().join(name), "no data").unwrap();
            }
            let mut ours = forecast(&script, folder.path());
            // One of theirs that our plan lacks counts as a miss.
            for theirs in explained(&script, folder.path()) {
                let found = ours.iter().position(|own| *own == theirs).map(|at| ours.remove(at));
                (agreeing, all) = (agreeing + usize::from(found.is_some()), all + 1);
                if found.is_none() {
                    println!("  at {size} times the budget, SystemDS has {theirs:?}");
                }
            }
        }
        println!("{}: {} of {}", script.file_name().unwrap().display(), agreeing - before.0, all - before.1);
        assert!(all > before.1);
    }
    println!("{agreeing} of {all} products, aggregates and reads are placed alike");
    assert!(10 * agreeing >= 9 * all);
}

fn forecast(script: &Path, folder: &Path) -> Vec<Placed> {
    let options = Options::default()
        .for_cluster(Cluster { driver_bytes: (DRIVER_MIB << 20) as f64, ..Cluster::default() })
        .unwrap();
    let host = TestHost { folder: Some(folder.into()), ..TestHost::default() };
    let plan = hopscotch::compile("main.dml", &fs::read_to_string(script).unwrap(), &options, &host).plan().unwrap();
    let placed = plan.forecast.as_ref().unwrap().placements.iter().filter_map(|own| {
        let block = plan.functions[own.function].every_block()[own.block];
        let node = block.nodes.iter().find(|node| node.id == own.node)?;
        let kind = match own.label {
            "%*%" => "ba",
            "read" => "PRead",
            "min" | "max" if node.arguments.len() == 1 => "ua",
            name if hopscotch::ops::get(name).family == hopscotch::ops::get("sum").family => "ua",
            _ => return None,
        };
        Some((
            format!("{kind} {} x {}", node.rows.unwrap_or(0), node.cols.unwrap_or(0)),
            own.location == Location::Distributed,
        ))
    });
    placed.collect()
}

/// SystemDS is stopped once it has printed its plan.
fn explained(script: &Path, folder: &Path) -> Vec<Placed> {
    let mut submit = Command::new("spark-submit");
    submit.current_dir(folder).env("SPARK_LOCAL_IP", "127.0.0.1");
    submit.args([
        "--master",
        "local[2]",
        "--conf",
        "spark.ui.enabled=false",
        "--driver-memory",
        &format!("{DRIVER_MIB}m"),
    ]);
    let java = "--add-modules=jdk.incubator.vector --add-opens=java.base/java.lang.ref=ALL-UNNAMED -XX:+UseG1GC -XX:TieredStopAtLevel=1";
    submit.args(["--driver-java-options", java]);
    submit
        .args(["--class", "org.apache.sysds.api.DMLScript", &jar(), "-exec", "hybrid", "-explain", "hops", "-f"])
        .arg(script);
    let mut running = submit.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines = BufReader::new(running.stdout.take().unwrap()).lines().map_while(Result::ok);
    let plan = lines.skip_while(|line| line != "PROGRAM").take_while(|line| !line.is_empty());
    let printed = plan.collect::<Vec<_>>().join("\n");
    _ = (running.kill(), running.wait());
    let hop = Regex::new(r"(?m)^-+\(\d+\) (ba|ua|PRead)[( ].*?\[(-?\d+),(-?\d+),.*, (CP|SPARK)").unwrap();
    let placed = |found: regex_lite::Captures<'_>| {
        (format!("{} {} x {}", &found[1], &found[2], &found[3]), &found[4] == "SPARK")
    };
    hop.captures_iter(&printed).map(placed).collect()
}
