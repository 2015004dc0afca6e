//! Makes the TypeScript types of all that the engine answers, and checks that the page has the current ones.

use crate::{Diagnostic, editor, explain, formats, runtime};
use std::collections::BTreeMap;
use ts_rs::{Config, TS, TypeVisitor};

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/www/src/engine/answers.ts");
const HEADING: &str = "// Generated from the Rust types by `INSTA_UPDATE=always cargo test`.\n";

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Numbers, lists and the like have no declaration.
        if T::output_path().is_none() || self.by_name.contains_key(&T::ident(&self.config)) {
            return;
        }
        let declaration = format!("\n{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
        self.by_name.insert(T::ident(&self.config), declaration.replace("`None`", "`null`").replace(" \n", "\n"));
        T::visit_dependencies(self);
    }
}

#[test]
fn the_page_has_the_current_types() {
    let mut declarations = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    declarations.visit::<Diagnostic>();
    declarations.visit::<explain::Plan>();
    declarations.visit::<runtime::Profile>();
    declarations.visit::<formats::Dialect>();
    declarations.visit::<editor::FileOutline>();
    declarations.visit::<editor::Description>();
    declarations.visit::<editor::Completions>();
    declarations.visit::<editor::SignatureHelp>();

    let text = HEADING.to_string() + &declarations.by_name.into_values().collect::<String>();
    if std::env::var("INSTA_UPDATE").is_ok_and(|update| update == "always") {
        std::fs::write(FILE, &text).unwrap();
    }
    assert!(std::fs::read_to_string(FILE).unwrap() == text, "run `INSTA_UPDATE=always cargo test`");
}
