//! Beam search over the decisions.
//!
//! Each level decides one more blue transition of every automaton in the beam, and keeps the best
//! children. An automaton is stored as its last decision and its parent. A worker visits the beam
//! in the order of that tree, undoing and redoing the decisions between neighbours.
//!
//! Where evidence is scarce, the same automata stay in the beam for many levels and that way grows
//! long. The beam then advances by a *stage* of several levels for each visit, depth first, against
//! cutoffs that are known beforehand.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};

use rayon::prelude::*;

use super::draft::Draft;
use super::expand::{Brood, Decision, Finished, PIECE, Stage, Worker};
use super::partial::Partial;
use super::terms::{Entry, Terms};
use crate::Control;

/// Automata this many nats behind the best are dropped.
const GAP: f64 = 25.0;
/// Up to this width every merge that the screening allows is tried exactly.
pub(super) const NARROW: usize = 8;
/// A stage gets longer while the beam grows by less than this factor in it and the way between
/// automata is this share of the work, and shorter when it grows by more than the other.
const CALM_GROWTH: f64 = 1.6;
const COSTLY_TRAVEL: f64 = 0.2;
const WILD_GROWTH: f64 = 2.5;
/// A stage is given up when it has expanded this many times the width on each level.
const BURST: u64 = 4;
/// A stage has at most this share of the prior's nodes as levels.
const LONGEST_STAGE: f64 = 0.08;

/// A search in progress.
pub(super) struct Beam<'w, 'a> {
    workers: Vec<Worker<'w, 'a>>,
    start: &'w Draft,
    terms: Terms,
    /// The decisions of each level.
    levels: Vec<Vec<Decision>>,
    /// The automata of the last level, in the order of its decisions.
    entries: Vec<Entry>,
    finished: Finished,
    /// The levels of the next stage.
    stride: usize,
    /// Whether the width has ever been a constraint.
    pub(super) filled: bool,
    /// The work done, which does not depend on the number of workers.
    pub(super) work: u64,
    /// The number of partial automata expanded.
    expanded: u64,
}

