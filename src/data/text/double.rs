//! Doubles to and from text, in Java's notation.

pub fn parse(text: &str) -> Option<f64> {
    text.trim().parse().ok()
}

/// The fewest digits that read back as the same double: plain within [1e-3, 1e7), else as `1.0E7`.
pub fn shortest(value: f64) -> String {
    if let Some(word) = non_finite(value) {
        return word.to_string();
    }
    let plain = value == 0.0 || (1e-3..1e7).contains(&value.abs());
    let mut text = if plain { value.to_string() } else { format!("{value:E}") };
    if !text.contains('.') {
        text.insert_str(text.find('E').unwrap_or(text.len()), ".0");
    }
    text
}

/// Rounds the exact value, ties to even.
pub fn fixed(value: f64, decimals: usize) -> String {
    match non_finite(value) {
        Some(word) => word.to_string(),
        // Java pads the shortest digits with zeros, where the exact value would go on.
        None if value.abs() >= 1e17 && decimals > 0 => format!("{value}.{:0<decimals$}", ""),
        None if value.abs() >= 1e17 => value.to_string(),
        None => format!("{value:.decimals$}"),
    }
}

pub fn non_finite(value: f64) -> Option<&'static str> {
    match value {
        f64::INFINITY => Some("Infinity"),
        f64::NEG_INFINITY => Some("-Infinity"),
        _ => value.is_nan().then_some("NaN"),
    }
}
