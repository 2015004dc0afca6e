//! A folder that runs on SystemDS: the scripts in its dialect, their data, and `submit.sh`.

use super::{Cluster, differences, kinds, respelling, submit};
use crate::analysis::inputs::known_arguments;
use crate::compiler::Compiler;
use crate::data::frames::transform;
use crate::data::{Fault, Scalar, Value, fault};
use crate::diagnostic::Diagnostic;
use crate::formats::{self, Portable, Settings};
use crate::host::{File, normalize};
use crate::ir::{Dag, Node, Program};
use crate::ops;
use crate::resolve::Script;
use crate::syntax::Problem;
use crate::syntax::tree::FunctionBody;
use rustc_hash::FxHashMap;

const MAIN_FILE: &str = "main.dml";
const SUBMIT_FILE: &str = "submit.sh";

/// Every path stays inside the folder. If there is an error among the diagnostics, there are no files.
#[derive(Debug, Default)]
pub struct Export {
    /// Paths and texts.
    pub files: Vec<(String, String)>,
    /// The host's files that belong beside them. They can be large, so copying them is left to the caller.
    pub data: Vec<String>,
    /// Further data: what stands in for those of the host's files that SystemDS would misread.
    pub clean_copies: Vec<File>,
    /// Mostly warnings of what SystemDS does differently.
    pub diagnostics: Vec<Diagnostic>,
}

struct Exporter<'a> {
    compiler: &'a Compiler<'a>,
    export: Export,
    /// The arguments with which each file that is in the export was first read.
    inputs: FxHashMap<String, Option<Settings>>,
    problems: Vec<Problem>,
}

/// `optimized` has the paths of files as constants, where they can be known.
pub(crate) fn export(compiler: &Compiler<'_>, optimized: &Program, cluster: &Cluster) -> Export {
    let mut exporter =
        Exporter { compiler, export: Export::default(), inputs: FxHashMap::default(), problems: Vec::new() };
    for script in compiler.sources.own_scripts() {
        exporter.script(script);
    }
    let scripts: Vec<String> = exporter.export.files.iter().map(|(path, _)| path.clone()).collect();
    if let Some((as_written, _)) = compiler.checked_main().0 {
        exporter.problems.extend(differences::in_program(&as_written, &compiler.sources));
    }
    let resolved = crate::resolve::main_program(&compiler.sources, &compiler.options.bindings).0;
    exporter.problems.extend(kinds::changes_in(&resolved, &compiler.sources));

    let nodes = || optimized.dags().flat_map(|dag| dag.nodes.iter().map(move |node| (dag, node)));
    let path_written = |(dag, node): (&Dag, &Node)| dag.nodes[node.inputs[1]].info.text().map(normalize);
    let written: Vec<String> = nodes().filter(|(_, node)| node.is("write")).filter_map(path_written).collect();
    for (dag, node) in nodes() {
        if node.is("read") {
            exporter.input(dag, node, &written);
        } else if ["transformencode", "transformapply", "transformdecode"].iter().any(|name| node.is(name)) {
            exporter.specification(dag.nodes[node.inputs[1]].info.text(), node);
        }
    }
    match submit::script(cluster, &scripts, &compiler.options.bindings.arguments) {
        Ok(text) => exporter.export.files.push((SUBMIT_FILE.to_string(), text)),
        Err(fault) => exporter.problems.push(Problem::error(compiler.start(), fault.to_string())),
    }

    let Exporter { export, mut problems, .. } = exporter;
    crate::sorting::sort_by_key(&mut problems, |problem| (!problem.is_error(), problem.span));
    problems.dedup();
    let diagnostics = problems.iter().map(|problem| Diagnostic::new(problem, &compiler.sources)).collect();
    Export { diagnostics, ..if problems.iter().any(Problem::is_error) { Export::default() } else { export } }
}

/// Whether a normalized path can be a file of the export, on any system.
fn stays_inside(path: &str) -> bool {
    let escapes = path.is_empty() || path.starts_with('/') || path.split('/').any(|part| part == "..");
    !escapes
        && !path.contains(['\\', ':', '\0'])
        && ![MAIN_FILE, SUBMIT_FILE].iter().any(|own| path.eq_ignore_ascii_case(own))
}

