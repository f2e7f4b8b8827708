//! Literal bytes, as bedrock-protocol's encoder writes them, so that no mistake is shared with an encoder of ours.

use super::*;
use crate::bedrock::{Protocol, VERSIONS};
use crate::model::limits::NBT_DEPTH;
use glam::{I64Vec2, I64Vec3, Vec3};

fn read<T>(
    decode: fn(PacketKind, &mut Reader<'_>, &Layout) -> Result<Option<T>, Unreadable>,
    protocol: u32,
    hex: &str,
) -> Result<Option<T>, Unreadable> {
    let bytes = hex::decode(hex.replace(' ', "")).unwrap();
    let mut body = Reader::new(&bytes);
    let kind = PacketKind::of(PacketHeader::read(&mut body).unwrap().id).unwrap();
    decode(kind, &mut body, Protocol::new(protocol).unwrap().layout)
}

fn attack_bytes(protocol: u32) -> String {
    let head = match protocol {
        ..=975 => "1e 00 03 00 07 01 04 d804 0100 00 01 12 00",
        1001 => "1e 00 00 01 03 01 00 07 02 04 2c01 0100 00 01 00 12 00",
        2168 | 2169 => "1e 00 00 01 03 01 00 07 02 04 2c01 0100 00 01 12 00",
        2192 | 2193 => "1e 00 00 03 00 07 02 04 2c01 0100 00 01 12 00",
        _ => "1e 00 00 03 00 07 02 04 00 2c01 0100 00 01 12 00",
    };
    format!("{head} 0a 00000000000000000000 0000803f 00000040 00008040 0000003f 0000803f 00000040")
}

#[test]
fn an_attack_decodes_in_every_protocol() {
    let attack = ClientPacket::Attack {
        target: RuntimeId(7),
        eye: Vec3::new(1.0, 2.0, 4.0),
        click: Vec3::new(0.5, 1.0, 2.0),
        item: 300,
    };
    for &(protocol, ..) in VERSIONS {
        assert_eq!(read(read_client, protocol, &attack_bytes(protocol)), Ok(Some(attack)), "{protocol}");
    }
}

#[test]
fn an_attack_in_another_layout_is_malformed_and_never_misread() {
    for &(written, ..) in VERSIONS {
        for &(protocol, ..) in VERSIONS.iter().filter(|row| attack_bytes(row.0) != attack_bytes(written)) {
            let result = read(read_client, protocol, &attack_bytes(written));
            assert!(matches!(result, Err(Unreadable::Malformed { .. })), "{written} read as {protocol}: {result:?}");
        }
    }
}

#[test]
fn flag_8_of_an_absolute_move_forces_completion_from_975() {
    for &(protocol, ..) in VERSIONS {
        let packet = read(read_server, protocol, "12 07 08 0000803f 00000040 00008040 000000");
        let Ok(Some(ServerPacket::Move(movement))) = packet else { panic!("{protocol}: {packet:?}") };
        assert_eq!((movement.force_completion, movement.teleport), (protocol >= 975, false), "{protocol}");
    }
}

#[test]
fn a_delta_decodes_in_every_protocol() {
    for &(protocol, ..) in VERSIONS {
        let (hex, ticks) = match protocol {
            ..=1001 => ("6f 07 d100 0000803f 40", 0),
            2168 | 2169 => ("6f 07 01 0000803f 00 00 00 01 40 00 01 01 00 00", 0),
            _ => ("6f 07 01 0000803f 00 00 00 01 40 00 01 01 00 00 05", 5),
        };
        let lanes = [Some(1.0), None, None];
        let movement = Movement {
            actor: RuntimeId(7),
            lanes,
            teleport: true,
            force_completion: false,
            ticks,
            form: MoveForm::Delta,
        };
        assert_eq!(read(read_server, protocol, hex), Ok(Some(ServerPacket::Move(movement))), "{protocol}");
    }
}

#[test]
fn rotation_mode_moves_nothing_and_a_position_must_be_a_number() {
    let packet = |x: &str, mode: &str| format!("13 07 {x} {} {mode} 01 00 00", "00".repeat(20));
    assert_eq!(read(read_server, 685, &packet("0000803f", "03")), Ok(None));
    assert_eq!(
        read(read_server, 685, &packet("0000c07f", "00")),
        Err(Unreadable::Malformed { field: "position", from_end: 28 })
    );
    assert_eq!(read(read_server, 685, &packet("0000c07f", "03")), Ok(None));
}

#[test]
fn a_misfit_names_its_field_and_where_that_starts() {
    for (hex, field, from_end) in [
        ("29 02", "rider", 0),
        ("6f 07 01 0000803f 00 00 00 01 40 00 01 02 00 00 05", "force move", 4),
        ("27 07 01 36 03 03 0000", "height", 2),
        ("27 07 01 36 09 09 00", "metadata type", 3),
        ("27 07 01 76 05 05 0a00 0d00", "NBT tag", 2),
        ("27 07 01 76 05 05 0900 0d 02 00", "NBT tag", 3),
        ("27 07 01 76 05 05 0900 00 feffffff0f", "NBT value", 0),
    ] {
        assert_eq!(read(read_server, 2225, hex), Err(Unreadable::Malformed { field, from_end }), "{hex}");
    }
    let trailing = attack_bytes(2225) + "0000";
    assert_eq!(read(read_client, 2225, &trailing), Err(Unreadable::Malformed { field: "end", from_end: 2 }));
}

#[test]
fn metadata_is_read_past_nested_nbt() {
    let hex = "27 07 02 76 05 0a00 09 0142 0a 02 05 044d696e58 00000000 00 00 36 03 0000c03f";
    let metadata = Metadata { height: Some(1.5), hit_boxes: Some(HitBoxes::Custom), ..Metadata::default() };
    assert_eq!(read(read_server, 685, hex), Ok(Some(ServerPacket::Data(RuntimeId(7), metadata))));
}

#[test]
fn deep_nbt_names_its_limit() {
    let hex = format!("27 07 01 76 05 {}", "0a00".repeat(100_000));
    assert_eq!(read(read_server, 685, &hex), Err(Unreadable::Limit(NBT_DEPTH)));
}

#[test]
fn terrain_is_read_in_both_forms() {
    let terrain = |protocol, hex| match read(read_server, protocol, hex) {
        Ok(Some(ServerPacket::Terrain(terrain))) => terrain,
        other => panic!("{other:?}"),
    };
    let column = Terrain::Column { at: I64Vec2::new(1, -2), on_request: true };
    assert_eq!(terrain(685, "3a 02 03 00 ffffffff0f 00 00"), column);
    assert_eq!(terrain(2225, "3a 02 03 00 00 01 08 00 00 00 00"), column);
    let sub_chunks = Terrain::SubChunks(vec![I64Vec3::new(1, 3, 0)]);
    assert_eq!(terrain(685, "ae01 00 00 02 08 00 02000000 000000 02 00 00  00ff00 01 01aa 00"), sub_chunks);
    let newer = "ae01 00 00 01000000 04000000 00000000 02 000000 02 00 0000 0000 00  00ff00 06 00 0000 0000 00";
    assert_eq!(terrain(2225, newer), sub_chunks);
}
