//! One session in full, for finding out why it went wrong.

use super::scenario::{Hitbox, Scenario};
use super::score::{Row, Score, audit};
use super::{SECOND, world};
use crate::support::pcap;
use std::path::Path;

/// Prints each attack's truth beside its audit, and writes the capture into `folder`.
///
/// `variant` is `honest`, `larger`, `part-time` or `gaps`.
pub fn show(seed: u64, variant: &str, folder: &Path) {
    let scenario = match variant {
        "gaps" => Scenario { misses_frames: true, ..Scenario::draw(seed, Hitbox::Honest) },
        hitbox => Scenario::draw(seed, hitbox.parse().expect("honest, larger, part-time or gaps")),
    };
    let recording = world::play(&scenario);
    let file = folder.join(format!("seed-{seed}-{variant}.pcap"));
    std::fs::write(&file, pcap::of(&recording.capture)).unwrap();
    for fight in audit(&recording.capture) {
        for attack in &fight.attacks {
            // By its click, since a gap can hide an attack and so shift the numbers.
            let hit = recording.hits[attack.number as usize - 1..]
                .iter()
                .find(|hit| Some(hit.click.as_dvec3()) == attack.click);
            println!("{}", line(&Row { attack, hit: hit.expect("every attack was made") }));
        }
    }
    let score = Score::of(&scenario, &recording);
    println!("{scenario}\n{}: {}\n{}\n{}", score.verdict, score.ground, score.details, file.display());
}

fn line(row: &Row) -> String {
    let Row { attack, hit } = row;
    let audited = attack.measured.as_ref().map(|measured| {
        let [snap, lerp] = [0, 1].map(|tracker| row.error(tracker).unwrap_or_default());
        let camera = measured.camera.as_vec3().distance(hit.ray.camera);
        let (standing, doubt) = (measured.standing, if measured.estimated { "estimated" } else { "certain" });
        format!("{standing:?} {doubt}, off by: snap {snap:.4} lerp {lerp:.4} camera {camera:.4}")
    });
    let (seconds, sight) = (hit.at as f64 / SECOND as f64, hit.sight);
    format!(
        "{:3} {seconds:7.3} s {} {} {} | padding {:.2} height {} partial {:.2} newest {:.4} lerp {:.4} to {:.4} click {:.4}",
        attack.number,
        attack.status,
        attack.click_kind,
        audited.unwrap_or_default(),
        hit.padding,
        sight.height,
        hit.partial,
        sight.newest,
        sight.previous,
        sight.current,
        hit.click,
    )
}
