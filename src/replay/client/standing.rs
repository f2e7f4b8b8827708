//! Says where each click stands: on an honest box, proven off every one, or neither.

use super::fit::Fit;
use super::{Client, Holding};
use crate::replay::{Click, ClickKind};
use crate::timeline::{Calibration, ClientFit, ClientKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    OnBoxOf(ClientKind),
    Unsure,
    Outside(Proof),
}

impl Standing {
    pub fn proof(self) -> Option<Proof> {
        if let Standing::Outside(proof) = self { Some(proof) } else { None }
    }
}

/// What shows that a click is no honest one. A [`Standing`] has only those that are about the box.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, strum::Display, strum::IntoStaticStr, strum::VariantArray,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", const_into_str)]
pub enum Proof {
    OutOfBounds,
    LargerBox,
    LongReach,
}

impl Proof {
    pub fn meaning(self) -> &'static str {
        match self {
            Proof::OutOfBounds => "the click is outside every box that a known client can have held, at any timing",
            Proof::LargerBox => "the click is one of many that lie exactly on a larger box",
            Proof::LongReach => "the click is beyond the game's reach from every place where the camera can have been",
        }
    }
}

/// The standing that a click has by the likeliest history alone.
pub(crate) fn by_fit(client: &Client<'_>, click: &Click, holding: &Holding, calibration: &Calibration) -> Standing {
    let Calibration { fit, model, .. } = *calibration;
    let honest = |kind| Fit::of(click, &holding.view, kind, client.settings.client_padding);
    // A search puts some of any clicks on a box. That explains them only where it puts most on one.
    let is_established = calibration.is_established();
    let on_larger =
        |padding| click.kind == ClickKind::World && Fit::of(click, &holding.view, model.kind, padding).is_near();
    match (is_established && honest(model.kind).is_near(), model.larger_padding.is_some_and(on_larger)) {
        (true, false) => return Standing::OnBoxOf(model.kind),
        (false, true) => return Standing::Outside(Proof::LargerBox),
        (false, false) if click.kind == ClickKind::World => {}
        _ => return Standing::Unsure,
    }
    let is_trusted = !client.is_in_doubt || fit == ClientFit::Unknown;
    let exact = [ClientKind::Snap, ClientKind::Lerp].into_iter().find(|&kind| is_trusted && honest(kind).is_exact());
    exact.map_or(Standing::Unsure, Standing::OnBoxOf)
}
