//! Results as bytes to a writer. Every format streams, so that rows never pile up.

mod answer;
mod columns;
mod dataframe;
mod explain;
mod fight_page;
mod gate_page;
mod html;
mod inspect;
mod json;
mod junit;
mod page;
mod summary;
mod summary_page;
mod tables;

pub use columns::is_reserved_name;
pub use explain::explain;
pub use gate_page::gate_page;
pub use inspect::Inspection;
pub use junit::{is_junit, junit};
pub use page::{Page, Style};
pub use summary::Summary;
pub use tables::Tables;

use crate::runner::FightReport;
use crate::settings::Settings;
use std::io::{self, Write};
use std::sync::Arc;

/// What every output needs to know before the first fight.
#[derive(Clone, Debug)]
pub struct Context {
    pub settings: Settings,
    /// Snap, lerp, and the user's own.
    pub trackers: Vec<String>,
    /// Whether tables meant for reading show every fight and foul.
    pub all_rows: bool,
}

pub trait Sink {
    fn fight(&mut self, fight: &Arc<FightReport>) -> io::Result<()>;
    /// Writes the rest, and flushes.
    fn finish(&mut self, summary: &Summary) -> io::Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Csv,
    Parquet,
    Json,
    Html,
    Markdown,
}

impl Format {
    pub fn from_extension(extension: &str) -> Option<Format> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "csv" => Format::Csv,
            "parquet" => Format::Parquet,
            "json" => Format::Json,
            "html" | "htm" => Format::Html,
            "md" => Format::Markdown,
            _ => return None,
        })
    }

    pub fn sink(self, out: impl Write + Send + 'static, context: &Context) -> io::Result<Box<dyn Sink>> {
        Ok(match self {
            Format::Csv => Box::new(dataframe::csv(out, context)?),
            Format::Parquet => Box::new(dataframe::parquet(out, context)?),
            Format::Json => Box::new(json::Json::new(out, context)?),
            Format::Html => Box::new(html::Html::new(out, context)?),
            Format::Markdown => Box::new(tables::Markdown::new(out, context)),
        })
    }
}
