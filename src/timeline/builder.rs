//! Follows a live session, keeping only the last few seconds and whatever its open fights need.

use super::actors::{Actor, Actors};
use super::circumstances::Circumstances;
use super::gaps::Gaps;
use super::history::{Group, push_frugally};
use super::player::Player;
use super::probes::{Probe, Probes};
use super::recorder::Recorder;
use super::tick_jumps::{Hole, TickJumps};
use super::{Attack, Detail, Doubt, Fight, GapKind, MouseOver, NoticeKind, Range, Tick};
use crate::bedrock::packets::{ClientPacket, Own, ServerPacket};
use crate::bedrock::{Listener, Lost};
use crate::model::limits::{HISTORY, Limit, OPEN_FIGHTS};
use crate::model::{DamageKind, DamageLog, Moment, RuntimeId, Span, Timestamp};
use crate::transport::{Ack, Interval, MessageNo, PATIENCE};
use rustc_hash::FxHashMap;
use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

/// A fight ends when this long passes without an attack.
const LULL: Span = Span::seconds(10);
/// What a fight keeps from before its first attack. A 3-step lerp forgets its start to 1 part in 10^17 by then.
const LEAD_IN: Span = Span::seconds(5);
/// Inputs after the last attack help to place those before it in their slots.
const LEAD_OUT: Span = Span::seconds(1);
/// A fight takes the mouse-overs from this long before its first attack.
const AIMING: Span = Span::seconds(1);
/// A fight goes on as a new one after this many attacks, so that memory stays flat.
const MOST_ATTACKS: usize = 4000;
/// So it does once the session holds this many events, if it is older than any ordinary fight between players.
const MOST_HELD: usize = 100_000;
const ORDINARY_FIGHT: Span = Span::seconds(60);
/// A proxy logs the packets of one batch within this long.
const BURST: Span = Span::millis(1);
const TIDY_EVERY: Span = Span::seconds(1);

/// A target, and the split-screen player who attacks it.
type Pairing = (RuntimeId, u8);

#[derive(Debug, Default)]
struct Batch {
    number: Option<MessageNo>,
    at: Moment,
    group: Option<Rc<Group>>,
    probe: Option<Rc<Probe>>,
    /// A proxy log has no batches, so the packets of one burst stand for one. These are its earlier ones.
    burst: Vec<Rc<Group>>,
}

#[derive(Debug, Default)]
pub(crate) struct Timeline {
    actors: Actors,
    probes: Probes,
    gaps: Gaps,
    jumps: TickJumps,
    batch: Batch,
    unacknowledged: VecDeque<(MessageNo, Rc<Group>)>,
    has_acks: bool,
    ticks: VecDeque<Tick>,
    players: [Player; 4],
    circumstances: Circumstances,
    /// Fights hold only their attacks until they are sealed.
    open: BTreeMap<Pairing, Fight>,
    /// Fights that are over, but whose last confirmations and gaps may still come to light.
    ended: Vec<Fight>,
    sealed: Vec<Fight>,
    /// Only if fights are to have their detail.
    recorder: Option<Box<Recorder>>,
    watches: Vec<Fight>,
    held: usize,
    tidied: Timestamp,
    pub attacks: u32,
    pub damage: DamageLog,
}

impl Listener for Timeline {
    #[inline]
    fn server_batch(&mut self, number: Option<MessageNo>, at: Moment) {
        self.has_acks = number.is_some();
        if !self.has_acks {
            self.jumps.server_record(at.time);
        }
        let mut burst = std::mem::take(&mut self.batch.burst);
        burst.extend(self.batch.group.take().filter(|_| number.is_none()));
        if burst.first().is_some_and(|first| at.time - first.sent.time > BURST) {
            burst.clear();
        }
        self.batch = Batch { number, at, group: None, probe: None, burst };
        self.advance(at.time);
    }

