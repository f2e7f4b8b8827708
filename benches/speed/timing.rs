//! Times whole commands, as a user would.

use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::time::Instant;

/// A command line. `hitaudit` is the binary that was just built, and a last `< FILE` is its standard input.
fn command(line: &str) -> Command {
    let (line, input) = line.split_once(" < ").map_or((line, None), |(line, path)| (line, Some(path)));
    let binary = |word: String| if word == "hitaudit" { env!("CARGO_BIN_EXE_hitaudit").into() } else { word };
    let mut words = shlex::split(line).unwrap().into_iter().map(binary);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).stdout(Stdio::null());
    command.stdin(input.map_or(Stdio::null(), |path| File::open(path).unwrap().into()));
    command
}

/// Returns the seconds that it took.
pub fn run(line: &str) -> f64 {
    let (mut command, start) = (command(line), Instant::now());
    let output = command.output().unwrap_or_else(|error| panic!("cannot run `{line}`: {error}"));
    assert!(output.status.success(), "`{line}` failed: {}", String::from_utf8_lossy(&output.stderr));
    start.elapsed().as_secs_f64()
}

/// Peak resident memory, in megabytes.
pub fn peak_memory(line: &str) -> f64 {
    run(&format!("time --format %M --output memory {line}"));
    fs::read_to_string("memory").unwrap().trim().parse::<f64>().unwrap() * 1024.0 / 1e6
}

/// The median of each job's seconds. They take turns, so that a busy moment on the machine slows all alike.
pub fn side_by_side<const N: usize>(rounds: usize, jobs: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let rounds: Vec<[f64; N]> = (0..rounds).map(|_| jobs.map(|job| job())).collect();
    std::array::from_fn(|job| {
        let mut seconds: Vec<f64> = rounds.iter().map(|round| round[job]).collect();
        seconds.sort_by(f64::total_cmp);
        seconds[seconds.len() / 2]
    })
}

pub fn shown(seconds: f64) -> String {
    if seconds < 0.2 { format!("{:.1} ms", seconds * 1e3) } else { format!("{seconds:.2} s") }
}
