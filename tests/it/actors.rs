//! What targets and attackers really do.

use crate::sandbox::{Row, Sandbox, assert_same, runs};
use crate::support::packets::{self, Meta, Packet};
use crate::support::script::{Script, TARGET, at, feet, swing_at};

const HERE: [f32; 3] = [8.0, 64.0, 8.0];

/// A standing target, clicked at `offset` from its feet in each of six ticks.
fn standing(spawn: Packet, offset: [f32; 3], said: impl Fn(u64) -> Vec<Packet>) -> Vec<Row> {
    let click = [0, 1, 2].map(|axis| HERE[axis] + offset[axis]);
    let script = Script::custom(7, true, |n| match n {
        0 => (vec![spawn.clone()], None),
        _ => (said(n), Some(packets::attack(TARGET, [click[0], click[1], click[2] - 2.0], click))),
    });
    Sandbox::with_script(&script).rows("fight.pcap")
}

fn player(meta: &[Meta]) -> Packet {
    packets::add_player(TARGET, "Rival", HERE, meta)
}

fn duel_with(extra: impl Fn(u64) -> Vec<Packet>) -> Vec<Row> {
    let tick = |n| {
        let (said, attack) = Script::usual_tick(n);
        ([said, extra(n)].concat(), attack)
    };
    Sandbox::with_script(&Script::custom(150, true, tick)).rows("fight.pcap")
}

fn when(now: u64, tick: u64, packet: Packet) -> Vec<Packet> {
    if now == tick { vec![packet] } else { Vec::new() }
}

#[test]
fn the_box_comes_from_metadata_or_a_players_default() {
    let swimming_and_sneaking = Meta::Flags(1 << 57 | 1 << 1);
    for (spawn, above) in [
        (player(&[]), 5.0 - 1.9),
        (player(&[Meta::Scale(2.0)]), 5.0 - 3.7),
        (player(&[swimming_and_sneaking, Meta::Height(0.6)]), 5.0 - 0.7),
        (packets::add_mob(TARGET, HERE, &[Meta::Width(1.0), Meta::Height(2.0), Meta::Scale(0.5)]), 5.0 - 1.1),
    ] {
        standing(spawn, [0.0, 5.0, 0.0], |_| Vec::new())[0].assert_near("acked_dev", above);
    }
    let sizeless = standing(packets::add_mob(TARGET, HERE, &[]), [0.0; 3], |_| Vec::new());
    assert_eq!([runs(&sizeless, "status"), runs(&sizeless, "acked_dev")], [["unknown-size"], [""]]);
}

#[test]
fn a_size_that_may_be_shrunk_twice_is_assumed_until_the_clicks_show_it() {
    let scaled = |scale: f32| [Meta::Width(0.6 * scale), Meta::Height(1.8 * scale), Meta::Scale(scale)];
    let [on_shrunk_once, on_shrunk_twice] = [0.15, 0.075].map(|half_width: f32| [0.0, 0.3, -half_width - 0.1]);
    let rows = standing(player(&scaled(0.5)), on_shrunk_once, |_| Vec::new());
    assert_eq!(runs(&rows, "status"), ["size-assumed"]);
    assert!(!runs(&rows, "interp_cause").contains(&"unexplained"));
    assert_eq!(runs(&standing(player(&scaled(0.5)), on_shrunk_twice, |_| Vec::new()), "status"), ["judged"]);

    let shrink = |n| [(3, 0.5), (5, 1.0)].map(|(tick, to)| when(n, tick, packets::set_data(TARGET, &scaled(to))));
    let rows = standing(packets::add_mob(TARGET, HERE, &scaled(1.0)), on_shrunk_once, |n| shrink(n).concat());
    assert_eq!(runs(&rows, "status"), ["judged", "size-assumed", "judged"]);
}

