//! The partial automata for one kind of evidence, and a search from scratch with them.

use super::beam::{Beam, NARROW};
use super::draft::{Draft, Prior};
use super::examples::Examples;
use super::expand::PIECE;
use super::marks::Marks;
use super::noise::CLEAN;
use super::partial::{Evidence, Partial};
use super::solution::Solution;
use super::terms::{Entry, Terms};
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
/// It has failed this many nats below zero, for each nat of its width and five more.
const DROWNED: f64 = 8.0;
/// It is rising this many nats above its lowest.
const RISING: f64 = 5.0;
/// Up to this share of the prior's nodes, the right automaton is hardest to tell from the rest.
const DECISIVE: f64 = 0.62;
/// At these shares of the prior's nodes it is given up, unless and even if it is rising.
const FATE_SHOWN: f64 = 0.8;
const LAST_CHANCE: f64 = 1.1;
/// With this share of its time left, a beam narrows by this factor, so as to finish.
pub(super) const LATE: f64 = 0.15;
const HURRY: usize = 16;
/// A beam that has cost no more than this is not given up: the guess at the size may be far too low.
const CHEAP: u64 = 20_000;
/// An automaton of this many times the prior's nodes can only be memorising.
const MOST_GROWTH: f64 = 3.0;
/// A beam that rose this high but did not fly may hold the target's core among wrong merges. It is
/// finished at this width, with this much room to memorise, so that pruning can find the core.
const CORE: f64 = 20.0;
const CORE_WIDTH: usize = 32;
const CORE_GROWTH: f64 = 8.0;
/// After taking off, the right decisions stand out, and a wider beam than this gains nothing.
const FINISHING_WIDTH: usize = 128;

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

    /// Decides what `draft` leaves open, or returns `None` if clean labels clash in it.
    pub(super) fn complete(
        &mut self,
        draft: &Draft,
        prior: Prior,
        control: &Control,
    ) -> Option<Solution> {
        let (examples, runs, terms) =
            (self.examples, self.evidence.runs, self.terms(prior, 2 * draft.states + 16));
        if draft.states > terms.most_states {
            return None;
        }
        let mut beam = Beam::new(self.partials(1), draft, terms)?;
        let (entry, draft) = beam.finish(NARROW, u64::MAX, control)?;
        Some(Solution::new(examples, draft, runs, entry.evidence))
    }

    /// Decides what `core` leaves open, with room to memorise, unless that takes over `work_limit`.
    pub(super) fn finish(
        &mut self,
        core: &Draft,
        prior: Prior,
        work_limit: u64,
        control: &Control,
    ) -> Option<Solution> {
        let (examples, terms) =
            (self.examples, self.terms(prior, core.states + (CORE_GROWTH * prior.nodes) as usize));
        let mut beam = Beam::new(self.partials(1), core, terms)?;
        let finished = beam.finish(NARROW, work_limit, control);
        self.work += beam.work;
        finished.map(|(entry, draft)| Solution::new(examples, draft, None, entry.evidence))
    }

    /// Searches from the start state with a beam of `width`, unless that takes over `work_limit`.
    ///
    /// A right search soon climbs steeply and a wrong one sinks, and running a wrong one to the end
    /// would cost far more than the rest. So a beam that is not rising narrows once its fate shows,
    /// and is only finished if it has taken off.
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
        let roomy = self.terms(prior, (CORE_GROWTH * prior.nodes) as usize).most_states;
        let workers = self.workers(width.div_ceil(PIECE));
        let mut beam = Beam::new(self.partials(workers), &start, terms)
            .expect("distinct words cannot clash at the start");

        let flying = if runs.is_some() { f64::INFINITY } else { FLYING * examples.information() };
        let drowned = -DROWNED * (5.0 + libm::log(width as f64));
        let late = control.time_left().map(|left| left.mul_f64(LATE));
        let (mut lowest, mut peak) = (0.0, 0.0);
        while let Some(Entry { score, states, .. }) =
            beam.leader().filter(|_| beam.work < work_limit)
        {
            (lowest, peak) = (score.min(lowest), score.max(peak));
            let grown = states as f64 / prior.nodes;
            let rising = score > lowest + RISING;
            let given_up = grown >= if rising { LAST_CHANCE } else { FATE_SHOWN };
            if score > flying || score < drowned || given_up && beam.work > CHEAP {
                break;
            }
            let is_late = control.time_left() < late;
            let width = if is_late { width.div_ceil(HURRY) } else { width };
            beam.advance(if grown < DECISIVE || rising { width } else { narrowed(width) }, control);
        }
        let leader = beam.leader().map(|leader| (leader.states, leader.score));
        let has_core = runs.is_none() && noise <= CLEAN && (CORE..flying).contains(&peak);
        if has_core {
            beam.allow(roomy);
        }
        let took_off = has_core
            || runs.is_some()
            || beam.work <= CHEAP
            || leader.is_none_or(|(_, score)| score > 0.0);
        let (expanded, wide_work) = (beam.expanded, beam.work);
        let finished = beam.finish(
            narrowed(width).min(if has_core { CORE_WIDTH } else { FINISHING_WIDTH }),
            if took_off { work_limit } else { 0 },
            control,
        );
        tracing::debug!(
            width,
            prior.nodes,
            noise,
            lowest,
            peak,
            ?leader,
            expanded,
            beam.work,
            "beam"
        );
        let filled = beam.filled;
        self.work += beam.work;
        let solution =
            finished.map(|(entry, draft)| Solution::new(examples, draft, runs, entry.evidence));
        Attempt { solution, peak, filled, work_per_width: wide_work as f64 / width as f64 }
    }
}

/// The width after the decisive levels.
fn narrowed(width: usize) -> usize {
    width.min(FINISHING_WIDTH).max(width / 4)
}
