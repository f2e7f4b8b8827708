use super::{Applies, HITBOX_A, REACH_A, buffer};
use crate::check::{Effects, Raised, Rule, Trial};
use crate::model::{FrameId, Moment, Span, Timestamp};

/// One letter for each trial, a tick apart: a failure, a pass or a gap. Capitals in the answer are sure flags.
fn flags(rule: &'static Rule, first_second: i64, letters: &str) -> String {
    let trial = |(tick, letter): (i64, char)| {
        let time = Timestamp::EPOCH + Span::seconds(first_second) + Span::millis(50 * tick);
        let effects = if letter == '?' { Effects::HIDDEN } else { Applies::Yes.effects(letter == 'f') };
        Trial::unmeasured(rule, Moment::new(FrameId(0), time), effects)
    };
    let trials: Vec<_> = (0..).zip(letters.chars()).map(trial).collect();
    let letter = |raised| match raised {
        Raised::No => '.',
        Raised::Possibly => '~',
        Raised::Likely => 'x',
        Raised::Surely => 'X',
    };
    buffer::raise(&trials, Timestamp::EPOCH).into_iter().map(letter).collect()
}

#[test]
fn hitbox_flags_from_the_sixth_failure_in_a_row() {
    assert_eq!(flags(&HITBOX_A, 1, "fffffpfffffffpf"), "...........XX..");
}

#[test]
fn reach_flags_at_the_second_failure_and_logs_no_lone_flag_late_in_a_session() {
    assert_eq!(flags(&REACH_A, 1, "fppf"), "...X");
    assert_eq!(flags(&REACH_A, 100, "fppff"), "....X");
}

#[test]
fn no_flag_is_sure_until_the_buffer_has_filled_after_a_gap() {
    assert_eq!(flags(&HITBOX_A, 1, "fff?ffffff"), "....~~xxxX");
}
