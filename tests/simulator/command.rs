//! The benchmark's arguments, which an ignored test takes too.

use super::{run, trace};

const USAGE: &str = "expected [SESSIONS] [FIRST_SEED] [VARIANTS], or show SEED [honest|larger|part-time|at-limit|long-reach|longer-reach|gaps]";

pub fn obey(words: &[&str]) {
    let number = |place: usize| words.get(place).map(|word| word.parse::<u64>().expect(USAGE));
    if words.first() == Some(&"show") {
        trace::show(number(1).expect(USAGE), words.get(2).unwrap_or(&"honest"), &std::env::temp_dir());
    } else {
        let (sessions, first) = (number(0).unwrap_or(10_000), number(1).unwrap_or(0));
        print!("{}", run(first..first + sessions, number(2).unwrap_or(sessions.div_ceil(10)) as usize));
    }
}
