//! Exports and forecasts, held against SystemDS on a local Spark. `./build.sh test-spark` sets that up and runs these.

#![cfg(not(target_arch = "wasm32"))]

mod exports;
mod forecasts;
#[allow(dead_code)]
#[path = "../native/support.rs"]
mod support;

fn jar() -> String {
    std::env::var("SYSTEMDS_HOME").expect("./build.sh test-spark sets it") + "/SystemDS.jar"
}
