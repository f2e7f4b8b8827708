//! What the client did, in its own order.

use crate::model::Moment;
use crate::timeline::Fight;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    Tick(usize),
    Attack(usize),
}

/// The ticks and attacks in the client's own order, up to the last attack.
pub(crate) fn steps(fight: &Fight) -> impl Iterator<Item = (Moment, Step)> {
    let (mut tick, mut attack) = (0, 0);
    std::iter::from_fn(move || {
        let attack_at = fight.attacks.get(attack)?.at;
        Some(match fight.ticks.get(tick).filter(|next| next.at < attack_at) {
            Some(next) => {
                tick += 1;
                (next.at, Step::Tick(tick - 1))
            }
            None => {
                attack += 1;
                (attack_at, Step::Attack(attack - 1))
            }
        })
    })
}
