//! Runs every command in `docs/walkthroughs.md`, and checks the output that the page quotes.
//!
//! Each `sh` block is one script, run in a folder that holds `fixtures/`. A `text` block quotes the script before it:
//! its lines must be printed whole and in order, and `...` stands for any that are left out.
#![cfg(unix)]

use crate::sandbox::Sandbox;
use crate::support::project;

fn quotes(output: &str, quoted: &str) -> bool {
    let printed: Vec<&str> = output.lines().collect();
    let quoted: Vec<&str> = quoted.lines().collect();
    let mut rest = &printed[..];
    quoted.split(|line| *line == "...").filter(|run| !run.is_empty()).all(|run| {
        let start = rest.windows(run.len()).position(|lines| lines == run);
        start.inspect(|start| rest = &rest[start + run.len()..]).is_some()
    })
}

#[test]
fn every_command_runs_and_prints_what_the_page_quotes() {
    let page = std::fs::read_to_string(project("docs/walkthroughs.md")).unwrap();
    // Each walkthrough must work on its own.
    let walkthroughs: Vec<&str> = page.split("\n## ").skip(1).collect();
    assert!(!walkthroughs.is_empty());
    for walkthrough in walkthroughs {
        let sandbox = Sandbox::new();
        std::os::unix::fs::symlink(project("fixtures"), sandbox.path("fixtures")).unwrap();
        let (mut output, mut checked) = (String::new(), 0);
        for block in walkthrough.split("```").skip(1).step_by(2) {
            match block.split_once('\n').unwrap() {
                ("sh", script) => {
                    let script = format!("set -e\nexec 2>&1\nhitaudit() {{ \"$HITAUDIT\" \"$@\"; }}\n{script}");
                    output = sandbox.shell(&script).exits(0).stdout;
                }
                ("text", quoted) => {
                    assert!(quotes(&output, quoted), "the page quotes:\n{quoted}\nbut the output is:\n{output}");
                    checked += 1;
                }
                (language, _) => panic!("nothing checks a `{language}` block"),
            }
        }
        assert!(checked > 0, "no output is quoted in: {walkthrough}");
    }
}

#[test]
fn a_quotation_must_be_whole_lines_in_order() {
    assert!(quotes("a\nb\nc\nd\n", "a\nb\n...\nd\n"));
    for wrong in ["a\nc\n", "c\n...\na\n", "e\n"] {
        assert!(!quotes("a\nb\nc\ne and more\n", wrong));
    }
}
