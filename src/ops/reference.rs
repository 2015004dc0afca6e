//! The reference page, `docs/reference.md`, generated from the definitions.

use super::Primitive;
use std::fmt::Write;

const INTRODUCTION: &str = "\
# Built-in functions

Generated from the definitions in `src/ops/families/`: edit those, then run `INSTA_UPDATE=always cargo test reference`.
A `?` marks an argument that may be left out, and `...` any number of further ones.
The functions of Apache's library (`lm`, `kmeans`, `glm`...) are called the same way, and are documented at the top of their scripts.
";

pub fn reference_page() -> String {
    let mut page = INTRODUCTION.to_string();
    let public: Vec<&Primitive> = super::all().iter().filter(|primitive| !primitive.internal).collect();
    for family in public.chunk_by(|a, b| a.family == b.family) {
        _ = write!(page, "\n## {}\n\n", family[0].family);
        family
            .iter()
            .for_each(|primitive| _ = writeln!(page, "- `{}`  \n  {}", primitive.signature, primitive.documentation()));
    }
    page
}

impl Primitive {
    pub fn documentation(&self) -> String {
        let mut text = self.doc.clone();
        for order in &self.other_orders {
            let names: Vec<&str> = order.iter().map(|&at| self.parameters[at].name).collect();
            _ = write!(text, " Also `{}({})`.", self.name, names.join(", "));
        }
        self.aliases.iter().for_each(|alias| _ = write!(text, " Also called `{alias}`."));
        text
    }
}
