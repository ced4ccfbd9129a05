//! The search by labels, when neither the target's size nor the noise is known.
//!
//! Each *guess* at the two has its own ladder of ever wider beams, and the guesses share the work.
//! Whatever a beam finishes is repaired, and all results compete on the nats that they save.

use automata::{Dfa, Sample};

use super::draft::Draft;
use super::effort::Effort;
use super::examples::Examples;
use super::guess::{Guess, largest_learnable, next_beam, retire};
use super::noise::{CLEAN, Noise};
use super::partial::Evidence;
use super::plan::{HOPEFUL, NOISE_IN_ERRORS, Plan, is_same_noise};
use super::repair::Patience;
use super::solution::Solution;
use super::workshop::Workshop;
use crate::{Control, Progress};

/// The default effort: by the labels' information, at most so much, and at least some passes.
const EFFORT_PER_NAT_SQUARED: f64 = 2_500.0;
const MOST_EFFORT: f64 = 2.4e9;
const LEAST_PASSES: u64 = 12;
/// A sample of this many steps has left the cache, and its work takes twice as long.
const CACHED_STEPS: f64 = 500_000.0;
const MOST_SLOWNESS: f64 = 2.5;

/// An automaton counts as found if it saves this many nats. Random labels let some automaton do so
/// with a probability of at most about e to the minus this.
const SIGNIFICANT: f64 = 4.0;
/// An automaton without errors that saves this share of the information, after repair, is the
/// target: one that is partly wrong has to memorise, and saves less.
const CONVINCING: f64 = 0.55;
/// One that saves this share had so much evidence that it needs no confirmation.
const OVERWHELMING: f64 = 0.93;
/// One that saves this share needs only a long repair. Below it, repair may be stuck with a wrong
/// merge.
const AMPLE: f64 = 0.85;
/// A result has stood long enough at this many times the work that led to it, without errors and with.
const STALE: [u64; 2] = [6, 3];
/// An exact automaton that saves this share may hold the target's core, and is pruned. A try may
/// cost as much as finding it did, or this many passes.
const PRUNABLE: f64 = -0.6;
const PRUNING_PASSES: u64 = 30;
/// An exact automaton is confirmed by this many later beams that do no better.
const IDLE_BEAMS: usize = 3;
/// Two searches came to the same result if their savings differ by less than these nats, and this
/// share of the information.
const SAME_RESULT: (f64, f64) = (5.0, 0.0005);
/// A noise rate ρ above this cannot be told from an automaton that is wrong.
const MOST_NOISE: f64 = 0.6;

/// The work that a noisy target may need, for each state squared, but at most one part in this many
/// of the full effort.
const NOISE_WORK: u64 = 200_000;
const NOISE_EFFORT: u64 = 4;
/// What an automaton offered from outside is taken to have cost, which sets the repair's patience.
const OFFER_PASSES: u64 = 300;
const OFFER_WORK: u64 = 60_000_000;

/// A search for one DFA that explains the labels. It can be resumed with more effort.
#[derive(Debug)]
pub struct Search {
    examples: Examples,
    guesses: Vec<Guess>,
    best: Option<Best>,
    work: u64,
    seed: u64,
}

/// An automaton that compresses the labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Found {
    /// The automaton, complete and minimal.
    pub dfa: Dfa,
    /// The share of the labels' information that it saves, its own description paid for.
    pub compression: f64,
    /// Whether it gives every distinct word its commonest label.
    pub is_exact: bool,
    /// The rate of errors that would leave the labels as many nats as it does: a cautious estimate
    /// of its error on new words.
    pub implied_error: f64,
    /// Whether it explains the sample: its errors, if any, look like noise, and more search is
    /// unlikely to improve on it.
    pub explains: bool,
}

#[derive(Debug)]
struct Best {
    solution: Solution,
    /// Whether it could be the target.
    plausible: bool,
    /// Whether another search came to the same result.
    confirmed: bool,
    /// The later beams that took off with clean labels and did no better.
    idle_beams: usize,
    /// Whether a long repair ran to its end.
    well_repaired: bool,
    /// Whether a long repair was due to go on when the effort ran out.
    repair_was_cut: bool,
    /// The work that its own search took, and all the work done by then.
    finding_work: u64,
    work: u64,
}

