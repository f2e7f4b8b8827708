//! Where an actor is, given the events and ticks that someone has had.

use super::Lerp;
use crate::settings::Model;
use crate::timeline::{Builtin, Change, ClientKind, Move, Shape};
use glam::DVec3;

/// An actor as one party knows it. Fed received events it is the client's view, fed confirmed ones the server's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    /// Whether any position is known.
    pub placed: bool,
    /// The newest position as sent, which is where the snap tracker has the actor.
    pub newest: DVec3,
    pub before_newest: DVec3,
    pub lerp: Lerp,
    pub shape: Shape,
    /// The last position is kept, since a client can attack an actor whose removal is on its way.
    pub removed: bool,
}

/// The target's feet in the two boxes that a click is held against.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Positions {
    pub older: DVec3,
    pub newer: DVec3,
}

impl View {
    /// "The last two positions", as a model reads those words.
    #[inline]
    pub fn positions(&self, model: Model) -> Positions {
        match model {
            Model::Acked => Positions { older: self.before_newest, newer: self.newest },
            Model::Interp => Positions { older: self.lerp.previous, newer: self.lerp.current },
        }
    }

    #[inline]
    pub fn apply(&mut self, change: &Change, place_when_unloaded: bool) {
        match *change {
            Change::Move(step) if self.placed && !self.removed => {
                self.before_newest = std::mem::replace(&mut self.newest, step.feet);
                self.lerp.receive(&step, place_when_unloaded);
            }
            Change::Spawn { feet } | Change::Move(Move { feet, .. }) => {
                (self.placed, self.removed) = (true, false);
                (self.newest, self.before_newest, self.lerp) = (feet, feet, Lerp::spawned(feet));
            }
            Change::Shape(shape) => self.shape = shape,
            Change::Remove => self.removed = true,
        }
    }

    /// The target's feet in the box that a client aims at lie between these two, which are mostly the same.
    #[inline]
    pub fn aimed_between(&self, kind: ClientKind) -> (DVec3, DVec3) {
        match kind {
            ClientKind::Snap => (self.newest, self.newest),
            ClientKind::Lerp => (self.lerp.current, self.lerp.current),
            ClientKind::Drawn => (self.lerp.previous, self.lerp.current),
        }
    }

    #[inline]
    pub fn feet(&self, tracker: Builtin) -> DVec3 {
        match tracker {
            Builtin::Snap => self.newest,
            Builtin::Lerp => self.lerp.current,
        }
    }
}
