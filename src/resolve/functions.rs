//! Finding functions by name, and declaring them in the program.

use super::builder::Builder;
use super::{Resolver, Script, Sources, builtin_names};
use crate::data::{Kind, ScalarType, did_you_mean};
use crate::ir::{Declared, External, Function, FunctionId, MAIN, Op, Port};
use crate::ops::{self, Info};
use crate::syntax::tree::{self, ExprKind, FunctionBody};
use crate::syntax::{Problem, Span};
use std::sync::Arc;

/// A function written in DML.
#[derive(Clone, Copy)]
pub struct Callee<'s> {
    pub script: &'s Script,
    pub position: usize,
}

/// The arguments that `eval` has for a function.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Supplied {
    Positional(usize),
    Named(Vec<Arc<String>>),
}

impl<'s> Callee<'s> {
    fn within(script: &'s Script, name: &str) -> Option<Callee<'s>> {
        script.function(name).map(|position| Callee { script, position })
    }

    pub fn tree(self) -> &'s tree::Function {
        &self.script.tree.functions[self.position]
    }

    /// A library script may have `s_NAME` beside `m_NAME`, for a call whose first argument is a scalar.
    pub fn for_a_scalar(self) -> Callee<'s> {
        let name =
            self.tree().name.text.strip_prefix("m_").filter(|_| self.script.file.name.contains("scripts/builtin/"));
        name.and_then(|name| Callee::within(self.script, &format!("s_{name}"))).unwrap_or(self)
    }

    /// `eval` spreads a lone list over the parameters of any other function.
    pub fn takes_one_list(self) -> bool {
        matches!(&self.tree().parameters[..], [only] if declared(only).is_ok_and(|declared| declared.kind == Some(Kind::List)))
    }

    /// As users know it: `lm` for the library's `m_lm`, and `affine::forward` for a function in a sourced file.
    fn shown_name(self, main: &Script) -> String {
        let (name, path) = (&self.tree().name.text, &self.script.file.name);
        let stem = path.rsplit('/').next().unwrap_or(path).trim_end_matches(".dml");
        match name.strip_prefix("m_").or(name.strip_prefix("s_")) {
            _ if self.script.id == main.id => name.clone(),
            Some(entry) if entry == stem => entry.to_string(),
            _ => format!("{stem}::{name}"),
        }
    }
}

