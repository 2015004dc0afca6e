//! An editor's questions about a position. They compile nothing, and take shapes from the last compilation.

use crate::data::Result;
use crate::editor::{Cursor, FileOutline};
use crate::host::Host;
use crate::syntax::Position;
use serde::Deserialize;
use serde_json::{Value as Json, json};
use std::sync::Mutex;

/// Of each file, from the last compilation that had it.
static LAST_OUTLINE: Mutex<Vec<FileOutline>> = Mutex::new(Vec::new());

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Topic {
    Describe,
    Complete,
    Signature,
    References,
    Rename,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    topic: Topic,
    line: u32,
    column: u32,
    new_name: Option<String>,
}

pub fn remember(outline: Vec<FileOutline>) {
    let mut known = LAST_OUTLINE.lock().unwrap();
    known.retain(|earlier| outline.iter().all(|later| later.file != earlier.file));
    known.extend(outline);
}

impl Question {
    /// `scripts` are the paths of the user's scripts.
    pub fn answer(&self, name: &str, text: &str, scripts: &[String], host: &dyn Host) -> Result<Json> {
        let outline = LAST_OUTLINE.lock().unwrap();
        let cursor = Cursor::new(name, text, Position { line: self.line, column: self.column }, &outline, host);
        Ok(match self.topic {
            Topic::Describe => json!(cursor.describe()),
            Topic::Complete => json!(cursor.complete()),
            Topic::Signature => json!(cursor.signature()),
            Topic::References => json!(cursor.references(scripts)),
            Topic::Rename => json!(cursor.rename(self.new_name.as_deref().unwrap_or_default(), scripts)?),
        })
    }
}
