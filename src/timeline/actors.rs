//! What the server has said about each actor, merged into whole positions and shapes.

use super::history::{Group, History};
use super::shape::{Description, has_y_offset};
use super::terrain::LoadedTerrain;
use super::{Change, Move, Shape};
use crate::bedrock::packets::{ActorLink, Metadata, Movement, Spawn};
use crate::model::limits::{ACTORS, Limit};
use crate::model::{RuntimeId, Timestamp, UniqueId};
use glam::DVec3;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::rc::Rc;

/// A player's moves give the position this far above the feet, whatever the pose.
pub(super) const EYE_OFFSET: f64 = 1.62001;

#[derive(Debug, Default)]
pub(crate) struct Actor {
    pub name: String,
    pub is_player: bool,
    pub history: History,
    present: bool,
    unique_id: Option<UniqueId>,
    feet: DVec3,
    description: Description,
    has_y_offset: bool,
    linked: bool,
    seated: bool,
    shape: Option<Shape>,
    /// The coordinates, and the width, height and scale, that a gap may have changed unseen.
    stale_lanes: [bool; 3],
    stale_sizes: [bool; 3],
    gaps_noted: u64,
}

#[derive(Debug, Default)]
pub(crate) struct Actors {
    by_id: FxHashMap<RuntimeId, Actor>,
    /// The actors that are present, in a stable order.
    present: BTreeSet<RuntimeId>,
    runtime_ids: FxHashMap<UniqueId, RuntimeId>,
    /// Kept apart from the actors, because a link can come before its rider's spawn.
    vehicle_of: FxHashMap<UniqueId, UniqueId>,
    riders: BTreeSet<(i64, i64)>,
    pub terrain: LoadedTerrain,
    gaps: u64,
}

impl Actors {
    pub(crate) fn get(&self, id: RuntimeId) -> Option<&Actor> {
        self.by_id.get(&id)
    }

    /// Actors learn of it at their next event, which keeps a gap cheap however many there are.
    pub(crate) fn note_gap(&mut self) {
        self.gaps += 1;
        self.terrain.unsure = true;
    }

    fn admit(&mut self, id: RuntimeId) -> Result<&mut Actor, Limit> {
        ACTORS.check(self.by_id.len() + 1)?;
        self.present.insert(id);
        let actor = self.by_id.entry(id).or_default();
        if let Some(former) = actor.unique_id {
            self.runtime_ids.remove(&former);
        }
        *actor = Actor {
            history: std::mem::take(&mut actor.history),
            present: true,
            gaps_noted: self.gaps,
            ..Actor::default()
        };
        Ok(actor)
    }

    pub(crate) fn spawn(&mut self, spawn: Spawn, group: &Rc<Group>) -> Result<(), Limit> {
        let linked = self.vehicle_of.contains_key(&spawn.unique_id);
        let actor = self.admit(spawn.actor)?;
        (actor.name, actor.is_player, actor.unique_id) = (spawn.name, spawn.is_player, Some(spawn.unique_id));
        (actor.feet, actor.linked, actor.seated) = (spawn.feet.into(), linked, spawn.seated);
        actor.has_y_offset = !actor.is_player && has_y_offset(&actor.name);
        actor.description.update(spawn.metadata);
        actor.history.push(Change::Spawn { feet: actor.feet }, group);
        actor.reshape(group);
        self.runtime_ids.insert(spawn.unique_id, spawn.actor);
        spawn.links.into_iter().try_for_each(|link| self.link(link, group))
    }

    #[inline]
    pub(crate) fn movement(&mut self, movement: &Movement, group: &Rc<Group>) -> Result<(), Limit> {
        let actor = match self.by_id.get_mut(&movement.actor).filter(|actor| actor.present) {
            Some(actor) => actor,
            None if movement.form.is_of_player() => return self.adopt(movement, group),
            // Without the spawn, nothing tells a player's eyes from a mob's feet.
            None => return Ok(()),
        };
        actor.note_gaps(self.gaps, group);
        for (axis, lane) in movement.lanes.iter().enumerate() {
            if let Some(lane) = *lane {
                actor.feet[axis] = f64::from(lane) - if axis == 1 && actor.is_player { EYE_OFFSET } else { 0.0 };
                actor.stale_lanes[axis] = false;
            }
        }
        let step = Move {
            feet: actor.feet,
            ticks: movement.ticks,
            teleport: movement.teleport,
            forced: movement.force_completion,
            unloaded: self.terrain.is_unloaded(actor.feet),
            stale: actor.stale_lanes != [false; 3],
            form: movement.form,
        };
        actor.history.push(Change::Move(step), group);
        Ok(())
    }

    /// An actor first seen in MovePlayer is a player, of the default size until more is seen.
    #[cold]
    fn adopt(&mut self, movement: &Movement, group: &Rc<Group>) -> Result<(), Limit> {
        let actor = self.admit(movement.actor)?;
        (actor.is_player, actor.stale_sizes) = (true, [true; 3]);
        actor.reshape(group);
        self.movement(movement, group)
    }

