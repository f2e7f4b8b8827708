//! Every ordinary way of saving a capture gives the same table.

use crate::sandbox::{PLACE, Row, Run, Sandbox, assert_same, fixture, runs};
use crate::support::pcap::{self, Frame};
use flate2::{Compression, write::GzEncoder};
use std::io::Write;
use std::sync::LazyLock;

static FRAMES: LazyLock<Vec<Frame>> = LazyLock::new(|| pcap::read(&fixture("odd-names.pcap")));
static CLEAN: LazyLock<Vec<Row>> = LazyLock::new(|| Sandbox::with(&["odd-names"]).rows("odd-names.pcap"));

fn sandbox(capture: &[u8]) -> Sandbox {
    Sandbox::with_capture(capture, fixture("odd-names.keys"))
}

#[track_caller]
fn assert_clean(capture: &[u8]) {
    assert_same(&sandbox(capture).rows("fight.pcap"), &CLEAN, PLACE);
}

/// The capture with each frame's IP packet put into new frames.
fn reframed(link_type: u32, wrap: impl Fn(&[u8]) -> Vec<Vec<u8>>) -> Vec<u8> {
    let records = FRAMES.iter().flat_map(|frame| {
        wrap(&frame.bytes[14..]).into_iter().flat_map(|bytes| Frame { bytes, micros: frame.micros }.record())
    });
    pcap::header(link_type).into_iter().chain(records).collect()
}

fn as_ipv6(ip: &[u8], next: u8, payload: &[u8]) -> Vec<u8> {
    [
        &[0x60, 0, 0, 0][..],
        &(payload.len() as u16).to_be_bytes(),
        &[next, 64],
        &[0xfd; 12],
        &ip[12..16],
        &[0xfd; 12],
        &ip[16..20],
        payload,
    ]
    .concat()
}

#[test]
fn link_headers_tags_padding_and_doubled_frames() {
    let vlans = [&[0; 12][..], &[0x88, 0xa8, 0, 5, 0x81, 0, 0, 6, 8, 0]].concat();
    let cooked = [&[0; 14][..], &[8, 0]].concat();
    let cooked2 = [&[8, 0][..], &[0; 18]].concat();
    for (link_type, header) in
        [(1, vlans), (113, cooked), (276, cooked2), (0, vec![2, 0, 0, 0]), (108, vec![0, 0, 0, 2]), (101, vec![])]
    {
        assert_clean(&reframed(link_type, |ip| vec![[&header, ip, &[0xee; 22]].concat(); 2]));
    }
}

#[test]
fn ipv6_and_the_zero_length_that_offload_leaves() {
    assert_clean(&reframed(101, |ip| vec![as_ipv6(ip, 17, &ip[20..])]));
    assert_clean(&reframed(101, |ip| vec![[&ip[..2], &[0, 0], &ip[4..]].concat()]));
}

#[test]
fn ip_fragments_in_reverse_order_the_mtu_probe_included() {
    for v6 in [false, true] {
        assert_clean(&reframed(101, |ip| {
            let pieces = ip[20..].chunks(512);
            let fragment = |(index, piece): (usize, &[u8])| {
                let (offset, more) = (index as u16 * 64, u16::from(index + 1 < pieces.len()));
                match v6 {
                    true => as_ipv6(
                        ip,
                        44,
                        &[&[17, 0][..], &(offset << 3 | more).to_be_bytes(), &[0, 0], &ip[4..6], piece].concat(),
                    ),
                    false => [
                        &ip[..2],
                        &(piece.len() as u16 + 20).to_be_bytes(),
                        &ip[4..6],
                        &(more << 13 | offset).to_be_bytes(),
                        &ip[8..20],
                        piece,
                    ]
                    .concat(),
                }
            };
            pieces.clone().enumerate().rev().map(fragment).collect()
        }));
    }
}

