//! The inference on small fights that can be worked out by hand. The first is the example in `docs/inference.md`.

use super::bounds::{self, Bound};
use super::search::{Effort, search};
use super::standing::Proof;
use super::{Client, Standing, calibrate, proof, reconstruct};
use crate::model::{Carrier, FrameId, Moment, RuntimeId, Span, Timestamp};
use crate::replay::server::{clicks, confirm};
use crate::replay::{Click, Step};
use crate::settings::Settings;
use crate::timeline::{
    Attack, Calibration, Change, ClientFit, ClientKind, ClientModel, Event, Fight, Gap, GapKind, Lag, Move,
    SessionFacts, Shape, Size, Tick,
};
use crate::transport::Ack;
use glam::DVec3;

const PLAYER: Size = Size { width: 0.6, height: 1.8 };
const LAG: Lag = Lag::around(Span::millis(60));

fn at(millis: i64) -> Moment {
    Moment::new(FrameId(millis.cast_unsigned()), Timestamp::default() + Span::millis(millis))
}

fn facts() -> SessionFacts {
    SessionFacts {
        number: 1,
        attacker: String::new(),
        protocol: 2225,
        carrier: Carrier::Raknet,
        dense_probes: false,
        client_leg: Span::millis(2),
        server_leg: Span::ZERO,
    }
}

/// Move `k` passes at `50k` ms, and a proxy acknowledges it 2 ms later. Input `k` passes at `50k + 5`.
fn fight(ticks: i64, path: impl Fn(f64) -> DVec3) -> Fight {
    let event = |millis, change| {
        let ack = Some(Ack { at: at(millis + 2), passed: at(millis).time });
        Event { change, sent: at(millis), ack, echo: None, held: None, probed: false }
    };
    let spawn = [Change::Shape(Shape { size: Some(PLAYER), ..Shape::default() }), Change::Spawn { feet: path(0.0) }];
    let moves = (1..ticks).map(|k| event(50 * k, Change::Move(Move { feet: path(k as f64), ..Move::default() })));
    let tick = |k: i64| Tick { at: at(50 * k + 5), seen: at(50 * k + 5).time, number: k.cast_unsigned() };
    Fight {
        target_id: RuntimeId(2),
        target: String::new(),
        target_is_player: true,
        guest: 0,
        events: spawn.map(|change| event(0, change)).into_iter().chain(moves).collect(),
        ticks: (0..ticks).map(tick).collect(),
        attacks: Vec::new(),
        gaps: Vec::new(),
        detail: None,
    }
}

fn walking(k: f64) -> DVec3 {
    DVec3::X * 0.3 * k
}

fn weaving(k: f64) -> DVec3 {
    DVec3::new(2.0 * (k / 7.0).sin(), 0.0, (k / 11.0).cos())
}

/// An attack 10 ms after input `tick`.
fn attack(fight: &mut Fight, tick: i64, click: DVec3) {
    let (number, at) = (fight.attacks.len() as u32 + 1, at(50 * tick + 15));
    let eye = click - DVec3::X;
    let (aim, stance) = (None, None);
    fight.attacks.push(Attack {
        number,
        at,
        seen: at.time,
        eye,
        click: Some(click),
        aim,
        stance,
        arm: None,
        swings: 1,
        hits: 1,
    });
}

