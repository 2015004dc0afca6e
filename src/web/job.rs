//! One call of the engine. Answers travel as JSON, which any thread can make.

use super::externals::{self, Registration};
use super::host::{BrowserHost, MAX_OUTPUT_BYTES, wake};
use crate::cluster::Cluster;
use crate::cost::Rates;
use crate::data::{Fault, Scalar, Value};
use crate::formats::{self, Settings};
use crate::host::{Bytes, Host, normalize};
use crate::optimize::Disabled;
use crate::{Diagnostic, Options};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use wasm_bindgen::prelude::*;

const SCRIPT_NAME: &str = "main.dml";

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Compile,
    Run,
    Calibrate,
    Outline,
    Export,
    /// These two are about the file whose path is the request's source.
    Dialect,
    Decode,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    kind: Kind,
    rates: Option<Rates>,
    cluster: Option<Cluster>,
    source: String,
    args: BTreeMap<String, String>,
    disable: Vec<String>,
    seed: Option<f64>,
    until_step: Option<usize>,
    with_instructions: bool,
    keep_variables: bool,
    externals: BTreeMap<String, Registration>,
    /// Arguments of `read`, as JSON.
    corrections: Option<String>,
}

#[derive(Serialize)]
struct Answer<'a, T> {
    ok: bool,
    diagnostics: &'a [Diagnostic],
    #[serde(flatten)]
    rest: BTreeMap<&'static str, T>,
}

#[inline(never)]
fn answer(ok: bool, diagnostics: &[Diagnostic], key: &'static str, value: impl Serialize) -> String {
    serde_json::to_string(&Answer { ok, diagnostics, rest: [(key, value)].into() }).expect("an answer is plain data")
}

fn with_hint(fault: Fault) -> JsError {
    match fault.into_message_and_hint() {
        (message, Some(hint)) => JsError::new(&format!("{message}: {hint}")),
        (message, None) => JsError::new(&message),
    }
}

/// A file's bytes in the module's memory, where several jobs can share them.
#[wasm_bindgen]
pub struct StoredFile(Bytes);

#[wasm_bindgen]
impl StoredFile {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &js_sys::Uint8Array) -> Result<StoredFile, JsError> {
        let mut copy = crate::data::zeroed(bytes.length().into())?;
        bytes.copy_to(&mut copy);
        Ok(StoredFile(Arc::new(copy)))
    }
}

struct Task {
    kind: Kind,
    source: String,
    options: Options,
    host: BrowserHost,
    /// How the caller wrote each file's path.
    spellings: BTreeMap<String, String>,
    corrections: Settings,
    /// The warnings and notes that the coordinator has not fetched yet.
    unsent_remarks: Mutex<Vec<Diagnostic>>,
    answer: OnceLock<String>,
    variables: OnceLock<Vec<(Arc<str>, Value)>>,
}

#[wasm_bindgen]
pub struct Job(Arc<Task>);

#[wasm_bindgen]
impl Job {
    #[wasm_bindgen(constructor)]
    pub fn new(request: JsValue) -> Result<Job, JsError> {
        let Request {
            kind,
            rates,
            cluster,
            source,
            args,
            disable,
            seed,
            until_step,
            with_instructions,
            keep_variables,
            externals,
            corrections,
        } = serde_wasm_bindgen::from_value(request)?;
        let disabled = Disabled::parse(disable.iter().map(String::as_str)).map_err(with_hint)?;
        let mut options = Options {
            disabled,
            until_step,
            with_instructions,
            keep_variables,
            seed: seed.map(|seed| seed as i64 as u64),
            ..Options::default()
        };
        if let Some(cluster) = cluster.or((kind == Kind::Export).then(Cluster::default)).filter(|_| kind != Kind::Run) {
            options = options.for_cluster(cluster)?;
        }
        options.skip_explanations = kind != Kind::Compile;
        options.rates = rates.unwrap_or(Rates { threads: rayon::current_num_threads(), ..Rates::FIXED });
        options.bindings.arguments =
            args.into_iter().map(|(name, text)| (name, Scalar::from_argument(&text))).collect();
        options.bindings.externals = externals
            .into_iter()
            .map(|(name, registration)| (name.clone(), externals::function(name, registration)))
            .collect();
        Ok(Job(Arc::new(Task {
            kind,
            source,
            options,
            host: BrowserHost::default(),
            spellings: BTreeMap::new(),
            corrections: corrections.as_deref().map_or(Ok(Settings::default()), serde_json::from_str)?,
            unsent_remarks: Mutex::default(),
            answer: OnceLock::new(),
            variables: OnceLock::new(),
        })))
    }

