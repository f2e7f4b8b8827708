//! Packets that Mojang's dedicated server 1.26.51 wrote. They are not ours to keep, so the test needs their path.

use crate::bedrock::Protocol;
use crate::bedrock::packets::{ClientPacket, PacketHeader, PacketKind, ServerPacket, read_client, read_server};
use crate::model::{Reader, RuntimeId};

#[test]
#[ignore = "needs $HITAUDIT_VECTORS, the path of bds-2193.tsv"]
fn every_audited_packet_from_the_dedicated_server_decodes_to_sensible_values() {
    let table = std::fs::read_to_string(std::env::var("HITAUDIT_VECTORS").unwrap()).unwrap();
    let (layout, mut server, mut client) = (Protocol::new(2193).unwrap().layout, Vec::new(), Vec::new());
    for cells in table.lines().skip(1).map(|line| line.split('\t').collect::<Vec<_>>()) {
        let bytes = hex::decode(cells[5]).unwrap();
        let mut body = Reader::new(&bytes);
        let Some(kind) = PacketKind::of(PacketHeader::read(&mut body).unwrap().id) else { continue };
        assert_eq!(kind.into_str(), cells[4]);
        if matches!(kind, PacketKind::InventoryTransaction | PacketKind::PlayerAuthInput) {
            client.extend(read_client(kind, &mut body, layout).unwrap());
        } else {
            server.extend(read_server(kind, &mut body, layout).unwrap());
        }
    }
    let mut heights = Vec::new();
    for packet in &server {
        match packet {
            ServerPacket::Spawn(zombie) => {
                assert_eq!((zombie.name.as_str(), zombie.feet.to_array()), ("minecraft:zombie", [0.5, -60.0, 2.5]));
                let shape = zombie.metadata;
                assert_eq!(
                    (shape.width, shape.height, shape.scale, shape.hit_boxes),
                    (Some(0.6), Some(1.9), Some(1.0), Some(super::HitBoxes::None))
                );
            }
            ServerPacket::Move(step) => {
                let near = |(lane, spawn): (&Option<f32>, f32)| lane.is_none_or(|value| (value - spawn).abs() < 2.0);
                assert!(
                    step.actor == RuntimeId(2) && !step.teleport && step.lanes.iter().zip([0.5, -60.0, 2.5]).all(near),
                    "{step:?}"
                );
            }
            ServerPacket::Data(_, metadata) => heights.extend(metadata.height),
            other => panic!("unexpected {other:?}"),
        }
    }
    assert_eq!((server.len(), heights), (21, vec![1.49, 1.8]));
    let [
        ClientPacket::Attack { target: RuntimeId(8), eye, click, .. },
        ClientPacket::Input(super::ClientInput { tick: 82, aim: Some(aim), .. }),
    ] = client[..]
    else {
        panic!("unexpected {client:?}");
    };
    assert!(
        eye.distance([0.5, -58.38, 0.5].into()) < 1e-3 && click.length() == 0.0 && (aim.pitch, aim.yaw) == (0.0, -90.0)
    );
}