    #[inline]
    fn server_packet(&mut self, packet: ServerPacket) -> Result<(), Limit> {
        match packet {
            ServerPacket::Probe { stamp, wants_reply: true } => self.probe(stamp),
            ServerPacket::Probe { stamp, wants_reply: false } => self.probes.pass_over(stamp),
            ServerPacket::Terrain(terrain) => self.actors.terrain.update(terrain),
            ServerPacket::Death(actor) => self.end_fights_on(actor),
            ServerPacket::Correction { tick } => {
                self.notice(NoticeKind::Correction(tick))?;
                return self.actor_packet(packet);
            }
            ServerPacket::Own(Own::Start { actor: own, .. }) => {
                self.recorder.iter_mut().for_each(|recorder| recorder.own_id = Some(own));
                self.notice(NoticeKind::Teleport)?;
                return self.actor_packet(packet);
            }
            packet => return self.actor_packet(packet),
        }
        Ok(())
    }

    #[inline]
    fn client_packet(&mut self, packet: ClientPacket, guest: u8, at: Moment, seen: Timestamp) -> Result<(), Limit> {
        self.advance(at.time);
        let player = usize::from(guest & 3);
        match packet {
            ClientPacket::Input(input) => {
                let tick = input.tick;
                if guest == 0 {
                    if let Some(hole) = self.jumps.input(tick, at) {
                        self.hole_in_log(hole);
                    }
                    push_frugally(&mut self.ticks, Tick { at, seen, number: tick });
                }
                self.players[player].extend_trail(tick, input.flags, input.touch);
                self.players[player].input(input.aim, input.position, input.flags, at.time);
                if let (Some(recorder), 0) = (&mut self.recorder, guest) {
                    recorder.input(&input, self.players[player].pose(), &self.probes.next);
                }
            }
            ClientPacket::MouseOver { target, point } => {
                let (Some(recorder), 0) = (&mut self.recorder, guest) else { return Ok(()) };
                // A client names actor 0 when its crosshair leaves one.
                if target != RuntimeId(0) {
                    recorder.mouse_over(target, MouseOver { at, seen, point: point.is_finite().then_some(point) });
                }
            }
            ClientPacket::Attack { target, eye, click, item } => {
                self.attacks = self.attacks.saturating_add(1);
                let attack = self.players[player].attack(self.attacks, eye, click, at, seen);
                if let (Some(recorder), 0) = (&mut self.recorder, guest)
                    && self.actors.get(target).is_some_and(Actor::is_present_player)
                {
                    recorder.attack_on_player(attack.number);
                }
                let range = match guest {
                    0 => self.circumstances.range(item, at.time, self.has_acks),
                    _ => Range::Unknown(Doubt::Mode),
                };
                let is_displaced = self.circumstances.is_being_displaced(at.time, self.has_acks);
                let arm = Some(self.players[player].arm(range, is_displaced));
                self.attack((target, guest), Attack { arm, ..attack })?;
            }
            ClientPacket::Latency { stamp, wants_reply } if guest == 0 => self.echo(stamp, wants_reply, at),
            ClientPacket::Latency { .. } => {}
        }
        self.hold()
    }

    #[inline]
    fn acknowledged(&mut self, number: MessageNo, ack: Ack) {
        while let Some((_, group)) = self.unacknowledged.pop_front_if(|(awaited, _)| *awaited <= number) {
            group.ack.get_or_init(|| ack);
        }
    }

    fn gap(&mut self, lost: Lost, interval: Interval) {
        let kind = match lost {
            Lost::ServerData => {
                self.actors.note_gap();
                self.circumstances.forget();
                GapKind::ServerData
            }
            Lost::ClientData => {
                self.players.iter_mut().for_each(Player::forget_stance);
                GapKind::ClientData
            }
            Lost::ClientAck => GapKind::Ack,
        };
        self.gaps.add(kind, interval);
    }
}

impl Timeline {
    pub(crate) fn new(keeps_detail: bool) -> Timeline {
        Timeline { recorder: keeps_detail.then(Box::default), ..Timeline::default() }
    }

