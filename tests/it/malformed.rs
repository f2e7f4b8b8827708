//! A malformed packet is a gap, and a wrong layout is refused.

use crate::sandbox::{PLACE, Sandbox, assert_same};
use crate::support::packets;
use crate::support::script::{Script, at, feet, swing_at};

fn duel(protocol: u32, ticks: u64) -> Script {
    let mut script = Script::login(protocol, 0, "Alex");
    script.ticks(ticks, true, Script::usual_tick);
    script
}

#[test]
fn few_misfits_of_a_rare_kind_are_gaps_and_more_void_the_session() {
    for (protocol, tolerated) in [(2225, 2), (2300, 1)] {
        let mut script = duel(protocol, 80);
        let (whole, _) = Sandbox::with_script(&script).analyze("fight.pcap");
        let cut_link = || [packets::packet(41, &[&[2]])];
        for _ in 0..tolerated {
            script.server(at(100), cut_link());
        }
        let (rows, run) = Sandbox::with_script(&script).analyze("fight.pcap");
        run.complains(&format!("does not fit its layout [SetActorLink, field `rider`, offset 2, protocol {protocol}]"));
        assert_same(&rows, &whole, PLACE);
        script.server(at(100), cut_link());
        Sandbox::with_script(&script).run("analyze fight.pcap").exits(2).complains(&format!(
            "SetActorLink packets do not fit the layout used for protocol {protocol} (first at field `rider`, offset 2)"
        ));
    }
}

#[test]
fn one_malformed_attack_among_many_does_not_condemn_a_guessed_layout() {
    let mut script = duel(2300, 120);
    script.client(at(140), [[swing_at(feet(119)), vec![0]].concat()]);
    let (rows, run) = Sandbox::with_script(&script).analyze("fight.pcap");
    run.complains("a packet does not fit its layout");
    assert_eq!(rows.iter().filter(|row| row["status"] == *"judged").count(), 26);
}
