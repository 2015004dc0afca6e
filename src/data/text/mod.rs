//! Values as text, in the forms that SystemDS prints.

pub mod double;
pub mod json;
mod printf;
mod table;

pub use printf::printf;
pub use table::Layout;

/// A size for people: `1.5 GB`.
pub fn bytes(count: u64) -> String {
    let units = ["bytes", "kB", "MB", "GB", "TB", "PB", "EB"];
    match count.checked_ilog(1000).unwrap_or(0) {
        0 => format!("{count} bytes"),
        power => format!("{:.1} {}", count as f64 / 1000_f64.powi(power as i32), units[power as usize]),
    }
}

/// `1 row`, `2 rows`.
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}

/// Java's `String.hashCode`, on which feature hashing rests.
pub fn java_hash(text: &str) -> i32 {
    text.encode_utf16().fold(0, |hash: i32, unit| hash.wrapping_mul(31).wrapping_add(i32::from(unit)))
}
