//! Descends through a frame's wrappers to the innermost thing that it holds.

use super::headers::{self, Inner};
use super::relay::relayed;
use super::{Endpoint, UdpDatagram};
use etherparse::{IpNumber, Ipv6ExtensionSlice, LaxIpSlice, UdpHeaderSlice};
use pcap_parser::Linktype;

/// Of headers inside the link's own. A tunnel takes two or three.
const MOST_LAYERS: u8 = 16;
/// The defaults for IPv4 and IPv6.
const GAME_PORTS: [u16; 2] = [19_132, 19_133];

#[derive(Clone, Copy, Debug)]
pub(super) enum Core<'a> {
    Udp(UdpDatagram<'a>),
    Fragment(Fragment<'a>),
    Tcp,
    Ipsec,
    EncryptedWifi,
    TooDeep,
    UnsupportedLink(Linktype),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct IpPayload<'a> {
    pub source: u128,
    pub destination: u128,
    pub protocol: IpNumber,
    pub bytes: &'a [u8],
    /// Whether the packet was longer than what is here.
    pub incomplete: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Fragment<'a> {
    /// With its IP header.
    pub packet: &'a [u8],
    pub payload: IpPayload<'a>,
    pub is_first: bool,
}

/// A position in a frame's layers.
#[derive(Clone, Copy, Debug)]
pub(super) struct Descent {
    /// The frame's length.
    captured: usize,
    depth: u8,
}

impl Descent {
    #[inline]
    pub(super) fn new(frame: &[u8]) -> Descent {
        Descent { captured: frame.len(), depth: 0 }
    }

    #[inline]
    pub(super) fn link(self, link: Linktype, bytes: &[u8]) -> Option<Core<'_>> {
        let core = match headers::link(link, bytes) {
            Some(Inner::Ip(packet)) => self.ip(packet),
            inner => self.enter(inner),
        };
        // Only the capture's own label can be wrong.
        if core.is_none() && link == Linktype::ETHERNET && self.depth == 0 {
            return self.enter(headers::mislabelled(bytes));
        }
        core
    }

    /// Every wrapper passes through here, which bounds the recursion and keeps it out of the plain path.
    #[inline(never)]
    fn enter(self, inner: Option<Inner<'_>>) -> Option<Core<'_>> {
        let (inner, deeper) = (inner?, Descent { depth: self.depth + 1, ..self });
        match inner {
            _ if deeper.depth > MOST_LAYERS => Some(Core::TooDeep),
            Inner::Ip(packet) => deeper.ip(packet),
            Inner::Typed(kind, bytes) => deeper.enter(headers::typed(kind, bytes)),
            Inner::Link(link, bytes) => deeper.link(link, bytes),
            Inner::EncryptedWifi => Some(Core::EncryptedWifi),
            Inner::UnsupportedLink(link) => Some(Core::UnsupportedLink(link)),
        }
    }

    #[inline]
    fn ip(self, packet: &[u8]) -> Option<Core<'_>> {
        // Lax, because strict slicing rejects cut frames and the zero lengths that offload leaves.
        let sliced = LaxIpSlice::from_slice(packet);
        let sliced = &sliced.as_ref().ok()?.0;
        let (source, destination, ip) = match sliced {
            LaxIpSlice::Ipv4(v4) => {
                let header = v4.header();
                (header.source_addr().to_ipv6_mapped(), header.destination_addr().to_ipv6_mapped(), v4.payload())
            }
            LaxIpSlice::Ipv6(v6) => (v6.header().source_addr(), v6.header().destination_addr(), v6.payload()),
        };
        let payload = IpPayload {
            source: source.to_bits(),
            destination: destination.to_bits(),
            protocol: ip.ip_number,
            bytes: ip.payload,
            incomplete: ip.incomplete,
        };
        match ip.ip_number {
            IpNumber::UDP | IpNumber::GRE | IpNumber::IPV4 | IpNumber::IPV6 if ip.fragmented => {
                Some(Core::Fragment(Fragment { packet, payload, is_first: is_first_fragment(sliced) }))
            }
            _ => self.transport(payload),
        }
    }

    #[inline]
    pub(super) fn transport(self, ip: IpPayload<'_>) -> Option<Core<'_>> {
        match ip.protocol {
            IpNumber::UDP => self.udp(ip),
            IpNumber::TCP => Some(Core::Tcp),
            IpNumber::IPV4 | IpNumber::IPV6 => self.enter(Some(Inner::Ip(ip.bytes))),
            IpNumber::GRE => self.enter(headers::gre(ip.bytes)),
            IpNumber::ENCAPSULATING_SECURITY_PAYLOAD => Some(Core::Ipsec),
            _ => None,
        }
    }

    #[inline]
    fn udp(self, ip: IpPayload<'_>) -> Option<Core<'_>> {
        let header = UdpHeaderSlice::from_slice(ip.bytes).ok()?;
        let length = usize::from(header.length());
        let missing = if ip.incomplete { length.saturating_sub(ip.bytes.len()) } else { 0 };
        let datagram = UdpDatagram {
            source: Endpoint::new(ip.source, header.source_port()),
            destination: Endpoint::new(ip.destination, header.destination_port()),
            payload: ip.bytes.get(8..length).unwrap_or(&ip.bytes[8..]),
            cut_at: (missing > 0).then_some(self.captured),
        };
        // All of a RakNet connection but its handshake has the top bit set, and no wrapper has.
        Some(if let [0x80..=0xff, ..] = datagram.payload {
            Core::Udp(datagram)
        } else {
            self.unwrap(datagram, missing)
        })
    }

    #[inline(never)]
    fn unwrap(self, mut datagram: UdpDatagram<'_>, missing: usize) -> Core<'_> {
        // Anyone can send to a game's port, and could forge both ends of a session inside a tunnel's header.
        if !GAME_PORTS.contains(&datagram.destination.port())
            && let Some(core) = self.enter(headers::udp_tunnel(datagram.payload))
        {
            return core;
        }
        for _ in self.depth..=MOST_LAYERS {
            let Some(inner) = relayed(datagram.payload, missing) else { return Core::Udp(datagram) };
            datagram.payload = inner;
        }
        Core::TooDeep
    }
}

fn is_first_fragment(sliced: &LaxIpSlice<'_>) -> bool {
    match sliced {
        LaxIpSlice::Ipv4(v4) => v4.header().fragments_offset().value() == 0,
        LaxIpSlice::Ipv6(v6) => v6.extensions().clone().into_iter().any(
            |extension| matches!(extension, Ipv6ExtensionSlice::Fragment(header) if header.fragment_offset().value() == 0),
        ),
    }
}
