//! The words as a forest of their suffixes, in which all words with one suffix and side share a node.
//!
//! The words that a merge moves have only a few symbols left. Their nodes are few and close together,
//! so they stay in the cache, which the steps of the words themselves do not.

use automata::Symbol;

use crate::merge::examples::{END, Examples, FIRST_SHARED};
use crate::merge::marks::Row;

/// The number of the empty suffix. A suffix has a higher number than the shorter ones.
pub(super) const EMPTY: usize = FIRST_SHARED as usize;

/// The rest of a word.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Node {
    pub(super) row: Row,
    /// The first symbol, or for the empty suffix one more than the highest.
    pub(super) column: u32,
    /// The node without that symbol.
    pub(super) next: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Suffixes {
    /// First one for each row, and then one for each step with an unshared suffix.
    pub(super) nodes: Vec<Node>,
    /// The node of each whole word.
    pub(super) words: Vec<u32>,
    /// One more than the highest suffix number.
    pub(super) count: usize,
    /// For each suffix, the one without its first symbol.
    pub(super) shorter: Vec<u32>,
    /// The lists of [`Self::after`], symbol after symbol.
    longer: Vec<u32>,
}

impl Suffixes {
    /// The most memory that the suffixes of `examples` take.
    pub(super) fn bytes(examples: &Examples) -> usize {
        size_of::<Node>() * (2 * examples.suffixes + examples.steps.len())
            + size_of::<u32>() * examples.suffixes * (examples.symbols + 1)
    }

    pub(super) fn new(examples: &Examples) -> Self {
        let count = examples.suffixes;
        let mut forest = Self {
            nodes: vec![Node::default(); 2 * count],
            words: Vec::with_capacity(examples.len()),
            count,
            shorter: vec![FIRST_SHARED; count],
            longer: vec![0; examples.symbols * count],
        };
        for word in examples.steps.split_inclusive(|step| step.symbol == END) {
            let whole = word.iter().rev().fold(0, |next: usize, &step| {
                let (row, column) = (Row::of(step), examples.symbols.min(step.symbol.into()));
                let node = Node { row, column: column as u32, next: next as u32 };
                if !step.is_shared() {
                    forest.nodes.push(node);
                    return forest.nodes.len() - 1;
                }
                if step.symbol != END {
                    let shorter = forest.nodes[next].row.suffix();
                    forest.shorter[row.suffix()] = shorter as u32;
                    forest.longer[column * count + shorter] = step.suffix;
                }
                forest.nodes[row.index()] = node;
                row.index()
            });
            forest.words.push(whole as u32);
        }
        forest
    }

    /// For each suffix, the one with `symbol` in front, or an unshared number.
    pub(super) fn after(&self, symbol: Symbol) -> &[u32] {
        &self.longer[usize::from(symbol) * self.count..][..self.count]
    }
}
