//! What a server printed of its fouls, and what counts as the same figure.

use std::ops::Range;

/// A server computes in f32.
const DEVIATION_SLACK: f64 = 1e-4;
const ACK_SLACK_MS: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FoulRow {
    pub foul: Option<u64>,
    pub deviation_h: f64,
    /// The decimal place of the deviation's last digit.
    pub decimals: i32,
    pub ack_ms: Option<f64>,
    pub cps: Option<u32>,
}

impl FoulRow {
    /// The deviations that would be printed as this one, whether the server rounds or truncates.
    pub(super) fn deviations(&self) -> Range<f64> {
        let unit = 10f64.powi(-self.decimals);
        self.deviation_h - unit / 2.0 - DEVIATION_SLACK..self.deviation_h + unit + DEVIATION_SLACK
    }

    pub(super) fn allows_ack(&self, ack_ms: f64) -> bool {
        self.ack_ms.is_none_or(|own| (own - ack_ms).abs() <= ACK_SLACK_MS)
    }

    pub(super) fn allows_cps(&self, cps: u32) -> bool {
        self.cps.is_none_or(|own| own == cps)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FoulTable {
    /// By foul number if every row has one, and otherwise as they were written. Never empty.
    pub rows: Vec<FoulRow>,
}

impl FoulTable {
    pub(crate) fn has_numbers(&self) -> bool {
        self.rows.iter().all(|row| row.foul.is_some())
    }

    pub(crate) fn has_ack(&self) -> bool {
        self.rows.iter().any(|row| row.ack_ms.is_some())
    }

    pub(crate) fn has_cps(&self) -> bool {
        self.rows.iter().any(|row| row.cps.is_some())
    }
}
