//! What the attacking player's own inputs say of them.

use super::{Arm, Attack, Doubt, Pose, Range, Stance};
use crate::bedrock::packets::{Aim, InputFlag, InputFlagSet};
use crate::model::{Moment, Span, Timestamp};
use glam::{DVec3, Vec3};
use std::collections::VecDeque;

const LIES_DOWN: [InputFlag; 3] = [InputFlag::StartSwimming, InputFlag::StartGliding, InputFlag::StartCrawling];
const STANDS_UP: [InputFlag; 3] = [InputFlag::StopSwimming, InputFlag::StopGliding, InputFlag::StopCrawling];
/// The ticks that the camera is given to ease to a new height.
const EASING: u8 = 20;

#[derive(Debug, Default)]
pub(crate) struct Player {
    trail: Trail,
    aim: Option<Aim>,
    stance: Option<Stance>,
    swings: LastSecond,
    hits: LastSecond,
}

/// What the inputs before the last two add, for reach.
#[derive(Debug, Default)]
struct Trail {
    tick: u64,
    earlier: Vec3,
    /// Inputs in a row with no tick missing and no teleport, and those in one pose.
    unbroken: u8,
    in_pose: u8,
    doubt: Option<Doubt>,
}

impl Player {
    /// Call it before [`Player::input`] takes the same input.
    #[inline]
    pub(crate) fn extend_trail(&mut self, tick: u64, flags: InputFlagSet, is_touch: bool) {
        let trail = &mut self.trail;
        let follows = self.stance.is_some() && tick == trail.tick.wrapping_add(1);
        let is_unbroken = follows && !flags.has(InputFlag::HandledTeleport);
        trail.unbroken = if is_unbroken { trail.unbroken.saturating_add(1) } else { 1 };
        trail.earlier = self.stance.map_or(Vec3::ZERO, |stance| stance.previous);
        trail.tick = tick;
        trail.doubt = flags.has(InputFlag::InVehicle).then_some(Doubt::Riding).or(is_touch.then_some(Doubt::Touch));
    }

    /// `range` and `is_displaced` are by what the server has said.
    pub(crate) fn arm(&self, range: Range, is_displaced: bool) -> Arm {
        let Trail { earlier, unbroken, in_pose, doubt, .. } = self.trail;
        Arm {
            range: doubt.map_or(range, Range::Unknown),
            earlier: (self.stance.is_some() && unbroken >= 3 && !is_displaced).then_some(earlier),
            is_easing: in_pose < EASING,
        }
    }

    #[inline]
    pub(crate) fn input(&mut self, aim: Option<Aim>, position: Vec3, flags: InputFlagSet, now: Timestamp) {
        let has_any = |some: [InputFlag; 3]| some.into_iter().any(|flag| flags.has(flag));
        let was_prone = self.stance.is_some_and(|stance| stance.pose == Pose::Prone);
        let pose = if has_any(LIES_DOWN) || (was_prone && !has_any(STANDS_UP)) {
            Pose::Prone
        } else if flags.has(InputFlag::Sneaking) {
            Pose::Sneaking
        } else {
            Pose::Standing
        };
        let keeps_pose = self.stance.is_some_and(|stance| stance.pose == pose);
        self.trail.in_pose = if keeps_pose { self.trail.in_pose.saturating_add(1) } else { 0 };
        let previous = self.stance.map_or(position, |stance| stance.current);
        self.stance = position.is_finite().then_some(Stance { previous, current: position, pose });
        self.aim = aim;
        if flags.has(InputFlag::MissedSwing) {
            self.swings.count(now);
        }
    }

    pub(crate) fn pose(&self) -> Option<Pose> {
        self.stance.map(|stance| stance.pose)
    }

    /// A gap may have hidden the input that ended a pose.
    pub(crate) fn forget_stance(&mut self) {
        self.stance = None;
    }

    pub(crate) fn attack(&mut self, number: u32, eye: Vec3, click: Vec3, at: Moment, seen: Timestamp) -> Attack {
        let is_sound = eye.is_finite() && click.is_finite();
        Attack {
            number,
            at,
            seen,
            eye: if is_sound { eye.into() } else { DVec3::ZERO },
            click: is_sound.then_some(click.into()),
            aim: self.aim,
            stance: self.stance,
            arm: None,
            swings: self.swings.count(at.time),
            hits: self.hits.count(at.time),
        }
    }
}

#[derive(Debug, Default)]
struct LastSecond(VecDeque<Timestamp>);

impl LastSecond {
    /// Adds one, and returns how many fall in the second that ends with it.
    fn count(&mut self, now: Timestamp) -> u32 {
        self.0.push_back(now);
        while self.0.pop_front_if(|time| now - *time >= Span::seconds(1)).is_some() {}
        u32::try_from(self.0.len()).unwrap_or(u32::MAX)
    }
}
