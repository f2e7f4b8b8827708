//! What is known of a whole session, which each of its fights needs.

use crate::model::{Carrier, Span};
use crate::settings::Settings;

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
    Drawn,
    Neither,
    Unknown,
}

/// What a session's clicks say about its client. A fight file carries it, since one fight may say too little.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Calibration {
    pub fit: ClientFit,
    /// The likeliest, even where no client fits.
    pub model: ClientModel,
    /// The settings that it depends on.
    pub client_padding: f64,
    pub place_when_unloaded: bool,
}

impl Calibration {
    /// Whether the clicks have shown the model to be right, on the game's box or on a larger one.
    pub(crate) fn is_established(&self) -> bool {
        self.fit.kind().is_some() || self.model.larger_padding.is_some()
    }

    pub fn holds_for(&self, settings: &Settings) -> bool {
        (self.client_padding, self.place_when_unloaded) == (settings.client_padding, settings.place_when_unloaded)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClientModel {
    pub kind: ClientKind,
    pub lag: Lag,
    /// The padding of a larger box than the game's, on which some or all of the clicks lie.
    pub larger_padding: Option<f64>,
}

/// From a batch passing the capture point to the first client packet that can show its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lag {
    pub usual: Span,
    /// The scale on which it varies.
    pub spread: Span,
}

impl Lag {
    /// With the spread of a client that reads the network 30 times a second, until the clicks show another.
    pub const fn around(usual: Span) -> Lag {
        Lag { usual, spread: Span::millis(10) }
    }
}

/// The honest clients that are known, by the box that they aim at.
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
pub enum ClientKind {
    /// At the newest position.
    Snap,
    /// Where the game's interpolation was at the last tick.
    Lerp,
    /// As it is drawn, between the interpolation's last two ticks.
    Drawn,
}

impl ClientKind {
    pub fn tracker(self) -> Builtin {
        match self {
            ClientKind::Snap => Builtin::Snap,
            ClientKind::Lerp | ClientKind::Drawn => Builtin::Lerp,
        }
    }
}

impl ClientFit {
    pub fn kind(self) -> Option<ClientKind> {
        match self {
            ClientFit::Snap => Some(ClientKind::Snap),
            ClientFit::Lerp => Some(ClientKind::Lerp),
            ClientFit::Drawn => Some(ClientKind::Drawn),
            ClientFit::Neither | ClientFit::Unknown => None,
        }
    }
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
