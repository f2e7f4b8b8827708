//! Whether a click lies on the box that a client aimed at.

use crate::replay::{Click, ClickKind, Hitbox, View};
use crate::timeline::ClientKind;
use glam::DVec3;

/// A lerp keeps two thirds of an error each tick, so a step that is a tick out, 0.1 block at a sprint, is this small
/// after eight. The search looks no further back, so it cannot be asked for more.
pub(crate) const NEAR: f64 = 0.005;
/// The share of honest clicks that are taken to miss by each factor of e, on each side of the surface: what is left of
/// an old wrong step is as likely to be of one order of size as of another. About a third miss by less than [`NEAR`].
const NEAR_SHARE: f64 = 0.05;
/// The same beyond it, where one click in a hundred is spread over the four factors of e up to a tick's travel.
const FAR_SHARE: f64 = 0.01 / 8.0;
/// The likelihood, per block, of a click that no history explains: one in a hundred, spread over half a block.
const STRAY_LIKELIHOOD: f64 = 0.02;

/// Where a click lies against the surface of a box. A drawn box moves within a tick, which makes that a range.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    /// How much more padding the box would need, at least and at most, for the click to be on it. Rounding is included.
    pub least: f64,
    pub most: f64,
}

impl Fit {
    const NONE: Fit = Fit { least: f64::MAX, most: f64::MAX };

    #[inline]
    pub(crate) fn of(click: &Click, view: &View, kind: ClientKind, padding: f64) -> Fit {
        let Some(size) = view.shape.size.filter(|_| view.placed) else { return Fit::NONE };
        let excess = |feet| Hitbox::new(feet, size, padding).excess(click.point);
        let (from, to) = view.aimed_between(kind);
        let (mut least, mut most) = (excess(to), excess(to));
        if from != to {
            (least, most) = (least.min(excess(from)), most.max(excess(from)));
            // A corner of the box can pass over the click between the two.
            if least > 0.0 && Hitbox::new(from, size, padding).meet(click.point, from - to, 1.0).is_some() {
                least = 0.0;
            }
        }
        let (least, most) = (least - click.tolerance(), most + click.tolerance());
        match click.kind {
            ClickKind::World => Fit { least, most },
            // A camera can be anywhere inside, so any larger box would do.
            ClickKind::Eye => Fit { least, most: least.max(0.0) + 1.0 },
            ClickKind::Relative | ClickKind::Zero | ClickKind::Invalid => Fit::NONE,
        }
    }

    /// Against a box with `growth` more padding.
    pub(crate) fn grown(self, growth: f64) -> Fit {
        Fit { least: self.least - growth, most: self.most - growth }
    }

    /// From the click to the surface.
    #[inline]
    fn gap(self) -> f64 {
        self.least.max(-self.most).max(0.0)
    }

    /// How wide a band of clicks would fit as well.
    #[inline]
    pub(crate) fn band(self) -> f64 {
        self.most - self.least
    }

    pub(crate) fn is_exact(self) -> bool {
        self.gap() == 0.0
    }

    pub(crate) fn is_near(self) -> bool {
        self.gap() <= NEAR
    }

    /// The click's likelihood, per block.
    #[inline]
    pub(crate) fn likelihood(self) -> f64 {
        let missing = if self.is_near() { NEAR_SHARE } else { FAR_SHARE } / self.gap();
        missing.min(self.band().recip()).max(STRAY_LIKELIHOOD)
    }
}

/// The padding that would put the click on the box at `feet`.
#[inline]
fn padding_at(click: &Click, view: &View, feet: DVec3) -> Option<f64> {
    let size = view.shape.size.filter(|_| view.placed && click.kind == ClickKind::World)?;
    Some(Hitbox::new(feet, size, 0.0).excess(click.point))
}

/// Whether the kinds of client would have put this click in different places. On a still target they do not.
pub(crate) fn is_telling(click: &Click, view: &View) -> bool {
    let paddings = padding_at(click, view, view.newest).zip(padding_at(click, view, view.lerp.previous));
    paddings.is_some_and(|(newest, oldest)| (newest - oldest).abs() > NEAR)
}

/// How far from the previous tick to the current one a `drawn` client was, if its click shows that.
pub(crate) fn frame_share(click: &Click, view: &View, padding: f64, eye: DVec3) -> Option<f64> {
    let (size, (from, to)) = (view.shape.size?, view.aimed_between(ClientKind::Drawn));
    // Seen from the box, the click moves the other way. It is on the surface as it enters and as it leaves.
    let (enter, leave) = Hitbox::new(from, size, padding).crossing(click.point, from - to)?;
    let faces_eye = |&share: &f64| {
        let outward = Hitbox::new(from.lerp(to, share), size, padding).nearest_face(click.point);
        (0.0..=1.0).contains(&share) && outward.dot(eye - click.point) > 0.0
    };
    [enter, leave].into_iter().find(faces_eye).filter(|_| click.kind == ClickKind::World)
}
