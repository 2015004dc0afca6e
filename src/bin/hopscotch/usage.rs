//! Reads the command line. SystemDS's flags have one dash and open-ended lists, which argument
//! parsers do not take, so this is by hand.

use hopscotch::Options;
use hopscotch::cluster::Cluster;
use hopscotch::data::Scalar;
use hopscotch::optimize::Disabled;
use std::collections::BTreeSet;

pub const HELP: &str = "\
Compiles and runs a DML script.

usage: hopscotch [-f] FILE | -s TEXT  [options]

  -args A B ...          the values of $1, $2...
  -nvargs K=V ...        the values of $K...
  -explain [LEVEL]       print the plan: hops, runtime (the default), recompile_hops or recompile_runtime
  -stats [N]             print times, and the N slowest operators (10)
  -seed N                fix the numbers that unseeded rand and sample draw
  -exec singlenode       accepted, as the only mode there is
  -config FILE, -debug, -lineage [MODE], -mem, -explain codegen
                         accepted as SystemDS accepts them, with no effect
  --threads N            how many threads to use (every core)
  --memory SIZE          stop with an error past this much, as in 512m or 8g (all that the machine has)
  --disable PASS,...     turn off optimizer passes, or all
  --check                compile, and run nothing
  --plan-json            print the plan as JSON, and run nothing
  --forecast             print what SystemDS would distribute on a cluster, and run nothing. .mtd files are enough
  --export FOLDER        make a new folder that runs the script on Spark, and run nothing
  --without-data         leave the data out of it, but not the .mtd files
  --driver-memory SIZE, --driver-cores N, --num-executors N, --executor-memory SIZE, --executor-cores N
                         the cluster, as for spark-submit (8g, 8, 4, 16g and 8)
  --licenses             print the licence and notice of the embedded library
  --help, --version

The exit status is 0, 1 for an error in the script, 2 for bad usage, or 130 after Ctrl-C.
";

const MAX_THREADS: usize = 1024;

