//! Functions that the embedding program supplies, for `externalFunction`.

use crate::data::text::counted;
use crate::data::{Result, Value, ensure, fault};
use crate::ops::{Dim, Info, Shape};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::panic::RefUnwindSafe;
use std::sync::Arc;

/// May be called from any of the pool's threads, and from several at once.
pub type Implementation = dyn Fn(&[Value]) -> Result<Vec<Value>> + Send + Sync + RefUnwindSafe;

pub struct ExternalFunction {
    pub run: Box<Implementation>,
    /// The same arguments always give the same results, and nothing else happens.
    /// The optimizer may then share, move or drop a call.
    pub pure: bool,
    /// The rows and columns of each result, where they are promised. A broken promise is an error.
    pub shapes: Vec<[Size; 2]>,
}

/// Arguments count from 0.
#[derive(Clone, Copy, Debug)]
pub enum Size {
    Unknown,
    Fixed(u64),
    RowsOf(usize),
    ColumnsOf(usize),
}

impl ExternalFunction {
    /// Effectful, and of unknown shapes.
    pub fn new(
        run: impl Fn(&[Value]) -> Result<Vec<Value>> + Send + Sync + RefUnwindSafe + 'static,
    ) -> ExternalFunction {
        ExternalFunction { run: Box::new(run), pure: false, shapes: Vec::new() }
    }
}

/// One declaration's link to what was registered under its `classname`.
#[derive(Clone)]
pub struct External {
    pub name: Arc<str>,
    pub results: Arc<[Info]>,
    pub function: Option<Arc<ExternalFunction>>,
}

impl External {
    pub fn registered(&self) -> Result<&ExternalFunction> {
        let missing = || {
            fault!("no external function is registered as {:?}", self.name)
                .hint("only the program that embeds Hopscotch can supply one")
        };
        self.function.as_deref().ok_or_else(missing)
    }

    /// Holds the function to its declaration, on which the optimizer has relied.
    pub fn call(&self, arguments: &[Value]) -> Result<Vec<Value>> {
        let infos: Vec<Info> = arguments.iter().map(Info::of).collect();
        let expected = self.result_infos(&infos.iter().collect::<Vec<_>>());
        let mut results =
            (self.registered()?.run)(arguments).map_err(|fault| fault.within(format_args!("in {:?}", self.name)))?;
        ensure!(
            results.len() == expected.len(),
            "{:?} gave {}, but is declared with {}",
            self.name,
            counted(results.len(), "result"),
            expected.len()
        );
        for ((result, expected), number) in results.iter_mut().zip(&expected).zip(1..) {
            if let (Value::Scalar(scalar), Some(declared)) = (&mut *result, expected.scalar_type()) {
                *scalar = scalar.convert(declared)?;
            }
            ensure!(
                result.is_set() && expected.admits(result),
                "result {number} of {:?} is {}, but is declared as {}",
                self.name,
                Info::of(result).describe(),
                expected.describe()
            );
        }
        Ok(results)
    }

    pub fn result_infos(&self, arguments: &[&Info]) -> Vec<Info> {
        let dim = |size: Size| -> Dim {
            match size {
                Size::Unknown => None,
                Size::Fixed(size) => Some(size),
                Size::RowsOf(at) => arguments.get(at)?.rows(),
                Size::ColumnsOf(at) => arguments.get(at)?.cols(),
            }
        };
        let shapes = self.function.as_ref().map_or(&[][..], |function| &function.shapes);
        let result = |(at, declared): (usize, &Info)| match (declared, shapes.get(at)) {
            (Info::Matrix(_) | Info::Frame(_), Some(&[rows, cols])) => {
                declared.reshaped(Shape::new(dim(rows), dim(cols)))
            }
            _ => declared.clone(),
        };
        self.results.iter().enumerate().map(result).collect()
    }
}

impl PartialEq for External {
    fn eq(&self, other: &External) -> bool {
        self.name == other.name && self.results == other.results
    }
}

impl Eq for External {}

impl Hash for External {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
    }
}

impl fmt::Debug for External {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.name)
    }
}
