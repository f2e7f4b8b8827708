//! Runs the binary in a folder of its own.

use crate::support::raknet::RakNet;
use crate::support::script::Script;
use crate::support::{Datagram, pcap, project};
use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

pub const BINARY: &str = env!("CARGO_BIN_EXE_hitaudit");

pub fn fixture(name: &str) -> Vec<u8> {
    fs::read(project("fixtures").join(name)).unwrap()
}

pub struct Sandbox(TempDir);

#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// One attack's row of the CSV.
#[derive(Clone, Debug, PartialEq)]
pub struct Row(BTreeMap<String, String>);

impl Sandbox {
    pub fn new() -> Sandbox {
        Sandbox(TempDir::new().unwrap())
    }

    /// With these fixtures and their keys in it.
    pub fn with(names: &[&str]) -> Sandbox {
        let sandbox = Sandbox::new();
        for file in names.iter().flat_map(|name| [format!("{name}.pcap"), format!("{name}.keys")]) {
            sandbox.write(&file, fixture(file.rsplit('/').next().unwrap()));
        }
        sandbox
    }

    /// With `fight.pcap` and `fight.keys` in it.
    pub fn with_capture(capture: &[u8], keys: impl AsRef<[u8]>) -> Sandbox {
        let sandbox = Sandbox::new();
        sandbox.write("fight.pcap", capture).write("fight.keys", keys);
        sandbox
    }

    pub fn with_datagrams(datagrams: &[Datagram]) -> Sandbox {
        Sandbox::with_capture(&pcap::of(datagrams), RakNet::default().key_log())
    }

    pub fn with_script(script: &Script) -> Sandbox {
        Sandbox::with_datagrams(&RakNet::default().carry(script))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Sandbox {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        String::from_utf8_lossy(&fs::read(self.path(name)).unwrap()).into_owned()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// Sorted, and with the folder's name in front.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let names = fs::read_dir(self.path(folder))
            .unwrap()
            .map(|entry| format!("{folder}/{}", entry.unwrap().file_name().display()));
        names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for name in ["BEDROCK_KEYLOGFILE", "SSLKEYLOGFILE", "GITHUB_STEP_SUMMARY", "CLICOLOR_FORCE", "NO_COLOR"] {
            command.env_remove(name);
        }
        command.current_dir(self.0.path()).env("HITAUDIT", BINARY);
        command
    }

    /// `arguments` are split as a shell would.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BINARY);
        command.args(shlex::split(arguments).unwrap());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        Run::of(&mut self.command(arguments))
    }

    /// A shell line, in which `$HITAUDIT` is the binary.
    #[cfg(unix)]
    pub fn shell(&self, line: &str) -> Run {
        Run::of(self.program("sh").args(["-c", line]))
    }

    #[track_caller]
    pub fn analyze(&self, arguments: &str) -> (Vec<Row>, Run) {
        let run = self.run(&format!("analyze {arguments} --output rows.csv")).exits(0);
        (self.csv("rows.csv"), run)
    }

    /// For an input that must give no warning.
    #[track_caller]
    pub fn rows(&self, arguments: &str) -> Vec<Row> {
        let (rows, run) = self.analyze(arguments);
        assert_eq!(run.stderr, "");
        assert!(!rows.is_empty());
        rows
    }

    pub fn csv(&self, name: &str) -> Vec<Row> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(|row| Row(row.unwrap())).collect()
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Run {
        let output = command.output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Run { code: output.status.code(), stdout, stderr }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Run {
        assert_eq!(self.code, Some(code), "{}{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Run {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Run {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }
}

impl std::ops::Index<&str> for Row {
    type Output = str;

    fn index(&self, column: &str) -> &str {
        &self.0[column]
    }
}

impl Row {
    pub fn value(&self, column: &str) -> Option<f64> {
        self[column].parse().ok()
    }

    #[track_caller]
    pub fn assert_near(&self, column: &str, expected: f64) {
        assert!(
            self.value(column).is_some_and(|value| (value - expected).abs() < 1e-3),
            "{column} is not {expected} in {self:?}"
        );
    }

    pub fn columns(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

/// The columns that say only where an attack was found.
pub const PLACE: &[&str] = &["capture", "frame", "session"];

#[track_caller]
pub fn assert_same(got: &[Row], expected: &[Row], ignored: &[&str]) {
    assert_eq!(got.len(), expected.len());
    for (got, expected) in got.iter().zip(expected) {
        for column in expected.columns().filter(|column| !ignored.contains(column)) {
            assert_eq!(got[column], expected[column], "{column} of attack {}", &expected["attack"]);
        }
    }
}

/// The distinct values of a column, in order, each run of them once.
pub fn runs<'a>(rows: &'a [Row], column: &str) -> Vec<&'a str> {
    let mut values: Vec<&str> = rows.iter().map(|row| &row[column]).collect();
    values.dedup();
    values
}
