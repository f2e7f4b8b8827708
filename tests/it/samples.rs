//! Keeps `reports/` and the README's excerpt true. `UPDATE_REPORTS=1 cargo test samples` writes the reports again.

use crate::sandbox::{Run, Sandbox};
use crate::support::project;
use std::fs;

#[test]
fn the_sample_reports_are_fresh() {
    let sandbox = Sandbox::new();
    let run = |arguments: &str| Run::of(sandbox.command(arguments).current_dir(project(""))).exits(0).stdout;
    let files = ["duel-snap.csv", "duel-snap.md", "duel-snap.html"];
    let outputs = files
        .map(|name| format!("--output {}", shlex::try_quote(sandbox.path(name).to_str().unwrap()).unwrap()))
        .join(" ");
    let mut fresh = vec![
        ("duel-snap.txt", run(&format!("analyze fixtures/duel-snap.pcap {outputs}"))),
        ("duel-lerp.txt", run("analyze fixtures/duel-lerp.pcap")),
        ("part-time.txt", run("analyze fixtures/part-time.pcap")),
        ("explain.txt", run("explain fixtures/duel-snap.pcap --attack 10")),
        ("inspect.txt", run("inspect fixtures")),
    ];
    fresh.extend(files.map(|name| (name, sandbox.read(name))));
    for (name, text) in fresh {
        let path = project("reports").join(name);
        if std::env::var_os("UPDATE_REPORTS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert!(
            fs::read_to_string(path).unwrap() == text,
            "reports/{name} is stale: run `UPDATE_REPORTS=1 cargo test samples`"
        );
    }
}

#[test]
fn the_readme_quotes_real_output() {
    let output = Run::of(Sandbox::new().command("analyze fixtures/duel-snap.pcap").current_dir(project(""))).stdout;
    let readme = fs::read_to_string(project("README.md")).unwrap();
    let excerpt = readme.split("```text\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    for line in excerpt.lines().filter(|line| *line != "...") {
        assert!(output.lines().any(|real| real == line), "not in the output: {line}");
    }
}
