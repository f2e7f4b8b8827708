//! Hits from too far, and every honest way for a hit to look so.

use crate::sandbox::{Row, Sandbox, runs};
use crate::support::packets::{self, Input, Meta, Packet};
use crate::support::script::{Script, TARGET, at};

const OWN: u64 = 1;
const SWORD: i16 = 300;
const SPEAR: i16 = -20;

/// The attacker stands `blocks` from the box of a target that stands still, and hits it from tick 42 to tick 99.
fn duel(blocks: f32, item: i16, opening: Vec<Packet>) -> Script {
    let (eye, click) = ([100.0, 65.62, 199.6 - blocks], [100.0, 65.62, 199.6]);
    let mut script = Script::login(2225, 0, "Alex");
    script.server(900, opening).server(at(0), [packets::add_player(TARGET, "Rival", [100.0, 64.0, 200.0], &[])]);
    for tick in 0..100 {
        let input = Input { tick, view: [0.0; 2], position: eye, is_sneaking: false, missed_swing: false };
        script.server(at(tick) + 1, [packets::probe(tick + 1)]).client(at(tick) + 10, [packets::echo(tick + 1)]);
        script.client(at(tick) + 20, [input.packet()]);
        if tick >= 42 && tick % 3 == 0 {
            script.client(at(tick) + 30, [packets::attack_with(item, TARGET, eye, click)]);
        }
    }
    script
}

fn joins(mode: u8, world_mode: u8) -> Vec<Packet> {
    let items = [("minecraft:iron_sword", SWORD), ("minecraft:iron_spear", SPEAR)];
    vec![packets::start_game(OWN, mode, world_mode), packets::item_registry(&items)]
}

fn rows(script: &Script) -> Vec<Row> {
    Sandbox::with_script(script).rows("fight.pcap")
}

#[test]
fn a_hit_is_held_against_the_reach_of_its_mode_and_item() {
    for (blocks, item, opening, verdict) in [
        (3.0, SWORD, joins(0, 1), "explained"),
        (3.05, SWORD, joins(0, 1), "unexplained"),
        (4.0, SWORD, vec![packets::start_game(OWN, 0, 0)], "unexplained"),
        (4.0, 0, joins(2, 0), "unexplained"),
        (4.0, 0, joins(5, 0), "unexplained"),
        (7.0, 0, joins(1, 0), "explained"),
        (7.0, 0, joins(5, 1), "explained"),
        (7.1, 0, joins(1, 0), "unexplained"),
        (3.0, SPEAR, vec![], "explained"),
        (4.0, 0, vec![], "inconclusive"),
        (4.0, SPEAR, joins(0, 0), "inconclusive"),
        (4.0, SWORD + 1, joins(0, 0), "inconclusive"),
    ] {
        let rows = rows(&duel(blocks, item, opening));
        let proof = if verdict == "unexplained" { "long-reach" } else { "" };
        assert_eq!([runs(&rows, "verdict"), runs(&rows, "proof")], [[verdict], [proof]], "{blocks} with {item}");
        rows[0].assert_near("reach", blocks.into());
    }
}

#[test]
fn nothing_is_proven_or_cleared_while_the_camera_or_the_limit_is_in_doubt() {
    for (case, packet) in [
        packets::link(50, OWN, true),
        packets::set_data(OWN, &[Meta::Flags(4)]),
        packets::set_data(OWN, &[Meta::Scale(2.0)]),
        packets::set_mode(6),
        packets::packet(62, &[]),
    ]
    .into_iter()
    .enumerate()
    {
        let rows = rows(duel(4.0, 0, joins(0, 0)).server(at(5), [packet]));
        let found = ["status", "proof", "verdict"].map(|column| runs(&rows, column));
        assert_eq!(found, [["judged"], [""], ["inconclusive"]], "{case}");
    }
}

#[test]
fn a_change_counts_only_once_the_client_has_surely_had_it() {
    let after = |mode, packet| rows(duel(4.0, 0, joins(mode, 0)).server(at(60), [packet]));
    let left_creative = after(1, packets::set_mode_of(OWN, 0));
    assert_eq!(runs(&left_creative, "proof"), ["", "long-reach"]);
    assert_eq!(&left_creative[12]["proof"], "");
    assert_eq!(runs(&after(1, packets::set_mode_of(TARGET, 0)), "verdict"), ["explained"]);
    let teleported = after(0, packets::move_player(OWN, [100.0, 64.0, 195.6], true));
    assert_eq!(runs(&teleported, "proof"), ["long-reach", "", "long-reach"]);
}
