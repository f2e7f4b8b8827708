//! Headings, lines and tables, in no particular format.

use super::Text;
use crate::check::Rule;
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Align {
    Left,
    Right,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct TableColumn {
    pub title: Text,
    pub align: Align,
    /// What the column means, for a format that can show it on request.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Table {
    pub columns: Vec<TableColumn>,
    pub rows: Vec<Vec<Text>>,
    /// By row index, for a format with links.
    pub links: BTreeMap<usize, AttackLink>,
}

/// The attack that a row is about.
#[derive(Clone, Copy, Debug, Serialize)]
pub(crate) struct AttackLink {
    fight: u64,
    attack: u32,
    rule: &'static str,
}

impl Table {
    fn with_columns(mut self, align: Align, titles: impl IntoIterator<Item: Into<Text>>) -> Table {
        self.columns.extend(titles.into_iter().map(|title| TableColumn { title: title.into(), align, hint: None }));
        self
    }

    /// Adds columns of words.
    #[must_use]
    pub(crate) fn left(self, titles: impl IntoIterator<Item: Into<Text>>) -> Table {
        self.with_columns(Align::Left, titles)
    }

    /// Adds columns of figures.
    #[must_use]
    pub(crate) fn right(self, titles: impl IntoIterator<Item: Into<Text>>) -> Table {
        self.with_columns(Align::Right, titles)
    }

    /// Adds a column of figures, and says what they mean.
    #[must_use]
    pub(crate) fn hinted(mut self, title: &str, hint: &str) -> Table {
        self.columns.push(TableColumn { title: title.into(), align: Align::Right, hint: Some(hint.to_owned()) });
        self
    }

    /// Says which attack the next row is about.
    pub(crate) fn link_next_row(&mut self, fight: u64, attack: u32, rule: Rule) {
        self.links.insert(self.rows.len(), AttackLink { fight, attack, rule: rule.name });
    }

    pub(crate) fn row(&mut self, cells: impl IntoIterator<Item: Into<Text>>) {
        self.rows.push(cells.into_iter().map(Into::into).collect());
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Block {
    Heading(Text),
    /// A line that introduces the next block.
    Title(Text),
    /// A line that belongs to the block before it.
    Footnote(Text),
    /// Never empty.
    Lines(Vec<Text>),
    /// Text to copy. It may be anyone's.
    Code(String),
    Table(Table),
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(transparent)]
pub(crate) struct Document {
    pub blocks: Vec<Block>,
}

impl Document {
    pub(crate) fn heading(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Heading(text.into()));
    }

    pub(crate) fn title(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Title(text.into()));
    }

    pub(crate) fn footnote(&mut self, text: impl Into<Text>) {
        self.blocks.push(Block::Footnote(text.into()));
    }

    pub(crate) fn lines(&mut self, lines: impl IntoIterator<Item: Into<Text>>) {
        let lines: Vec<Text> = lines.into_iter().map(Into::into).collect();
        if !lines.is_empty() {
            self.blocks.push(Block::Lines(lines));
        }
    }

    pub(crate) fn code(&mut self, text: String) {
        self.blocks.push(Block::Code(text));
    }

    pub(crate) fn table(&mut self, table: Table) {
        self.blocks.push(Block::Table(table));
    }

    /// Says how many rows the table before it leaves out, if any.
    pub(crate) fn rows_left_out(&mut self, count: usize) {
        if count > 0 {
            self.footnote(format!("... and {count} more; `--all` shows them"));
        }
    }

    pub(crate) fn append(&mut self, other: Document) {
        self.blocks.extend(other.blocks);
    }
}
