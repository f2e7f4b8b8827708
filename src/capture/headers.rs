//! The headers of links and tunnels. Each function strips one, and says what follows it.

use etherparse::{EtherType, Ipv4HeaderSlice, SingleVlanSlice};
use pcap_parser::Linktype;

#[derive(Clone, Copy, Debug)]
pub(super) enum Inner<'a> {
    Ip(&'a [u8]),
    Typed(EtherType, &'a [u8]),
    Link(Linktype, &'a [u8]),
    EncryptedWifi,
    UnsupportedLink(Linktype),
}

const BRIDGED_ETHERNET: EtherType = EtherType(0x6558);
const PPPOE_SESSION: EtherType = EtherType(0x8864);
const MPLS: EtherType = EtherType(0x8847);
const ERSPAN_1_OR_2: EtherType = EtherType(0x88be);
const ERSPAN_3: EtherType = EtherType(0x22eb);
const WIFI: Linktype = Linktype(105);

#[inline]
pub(super) fn u16_be(bytes: &[u8], at: usize) -> Option<u16> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn u32_le(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn ethernet(bytes: &[u8]) -> Inner<'_> {
    Inner::Link(Linktype::ETHERNET, bytes)
}

#[inline]
pub(super) fn link(link: Linktype, bytes: &[u8]) -> Option<Inner<'_>> {
    const PPP: Linktype = Linktype(9);
    const RAW_ON_BSD: Linktype = Linktype(12);
    const RAW_ON_OPENBSD: Linktype = Linktype(14);
    const PPP_IN_HDLC: Linktype = Linktype(50);
    const PPPOE: Linktype = Linktype(51);
    const RADIOTAP: Linktype = Linktype(127);
    const PKTAP_ON_APPLE: Linktype = Linktype(149);
    const PKTAP: Linktype = Linktype(258);
    let with_type = |at, header| typed(EtherType(u16_be(bytes, at)?), bytes.get(header..)?);
    match link {
        Linktype::ETHERNET => with_type(12, 14),
        Linktype::LINUX_SLL => with_type(14, 16),
        Linktype::LINUX_SLL2 => with_type(0, 20),
        // The loopback header's family has no fixed byte order or value, but the IP version says the same.
        Linktype::NULL | Linktype::LOOP => bytes.get(4..).map(Inner::Ip),
        Linktype::RAW | Linktype::IPV4 | Linktype::IPV6 | RAW_ON_BSD | RAW_ON_OPENBSD => Some(Inner::Ip(bytes)),
        PPP | PPP_IN_HDLC => ppp(bytes),
        PPPOE => Some(Inner::Typed(PPPOE_SESSION, bytes)),
        WIFI => wifi(bytes),
        RADIOTAP => radiotap(bytes),
        PKTAP => pktap(bytes),
        // Elsewhere this number is for private use.
        PKTAP_ON_APPLE => pktap(bytes).or(Some(Inner::UnsupportedLink(link))),
        other => Some(Inner::UnsupportedLink(other)),
    }
}

/// What pktmon saves from Wi-Fi, or from a modem, in a file that says Ethernet.
pub(super) fn mislabelled(bytes: &[u8]) -> Option<Inner<'_>> {
    let is_ip = match bytes.first()? >> 4 {
        4 => Ipv4HeaderSlice::from_slice(bytes).is_ok_and(|header| {
            usize::from(header.total_len()) == bytes.len()
                || header.to_header().calc_header_checksum() == header.header_checksum()
        }),
        6 => usize::from(u16_be(bytes, 4)?) + 40 == bytes.len(),
        _ => false,
    };
    // One bit of an Ethernet address would pass for the sign of encryption.
    if is_ip { Some(Inner::Ip(bytes)) } else { wifi(bytes).filter(|inner| !matches!(inner, Inner::EncryptedWifi)) }
}

#[inline]
pub(super) fn typed(mut kind: EtherType, mut bytes: &[u8]) -> Option<Inner<'_>> {
    while let EtherType::VLAN_TAGGED_FRAME | EtherType::PROVIDER_BRIDGING | EtherType::VLAN_DOUBLE_TAGGED_FRAME = kind {
        let tag = SingleVlanSlice::from_slice(bytes).ok()?;
        (kind, bytes) = (tag.ether_type(), tag.payload_slice());
    }
    match kind {
        EtherType::IPV4 | EtherType::IPV6 => Some(Inner::Ip(bytes)),
        BRIDGED_ETHERNET => Some(ethernet(bytes)),
        PPPOE_SESSION => ppp(bytes.strip_prefix(&[0x11, 0])?.get(4..)?),
        MPLS => {
            let bottom = bytes.as_chunks::<4>().0.iter().position(|label| label[2] & 1 != 0)?;
            Some(Inner::Ip(&bytes[4 * (bottom + 1)..]))
        }
        _ => None,
    }
}

