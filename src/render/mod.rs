//! Lays out the view model in `report` as bytes. No format keeps its rows in memory.

mod aside;
mod dataframe;
mod html;
mod inspect;
mod json;
mod json_stream;
mod junit;
mod page;
mod parquet;
mod tables;

pub(crate) use inspect::Inspection;
pub(crate) use junit::{is_junit, junit};
pub(crate) use page::{Page, Style};
pub(crate) use tables::Tables;

use crate::engine::FightReport;
use crate::report::{Context, Summary};
use std::io::{self, Write};
use std::sync::Arc;

/// An output that takes each fight as it comes, and then the summary.
pub(crate) trait Sink {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()>;
    /// Writes the rest, and flushes.
    fn finish(&mut self, summary: &Summary) -> io::Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OutputFormat {
    Csv,
    Parquet,
    Json,
    Html,
    Markdown,
}

impl OutputFormat {
    pub(crate) fn from_extension(extension: &str) -> Option<OutputFormat> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "csv" => OutputFormat::Csv,
            "parquet" => OutputFormat::Parquet,
            "json" => OutputFormat::Json,
            "html" | "htm" => OutputFormat::Html,
            "md" => OutputFormat::Markdown,
            _ => return None,
        })
    }

    pub(crate) fn sink(self, out: impl Write + Send + 'static, context: &Context) -> io::Result<Box<dyn Sink>> {
        Ok(match self {
            OutputFormat::Json => Box::new(json::Json::new(out, context)),
            OutputFormat::Html => Box::new(html::Html::new(out, context)),
            OutputFormat::Csv => dataframe::sink(dataframe::Kind::Csv, out, context)?,
            OutputFormat::Parquet => dataframe::sink(dataframe::Kind::Parquet, out, context)?,
            OutputFormat::Markdown => Box::new(Tables::new(out, Style::Markdown, context)),
        })
    }
}
