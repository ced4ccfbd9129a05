//! The search by walks, for samples in which the words of one class are runs of a system.

use automata::{ACCEPT, Class, Dfa, Sample};
use rustc_hash::FxHashMap;

use super::draft::Prior;
use super::effort::Effort;
use super::examples::Examples;
use super::noise::{CLEAN, Noise};
use super::partial::Evidence;
use super::repair::Patience;
use super::solution::Solution;
use super::workshop::Workshop;
use crate::{Control, Progress};

/// Words are runs only if the symbols before take this share off the entropy of the next.
const LEAST_PREDICTABILITY: f64 = 0.01;
/// The accepted words are taken for the runs unless the others are this much more predictable.
const FAVOUR: f64 = 0.1;
/// The symbols read for that test.
const PROBE_SYMBOLS: usize = 200_000;
/// The first guess at the size; walks give so much evidence that it matters little.
const NODES: f64 = 64.0;
/// Each beam is this many times as wide as the one before.
const WIDENING: usize = 4;
const WIDEST: usize = 1 << 15;
/// The search is settled when this many beams in a row gain less than `GAIN` nats.
const IDLE_BEAMS: usize = 2;
const GAIN: f64 = 10.0;
/// Repair does most of the work here, so even after a cheap beam it is this patient.
const IDLE_TRIES: usize = 200;
const LEAST_IDLE_WORK: u64 = 10_000_000;

/// A search for the system whose runs are the words of one class. The words of the other class
/// must be rejected. It can be resumed with more effort.
#[derive(Debug)]
pub struct ProtocolSearch {
    examples: Examples,
    /// The class of the runs, by rank; `None` if no word has it.
    runs: Option<Class>,
    prior: Prior,
    width: usize,
    idle_beams: usize,
    best: Option<Solution>,
    seed: u64,
}

impl ProtocolSearch {
    /// Of two classes, the one whose words look like runs: their symbols depend on those before.
    pub fn class_of_runs(sample: &Sample) -> Option<Class> {
        let favoured =
            |&(class, share): &(Class, f64)| share + if class == ACCEPT { FAVOUR } else { 0.0 };
        let classes = (0..2)
            .filter(|_| sample.classes() == 2)
            .map(|class| (class, predictability(sample, class)));
        let predictable = classes.filter(|&(_, share)| share >= LEAST_PREDICTABILITY);
        predictable.max_by(|a, b| favoured(a).total_cmp(&favoured(b))).map(|(class, _)| class)
    }

    /// Prepares a search for the system behind the words of `class`; `states` is a hint.
    pub fn new(sample: &Sample, class: Class, states: Option<usize>, seed: u64) -> Self {
        let examples = Examples::new(sample, None);
        let rank = examples.classes.iter().position(|&other| other == class);
        let runs = rank.filter(|_| examples.classes.len() == 2).map(|rank| rank as Class);
        let prior = Prior { nodes: states.map_or(NODES, |states| 1.25 * states as f64 + 2.0) };
        Self { examples, runs, prior, width: 2, idle_beams: 0, best: None, seed }
    }

    /// Starts from the result of a search on a part of the sample, unless other words clash in it.
    pub fn adopt(&mut self, part: &Self, control: &Control) {
        if let (Some(best), Some(_)) = (&part.best, self.runs) {
            let mut workshop = Workshop::new(&self.examples, self.evidence());
            let (complete, _) = workshop.complete(
                &best.draft,
                best.prior,
                2 * best.draft.states + 16,
                u64::MAX,
                control,
            );
            self.best = complete.map(|solution| {
                workshop.repair(solution, patience(0, 10 * LEAST_IDLE_WORK), self.seed, control)
            });
            self.prior = part.prior;
        }
    }

    /// Searches until wider beams bring nothing, `work` is spent or `control` halts.
    pub fn run(&mut self, work: u64, control: &Control) {
        let mut effort = Effort::new(work, control);
        while self.runs.is_some()
            && !self.is_settled()
            && self.width <= WIDEST
            && effort.allowed() > 0
        {
            let result = self
                .best
                .as_ref()
                .map_or(String::new(), |best| format!("; best: {} states", best.draft.states));
            let detail = format!("accepted strings as runs, beam of {}{result}", self.width);
            control.report(Progress { learner: "merge", done: 0, total: None, detail });

            let mut workshop = Workshop::new(&self.examples, self.evidence());
            let attempt = workshop.search(self.prior, self.width, effort.allowed(), control);
            let left = effort.allowed().saturating_sub(workshop.work);
            let solution = attempt.solution.map(|solution| {
                let patience = patience(workshop.work, left);
                workshop.repair(solution, patience, self.seed ^ self.width as u64, control)
            });
            effort.spend(workshop.work);
            self.width *= WIDENING;
            let Some(solution) = solution else {
                // The automaton outgrew the guess.
                self.prior.nodes *= 2.0;

                continue;
            };
            let gain =
                self.best.as_ref().map_or(f64::INFINITY, |best| solution.saving - best.saving);
            // Only a beam that comes back to the same result confirms it.
            self.idle_beams = if gain.abs() < GAIN {
                self.idle_beams + 1
            } else if gain > 0.0 {
                0
            } else {
                self.idle_beams
            };
            if gain > 0.0 {
                self.best = Some(solution);
            }
        }
    }

    /// The best automaton so far, complete and minimal. Whether it predicts labels, only held-out
    /// words can tell.
    pub fn found(&self) -> Option<Dfa> {
        self.best.as_ref().map(|best| best.to_dfa(&self.examples, self.runs))
    }

    /// Whether wider beams have confirmed the result.
    pub fn is_settled(&self) -> bool {
        self.idle_beams >= IDLE_BEAMS
    }

    fn evidence(&self) -> Evidence {
        Evidence { noise: Noise::new(CLEAN, &self.examples.shares), runs: self.runs }
    }
}

fn patience(finding_work: u64, work: u64) -> Patience {
    Patience { idle_tries: IDLE_TRIES, idle_work: LEAST_IDLE_WORK + finding_work / 2, work }
}

/// The share of the symbols' code length, over the distinct words of `class`, that is saved by
/// knowing the few symbols before. Both codes adapt as they read, so chance saves nothing.
fn predictability(sample: &Sample, class: Class) -> f64 {
    let symbols = sample.symbols();
    // As many symbols as give some dozens of contexts.
    let order = (5 / symbols.max(2).ilog2()).max(1) as usize;
    let mut seen = rustc_hash::FxHashSet::default();
    let words = sample.iter().filter(|&(word, label)| label == class && seen.insert(word));
    let positions = words.flat_map(|(word, _)| {
        (0..word.len()).map(move |at| (&word[at.saturating_sub(order)..at], word[at]))
    });

    let mut plain = vec![0.0; symbols];
    let (mut pairs, mut contexts) = (FxHashMap::default(), FxHashMap::default());
    let (mut plain_nats, mut context_nats) = (0.0, 0.0);
    for (read, (context, symbol)) in positions.take(PROBE_SYMBOLS).enumerate() {
        let alone = (plain[usize::from(symbol)] + 0.5) / (read as f64 + 0.5 * symbols as f64);
        let (pair, total) =
            (pairs.entry((context, symbol)).or_insert(0.0), contexts.entry(context).or_insert(0.0));
        plain_nats -= libm::log(alone);
        context_nats -= libm::log((*pair + 2.0 * alone) / (*total + 2.0));
        plain[usize::from(symbol)] += 1.0;
        *pair += 1.0;
        *total += 1.0;
    }
    if plain_nats > 0.0 { 1.0 - context_nats / plain_nats } else { 0.0 }
}