pub enum Source {
    File(String),
    Text(String),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Explain {
    Hops,
    Runtime,
    RecompileHops,
    RecompileRuntime,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Action {
    #[default]
    Run,
    Check,
    PlanJson,
    Export,
    Help,
    Version,
    Licenses,
}

#[derive(Default)]
pub struct Request {
    pub action: Action,
    pub source: Option<Source>,
    pub options: Options,
    pub explain: Option<Explain>,
    pub stats: Option<usize>,
    /// 0 is every core.
    pub threads: usize,
    pub memory: Option<u64>,
    pub forecast: bool,
    pub export_folder: String,
    pub without_data: bool,
    /// The options of SystemDS that were given, and mean nothing here.
    pub ignored: BTreeSet<String>,
}

fn number<T: std::str::FromStr>(flag: &str, word: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("{flag} needs a whole number, not {word:?}"))
}

/// As Java and Spark write it.
fn size(flag: &str, word: &str) -> Result<u64, String> {
    let lower = word.to_lowercase();
    let (amount, unit) = lower.split_at(lower.find(char::is_alphabetic).unwrap_or(0));
    let unit = unit.trim_end_matches("ib").trim_end_matches('b');
    let power = ["k", "m", "g", "t"].iter().position(|own| *own == unit);
    let bytes = amount
        .trim()
        .parse::<f64>()
        .ok()
        .zip(power)
        .map(|(amount, power)| (amount * 1024_f64.powi(power as i32 + 1)) as u64);
    bytes.filter(|&bytes| bytes > 0).ok_or_else(|| format!("{flag} needs a size such as 512m or 8g, not {word:?}"))
}

pub fn parse(words: Vec<String>) -> Result<Request, String> {
    let (mut request, mut words) = (Request::default(), words.into_iter().peekable());
    let mut cluster: Option<Cluster> = None;
    // A negative number or a lone dash is a value; any other word with a dash ends a list.
    let is_value = |word: &String| !word.starts_with('-') || word == "-" || word.parse::<f64>().is_ok();
    let is_mode = |word: &String| is_value(word) && !word.ends_with(".dml");
    while let Some(flag) = words.next() {
        let mut value = || words.next().ok_or_else(|| format!("{flag} needs a value"));
        let arguments = &mut request.options.bindings.arguments;
        match flag.as_str() {
            "-f" => request.set_source(Source::File(value()?))?,
            "-s" => request.set_source(Source::Text(value()?))?,
            "-args" => arguments.extend((1..).map_while(|position: u32| {
                Some((position.to_string(), Scalar::from_argument(&words.next_if(is_value)?)))
            })),
            "-nvargs" => {
                while let Some(pair) = words.next_if(is_value) {
                    let (name, text) =
                        pair.split_once('=').ok_or_else(|| format!("-nvargs needs NAME=VALUE, not {pair:?}"))?;
                    arguments.insert(name.trim_start_matches('$').to_string(), Scalar::from_argument(text));
                }
            }
            "-explain" => match words.next_if(is_mode) {
                None => request.explain = Some(Explain::Runtime),
                Some(level) if level.to_lowercase().starts_with("codegen") => {
                    request.ignored.insert(format!("-explain {level}"));
                }
                Some(level) => request.explain = Some(explain_level(&level)?),
            },
            "-config" => {
                value()?;
                request.ignored.insert(flag);
            }
            "-lineage" => {
                while words.next_if(is_mode).is_some() {}
                request.ignored.insert(flag);
            }
            "-debug" | "-mem" => _ = request.ignored.insert(flag),
            "-stats" => {
                request.stats = Some(
                    words
                        .next_if(|word| word.parse::<usize>().is_ok())
                        .map_or(Ok(10), |count| number(&flag, &count))?,
                )
            }
            "-seed" => {
                request.options.seed =
                    Some(number::<i64>(&flag, &value()?)?).filter(|&seed| seed != -1).map(|seed| seed as u64)
            }
            "-exec" if value()?.eq_ignore_ascii_case("singlenode") => {}
            "-exec" => {
                return Err(
                    "-exec takes only singlenode: Hopscotch runs on one machine. For Spark, see --export".into()
                );
            }
            "--threads" => {
                let count = Some(number(&flag, &value()?)?).filter(|count| (1..=MAX_THREADS).contains(count));
                request.threads = count.ok_or_else(|| format!("--threads must be between 1 and {MAX_THREADS}"))?;
            }
            "--disable" => {
                let explained =
                    |(message, hint): (String, Option<String>)| format!("{message}: {}", hint.unwrap_or_default());
                let more =
                    Disabled::parse(value()?.split(',')).map_err(|fault| explained(fault.into_message_and_hint()))?;
                request.options.disabled.extend(more);
            }
            "--memory" => request.memory = Some(size(&flag, &value()?)?),
            "--check" => request.action = Action::Check,
            "--plan-json" => request.action = Action::PlanJson,
            "--forecast" => request.forecast = true,
            "--export" => (request.action, request.export_folder) = (Action::Export, value()?),
            "--without-data" => request.without_data = true,
            "--driver-memory" => cluster.get_or_insert_default().driver_bytes = size(&flag, &value()?)? as f64,
            "--executor-memory" => cluster.get_or_insert_default().executor_bytes = size(&flag, &value()?)? as f64,
            "--driver-cores" => cluster.get_or_insert_default().driver_cores = number(&flag, &value()?)?,
            "--executor-cores" => cluster.get_or_insert_default().executor_cores = number(&flag, &value()?)?,
            "--num-executors" => cluster.get_or_insert_default().executors = number(&flag, &value()?)?,
            "--licenses" => request.action = Action::Licenses,
            "--help" | "-help" | "-h" => request.action = Action::Help,
            "--version" => request.action = Action::Version,
            _ if flag.starts_with('-') => {
                let flags = HELP.split([' ', ',', '\n', '[', ']']).filter(|word| word.starts_with('-'));
                let close =
                    hopscotch::data::did_you_mean(&flag, flags).map_or(String::new(), |hint| format!(": {hint}"));
                return Err(format!("there is no option {flag}{close}"));
            }
            _ => request.set_source(Source::File(flag))?,
        }
    }
    if request.forecast || request.action == Action::Export {
        request.options =
            request.options.for_cluster(cluster.unwrap_or_default()).map_err(|fault| fault.to_string())?;
    } else if cluster.is_some() {
        return Err("Hopscotch runs on one machine: a cluster is for --forecast or --export".into());
    }
    if request.without_data && request.action != Action::Export {
        return Err("--without-data is for --export".into());
    }
    Ok(request)
}

fn explain_level(word: &str) -> Result<Explain, String> {
    match word.to_lowercase().as_str() {
        "hops" => Ok(Explain::Hops),
        "runtime" => Ok(Explain::Runtime),
        "recompile_hops" => Ok(Explain::RecompileHops),
        "recompile_runtime" => Ok(Explain::RecompileRuntime),
        _ => Err(format!("-explain takes hops, runtime, recompile_hops or recompile_runtime, not {word:?}")),
    }
}

impl Request {
    fn set_source(&mut self, source: Source) -> Result<(), String> {
        self.source
            .replace(source)
            .map_or(Ok(()), |_| Err("give one script; its arguments follow -args or -nvargs".into()))
    }
}
