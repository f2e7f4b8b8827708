//! One live session: its transport feeds its Bedrock connection, which feeds its timeline.

use super::clock::SessionClock;
use super::command::{InputStart, NewSession};
use super::order::{BUSY, SLIP};
use super::{Encryption, Files, Options, SessionReport};
use crate::bedrock::{Buffers, Connection};
use crate::keys::Keyring;
use crate::model::{Carrier, DamageKind, Moment, PerSide, Refusal, Side, Span};
use crate::timeline::{SessionFacts, Timeline};
use crate::transport::nethernet::{NetherNet, webrtc};
use crate::transport::raknet::RakNet;
use crate::transport::{Delivery, PathStats, Receiver};
use std::net::SocketAddr;

enum Transport {
    RakNet(Box<RakNet>),
    NetherNet(Box<NetherNet>),
    ProxyLog,
    #[cfg(feature = "fuzzing")]
    PlainSctp(Box<crate::transport::nethernet::DataChannels>),
    /// It has refused to go on, and has been dropped with all that it held.
    Stopped(PerSide<PathStats>),
}

pub(crate) struct Session {
    carrier: Carrier,
    endpoints: Option<PerSide<SocketAddr>>,
    pub files: Vec<InputStart>,
    transport: Transport,
    connection: Connection,
    pub timeline: Timeline,
    refusal: Option<Refusal>,
    /// From its first traffic on.
    clock: Option<SessionClock>,
    pub cut_at: Option<usize>,
    /// It is DTLS, and nothing has shown it to be WebRTC yet.
    unknown_dtls: bool,
}

/// Everything above the transport, borrowed for one call to it.
struct GameLayer<'a> {
    connection: &'a mut Connection,
    timeline: &'a mut Timeline,
    refusal: &'a mut Option<Refusal>,
    keyring: &'a Keyring,
    buffers: &'a mut Buffers,
}

impl Receiver for GameLayer<'_> {
    /// After a refusal the transport runs on alone, for its figures.
    #[inline]
    fn receive(&mut self, sender: Side, delivery: Delivery<'_>) {
        if self.refusal.is_none()
            && let Err(refusal) = self.connection.receive(sender, delivery, self.keyring, self.buffers, self.timeline)
        {
            *self.refusal = Some(refusal);
        }
    }
}

impl Session {
    pub(crate) fn new(new: NewSession, options: &Options) -> Session {
        Session {
            carrier: new.carrier,
            endpoints: new.endpoints,
            files: vec![new.input],
            transport: match new.carrier {
                Carrier::Raknet => Transport::RakNet(Box::default()),
                Carrier::Nethernet => Transport::NetherNet(Box::default()),
                Carrier::ProxyLog => Transport::ProxyLog,
            },
            connection: Connection::new(new.carrier == Carrier::Raknet, options.protocol),
            timeline: Timeline::new(options.keeps_detail()),
            refusal: None,
            clock: None,
            cut_at: None,
            unknown_dtls: new.carrier == Carrier::Nethernet && !new.follows_ice,
        }
    }

    #[cfg(feature = "fuzzing")]
    pub(crate) fn skip_dtls(&mut self) {
        self.transport = Transport::PlainSctp(Box::default());
    }

