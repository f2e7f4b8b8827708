//! From a link-layer frame to a UDP datagram, through IP reassembly.

use super::Frame;
use crate::model::{Span, Timestamp};
use etherparse::defrag::{IpDefragPayloadVec, IpDefragPool};
use etherparse::{EtherType, IpNumber, LaxNetSlice, LaxSlicedPacket, SlicedPacket, UdpHeaderSlice};
use pcap_parser::Linktype;
use std::net::{IpAddr, SocketAddr};

#[derive(Clone, Copy, Debug)]
pub struct Datagram<'a> {
    pub source: SocketAddr,
    pub destination: SocketAddr,
    pub payload: &'a [u8],
    /// The frame's captured length, if the snapshot length cut the payload.
    pub cut_at: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub enum Unpacked<'a> {
    Udp(Datagram<'a>),
    /// Not UDP, or a fragment that completes nothing yet.
    Other,
    UnsupportedLink(Linktype),
}

/// The fragments of a datagram leave together. A short life keeps a stray one from joining a later datagram.
const FRAGMENT_LIFE: Span = Span::seconds(2);
/// Each fragment can open a 64 KiB buffer, so the pool starts afresh after this many that complete nothing.
const LOOSE_FRAGMENTS: usize = 1024;

#[derive(Default)]
pub struct LinkDecoder {
    pool: IpDefragPool<Timestamp>,
    swept: Timestamp,
    loose: usize,
    reassembled: Option<IpDefragPayloadVec>,
}

impl LinkDecoder {
    #[inline]
    pub fn unpack<'a>(&'a mut self, frame: &Frame<'a>, now: Timestamp) -> Unpacked<'a> {
        match network_layer(frame.link, frame.bytes) {
            Ok(layer) => layer
                .and_then(|(kind, bytes)| self.udp(kind, bytes, frame.bytes.len(), now))
                .map_or(Unpacked::Other, Unpacked::Udp),
            Err(link) => Unpacked::UnsupportedLink(link),
        }
    }

    #[inline]
    fn udp<'a>(
        &'a mut self,
        kind: EtherType,
        bytes: &'a [u8],
        captured: usize,
        now: Timestamp,
    ) -> Option<Datagram<'a>> {
        // Lax, because strict slicing rejects cut frames and the zero lengths that offload leaves.
        let packet = LaxSlicedPacket::from_ether_type(kind, bytes);
        let (source, destination, ip): (IpAddr, IpAddr, _) = match packet.net.as_ref()? {
            LaxNetSlice::Ipv4(v4) => (v4.header().source().into(), v4.header().destination().into(), v4.payload()),
            LaxNetSlice::Ipv6(v6) => (v6.header().source().into(), v6.header().destination().into(), v6.payload()),
            LaxNetSlice::Arp(_) => return None,
        };
        if ip.ip_number != IpNumber::UDP {
            return None;
        }
        let segment = if ip.fragmented { self.reassemble(kind, bytes, now)? } else { ip.payload };
        let header = UdpHeaderSlice::from_slice(segment).ok()?;
        let length = usize::from(header.length());
        let payload = segment.get(8..length).unwrap_or(&segment[8..]);
        Some(Datagram {
            source: SocketAddr::new(source, header.source_port()),
            destination: SocketAddr::new(destination, header.destination_port()),
            payload,
            cut_at: (ip.incomplete && length > segment.len()).then_some(captured),
        })
    }

    fn reassemble(&mut self, kind: EtherType, bytes: &[u8], now: Timestamp) -> Option<&[u8]> {
        if let Some(used) = self.reassembled.take() {
            self.pool.return_buf(used);
        }
        if self.loose > LOOSE_FRAGMENTS {
            (self.pool, self.loose) = Default::default();
        }
        if now - self.swept > FRAGMENT_LIFE || now < self.swept {
            self.pool.retain(|&seen| seen <= now && now - seen <= FRAGMENT_LIFE);
            self.swept = now;
        }
        self.loose += 1;
        let packet = SlicedPacket::from_ether_type(kind, bytes).ok()?;
        let whole = self.pool.process_sliced_packet(&packet, now, ()).ok()??;
        // A whole datagram takes at least two fragments out of the pool.
        self.loose = self.loose.saturating_sub(2);
        Some(&self.reassembled.insert(whole).payload)
    }
}

/// Strips the link header. `Ok(None)` is a frame too short to have one.
#[inline]
fn network_layer(link: Linktype, bytes: &[u8]) -> Result<Option<(EtherType, &[u8])>, Linktype> {
    const RAW_ON_BSD: Linktype = Linktype(12);
    const RAW_ON_OPENBSD: Linktype = Linktype(14);
    let typed = |at: usize, header: usize| {
        let kind = u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?);
        Some((EtherType(kind), bytes.get(header..)?))
    };
    // The loopback header's family has no fixed byte order or value, but the IP version says the same.
    let bare = |header: usize| {
        let ip = bytes.get(header..)?;
        Some((if ip.first()? >> 4 == 6 { EtherType::IPV6 } else { EtherType::IPV4 }, ip))
    };
    Ok(match link {
        Linktype::ETHERNET => typed(12, 14),
        Linktype::LINUX_SLL => typed(14, 16),
        Linktype::LINUX_SLL2 => typed(0, 20),
        Linktype::NULL | Linktype::LOOP => bare(4),
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | RAW_ON_BSD | RAW_ON_OPENBSD => bare(0),
        other => return Err(other),
    })
}
