//! What the attacking player's own inputs say of them.

use super::{Attack, Pose, Stance};
use crate::bedrock::packets::{Aim, InputFlag, InputFlagSet};
use crate::model::{Moment, Span, Timestamp};
use glam::{DVec3, Vec3};
use std::collections::VecDeque;

const LIES_DOWN: [InputFlag; 3] = [InputFlag::StartSwimming, InputFlag::StartGliding, InputFlag::StartCrawling];
const STANDS_UP: [InputFlag; 3] = [InputFlag::StopSwimming, InputFlag::StopGliding, InputFlag::StopCrawling];

#[derive(Debug, Default)]
pub(crate) struct Player {
    aim: Option<Aim>,
    stance: Option<Stance>,
    swings: LastSecond,
    hits: LastSecond,
}

impl Player {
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
