//! Matches the table that a server printed against the attacks, to learn how that server reads the check.

mod cells;
mod matcher;
mod parse;

pub(crate) use matcher::{Match, MatchOutcome, MatchedRow, Matcher};
pub(crate) use parse::{FoulRow, FoulTable};
