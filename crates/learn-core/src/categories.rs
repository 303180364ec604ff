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

/// What two spellings of a name share: it ignores case, spacing, zeros that lead a number, and
/// the `.0` that a spreadsheet adds to one.
pub fn name_key(name: &str) -> String {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase();
    let whole = name.strip_suffix(".0").filter(|stem| stem.parse::<i64>().is_ok());
    let mut chars = whole.unwrap_or(&name).chars().peekable();
    let mut key = String::new();
    while let Some(c) = chars.next() {
        let leads = !key.ends_with(|before: char| before.is_ascii_digit() || before == '.');
        if !(c == '0' && leads && chars.peek().is_some_and(char::is_ascii_digit)) {
            key.push(c);
        }
    }
    key
}

impl Categories {
    /// Takes each row's name exactly as it is. Whole numbers sort by value.
    pub fn new<S: AsRef<str>>(rows: impl IntoIterator<Item = S>) -> Self {
        let rows: Vec<S> = rows.into_iter().collect();
        let distinct: BTreeSet<&str> = rows.iter().map(AsRef::as_ref).collect();
        let mut names: Vec<&str> = distinct.into_iter().collect();
        names.sort_by_key(|name| name.parse::<i64>().unwrap_or(i64::MAX));
        let code: BTreeMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let codes = rows.iter().map(|name| code[name.as_ref()]).collect();
        Self { names: names.into_iter().map(String::from).collect(), codes }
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
        for (key, mut codes) in spellings.into_iter().filter(|(_, codes)| codes.len() > 1) {
            codes.sort_by_key(|&code| counts[code]);
            let kept = renamed[codes[codes.len() - 1]];
            let others = &codes[..codes.len() - 1];
            let mut names = others.iter().map(|&code| renamed[code]);
            if let Some(other) = names.find(|name| key.len() == 1 && name.trim() != kept.trim())
                && key.starts_with(char::is_alphabetic)
            {
                return Err(Error::AmbiguousNames(other.into(), kept.into()));
            }
            let others = others.iter().map(|&code| std::mem::replace(&mut renamed[code], kept));
            merges.push(Merged { others: others.map(String::from).collect(), kept: kept.into() });
        }
        Ok((Self::new(self.codes.iter().map(|&code| renamed[code])), merges))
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
        self.codes.iter().for_each(|&code| counts[code] += 1);
        counts
    }

    /// The code of the name that `name` is a spelling of.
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
