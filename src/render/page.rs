//! Writes documents for a terminal or as Markdown.

use crate::model::printable;
use crate::report::{Align, Block, Document, Role, Table, Text};
use comfy_table::{CellAlignment, ContentLineStyle, TableStyle, presets};
use std::io::{self, Write};

/// Without the line under the header, which the crate cannot mark with each column's alignment.
const MARKDOWN_BORDERS: TableStyle = TableStyle::new()
    .header_lines(ContentLineStyle::new('|', '|', '|'))
    .content_lines(ContentLineStyle::new('|', '|', '|'));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Style {
    Plain,
    Colour,
    Markdown,
}

impl Style {
    fn line(self, text: &Text) -> String {
        let mut line = String::new();
        for run in text.runs() {
            match run.role {
                Role::Foreign if self == Style::Markdown => line.push_str(&quote_for_markdown(&run.text)),
                Role::Gloss => {}
                Role::Plain | Role::Foreign | Role::Strong | Role::Alert | Role::Faint | Role::Range => {
                    line.push_str(&run.text);
                }
            }
        }
        line
    }
}

/// Keeps someone else's text from becoming markup.
fn quote_for_markdown(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    for c in text.chars() {
        match c {
            '<' => quoted.push_str("&lt;"),
            '>' => quoted.push_str("&gt;"),
            '&' => quoted.push_str("&amp;"),
            '|' => quoted.push_str("&#124;"),
            '\\' | '`' | '*' | '_' | '[' | ']' | '~' | '!' | '$' | '#' => quoted.extend(['\\', c]),
            _ => quoted.push(c),
        }
    }
    // GitHub makes mentions, links and emoji after the escapes are gone, but not inside code.
    if text.contains(['@', '#', ':']) || text.contains("www.") { format!("<code>{quoted}</code>") } else { quoted }
}

/// Blocks are set apart by one empty line.
pub(crate) struct Page<W> {
    pub out: W,
    style: Style,
    started: bool,
    /// A title sits directly on the block that follows it, except in Markdown.
    joined: bool,
}

impl<W: Write> Page<W> {
    pub(crate) fn new(out: W, style: Style) -> Page<W> {
        Page { out, style, started: false, joined: false }
    }

    fn start_block(&mut self) -> io::Result<()> {
        let joined = std::mem::take(&mut self.joined) && self.style != Style::Markdown;
        if std::mem::replace(&mut self.started, true) && !joined { writeln!(self.out) } else { Ok(()) }
    }

    fn emphasis(&self, style: anstyle::Style) -> anstyle::Style {
        if self.style == Style::Colour { style } else { anstyle::Style::new() }
    }

    pub(crate) fn write(&mut self, document: &Document) -> io::Result<()> {
        document.blocks.iter().try_for_each(|block| self.block(block))
    }

    fn block(&mut self, block: &Block) -> io::Result<()> {
        let (style, is_markdown) = (self.style, self.style == Style::Markdown);
        self.joined |= matches!(block, Block::Footnote(_));
        self.start_block()?;
        self.joined = matches!(block, Block::Heading(_) | Block::Title(_));
        match block {
            Block::Heading(text) => {
                let bold = self.emphasis(anstyle::Style::new().bold());
                writeln!(self.out, "{}{bold}{}{bold:#}", if is_markdown { "### " } else { "" }, style.line(text))
            }
            Block::Title(text) | Block::Footnote(text) => writeln!(self.out, "{}", style.line(text)),
            Block::Lines(lines) => {
                let bullet = if is_markdown && lines.len() > 1 { "- " } else { "" };
                lines.iter().try_for_each(|line| writeln!(self.out, "{bullet}{}", style.line(line)))
            }
            // An indented block is literal in Markdown.
            Block::Code(text) => text.lines().try_for_each(|line| writeln!(self.out, "    {}", printable(line))),
            Block::Table(table) => self.table(table),
        }
    }

    fn table(&mut self, table: &Table) -> io::Result<()> {
        let (style, is_markdown) = (self.style, self.style == Style::Markdown);
        let mut grid = comfy_table::Table::new();
        grid.load_style(if is_markdown { MARKDOWN_BORDERS } else { presets::NOTHING });
        grid.set_header(table.columns.iter().map(|column| style.line(&column.title)));
        grid.add_rows(table.rows.iter().map(|row| row.iter().map(|cell| style.line(cell))));
        for (laid_out, column) in grid.column_iter_mut().zip(&table.columns) {
            laid_out.set_padding(if is_markdown { (1, 1) } else { (0, 3) });
            if column.align == Align::Right {
                laid_out.set_cell_alignment(CellAlignment::Right);
            }
        }

        let mut lines = grid.lines();
        let underline = self.emphasis(anstyle::Style::new().underline());
        writeln!(self.out, "{underline}{}{underline:#}", lines.next().unwrap_or_default().trim_end())?;
        if is_markdown {
            let rules: Vec<&str> =
                table.columns.iter().map(|column| if column.align == Align::Left { "---" } else { "--:" }).collect();
            writeln!(self.out, "|{}|", rules.join("|"))?;
        }
        lines.try_for_each(|line| writeln!(self.out, "{}", line.trim_end()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_shows_markup_as_text() {
        let quoted = |name| Style::Markdown.line(&Text::foreign(name));
        assert_eq!(quoted("<b>|*x*\n"), "&lt;b&gt;&#124;\\*x\\*\\\\n");
        assert_eq!(quoted("@team"), "<code>@team</code>");
    }
}
