//! The methods that a lambda may call. To add one, add a line to `METHODS`.

use super::java::Java;
use crate::data::frames::transform::ENTRY_SEPARATOR;
use crate::data::kernels::arithmetic::{BinaryOp, UnaryOp};
use crate::data::text::{double, java_hash};
use crate::data::{Result, did_you_mean, ensure, fault};
use regex_lite::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

type Run = fn(&[Java], &mut Patterns) -> Result<Java>;

pub struct Method {
    pub name: &'static str,
    /// With the receiver.
    operands: usize,
    pub run: Run,
}

const fn method(name: &'static str, operands: usize, run: Run) -> Method {
    Method { name, operands, run }
}

pub fn find(name: &str, operands: usize) -> Result<&'static Method> {
    let name = match name {
        "Integer.valueOf" | "Long.parseLong" | "Long.valueOf" => "Integer.parseInt",
        "Double.valueOf" | "Float.parseFloat" | "Float.valueOf" => "Double.parseDouble",
        "String.valueOf" | "Integer.toString" | "Long.toString" | "Double.toString" => "toString",
        "(long)" => "(int)",
        "(float)" => "(double)",
        "strip" => "trim",
        _ => name,
    };
    METHODS.iter().find(|method| method.name == name && method.operands == operands).ok_or_else(|| {
        match METHODS.iter().any(|method| method.name == name) {
            true => fault!("`{name}` is not supported with these arguments"),
            false => fault!("the Java method `{name}` is not supported")
                .maybe_hint(did_you_mean(name, METHODS.iter().map(|method| method.name))),
        }
    })
}

