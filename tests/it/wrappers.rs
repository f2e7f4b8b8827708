//! A fight gives the same table inside any wrapper, and a capture that gives none is told what it holds.

use crate::sandbox::{PLACE, Run, Sandbox, assert_same};
use crate::support::Datagram;
use crate::support::nethernet::NetherNet;
use crate::support::pcap::{self, Frame};
use crate::support::raknet::RakNet;
use crate::support::script::Script;
use etherparse::{IpNumber, Ipv4Header};

const SNAP: &[u8] = &[0xaa, 0xaa, 3, 0, 0, 0, 8, 0];
const FILTER: &str = "'udp port 19132 or ip[6:2] & 0x1fff != 0 or ip6[6] == 44'";

fn duel() -> Vec<Datagram> {
    RakNet::default().carry(&Script::duel(60, true))
}

/// The duel, with each IP packet put into new frames.
fn reframed(link_type: u32, wrap: impl Fn(&[u8]) -> Vec<Vec<u8>>) -> Sandbox {
    let datagrams = duel();
    let mut file = pcap::header(link_type);
    for frame in pcap::frames(&datagrams) {
        file.extend(wrap(&frame.bytes[14..]).into_iter().flat_map(|bytes| Frame { bytes, ..frame }.record()));
    }
    let sandbox = Sandbox::with_datagrams(&datagrams);
    sandbox.write("fight.pcap", file);
    sandbox
}

#[track_caller]
fn assert_reads(sandbox: &Sandbox) {
    let ((rows, run), expected) = (sandbox.analyze("fight.pcap"), Sandbox::with_datagrams(&duel()).rows("fight.pcap"));
    assert!(!expected.is_empty());
    assert_same(&rows, &expected, PLACE);
    assert_eq!(run.stderr, "");
}

fn refused(sandbox: &Sandbox) -> Run {
    sandbox.run("analyze fight.pcap").exits(2)
}

fn ethernet(ip: &[u8]) -> Vec<u8> {
    [&[2; 12][..], &[8, 0], ip].concat()
}

fn ipv4(protocol: u8, payload: &[u8]) -> Vec<u8> {
    let header = Ipv4Header::new(payload.len() as u16, 64, IpNumber(protocol), [10, 0, 0, 1], [10, 0, 0, 2]).unwrap();
    [&header.to_bytes()[..], payload].concat()
}

fn udp(payload: &[u8]) -> Vec<u8> {
    ipv4(17, &[[9, 9, payload.len() as u16 + 8, 0].map(u16::to_be_bytes).as_flattened(), payload].concat())
}

fn vxlan(ip: &[u8]) -> Vec<u8> {
    udp(&[&[8, 0, 0, 0, 0, 0, 7, 0][..], &ethernet(ip)].concat())
}

fn wifi(control: [u8; 2], length: usize) -> Vec<u8> {
    [&control[..], &vec![2; length - 2], SNAP].concat()
}

fn fragments(ip: &[u8], size: usize) -> Vec<Vec<u8>> {
    let pieces = ip[20..].chunks(size);
    let fragment = |(index, piece): (usize, &[u8])| {
        let place = u16::from(index + 1 < pieces.len()) << 13 | (index * size / 8) as u16;
        let length = piece.len() as u16 + 20;
        [&ip[..2], &length.to_be_bytes(), &ip[4..6], &place.to_be_bytes(), &ip[8..20], piece].concat()
    };
    pieces.clone().enumerate().map(fragment).collect()
}

fn rewrapped(datagrams: &[Datagram], wrap: impl Fn(usize, &Datagram) -> Vec<u8>) -> Sandbox {
    let wrapped = |(index, datagram): (usize, &Datagram)| Datagram { payload: wrap(index, datagram), ..*datagram };
    Sandbox::with_datagrams(&datagrams.iter().enumerate().map(wrapped).collect::<Vec<_>>())
}

