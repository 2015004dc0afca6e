//! Generates the parser and packs Apache's DML library for embedding.

mod library;
mod wheel;

use std::error::Error;
use std::path::PathBuf;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() {
    if let Err(error) = generate() {
        println!("cargo::error={error}");
    }
}

fn generate() -> Result<()> {
    let out = PathBuf::from(std::env::var("OUT_DIR")?);
    lalrpop::Configuration::new().emit_rerun_directives(true).set_in_dir("src").set_out_dir(&out).process()?;
    library::pack(&wheel::load()?, &out)
}
