//! What the server has told the main player about themselves, which decides how far they may hit.

use super::history::Group;
use super::{Doubt, Range};
use crate::bedrock::packets::{ActorLink, GameMode, Own, ServerPacket};
use crate::model::{RuntimeId, Span, Timestamp, UniqueId};
use std::rc::Rc;

/// How long the camera may still be easing once the game has shown that it has a change.
const AFTER_ECHO: Span = Span::seconds(1);
/// The same after an ACK, which a proxy may have sent long before the game had it.
const AFTER_ACK: Span = Span::seconds(5);

/// The newest change of some kind, until which the client may have been acting on what came before.
#[derive(Debug, Default)]
struct Change(Option<Rc<Group>>);

impl Change {
    fn is_under_way(&self, now: Timestamp, has_acks: bool) -> bool {
        self.0.as_ref().is_some_and(|group| {
            let taken = if has_acks { group.ack.get().map(|ack| ack.at.time) } else { Some(group.sent.time) };
            match group.next_probe.answered.get() {
                Some(echo) => now - echo.time < AFTER_ECHO,
                None => taken.is_none_or(|taken| now - taken < AFTER_ACK),
            }
        })
    }
}

/// Something that the server sets. It is `None` until it is sent, and again after a gap.
#[derive(Debug)]
struct Told<T> {
    value: Option<T>,
    change: Change,
}

impl<T> Default for Told<T> {
    fn default() -> Self {
        Told { value: None, change: Change(None) }
    }
}

impl<T: Copy + PartialEq> Told<T> {
    fn from_start(value: T) -> Told<T> {
        Told { value: Some(value), change: Change(None) }
    }

    fn set(&mut self, value: Option<T>, group: &Rc<Group>) {
        if value.is_some() && value != self.value {
            *self = Told { value, change: Change(Some(Rc::clone(group))) };
        }
    }

    fn held(&self, now: Timestamp, has_acks: bool) -> Option<T> {
        self.value.filter(|_| !self.change.is_under_way(now, has_acks))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Circumstances {
    ids: Option<(RuntimeId, UniqueId)>,
    mode: Told<GameMode>,
    world_mode: Told<GameMode>,
    /// A link, a seat and a flag can each say that a player rides, and servers send any of them.
    linked: Told<bool>,
    seated: Told<bool>,
    riding: Told<bool>,
    scaled: Told<bool>,
    displacement: Change,
    /// `None` while the server has surely sent no registry, which alone gives an item a reach of its own.
    plain_items: Option<Box<[i16]>>,
}

impl Circumstances {
    #[inline]
    pub(crate) fn hear(&mut self, packet: &ServerPacket, group: &Rc<Group>) {
        let (actor, unique_id) = self.ids.unzip();
        match packet {
            ServerPacket::Own(own) => self.own(own, group),
            ServerPacket::Move(movement) if Some(movement.actor) == actor => self.displace(group),
            ServerPacket::ChangeDimension | ServerPacket::Correction { .. } => self.displace(group),
            ServerPacket::Data(of, metadata) if Some(*of) == actor => {
                self.riding.set(metadata.riding, group);
                self.scaled.set(metadata.scale.map(|scale| scale != 1.0), group);
            }
            ServerPacket::Seat { actor, seated } if Some(*actor) == unique_id => self.seated.set(Some(*seated), group),
            ServerPacket::Link(link) => self.link(link, group),
            ServerPacket::Spawn(spawn) => spawn.links.iter().for_each(|link| self.link(link, group)),
            _ => {}
        }
    }

    fn own(&mut self, own: &Own, group: &Rc<Group>) {
        match *own {
            Own::Start { actor, unique_id, mode, world_mode } => {
                // No client plays before its first StartGame, but it may before a later one arrives.
                if self.ids.replace((actor, unique_id)).is_some() {
                    return self.forget();
                }
                (self.mode, self.world_mode) = (Told::from_start(mode), Told::from_start(world_mode));
                [self.linked, self.seated, self.riding, self.scaled] = [false; 4].map(Told::from_start);
            }
            Own::ModeOf(player, _) if self.ids.is_none_or(|(_, own)| own != player) => {}
            Own::Mode(mode) | Own::ModeOf(_, mode) => self.mode.set(Some(mode), group),
            Own::WorldMode(mode) => self.world_mode.set(Some(mode), group),
            Own::PlainItems(ref items) => self.plain_items = Some(items.clone()),
            Own::Displaced => self.displace(group),
            Own::Unreadable => self.mode.value = None,
        }
    }

    fn link(&mut self, link: &ActorLink, group: &Rc<Group>) {
        if self.ids.is_some_and(|(_, own)| own == link.rider) {
            self.linked.set(Some(link.mounts), group);
        }
    }

    fn displace(&mut self, group: &Rc<Group>) {
        self.displacement = Change(Some(Rc::clone(group)));
    }

    /// A gap may have hidden any change. The riding flag, once it is sent again, speaks for links and seats too.
    pub(crate) fn forget(&mut self) {
        self.plain_items.get_or_insert_default();
        (self.mode.value, self.world_mode.value, self.riding.value, self.scaled.value) = (None, None, None, None);
    }

    pub(crate) fn is_being_displaced(&self, now: Timestamp, has_acks: bool) -> bool {
        self.displacement.is_under_way(now, has_acks)
    }

    /// For an attack with `item` in hand.
    pub(crate) fn range(&self, item: i16, now: Timestamp, has_acks: bool) -> Range {
        let mode = match self.mode.held(now, has_acks) {
            Some(GameMode::Default) => self.world_mode.held(now, has_acks),
            mode => mode,
        };
        let may_be = |told: &Told<bool>| told.held(now, has_acks) != Some(false);
        match mode {
            None | Some(GameMode::Default | GameMode::Other) => Range::Unknown(Doubt::Mode),
            _ if item != 0 && self.plain_items.as_ref().is_some_and(|plain| plain.binary_search(&item).is_err()) => {
                Range::Unknown(Doubt::Item)
            }
            _ if [&self.linked, &self.seated, &self.riding].into_iter().any(may_be) => Range::Unknown(Doubt::Riding),
            _ if may_be(&self.scaled) => Range::Unknown(Doubt::Scale),
            Some(GameMode::Survival) => Range::Survival,
            Some(GameMode::Creative) => Range::Creative,
        }
    }
}
