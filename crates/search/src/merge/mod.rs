//! Merge: Bayesian beam search over state merges, for data that one DFA explains.
//!
//! The automaton grows from its start state. The undecided transition that most words take, the
//! *blue* one, either leads to an existing, *red*, state (a merge) or to a new one (a promotion).
//! A partial automaton scores its log posterior: the prior of a uniformly random target, and the
//! evidence of the words that it brings together. A beam keeps the best partial automata, and
//! repair mends what it finishes. The result counts only if it compresses the labels.
//!
//! Where evidence is scarcest, a second search takes the merges in any order (see `nucleus`).
//!
//! [`Search`] weighs labels, clean, noisy or weighted. [`ProtocolSearch`] also takes the words of
//! one class as runs of the system.

mod beam;
mod course;
mod damage;
mod draft;
mod effort;
mod examples;
mod expand;
mod flock;
mod groups;
mod guess;
mod ladder;
mod marks;
mod noise;
mod nucleus;
mod partial;
mod plan;
mod protocol;
mod repair;
mod runs;
mod solution;
mod terms;
#[cfg(test)]
mod tests;
mod workshop;

pub use ladder::{Found, Search};
pub use protocol::ProtocolSearch;
