//! One worker's part in the search for a nucleus: the children of a set of merges.
//!
//! A merge passes three sieves, each dearer than the last: the meetings in its own two states, those
//! in the states after them too, and a trial with the words.

use std::cmp::Reverse;

use automata::State;
use rustc_hash::FxHashMap;

use super::overlaps::{Agreements, MANY};
use super::quotient::{Estimate, Quotient};

use crate::Control;
use crate::merge::examples::Examples;
use crate::merge::marks::Meetings;
use crate::merge::noise::Noise;
use crate::merge::terms::Terms;

/// No merge with fewer agreements in its own states is tried.
const LEAST_AGREEMENTS: u32 = 2;
/// The sieves near a junction, for a pair's own states and for those after them too, and elsewhere.
const OWN: Sieve = Sieve { factor: 2.5, unseen: 1.0 };
const BELOW: Sieve = Sieve { factor: 1.4, unseen: 1.0 };
const EXACT: Sieve = Sieve { factor: 1.1, unseen: 0.5 };
/// The agreements that a merge owes to other merges promise more of the same. So a set's merit
/// leaves out this share of those that each merge has alone, and the other share of
/// those past [`MANY`]: else one lucky merge would get into every set.
const DISCOUNT: (f64, f64) = (0.3, 0.8);
/// Two states that only share a successor agree on all the words with that symbol. So once one
/// symbol is this many agreements ahead of the others, merit leaves out this share of the rest.
const LOPSIDED: (u32, f64) = (16, 0.95);
/// Getting to a set takes about this many times the work of its last join.
const TRAVEL: u64 = 2;

/// What a count may fall short by: a trial finds at most about `factor` times as many agreements,
/// and `unseen` more.
#[derive(Clone, Copy)]
struct Sieve {
    factor: f64,
    unseen: f64,
}

impl Sieve {
    /// The least count at which a trial may find the agreements `needed`.
    #[inline]
    fn least(self, needed: f64) -> u32 {
        (((needed - self.unseen) / self.factor) as u32)
            .saturating_add(1)
            .clamp(LEAST_AGREEMENTS, MANY)
    }
}

/// A set of merges, as the last one and its parent's index in the level before.
#[derive(Clone, Copy, Debug)]
pub(super) struct Join {
    pub(super) parent: u32,
    pub(super) pair: [State; 2],
}

/// The standing of a set of merges.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Set {
    /// The evidence of its merges, less their price.
    pub(super) score: f64,
    /// The score less what [`DISCOUNT`] and [`LOPSIDED`] leave out. Sets are ranked by it.
    pub(super) merit: f64,
    pub(super) fingerprint: u64,
}

/// The terms of the score, in nats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prices {
    merge: f64,
    /// An agreement on each side, and on average.
    agreement: [f64; 2],
    mean_agreement: f64,
}

impl Prices {
    pub(super) fn new(examples: &Examples, noise: &Noise, terms: Terms) -> Self {
        let evidence =
            |agreements| terms.temper * noise.evidence(Meetings { agreements, clashes: 0 });
        Self {
            merge: terms.merge_price,
            agreement: [[1, 0], [0, 1]].map(evidence),
            mean_agreement: terms.temper * examples.information() / examples.mass(),
        }
    }

    fn of_merge(&self, [even, odd]: Agreements) -> f64 {
        self.merge + f64::from(even) * self.agreement[0] + f64::from(odd) * self.agreement[1]
    }
}

/// What every worker needs to know about the parents at hand.
pub(super) struct Tier<'b> {
    pub(super) levels: &'b [Vec<Join>],
    pub(super) sets: &'b [Set],
    /// The children of earlier tiers, by fingerprint.
    pub(super) known: &'b FxHashMap<u64, (Join, Set)>,
    pub(super) prices: Prices,
    /// The merit that a child has to beat.
    pub(super) cutoff: f64,
    pub(super) most_trials: usize,
    pub(super) control: &'b Control,
}

/// A join that the worker has made.
#[derive(Clone, Copy, Debug)]
struct Made {
    index: u32,
    /// What it brought, or `None` if labels clashed.
    agreements: Option<Agreements>,
    work: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Scout<'a> {
    quotient: Quotient<'a>,
    path: Vec<Made>,
    pairs: Vec<([State; 2], u32)>,
}

