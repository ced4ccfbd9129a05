//! Beam search over sets of merges. Each level adds one merge to every set, and keeps the best.
//!
//! Which children can survive is only known once most have been seen. So the parents are taken in
//! ever larger *tiers*, best first, and each tier has its cutoff from the children of those before.

use std::sync::atomic::{AtomicUsize, Ordering};

use automata::State;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::quotient::Quotient;
use super::scout::{Join, Prices, Scout, Set, Tier};
use super::worth::Worth;
use crate::Control;

/// Each tier ends this many times as far down the ranks as the one before.
const TIER_GROWTH: usize = 4;
/// A full level's cutoff is at most this many nats below the last one's.
const STEEPEST_FALL: f64 = 2.0;
/// A set may try this many merges, and a share of the width that falls with its rank.
const TRIALS: (usize, usize) = (48, 4);
/// Workers take a tier in at least this many pieces, of at most so many sets.
const PIECES: (usize, usize) = (8, 64);

/// A set of merges that do not clash, with its score.
#[derive(Debug, Default)]
pub(super) struct Leader {
    pub(super) score: f64,
    pub(super) merges: Vec<[State; 2]>,
}

/// A search in progress.
pub(super) struct Sets<'a> {
    scouts: Vec<Scout<'a>>,
    prices: Prices,
    /// The joins of each level.
    levels: Vec<Vec<Join>>,
    /// The sets of the last level, in the order of its joins, which is that of their tree.
    sets: Vec<Set>,
    last_was_full: bool,
    /// Whether the width has ever been a constraint.
    pub(super) filled: bool,
    /// The work done, which does not depend on the number of workers.
    pub(super) work: u64,
}

impl<'a> Sets<'a> {
    /// The empty set of merges among the states of `quotient`.
    pub(super) fn new(
        mut quotient: Quotient<'a>,
        worth: &'a Worth,
        prices: Prices,
        workers: usize,
    ) -> Self {
        Self {
            work: quotient.take_work(),
            scouts: vec![Scout::new(quotient, worth); workers],
            prices,
            levels: Vec::new(),
            sets: vec![Set::default()],
            last_was_full: false,
            filled: false,
        }
    }

    /// Makes a level of at most `width` sets, and returns the one that scores highest. There is none
    /// after a halt, or if no merge is left.
    pub(super) fn advance(&mut self, width: usize, control: &Control) -> Option<Leader> {
        let mut ranks: Vec<u32> = (0..self.sets.len() as u32).collect();
        let merit = |index: u32| self.sets[index as usize].merit;
        ranks.sort_by(|&a, &b| merit(b).total_cmp(&merit(a)));
        let fall = if self.last_was_full { STEEPEST_FALL } else { f64::INFINITY };
        let mut cutoff = merit(*ranks.last()?) - fall;
        let (mut children, mut done) = (FxHashMap::<u64, (Join, Set)>::default(), 0);
        while done < ranks.len() {
            let parents = &mut ranks[done..(TIER_GROWTH * done + 1).min(self.sets.len())];
            parents.sort_unstable();
            done += parents.len();
            let tier = Tier {
                levels: &self.levels,
                sets: &self.sets,
                known: &children,
                prices: self.prices,
                cutoff,
                control,
                most_trials: TRIALS.0 + TRIALS.1 * width / done,
            };
            let (born, work) = expand(&mut self.scouts, &tier, parents);
            self.work += work;
            for (join, set) in born {
                let twin = children.entry(set.fingerprint).or_insert((join, set));
                if set.merit > twin.1.merit {
                    *twin = (join, set);
                }
            }
            self.last_was_full = children.len() >= width;
            if self.last_was_full {
                let standing = |set: &Set| (set.merit, set.fingerprint);
                let mut all: Vec<_> = children.values().map(|(_, set)| standing(set)).collect();
                let by_merit =
                    |a: &(f64, u64), b: &(f64, u64)| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1));
                let last = *all.select_nth_unstable_by(width - 1, by_merit).1;
                children.retain(|_, (_, set)| standing(set) >= last);
                cutoff = last.0;
            }
        }
        self.filled |= self.last_was_full;
        let mut level: Vec<_> =
            children.into_values().filter(|_| control.halt().is_none()).collect();
        level.sort_unstable_by_key(|(join, _)| (join.parent, join.pair));
        let joins;
        (joins, self.sets) = level.into_iter().unzip();
        self.levels.push(joins);
        self.leader()
    }

    /// The set with the highest score.
    fn leader(&self) -> Option<Leader> {
        let scores = self.sets.iter().map(|set| set.score).enumerate();
        let (mut index, score) = scores.max_by(|a, b| a.1.total_cmp(&b.1))?;
        let step_back = |level: &Vec<Join>| {
            let Join { parent, pair } = level[index];
            index = parent as usize;
            pair
        };
        let mut merges: Vec<_> = self.levels.iter().rev().map(step_back).collect();
        merges.reverse();
        Some(Leader { score, merges })
    }
}

/// The children of `parents`, in their order, and the work.
fn expand(scouts: &mut [Scout], tier: &Tier, parents: &[u32]) -> (Vec<(Join, Set)>, u64) {
    let (size, next) = (parents.len().div_ceil(PIECES.0).min(PIECES.1), AtomicUsize::new(0));
    let take_pieces = |scout: &mut Scout| -> Vec<_> {
        let tickets = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let pieces = tickets.map_while(|ticket| Some((ticket, parents.chunks(size).nth(ticket)?)));
        let expand_piece = |(ticket, piece): (usize, &[u32])| {
            let mut born = Vec::new();
            let work: u64 = piece.iter().map(|&parent| scout.expand(tier, parent, &mut born)).sum();
            (ticket, born, work)
        };
        pieces.take_while(|_| tier.control.halt().is_none()).map(expand_piece).collect()
    };
    let mut broods: Vec<_> = scouts.par_iter_mut().flat_map_iter(take_pieces).collect();
    broods.sort_unstable_by_key(|(ticket, ..)| *ticket);
    let work = broods.iter().map(|(.., work)| work).sum();
    (broods.into_iter().flat_map(|(_, born, _)| born).collect(), work)
}