#[test]
fn a_bare_hit_box_is_custom_only_if_it_differs_from_the_size() {
    for (meta, status) in [
        (&[Meta::BareBox(0.6, 1.8)][..], "judged"),
        (&[Meta::BareBox(0.6, 1.5), Meta::Height(1.5)], "judged"),
        (&[Meta::BareBox(0.6, 1.5)], "custom-hitbox"),
        (&[Meta::ListedBox(0.6, 1.8)], "custom-hitbox"),
    ] {
        assert_eq!(runs(&standing(player(meta), [0.0; 3], |_| Vec::new()), "status"), [status]);
    }
}

#[test]
fn an_actor_with_a_y_offset_is_unverifiable_whether_or_not_the_server_adds_it() {
    let size = [Meta::Width(0.98), Meta::Height(0.7)];
    for (kind, in_spawn, in_moves, status) in [
        ("minecraft:minecart", 0.35, 0.35, "unknown-base"),
        ("minecraft:command_block_minecart", 0.0, 0.0, "unknown-base"),
        ("minecraft:chest_boat", 0.375, 0.375, "unknown-base"),
        ("boat<>", 0.35, 0.35, "unknown-base"),
        ("minecraft:tnt", 0.0, 0.49, "unknown-base"),
        ("minecraft:falling_block", 0.0, 0.0, "unknown-base"),
        ("minecraft:goat", 0.0, 0.0, "judged"),
    ] {
        let spawn = packets::add_actor(TARGET, kind, [8.0, 64.0 + in_spawn, 8.0], &size);
        let step = |_| vec![packets::delta(TARGET, [None, Some(64.0 + in_moves), None], false, 0)];
        assert_eq!(runs(&standing(spawn, [0.0, 0.1, -0.59], step), "status"), [status], "{kind}");
    }
}

#[test]
fn a_sleeper_is_unverifiable_until_it_has_woken_and_converged() {
    for [sleep, wake] in [[1 << 12, 0].map(Meta::MoreFlags), [2, 0].map(Meta::PlayerFlags)] {
        let set = |meta| packets::set_data(TARGET, &[meta]);
        let rows = duel_with(|n| [when(n, 50, set(sleep)), when(n, 70, set(wake))].concat());
        assert_eq!(runs(&rows, "status"), ["judged", "unknown-base", "judged"]);
        assert_eq!(rows.iter().filter(|row| row["status"] == *"unknown-base").count(), (51..=90).step_by(3).count());
    }
}

#[test]
fn sneaking_every_other_tick_changes_the_box_every_tick() {
    let toggle = |n| vec![packets::set_data(TARGET, &[Meta::Height(if n % 2 == 1 { 1.5 } else { 1.8 })])];
    for (row, above) in standing(player(&[]), [0.0, 1.8, 0.0], toggle).iter().zip([0.2, 0.0].iter().cycle()) {
        row.assert_near("interp_dev", *above);
    }
}

#[test]
fn a_teleport_glides_at_0_49_and_jumps_at_0_5() {
    for (distance, travelled) in [(0.49, 0.49 / 3.0), (0.5, 0.5)] {
        let jump = |n| when(n, 2, packets::move_player(TARGET, [8.0 + distance, 64.0, 8.0], true));
        standing(player(&[]), [0.0; 3], jump)[1].assert_near("lerp_x", 8.0 + travelled);
    }
}

#[test]
fn a_delta_keeps_the_lanes_that_it_lacks_and_a_mobs_moves_are_feet() {
    let step = |n| when(n, 1, packets::delta(TARGET, [Some(9.0), None, None], false, 4));
    let row = &standing(player(&[]), [0.0; 3], step)[0];
    [("snap_y", 64.0), ("snap_z", 8.0), ("lerp_x", 8.25)]
        .iter()
        .for_each(|&(column, value)| row.assert_near(column, value));
    let mob = packets::add_mob(TARGET, HERE, &[Meta::Width(1.0), Meta::Height(1.0)]);
    standing(mob, [0.0; 3], |_| vec![packets::delta(TARGET, [None, Some(65.0), None], false, 0)])[0]
        .assert_near("snap_y", 65.0);
}

