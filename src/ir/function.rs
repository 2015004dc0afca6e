//! Functions, their variables, and whole programs.

use super::{Block, Dag, Node, Op, each_block, each_block_mut, index_type};
use crate::data::{Kind, Result, ScalarType, Value, fault};
use crate::ops::Info;
use crate::syntax::Span;
use std::sync::Arc;

index_type!(FunctionId, Function);
index_type!(VarId, Variable);

pub const MAIN: FunctionId = FunctionId::new(0);

#[derive(Clone, Debug, Default)]
pub struct Program {
    pub functions: Vec<Function>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: Arc<str>,
    pub span: Span,
    pub parameters: Vec<Port>,
    pub results: Vec<Port>,
    pub variables: Vec<Variable>,
    pub body: Vec<Block>,
    /// The body is compiled again on each entry, with the arguments' sizes.
    pub recompile_on_entry: bool,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: Arc<str>,
    /// Made by the compiler.
    pub temporary: bool,
}

impl Variable {
    pub fn temporary(variables: &mut Vec<Variable>) -> VarId {
        variables.push(Variable { name: format!("_{}", variables.len()).into(), temporary: true });
        VarId::new(variables.len() - 1)
    }
}

/// A parameter or a result.
#[derive(Clone, Debug)]
pub struct Port {
    pub variable: VarId,
    pub declared: Declared,
    pub span: Span,
    /// What is known of its value, on entry or on return.
    pub info: Info,
    /// Whether a result is assigned, and of its declared kind, on every path.
    pub passes_check: bool,
    /// Whether the function may have to wait for a task's value of this result before it returns.
    pub awaited: bool,
}

impl Port {
    pub fn new(variable: VarId, declared: Declared, span: Span, info: Info) -> Port {
        Port { variable, declared, span, info, passes_check: false, awaited: false }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Declared {
    pub kind: Option<Kind>,
    pub scalar_type: Option<ScalarType>,
}

impl Declared {
    pub const ANY: Declared = Declared { kind: None, scalar_type: None };

    fn check_kind(self, found: &Info, role: impl Fn() -> String) -> Result<()> {
        match (self.kind, found.kind()) {
            (Some(wanted), Some(kind)) if wanted != kind => {
                let conversion = if wanted == Kind::List { "list".to_string() } else { format!("as.{wanted}") };
                Err(fault!("{} must be a {wanted}, but is {}", role(), found.describe())
                    .hint(format!("convert it with `{conversion}(...)`")))
            }
            _ => Ok(()),
        }
    }

    /// Whether such a value is known to have the declared kind.
    pub fn admits(self, found: &Info) -> bool {
        self.kind.is_none() || found.kind() == self.kind
    }

    /// What is known of a result: it has the declared kind, but keeps its own scalar type.
    pub fn as_result(self, found: &Info) -> Info {
        match self.kind {
            Some(kind) if found.kind() != Some(kind) => Info::of_kind(kind),
            _ => found.clone(),
        }
    }

    /// What is known of an argument once it is converted to the declared type.
    pub fn as_argument(self, found: &Info) -> Info {
        match self.scalar_type {
            Some(wanted) => found
                .constant()
                .and_then(|scalar| scalar.convert(wanted).ok())
                .map_or(Info::Scalar(Some(wanted)), Info::Constant),
            None => self.as_result(found),
        }
    }
}

impl Function {
    pub fn new(name: Arc<str>, span: Span) -> Function {
        let (parameters, results, variables, body) = Default::default();
        Function { name, span, parameters, results, variables, body, recompile_on_entry: false }
    }

    /// As in the source: a copy of `f` is called `f#2`.
    pub fn source_name(&self) -> &str {
        self.name.split('#').next().unwrap_or_default()
    }

    pub fn is_copy(&self) -> bool {
        self.name.contains('#')
    }

    /// In operators.
    pub fn size(&self) -> usize {
        self.nodes().filter(|node| !node.op.is_leaf()).count()
    }

    pub fn redirect_calls(&mut self, new: impl Fn(FunctionId) -> FunctionId) {
        each_block_mut(&mut self.body, &mut |block| {
            for node in &mut block.dag.nodes {
                if let Op::Call(callee) = &mut node.op {
                    *callee = new(*callee);
                }
            }
        });
    }

    pub fn nodes(&self) -> impl Iterator<Item = &Node> {
        each_block(&self.body).flat_map(|block| &block.dag.nodes)
    }

    pub fn add_variable(&mut self, name: impl Into<Arc<str>>, temporary: bool) -> VarId {
        self.variables.push(Variable { name: name.into(), temporary });
        VarId::new(self.variables.len() - 1)
    }

    fn role(&self, noun: &str, port: &Port) -> String {
        format!("the {noun} `{}` of `{}`", self.variables[port.variable].name, self.source_name())
    }

    pub fn check_argument(&self, position: usize, found: &Info) -> Result<()> {
        let port = &self.parameters[position];
        port.declared.check_kind(found, || self.role("argument", port))
    }

    /// Checks an argument's kind, and converts a scalar to the declared type.
    #[inline]
    pub fn admit_argument(&self, position: usize, value: Value) -> Result<Value> {
        let port = &self.parameters[position];
        match (&value, port.declared.scalar_type) {
            (Value::Scalar(scalar), Some(wanted)) if scalar.scalar_type() != wanted => {
                scalar.convert(wanted).map(Value::Scalar).map_err(|fault| fault.within(self.role("argument", port)))
            }
            _ if value.kind() == port.declared.kind => Ok(value),
            // It is only passed on where it needs no check.
            (Value::Pending(_), _) => Ok(value),
            _ => self.check_argument(position, &Info::of(&value)).map(|()| value),
        }
    }

    #[inline]
    pub fn check_result(&self, port: &Port, value: &Value) -> Result<()> {
        match value.kind() {
            None if value.is_set() => Ok(()),
            None => Err(fault!("{} was never assigned", self.role("result", port))),
            kind if kind == port.declared.kind => Ok(()),
            _ => port.declared.check_kind(&Info::of(value), || self.role("result", port)),
        }
    }

    /// What is known of a call's value.
    pub fn result_info(&self) -> Info {
        Info::of_results(self.results.iter().map(|port| port.info.clone()).collect())
    }
}

impl Program {
    /// Numbers its name, if that is taken.
    pub fn add_function(&mut self, mut function: Function) -> FunctionId {
        let kin = self.functions.iter().filter(|other| other.source_name() == function.source_name());
        if let Some(last) =
            kin.map(|other| other.name.split_once('#').and_then(|(_, number)| number.parse().ok()).unwrap_or(1)).max()
        {
            function.name = format!("{}#{}", function.source_name(), last + 1_usize).into();
        }
        self.functions.push(function);
        FunctionId::new(self.functions.len() - 1)
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId::new)
    }

    pub fn dags(&self) -> impl Iterator<Item = &Dag> {
        self.functions.iter().flat_map(|function| each_block(&function.body)).map(|block| &block.dag)
    }

    pub fn result_count(&self, op: &Op) -> usize {
        match op {
            Op::Primitive(primitive) => primitive.results.len(),
            Op::Call(callee) => self.functions[*callee].results.len(),
            Op::External(external) => external.results.len(),
            _ => 1,
        }
    }
}