impl Search {
    /// Prepares a search. `weights` has one for each row, if they differ; `states` is a hint.
    pub fn new(sample: &Sample, weights: Option<&[f64]>, states: Option<usize>, seed: u64) -> Self {
        let examples = Examples::new(sample, weights);
        let guesses = Guess::all(&examples, states);
        Self { examples, guesses, best: None, work: 0, seed }
    }

    /// The work that a search deserves by default. It grows with the labels' information, as the
    /// hardest target that they can pin down does, up to about a quarter of a minute on two cores.
    pub fn full_effort(&self) -> u64 {
        let slowness = (1.0 + self.passes(1) as f64 / CACHED_STEPS).min(MOST_SLOWNESS);
        let deserved = EFFORT_PER_NAT_SQUARED * self.examples.information().powi(2);
        (deserved.min(MOST_EFFORT / slowness) as u64).max(self.passes(LEAST_PASSES))
    }

    /// The work of reading the sample `count` times.
    pub fn passes(&self, count: u64) -> u64 {
        count * self.examples.steps.len() as u64
    }

    /// The share of the words that merging has evidence from. It is near 0 if all are long.
    pub fn reach(&self) -> f64 {
        let nodes = largest_learnable(self.examples.information(), self.examples.symbols);
        let depth = libm::log(2.0 * nodes) / libm::log(self.examples.symbols.max(2) as f64);
        self.examples.shared_within(depth as usize)
    }

    /// Searches until an automaton explains the sample, `work` is spent, `control` halts or, between
    /// two beams, it has done `enough`.
    pub fn run(&mut self, work: u64, control: &Control, enough: impl Fn(&Self) -> bool) {
        let mut effort = Effort::new(work, control);
        if !self.is_settled()
            && effort.allowed() > 0
            && let Some(best) = self.best.take_if(|best| best.repair_was_cut)
        {
            self.repair(best.solution, best.finding_work, &mut effort);
        }
        while !self.is_settled() && effort.allowed() > 0 && !enough(self) {
            let Some((guess, width)) =
                next_beam(&self.guesses, &self.examples, effort.expected() as f64)
            else {
                break;
            };
            self.report(width, control);
            self.attempt(guess, width, &mut effort);
        }
    }

    /// Repairs an automaton found by other means, and returns whether it is now the best.
    pub fn offer(&mut self, dfa: &Dfa, control: &Control) -> bool {
        if !self.examples.is_learnable() {
            return false;
        }
        let solution = Solution::new(&self.examples, Draft::of(dfa.topology()), None, 0.0);
        self.polish(
            solution,
            self.passes(OFFER_PASSES).min(OFFER_WORK),
            &mut Effort::new(10 * OFFER_WORK, control),
        )
    }

    /// The nats that the labels take when only the classes' shares are known.
    pub fn information(&self) -> f64 {
        self.examples.information()
    }

    /// The share of the distinct words outside their commonest class.
    pub fn baseline(&self) -> f64 {
        self.examples.shares.first().map_or(0.0, |share| 1.0 - share)
    }

    /// The best automaton so far, if it compresses the labels.
    pub fn found(&self) -> Option<Found> {
        let best = self.best.as_ref().filter(|best| best.solution.saving >= SIGNIFICANT)?;
        Some(Found {
            dfa: best.solution.to_dfa(&self.examples, None),
            compression: self.compression(&best.solution),
            implied_error: self.examples.error_leaving(1.0 - self.compression(&best.solution)),
            is_exact: best.solution.error == 0.0,
            explains: self.is_settled(),
        })
    }

