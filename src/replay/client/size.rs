//! Shows a target's size again, after a gap that may have hidden a change of it, or where its scale is in doubt.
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

/// The most by which they may leave a face open, in blocks. Only clicks on a drawn box leave it open at all, and no pose
/// or likely scale differs from another by so little.
const MOST_SLACK: f64 = 0.02;

/// A run of attacks within which the target's size cannot have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Spell {
    gaps: usize,
    shapes: usize,
}

/// The exact fits on one kind of face.
#[derive(Default)]
struct Witnesses {
    count: usize,
    /// The changes of size that would suit them all.
    common: Option<Fit>,
}

impl Witnesses {
    fn add(&mut self, fit: Fit) {
        let common = self.common.unwrap_or(fit);
        self.common = Some(Fit { least: common.least.max(fit.least), most: common.most.min(fit.most) });
        self.count += 1;
    }

    fn pin_face(&self) -> bool {
        self.count >= LEAST_WITNESSES && self.common.is_some_and(|common| common.band() <= MOST_SLACK)
    }
}

#[derive(Default)]
struct Shown {
    misses: usize,
    sides: Witnesses,
    top: Witnesses,
    /// The least height that the clicks allow.
    height: f64,
}

impl Shown {
    fn add(&mut self, click: &Click, holding: &Holding, kind: ClientKind, padding: f64) {
        let Some(size) = holding.view.shape.size.filter(|_| click.kind == ClickKind::World) else { return };
        let (from, to) = holding.view.aimed_between(kind);
        let fit = Fit::of(click, &holding.view, kind, padding);
        self.misses += usize::from(!fit.is_near());
        if !fit.is_exact() {
            return;
        }
        let face = Hitbox::new(to, size, padding).nearest_face(click.point);
        if face.y == 0.0 {
            self.sides.add(fit);
        } else if face.y > 0.0 {
            self.top.add(fit);
        }
        self.height = self.height.max(click.point.y - from.y.max(to.y) - padding);
    }

    /// Whether the click would measure the same against any size that the clicks allow.
    fn covers(&self, click: &Click, server: &Confirmed, padding: f64) -> bool {
        let view = &server.view;
        let feet = [view.newest, view.before_newest, view.lerp.previous, view.lerp.current];
        let is_below_top = feet.iter().all(|feet| click.point.y <= feet.y + self.height + padding + NEAR / 100.0);
        self.sides.count > self.misses && self.sides.pin_face() && (self.top.pin_face() || is_below_top)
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
