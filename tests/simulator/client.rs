//! The game's loop. Each frame reads the network, runs the ticks that are due, and turns the view.

use super::message::Message;
use super::player::Player;
use super::random::Random;
use super::scenario::{self, Hitbox, Scenario, Swings};
use super::sight::{Cuboid, PADDING, Ray, Sight};
use super::{MILLISECOND, Micros, SECOND, TICK};
use crate::support::packets::Input;
use glam::Vec3;

const LONGEST_STALL: Micros = 300 * MILLISECOND;
/// Nobody attacks in the moment that they join.
const FIRST_CLICK: Micros = SECOND;

/// What really happened at one attack.
#[derive(Clone, Copy, Debug)]
pub struct Hit {
    pub at: Micros,
    pub sight: Sight,
    pub ray: Ray,
    pub click: Vec3,
    pub padding: f32,
    /// The share of the tick that had passed.
    pub partial: f32,
}

pub struct Client {
    /// With the time of arrival.
    pub inbox: Vec<(Micros, Message)>,
    pub outbox: Vec<Message>,
    pub hits: Vec<Hit>,
    scenario: Scenario,
    game: Option<Game>,
    last_frame: Micros,
    random: Random,
}

/// What exists once the target has appeared.
struct Game {
    traits: scenario::Client,
    sight: Sight,
    player: Player,
    ticks: u64,
    /// No two machines' clocks run quite alike.
    tick_length: Micros,
    next_tick: Micros,
    next_click: Micros,
    partial: f32,
    has_missed: bool,
}

impl Client {
    pub fn new(scenario: &Scenario, random: Random) -> Client {
        let outbox = vec![Message::RequestSettings];
        Client { inbox: Vec::new(), outbox, hits: Vec::new(), scenario: *scenario, game: None, last_frame: 0, random }
    }

    /// Returns the time of the next frame.
    pub fn frame(&mut self, now: Micros) -> Micros {
        for (arrival, message) in std::mem::take(&mut self.inbox) {
            self.read(arrival, message);
        }
        if let Some(mut game) = self.game.take() {
            self.play(&mut game, now);
            self.game = Some(game);
        }
        self.last_frame = now;
        now + self.frame_length()
    }

    fn read(&mut self, arrival: Micros, message: Message) {
        match (message, &mut self.game) {
            (Message::NetworkSettings, _) => self.outbox.push(Message::Login),
            (Message::Probe(stamp), _) => self.outbox.push(Message::Echo(stamp)),
            (Message::Spawn { feet }, _) => {
                self.game = Some(Game::new(self.scenario.client, feet, arrival, &mut self.random));
            }
            (Message::Move { feet, is_teleport }, Some(game)) => game.sight.moved(feet, is_teleport),
            (Message::Delta { feet, .. }, Some(game)) => game.sight.moved(feet, false),
            (Message::Height(height), Some(game)) => game.sight.height = height,
            _ => {}
        }
    }

    fn play(&mut self, game: &mut Game, now: Micros) {
        if !game.traits.catches_up && now >= game.next_tick + game.tick_length {
            game.next_tick = now;
        }
        let is_tick_due = now >= game.next_tick;
        if is_tick_due && game.traits.swings == Swings::BeforeTicks {
            self.swing_if_due(game, now);
        }
        while now >= game.next_tick {
            self.outbox.push(game.tick());
        }
        game.partial = 1.0 - ((game.next_tick - now) as f32 / game.tick_length as f32).min(1.0);
        let chest = game.aimed_at() + Vec3::Y * game.sight.height * 0.7;
        game.player.look(chest, now - self.last_frame, game.partial);
        if game.traits.swings == Swings::OnFrames || (is_tick_due && game.traits.swings == Swings::AfterTicks) {
            self.swing_if_due(game, now);
        }
    }

    fn swing_if_due(&mut self, game: &mut Game, now: Micros) {
        if now < game.next_click || self.hits.len() == self.scenario.hits {
            return;
        }
        let usual_gap = SECOND / game.traits.clicks_a_second;
        game.next_click = (game.next_click + self.random.whole(usual_gap / 2..usual_gap * 3 / 2)).max(now);
        let padding = match self.scenario.hitbox {
            Hitbox::Larger => PADDING + 0.15,
            Hitbox::PartTime if self.random.chance(0.25) => PADDING + 0.25,
            _ => PADDING,
        };
        let ray = game.player.ray(game.partial);
        match ray.strike(Cuboid::of_player(game.aimed_at(), game.sight.height, padding), self.scenario.hitbox.reach()) {
            Some(click) => {
                self.outbox.push(Message::Attack { position: game.player.position(), click });
                self.hits.push(Hit { at: now, sight: game.sight, ray, click, padding, partial: game.partial });
            }
            None => game.has_missed = true,
        }
    }

    fn frame_length(&mut self) -> Micros {
        let usual = SECOND / self.scenario.client.frames_a_second;
        match self.scenario.client.stalls_every {
            Some(gap) if self.random.chance(usual as f32 / gap as f32) => self.random.whole(TICK..LONGEST_STALL),
            _ => self.random.whole(usual * 9 / 10..usual * 11 / 10),
        }
    }
}

impl Game {
    fn new(traits: scenario::Client, target: Vec3, arrival: Micros, random: &mut Random) -> Game {
        let phase = if traits.ticks_on_arrival { TICK } else { random.whole(0..TICK) };
        Game {
            traits,
            sight: Sight::spawned(target),
            player: Player::facing(target, traits, random.fork()),
            ticks: 0,
            tick_length: random.whole(TICK - 5..TICK + 6),
            next_tick: arrival + phase,
            next_click: arrival + FIRST_CLICK,
            partial: 0.0,
            has_missed: false,
        }
    }

    fn aimed_at(&self) -> Vec3 {
        self.sight.aimed_at(self.traits.kind, self.partial)
    }

    fn tick(&mut self) -> Message {
        self.ticks += 1;
        self.next_tick += self.tick_length;
        self.sight.tick();
        self.player.tick(self.aimed_at());
        Message::Input(Input {
            tick: self.ticks,
            view: self.player.view,
            position: self.player.position().into(),
            is_sneaking: self.player.is_sneaking,
            missed_swing: std::mem::take(&mut self.has_missed),
        })
    }
}
