//! A primitive, and the methods with which a definition fills one in.

use super::Info;
use super::signature::{self, Parameter, Presence, Signature};
use super::work::{self, Rate, Work};
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
use crate::data::{Fault, Kind, Result, ScalarType, Value, fault, memory};
use crate::formats::{Files, Remarks, Written};
use smallvec::SmallVec;
use std::fmt;
use std::hash::{Hash, Hasher};

/// What an evaluation may ask of the run.
pub trait Context {
    fn files(&self) -> &dyn Files;
    fn write(&self, written: Written);
    fn print(&self, text: String);
    /// Given once, however often the operator runs.
    fn warn(&self, warning: Fault);
    /// Given once for each file.
    fn remark_on(&self, path: &str, remarks: Remarks);
    fn now(&self) -> u64;
    /// The same for each run under one seed, however the run is scheduled.
    fn fresh_seed(&self) -> i64;
}

/// What an operator does, or depends on, besides its inputs and its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    /// Unless its `seed` argument is given.
    Random,
    Clock,
    Reads,
    Writes,
    Prints,
    Stops,
}

/// Lets the machine compute on scalars directly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    General,
    Unary(UnaryOp),
    Binary(BinaryOp),
    Choose,
    ReadCell,
    Assign,
}

/// What an evaluation can fail on, memory aside.
#[derive(Clone, Copy, PartialEq)]
pub enum Fails {
    Never,
    /// Only on what its shape rule checks.
    OnSizes,
    OnValues,
}

type ShapeRule = Box<dyn Fn(&[&Info]) -> Result<Info> + Send + Sync>;
type CostRule = Box<dyn Fn(&[&Info], &Info) -> Option<Work> + Send + Sync>;
type Evaluation = Box<dyn Fn(Option<&dyn Context>, &mut [Value]) -> Result<Value> + Send + Sync>;

pub struct Primitive {
    pub name: &'static str,
    pub signature: &'static str,
    pub family: &'static str,
    pub doc: String,
    pub aliases: Vec<&'static str>,
    pub parameters: Vec<Parameter>,
    /// Other orders in which positional arguments are taken, told apart by their length.
    pub other_orders: Vec<Vec<usize>>,
    pub results: Vec<&'static str>,
    /// Only the compiler uses it: scripts cannot call it by name.
    pub internal: bool,
    /// Its arguments' names matter to SystemDS too, so a wrong one is an error.
    pub by_name: bool,
    pub supported: bool,
    pub role: Role,
    fails: Fails,
    effect: Effect,
    needs_context: bool,
    shape: ShapeRule,
    cost: CostRule,
    eval: Evaluation,
}

impl Primitive {
    pub fn names(&self) -> impl Iterator<Item = &'static str> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }

    pub fn is_variadic(&self) -> bool {
        self.parameters.last().is_some_and(|last| last.presence == Presence::Rest)
    }

