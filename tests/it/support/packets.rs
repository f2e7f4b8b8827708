//! Game packets in the layouts of protocol 2225.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE_NO_PAD};
use serde_json::json;

pub type Packet = Vec<u8>;
pub type Point = [f32; 3];

/// Stands for what a login holds that must reach no output.
pub const ACCOUNT_ID: &str = "2535412345678901";

pub fn varint(mut value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    while value >= 0x80 {
        bytes.push(value as u8 | 0x80);
        value >>= 7;
    }
    bytes.push(value as u8);
    bytes
}

pub fn prefixed(bytes: &[u8]) -> Vec<u8> {
    [&varint(bytes.len() as u64), bytes].concat()
}

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

pub fn packet(id: u64, fields: &[&[u8]]) -> Packet {
    [varint(id), fields.concat()].concat()
}

/// A unique id that differs from the runtime id, as a zigzag varint.
fn unique(id: u64) -> Vec<u8> {
    varint((id + 1000) * 2)
}

fn jwt(claims: &serde_json::Value) -> String {
    format!("e30.{}.c2lnbmF0dXJl", URL_SAFE_NO_PAD.encode(claims.to_string()))
}

pub fn request_settings(protocol: u32) -> Packet {
    packet(193, &[&protocol.to_be_bytes()])
}

pub fn network_settings(algorithm: u16) -> Packet {
    packet(143, &[&[1, 0], &algorithm.to_le_bytes(), &[0; 6]])
}

pub fn login(protocol: u32, name: &str) -> Packet {
    let identity =
        json!({ "AuthenticationType": 2, "Token": jwt(&json!({ "xname": name, "xid": ACCOUNT_ID })) }).to_string();
    let request = [&(identity.len() as u32).to_le_bytes(), identity.as_bytes(), &[0; 4]].concat();
    packet(1, &[&protocol.to_be_bytes(), &prefixed(&request)])
}

pub fn handshake(salt: &[u8]) -> Packet {
    packet(3, &[&prefixed(jwt(&json!({ "salt": STANDARD.encode(salt) })).as_bytes())])
}

#[derive(Clone, Copy)]
pub enum Meta {
    Scale(f32),
    Width(f32),
    Height(f32),
    Flags(u64),
    MoreFlags(u64),
    PlayerFlags(u8),
    /// A hit box of this width and height, in no list.
    BareBox(f32, f32),
    ListedBox(f32, f32),
}

/// The members of an NBT compound, and its end.
fn hit_box(width: f32, height: f32) -> Vec<u8> {
    let members = [("MinX", 0.0), ("MinY", 0.0), ("MinZ", 0.0), ("MaxX", width), ("MaxY", height), ("MaxZ", width)];
    let member = |(name, value): (&str, f32)| [vec![5], prefixed(name.as_bytes()), floats(&[value])].concat();
    members.into_iter().flat_map(member).chain([0]).collect()
}

fn metadata(entries: &[Meta]) -> Vec<u8> {
    let encoded = entries.iter().flat_map(|entry| match *entry {
        Meta::Scale(value) => [&[38, 3, 3], &floats(&[value])[..]].concat(),
        Meta::Width(value) => [&[53, 3, 3], &floats(&[value])[..]].concat(),
        Meta::Height(value) => [&[54, 3, 3], &floats(&[value])[..]].concat(),
        Meta::Flags(bits) => [vec![0, 7, 7], varint(bits * 2)].concat(),
        Meta::MoreFlags(bits) => [vec![92, 7, 7], varint(bits * 2)].concat(),
        Meta::PlayerFlags(bits) => vec![26, 0, 0, bits],
        Meta::BareBox(width, height) => [vec![118, 5, 5, 10, 0], hit_box(width, height)].concat(),
        Meta::ListedBox(width, height) => {
            [&[118, 5, 5, 10, 0, 9][..], &prefixed(b"Hitboxes"), &[10, 2], &hit_box(width, height), &[0]].concat()
        }
    });
    [entries.len() as u8].into_iter().chain(encoded).collect()
}

const AIR: [u8; 8] = [0; 8];

pub fn add_player(id: u64, name: &str, feet: Point, meta: &[Meta]) -> Packet {
    let who = [&[0; 16][..], &prefixed(name.as_bytes()), &varint(id), &[0]].concat();
    packet(
        12,
        &[&who, &floats(&feet), &[0; 24], &AIR, &[0], &metadata(meta), &[0, 0], &(id + 1000).to_le_bytes(), &[0; 5]],
    )
}

pub fn add_mob(id: u64, feet: Point, meta: &[Meta]) -> Packet {
    add_actor(id, "minecraft:zombie", feet, meta)
}

pub fn add_actor(id: u64, kind: &str, feet: Point, meta: &[Meta]) -> Packet {
    packet(
        13,
        &[&unique(id), &varint(id), &prefixed(kind.as_bytes()), &floats(&feet), &[0; 29], &metadata(meta), &[0; 4]],
    )
}

pub fn remove(id: u64) -> Packet {
    packet(14, &[&unique(id)])
}