impl<'a> Scout<'a> {
    pub(super) fn new(quotient: Quotient<'a>) -> Self {
        Self { quotient, path: Vec::new(), pairs: Vec::new() }
    }

    /// Adds the children of set `parent` that beat the cutoff, and returns the work.
    pub(super) fn expand(&mut self, tier: &Tier, parent: u32, born: &mut Vec<(Join, Set)>) -> u64 {
        self.go_to(tier.levels, parent);
        let (prices, set) = (&tier.prices, tier.sets[parent as usize]);
        let travel = TRAVEL * self.path.last().map_or(0, |made| made.work);
        // The parent's score rests on a trial, which may have missed meetings, or a clash.
        let Some(score) = self.score(prices) else { return travel };
        let merit = set.merit + score - set.score;

        self.sift((tier.cutoff - merit - prices.merge) / prices.mean_agreement, tier.most_trials);
        let quotient = &mut self.quotient;
        for &(pair, _) in self.pairs.iter().take_while(|_| tier.control.halt().is_none()) {
            let fingerprint = set.fingerprint.wrapping_add(quotient.close(pair));
            if !tier.known.contains_key(&fingerprint)
                && let Some(estimate) = quotient.estimate()
            {
                let gain = prices.of_merge(estimate.all);
                let doubted = discount(quotient, pair) + lopsided(estimate);
                let merit = merit + gain - prices.mean_agreement * doubted;
                let child =
                    (Join { parent, pair }, Set { score: score + gain, merit, fingerprint });
                born.extend((merit > tier.cutoff).then_some(child));
            }
        }
        travel + quotient.take_work()
    }

    /// Lists the pairs, at `most` so many, that may bring the agreements `needed`.
    fn sift(&mut self, needed: f64, most: usize) {
        let quotient = &mut self.quotient;
        quotient.list_pairs([EXACT, OWN].map(|sieve| sieve.least(needed)), &mut self.pairs);
        self.pairs.retain_mut(|(pair, count)| {
            let sieve = if quotient.is_near_junction(*pair) { BELOW } else { EXACT };
            let Some(all) = quotient.agreements_below(*pair, *count) else { return false };
            *count = all;
            all >= sieve.least(needed) && all >= sieve.least(needed + discount(quotient, *pair))
        });
        if self.pairs.len() > most {
            let promise = |&([low, high], count): &([State; 2], u32)| (Reverse(count), high, low);
            self.pairs.select_nth_unstable_by_key(most, promise);
            self.pairs.truncate(most);
        }
    }

    /// The score of the joins made, unless labels clash.
    pub(super) fn score(&self, prices: &Prices) -> Option<f64> {
        self.path.iter().map(|made| Some(prices.of_merge(made.agreements?))).sum()
    }

    /// Makes the joins of set `index` of the last level.
    pub(super) fn go_to(&mut self, levels: &[Vec<Join>], index: u32) {
        let depth = levels.len();
        if depth > 0 && self.path.get(depth - 1).is_none_or(|made| made.index != index) {
            let Join { parent, pair } = levels[depth - 1][index as usize];
            self.go_to(&levels[..depth - 1], parent);
            let agreements = self.quotient.join(pair);
            self.path.push(Made { index, agreements, work: self.quotient.take_work() });
        }
        self.path.drain(depth..).for_each(|_| self.quotient.undo());
    }
}

/// The agreements of `pair` that its merit does not count.
fn discount(quotient: &Quotient, pair: [State; 2]) -> f64 {
    let alone = quotient.agreements_alone(pair);
    DISCOUNT.0 * f64::from(alone.min(MANY)) + DISCOUNT.1 * f64::from(alone.saturating_sub(MANY))
}

/// The agreements of `estimate` that its merit does not count, as they follow one symbol alone.
fn lopsided(Estimate { all, best_branch }: Estimate) -> f64 {
    LOPSIDED.1 * f64::from((2 * best_branch).saturating_sub(all[0] + all[1] + LOPSIDED.0))
}
