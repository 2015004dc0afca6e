//! Chooses among the layouts that the usual separators give.

use super::layout::Layout;
use super::records::{Cursor, Separator};
use super::wishes::{Purpose, Wishes, several_fit};
use crate::data::Result;
use crate::data::text::counted;

/// Beside the comma, and runs of spaces.
const OTHERS: [&str; 4] = [";", "\t", "|", "::"];

pub fn choose<'a>(start: Cursor<'a>, wishes: &Wishes) -> Result<Layout<'a>> {
    let with = |separator: &str| Layout::new(start, Separator::Text(separator.to_string()), wishes);
    let with_spaces = || Layout::new(start, Separator::Spaces, wishes);
    match wishes.separator.as_deref() {
        Some(" ") => return single_or_runs(with(" "), with_spaces(), wishes),
        Some(stated) => return Ok(with(stated)),
        None => {}
    }

    let comma = with(",");
    let has_the_columns = |layout: &Layout<'_>| wishes.cols.is_none_or(|cols| layout.has_columns(cols));
    let is_clean = comma.is_even() && comma.has_only_plain_numbers() && comma.oddities() == 0;
    let is_beyond_doubt = is_clean && comma.body().next().is_some() && wishes.decimal_mark != Some(',');
    if has_the_columns(&comma) && (is_beyond_doubt || wishes.cols.is_some() && comma.is_even() && comma.width == 1) {
        return Ok(comma);
    }

    let sampled = &start.rest[..start.rest.len() - comma.sample.last().map_or(0, |row| row.next.rest.len())];
    let mut others: Vec<Layout<'a>> = OTHERS.into_iter().filter(|other| sampled.contains(other)).map(with).collect();
    others.retain(|layout| layout.width > 1 && has_the_columns(layout));
    // One column of decimal commas is a file of semicolons that needs none.
    let one_column = sampled.contains(',').then(|| with(";")).filter(|layout| {
        let header_has_commas = layout.top.header.is_some_and(|at| layout.sample[at].record.text.contains(','));
        layout.width == 1
            && layout.is_even()
            && layout.has_only_numbers()
            && !header_has_commas
            && has_the_columns(layout)
    });
    let spaces = sampled.contains(' ').then(with_spaces).filter(|layout| layout.width > 1 && has_the_columns(layout));
    Candidates { comma, others, one_column, spaces, wishes }.choose()
}

struct Candidates<'a, 'w> {
    comma: Layout<'a>,
    others: Vec<Layout<'a>>,
    one_column: Option<Layout<'a>>,
    spaces: Option<Layout<'a>>,
    wishes: &'w Wishes,
}

impl<'a> Candidates<'a, '_> {
    fn fits(&self, layout: &Layout<'_>) -> bool {
        let has_the_columns = self.wishes.cols.is_none_or(|cols| layout.has_columns(cols));
        layout.is_even() && has_the_columns && (self.wishes.purpose != Purpose::Matrix || layout.has_only_numbers())
    }

    /// Whether it is likelier than one column of texts, which fits any file without commas.
    fn beats_one_column(&self, layout: &Layout<'_>) -> bool {
        let rows = layout.body().count() + usize::from(layout.top.header.is_some());
        let has_a_parted_title = layout.sample[..layout.top.titles].last().is_some_and(|row| row.is_blank());
        let is_told_by_its_cells = layout.has_a_numeric_column() || self.wishes.purpose == Purpose::Matrix;
        is_told_by_its_cells
            || has_a_parted_title
            || layout.oddities() == 0 && (rows > 1 || self.wishes.header == Some(true))
    }

    fn choose(mut self) -> Result<Layout<'a>> {
        let mut others = std::mem::take(&mut self.others);
        others.retain(|layout| self.beats_one_column(layout));
        let (mut fitting, mut unfitting): (Vec<_>, Vec<_>) = others.into_iter().partition(|layout| self.fits(layout));

        // Spaces are everywhere in text, so they count only where they part numbers.
        let spaces = self.spaces.take().filter(|layout| layout.share_of_numbers() > 0.5);
        let comma_fits = self.comma.width > 1 && self.fits(&self.comma);
        let rivals_the_comma = |spaces: &Layout<'_>| !comma_fits || spaces.explains(&self.comma.separator);
        match spaces {
            Some(spaces) if fitting.is_empty() && self.fits(&spaces) && rivals_the_comma(&spaces) => {
                fitting.push(spaces)
            }
            spaces => unfitting.extend(spaces),
        }
        let is_one_column_doubtful = comma_fits && self.wishes.decimal_mark != Some(',') && !self.is_under_one_name();
        if fitting.is_empty() && !is_one_column_doubtful {
            fitting.extend(self.one_column.take());
        }

        let comma_is_in_numbers = fitting.iter().any(|layout| {
            layout.explains(&self.comma.separator) && (layout.width > 1 || self.wishes.decimal_mark == Some(','))
        });
        if comma_fits && !comma_is_in_numbers {
            fitting.insert(0, self.comma);
        } else if fitting.is_empty() {
            return Ok(likeliest_misfit(self.comma, unfitting, self.wishes));
        }

        let least_odd = fitting.iter().filter(|layout| layout.width > 1).map(Layout::oddities).min();
        fitting.retain(|layout| layout.width == 1 || Some(layout.oddities()) == least_odd);
        if fitting.len() > 1 && self.wishes.purpose != Purpose::Preview {
            return Err(several_fit(&fitting.iter().map(describe).collect::<Vec<_>>()));
        }
        // A rarer separator is less likely to be there by chance.
        Ok(fitting.pop().expect("one fits"))
    }

    /// `price` over `52,8` is one column, or two under a title.
    fn is_under_one_name(&self) -> bool {
        let top = self.comma.top;
        top.body > 0 && self.comma.sample[top.body - 1].width() == 1 && !self.comma.sample[top.body - 1].is_blank()
    }
}

fn describe(layout: &Layout<'_>) -> String {
    match layout.width {
        1 => "as one column with `dec=\",\"`".to_string(),
        width => format!("as {} with `sep={:?}`", counted(width, "column"), layout.separator.as_argument()),
    }
}

/// Nothing fits, so the reading is going to fail. This one's message should be the one that helps.
fn likeliest_misfit<'a>(comma: Layout<'a>, others: Vec<Layout<'a>>, wishes: &Wishes) -> Layout<'a> {
    let is_better = |other: &Layout<'_>| {
        let has_more_numbers = wishes.purpose == Purpose::Matrix && other.share_of_numbers() > comma.share_of_numbers();
        other.is_mostly_even() && (comma.width == 1 || !comma.is_mostly_even() || has_more_numbers)
    };
    others.into_iter().find(is_better).unwrap_or(comma)
}

/// `sep=" "` means single spaces in what SystemDS writes, where two of them enclose an empty field.
fn single_or_runs<'a>(single: Layout<'a>, runs: Layout<'a>, wishes: &Wishes) -> Result<Layout<'a>> {
    let fits = |layout: &Layout<'_>| layout.is_even() && wishes.cols.is_none_or(|cols| layout.width == cols);
    match (fits(&single), fits(&runs)) {
        (true, false) => Ok(single),
        (true, true) if single.width == runs.width => Ok(single),
        (true, true) if !single.has_an_empty_column() && wishes.purpose != Purpose::Preview => Err(several_fit(&[
            format!("as aligned columns with `cols={}`", runs.width),
            format!("with empty fields between single spaces with `cols={}`", single.width),
        ])),
        _ => Ok(runs),
    }
}
