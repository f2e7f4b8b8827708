//! From a link-layer frame to a UDP datagram, through IP reassembly.

use super::LinkFrame;
use crate::model::{Span, Timestamp};
use etherparse::defrag::{IpDefragPayloadVec, IpDefragPool};
use etherparse::{EtherType, IpNumber, LaxIpSlice, SingleVlanSlice, SlicedPacket, UdpHeaderSlice};
use pcap_parser::Linktype;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};

/// An address and port in a form that is quick to compare and hash. IPv4 is mapped into IPv6.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Endpoint {
    ip: u128,
    port: u16,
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
    pool: IpDefragPool<Timestamp>,
    swept: Timestamp,
    loose: usize,
    reassembled: Option<IpDefragPayloadVec>,
}

impl LinkDecoder {
    #[inline]
    pub(crate) fn unpack<'a>(&'a mut self, frame: &LinkFrame<'a>, now: Timestamp) -> Unpacked<'a> {
        match ip_packet(frame.link, frame.bytes) {
            Ok(ip) => ip.and_then(|ip| self.udp(ip, frame.bytes.len(), now)).map_or(Unpacked::Other, Unpacked::Udp),
            Err(link) => Unpacked::UnsupportedLink(link),
        }
    }

    #[inline]
    fn udp<'a>(&'a mut self, bytes: &'a [u8], captured: usize, now: Timestamp) -> Option<UdpDatagram<'a>> {
        // Lax, because strict slicing rejects cut frames and the zero lengths that offload leaves.
        let sliced = LaxIpSlice::from_slice(bytes);
        let mapped = |v4: Ipv4Addr| v4.to_ipv6_mapped().to_bits();
        let (source, destination, ip) = match &sliced.as_ref().ok()?.0 {
            LaxIpSlice::Ipv4(v4) => {
                (mapped(v4.header().source_addr()), mapped(v4.header().destination_addr()), v4.payload())
            }
            LaxIpSlice::Ipv6(v6) => {
                (v6.header().source_addr().to_bits(), v6.header().destination_addr().to_bits(), v6.payload())
            }
        };
        if ip.ip_number != IpNumber::UDP {
            return None;
        }
        let segment = if ip.fragmented { self.reassemble(bytes, now)? } else { ip.payload };
        let header = UdpHeaderSlice::from_slice(segment).ok()?;
        let length = usize::from(header.length());
        let payload = segment.get(8..length).unwrap_or(&segment[8..]);
        Some(UdpDatagram {
            source: Endpoint { ip: source, port: header.source_port() },
            destination: Endpoint { ip: destination, port: header.destination_port() },
            payload,
            cut_at: (ip.incomplete && length > segment.len()).then_some(captured),
        })
    }

    fn reassemble(&mut self, bytes: &[u8], now: Timestamp) -> Option<&[u8]> {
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
        let packet = SlicedPacket::from_ip(bytes).ok()?;
        let whole = self.pool.process_sliced_packet(&packet, now, ()).ok()??;
        // A whole datagram takes at least two fragments out of the pool.
        self.loose = self.loose.saturating_sub(2);
        Some(&self.reassembled.insert(whole).payload)
    }
}

/// Strips the link header and any VLAN tags. `Ok(None)` is a frame that holds no IP.
#[inline]
fn ip_packet(link: Linktype, bytes: &[u8]) -> Result<Option<&[u8]>, Linktype> {
    const RAW_ON_BSD: Linktype = Linktype(12);
    const RAW_ON_OPENBSD: Linktype = Linktype(14);
    let typed = |at: usize, header: usize| {
        let (mut kind, mut rest) =
            (EtherType(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?)), bytes.get(header..)?);
        while let EtherType::VLAN_TAGGED_FRAME | EtherType::PROVIDER_BRIDGING | EtherType::VLAN_DOUBLE_TAGGED_FRAME =
            kind
        {
            let tag = SingleVlanSlice::from_slice(rest).ok()?;
            (kind, rest) = (tag.ether_type(), tag.payload_slice());
        }
        matches!(kind, EtherType::IPV4 | EtherType::IPV6).then_some(rest)
    };
    Ok(match link {
        Linktype::ETHERNET => typed(12, 14),
        Linktype::LINUX_SLL => typed(14, 16),
        Linktype::LINUX_SLL2 => typed(0, 20),
        // The loopback header's family has no fixed byte order or value, but the IP version says the same.
        Linktype::NULL | Linktype::LOOP => bytes.get(4..),
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | RAW_ON_BSD | RAW_ON_OPENBSD => Some(bytes),
        other => return Err(other),
    })
}
