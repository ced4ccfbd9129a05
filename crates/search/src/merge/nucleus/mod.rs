//! The search from a *nucleus*: a few merges that support each other, taken in any order.
//!
//! In a sparse sample no merge stands out at first. Each right one brings more words together, and
//! so adds to the evidence for others, until after ten or twenty they all stand out. The beam that
//! decides the heaviest transition first has to guess every merge that comes early in that order.
//! This search joins whichever two of the commonest prefixes agree best, and makes no promotions.
//! It needs clean labels of two classes.

mod knowledge;
mod overlaps;
mod pace;
mod quotient;
mod scout;
mod sets;
mod shape;
mod sightings;
mod suffixes;
#[cfg(test)]
mod tests;
mod worth;

use automata::random::stream;

use super::damage::loosen;
use super::draft::{Draft, Prior};
use super::effort::Clock;
use super::examples::Examples;
use super::terms::Terms;
use super::workshop::{Attempt, FLYING, Workshop, room_to_memorise};
use crate::Control;
use overlaps::BLOCK;
use pace::{CRUISING, Pace};
use quotient::Quotient;
use scout::Prices;
use sets::{Leader, Sets};
use sightings::Sightings;
use suffixes::Suffixes;
use worth::Worth;

/// The prefixes that may be joined at first, for each of the prior's nodes. Later, light prefixes
/// find enough words at the nucleus to meet, and there are twice as many.
const PREFIXES: f64 = 2.0;
const MAX_PREFIXES: usize = 4 * BLOCK;
/// The most bytes of the suffixes and of each thread's sightings, and the most transitions of the
/// prefixes.
const MAX_BYTES: usize = 128 << 20;
const MAX_CELLS: usize = 1 << 15;

/// Among so many sets, some gain a little with every merge by chance. With this many nats more on
/// each merge, they stay under the score `CHANCE`.
const SURCHARGE: f64 = 0.5;
const CHANCE: f64 = 7.0;
/// A nucleus that has stalled is worked on for as long as it took to find, for each so many nats
/// above chance, and at most so many times as long.
const PATIENCE: (f64, f64) = (20.0, 4.0);
/// It counts as having taken at least this many passes.
const LEAST_PASSES: u64 = 100;
/// A try has the first width divided by this, and at least the other.
const TRY_WIDTH: (usize, usize) = (8, 8);
/// A try that gains this many nats is on the way, and goes on from its result undamaged.
const HEADWAY: f64 = 20.0;
/// A nucleus that stalls at this share of the labels' information, and at least this score, is finished,
/// for pruning to mend.
const WORTH_FINISHING: (f64, f64) = (0.03, 25.0);

/// The most prefixes that a search of `examples` can afford, which may be none.
pub(super) fn most_prefixes(examples: &Examples) -> usize {
    if Suffixes::bytes(examples) > MAX_BYTES {
        return 0;
    }
    MAX_PREFIXES
        .min(MAX_CELLS / examples.symbols.max(1))
        .min(Sightings::states_within(examples.suffixes, MAX_BYTES))
}

/// Merges, with only the states that lead to them.
struct Nucleus {
    core: Draft,
    /// Their evidence, less their price.
    score: f64,
    /// Whether a wider beam would have kept more.
    filled: bool,
}

/// What a search goes by, and what bounds it.
#[derive(Clone, Copy)]
struct Limits<'c> {
    terms: Terms,
    suffixes: &'c Suffixes,
    worth: &'c Worth,
    /// The workshop's work at which it ends.
    work: u64,
    control: &'c Control,
}

impl Limits<'_> {
    fn allow(&self, work: u64) -> bool {
        work < self.work && self.control.halt().is_none()
    }
}

