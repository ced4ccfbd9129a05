//! How many suffixes each two states share, for all pairs at once.
//!
//! A word that arrives at a state meets the words of every state that has seen its suffix. That set
//! is a row of bits, so the counts are kept as binary digits in rows of bits too, and one addition
//! counts the meetings with 256 states. A meeting is counted at the state that came to it later.

use std::array::from_fn;

use automata::State;
use fearless_simd::prelude::*;
use fearless_simd::u64x4;

use crate::merge::marks::{Row, bits};

const LANES: usize = 4;
/// The states that one addition covers.
pub(super) const BLOCK: usize = LANES * u64::BITS as usize;
/// The binary digits of a count. The highest stays set once it is.
const DIGITS: usize = 4;
/// A count is exact below twice this, and never falls below it again.
pub(super) const MANY: u32 = 1 << (DIGITS - 1);

/// A bit for each state of a block.
pub(super) type Bits = [u64; LANES];

/// The words that meet one of their own side of the labels, by side.
pub(super) type Agreements = [u32; 2];

/// A block of states that have seen one suffix, by side of the labels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(64))]
struct Holders([Bits; 2]);

/// The meetings of one state with a block of others: the digits of the agreements, lowest
/// first, and then the clashes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(align(32))]
struct Counts([Bits; DIGITS + 1]);

/// Which states have seen which suffixes.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Sightings {
    blocks: usize,
    holders: Vec<Holders>,
}

/// The counts of all pairs of states.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Overlaps {
    blocks: usize,
    counts: Vec<Counts>,
}

/// Whether a set with a bit for each state has `state`.
#[inline(always)]
pub(super) fn contains(set: &[Bits], state: State) -> bool {
    let (block, lane, bit) = place(state);
    set[block][lane] >> bit & 1 == 1
}

/// Flips the bit of `state` in a set, if `wanted`.
#[inline(always)]
pub(super) fn flip(set: &mut [Bits], state: State, wanted: bool) {
    let (block, lane, bit) = place(state);
    set[block][lane] ^= u64::from(wanted) << bit;
}

/// A state's block, lane and bit.
#[inline(always)]
fn place(state: State) -> (usize, usize, u32) {
    (state as usize / BLOCK, state as usize / 64 % LANES, state % 64)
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

    /// Whether `state` has seen the suffix of `row` on its side, and on the other.
    #[inline(always)]
    pub(super) fn find(&self, state: State, row: Row) -> (bool, bool) {
        let (block, lane, bit) = place(state);
        let Holders(sides) = &self.holders[row.suffix() * self.blocks + block];
        (sides[row.side()][lane] >> bit & 1 == 1, sides[1 - row.side()][lane] >> bit & 1 == 1)
    }

    /// Adds up the agreements that `words` would find at their states, or returns `None` for a clash.
    #[inline(always)]
    pub(super) fn meet(
        &self,
        words: impl Iterator<Item = (State, Row)>,
        agreements: &mut Agreements,
    ) -> Option<()> {
        let (mut all, mut odd, mut clash) = (0, 0, false);
        for (state, row) in words {
            let (agrees, clashes) = self.find(state, row);
            all += u32::from(agrees);
            odd += u32::from(agrees) & row.side() as u32;
            clash |= clashes;
        }
        *agreements = [agreements[0] + all - odd, agreements[1] + odd];
        (!clash).then_some(())
    }

    /// Records a new sighting, or takes one back. Unshared suffixes leave no trace.
    #[inline(always)]
    pub(super) fn toggle(&mut self, state: State, row: Row) {
        let (block, lane, bit) = place(state);
        self.holders[row.suffix() * self.blocks + block].0[row.side()][lane] ^=
            u64::from(row.is_shared()) << bit;
    }
}

impl Overlaps {
    pub(super) fn new(states: usize) -> Self {
        let blocks = states.div_ceil(BLOCK);
        Self { blocks, counts: vec![Counts::default(); states * blocks] }
    }

