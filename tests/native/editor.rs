//! What the page asks of the compiler besides plans.

use crate::support::*;
use hopscotch::editor::{self, Cursor, FileOutline};
use hopscotch::syntax::Position;
use hopscotch::{Options, Place};

const SCRIPT: &str = r#"source("nn/layers/relu.dml") as relu
# Scales and shifts.
f = function(Matrix[Double] A, Double k = 2) return (Matrix[Double] B, Double s) {
  B = t(A) * k
  s = sum(B)
}
X = rand(rows=8, cols=3, seed=1)
X = cbind(X, X)
[Y, s] = f(A=X)
b = lmDS(X=X, y=X[, 1], verbose=FALSE)
print(sum(Y) + s + sum(b))"#;

const HELPERS: &str = "# Doubles.\n#\n# x  a number,\n#    of any size\ntwice = function(Double x) return (Double y) { y = 2 * x }\nfour = function() return (Double y) { y = twice(x=2) }";

fn outline_of(script: &str) -> Vec<FileOutline> {
    let options = Options { with_outline: true, ..Options::default() };
    hopscotch::compile("main.dml", script, &options, &TestHost::default()).outline()
}

/// Asks at the `|` in the text, with shapes from `SCRIPT`.
fn at<T>(marked: &str, ask: impl FnOnce(&Cursor<'_>) -> T) -> T {
    let (before, after) = marked.split_once('|').unwrap();
    let line = before.split('\n').count() as u32;
    let column = before.rsplit('\n').next().unwrap().chars().count() as u32 + 1;
    let host = TestHost::default().with_file("lib/h.dml", HELPERS);
    ask(&Cursor::new("main.dml", &format!("{before}{after}"), Position { line, column }, &outline_of(SCRIPT), &host))
}

fn listed(places: Vec<Place>) -> String {
    places.iter().map(Place::to_string).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_name_is_described_in_spite_of_errors() {
    let described = |marked: &str| {
        let description = at(marked, |cursor| cursor.describe()).unwrap();
        format!("{} at {}", description.title, listed(Vec::from_iter(description.definition)))
    };
    let broken = format!("{SCRIPT}\nZ = (1 + ");
    assert_eq!(described(&broken.replace("cbind(X", "cbind(|X")), "X: 8 x 3 at main.dml:7:1");
    assert_eq!(described(&broken.replace("t(A)", "t(|A)")), "A: 8 x 6 at main.dml:3:29");
    assert_eq!(described(&broken.replace("sum(B)", "su|m(B)")), "sum(X: matrix) at ");
    assert_eq!(described(&format!("{broken}ü + |Y")), "Y: 6 x 8 at main.dml:9:2");
    let call = "source(\"lib/h.dml\") as h\nprint(h::twice(x=1";
    assert_eq!(described(&call.replace("twice", "tw|ice")), "h::twice(x: double) -> (y: double) at lib/h.dml:5:1");
    assert_eq!(at(&call.replace("x=", "|x="), |cursor| cursor.describe()).unwrap().doc, "a number, of any size");
}

#[test]
fn completions_fit_the_place() {
    let offered = |marked: &str, kind: &str| {
        let items = at(marked, |cursor| cursor.complete()).unwrap().items.into_iter();
        items.filter(|item| item.kind == kind).map(|item| item.text).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(offered(&SCRIPT.replace("  s = sum(B)", "  s = sum(|"), "variable"), "A B k s");
    assert_eq!(offered(&format!("{SCRIPT}\nne|w = 1"), "variable"), "X Y b s");
    assert_eq!(offered("x = seq(1, t|", "parameter"), "from= to= incr=");
    assert_eq!(at("x = 1:h::tw|", |cursor| cursor.complete()).unwrap().typed, "h::tw");

    for quiet in ["# su|", "x = 1 /* a\nsu|", "x = 'su|'", "x = \"a # su|", "x = \"a\nsu|\"", "x = $su|", "x = 1e5|"] {
        assert!(at(quiet, |cursor| cursor.complete()).is_none(), "{quiet}");
    }
    assert!(at("/* ' */ x = \"#\" # it's\nsu|", |cursor| cursor.complete()).is_some());
}

#[test]
fn signature_help_follows_the_argument() {
    let active = |marked: &str| {
        let help = at(marked, |cursor| cursor.signature())?;
        Some(help.function.parameters[help.parameter?].declaration.clone())
    };
    assert_eq!(active("x = seq(max(1, 2), X[1, 2|").as_deref(), Some("to: scalar"));
    assert_eq!(active("B = lm(X=X, verbose=|").as_deref(), Some("verbose: boolean = TRUE"));
    assert_eq!(active("x = seq(1\ny = 2 + |"), None);
}

#[test]
fn references_and_renaming_go_through_files_and_respect_scopes() {
    let others = ["lib/h.dml".to_string()];
    let script = "source(\"lib/h.dml\") as h\nx = 1; y = 2\nprint(h::twice(x=x))";
    let references = |marked: String| listed(at(&marked, |cursor| cursor.references(&others)));
    assert_eq!(references(script.replace("x = 1", "|x = 1")), "main.dml:2:1 main.dml:3:18");
    assert_eq!(references(script.replace("twice", "|twice")), "main.dml:3:10 lib/h.dml:5:1 lib/h.dml:6:43");
    assert_eq!(references(script.replace("x=", "|x=")), "main.dml:3:16 lib/h.dml:5:25 lib/h.dml:5:56 lib/h.dml:6:49");

    let rename = |word: &str, new_name: &str| {
        let renamed = at(&script.replacen(word, &format!("|{word}"), 1), |cursor| cursor.rename(new_name, &others));
        renamed.map_or_else(|fault| fault.to_string(), listed)
    };
    assert_eq!(rename("h\n", "helpers"), "main.dml:1:24 main.dml:3:7");
    assert_eq!(rename("x = 1", "y"), "`y` is already in use, on line 2 of main.dml");
    assert_eq!(rename("twice", "sum"), "`sum` is a built-in function");
    assert_eq!(rename("print", "say"), "`print` is not defined in your scripts");
    assert!(rename("x = 1", "for").contains("no keyword") && rename("x = 1", "a b").contains("no keyword"));
}

#[test]
fn every_case_has_an_outline_and_answers_wherever_it_is_cut_off() {
    let folders = std::fs::read_dir(project_path("tests/conformance")).unwrap().map(|entry| entry.unwrap().path());
    let mut dice = Dice(9);
    for case in folders.filter(|folder| folder.is_dir()).flat_map(|folder| scripts_in(&folder)) {
        let script = std::fs::read_to_string(&case).unwrap();
        let outline = on_threads(1, || outline_of(&script));
        assert_eq!(outline[0].file, "main.dml");

        let cut = &script[..script.floor_char_boundary(dice.below(script.len()))];
        let position = Position { line: 1 + dice.below(1 + cut.lines().count()) as u32, column: dice.below(40) as u32 };
        let host = TestHost::default();
        let cursor = Cursor::new("main.dml", cut, position, &outline, &host);
        let _ = (cursor.complete(), cursor.signature(), cursor.rename("fresh_name", &[]));
        if let Some(description) = cursor.describe() {
            assert!(cursor.references(&[]).contains(&description.place), "{} at {position:?}", case.display());
        }
    }
}

#[test]
fn the_outline_lists_the_arguments() {
    let arguments = outline_of("n = ifdef($n, max(1, 2))\nprint($1 + $n +").remove(0).arguments;
    let found: Vec<_> = arguments.iter().map(|argument| (&*argument.name, argument.default.as_deref())).collect();
    assert_eq!(found, [("n", Some("max(1, 2)")), ("1", None)]);
}

#[test]
fn the_outline_has_shapes_through_calls_and_functions_through_source() {
    let outline = outline_of(SCRIPT).remove(0);
    let shapes: Vec<String> = outline.assignments.iter().map(|own| format!("{} {}", own.name, own.shape)).collect();
    assert_eq!(
        shapes,
        ["A 8 x 6", "k double", "B 6 x 8", "s double", "X 8 x 3", "X 8 x 6", "Y 6 x 8", "s double", "b 6 x 1"]
    );
    let [own, forward, ..] = &outline.functions[..] else { panic!() };
    assert_eq!(
        (&*own.signature, &*own.doc),
        ("f(A: matrix, k: double = 2) -> (B: matrix, s: double)", "Scales and shifts.")
    );
    assert!(forward.name == "relu::forward" && forward.place.as_ref().unwrap().file.ends_with("relu.dml"));
}

#[test]
fn names_are_found_in_spite_of_errors() {
    let outline = outline_of("first = 1\nsecond = (\n").remove(0);
    assert_eq!(outline.assignments[0].name, "first");
}

#[test]
fn primitives_and_the_library_have_signatures_and_docs() {
    let all = editor::built_in(&TestHost::default());
    let find = |name: &str| all.iter().find(|own| own.name == name).unwrap();
    assert!(
        find("lm").doc.contains("linear regression")
            && find("lm").signature.starts_with("lm(X: matrix, y: matrix, icpt")
    );
    assert!(find("rowSums").place.is_none() && all.len() > 300);
}

#[test]
fn variables_are_kept_on_request_and_a_parfor_is_still_accepted() {
    let script = "x = 1; unused = seq(1, 3)\ntask t { late = sum(unused) }\nif (late < 0) never = 1\nparfor (i in 1:3) { x = i; print(x) }";
    let ran = TestHost::default().run(script, &Options { keep_variables: true, ..Options::default() }, 2);
    let kept: Vec<_> = ran.outcome.variables.iter().map(|(name, value)| (&**name, value.double().ok())).collect();
    assert_eq!((ran.output(), kept), ("1\n2\n3\n", vec![("x", Some(1.0)), ("unused", None), ("late", Some(6.0))]));
}

#[test]
fn a_plan_can_stop_after_any_step() {
    let host = TestHost::default();
    let steps = |until_step| {
        hopscotch::compile("main.dml", SCRIPT, &Options { until_step, ..Options::default() }, &host)
            .plan()
            .unwrap()
            .steps
            .len()
    };
    (0..steps(None)).for_each(|last| assert_eq!(steps(Some(last)), last + 1));
}
