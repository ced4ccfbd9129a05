//! Merge as a weak learner: each round looks for a DFA in what the vote so far gets wrong.

use automata::{Batch, Dfa, Sample, ScoredDfa};
use boost::{Examples, Round, Rule, WeakLearner};
use search::Control;

use super::contest::Contest;
use crate::learn::Fit;
use crate::{Learner, Options, Predictor, Stopped, Vote};

/// Added to a state's curvature, so that a state with few words gets a modest score.
const RIDGE: f64 = 1.0;

struct Merging<'a> {
    sample: &'a Sample,
    batch: Batch,
    first: &'a Dfa,
    options: &'a Options,
    control: &'a Control,
}

/// A vote of `first` and up to `rounds` − 1 more automata, or `None` if no other compresses the
/// reweighted labels.
pub(super) fn fit(
    sample: &Sample,
    first: &Dfa,
    rounds: usize,
    options: &Options,
    control: &Control,
) -> Option<Fit> {
    let examples = Examples::classes(
        sample.labels().iter().map(|&label| usize::from(label)),
        sample.classes(),
    );
    let mut learner = Merging {
        sample,
        batch: Batch::new(sample.words(), sample.symbols()),
        first,
        options,
        control,
    };
    let boosted =
        boost::fit(Rule::Logistic { shrinkage: 1.0 }, examples, &mut learner, rounds).ok()?;
    let weigh = |voter: boost::Voter<ScoredDfa>| {
        let scores =
            voter.hypothesis.scores().iter().map(|score| score * voter.alpha as f32).collect();
        ScoredDfa::new(voter.hypothesis.topology().clone(), scores).ok()
    };
    let voters: Vec<_> = boosted.ensemble.voters.into_iter().map(weigh).collect::<Option<_>>()?;
    let ended = if voters.len() == rounds { Stopped::Rounds } else { Stopped::Converged };
    (voters.len() > 1).then(|| Fit {
        rounds: voters.len(),
        predictor: Predictor::Vote(Vote { bias: boosted.ensemble.bias, voters }),
        ..Fit::commonest_label(sample, Learner::Merge, ended.or_halt(control))
    })
}

impl WeakLearner for Merging<'_> {
    type Hypothesis = ScoredDfa;

    fn learn(&mut self, round: &Round<'_>, scores: &mut [f64]) -> Option<ScoredDfa> {
        let outputs = round.outputs;
        let gradients: Vec<f64> =
            round.weights.iter().zip(round.targets).map(|(w, z)| w * z).collect();
        let dfa =
            if round.index == 0 { self.first.clone() } else { self.search(&gradients, outputs)? };

        // A Newton step for each state and output.
        let ends = self.batch.end_states(dfa.topology());
        let cells =
            || ends.iter().flat_map(|&end| end as usize * outputs..(end as usize + 1) * outputs);
        let mut sums = vec![(0.0, RIDGE); dfa.states() * outputs];
        for ((cell, gradient), curvature) in cells().zip(&gradients).zip(round.weights) {
            sums[cell] = (sums[cell].0 + gradient, sums[cell].1 + curvature);
        }
        let values: Vec<f32> =
            sums.iter().map(|(gradient, curvature)| (gradient / curvature) as f32).collect();
        scores.iter_mut().zip(cells()).for_each(|(score, cell)| *score = f64::from(values[cell]));
        ScoredDfa::new(dfa.topology().clone(), values).ok()
    }
}

impl Merging<'_> {
    /// A DFA that compresses the labels, each weighted by how far the vote is from it.
    fn search(&self, gradients: &[f64], outputs: usize) -> Option<Dfa> {
        let weights: Vec<f64> = gradients
            .chunks(outputs)
            .map(|row| row.iter().map(|value| value.abs()).sum())
            .collect();
        let control = self.control.with_share_of_time(0.5);
        let mut contest = Contest::new(self.sample, Some(&weights), self.options, &control);
        contest.merge(1.0);
        match contest.winner().predictor {
            Predictor::Dfa(dfa) if dfa.states() > 1 => Some(dfa),
            _ => None,
        }
    }
}
