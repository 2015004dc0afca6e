//! A lambda's text to its expression.

use super::java::Java;
use super::{Expr, Lambda, methods};
use crate::data::{Result, ensure, fault};
use regex_lite::Regex;
use std::sync::LazyLock;

/// Parsing and evaluating recurse, at most once for each token.
const MAX_TOKENS: usize = 1000;
/// Loosest first.
const OPERATORS: [&[&str]; 8] =
    [&["||"], &["&&"], &["|"], &["&"], &["==", "!="], &["<", "<=", ">", ">="], &["+", "-"], &["*", "/", "%"]];

struct Parser<'a> {
    tokens: &'a [&'a str],
    parameters: Vec<&'a str>,
}

pub fn lambda(text: &str) -> Result<Lambda> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern =
            r#""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)'|\d+(?:\.\d*)?(?:[eE][-+]?\d+)?[dDfFlL]?|\w+|&&|\|\||[<>=!]=|\S"#;
        Regex::new(pattern).expect("a fixed pattern")
    });
    let (head, body) =
        text.split_once("->").ok_or_else(|| fault!("there is no `->`").hint("write it as `x -> x.trim()`"))?;
    let parameters: Vec<&str> = head.split(',').map(|name| name.trim_matches(['(', ')', ' '])).collect();
    ensure!(parameters.len() <= 2, "it may take one parameter or two");
    let tokens: Vec<&str> = TOKEN.find_iter(body).map(|token| token.as_str()).collect();
    ensure!(tokens.len() <= MAX_TOKENS, "it is longer than {MAX_TOKENS} tokens");
    let mut parser = Parser { tokens: &tokens, parameters };
    let body = parser.expression()?;
    ensure!(parser.tokens.is_empty(), "unexpected `{}`", parser.tokens[0]);
    Ok(Lambda { parameters: parser.parameters.len(), body })
}

fn call(name: &str, operands: Vec<Expr>) -> Result<Expr> {
    Ok(Expr::Call(methods::find(name, operands.len())?, operands))
}

fn unescape(quoted: &str) -> String {
    let (mut text, mut letters) = (String::new(), quoted[1..quoted.len() - 1].chars());
    while let Some(letter) = letters.next() {
        match (letter == '\\').then(|| letters.next()).flatten() {
            None => text.push(letter),
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('r') => text.push('\r'),
            Some(plain @ ('"' | '\'' | '\\')) => text.push(plain),
            // Most likely meant for a regular expression.
            Some(other) => text.extend(['\\', other]),
        }
    }
    text
}

impl<'a> Parser<'a> {
    fn next(&mut self) -> Result<&'a str> {
        self.tokens.split_off_first().copied().ok_or_else(|| fault!("the expression ends too early"))
    }

    fn accept(&mut self, expected: &[&str]) -> bool {
        self.tokens.starts_with(expected) && self.tokens.split_off(..expected.len()).is_some()
    }

    fn expect(&mut self, expected: &str) -> Result<()> {
        let found = self.next()?;
        ensure!(found == expected, "expected `{expected}`, found `{found}`");
        Ok(())
    }

    fn expression(&mut self) -> Result<Expr> {
        let test = self.binary(0)?;
        if !self.accept(&["?"]) {
            return Ok(test);
        }
        let then = self.expression()?;
        self.expect(":")?;
        Ok(Expr::Conditional(Box::new([test, then, self.expression()?])))
    }

    /// Takes in the operators of tier `loosest` and tighter.
    fn binary(&mut self, loosest: usize) -> Result<Expr> {
        let mut left = self.unary()?;
        let candidates = || {
            OPERATORS
                .iter()
                .enumerate()
                .skip(loosest)
                .flat_map(|(tier, all)| all.iter().map(move |&operator| (tier, operator)))
        };
        while let Some((tier, operator)) = candidates().find(|(_, operator)| self.accept(&[operator])) {
            left = Expr::Binary(operator, Box::new([left, self.binary(tier + 1)?]));
        }
        Ok(left)
    }

    fn unary(&mut self) -> Result<Expr> {
        let prefixes: [&[&str]; 7] = [
            &["!"],
            &["-"],
            &["(", "int", ")"],
            &["(", "long", ")"],
            &["(", "double", ")"],
            &["(", "float", ")"],
            &["(", "char", ")"],
        ];
        if let Some(prefix) = prefixes.into_iter().find(|prefix| self.accept(prefix)) {
            return call(&prefix.concat(), vec![self.unary()?]);
        }
        let mut value = self.primary()?;
        loop {
            value = if self.accept(&["["]) {
                call("[]", std::iter::once(value).chain(self.list("]")?).collect())?
            } else if self.accept(&["."]) {
                let name = self.next()?;
                call(name, std::iter::once(value).chain(self.arguments()?).collect())?
            } else {
                return Ok(value);
            };
        }
    }

    fn primary(&mut self) -> Result<Expr> {
        if self.accept(&["new", "String", "[", "]", "{"]) {
            return Ok(Expr::Array(self.list("}")?));
        }
        let token = self.next()?;
        let digits = token.trim_end_matches(['d', 'D', 'f', 'F']);
        Ok(Expr::Constant(match token {
            "(" => return self.expression().and_then(|inner| self.expect(")").map(|()| inner)),
            "true" | "false" => Java::Boolean(token == "true"),
            "null" => Java::Null,
            _ if token.len() > 1 && token.starts_with('"') => Java::of_text(unescape(token)),
            _ if token.len() > 1 && token.starts_with('\'') => {
                Java::Character(unescape(token).chars().next().unwrap_or(' '))
            }
            _ if let Some(position) = self.parameters.iter().position(|name| *name == token) => {
                return Ok(Expr::Parameter(position));
            }
            _ if let Ok(value) = token.trim_end_matches(['l', 'L']).parse() => Java::Integer(value),
            _ if let Ok(value) = digits.parse() => Java::Double(value),
            _ => {
                ensure!(self.accept(&["."]), "`{token}` is not a parameter");
                let name = format!("{token}.{}", self.next()?);
                return call(&name, self.arguments()?);
            }
        }))
    }

    /// None for a field, such as an array's `length`.
    fn arguments(&mut self) -> Result<Vec<Expr>> {
        if self.accept(&["("]) { self.list(")") } else { Ok(Vec::new()) }
    }

    fn list(&mut self, closer: &str) -> Result<Vec<Expr>> {
        let mut items = Vec::new();
        while !self.accept(&[closer]) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(self.expression()?);
        }
        Ok(items)
    }
}
