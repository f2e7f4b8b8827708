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
pub(crate) mod columns;
pub(crate) mod compare;
mod counts;
mod document;
mod explain;
mod fight;
mod flag_log;
mod flags;
mod fouls;
pub(crate) mod gate;
pub(crate) mod inspect;
mod narrowing;
mod numbers;
mod overview;
mod players;
mod reason;
pub(crate) mod records;
mod server_table;
mod summary;
mod text;
mod threshold;
pub(crate) mod totals;
pub(crate) mod tracker_test;
pub(crate) mod web;

pub(crate) use document::{Align, Block, Document, Table};
pub(crate) use explain::{explain, explain_record};
pub(crate) use fight::{fight_document, fights_left_out, is_fight_shown};
pub(crate) use narrowing::{Window, local_time};
pub(crate) use overview::{closing_answer, overview, warnings};
pub(crate) use players::{Unread, session_verdict};
pub(crate) use summary::Summary;
pub(crate) use text::{Role, Text};

use crate::model::Timestamp;
use crate::settings::Settings;

/// What every output needs to know before the first fight.
#[derive(Clone, Debug)]
pub(crate) struct Context {
    pub settings: Settings,
    /// Snap, lerp, and the user's own.
    pub trackers: Vec<String>,
    /// Whether tables meant for reading show every fight and foul.
    pub all_rows: bool,
    pub per: totals::Per,
    pub window: Option<Window>,
    pub is_redacted: bool,
}

impl Context {
    /// Whether a time is in the window, if there is one.
    pub(crate) fn covers(&self, time: Timestamp) -> bool {
        self.window.as_ref().is_none_or(|window| window.contains(time))
    }
}

/// The line that ends every document, so that a result is never quoted without its assumptions.
fn settings_line(settings: &Settings) -> String {
    format!("Settings: `{}`", settings.describe())
}
