//! Says what each name in a file is, from its tokens alone.

use crate::resolve::Script;
use crate::syntax::{self, Spanned, Token};
use std::ops::Range;

/// The name of the function that something is in. `None` is the main program.
pub type Scope<'a> = Option<&'a str>;

#[derive(Clone, Copy, PartialEq)]
pub enum Role<'a> {
    Variable {
        scope: Scope<'a>,
        is_set: bool,
    },
    Parameter {
        function: &'a str,
    },
    Definition,
    /// `namespace` is what stands before its `::`.
    Call {
        namespace: Option<&'a str>,
    },
    Namespace {
        is_declared: bool,
    },
    /// The name of an argument, in a call of this function.
    Label {
        callee: &'a str,
    },
}

#[derive(Clone)]
pub struct Mention<'a> {
    pub name: &'a str,
    pub range: Range<usize>,
    pub role: Role<'a>,
}

/// A call whose closing parenthesis has not come yet.
#[derive(Clone, Copy)]
pub struct OpenCall<'a> {
    pub callee: &'a str,
    /// How many arguments came before the current one.
    pub position: usize,
    pub label: Option<&'a str>,
}

#[derive(Clone, Copy)]
enum Open<'a> {
    Call(OpenCall<'a>),
    /// The parameters or the results of a function.
    Header {
        is_in_default: bool,
    },
    /// The `[a, b]` of `[a, b] = f()`.
    Targets,
    Brace,
    Other,
}

/// Reads tokens up to some place, and then knows what surrounds that place.
pub struct Reader<'a> {
    tokens: Vec<Spanned<'a>>,
    open: Vec<Open<'a>>,
    pub scope: Scope<'a>,
    pub mentions: Vec<Mention<'a>>,
}

pub fn mentions_in(script: &Script) -> Vec<Mention<'_>> {
    Reader::up_to(script, usize::MAX).mentions
}

impl<'a> Reader<'a> {
    pub fn up_to(script: &'a Script, offset: usize) -> Reader<'a> {
        let tokens = syntax::tokens(script.id, &script.file.text);
        let count = tokens.partition_point(|token| token.0 < offset);
        let mut reader = Reader { tokens, open: Vec::new(), scope: None, mentions: Vec::new() };
        for at in 0..count {
            reader.read(at);
        }
        reader
    }

    pub fn innermost_call(&self) -> Option<OpenCall<'a>> {
        self.open.iter().rev().find_map(|open| if let Open::Call(call) = open { Some(*call) } else { None })
    }

    /// The last token that starts before the offset.
    pub fn token_before(&self, offset: usize) -> Option<Spanned<'a>> {
        self.tokens[..self.tokens.partition_point(|token| token.0 < offset)].last().copied()
    }

    fn token(&self, at: usize, distance: isize) -> Option<Token<'a>> {
        Some(self.tokens.get(at.checked_add_signed(distance)?)?.1)
    }

    fn read(&mut self, at: usize) {
        match (self.tokens[at].1, self.open.last_mut()) {
            (Token::Name(name), _) => self.read_name(name, at),
            (Token::OpenParen, _) => self.open.push(match self.token(at, -1) {
                Some(Token::Name(callee)) => Open::Call(OpenCall { callee, position: 0, label: None }),
                Some(Token::Function | Token::ExternalFunction | Token::Return) => {
                    Open::Header { is_in_default: false }
                }
                _ => Open::Other,
            }),
            (Token::OpenBracket, _) => self.open.push(Open::Other),
            (Token::OpenTargets, _) => self.open.push(Open::Targets),
            (Token::CloseParen | Token::CloseBracket, _) => _ = self.open.pop_if(|open| !matches!(open, Open::Brace)),
            (Token::Comma, Some(Open::Call(call))) => {
                *call = OpenCall { position: call.position + 1, label: None, ..*call }
            }
            (Token::Comma, Some(Open::Header { is_in_default })) => *is_in_default = false,
            (Token::Equals | Token::Arrow, Some(Open::Header { is_in_default })) => *is_in_default = true,
            (Token::OpenBrace, _) => {
                self.forget_unclosed_brackets();
                self.open.push(Open::Brace);
            }
            (Token::CloseBrace, _) => {
                self.forget_unclosed_brackets();
                self.open.pop();
                self.scope = self.scope.filter(|_| !self.open.is_empty());
            }
            (Token::Implemented, _) => self.scope = None,
            _ => {}
        }
    }

    fn forget_unclosed_brackets(&mut self) {
        while self.open.pop_if(|open| !matches!(open, Open::Brace)).is_some() {}
    }

    fn read_name(&mut self, name: &'a str, at: usize) {
        let (start, _, end) = self.tokens[at];
        if let Some((namespace, plain)) = name.split_once("::") {
            let role = Role::Namespace { is_declared: false };
            self.mentions.push(Mention { name: namespace, range: start..start + namespace.len(), role });
            let role = Role::Call { namespace: Some(namespace) };
            self.mentions.push(Mention { name: plain, range: end - plain.len()..end, role });
        } else if let Some(role) = self.role_of(name, at) {
            self.mentions.push(Mention { name, range: start..end, role });
        }
    }

    /// `None` for a type, a task's name or a loop's option.
    fn role_of(&mut self, name: &'a str, at: usize) -> Option<Role<'a>> {
        let previous = self.token(at, -1);
        let next = self.token(at, 1);
        let is_assigned = matches!(next, Some(Token::Equals | Token::Arrow));
        let starts_an_item = matches!(previous, Some(Token::OpenParen | Token::Comma | Token::OpenTargets));

        if is_assigned && matches!(self.token(at, 2), Some(Token::Function | Token::ExternalFunction)) {
            // Functions do not nest, so whatever an error has left open ends here.
            self.open.clear();
            self.scope = Some(name);
            return Some(Role::Definition);
        }
        match (&mut self.open[..], previous) {
            (_, Some(Token::Task)) => None,
            (_, Some(Token::As)) => Some(Role::Namespace { is_declared: true }),
            ([.., Open::Header { is_in_default: false }], _) if starts_an_item => None,
            ([.., Open::Header { is_in_default: false }], _) => Some(Role::Parameter { function: self.scope? }),
            ([.., Open::Header { is_in_default: false }, _], _) => None,
            _ if next == Some(Token::OpenParen) => Some(Role::Call { namespace: None }),
            ([.., Open::Call(call)], _) if starts_an_item && is_assigned => {
                call.label = Some(name);
                Some(Role::Label { callee: call.callee })
            }
            ([.., Open::Targets], _) => Some(Role::Variable { scope: self.scope, is_set: starts_an_item }),
            _ if starts_an_item && is_assigned => None,
            _ => {
                if is_assigned {
                    self.forget_unclosed_brackets();
                }
                Some(Role::Variable { scope: self.scope, is_set: is_assigned || next == Some(Token::In) })
            }
        }
    }
}