impl Sources<'_> {
    pub fn builtin(&self, name: &str, span: Span) -> Result<Option<Callee<'_>>, Problem> {
        let name = if name == "FDR" { "fdr" } else { name };
        if !builtin_names().any(|known| known == name) {
            return Ok(None);
        }
        let script =
            self.find(&format!("scripts/builtin/{name}.dml")).map_err(|message| Problem::error(span, message))?;
        let entry = |script| {
            ["m_", "s_", "f_", ""].iter().find_map(|prefix| Callee::within(script, &format!("{prefix}{name}")))
        };
        Ok(script.map(Script::well_formed).transpose()?.and_then(entry))
    }

    /// A function of this file or, with `::`, of one that it sources.
    pub(super) fn own_function<'s>(
        &'s self,
        from: &'s Script,
        name: &str,
        span: Span,
    ) -> Result<Option<Callee<'s>>, Problem> {
        let Some((namespace, plain)) = name.rsplit_once("::") else { return Ok(Callee::within(from, name)) };
        let Some(import) = from.tree.imports.iter().find(|import| import.namespace.text == namespace) else {
            let close = did_you_mean(namespace, from.tree.imports.iter().map(|import| import.namespace.text.as_str()));
            let hint = close.unwrap_or_else(|| format!("load one with `source(\"file.dml\") as {namespace}`"));
            return Err(Problem::error(span, format!("no file is sourced as `{namespace}`")).hint(hint));
        };
        let script = self.import(import).map_err(|problem| problem.called_from([span]))?.well_formed()?;
        let close = || did_you_mean(plain, script.tree.functions.iter().map(|function| function.name.text.as_str()));
        let missing =
            || Problem::error(span, format!("{} has no function `{plain}`", script.file.name)).maybe_hint(close());
        match Callee::within(script, plain) {
            Some(callee) => Ok(Some(callee)),
            // SystemDS loads the library functions that a file calls into that file's namespace.
            None => self.builtin(plain, span)?.ok_or_else(missing).map(Some),
        }
    }

    pub(super) fn library_function<'s>(
        &'s self,
        from: &'s Script,
        name: &str,
        span: Span,
    ) -> Result<Callee<'s>, Problem> {
        self.builtin(name, span)?.ok_or_else(|| {
            let own = from.tree.functions.iter().map(|function| function.name.text.as_str());
            let primitives =
                ops::all().iter().filter(|primitive| !primitive.internal).flat_map(|primitive| primitive.names());
            let known =
                builtin_names().chain(primitives).chain(["eval", "exists", "ifdef"]).map(|name| -> &str { name });
            let hint = super::foreign::hint_for_function(name)
                .or_else(|| did_you_mean(name, own.chain(known).filter(|known| *known != name)));
            Problem::error(span, format!("there is no function `{name}`")).maybe_hint(hint)
        })
    }

    /// The function that `eval` means by `name`, where it stands at `span`.
    pub fn eval_target(&self, name: &str, span: Span) -> Result<Callee<'_>, Problem> {
        let from = self.get(span.file);
        // SystemDS spells a namespace as its file's path.
        if let Some((path, plain)) = name.rsplit_once("::").filter(|(path, _)| path.ends_with(".dml")) {
            let sourced = self
                .own_scripts()
                .chain([from])
                .flat_map(|script| &script.tree.imports)
                .filter_map(|import| self.import(import).ok());
            let wanted = crate::host::normalize(path);
            let found = sourced
                .filter(|script| script.file.name.ends_with(wanted.trim_start_matches('/')))
                .find_map(|script| Callee::within(script, plain));
            return found
                .ok_or_else(|| Problem::error(span, format!("no sourced file {path} has a function `{plain}`")));
        }
        // The user's function comes first: the library is given its name, and must not find a helper of its own.
        let found = match (self.own_function(self.main(), name, span), self.own_function(from, name, span)) {
            (Ok(Some(own)), Ok(Some(nearer))) => Some(if from.file.in_library { own } else { nearer }),
            (Ok(Some(own)), _) => Some(own),
            (_, nearer) => nearer?,
        };
        let plain = name.strip_prefix("m_").filter(|plain| builtin_names().any(|known| known == *plain));
        found.map_or_else(|| self.library_function(self.main(), plain.unwrap_or(name), span), Ok)
    }
}

fn declared(parameter: &tree::Parameter) -> Result<Declared, Problem> {
    let unknown = |name: &tree::Name| {
        let hint = "the types are Double, Integer, Boolean, String, Matrix[Double], Frame[Unknown] and List[Unknown]";
        Problem::error(name.span, format!("`{}` is not a type", name.text)).hint(hint)
    };
    let scalar_type = match parameter.element.text.to_lowercase().as_str() {
        "double" => Some(ScalarType::Double),
        "int" | "integer" => Some(ScalarType::Integer),
        "boolean" => Some(ScalarType::Boolean),
        "string" => Some(ScalarType::Text),
        "unknown" => None,
        _ => return Err(unknown(&parameter.element)),
    };
    let kind = match parameter.container.as_ref().map(|name| (name.text.to_lowercase(), name)) {
        None => scalar_type.map(|_| Kind::Scalar),
        Some((word, name)) => Some(
            [Kind::Scalar, Kind::Matrix, Kind::Frame, Kind::List]
                .into_iter()
                .find(|kind| kind.to_string() == word)
                .ok_or_else(|| unknown(name))?,
        ),
    };
    Ok(Declared { kind, scalar_type: scalar_type.filter(|_| kind == Some(Kind::Scalar)) })
}

impl<'s> Resolver<'s> {
    pub(super) fn declare_all(&mut self, script: &'s Script) {
        for (position, function) in script.tree.functions.iter().enumerate() {
            match script.function(&function.name.text).filter(|&first| first != position) {
                None => _ = self.declare(Callee { script, position }),
                Some(first) => self.problems.push(
                    Problem::error(function.name.span, format!("`{}` is defined twice", function.name.text))
                        .label(script.tree.functions[first].name.span, "first defined here"),
                ),
            }
        }
    }

