//! The benchmark behind `docs/performance.md`. `cargo bench --bench speed` runs all of it, and `cargo bench --bench speed -- features` one part.
//!
//! It needs tshark, GNU time and a C++ compiler, and 4 GB in the temporary folder.

mod features;
mod floor;
mod grow;
#[allow(dead_code, reason = "the tests use more of it")]
#[path = "../../tests/it/support/mod.rs"]
mod support;
mod targets;
mod timing;

use support::project;

fn main() {
    let parts: [(&str, fn()); 4] =
        [("peer", targets::peer), ("scale", targets::scale), ("long", targets::long), ("features", features::all)];
    let chosen: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    for (name, part) in parts.iter().filter(|(name, _)| chosen.is_empty() || chosen.iter().any(|word| word == name)) {
        let scratch = tempfile::tempdir().unwrap();
        std::env::set_current_dir(&scratch).unwrap();
        println!("\n## {name}\n");
        part();
        std::env::set_current_dir(project("")).unwrap();
    }
}