    pub fn effect<'a>(&self, input: impl Fn(usize) -> &'a Info) -> Effect {
        let seed = || input(self.parameters.iter().position(|parameter| parameter.name == "seed")?).integer();
        if self.effect == Effect::Random && seed().is_some_and(|seed| seed != -1) { Effect::None } else { self.effect }
    }

    /// Checks the inputs as far as they are known, and gives what is then known of the result.
    pub fn check(&self, inputs: &[&Info]) -> Result<Info> {
        for (at, input) in inputs.iter().enumerate() {
            let parameter = &self.parameters[at.min(self.parameters.len() - 1)];
            if input.kind().is_some_and(|kind| !parameter.kinds.is_empty() && !parameter.kinds.contains(&kind)) {
                return Err(self.wrong_kind(parameter, input));
            }
        }
        let result = (self.shape)(inputs).map_err(|fault| self.named(fault))?;
        result.shape().within_limits()?;
        Ok(result)
    }

    /// `check`, which also computes a scalar result from constant inputs.
    pub fn infer(&self, inputs: &[&Info]) -> Result<Info> {
        let result = self.check(inputs)?;
        let constant = |input: &&Info| {
            if input.is_given() { input.constant().cloned().map(Value::Scalar) } else { Some(Value::Unset) }
        };
        if matches!(result, Info::Scalar(_))
            && !self.needs_context
            && let Some(mut values) = inputs.iter().map(constant).collect::<Option<SmallVec<[Value; 4]>>>()
        {
            let value = (self.eval)(None, &mut values).map_err(|fault| self.named(fault))?;
            return Ok(Info::folded(value.scalar()?.clone()));
        }
        Ok(result)
    }

    /// Whether what is known of the inputs rules out an error.
    pub fn cannot_fail(&self, inputs: &[&Info]) -> bool {
        let is_number = |input: &Info| input.scalar_type().is_some_and(|known| known != ScalarType::Text);
        let is_exact = |input: &&Info| {
            !input.is_given()
                || input.is_matrix() && !input.lacks_sizes()
                || is_number(input) && input.constant().is_some()
        };
        let matrices = inputs.iter().filter(|input| input.is_matrix()).count();
        let is_cellwise = matches!(self.role, Role::Unary(_) | Role::Binary(_));
        let fails_on_some_integers = match self.role {
            Role::Binary(op) => op.can_fail_on_integers(),
            Role::Unary(op) => matches!(op, UnaryOp::Negate | UnaryOp::Abs),
            _ => false,
        };
        let has_a_double = inputs.iter().any(|input| input.scalar_type() == Some(ScalarType::Double));
        let is_decided = match self.fails {
            _ if fails_on_some_integers && matrices == 0 && !has_a_double => {
                self.infer(inputs).is_ok_and(|result| result.constant().is_some())
            }
            Fails::OnValues => false,
            _ if inputs.iter().all(is_exact) => true,
            fails => {
                (is_cellwise || fails == Fails::Never)
                    && matrices <= 1
                    && inputs.iter().all(|input| input.is_matrix() || !input.is_given() || is_number(input))
            }
        };
        is_decided && self.check(inputs).is_ok()
    }

    /// `None` where a size that matters is unknown.
    pub fn work(&self, inputs: &[&Info], result: &Info) -> Option<Work> {
        (self.cost)(inputs, result)
    }

    /// Takes the arguments. Several results come back as a list.
    pub fn evaluate(&self, context: &dyn Context, arguments: &mut [Value]) -> Result<Value> {
        let infos: SmallVec<[Info; 6]> = arguments.iter().map(Info::of).collect();
        let expected = self.check(&infos.iter().collect::<SmallVec<[&Info; 6]>>())?;
        // Whatever can be large asks for its own memory. This notices when small things have added up.
        let run = || memory::require(0).and_then(|()| (self.eval)(Some(context), arguments));
        let result = memory::guarded(run).map_err(|fault| self.named(fault))?;
        debug_assert!(expected.admits(&result), "{} gave {}, not {expected}", self.name, Info::of(&result));
        Ok(result)
    }

    #[cold]
    fn wrong_kind(&self, parameter: &Parameter, found: &Info) -> Fault {
        let wanted = parameter.kinds.iter().map(|kind| format!("a {kind}")).collect::<Vec<_>>().join(" or ");
        let conversion = match (parameter.kinds[0], found.kind()) {
            (Kind::List, _) => "list".to_string(),
            (kind, _) => format!("as.{kind}"),
        };
        let fault = fault!("`{}` must be {wanted}, but is {}", parameter.name, found.describe());
        self.named(fault.hint(format!("convert it with `{conversion}(...)`")))
    }

    #[cold]
    fn named(&self, fault: Fault) -> Fault {
        let speaks_for_itself = self.internal || matches!(self.effect, Effect::Reads | Effect::Writes | Effect::Stops);
        if speaks_for_itself { fault } else { fault.within(format_args!("`{}`", self.name)) }
    }
}

/// The definitions so far.
#[derive(Default)]
pub struct Registry {
    pub family: &'static str,
    pub primitives: Vec<Primitive>,
}

impl Registry {
    pub fn define(&mut self, signature: &'static str, doc: impl Into<String>) -> &mut Primitive {
        let Signature { name, parameters, results } = signature::parse(signature);
        self.primitives.push_mut(Primitive {
            name,
            signature,
            family: self.family,
            doc: doc.into(),
            aliases: Vec::new(),
            by_name: parameters.iter().any(|parameter| matches!(parameter.presence, Presence::Default(_))),
            parameters,
            other_orders: Vec::new(),
            results,
            internal: false,
            supported: true,
            role: Role::General,
            fails: Fails::OnValues,
            effect: Effect::None,
            needs_context: false,
            shape: Box::new(move |_| unreachable!("{name} has no shape rule")),
            cost: Box::new(work::touching_all),
            eval: Box::new(move |_, _| unreachable!("{name} has no evaluation")),
        })
    }
}

fn fixed<'a, const N: usize>(inputs: &[&'a Info]) -> [&'a Info; N] {
    inputs.try_into().expect("a rule takes one input for each parameter")
}

