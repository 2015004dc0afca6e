//! What the text formats share.

use crate::data::text::double;
use crate::data::{Fault, Result, fault};

/// The first line, and what follows its `\n`, `\r\n` or `\r`.
pub fn split_line(text: &str) -> (&str, &str) {
    let (line, rest) = text.split_at(memchr::memchr2(b'\n', b'\r', text.as_bytes()).unwrap_or(text.len()));
    (line, rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or(""))
}

/// Each line, whatever its ending.
pub fn each(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        let line;
        (line, text) = Some(text).filter(|text| !text.is_empty()).map(split_line)?;
        Some(line)
    })
}

/// Each line that is not blank, trimmed, with its number.
pub fn numbered(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(each(text).map(str::trim)).filter(|(_, line)| !line.is_empty())
}

pub fn at_line(line: usize) -> impl Fn(Fault) -> Fault {
    move |fault| fault.within(format_args!("line {line}"))
}

/// Quoted for a message, and cut if long.
pub fn shown(text: &str) -> String {
    let cut: String = text.chars().take(40).collect();
    format!("{cut:?}{}", if cut.len() < text.len() { "..." } else { "" })
}

pub fn number(field: &str) -> Result<f64> {
    // Fortran writes the exponent of a double with a D.
    let with_usual_exponent = || double::parse(&field.replace(['D', 'd'], "e"));
    double::parse(field).or_else(with_usual_exponent).ok_or_else(|| fault!("{} is not a number", shown(field)))
}

/// A row or column number from 1 to `limit`, as a position from 0.
pub fn position(field: &str, noun: &str, limit: usize) -> Result<usize> {
    match field.trim().parse::<usize>() {
        Ok(index) if (1..=limit).contains(&index) => Ok(index - 1),
        Ok(index) => Err(fault!("{noun} {index} is outside 1 to {limit}")),
        Err(_) => Err(fault!("{} is not a {noun} number", shown(field))),
    }
}