fn with_client<T>(fight: &Fight, act: impl FnOnce(&Client<'_>) -> T) -> T {
    let settings = Settings::default();
    let clicks: Vec<Click> = fight.attacks.iter().map(|attack| Click::of(attack, Some(PLAYER), 0.1)).collect();
    act(&Client::new(fight, &clicks, &settings))
}

fn is_proven(fight: &Fight) -> Vec<bool> {
    with_client(fight, |client| {
        let bounds = bounds::within(&client.bounds, &fight.events, &client.slots, &facts(), Span::millis(700));
        proof::outside_every_box(client, &bounds)
    })
}

/// A weaving target, clicked every fourth tick by a client whose lag is always `lag`, on a box padded by `padding(n)`.
fn duel(kind: ClientKind, lag: Span, padding: impl Fn(usize) -> f64) -> Fight {
    let mut fight = fight(400, weaving);
    (60..390).step_by(4).for_each(|tick| attack(&mut fight, tick, DVec3::ONE));
    let holdings = with_client(&fight, |client| client.holdings(&client.plain_history(lag)));
    for (n, (attack, holding)) in fight.attacks.iter_mut().zip(holdings).enumerate() {
        let (from, to) = holding.view.aimed_between(kind);
        let click = from.lerp(to, (n as f64 * 0.618).fract()) + DVec3::new(-0.3 - padding(n), 1.5, 0.1);
        (attack.eye, attack.click) = (click - DVec3::X, Some(click));
    }
    fight
}

fn audit(fight: &Fight) -> (Calibration, Vec<Standing>) {
    let settings = Settings::default();
    let mut server = confirm(fight, &facts(), &settings);
    let clicks = clicks(fight, &server, &settings);
    let client = Client::new(fight, &clicks, &settings);
    let calibration = calibrate(std::slice::from_ref(&client), &facts(), &settings);
    let sides = reconstruct(&client, &mut server, &facts(), &calibration).attacks;
    (calibration, sides.iter().map(|side| side.standing).collect())
}

#[test]
fn a_click_shows_that_a_move_came_a_tick_early() {
    let mut fight = fight(60, walking);
    attack(&mut fight, 40, DVec3::new(10.5, 1.5, 0.0));
    with_client(&fight, |client| {
        let lerp_x = |history: &[usize]| (client.holdings(history)[0].view.lerp.current.x * 1e3).round() / 1e3;
        assert_eq!(lerp_x(&client.plain_history(LAG.usual)), 10.8);
        let tick = &client.slots[40];
        assert_eq!((tick.step, client.timing.age(40, tick)), (Step::Tick(40), Span::millis(55)));
        assert!((client.timing.still_to_come(40, tick, LAG) - 0.73).abs() < 0.005);
        let model = ClientModel { kind: ClientKind::Lerp, lag: LAG, larger_padding: None };
        assert_eq!(lerp_x(&search(client, &model, Effort::Thorough).history), 10.9);
    });
}

#[test]
fn only_a_click_beyond_every_timing_is_proven() {
    let proven = |click: [f64; 3]| {
        let mut fight = fight(60, walking);
        attack(&mut fight, 40, click.into());
        is_proven(&fight)[0]
    };
    assert!(proven([10.9, 1.5, 0.65]) && !proven([10.9, 1.5, 0.4]), "beside the path");
    assert!(proven([10.9, 1.95, 0.0]) && !proven([10.9, 1.9, 0.0]), "above it");
    assert!(proven([12.45, 1.5, 0.0]) && !proven([12.4, 1.5, 0.0]), "ahead of the newest move");
    assert!(proven([5.5, 1.5, 0.0]) && !proven([6.5, 1.5, 0.0]), "behind the oldest lerp");
}

#[test]
fn nothing_is_proven_where_a_position_may_have_been_missed() {
    let mut whole = fight(100, walking);
    [60, 99].into_iter().for_each(|tick| attack(&mut whole, tick, DVec3::new(15.0, 1.5, 3.0)));
    assert_eq!(is_proven(&whole), [true, true]);

    let mut holed = whole.clone();
    holed.gaps.push(Gap { kind: GapKind::ServerData, since: at(2400).time, until: at(2450) });
    assert_eq!(is_proven(&holed), [false, true]);

    let mut stale = whole.clone();
    stale.events[50].change = Change::Move(Move { feet: walking(49.0), stale: true, ..Move::default() });
    assert_eq!(is_proven(&stale), [false, true]);
}

#[test]
fn an_ack_bounds_nothing_and_an_own_echo_pins_its_batch() {
    let mut fight = fight(4, walking);
    attack(&mut fight, 3, DVec3::ONE);
    let bounds = |fight: &Fight| with_client(fight, |client| client.bounds.clone());
    assert_eq!(bounds(&fight)[3], Bound { least: 0, most: 5 });
    (fight.events[3].echo, fight.events[3].held) = (Some(at(160)), Some(at(160)));
    assert_eq!(bounds(&fight)[3..], [Bound { least: 0, most: 3 }, Bound { least: 4, most: 5 }]);
}

#[test]
fn inputs_that_were_held_up_keep_their_places_on_the_clock() {
    let mut fight = fight(40, walking);
    attack(&mut fight, 39, DVec3::ONE);
    // Input 10 is resent, and 20 to 22 pass together after a stall.
    fight.ticks[10].seen = at(700).time;
    fight.ticks[20..22].iter_mut().for_each(|tick| tick.seen = at(1105).time);
    let made = |tick: usize| {
        let made = with_client(&fight, |client| client.slots[tick].made);
        [made.earliest - at(0).time, made.likely - at(0).time, made.spread].map(|span| span.as_millis().round())
    };
    assert_eq!(made(10), [506.0, 506.0, 0.0]);
    assert_eq!(made(20), [1006.0, 1056.0, 50.0]);
}

#[test]
fn each_honest_kind_is_found_at_any_lag_behind_a_proxy() {
    let kinds = [
        (ClientKind::Snap, ClientFit::Snap),
        (ClientKind::Lerp, ClientFit::Lerp),
        (ClientKind::Drawn, ClientFit::Drawn),
    ];
    for ((kind, fit), lag) in kinds.into_iter().flat_map(|kind| [10, 140, 900].map(|lag| (kind, Span::millis(lag)))) {
        let (calibration, standings) = audit(&duel(kind, lag, |_| 0.1));
        assert_eq!((calibration.fit, calibration.model.larger_padding), (fit, None), "at {lag:?}");
        assert!((calibration.model.lag.usual - lag).abs() < Span::TICK, "{calibration:?} at {lag:?}");
        assert!(standings.iter().all(|&standing| standing == Standing::OnBoxOf(kind)), "{kind} at {lag:?}");
    }
}

#[test]
fn a_larger_box_is_measured_and_blamed_only_for_its_own_clicks() {
    let is_enlarged = |n: usize| n.is_multiple_of(4);
    let (calibration, standings) =
        audit(&duel(ClientKind::Lerp, Span::millis(30), |n| if is_enlarged(n) { 0.35 } else { 0.1 }));
    assert!(calibration.model.larger_padding.is_some_and(|padding| (padding - 0.35).abs() < 1e-3));
    for (n, standing) in standings.into_iter().enumerate() {
        assert_eq!(standing.proof().is_some(), is_enlarged(n), "attack {n}");
    }
}

#[test]
fn a_box_that_is_barely_larger_is_seen() {
    let (calibration, _) = audit(&duel(ClientKind::Lerp, Span::millis(30), |_| 0.112));
    assert!(calibration.model.larger_padding.is_some_and(|padding| (padding - 0.112).abs() < 1e-3));
}

#[test]
fn a_client_that_only_trails_further_is_not_taken_for_a_larger_box() {
    let mut fight = fight(400, walking);
    (60..390).step_by(4).for_each(|k| attack(&mut fight, k, walking(k as f64) + DVec3::new(-1.13, 1.5, 0.0)));
    let (calibration, standings) = audit(&fight);
    assert_eq!(calibration.model.larger_padding, None);
    assert!(!standings.contains(&Standing::Outside(Proof::LargerBox)));
}