    fn notice(&mut self, kind: NoticeKind) -> Result<(), Limit> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        recorder.notice(kind, self.batch.at, &self.probes.next);
        self.hold()
    }

    #[inline]
    fn actor_packet(&mut self, packet: ServerPacket) -> Result<(), Limit> {
        if let (Some(recorder), ServerPacket::Move(movement)) = (&self.recorder, &packet) {
            let is_named = self.actors.get(movement.actor).is_some_and(|actor| !actor.name.is_empty());
            recorder.placement(movement, is_named).map_or(Ok(()), |kind| self.notice(kind))?;
        }
        let Batch { number, at, group, probe, .. } = &mut self.batch;
        let group = &*group.get_or_insert_with(|| {
            let batch_probe = probe.clone().map_or_else(OnceCell::new, OnceCell::from);
            let group = Rc::new(Group {
                sent: *at,
                ack: OnceCell::new(),
                next_probe: Rc::clone(&self.probes.next),
                batch_probe,
            });
            self.unacknowledged.extend(number.map(|number| (number, Rc::clone(&group))));
            group
        });
        self.circumstances.hear(&packet, group);
        match packet {
            ServerPacket::Move(movement) => self.actors.movement(&movement, group)?,
            ServerPacket::Spawn(spawn) => self.actors.spawn(*spawn, group)?,
            ServerPacket::Data(actor, metadata) => self.actors.data(actor, metadata, group),
            ServerPacket::Link(link) => self.actors.link(link, group)?,
            ServerPacket::Seat { actor, seated } => self.actors.seat(actor, seated, group),
            ServerPacket::Remove(actor) => {
                if let Some(actor) = self.actors.remove(actor, group)? {
                    self.end_fights_on(actor);
                }
            }
            ServerPacket::ChangeDimension => {
                self.actors.change_dimension(group);
                self.ended.extend(std::mem::take(&mut self.open).into_values());
            }
            ServerPacket::Probe { .. }
            | ServerPacket::Terrain(_)
            | ServerPacket::Correction { .. }
            | ServerPacket::Own(_)
            | ServerPacket::Death(_) => {}
        }
        self.hold()
    }

    fn probe(&mut self, stamp: u64) {
        let probe = self.probes.send(stamp, self.batch.at.time);
        for group in self.batch.burst.drain(..).chain(self.batch.group.take()) {
            group.batch_probe.get_or_init(|| Rc::clone(&probe));
        }
        self.batch.probe = Some(probe);
    }

    fn echo(&mut self, stamp: u64, wants_reply: bool, at: Moment) {
        let awaited = self.probes.unanswered();
        if self.probes.echo(stamp, at) {
            if let Some(hole) = self.jumps.echo(awaited - self.probes.unanswered() > 1, at) {
                self.hole_in_log(hole);
            }
        } else if !wants_reply {
            self.unseen_probe(at);
        }
    }

    #[cold]
    fn hole_in_log(&mut self, (sides, interval): Hole) {
        self.damage.record(DamageKind::MissingInputs, interval.until.frame());
        sides.iter().for_each(|&lost| self.gap(lost, interval));
    }

    #[cold]
    fn unseen_probe(&mut self, at: Moment) {
        self.damage.record(DamageKind::UnseenProbe, at.frame());
        let interval = Interval { since: self.probes.last_echo, until: at };
        // A transport's own counters show what else went missing with the probe. A proxy log has none.
        if self.has_acks { self.gaps.add(GapKind::Probe, interval) } else { self.gap(Lost::ServerData, interval) }
    }

    fn attack(&mut self, pairing: Pairing, attack: Attack) -> Result<(), Limit> {
        let now = attack.at.time;
        let is_over = |fight: &Fight| {
            let is_crowding = self.held > MOST_HELD && now - fight.first_attack().at.time >= ORDINARY_FIGHT;
            now - fight.last_attack().at.time >= LULL || fight.attacks.len() >= MOST_ATTACKS || is_crowding
        };
        if self.open.get(&pairing).is_some_and(is_over) {
            self.ended.extend(self.open.remove(&pairing));
        }
        let fight = self.open.entry(pairing).or_insert_with(|| empty_fight(&self.actors, pairing));
        fight.attacks.push(attack);
        OPEN_FIGHTS.check(self.open.len() + self.ended.len())
    }

    fn end_fights_on(&mut self, actor: RuntimeId) {
        self.ended.extend(self.open.extract_if((actor, 0)..=(actor, u8::MAX), |_, _| true).map(|(_, fight)| fight));
    }

    #[inline]
    fn hold(&mut self) -> Result<(), Limit> {
        self.held += 1;
        HISTORY.check(self.held)
    }

    #[inline]
    fn advance(&mut self, now: Timestamp) {
        if now - self.tidied >= TIDY_EVERY {
            self.tidy(now);
        }
    }

    fn tidy(&mut self, now: Timestamp) {
        self.tidied = now;
        self.seal(|fight| now - fight.last_attack().at.time >= LULL);
        self.seal_watches(now);
        self.forget(now);
    }

    /// Frees what no attack from `now` on can need. It seals nothing, since only more traffic can bring gaps to light.
    pub(crate) fn idle_until(&mut self, now: Timestamp) {
        self.forget(now);
        self.actors.shrink();
        self.open.values_mut().for_each(|fight| fight.attacks.shrink_to_fit());
    }

    fn forget(&mut self, now: Timestamp) {
        let mut starts: FxHashMap<RuntimeId, Timestamp> = FxHashMap::default();
        let mut attacks = 0;
        for fight in self.open.values().chain(&self.ended) {
            let start = starts.entry(fight.target_id).or_insert(now);
            *start = fight.first_attack().at.time.min(*start);
            attacks += fight.attacks.len();
        }
        for (target, first) in self.recorder.iter().flat_map(|recorder| recorder.waiting()) {
            let start = starts.entry(target).or_insert(now);
            *start = first.min(*start);
        }
        let events = self.actors.forget_before(|actor| starts.get(&actor).copied().unwrap_or(now) - LEAD_IN);
        let horizon = starts.values().copied().min().unwrap_or(now) - LEAD_IN;
        while self.ticks.get(1).is_some_and(|second| second.at.time < horizon) {
            self.ticks.pop_front();
        }
        self.gaps.forget_before(horizon);
        let recorded = self.recorder.as_mut().map_or(0, |recorder| recorder.forget(self.ticks.len(), horizon));
        self.held = events + attacks + self.ticks.len() + recorded;
    }

    /// One tick from before `time` is kept, since a tracker acts differently until its first.
    fn first_tick(&self, time: Timestamp) -> usize {
        self.ticks.partition_point(|tick| tick.at.time < time).saturating_sub(1)
    }

    fn seal(&mut self, is_due: impl Fn(&Fight) -> bool) {
        let mut due: Vec<Fight> = self.ended.extract_if(.., |fight| is_due(fight)).collect();
        due.extend(self.open.extract_if(.., |_, fight| is_due(fight)).map(|(_, fight)| fight));
        for mut fight in due {
            let (first, end) = (fight.first_attack().at.time, fight.last_attack().at);
            let is_taken = |at: Moment| fight.guest == 0 && at.time >= first - AIMING && at <= end;
            let mouse_overs = self.recorder.as_mut().map(|all| all.take_mouse_overs(fight.target_id, is_taken));
            self.fill(&mut fight, first - LEAD_IN, end, mouse_overs.unwrap_or_default());
            self.sealed.push(fight);
        }
    }

    /// Makes watches of the mouse-overs that no fight can take any more.
    fn seal_watches(&mut self, now: Timestamp) {
        let waiting = self.recorder.iter().flat_map(|recorder| recorder.waiting());
        // After two lulls, those of the first have had their confirmations, and make a watch of a fair length.
        let due: Vec<_> = waiting.filter(|&(_, first)| now - first >= LULL + LULL).collect();
        for (target, _) in due {
            let unsealed = self.open.values().chain(&self.ended).filter(|it| (it.target_id, it.guest) == (target, 0));
            let limit = unsealed.map(|fight| fight.first_attack().at.time - AIMING).fold(now - LULL, Timestamp::min);
            let taken = self.recorder.as_mut().map(|all| all.take_mouse_overs(target, |at| at.time < limit));
            let mouse_overs = taken.unwrap_or_default();
            if let (Some(&first), Some(&last)) = (mouse_overs.first(), mouse_overs.last()) {
                let mut watch = empty_fight(&self.actors, (target, 0));
                self.fill(&mut watch, first.at.time - LEAD_IN, last.at, mouse_overs);
                self.watches.push(watch);
            }
        }
    }

    fn fill(&self, fight: &mut Fight, start: Timestamp, end: Moment, mouse_overs: Vec<MouseOver>) {
        let history = self.actors.get(fight.target_id).map(|actor| &actor.history);
        let events = |end| history.map(|history| history.between(start, end)).unwrap_or_default();
        let (first_tick, last_time) = (self.first_tick(start), end.time + LEAD_OUT);
        fight.events = events(end);
        let ticks = self.ticks.range(first_tick..).take_while(|tick| tick.at.time <= last_time).count();
        fight.ticks = self.ticks.range(first_tick..first_tick + ticks).copied().collect();
        fight.gaps = self.gaps.around(start, end);
        fight.detail = self.recorder.as_ref().map(|recorder| {
            let next_tick = fight.ticks.iter().find(|tick| tick.at > end && !fight.attacks.is_empty());
            let mut later_events = next_tick.map(|tick| events(tick.at)).unwrap_or_default();
            later_events.retain(|event| event.sent > end);
            let detail = recorder.detail(first_tick..first_tick + ticks, start, last_time);
            Box::new(Detail { mouse_overs, later_events, ..detail })
        });
    }

    /// Ends every fight, because the session is over.
    pub(crate) fn finish(&mut self) {
        self.seal(|_| true);
        self.seal_watches(Timestamp(i64::MAX));
    }

    /// Counts the last seconds before `end` as a gap, because the transport has stopped with them unsettled.
    pub(crate) fn distrust_until(&mut self, end: Moment) {
        self.gaps.add(GapKind::ClientData, Interval { since: end.time - PATIENCE, until: end });
    }

    /// Leaves out an interval in which the capture's times are wrong, and the second after, whose clicks count back into it.
    pub(crate) fn distrust_clock(&mut self, kind: DamageKind, since: Timestamp, mut until: Moment) {
        self.damage.record(kind, until.frame());
        until.time = until.time + Span::seconds(1);
        self.gaps.add(GapKind::ServerData, Interval { since, until });
    }

    /// One of the fights that are complete, in no particular order.
    #[inline]
    pub(crate) fn take_fight(&mut self) -> Option<Fight> {
        self.sealed.pop()
    }

    /// Likewise for the [watches](Detail::watches).
    #[inline]
    pub(crate) fn take_watch(&mut self) -> Option<Fight> {
        self.watches.pop()
    }

    pub(crate) fn has_dense_probes(&self) -> bool {
        self.probes.are_dense()
    }
}

