//! The ways in which people write numbers, and what stands for a missing one.

use crate::data::text::double;
use std::borrow::Cow;
use std::ops::RangeInclusive;

const YEARS: RangeInclusive<u16> = 1800..=2100;
const MAX_SIMPLE_BYTES: usize = 32;
const SPACES: &[char] = &[' ', '\u{a0}', '\u{202f}', '\u{2009}'];
const APOSTROPHES: &[char] = &['\'', '’'];

/// Those of R, pandas, spreadsheets, databases and statistics programs. A dash is none, since accounts write it for 0.
const USUAL_MARKS: [&str; 9] = ["NA", "N/A", "#N/A", "<NA>", "NULL", "None", "\\N", "?", "."];

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Notation {
    pub decimal_mark: char,
    /// Any of these may part the thousands.
    pub thousands_marks: &'static [char],
}

/// A bit for each of `Notation::ALL`.
pub type NotationSet = u8;

impl Notation {
    pub const PLAIN: Notation = Notation { decimal_mark: '.', thousands_marks: &[] };
    pub const DECIMAL_COMMA: Notation = Notation { decimal_mark: ',', thousands_marks: &[] };
    pub const THOUSANDS_COMMA: Notation = Notation { decimal_mark: '.', thousands_marks: &[','] };
    pub const THOUSANDS_POINT: Notation = Notation { decimal_mark: ',', thousands_marks: &['.'] };

    /// The simplest first.
    pub const ALL: [Notation; 8] = [
        Notation::PLAIN,
        Notation::DECIMAL_COMMA,
        Notation::THOUSANDS_COMMA,
        Notation::THOUSANDS_POINT,
        Notation { decimal_mark: '.', thousands_marks: SPACES },
        Notation { decimal_mark: ',', thousands_marks: SPACES },
        Notation { decimal_mark: '.', thousands_marks: APOSTROPHES },
        Notation { decimal_mark: ',', thousands_marks: APOSTROPHES },
    ];

    pub fn is_in(self, set: NotationSet) -> bool {
        Notation::ALL.iter().position(|&other| other == self).is_some_and(|bit| set & 1 << bit != 0)
    }

    /// The field as a script would spell it, if it is a number in this notation. `5%` is five hundredths.
    pub fn respell(self, field: &str) -> Option<Cow<'_, str>> {
        let field = field.trim();
        if (self.decimal_mark == '.' || !field.contains('.')) && double::parse(field).is_some() {
            return Some(field.into());
        }
        if self.decimal_mark == ',' && self.parse_simple(field).is_some() {
            return Some(field.replacen(',', ".", 1).into());
        }
        let (amount, exponent) = field.strip_suffix('%').map_or((field, ""), |amount| (amount.trim_end(), "e-2"));
        let (sign, size) = amount.strip_prefix(['-', '−']).map_or(("", amount), |size| ("-", size));
        let (whole, fraction) = size.split_at(size.find(self.decimal_mark).unwrap_or(size.len()));
        // In `1, 2` the comma is punctuation.
        if fraction == "," {
            return None;
        }
        let whole = self.ungrouped(whole.trim_start_matches('+'))?;
        let respelled = format!("{sign}{whole}{}{exponent}", fraction.replacen(self.decimal_mark, ".", 1));
        double::parse(&respelled).map(|_| respelled.into())
    }

    fn ungrouped(self, whole: &str) -> Option<String> {
        let groups: Vec<&str> = whole.split(self.thousands_marks).collect();
        self.are_groups(&groups).then(|| groups.concat())
    }

    /// The last group has three digits. Those before it may have two, as in India.
    fn are_groups(self, groups: &[&str]) -> bool {
        let is_middle = |group: &&str| group.len() == 3 || group.len() == 2 && self == Notation::THOUSANDS_COMMA;
        match groups {
            [only] => !only.contains('.'),
            [first, middle @ .., last] => {
                (1..=3).contains(&first.len())
                    && !first.starts_with('0')
                    && middle.iter().all(is_middle)
                    && last.len() == 3
                    && groups.iter().all(|group| is_digits(group))
            }
            [] => false,
        }
    }

    pub fn parse(self, field: &str) -> Option<f64> {
        self.respell(field).and_then(|respelled| double::parse(&respelled))
    }

    /// The quick way for most fields: those with no mark but the decimal one. It allocates nothing.
    #[inline]
    pub fn parse_simple(self, field: &str) -> Option<f64> {
        if self.decimal_mark == '.' {
            return field.parse().ok();
        }
        let mut room = [0; MAX_SIMPLE_BYTES];
        let swapped = room.get_mut(..field.len()).filter(|_| !field.ends_with(','))?;
        for (target, byte) in swapped.iter_mut().zip(field.bytes()) {
            *target = match byte {
                b',' => b'.',
                b'.' => b',',
                other => other,
            };
        }
        str::from_utf8(swapped).ok()?.parse().ok()
    }
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The point or comma in a field such as `-12,5`, and the digits on either side. Most fields are that simple.
fn lone_mark(field: &str) -> Option<(char, &str, &str)> {
    let size = field.strip_prefix('-').unwrap_or(field);
    let at = size.bytes().position(|byte| !byte.is_ascii_digit()).filter(|&at| at > 0)?;
    let mark = char::from(size.as_bytes()[at]);
    let rest = size[at..].strip_prefix(['.', ',']).filter(|rest| !rest.is_empty() && is_digits(rest))?;
    Some((mark, &size[..at], rest))
}

