//! One Bedrock connection: who the client is, which protocol it speaks, and the packets that both sides send.

use super::batch::Packets;
use super::envelope::{Buffers, Envelope, Opened};
use super::fit::Fit;
use super::login::{read_handshake, read_login};
use super::packets::{self, ClientPacket, PacketHeader, PacketKind, ServerPacket, Unreadable, id};
use super::version::Protocol;
use crate::keys::{KeyExchange, Keyring};
use crate::model::limits::Limit;
use crate::model::{
    DamageKind, DamageLog, Misfit, Moment, PacketField, PerSide, Reader, Refusal, Side, Span, Timestamp,
};
use crate::transport::{Ack, Delivery, Interval, Message, MessageNo, Missing};

/// What a gap is a gap in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lost {
    ServerData,
    ClientData,
    ClientAck,
}

/// Takes the game's traffic, in the order that it took effect.
pub(crate) trait Listener {
    /// The server packets up to the next call came in one batch. A proxy log has no numbers to acknowledge.
    fn server_batch(&mut self, number: Option<MessageNo>, at: Moment);
    fn server_packet(&mut self, packet: ServerPacket) -> Result<(), Limit>;
    /// `guest` is 0 for the main player of a split screen.
    fn client_packet(&mut self, packet: ClientPacket, guest: u8, at: Moment, seen: Timestamp) -> Result<(), Limit>;
    fn acknowledged(&mut self, number: MessageNo, ack: Ack);
    fn gap(&mut self, lost: Lost, interval: Interval);
}

pub(crate) struct Connection {
    envelope: Envelope,
    exchange: KeyExchange,
    pub client: Option<Side>,
    pub protocol: Option<Protocol>,
    /// The protocol to use if the capture does not show it.
    fallback: Option<u32>,
    fit: Fit,
    pub player: Option<String>,
    pub damage: DamageLog,
    pub batches: u64,
    /// The time of the last datagram, once it is known to be the last.
    pub end: Option<Timestamp>,
    /// The capture ends before this side has resent something, which explains what cannot be read after it.
    owes_resend: PerSide<bool>,
    /// The latest moment given to something from each side.
    cursor: PerSide<Moment>,
    last_read: PerSide<Timestamp>,
}

impl Connection {
    /// `may_encrypt` is false on transports that leave Bedrock's own encryption off.
    pub(crate) fn new(may_encrypt: bool, fallback: Option<u32>) -> Connection {
        Connection {
            envelope: Envelope::new(may_encrypt),
            exchange: KeyExchange::default(),
            client: None,
            protocol: None,
            fallback,
            fit: Fit::default(),
            player: None,
            damage: DamageLog::default(),
            batches: 0,
            end: None,
            owes_resend: PerSide::default(),
            cursor: PerSide::default(),
            last_read: PerSide::default(),
        }
    }

    #[inline]
    pub(crate) fn receive(
        &mut self,
        side: Side,
        delivery: Delivery<'_>,
        keyring: &Keyring,
        buffers: &mut Buffers,
        out: &mut impl Listener,
    ) -> Result<(), Refusal> {
        let from_server = self.client == Some(side.other());
        match delivery {
            Delivery::Message(batch) => {
                self.batches += 1;
                self.batch(side, &batch, keyring, buffers, out)?;
            }
            Delivery::Acked(number, ack) if from_server => {
                out.acknowledged(number, Ack { at: self.next_step(side.other(), ack.at), ..ack });
            }
            Delivery::MissedAck(interval) if from_server => {
                if !self.is_cut_off(interval) {
                    self.damage.record(DamageKind::MissedAck, interval.until.frame());
                }
                out.gap(Lost::ClientAck, interval);
            }
            Delivery::Gap(interval, missing) => self.missed(side, DamageKind::MissingBatches, interval, missing, out),
            Delivery::MissedStart(until, missing) => {
                self.missed(side, DamageKind::LateStart, Interval::up_to(until), missing, out)
            }
            Delivery::Acked(..) | Delivery::MissedAck(_) => {}
        }
        Ok(())
    }

    #[cold]
    fn missed(&mut self, side: Side, kind: DamageKind, interval: Interval, missing: Missing, out: &mut impl Listener) {
        self.envelope.gap(side, missing);
        if self.is_cut_off(interval) {
            self.owes_resend[side] = true;
        } else {
            self.damage.record(kind, interval.until.frame());
        }
        self.gap(side, interval, out);
    }

