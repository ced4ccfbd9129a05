//! The course of a beam that decides the heaviest transition first: its width, and how it ends.
//!
//! A right search soon climbs steeply and a wrong one sinks, and running a wrong one to the end
//! would cost far more than the rest. So a beam that is not rising narrows once its fate shows, and
//! is only finished if it has taken off.

use super::draft::Prior;
use super::terms::Entry;

/// A beam has failed this many nats below zero, for each nat of its width and five more.
const DROWNED: f64 = 8.0;
/// It is rising this many nats above its lowest.
const RISING: f64 = 5.0;
/// Up to this share of the prior's nodes, the right automaton is hardest to tell from the rest.
const DECISIVE: f64 = 0.62;
/// At these shares of the prior's nodes it is given up, unless and even if it is rising.
const FATE_SHOWN: f64 = 0.8;
const LAST_CHANCE: f64 = 1.1;
/// When it is late, a beam narrows by this factor, so as to finish.
const HURRY: usize = 16;
/// A beam that has cost no more than this is not given up: the guess at the size may be far too low.
const CHEAP: u64 = 20_000;
/// A beam that rose this high but did not fly may hold the target's core among wrong merges. It is
/// finished at this width.
const CORE: f64 = 20.0;
const CORE_WIDTH: usize = 32;
/// After taking off, the right decisions stand out, and a wider beam than this gains nothing.
const FINISHING_WIDTH: usize = 128;

/// The scores of one beam so far.
#[derive(Debug)]
pub(super) struct Course {
    prior: Prior,
    width: usize,
    /// The score at which it has taken off for good.
    flying: f64,
    lowest: f64,
    pub(super) peak: f64,
}

/// What becomes of a beam after its wide levels.
#[derive(Debug, PartialEq)]
pub(super) enum Ending {
    Dropped,
    /// At this width.
    Finished(usize),
    /// At this width and with room to memorise, so that pruning can find the core.
    Salvaged(usize),
}

impl Course {
    pub(super) fn new(prior: Prior, width: usize, flying: f64) -> Self {
        Self { prior, width, flying, lowest: 0.0, peak: 0.0 }
    }

    /// The width of the next level, unless the `leader` shows the beam's fate after this `work`.
    pub(super) fn next_width(&mut self, leader: Entry, work: u64, is_late: bool) -> Option<usize> {
        let Entry { score, states, .. } = leader;
        (self.lowest, self.peak) = (score.min(self.lowest), score.max(self.peak));
        let (grown, rising) = (states as f64 / self.prior.nodes, score > self.lowest + RISING);
        let drowned = score < -DROWNED * (5.0 + libm::log(self.width as f64));
        let given_up = work > CHEAP && grown >= if rising { LAST_CHANCE } else { FATE_SHOWN };
        let width = if is_late { self.width.div_ceil(HURRY) } else { self.width };
        (score <= self.flying && !drowned && !given_up)
            .then(|| if grown < DECISIVE || rising { width } else { narrowed(width) })
    }

    /// The ending for a beam whose leader, if it has one, has `score`. Only an automaton without
    /// errors `can_be_pruned`.
    pub(super) fn ending(&self, score: Option<f64>, work: u64, can_be_pruned: bool) -> Ending {
        if can_be_pruned && (CORE..self.flying).contains(&self.peak) {
            Ending::Salvaged(narrowed(self.width).min(CORE_WIDTH))
        } else if self.flying.is_infinite()
            || work <= CHEAP
            || score.is_none_or(|score| score > 0.0)
        {
            Ending::Finished(narrowed(self.width).min(FINISHING_WIDTH))
        } else {
            Ending::Dropped
        }
    }
}

/// The width after the decisive levels.
fn narrowed(width: usize) -> usize {
    width.min(FINISHING_WIDTH).max(width / 4)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The levels that a costly beam with ten states more on each makes, and its ending.
    fn follow(scores: &[f64], can_be_pruned: bool) -> (usize, Ending) {
        let mut course = Course::new(Prior { nodes: 100.0 }, 1_000, 200.0);
        let leader = |level: usize| Entry {
            score: scores[level],
            withheld: 0.0,
            evidence: 0.0,
            states: 10 * level,
            merges: 0,
        };
        let ends = |&level: &usize| course.next_width(leader(level), u64::MAX, false).is_none();
        let last = (0..scores.len()).find(ends).unwrap();
        (last, course.ending(Some(scores[last]), u64::MAX, can_be_pruned))
    }

    #[test]
    fn a_beam_is_finished_if_it_flies_and_dropped_if_it_only_sinks() {
        assert_eq!(follow(&[0.0, -10.0, 50.0, 300.0, 900.0], true), (3, Ending::Finished(128)));
        assert_eq!(follow(&[0.0, -40.0, -100.0, -200.0], true), (2, Ending::Dropped));
        let slowly: Vec<f64> = (0..20).map(|level| -f64::from(level)).collect();
        assert_eq!(follow(&slowly, true), (8, Ending::Dropped));
    }

    #[test]
    fn a_beam_that_rose_and_sank_is_salvaged_if_pruning_can_mend_it() {
        let scores = [0.0, 30.0, -20.0, -100.0];
        assert_eq!(follow(&scores, true), (3, Ending::Salvaged(32)));
        assert_eq!(follow(&scores, false), (3, Ending::Dropped));
    }
}
