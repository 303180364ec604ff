//! A document for a terminal.

use crate::document::Block;
use crate::{Document, Table};

/// The characters in a line.
const WIDTH: usize = 100;

/// A number to four significant digits.
pub fn number(value: f64) -> String {
    let in_scientific_form = format!("{value:.3e}");
    match in_scientific_form.parse::<f64>() {
        Ok(rounded) if rounded == 0.0 || (1e-3..1e6).contains(&rounded.abs()) => {
            (rounded + 0.0).to_string()
        }
        _ => in_scientific_form,
    }
}

/// A fraction as a percentage with one decimal.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// Replaces the control characters, other than line ends, that could steer a terminal or break XML.
pub fn printable(text: &str) -> String {
    let harmful = |c: char| (c.is_control() && c != '\n') || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('\t', " ").replace(harmful, "\u{fffd}")
}

impl Document {
    /// The document as plain text, without its figures.
    pub fn to_text(&self) -> String {
        let mut parts = vec![underlined(&self.title, "=")];
        parts.extend(self.blocks.iter().filter_map(block_text));
        printable(&parts.join("\n"))
    }
}

fn block_text(block: &Block) -> Option<String> {
    match block {
        Block::Heading(text) => Some(underlined(text, "-")),
        Block::Headline(text) | Block::Paragraph(text) => Some(wrapped(text, "")),
        Block::Notice { label, text } => Some(wrapped(&format!("[{label}] {text}"), "  ")),
        Block::Code(text) => Some(text.lines().map(|line| format!("    {line}\n")).collect()),
        Block::Table(table) => Some(aligned(table)),
        Block::Figure { .. } | Block::Player(_) => None,
    }
}

fn underlined(text: &str, mark: &str) -> String {
    let underline = mark.repeat(text.chars().count().min(WIDTH));
    format!("{text}\n{underline}\n")
}

/// Breaks `text` into lines at spaces. Every line but the first starts with `indent`.
fn wrapped(text: &str, indent: &str) -> String {
    let mut out = String::new();
    let mut line_length = 0;
    for word in text.split_whitespace() {
        let word_length = word.chars().count();
        if line_length > 0 && line_length + 1 + word_length > WIDTH {
            out.push('\n');
            out += indent;
            line_length = indent.len();
        } else if line_length > 0 {
            out.push(' ');
            line_length += 1;
        }
        out += word;
        line_length += word_length;
    }
    out + "\n"
}

/// The table's caption and lines, with each column padded to one width.
fn aligned(table: &Table) -> String {
    let mut lines: Vec<Vec<&String>> = vec![table.header.iter().collect()];
    for row in &table.rows {
        lines.push(row.iter().map(|cell| &cell.text).collect());
    }
    let mut widths = vec![0; table.header.len()];
    for line in &lines {
        for (width, text) in widths.iter_mut().zip(line) {
            *width = text.chars().count().min(WIDTH).max(*width);
        }
    }
    let numeric = table.numeric_columns();

    let mut out = table.caption.as_ref().map_or_else(String::new, |caption| wrapped(caption, ""));
    for line in &lines {
        let mut cells = Vec::new();
        for (column, text) in line.iter().enumerate() {
            let width = widths[column];
            let padded =
                if numeric[column] { format!("{text:>width$}") } else { format!("{text:<width$}") };
            cells.push(padded);
        }
        let joined = cells.join("  ").replace('\n', " ");
        out += joined.trim_end();
        out.push('\n');
    }
    out
}