    #[wasm_bindgen(js_name = addFile)]
    pub fn add_file(&mut self, path: &str, file: &StoredFile) {
        let task = Arc::get_mut(&mut self.0).expect("files come before the run");
        task.host.files.add(path, file.0.clone());
        task.spellings.insert(normalize(path), path.to_string());
    }

    /// For a job about one file. A file that cannot be read is an exception.
    pub fn examine(&self) -> Result<String, JsError> {
        let Task { kind, source: path, host, corrections, .. } = &*self.0;
        if *kind == Kind::Decode {
            let bytes = host.read(path)?;
            return Ok(serde_json::to_string(&formats::text(&bytes).map_err(with_hint)?)?);
        }
        let dialect = formats::dialect(path, corrections.clone(), &(host as &dyn Host)).map_err(with_hint)?;
        Ok(serde_json::to_string(&dialect)?)
    }

    /// The clean copies of an export are then among the written files.
    pub fn compile(&self) -> String {
        if self.0.kind == Kind::Outline {
            return answer(
                true,
                &[],
                "files",
                crate::editor::outline(SCRIPT_NAME, &self.0.source, &self.0.options, &self.0.host),
            );
        }
        let compilation = crate::compile(SCRIPT_NAME, &self.0.source, &self.0.options, &self.0.host);
        if let Some(export) = (self.0.kind == Kind::Export).then(|| compilation.export()).flatten() {
            for copy in &export.clean_copies {
                self.0
                    .host
                    .files
                    .replace(&copy.0, std::slice::from_ref(copy))
                    .expect("files in memory can be replaced");
            }
            let spelled = |path: &String| self.0.spellings.get(path).map(|given| (path.clone(), given));
            let data: Vec<_> = export.data.iter().filter_map(spelled).collect();
            return answer(!export.files.is_empty(), &export.diagnostics, "exported", (&export.files, data));
        }
        answer(compilation.program().is_some(), &compilation.diagnostics, "plan", compilation.plan())
    }

    /// Returns at once if there is a pool to run on. Wakes the coordinator when `answer` is ready.
    pub fn run(&self, on_pool: bool) {
        self.0.host.blocks_the_coordinator.store(!on_pool, Relaxed);
        let task = self.0.clone();
        let run = move || {
            task.answer.get_or_init(|| task.run());
            wake();
        };
        if on_pool { rayon::spawn(run) } else { run() }
    }

    pub fn cancel(&self) {
        self.0.host.cancelled.store(true, Relaxed);
    }

    /// What was printed since the last call.
    #[wasm_bindgen(js_name = takeOutput)]
    pub fn take_output(&self) -> String {
        self.0.host.take_output()
    }

    /// The warnings and notes since the last call, as JSON, if there are any.
    #[wasm_bindgen(js_name = takeRemarks)]
    pub fn take_remarks(&self) -> Option<String> {
        let remarks = std::mem::take(&mut *self.0.unsent_remarks.lock().unwrap());
        (!remarks.is_empty()).then(|| serde_json::to_string(&remarks).expect("diagnostics are plain data"))
    }

    pub fn answer(&self) -> Option<String> {
        self.0.answer.get().cloned()
    }

    /// One that there is no memory to copy is left out.
    pub fn variables(&self) -> js_sys::Array {
        self.0
            .variables
            .get()
            .into_iter()
            .flatten()
            .filter_map(|(name, value)| super::variables::describe(name, value).ok())
            .collect()
    }

    #[wasm_bindgen(js_name = writtenFiles)]
    pub fn written_files(&self) -> js_sys::Map {
        let add = |files: js_sys::Map, (path, bytes): (String, Bytes)| {
            files.set(&path.into(), &js_sys::Uint8Array::from(&bytes[..]))
        };
        self.0.host.files.written().into_iter().fold(js_sys::Map::new(), add)
    }
}

impl Task {
    fn run(&self) -> String {
        if self.kind == Kind::Calibrate {
            return answer(true, &[], "rates", crate::calibrate(&self.host));
        }
        let compilation = crate::compile(SCRIPT_NAME, &self.source, &self.options, &self.host);
        let mut outcome = compilation.run_and_report(&|remark| {
            self.unsent_remarks.lock().unwrap().push(remark);
            if self.host.blocks_the_coordinator.load(Relaxed) {
                wake();
            }
        });
        self.variables.get_or_init(|| std::mem::take(&mut outcome.variables));
        if self.host.printed_too_much() {
            let message = format!("the script was stopped after printing {} MiB", MAX_OUTPUT_BYTES >> 20);
            outcome.diagnostics.push(compilation.error_of_the_whole(message, "use `write` for large results"));
        }
        answer(outcome.ok && !self.host.printed_too_much(), &outcome.diagnostics, "profile", outcome.profile)
    }
}