#[test]
fn unrelated_traffic_that_looks_a_little_like_raknet() {
    let rtp = |ip: &[u8]| [&ip[..20], &[0x13, 0x8c], &ip[22..28], &[0x80, 0x60], &vec![0x5a; ip.len() - 30]].concat();
    assert_clean(&reframed(101, |ip| vec![ip.to_vec(), rtp(ip), vec![0x45]]));
}

pub fn block(kind: u32, body: &[u8]) -> Vec<u8> {
    let length = (body.len().next_multiple_of(4) as u32 + 12).to_be_bytes();
    [&kind.to_be_bytes()[..], &length, body, &vec![0; body.len().next_multiple_of(4) - body.len()], &length].concat()
}

/// A big-endian section whose clock has this resolution and starts 1,000 seconds after the epoch.
pub fn section(frames: &[Frame], resolution: u8, before_packets: &[u8]) -> Vec<u8> {
    let per_second = if resolution < 0x80 { 10_u128.pow(resolution.into()) } else { 1 << (resolution & 0x7f) };
    let mut file = block(0x0a0d_0d0a, &[&[0x1a, 0x2b, 0x3c, 0x4d, 0, 1, 0, 0][..], &[0xff; 8]].concat());
    file.extend(block(1, &[0, 147, 0, 0, 0, 0, 0, 0]));
    file.extend(block(
        1,
        &[&[0, 1, 0, 0, 0, 0, 0, 0, 0, 9, 0, 1, resolution, 0, 0, 0, 0, 14, 0, 8][..], &1000_u64.to_be_bytes()]
            .concat(),
    ));
    file.extend(before_packets);
    for frame in frames {
        let units = (u128::from(frame.micros - 1_000_000_000) * per_second).div_ceil(1_000_000) as u64;
        let length = (frame.bytes.len() as u32).to_be_bytes();
        file.extend(block(6, &[&[0, 0, 0, 1][..], &units.to_be_bytes(), &length, &length, &frame.bytes].concat()));
    }
    file
}

#[test]
fn pcapng_sections_with_their_own_clocks() {
    let (first, second) = FRAMES.split_at(FRAMES.len() / 2);
    assert_clean(&[section(first, 9, &[]), section(second, 0x80 | 32, &[])].concat());
}

#[test]
fn frame_numbers_count_custom_blocks_as_wireshark_does() {
    let rows = sandbox(&section(&FRAMES, 6, &block(0xbad, &[0; 8]))).rows("fight.pcap");
    assert_eq!(rows[0].value("frame"), CLEAN[0].value("frame").map(|frame| frame + 1.0));
}

#[test]
fn gzip_zstd_and_standard_input() {
    let plain = pcap::write(&*FRAMES);
    let gzip = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).and_then(|()| encoder.finish()).unwrap()
    };
    for packed in [[gzip(&plain[..10]), gzip(&plain[10..])].concat(), zstd::encode_all(&plain[..], 1).unwrap(), plain] {
        let sandbox = sandbox(&packed);
        sandbox.write("fight.pcap.gz", &packed);
        assert_same(&sandbox.rows("fight.pcap.gz"), &CLEAN, PLACE);
        let input = std::fs::File::open(sandbox.path("fight.pcap")).unwrap();
        Run::of(sandbox.command("analyze - --keys fight.keys -o piped.csv").stdin(input)).exits(0);
        assert_same(&sandbox.csv("piped.csv"), &CLEAN, &["capture"]);
    }
}

#[test]
fn rotated_files_join_up_in_any_order_and_count_once() {
    let sandbox = Sandbox::new();
    let split = CLEAN[7].value("frame").unwrap() as usize - 1;
    sandbox.write("in/ring.keys", fixture("odd-names.keys")).write("in/notes.txt", "not a capture");
    for (name, frames) in
        [("ring.pcap9", &FRAMES[..100]), ("ring.pcap10", &FRAMES[100..split]), ("ring.pcap0", &FRAMES[split..])]
    {
        sandbox.write(&format!("in/{name}"), pcap::write(frames));
    }
    for paths in ["in", "in/ring.pcap0 in/ring.pcap9 in/ring.pcap10", "in ./in/ring.pcap0"] {
        let rows = sandbox.rows(paths);
        assert_same(&rows, &CLEAN, PLACE);
        assert_eq!([&rows[7]["capture"], &rows[7]["frame"]], ["in/ring.pcap0", "1"]);
    }
}

