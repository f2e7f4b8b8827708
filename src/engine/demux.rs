//! The first stage: numbers the frames of every input, and passes each session's bytes on to its shard.

use super::command::{Broadcast, FightFileText, InputStart, NewSession, SessionCommand, SessionId, Shards};
use super::order::{Ordered, TimeOrder, WINDOW};
use super::router::{FlowKey, Router};
use super::{FileProblem, FileReport, InputName, Pause};
use crate::capture::{Direction, LinkDecoder, LinkFrame, PcapRecord, ProxyPacket, UdpDatagram, Unpacked};
use crate::model::{Carrier, FrameId, Moment, Side, Timestamp, decode_text};
use crate::timeline::file::{self, SessionIdentity};
use std::sync::Arc;

/// An input that is being read.
pub(crate) struct OpenInput {
    pub(super) start: InputStart,
    pub(super) report: FileReport,
}

pub(crate) struct Demux<S> {
    pub shards: S,
    order: TimeOrder,
    router: Router,
    link: LinkDecoder,
    /// The last that was numbered.
    frame: FrameId,
    /// The session that the last fight file came from. The next may come from it too.
    saved_session: Option<(SessionId, SessionIdentity)>,
}

impl<S: Shards> Demux<S> {
    pub(crate) fn new(shards: S) -> Demux<S> {
        Demux {
            shards,
            order: TimeOrder::default(),
            router: Router::default(),
            link: LinkDecoder::default(),
            frame: FrameId(0),
            saved_session: None,
        }
    }

    /// The newest time in the current recording.
    pub(crate) fn now(&self) -> Timestamp {
        self.order.now()
    }

    pub(crate) fn is_open(&self, flow: &FlowKey) -> bool {
        self.router.knows(flow)
    }

    pub(crate) fn begin_input(&self, name: &Arc<InputName>) -> OpenInput {
        OpenInput {
            start: InputStart { frame_zero: self.frame, name: Arc::clone(name) },
            report: FileReport::new(name),
        }
    }

    /// Begins an input in which the open sessions go on, as in the next file of a rotation.
    pub(crate) fn begin_continuation(&mut self, name: &Arc<InputName>) -> OpenInput {
        let input = self.begin_input(name);
        self.shards.broadcast(Broadcast::NextInput(input.start.clone()));
        input
    }

    /// Reports the input, with the problem that ended it early. Its sessions stay open.
    pub(crate) fn end_input(&mut self, mut input: OpenInput, problem: Option<FileProblem>) {
        self.order.flush(&mut routing(&mut self.router, &mut input, &mut self.shards));
        self.shards.report(FileReport { problem, contents: self.link.take_contents(), ..input.report });
    }

    /// Ends every connection, as no later input continues them.
    pub(crate) fn end_recording(&mut self) {
        self.router.close_all(&mut self.shards);
        self.order = TimeOrder::default();
        self.link = LinkDecoder::default();
    }

    /// Ends the session that the last fight files came from.
    pub(crate) fn end_fight_files(&mut self) {
        if let Some((session, _)) = self.saved_session.take() {
            self.shards.close(&[session]);
        }
    }

    pub(crate) fn handle_timeout(&mut self, input: &mut OpenInput, now: Timestamp) {
        if now > self.now() {
            self.order.flush(&mut routing(&mut self.router, input, &mut self.shards));
            self.router.advance(self.order.steady(now), &mut self.shards);
        }
    }

    pub(super) fn handle_pause(&mut self, input: &mut OpenInput, pause: &Pause) {
        match *pause {
            Pause::Keys(ref text) => self.shards.broadcast(Broadcast::Secrets(Arc::clone(text))),
            // Until then a frame may still come that belongs before those which are held.
            Pause::Quiet(silence) if silence < WINDOW => {}
            Pause::Quiet(silence) => {
                self.order.flush(&mut routing(&mut self.router, input, &mut self.shards));
                self.router.close_after(silence, &mut self.shards);
            }
        }
    }

