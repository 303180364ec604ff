use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::Error;

/// A name for each row, such as its class or subject, held as codes into a sorted list.
///
/// The empty name means that the row's value is unknown.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Categories {
    names: Vec<String>,
    codes: Vec<usize>,
}

/// Spellings that [`Categories::unified`] took to be one name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Merged {
    /// The spelling kept: the commonest.
    pub kept: String,
    /// The other spellings.
    pub others: Vec<String>,
}

impl fmt::Display for Merged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` as `{}`", self.others.join("`, `"), self.kept)
    }
}

/// The key under which spellings count as one name. It ignores case, spacing, leading zeros, and
/// the `.0` that a spreadsheet adds to a whole number: `S07` matches `s7`, and `1.0` matches `1`.
pub fn name_key(name: &str) -> String {
    let words: Vec<&str> = name.split_whitespace().collect();
    let name = words.join(" ").to_lowercase();
    let whole_number = name.strip_suffix(".0").filter(|stem| stem.parse::<i64>().is_ok());
    let mut chars = whole_number.unwrap_or(&name).chars().peekable();
    let mut key = String::new();
    while let Some(c) = chars.next() {
        let inside_number =
            key.ends_with(|before: char| before.is_ascii_digit() || ".,".contains(before));
        let digit_follows = chars.peek().is_some_and(char::is_ascii_digit);
        let is_leading_zero = c == '0' && !inside_number && digit_follows;
        if !is_leading_zero {
            key.push(c);
        }
    }
    key
}

/// The words of a column's name in lower case, whether it is `site_id`, `Site ID` or `siteId`.
pub fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for character in name.chars() {
        if character.is_uppercase() && spaced.ends_with(char::is_lowercase) {
            spaced.push(' ');
        }
        spaced.push(character);
    }
    let words = spaced.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

impl Categories {
    /// Takes each row's name exactly as it is. Whole numbers sort by value.
    pub fn new<S: AsRef<str>>(rows: impl IntoIterator<Item = S>) -> Self {
        let rows: Vec<S> = rows.into_iter().collect();
        let distinct: BTreeSet<&str> = rows.iter().map(AsRef::as_ref).collect();
        let mut names: Vec<&str> = distinct.into_iter().collect();
        names.sort_by_key(|name| name.parse::<i64>().unwrap_or(i64::MAX));
        let code_of: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let codes = rows.iter().map(|name| code_of[name.as_ref()]).collect();
        Self { names: names.into_iter().map(String::from).collect(), codes }
    }

    /// Takes each row's position among `names`, all of which are kept even if no row has them. Panics
    /// unless every code is such a position.
    pub fn among_names(names: &[String], codes: Vec<usize>) -> Self {
        assert!(codes.iter().all(|&code| code < names.len()), "a code has no name");
        Self { names: names.to_vec(), codes }
    }

    /// Merges names with the same [`name_key`], and says which.
    ///
    /// Single letters that differ in case are refused, because many coding schemes tell them apart.
    pub fn unified(&self) -> Result<(Self, Vec<Merged>), Error> {
        let counts = self.counts();
        let mut spellings: BTreeMap<String, Vec<usize>> = BTreeMap::new();
        for (code, name) in self.names.iter().enumerate() {
            spellings.entry(name_key(name)).or_default().push(code);
        }
        let mut renamed: Vec<&str> = self.names.iter().map(String::as_str).collect();
        let mut merges = Vec::new();
        for (key, mut codes) in spellings {
            if codes.len() == 1 {
                continue;
            }
            codes.sort_by_key(|&code| counts[code]);
            let commonest = codes.len() - 1;
            let kept = renamed[codes[commonest]];
            let is_single_letter = key.len() == 1 && key.starts_with(char::is_alphabetic);
            let mut others = Vec::new();
            for &code in &codes[..commonest] {
                let other = renamed[code];
                if is_single_letter && other.trim() != kept.trim() {
                    return Err(Error::AmbiguousNames(other.into(), kept.into()));
                }
                others.push(other.to_owned());
                renamed[code] = kept;
            }
            merges.push(Merged { kept: kept.into(), others });
        }
        let unified = Self::new(self.codes.iter().map(|&code| renamed[code]));
        Ok((unified, merges))
    }

    /// The distinct names, sorted.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// For each row, the position of its name in [`names`](Self::names).
    pub fn codes(&self) -> &[usize] {
        &self.codes
    }

    /// Each row's name.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &str> {
        self.codes.iter().map(|&code| self.names[code].as_str())
    }

    /// The number of rows with each name.
    pub fn counts(&self) -> Vec<usize> {
        let mut counts = vec![0; self.names.len()];
        for &code in &self.codes {
            counts[code] += 1;
        }
        counts
    }

    /// The code of `name`, or failing that, of a name with the same [`name_key`].
    pub fn find(&self, name: &str) -> Option<usize> {
        let exact = self.names.iter().position(|known| known == name);
        exact.or_else(|| self.names.iter().position(|known| name_key(known) == name_key(name)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_merge_and_are_reported() {
        let rows = ["Anger", "anger ", "anger", "anger", "01", "1.0", "1", "1", "10", "S07", "s7"];
        let (unified, merges) = Categories::new(rows).unified().unwrap();
        assert_eq!(unified.names(), ["1", "10", "anger", "s7"]);
        assert_eq!(unified.counts(), [4, 1, 4, 2]);
        assert_eq!(merges[1].to_string(), "`Anger`, `anger ` as `anger`");
    }

    #[test]
    fn different_names_stay_apart() {
        let rows = ["1.05", "1.5", "100", "10", "0", "1.1", "1.10"];
        assert_eq!(Categories::new(rows).unified().unwrap().1, []);
        assert!(Categories::new(["A", "a"]).unified().is_err());
    }
}
