//! A folder that runs on SystemDS: the scripts without `task` markers, their data, and `submit.sh`.

use super::visit::{Part, parts_of_script};
use super::{Cluster, differences, submit};
use crate::compiler::Compiler;
use crate::diagnostic::Diagnostic;
use crate::formats;
use crate::host::normalize;
use crate::ir::{Dag, Node, Program};
use crate::resolve::Script;
use crate::syntax::Problem;
use crate::syntax::tree::{FunctionBody, Statement, StatementKind};
use serde::Serialize;

const MAIN_FILE: &str = "main.dml";
const SUBMIT_FILE: &str = "submit.sh";

/// Every path stays inside the folder. If there is an error among the diagnostics, there are no files.
#[derive(Debug, Default, Serialize)]
pub struct Export {
    /// Paths and texts.
    pub files: Vec<(String, String)>,
    /// The host's files that belong beside them. They can be large, so copying them is left to the caller.
    pub data: Vec<String>,
    /// Mostly warnings of what SystemDS does differently.
    pub diagnostics: Vec<Diagnostic>,
}

struct Exporter<'a> {
    compiler: &'a Compiler<'a>,
    export: Export,
    problems: Vec<Problem>,
}

/// `optimized` has the paths of files as constants, where they can be known.
pub(crate) fn export(compiler: &Compiler<'_>, optimized: &Program, cluster: &Cluster) -> Export {
    let mut exporter = Exporter { compiler, export: Export::default(), problems: Vec::new() };
    compiler.sources.own_scripts().for_each(|script| exporter.script(script));
    exporter.problems.extend(
        compiler.checked_main().0.iter().flat_map(|(program, _)| differences::in_program(program, &compiler.sources)),
    );
    let uses = |name| {
        optimized
            .dags()
            .flat_map(move |dag| dag.nodes.iter().filter(move |node| node.is(name)).map(move |node| (dag, node)))
    };
    let written: Vec<String> =
        uses("write").filter_map(|(dag, node)| dag.nodes[node.inputs[1]].info.text().map(normalize)).collect();
    uses("read").for_each(|(dag, node)| exporter.input(dag, node, &written));
    match submit::script(cluster, &compiler.options.bindings.arguments) {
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
        self.export.files.push((if is_main { MAIN_FILE.to_string() } else { name.clone() }, without_tasks(script)));
    }

    fn input(&mut self, dag: &Dag, read: &Node, written: &[String]) {
        let warning = |message: String| read.origin.problem(crate::data::Fault::new(message)).into_warning();
        let Some(path) = dag.nodes[read.inputs[0]].info.text().map(normalize) else {
            let message =
                "this path is computed during the run, so its file is not exported, and SystemDS may fail to read it";
            return self.problems.push(warning(message.to_string()));
        };
        let (host, metadata) = (self.compiler.host, format!("{path}.mtd"));
        if written.contains(&path) || self.export.data.contains(&path) {
            return;
        }
        if !stays_inside(&path) {
            return self.problems.push(warning(format!("{path} is outside the working folder, so it is not exported")));
        }
        let parts = files_under(&path, self.compiler);
        if parts.is_empty() {
            let missing = warning(format!("{path} is not here: put it beside the script before running it"));
            self.problems.push(missing.hint(format!("{metadata} must then give its real sizes")));
        }
        let quirk = parts
            .first()
            .and_then(|first| host.read_start(first).ok())
            .and_then(|start| formats::quirk_for_systemds(&start));
        self.problems.extend(quirk.map(|quirk| warning(format!("SystemDS may misread {path}, which has {quirk}"))));
        self.export.data.extend(parts);
        let described = host.read(&metadata).ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        if let Some(text) = described
            .or_else(|| describe(dag, read))
            .filter(|_| self.export.files.iter().all(|file| file.0 != metadata))
        {
            self.export.files.push((metadata, text));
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

/// Metadata for a CSV file that has none. With it, SystemDS plans without a pass over the data.
fn describe(dag: &Dag, read: &Node) -> Option<String> {
    let (rows, cols) =
        read.info.rows().zip(read.info.cols()).filter(|_| dag.nodes[read.inputs[1]].info.text() == Some("csv"))?;
    let data_type = read.info.kind()?.to_string();
    Some(format!("{:#}\n", serde_json::json!({ "data_type": data_type, "format": "csv", "rows": rows, "cols": cols })))
}

/// Lines keep their numbers. A task that is the whole body of a branch or loop leaves its braces to that.
fn without_tasks(script: &Script) -> String {
    let (text, parts) = (&script.file.text, parts_of_script(&script.tree));
    let statements = || parts.iter().filter_map(|part| if let Part::Statement(own) = part { Some(*own) } else { None });
    let bodies = statements().flat_map(|statement| match &statement.kind {
        StatementKind::If { arms, otherwise } => arms.iter().map(|arm| &arm.body).chain([otherwise]).collect(),
        StatementKind::While { body, .. } => vec![body],
        StatementKind::For(header) => vec![&header.body],
        _ => Vec::new(),
    });
    let whole_bodies: rustc_hash::FxHashSet<_> =
        bodies.filter(|body| body.len() == 1).map(|body| body[0].span).collect();

    let (tokens, mut cuts) = (crate::syntax::token_spans(script.id, text), Vec::new());
    for Statement { span, .. } in statements().filter(|own| matches!(own.kind, StatementKind::Task { .. })) {
        let [first, end] =
            [span.start, span.end].map(|offset| tokens.partition_point(|token| token.start < offset as usize));
        let is_bare_body = whole_bodies.contains(span) && &text[tokens[first - 1].clone()] != "{";
        let semicolons = tokens[end..].iter().take_while(|token| &text[(*token).clone()] == ";").count();
        cuts.extend(&tokens[first..first + if is_bare_body { 2 } else { 3 }]);
        cuts.extend(&tokens[end - usize::from(!is_bare_body)..end + semicolons]);
    }
    crate::sorting::sort_by_key(&mut cuts, |cut| cut.start);
    let (mut plain, mut copied) = (String::new(), 0);
    for cut in cuts {
        plain += &text[copied..cut.start];
        // So that what stood on either side stays apart.
        plain.extend(plain.ends_with(|last: char| !last.is_whitespace()).then_some(' '));
        copied = text.len() - text[cut.end..].trim_start_matches(' ').len();
    }
    plain + &text[copied..]
}