    pub(crate) fn data(&mut self, id: RuntimeId, update: Metadata, group: &Rc<Group>) {
        self.change(id, group, |actor| {
            actor.description.update(update);
            for (size, stale) in [update.width, update.height, update.scale].iter().zip(&mut actor.stale_sizes) {
                *stale &= size.is_none();
            }
        });
    }

    pub(crate) fn link(&mut self, link: ActorLink, group: &Rc<Group>) -> Result<(), Limit> {
        // Leaving one vehicle says nothing of a later link to another.
        if !link.mounts && self.vehicle_of.get(&link.rider) != Some(&link.vehicle) {
            return Ok(());
        }
        if let Some(former) = self.vehicle_of.remove(&link.rider) {
            self.riders.remove(&(former.0, link.rider.0));
        }
        if link.mounts {
            self.vehicle_of.insert(link.rider, link.vehicle);
            self.riders.insert((link.vehicle.0, link.rider.0));
        }
        if let Some(&rider) = self.runtime_ids.get(&link.rider) {
            self.change(rider, group, |actor| actor.linked = link.mounts);
        }
        ACTORS.check(self.vehicle_of.len())
    }

    pub(crate) fn seat(&mut self, actor: UniqueId, seated: bool, group: &Rc<Group>) {
        if let Some(&id) = self.runtime_ids.get(&actor) {
            self.change(id, group, |actor| actor.seated = seated);
        }
    }

    fn change(&mut self, id: RuntimeId, group: &Rc<Group>, change: impl FnOnce(&mut Actor)) {
        if let Some(actor) = self.by_id.get_mut(&id).filter(|actor| actor.present) {
            actor.note_gaps(self.gaps, group);
            change(actor);
            actor.reshape(group);
        }
    }

    /// Returns the actor that was removed.
    pub(crate) fn remove(&mut self, unique_id: UniqueId, group: &Rc<Group>) -> Result<Option<RuntimeId>, Limit> {
        let carried = self.riders.range((unique_id.0, i64::MIN)..=(unique_id.0, i64::MAX));
        let mut ended: Vec<_> = carried.map(|&(_, rider)| (unique_id, UniqueId(rider))).collect();
        ended.extend(self.vehicle_of.get(&unique_id).map(|&vehicle| (vehicle, unique_id)));
        for (vehicle, rider) in ended {
            self.link(ActorLink { vehicle, rider, mounts: false }, group)?;
        }
        Ok(self.runtime_ids.remove(&unique_id).inspect(|&id| self.dismiss(id, group)))
    }

    fn dismiss(&mut self, id: RuntimeId, group: &Rc<Group>) {
        self.present.remove(&id);
        if let Some(actor) = self.by_id.get_mut(&id) {
            (actor.present, actor.unique_id) = (false, None);
            actor.history.push(Change::Remove, group);
        }
    }

    pub(crate) fn change_dimension(&mut self, group: &Rc<Group>) {
        while let Some(&id) = self.present.first() {
            self.dismiss(id, group);
        }
        *self = Actors { by_id: std::mem::take(&mut self.by_id), gaps: self.gaps, ..Actors::default() };
    }

    /// Trims each history to the time given for its actor, and returns how many events are left.
    pub(crate) fn forget_before(&mut self, horizon: impl Fn(RuntimeId) -> Timestamp) -> usize {
        let mut held = 0;
        self.by_id.retain(|&id, actor| {
            actor.history.forget_before(horizon(id));
            held += actor.history.count();
            actor.present || actor.history.count() > 0
        });
        held
    }

    pub(crate) fn shrink(&mut self) {
        self.by_id.values_mut().for_each(|actor| actor.history.shrink());
    }
}

impl Actor {
    pub(crate) fn is_present_player(&self) -> bool {
        self.present && self.is_player
    }

    #[inline]
    fn note_gaps(&mut self, gaps: u64, group: &Rc<Group>) {
        if std::mem::replace(&mut self.gaps_noted, gaps) != gaps {
            (self.stale_lanes, self.stale_sizes) = ([true; 3], [true; 3]);
            self.reshape(group);
        }
    }

    fn reshape(&mut self, group: &Rc<Group>) {
        let description = &self.description;
        let shape = Shape {
            size: description.size(self.is_player),
            assumed: self.stale_sizes != [false; 3] || description.may_be_shrunk_twice(self.is_player),
            mounted: self.linked || self.seated || description.is_riding(),
            custom_boxes: description.has_custom_boxes(self.is_player),
            unknown_base: self.has_y_offset || description.is_asleep(),
        };
        if self.shape.replace(shape) != Some(shape) {
            self.history.push(Change::Shape(shape), group);
        }
    }
}
