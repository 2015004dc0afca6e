//! One call of the engine. Answers travel as JSON, which any thread can make.

use super::externals::{self, Registration};
use super::host::{BrowserHost, MAX_OUTPUT_BYTES, wake};
use super::questions::{self, Question};
use super::stored::{self, StoredFile};
use crate::cluster::Cluster;
use crate::cost::Rates;
use crate::data::{Fault, Scalar, Value};
use crate::editor::FileOutline;
use crate::explain::Plan;
use crate::formats::{self, Settings};
use crate::host::{Host, normalize};
use crate::optimize::Disabled;
use crate::{Diagnostic, Options};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use wasm_bindgen::prelude::*;

#[derive(Clone, Copy, Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Compile,
    Run,
    Calibrate,
    Question,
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
    name: String,
    source: String,
    question: Option<Question>,
    args: BTreeMap<String, String>,
    disable: Vec<String>,
    seed: Option<f64>,
    until_step: Option<usize>,
    with_instructions: bool,
    with_outline: bool,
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

#[derive(Serialize)]
struct Compiled<'a> {
    ok: bool,
    diagnostics: &'a [Diagnostic],
    plan: Option<Plan>,
    #[serde(skip_serializing_if = "Option::is_none")]
    outline: Option<Vec<FileOutline>>,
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

struct Task {
    kind: Kind,
    /// What diagnostics call the script.
    name: String,
    source: String,
    question: Option<Question>,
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
            name,
            source,
            question,
            with_outline,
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
            with_outline,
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
            name,
            source,
            question,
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
        task.host.add(path, file.0.clone());
        task.spellings.insert(normalize(path), path.to_string());
    }

    /// For a job that compiles nothing. What cannot be answered is an exception.
    pub fn examine(&self) -> Result<String, JsError> {
        let Task { kind, name, source, question, host, corrections, spellings, .. } = &*self.0;
        if let Some(question) = question {
            let scripts = Vec::from_iter(spellings.keys().filter(|path| path.ends_with(".dml")).cloned());
            return Ok(question.answer(name, source, &scripts, host).map_err(with_hint)?.to_string());
        }
        let path = source;
        if *kind == Kind::Decode {
            let bytes = host.read(path)?;
            return Ok(serde_json::to_string(&formats::text(&bytes).map_err(with_hint)?)?);
        }
        let dialect = formats::dialect(path, corrections.clone(), &(host as &dyn Host)).map_err(with_hint)?;
        Ok(serde_json::to_string(&dialect)?)
    }

    /// The clean copies of an export are then among the written files.
    pub fn compile(&self) -> String {
        stored::forget_dropped_files();
        let compilation = crate::compile(&self.0.name, &self.0.source, &self.0.options, &self.0.host);
        if let Some(export) = (self.0.kind == Kind::Export).then(|| compilation.export()).flatten() {
            for copy in &export.clean_copies {
                self.0.host.replace(&copy.0, std::slice::from_ref(copy)).expect("files in memory can be replaced");
            }
            let spelled = |path: &String| self.0.spellings.get(path).map(|given| (path.clone(), given));
            let data: Vec<_> = export.data.iter().filter_map(spelled).collect();
            return answer(!export.files.is_empty(), &export.diagnostics, "exported", (&export.files, data));
        }
        let ok = compilation.program().is_some();
        let outline = self.0.options.with_outline.then(|| compilation.outline());
        let compiled = Compiled { ok, diagnostics: &compilation.diagnostics, plan: compilation.plan(), outline };
        let json = serde_json::to_string(&compiled).expect("an answer is plain data");
        // While there are errors, the shapes from before them are the best that is known.
        if let Some(outline) = compiled.outline.filter(|_| ok) {
            questions::remember(outline);
        }
        json
    }

    /// Returns at once if there is a pool to run on. Wakes the coordinator when `answer` is ready.
    pub fn run(&self, on_pool: bool) {
        stored::forget_dropped_files();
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

    /// The paths that were removed since the last call, and a map of the files that were written.
    #[wasm_bindgen(js_name = takeFileChanges)]
    pub fn take_file_changes(&self) -> js_sys::Array {
        let changes = self.0.host.take_file_changes();
        let removed: js_sys::Array = changes.removed.iter().map(JsValue::from).collect();
        let written = js_sys::Map::new();
        for path in changes.written {
            if let Ok(bytes) = self.0.host.read(&path) {
                written.set(&path.into(), &js_sys::Uint8Array::from(&bytes[..]));
            }
        }
        js_sys::Array::of2(&removed, &written)
    }
}

impl Task {
    fn run(&self) -> String {
        if self.kind == Kind::Calibrate {
            return answer(true, &[], "rates", crate::calibrate(&self.host));
        }
        let compilation = crate::compile(&self.name, &self.source, &self.options, &self.host);
        let mut outcome = compilation.run_and_report(&|remark| {
            self.unsent_remarks.lock().unwrap().push(remark);
            self.host.announce();
        });
        self.variables.get_or_init(|| std::mem::take(&mut outcome.variables));
        if self.host.printed_too_much() {
            let message = format!("the script was stopped after printing {} MiB", MAX_OUTPUT_BYTES >> 20);
            outcome.diagnostics.push(compilation.error_of_the_whole(message, "use `write` for large results"));
        }
        answer(outcome.ok && !self.host.printed_too_much(), &outcome.diagnostics, "profile", outcome.profile)
    }
}
