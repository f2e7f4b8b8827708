//! Proves that a click lies outside every box that an honest client could have held. It uses no estimate.
//!
//! Every known client has its target at a position that the server sent, or between such positions. So in any one
//! direction the target is no further out than the furthest of those that the bounds allow, plus what a lerp can still
//! remember of older ones. A click beyond that, in any direction, is outside every box.

use super::fit::NEAR;
use super::{Bound, Client};
use crate::replay::{Lerp, Step};
use crate::timeline::{Change, Event, GapKind, Move, Size};
use glam::DVec3;
use std::collections::VecDeque;
use std::f64::consts::TAU;

/// Horizontal directions that are tried. More would prove a few more clicks, and none can prove a false one.
const BEARINGS: u32 = 32;
/// How far out a position that was not seen is taken to be, in blocks. Anything further would be out of view.
const UNSEEN: f64 = 256.0;

/// What the client can have been heading for at one slot.
struct Window {
    /// The events whose position can have been its target.
    events: std::ops::Range<usize>,
    /// Whether it can have had one that the capture does not show.
    has_unseen: bool,
}

/// For each attack, whether its click is proven to be outside. `bounds` has one per slot.
pub(crate) fn outside_every_box(client: &Client<'_>, bounds: &[Bound]) -> Vec<bool> {
    let events = &client.fight.events;
    let sizes =
        events.iter().filter_map(|event| if let Change::Shape(shape) = event.change { shape.size } else { None });
    let largest =
        sizes.fold(Size::default(), |a, b| Size { width: a.width.max(b.width), height: a.height.max(b.height) });
    let padding = client.settings.client_padding;
    let (half_width, half_height) = (largest.width / 2.0 + padding, largest.height / 2.0 + padding);
    let pace = Pace::of(events);
    let windows = windows(client, bounds, &pace);
    let positions = positions(events);

    let bearings = (0..BEARINGS).map(|turn| libm::sincos(TAU * f64::from(turn) / f64::from(BEARINGS)));
    let directions = bearings.map(|(sin, cos)| DVec3::new(cos, 0.0, sin)).chain([DVec3::Y, DVec3::NEG_Y]);
    let mut is_outside = vec![false; client.clicks.len()];
    for direction in directions {
        let to_centre = direction.y * largest.height / 2.0;
        let extent = to_centre + direction.abs().dot(DVec3::new(half_width, half_height, half_width));
        furthest_feet(client, &windows, &positions, &pace, direction, |attack, feet| {
            let click = &client.clicks[attack];
            // A client that computes in f32 rounds the target's position, its box and the click, on two axes.
            let margin = NEAR + 4.0 * click.rounding;
            is_outside[attack] |= direction.dot(click.point) > feet + extent + margin;
        });
    }
    is_outside
}

/// How slowly a lerp can follow this fight's moves.
struct Pace {
    /// The most of its distance from its target that it keeps in a tick.
    keeps: f64,
    /// For how many ticks it can go on heading for a position after a newer one has come.
    ticks_behind: usize,
}

impl Pace {
    fn of(events: &[Event]) -> Pace {
        let moves =
            events.iter().filter_map(|event| if let Change::Move(step) = &event.change { Some(step) } else { None });
        let steps = moves.clone().map(Lerp::steps_for).max().unwrap_or(1);
        // A forced move runs to its end, and then the one that was queued behind it starts.
        let forced = if moves.clone().any(|step| step.forced) { usize::from(steps) + 1 } else { 0 };
        // One more, for a client that moves other actors after it has sent its input and not before.
        Pace { keeps: 1.0 - f64::from(steps).recip(), ticks_behind: forced + 1 }
    }
}

fn windows(client: &Client<'_>, bounds: &[Bound], pace: &Pace) -> Vec<Window> {
    let events = &client.fight.events;
    let mut gaps = client.fight.gaps.iter().filter(|gap| gap.kind == GapKind::ServerData).peekable();
    let (mut gap_end, mut least_at_ticks, mut sent) = (None, VecDeque::from([0]), 0);
    let window = |(slot, bound): (&super::Slot, &Bound)| {
        if let Step::Tick(_) = slot.step {
            least_at_ticks.push_back(bound.least);
            if least_at_ticks.len() > pace.ticks_behind + 1 {
                least_at_ticks.pop_front();
            }
        }
        let least = least_at_ticks[0];
        while let Some(gap) = gaps.next_if(|gap| gap.since <= slot.at.time) {
            gap_end = gap_end.max(Some(gap.until));
        }
        // Until it surely holds something from after a gap, it may be heading for something from within it.
        let newest_held = events[..least].last().map(|event| event.sent);
        // An echo may come late. Only the order of the capture proves that the client did not hold an event.
        sent += events[sent..].iter().take_while(|event| event.sent < slot.at).count();
        Window { events: least.saturating_sub(1)..sent.max(bound.most), has_unseen: newest_held < gap_end }
    };
    client.slots.iter().zip(bounds).map(window).collect()
}

/// Where the newest position stands after each event, and whether that can be trusted.
fn positions(events: &[Event]) -> Vec<Option<(DVec3, bool)>> {
    let (mut newest, mut is_plain) = (None, true);
    let position = |event: &Event| {
        match event.change {
            Change::Spawn { feet } => newest = Some((feet, true)),
            Change::Move(Move { feet, stale, .. }) => newest = Some((feet, !stale)),
            Change::Shape(shape) => {
                is_plain = shape.size.is_some() && !shape.mounted && !shape.custom_boxes && !shape.unknown_base;
            }
            Change::Remove => {}
        }
        newest.map(|(feet, is_fresh)| (feet, is_fresh && is_plain))
    };
    events.iter().map(position).collect()
}

/// Calls `visit` with each attack's index, and how far in `direction` the target's feet can have been.
fn furthest_feet(
    client: &Client<'_>,
    windows: &[Window],
    positions: &[Option<(DVec3, bool)>],
    pace: &Pace,
    direction: DVec3,
    mut visit: impl FnMut(usize, f64),
) {
    // The window's events that no later one outdoes, so the front is the furthest.
    let (mut leaders, mut entered) = (VecDeque::<(usize, f64)>::new(), 0);
    // The lerp's previous and current position. Where it was before the fight's first position is not known.
    let mut lerp: Option<(f64, f64)> = None;
    for (slot, window) in client.slots.iter().zip(windows) {
        for (event, position) in positions.iter().enumerate().take(window.events.end).skip(entered) {
            let Some((feet, is_trusted)) = *position else { continue };
            let out = direction.dot(feet) + if is_trusted { 0.0 } else { UNSEEN };
            while leaders.pop_back_if(|&mut (_, earlier)| earlier <= out).is_some() {}
            leaders.push_back((event, out));
        }
        entered = window.events.end;
        while leaders.pop_front_if(|&mut (event, _)| event < window.events.start).is_some() {}
        let Some(&(_, seen)) = leaders.front() else { continue };
        let target = seen + if window.has_unseen { UNSEEN } else { 0.0 };
        let (previous, current) = lerp.get_or_insert((seen + UNSEEN, seen + UNSEEN));
        match slot.step {
            Step::Tick(_) => {
                *previous = *current;
                *current = target + pace.keeps * (*current - target).max(0.0);
            }
            Step::Attack(attack) => {
                // A teleport between two ticks places the lerp at once.
                *current = current.max(target);
                visit(attack, previous.max(*current));
            }
        }
    }
}
