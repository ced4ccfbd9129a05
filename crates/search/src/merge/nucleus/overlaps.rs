//! How many suffixes each two states share, for all pairs at once.
//!
//! A suffix that is new at a state meets every state that knows it. That set is a row of bits, so
//! the counts are kept as binary digits in rows of bits too, and one addition covers 256 states.
//!
//! Each state has a row of counts, and a pair's count is the mean of its two entries. So a meeting
//! adds two to one row and leaves the other alone, and a high count shows in at least one row.

use automata::State;
use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use super::sightings::Sightings;
use crate::merge::marks::{Row, bits};

const LANES: usize = 4;
/// The states that one addition covers.
pub(super) const BLOCK: usize = LANES * u64::BITS as usize;
/// The binary digits of an entry. The highest stays set once it is.
const DIGITS: usize = 5;
/// A listed count is exact below this.
pub(super) const MANY: u32 = 1 << (DIGITS - 1);

/// A bit for each state of a block.
pub(super) type Bits = [u64; LANES];

/// The meetings of one state with a block of others: the digits of the agreements, lowest
/// first, and then the clashes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
struct Entries([Bits; DIGITS + 1]);

/// The counts of all pairs of states, which can go back to earlier marks.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Overlaps {
    blocks: usize,
    entries: Vec<Entries>,
    /// For each mark, the length of `changed`.
    marks: Vec<usize>,
    /// For each state, the number of marks when its row was last saved.
    saved_at: Vec<usize>,
    /// The states whose rows have changed, each with its earlier `saved_at`, and those rows.
    changed: Vec<(State, usize)>,
    saved: Vec<Entries>,
}

/// Whether a set with a bit for each state has `state`.
#[inline(always)]
pub(super) fn contains(set: &[Bits], state: State) -> bool {
    let (block, lane, bit) = place(state);
    set[block][lane] >> bit & 1 == 1
}

/// Flips the bit of `state` in a set.
#[inline(always)]
pub(super) fn flip(set: &mut [Bits], state: State) {
    let (block, lane, bit) = place(state);
    set[block][lane] ^= 1 << bit;
}

/// A state's block, lane and bit.
#[inline(always)]
pub(super) fn place(state: State) -> (usize, usize, u32) {
    (state as usize / BLOCK, state as usize / 64 % LANES, state % 64)
}

impl Overlaps {
    pub(super) fn empty(states: usize) -> Self {
        let blocks = states.div_ceil(BLOCK);
        Self {
            blocks,
            entries: vec![Entries::default(); states * blocks],
            marks: Vec::new(),
            saved_at: vec![0; states],
            changed: Vec::new(),
            saved: Vec::new(),
        }
    }

