//! For which suffixes each state knows the label.

use automata::State;

use super::overlaps::{BLOCK, Bits, place};
use crate::merge::marks::Row;

/// The states of a block that know one suffix, by side of the labels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
struct Holders([Bits; 2]);

/// A bit for each shared suffix, side of the labels and state.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sightings {
    blocks: usize,
    holders: Vec<Holders>,
}

impl Sightings {
    pub(super) fn new(suffixes: usize, states: usize) -> Self {
        let blocks = states.div_ceil(BLOCK);
        Self { blocks, holders: vec![Holders::default(); suffixes * blocks] }
    }

    /// The most states whose sightings fit in `bytes`.
    pub(super) fn states_within(suffixes: usize, bytes: usize) -> usize {
        bytes / (suffixes * size_of::<Holders>()) * BLOCK
    }

    /// The states of `block` that know the suffix of `row` on its side, and on the other.
    #[inline(always)]
    pub(super) fn holders(&self, block: usize, row: Row) -> [&Bits; 2] {
        let Holders(sides) = &self.holders[row.suffix() * self.blocks + block];
        [&sides[row.side()], &sides[1 - row.side()]]
    }

    /// Whether `state` knows the suffix of `row` on the other side.
    #[inline(always)]
    pub(super) fn contradict(&self, state: State, row: Row) -> bool {
        let (block, lane, bit) = place(state);
        self.holders(block, row)[1][lane] >> bit & 1 == 1
    }

    /// Records a sighting, and returns whether it is new. Unshared suffixes leave no trace.
    #[inline(always)]
    pub(super) fn insert(&mut self, state: State, row: Row) -> bool {
        let (set, bit) = self.lane_of(state, row);
        std::mem::replace(set, *set | u64::from(row.is_shared()) << bit) >> bit & 1 == 0
    }

    #[inline(always)]
    pub(super) fn remove(&mut self, state: State, row: Row) {
        let (set, bit) = self.lane_of(state, row);
        *set &= !(1 << bit);
    }

    #[inline(always)]
    fn lane_of(&mut self, state: State, row: Row) -> (&mut u64, u32) {
        let (block, lane, bit) = place(state);
        (&mut self.holders[row.suffix() * self.blocks + block].0[row.side()][lane], bit)
    }
}
