//! What it is worth when two words of one class meet.
//!
//! An automaton forgets: each symbol leads two of its N states into one with a chance of 1/N. So
//! words that end alike tend to have the same class, whatever states they come from, and some
//! endings all but decide it. An agreement is evidence only as far as its suffix does not predict it.

use super::suffixes::{EMPTY, Suffixes};
use crate::merge::examples::{END, Examples};
use crate::merge::marks::Row;

/// Worth is counted in whole parts of a nat, so that its sums do not depend on their order.
pub(super) const PARTS_OF_A_NAT: f64 = 256.0;
/// Each symbol more in a suffix moves its mean label with a variance of this over N, times that of a
/// label. Theory gives 1, but 2 does better, as a few suffixes move it far.
const DRIFT: f64 = 2.0;
/// Where the words have this precision together, one of them has its full weight.
const FULL_WEIGHT: f64 = 12.0;
/// An ending changes the chance of a class by at most this factor.
const MOST_CHANGE: f64 = 4.0;

/// The worth of an agreement for each suffix and side: −ln of the side's chance, as all the other
/// words predict it.
#[derive(Clone, Debug)]
pub(super) struct Worth(Vec<[u16; 2]>);

/// What words say about the mean label, 0 or 1, of those with some suffix. The variance of one label
/// is the unit.
#[derive(Clone, Copy, Debug, Default)]
struct Belief {
    precision: f64,
    /// The mean times the precision.
    sum: f64,
}

impl Belief {
    /// The same about a suffix one symbol away, whose mean differs with the variance `drift`.
    fn passed_on(self, drift: f64) -> Self {
        let kept = 1.0 / (1.0 + drift * self.precision);
        Self { precision: kept * self.precision, sum: kept * self.sum }
    }

    /// This with `times` the words of `other`.
    fn plus(self, times: f64, other: Self) -> Self {
        Self {
            precision: self.precision + times * other.precision,
            sum: self.sum + times * other.sum,
        }
    }

    fn of_word(side: usize) -> Self {
        Self { precision: 1.0, sum: side as f64 }
    }
}

impl Worth {
    /// For a target of about so many `nodes`. The mean label walks at random from each suffix to
    /// the longer ones, so one pass up their tree and one down give each what all the words say.
    pub(super) fn new(examples: &Examples, suffixes: &Suffixes, nodes: f64) -> Self {
        let (drift, shorter) = (DRIFT / nodes, |suffix: usize| suffixes.shorter[suffix] as usize);
        let mut beliefs = vec![Belief::default(); examples.suffixes];
        for word in examples.steps.split_inclusive(|step| step.symbol == END) {
            let longest = Row::of(word[word.partition_point(|step| !step.is_shared())]);
            let belief = &mut beliefs[longest.suffix()];
            *belief = belief.plus(1.0, Belief::of_word(longest.side()));
        }

        for suffix in (EMPTY + 1..examples.suffixes).rev() {
            let below = beliefs[suffix].passed_on(drift);
            beliefs[shorter(suffix)] = beliefs[shorter(suffix)].plus(1.0, below);
        }
        for suffix in EMPTY + 1..examples.suffixes {
            let elsewhere = beliefs[shorter(suffix)].plus(-1.0, beliefs[suffix].passed_on(drift));
            beliefs[suffix] = beliefs[suffix].plus(1.0, elsewhere.passed_on(drift));
        }
        let worth = |belief: Belief, side: usize| {
            // A word's own label is left out. It weighs less where all words are many symbols away.
            let own = (belief.precision / FULL_WEIGHT).min(1.0);
            let (others, share) = (belief.plus(-own, Belief::of_word(side)), examples.shares[side]);
            let mean = others.sum / others.precision;
            let chance = [1.0 - mean, mean][side]
                .max(share / MOST_CHANGE)
                .min(1.0 - (1.0 - share) / MOST_CHANGE);
            (-PARTS_OF_A_NAT * libm::log(chance)).round() as u16
        };
        Self(beliefs.into_iter().map(|belief| [0, 1].map(|side| worth(belief, side))).collect())
    }

    #[inline(always)]
    pub(super) fn of(&self, row: Row) -> u32 {
        u32::from(self.0[row.suffix()][row.side()])
    }
}

#[cfg(test)]
impl Worth {
    /// One part of a nat for every agreement.
    pub(super) fn uniform(suffixes: &Suffixes) -> Self {
        Self(vec![[1; 2]; suffixes.count])
    }
}
