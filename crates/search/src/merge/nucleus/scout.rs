//! One worker's part in the search for a nucleus: the children of a set of merges.

use std::cmp::Reverse;

use automata::State;
use automata::random::stream;
use rand::RngExt;
use rustc_hash::FxHashMap;

use super::overlaps::MANY;
use super::quotient::{Agreed, Quotient};
use super::worth::{PARTS_OF_A_NAT, Worth};
use crate::Control;
use crate::merge::examples::Examples;
use crate::merge::terms::Terms;

/// [`Worth`] already leaves out a part of the chance agreement that tempers evidence.
const UNTEMPER: f64 = 1.08;
/// No merge with a lower count of agreements is tried.
const LEAST_AGREEMENTS: u32 = 2;
/// A trial finds at most about this many times the agreements of the count, and so many more.
const UNCOUNTED: (f64, f64) = (1.22, 0.5);
/// The agreements that a merge owes to other merges promise more of the same. So a set's merit
/// leaves out this share of those that each merge has alone, and the other share of
/// those past `LUCKY`: else one lucky merge would get into every set.
const DISCOUNT: (f64, f64) = (0.3, 0.8);
const LUCKY: u32 = 8;
/// Two states that only share a successor agree on all the words with that symbol. So once one
/// symbol is this many agreements ahead of the others, merit leaves out this share of the rest.
const LOPSIDED: (f64, f64) = (16.0, 0.95);
/// Once a nucleus has taken off, a beam of any width would take the same merges in the same order,
/// and so confirm its own mistake. So merit leaves out a random share, of at most the second, of what
/// a merge gains past the first.
const WHIM: (f64, f64) = (6.0, 0.6);
/// Getting to a set takes about this many times the work of its last join.
const TRAVEL: u64 = 2;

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
    /// The score less what [`DISCOUNT`], [`LOPSIDED`] and [`WHIM`] leave out. Sets are ranked by it.
    pub(super) merit: f64,
    pub(super) fingerprint: u64,
}

/// The terms of the score, in nats.
#[derive(Clone, Copy, Debug)]
pub(super) struct Prices {
    merge: f64,
    /// A part of an agreement's worth, and an agreement on average.
    part: f64,
    mean_agreement: f64,
    /// What decides the [`WHIM`].
    seed: u64,
}

impl Prices {
    pub(super) fn new(examples: &Examples, terms: Terms, seed: u64) -> Self {
        Self {
            seed,
            merge: terms.merge_price,
            part: terms.temper * UNTEMPER / PARTS_OF_A_NAT,
            mean_agreement: terms.temper * examples.information() / examples.mass(),
        }
    }

    /// The least count with which a trial may find agreements worth `nats`.
    fn least_count(&self, nats: f64) -> u32 {
        let count = (nats / self.mean_agreement - UNCOUNTED.1) / UNCOUNTED.0;
        (count as u32).saturating_add(1).clamp(LEAST_AGREEMENTS, MANY)
    }

    /// The nats that merit leaves out of a merge with so many agreements `alone`.
    fn discount(&self, alone: u32) -> f64 {
        let (few, more) = (f64::from(alone.min(LUCKY)), f64::from(alone.saturating_sub(LUCKY)));
        self.mean_agreement * (DISCOUNT.0 * few + DISCOUNT.1 * more)
    }

    /// The nats that merit leaves out, by chance, of a merge of `pair` with this `gain`.
    fn whim(&self, [low, high]: [State; 2], gain: f64) -> f64 {
        if gain <= WHIM.0 {
            return 0.0;
        }
        (gain - WHIM.0) * stream(self.seed, &[low.into(), high.into()]).random_range(0.0..WHIM.1)
    }

    /// The nats of `agreed` that merit leaves out, as they follow one symbol alone.
    fn lopsided(&self, Agreed { all, best_branch }: Agreed) -> f64 {
        let lead = self.part * f64::from((2 * best_branch).saturating_sub(all));
        LOPSIDED.1 * (lead - LOPSIDED.0 * self.mean_agreement).max(0.0)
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

/// A join that the worker has made: the index of its set in its level, and its work.
#[derive(Clone, Copy, Debug)]
struct Made {
    index: u32,
    work: u64,
}

#[derive(Clone, Debug)]
pub(super) struct Scout<'a> {
    quotient: Quotient<'a>,
    worth: &'a Worth,
    path: Vec<Made>,
    pairs: Vec<([State; 2], u32)>,
}

impl<'a> Scout<'a> {
    pub(super) fn new(quotient: Quotient<'a>, worth: &'a Worth) -> Self {
        Self { quotient, worth, path: Vec::new(), pairs: Vec::new() }
    }

    /// Adds the children of set `parent` that beat the cutoff, and returns the work.
    pub(super) fn expand(&mut self, tier: &Tier, parent: u32, born: &mut Vec<(Join, Set)>) -> u64 {
        if tier.control.halt().is_some() {
            return 0;
        }
        self.go_to(tier.levels, parent);
        let (prices, set) = (&tier.prices, tier.sets[parent as usize]);
        let needed = tier.cutoff - set.merit - prices.merge;
        self.sift(prices, needed, tier.most_trials);
        let quotient = &mut self.quotient;
        for &(pair, _) in self.pairs.iter().take_while(|_| tier.control.halt().is_none()) {
            let fingerprint = set.fingerprint.wrapping_add(quotient.close(pair));

            if !tier.known.contains_key(&fingerprint)
                && let Some(agreed) = quotient.trial(self.worth)
            {
                let gain = prices.merge + prices.part * f64::from(agreed.all);
                let doubted =
                    prices.discount(quotient.agreements_alone(pair)) + prices.lopsided(agreed);
                let merit = set.merit + gain - doubted - prices.whim(pair, gain - doubted);
                let score = set.score + gain;
                let child = (Join { parent, pair }, Set { score, merit, fingerprint });
                born.extend((merit > tier.cutoff).then_some(child));
            }
        }
        TRAVEL * self.path.last().map_or(0, |made| made.work) + quotient.take_work()
    }

    /// Lists the pairs, at `most` so many, whose agreements may be worth the nats `needed`.
    fn sift(&mut self, prices: &Prices, needed: f64, most: usize) {
        let quotient = &mut self.quotient;
        quotient.list_pairs(prices.least_count(needed), &mut self.pairs);
        self.pairs.retain(|&(pair, count)| {
            count >= prices.least_count(needed + prices.discount(quotient.agreements_alone(pair)))
        });
        if self.pairs.len() > most {
            let promise = |&([low, high], count): &([State; 2], u32)| (Reverse(count), high, low);
            self.pairs.select_nth_unstable_by_key(most, promise);
            self.pairs.truncate(most);
        }
    }

    /// Makes the joins of set `index` of the last level.
    fn go_to(&mut self, levels: &[Vec<Join>], index: u32) {
        let depth = levels.len();
        if depth > 0 && self.path.get(depth - 1).is_none_or(|made| made.index != index) {
            let Join { parent, pair } = levels[depth - 1][index as usize];
            self.go_to(&levels[..depth - 1], parent);
            self.quotient.join(pair);
            self.path.push(Made { index, work: self.quotient.take_work() });
        }
        self.path.drain(depth..).for_each(|_| self.quotient.undo());
    }
}
