//! Guesses at the target's size and the noise, and how they share the work.

use super::draft::Prior;
use super::examples::Examples;
use super::noise::CLEAN;
use super::nucleus::most_prefixes;

/// The guesses: the noise rate ρ, the size as a share of the largest that the labels could pin
/// down, and the share of the work. A target that is much smaller than that is easy, so its guess
/// needs little.
const GUESSES: [(f64, f64, f64); 7] = [
    (CLEAN, 1.0, 1.0),
    (0.2, 1.0, 0.06),
    (CLEAN, 0.3, 0.04),
    (0.4, 1.0, 0.03),
    (0.04, 0.6, 0.02),
    (0.2, 0.25, 0.015),
    (CLEAN, 0.08, 0.01),
];
/// A hint at the size may be wrong, so the guess that it replaces keeps this much of its share.
const BESIDE_A_HINT: f64 = 0.3;
/// A guess whose beam has scored highest, and this high, gets the largest share.
const PROMISING: f64 = 25.0;
/// The first beam with noise is expected to cost this many passes, and a clean one one.
const NOISY_PASSES: f64 = 5.0;
/// Merges in any order: the first beam's width and its expected passes, and the widest beam.
const FIRST_SETS: (f64, f64) = (4.0, 40.0);
const MAX_SETS: f64 = 2e6;
/// They are tried for a guess of at least this many nodes. They then find most of what the
/// heaviest-first order does, which keeps this much of its share after its first beam.
const LEAST_NODES: f64 = 32.0;
const BESIDE_ANY_ORDER: f64 = 0.1;
/// That beam ends after this many passes, or this work if it is more. By then it is memorising.
const GREEDY_WORK: (u64, u64) = (10, 1_000_000);
/// Each beam of a guess is this many times as wide as the one before.
const WIDENING: f64 = 4.0;
/// The widest beam times its prior's transitions, which bounds the decisions held in memory.
const MAX_BEAM_DECISIONS: f64 = 1e8;
/// The last beam that fits takes this share of what is left; the rest is for repair.
const LAST_BEAM_SHARE: f64 = 0.85;
/// It comes next unless it could be this many times as wide as the next in line.
const LAST_LEAP: f64 = 7.0;

/// One guess, with its ladder of ever wider beams.
#[derive(Debug)]
pub(super) struct Guess {
    pub(super) noise_rate: f64,
    pub(super) prior: Prior,
    /// Whether it takes the merges in any order, rather than the heaviest first.
    pub(super) any_order: bool,
    share: f64,
    /// Whether the same guess is also searched in any order.
    has_twin: bool,
    /// The last beam's width, 0 before the first, with its cost and its highest score.
    pub(super) width: usize,
    pub(super) work_per_width: f64,
    pub(super) peak: f64,
    pub(super) work: u64,
}

impl Guess {
    pub(super) fn new(noise_rate: f64, nodes: f64, share: f64) -> Self {
        let prior = Prior { nodes: nodes.max(4.0) };
        Self {
            noise_rate,
            prior,
            any_order: false,
            share,
            has_twin: false,
            width: 0,
            work_per_width: 0.0,
            peak: 0.0,
            work: 0,
        }
    }

    /// The guesses to begin with; `states` is a hint.
    pub(super) fn all(examples: &Examples, states: Option<usize>) -> Vec<Self> {
        let allows_any_order =
            examples.classes.len() == 2 && most_prefixes(examples) as f64 >= LEAST_NODES;
        let guess = |(noise_rate, size, share): (f64, f64, f64)| {
            let usable =
                examples.information() * (1.0 - noise_rate).powi(2) * (1.0 - 0.4 * noise_rate);
            let largest = largest_learnable(usable, examples.symbols);
            let hinted = states
                .filter(|_| size == 1.0)
                .map(|states| Guess::new(noise_rate, 1.25 * states as f64, share));
            let share = if hinted.is_some() { BESIDE_A_HINT * share } else { share };
            let guesses = hinted.into_iter().chain([Guess::new(noise_rate, size * largest, share)]);
            let leads = allows_any_order && noise_rate == CLEAN && size == 1.0;
            guesses.flat_map(move |guess| guess.in_orders(leads))
        };
        GUESSES.into_iter().filter(|_| examples.is_learnable()).flat_map(guess).collect()
    }