impl<'w, 'a> Beam<'w, 'a> {
    /// A beam that holds `start`, or `None` if clean labels clash in it. Wide levels are shared
    /// among the `partials`.
    pub(super) fn new(
        partials: &'w mut [Partial<'a>],
        start: &'w Draft,
        terms: Terms,
    ) -> Option<Self> {
        let mut workers: Vec<_> = partials.iter_mut().map(Worker::new).collect();
        let evidence = workers[0].begin(start)?;

        Some(Self {
            work: workers[0].partial.take_work(),
            workers,
            start,
            terms,
            levels: Vec::new(),
            entries: vec![Entry {
                score: 0.0,
                withheld: 0.0,
                evidence,
                states: start.states,
                merges: start.merges(),
            }],
            finished: Finished::default(),
            stride: 1,
            filled: false,
            expanded: 0,
        })
    }

    /// The best automaton that still has decisions to make.
    pub(super) fn leader(&self) -> Option<Entry> {
        self.entries.iter().copied().max_by(|a, b| a.score.total_cmp(&b.score))
    }

    /// Lets the automata grow to `most_states`.
    pub(super) fn allow(&mut self, most_states: usize) {
        self.terms.most_states = most_states;
    }

    /// Runs to the end at `width`, and returns the best automaton without blue transitions.
    pub(super) fn finish(
        &mut self,
        width: usize,
        work_limit: u64,
        control: &Control,
    ) -> Option<(Entry, Draft)> {
        self.terms.finishing = true;
        for entry in self.entries.iter_mut().chain(self.finished.0.as_mut().map(|(entry, _)| entry))
        {
            entry.score += std::mem::take(&mut entry.withheld);
        }
        while !self.entries.is_empty() && self.work < work_limit {
            self.stride = 1;
            self.advance(width, control);
        }
        self.finished.0.take()
    }

    /// Makes one stage, which ends with at most `width` automata. A halt empties the beam.
    pub(super) fn advance(&mut self, width: usize, control: &Control) {
        let most_expanded = BURST * (self.stride * width.max(self.entries.len())) as u64;
        let stage = Stage {
            start: self.start,
            levels: &self.levels,
            entries: &self.entries,
            terms: self.terms,
            // Without clashes to rule states out, trying them all is only affordable at the end.
            choosy: width > NARROW
                || !self.terms.finishing && !self.workers[0].partial.noise().is_clean(),
            cutoffs: self.cutoffs(width),
            expanded: AtomicU64::new(0),
            most_expanded,
            control,
        };
        let (pieces, next_piece) = (self.entries.len().div_ceil(PIECE), AtomicUsize::new(0));
        let take_pieces = |worker: &mut Worker| -> Vec<(usize, Brood)> {
            let tickets = std::iter::repeat_with(|| next_piece.fetch_add(1, Ordering::Relaxed));
            let taken = tickets.take_while(|&piece| {
                piece < pieces && !stage.has_burst() && control.halt().is_none()
            });
            taken.map(|piece| (piece, worker.expand_piece(&stage, piece))).collect()
        };
        let mut broods = match pieces {
            1 => take_pieces(&mut self.workers[0]),
            _ => self.workers.par_iter_mut().flat_map_iter(take_pieces).collect(),
        };

        if control.halt().is_some() {
            self.entries.clear();
        } else if stage.has_burst() {
            // How far the workers got is chance, so the work is charged at the rate so far.
            self.work += most_expanded * (self.work / self.expanded.max(1)) / 2;
            self.stride = 1;
        } else {
            self.expanded += stage.expanded.into_inner();
            broods.sort_unstable_by_key(|(piece, _)| *piece);
            self.gather(broods.into_iter().map(|(_, brood)| brood), width);
        }
    }

    /// For each level of a stage, a score below which nothing can survive. It is known from the
    /// automata that only promote, which need no evidence.
    fn cutoffs(&self, width: usize) -> Vec<f64> {
        let (mut promoting, mut scores) = (self.entries.clone(), Vec::new());
        let next_cutoff = |_| {
            promoting.retain_mut(|entry| {
                self.terms.promote(*entry).map(|child| *entry = child).is_some()
            });
            scores.clear();
            scores.extend(promoting.iter().map(|entry| entry.score));
            let floor = scores.iter().copied().fold(f64::MIN, f64::max) - GAP;
            if scores.len() < width { floor } else { floor.max(nth_highest(&mut scores, width)) }
        };
        (0..self.stride).map(next_cutoff).collect()
    }

    /// Joins the broods into new levels, keeps the best of the last, and sets the next stride.
    fn gather(&mut self, broods: impl Iterator<Item = Brood>, width: usize) {
        let (mut levels, mut entries) = (vec![Vec::new(); self.stride], Vec::new());
        let (mut work, mut travel) = (0, 0);
        for mut brood in broods {
            (work, travel) = (work + brood.work + brood.travel, travel + brood.travel);
            let mut offset = 0;
            for (level, own) in levels.iter_mut().zip(brood.levels) {
                let earlier = std::mem::replace(&mut offset, level.len() as u32);
                level.extend(
                    own.into_iter()
                        .map(|decision| Decision { parent: earlier + decision.parent, ..decision }),
                );
            }
            entries.append(&mut brood.entries);
            if let Some((entry, draft)) = brood.finished.0 {
                self.finished.offer(entry, || draft);
            }
        }
        self.work += work;

        let growth = entries.len() as f64 / self.entries.len() as f64;
        if growth > WILD_GROWTH {
            self.stride = self.stride.div_ceil(2);
        } else if growth < CALM_GROWTH && travel as f64 > COSTLY_TRAVEL * work as f64 {
            self.stride = (self.stride * 3 / 2 + 1)
                .min(1 + (LONGEST_STAGE * self.terms.prior.nodes) as usize);
        }

        let scores = entries
            .iter()
            .chain(self.finished.0.as_ref().map(|(entry, _)| entry))
            .map(|entry| entry.score);
        let floor = scores.fold(f64::MIN, f64::max) - GAP;
        let last = levels.pop().expect("a stage has a level");
        let mut children: Vec<_> =
            last.into_iter().zip(entries).filter(|(_, entry)| entry.score >= floor).collect();
        self.filled |= children.len() >= width;
        keep_best(&mut children, width);
        let (last, entries) = children.into_iter().unzip();
        self.levels.extend(levels.into_iter().chain([last]));
        self.entries = entries;
    }
}

/// Keeps the `width` best children, the earlier of equals, in their order.
fn keep_best(children: &mut Vec<(Decision, Entry)>, width: usize) {
    if children.len() > width {
        let mut scores: Vec<f64> = children.iter().map(|(_, entry)| entry.score).collect();
        let last = nth_highest(&mut scores, width);
        let mut ties = width - scores.iter().filter(|&&score| score > last).count();
        children.retain(|(_, entry)| {
            let tied = entry.score == last && ties > 0;
            ties -= usize::from(tied);
            entry.score > last || tied
        });
    }
}

fn nth_highest(scores: &mut [f64], rank: usize) -> f64 {
    *scores.select_nth_unstable_by(rank - 1, |a, b| b.total_cmp(a)).1
}
