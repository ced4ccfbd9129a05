//! Transition tables with gaps, and the prior over them.

use std::ops::Range;

use automata::{START, State, Symbol, Topology};

use super::examples::Examples;

/// The target of a transition that is not decided.
pub(super) const OPEN: State = State::MAX;

/// A transition table in which some targets are [`OPEN`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Draft {
    pub(super) states: usize,
    /// A row for each state, a column for each symbol.
    pub(super) table: Vec<State>,
}

impl Draft {
    /// The start state alone.
    pub(super) fn empty(symbols: usize) -> Self {
        Self { states: 1, table: vec![OPEN; symbols] }
    }

    /// All the transitions of `topology`.
    pub(super) fn of(topology: &Topology) -> Self {
        let row = |state| {
            (0..topology.symbols() as Symbol).map(move |symbol| topology.next(state, symbol))
        };
        Self {
            states: topology.states(),
            table: (0..topology.states() as State).flat_map(row).collect(),
        }
    }

    /// The state in which a word ends, which takes no open transition; `visit` sees each cell.
    #[inline]
    pub(super) fn run(
        &self,
        examples: &Examples,
        word: usize,
        mut visit: impl FnMut(usize),
    ) -> State {
        examples.word(word).fold(START, |state, symbol| {
            let cell = state as usize * examples.symbols + usize::from(symbol);
            visit(cell);
            self.table[cell]
        })
    }

    /// The states for which `keep` holds, in their order, with transitions to the others open.
    pub(super) fn retain(&self, keep: &[bool]) -> Self {
        let mut states = 0;
        let mut number = vec![OPEN; self.states];
        for state in (0..self.states).filter(|&state| keep[state]) {
            number[state] = states;
            states += 1;
        }
        let symbols = self.table.len() / self.states;
        let kept_cells = self.table.iter().enumerate().filter(|(cell, _)| keep[cell / symbols]);
        let table = kept_cells
            .map(|(_, &target)| number.get(target as usize).copied().unwrap_or(OPEN))
            .collect();
        Self { states: states as usize, table }
    }

    /// Leads `cell` to a new state, and returns that state's cells.
    pub(super) fn promote(&mut self, cell: usize) -> Range<usize> {
        let cells = self.table.len()..self.table.len() + self.table.len() / self.states;
        self.table[cell] = self.states as State;
        self.table.resize(cells.end, OPEN);
        self.states += 1;
        cells
    }

    /// How many ways lead into each state; being the start is one.
    pub(super) fn ways_in(&self) -> Vec<u32> {
        let mut ways = vec![0; self.states];
        let targets = self.table.iter().filter(|&&target| target != OPEN);
        targets.chain([&START]).for_each(|&target| ways[target as usize] += 1);
        ways
    }

    /// The reachable states that have several ways in, and those that lead to them. The rest is
    /// only a tree, whose states nothing has shown to be distinct.
    pub(super) fn core(&self) -> Self {
        let symbols = self.table.len() / self.states;
        let (mut sources, mut waiting) = (vec![Vec::new(); self.states], vec![(START, START)]);
        while let Some((source, state)) = waiting.pop() {
            if sources[state as usize].is_empty() {
                let row = &self.table[state as usize * symbols..][..symbols];
                waiting.extend(row.iter().filter(|&&next| next != OPEN).map(|&next| (state, next)));
            }
            sources[state as usize].push(source);
        }
        let junctions = (0..).zip(&sources).filter(|(_, sources)| sources.len() > 1);
        let mut waiting: Vec<State> = junctions.map(|(state, _)| state).chain([START]).collect();
        let mut keep = vec![false; self.states];
        while let Some(state) = waiting.pop() {
            if !std::mem::replace(&mut keep[state as usize], true) {
                waiting.extend(&sources[state as usize]);
            }
        }
        self.retain(&keep)
    }

    /// The decided transitions, less one for each state after the first.
    pub(super) fn merges(&self) -> usize {
        (self.transitions() + 1).saturating_sub(self.states)
    }

    /// The number of decided transitions.
    pub(super) fn transitions(&self) -> usize {
        self.table.iter().filter(|&&target| target != OPEN).count()
    }

    /// The prior that suits this table best, among a few sizes, and the table's log probability:
    /// the chance that a uniformly random automaton has these transitions, up to renaming.
    pub(super) fn best_prior(&self) -> (Prior, f64) {
        let (states, transitions) = (self.states as f64, self.transitions() as f64);
        let log_probability = |nodes: f64| {
            libm::lgamma(nodes)
                - libm::lgamma(nodes - states + 1.0)
                - transitions * libm::log(nodes)
        };
        let sizes = [1.0, 1.1, 1.25, 1.5, 2.0]
            .map(|ratio| (ratio * states, log_probability(ratio * states)));
        let (nodes, best) =
            sizes.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).expect("there are sizes");
        // Naming the number of states has the probability 1/(n(n + 1)).
        (Prior { nodes }, best - libm::log(states * (states + 1.0)))
    }
}

/// Every transition leads to one of N nodes, uniformly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Prior {
    /// N. Over two symbols about four fifths of the nodes are reachable.
    pub(super) nodes: f64,
}
