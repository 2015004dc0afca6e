//! Finds what stands above the data: titles, then a header, and perhaps a line of units.

use super::layout::{Layout, Row};
use super::numbers::{Content, NotationSet};
use super::wishes::{Purpose, Wishes};

/// A table starts within this many rows.
const MAX_TITLE_ROWS: usize = 100;
/// With fewer rows of fractions under it, a row of 0, 1, 2... may well be typed data.
const MIN_ROWS_UNDER_NUMBERING: usize = 5;

/// Positions in a layout's sample.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Top {
    /// The rows before this one are titles, or blank.
    pub titles: usize,
    pub header: Option<usize>,
    pub body: usize,
}

impl Top {
    pub fn without_header(titles: usize) -> Top {
        Top { titles, header: None, body: titles }
    }

    pub fn with_header(titles: usize, header: usize) -> Top {
        Top { titles, header: Some(header), body: header + 1 }
    }
}

fn starts_with_text(row: &Row<'_>) -> bool {
    row.contents.iter().find(|&&content| content != Content::Empty) == Some(&Content::Text)
}

fn is_lone_text(row: &Row<'_>) -> bool {
    row.contents[0] == Content::Text && row.filled() == 1
}

impl Layout<'_> {
    pub(super) fn find_top(&self, wishes: &Wishes) -> Top {
        if wishes.header == Some(true) && self.starts_with_empty_names() {
            return Top::with_header(0, 0);
        }
        let titles = if wishes.skip.is_some() { 0 } else { self.count_titles(wishes) };
        let Some(first) = self.next_filled(titles) else { return Top::without_header(0) };
        if !wishes.header.unwrap_or_else(|| self.must_be_the_header(first, wishes)) {
            return Top::without_header(titles);
        }
        let mut top = Top::with_header(titles, first);
        if wishes.purpose == Purpose::Matrix {
            while let Some(units) = self.next_filled(top.body).filter(|&at| self.is_further_header(at)) {
                top.body = units + 1;
            }
        }
        top
    }

    pub fn next_filled(&self, from: usize) -> Option<usize> {
        (from..self.sample.len()).find(|&at| !self.sample[at].is_blank())
    }

    fn starts_with_empty_names(&self) -> bool {
        let is_blank_row = self.sample.first().is_some_and(|row| row.is_blank() && row.width() == self.width);
        is_blank_row && self.next_filled(1).is_none_or(|next| !self.may_be_names(&self.sample[next]))
    }

    /// In a frame, a line of names is valid data too. SystemDS reads it as that, and scripts count on it.
    fn must_be_the_header(&self, at: usize, wishes: &Wishes) -> bool {
        let row = &self.sample[at];
        let is_alone = self.next_filled(at + 1).is_none();
        self.is_one_short(at, wishes)
            || match wishes.purpose {
                Purpose::Matrix => self.is_evident_header(row) || is_alone && self.may_be_names(row),
                Purpose::Frame => row.width() != self.width && self.is_evident_header(row),
                Purpose::Preview => {
                    self.is_evident_header(row)
                        || self.is_numbers_for_names(at)
                        || !self.has_a_numeric_column() && self.is_full(row) && self.may_be_names(row)
                }
            }
    }

    fn count_titles(&self, wishes: &Wishes) -> usize {
        // In a single column of numbers, only its `#` tells a comment from a name.
        let comments = self.sample.iter().take_while(|row| row.record.text.starts_with("# ")).count();
        if self.width == 1 && self.has_a_numeric_column() && comments > 0 && wishes.purpose != Purpose::Frame {
            let names_follow = self.next_filled(comments).is_some_and(|next| self.may_be_names(&self.sample[next]));
            return if names_follow || wishes.header != Some(true) { comments } else { comments - 1 };
        }
        if let Some(header) = self.best_evident_header().filter(|&header| self.may_all_be_titles(header)) {
            let is_first_filled_row = self.next_filled(0) == Some(header);
            return if is_first_filled_row { 0 } else { header };
        }
        if self.width == 1 {
            return 0;
        }
        // With no header to go by, a title is a text that stands alone, or whatever a blank row parts from the table.
        let may_be_title = |row: &&Row<'_>| row.is_blank() || starts_with_text(row) && !self.is_full(row);
        let leading = self.sample.iter().take(MAX_TITLE_ROWS).take_while(may_be_title).count();
        let is_no_data = |row: &Row<'_>| row.is_blank() || row.width() != self.width || is_lone_text(row);
        let parted = self.sample[..leading]
            .iter()
            .rposition(Row::is_blank)
            .filter(|&blank| wishes.header == Some(true) || self.sample[..blank].iter().all(is_no_data))
            .map_or(0, |blank| blank + 1);
        let titles = (parted..leading).find(|&at| !self.is_lone_title(at, wishes)).unwrap_or(leading);

        let has_a_title = self.sample[..titles].iter().any(|row| !row.is_blank());
        if has_a_title && self.next_filled(titles).is_some() { titles } else { 0 }
    }

    fn is_lone_title(&self, at: usize, wishes: &Wishes) -> bool {
        let row = &self.sample[at];
        if !is_lone_text(row) || self.is_one_short(at, wishes) {
            return false;
        }
        // A spreadsheet pads a title with separators, and it then looks like a header or a row that is mostly empty.
        let names_follow = self.sample[at + 1..]
            .iter()
            .find(|later| !is_lone_text(later))
            .is_some_and(|next| self.is_full(next) && self.may_be_names(next));
        match wishes.header {
            _ if row.width() != self.width => true,
            Some(true) => names_follow,
            _ => wishes.purpose == Purpose::Matrix || wishes.purpose == Purpose::Preview && names_follow,
        }
    }

    pub fn is_lone_text_over_full_rows(&self, at: usize) -> bool {
        let mut below = self.sample[at + 1..].iter().filter(|row| !row.is_blank());
        is_lone_text(&self.sample[at]) && !self.is_full(&self.sample[at]) && below.all(|row| self.is_full(row))
    }

    /// The fullest one, so that a title, or a row of group names, is not taken for the header under it.
    fn best_evident_header(&self) -> Option<usize> {
        let mut best: Option<usize> = None;
        for (at, row) in self.sample.iter().enumerate().take(MAX_TITLE_ROWS) {
            if self.is_full(row) && self.has_values(row) {
                break;
            }
            let improves_on = |earlier: usize| {
                let earlier = self.sample[earlier].filled();
                row.filled() > earlier || row.filled() == earlier && self.sample[at - 1].is_blank()
            };
            if self.is_evident_header(row) && best.is_none_or(improves_on) {
                best = Some(at);
            }
        }
        best
    }

    fn may_all_be_titles(&self, header: usize) -> bool {
        let above = &self.sample[..header];
        let is_parted = above.last().is_some_and(Row::is_blank);
        let may_be_title =
            |row: &Row<'_>| starts_with_text(row) && (is_parted || !self.is_full(row) && !self.has_values(row));
        above.iter().all(|row| row.is_blank() || may_be_title(row))
    }

    /// Whether it has a row's width, and a number where the table has numbers.
    fn has_values(&self, row: &Row<'_>) -> bool {
        let mut cells = row.contents.iter().zip(&self.habits);
        row.width() == self.width
            && !self.may_be_names(row)
            && cells.any(|(content, habit)| content.is_value() && habit.is_numeric)
    }

    /// A header may have a separator at its end where the rows have none, or lack the one that they have.
    pub fn is_as_wide_as_the_table(&self, row: &Row<'_>) -> bool {
        row.width() == self.width
            || row.width() + 1 == self.width && self.ends_empty
            || row.width() == self.width + 1 && row.contents[self.width] == Content::Empty
    }

    /// Its first field may be empty, as over the row names.
    fn is_full(&self, row: &Row<'_>) -> bool {
        let columns = self.width - usize::from(self.ends_empty);
        self.is_as_wide_as_the_table(row) && !row.is_blank() && !row.contents[1..columns].contains(&Content::Empty)
    }

    /// Words, and years that do not stand above years.
    fn may_be_names(&self, row: &Row<'_>) -> bool {
        let is_name = |(col, content): (usize, &Content)| match content {
            Content::Text | Content::Empty | Content::Missing => true,
            Content::Year => self.habits.get(col).is_none_or(|habit| !habit.is_years),
            Content::Number(_) | Content::Boolean => false,
        };
        let has_words = row.contents.contains(&Content::Text) && row.contents.iter().enumerate().all(is_name);
        let follows_a_corner = row.width() > 2 && row.contents[0] == Content::Empty && self.counts_columns(row, 1);
        has_words || follows_a_corner
    }

    /// Names, one of which stands above numbers.
    pub fn is_evident_header(&self, row: &Row<'_>) -> bool {
        let mut cells = row.contents.iter().zip(&self.habits);
        self.is_as_wide_as_the_table(row)
            && self.may_be_names(row)
            && (self.width - usize::from(self.ends_empty) == 1 || !is_lone_text(row))
            && cells.any(|(content, habit)| habit.is_numeric && !matches!(content, Content::Empty | Content::Missing))
    }

    /// As a line of units is. One with a digit or a missing value may be faulty data.
    pub fn is_further_header(&self, at: usize) -> bool {
        let row = &self.sample[at];
        self.width > 1
            && self.is_evident_header(row)
            && !row.contents.contains(&Content::Missing)
            && !row.record.text.contains(|character: char| character.is_ascii_digit())
    }

    /// R writes no name for the column of row names, and puts quotes around the others.
    fn is_one_short(&self, at: usize, wishes: &Wishes) -> bool {
        let row = &self.sample[at];
        let Some(next) = self.sample.get(at + 1).filter(|next| next.width() == self.width) else { return false };
        if row.width() + 1 != self.width || self.ends_empty || wishes.header == Some(false) {
            return false;
        }
        let is_quoted = row.record.text.starts_with('"');
        match (row.width(), wishes.header) {
            (_, _) if self.is_evident_header(next) => false,
            (1, Some(_)) => is_quoted || !self.may_be_names(next),
            (1, None) => is_quoted && self.may_be_names(row),
            (_, Some(_)) => true,
            (_, None) => self.may_be_names(row) && (is_quoted || self.has_a_numeric_column()),
        }
    }

    pub fn header_is_one_short(&self) -> bool {
        self.top.header.is_some_and(|at| self.sample[at].width() + 1 == self.width && !self.ends_empty)
    }

    /// A row of numbers that is much like a header, and unlike the rows under it.
    pub fn is_numbers_for_names(&self, at: usize) -> bool {
        let below = || self.sample[at + 1..].iter().filter(|row| !row.is_blank());
        let is_fraction = |content: &Content| content.notations() != NotationSet::MAX;
        let are_fractions =
            below().count() >= MIN_ROWS_UNDER_NUMBERING && below().all(|row| row.contents.iter().all(is_fraction));
        let row = &self.sample[at];
        below().next().is_some() && self.counts_columns(row, 0) && (row.contents[0] == Content::Year || are_fractions)
    }

    /// Whether the fields from `first` on are years at even steps over other numbers, or 0, 1, 2... as pandas writes.
    fn counts_columns(&self, row: &Row<'_>, first: usize) -> bool {
        let fields = self.separator.fields(row.record.text).skip(first).filter(|field| !field.is_empty());
        let Some(numbers) = fields.map(|field| field.parse::<u16>().ok().map(i32::from)).collect::<Option<Vec<i32>>>()
        else {
            return false;
        };
        let [start, second, ..] = numbers[..] else { return false };
        let is_even = second != start && numbers.windows(2).all(|pair| pair[1] - pair[0] == second - start);
        let mut cells = row.contents.iter().zip(&self.habits).skip(first).take(numbers.len());
        let are_years = cells.all(|(content, habit)| *content == Content::Year && !habit.is_years);
        is_even && (are_years || (start, second) == (0, 1) && numbers.len() > 2)
    }
}
