//! What we read without complaint, and SystemDS does not.

const EXAMINED_BYTES: usize = 1 << 16;

/// The first such thing near the start of a text file.
pub fn quirk_for_systemds(bytes: &[u8]) -> Option<&'static str> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(EXAMINED_BYTES)]);
    let mut inner_lines = start.trim_end().lines();
    Some(match () {
        () if start.contains('\0') => return None,
        () if start.starts_with('\u{feff}') => "a byte order mark",
        () if start.starts_with("sep=") => "a `sep=` line",
        () if inner_lines.any(|line| line.trim_matches([' ', ',', ';', '\t']).is_empty()) => "empty rows",
        () if start.contains('"') => "quotes, which it keeps as part of a field",
        () => return None,
    })
}