impl Exporter<'_> {
    fn script(&mut self, script: &Script) {
        let (is_main, name) = (script.id == self.compiler.sources.main().id, &script.file.name);
        let externals =
            script.tree.functions.iter().filter(|function| matches!(function.body, FunctionBody::External(_)));
        self.problems.extend(externals.map(|function| {
            Problem::error(
                function.name.span,
                format!("`{}` is an external function, which SystemDS cannot call", function.name.text),
            )
            .hint("write it in DML to export the script")
        }));
        if !is_main && !stays_inside(name) {
            let start = crate::syntax::Span::new(script.id, 0, 0);
            let hint = "put it below the working folder, under a name other than main.dml";
            self.problems.push(Problem::error(start, format!("{name} cannot be part of the export")).hint(hint));
        }
        self.problems.extend(differences::in_script(script));
        self.export
            .files
            .push((if is_main { MAIN_FILE.to_string() } else { name.clone() }, respelling::for_systemds(script)));
    }

    fn warn(&mut self, node: &Node, warning: Fault) {
        self.problems.push(node.origin.problem(warning).into_warning());
    }

    fn specification(&mut self, spec: Option<&str>, node: &Node) {
        let Some(references) = spec.and_then(transform::references) else { return };
        if self.compiler.sources.in_library(node.origin.outermost()) {
            return;
        }
        if references.by_number && !references.announces_numbers {
            let warning = fault!("SystemDS takes the numbers in this specification for names of columns, and fails");
            self.warn(node, warning.hint("add `ids: true`"));
        } else if references.by_name && references.announces_numbers {
            let warning = fault!("SystemDS fails on names of columns in a specification with `ids: true`");
            self.warn(node, warning.hint("use either names without `ids`, or numbers with it"));
        }
    }

    fn input(&mut self, dag: &Dag, read: &Node, written: &[String]) {
        let Some(path) = dag.nodes[read.inputs[0]].info.text().map(normalize) else {
            let warning = fault!(
                "this path is computed during the run, so its file is not exported, and SystemDS may fail to read it"
            );
            return self.warn(read, warning);
        };
        if written.contains(&path) {
            return;
        }
        if !stays_inside(&path) {
            return self.warn(read, fault!("{path} is outside the working folder, so it is not exported"));
        }
        let arguments = known_arguments(&dag.input_infos(read)).and_then(|values| ops::read_settings(&values).ok());
        match self.inputs.get(&path) {
            Some(earlier) if *earlier == arguments => {}
            Some(_) => self
                .warn(read, fault!("{path} is exported to suit an earlier `read`, whose arguments differ from these")),
            None => {
                self.add_input(&path, arguments.as_ref(), read);
                self.inputs.insert(path, arguments);
            }
        }
    }

    fn add_input(&mut self, path: &str, arguments: Option<&Settings>, read: &Node) {
        let host = &self.compiler.host;
        let parts = files_under(path, self.compiler);
        let portable = match arguments {
            _ if parts.is_empty() => Err(fault!("{path} is not here: put it beside the script before running it")
                .hint(format!("{path}.mtd must then give its real sizes"))),
            None => Err(fault!(
                "SystemDS may misread {path}, which cannot be checked since an argument is computed during the run"
            )),
            Some(arguments) => {
                formats::portable(path, arguments, host).map_err(|fault| fault.within("the file goes unchecked"))
            }
        };

        let mut metadata = formats::metadata_for_systemds(path, host);
        let mut clean_copy = None;
        match portable {
            Err(warning) => self.warn(read, warning),
            Ok(None) => {}
            Ok(Some(portable)) => {
                let Portable { metadata: found, clean_copy: copy, warning, value } = portable;
                metadata = Some(found);
                clean_copy = copy;
                if let Some(warning) = warning {
                    self.warn(read, warning.within(format_args!("SystemDS may misread {path}")));
                }
                if let Value::Scalar(Scalar::Text(text)) = value {
                    self.specification(Some(&text), read);
                }
            }
        }

        self.export.files.extend(metadata.map(|text| (format!("{path}.mtd"), text)));
        match clean_copy {
            None => self.export.data.extend(parts),
            Some(bytes) => {
                let note = fault!("{path} is exported as a clean copy, since SystemDS would misread it as it is");
                self.problems.push(read.origin.problem(note).into_note());
                self.export.clean_copies.push((path.to_string(), bytes.into()));
            }
        }
    }
}

/// The file itself, or the parts in a folder.
fn files_under(path: &str, compiler: &Compiler<'_>) -> Vec<String> {
    match compiler.host.list(path) {
        Some(names) => names
            .iter()
            .map(|name| format!("{path}/{name}"))
            .filter(|part| stays_inside(part))
            .flat_map(|part| files_under(&part, compiler))
            .collect(),
        None => Vec::from_iter(compiler.host.read_start(path).is_ok().then(|| path.to_string())),
    }
}
