//! The whole audit against tshark and the floor, and against itself at ten times the size.

use crate::floor::Floor;
use crate::grow::Seed;
use crate::timing::{peak_memory, run, shown, side_by_side};
use std::fs;

fn audit(name: &str) -> String {
    format!("hitaudit analyze {name}.pcap --keys {name}.keys --output {name}.parquet")
}

pub fn peer() {
    println!("| Input | hitaudit | tshark | Ratio | Floor, one core | hitaudit's memory | tshark's |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (stem, megabytes, rounds) in
        [("benches/seeds/busy", 300.0, 7), ("benches/seeds/duels", 300.0, 7), ("fixtures/duel-snap", 0.0, 41)]
    {
        let seed = Seed::load(stem);
        let (copies, floor) = (seed.copies_in(megabytes), Floor::new(&seed));
        seed.grow(copies, "input");
        let (ours, tshark) = (audit("input"), "tshark -n -q -z io,phs -r input.pcap");
        let memory = [&ours, tshark].map(peak_memory);
        let [ours, tshark, floor] = side_by_side(rounds, [&|| run(&ours), &|| run(tshark), &|| floor.seconds(copies)]);
        println!(
            "| `{}`, {:.1} MB | {} | {} | {:.1}x | {} | {:.0} MB | {:.0} MB |",
            stem.rsplit('/').next().unwrap(),
            fs::metadata("input.pcap").unwrap().len() as f64 / 1e6,
            shown(ours),
            shown(tshark),
            tshark / ours,
            shown(floor),
            memory[0],
            memory[1],
        );
    }
}

pub fn scale() {
    println!("| Input | 300 MB | 3 GB | Ratio | Memory at 300 MB | At 3 GB | Ratio |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for name in ["busy", "duels"] {
        let seed = Seed::load(&format!("benches/seeds/{name}"));
        let [small, large] = [("small", 300.0), ("large", 3000.0)].map(|(size, megabytes)| {
            seed.grow(seed.copies_in(megabytes), size);
            audit(size)
        });
        let [less, more] = [&small, &large].map(|line| peak_memory(line));
        let [short, long] = side_by_side(5, [&|| run(&small), &|| run(&large)]);
        let times = format!("{} | {} | {:.1}x", shown(short), shown(long), long / short);
        println!("| `{name}` | {times} | {less:.0} MB | {more:.0} MB | {:.2}x |", more / less);
    }
}
