//! The score of a partial automaton: its log posterior, against labels that are independent.

use super::draft::Prior;

/// Two unrelated states of N come to one state on a word with a chance of about this over N, and at
/// most the other. So they agree above chance, and the evidence of labels is tempered.
const COLLISION: (f64, f64) = (24.0, 0.19);
/// The factor on the evidence of runs, which did best on random protocols.
const RUNS_TEMPER: f64 = 0.6;
/// Past this much evidence for one merge, more counts only by the factor `TAIL`. Two states that
/// share a successor agree on many words, and merging them would put a wrong automaton far ahead
/// for long enough to push the right one out of the beam.
const KNEE: f64 = 12.0;
const TAIL: f64 = 0.2;
/// The least probability of a promotion, so that a guess at the size that is too low can be
/// outgrown. Over two symbols, about this share of a random automaton's nodes is never reached.
const LEAST_PROMOTION: f64 = 0.15;

/// The standing of a partial automaton.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub(super) score: f64,
    /// What the knee has kept out of the score.
    pub(super) withheld: f64,
    /// All the evidence, untempered.
    pub(super) evidence: f64,
    pub(super) states: usize,
    /// The decided transitions, less one for each state after the first.
    pub(super) merges: usize,
}

/// The prices of a search.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub(super) prior: Prior,
    pub(super) most_states: usize,
    /// Whether the search is heading for a complete automaton, rather than looking for a start.
    pub(super) finishing: bool,
    /// The log probability that a transition leads to one given state.
    pub(super) merge_price: f64,
    /// The factor on the evidence.
    pub(super) temper: f64,
    symbols: usize,
}

impl Terms {
    pub(super) fn new(prior: Prior, most_states: usize, symbols: usize, with_runs: bool) -> Self {
        let collision = (COLLISION.0 / prior.nodes).min(COLLISION.1);
        let temper = if with_runs { RUNS_TEMPER } else { 1.0 - libm::log2(1.0 + collision) };
        Self {
            prior,
            most_states,
            finishing: false,
            merge_price: -libm::log(prior.nodes),
            temper,
            symbols,
        }
    }

    /// These terms, with each merge dearer by `nats`.
    pub(super) fn surcharged(self, nats: f64) -> Self {
        Self { merge_price: self.merge_price - nats, ..self }
    }

    /// `entry` after a merge with this evidence.
    #[inline]
    pub(super) fn merge(&self, entry: Entry, evidence: f64) -> Entry {
        // At the end all the evidence counts, or many small merges would beat one large one.
        let withheld =
            if self.finishing { 0.0 } else { (self.temper - TAIL) * (evidence - KNEE).max(0.0) };
        Entry {
            score: entry.score + self.merge_price + self.temper * evidence - withheld,
            withheld: entry.withheld + withheld,
            evidence: entry.evidence + evidence,
            states: entry.states,
            merges: entry.merges + 1,
        }
    }

    /// `entry` after a promotion, which brings no evidence, if there is room for one.
    pub(super) fn promote(&self, entry: Entry) -> Option<Entry> {
        let mut price =
            libm::log((1.0 - entry.states as f64 / self.prior.nodes).max(LEAST_PROMOTION));
        if self.finishing {
            // The prior prices a new state as one of many futures. But only one automaton is kept,
            // in which the new state's transitions are paid for. So as the gaps close, one of them
            // is charged beforehand; else every rare transition would grow a chain of states.
            let closed = entry.merges as f64 / (entry.states * (self.symbols - 1) + 1) as f64;
            price += closed * closed * self.merge_price;
        }
        (entry.states < self.most_states).then_some(Entry {
            score: entry.score + price,
            states: entry.states + 1,
            ..entry
        })
    }
}
