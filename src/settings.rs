//! Everything about the check that is assumed, and its threshold. A profile is this in TOML.

use crate::check::CheckChoice;
use crate::model::toml_problem;
use serde::{Deserialize, Serialize};

/// The two readings of "the last two ACK-confirmed positions".
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Model {
    /// As they stood in the packets.
    Acked,
    /// The previous and current position of a lerp tracker that is fed confirmed moves.
    Interp,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum AckChoice {
    Auto,
    /// The transport's own acknowledgements, which are SCTP's on NetherNet.
    #[serde(alias = "sctp")]
    #[serde(rename = "raknet")]
    #[strum(serialize = "raknet")]
    Transport,
    Echo,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum BoxRule {
    /// The nearer of the two boxes.
    Nearest,
    /// The box swept from one position to the other.
    Swept,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum DistanceRule {
    #[serde(rename = "3d")]
    #[strum(serialize = "3d")]
    Spatial,
    Horizontal,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum HorizontalRule {
    /// The length of the offset's horizontal part.
    Length,
    /// The larger of its x and z.
    Axis,
}

/// What the `ack` column of a foul table shows.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum AckReading {
    SinceConfirmation,
    RoundTrip,
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    serde::Serialize,
    serde::Deserialize,
    strum::Display,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum CpsRule {
    /// Attacks and missed swings.
    Swings,
    Attacks,
}

/// What the audit assumes of the server's check and of an honest client. Lengths are in blocks.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// The anti-cheat's check that is audited.
    #[serde(skip_serializing_if = "CheckChoice::is_default")]
    pub check: CheckChoice,
    /// Narrows the view and the gate. Both models are always computed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<Model>,
    /// A deviation above this is a foul.
    pub threshold: f64,
    /// What the server grows the target's box by.
    pub padding: f64,
    /// How the boxes at two positions make one target.
    pub boxes: BoxRule,
    /// Which axes a deviation is measured on.
    pub distance: DistanceRule,
    /// How its horizontal part is measured.
    pub deviation_h: HorizontalRule,
    /// What a foul table's `ack` column shows.
    pub ack: AckReading,
    /// What counts as a click.
    pub cps: CpsRule,
    /// What confirms a move to the server.
    pub ack_source: AckChoice,
    /// What an honest client grows it by, which does not change with the server.
    pub client_padding: f64,
    /// How far an honest client can hit.
    pub reach: f64,
    /// Whether a lerp places an actor at once when it moves in an unloaded chunk.
    pub place_when_unloaded: bool,
    /// The longest that a move may take to reach an honest client, beyond the lag that the capture shows.
    pub longest_lag_ms: u16,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            check: CheckChoice::default(),
            model: None,
            threshold: 0.0085,
            padding: 0.1,
            boxes: BoxRule::Nearest,
            distance: DistanceRule::Spatial,
            deviation_h: HorizontalRule::Length,
            ack: AckReading::SinceConfirmation,
            cps: CpsRule::Swings,
            ack_source: AckChoice::Auto,
            client_padding: 0.1,
            reach: 3.01,
            place_when_unloaded: false,
            longest_lag_ms: 700,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ProfileError {
    #[error("{0}")]
    Syntax(String),
    #[error("`{key}` must be from 0 to {MOST_BLOCKS} blocks, not {value}")]
    Range { key: &'static str, value: f64 },
}

pub(crate) const MOST_BLOCKS: f64 = 64.0;

fn is_length(blocks: f64) -> bool {
    (0.0..=MOST_BLOCKS).contains(&blocks)
}

/// Reads a length that was typed as an option, within the range that a profile allows.
#[cfg(feature = "cli")]
pub(crate) fn parse_blocks(word: &str) -> Result<f64, String> {
    let blocks = word.trim().replace(',', ".").parse().ok().filter(|&blocks| is_length(blocks));
    // `-0` is in the range, and would be printed with its sign.
    blocks.map(f64::abs).ok_or_else(|| format!("expected a number from 0 to {MOST_BLOCKS} blocks"))
}

impl Settings {
    /// Reads a TOML profile. What it leaves out keeps its default.
    pub fn from_profile(text: &str) -> Result<Settings, ProfileError> {
        Settings::for_check(None, text)
    }

    /// The same, where `check` may overrule the profile's. The defaults are the chosen check's own.
    pub(crate) fn for_check(check: Option<CheckChoice>, text: &str) -> Result<Settings, ProfileError> {
        let syntax = |error| ProfileError::Syntax(toml_problem(text, &error));
        let check = check.unwrap_or(toml::from_str::<Settings>(text).map_err(syntax)?.check);
        let mut table: toml::Table = toml::from_str(&check.get().defaults().to_profile()).map_err(syntax)?;
        table.extend(toml::from_str::<toml::Table>(text).map_err(syntax)?);
        let settings = Settings { check, ..table.try_into().map_err(syntax)? };
        let Settings { threshold, padding, client_padding, reach, .. } = settings;
        for (key, value) in
            [("threshold", threshold), ("padding", padding), ("client_padding", client_padding), ("reach", reach)]
        {
            if !is_length(value) {
                return Err(ProfileError::Range { key, value });
            }
        }
        Ok(settings)
    }

    /// Writes every setting as a TOML profile.
    pub fn to_profile(&self) -> String {
        toml::to_string(self).unwrap_or_default()
    }

    /// The profile on one line.
    pub fn describe(&self) -> String {
        self.entries().into_iter().filter(|entry| !self.is_unused(entry)).collect::<Vec<_>>().join(" ")
    }

    /// A `key=value` that was changed, though the check would ignore it.
    pub(crate) fn changed_in_vain(&self) -> Option<String> {
        let defaults = self.check().defaults().entries();
        self.entries().into_iter().find(|entry| self.is_unused(entry) && !defaults.contains(entry))
    }

    fn entries(&self) -> Vec<String> {
        self.to_profile().replace('"', "").replace(" = ", "=").lines().map(str::to_owned).collect()
    }

    fn is_unused(&self, entry: &str) -> bool {
        entry.split_once('=').is_some_and(|(key, _)| self.check().unused_settings().contains(&key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_profile_overrides_only_what_it_names_and_reads_back() {
        let settings = Settings::from_profile("padding = 0\nmodel = 'interp'\r\n").unwrap();
        assert_eq!(settings, Settings { padding: 0.0, model: Some(Model::Interp), ..Settings::default() });
        assert_eq!(Settings::from_profile(&settings.to_profile()).unwrap(), settings);
    }

    #[test]
    fn a_bad_key_or_value_is_named() {
        for (text, named) in [
            ("pading = 0.1", "pading"),
            ("threshold = nan", "threshold"),
            ("padding = -1", "padding"),
            ("reach = 'far'", "reach"),
        ] {
            assert!(Settings::from_profile(text).unwrap_err().to_string().contains(named));
        }
    }
}
