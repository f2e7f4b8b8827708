//! One connection under several pairs of addresses.

use crate::sandbox::{PLACE, Row, Sandbox, assert_same};
use crate::support::nethernet::NetherNet;
use crate::support::pcap::{self, Frame};
use crate::support::raknet::RakNet;
use crate::support::script::Script;

/// The last bytes of the client's and the server's addresses.
type Hosts = [u8; 2];
const OUTER: Hosts = [2, 1];
const INNER: [Hosts; 3] = [[50, 1], [2, 60], [50, 60]];

fn duels() -> [Vec<Frame>; 3] {
    let script = Script::duel(80, true);
    let nethernet =
        |game_client_starts_dtls| NetherNet { game_client_starts_dtls, ..NetherNet::default() }.carry(&script);
    [RakNet::default().carry(&script), nethernet(true), nethernet(false)].map(|datagrams| pcap::frames(&datagrams))
}

fn sandbox(frames: &[Frame]) -> Sandbox {
    Sandbox::with_capture(&pcap::write(frames), RakNet::default().key_log() + &NetherNet::key_log())
}

fn rows(frames: &[Frame]) -> Vec<Row> {
    sandbox(frames).rows("fight.pcap")
}

fn is_from_client(frame: &Frame) -> bool {
    frame.bytes[29] == OUTER[0]
}

fn between([client, server]: Hosts, frame: &Frame, delay: u64) -> Frame {
    let mut bytes = frame.bytes.clone();
    (bytes[29], bytes[33]) = if is_from_client(frame) { (client, server) } else { (server, client) };
    Frame { micros: frame.micros + delay, bytes }
}

/// Each frame on each pair of the path from the client to the server, unless the sniffer misses it there.
fn forwarded(frames: &[Frame], path: &[Hosts], delay: u64, misses: impl Fn(usize, Hosts) -> bool) -> Vec<Frame> {
    let mut all = Vec::new();
    for (index, frame) in frames.iter().enumerate() {
        let mut path = path.to_vec();
        if !is_from_client(frame) {
            path.reverse();
        }
        let seen = (0..).zip(path).filter(|(_, hosts)| !misses(index, *hosts));
        all.extend(seen.map(|(hop, hosts)| between(hosts, frame, hop * delay)));
    }
    all.sort_by_key(|frame| frame.micros);
    all
}

#[test]
fn a_forwarded_connection_counts_once_whichever_address_changes() {
    for frames in duels() {
        let expected = rows(&frames);
        for (inner, delay) in INNER.into_iter().zip([0, 30, 3000]) {
            assert_same(&rows(&forwarded(&frames, &[OUTER, inner], delay, |_, _| false)), &expected, &["frame"]);
        }
        assert_same(&rows(&forwarded(&frames, &[OUTER, INNER[0], INNER[2]], 30, |_, _| false)), &expected, PLACE);
    }
}

#[test]
fn one_copy_makes_up_for_what_the_other_lacks() {
    for frames in duels() {
        let misses = |index: usize, hosts| index > 60 && index % 7 == usize::from(hosts == OUTER);
        assert_same(&rows(&forwarded(&frames, &[OUTER, INNER[2]], 0, misses)), &rows(&frames), PLACE);
    }
    let [frames, ..] = duels();
    for lossy in [OUTER, INNER[2]] {
        let misses = |index: usize, hosts| hosts == lossy && index % 4 == 1;
        assert_same(&rows(&forwarded(&frames, &[OUTER, INNER[2]], 0, misses)), &rows(&frames), PLACE);
    }
}

#[test]
fn a_replay_from_another_address_is_another_session() {
    let [frames, ..] = duels();
    let mut both: Vec<Frame> =
        frames.iter().flat_map(|frame| [frame.clone(), between(INNER[0], frame, 1013)]).collect();
    both.sort_by_key(|frame| frame.micros);
    assert_eq!(rows(&both).len(), 2 * rows(&frames).len());
}

#[test]
fn a_session_follows_ice_to_another_pair_and_back() {
    let [_, frames, _] = duels();
    let expected = rows(&frames);
    for (hosts, stay) in INNER.into_iter().zip([20..usize::MAX, 400..500, 450..usize::MAX]) {
        let moved =
            |(index, frame): (usize, &Frame)| between(if stay.contains(&index) { hosts } else { OUTER }, frame, 0);
        assert_same(&rows(&frames.iter().enumerate().map(moved).collect::<Vec<_>>()), &expected, &[]);
    }
}