    /// The counts for states that know these `rows`.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, rows: &[Vec<Row>], sightings: &Sightings) -> Self {
        let mut overlaps = Self::empty(rows.len());
        let Self { blocks, entries, .. } = &mut overlaps;
        for (index, entries) in entries.iter_mut().enumerate() {
            let (state, block) = (index / *blocks, index % *blocks);
            entries.add::<S, 0>(simd, block, &rows[state], sightings);
            // No state is to be listed with itself.
            let (own, lane, bit) = place(state as State);
            entries.0[DIGITS][lane] |= u64::from(own == block) << bit;
        }
        overlaps
    }

    pub(super) fn mark(&mut self) {
        self.marks.push(self.changed.len());
    }

    /// Goes back to the latest mark, and removes it.
    pub(super) fn go_back(&mut self) {
        let first = self.marks.pop().expect("there is a mark");
        let rows = self.saved[first * self.blocks..].chunks_exact(self.blocks);
        for ((state, saved_at), row) in self.changed.drain(first..).zip(rows) {
            self.saved_at[state as usize] = saved_at;
            self.entries[state as usize * self.blocks..][..self.blocks].copy_from_slice(row);
        }
        self.saved.truncate(first * self.blocks);
    }

    /// The work of a pass over all the counts.
    pub(super) fn size(&self) -> u64 {
        self.entries.len() as u64
    }

    /// Counts the meetings of `rows`, which are new at `state`, with those of all other states.
    #[inline(always)]
    pub(super) fn add<S: Simd>(
        &mut self,
        simd: S,
        state: State,
        rows: &[Row],
        sightings: &Sightings,
    ) {
        let entries = &mut self.entries[state as usize * self.blocks..][..self.blocks];
        let saved_at = std::mem::replace(&mut self.saved_at[state as usize], self.marks.len());
        if saved_at != self.marks.len() {
            self.changed.push((state, saved_at));
            self.saved.extend_from_slice(entries);
        }
        for (block, entries) in entries.iter_mut().enumerate() {
            entries.add::<S, 1>(simd, block, rows, sightings);
        }
    }

    /// Lists the pairs of states that `stand`, do not clash and agree at least `least` times, each
    /// with its count. 1 ≤ `least` ≤ [`MANY`]. Returns how many pairs it had to look at.
    #[inline(always)]
    pub(super) fn list<S: Simd>(
        &self,
        simd: S,
        stands: &[Bits],
        least: u32,
        pairs: &mut Vec<([State; 2], u32)>,
    ) -> u64 {
        pairs.clear();
        let mut looked_at = 0;
        // Where `least` has a 0, a 1 in that digit suffices; where it has a 1, a 1 is needed.
        let suffices: [_; DIGITS] = std::array::from_fn(|digit| {
            u64x4::splat(simd, u64::from(least >> digit & 1).wrapping_sub(1))
        });
        for (state, row) in (0..).zip(self.entries.chunks_exact(self.blocks)) {
            if !contains(stands, state) {
                continue;
            }
            for (block, entries) in row.iter().enumerate() {
                let mut enough = u64x4::splat(simd, u64::MAX);
                for (&digit, &suffices) in entries.0.iter().zip(&suffices) {
                    let digit: u64x4<S> = digit.simd_into(simd);
                    enough = enough & digit | (enough | digit) & suffices;
                }
                let [standing, clashes]: [u64x4<S>; 2] =
                    [stands[block].simd_into(simd), entries.0[DIGITS].simd_into(simd)];
                let found: Bits = (enough & standing & !clashes).into();
                if found[0] | found[1] | found[2] | found[3] == 0 {
                    continue;
                }
                for (lane, &set) in found.iter().enumerate() {
                    for other in bits(set).map(|bit| (block * BLOCK + 64 * lane + bit) as State) {
                        looked_at += 1;
                        let (ours, _) = entries.get(other);
                        let (theirs, clashes) = self.entry(other, state);
                        let count = ours.midpoint(theirs).max(ours & MANY);
                        if !clashes & (count >= least) & ((ours, state) > (theirs, other)) {
                            pairs.push(([state.min(other), state.max(other)], count));
                        }
                    }
                }
            }
        }
        looked_at
    }

    /// The agreements of two states. From [`MANY`] on, an entry only tells that there are many.
    #[inline(always)]
    pub(super) fn between(&self, [a, b]: [State; 2]) -> u32 {
        (self.entry(a, b).0 + self.entry(b, a).0) / 2
    }

    #[inline(always)]
    fn entry(&self, state: State, other: State) -> (u32, bool) {
        self.entries[state as usize * self.blocks + other as usize / BLOCK].get(other)
    }
}

impl Entries {
    /// The entry for `state`, which is in this block, and whether there is a clash.
    #[inline(always)]
    fn get(&self, state: State) -> (u32, bool) {
        let (_, lane, bit) = place(state);
        let [digits @ .., clashes] = self.0.each_ref().map(|set| (set[lane] >> bit & 1) as u32);
        (digits.iter().rev().fold(0, |count, digit| 2 * count + digit), clashes == 1)
    }

    /// Adds the states of `block` that know each of `rows` to the digit `LOWEST`.
    #[inline(always)]
    fn add<S: Simd, const LOWEST: usize>(
        &mut self,
        simd: S,
        block: usize,
        rows: &[Row],
        sightings: &Sightings,
    ) {
        let mut sum = [u64x4::splat(simd, 0); DIGITS + 1];
        for (sum, &digit) in sum.iter_mut().zip(&self.0).skip(LOWEST) {
            *sum = digit.simd_into(simd);
        }
        for &row in rows {
            let [&own_side, &other_side] = sightings.holders(block, row);
            let mut carry: u64x4<S> = own_side.simd_into(simd);
            for digit in &mut sum[LOWEST..DIGITS - 1] {
                (*digit, carry) = (*digit ^ carry, *digit & carry);
            }
            sum[DIGITS - 1] |= carry;
            sum[DIGITS] |= u64x4::simd_from(simd, other_side);
        }
        for (digit, &sum) in self.0.iter_mut().zip(&sum).skip(LOWEST) {
            *digit = sum.into();
        }
    }
}
