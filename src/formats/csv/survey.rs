//! Looks down the columns, to find how numbers are written and what each column holds.

use super::numbers::{Content, Notation, NotationSet};
use super::records::{Record, Separator};
use super::wishes::Wishes;
use crate::data::{Result, reserved};
use std::collections::BTreeSet;

#[derive(Clone)]
pub struct ColumnSurvey {
    /// Those in which all its numbers can be read.
    pub notations: NotationSet,
    pub has_numbers: bool,
    pub has_booleans: bool,
    pub has_text: bool,
    /// As a postcode may, which a number would lose.
    pub has_leading_zeros: bool,
    pub empty: u64,
    pub marked: u64,
}

pub struct Survey {
    pub columns: Vec<ColumnSurvey>,
    /// The marks for missing values that occur, each with a column that has it.
    pub marks: BTreeSet<(String, usize)>,
    /// The first number with a point or a comma in it, and its line.
    pub example: Option<(String, usize)>,
}

/// What the numbers say of their notation.
pub struct Finding {
    pub notation: Notation,
    /// Whether a point or a comma could as well mean the other thing.
    pub is_ambiguous: bool,
}

impl Survey {
    pub fn new<'a>(
        records: impl Iterator<Item = Record<'a>>,
        separator: &Separator,
        cols: usize,
        wishes: &Wishes,
    ) -> Result<Survey> {
        let untouched = ColumnSurvey {
            notations: NotationSet::MAX,
            has_numbers: false,
            has_booleans: false,
            has_text: false,
            has_leading_zeros: false,
            empty: 0,
            marked: 0,
        };
        let mut survey = Survey { columns: reserved(cols as u64)?, marks: BTreeSet::new(), example: None };
        survey.columns.resize(cols, untouched);
        for record in records {
            for (col, field) in separator.fields(record.text).take(cols).enumerate() {
                survey.add(col, &field, record.line, wishes);
            }
        }
        Ok(survey)
    }

    fn add(&mut self, col: usize, field: &str, line: usize, wishes: &Wishes) {
        let column = &mut self.columns[col];
        match Content::of(field, &wishes.marks) {
            Content::Empty => column.empty += 1,
            Content::Missing => {
                column.marked += 1;
                self.marks.insert((field.to_string(), col));
            }
            Content::Boolean => column.has_booleans = true,
            Content::Text => column.has_text = true,
            number => {
                column.has_numbers = true;
                column.notations &= number.notations();
                column.has_leading_zeros |= matches!(field.as_bytes(), [b'0', b'0'..=b'9', ..]);
                if self.example.is_none() && field.contains(['.', ',']) {
                    self.example = Some((field.to_string(), line));
                }
            }
        }
    }

    /// The notation that most of the columns that count fit. Where the file may be from a country of
    /// decimal commas, `1.234` may be a thousand and more.
    pub fn notation(&self, counts: &dyn Fn(usize) -> bool, wishes: &Wishes, may_be_foreign: bool) -> Finding {
        let votes = |notation: Notation| {
            let fits = |&col: &usize| counts(col) && notation.is_in(self.columns[col].notations);
            (0..self.columns.len()).filter(fits).count()
        };
        let is_allowed = |notation: &Notation| wishes.decimal_mark.is_none_or(|mark| mark == notation.decimal_mark);
        let allowed: Vec<(Notation, usize)> =
            Notation::ALL.into_iter().filter(is_allowed).map(|notation| (notation, votes(notation))).collect();
        let most = allowed.iter().map(|&(_, votes)| votes).max().unwrap_or(0);
        let best: Vec<Notation> =
            allowed.iter().filter(|(_, votes)| *votes == most).map(|&(notation, _)| notation).collect();

        let points_may_group = best.contains(&Notation::THOUSANDS_POINT);
        let is_ambiguous = match best[0] {
            Notation::PLAIN => may_be_foreign && points_may_group && !best.contains(&Notation::DECIMAL_COMMA),
            _ => points_may_group && best.contains(&Notation::THOUSANDS_COMMA),
        };
        Finding { notation: best[0], is_ambiguous }
    }
}
