//! Splits a column of documents into tokens, and lists their counts, positions or hashes.

use super::lambda::compile_pattern;
use crate::data::text::java_hash;
use crate::data::{Cell, CellType, Column, Frame, Result, ensure, reserved};
use regex_lite::Regex;
use rustc_hash::FxHashMap;
use serde::Deserialize;
use std::collections::BTreeMap;

#[derive(Deserialize)]
struct Spec {
    algo: Algorithm,
    #[serde(default)]
    algo_params: Splitting,
    out: Output,
    #[serde(default)]
    out_params: Listing,
    tokenize_col: usize,
    id_cols: Vec<usize>,
    #[serde(default)]
    format_wide: bool,
    #[serde(default)]
    apply_padding: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Algorithm {
    Split,
    Ngram,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Output {
    Count,
    Position,
    Hash,
}

#[derive(Default, Deserialize)]
struct Splitting {
    regex: Option<String>,
    min_gram: Option<usize>,
    max_gram: Option<usize>,
    ngram_type: Option<String>,
}

#[derive(Default, Deserialize)]
struct Listing {
    #[serde(default)]
    sort_alpha: bool,
    num_features: Option<std::num::NonZeroU32>,
}

/// Its text, and the character at which it starts.
type Token = (String, usize);

pub fn tokenize(frame: &Frame, spec: &str, max_tokens: usize) -> Result<Frame> {
    let spec: Spec = super::parse_spec(spec)?;
    let in_frame = |col: &usize| (1..=frame.cols()).contains(col);
    ensure!(
        in_frame(&spec.tokenize_col) && spec.id_cols.iter().all(in_frame),
        "the specification names a column beyond the frame"
    );
    ensure!(!spec.format_wide || spec.out != Output::Count, "counts have no wide format");
    let separator = compile_pattern(spec.algo_params.regex.as_deref().unwrap_or(r"\s+"))?;
    let (mut types, padding): (Vec<CellType>, [Cell; 2]) = match spec.out {
        Output::Count => (vec![CellType::Text, CellType::Int64], [Some("".into()), Some((-1_i64).into())]),
        Output::Position => (vec![CellType::Int64, CellType::Text], [Some((-1_i64).into()), Some("".into())]),
        Output::Hash => (vec![CellType::Int64; 2], [Some((-1_i64).into()), Some(0_i64.into())]),
    };
    // A wide row is full either way, but without padding its spare cells are missing.
    let padding = if spec.apply_padding { padding } else { [None, None] };
    let padded = spec.format_wide || spec.apply_padding;
    if padded {
        drop(reserved::<[Cell; 4]>((frame.rows().max(1) as u64).saturating_mul(max_tokens as u64))?);
    }
    let (mut documents, mut lines) = (Vec::new(), Vec::<Vec<Cell>>::new());
    for row in 0..frame.rows() {
        let tokens = spec.tokens(&frame.text(row, spec.tokenize_col - 1).unwrap_or_default(), &separator);
        let mut entries = spec.entries(tokens, max_tokens);
        entries.resize(if padded { max_tokens } else { entries.len().min(max_tokens) }, padding.clone());
        if spec.format_wide {
            lines.push(entries.into_iter().map(|[_, value]| value).collect());
        } else {
            lines.extend(entries.into_iter().map(Vec::from));
        }
        documents.resize(lines.len(), row);
    }
    if spec.format_wide {
        types = vec![types[1]; max_tokens];
    }
    let key = |&col: &usize| Column { name: None, ..frame.columns()[col - 1].clone() }.converted(CellType::Text);
    let keys = Frame::new(frame.rows(), spec.id_cols.iter().map(key).collect::<Result<_>>()?).keep_rows(&documents)?;
    Ok(Frame::bind_columns(&[&keys, &Frame::from_fn(lines.len(), &types, |row, col| lines[row][col].take())?]))
}

impl Spec {
    fn tokens(&self, document: &str, separator: &Regex) -> Vec<Token> {
        let (mut words, mut start, mut characters) = (Vec::new(), 0, 0);
        for gap in
            separator.find_iter(document).map(|gap| gap.range()).chain(std::iter::once(document.len()..document.len()))
        {
            if gap.start > start {
                words.push((document[start..gap.start].to_string(), characters));
            }
            characters += document[start..gap.end].chars().count();
            start = gap.end;
        }
        let Splitting { min_gram, max_gram, ngram_type, .. } = &self.algo_params;
        let sizes = |longest: usize| min_gram.unwrap_or(1).max(1)..=max_gram.unwrap_or(2).min(longest);
        if self.algo == Algorithm::Split {
            return words;
        }
        if !ngram_type.as_ref().is_some_and(|kind| kind.eq_ignore_ascii_case("token")) {
            let joined = |run: &[Token]| match run {
                [only] => only.clone(),
                _ => (
                    format!("\"('{}')\"", run.iter().map(|word| word.0.as_str()).collect::<Vec<_>>().join("', '")),
                    run[0].1,
                ),
            };
            return sizes(words.len()).flat_map(|size| words.windows(size).map(joined)).collect();
        }
        let pieces = |(word, start): &Token| -> Vec<Token> {
            let letters: Vec<char> = word.chars().collect();
            sizes(letters.len()).flat_map(|size| letters.windows(size).map(String::from_iter).zip(*start..)).collect()
        };
        words.iter().flat_map(pieces).collect()
    }

    /// One document's lines, in the long format. The wide one keeps their second cells.
    fn entries(&self, tokens: Vec<Token>, max_tokens: usize) -> Vec<[Cell; 2]> {
        let number = |value: usize| Some((value as i64).into());
        match self.out {
            Output::Position => {
                tokens.into_iter().map(|(text, start)| [number(start + 1), Some(text.into())]).collect()
            }
            Output::Count => {
                let mut counts = FxHashMap::<String, (usize, usize)>::default();
                tokens.into_iter().enumerate().for_each(|(at, token)| counts.entry(token.0).or_insert((at, 0)).1 += 1);
                let mut counts: Vec<_> = counts.into_iter().collect();
                crate::sorting::sort_by(&mut counts, |a, b| {
                    if self.out_params.sort_alpha { a.0.cmp(&b.0) } else { a.1.cmp(&b.1) }
                });
                counts.into_iter().map(|(text, (_, count))| [Some(text.into()), number(count)]).collect()
            }
            Output::Hash => {
                let buckets = self.out_params.num_features.map_or(1 << 20, |count| i64::from(count.get()));
                let mut counts = BTreeMap::<usize, usize>::new();
                for (text, _) in &tokens {
                    *counts.entry(i64::from(java_hash(text)).rem_euclid(buckets) as usize).or_default() += 1;
                }
                if self.format_wide {
                    return (0..max_tokens)
                        .map(|bucket| [None, number(counts.get(&bucket).copied().unwrap_or(0))])
                        .collect();
                }
                counts.into_iter().map(|(bucket, count)| [number(bucket + 1), number(count)]).collect()
            }
        }
    }
}
