//! The shell script that starts an export on Spark.

use super::Cluster;
use crate::data::{Result, Scalar, ensure};
use std::collections::{BTreeMap, BTreeSet};

/// Any text, as one word that the shell leaves alone.
fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}

fn arguments(arguments: &BTreeMap<String, Scalar>) -> Result<String> {
    let positional: Vec<_> = (1..).map_while(|position: u32| arguments.get(&position.to_string())).collect();
    ensure!(
        positional.is_empty() || positional.len() == arguments.len(),
        "SystemDS takes named or positional arguments, but not both"
    );
    let mut words = Vec::from_iter(positional.iter().map(|value| value.to_string()));
    for (name, value) in arguments.iter().filter(|_| positional.is_empty()) {
        let (text, is_word) =
            (value.to_string(), name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_'));
        ensure!(
            is_word && name.starts_with(char::is_alphabetic),
            "SystemDS does not take {name:?} as an argument's name"
        );
        ensure!(
            !text.is_empty() && !text.contains('='),
            "SystemDS does not take an empty argument, or one with `=`, as `{name}` is"
        );
        words.push(format!("{name}={text}"));
    }
    let is_option = |word: &&String| word.starts_with('-') && word.parse::<f64>().is_err() || word.contains('\0');
    ensure!(
        !words.iter().any(|word| is_option(&word)),
        "SystemDS would not take {:?} for an argument",
        words.iter().find(is_option).unwrap()
    );
    let flag = if positional.is_empty() { " -nvargs" } else { " -args" };
    Ok(words
        .iter()
        .enumerate()
        .map(|(at, word)| format!("{} {}", if at == 0 { flag } else { "" }, quoted(word)))
        .collect())
}

/// The commands that pack the scripts, and the options that send them along. In cluster deploy mode the driver
/// starts in an empty folder, where Spark puts each file, and unpacks each archive under the name after its `#`.
fn shipping(scripts: &[String]) -> Result<(String, String)> {
    let top_of = |path: &'_ String| path.split('/').next().unwrap_or_default().to_string();
    for top in scripts.iter().map(top_of) {
        let is_plain = |letter: char| letter.is_alphanumeric() || "._-+".contains(letter);
        ensure!(top.chars().all(is_plain), "Spark cannot ship {top:?}: use only letters, digits and ._-+ in its name");
    }
    let files: Vec<&str> = scripts.iter().map(String::as_str).filter(|path| !path.contains('/')).collect();
    let mut options = format!("--files {}", quoted(&files.join(",")));

    let folders: BTreeSet<String> = scripts.iter().filter(|path| path.contains('/')).map(top_of).collect();
    let mut commands = String::new();
    let mut archives = Vec::new();
    for (number, folder) in (1..).zip(&folders) {
        let inside = scripts.iter().filter_map(|path| path.strip_prefix(folder)?.strip_prefix('/'));
        let members: Vec<String> = inside.map(|path| quoted(&format!("./{path}"))).collect();
        let from = quoted(&format!("./{folder}"));
        commands += &format!("tar -czf scripts-{number}.tar.gz -C {from} {}\n", members.join(" "));
        archives.push(format!("scripts-{number}.tar.gz#{folder}"));
    }
    if !archives.is_empty() {
        options += &format!(" --archives {}", quoted(&archives.join(",")));
    }
    Ok((commands, options))
}

/// `scripts` are the paths of the export's DML files.
pub fn script(cluster: &Cluster, scripts: &[String], given: &BTreeMap<String, Scalar>) -> Result<String> {
    let Cluster { driver_cores, executors, executor_cores, .. } = cluster;
    let [driver, executor] = [cluster.driver_bytes, cluster.executor_bytes].map(|bytes| bytes as u64 >> 20);
    let arguments = arguments(given)?;
    let (packing, shipping) = shipping(scripts)?;
    Ok(format!(
        r#"#!/bin/sh
# Runs main.dml on Spark 3.5 with Apache SystemDS 3.4.0 and Java 17: pip install pyspark==3.5.7 systemds==3.4.0
#
#   sh submit.sh --master yarn          further options go to spark-submit, and override those below
#   sh submit.sh --master 'local[2]'    on this machine
#
# The scripts travel with the job, also under --deploy-mode cluster.
# On a cluster, the data must be where the executors can read it under the same paths.
# If you put in other data, correct or delete its .mtd file.
# SYSTEMDS_JAR names the jar, and SYSTEMDS_EXEC=spark distributes even what would fit the driver.
set -eu
cd "$(dirname "$0")"

find_jar='import importlib.util as u; print(u.find_spec("systemds").submodule_search_locations[0] + "/SystemDS.jar")'
jar="${{SYSTEMDS_JAR:-$(python3 -c "$find_jar")}}"
java="--add-modules=jdk.incubator.vector$(printf ' --add-opens=java.base/%s=ALL-UNNAMED' java.lang java.lang.ref java.nio java.util sun.nio.ch)"
{packing}
exec spark-submit --driver-memory {driver}m --driver-cores {driver_cores} \
  --num-executors {executors} --executor-memory {executor}m --executor-cores {executor_cores} \
  --driver-java-options "$java" --conf "spark.executor.extraJavaOptions=$java" --conf spark.driver.maxResultSize=0 \
  {shipping} \
  "$@" --class org.apache.sysds.api.DMLScript "$jar" \
  -f main.dml -exec "${{SYSTEMDS_EXEC:-hybrid}}"{arguments}
"#
    ))
}