#[rustfmt::skip]
static METHODS: &[Method] = &[
    method("!", 1, |x, _| Ok(Java::Boolean(!x[0].boolean()?))),
    method("-", 1, |x, _| unary(UnaryOp::Negate, x)),
    method("[]", 2, |x, _| item(x[0].array()?, &x[1]).cloned()),
    method("(int)", 1, |x, _| x[0].integer().map(Java::Integer)),
    method("(double)", 1, |x, _| x[0].double().map(Java::Double)),
    method("(char)", 1, |x, _| Ok(Java::Character(char::from_u32(x[0].integer()? as u32).unwrap_or(char::REPLACEMENT_CHARACTER)))),

    method("toString", 1, |x, _| Ok(Java::of_text(x[0].to_string()))),
    method("length", 1, |x, _| count(x[0].array().map(<[Java]>::len).or(x[0].text().map(|text| text.chars().count()))?)),
    method("isEmpty", 1, |x, _| Ok(Java::Boolean(x[0].text()?.is_empty()))),
    method("isBlank", 1, |x, _| Ok(Java::Boolean(x[0].text()?.trim().is_empty()))),
    method("hashCode", 1, |x, _| Ok(Java::Integer(java_hash(x[0].text()?).into()))),
    method("trim", 1, |x, _| Ok(Java::of_text(x[0].text()?.trim()))),
    method("toLowerCase", 1, |x, _| Ok(Java::of_text(x[0].text()?.to_lowercase()))),
    method("toUpperCase", 1, |x, _| Ok(Java::of_text(x[0].text()?.to_uppercase()))),
    method("equals", 2, |x, _| Ok(Java::Boolean(x[0] == x[1]))),
    method("equalsIgnoreCase", 2, |x, _| Ok(Java::Boolean(x[0].text()?.to_lowercase() == x[1].text()?.to_lowercase()))),
    method("compareTo", 2, |x, _| Ok(Java::Integer(compare(x[0].text()?, x[1].text()?)))),
    method("contains", 2, |x, _| Ok(Java::Boolean(x[0].text()?.contains(x[1].text()?)))),
    method("startsWith", 2, |x, _| Ok(Java::Boolean(x[0].text()?.starts_with(x[1].text()?)))),
    method("endsWith", 2, |x, _| Ok(Java::Boolean(x[0].text()?.ends_with(x[1].text()?)))),
    method("indexOf", 2, |x, _| x[0].text().map(|text| position(text, text.find(&x[1].to_string())))),
    method("lastIndexOf", 2, |x, _| x[0].text().map(|text| position(text, text.rfind(&x[1].to_string())))),
    method("charAt", 2, |x, _| Ok(Java::Character(*item(&letters(&x[0])?, &x[1])?))),
    method("substring", 2, |x, _| substring(&letters(&x[0])?, x[1].integer()?, None)),
    method("substring", 3, |x, _| substring(&letters(&x[0])?, x[1].integer()?, Some(x[2].integer()?))),
    method("concat", 2, |x, _| x[0].combine("+", &x[1])),
    method("replace", 3, |x, _| Ok(Java::of_text(x[0].text()?.replace(&x[1].to_string(), &x[2].to_string())))),
    method("replaceAll", 3, |x, patterns| replace(x, 0, patterns)),
    method("replaceFirst", 3, |x, patterns| replace(x, 1, patterns)),
    method("matches", 2, |x, patterns| Ok(Java::Boolean(patterns.get(&format!("^(?:{})$", x[1].text()?))?.is_match(x[0].text()?)))),
    method("split", 2, |x, patterns| Ok(split(x[0].text()?, patterns.get(x[1].text()?)?))),
    method("String.join", 2, |x, _| Ok(Java::of_text(x[1].array()?.iter().map(Java::to_string).collect::<Vec<_>>().join(x[0].text()?)))),
    method("Arrays.toString", 1, |x, _| Ok(Java::of_text(x[0].to_string()))),

    method("Integer.parseInt", 1, |x, _| x[0].to_string().parse().map(Java::Integer).map_err(|_| fault!("`{}` is not an integer", x[0]))),
    method("Double.parseDouble", 1, |x, _| double::parse(&x[0].to_string()).map(Java::Double).ok_or_else(|| fault!("`{}` is not a number", x[0]))),
    method("Boolean.parseBoolean", 1, |x, _| Ok(Java::Boolean(x[0].to_string().eq_ignore_ascii_case("true")))),
    method("Double.isNaN", 1, |x, _| unary(UnaryOp::IsNan, x)),

    method("Math.PI", 0, |_, _| Ok(Java::Double(std::f64::consts::PI))),
    method("Math.E", 0, |_, _| Ok(Java::Double(std::f64::consts::E))),
    method("Math.abs", 1, |x, _| unary(UnaryOp::Abs, x)),
    method("Math.signum", 1, |x, _| unary(UnaryOp::Sign, x)),
    method("Math.sqrt", 1, |x, _| unary(UnaryOp::Sqrt, x)),
    method("Math.exp", 1, |x, _| unary(UnaryOp::Exp, x)),
    method("Math.log", 1, |x, _| unary(UnaryOp::Log, x)),
    method("Math.log10", 1, |x, _| Ok(Java::Double(x[0].double()?.log10()))),
    method("Math.sin", 1, |x, _| unary(UnaryOp::Sin, x)),
    method("Math.cos", 1, |x, _| unary(UnaryOp::Cos, x)),
    method("Math.tan", 1, |x, _| unary(UnaryOp::Tan, x)),
    method("Math.floor", 1, |x, _| unary(UnaryOp::Floor, x)),
    method("Math.ceil", 1, |x, _| unary(UnaryOp::Ceil, x)),
    method("Math.round", 1, |x, _| unary(UnaryOp::Round, x)?.integer().map(Java::Integer)),
    method("Math.pow", 2, |x, _| binary(BinaryOp::Power, x)),
    method("Math.min", 2, |x, _| binary(BinaryOp::Min, x)),
    method("Math.max", 2, |x, _| binary(BinaryOp::Max, x)),

    // SystemDS's own helpers, which its library calls.
    method("PorterStemmer.stem", 1, |x, _| Ok(Java::of_text(super::stem::stem(x[0].text()?)))),
    method("UtilFunctions.jaccardSim", 2, |x, _| Ok(Java::Double(shared_letters(x[0].text()?, x[1].text()?)))),
    method("UtilFunctions.getWordErrorRate", 2, |x, _| Ok(Java::Double(word_error_rate(x[0].text()?, x[1].text()?)))),
    method("UtilFunctions.getAsciiAtIdx", 2, |x, _| count(item(&letters(&x[0])?, &Java::Integer(x[1].integer()? - 1)).map_or(0, |&letter| letter as usize))),
    method("UtilFunctions.splitRecodeEntry", 1, |x, _| recode_entry(x[0].text()?)),
];