impl Workshop<'_> {
    /// Looks for a nucleus among `width` sets of merges, and grows the automaton from it, unless
    /// that takes over `work_limit`.
    ///
    /// A wrong merge that agrees well by chance rules out many right ones. So a nucleus that stalls
    /// is loosened and grown again.
    pub(super) fn search_in_any_order(
        &mut self,
        prior: Prior,
        width: usize,
        work_limit: u64,
        control: &Control,
    ) -> Attempt {
        let (examples, began) = (self.examples, self.work);
        let terms = self.terms(prior, 0).surcharged(SURCHARGE);
        let suffixes = &Suffixes::new(examples);
        let worth = &Worth::new(examples, suffixes, prior.nodes);
        self.work += examples.steps.len() as u64;
        let limits =
            Limits { terms, suffixes, worth, work: began.saturating_add(work_limit), control };
        let prefixes = (PREFIXES * prior.nodes) as usize;
        let mut best = self.grow(&Draft::empty(examples.symbols), prefixes, width, limits);
        let (filled, first, finding_work) = (best.filled, best.score, self.work - began);

        let flying = FLYING * examples.information();
        let unit = finding_work.max(LEAST_PASSES * examples.steps.len() as u64) as f64;
        let patience = |score: f64| unit * ((score - CHANCE) / PATIENCE.0).min(PATIENCE.1);
        let try_width = (width / TRY_WIDTH.0).max(TRY_WIDTH.1);
        // Tries leave half of the work and the time, so that their result can be finished.
        let half_time = control.with_share_of_time(0.5);
        let tries = Limits { work: self.work.midpoint(limits.work), control: &half_time, ..limits };
        let (rng, mut gain, mut idle_since) = (&mut stream(width as u64, &[]), first, self.work);
        while best.core.states < most_prefixes(examples) {
            let is_patient = ((self.work - idle_since) as f64) < patience(best.score);
            let next = match (best.score >= flying, gain >= HEADWAY) {
                (true, true) if limits.allow(self.work) => {
                    self.grow(&best.core, prefixes.max(2 * best.core.states), CRUISING, limits)
                }
                (false, true) if limits.allow(self.work) => {
                    let width = if tries.allow(self.work) { try_width } else { TRY_WIDTH.1 };
                    self.grow(&best.core, 2 * prefixes, width, limits)
                }
                (false, false) if is_patient && tries.allow(self.work) => {
                    self.grow(&loosen(&best.core, examples, rng), 2 * prefixes, try_width, tries)
                }
                _ => break,
            };
            gain = next.score - best.score;
            if gain > 1.0 {
                (best, idle_since) = (next, self.work);
            }
        }
        let work = self.work - began;
        tracing::debug!(
            width,
            prior.nodes,
            first,
            finding_work,
            best.score,
            best.core.states,
            work,
            "nucleus"
        );

        let is_worthwhile =
            best.score >= WORTH_FINISHING.1.max(WORTH_FINISHING.0 * examples.information());
        let mut attempt = Attempt {
            solution: None,
            peak: 0.0,
            filled,
            work_per_width: finding_work as f64 / width as f64,
        };
        if is_worthwhile {
            let (room, left) =
                (best.core.states + room_to_memorise(prior), work_limit.saturating_sub(work));
            let (solution, work) = self.complete(&best.core, prior, room, left, control);
            (attempt.solution, attempt.peak) = (solution, best.score);
            self.work += work;
        }
        attempt
    }

    /// The best nucleus that a beam of `width` makes of `core` and its commonest `prefixes`.
    fn grow(&mut self, core: &Draft, prefixes: usize, width: usize, limits: Limits) -> Nucleus {
        let (examples, Limits { terms, suffixes, worth, control, .. }) = (self.examples, limits);
        // A block costs the same however few of its states are used.
        let prefixes =
            if prefixes > BLOCK { (prefixes + BLOCK / 2) / BLOCK * BLOCK } else { prefixes };
        // This leaves `core` in the partial automaton, which grows the trunk from it.
        let lead = self.score_core(core, terms);
        let partial = &mut self.partials(1)[0];
        let trunk = partial.promote_up_to(prefixes.min(most_prefixes(examples)));
        self.work += partial.take_work();

        let quotient = Quotient::new(suffixes, &trunk);
        let prices = Prices::new(examples, terms, self.work ^ width as u64);
        let mut sets = Sets::new(quotient, worth, prices, self.workers(width));
        let (mut pace, mut best) = (Pace::new(width, lead), Leader::default());
        let clock = Clock::start(control, limits.work.saturating_sub(self.work));
        while limits.allow(self.work + sets.work)
            && let Some(width) = pace.width(clock.is_late(sets.work))
            && let Some(leader) = sets.advance(width, control)
        {
            pace.record(leader.score);
            if leader.score > best.score {
                best = leader;
            }
        }
        self.work += sets.work;
        let core = shape::joined(&trunk, &best.merges).core();
        Nucleus { score: self.score_core(&core, terms), core, filled: sets.filled }
    }

    /// Runs the words into `core`, and returns its evidence less its price. The [`Worth`] of a
    /// meeting depends on where it happens, so here it depends on the class alone.
    fn score_core(&mut self, core: &Draft, terms: Terms) -> f64 {
        let partial = &mut self.partials(1)[0];
        let evidence = partial.begin(core).expect("a core comes from merges that do not clash");
        self.work += partial.take_work();
        terms.temper * evidence + terms.merge_price * core.merges() as f64
    }
}
