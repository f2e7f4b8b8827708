//! The parts of a check that give fouls of their own.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::{Index, IndexMut};

const MOST_RULES: usize = 3;

/// One reading or one test of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rule {
    place: usize,
    /// Starts the names of its columns and figures.
    pub name: &'static str,
    /// Completes "fouls under ...".
    pub title: &'static str,
    pub meaning: &'static str,
    pub subject: Subject,
}

/// What a rule measures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// How far the attack's click is outside a box.
    Click,
    /// The same of the last mouse-over before it. There may be none.
    MouseOver,
    /// How far the target is beyond a fixed limit. No click has a part in it.
    Reach,
}

impl Rule {
    /// `PLACE` is its index among its check's rules.
    pub const fn new<const PLACE: usize>(name: &'static str, title: &'static str, meaning: &'static str) -> Rule {
        const { assert!(PLACE < MOST_RULES, "raise MOST_RULES") };
        Rule { place: PLACE, name, title, meaning, subject: Subject::Click }
    }

    #[must_use]
    pub const fn of(self, subject: Subject) -> Rule {
        Rule { subject, ..self }
    }

    /// Whether another tracker's click would change the result.
    pub fn is_replayed(&self) -> bool {
        self.subject != Subject::Reach
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name)
    }
}

/// A value for each rule under the rule's name, as JSON has it.
pub(crate) type ByRule<T> = BTreeMap<&'static str, T>;

pub(crate) fn by_rule<T>(rules: &[Rule], mut value: impl FnMut(Rule) -> T) -> ByRule<T> {
    // `collect` would compile a sort for each caller.
    let mut values = ByRule::new();
    values.extend(rules.iter().map(|&rule| (rule.name, value(rule))));
    values
}

/// A value for each rule of a check. It has a fixed size, since every attack holds several.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PerRule<T>([T; MOST_RULES]);

impl<T: Default> PerRule<T> {
    #[inline]
    pub fn from_fn(rules: &[Rule], mut value: impl FnMut(Rule) -> T) -> PerRule<T> {
        PerRule(std::array::from_fn(|place| rules.get(place).map_or_else(T::default, |&rule| value(rule))))
    }
}

impl<T> PerRule<T> {
    /// Includes the default values that stand where the check has no rule.
    pub fn values(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut()
    }
}

impl<T> Index<Rule> for PerRule<T> {
    type Output = T;

    fn index(&self, rule: Rule) -> &T {
        &self.0[rule.place]
    }
}

impl<T> IndexMut<Rule> for PerRule<T> {
    fn index_mut(&mut self, rule: Rule) -> &mut T {
        &mut self.0[rule.place]
    }
}
