//! Headings, lines and tables, written for a terminal or as Markdown.

use crate::model::printable;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Plain,
    Colour,
    Markdown,
}

impl Style {
    /// Makes someone else's text safe to put on a page. All other text is the program's own, and goes in as it is.
    pub fn quote(self, text: &str) -> String {
        let text = printable(text);
        if self != Style::Markdown {
            return text.into_owned();
        }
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
}

/// `1 attack`, `2 attacks`.
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Right,
}

#[derive(Debug, Default)]
pub struct Grid {
    aligns: Vec<Align>,
    /// The header first.
    rows: Vec<Vec<String>>,
}

impl Grid {
    pub fn new() -> Grid {
        Grid { aligns: Vec::new(), rows: vec![Vec::new()] }
    }

    fn columns<T: ToString>(mut self, align: Align, names: impl IntoIterator<Item = T>) -> Grid {
        self.rows[0].extend(names.into_iter().map(|name| name.to_string()));
        self.aligns.resize(self.rows[0].len(), align);
        self
    }

    #[must_use]
    pub fn left<T: ToString>(self, names: impl IntoIterator<Item = T>) -> Grid {
        self.columns(Align::Left, names)
    }

    #[must_use]
    pub fn right<T: ToString>(self, names: impl IntoIterator<Item = T>) -> Grid {
        self.columns(Align::Right, names)
    }

    pub fn row(&mut self, cells: impl IntoIterator<Item = String>) {
        self.rows.push(cells.into_iter().collect());
    }

    pub fn row_count(&self) -> usize {
        self.rows.len() - 1
    }
}

/// Blocks are set apart by one empty line.
pub struct Page<W> {
    pub out: W,
    pub style: Style,
    started: bool,
    /// A title sits directly on the block that follows it, except in Markdown.
    joined: bool,
}

impl<W: Write> Page<W> {
    pub fn new(out: W, style: Style) -> Page<W> {
        Page { out, style, started: false, joined: false }
    }

    fn start_block(&mut self) -> io::Result<()> {
        let joined = std::mem::take(&mut self.joined) && self.style != Style::Markdown;
        if std::mem::replace(&mut self.started, true) && !joined { writeln!(self.out) } else { Ok(()) }
    }

    fn emphasis(&self, style: anstyle::Style) -> anstyle::Style {
        if self.style == Style::Colour { style } else { anstyle::Style::new() }
    }

    pub fn heading(&mut self, text: &str) -> io::Result<()> {
        self.start_block()?;
        self.joined = true;
        let bold = self.emphasis(anstyle::Style::new().bold());
        writeln!(self.out, "{}{bold}{text}{bold:#}", if self.style == Style::Markdown { "### " } else { "" })
    }

    /// A line that introduces the next block.
    pub fn title(&mut self, text: &str) -> io::Result<()> {
        self.lines([text])?;
        self.joined = true;
        Ok(())
    }

    /// A line that belongs to the block before it.
    pub fn footnote(&mut self, text: &str) -> io::Result<()> {
        self.joined = true;
        self.lines([text])
    }

    pub fn lines<T: AsRef<str>>(&mut self, lines: impl IntoIterator<Item = T>) -> io::Result<()> {
        let lines: Vec<T> = lines.into_iter().collect();
        if !lines.is_empty() {
            self.start_block()?;
        }
        let bullet = if self.style == Style::Markdown && lines.len() > 1 { "- " } else { "" };
        lines.iter().try_for_each(|line| writeln!(self.out, "{bullet}{}", line.as_ref()))
    }

    /// Text to copy. It may be anyone's: an indented block is literal in Markdown.
    pub fn code(&mut self, text: &str) -> io::Result<()> {
        self.start_block()?;
        text.lines().try_for_each(|line| writeln!(self.out, "    {}", printable(line)))
    }

    pub fn grid(&mut self, grid: &Grid) -> io::Result<()> {
        self.start_block()?;
        let mut widths = vec![0; grid.aligns.len()];
        for row in &grid.rows {
            widths.iter_mut().zip(row).for_each(|(width, cell)| *width = cell.width().max(*width));
        }
        let markdown = self.style == Style::Markdown;
        let (edge, between) = if markdown { ("| ", " | ") } else { ("", "   ") };
        let (header, mut line) = (self.emphasis(anstyle::Style::new().underline()), String::new());
        for (index, row) in grid.rows.iter().enumerate() {
            edge.clone_into(&mut line);
            for ((cell, width), align) in row.iter().zip(&widths).zip(&grid.aligns) {
                let padding = width - cell.width();
                let before = if *align == Align::Right { padding } else { 0 };
                line.extend(std::iter::repeat_n(' ', before));
                line.push_str(cell);
                line.extend(std::iter::repeat_n(' ', padding - before));
                line.push_str(between);
            }
            if index > 0 {
                writeln!(self.out, "{}", line.trim_end())?;
                continue;
            }
            writeln!(self.out, "{header}{}{header:#}", line.trim_end())?;
            if markdown {
                let rules: Vec<&str> =
                    grid.aligns.iter().map(|align| if *align == Align::Left { "---" } else { "--:" }).collect();
                writeln!(self.out, "|{}|", rules.join("|"))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markdown_shows_markup_as_text() {
        assert_eq!(Style::Markdown.quote("<b>|*x*\n"), "&lt;b&gt;&#124;\\*x\\*\\\\n");
        assert_eq!(Style::Markdown.quote("@team"), "<code>@team</code>");
    }
}
