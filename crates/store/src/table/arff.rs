//! Weka's attribute-relation file format, dense or sparse.

use std::collections::BTreeSet;
use std::io::{self, Write};

use delimited::{Row, Sheet};
use ndarray::ArrayView2;

use super::Names;
use super::columns::Types;
use crate::Problem;

/// The most cells that a table may have. A sparse file can claim far more cells than it has bytes.
const MAX_CELLS: usize = 200_000_000;

pub(super) const FIRST_LINE: &str =
    "% Remove the string attributes before training in Weka. They are not features.";

pub(super) fn write(out: &mut dyn Write, names: &Names, values: ArrayView2<f64>) -> io::Result<()> {
    writeln!(out, "{FIRST_LINE}")?;
    writeln!(out, "@relation bispec\n\n@attribute id string\n@attribute subject string")?;
    for column in &names.columns {
        writeln!(out, "@attribute {} numeric", quote(column))?;
    }
    let classes: BTreeSet<_> = names.labels.iter().filter(|label| !label.is_empty()).collect();
    match classes.into_iter().map(|class| quote(class)).collect::<Vec<_>>().join(",") {
        classes if classes.is_empty() => writeln!(out, "@attribute label string\n\n@data")?,
        classes => writeln!(out, "@attribute label {{{classes}}}\n\n@data")?,
    }
    for (row, values) in values.rows().into_iter().enumerate() {
        write!(out, "{},{}", quote(&names.ids[row]), quote(&names.subjects[row]))?;
        values.iter().try_for_each(|value| write!(out, ",{value:?}"))?;
        writeln!(out, ",{}", quote(&names.labels[row]))?;
    }
    Ok(())
}

fn quote(text: &str) -> String {
    if text.is_empty() {
        return "?".into();
    }
    if text.chars().all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c)) {
        return text.into();
    }
    let escaped = text.replace('\\', r"\\").replace('\'', r"\'").replace('%', r"\%");
    format!("'{}'", escaped.replace('\n', r"\n").replace('\r', r"\r").replace('\t', r"\t"))
}

#[derive(Debug, PartialEq)]
enum Token {
    Word(String),
    Comma,
    Open,
    Close,
}

/// Splits a line into words and punctuation, up to any comment.
fn tokens(line: &str) -> Result<Vec<Token>, &'static str> {
    let mut chars = line.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(c) = chars.next() {
        let mut word = String::new();
        tokens.push(match c {
            '%' => break,
            ',' => Token::Comma,
            '{' => Token::Open,
            '}' => Token::Close,
            '\'' | '"' => loop {
                match chars.next().ok_or("a quote never closes")? {
                    end if end == c => break Token::Word(word),
                    '\\' => word.push(match chars.next().ok_or("a quote never closes")? {
                        'n' => '\n',
                        'r' => '\r',
                        't' => '\t',
                        other => other,
                    }),
                    other => word.push(other),
                }
            },
            _ if c.is_whitespace() => continue,
            _ => {
                word.push(c);
                let in_word = |c: &char| !c.is_whitespace() && !",{}%".contains(*c);
                word.extend(std::iter::from_fn(|| chars.next_if(in_word)));
                Token::Word(word)
            }
        });
    }
    Ok(tokens)
}

struct Attribute {
    name: String,
    /// The attribute's first value, if it is nominal. A sparse row that omits the attribute has
    /// this value.
    first_value: Option<String>,
}

/// The file as a sheet, and its columns' types. Weka takes a nominal last one as the class.
pub(super) fn parse(text: &str) -> Result<(Sheet, Types), Problem> {
    use Token::{Open, Word};
    let mut attributes = Vec::new();
    let mut rows = Vec::new();
    let mut numeric = Vec::new();
    let mut data_line = None;
    for (line, number) in text.lines().zip(1..) {
        let wrong = |cause: &str| Problem::Arff { line: number, cause: cause.into() };
        let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
        let tokens = tokens(line).map_err(wrong)?;
        if tokens.is_empty() {
            continue;
        }
        match &tokens[..] {
            row if data_line.is_some() => {
                rows.push(Row::new(
                    number,
                    cells(row, &attributes).map_err(|cause| wrong(&cause))?,
                ));
            }
            [Word(keyword), ..] if is(keyword, "@relation") => {}
            [Word(keyword)] if is(keyword, "@data") => {
                if count_rows(text, number).saturating_mul(attributes.len()) > MAX_CELLS {
                    return Err(wrong(&format!("the table passes the limit of {MAX_CELLS} cells")));
                }
                data_line = Some(number);
            }
            [Word(keyword), Word(name), kind @ ..] if is(keyword, "@attribute") => {
                let plain = ["numeric", "real", "integer", "string", "date"];
                let first_value = match kind {
                    [Open, Word(first), ..] => Some(first.clone()),
                    [Word(kind), ..] if plain.iter().any(|plain| is(kind, plain)) => None,
                    _ => {
                        return Err(wrong("an attribute must be numeric, string, date or {a,b,…}"));
                    }
                };
                if matches!(kind, [Word(kind)] if plain[..3].iter().any(|keyword| is(kind, keyword)))
                {
                    numeric.push(attributes.len());
                }
                attributes.push(Attribute { name: name.clone(), first_value });
            }
            _ => return Err(wrong("expected @relation, @attribute or @data, or a % comment")),
        }
    }
    let data_line = data_line.ok_or(Problem::NoData)?;
    let class =
        attributes.last().and_then(|a| a.first_value.as_ref()).map(|_| attributes.len() - 1);
    Ok((
        Sheet::new(Row::new(data_line, attributes.iter().map(|a| &a.name)), rows),
        Types { class, numeric },
    ))
}

/// The number of rows below the `@data` on this line.
fn count_rows(text: &str, data_line: usize) -> usize {
    let below = text.lines().skip(data_line).map(str::trim_start);
    below.filter(|line| !line.is_empty() && !line.starts_with('%')).count()
}

fn cells<'a>(row: &'a [Token], attributes: &'a [Attribute]) -> Result<Vec<&'a str>, String> {
    use Token::{Close, Comma, Open, Word};
    if let [Open, pairs @ .., Close] = row {
        let mut cells: Vec<&str> =
            attributes.iter().map(|a| a.first_value.as_deref().unwrap_or("0")).collect();
        for pair in pairs.split(|token| *token == Comma).filter(|pair| !pair.is_empty()) {
            let [Word(index), Word(value)] = pair else {
                return Err("a sparse row holds pairs of index and value, and no weight".into());
            };
            let cell = index.parse().ok().and_then(|index: usize| cells.get_mut(index));
            *cell.ok_or_else(|| format!("there is no attribute {index}"))? = value;
        }
        return Ok(cells);
    }
    let word = |token: &'a Token| match token {
        Word(word) => Ok(word.as_str()),
        _ => Err("row weights are not supported; remove the braces".to_owned()),
    };
    let cells =
        row.iter().filter(|token| **token != Comma).map(word).collect::<Result<Vec<_>, _>>()?;
    if cells.len() != attributes.len() {
        let found = cells.len();
        let expected = attributes.len();
        return Err(format!(
            "the row has {found} values for {expected} attributes; quote any that holds a space, \
             and write decimals with a point"
        ));
    }
    Ok(cells)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn too_many_cells_are_refused_before_any_row_is_filled_in() {
        let attributes = "@attribute a numeric\n".repeat(20_000);
        let text = format!("{attributes}@data\n{}", "{0 1}\n".repeat(10_001));
        let Err(Problem::Arff { line, cause }) = parse(&text) else { panic!("not refused") };
        assert_eq!(line, 20_001, "{cause}");
    }
}
