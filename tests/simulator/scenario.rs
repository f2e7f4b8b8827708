//! Everything that is drawn once for a session.

use super::random::Random;
use super::{MILLISECOND, Micros, TICK};

#[derive(Clone, Copy, Debug)]
pub struct Scenario {
    pub seed: u64,
    pub hitbox: Hitbox,
    /// Whether the capture misses one frame in 1,000.
    pub misses_frames: bool,
    pub hits: usize,
    pub client: Client,
    pub server: Server,
    /// From the server to the proxy, or else to the client.
    pub path: Path,
    pub proxy: Option<Proxy>,
    pub captured_at: End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Hitbox {
    Honest,
    /// 0.15 larger on every side.
    Larger,
    /// 0.25 larger on one swing in four.
    PartTime,
    /// An honest box, hit from as far as the game allows, from 3.3 blocks, and from 4.
    AtLimit,
    LongReach,
    LongerReach,
}

impl Hitbox {
    pub fn reach(self) -> f32 {
        match self {
            Hitbox::LongReach => 3.3,
            Hitbox::LongerReach => 4.0,
            _ => 3.0,
        }
    }

    /// The least and the most that the player tries to keep from the target's middle, which is 0.4 inside its box.
    fn kept_distance(self) -> [f32; 2] {
        match self {
            Hitbox::Honest | Hitbox::Larger | Hitbox::PartTime => [1.2, 3.0],
            Hitbox::AtLimit | Hitbox::LongReach | Hitbox::LongerReach => [self.reach() - 0.3, self.reach() + 0.5],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    Server,
    Client,
}

#[derive(Clone, Copy, Debug)]
pub struct Client {
    pub kind: Kind,
    pub frames_a_second: u64,
    /// The mean time between stalls of up to 300 ms.
    pub stalls_every: Option<Micros>,
    /// Whether the ticks that a stall held up are run after it.
    pub catches_up: bool,
    /// Whether its ticks fall due just as the moves arrive.
    pub ticks_on_arrival: bool,
    pub camera_between_ticks: bool,
    pub sneaks: bool,
    pub swings: Swings,
    pub clicks_a_second: u64,
    /// The standard deviation of the aim at the target, in blocks.
    pub aim_error: f32,
    pub kept_distance: [f32; 2],
    pub stack: Stack,
}

/// Which box a client aims at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Snap,
    Lerp,
    Drawn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Swings {
    OnFrames,
    BeforeTicks,
    AfterTicks,
}

#[derive(Clone, Copy, Debug)]
pub struct Server {
    pub probes: Probes,
    pub sends_deltas: bool,
    /// The chance that a tick's moves are held back, to go with a later tick's.
    pub burstiness: f32,
    pub target_sneaks: bool,
    /// How far from the world's origin the fight is, which decides how coarse an f32 is.
    pub arena: f32,
    pub stack: Stack,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probes {
    None,
    /// One in so many ticks.
    Sparse(u64),
    EveryBatch,
}

/// It ends one connection and opens another, so it acknowledges for whoever is behind it.
#[derive(Clone, Copy, Debug)]
pub struct Proxy {
    /// To the client.
    pub path: Path,
    pub stack: Stack,
}

/// The timers of a RakNet implementation. Zero means at once.
#[derive(Clone, Copy, Debug)]
pub struct Stack {
    pub flush_every: Micros,
    pub ack_every: Micros,
}

#[derive(Clone, Copy, Debug)]
pub struct Path {
    pub down: Micros,
    pub up: Micros,
    /// The mean of what each datagram takes on top.
    pub jitter: Micros,
    pub reorders: bool,
    pub loss: f32,
}

impl Scenario {
    /// A seed gives the same client, network and server with any `hitbox`.
    pub fn draw(seed: u64, hitbox: Hitbox) -> Scenario {
        let random = &mut Random::new(seed).fork();
        let far = Path::draw(random);
        let proxy = random.chance(0.35).then(|| Proxy { path: far, stack: Stack::draw(random) });
        Scenario {
            seed,
            hitbox,
            misses_frames: false,
            hits: random.whole(100..251) as usize,
            client: Client::draw(random, hitbox),
            server: Server::draw(random),
            path: if proxy.is_some() { Path::draw_short(random) } else { far },
            proxy,
            captured_at: random.pick(&[End::Server, End::Server, End::Client]),
        }
    }
}

impl Client {
    fn draw(random: &mut Random, hitbox: Hitbox) -> Client {
        let any_rate = random.whole(24..145);
        Client {
            kind: random.pick(&[Kind::Snap, Kind::Lerp, Kind::Drawn]),
            frames_a_second: random.pick(&[30, 60, any_rate, any_rate]),
            stalls_every: random.chance(0.4).then(|| random.whole(2000..15_000) * MILLISECOND),
            catches_up: random.chance(0.5),
            ticks_on_arrival: random.chance(0.2),
            camera_between_ticks: random.chance(0.5),
            sneaks: random.chance(0.4),
            swings: random.pick(&[Swings::OnFrames, Swings::OnFrames, Swings::BeforeTicks, Swings::AfterTicks]),
            clicks_a_second: random.whole(4..15),
            aim_error: random.real(0.08..0.35),
            kept_distance: hitbox.kept_distance(),
            stack: Stack::draw(random),
        }
    }
}

impl Server {
    fn draw(random: &mut Random) -> Server {
        let sparse = Probes::Sparse(random.whole(5..41));
        Server {
            probes: random.pick(&[Probes::None, Probes::None, sparse, Probes::EveryBatch]),
            sends_deltas: random.chance(0.5),
            burstiness: if random.chance(0.3) { random.real(0.05..0.5) } else { 0.0 },
            target_sneaks: random.chance(0.4),
            arena: random.pick(&[30.0, 300.0, 300.0, 3000.0]),
            stack: Stack::draw(random),
        }
    }
}

impl Stack {
    fn draw(random: &mut Random) -> Stack {
        let slow = random.whole(20..101);
        Stack {
            flush_every: random.pick(&[0, 10 * MILLISECOND, TICK]),
            ack_every: random.pick(&[0, 10, 10, slow]) * MILLISECOND,
        }
    }
}

impl Path {
    fn draw(random: &mut Random) -> Path {
        let longest = if random.chance(0.8) { 100 } else { 400 } * MILLISECOND;
        let down = random.whole(0..longest);
        let most_jitter = random.pick(&[1, 5, 15]) * MILLISECOND;
        Path {
            down,
            up: ((down as f32 * random.real(0.7..1.3)) as Micros).min(longest),
            jitter: random.whole(0..most_jitter),
            reorders: random.chance(0.25),
            loss: if random.chance(0.35) { random.real(0.0..0.05) } else { 0.0 },
        }
    }

    /// Between a proxy and its server, which are in one rack or one region.
    fn draw_short(random: &mut Random) -> Path {
        let longest = random.pick(&[1, 20]) * MILLISECOND;
        let delay = random.whole(0..longest);
        Path { down: delay, up: delay, jitter: random.whole(0..MILLISECOND / 2), reorders: false, loss: 0.0 }
    }
}

impl Scenario {
    /// The one that ends at the client.
    pub fn outer_path(&self) -> Path {
        self.proxy.map_or(self.path, |proxy| proxy.path)
    }
}

impl std::fmt::Display for Scenario {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Scenario { seed, hitbox, client, server, path, proxy, captured_at, .. } = self;
        write!(f, "Seed {seed}, {hitbox:?}, captured at the {captured_at:?}: {client:?} {server:?} {path:?} {proxy:?}")
    }
}
