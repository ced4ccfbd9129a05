//! Merge with the evidence of walks, where held-out strings show that it applies.

use automata::random::stream;
use automata::{Dfa, Sample};
use rand::RngExt;
use search::Control;
use search::merge::ProtocolSearch;

use super::contest::CAUGHT;
use crate::learn::Fit;
use crate::{Learner, Options, Predictor, Stopped};

/// One distinct string in this many is held out: few, as every run counts in a sparse sample.
const HELD_OUT: u32 = 8;
/// The shares of merge's full effort for a first look, if the rival is poor and if it is good, and
/// for each of the two searches.
const FIRST_LOOK: [u64; 2] = [100, 200];
const SEARCH: u64 = 6;
/// A search gets at least this work for each symbol, since walks teach more than their labels hold.
const WORK_PER_SYMBOL: u64 = 10_000;
const MOST_WORK: u64 = 400_000_000;
/// The first look may err this many times as often as the rival, and the search still go on: if the
/// rival is poor, and if it is good.
const IN_THE_RUNNING: [f64; 2] = [2.5, 1.2];
/// Walks apply only if they leave at most this share of the commonest label's errors.
const USEFUL: f64 = 0.8;
/// They explain the sample only if the held-out error is at most this.
const EXPLAINING: f64 = 0.03;

/// The system whose runs are the strings of one class, if that predicts held-out labels at least as
/// well as `rival_error`. `baseline` is the commonest label's error.
pub(super) fn fit(
    sample: &Sample,
    rival_error: f64,
    baseline: f64,
    full_effort: u64,
    options: &Options,
    control: &Control,
) -> Option<Fit> {
    let class = ProtocolSearch::class_of_runs(sample)?;
    let (rest, held_out) = split(sample, options.seed);
    let error = |dfa: Dfa| dfa.errors(&held_out) as f64 / held_out.len() as f64;
    let work = (full_effort / SEARCH)
        .max(WORK_PER_SYMBOL * sample.words().symbols().len() as u64)
        .min(MOST_WORK);

    let mut trial = ProtocolSearch::new(&rest, class, options.states, options.seed);
    let caught = usize::from(rival_error <= CAUGHT * baseline);
    trial.run(work * SEARCH / FIRST_LOOK[caught], control);
    let leeway = IN_THE_RUNNING[caught];
    if held_out.is_empty() || trial.found().map_or(baseline, error) > leeway * rival_error {
        return None;
    }
    trial.run(work, &control.with_share_of_time(0.5));
    let estimate = error(trial.found()?);
    if estimate > rival_error.min(USEFUL * baseline) {
        return None;
    }

    let mut whole = ProtocolSearch::new(sample, class, options.states, options.seed);
    whole.adopt(&trial, control);
    whole.run(work, control);
    let stopped = match whole.is_settled() {
        true if estimate <= EXPLAINING => Stopped::Explained,
        true => Stopped::Converged,
        false => Stopped::EffortSpent.or_halt(control),
    };
    Some(Fit {
        predictor: Predictor::Dfa(whole.found().or_else(|| trial.found())?),
        rounds: 1,
        estimated_error: Some(estimate),
        ..Fit::commonest_label(sample, Learner::Merge, stopped)
    })
}

/// The rows to learn from, and one row of each held-out string.
fn split(sample: &Sample, seed: u64) -> (Sample, Sample) {
    let mut rng = stream(seed, &[]);
    let held: Vec<bool> = (0..sample.len()).map(|_| rng.random_ratio(1, HELD_OUT)).collect();
    let first_rows = sample.first_rows();
    let rest = (0..sample.len()).filter(|&row| !held[first_rows[row] as usize]);
    let held_out = (0..sample.len()).filter(|&row| held[row] && first_rows[row] as usize == row);
    (sample.select(rest), sample.select(held_out))
}
