//! Which red states have seen which suffixes.
//!
//! Two words that pass the same state with the same suffix end in the same state, whatever the
//! undecided transitions turn out to be. So one bit for each suffix, state and side of the labels
//! stands in for the prefix tree, and one machine word tries a blue word against 64 red states.

use automata::State;

use super::examples::{FIRST_SHARED, Step};

/// The states that share a machine word.
const COLUMN_STATES: usize = u64::BITS as usize;
/// A screening ends after this many meetings a state: more would not change it.
pub(super) const ENOUGH_MEETINGS: u32 = 1_000;
/// A screening reads this many rows between two looks at whether it can end.
const STRETCH: usize = 32;

/// A row of bits for each suffix and side of the labels, with a bit for each state.
///
/// The rows of a blue word are far apart in memory, so a search waits mostly for them. With all the
/// states in one row, a screening and the promotion after it share one fetch.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Marks {
    rows: usize,
    /// The machine words in a row.
    columns: usize,
    /// Row after row. Those of unshared suffixes stay empty.
    cells: Vec<u64>,
}

/// The row of a step's suffix and side.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Row(u32);

impl Row {
    #[inline]
    pub(super) fn of(step: Step) -> Self {
        Self(2 * step.suffix + u32::from(step.class & 1))
    }

    #[inline]
    pub(super) fn suffix(self) -> usize {
        self.0 as usize / 2
    }

    #[inline]
    pub(super) fn side(self) -> usize {
        self.0 as usize & 1
    }

    #[inline]
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// The same side of another `suffix`.
    #[inline]
    pub(super) fn with_suffix(self, suffix: u32) -> Self {
        Self(2 * suffix + (self.0 & 1))
    }

    /// The same suffix on the other side.
    #[inline]
    fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline]
    pub(super) fn is_shared(self) -> bool {
        self.0 >= 2 * FIRST_SHARED
    }
}

/// A word that waits at an open transition.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Parked {
    /// The step that it takes next, and that step's row.
    pub(super) step: u32,
    pub(super) row: Row,
}

/// The meetings that a screening saw in one state.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Meetings {
    /// Of two words on the same side, by side.
    pub(super) agreements: [u32; 2],
    pub(super) clashes: u32,
}

impl Marks {
    pub(super) fn new(suffixes: usize) -> Self {
        Self { rows: 2 * suffixes, columns: 0, cells: Vec::new() }
    }

    /// The most states whose marks fit in `bytes`.
    pub(super) fn states_within(suffixes: usize, bytes: usize) -> usize {
        let columns = (bytes / (2 * suffixes * size_of::<u64>())).max(1);
        (1 << columns.ilog2()) * COLUMN_STATES
    }

    /// Makes room for `states` states. Rows grow by about a half, as widening them moves them all.
    pub(super) fn reserve(&mut self, states: usize) {
        let (old, needed) = (self.columns, states.div_ceil(COLUMN_STATES));
        if needed <= old {
            return;
        }
        self.columns = needed.next_multiple_of((needed.next_power_of_two() / 4).max(2).min(needed));
        self.cells.reserve_exact(self.rows * (self.columns - old));
        self.cells.resize(self.rows * self.columns, 0);
        for row in (0..self.rows).rev().take_while(|_| old > 0) {
            for column in (0..self.columns).rev() {
                self.cells[row * self.columns + column] =
                    if column < old { self.cells[row * old + column] } else { 0 };
            }
        }
    }

    /// The bits that are set, by row and column, whatever room has been made.
    #[cfg(test)]
    pub(super) fn set_bits(&self) -> Vec<(usize, usize, u64)> {
        let cells = self.cells.iter().enumerate().filter(|(_, cell)| **cell != 0);
        cells.map(|(index, &cell)| (index / self.columns, index % self.columns, cell)).collect()
    }

