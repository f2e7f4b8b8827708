//! What the two ends say to each other, and its bytes.

use crate::support::packets::{self, Meta, Packet};
use crate::support::script::TARGET;
use glam::Vec3;

/// What a player's position on the wire is above their feet.
pub const WIRE_HEIGHT: Vec3 = Vec3::new(0.0, 1.62001, 0.0);
pub const WIDTH: f32 = 0.6;
pub const STANDING_HEIGHT: f32 = 1.8;
const PROTOCOL: u32 = 2225;

#[derive(Clone, Copy, Debug)]
pub enum Message {
    /// RakNet's own, and no game packet.
    ConnectionRequest,
    RequestSettings,
    NetworkSettings,
    Login,
    /// In survival mode.
    StartGame,
    Spawn {
        feet: Vec3,
    },
    Move {
        feet: Vec3,
        is_teleport: bool,
    },
    /// Only the coordinates that differ from `before` are sent.
    Delta {
        feet: Vec3,
        before: Vec3,
    },
    Height(f32),
    Probe(u64),
    Echo(u64),
    Input(packets::Input),
    Attack {
        position: Vec3,
        click: Vec3,
    },
}

/// The body of the RakNet frame that carries a batch.
pub fn encode(batch: &[Message]) -> Vec<u8> {
    let head: &[u8] = match batch {
        [Message::ConnectionRequest] => return [&[9][..], &[0; 17]].concat(),
        [Message::RequestSettings | Message::NetworkSettings] => &[0xfe],
        _ => &[0xfe, 0xff],
    };
    let packets = batch.iter().flat_map(|message| packets::prefixed(&message.packet()));
    head.iter().copied().chain(packets).collect()
}

impl Message {
    fn packet(&self) -> Packet {
        let size = |height| [Meta::Width(WIDTH), Meta::Height(height)];
        match *self {
            Message::ConnectionRequest => unreachable!("it travels alone"),
            Message::RequestSettings => packets::request_settings(PROTOCOL),
            Message::NetworkSettings => packets::network_settings(0),
            Message::Login => packets::login(PROTOCOL, "Attacker"),
            Message::StartGame => packets::start_game(TARGET + 1, 0, 0),
            Message::Spawn { feet } => packets::add_player(TARGET, "Target", feet.into(), &size(STANDING_HEIGHT)),
            Message::Move { feet, is_teleport } => packets::move_player(TARGET, feet.into(), is_teleport),
            Message::Delta { feet, before } => {
                let lane = |axis: usize| (feet[axis] != before[axis]).then_some((feet + WIRE_HEIGHT)[axis]);
                packets::delta(TARGET, [0, 1, 2].map(lane), false, 0)
            }
            Message::Height(height) => packets::set_data(TARGET, &size(height)),
            Message::Probe(stamp) => packets::probe(stamp),
            Message::Echo(stamp) => packets::echo(stamp),
            Message::Input(input) => input.packet(),
            Message::Attack { position, click } => packets::attack(TARGET, position.into(), click.into()),
        }
    }
}
