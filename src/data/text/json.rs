//! The loose JSON that SystemDS takes in specifications and `.mtd` files: words need no quotes, and there may be
//! comments and a comma after the last item. A key that is given twice is refused, since either could be meant.

use crate::data::{Result, fault};
use regex_lite::{Captures, Regex};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value as Json};
use std::fmt;
use std::sync::LazyLock;

const STRING: &str = r#""(?:[^"\\]|\\.)*""#;

pub fn parse<T: DeserializeOwned>(loose: &str) -> Result<T> {
    let Unrepeated(json) = serde_json::from_str(&strict(loose)).map_err(|error| fault!("{error}"))?;
    serde_json::from_value(json).map_err(|error| fault!("{error}"))
}

/// Lines keep their numbers.
fn strict(loose: &str) -> String {
    static COMMENTS: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r"{STRING}|'[^']*'|((?s:/\*.*?\*/)|//[^\r\n]*)")).expect("a fixed pattern")
    });
    static PIECES: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(&format!(r#"{STRING}|'([^']*)'|,(\s*[\]}}])|([^\s"'{{}}\[\],:]+)"#)).expect("a fixed pattern")
    });
    let uncommented = COMMENTS.replace_all(loose, |piece: &Captures<'_>| match piece.get(1) {
        Some(comment) => comment.as_str().replace(|letter| letter != '\n', " "),
        None => piece[0].to_string(),
    });
    let strict =
        PIECES.replace_all(&uncommented, |piece: &Captures<'_>| match (piece.get(1), piece.get(2), piece.get(3)) {
            (_, Some(closer), _) => closer.as_str().to_string(),
            (_, _, Some(word)) if serde_json::from_str::<Json>(word.as_str()).is_ok() => piece[0].to_string(),
            (Some(word), ..) | (_, _, Some(word)) => Json::from(word.as_str()).to_string(),
            _ => piece[0].to_string(),
        });
    strict.into_owned()
}

/// Any JSON in which no key has two values.
struct Unrepeated(Json);

impl<'de> Deserialize<'de> for Unrepeated {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Unrepeated, D::Error> {
        deserializer.deserialize_any(KeyChecker).map(Unrepeated)
    }
}

struct KeyChecker;

impl<'de> Visitor<'de> for KeyChecker {
    type Value = Json;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Json, A::Error> {
        let mut object = Map::new();
        while let Some((key, Unrepeated(value))) = entries.next_entry::<String, _>()? {
            if object.get(&key).is_some_and(|earlier| *earlier != value) {
                return Err(A::Error::custom(format_args!("`{key}` is given twice")));
            }
            object.insert(key, value);
        }
        Ok(object.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Json, A::Error> {
        let mut array = Vec::new();
        while let Some(Unrepeated(item)) = items.next_element()? {
            array.push(item);
        }
        Ok(array.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Json, E> {
        Ok(text.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Json, E> {
        Ok(flag.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Json, E> {
        Ok(number.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Json, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Json, E> {
        Ok(number.into())
    }

    fn visit_unit<E>(self) -> Result<Json, E> {
        Ok(Json::Null)
    }
}
