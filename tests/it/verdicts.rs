//! Client fits and causes.

use crate::sandbox::{Row, Sandbox, runs};
use crate::support::packets;
use crate::support::raknet::RakNet;
use crate::support::script::{Script, TARGET, at, feet};

fn count(rows: &[Row], column: &str, value: &str) -> usize {
    rows.iter().filter(|row| row[column] == *value).count()
}

fn duel_with_clicks(click: fn([f32; 3]) -> [f32; 3]) -> Sandbox {
    Sandbox::with_script(&Script::custom(100, true, |n| {
        let ((said, attack), [x, y, z]) = (Script::usual_tick(n), feet(n));
        (said, attack.map(|_| packets::attack(TARGET, [x, y + 1.0, z - 2.0], click([x, y, z]))))
    }))
}

#[test]
fn the_two_models_give_opposite_verdicts_on_the_two_honest_bots() {
    let sandbox = Sandbox::with(&["duel-snap", "duel-lerp"]);
    let (snap, lerp) = (sandbox.rows("duel-snap.pcap"), sandbox.rows("duel-lerp.pcap"));
    assert_eq!([runs(&snap, "client_fit"), runs(&lerp, "client_fit")], [["snap"], ["lerp"]]);
    assert_eq!([count(&snap, "acked_cause", ""), count(&snap, "interp_cause", "tracker-ahead")], [135, 34]);
    assert_eq!([count(&lerp, "acked_cause", "tracker-behind"), count(&lerp, "interp_cause", "")], [138, 175]);
}

#[test]
fn a_hitbox_enlarged_for_some_swings_comes_out_unexplained() {
    let rows = Sandbox::with(&["part-time"]).rows("part-time.pcap");
    // The bot enlarged 49 of its hits, and its honest ones draw no foul under this model.
    assert!((35..=49).contains(&count(&rows, "interp_cause", "unexplained")));
    let always = duel_with_clicks(|[x, y, z]| [x, y + 1.0, z - 0.6]).rows("fight.pcap");
    assert_eq!(
        [runs(&always, "client_fit"), runs(&always, "acked_cause"), runs(&always, "interp_cause")],
        [["neither"], ["unexplained"], ["unexplained"]]
    );
}

#[test]
fn a_server_that_pads_less_does_not_make_an_honest_client_unexplained() {
    let sandbox = Sandbox::with(&["duel-snap"]);
    let rows = sandbox.write("thin.toml", "padding = 0.05").rows("duel-snap.pcap --profile thin.toml");
    assert_eq!(runs(&rows, "client_fit"), ["snap"]);
    assert!(count(&rows, "acked_cause", "thin-padding") > 0);
    assert_eq!(count(&rows, "acked_cause", "unexplained") + count(&rows, "interp_cause", "unexplained"), 0);
}

#[test]
fn a_move_whose_ack_is_lost_gives_late_ack_and_not_a_suspicion() {
    // A NACK for a datagram that was only overtaken, whose ACK was then lost: the client did hold these moves.
    let wire = RakNet { lose: |batch| [at(59), at(60)].contains(&(batch.micros / 1000)), ..RakNet::default() };
    let rows = Sandbox::with_datagrams(&wire.carry(&Script::duel(100, false))).rows("fight.pcap");
    rows[6].assert_near("acked_dev", 0.4);
    assert_eq!([&rows[6]["acked_cause"], &rows[6]["estimated"]], ["late-ack", "true"]);
}

#[test]
fn odd_clicks_go_by_their_value() {
    let zero = duel_with_clicks(|_| [0.0; 3]).rows("fight.pcap");
    assert_eq!([runs(&zero, "status"), runs(&zero, "interp_dev")], [["no-click"], [""]]);
    zero[10].assert_near("interp_snap_dev", 0.1);
    let relative = duel_with_clicks(|_| [0.0, 1.0, -0.4]).rows("fight.pcap");
    assert_eq!(runs(&relative, "acked_cause"), ["relative-click"]);
    relative[10].assert_near("interp_snap_dev", 0.1);
    assert_eq!(runs(&duel_with_clicks(|_| [f32::NAN; 3]).rows("fight.pcap"), "status"), ["invalid-click"]);
}

#[test]
fn rounding_far_from_the_origin_is_named() {
    let x = 1_000_000.0;
    let script = Script::custom(3, true, |n| match n {
        0 => (vec![packets::add_player(TARGET, "Rival", [x, 64.0, 0.0], &[])], None),
        _ => (Vec::new(), Some(packets::attack(TARGET, [x + 2.0, 65.0, 0.0], [x + 0.4375, 65.0, 0.0]))),
    });
    assert_eq!(runs(&Sandbox::with_script(&script).rows("fight.pcap"), "acked_cause"), ["precision"]);
}

#[test]
fn estimated_counts_come_with_their_range() {
    let sandbox = Sandbox::with(&["duel-snap", "steady-echo"]);
    let range = |name: &str| {
        sandbox.rows(&format!("{name}.pcap -o out.json"));
        ["least", "likely", "most"].map(|key| {
            sandbox.json("out.json")["summary"]["counts"]["trackers"]["lerp"]["fouls"]["acked"][key].as_u64().unwrap()
        })
    };
    let ([least, _, most], exact) = (range("duel-snap"), range("steady-echo"));
    // 95 is the count with the positions that the bot logged.
    assert!(least < most && (least..=most).contains(&95));
    assert_eq!(exact, [exact[1]; 3]);
}

#[test]
fn the_unloaded_block_rule_is_a_setting() {
    let sandbox = Sandbox::with_script(&Script::duel(60, true));
    let rows = sandbox.write("game.toml", "place_when_unloaded = true").rows("fight.pcap --profile game.toml");
    assert!(rows.iter().all(|row| row["lerp_x"] == row["snap_x"]), "no chunk was sent under the target");
}

#[test]
fn probes_that_stop_leave_attacks_unverifiable_and_not_fouls() {
    let mut script = Script::duel(100, false);
    for n in 0..3 {
        script.server(at(n) + 1, [packets::probe(n)]).client(at(n) + 11, [packets::echo(n)]);
    }
    let sandbox = Sandbox::with_script(&script);
    assert_eq!(runs(&sandbox.rows("fight.pcap"), "status"), ["sparse-probes"]);
    assert_eq!(runs(&sandbox.rows("fight.pcap --ack-source raknet"), "status"), ["judged"]);
}