pub fn boolean(field: &str) -> Option<bool> {
    [true, false].into_iter().find(|flag| field.eq_ignore_ascii_case(if *flag { "true" } else { "false" }))
}

/// What stands for a missing value.
#[derive(Clone)]
pub struct Marks {
    /// `naStrings`, without the spaces that fields lose too.
    stated: Option<Vec<String>>,
}

impl Marks {
    pub fn new(stated: Option<Vec<String>>) -> Marks {
        Marks { stated: stated.map(|marks| marks.iter().map(|mark| mark.trim().to_string()).collect()) }
    }

    #[inline]
    pub fn is_stated(&self, field: &str) -> bool {
        self.stated.iter().flatten().any(|mark| mark == field.trim())
    }

    /// Where the script names no marks, the usual ones count among numbers. Among texts they may be words.
    pub fn is_usual(&self, field: &str) -> bool {
        self.stated.is_none() && USUAL_MARKS.iter().any(|mark| mark.eq_ignore_ascii_case(field))
    }
}

/// What a field may be, before the notation is known.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Empty,
    Missing,
    Boolean,
    Year,
    /// With the notations in which it is one. A whole number is one in all.
    Number(NotationSet),
    Text,
}

impl Content {
    pub fn of(field: &str, marks: &Marks) -> Content {
        let field = field.trim();
        if marks.is_stated(field) || marks.is_usual(field) {
            return Content::Missing;
        }
        if field.is_empty() {
            return Content::Empty;
        }
        if is_digits(field) {
            let is_year = field.parse().is_ok_and(|number| YEARS.contains(&number));
            return if is_year { Content::Year } else { Content::Number(NotationSet::MAX) };
        }
        if boolean(field).is_some() {
            return Content::Boolean;
        }
        if field.starts_with(char::is_alphabetic) && double::parse(field).is_none() {
            return Content::Text;
        }
        let lone_mark = lone_mark(field);
        let fits = |notation: &Notation| match lone_mark {
            Some((mark, _, _)) if mark == notation.decimal_mark => true,
            Some((mark, whole, rest)) => {
                notation.thousands_marks.contains(&mark) && notation.are_groups(&[whole, rest])
            }
            None => notation.respell(field).is_some(),
        };
        let fitting = Notation::ALL.iter().zip(0..).filter(|(notation, _)| fits(notation));
        match fitting.fold(0, |set, (_, bit)| set | 1 << bit) {
            0 => Content::Text,
            set => Content::Number(set),
        }
    }

    /// Something that a matrix can hold, other than a missing value.
    pub fn is_value(self) -> bool {
        matches!(self, Content::Boolean | Content::Year | Content::Number(_))
    }

    pub fn notations(self) -> NotationSet {
        if let Content::Number(set) = self { set } else { NotationSet::MAX }
    }
}
