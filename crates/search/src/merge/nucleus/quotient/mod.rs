//! The commonest prefixes with the sample run into them, changed by undoable joins of any two.
//!
//! Every word runs until it ends, meets another or reaches an open transition, where it is parked.
//! The parked words alone tell what a join brings. The counts of [`Overlaps`] only tell which joins
//! are worth a trial.

mod trial;

use std::ops::Range;

use automata::{START, State};
use fearless_simd::{Level, dispatch};

use super::knowledge::Knowledge;
use super::overlaps::{BLOCK, Overlaps};
use super::shape::{Closure, Shape};
use super::suffixes::{Node, Suffixes};
use crate::merge::draft::{Draft, OPEN};
use crate::merge::marks::Row;
pub(super) use trial::Agreed;

/// Knowledge is echoed up to this many merges. Later the right ones stand out without it, and each
/// state would come to know every suffix.
pub(super) const ECHOING_MERGES: usize = 32;
/// The most work of a merge's echoes, for each shared suffix and in all. It also bounds their memory.
const MOST_ECHOING: (usize, usize) = (2, 100_000);

/// A word on its way.
#[derive(Clone, Copy, Debug)]
struct Visit {
    place: State,
    node: u32,
}

/// How things stand after some joins.
#[derive(Clone, Debug)]
struct Frame {
    shape: Shape,
    /// The knowledge's moment and the number of parkings before the last join.
    moment: usize,
    parkings: usize,
}

/// The *trunk*, a draft of the commonest prefixes, with some states joined.
#[derive(Clone, Debug)]
pub(super) struct Quotient<'a> {
    suffixes: &'a Suffixes,
    /// The frame after each number of joins up to `joins`; later ones are spare.
    frames: Vec<Frame>,
    joins: usize,
    /// The merges that the trunk came with.
    merges: usize,
    knowledge: Knowledge<'a>,
    /// The counts before any join.
    alone: Overlaps,
    /// For each cell, the nodes of the words that were parked there.
    parked: Vec<Vec<u32>>,
    /// The cells that words were parked at, oldest first.
    parkings: Vec<u32>,
    closure: Closure,
    new_ways: Vec<u32>,
    queue: Vec<Visit>,
    /// Where the words of a trial have stopped.
    stops: Vec<(State, Row)>,
    level: Level,
    work: u64,
}

impl<'a> Quotient<'a> {
    /// The words run into `trunk`, in which their labels must not clash.
    pub(super) fn new(suffixes: &'a Suffixes, trunk: &Draft) -> Self {
        let shape = Shape::new(trunk);
        let mut quotient = Self {
            suffixes,
            parked: vec![Vec::new(); shape.table.len()],
            frames: vec![Frame { shape, moment: 0, parkings: 0 }],
            joins: 0,
            merges: trunk.merges(),
            knowledge: Knowledge::new(suffixes, trunk.states),
            alone: Overlaps::empty(0),
            parkings: Vec::new(),
            closure: Closure::default(),
            new_ways: Vec::new(),
            queue: suffixes.words.iter().map(|&node| Visit { place: START, node }).collect(),
            stops: vec![Default::default(); suffixes.words.len() + 1],
            level: Level::new(),
            work: (suffixes.count * trunk.states.div_ceil(BLOCK)) as u64,
        };
        quotient.settle(trunk.merges());
        dispatch!(quotient.level, simd => quotient.knowledge.recount(simd));
        quotient.alone = quotient.knowledge.overlaps.clone();
        quotient
    }

