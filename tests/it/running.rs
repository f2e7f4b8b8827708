//! A capture that is still running. Each step waits for the output of the one before, and never for a time.

use crate::sandbox::{PLACE, Sandbox, assert_same, fixture};
use crate::support::Datagram;
use crate::support::pcap;
use crate::support::raknet::{RakNet, data, frame};
use crate::support::script::Script;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

struct Running {
    child: Child,
    input: Option<ChildStdin>,
    output: BufReader<ChildStdout>,
}

impl Running {
    fn start(sandbox: &Sandbox) -> Running {
        Running::of(&mut sandbox.command("analyze - --keys live.keys -o live.csv"))
    }

    fn of(command: &mut Command) -> Running {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        Running { input: child.stdin.take(), output: BufReader::new(child.stdout.take().unwrap()), child }
    }

    fn send(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    #[track_caller]
    fn wait_for(&mut self, text: &str) {
        assert!(self.output.by_ref().lines().any(|line| line.unwrap().contains(text)), "no {text:?}");
    }

    /// Returns the warnings.
    fn end(mut self) -> String {
        self.wait_for("Summary");
        std::io::copy(&mut self.output, &mut std::io::sink()).unwrap();
        let output = self.child.wait_with_output().unwrap();
        assert!(output.status.success());
        String::from_utf8(output.stderr).unwrap()
    }
}

/// A session that ends with a disconnect.
fn session(name: &str, raknet: RakNet, ticks: u64) -> Vec<Datagram> {
    let mut datagrams = raknet.carry(Script::login(2225, 0, name).ticks(ticks, true, Script::usual_tick));
    let sent = datagrams.iter().filter(|it| it.from_client && it.payload[0] & 0xe0 == 0x80).count() as u32;
    let (micros, payload) =
        (datagrams.last().unwrap().micros + 1000, data(sent, &frame(sent, sent - 1, 0, None, &[0x15])));
    datagrams.push(Datagram { micros, from_client: true, port: raknet.port, payload });
    datagrams
}

#[test]
fn a_session_is_printed_while_the_pipe_is_open_and_a_late_key_loses_nothing() {
    let (plain, locked) = (RakNet { key: None, port: 50_001, ..RakNet::default() }, RakNet::default());
    let mut all = [session("Early", plain, 90), session("Late", locked, 200)].concat();
    all.sort_by_key(|datagram| datagram.micros);
    let (sandbox, frames) = (Sandbox::with_datagrams(&all), pcap::frames(&all));
    let (capture, middle) = (pcap::write(&frames), all.iter().rposition(|it| it.port == plain.port).unwrap() + 20);
    // The pipe goes quiet inside a record, when `Late` has been encrypted for seconds.
    let (before, after) = capture.split_at(pcap::write(&frames[..middle]).len() + 5);

    let mut running = Running::start(&sandbox);
    running.send(before);
    running.wait_for("Early");
    sandbox.write("live.keys", locked.key_log());
    running.send(after);
    running.wait_for("Late");
    running.input = None;
    assert_eq!(running.end(), "");
    assert_same(&sandbox.csv("live.csv"), &sandbox.rows("fight.pcap"), PLACE);
}

#[test]
fn a_dtls_key_may_come_as_late_as_the_end_of_the_pipe() {
    let sandbox = Sandbox::with(&["nethernet-chacha"]);
    let mut running = Running::start(sandbox.write("live.keys", ""));
    running.send(&fixture("nethernet-chacha.pcap"));
    sandbox.write("live.keys", fixture("nethernet-chacha.keys"));
    running.input = None;
    assert_eq!(running.end(), "");
    assert_same(&sandbox.csv("live.csv"), &sandbox.rows("nethernet-chacha.pcap"), PLACE);
}

#[test]
#[cfg(unix)]
fn ctrl_c_gives_the_summary_and_the_files_and_a_missing_key_log_is_named() {
    let sandbox = Sandbox::with_datagrams(&session("Alex", RakNet { key: None, ..RakNet::default() }, 90));
    let mut running = Running::start(&sandbox);
    running.send(&std::fs::read(sandbox.path("fight.pcap")).unwrap());
    running.wait_for("Alex");
    // A script's background job inherits the ignoring of it, so there only the pipe's end can stop the run.
    let is_ignored = sandbox.shell("kill -INT $$").code == Some(0);
    sandbox.shell(&format!("kill -INT {}", running.child.id())).exits(0);
    running.input.take_if(|_| is_ignored);
    let warnings = running.end();
    assert_eq!(warnings.contains("Ctrl-C ended the input"), !is_ignored);
    assert!(warnings.contains("key file live.keys"), "{warnings}");
    assert_same(&sandbox.csv("live.csv"), &sandbox.rows("fight.pcap"), PLACE);
}

#[test]
#[cfg(unix)]
fn ctrl_c_spares_the_tracker_that_the_open_fights_still_need() {
    use std::os::unix::process::CommandExt;

    let plain = |port| RakNet { key: None, port, ..RakNet::default() };
    let mut all = [session("Early", plain(50_001), 90), session("Late", plain(50_002), 200)].concat();
    all.sort_by_key(|datagram| datagram.micros);
    // `Late` does not leave.
    all.pop();
    let sandbox = Sandbox::with_datagrams(&all);
    sandbox.write("still.sh", "while read -r word rest; do [ $word != query ] || echo 0 0 0; done");
    let mut command = sandbox.command("analyze - --jobs 1 -o live.csv --tracker");
    let mut running = Running::of(command.arg("still=sh still.sh").process_group(0));
    running.send(&std::fs::read(sandbox.path("fight.pcap")).unwrap());
    running.wait_for("Early");
    // A terminal sends it to the whole group.
    sandbox.shell(&format!("kill -s INT -- -{}", running.child.id())).exits(0);
    running.input = None;
    running.end();
    assert!(std::fs::read_to_string(sandbox.path("live.csv")).unwrap().contains("Late"));
}
