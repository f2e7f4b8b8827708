//! What is known of a whole session, which each of its fights needs.

use crate::model::{Carrier, Span};

/// What holds for a whole session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SessionFacts {
    pub number: u32,
    /// Empty without the login.
    pub attacker: String,
    pub protocol: u32,
    /// What the session was recorded from, even once it is in a fight file.
    pub carrier: Carrier,
    /// The median gap between answered probes is at most 100 ms.
    pub dense_probes: bool,
    /// The shortest round trips from the capture point to each end.
    pub client_leg: Span,
    pub server_leg: Span,
}

/// On whose box surface a session's clicks lie.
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
pub enum ClientFit {
    Snap,
    Lerp,
    Neither,
    Unknown,
}

/// What a session's clicks say about its client. A fight file carries it, since one fight may say too little.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    pub fit: ClientFit,
    /// From a batch passing the capture point to the first client packet that can show its effect.
    pub lag: Span,
    /// The box on which most clicks lie, if there is one. Its padding need not be an honest client's.
    pub surface: Option<Surface>,
    /// The settings that it depends on.
    pub client_padding: f64,
    pub place_when_unloaded: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surface {
    pub tracker: Builtin,
    pub padding: f64,
}

/// The client trackers that every audit replays.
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
pub enum Builtin {
    Snap,
    Lerp,
}
