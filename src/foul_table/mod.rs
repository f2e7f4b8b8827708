//! Matches the table that a server printed against the attacks, to learn how that server reads the check.

mod attacks;
mod cells;
mod closest;
mod colour;
mod log;
mod matcher;
mod parse;
mod row;

pub(crate) use attacks::MatchedRow;
pub(crate) use closest::{Closest, Difference};
pub(crate) use colour::without_colour;
pub(crate) use matcher::{Match, MatchOutcome, Matcher};
pub(crate) use row::{FoulRow, FoulTable};