#[test]
fn link_headers_whatever_their_label() {
    let radiotap = [&[0, 0, 25, 0, 3, 0, 0, 0x80][..], &[0; 8], &[0xff; 8], &[0x20]].concat();
    let pktap = [[108, 1, 1].map(u32::to_le_bytes).as_flattened(), &[0; 96], &ethernet(&[])].concat();
    for (link_type, header) in [
        (1, vec![]),
        (1, wifi([0x08, 0x01], 24)),
        (1, wifi([0x88, 0x42], 26)),
        (105, wifi([0x88, 0x83], 36)),
        (127, [radiotap, wifi([0x88, 0x01], 28)].concat()),
        (1, [&[2; 12][..], &[0x81, 0, 0, 7, 0x88, 0x64, 0x11, 0, 0, 1, 0, 0, 0, 0x21]].concat()),
        (1, [&[2; 12][..], &[0x88, 0x47, 0, 1, 0, 64, 0, 2, 1, 64]].concat()),
        (9, vec![0xff, 3, 0, 0x21]),
        (149, pktap.clone()),
        (258, pktap),
    ] {
        assert_reads(&reframed(link_type, |ip| vec![[&header, ip].concat()]));
    }
}

#[test]
fn tunnels_and_mirrors() {
    let bridged = |header: &[u8]| [header, &ethernet(&[])].concat();
    for (protocol, header) in [
        (4, vec![]),
        (47, vec![0, 0, 8, 0]),
        (47, bridged(&[0xa0, 0, 0x65, 0x58, 9, 9, 0, 0, 9, 9, 9, 9])),
        (47, bridged(&[0, 0, 0x88, 0xbe])),
        (47, bridged(&[&[0x10, 0, 0x88, 0xbe][..], &[0x10; 12]].concat())),
        (47, bridged(&[&[0x10, 0, 0x22, 0xeb][..], &[0x21; 24]].concat())),
        (17, bridged(&[8, 0, 0, 0, 0, 0, 7, 0])),
        (17, bridged(&[1, 0, 0x65, 0x58, 0, 0, 7, 0, 9, 9, 9, 0])),
        (17, bridged(&[1, 0, 0, 1, 0, 10, 1, 1, 1])),
    ] {
        let carry = |body: Vec<u8>| if protocol == 17 { udp(&body) } else { ipv4(protocol, &body) };
        assert_reads(&reframed(101, |ip| vec![carry([&header, ip].concat())]));
    }
}

#[test]
fn fragments_in_a_tunnel_that_is_fragmented_too() {
    let twice = |ip: &[u8]| fragments(ip, 128).iter().flat_map(|inner| fragments(&vxlan(inner), 96)).collect();
    assert_reads(&reframed(101, twice));
}

#[test]
fn a_proxy_header_on_every_datagram_to_the_server() {
    let header = [&b"\r\n\r\n\0\r\nQUIT\n\x21\x12\0\x10"[..], &[9; 12], &[4, 0, 1, 0]].concat();
    let wrap = |_, sent: &Datagram| [if sent.from_client { &header[..] } else { &[] }, &sent.payload].concat();
    assert_reads(&rewrapped(&duel(), wrap));
}

#[test]
fn turn_indications_and_then_a_channel() {
    let plain = NetherNet::default().carry(&Script::duel(60, true));
    let wrap = |index: usize, Datagram { payload, from_client, .. }: &Datagram| {
        let (length, padded) = ((payload.len() as u16).to_be_bytes(), payload.len().next_multiple_of(4));
        let padding = vec![0; padded - payload.len()];
        if index >= 10 {
            return [&[0x40, 1][..], &length, payload, if *from_client { &padding } else { &[] }].concat();
        }
        let head = [0x17 - u16::from(*from_client), padded as u16 + 16, 0x2112, 0xa442].map(u16::to_be_bytes);
        [head.as_flattened(), &[7; 12], &[0, 0x12, 0, 8], &[1; 8], &[0, 0x13], &length, payload, &padding].concat()
    };
    let [relayed, direct] = [rewrapped(&plain, wrap), Sandbox::with_datagrams(&plain)]
        .map(|sandbox| sandbox.write("fight.keys", NetherNet::key_log()).rows("fight.pcap"));
    assert!(!direct.is_empty());
    assert_same(&relayed, &direct, &[]);
}