fn ppp(bytes: &[u8]) -> Option<Inner<'_>> {
    // The address and control bytes, and the protocol's leading zero, may each be left out.
    match bytes.strip_prefix(&[0xff, 3]).unwrap_or(bytes) {
        [0, 0x21 | 0x57, ip @ ..] | [0x21 | 0x57, ip @ ..] => Some(Inner::Ip(ip)),
        _ => None,
    }
}

fn wifi(bytes: &[u8]) -> Option<Inner<'_>> {
    const SNAP: [u8; 6] = [0xaa, 0xaa, 3, 0, 0, 0];
    const CIPHER_HEADER: usize = 8;
    let &[control, flags] = bytes.first_chunk()?;
    // Version 0, a data frame, and a subtype that has a body.
    if control & 0x4f != 0x08 {
        return None;
    }
    let (has_qos, has_fourth_address) = (control & 0x80 != 0, flags & 3 == 3);
    let (has_ht_control, is_protected) = (has_qos && flags & 0x80 != 0, flags & 0x40 != 0);
    let header = 24 + 6 * usize::from(has_fourth_address) + 2 * usize::from(has_qos) + 4 * usize::from(has_ht_control);
    // Some drivers pad the header. Some decrypt a frame, but leave its flag or its cipher's header.
    [header, header.next_multiple_of(4), header + CIPHER_HEADER]
        .into_iter()
        .find_map(|at| bytes.get(at..)?.strip_prefix(&SNAP))
        .and_then(|body| Some(Inner::Typed(EtherType(u16_be(body, 0)?), body.get(2..)?)))
        .or(is_protected.then_some(Inner::EncryptedWifi))
}

fn radiotap(bytes: &[u8]) -> Option<Inner<'_>> {
    const FAILED_CHECKSUM: u8 = 0x40;
    let (header, frame) = bytes.split_at_checked((u32_le(bytes, 0)? >> 16) as usize)?;
    let present = u32_le(header, 4)?;
    // The fields follow a chain of bitmaps. Only an aligned timer can come before the flags.
    let fields = 8 + 4 * header[4..].as_chunks::<4>().0.iter().position(|bitmap| bitmap[3] & 0x80 == 0)?;
    let flags = if present & 1 == 0 { fields } else { fields.next_multiple_of(8) + 8 };
    if present & 2 != 0 && header.get(flags)? & FAILED_CHECKSUM != 0 { None } else { wifi(frame) }
}

fn pktap(bytes: &[u8]) -> Option<Inner<'_>> {
    const PACKET: u32 = 1;
    let (header, frame) = bytes.split_at_checked(u32_le(bytes, 0)? as usize)?;
    (u32_le(header, 4)? == PACKET).then_some(Inner::Link(Linktype(u32_le(header, 8)?.cast_signed()), frame))
}

pub(super) fn gre(bytes: &[u8]) -> Option<Inner<'_>> {
    const CHECKSUM: u16 = 0x8000;
    const KEY: u16 = 0x2000;
    const SEQUENCE: u16 = 0x1000;
    const ROUTING_AND_VERSION: u16 = 0x4007;
    let flags = u16_be(bytes, 0).filter(|flags| flags & ROUTING_AND_VERSION == 0)?;
    let body = bytes.get(4 + 4 * (flags & (CHECKSUM | KEY | SEQUENCE)).count_ones() as usize..)?;
    match EtherType(u16_be(bytes, 2)?) {
        // Type 1 has neither a sequence number nor a header.
        ERSPAN_1_OR_2 => body.get(if flags & SEQUENCE == 0 { 0 } else { 8 }..).map(ethernet),
        ERSPAN_3 => body.get(if body.get(11)? & 1 == 0 { 12 } else { 20 }..).map(ethernet),
        kind => Some(Inner::Typed(kind, body)),
    }
}

/// VXLAN, Geneve or TZSP, by content. A RakNet ping can start as they do, so this is a guess until IP is found inside.
pub(super) fn udp_tunnel(payload: &[u8]) -> Option<Inner<'_>> {
    match *payload {
        [0x08, 0, 0, 0, _, _, _, 0, ref frame @ ..] => Some(ethernet(frame)),
        [1, 0 | 1, 0, 1, ref tags @ ..] => after_tzsp_tags(tags).map(ethernet),
        [1, 0 | 1, 0, 18, ref tags @ ..] => after_tzsp_tags(tags).map(|frame| Inner::Link(WIFI, frame)),
        [option_words @ 0..0x40, 0 | 0x40, high, low, _, _, _, 0, ref rest @ ..] => {
            Some(Inner::Typed(EtherType(u16::from_be_bytes([high, low])), rest.get(4 * usize::from(option_words)..)?))
        }
        _ => None,
    }
}

fn after_tzsp_tags(mut tags: &[u8]) -> Option<&[u8]> {
    const PADDING: u8 = 0;
    const END: u8 = 1;
    loop {
        tags = match tags {
            [END, frame @ ..] => return Some(frame),
            [PADDING, rest @ ..] => rest,
            [_, length, rest @ ..] => rest.get(usize::from(*length)..)?,
            _ => return None,
        };
    }
}
