//! The one place where bytes become text, for data, scripts and metadata alike.

#[cfg(not(target_arch = "wasm32"))]
mod detect;

use crate::data::{Result, fault, memory};
use std::borrow::Cow;

/// The detector is slow, so it sees only this much on either side of the first byte that is not UTF-8.
const DETECTED_BYTES: usize = 1 << 18;
/// Text has a few kinds of control characters at most, as separators or colour codes.
const MAX_CONTROL_KINDS: u32 = 4;
const EXAMINED_CHARACTERS: usize = 4096;

pub struct Decoded<'a> {
    pub text: Cow<'a, str>,
    /// `None` for UTF-8.
    pub encoding: Option<String>,
}

/// Decodes `bytes` in the encoding that `sample` shows.
#[cfg(target_arch = "wasm32")]
pub type Decoder = fn(bytes: &[u8], sample: &[u8]) -> Result<Decoded<'static>>;

/// The detector's tables would add a tenth to the download. So a browser supplies a decoder, which loads them on demand.
#[cfg(target_arch = "wasm32")]
pub static BROWSER_DECODER: std::sync::OnceLock<Decoder> = std::sync::OnceLock::new();

pub fn text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    decode(bytes).map(|decoded| decoded.text)
}

pub fn decode(bytes: &[u8]) -> Result<Decoded<'_>> {
    let decoded = match str::from_utf8(bytes) {
        Ok(text) => Decoded { text: text.trim_start_matches('\u{feff}').into(), encoding: None },
        Err(error) => {
            // A byte becomes three at most.
            memory::require(3 * bytes.len() as u64)?;
            let at = error.valid_up_to();
            decode_other(bytes, &bytes[at.saturating_sub(DETECTED_BYTES)..bytes.len().min(at + DETECTED_BYTES)])?
        }
    };
    require_text(&decoded.text)?;
    Ok(decoded)
}

#[cfg(not(target_arch = "wasm32"))]
fn decode_other<'a>(bytes: &'a [u8], sample: &[u8]) -> Result<Decoded<'a>> {
    let encoding = detect::encoding_of(sample);
    Ok(Decoded { text: encoding.decode_with_bom_removal(bytes).0, encoding: Some(encoding.name().to_string()) })
}

#[cfg(target_arch = "wasm32")]
fn decode_other<'a>(bytes: &'a [u8], sample: &[u8]) -> Result<Decoded<'a>> {
    BROWSER_DECODER.get().ok_or_else(|| fault!("it is not UTF-8, and no other decoder is at hand"))?(bytes, sample)
}

/// The start of a file as far as it is ASCII, in any encoding, for a look at what kind of file it is.
pub fn ascii_start(bytes: &[u8]) -> String {
    bytes.iter().take(256).filter(|byte| byte.is_ascii() && **byte != 0).map(|&byte| char::from(byte)).collect()
}

/// Any bytes at all can be decoded, so those of a spreadsheet or an archive have to be told apart.
fn require_text(text: &str) -> Result<()> {
    let is_unusual = |character: &char| *character < ' ' && !character.is_whitespace();
    let start = || text.chars().take(EXAMINED_CHARACTERS);
    let kinds = start().filter(is_unusual).fold(0_u32, |kinds, control| kinds | 1 << control as u32);
    let zeros = start().filter(|&character| character == '\0').count();
    if kinds.count_ones() > MAX_CONTROL_KINDS || zeros > 1 && zeros > start().count() / 4 {
        let hint = "save a spreadsheet as CSV, and unpack any archive but .gz; UTF-16 needs its byte order mark";
        return Err(fault!("it is not a text file").hint(hint));
    }
    Ok(())
}
