//! A document for a terminal.

use crate::document::Block;
use crate::{Document, Table};

const WIDTH: usize = 100;

/// A fraction as a percentage with one decimal.
pub fn percent(fraction: f64) -> String {
    format!("{:.1}%", 100.0 * fraction)
}

/// Replaces the control characters, other than line ends, that could steer a terminal or break XML.
pub fn printable(text: &str) -> String {
    let harmful = |c: char| c.is_control() && c != '\n' || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('\t', " ").replace(harmful, "\u{fffd}")
}

impl Document {
    /// The document as plain text, without its figures.
    pub fn to_text(&self) -> String {
        let underlined = |text: &str, mark: &str| {
            format!("{text}\n{}\n", mark.repeat(text.chars().count().min(WIDTH)))
        };
        let blocks = self.blocks.iter().filter_map(|block| match block {
            Block::Heading(text) => Some(underlined(text, "-")),
            Block::Headline(text) | Block::Paragraph(text) => Some(wrapped(text, "")),
            Block::Notice { label, text } => Some(wrapped(&format!("[{label}] {text}"), "  ")),
            Block::Code(text) => Some(text.lines().map(|line| format!("    {line}\n")).collect()),
            Block::Table(table) => Some(aligned(table)),
            Block::Figure { .. } => None,
        });
        let parts: Vec<String> = [underlined(&self.title, "=")].into_iter().chain(blocks).collect();
        printable(&parts.join("\n"))
    }
}

fn wrapped(text: &str, indent: &str) -> String {
    let (mut out, mut used) = (String::new(), 0);
    for word in text.split_whitespace() {
        let length = word.chars().count();
        if used > 0 && used + 1 + length > WIDTH {
            out = out + "\n" + indent;
            used = indent.len();
        } else if used > 0 {
            out.push(' ');
            used += 1;
        }
        out += word;
        used += length;
    }
    out + "\n"
}

fn aligned(table: &Table) -> String {
    let body = table.rows.iter().map(|row| row.iter().map(|cell| &cell.text).collect());
    let lines: Vec<Vec<&String>> =
        [table.header.iter().collect()].into_iter().chain(body).collect();
    let width = |i: usize| lines.iter().map(|line| line[i].chars().count().min(WIDTH)).max();
    let widths: Vec<usize> = (0..table.header.len()).filter_map(width).collect();
    let numeric = table.numeric_columns();

    let mut out = table.caption.as_ref().map_or_else(String::new, |caption| wrapped(caption, ""));
    for line in &lines {
        let cells = line.iter().zip(&widths).zip(&numeric).map(|((text, &width), &right)| {
            if right { format!("{text:>width$}") } else { format!("{text:<width$}") }
        });
        out = out + cells.collect::<Vec<_>>().join("  ").replace('\n', " ").trim_end() + "\n";
    }
    out
}
