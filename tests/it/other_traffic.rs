//! Other traffic is no session, and a game session that cannot be read is no other traffic.

use crate::sandbox::{Run, Sandbox, assert_same};
use crate::support::Datagram;
use crate::support::nethernet::NetherNet;
use crate::support::raknet::{RakNet, frame};
use crate::support::script::Script;

const OTHER_PORT: u16 = 40_000;

fn beside_a_duel(other: &[Datagram]) -> Sandbox {
    let mut datagrams: Vec<Datagram> =
        other.iter().map(|other| Datagram { port: OTHER_PORT, ..other.clone() }).collect();
    datagrams.extend(RakNet::default().carry(&Script::duel(60, true)));
    datagrams.sort_by_key(|datagram| datagram.micros);
    Sandbox::with_datagrams(&datagrams)
}

fn gate(other: &[Datagram]) -> Run {
    beside_a_duel(other).run("gate fight.pcap --max-fouls 1000")
}

/// A STUN check, and the DTLS that follows it.
fn webrtc() -> (Datagram, Vec<Datagram>) {
    let mut dtls = NetherNet::default().carry(&Script::duel(60, true));
    (dtls.remove(0), dtls)
}

#[test]
fn rtp_that_parses_as_frames_and_a_running_vpn_change_nothing() {
    let rtp = (1000..1030_u16).map(|sequence| {
        let rest = frame(0, 0, 0, Some((u32::MAX, 0, 0)), &[0xfe]);
        let payload = [&[0x80, 111][..], &sequence.to_be_bytes(), &rest].concat();
        Datagram { micros: sequence.into(), from_client: true, port: OTHER_PORT, payload }
    });
    let vpn = webrtc().1.into_iter().skip(6).collect();
    for other in [rtp.collect::<Vec<_>>(), vpn] {
        assert_same(&beside_a_duel(&other).rows("fight.pcap"), &beside_a_duel(&[]).rows("fight.pcap"), &["frame"]);
        gate(&other).exits(0);
    }
}

#[test]
fn keyless_dtls_is_unread_only_if_it_is_webrtc_or_all_there_is() {
    let (stun, dtls) = webrtc();
    assert_eq!(gate(&dtls).exits(0).stderr, "");
    Sandbox::with_datagrams(&dtls).run("analyze fight.pcap").exits(2).complains("CLIENT_RANDOM");
    let later = Datagram { micros: 2_000_000, ..stun.clone() };
    for (check, dtls, named) in [
        (&stun, &dtls[..], "CLIENT_RANDOM"),
        (&later, &dtls[..], "CLIENT_RANDOM"),
        (&later, &dtls[20..], "the handshake is not in the capture"),
    ] {
        let other = [std::slice::from_ref(check), dtls].concat();
        beside_a_duel(&other).analyze("fight.pcap").1.complains(named);
        assert_ne!(gate(&other).code, Some(0));
    }
}

#[test]
fn use_srtp_shows_webrtc_where_stun_was_filtered_out() {
    let mut frames = crate::support::pcap::read(&crate::sandbox::fixture("nethernet-chacha.pcap"));
    frames.retain(|frame| !frame.bytes.windows(4).any(|bytes| bytes == [0x21, 0x12, 0xa4, 0x42]));
    let sandbox = beside_a_duel(&[]);
    sandbox.write("webrtc.pcap", crate::support::pcap::write(&frames));
    sandbox.analyze("fight.pcap webrtc.pcap").1.complains("CLIENT_RANDOM");
}

#[test]
fn raknet_without_its_start_is_unread_even_in_one_direction() {
    let mut late = RakNet { key: None, ..RakNet::default() }.carry(&Script::duel(60, true)).split_off(100);
    beside_a_duel(&late).analyze("fight.pcap").1.complains("--protocol N");
    late.retain(|datagram| datagram.from_client);
    beside_a_duel(&late).analyze("fight.pcap").1.complains("only one direction");
}
