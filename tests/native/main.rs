//! The tests that run natively, in one program so that the crate is linked once.

#![cfg(not(target_arch = "wasm32"))]

mod cluster;
mod command_line;
mod conformance;
mod dependence;
mod diagnostics;
mod dialects;
mod editor;
mod externals;
mod files;
mod kernels;
mod layers;
mod library;
mod limits;
mod optimizer;
mod parfor;
mod primitives;
mod support;
mod tasks;