pub fn move_player(id: u64, [x, y, z]: Point, teleport: bool) -> Packet {
    packet(19, &[&varint(id), &floats(&[x, y + 1.62001, z]), &[0; 12], &[u8::from(teleport) * 2, 1, 0, 0, 0]])
}

pub fn delta(id: u64, lanes: [Option<f32>; 3], forced: bool, ticks: u8) -> Packet {
    let lanes: Vec<u8> =
        lanes.iter().flat_map(|lane| lane.map_or(vec![0], |value| [vec![1], floats(&[value])].concat())).collect();
    packet(111, &[&varint(id), &lanes, &[0, 0, 0, 1, 0, 0, forced.into(), ticks]])
}

pub fn set_data(id: u64, meta: &[Meta]) -> Packet {
    packet(39, &[&varint(id), &metadata(meta), &[0; 3]])
}

pub fn link(vehicle: u64, rider: u64, mounts: bool) -> Packet {
    packet(41, &[&unique(vehicle), &unique(rider), &[mounts.into()], &[0; 6]])
}

pub fn death(id: u64) -> Packet {
    packet(27, &[&varint(id), &[3, 0, 0]])
}

pub fn change_dimension() -> Packet {
    packet(61, &[&[2], &[0; 14]])
}

/// A chunk whose blocks do not compress.
pub fn chunk(size: usize) -> Packet {
    let noise =
        std::iter::successors(Some(size as u32 | 1), |n| Some(n.wrapping_mul(1_664_525).wrapping_add(1_013_904_223)));
    packet(
        58,
        &[&[100, 100, 0, 4, 0, 0, 0], &prefixed(&noise.map(|n| (n >> 24) as u8).take(size).collect::<Vec<_>>()), &[0]],
    )
}

pub fn probe(stamp: u64) -> Packet {
    packet(115, &[&stamp.to_le_bytes(), &[1]])
}

pub fn echo(stamp: u64) -> Packet {
    packet(115, &[&stamp.wrapping_mul(1_000_000).to_le_bytes(), &[0]])
}

/// The view is along +z. `touch_aim` is the pitch and yaw of a finger on a screen without a crosshair.
pub fn input(tick: u64, missed_swing: bool, touch_aim: Option<[f32; 2]>) -> Packet {
    let flags: &[u8] = if missed_swing { &[1, 78] } else { &[0] };
    let modes = if touch_aim.is_some() { [2, 0, 0] } else { [1, 0, 2] };
    packet(144, &[&[0; 32], flags, &modes, &floats(&touch_aim.unwrap_or_default()), &varint(tick), &[0; 12]])
}

/// The input of a player who moves, and aims with a mouse.
#[derive(Clone, Copy, Debug)]
pub struct Input {
    pub tick: u64,
    /// Pitch and yaw.
    pub view: [f32; 2],
    pub position: Point,
    pub is_sneaking: bool,
    pub missed_swing: bool,
}

impl Input {
    pub fn packet(&self) -> Packet {
        let raised = [(self.is_sneaking, 8), (self.missed_swing, 39)].into_iter().filter(|flag| flag.0);
        let flags: Vec<u8> = raised.map(|(_, number)| number * 2).collect();
        let (view, position) = (floats(&self.view), floats(&self.position));
        packet(144, &[&view, &position, &[0; 12], &prefixed(&flags), &[1, 0, 2], &view, &varint(self.tick), &[0; 12]])
    }
}

pub fn attack(target: u64, eye: Point, click: Point) -> Packet {
    attack_with(0, target, eye, click)
}

/// The same packet from the first split-screen guest.
pub fn from_guest(packet: &[u8]) -> Packet {
    let (id, body) = match packet {
        [low @ 0x80..=0xff, high, body @ ..] => (u64::from(low & 0x7f) | u64::from(*high) << 7, body),
        _ => (packet[0].into(), &packet[1..]),
    };
    self::packet(id | 1 << 10, &[body])
}

/// Modes are numbered as on the wire: 0 survival, 1 creative, 5 the world's.
pub fn start_game(id: u64, mode: u8, world_mode: u8) -> Packet {
    packet(11, &[&unique(id), &varint(id), &[mode * 2], &[0; 30], &prefixed(b"plains"), &[0, 2, world_mode * 2, 0]])
}

pub fn set_mode(mode: u8) -> Packet {
    packet(62, &[&[mode * 2]])
}

pub fn set_mode_of(id: u64, mode: u8) -> Packet {
    packet(151, &[&[mode * 2], &unique(id), &[0]])
}

pub fn item_registry(items: &[(&str, i16)]) -> Packet {
    let entry =
        |&(name, id): &(&str, i16)| [&prefixed(name.as_bytes())[..], &id.to_le_bytes(), &[0, 4, 10, 0, 0]].concat();
    packet(162, &[&varint(items.len() as u64), &items.iter().flat_map(entry).collect::<Vec<_>>()])
}

pub fn attack_with(item: i16, target: u64, eye: Point, click: Point) -> Packet {
    packet(
        30,
        &[&[0, 0, 3, 0], &varint(target), &[2, 0, 0], &item.to_le_bytes(), &AIR[2..], &floats(&eye), &floats(&click)],
    )
}
