//! The transitions among the commonest prefixes, some of which have been joined.

use automata::random::stream;
use automata::{State, Symbol};
use rand::RngExt;

use super::overlaps::{BLOCK, Bits, contains, flip};
use crate::merge::draft::{Draft, OPEN};

/// The end of a list of cells.
const LAST: u32 = u32::MAX;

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
    /// The cells that lead to a state, as a list: the first for each state, and the next for each
    /// cell. Those of states that no longer stand are not taken out.
    first_ways: Vec<u32>,
    next_ways: Vec<u32>,
}

/// All that follows from joining two states.
#[derive(Clone, Debug, Default)]
pub(super) struct Closure {
    /// The states that are joined, the one that stays first.
    pub(super) pairs: Vec<[State; 2]>,
    /// The open cells whose words have to move, with their states.
    pub(super) vacated: Vec<(State, usize)>,
    /// Where those end that follow from the first pair by one symbol, in some order of the symbols.
    pub(super) branch_ends: Vec<usize>,
    /// The open cells that take a target over from the other state.
    pub(super) adopted: Vec<(usize, State)>,
    /// What the closure adds to the fingerprint, which is the same in any order of the joins.
    pub(super) fingerprint: u64,
    /// For each state, the one that stands for it afterwards.
    pub(super) heirs: Vec<State>,

    successors: Vec<[State; 2]>,
    waiting: Vec<[State; 2]>,
}

impl Closure {
    /// The heir of `state` while the closure is being worked out.
    #[inline]
    fn heir_so_far(&self, mut state: State) -> State {
        while self.heirs[state as usize] != state {
            state = self.heirs[state as usize];
        }
        state
    }
}

impl Shape {
    pub(super) fn new(trunk: &Draft) -> Self {
        let symbols = trunk.table.len() / trunk.states;
        let rows = trunk.table.chunks(symbols).flat_map(|row| row.iter().copied().chain([OPEN]));
        let (table, rng): (Vec<State>, _) = (rows.collect(), &mut stream(0, &[]));
        let mut shape = Self {
            columns: symbols + 1,
            table: vec![OPEN; table.len()],
            stands: vec![Bits::default(); trunk.states.div_ceil(BLOCK)],
            keys: (0..trunk.states).map(|_| rng.random()).collect(),
            first_ways: vec![LAST; trunk.states],
            next_ways: vec![LAST; table.len()],
        };
        (0..trunk.states as State).for_each(|state| flip(&mut shape.stands, state));
        let decided = (0..).zip(table).filter(|&(_, target)| target != OPEN);
        decided.for_each(|(cell, target)| shape.lead(cell, target));
        shape
    }

    /// Takes over `other`, which has as many states.
    pub(super) fn copy_from(&mut self, other: &Self) {
        self.table.copy_from_slice(&other.table);
        self.stands.copy_from_slice(&other.stands);
        self.keys.copy_from_slice(&other.keys);
        self.first_ways.copy_from_slice(&other.first_ways);
        self.next_ways.copy_from_slice(&other.next_ways);
    }

    /// Works out what follows from joining `pair`, and leaves the shape as it was.
    pub(super) fn close(&mut self, pair: [State; 2], closure: &mut Closure) {
        closure.heirs.extend(closure.heirs.len() as State..self.keys.len() as State);
        closure.pairs.drain(..).for_each(|[_, gone]| closure.heirs[gone as usize] = gone);
        closure.vacated.clear();
        closure.branch_ends.clear();
        closure.adopted.clear();
        closure.fingerprint = 0;
        self.unite(pair, closure);
        closure.branch_ends.extend(1..=closure.vacated.len());
        // The first pair left its successors; they are followed one by one.
        closure.successors.clear();
        closure.successors.append(&mut closure.waiting);
        while let Some(successor) = closure.successors.pop() {
            self.unite(successor, closure);
            while let Some(pair) = closure.waiting.pop() {
                self.unite(pair, closure);
            }
            closure.branch_ends.push(closure.vacated.len());
        }
        closure.adopted.iter().for_each(|&(cell, _)| self.table[cell] = OPEN);
        for &[kept, gone] in closure.pairs.iter().rev() {
            let (kept, gone) = (kept as usize, gone as usize);
            self.keys[kept] = self.keys[kept].wrapping_sub(self.keys[gone]);
            closure.heirs[gone] = closure.heirs[kept];
        }
    }