    /// Takes over the counts of `other`, which has as many states.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.counts.copy_from_slice(&other.counts);
    }

    /// The work of a pass over all the counts.
    pub(super) fn size(&self) -> u64 {
        self.counts.len() as u64
    }

    /// Counts the meetings of a word that is new at `state` with those at all other states.
    #[inline(always)]
    pub(super) fn add(&mut self, state: State, row: Row, sightings: &Sightings) {
        let counts = &mut self.counts[state as usize * self.blocks..][..self.blocks];
        let holders = &sightings.holders[row.suffix() * self.blocks..][..self.blocks];
        for (counts, Holders(sides)) in counts.iter_mut().zip(holders) {
            let (mut carry, other_side) = (sides[row.side()], sides[1 - row.side()]);
            let [lower @ .., highest, clashes] = &mut counts.0;
            for digit in lower {
                (*digit, carry) =
                    (combine(*digit, carry, |a, b| a ^ b), combine(*digit, carry, |a, b| a & b));
            }
            *highest = combine(*highest, carry, |a, b| a | b);
            *clashes = combine(*clashes, other_side, |a, b| a | b);
        }
    }

    /// Lists the pairs of states that `stand`, do not clash and agree at least `least[0]` times, or
    /// `least[1]` times if one is `favoured`. 1 ≤ `least[1]` ≤ `least[0]` ≤ [`MANY`].
    /// Each pair comes with its count.
    #[inline(always)]
    pub(super) fn list<S: Simd>(
        &self,
        simd: S,
        stands: &[Bits],
        favoured: &[Bits],
        least: [u32; 2],
        pairs: &mut Vec<([State; 2], u32)>,
    ) {
        pairs.clear();
        let mut tile = [Counts::default(); BLOCK];
        for (high, low) in (0..self.blocks).flat_map(|high| (0..=high).map(move |low| (high, low)))
        {
            let mut rows =
                self.counts[low * BLOCK * self.blocks + high..].iter().step_by(self.blocks);
            tile.fill_with(|| rows.next().copied().unwrap_or_default());
            transpose_squares(simd, &mut tile);
            for own in 0..BLOCK {
                let state = (high * BLOCK + own) as State;
                if !contains(stands, state) {
                    continue;
                }
                let theirs = Counts(from_fn(|digit| {
                    from_fn(|lane| tile[64 * lane + own % 64].0[digit][own / 64])
                }));
                let sum = self.counts[state as usize * self.blocks + low].plus(&theirs);
                let favoured =
                    if contains(favoured, state) { [u64::MAX; LANES] } else { favoured[low] };
                let enough = combine(sum.at_least(least[1]), favoured, |a, b| a & b);
                let enough = combine(sum.at_least(least[0]), enough, |a, b| a | b);
                let found = combine(enough, stands[low], |a, b| a & b);
                if found == [0; LANES] {
                    continue;
                }
                for (lane, &set) in found.iter().enumerate() {
                    let others = bits(set).map(|bit| (low * BLOCK + 64 * lane + bit) as State);
                    let lower = others.take_while(|&other| other < state);
                    pairs.extend(lower.map(|other| ([other, state], sum.get(other).0)));
                }
            }
        }
    }

    /// The agreements of two states, or `None` if they clash.
    #[inline(always)]
    pub(super) fn between(&self, [a, b]: [State; 2]) -> Option<u32> {
        let get = |state: State, other: State| {
            self.counts[state as usize * self.blocks + other as usize / BLOCK].get(other)
        };
        let ((ours, we_clash), (theirs, they_clash)) = (get(a, b), get(b, a));
        (!we_clash & !they_clash).then_some(ours + theirs)
    }
}

impl Counts {
    /// The agreements with `state`, which is in this block, and whether there is a clash.
    #[inline(always)]
    fn get(&self, state: State) -> (u32, bool) {
        let (_, lane, bit) = place(state);
        let [digits @ .., clashes] = self.0.each_ref().map(|set| (set[lane] >> bit & 1) as u32);
        (digits.iter().rev().fold(0, |count, digit| 2 * count + digit), clashes == 1)
    }

    #[inline(always)]
    fn plus(&self, other: &Self) -> Self {
        let (mut sum, mut carry) = (Self::default(), [0; LANES]);
        for digit in 0..DIGITS - 1 {
            let (a, b) = (self.0[digit], other.0[digit]);
            sum.0[digit] = from_fn(|lane| a[lane] ^ b[lane] ^ carry[lane]);
            carry = from_fn(|lane| a[lane] & b[lane] | (a[lane] ^ b[lane]) & carry[lane]);
        }
        sum.0[DIGITS - 1] =
            from_fn(|lane| self.0[DIGITS - 1][lane] | other.0[DIGITS - 1][lane] | carry[lane]);
        sum.0[DIGITS] = combine(self.0[DIGITS], other.0[DIGITS], |a, b| a | b);
        sum
    }

    /// The states without a clash and with at least `least` agreements.
    #[inline(always)]
    fn at_least(&self, least: u32) -> Bits {
        let mut enough = [u64::MAX; LANES];
        for digit in 0..DIGITS {
            // Where `least` has a 0, a 1 suffices; where it has a 1, a 1 is needed.
            let suffices = u64::from(least >> digit & 1).wrapping_sub(1);
            enough =
                combine(enough, self.0[digit], |lower, set| lower & set | (lower | set) & suffices);
        }
        combine(enough, self.0[DIGITS], |enough, clashes| enough & !clashes)
    }
}

/// Transposes each square of 64 rows and 64 bits, by swapping the off-diagonal quarters of ever
/// smaller squares. Eight rows fit in registers, so three rounds go together.
#[inline(always)]
fn transpose_squares<S: Simd>(simd: S, tile: &mut [Counts; BLOCK]) {
    for square in tile.as_chunks_mut::<64>().0 {
        for digit in 0..=DIGITS {
            for first in 0..8 {
                swap_quarters::<S, 8>(simd, &mut square[first..], digit);
            }
            for first in 0..8 {
                swap_quarters::<S, 1>(simd, &mut square[8 * first..], digit);
            }
        }
    }
}

#[inline(always)]
fn swap_quarters<S: Simd, const STRIDE: usize>(simd: S, rows: &mut [Counts], digit: usize) {
    let mut held = [u64x4::splat(simd, 0); 8];
    for (index, row) in held.iter_mut().enumerate() {
        *row = rows[STRIDE * index].0[digit].simd_into(simd);
    }
    for round in 0..3 {
        let half = 1 << round;
        let shift = (STRIDE * half) as u32;
        let low_halves = u64::MAX / ((1 << shift) + 1);
        for swap in 0..4 {
            let upper = swap / half * 2 * half + swap % half;
            let differ = (held[upper] >> shift ^ held[upper + half]) & low_halves;
            held[upper] ^= differ << shift;
            held[upper + half] ^= differ;
        }
    }
    for (index, row) in held.iter().enumerate() {
        rows[STRIDE * index].0[digit] = (*row).into();
    }
}

#[inline(always)]
fn combine(a: Bits, b: Bits, operation: impl Fn(u64, u64) -> u64) -> Bits {
    from_fn(|lane| operation(a[lane], b[lane]))
}