    #[inline]
    fn batch(
        &mut self,
        side: Side,
        batch: &Message<'_>,
        keyring: &Keyring,
        buffers: &mut Buffers,
        out: &mut impl Listener,
    ) -> Result<(), Refusal> {
        match self.envelope.open(side, batch, keyring, buffers)? {
            Opened::Packets(packets) => return self.packets(side, batch, packets, keyring, out),
            Opened::Corrupt if self.owes_resend[side] => self.unread(side, batch.at, out),
            Opened::Corrupt => self.corrupt_batch(side, batch.at, out),
            Opened::Pending => self.unread(side, batch.at, out),
            Opened::Found { batches, after_gap } => {
                if after_gap {
                    if self.damage.entries().is_empty() && !self.owes_resend[side] {
                        self.damage.record(DamageKind::CorruptBatch, batch.at.frame());
                    }
                    self.unread(side, batch.at, out);
                }
                for found in &batches {
                    match self.envelope.open(side, found, keyring, buffers)? {
                        Opened::Packets(packets) => self.packets(side, found, packets, keyring, out)?,
                        _ => self.corrupt_batch(side, batch.at, out),
                    }
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn packets(
        &mut self,
        side: Side,
        batch: &Message<'_>,
        packets: Packets<'_>,
        keyring: &Keyring,
        out: &mut impl Listener,
    ) -> Result<(), Refusal> {
        if self.client == Some(side.other()) {
            out.server_batch(Some(batch.number), self.next_step(side, batch.at));
        }
        for packet in packets {
            self.packet(side, packet, batch.at, batch.seen, keyring, out)?;
        }
        self.last_read[side] = batch.at.time;
        Ok(())
    }

    /// Takes one record of a proxy log, in which the client is the first side.
    pub(crate) fn logged_packet(
        &mut self,
        side: Side,
        packet: &[u8],
        at: Moment,
        out: &mut impl Listener,
    ) -> Result<(), Refusal> {
        self.batches += 1;

        if side == Side::Second {
            out.server_batch(None, at);
        }
        self.packet(side, packet, at, at.time, &Keyring::default(), out)?;
        self.last_read[side] = at.time;
        Ok(())
    }

    #[inline]
    fn packet(
        &mut self,
        side: Side,
        packet: &[u8],
        at: Moment,
        seen: Timestamp,
        keyring: &Keyring,
        out: &mut impl Listener,
    ) -> Result<(), Refusal> {
        let mut body = Reader::new(packet);
        let Ok(header) = PacketHeader::read(&mut body) else {
            self.misfit(side, None, PacketField { name: "header", offset: 0 }, at, out);
            return Ok(());
        };
        let Some(kind) = PacketKind::of(header.id) else { return self.session_packet(side, header.id, body, keyring) };
        if self.protocol.is_none() && kind == PacketKind::PlayerAuthInput {
            self.join_late(side, at, out)?;
        }
        let Some(protocol) = self.protocol else { return Ok(()) };
        self.envelope.settle();
        let read = if self.client == Some(side) {
            packets::read_client(kind, &mut body, protocol.layout).and_then(|packet| match packet {
                Some(packet) => Ok(out.client_packet(packet, header.sender, self.next_step(side, at), seen)?),
                None => Ok(()),
            })
        } else if header.recipient == 0 {
            packets::read_server(kind, &mut body, protocol.layout).and_then(|packet| match packet {
                Some(packet) => Ok(out.server_packet(packet)?),
                None => Ok(()),
            })
        } else {
            return Ok(());
        };
        match read {
            Ok(()) => self.fit.fits(kind),
            Err(Unreadable::Limit(limit)) => return Err(limit.into()),
            Err(Unreadable::Malformed { field, from_end }) => {
                self.misfit(side, Some(kind), PacketField { name: field, offset: packet.len() - from_end }, at, out);
            }
        }
        Ok(())
    }

    /// The packets that set a connection up or end it.
    fn session_packet(&mut self, side: Side, id: u16, mut body: Reader<'_>, keyring: &Keyring) -> Result<(), Refusal> {
        let from_client = self.client == Some(side);
        match id {
            id::REQUEST_NETWORK_SETTINGS | id::LOGIN if self.client != Some(side.other()) && self.player.is_none() => {
                let Ok(number) = body.u32_be() else { return Ok(()) };
                self.client = Some(side);
                let protocol = Protocol::new(number)?;
                (self.protocol, self.fit.guessed) = (Some(protocol), protocol.game.is_none());
                if let (id::LOGIN, Ok(login)) = (id, read_login(&mut body)) {
                    (self.player, self.exchange.client_key) = (login.name, login.client_key);
                }
            }
            id::NETWORK_SETTINGS if !from_client => {
                if let (Ok(threshold), Ok(algorithm)) = (body.u16_le(), body.u16_le()) {
                    self.envelope.start_compression(threshold, algorithm);
                }
            }
            id::SERVER_HANDSHAKE if !from_client => {
                (self.exchange.salt, self.exchange.server_key) = read_handshake(&mut body);
                self.envelope.start_encryption(&self.exchange, keyring);
            }
            _ => {}
        }
        Ok(())
    }

    /// Without the login, the client is the side that sends inputs, and all before its first is unknown.
    #[cold]
    fn join_late(&mut self, client: Side, at: Moment, out: &mut impl Listener) -> Result<(), Refusal> {
        self.client = Some(client);
        self.protocol = Some(Protocol::new(self.fallback.ok_or(Refusal::UnknownProtocol)?)?);
        self.fit.guessed = true;
        if self.damage.entries().is_empty() {
            self.damage.record(DamageKind::LateStart, at.frame());
        }
        for side in Side::BOTH {
            self.gap(side, Interval::up_to(at), out);
        }
        Ok(())
    }

    /// A sound capture can end with a resend still to come. That is a gap, but no fault of the capture.
    fn is_cut_off(&self, interval: Interval) -> bool {
        self.end.is_some_and(|end| end - interval.since <= Span::seconds(1))
    }

    /// Orders the things that one frame brings.
    #[inline]
    fn next_step(&mut self, side: Side, at: Moment) -> Moment {
        let cursor = &mut self.cursor[side];
        if cursor.frame_start() > at.frame_start() {
            return at;
        }
        *cursor = at.with_step(if cursor.frame() == at.frame() { cursor.step() + 1 } else { 0 });
        *cursor
    }

    #[cold]
    fn misfit(
        &mut self,
        side: Side,
        kind: Option<PacketKind>,
        field: PacketField,
        at: Moment,
        out: &mut impl Listener,
    ) {
        if let Some(kind) = kind {
            self.fit.misfits(kind, field);
        }
        let protocol = self.protocol.map(|protocol| protocol.number);
        self.damage.record_misfit(Misfit { packet: kind.map(<&str>::from), field, protocol }, at.frame());
        self.gap(side, Interval { since: at.time, until: at }, out);
    }

    #[cold]
    fn corrupt_batch(&mut self, side: Side, at: Moment, out: &mut impl Listener) {
        self.damage.record(DamageKind::CorruptBatch, at.frame());
        self.gap(side, Interval { since: at.time, until: at }, out);
    }

    /// Reports all of a side's traffic since its last readable batch as a gap.
    fn unread(&mut self, side: Side, at: Moment, out: &mut impl Listener) {
        self.gap(side, Interval { since: self.last_read[side], until: at }, out);
    }

    fn gap(&self, side: Side, interval: Interval, out: &mut impl Listener) {
        if let Some(client) = self.client {
            out.gap(if side == client { Lost::ClientData } else { Lost::ServerData }, interval);
        }
    }

    pub(crate) fn finish(&self, keyring: &Keyring) -> Result<(), Refusal> {
        self.envelope.finish(keyring)
    }

    /// The refusal, if the packets so far show that they were read with the wrong layout.
    pub(crate) fn wrong_layout(&self) -> Option<Refusal> {
        let (kind, field) = self.fit.disproof()?;
        Some(Refusal::Layout { protocol: self.protocol?.number, packet: kind.into_str(), field: Box::new(field) })
    }

    pub(crate) fn holds_back(&self) -> bool {
        self.envelope.holds_back()
    }

    pub(crate) fn is_encrypted(&self) -> bool {
        self.envelope.is_encrypted()
    }

    pub(crate) fn is_decrypted(&self) -> bool {
        self.envelope.is_decrypted()
    }
}
