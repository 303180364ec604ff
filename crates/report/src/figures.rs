//! The plots of a page, as files of their own.

use crate::{HTML_START, SVG_START};

/// One plot of a page.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Figure<'a> {
    /// Its title.
    pub title: String,
    /// The whole of its SVG file.
    pub svg: &'a str,
}

impl<'a> Figure<'a> {
    /// The plots of a page, in order. Gives `None` unless [a document](crate::Document::to_html) made that page.
    pub fn all_in(page: &'a str) -> Option<Vec<Self>> {
        const END: &str = "</svg>";
        let mut rest = page.strip_prefix(HTML_START)?;
        let mut figures = Vec::new();
        // All text was escaped, so these marks are the page's own.
        while let Some(start) = rest.find(SVG_START) {
            let length = rest[start..].find(END)? + END.len();
            let svg = &rest[start..start + length];
            let (title, _) = svg.split_once("<title>")?.1.split_once("</title>")?;
            figures.push(Self { title: html_escape::decode_html_entities(title).into(), svg });
            rest = &rest[start + length..];
        }
        Some(figures)
    }
}
