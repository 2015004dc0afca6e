//! `print(format, ...)`: Java's `Formatter`, for the types that DML has.

use super::double;
use crate::data::{Result, Scalar, cell_text, ensure, fault};

const MAX_WIDTH: usize = 10_000;

struct Directive<'a> {
    /// From 1, as in `%2$s`.
    position: Option<usize>,
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    conversion: char,
}

pub fn printf(format: &str, arguments: &[Scalar]) -> Result<String> {
    let (mut out, mut rest, mut next) = (String::new(), format, 0);
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        let directive;
        (directive, rest) = Directive::parse(after)?;
        match directive.conversion {
            '%' => out.push('%'),
            'n' => out.push('\n'),
            _ => {
                next += usize::from(directive.position.is_none());
                let position = directive.position.unwrap_or(next);
                let argument = arguments.get(position.wrapping_sub(1));
                let missing = || fault!("the format asks for value {position}, but is given {}", arguments.len());
                out.push_str(&directive.apply(argument.ok_or_else(missing)?)?);
            }
        }
    }
    Ok(out + rest)
}

fn leading_number(text: &str) -> (Option<usize>, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let digits = &text[..text.len() - rest.len()];
    ((!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX)), rest)
}

impl<'a> Directive<'a> {
    fn parse(text: &'a str) -> Result<(Directive<'a>, &'a str)> {
        let (position, text) = match leading_number(text) {
            (Some(position), rest) if rest.starts_with('$') => (Some(position), &rest[1..]),
            _ => (None, text),
        };
        let (flags, rest) =
            text.split_at(text.len() - text.trim_start_matches(['-', '+', '0', ' ', ',', '(', '#']).len());
        let (width, rest) = leading_number(rest);
        let (precision, rest) = rest.strip_prefix('.').map_or((None, rest), leading_number);
        ensure!(width.max(precision) <= Some(MAX_WIDTH), "a width or precision in a format may be at most {MAX_WIDTH}");
        let mut rest = rest.chars();
        let conversion = rest.next().ok_or_else(|| fault!("the format ends in `%`").hint("a percent sign is `%%`"))?;
        Ok((Directive { position, flags, width: width.unwrap_or(0), precision, conversion }, rest.as_str()))
    }

    fn apply(&self, argument: &Scalar) -> Result<String> {
        let cut = |text: &str| text.chars().take(self.precision.unwrap_or(usize::MAX)).collect();
        let text = match self.conversion.to_ascii_lowercase() {
            's' => cut(&cell_text(argument)),
            'b' => cut(&(*argument != Scalar::Boolean(false)).to_string()),
            'c' => char::from_u32(self.whole(argument)? as u32).unwrap_or(char::REPLACEMENT_CHARACTER).to_string(),
            'd' => self.whole(argument).map(|value| self.signed(value < 0, value.unsigned_abs().to_string()))?,
            'x' if self.flags.contains('#') => self.signed(false, format!("{:#x}", self.whole(argument)?)),
            'x' => self.signed(false, format!("{:x}", self.whole(argument)?)),
            'o' => self.signed(false, format!("{:o}", self.whole(argument)?)),
            conversion @ ('f' | 'e' | 'g') => self.real(conversion, argument.to_double()?),
            other => return Err(fault!("`%{other}` is not a format").hint("use %s, %d, %f, %e, %g, %x or %b")),
        };
        let (text, width) = (if self.conversion.is_ascii_uppercase() { text.to_uppercase() } else { text }, self.width);
        Ok(if self.flags.contains('-') { format!("{text:<width$}") } else { format!("{text:>width$}") })
    }

    fn whole(&self, argument: &Scalar) -> Result<i64> {
        match *argument {
            Scalar::Integer(value) => Ok(value),
            Scalar::Double(value) if value.fract() == 0.0 => Ok(value as i64),
            _ => {
                Err(fault!("`%{}` needs an integer, not {}", self.conversion, argument.literal()).hint("use %f or %s"))
            }
        }
    }

    fn real(&self, conversion: char, value: f64) -> String {
        if let Some(word) = double::non_finite(value) {
            return word.to_string();
        }
        let precision = self.precision.unwrap_or(6);
        let digits = Digits::of(value.abs());
        let magnitude = match conversion {
            'f' => digits.plain(precision),
            'e' => digits.scientific(precision),
            _ => {
                let significant = precision.max(1) as i32;
                let digits = digits.rounded(significant);
                match (-3..=significant).contains(&digits.point) {
                    true => digits.clone().plain((significant - digits.point) as usize),
                    false => digits.scientific(significant as usize - 1),
                }
            }
        };
        self.signed(value.is_sign_negative(), magnitude)
    }

    /// Adds grouping, the sign and padding zeros.
    fn signed(&self, negative: bool, mut magnitude: String) -> String {
        if self.flags.contains(',') {
            let whole = magnitude.find('.').unwrap_or(magnitude.len());
            (1..whole).rev().filter(|at| (whole - at).is_multiple_of(3)).for_each(|at| magnitude.insert(at, ','));
        }
        let (before, after) = match negative {
            true if self.flags.contains('(') => ("(", ")"),
            true => ("-", ""),
            false => (["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or(""), ""),
        };
        let width = if self.flags.contains('0') { self.width.saturating_sub(before.len() + after.len()) } else { 0 };
        format!("{before}{magnitude:0>width$}{after}")
    }
}

/// A double's shortest digits, which Java rounds half up: `0.digits` times ten to the `point`.
#[derive(Clone)]
struct Digits {
    digits: Vec<u8>,
    point: i32,
}

impl Digits {
    fn of(magnitude: f64) -> Digits {
        let text = format!("{magnitude:e}");
        let (mantissa, exponent) = text.split_once('e').expect("`{:e}` writes an exponent");
        let point = exponent.parse::<i32>().expect("and the exponent is a number") + 1;
        Digits { digits: mantissa.bytes().filter(u8::is_ascii_digit).collect(), point }
    }

    fn rounded(mut self, significant: i32) -> Digits {
        let round_up = self.at(significant) >= '5';
        self.digits.truncate(significant.max(0) as usize);
        if round_up {
            while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
            match self.digits.last_mut() {
                Some(last) => *last += 1,
                None => self = Digits { digits: vec![b'1'], point: self.point + 1 },
            }
        }
        self
    }

    fn at(&self, position: i32) -> char {
        usize::try_from(position).ok().and_then(|at| self.digits.get(at)).map_or('0', |&digit| digit as char)
    }

    fn plain(self, decimals: usize) -> String {
        let significant = self.point + decimals as i32;
        let rounded = self.rounded(significant);
        let whole: String = ((rounded.point - 1).min(0)..rounded.point).map(|at| rounded.at(at)).collect();
        let fraction: String = (0..decimals as i32).map(|at| rounded.at(rounded.point + at)).collect();
        if decimals == 0 { whole } else { format!("{whole}.{fraction}") }
    }

    fn scientific(self, decimals: usize) -> String {
        let rounded = self.rounded(decimals as i32 + 1);
        format!("{}e{:+03}", Digits { digits: rounded.digits, point: 1 }.plain(decimals), rounded.point - 1)
    }
}