    /// A view for a hot loop, whose fields stay in registers.
    #[inline]
    pub(super) fn board(&mut self) -> Board<'_> {
        Board { columns: self.columns, cells: &mut self.cells }
    }

    /// Tries the `blue` words against the first `states` states, 64 at once, and lists those with at
    /// least `least` agreements, each with the meetings in that very state; those further on are
    /// not seen. If labels are `clean`, a clash rules a state out. Returns the work done.
    pub(super) fn screen(
        &self,
        blue: &[Parked],
        states: usize,
        clean: bool,
        least: u32,
        survivors: &mut Vec<(State, Meetings)>,
    ) -> u64 {
        let mut work = 0;
        for (column, first) in (0..states).step_by(COLUMN_STATES).enumerate() {
            let cell = |row: Row| self.cells[row.0 as usize * self.columns + column];
            let mut alive = u64::MAX >> (COLUMN_STATES - (states - first).min(COLUMN_STATES));
            for words in blue.chunks(STRETCH).filter(|_| clean) {
                alive = words.iter().fold(alive, |alive, word| alive & !cell(word.row.opposite()));
                work += words.len();
                if alive == 0 {
                    break;
                }
            }

            const CLASH: usize = 2;
            let (mut counts, mut enough) = ([[0; 3]; COLUMN_STATES], 0);
            let mut meetings_left = ENOUGH_MEETINGS * alive.count_ones();
            // Few words meet any, and which do cannot be predicted, so they are listed first.
            let mut met = [(0, 0); 2 * STRETCH];
            for words in blue.chunks(STRETCH) {
                if meetings_left == 0 {
                    break;
                }
                let mut listed = 0;
                let mut list = |row: Row, kind: usize| {
                    met[listed % (2 * STRETCH)] = (cell(row) & alive, kind);
                    listed += usize::from(cell(row) & alive != 0);
                };
                words.iter().for_each(|word| list(word.row, word.row.side()));
                if !clean {
                    words.iter().for_each(|word| list(word.row.opposite(), CLASH));
                }
                for &(states, kind) in &met[..listed] {
                    for bit in bits(states) {
                        counts[bit][kind] += 1;
                        enough |= u64::from(counts[bit][0] + counts[bit][1] >= least) << bit;
                        meetings_left = meetings_left.saturating_sub(1);
                        work += 2;
                    }
                }
                work += words.len();
            }
            survivors.extend(bits(if least == 0 { alive } else { enough }).map(|bit| {
                let [even, odd, clashes] = counts[bit];
                ((first + bit) as State, Meetings { agreements: [even, odd], clashes })
            }));
        }
        work as u64 / 4
    }
}

/// The marks, open for changes.
pub(super) struct Board<'a> {
    columns: usize,
    cells: &'a mut [u64],
}

/// The place of one bit.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Mark {
    row: Row,
    state: State,
}

/// Which marks a word finds at its place.
pub(super) struct Found {
    pub(super) same_side: bool,
    pub(super) other_side: bool,
}

impl Board<'_> {
    /// Marks that a word takes `step` from `state`, unless another did so before. It has no
    /// branches, as the outcome cannot be predicted.
    #[inline]
    pub(super) fn visit(&mut self, state: State, step: Step) -> (Mark, Found) {
        let (row, bit) = (Row::of(step), state as usize % COLUMN_STATES);
        let other_side = *self.cell(row.opposite(), state) >> bit & 1 == 1;
        let cell = self.cell(row, state);
        let same_side = *cell >> bit & 1 == 1;
        *cell |= u64::from(row.is_shared() & !other_side) << bit;
        (Mark { row, state }, Found { same_side, other_side })
    }

    /// Sets the marks of `words` at a state that has no others, or takes them back.
    #[inline]
    pub(super) fn toggle(&mut self, state: State, words: &[Parked]) {
        for &Parked { row, .. } in words {
            *self.cell(row, state) ^=
                u64::from(row.is_shared()) << (state as usize % COLUMN_STATES);
        }
    }

    /// Takes back a visit that found no mark.
    #[inline]
    pub(super) fn erase(&mut self, Mark { row, state }: Mark) {
        *self.cell(row, state) &= !(1 << (state as usize % COLUMN_STATES));
    }

    #[inline]
    fn cell(&mut self, row: Row, state: State) -> &mut u64 {
        &mut self.cells[row.0 as usize * self.columns + state as usize / COLUMN_STATES]
    }
}

/// The positions of the set bits.
#[inline]
pub(super) fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(bit)
    })
}
