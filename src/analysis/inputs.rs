//! The sizes of the files that a program reads, where they can be learnt before it runs.

use crate::data::{Kind, Value};
use crate::formats;
use crate::host::{Host, normalize};
use crate::ir::{Op, Program};
use crate::ops::{self, Info, Shape};
use rustc_hash::FxHashMap;
use std::sync::Mutex;

pub struct Inputs<'h> {
    host: &'h dyn Host,
    /// The paths that the program writes to, or `None` if it could write anywhere.
    written: Option<Vec<Vec<String>>>,
    described: Mutex<FxHashMap<Vec<Info>, Option<Info>>>,
}

/// The names in a path, as far as they tell files apart on every system.
fn names(path: &str) -> Vec<String> {
    normalize(path).split('/').map(|name| name.trim_end_matches(".mtd").to_lowercase()).collect()
}

/// Whether one may be the other, or a folder that holds it. Only the last name counts, since two spellings
/// may lead to one folder.
fn may_overlap(a: &[String], b: &[String]) -> bool {
    a.last().is_some_and(|last| b.contains(last)) || b.last().is_some_and(|last| a.contains(last))
}

impl<'h> Inputs<'h> {
    /// Trusts no file.
    pub fn unknown(host: &'h dyn Host) -> Inputs<'h> {
        Inputs { host, written: None, described: Mutex::default() }
    }

    /// `program` has had its constants propagated.
    pub fn of(program: &Program, host: &'h dyn Host) -> Inputs<'h> {
        let written = program.dags().flat_map(|dag| {
            dag.nodes.iter().filter_map(move |node| match &node.op {
                Op::External(external) if !external.function.as_ref().is_some_and(|function| function.pure) => {
                    Some(None)
                }
                _ => node.is("write").then(|| dag.nodes[node.inputs[1]].info.text().map(names)),
            })
        });
        Inputs { written: written.collect(), ..Inputs::unknown(host) }
    }

    /// The result of a `read` with these arguments.
    pub fn describe(&self, arguments: &[&Info]) -> Option<Info> {
        let (path, written) = (arguments[0].text()?, self.written.as_ref()?);
        if written.iter().any(|written| may_overlap(written, &names(path))) {
            return None;
        }
        let key = arguments.iter().map(|&argument| argument.clone()).collect();
        self.described.lock().unwrap().entry(key).or_insert_with(|| self.outline(path, arguments)).clone()
    }

    fn outline(&self, path: &str, arguments: &[&Info]) -> Option<Info> {
        let values = known_arguments(arguments)?;
        let outline = formats::outline(path, ops::read_settings(&values).ok()?, &self.host).ok()?;
        let shape = outline.dims.map_or(Shape::UNKNOWN, |(rows, cols)| Shape::exact(rows, cols));
        Some(match outline.data_type {
            // A stated count of non-zeros is not checked, so it must not be the one value that is relied on.
            Kind::Matrix => shape.with_nonzeros(outline.nonzeros.filter(|&count| count > 0)).into(),
            Kind::Frame => Info::Frame(shape),
            kind => Info::of_kind(kind),
        })
    }
}

/// The values of a call's arguments, if all are constants.
pub fn known_arguments(arguments: &[&Info]) -> Option<Vec<Value>> {
    arguments.iter().map(|argument| value_of(argument)).collect()
}

fn value_of(info: &Info) -> Option<Value> {
    match (info, info.items()) {
        (Info::Absent, _) => Some(Value::Unset),
        (_, Some(items)) => {
            crate::data::List::new(items.iter().map(|item| value_of(&item.1)).collect::<Option<_>>()?, None)
                .ok()
                .map(Value::from)
        }
        _ => info.constant().cloned().map(Value::Scalar),
    }
}