    /// Whether more search is pointless.
    ///
    /// A narrow beam may end near the target and not on it. So unless the evidence is overwhelming,
    /// it takes a second search that agrees, wider beams in vain, or a long repair and much work in
    /// vain. Errors count as noise only after the work that an automaton of that size may need.
    pub fn is_settled(&self) -> bool {
        let Some(best) = self.best.as_ref().filter(|best| best.plausible) else { return false };
        let confirmed = best.confirmed || self.is_exhausted();
        let compression = self.compression(&best.solution);
        let is_stale = |times: u64| self.work >= times * best.work;
        if best.solution.error == 0.0 {
            confirmed
                || best.idle_beams >= IDLE_BEAMS
                || best.well_repaired && (compression >= AMPLE || is_stale(STALE[0]))
                || compression >= OVERWHELMING
        } else {
            let needed = (NOISE_WORK * best.solution.draft.states.pow(2) as u64)
                .min(self.full_effort() / NOISE_EFFORT);
            (confirmed || is_stale(STALE[1])) && (self.work >= needed || self.is_exhausted())
        }
    }

    /// Whether the best automaton may be the target of noisy labels, which more work would settle.
    pub fn suspects_noise(&self) -> bool {
        self.best.as_ref().is_some_and(|best| best.plausible && best.solution.error > 0.0)
    }

    /// Whether every guess has been searched in full.
    pub fn is_exhausted(&self) -> bool {
        self.guesses.is_empty()
    }

    fn attempt(&mut self, index: usize, width: usize, effort: &mut Effort) {
        let Guess { noise_rate, prior, any_order, .. } = self.guesses[index];
        let (before, allowed, control, setting_up) = (
            self.work,
            effort.allowed().min(self.guesses[index].most_work(&self.examples)),
            effort.control,
            self.passes(1) / 4,
        );
        let (attempt, work) = self.in_workshop(noise_rate, effort, |workshop| {
            workshop.work += setting_up;
            if any_order {
                workshop.search_in_any_order(prior, width, allowed, control)
            } else {
                workshop.search(prior, width, allowed, control)
            }
        });
        if let Some(solution) = attempt.solution {
            let is_rival = solution.error == 0.0 && self.compression(&solution) >= HOPEFUL;
            if self.polish(solution, work, effort) {
                self.guess_from_best();
            } else if let Some(best) = &mut self.best {
                best.idle_beams += usize::from(is_rival);
            }
        }
        let guess = &mut self.guesses[index];
        (guess.width, guess.work_per_width, guess.peak) =
            (width, attempt.work_per_width.max(1.0), attempt.peak);
        guess.work += self.work - before;
        if !attempt.filled {
            retire(&mut self.guesses, index);
        }
    }

    /// Adds a guess at the noise that the best automaton shows, unless there is one.
    fn guess_from_best(&mut self) {
        let Some(Best { solution, .. }) = &self.best else { return };
        let rate = NOISE_IN_ERRORS * solution.noise_rate;
        if solution.error > 0.0
            && rate <= MOST_NOISE
            && self.compression(solution) > HOPEFUL / 3.0
            && !self.guesses.iter().any(|guess| is_same_noise(guess.noise_rate, rate))
        {
            self.guesses.push(Guess::new(rate, 1.5 * solution.draft.states as f64, 0.5));
        }
    }

    /// Prunes `solution` if that may gain, and goes on to [`Self::repair`].
    fn polish(
        &mut self,
        mut solution: Solution,
        mut finding_work: u64,
        effort: &mut Effort,
    ) -> bool {
        if solution.error == 0.0
            && (PRUNABLE..OVERWHELMING).contains(&self.compression(&solution))
            && !self.agrees_with_best(&solution)
        {
            let (limit, control) = (finding_work.max(self.passes(PRUNING_PASSES)), effort.control);
            let work;
            (solution, work) = self
                .in_workshop(CLEAN, effort, |workshop| workshop.prune(solution, limit, control));
            finding_work = finding_work.max(work);
        }
        self.repair(solution, finding_work, effort)
    }

