//! What SystemDS offers and we refuse, each with its reason.

use super::prelude::*;

#[rustfmt::skip]
const REFUSED: &[(&str, &str)] = &[
    ("federated(...arguments: any)", "Federated data lives on other machines, which a script here cannot reach: use `read`."),
    ("paramserv(...arguments: any)", "There is no parameter server: train in a loop, with `parfor` for independent parts."),
    ("lineage(...arguments: any)", "A lineage trace lists SystemDS's own instructions, which do not exist here: see the plan instead."),
    ("autoDiff(...arguments: any)", "It differentiates a lineage trace: use the `backward` functions of the `nn` library."),
    ("transformmeta(...arguments: any)", "It reads a folder layout that SystemDS no longer writes: `read` the metadata frame instead."),
    ("tensor(...arguments: any)", "There are no tensors: keep one sample in each row of a matrix."),
    ("sql(...arguments: any)", "A script here cannot reach a database: export the table as CSV and `read` it."),
];

pub fn define(all: &mut Registry) {
    REFUSED.iter().for_each(|&(signature, reason)| all.define(signature, reason).unsupported());
}
