//! Tells from a datagram's content whether it starts, restarts or ends a connection. Ports play no part.

use crate::model::Carrier;
use crate::transport::nethernet::dtls;
use crate::transport::nethernet::record::{ContentType, records};
use crate::transport::raknet::wire::{self, RakNetDatagram};

/// What sets one attempt to connect apart from the next: RakNet's id and clock, or the DTLS client random.
pub(crate) type HandshakeId = Vec<u8>;

/// A new connection numbers its datagrams from zero, and the sniffer may miss the first.
const FIRST_DATAGRAMS: u32 = 3;

pub(crate) enum Transition {
    Restart,
    Disconnect,
}

/// Follows a flow just far enough to see it start, restart and end.
pub(crate) struct Lifecycle {
    pub carrier: Carrier,
    pub handshake: Option<HandshakeId>,
    /// It was first seen after its start, so its first datagram alone does not show what it is.
    pub joined_late: bool,
    has_carried_data: bool,
    /// The client has asked to open a connection again.
    reopening: bool,
}

impl Lifecycle {
    /// `None` unless the datagram has the form of RakNet data or of DTLS.
    pub(crate) fn recognise(payload: &[u8]) -> Option<Lifecycle> {
        let (carrier, handshake, joined_late) = match RakNetDatagram::parse(payload) {
            Ok(RakNetDatagram::Data { number, frames }) if frames.are_sound() => {
                (Carrier::Raknet, connection_request(frames), number >= FIRST_DATAGRAMS)
            }
            _ => {
                let (header, body) = records(payload).next()?;
                let handshake = dtls::hello_random(&header, body).map(Vec::from);
                (Carrier::Nethernet, handshake, !dtls::is_plain_handshake(&header))
            }
        };
        Some(Lifecycle { carrier, handshake, joined_late, has_carried_data: false, reopening: false })
    }

    #[inline]
    pub(crate) fn observe(&mut self, payload: &[u8]) -> Option<Transition> {
        if self.carrier == Carrier::Raknet { self.observe_raknet(payload) } else { self.observe_dtls(payload) }
    }

    #[inline]
    fn observe_raknet(&mut self, payload: &[u8]) -> Option<Transition> {
        match RakNetDatagram::parse(payload).ok()? {
            RakNetDatagram::OpenRequest => self.reopening = self.has_carried_data,
            RakNetDatagram::Data { number, mut frames } => {
                if number < FIRST_DATAGRAMS
                    && frames.are_sound()
                    && (self.reopening || self.is_new_handshake(connection_request(frames.clone())))
                {
                    return Some(Transition::Restart);
                }
                self.has_carried_data =
                    self.has_carried_data || frames.clone().any(|frame| frame.body[0] == wire::GAME_BATCH);
                // The last byte is tested first, which spares nearly every datagram a second parse.
                if payload.last() == Some(&wire::DISCONNECT)
                    && frames.any(|frame| frame.split.is_none() && frame.body == [wire::DISCONNECT])
                {
                    return Some(Transition::Disconnect);
                }
            }
            RakNetDatagram::Ack(_) | RakNetDatagram::Nack(_) => {}
        }
        None
    }

    fn observe_dtls(&mut self, payload: &[u8]) -> Option<Transition> {
        let (header, body) = records(payload).next()?;
        self.has_carried_data |= header.content_type == ContentType::ApplicationData;
        if self.is_new_handshake(dtls::hello_random(&header, body).map(Vec::from)) {
            return Some(Transition::Restart);
        }
        // An encrypted alert is the close notification, or fatal.
        (header.content_type == ContentType::Alert && header.epoch > 0).then_some(Transition::Disconnect)
    }

    fn is_new_handshake(&mut self, handshake: Option<HandshakeId>) -> bool {
        match (handshake, &self.handshake) {
            (None, _) => false,
            (Some(new), Some(known)) => new != *known,
            // It only came late, or out of order.
            (new, None) if !self.has_carried_data => {
                self.handshake = new;
                false
            }
            (Some(_), None) => true,
        }
    }
}

fn connection_request(mut frames: wire::Frames<'_>) -> Option<HandshakeId> {
    let request = frames.find(|frame| frame.split.is_none() && frame.body[0] == wire::CONNECTION_REQUEST);
    request.map(|frame| frame.body.to_vec())
}