    /// Adds `pair` to `closure` unless it is one state, and lets the pairs of its successors wait.
    #[inline]
    fn unite(&mut self, pair: [State; 2], closure: &mut Closure) {
        let [a, b] = pair.map(|state| closure.heir_so_far(state));
        if a == b {
            return;
        }

        let pair = [a.min(b), a.max(b)];
        let [kept, gone] = pair.map(|state| state as usize);
        closure.heirs[gone] = pair[0];
        closure.pairs.push(pair);
        // In all, the fingerprint has the product of the keys for each two prefixes of a state.
        let product = self.keys[kept].wrapping_mul(self.keys[gone]);
        closure.fingerprint = closure.fingerprint.wrapping_add(product);
        self.keys[kept] = self.keys[kept].wrapping_add(self.keys[gone]);
        for column in 0..self.columns {
            let cells = [kept, gone].map(|state| state * self.columns + column);
            match cells.map(|cell| self.table[cell]) {
                [_, OPEN] => closure.vacated.push((pair[1], cells[1])),
                [OPEN, target] => {
                    self.table[cells[0]] = target;
                    closure.adopted.push((cells[0], target));
                    closure.vacated.push((pair[0], cells[0]));
                }
                targets => closure.waiting.push(targets),
            }
        }
    }

    /// Makes the joins of `closure`, and lists the cells that lead somewhere new.
    pub(super) fn join(&mut self, closure: &Closure, new_ways: &mut Vec<u32>) {
        for &[kept, gone] in &closure.pairs {
            self.keys[kept as usize] =
                self.keys[kept as usize].wrapping_add(self.keys[gone as usize]);
            flip(&mut self.stands, gone);
        }
        new_ways.clear();
        closure.pairs.iter().for_each(|&[_, gone]| new_ways.extend(self.ways_in(gone)));
        for &(cell, target) in &closure.adopted {
            self.table[cell] = target;
            new_ways.extend(Some(cell as u32).filter(|&cell| self.source_stands(cell)));
        }
        for &cell in new_ways.iter() {
            self.lead(cell, closure.heirs[self.table[cell as usize] as usize]);
        }
    }

    /// The cells of standing states that lead to `state`.
    #[inline]
    pub(super) fn ways_in(&self, state: State) -> impl Iterator<Item = u32> {
        let listed = |cell: u32| Some(cell).filter(|&cell| cell != LAST);
        std::iter::successors(listed(self.first_ways[state as usize]), move |&cell| {
            listed(self.next_ways[cell as usize])
        })
        .filter(|&cell| self.source_stands(cell))
    }

    /// Whether words may come to `state` in several ways. Being the start is one.
    #[inline]
    pub(super) fn is_junction(&self, state: State) -> bool {
        let second = self.next_ways.get(self.first_ways[state as usize] as usize);
        second.is_some_and(|&second| second != LAST || state == automata::START)
    }

    /// The state and the symbol of `cell`.
    #[inline]
    pub(super) fn source(&self, cell: u32) -> (State, Symbol) {
        (cell / self.columns as u32, (cell % self.columns as u32) as Symbol)
    }

    #[inline]
    fn source_stands(&self, cell: u32) -> bool {
        contains(&self.stands, self.source(cell).0)
    }

    fn lead(&mut self, cell: u32, target: State) {
        self.table[cell as usize] = target;
        self.next_ways[cell as usize] =
            std::mem::replace(&mut self.first_ways[target as usize], cell);
    }
}

/// `trunk` after the joins of `pairs`. The states that they removed cannot be reached.
pub(super) fn joined(trunk: &Draft, pairs: &[[State; 2]]) -> Draft {
    let (mut shape, mut closure) = (Shape::new(trunk), Closure::default());
    for &pair in pairs {
        shape.close(pair, &mut closure);
        shape.join(&closure, &mut Vec::new());
    }
    let rows = shape.table.chunks(shape.columns).flat_map(|row| &row[..shape.columns - 1]);
    Draft { states: trunk.states, table: rows.copied().collect() }
}
