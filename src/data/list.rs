//! Lists of values, with or without names.

use super::{Result, Value, did_you_mean, ensure, fault};
use std::ops::Range;
use std::sync::Arc;

/// Printing and freeing a list recurse into it.
const MAX_DEPTH: u32 = 500;

#[derive(Clone, Debug, Default)]
pub struct List {
    items: Vec<Value>,
    names: Option<Vec<Arc<String>>>,
    /// At least the number of list levels below this one.
    depth: u32,
}

impl List {
    pub fn new(mut items: Vec<Value>, names: Option<Vec<Arc<String>>>) -> Result<List> {
        let mut list = List { items: Vec::new(), names, depth: 0 };
        items.iter_mut().try_for_each(|item| list.admit(item))?;
        Ok(List { items, ..list })
    }

    /// A carrier that is unpacked at once, so its depth does not matter.
    pub(super) fn of_results(items: Vec<Value>) -> List {
        List { items, names: None, depth: 0 }
    }

    fn admit(&mut self, item: &mut Value) -> Result<()> {
        if let Value::List(inner) = item {
            ensure!(inner.depth < MAX_DEPTH, "lists are nested more than {MAX_DEPTH} deep");
            self.depth = self.depth.max(inner.depth + 1);
        }
        item.own_its_cells()
    }

    pub fn items(&self) -> &[Value] {
        &self.items
    }

    pub fn into_items(self) -> Vec<Value> {
        self.items
    }

    pub fn names(&self) -> Option<&[Arc<String>]> {
        self.names.as_deref()
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        let names = self.names().ok_or_else(|| fault!("this list has no names, so it has no entry {name:?}"))?;
        names.iter().position(|known| **known == name).ok_or_else(|| {
            fault!("the list has no entry {name:?}")
                .maybe_hint(did_you_mean(name, names.iter().map(|name| name.as_str())))
        })
    }

    pub fn slice(&self, range: Range<usize>) -> List {
        let names = self.names().map(|names| names[range.clone()].to_vec());
        List { items: self.items[range].to_vec(), names, depth: self.depth }
    }

    /// A name replaces that of the place, in a list that has names.
    pub fn set(&mut self, position: usize, name: Option<Arc<String>>, mut item: Value) -> Result<()> {
        self.admit(&mut item)?;
        if let (Some(names), Some(name)) = (&mut self.names, name) {
            names[position] = name;
        }
        self.items[position] = item;
        Ok(())
    }

    /// Names are all or nothing, so in a named list an unnamed item gets an empty one.
    pub fn push(&mut self, name: Option<Arc<String>>, mut item: Value) -> Result<()> {
        self.admit(&mut item)?;
        if name.is_some() || self.names.is_some() {
            let names = self.names.get_or_insert_with(|| vec![Arc::default(); self.items.len()]);
            names.push(name.unwrap_or_default());
        }
        self.items.push(item);
        Ok(())
    }

    /// The removed entry, as a list of one.
    pub fn remove(&mut self, position: usize) -> List {
        let names = self.names.as_mut().map(|names| vec![names.remove(position)]);
        List { items: vec![self.items.remove(position)], names, depth: self.depth }
    }
}