    /// The work done since the last call, in visits of a word to a state.
    pub(super) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work) + std::mem::take(&mut self.knowledge.work)
    }

    /// Lists the pairs of states that do not clash in what they know and agree at least `least`
    /// times, with that count.
    pub(super) fn list_pairs(&mut self, least: u32, pairs: &mut Vec<([State; 2], u32)>) {
        let (stands, overlaps) = (&self.frames[self.joins].shape.stands, &self.knowledge.overlaps);
        let looked_at = dispatch!(self.level, simd => overlaps.list(simd, stands, least, pairs));
        self.work += overlaps.size() / 4 + looked_at;
    }

    /// How often the words of `pair` agreed before any join.
    pub(super) fn agreements_alone(&self, pair: [State; 2]) -> u32 {
        self.alone.between(pair)
    }

    /// Works out what follows from joining `pair`, for [`Self::trial`], and returns what that
    /// adds to the fingerprint.
    pub(super) fn close(&mut self, pair: [State; 2]) -> u64 {
        self.frames[self.joins].shape.close(pair, &mut self.closure);
        self.work += (self.frames[0].shape.columns * self.closure.pairs.len()) as u64;
        self.closure.fingerprint
    }

    /// Joins `pair`, which has passed a [trial](Self::trial).
    pub(super) fn join(&mut self, pair: [State; 2]) {
        self.close(pair);
        if self.frames.len() == self.joins + 1 {
            self.frames.push(self.frames[self.joins].clone());
        }
        let [old, new] =
            self.frames.get_disjoint_mut([self.joins, self.joins + 1]).expect("both exist");
        self.joins += 1;
        (new.moment, new.parkings) = (self.knowledge.mark(), self.parkings.len());
        new.shape.copy_from(&old.shape);
        new.shape.join(&self.closure, &mut self.new_ways);
        self.work += old.shape.table.len() as u64 / 16;
        self.rouse(0..self.closure.vacated.len());
        self.settle(1);
    }

    /// Takes back the latest join.
    pub(super) fn undo(&mut self) {
        let frame = &self.frames[self.joins];
        self.knowledge.go_back(frame.moment);
        for cell in self.parkings.drain(frame.parkings..) {
            self.parked[cell as usize].pop();
        }
        self.joins -= 1;
    }

    /// Makes the queue of the words in some of the closure's vacated cells.
    fn rouse(&mut self, vacated: Range<usize>) {
        self.queue.clear();
        for &(state, cell) in &self.closure.vacated[vacated] {
            let (words, heir) = (self.parked[cell].iter(), self.closure.heirs[state as usize]);
            if heir == state {
                // These words have been seen there, and go on by the new transition.
                let (place, nodes) =
                    (self.frames[self.joins].shape.table[cell], &self.suffixes.nodes);
                self.queue
                    .extend(words.map(|&node| Visit { place, node: nodes[node as usize].next }));
            } else {
                self.queue.extend(words.map(|&node| Visit { place: heir, node }));
            }
        }
    }

    /// Runs the words of the queue, a step of each in turn so that their memory accesses overlap.
    /// Then spreads what has become known, with the work that so many `merges` may take.
    fn settle(&mut self, merges: usize) {
        let Frame { shape, moment, .. } = &self.frames[self.joins];
        let (mut moving, nodes) = (self.queue.len(), self.suffixes.nodes.as_slice());
        let most_echoing =
            (merges * MOST_ECHOING.1.min(MOST_ECHOING.0 * self.suffixes.count)) as u64;
        dispatch!(self.level, simd => {
            while moving > 0 {
                self.work += moving as u64;
                for index in 0..std::mem::take(&mut moving) {
                    let Visit { place, node } = self.queue[index];
                    let Node { row, column, next } = nodes[node as usize];
                    let cell = place as usize * shape.columns + column as usize;
                    if !self.knowledge.pass(simd, place, row) {
                        continue;
                    }
                    if shape.table[cell] == OPEN {
                        self.parked[cell].push(node);
                        self.parkings.push(cell as u32);
                    } else {
                        self.queue[moving] = Visit { place: shape.table[cell], node: next };
                        moving += 1;
                    }
                }
            }
            for &[_, gone] in &self.closure.pairs {
                self.knowledge.inherit(simd, self.closure.heirs[gone as usize], gone);
            }
            if self.merges + self.joins <= ECHOING_MERGES {
                self.knowledge.spread(simd, *moment, shape, &self.new_ways, most_echoing);
            }
        });
    }
}
