//! Whether a click lies on the box that a client aimed at.

use crate::replay::{Click, ClickKind, Hitbox, View};
use crate::timeline::ClientKind;
use glam::DVec3;

/// A lerp keeps two thirds of an error each tick, so a step that is a tick out, 0.1 block at a sprint, is this small
/// after eight. The search looks no further back, so it cannot be asked for more.
pub(crate) const NEAR: f64 = 0.005;
/// A click further off than this, about a tick at a sprint, says nothing more for being further.
const FAR: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fit {
    /// From the click to the surface, beyond what rounding accounts for.
    gap: f64,
    /// How wide a band of clicks would fit as well.
    band: f64,
}

impl Fit {
    pub(crate) const NONE: Fit = Fit { gap: f64::INFINITY, band: 1.0 };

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
        let tolerance = click.tolerance();
        match click.kind {
            ClickKind::World => {
                Fit { gap: (least.max(-most) - tolerance).max(0.0), band: most - least + 2.0 * tolerance }
            }
            ClickKind::Eye => Fit { gap: (least - tolerance).max(0.0), band: 1.0 },
            ClickKind::Relative | ClickKind::Zero | ClickKind::Invalid => Fit::NONE,
        }
    }

    pub(crate) fn is_exact(self) -> bool {
        self.gap == 0.0
    }

    /// Whether only one size of box can fit. For a drawn box, that takes a face which is not moving in or out.
    pub(crate) fn shows_size(self) -> bool {
        self.band <= NEAR
    }

    pub(crate) fn is_near(self) -> bool {
        self.gap <= NEAR
    }

    /// The click's likelihood, per block. A miss is as likely to be of any order of size as of any other.
    #[inline]
    pub(crate) fn likelihood(self) -> f64 {
        self.band.recip().min(NEAR / self.gap.min(FAR))
    }
}

/// The padding that would put the click on the box at `feet`.
#[inline]
pub(crate) fn padding_at(click: &Click, view: &View, feet: DVec3) -> Option<f64> {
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
