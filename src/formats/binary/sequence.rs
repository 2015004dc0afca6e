//! Hadoop's sequence files, uncompressed, and the big-endian values of Java's `DataOutput`.

use crate::data::{Result, ensure, fault};

const MAGIC: &[u8] = b"SEQ\x06";
/// In place of a record's length, announces a marker from which a reader can resume.
const MARKER_FOLLOWS: i32 = -1;
const MARKER: &[u8; 16] = b"hopscotch marker";

pub struct Input<'a>(&'a [u8]);

impl<'a> Input<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8]> {
        self.0
            .split_off(..count)
            .ok_or_else(|| fault!("the file ends in the middle of a block: it is cut short or damaged"))
    }

    pub fn bytes<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into().expect("`take` gives exactly as many"))
    }

    pub fn byte(&mut self) -> Result<u8> {
        Ok(self.take(1)?[0])
    }

    pub fn long(&mut self) -> Result<i64> {
        self.bytes().map(i64::from_be_bytes)
    }

    pub fn double(&mut self) -> Result<f64> {
        self.bytes().map(f64::from_be_bytes)
    }

    /// An `int` that counts or indexes something.
    pub fn count(&mut self) -> Result<usize> {
        usize::try_from(i32::from_be_bytes(self.bytes()?))
            .map_err(|_| fault!("the file is damaged: it holds a negative count"))
    }

    pub fn remaining(&self) -> usize {
        self.0.len()
    }

    /// Java's variant of UTF-8, which encodes each UTF-16 unit on its own.
    pub fn text(&mut self) -> Result<String> {
        let length = u16::from_be_bytes(self.bytes()?);
        let units = self.take(length.into())?.chunk_by(|_, next| next & 0xC0 == 0x80).map(|unit| {
            let lead = u16::from(unit[0] & if unit.len() == 1 { 0x7F } else { 0x1F });
            unit[1..].iter().fold(lead, |sum, byte| sum << 6 | u16::from(byte & 0x3F))
        });
        Ok(String::from_utf16_lossy(&units.collect::<Vec<_>>()))
    }
}

pub fn push_count(out: &mut Vec<u8>, count: usize) {
    out.extend((count as i32).to_be_bytes());
}

pub fn push_text(out: &mut Vec<u8>, text: &str) -> Result<()> {
    let mut bytes = Vec::new();
    for unit in text.encode_utf16() {
        let tail = |shift: u16| 0x80 | (unit >> shift & 0x3F) as u8;
        match unit {
            1..0x80 => bytes.push(unit as u8),
            ..0x800 => bytes.extend([0xC0 | (unit >> 6) as u8, tail(0)]),
            _ => bytes.extend([0xE0 | (unit >> 12) as u8, tail(6), tail(0)]),
        }
    }
    let length =
        u16::try_from(bytes.len()).map_err(|_| fault!("the binary format cannot hold a string above 65535 bytes"))?;
    out.extend(length.to_be_bytes().into_iter().chain(bytes));
    Ok(())
}

/// Each record's key and value, one after the other. `classes` are the Java classes of the two.
pub fn records<'a>(file: &'a [u8], classes: [&str; 2]) -> Result<Vec<Input<'a>>> {
    let mut input = Input(file);
    if input.take(MAGIC.len()) != Ok(MAGIC) {
        return Err(fault!("this is not a file in SystemDS's binary format").hint("pass its real `format`"));
    }
    for class in classes {
        let length = input.byte()?;
        if input.take(length.into())? != class.as_bytes() {
            return Err(fault!("the file holds another kind of value").hint("correct `data_type`"));
        }
    }
    ensure!(input.bytes()? == [0; 6], "compressed or annotated sequence files are not supported");
    input.take(MARKER.len())?;
    let mut records = Vec::new();
    while input.remaining() > 0 {
        if let Some(rest) = input.0.strip_prefix(&MARKER_FOLLOWS.to_be_bytes()) {
            input.0 = rest;
            input.take(MARKER.len())?;
        } else {
            let (length, _key_length) = (input.count()?, input.count()?);
            records.push(Input(input.take(length)?));
        }
    }
    Ok(records)
}

pub struct Writer(pub Vec<u8>);

impl Writer {
    pub fn new(classes: [&str; 2]) -> Writer {
        let names = classes.into_iter().flat_map(|class| std::iter::once(class.len() as u8).chain(class.bytes()));
        Writer(MAGIC.iter().copied().chain(names).chain([0; 6]).chain(*MARKER).collect())
    }

    pub fn record(&mut self, key: &[i64], value: &[u8]) -> Result<()> {
        self.0.try_reserve(value.len() + 64).map_err(|_| fault!("not enough memory for the file"))?;
        push_count(&mut self.0, 8 * key.len() + value.len());
        push_count(&mut self.0, 8 * key.len());
        self.0.extend(key.iter().flat_map(|part| part.to_be_bytes()));
        self.0.extend_from_slice(value);
        // Lets a cluster split the file between records.
        if value.len() > 2000 {
            self.0.extend(MARKER_FOLLOWS.to_be_bytes().iter().chain(MARKER));
        }
        Ok(())
    }
}
