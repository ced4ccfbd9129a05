//! The transitions among the commonest prefixes, some of which have been joined.

use std::ops::Range;

use automata::random::stream;
use automata::{START, State};
use rand::RngExt;

use super::overlaps::{BLOCK, Bits, contains, flip};
use crate::merge::draft::{Draft, OPEN};

/// A partial automaton whose states can be joined. The lower of two stands for both.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Shape {
    /// The columns of the table: one for each symbol, and an open one for the words' ends.
    pub(super) columns: usize,
    pub(super) table: Vec<State>,
    /// A bit for each state that has not been joined to a lower one.
    pub(super) stands: Vec<Bits>,
    /// For each state, the sum of a random number for each prefix in it.
    keys: Vec<u64>,
    /// The ways into each state, and a last 0.
    ways_in: Vec<u32>,
}

/// All that follows from joining two states.
#[derive(Clone, Debug, Default)]
pub(super) struct Closure {
    /// The states that are joined, the one that stays first.
    pub(super) pairs: Vec<[State; 2]>,
    /// For each symbol, the pairs that follow from the first by that symbol.
    pub(super) branches: Vec<Range<usize>>,
    /// The open cells that take a target over from the other state.
    pub(super) adopted: Vec<(usize, State)>,
    /// What the closure adds to the fingerprint, which is the same in any order of the joins.
    pub(super) fingerprint: u64,
    /// For each state, the one that it is joined to, or itself.
    heirs: Vec<State>,
    successors: Vec<[State; 2]>,
    waiting: Vec<[State; 2]>,
}

impl Closure {
    /// The state that stands for `state` afterwards.
    #[inline]
    pub(super) fn heir(&self, mut state: State) -> State {
        while self.heirs[state as usize] != state {
            state = self.heirs[state as usize];
        }
        state
    }
}

impl Shape {
    pub(super) fn new(trunk: &Draft) -> Self {
        let symbols = trunk.table.len() / trunk.states;
        let ways_in = trunk.ways_in().into_iter().chain([0]).collect();
        let rows = trunk.table.chunks(symbols).flat_map(|row| row.iter().copied().chain([OPEN]));
        let mut stands = vec![Bits::default(); trunk.states.div_ceil(BLOCK)];
        (0..trunk.states as State).for_each(|state| flip(&mut stands, state, true));
        let rng = &mut stream(0, &[]);
        let keys = (0..trunk.states).map(|_| rng.random()).collect();
        Self { columns: symbols + 1, table: rows.collect(), stands, keys, ways_in }
    }

    /// Takes over `other`, which has as many states.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.table.copy_from_slice(&other.table);
        self.stands.copy_from_slice(&other.stands);
        self.keys.copy_from_slice(&other.keys);
        self.ways_in.copy_from_slice(&other.ways_in);
    }

    /// Works out what follows from joining `pair`, and leaves the shape as it was.
    pub(super) fn close(&mut self, pair: [State; 2], closure: &mut Closure) {
        closure.heirs.extend(closure.heirs.len() as State..self.keys.len() as State);
        closure.pairs.drain(..).for_each(|[_, gone]| closure.heirs[gone as usize] = gone);
        closure.adopted.clear();
        closure.fingerprint = 0;
        closure.branches.clear();
        self.unite(pair, closure);
        // The first pair left a successor for each symbol; they are followed one by one.
        closure.successors.clear();
        closure.successors.append(&mut closure.waiting);
        for symbol in 0..self.columns - 1 {
            let first = closure.pairs.len();
            closure.waiting.extend(closure.successors.get(symbol));
            while let Some(pair) = closure.waiting.pop() {
                self.unite(pair, closure);
            }
            closure.branches.push(first..closure.pairs.len());
        }
        closure.adopted.iter().for_each(|&(cell, _)| self.table[cell] = OPEN);
        for &[kept, gone] in closure.pairs.iter().rev() {
            self.keys[kept as usize] =
                self.keys[kept as usize].wrapping_sub(self.keys[gone as usize]);
        }
    }

    /// Adds `pair` to `closure`, unless it is one state or has an open end, and lets the pairs of
    /// its successors wait.
    #[inline]
    fn unite(&mut self, pair: [State; 2], closure: &mut Closure) {
        if pair.contains(&OPEN) {
            return;
        }
        let [a, b] = pair.map(|state| closure.heir(state));
        if a == b {
            return;
        }
        let (kept, gone) = (a.min(b) as usize, a.max(b) as usize);
        closure.heirs[gone] = kept as State;
        closure.pairs.push([kept as State, gone as State]);
        // In all, the fingerprint has the product of the keys for each two prefixes of a state.
        let product = self.keys[kept].wrapping_mul(self.keys[gone]);
        closure.fingerprint = closure.fingerprint.wrapping_add(product);
        self.keys[kept] = self.keys[kept].wrapping_add(self.keys[gone]);
        for symbol in 0..self.columns - 1 {
            let cell = kept * self.columns + symbol;
            let [ours, theirs] = [self.table[cell], self.table[gone * self.columns + symbol]];
            if ours == OPEN && theirs != OPEN {
                self.table[cell] = theirs;
                closure.adopted.push((cell, theirs));
            }
            closure.waiting.push([ours, theirs]);
        }
    }

    /// Makes the joins of `closure`.
    pub(super) fn join(&mut self, closure: &Closure) {
        for &[kept, gone] in &closure.pairs {
            self.keys[kept as usize] =
                self.keys[kept as usize].wrapping_add(self.keys[gone as usize]);
            flip(&mut self.stands, gone, true);
        }
        closure.adopted.iter().for_each(|&(cell, target)| self.table[cell] = target);
        self.ways_in.fill(0);
        self.ways_in[START as usize] = 1;
        for (state, row) in (0..).zip(self.table.chunks_mut(self.columns)) {
            for target in row.iter_mut().filter(|target| **target != OPEN) {
                *target = closure.heir(*target);
                self.ways_in[*target as usize] += u32::from(contains(&self.stands, state));
            }
        }
    }

    /// The targets of `state`, by symbol.
    #[inline]
    pub(super) fn row(&self, state: State) -> &[State] {
        &self.table[state as usize * self.columns..][..self.columns - 1]
    }

    /// Makes `near` the set of states from which a *junction*, a state with several ways in, is at
    /// most `steps` away.
    pub(super) fn find_near_junctions(&self, steps: u8, near: &mut Vec<Bits>) {
        near.clear();
        near.resize(self.stands.len(), Bits::default());
        // The last place is for open transitions. Nearly all others lead to a higher state or into a
        // junction, so one pass finds nearly all.
        let states = self.keys.len();
        let mut distances = vec![steps; states + 1];
        for state in (0..states).rev() {
            let distance = |&target: &State| {
                let target = states.min(target as usize);
                if self.ways_in[target] > 1 { 0 } else { distances[target] }
            };
            let nearest = self.row(state as State).iter().map(distance).fold(steps, u8::min);
            distances[state] = nearest + 1;
            flip(near, state as State, nearest < steps);
        }
    }
}

/// `trunk` after the joins of `pairs`. No transition leads to the states that they removed.
pub(super) fn joined(trunk: &Draft, pairs: &[[State; 2]]) -> Draft {
    let (mut shape, mut closure) = (Shape::new(trunk), Closure::default());
    for &pair in pairs {
        shape.close(pair, &mut closure);
        shape.join(&closure);
    }
    let rows = (0..trunk.states as State).flat_map(|state| shape.row(state));
    Draft { states: trunk.states, table: rows.copied().collect() }
}
