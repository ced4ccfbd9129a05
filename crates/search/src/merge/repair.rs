//! Repair: mending an automaton that is nearly right.
//!
//! One early wrong decision costs a beam many extra states, which memorise the words that went
//! astray. So open some gaps and search them again, now with the evidence of all the rest.
//! The Metropolis rule accepts the result.

use automata::random::stream;
use rand::RngExt;
use rayon::prelude::*;

use super::beam::Beam;
use super::damage::{LARGEST_SPLIT, drop_twins, prune, split, thin};
use super::draft::{Draft, Prior};
use super::partial::Partial;
use super::solution::Solution;
use super::workshop::Workshop;
use crate::Control;

/// Repairs tried side by side. It is fixed so that the result is the same on any thread count.
const TRIES_AT_ONCE: usize = 2;
/// The width of the beam over the gaps, with and without errors. More tries beat wider ones.
const NOISY_WIDTH: usize = 1;
const CLEAN_WIDTH: usize = 2;
/// A repair may add this many states, beyond those of a split.
const EXTRA_STATES: usize = 3;
/// If there are errors, this share of the tries split a state.
const SPLITS: f64 = 0.6;

/// In a large sample, a few nats mend only transitions that hardly any word takes. So gains renew
/// the patience once they add up to this share of the labels' information, less these nats.
const LEAST_GAIN: (f64, f64) = (0.001, 5.0);

/// For each round of tries, the words whose end states are pruned, as a share of those that may
/// have gone astray. These are about the share of the labels' information that is not saved.
/// The last round parts the states that may have been merged wrongly.
const PRUNINGS: [([f64; TRIES_AT_ONCE], bool); 3] =
    [([0.35, 0.7], false), ([0.18, 0.5], false), ([0.12, 0.3], true)];
const MOST_ASTRAY: f64 = 0.8;
/// With less astray, the sample is so dense that such states clash.
const LEAST_TO_PART: f64 = 0.15;

/// When to stop repairing.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patience {
    /// The most tries in a row that bring nothing.
    pub(super) idle_tries: usize,
    /// The most work in a row that brings nothing.
    pub(super) idle_work: u64,
    /// The most work in all.
    pub(super) work: u64,
}

impl Workshop<'_> {
    /// `solution`, regrown from its well-used states for as long as that gains. A try is given up
    /// after `work_limit`.
    pub(super) fn prune(
        &mut self,
        mut solution: Solution,
        work_limit: u64,
        control: &Control,
    ) -> Solution {
        let (examples, began, mut failures) = (self.examples, self.work, 0);
        for &(shares, parting) in PRUNINGS.iter().cycle() {
            let astray = (1.0 - solution.saving / examples.information()).min(MOST_ASTRAY);
            let damage = |index: usize| prune(&solution, examples, shares[index] * astray, parting);
            let is_due = !parting || astray >= LEAST_TO_PART;
            let mut mended =
                is_due.then(|| self.mend(&solution, damage, work_limit, control)).flatten();
            if parting && let Some(parted) = &mended {
                let tidy = |index: usize| match index {
                    0 => drop_twins(parted),
                    _ => prune(parted, examples, shares[0] * astray, false),
                };
                let tidied = self.mend(parted, tidy, work_limit, control);
                mended = tidied.filter(|tidied| tidied.beats(parted)).or(mended);
            }
            match mended.filter(|new| new.beats(&solution)) {
                Some(better) => (solution, failures) = (better, 0),
                None if failures + 1 < PRUNINGS.len() => failures += 1,
                None => break,
            }
        }
        tracing::debug!(solution.draft.states, solution.saving, work = self.work - began, "prune");
        solution
    }

    /// The best automaton met on a random walk from `start`.
    pub(super) fn repair(
        &mut self,
        start: Solution,
        patience: Patience,
        seed: u64,
        control: &Control,
    ) -> Solution {
        let (mut best, mut current) = (start.clone(), start);
        let (began, mut idle_tries, mut idle_since) = (self.work, 0, self.work);
        let least_gain = (LEAST_GAIN.0 * self.examples.information() - LEAST_GAIN.1).max(0.0);
        let mut counted = best.saving;
        let mut judge = stream(seed, &[]);
        while idle_tries < patience.idle_tries
            && self.work - idle_since < patience.idle_work
            && self.work - began < patience.work
            && control.halt().is_none()
        {
            idle_tries += TRIES_AT_ONCE;
            let Some(proposal) = self.propose(&current, judge.random(), patience.work, control)
            else {
                continue;
            };
            if libm::log(judge.random()) < proposal.saving - current.saving {
                current = proposal;
            }
            if current.beats(&best) {
                best = current.clone();
            }
            if best.saving > counted + least_gain {
                (counted, idle_tries, idle_since) = (best.saving, 0, self.work);
            }
        }
        tracing::debug!(
            best.draft.states,
            best.error,
            best.saving,
            work = self.work - began,
            "repair"
        );
        best
    }

    /// The best of a few repairs that differ from `current`.
    fn propose(
        &mut self,
        current: &Solution,
        seed: u64,
        work_limit: u64,
        control: &Control,
    ) -> Option<Solution> {
        let noisy = current.error > 0.0;
        let blame = if noisy { current.blame(self.examples) } else { Vec::new() };
        let may_split = noisy && self.has_room(current.draft.states + 1);
        let damage = |index: usize| {
            let rng = &mut stream(seed, &[index as u64]);
            if may_split && rng.random_bool(SPLITS) {
                split(current, &blame, rng)
            } else {
                thin(current, rng)
            }
        };
        self.mend(current, damage, work_limit, control)
    }

    /// Closes the gaps of `damage(0)`, `damage(1)` and so on, and returns the best result that
    /// differs from `current`.
    fn mend(
        &mut self,
        current: &Solution,
        damage: impl Fn(usize) -> Draft + Sync,
        work_limit: u64,
        control: &Control,
    ) -> Option<Solution> {
        let (examples, runs, states) = (self.examples, self.evidence.runs, current.draft.states);
        let noisy = current.error > 0.0;
        let width = if noisy { NOISY_WIDTH } else { CLEAN_WIDTH };
        // The prior leaves room for a promotion even where the best fit has none to spare.
        let prior = Prior { nodes: current.prior.nodes.max(1.1 * states as f64 + 1.0) };
        let terms = self
            .terms(prior, states + EXTRA_STATES + if noisy { LARGEST_SPLIT as usize } else { 0 });
        let one_pass = examples.steps.len() as u64 / 2;
        let attempt = |(index, partial): (usize, &mut Partial)| {
            let damaged = damage(index);
            let Some(mut beam) = Beam::new(std::slice::from_mut(partial), &damaged, terms) else {
                return (None, one_pass);
            };
            let mended = beam
                .finish(width, work_limit, control)
                .filter(|(_, draft)| *draft != current.draft);
            (
                mended.map(|(entry, draft)| Solution::new(examples, draft, runs, entry.evidence)),
                beam.work + one_pass,
            )
        };
        let outcomes: Vec<_> =
            self.partials(TRIES_AT_ONCE).par_iter_mut().enumerate().map(attempt).collect();
        self.work += outcomes.iter().map(|(_, work)| work).sum::<u64>();
        outcomes
            .into_iter()
            .filter_map(|(solution, _)| solution)
            .max_by(|a, b| a.saving.total_cmp(&b.saving))
    }
}