/// The regular expressions compiled so far during one `map`.
#[derive(Default)]
pub struct Patterns(FxHashMap<String, Regex>);

impl Patterns {
    fn get(&mut self, pattern: &str) -> Result<&Regex> {
        if !self.0.contains_key(pattern) {
            self.0.insert(pattern.to_string(), compile_pattern(pattern)?);
        }
        Ok(&self.0[pattern])
    }
}

pub fn compile_pattern(pattern: &str) -> Result<Regex> {
    Regex::new(pattern).map_err(|error| fault!("the regular expression {pattern:?} is not supported: {error}"))
}

fn unary(op: UnaryOp, operands: &[Java]) -> Result<Java> {
    Ok(op.on_scalar(&operands[0].number()?)?.into())
}

fn binary(op: BinaryOp, operands: &[Java]) -> Result<Java> {
    Ok(op.on_scalars(&operands[0].number()?, &operands[1].number()?)?.into())
}

fn count(value: usize) -> Result<Java> {
    Ok(Java::Integer(value as i64))
}

fn letters(text: &Java) -> Result<Vec<char>> {
    Ok(text.text()?.chars().collect())
}

fn item<'a, T>(items: &'a [T], index: &Java) -> Result<&'a T> {
    let found = usize::try_from(index.integer()?).ok().and_then(|index| items.get(index));
    found.ok_or_else(|| fault!("index {index} is outside a length of {}", items.len()))
}

fn position(text: &str, offset: Option<usize>) -> Java {
    Java::Integer(offset.map_or(-1, |offset| text[..offset].chars().count() as i64))
}

fn compare(a: &str, b: &str) -> i64 {
    let differing = a.chars().zip(b.chars()).find(|(a, b)| a != b);
    differing.map_or(a.chars().count() as i64 - b.chars().count() as i64, |(a, b)| a as i64 - b as i64)
}

fn substring(letters: &[char], start: i64, end: Option<i64>) -> Result<Java> {
    let (length, end) = (letters.len() as i64, end.unwrap_or(letters.len() as i64));
    ensure!(0 <= start && start <= end && end <= length, "{start} to {end} is outside a length of {length}");
    Ok(Java::of_text(String::from_iter(&letters[start as usize..end as usize])))
}

/// A `limit` of 0 replaces every match.
fn replace(operands: &[Java], limit: usize, patterns: &mut Patterns) -> Result<Java> {
    // Java reads `$1a` as group 1 and a letter; this engine would look for a group called `1a`.
    let template = patterns.get(r"\$(\d)")?.replace_all(operands[2].text()?, "$${$1}").replace(r"\$", "$$");
    Ok(Java::of_text(patterns.get(operands[1].text()?)?.replacen(operands[0].text()?, limit, template)))
}

/// Java drops empty pieces at the end, and one before an empty match at the start.
fn split(text: &str, separator: &Regex) -> Java {
    let skipped = usize::from(!text.is_empty() && separator.find(text).is_some_and(|found| found.end() == 0));
    let mut pieces: Vec<&str> = separator.split(text).skip(skipped).collect();
    while !text.is_empty() && pieces.pop_if(|piece| piece.is_empty()).is_some() {}
    Java::Array(pieces.into_iter().map(Java::of_text).collect())
}

fn shared_letters(a: &str, b: &str) -> f64 {
    let [a, b] = [a, b].map(|text| text.chars().collect::<FxHashSet<_>>());
    a.intersection(&b).count() as f64 / a.union(&b).count() as f64
}

fn word_error_rate(reference: &str, hypothesis: &str) -> f64 {
    let [a, b] = [reference, hypothesis].map(|text| text.trim_end_matches(' ').split(' ').collect::<Vec<_>>());
    strsim::generic_levenshtein(&a, &b) as f64 / a.len().max(b.len()) as f64
}

fn recode_entry(entry: &str) -> Result<Java> {
    let (token, code) =
        entry.rsplit_once(ENTRY_SEPARATOR).ok_or_else(|| fault!("{entry:?} is not an entry of a recode map"))?;
    Ok(Java::Array([token, code].map(Java::of_text).into()))
}
