//! Where Oomph has the target, which is not quite where the game does.

use super::Applies;
use crate::model::Moment;
use crate::replay::Positions;
use crate::timeline::{Change, Detail, Event, Fight, Gap, GapKind, Move, MoveForm, Shape, Size};

const STEPS: i32 = 3;
/// Hitbox A waits until a target has moved for more ticks than this since its spawn or teleport.
const SETTLING_TICKS: u32 = 10;
/// How far Oomph's position may trail the first move that is seen, beyond our own distance from it.
const TRAIL: f64 = 1.0;
/// An error below this changes no figure that is shown.
const HARMLESS: f64 = 5e-4;

/// The target as Oomph has it at one moment.
#[derive(Clone, Copy, Debug)]
pub(super) enum Sight {
    Known(Target),
    /// The capture does not show enough.
    Unknown,
    Removed,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub positions: Positions,
    pub size: Size,
    pub is_size_sure: bool,
    /// Whether its spawn or last teleport is long enough ago.
    pub is_settled: Applies,
}

#[derive(Clone, Copy, Debug, Default)]
struct Entity {
    is_removed: bool,
    positions: Positions,
    heading_for: Option<glam::DVec3>,
    /// Below zero once it has come to rest.
    steps_left: i32,
    /// Oomph counts only the ticks in which it is not at rest. If the count is not exact, the true one is no less.
    age: u32,
    is_age_exact: bool,
    shape: Shape,
    /// Bounds on how far the older and the newer position are from Oomph's. `None` until a move can be trusted.
    errors: Option<(f64, f64)>,
}

impl Entity {
    fn apply(&mut self, change: Change, is_trusted: bool, is_timed: bool) {
        match change {
            Change::Spawn { feet } => {
                *self = Entity {
                    positions: Positions { older: feet, newer: feet },
                    heading_for: Some(feet),
                    is_age_exact: is_trusted,
                    errors: is_trusted.then_some((0.0, 0.0)),
                    ..Entity::default()
                }
            }
            Change::Move(Move { form: MoveForm::Delta, .. }) => {}
            Change::Move(Move { feet, teleport, form, .. }) => {
                if self.heading_for.replace(feet).is_none() {
                    self.positions = Positions { older: feet, newer: feet };
                }
                let unknown = (f64::INFINITY, feet.distance(self.positions.newer) + TRAIL);
                self.errors = is_trusted.then_some(self.errors.unwrap_or(unknown));
                self.steps_left = STEPS;
                // Oomph tests an absolute move for the delta packet's teleport bit, so it never finds one.
                if teleport && form == MoveForm::Player {
                    (self.steps_left, self.age, self.is_age_exact) = (1, 0, is_trusted && is_timed);
                }
            }
            Change::Shape(shape) => self.shape = shape,
            Change::Remove => self.is_removed = true,
        }
    }

    fn tick(&mut self) {
        let Some(goal) = self.heading_for else { return };
        let (from, share) = (self.positions.newer, f64::from(self.steps_left.max(1)).recip());
        self.positions = Positions { older: from, newer: from + (goal - from) * share };
        self.errors = self.errors.map(|(_, error)| (error, error * (1.0 - share)));
        if self.steps_left >= 0 {
            (self.steps_left, self.age) = (self.steps_left - 1, self.age.saturating_add(1));
        }
    }

    fn lose(&mut self, gap: GapKind) {
        (self.errors, self.is_age_exact) = (None, false);
        if gap == GapKind::ServerData {
            (self.age, self.is_removed) = (0, false);
        }
    }

    fn sight(&self) -> Sight {
        let is_exact = self.errors.is_some_and(|(older, newer)| older.max(newer) <= HARMLESS);
        let is_settled = match (self.age > SETTLING_TICKS, self.is_age_exact) {
            (true, _) => Applies::Yes,
            (false, true) => Applies::No,
            (false, false) => Applies::Likely,
        };
        match self.shape.size {
            _ if self.is_removed => Sight::Removed,
            Some(size) if is_exact => {
                Sight::Known(Target { positions: self.positions, size, is_size_sure: !self.shape.assumed, is_settled })
            }
            _ => Sight::Unknown,
        }
    }
}

#[derive(Clone, Copy)]
enum Happening<'a> {
    Gap(&'a Gap),
    Event(&'a Event),
    Tick,
}

/// What Oomph had after each thing that changed it.
pub(super) struct Track(Vec<(Moment, Sight)>);

impl Track {
    pub(super) fn of(fight: &Fight, detail: &Detail) -> Track {
        let gaps = fight.gaps.iter().filter(|gap| gap.kind != GapKind::Ack);
        let mut happenings: Vec<_> = gaps.map(|gap| (start_of(gap), Happening::Gap(gap))).collect();
        let mut spawned = None;
        for event in fight.events.iter().chain(&detail.later_events) {
            let at = match event.change {
                Change::Spawn { .. } => Some(*spawned.insert(event.sent)),
                Change::Remove => Some(event.sent),
                // The size that a spawn carries.
                Change::Shape(_) if spawned.take() == Some(event.sent) => Some(event.sent),
                Change::Shape(_) | Change::Move(_) => event.echo,
            };
            happenings.extend(at.map(|at| (at, Happening::Event(event))));
        }
        happenings.extend(fight.ticks.iter().map(|tick| (tick.at, Happening::Tick)));
        happenings.sort_by_key(|&(at, _)| at);

        let (mut entity, mut gap_end, mut has_ticked) = (Entity::default(), None, false);
        let follow = |(at, happening)| {
            match happening {
                Happening::Gap(gap) => {
                    entity.lose(gap.kind);
                    gap_end = gap_end.max(Some(gap.until));
                }
                Happening::Event(event) => entity.apply(event.change, Some(event.sent) >= gap_end, has_ticked),
                Happening::Tick => {
                    entity.tick();
                    has_ticked = true;
                }
            }
            (at, entity.sight())
        };
        Track(happenings.into_iter().map(follow).collect())
    }

    /// Once Oomph has handled the packet at this moment.
    pub(super) fn at(&self, moment: Moment) -> Sight {
        self.0[..self.0.partition_point(|&(at, _)| at <= moment)].last().map_or(Sight::Unknown, |&(_, sight)| sight)
    }
}

fn start_of(gap: &Gap) -> Moment {
    Moment::new(crate::model::FrameId(0), gap.since)
}