fn empty_fight(actors: &Actors, (target_id, guest): Pairing) -> Fight {
    let actor = actors.get(target_id);
    Fight {
        target_id,
        target: actor.map(|actor| actor.name.clone()).unwrap_or_default(),
        target_is_player: actor.is_some_and(|actor| actor.is_player),
        guest,
        events: Vec::new(),
        ticks: Vec::new(),
        attacks: Vec::new(),
        gaps: Vec::new(),
        detail: None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::FrameId;
    use glam::Vec3;

    #[test]
    fn every_mouse_over_goes_to_one_fight_or_one_watch() {
        let mut timeline = Timeline::new(true);
        let mut send = |second: u8, packet| {
            let at = Moment::new(FrameId(second.into()), Timestamp::EPOCH + Span::seconds(second.into()));
            timeline.client_packet(packet, 0, at, at.time).unwrap();
        };
        for second in 1..=90 {
            for target in [RuntimeId(7), RuntimeId(8)] {
                send(second, ClientPacket::MouseOver { target, point: Vec3::ONE });
            }
            if (40..45).contains(&second) {
                send(second, ClientPacket::Attack { target: RuntimeId(7), eye: Vec3::ONE, click: Vec3::ONE, item: 0 });
            }
        }
        timeline.finish();
        assert_eq!(timeline.take_fight().unwrap().mouse_overs().len(), 6);
        let watched = |id| timeline.watches.iter().filter(move |watch| watch.target_id == RuntimeId(id));
        assert_eq!([7, 8].map(|id| watched(id).map(|watch| watch.mouse_overs().len()).sum::<usize>()), [84, 90]);
    }
}
