//! Praat's TextGrids, in their long and short text forms.
//!
//! Both hold the same numbers and quoted texts in the same order. All else is comment.

use dsp_core::Annotation;

use crate::Error;

/// Names for the tier of classes, where there are several.
const LABEL_TIERS: [&str; 6] = ["label", "class", "emotion", "labels", "target", "event"];

pub(crate) struct Tier {
    pub(crate) name: String,
    /// The intervals or points that have a text.
    pub(crate) annotations: Vec<Annotation>,
}

/// The intervals or points that have a text, from the only tier that has any or the tier of classes.
pub(super) fn read(text: &str) -> Result<Vec<Annotation>, Error> {
    let mut tiers = tiers(text)?;
    let called =
        |name: &&str| tiers.iter().position(|tier| tier.name.trim().eq_ignore_ascii_case(name));
    match (LABEL_TIERS.iter().find_map(called), tiers.len()) {
        (Some(position), _) => Ok(tiers.swap_remove(position).annotations),
        (None, 0 | 1) => Ok(tiers.pop().map_or(Vec::new(), |tier| tier.annotations)),
        _ => Err(Error::SeveralTiers(tiers.into_iter().take(20).map(|tier| tier.name).collect())),
    }
}

/// The tiers that have any text.
pub(crate) fn tiers(text: &str) -> Result<Vec<Tier>, Error> {
    let mut tiers = read_tiers(&mut Values { rest: text }).ok_or_else(|| {
        Error::malformed(
            "it is cut off, binary or chronological; in Praat, choose Save as text file",
        )
    })?;
    tiers.retain(|tier| !tier.annotations.is_empty());
    Ok(tiers)
}

fn read_tiers(values: &mut Values<'_>) -> Option<Vec<Tier>> {
    let [_file_type, class] = [values.text()?, values.text()?];
    if class != "TextGrid" {
        return None;
    }
    let [_start, _end] = [values.number()?, values.number()?];
    // One with no tiers does not count them.
    let count = values.number().unwrap_or(0.0);
    (0..count as usize).map(|_| read_tier(values)).collect()
}

fn read_tier(values: &mut Values<'_>) -> Option<Tier> {
    let [class, name] = [values.text()?, values.text()?];
    let [_start, _end, count] = [values.number()?, values.number()?, values.number()?];
    let mut annotations = Vec::new();
    for _ in 0..count as usize {
        let onset = values.number()?;
        let end = if class == "IntervalTier" { values.number()? } else { onset };
        let text = values.text()?.trim().to_owned();
        if !text.is_empty() {
            annotations.push(Annotation { onset, duration: end - onset, text });
        }
    }
    Some(Tier { name, annotations })
}

/// The numbers and texts that are still to be read.
struct Values<'a> {
    rest: &'a str,
}

impl Values<'_> {
    /// Passes over comment, up to the next number or quote.
    fn skip_comment(&mut self) {
        loop {
            self.rest = self.rest.trim_start();
            if self.rest.is_empty()
                || self.rest.starts_with(|c: char| c.is_ascii_digit() || "\"-+".contains(c))
            {
                return;
            }
            let is_to_end_of_line = self.rest.starts_with('!');
            let ends_comment = |c: char| c == '\n' || !is_to_end_of_line && c.is_whitespace();
            self.rest = self.rest.find(ends_comment).map_or("", |end| &self.rest[end..]);
        }
    }

    fn number(&mut self) -> Option<f64> {
        self.skip_comment();
        let (word, rest) = self.rest.split_once(char::is_whitespace).unwrap_or((self.rest, ""));
        self.rest = rest;
        crate::decimal::number(word).filter(|number| number.abs() < 1e15)
    }

    /// A quote within a text is doubled.
    fn text(&mut self) -> Option<String> {
        self.skip_comment();
        let mut parts = Vec::new();
        while let Some(opened) = self.rest.strip_prefix('"') {
            let (part, rest) = opened.split_once('"')?;
            parts.push(part);
            self.rest = rest;
        }
        (!parts.is_empty()).then(|| parts.join("\""))
    }
}
