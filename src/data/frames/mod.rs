//! The computations on frames.

pub mod cells;
pub mod lambda;
pub mod schema;
pub mod tokenize;
pub mod transform;

fn parse_spec<T: serde::de::DeserializeOwned>(text: &str) -> super::Result<T> {
    super::text::json::parse(text).map_err(|fault| fault.within("the specification is not valid"))
}