    fn parts<'a>(&'a mut self, keyring: &'a Keyring, buffers: &'a mut Buffers) -> (&'a mut Transport, GameLayer<'a>) {
        let Session { transport, connection, timeline, refusal, .. } = self;
        (transport, GameLayer { connection, timeline, refusal, keyring, buffers })
    }

    /// Takes a datagram or a logged packet.
    #[inline]
    pub(crate) fn receive(
        &mut self,
        side: Side,
        mut at: Moment,
        bytes: &[u8],
        keyring: &Keyring,
        buffers: &mut Buffers,
    ) {
        let stamped = at.time;
        let clock = self.clock.get_or_insert_with(|| SessionClock::new(side, stamped));
        at.time = clock.advance(side, stamped);
        if clock.is_frozen() {
            self.refusal.get_or_insert(Refusal::FrozenClock);
        }
        // It was written too late to be put in its place.
        if at.time - stamped > SLIP && self.carrier != Carrier::ProxyLog {
            self.timeline.distrust_clock(DamageKind::WrongTimestamp, stamped, at);
        }
        self.unknown_dtls = self.unknown_dtls && !webrtc::shows_webrtc(bytes);
        let (transport, mut game) = self.parts(keyring, buffers);
        let outcome = match transport {
            Transport::RakNet(raknet) => raknet.datagram(side, at, bytes, &mut game),
            Transport::NetherNet(nethernet) => nethernet.datagram(side, at, bytes, keyring, &mut game),
            Transport::ProxyLog => game.connection.logged_packet(side, bytes, at, game.timeline),
            #[cfg(feature = "fuzzing")]
            Transport::PlainSctp(channels) => channels.packet(side, at, bytes, &mut game),
            Transport::Stopped(_) => Ok(()),
        };
        if let Err(refusal) = outcome {
            self.refusal.get_or_insert(refusal);
            // Whatever the transport still holds may show a gap before an attack that has been taken already.
            self.timeline.distrust_until(at);
            self.transport = Transport::Stopped(self.transport.stats());
        }
    }

    /// Whether it has been read far enough to show that no further key would change it.
    pub(crate) fn needs_no_key(&self) -> bool {
        self.timeline.attacks > 0 || self.encryption(self.refusal.as_ref()) == Encryption::KeyFits
    }

    pub(crate) fn clock_fault(&mut self, kind: DamageKind, at: Moment) {
        self.timeline.distrust_clock(kind, at.time - BUSY, at);
    }

    /// Lets the session's clock run on without it. One that has left unannounced would keep its memory to the timeout.
    pub(crate) fn idle(&mut self, silence: Span) {
        // An attack that is still held back needs the past as it was.
        if let Some(SessionClock { last, .. }) = self.clock
            && !self.transport.holds_back()
            && !self.connection.holds_back()
        {
            self.timeline.idle_until(last + silence);
        }
    }

    /// Returns the facts too, if the session's fights can be trusted.
    pub(crate) fn finish(
        &mut self,
        number: u32,
        keyring: &Keyring,
        buffers: &mut Buffers,
    ) -> (SessionReport, Option<SessionFacts>) {
        let (start, end) = self.clock.as_ref().map(|clock| (clock.first, clock.last)).unwrap_or_default();
        // One that is too short to be found frozen as it goes.
        if start == end && self.timeline.attacks > 0 {
            self.refusal.get_or_insert(Refusal::FrozenClock);
        }
        self.connection.end = Some(end);
        let (transport, mut game) = self.parts(keyring, buffers);
        let outcome = match transport {
            Transport::RakNet(raknet) => {
                raknet.finish(&mut game);
                Ok(())
            }
            Transport::NetherNet(nethernet) => nethernet.finish(&mut game),
            #[cfg(feature = "fuzzing")]
            Transport::PlainSctp(channels) => {
                channels.finish(&mut game);
                Ok(())
            }
            Transport::ProxyLog | Transport::Stopped(_) => Ok(()),
        };
        let stats = self.transport.stats();
        let refusal = self.refusal.take().or(outcome.err()).or_else(|| self.connection.finish(keyring).err());
        let encryption = self.encryption(refusal.as_ref());
        // What a wrong layout misreads can run into a limit, which would leave the fights before it standing.
        let refusal = self.root_cause(self.connection.wrong_layout().or(refusal), &stats);
        let refusal = refusal.map(|refusal| self.allow_for_other_traffic(refusal));
        self.timeline.finish();

        let client = self.connection.client.unwrap_or(Side::First);
        let [client_leg, server_leg] = [client.other(), client].map(|sender| stats[sender].shortest_round_trip);
        let protocol = self.connection.protocol.map(|protocol| protocol.number);
        let facts = protocol.filter(|_| !refusal.as_ref().is_some_and(Refusal::voids_the_session)).map(|protocol| {
            SessionFacts {
                number,
                attacker: self.connection.player.clone().unwrap_or_default(),
                protocol,
                carrier: self.carrier,
                dense_probes: self.timeline.has_dense_probes(),
                client_leg: client_leg.unwrap_or(Span::ZERO),
                server_leg: server_leg.unwrap_or(Span::ZERO),
            }
        });
        let (datagrams, lost) =
            stats.0.iter().fold((0, 0), |(all, lost), path| (all + path.datagrams, lost + path.lost));
        let report = SessionReport {
            number,
            files: Files(self.files.as_slice().into()),
            carrier: self.carrier,
            from_fight_files: false,
            endpoints: self.endpoints.map(|endpoints| [endpoints[client], endpoints[client.other()]]),
            client_is_known: self.connection.client.is_some(),
            protocol,
            player: self.connection.player.clone(),
            start,
            duration: end - start,
            loss: (datagrams > 0).then(|| (lost as f64 / datagrams as f64).min(1.0)),
            round_trip: client_leg.zip(server_leg).map(|(there, back)| there + back),
            encryption,
            attacks: self.timeline.attacks.into(),
            refusal,
            damage: [self.connection.damage.entries(), self.timeline.damage.entries()].concat(),
            cut_at: self.cut_at,
        };
        (report, facts)
    }

    /// A faulty capture makes the later stages fail in ways that would mislead.
    fn root_cause(&self, refusal: Option<Refusal>, stats: &PerSide<PathStats>) -> Option<Refusal> {
        let one_way = self.carrier == Carrier::Raknet
            && self.connection.batches > 1
            && stats.0.iter().any(|path| path.datagrams == 0);
        match (refusal, self.cut_at) {
            (Some(Refusal::Limit(limit)), _) => Some(limit.into()),
            (_, Some(captured)) if self.timeline.attacks == 0 => Some(Refusal::SnapshotLength(captured)),
            _ if one_way => Some(Refusal::OneDirection),
            (refusal, _) => refusal,
        }
    }

    /// DTLS that no key has opened may be anybody's.
    fn allow_for_other_traffic(&self, refusal: Refusal) -> Refusal {
        match refusal {
            Refusal::NoDtlsKey { .. }
            | Refusal::NoDtlsHandshake
            | Refusal::UnsupportedDtls(_)
            | Refusal::SnapshotLength(_)
                if self.unknown_dtls && self.connection.batches == 0 =>
            {
                Refusal::UnknownDtls(Box::new(refusal))
            }
            _ => refusal,
        }
    }

    fn encryption(&self, refusal: Option<&Refusal>) -> Encryption {
        let is_dtls = self.carrier == Carrier::Nethernet;
        match refusal {
            Some(Refusal::NoKey | Refusal::NoDtlsKey { .. }) => Encryption::NoKey,
            Some(Refusal::WrongKey | Refusal::WrongDtlsKey) => Encryption::WrongKey,
            _ if self.connection.is_decrypted() || (is_dtls && self.connection.batches > 0) => Encryption::KeyFits,
            _ if self.connection.is_encrypted() || is_dtls => Encryption::Untested,
            _ => Encryption::None,
        }
    }
}

impl Transport {
    fn holds_back(&self) -> bool {
        match self {
            Transport::RakNet(raknet) => raknet.holds_back(),
            Transport::NetherNet(nethernet) => nethernet.holds_back(),
            #[cfg(feature = "fuzzing")]
            Transport::PlainSctp(_) => true,
            Transport::ProxyLog | Transport::Stopped(_) => false,
        }
    }

    fn stats(&self) -> PerSide<PathStats> {
        PerSide(Side::BOTH.map(|side| match self {
            Transport::RakNet(raknet) => raknet.stats(side),
            Transport::NetherNet(nethernet) => nethernet.stats(side),
            #[cfg(feature = "fuzzing")]
            Transport::PlainSctp(_) => PathStats::default(),
            Transport::ProxyLog => PathStats::default(),
            Transport::Stopped(stats) => stats[side],
        }))
    }
}
