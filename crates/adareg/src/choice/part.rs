//! A large sample, learned from a part of it and checked on the whole.
//!
//! A few thousand strings pin a small target down, and checking a million costs less than indexing
//! them. Strings that the result gets wrong join the part, until there are none.

use std::ops::ControlFlow;

use automata::Sample;
use automata::random::stream;
use rand::seq::SliceRandom;
use search::Control;

use super::contest::Contest;
use crate::learn::Fit;
use crate::{Options, Stopped};

/// The most rows and symbols in the part.
const ROWS: usize = 16_000;
const SYMBOLS: usize = 1_000_000;
/// A part is tried if it has this many rows, and the sample this many times more.
const LEAST_ROWS: usize = 2_000;
const LEAST_RATIO: usize = 3;
/// The share of the effort, or of the time, that a part gets.
const SHARE: f64 = 0.3;
/// The most times that mistakes join the part.
const RETRIES: usize = 5;
/// Errors on the whole sample are the part's noise up to this many standard deviations above it.
const DEVIATIONS: f64 = 3.0;

/// A search with a share of its full effort.
pub(super) type Search = fn(&mut Contest, f64);

/// Breaks with a DFA that explains `sample`, if `search` finds one on a part of it, or with the best
/// so far after a halt. Else continues with what the part gave, if it was tried.
pub(super) fn fit(
    sample: &Sample,
    options: &Options,
    control: &Control,
    search: Search,
) -> ControlFlow<Fit, Option<Fit>> {
    let mut rows = rows_within(sample, ROWS, SYMBOLS, options.seed);
    if rows.len() < LEAST_ROWS || rows.len() * LEAST_RATIO > sample.len() {
        return ControlFlow::Continue(None);
    }
    let drawn = rows.len();
    let (own_control, mut best) = (&control.with_share_of_time(SHARE), None);
    for _ in 0..=RETRIES {
        let part = sample.select(rows.iter().copied());
        let mut contest = Contest::new(&part, None, options, own_control);
        best.iter().for_each(|fit| contest.offer(fit));
        search(&mut contest, SHARE);
        let fit = Fit { train_errors: None, ..contest.winner() };
        if fit.stopped != Stopped::Explained {
            let nothing = || Fit::commonest_label(sample, fit.learner, fit.stopped);
            best =
                Some(if fit.searched_dfa().is_some() { fit } else { best.unwrap_or_else(nothing) });
            break;
        }

        let classes = fit.predictor.classify(sample.words());
        let wrong: Vec<usize> =
            (0..sample.len()).filter(|&row| classes[row] != sample.labels()[row]).collect();
        let noise =
            rows[..drawn].iter().filter(|row| wrong.binary_search(row).is_ok()).count() as f64;
        if wrong.len() as f64 / sample.len() as f64
            <= (noise + DEVIATIONS * noise.sqrt()) / drawn as f64
        {
            return ControlFlow::Break(Fit { train_errors: Some(wrong.len()), ..fit });
        }
        rows.extend(wrong.into_iter().take(LEAST_ROWS / 10));
        best = Some(fit);
    }
    match (best, control.halt()) {
        (Some(fit), Some(halt)) => ControlFlow::Break(Fit { stopped: halt.into(), ..fit }),
        (best, _) => ControlFlow::Continue(best),
    }
}

/// At most `most_rows` rows with at most `most_symbols` symbols. Half are the shortest, which merge
/// learns most from, and half are random.
pub(super) fn rows_within(
    sample: &Sample,
    most_rows: usize,
    most_symbols: usize,
    seed: u64,
) -> Vec<usize> {
    let length = |row: usize| sample.words()[row].len();
    let count = most_rows
        .min(sample.len())
        .min(most_symbols * sample.len() / sample.words().symbols().len().max(1));
    let mut rows: Vec<usize> = (0..sample.len()).collect();
    let (_, _, longer) = rows.select_nth_unstable_by_key(count / 2, |&row| (length(row), row));
    longer.sort_unstable();
    longer.shuffle(&mut stream(seed, &[]));
    rows.truncate(count);
    rows.sort_unstable();
    rows
}
