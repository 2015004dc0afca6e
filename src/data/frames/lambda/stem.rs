//! Porter's stemming algorithm (1980), for English words in lower case.

#[rustfmt::skip]
const DOUBLE_SUFFIXES: &[(&str, &str)] = &[
    ("ational", "ate"), ("tional", "tion"), ("enci", "ence"), ("anci", "ance"), ("izer", "ize"), ("bli", "ble"), ("alli", "al"),
    ("entli", "ent"), ("eli", "e"), ("ousli", "ous"), ("ization", "ize"), ("ation", "ate"), ("ator", "ate"), ("alism", "al"),
    ("iveness", "ive"), ("fulness", "ful"), ("ousness", "ous"), ("aliti", "al"), ("iviti", "ive"), ("biliti", "ble"), ("logi", "log"),
];
const ENDINGS: &[(&str, &str)] =
    &[("icate", "ic"), ("ative", ""), ("alize", "al"), ("iciti", "ic"), ("ical", "ic"), ("ful", ""), ("ness", "")];
#[rustfmt::skip]
const RESIDUES: &[&str] = &[
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou", "ism", "ate", "iti", "ous", "ive", "ize",
];

/// `v` for each vowel and `c` for each consonant. A `y` after a consonant is a vowel.
fn pattern(word: &str) -> String {
    word.chars().fold(String::new(), |pattern, letter| {
        let is_vowel = "aeiou".contains(letter) || letter == 'y' && pattern.ends_with('c');
        pattern + if is_vowel { "v" } else { "c" }
    })
}

fn measure(stem: &str) -> usize {
    pattern(stem).matches("vc").count()
}

/// As in `hop`, which takes back the `e` of `hoping`.
fn is_short(stem: &str) -> bool {
    measure(stem) == 1 && pattern(stem).ends_with("cvc") && !stem.ends_with(['w', 'x', 'y'])
}

/// Only the first suffix that matches is considered.
fn replace(word: String, rules: &[(&str, &str)], allowed: impl Fn(&str) -> bool) -> String {
    let found = rules.iter().find_map(|(suffix, replacement)| Some((word.strip_suffix(suffix)?, replacement)));
    found.filter(|(stem, _)| allowed(stem)).map(|(stem, replacement)| format!("{stem}{replacement}")).unwrap_or(word)
}

fn without_tense(word: String) -> String {
    let stem = word.strip_suffix("ed").or(word.strip_suffix("ing")).filter(|stem| pattern(stem).contains('v'));
    let Some(stem) = stem.filter(|_| !word.ends_with("eed")) else {
        return replace(word, &[("eed", "ee")], |stem| measure(stem) > 0);
    };
    let mut letters = stem.chars();
    let doubled = letters.next_back().is_some_and(|last| letters.as_str().ends_with(last) && !"lsz".contains(last));
    match () {
        () if doubled && pattern(stem).ends_with("cc") => letters.as_str().to_string(),
        () if is_short(stem) || ["at", "bl", "iz"].iter().any(|end| stem.ends_with(end)) => format!("{stem}e"),
        () => stem.to_string(),
    }
}

pub fn stem(word: &str) -> String {
    if word.len() < 3 {
        return word.to_string();
    }
    let word =
        without_tense(replace(word.to_string(), &[("sses", "ss"), ("ies", "i"), ("ss", "ss"), ("s", "")], |_| true));
    let word = replace(word, &[("y", "i")], |stem| pattern(stem).contains('v'));
    let word =
        [DOUBLE_SUFFIXES, ENDINGS].iter().fold(word, |word, rules| replace(word, rules, |stem| measure(stem) > 0));
    let needs_s_or_t = word.ends_with("ion");
    let residues: Vec<_> = RESIDUES.iter().map(|&suffix| (suffix, "")).collect();
    let word = replace(word, &residues, |stem| measure(stem) > 1 && (!needs_s_or_t || stem.ends_with(['s', 't'])));
    let word = replace(word, &[("e", "")], |stem| measure(stem) > 0 && !is_short(stem));
    replace(word, &[("l", "")], |stem| stem.ends_with('l') && measure(stem) > 1)
}