fn taken<const N: usize>(arguments: &mut [Value]) -> [Value; N] {
    assert_eq!(arguments.len(), N, "an evaluation takes one argument for each parameter");
    std::array::from_fn(|at| std::mem::take(&mut arguments[at]))
}

/// The clauses of a definition. The closures take one input for each parameter; those that end in
/// `_all` take a slice instead.
impl Primitive {
    pub(super) fn alias(&mut self, name: &'static str) -> &mut Self {
        self.aliases.push(name);
        self
    }

    pub(super) fn also_in_order(&mut self, names: &[&str]) -> &mut Self {
        let position = |name: &&str| {
            self.parameters.iter().position(|parameter| parameter.name == *name).expect("a parameter's name")
        };
        self.other_orders.push(names.iter().map(position).collect());
        self
    }

    pub(super) fn by_name(&mut self, matters: bool) -> &mut Self {
        self.by_name = matters;
        self
    }

    pub(super) fn internal(&mut self) -> &mut Self {
        self.internal = true;
        self
    }

    pub(super) fn fails(&mut self, fails: Fails) -> &mut Self {
        self.fails = fails;
        self
    }

    pub(super) fn role(&mut self, role: Role) -> &mut Self {
        self.role = role;
        self
    }

    pub(super) fn shape<const N: usize, R: Into<Info>>(
        &mut self,
        rule: impl Fn([&Info; N]) -> Result<R> + Send + Sync + 'static,
    ) -> &mut Self {
        self.shape_all(move |inputs| rule(fixed(inputs)).map(Into::into))
    }

    pub(super) fn shape_all(&mut self, rule: impl Fn(&[&Info]) -> Result<Info> + Send + Sync + 'static) -> &mut Self {
        self.shape = Box::new(rule);
        self
    }

    /// The shape rule of a primitive that accepts any sizes and always gives the same kind of result.
    pub(super) fn gives(&mut self, result: Info) -> &mut Self {
        self.shape_all(move |_| Ok(result.clone()))
    }

    pub(super) fn cost(&mut self, rule: impl Fn(&[&Info], &Info) -> Option<Work> + Send + Sync + 'static) -> &mut Self {
        self.cost = Box::new(rule);
        self
    }

    /// The cost of a primitive that does one unit of work for each cell of its largest input or result.
    pub(super) fn cost_per_cell(&mut self, rate: Rate) -> &mut Self {
        self.cost(move |inputs, result| {
            let mut all = inputs.iter().copied().chain([result]);
            Some(rate.times(all.try_fold(0.0, |most, info| Some(info.stored_cells()?.max(most)))?))
        })
    }

    /// The cost of a primitive that reads no cells.
    pub(super) fn costs_nothing(&mut self) -> &mut Self {
        self.cost(|_, _| Some(Rate::Stream.times(0.0)))
    }

    pub(super) fn eval<const N: usize, R: Into<Value>>(
        &mut self,
        run: impl Fn([Value; N]) -> Result<R> + Send + Sync + 'static,
    ) -> &mut Self {
        self.eval_all(move |arguments| run(taken(arguments)).map(Into::into))
    }

    pub(super) fn eval_all(
        &mut self,
        run: impl Fn(&mut [Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> &mut Self {
        self.eval = Box::new(move |_, arguments| run(arguments));
        self
    }

    pub(super) fn eval_with<const N: usize, R: Into<Value>>(
        &mut self,
        effect: Effect,
        run: impl Fn(&dyn Context, [Value; N]) -> Result<R> + Send + Sync + 'static,
    ) -> &mut Self {
        self.eval_all_with(effect, move |context, arguments| run(context, taken(arguments)).map(Into::into))
    }

    pub(super) fn eval_all_with(
        &mut self,
        effect: Effect,
        run: impl Fn(&dyn Context, &mut [Value]) -> Result<Value> + Send + Sync + 'static,
    ) -> &mut Self {
        (self.effect, self.needs_context) = (effect, true);
        self.eval = Box::new(move |context, arguments| run(context.expect("never folded"), arguments));
        self
    }

    /// Refuses every use, giving the documentation as the reason.
    pub(super) fn unsupported(&mut self) {
        let (name, reason) = (self.name, self.doc.clone());
        (self.supported, self.effect) = (false, Effect::Stops);
        self.shape_all(move |_| Err(fault!("`{name}` is not supported").hint(reason.clone())));
    }
}

impl PartialEq for Primitive {
    fn eq(&self, other: &Primitive) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Eq for Primitive {}

impl Hash for Primitive {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::ptr::hash(self, state);
    }
}

impl fmt::Debug for Primitive {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name)
    }
}