    #[inline]
    pub(crate) fn handle_record(&mut self, input: &mut OpenInput, record: PcapRecord<'_>) {
        match record {
            PcapRecord::Frame(frame) => self.handle_frame(input, &frame),
            PcapRecord::Numbered => self.frame.0 += 1,
            PcapRecord::TlsSecrets(secrets) => self.shards.broadcast(Broadcast::Secrets(decode_text(secrets).into())),
            PcapRecord::Other => {}
        }
    }

    #[inline]
    fn handle_frame(&mut self, input: &mut OpenInput, frame: &LinkFrame<'_>) {
        let number = self.count_frame(input);
        let datagram = match self.link.unpack(frame, self.order.now().max(frame.time.unwrap_or_default())) {
            Unpacked::Udp(datagram) => {
                input.report.count_datagram(&datagram);
                input.report.untimed += u64::from(frame.time.is_none());
                Some(datagram)
            }
            Unpacked::UnsupportedLink(link) => {
                input.report.unsupported_link.get_or_insert_with(|| link.to_string());
                None
            }
            Unpacked::Other => None,
        };
        if let Some(time) = frame.time {
            let out = &mut routing(&mut self.router, input, &mut self.shards);
            self.order.push(Moment::new(number, time), datagram.as_ref(), out);
        }
    }

    /// Takes a datagram that came without its link and IP headers.
    pub(crate) fn handle_datagram(&mut self, input: &mut OpenInput, time: Timestamp, datagram: &UdpDatagram<'_>) {
        let at = Moment::new(self.count_frame(input), time);
        input.report.count_datagram(datagram);
        self.order.push(at, Some(datagram), &mut routing(&mut self.router, input, &mut self.shards));
    }

    /// Opens a session that has no addresses, and which its caller must close.
    pub(crate) fn open_session(&mut self, input: &OpenInput, carrier: Carrier) -> SessionId {
        let session = self.router.ids.issue();
        let new = NewSession { carrier, endpoints: None, input: input.start.clone(), follows_ice: false };
        self.shards.command(session, SessionCommand::Open(Box::new(new)));
        session
    }

    pub(crate) fn handle_logged_packet(&mut self, input: &mut OpenInput, session: SessionId, packet: ProxyPacket<'_>) {
        let side = match packet.direction {
            Direction::ToServer => Side::First,
            Direction::ToClient => Side::Second,
        };
        let at = Moment::new(self.count_frame(input), packet.time);
        self.shards.traffic(session, side, at, packet.bytes);
    }

    /// Parses only the header, and leaves the rest to the shard.
    pub(crate) fn handle_fight_file(&mut self, input: &OpenInput, text: String) -> Result<(), FileProblem> {
        let provenance = file::read_provenance(&text)?;
        let key = provenance.session_identity();
        if self.saved_session.is_some_and(|(_, last)| last != key) {
            self.end_fight_files();
        }
        let &mut (session, _) = self.saved_session.get_or_insert_with(|| (self.router.ids.issue(), key));
        let file = FightFileText { name: Arc::clone(&input.start.name), provenance, text };
        self.shards.command(session, SessionCommand::FightFile(Box::new(file)));
        Ok(())
    }

    #[inline]
    fn count_frame(&mut self, input: &mut OpenInput) -> FrameId {
        self.frame.0 += 1;
        input.report.frames += 1;
        self.frame
    }
}

/// Takes what comes out of the window to the router.
#[inline]
fn routing(router: &mut Router, input: &mut OpenInput, shards: &mut impl Shards) -> impl FnMut(Ordered<'_>) {
    move |ordered| match ordered {
        Ordered::Frame { at, datagram, is_stray } => {
            router.advance(at.time, shards);
            if let Some(datagram) = datagram {
                router.route(&datagram, at, input, shards);
                if is_stray {
                    router.note_stray(&datagram, at, shards);
                }
            }
        }
        Ordered::Step { at, offset } => router.note_step(at, offset, shards),
        Ordered::NewRecording => router.close_all(shards),
    }
}