#[test]
fn interleaved_rotations_and_a_copied_part_join_up_whatever_their_names() {
    let sandbox = Sandbox::with(&["odd-names", "duel-snap"]);
    let mut other = pcap::read(&fixture("duel-snap.pcap"));
    let split = CLEAN[7].value("frame").unwrap() as usize - 1;
    // The other recording's second file starts just as this one's first ends.
    let (from, to) = (other[500].micros, FRAMES[split - 1].micros);
    other.iter_mut().for_each(|frame| frame.micros = frame.micros + to - from);
    for (name, frames) in [
        ("ring-1", &FRAMES[..split]),
        ("lobby-2", &FRAMES[split..]),
        ("spare", &FRAMES[split..]),
        ("lobby-1", &other[..500]),
        ("ring-2", &other[500..]),
    ] {
        sandbox.write(&format!("in/{name}.pcap"), pcap::write(frames));
    }
    let (own, others): (Vec<Row>, Vec<Row>) = sandbox
        .rows("in --keys odd-names.keys --keys duel-snap.keys")
        .into_iter()
        .partition(|row| ["in/ring-1.pcap", "in/lobby-2.pcap"].contains(&&row["capture"]));
    assert_same(&own, &CLEAN, &[PLACE, &["session", "fight"]].concat());
    assert_eq!(others.len(), sandbox.rows("duel-snap.pcap").len());
}

/// The capture as if it had been made so much later.
fn delayed(micros: u64) -> Vec<u8> {
    pcap::write(
        &FRAMES.iter().map(|frame| Frame { micros: frame.micros + micros, ..frame.clone() }).collect::<Vec<_>>(),
    )
}

#[test]
fn a_copy_counts_once_in_any_form_and_the_same_bytes_at_another_time_count_again() {
    let sandbox = sandbox(&delayed(0));
    sandbox.write("same.pcap", delayed(0)).write("same.pcapng", section(&FRAMES, 6, &[]));
    assert_same(&sandbox.rows("fight.pcap same.pcap same.pcapng"), &CLEAN, PLACE);
    let rows = sandbox.write("later.pcap", delayed(1000)).rows("fight.pcap later.pcap");
    assert_eq!(runs(&rows, "session"), ["1", "2"]);
}

#[cfg(target_os = "linux")]
#[test]
fn file_names_that_are_not_utf_8_stay_apart() {
    let sandbox = sandbox(&delayed(0));
    sandbox.write("later.pcap", delayed(1000));
    sandbox
        .shell(r"mkdir in && mv fight.pcap in/$(printf '\376').pcap && mv later.pcap in/$(printf '\377').pcap")
        .exits(0);
    assert_eq!(runs(&sandbox.rows("in --keys fight.keys"), "capture"), [r"in/\xFE.pcap", r"in/\xFF.pcap"]);
    sandbox.run("gate in --keys fight.keys --baseline base.toml --update").exits(0);
}

#[test]
fn text_files_as_windows_saves_them() {
    let utf16 = |text: &str| {
        [0xfeff]
            .into_iter()
            .chain(text.replace('\n', "\r\n").encode_utf16())
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>()
    };
    let sandbox = sandbox(&pcap::write(&*FRAMES));
    sandbox
        .write("wide.keys", utf16(&format!("# keys\n{}", sandbox.read("fight.keys").to_uppercase())))
        .write("wide.toml", utf16("padding = 0.1\n"));
    assert_same(&sandbox.rows("fight.pcap --keys wide.keys --profile wide.toml"), &CLEAN, PLACE);
}

#[test]
fn an_unsupported_link_type_is_named() {
    sandbox(&reframed(147, |ip| vec![ip.to_vec()])).run("analyze fight.pcap").exits(2).complains("link type");
}
