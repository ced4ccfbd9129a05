//! The partial automata for one kind of evidence, and a search from scratch with them.

use super::beam::{Beam, NARROW};
use super::course::{Course, Ending};
use super::draft::{Draft, Prior};
use super::effort::Clock;
use super::examples::Examples;
use super::expand::PIECE;
use super::marks::Marks;
use super::noise::CLEAN;
use super::partial::{Evidence, Partial};
use super::solution::Solution;
use super::terms::Terms;
use crate::Control;

/// The most states that merge gives an automaton.
const MAX_STATES: usize = 8_192;
/// The most transitions, and the most bytes of marks for each thread.
const MAX_CELLS: usize = 1 << 20;
const MAX_MARK_BYTES: usize = 500 << 20;

/// Each worker's memory grows with the sample's steps, so their product is bounded.
const MAX_WORKERS_STEPS: usize = 100_000_000;

/// A beam has taken off for good once its score is this share of the labels' information.
pub(super) const FLYING: f64 = 0.1;
/// An automaton of this many times the prior's nodes can only be memorising.
const MOST_GROWTH: f64 = 3.0;
/// One that is to be pruned to its core may grow to this many times.
const CORE_GROWTH: f64 = 8.0;

/// What came of one search from scratch.
pub(super) struct Attempt {
    pub(super) solution: Option<Solution>,
    /// The highest score before the finish.
    pub(super) peak: f64,
    /// Whether a wider beam would have kept more.
    pub(super) filled: bool,
    /// The work before the finish, for each automaton of the width.
    pub(super) work_per_width: f64,
}

/// Searches under one kind of evidence.
pub(super) struct Workshop<'a> {
    pub(super) examples: &'a Examples,
    pub(super) evidence: Evidence,
    /// The work done so far.
    pub(super) work: u64,
    most_states: usize,
    partials: Vec<Partial<'a>>,
}

impl<'a> Workshop<'a> {
    pub(super) fn new(examples: &'a Examples, evidence: Evidence) -> Self {
        let most_states = MAX_STATES
            .min(MAX_CELLS / examples.symbols.max(1))
            .min(Marks::states_within(examples.suffixes, MAX_MARK_BYTES));
        Self { examples, evidence, work: 0, most_states, partials: Vec::new() }
    }

    /// `count` partial automata, made on first use.
    pub(super) fn partials(&mut self, count: usize) -> &mut [Partial<'a>] {
        while self.partials.len() < count {
            self.partials.push(Partial::new(self.examples, &self.evidence, self.most_states));
        }
        &mut self.partials[..count]
    }

    /// The threads that can share `pieces` of work.
    pub(super) fn workers(&self, pieces: usize) -> usize {
        let affordable = (MAX_WORKERS_STEPS / self.examples.steps.len().max(1)).max(2);
        rayon::current_num_threads().min(pieces).min(affordable)
    }

    /// Whether an automaton may have `states` states.
    pub(super) fn has_room(&self, states: usize) -> bool {
        states <= self.most_states
    }

    /// The terms for a beam that may grow to `most_states`.
    pub(super) fn terms(&self, prior: Prior, most_states: usize) -> Terms {
        Terms::new(
            prior,
            most_states.min(self.most_states),
            self.examples.symbols,
            self.evidence.runs.is_some(),
        )
    }

    /// Decides what `draft` leaves open, with at most `most_states`, unless that takes over
    /// `work_limit` or clean labels clash in it. Also returns the work.
    pub(super) fn complete(
        &mut self,
        draft: &Draft,
        prior: Prior,
        most_states: usize,
        work_limit: u64,
        control: &Control,
    ) -> (Option<Solution>, u64) {
        let (examples, runs, terms) =
            (self.examples, self.evidence.runs, self.terms(prior, most_states));
        let fits = draft.states <= terms.most_states;
        let Some(mut beam) = fits.then(|| Beam::new(self.partials(1), draft, terms)).flatten()
        else {
            return (None, 0);
        };
        let finished = beam.finish(NARROW, work_limit, control);
        (
            finished.map(|(entry, draft)| Solution::new(examples, draft, runs, entry.evidence)),
            beam.work,
        )
    }

    /// Searches from the start state, heaviest transition first, with a beam of `width`, unless
    /// that takes over `work_limit`.
    pub(super) fn search(
        &mut self,
        prior: Prior,
        width: usize,
        work_limit: u64,
        control: &Control,
    ) -> Attempt {
        let (examples, runs, noise) = (self.examples, self.evidence.runs, self.evidence.noise.rate);
        let start = Draft::empty(examples.symbols);
        let terms = self.terms(prior, (MOST_GROWTH * prior.nodes) as usize + 16);
        let roomy = self.terms(prior, room_to_memorise(prior)).most_states;
        let workers = self.workers(width.div_ceil(PIECE));
        let mut beam = Beam::new(self.partials(workers), &start, terms)
            .expect("distinct words cannot clash at the start");

        let flying = if runs.is_some() { f64::INFINITY } else { FLYING * examples.information() };
        let (mut course, clock) =
            (Course::new(prior, width, flying), Clock::start(control, work_limit));
        while let Some(leader) = beam.leader().filter(|_| beam.work < work_limit)
            && let Some(width) = course.next_width(leader, beam.work, clock.is_late(beam.work))
        {
            beam.advance(width, control);
        }
        let (score, wide_work) = (beam.leader().map(|leader| leader.score), beam.work);
        let ending = course.ending(score, wide_work, runs.is_none() && noise <= CLEAN);
        let finished = match ending {
            Ending::Dropped => beam.finish(width, 0, control),
            Ending::Finished(width) => beam.finish(width, work_limit, control),
            Ending::Salvaged(width) => {
                beam.allow(roomy);
                beam.finish(width, work_limit, control)
            }
        };
        tracing::debug!(width, prior.nodes, noise, course.peak, score, ?ending, beam.work, "beam");
        let filled = beam.filled;
        self.work += beam.work;
        let solution =
            finished.map(|(entry, draft)| Solution::new(examples, draft, runs, entry.evidence));
        Attempt {
            solution,
            peak: course.peak,
            filled,
            work_per_width: wide_work as f64 / width as f64,
        }
    }
}

/// The states that an automaton may have before it is pruned.
pub(super) fn room_to_memorise(prior: Prior) -> usize {
    (CORE_GROWTH * prior.nodes) as usize
}
