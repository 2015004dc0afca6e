//! The files of a program: the main script, what it sources, and the library.

use super::library;
use crate::formats;
use crate::host::{Host, normalize};
use crate::syntax::{self, FileId, Problem, SourceFile, Span, tree};
use elsa::sync::FrozenVec;
use rustc_hash::FxHashMap;
use std::io::ErrorKind;
use std::sync::Mutex;

const MAX_SCRIPT_BYTES: usize = 8 << 20;

pub struct Script {
    pub id: FileId,
    pub file: SourceFile,
    pub tree: tree::Script,
    pub syntax_problems: Vec<Problem>,
    /// Each function's position in the tree.
    functions: FxHashMap<String, usize>,
}

impl Script {
    pub(super) fn parse(id: FileId, file: SourceFile) -> Script {
        let (tree, syntax_problems) = match file.text.len() {
            ..=MAX_SCRIPT_BYTES => syntax::parse(id, &file.text),
            _ => (
                tree::Script::default(),
                vec![Problem::error(
                    Span::new(id, 0, 0),
                    format!("a script may hold at most {} MiB", MAX_SCRIPT_BYTES >> 20),
                )],
            ),
        };
        let functions =
            tree.functions.iter().enumerate().rev().map(|(at, function)| (function.name.text.clone(), at)).collect();
        Script { id, file, tree, syntax_problems, functions }
    }

    pub fn well_formed(&self) -> Result<&Script, Problem> {
        self.syntax_problems.iter().find(|problem| problem.is_error()).map_or(Ok(self), |error| Err(error.clone()))
    }

    pub fn function(&self, name: &str) -> Option<usize> {
        self.functions.get(name).copied()
    }
}

/// Only ever grows, so that any worker can load what `eval` asks for.
pub struct Sources<'h> {
    host: &'h dyn Host,
    own: FrozenVec<Box<Script>>,
    /// Each path tried so far, and the file there if any.
    tried: Mutex<FxHashMap<String, Option<FileId>>>,
}

impl<'h> Sources<'h> {
    pub fn new(name: &str, text: &str, host: &'h dyn Host) -> Sources<'h> {
        let sources = Sources { host, own: FrozenVec::new(), tried: Mutex::default() };
        sources.add(name, text);
        sources
    }

    fn add(&self, name: &str, text: &str) -> FileId {
        let id = FileId((library::file_count() + self.own.len()) as u32);
        self.own.push(Box::new(Script::parse(id, SourceFile::new(name.to_string(), text.to_string(), false))));
        id
    }

    pub fn main(&self) -> &Script {
        self.own.get(0).expect("`new` added it")
    }

    pub fn get(&self, id: FileId) -> &Script {
        let position = id.0 as usize;
        position
            .checked_sub(library::file_count())
            .map_or_else(|| library::get(position), |own| self.own.get(own).expect("ids come from `add`"))
    }

    pub fn in_library(&self, span: Span) -> bool {
        (span.file.0 as usize) < library::file_count()
    }

    pub fn own_scripts(&self) -> impl Iterator<Item = &Script> {
        self.own.iter()
    }

    pub fn have_tasks(&self) -> bool {
        self.own_scripts().any(|script| script.tree.has_tasks)
    }

    fn local(&self, path: &str) -> Result<Option<&Script>, String> {
        let mut tried = self.tried.lock().unwrap();
        if !tried.contains_key(path) {
            let id = match self.host.read(path) {
                Ok(bytes) => Some(
                    self.add(path, &formats::text(&bytes).map_err(|fault| format!("cannot read {path}: {fault}"))?),
                ),
                Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => None,
                Err(error) => return Err(format!("cannot read {path}: {error}")),
            };
            tried.insert(path.to_string(), id);
        }
        Ok(tried[path].map(|id| self.get(id)))
    }

    /// A local file wins over the library's, and `scripts/` may be left out.
    pub fn find(&self, path: &str) -> Result<Option<&Script>, String> {
        let candidates = [normalize(path), normalize(&format!("scripts/{path}"))];
        for candidate in &candidates {
            if let Some(script) = self.local(candidate)? {
                return Ok(Some(script));
            }
        }
        Ok(candidates.iter().find_map(|candidate| library::find(candidate.trim_start_matches('/'))))
    }

    pub fn import(&self, import: &tree::Import) -> Result<&Script, Problem> {
        let folder = import.folder.as_ref().filter(|_| !import.path.starts_with('/'));
        let path = folder.map_or(import.path.clone(), |folder| format!("{folder}/{}", import.path));
        let missing = || {
            Problem::error(import.span, format!("there is no file {path}"))
                .hint("a path starts from the working folder, not from the script's")
        };
        self.find(&path).map_err(|message| Problem::error(import.span, message))?.ok_or_else(missing)
    }

    /// The user's files that the main script reaches by `source`, and what is wrong with them.
    pub(super) fn load_imports_of_main(&self) -> (Vec<&Script>, Vec<Problem>) {
        let (mut scripts, mut problems, mut next) = (vec![self.main()], Vec::new(), 0);
        while let Some(&script) = scripts.get(next) {
            next += 1;
            problems.extend(script.syntax_problems.iter().cloned());
            let mut namespaces = FxHashMap::default();
            for import in &script.tree.imports {
                match self.import(import) {
                    Err(problem) => problems.push(problem),
                    Ok(found)
                        if namespaces
                            .insert(&import.namespace.text, found.id)
                            .is_some_and(|earlier| earlier != found.id) =>
                    {
                        problems.push(Problem::error(
                            import.namespace.span,
                            format!("`{}` already names another file", import.namespace.text),
                        ));
                    }
                    Ok(found) if !found.file.in_library && scripts.iter().all(|known| known.id != found.id) => {
                        scripts.push(found)
                    }
                    Ok(_) => {}
                }
            }
        }
        (scripts, problems)
    }
}
