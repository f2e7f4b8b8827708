//! How numbers are rounded and written.

use crate::bedrock::Protocol;

/// Stands for a figure that was not measured. A zero would read as a clean record.
pub(crate) const UNKNOWN: &str = "-";

/// `1 attack`, `2 attacks`.
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// To the thousandth, with zero as `0`.
pub(crate) fn blocks(value: f64) -> String {
    if value < 0.0005 { "0".to_owned() } else { format!("{value:.3}") }
}

/// As [`blocks`], where there is room for few digits. A hostile client can send a click 1e38 blocks away.
pub(crate) fn brief_blocks(value: f64) -> String {
    if value < 1e6 { blocks(value) } else { format!("{value:.1e}") }
}

/// To a millionth, which is finer than the wire's f32 and spares readers the noise of binary fractions.
#[inline]
pub(crate) fn rounded(value: f64) -> f64 {
    if value.abs() < 1e12 { (value * 1e6 + 0.5f64.copysign(value)) as i64 as f64 / 1e6 } else { value }
}

/// To a ten-thousandth, which is finer than a drawing shows, and halves the size of its data.
pub(crate) fn drawn(value: f64) -> f64 {
    (value * 1e4).round() / 1e4
}

pub(crate) fn game_version(protocol: u32) -> String {
    let game = Protocol::new(protocol).ok().and_then(|known| known.game);
    game.map_or_else(|| format!("protocol {protocol}"), str::to_owned)
}

/// A part of 1, with a decimal near either end, so that only none reads as 0% and only all as 100%.
pub(crate) fn percent(part: f64) -> String {
    match part * 100.0 {
        percent if percent > 0.0 && percent < 0.1 => "under 0.1%".to_owned(),
        percent if percent > 99.9 && percent < 100.0 => "over 99.9%".to_owned(),
        percent if (percent > 0.0 && percent < 9.95) || (percent > 99.0 && percent < 100.0) => format!("{percent:.1}%"),
        percent => format!("{percent:.0}%"),
    }
}

/// `34 of 135 (25%)`.
pub(crate) fn share(count: u64, of: u64) -> String {
    if of == 0 { UNKNOWN.to_owned() } else { format!("{count} of {of} ({})", percent(count as f64 / of as f64)) }
}
