//! Matches the table that a server printed against the attacks, to learn how that server reads the check.

mod cells;
mod matcher;
mod parse;

pub use matcher::{Match, MatchOutcome, MatchedRow, Matcher};
pub use parse::{FoulRow, FoulTable};