    /// Adds the function's header to the program, once. Its body follows later.
    pub(super) fn declare(&mut self, callee: Callee<'s>) -> FunctionId {
        let (id, tree) = (FunctionId::new(self.program.functions.len()), callee.tree());
        let known = *self.declared.entry((callee.script.id, callee.position)).or_insert(id);
        if known != id {
            return known;
        }
        let name = callee.shown_name(self.sources.main());
        let uses =
            self.names.entry(name.clone()).and_modify(|uses| *uses += 1).or_insert(1 + usize::from(name == "main"));
        let name = if *uses == 1 { name } else { format!("{name}#{uses}") }.into();
        let mut function = Function::new(name, tree.name.span);
        function.parameters = self.ports(&mut function, &tree.parameters, Declared::as_argument);
        function.results = self.ports(&mut function, &tree.results, Declared::as_result);
        self.program.functions.push(function);
        self.pending.push((id, callee));
        id
    }

    fn ports(
        &mut self,
        function: &mut Function,
        list: &[tree::Parameter],
        info: fn(Declared, &Info) -> Info,
    ) -> Vec<Port> {
        let mut ports: Vec<Port> = Vec::new();
        for parameter in list {
            let name = &parameter.name;
            let existing =
                function.variables.iter().position(|variable| *variable.name == name.text).map(crate::ir::VarId::new);
            let variable = existing.unwrap_or_else(|| function.add_variable(name.text.as_str(), false));
            if ports.iter().any(|port| port.variable == variable) && !self.sources.in_library(name.span) {
                self.problems.push(Problem::error(name.span, format!("`{}` is listed twice", name.text)));
            }
            let declared = declared(parameter).map_err(|problem| self.problems.push(problem)).unwrap_or(Declared::ANY);
            ports.push(Port {
                variable,
                declared,
                span: name.span,
                info: info(declared, &Info::Any),
                passes_check: false,
                awaited: false,
            });
        }
        ports
    }
}

impl<'s> Builder<'_, 's> {
    pub(super) fn function_body(&mut self, tree: &'s tree::Function) {
        match &tree.body {
            FunctionBody::Statements(statements) => {
                self.statements(statements);
                self.check_results(tree, statements.is_empty());
            }
            FunctionBody::External(settings) => self.external_body(tree, settings),
        }
    }

    fn external_body(&mut self, tree: &tree::Function, settings: &[tree::Argument]) {
        let span = tree.name.span;
        let setting =
            settings.iter().find(|setting| setting.name.as_ref().is_some_and(|name| name.text == "classname"));
        let Some(ExprKind::Text(name)) = setting.map(|setting| &setting.value.kind) else {
            return self
                .report(Problem::error(span, "an external function needs `implemented in (classname=\"name\")`"));
        };
        let (parameters, results) = (self.function().parameters.clone(), self.function().results.clone());
        let function = self.resolver.bindings.externals.get(name).cloned();
        let external = External {
            name: name.as_str().into(),
            results: results.iter().map(|port| port.declared.as_argument(&Info::Any)).collect(),
            function,
        };
        let inputs: Vec<_> = parameters.iter().map(|port| self.read(port.variable, port.span)).collect();
        let call = self.add(Op::External(external), &inputs, span);
        self.assign_results(&results, call, span);
    }

    fn assign_results(&mut self, results: &[Port], call: super::builder::Handle, span: Span) {
        self.cover(span);
        for (port, value) in results.iter().zip(self.results_of(call, results.len(), span)) {
            self.write(port.variable, value);
        }
    }

    /// Makes the main function a wrapper around `callee`, which fills in the defaults.
    pub(super) fn forward_to(&mut self, callee: Callee<'s>, supplied: &Supplied) {
        // An empty span marks code that is in no file, and is left out of traces.
        let span = callee.tree().name.span.start_only();
        let names: Vec<Option<tree::Name>> = match supplied {
            Supplied::Positional(count) => vec![None; *count],
            Supplied::Named(names) => {
                names.iter().map(|name| Some(tree::Name { text: name.to_string(), span })).collect()
            }
        };
        let port = |variable, info| Port::new(variable, Declared::ANY, span, info);
        let mut arguments = Vec::new();
        for (name, number) in names.iter().zip(1..) {
            let variable = self.function().add_variable(format!("argument{number}"), true);
            self.function().parameters.push(port(variable, Info::Any));
            arguments.push(super::arguments::Given { name: name.as_ref(), value: self.read(variable, span), span });
        }
        let call = self.call_function(callee, arguments, span, true).unwrap_or_else(|problem| self.failed(problem));
        for result in &callee.tree().results {
            let variable = self.function().add_variable(result.name.text.as_str(), true);
            self.function().results.push(port(variable, Info::Any));
        }
        let results = self.resolver.program.functions[MAIN].results.clone();
        self.assign_results(&results, call, span);
    }
}