    /// Repairs `solution` under the noise that it shows, and keeps it if it is the best.
    fn repair(&mut self, mut solution: Solution, finding_work: u64, effort: &mut Effort) -> bool {
        let (mut last, mut well_repaired) = (None::<Plan>, false);
        while !(solution.error == 0.0 && self.agrees_with_best(&solution))
            && let Some(plan) = Plan::new(&self.examples, &solution, finding_work)
            && last.is_none_or(|last| plan.differs_from(&last))
        {
            let patience =
                Patience { work: plan.patience.work.min(effort.allowed()), ..plan.patience };
            let (seed, control) = (self.seed ^ self.work, effort.control);
            let work;
            (solution, work) = self.in_workshop(plan.noise_rate, effort, |workshop| {
                workshop.repair(solution, patience, seed, control)
            });
            (last, well_repaired) =
                (Some(plan), plan.is_long && work < patience.work && effort.allowed() > 0);
        }
        let confirmed = self.agrees_with_best(&solution);
        self.best.iter_mut().for_each(|best| best.confirmed |= confirmed);
        let is_best = self.best.as_ref().is_none_or(|best| solution.beats(&best.solution));
        if is_best {
            let plausible = solution.saving >= SIGNIFICANT
                && if solution.error == 0.0 {
                    self.compression(&solution) >= CONVINCING
                } else {
                    solution.noise_rate <= MOST_NOISE && solution.errors_are_even(&self.examples)
                };
            // Past the size that the labels can pin down, a repair may be stuck in memorising.
            well_repaired &= solution.draft.states as f64
                <= largest_learnable(self.examples.information(), self.examples.symbols);
            self.best = Some(Best {
                solution,
                plausible,
                confirmed,
                idle_beams: 0,
                well_repaired,
                repair_was_cut: last.is_some_and(|plan| plan.is_long) && effort.allowed() == 0,
                finding_work,
                work: self.work,
            });
        }
        is_best
    }

    fn agrees_with_best(&self, solution: &Solution) -> bool {
        let tolerance = SAME_RESULT.0 + SAME_RESULT.1 * self.examples.information();
        // In a sparse sample two searches may share a wrong merge, and differ only in the states that
        // make up for it.
        let is_sparse = solution.error == 0.0 && self.compression(solution) < AMPLE;
        self.best.as_ref().is_some_and(|best| {
            best.plausible
                && (solution.saving - best.solution.saving).abs() < tolerance
                && (!is_sparse || solution.draft.states == best.solution.draft.states)
        })
    }

    /// Does `job` under `noise_rate`, and charges and returns its work.
    fn in_workshop<T>(
        &mut self,
        noise_rate: f64,
        effort: &mut Effort,
        job: impl FnOnce(&mut Workshop) -> T,
    ) -> (T, u64) {
        let noise = Noise::new(noise_rate, &self.examples.shares);
        let mut workshop = Workshop::new(&self.examples, Evidence { noise, runs: None });
        let result = job(&mut workshop);
        self.work += workshop.work;
        effort.spend(workshop.work);
        (result, workshop.work)
    }

    fn compression(&self, solution: &Solution) -> f64 {
        solution.saving / self.examples.information()
    }

    fn report(&self, width: usize, control: &Control) {
        let best =
            self.best.as_ref().map(|best| &best.solution).filter(|best| best.saving >= SIGNIFICANT);
        let result = best.map_or("no automaton yet".to_owned(), |best| {
            format!("best: {} states, {:.1}% training error", best.draft.states, 100.0 * best.error)
        });
        control.report(Progress {
            learner: "merge",
            done: self.work,
            total: None,
            detail: format!("beam of {width}; {result}"),
        });
    }
}

#[cfg(test)]
mod tests {
    use automata::random::{Recipe, stream};

    use super::*;

    #[test]
    fn in_a_sparse_sample_only_an_automaton_of_the_same_size_confirms_the_best() {
        for (strings, is_dense) in [(1_521, false), (8_000, true)] {
            let problem = Recipe::abbadingo(64, strings).draw(&mut stream(0, &[])).unwrap();
            let mut search = Search::new(&problem.train, None, None, 0);
            assert!(search.offer(&problem.target, &Control::default()));
            let mut other = search.best.as_ref().unwrap().solution.clone();
            other.saving -= 4.0;
            assert!(search.agrees_with_best(&other));
            other.draft.promote(0);
            assert_eq!(search.agrees_with_best(&other), is_dense);
        }
    }
}