    /// This guess and, if that is `allowed` and worthwhile, its twin in any order.
    fn in_orders(self, allowed: bool) -> Vec<Self> {
        if allowed && self.prior.nodes >= LEAST_NODES {
            vec![Self { has_twin: true, ..self }, Self { any_order: true, ..self }]
        } else {
            vec![self]
        }
    }

    fn share(&self) -> f64 {
        if self.has_twin && self.width > 0 { BESIDE_ANY_ORDER * self.share } else { self.share }
    }

    /// The next beam's width, and its expected work for each unit of that.
    fn next(&self, examples: &Examples) -> (f64, f64) {
        let pass = examples.steps.len() as f64;
        match self.width {
            0 if self.any_order => (FIRST_SETS.0, FIRST_SETS.1 * pass / FIRST_SETS.0),
            0 => (1.0, if self.noise_rate > CLEAN { NOISY_PASSES * pass } else { pass }),
            width => (WIDENING * width as f64, self.work_per_width),
        }
    }

    /// The work after which the next beam is given up.
    pub(super) fn most_work(&self, examples: &Examples) -> u64 {
        if self.has_twin && self.width == 0 {
            GREEDY_WORK.1.max(GREEDY_WORK.0 * examples.steps.len() as u64)
        } else {
            u64::MAX
        }
    }

    /// The widest beam that memory allows.
    fn widest(&self, symbols: usize) -> f64 {
        if self.any_order {
            MAX_SETS
        } else {
            MAX_BEAM_DECISIONS / self.prior.nodes / symbols as f64
        }
    }
}

/// Removes a guess that has been searched in full. Its twin, if it has one, gets its share back.
pub(super) fn retire(guesses: &mut Vec<Guess>, index: usize) {
    let retired = guesses.remove(index);
    let twins =
        guesses.iter_mut().filter(|guess| retired.any_order && guess.prior == retired.prior);
    twins.for_each(|twin| twin.has_twin = false);
}

/// The guess that is furthest behind its share and can afford a wider beam, and that width.
pub(super) fn next_beam(
    guesses: &[Guess],
    examples: &Examples,
    work_left: f64,
) -> Option<(usize, usize)> {
    let peak = guesses.iter().map(|guess| guess.peak).fold(PROMISING, f64::max);
    let share = |guess: &Guess| if guess.peak == peak { 2.0 } else { guess.share() };
    let lead = guesses.iter().map(share).fold(0.0, f64::max);
    let widths = guesses.iter().enumerate().filter_map(|(index, guess)| {
        let (wanted, work_per_width) = guess.next(examples);
        let affordable = LAST_BEAM_SHARE * work_left / work_per_width;
        // The leading guess spends on one beam what would not pay for two.
        let last = guess.width > 0 && share(guess) == lead && affordable < wanted * LAST_LEAP;
        let width = if last { affordable } else { wanted.min(affordable) }
            .min(guess.widest(examples.symbols));
        let cost = guess.work as f64 + wanted * work_per_width;
        (width >= (1.5 * guess.width as f64).max(1.0)).then_some((
            cost / share(guess),
            index,
            width as usize,
        ))
    });
    widths.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, index, width)| (index, width))
}

/// The nodes N of the largest random target that a search can find from `information` nats of
/// labels. The limit was measured at about (k − 1) N log₂²N / 2 bits, over k symbols.
pub(super) fn largest_learnable(information: f64, symbols: usize) -> f64 {
    let bits_per_symbol = information / std::f64::consts::LN_2 / (symbols.max(2) - 1) as f64;
    let sizes = std::iter::successors(Some(4.0), |nodes| Some(nodes * 1.05))
        .take_while(|&nodes| nodes < 2_000.0);
    sizes
        .take_while(|&nodes| 0.5 * nodes * libm::log2(nodes).powi(2) <= bits_per_symbol)
        .last()
        .unwrap_or(4.0)
}
