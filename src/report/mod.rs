//! The view model: every sentence, count, rounding and point to draw. The formats in `render` only lay it out.
//!
//! Each part is made from one fight or from the [`Summary`], so a report of any length is written as it goes.
//!
//! | Part | For |
//! |---|---|
//! | [`Document`]s of [`Table`]s and [`Text`] | The terminal and Markdown |
//! | [`web`], from the same tables and sentences | The HTML page |
//! | [`columns`] and [`records`] | CSV, Parquet and JSON |

mod answer;
pub mod columns;
mod counts;
mod document;
mod explain;
mod fight;
mod fouls;
pub mod gate;
pub mod inspect;
mod numbers;
mod overview;
pub mod records;
mod server_table;
mod summary;
mod text;
pub mod web;

pub use document::{Align, Block, Document, Table};
pub use explain::explain;
pub use fight::{fight_document, fights_left_out, is_fight_shown};
pub use overview::{overview, warnings};
pub use summary::Summary;
pub use text::{Role, Text};

use crate::settings::Settings;

/// What every output needs to know before the first fight.
#[derive(Clone, Debug)]
pub struct Context {
    pub settings: Settings,
    /// Snap, lerp, and the user's own.
    pub trackers: Vec<String>,
    /// Whether tables meant for reading show every fight and foul.
    pub all_rows: bool,
}

/// The line that ends every document, so that a result is never quoted without its assumptions.
fn settings_line(settings: &Settings) -> String {
    format!("Settings: `{}`", settings.describe())
}
