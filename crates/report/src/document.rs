use crate::{Chart, Table};

/// A page of results. Its plain-text form leaves out the figures.
#[derive(Debug, Clone)]
pub struct Document {
    pub(crate) title: String,
    pub(crate) blocks: Vec<Block>,
}

#[derive(Debug, Clone)]
pub(crate) enum Block {
    Heading(String),
    Headline(String),
    Paragraph(String),
    Notice {
        label: String,
        text: String,
    },
    Code(String),
    Table(Table),
    Figure {
        charts: Vec<Chart>,
        caption: String,
    },
    /// A WAV file.
    Player(Vec<u8>),
}

impl Document {
    /// An empty page.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), blocks: Vec::new() }
    }

    fn push(&mut self, block: Block) -> &mut Self {
        self.blocks.push(block);
        self
    }

    /// Starts a section.
    pub fn heading(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Heading(text.into()))
    }

    /// Adds the one line that a reader should take away.
    pub fn headline(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Headline(text.into()))
    }

    /// Adds a paragraph.
    pub fn paragraph(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Paragraph(text.into()))
    }

    /// Adds a paragraph that stands out.
    pub fn notice(&mut self, label: impl Into<String>, text: impl Into<String>) -> &mut Self {
        self.push(Block::Notice { label: label.into(), text: text.into() })
    }

    /// Adds text whose lines are kept as they are.
    pub fn code(&mut self, text: impl Into<String>) -> &mut Self {
        self.push(Block::Code(text.into()))
    }

    /// Adds a table.
    pub fn table(&mut self, table: Table) -> &mut Self {
        self.push(Block::Table(table))
    }

    /// Adds a player of a `wav` file, and gives its number for [`Chart::playing`].
    pub(crate) fn player(&mut self, wav: Vec<u8>) -> usize {
        let number = self.players();
        self.push(Block::Player(wav));
        number
    }

    pub(crate) fn players(&self) -> usize {
        self.blocks.iter().filter(|block| matches!(block, Block::Player(_))).count()
    }

    /// Adds charts that share a caption.
    pub fn figure(
        &mut self,
        charts: impl IntoIterator<Item = Chart>,
        caption: impl Into<String>,
    ) -> &mut Self {
        self.push(Block::Figure { charts: charts.into_iter().collect(), caption: caption.into() })
    }
}
