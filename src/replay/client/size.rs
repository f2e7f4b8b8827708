//! Shows a target's size again, after a gap that may have hidden a change of it.
//!
//! Between one gap or change of shape and the next, the size is constant. Clicks exactly on the sides of the last known
//! box show its width. They show its height only as far up as the highest of them, unless they are on its top.

use super::fit::{Fit, NEAR};
use super::{Client, Holding};
use crate::replay::server::Confirmed;
use crate::replay::{Click, ClickKind, Hitbox, Status};
use crate::timeline::{Change, ClientKind, GapKind};

/// One exact fit can be the search's doing. These must also be most of the clicks that are on any side.
const LEAST_WITNESSES: usize = 2;

/// A run of attacks within which the target's size cannot have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Spell {
    gaps: usize,
    shapes: usize,
}

#[derive(Default)]
struct Shown {
    misses: usize,
    on_sides: usize,
    on_top: usize,
    /// The least height that the clicks allow.
    height: f64,
}

impl Shown {
    fn add(&mut self, click: &Click, holding: &Holding, kind: ClientKind, padding: f64) {
        let Some(size) = holding.view.shape.size.filter(|_| click.kind == ClickKind::World) else { return };
        let (from, to) = holding.view.aimed_between(kind);
        let fit = Fit::of(click, &holding.view, kind, padding);
        self.misses += usize::from(!fit.is_near());
        if !(fit.is_exact() && fit.shows_size()) {
            return;
        }
        let face = Hitbox::new(to, size, padding).nearest_face(click.point);
        self.on_sides += usize::from(face.y == 0.0);
        self.on_top += usize::from(face.y > 0.0);
        self.height = self.height.max(click.point.y - from.y.max(to.y) - padding);
    }

    /// Whether the click would measure the same against any size that the clicks allow.
    fn covers(&self, click: &Click, server: &Confirmed, padding: f64) -> bool {
        let view = &server.view;
        let feet = [view.newest, view.before_newest, view.lerp.previous, view.lerp.current];
        let is_below_top = feet.iter().all(|feet| click.point.y <= feet.y + self.height + padding + NEAR / 100.0);
        self.on_sides >= LEAST_WITNESSES.max(self.misses + 1) && (self.on_top >= LEAST_WITNESSES || is_below_top)
    }
}

/// Clears `assumed` wherever the clicks show the size. `holdings` and `server` have one per attack.
pub(crate) fn restore(
    client: &Client<'_>,
    holdings: &[Holding],
    kind: ClientKind,
    server: &mut [Result<Confirmed, Status>],
) {
    if !server.iter().flatten().any(|confirmed| confirmed.view.shape.assumed) {
        return;
    }
    let Client { fight, clicks, settings, .. } = *client;
    let gaps: Vec<_> = fight.gaps.iter().filter(|gap| gap.kind == GapKind::ServerData).collect();
    let shapes: Vec<usize> =
        (0..fight.events.len()).filter(|&event| matches!(fight.events[event].change, Change::Shape(_))).collect();
    // `None` for one who holds nothing from after the last gap, and so may not have had what it hid.
    let spell = |attack: usize, held: usize| {
        let started = gaps.partition_point(|gap| gap.since <= fight.attacks[attack].at.time);
        let newest = fight.events[..held].last()?;
        let is_past_gap = gaps[..started].last().is_none_or(|gap| newest.sent >= gap.until);
        is_past_gap.then(|| Spell { gaps: started, shapes: shapes.partition_point(|&event| event < held) })
    };
    let assumed = server.iter().enumerate().filter_map(|(attack, confirmed)| {
        let confirmed = confirmed.as_ref().ok().filter(|confirmed| confirmed.view.shape.assumed)?;
        Some((spell(attack, confirmed.events)?, attack))
    });
    let assumed: Vec<(Spell, usize)> = assumed.collect();
    for run in assumed.chunk_by(|one, other| one.0 == other.0) {
        let mut shown = Shown::default();
        for &(_, attack) in run.iter().filter(|&&(own, attack)| spell(attack, holdings[attack].held) == Some(own)) {
            shown.add(&clicks[attack], &holdings[attack], kind, settings.client_padding);
        }
        for &(_, attack) in run {
            if let Ok(confirmed) = &mut server[attack] {
                confirmed.view.shape.assumed = !shown.covers(&clicks[attack], confirmed, settings.padding);
            }
        }
    }
}