#[test]
fn a_ping_whose_time_starts_as_tzsp_does_is_a_ping() {
    let magic = 0x00ff_ff00_fefe_fefe_fdfd_fdfd_1234_5678_u128.to_be_bytes();
    let ping = [&[1, 0, 0, 1, 1, 0, 0, 0, 0][..], &magic, &[0; 8]].concat();
    refused(&rewrapped(&duel(), |_, _| ping.clone())).complains("the server list's pings");
}

#[test]
fn a_tunnel_header_sent_to_the_games_port_forges_no_session() {
    let to_game = |packet: Vec<u8>| vec![[&packet[..22], &19_132_u16.to_be_bytes(), &packet[24..]].concat()];
    refused(&reframed(101, |ip| to_game(vxlan(ip)))).complains("no Bedrock session");
}

#[test]
fn a_capture_without_a_session_is_told_what_it_holds() {
    refused(&reframed(101, |ip| vec![ipv4(6, ip)])).complains("TCP and no UDP").complains(FILTER);
    refused(&reframed(101, |ip| vec![ipv4(50, ip)])).complains("IPsec");
    refused(&reframed(101, |ip| vec![ipv4(1, ip)])).complains("neither UDP nor TCP");
    refused(&reframed(101, |_| vec![udp(b"other")])).complains("UDP datagrams of other traffic");
    refused(&reframed(105, |ip| vec![[&[0x88, 0x41][..], &[2; 32], ip].concat()])).complains("encrypted Wi-Fi");
    let nested = |ip: &[u8]| vec![(0..40).fold(ip.to_vec(), |ip, _| vxlan(&ip))];
    refused(&reframed(101, nested)).complains("too many wrappers");
}

#[test]
fn frames_that_failed_the_radios_checksum_are_not_read() {
    let header = [&[0, 0, 9, 0, 2, 0, 0, 0, 0x40][..], &wifi([8, 1], 24)].concat();
    refused(&reframed(127, |ip| vec![[&header, ip].concat()])).complains("no Bedrock session");
}

#[test]
fn fragments_that_a_port_filter_dropped_are_named_with_the_manuals_filter() {
    reframed(101, |ip| fragments(ip, 64)[..1].to_vec()).run("analyze fight.pcap").complains("first IP fragment");
    for page in [include_str!("../../docs/capture.md"), include_str!("../../docs/troubleshooting.md")] {
        assert!(page.contains(FILTER));
    }
}

#[test]
fn datagrams_joined_by_offload_are_named() {
    let part = |number| [&[0x84, number, 0, 0][..], &[0; 1200]].concat();
    refused(&reframed(101, |_| vec![udp(&[part(5), part(6)].concat())])).complains("gro off");
}

#[test]
fn a_capture_that_a_shell_saved_as_text_is_named() {
    let pcapng = crate::forms::section(&pcap::frames(&duel()), 6, &[]);
    let pcapng = [&pcapng[..4], &[28, 0, 0, 0], b"M<+\x1a", &pcapng[12..]].concat();
    for capture in [pcap::of(&duel()), pcapng] {
        let text = String::from_utf8_lossy(&capture).replace('\n', "\r\n");
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        for saved in [text.into_bytes(), utf16, [b"tcpdump: listening on eth0\r\n", &capture[..]].concat()] {
            refused(&Sandbox::with_capture(&saved, "")).complains("saved as text");
        }
    }
    let listing = b"12:00:00.000001 IP 192.0.2.7.50000 > 192.0.2.1.19132: UDP, length 33\n";
    refused(&Sandbox::with_capture(listing, "")).complains("printed text");
}
