//! A document as one page that needs no network. It runs a script only if it has sound to play.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::document::Block;
use crate::{Document, HTML_START, Table, printable};

/// The opacity of the tint on a fully shaded cell.
const FULL_TINT: f64 = 0.6;

/// Text made safe inside an element or a quoted attribute, in HTML or SVG.
pub(crate) fn escape(text: &str) -> String {
    html_escape::encode_quoted_attribute(&printable(text)).into_owned()
}

impl Document {
    /// The document as a self-contained HTML page.
    pub fn to_html(&self) -> String {
        let title = escape(&self.title);
        let style = include_str!("style.css");
        let mut body: String = self.blocks.iter().map(block).collect();
        if self.blocks.iter().any(|block| matches!(block, Block::Figure { .. })) {
            body += "<p class=\"footer\">The command <code>bispec figures</code> saves each plot of this page as SVG.</p>\n";
        }
        if self.players() > 0 {
            body += concat!("<script>\n", include_str!("player.js"), "</script>\n");
        }
        format!(
            "{HTML_START} content=\"width=device-width, initial-scale=1\">\n\
             <title>{title}</title>\n<style>\n{style}</style>\n</head>\n\
             <body>\n<main>\n<h1>{title}</h1>\n{body}</main>\n</body>\n</html>\n"
        )
    }
}

fn block(block: &Block) -> String {
    match block {
        Block::Heading(text) => format!("<h2>{}</h2>\n", escape(text)),
        Block::Headline(text) => format!("<p class=\"headline\">{}</p>\n", escape(text)),
        Block::Paragraph(text) => format!("<p>{}</p>\n", escape(text)),
        Block::Notice { label, text } => {
            format!("<p class=\"notice\"><strong>{}</strong> {}</p>\n", escape(label), escape(text))
        }
        Block::Code(text) => format!("<pre>{}</pre>\n", escape(text)),
        Block::Player(wav) => {
            format!(
                "<audio controls src=\"data:audio/wav;base64,{}\"></audio>\n",
                STANDARD.encode(wav)
            )
        }
        Block::Table(contents) => table(contents),
        Block::Figure { charts, caption } => {
            let charts: String = charts.iter().map(|chart| chart.to_svg()).collect();
            let caption = escape(caption);
            format!(
                "<figure>\n<div>{charts}</div>\n<figcaption>{caption}</figcaption>\n</figure>\n"
            )
        }
    }
}

fn table(table: &Table) -> String {
    let numeric = table.numeric_columns();
    let cell = |tag: &str, column: usize, text: &str, shade: f64| {
        let class = if numeric[column] { " class=\"number\"" } else { "" };
        let tint = FULL_TINT * shade;
        let style = if tint == 0.0 {
            String::new()
        } else {
            format!(" style=\"background:rgba(0,114,178,{tint:.2})\"")
        };
        format!("<{tag}{class}{style}>{}</{tag}>", escape(text))
    };
    let mut head = String::new();
    for (column, name) in table.header.iter().enumerate() {
        head += &cell("th", column, name, 0.0);
    }
    let mut body = String::new();
    for row in &table.rows {
        body += "<tr>";
        for (column, contents) in row.iter().enumerate() {
            body += &cell("td", column, &contents.text, contents.shade);
        }
        body += "</tr>\n";
    }
    let caption = match &table.caption {
        Some(text) => format!("<p class=\"caption\">{}</p>\n", escape(text)),
        None => String::new(),
    };
    format!(
        "{caption}<div class=\"scroll\"><table>\n<thead><tr>{head}</tr></thead>\n\
         <tbody>\n{body}</tbody>\n</table></div>\n"
    )
}
