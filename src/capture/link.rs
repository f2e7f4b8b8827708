//! From a link-layer frame to a UDP datagram, through IP reassembly.

use super::contents::resembles_the_game;
use super::layers::{Core, Descent, Fragment, IpPayload};
use super::{Contents, LinkFrame};
use crate::model::{Span, Timestamp};
use etherparse::SlicedPacket;
use etherparse::defrag::{IpDefragPayloadVec, IpDefragPool};
use pcap_parser::Linktype;
use std::net::{IpAddr, Ipv6Addr, SocketAddr};

/// An address and port in a form that is quick to compare and hash. IPv4 is mapped into IPv6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
// Aligned, it would take 32 bytes, and the headers of the frames in the time window would outweigh their payloads.
#[repr(Rust, packed(4))]
pub struct Endpoint {
    ip: u128,
    port: u16,
}

impl Endpoint {
    #[inline]
    pub(super) fn new(ip: u128, port: u16) -> Endpoint {
        Endpoint { ip, port }
    }

    pub(super) fn port(self) -> u16 {
        self.port
    }
}

impl From<Endpoint> for SocketAddr {
    fn from(Endpoint { ip, port }: Endpoint) -> SocketAddr {
        SocketAddr::new(Ipv6Addr::from_bits(ip).to_canonical(), port)
    }
}

impl From<SocketAddr> for Endpoint {
    fn from(address: SocketAddr) -> Endpoint {
        let ip = match address.ip() {
            IpAddr::V4(v4) => v4.to_ipv6_mapped(),
            IpAddr::V6(v6) => v6,
        };
        Endpoint { ip: ip.to_bits(), port: address.port() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct UdpDatagram<'a> {
    pub source: Endpoint,
    pub destination: Endpoint,
    pub payload: &'a [u8],
    /// The frame's captured length, if the snapshot length cut the payload.
    pub cut_at: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Unpacked<'a> {
    Udp(UdpDatagram<'a>),
    /// Not UDP, or a fragment that completes nothing yet.
    Other,
    UnsupportedLink(Linktype),
}

/// The fragments of a datagram leave together. A short life keeps a stray one from joining a later datagram.
const FRAGMENT_LIFE: Span = Span::seconds(2);
/// Each fragment can open a 64 KiB buffer, so the pool starts afresh after this many that complete nothing.
const LOOSE_FRAGMENTS: usize = 1024;

#[derive(Default)]
pub(crate) struct LinkDecoder {
    reassembler: Reassembler,
    /// A tunnel's packets may be fragments, and so may those inside it, so a frame can complete two.
    completed: [Option<IpDefragPayloadVec>; 2],
    contents: Contents,
}

impl LinkDecoder {
    #[inline]
    pub(crate) fn unpack<'a>(&'a mut self, frame: &LinkFrame<'a>, now: Timestamp) -> Unpacked<'a> {
        let (descent, contents) = (Descent::new(frame.bytes), &mut self.contents);
        let mut core = descent.link(frame.link, frame.bytes);
        for completed in &mut self.completed {
            let Some(Core::Fragment(fragment)) = core else { break };
            core = self.reassembler.descend(descent, fragment, now, contents, completed);
        }
        match core {
            Some(Core::Udp(datagram)) => {
                contents.note_datagram(datagram.payload);
                return Unpacked::Udp(datagram);
            }
            Some(Core::UnsupportedLink(link)) => return Unpacked::UnsupportedLink(link),
            Some(Core::Tcp) => contents.tcp += 1,
            Some(Core::Ipsec) => contents.encrypted_tunnel += 1,
            Some(Core::EncryptedWifi) => contents.encrypted_wifi += 1,
            Some(Core::TooDeep | Core::Fragment(_)) => contents.too_deep += 1,
            None => {}
        }
        Unpacked::Other
    }

    /// What the frames since the last call held.
    pub(crate) fn take_contents(&mut self) -> Contents {
        std::mem::take(&mut self.contents)
    }
}

#[derive(Default)]
struct Reassembler {
    pool: IpDefragPool<Timestamp>,
    swept: Timestamp,
    loose: usize,
}

impl Reassembler {
    /// Goes on into the packet that this fragment completes, if any.
    fn descend<'a>(
        &mut self,
        descent: Descent,
        Fragment { packet, payload, is_first }: Fragment<'_>,
        now: Timestamp,
        contents: &mut Contents,
        completed: &'a mut Option<IpDefragPayloadVec>,
    ) -> Option<Core<'a>> {
        let is_game = |core| matches!(core, Some(Core::Udp(datagram)) if resembles_the_game(datagram.payload));
        if is_first && !payload.incomplete {
            contents.first_fragments +=
                u64::from(is_game(descent.transport(IpPayload { incomplete: true, ..payload })));
        }
        let IpPayload { source, destination, protocol, .. } = payload;
        if let Some(used) = completed.take() {
            self.pool.return_buf(used);
        }
        let bytes = &completed.insert(self.reassemble(packet, now)?).payload;
        let core = descent.transport(IpPayload { source, destination, protocol, bytes, incomplete: false });
        contents.reassembled += u64::from(is_game(core));
        core
    }

    fn reassemble(&mut self, bytes: &[u8], now: Timestamp) -> Option<IpDefragPayloadVec> {
        if self.loose > LOOSE_FRAGMENTS {
            (self.pool, self.loose) = Default::default();
        }
        if now - self.swept > FRAGMENT_LIFE || now < self.swept {
            self.pool.retain(|&seen| seen <= now && now - seen <= FRAGMENT_LIFE);
            self.swept = now;
        }
        self.loose += 1;
        let packet = SlicedPacket::from_ip(bytes).ok()?;
        let whole = self.pool.process_sliced_packet(&packet, now, ()).ok()??;
        // A whole datagram takes at least two fragments out of the pool.
        self.loose = self.loose.saturating_sub(2);
        Some(whole)
    }
}