#[test]
fn a_rider_is_unverifiable_until_it_has_got_off_and_converged() {
    let endings = [packets::link(20, TARGET, false), packets::remove(20)];
    let links = endings.map(|ending| (packets::link(20, TARGET, true), ending));
    let flags = (packets::set_data(TARGET, &[Meta::Flags(1 << 2)]), packets::set_data(TARGET, &[Meta::Flags(0)]));
    for (mount, dismount) in links.into_iter().chain([flags]) {
        let rows = duel_with(|n| [when(n, 50, mount.clone()), when(n, 70, dismount.clone())].concat());
        assert_eq!(runs(&rows, "status"), ["judged", "mounted", "judged"]);
        assert_eq!(rows.iter().filter(|row| row["status"] == *"mounted").count(), (51..=90).step_by(3).count());
    }
}

#[test]
fn a_death_ends_the_fight_and_later_hits_are_still_judged() {
    let rows = duel_with(|n| when(n, 70, packets::death(TARGET)));
    assert_eq!(runs(&rows, "fight"), ["1", "2"]);
    assert_same(&rows, &duel_with(|_| Vec::new()), &["fight", "client_fit"]);
}

#[test]
fn a_removal_or_a_change_of_dimension_ends_the_fight_and_forgets_the_target() {
    for ending in [packets::remove(TARGET), packets::change_dimension()] {
        let rows = standing(player(&[]), [0.0; 3], |n| [when(n, 3, ending.clone()), when(n, 5, player(&[]))].concat());
        assert_eq!(
            [runs(&rows, "status"), runs(&rows, "fight")],
            [vec!["judged", "unknown-target", "judged"], vec!["1", "2"]]
        );
    }
}

#[test]
fn the_attackers_own_teleport_changes_nothing() {
    let rows = duel_with(|n| when(n, 70, packets::move_player(1, [5000.0, 70.0, 0.0], true)));
    assert_same(&rows, &duel_with(|_| Vec::new()), &[]);
}

#[test]
fn a_touch_player_aims_with_the_finger_and_not_the_view() {
    let mut script = Script::custom(2, true, |n| (when(n, 0, player(&[])), None));
    // The target is to the side, at -x, while the view is along +z.
    script.client(
        at(2),
        [packets::input(2, false, Some([0.0, 90.0])), packets::attack(TARGET, [10.0, 65.0, 8.0], [0.0; 3])],
    );
    Sandbox::with_script(&script).rows("fight.pcap")[0].assert_near("acked_snap_dev", 0.0);
}

#[test]
fn a_split_screen_guest_neither_ticks_the_host_nor_is_judged() {
    let mut script = Script::duel(150, true);
    (0..150).for_each(|n| _ = script.client(at(n) + 25, [packets::from_guest(&packets::input(n, true, None))]));
    script.client(at(149) + 40, [packets::from_guest(&packets::attack(TARGET, feet(0), feet(1)))]);
    let mut rows = Sandbox::with_script(&script).rows("fight.pcap");
    let guest = rows.pop().unwrap();
    assert_eq!([&guest["attacker"], &guest["status"]], ["Alex (guest 1)", "split-screen"]);
    assert_same(&rows, &duel_with(|_| Vec::new()), &["frame"]);
}

#[test]
fn a_fight_that_starts_long_after_the_spawn_is_exact() {
    // Whether the target has stood since its spawn, stopped long ago, or is still running.
    for last_move in [0, 1, 30, 600] {
        let script = Script::custom(601, true, |n| {
            let said = if n <= last_move { Script::usual_tick(n).0 } else { Vec::new() };
            (said, (n == 600).then(|| swing_at(feet(last_move))))
        });
        let row = &Sandbox::with_script(&script).rows("fight.pcap")[0];
        row.assert_near("lerp_x", f64::from(feet(last_move)[0]) - if last_move == 600 { 0.5 } else { 0.0 });
        assert_eq!(&row["status"], "judged");
    }
}
