//! One NetherNet connection: WebRTC data channels, which are SCTP inside DTLS.

mod chunk;
pub(crate) mod dtls;
mod fragments;
mod pieces;
pub(crate) mod record;
mod record_cipher;
mod sctp;
pub(crate) mod webrtc;

use super::{PathStats, Receiver};
use crate::keys::Keyring;
use crate::model::{Moment, Refusal, Side};
use dtls::Dtls;
use pieces::{Join, Pieces};
use sctp::Sctp;

#[derive(Default)]
pub(crate) struct NetherNet {
    dtls: Dtls,
    plain: Vec<u8>,
    channels: DataChannels,
}

impl NetherNet {
    pub(crate) fn datagram(
        &mut self,
        side: Side,
        at: Moment,
        payload: &[u8],
        keyring: &Keyring,
        out: &mut impl Receiver,
    ) -> Result<(), Refusal> {
        for record in record::records(payload) {
            let skips = self.dtls.sequences[side].end().is_some_and(|next| record.0.sequence_number > next);
            if self.dtls.record(side, record, keyring, &mut self.plain)? {
                if skips {
                    self.channels.sctp.packet_skipped(side);
                }
                self.channels.packet(side, at, &self.plain, out)?;
            }
        }
        Ok(())
    }

    pub(crate) fn finish(&mut self, out: &mut impl Receiver) -> Result<(), Refusal> {
        self.channels.finish(out);
        self.dtls.verdict()
    }

    pub(crate) fn holds_back(&self) -> bool {
        self.channels.sctp.holds_back()
    }

    pub(crate) fn stats(&self, side: Side) -> PathStats {
        let skipped = self.dtls.sequences[side].skipped();
        PathStats {
            datagrams: self.dtls.opened[side] + skipped,
            lost: skipped + self.channels.sctp.resent(side),
            shortest_round_trip: self.channels.sctp.shortest_round_trip(side),
        }
    }
}

/// Everything inside the encryption.
#[derive(Debug, Default)]
pub(crate) struct DataChannels {
    sctp: Sctp,
    pieces: Pieces,
}

impl DataChannels {
    /// Takes a plain SCTP packet.
    pub(crate) fn packet(
        &mut self,
        side: Side,
        at: Moment,
        packet: &[u8],
        out: &mut impl Receiver,
    ) -> Result<(), Refusal> {
        self.sctp.packet(side, at, packet, &mut Join(&mut self.pieces, out))?;
        self.pieces.exceeded.map_or(Ok(()), |limit| Err(limit.into()))
    }

    pub(crate) fn finish(&mut self, out: &mut impl Receiver) {
        self.sctp.finish(&mut Join(&mut self.pieces, out));
    }
}
