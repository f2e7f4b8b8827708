//! The reader thread: goes through the inputs once, and hands each session's bytes to its worker.

use super::dispatch::{Dispatcher, Opening, SavedFight, SessionId, Stopped, Ticket, Work};
use super::playlist::Playlist;
use super::router::Router;
use super::{FileProblem, FileReport, Input};
use crate::capture::{self, CaptureError, Format, LinkDecoder, PcapReader, ProxyLogReader, Record, Stream, Unpacked};
use crate::model::limits::FIGHT_FILE_SIZE;
use crate::model::{Carrier, FrameId, Moment, Side, decode_text};
use crate::timeline::file::{self, SessionIdentity};
use std::io::Read;
use std::sync::Arc;

enum Interruption {
    File(FileProblem),
    Stopped,
}

impl<E: Into<FileProblem>> From<E> for Interruption {
    fn from(problem: E) -> Interruption {
        Interruption::File(problem.into())
    }
}

impl From<Stopped> for Interruption {
    fn from(_: Stopped) -> Interruption {
        Interruption::Stopped
    }
}

struct Reader {
    out: Dispatcher,
    router: Router,
    link: LinkDecoder,
    frame: FrameId,
    /// The session that the last fight file came from. The next may come from it too.
    saved_session: Option<(SessionId, SessionIdentity)>,
}

pub fn read_all(inputs: Vec<Input>, out: Dispatcher) {
    let mut reader =
        Reader { out, router: Router::default(), link: LinkDecoder::default(), frame: FrameId(0), saved_session: None };
    reader.read_playlist(Playlist::new(inputs)).ok();
}

impl Reader {
    fn read_playlist(&mut self, mut playlist: Playlist) -> Result<(), Stopped> {
        while let Some(mut input) = playlist.next_input() {
            self.read_input(&input)?;
            while let Some(sequel) = playlist.sequel(&input.name.path, self.router.now, |flow| self.router.knows(flow))
            {
                input = sequel;
                self.out.broadcast(|| Work::NextFile(self.frame, Arc::clone(&input.name)))?;
                self.read_input(&input)?;
            }
            self.router.close_all(&mut self.out)?;
            self.link = LinkDecoder::default();
        }
        self.close_saved_session()
    }

    fn read_input(&mut self, input: &Input) -> Result<(), Stopped> {
        let mut report = FileReport::new(&input.name);
        let outcome = match (input.open)().map_err(CaptureError::from).and_then(capture::open) {
            Ok((Format::Capture, stream)) => self.read_capture(stream, &mut report),
            Ok((Format::ProxyLog, stream)) => self.read_proxy_log(stream, &mut report),
            Ok((Format::FightFile, stream)) => self.read_fight_file(stream, &report),
            Err(CaptureError::Unrecognised | CaptureError::Empty) if input.incidental => return Ok(()),
            Err(error) => Err(error.into()),
        };
        match outcome {
            Ok(()) => {}
            Err(Interruption::File(problem)) => report.problem = Some(problem),
            Err(Interruption::Stopped) => return Err(Stopped),
        }
        self.out.ticket(Ticket::File(report))
    }

    fn read_capture(&mut self, stream: Stream, report: &mut FileReport) -> Result<(), Interruption> {
        let (mut reader, frame_zero) = (PcapReader::new(stream)?, self.frame);
        while let Some(record) = reader.next_record()? {
            let frame = match record {
                Record::Frame(frame) => frame,
                Record::Numbered => {
                    self.frame.0 += 1;
                    continue;
                }
                Record::TlsSecrets(secrets) => {
                    let secrets: Arc<str> = decode_text(secrets).into();
                    self.out.broadcast(|| Work::Secrets(Arc::clone(&secrets)))?;
                    continue;
                }
                Record::Other => continue,
            };
            self.frame.0 += 1;
            report.frames += 1;
            if let Some(time) = frame.time {
                self.router.advance(time, &mut self.out)?;
            }
            match self.link.unpack(&frame, self.router.now) {
                Unpacked::Udp(datagram) => {
                    report.udp_datagrams += 1;
                    if let Some(captured) = datagram.cut_at {
                        report.cut_at = Some(report.cut_at.map_or(captured, |shortest| shortest.min(captured)));
                    }
                    match frame.time {
                        Some(time) => self.router.route(
                            &datagram,
                            Moment::new(self.frame, time),
                            (frame_zero, report),
                            &mut self.out,
                        )?,
                        None => report.untimed += 1,
                    }
                }
                Unpacked::UnsupportedLink(link) => {
                    report.unsupported_link.get_or_insert_with(|| link.to_string());
                }
                Unpacked::Other => {}
            }
        }
        Ok(())
    }

    fn read_proxy_log(&mut self, stream: Stream, report: &mut FileReport) -> Result<(), Interruption> {
        let (mut reader, session) = (ProxyLogReader::new(stream)?, self.out.new_session());
        let opening = Opening {
            carrier: Carrier::ProxyLog,
            follows_ice: false,
            endpoints: None,
            file: (self.frame, Arc::clone(&report.name)),
        };
        self.out.send(session, Work::Open(session, Box::new(opening)))?;
        let outcome = loop {
            let packet = match reader.next_packet() {
                Ok(Some(packet)) => packet,
                end => break end.map(drop),
            };
            self.frame.0 += 1;
            report.frames += 1;
            let (side, at) =
                (if packet.to_server { Side::First } else { Side::Second }, Moment::new(self.frame, packet.time));
            self.out.send_bytes(session, side, at, packet.bytes)?;
        };
        self.out.close(&[session])?;
        Ok(outcome?)
    }

    fn read_fight_file(&mut self, stream: Stream, report: &FileReport) -> Result<(), Interruption> {
        let mut bytes = Vec::with_capacity(1 << 18);
        stream.take(FIGHT_FILE_SIZE.most as u64 + 1).read_to_end(&mut bytes).map_err(CaptureError::from)?;
        FIGHT_FILE_SIZE.check(bytes.len()).map_err(CaptureError::from)?;
        let text = decode_text(&bytes).into_owned();
        let provenance = file::read_provenance(&text)?;
        let key = provenance.session_identity();
        if self.saved_session.is_some_and(|(_, last)| last != key) {
            self.close_saved_session()?;
        }
        let &mut (session, _) = self.saved_session.get_or_insert_with(|| (self.out.new_session(), key));
        let saved = SavedFight { name: Arc::clone(&report.name), provenance, text };
        Ok(self.out.send(session, Work::SavedFight(session, Box::new(saved)))?)
    }

    fn close_saved_session(&mut self) -> Result<(), Stopped> {
        self.out.close(self.saved_session.take().map(|(session, _)| session).as_slice())
    }
}
