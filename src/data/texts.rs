//! Many texts in one string. Each takes four bytes beside its letters, where a string of its own would take about 80.

use super::{Result, ensure, memory, reserved};

/// The bit of an end that marks its text as missing.
const MISSING: u32 = 1 << 31;

#[derive(Debug, Default)]
pub struct Texts {
    joined: String,
    ends: Vec<u32>,
}

impl Texts {
    pub fn with_room_for(count: usize) -> Result<Texts> {
        Ok(Texts { joined: String::new(), ends: reserved(count as u64)? })
    }

    pub fn collect<'a>(count: usize, texts: impl Iterator<Item = Option<&'a str>>) -> Result<Texts> {
        let mut all = Texts::with_room_for(count)?;
        for text in texts {
            all.push(text)?;
        }
        Ok(all)
    }

    #[inline]
    pub fn push(&mut self, text: Option<&str>) -> Result<()> {
        let letters = text.unwrap_or_default();
        ensure!(self.joined.len() + letters.len() < MISSING as usize, "a column may hold at most 2 GiB of text");
        memory::grow_text(&mut self.joined, letters.len())?;
        memory::grow(&mut self.ends, 1)?;
        self.joined.push_str(letters);
        self.ends.push(self.joined.len() as u32 | if text.is_none() { MISSING } else { 0 });
        Ok(())
    }

    pub(super) fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn get(&self, position: usize) -> Option<&str> {
        let start = position.checked_sub(1).map_or(0, |previous| self.ends[previous] & !MISSING);
        let end = self.ends[position];
        (end & MISSING == 0).then(|| &self.joined[start as usize..end as usize])
    }

    pub fn iter(&self) -> impl Iterator<Item = Option<&str>> + Clone {
        (0..self.count()).map(|position| self.get(position))
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.joined.shrink_to_fit();
    }
}
