//! The ways in which repair opens gaps in an automaton.

use std::ops::Range;

use automata::START;
use automata::random::Stream;
use rand::RngExt;
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use super::draft::{Draft, OPEN};
use super::examples::Examples;
use super::solution::Solution;

/// The shares of the transitions and of the states that are dropped lie between these.
const LEAST_DAMAGE: f64 = 0.005;
const MOST_DAMAGE: f64 = 0.15;
/// Pruning opens a transition whose words end in pruned states this many times as often as all
/// words do, and at least this often. A few strays are presumed, so rare transitions open too.
const STRAYING: f64 = 1.5;
const LEAST_STRAYING: f64 = 0.25;
const PRESUMED_STRAYS: f64 = 2.0;
/// A transition is parted from its target only for at least this many strays.
const PARTED_STRAYS: f64 = 8.0;
/// Loosening opens the lightest merges, a share in this range, and about this many at random.
const LIGHT_MERGES: Range<f64> = 0.1..0.6;
const HEAVY_MERGES: f64 = 2.0;
/// The most states that a split adds.
pub(super) const LARGEST_SPLIT: u32 = 7;
/// The weight of a transition without blame, when one is picked for a split.
const BLAMELESS: f64 = 0.1;
/// The chance that a split also opens a transition, for each unit of its blame squared.
const REOPENING: f64 = 0.02;

/// `solution` with some transitions opened and some states removed.
pub(super) fn thin(solution: &Solution, rng: &mut Stream) -> Draft {
    let Solution { draft, traffic, .. } = solution;
    let mut arrivals = vec![0.0; draft.states];
    for (&target, &taken) in draft.table.iter().zip(traffic).filter(|(target, _)| **target != OPEN)
    {
        arrivals[target as usize] += f64::from(taken);
    }
    let total: f64 = arrivals.iter().sum();
    let mut draw_share = || LEAST_DAMAGE * libm::pow(MOST_DAMAGE / LEAST_DAMAGE, rng.random());
    let (transition_share, state_share) = (draw_share(), draw_share());
    // A quarter of the mean traffic doubles the chance of being dropped.
    let mut drops = |share: f64, taken: f64, among: usize| {
        rng.random::<f64>() < share * (total / among as f64 / taken).sqrt()
    };

    let mut damaged = draft.clone();
    let transitions = draft.transitions();
    for (target, &taken) in damaged.table.iter_mut().zip(traffic) {
        if *target != OPEN && drops(transition_share, f64::from(taken), transitions) {
            *target = OPEN;
        }
    }
    let mut keep: Vec<bool> =
        arrivals.iter().map(|&taken| !drops(state_share, taken, draft.states)).collect();

    // A wrong merge leaves copies of the states behind it, which pay only if they go together. So
    // half of the time a state goes with those that get their words mostly through it.
    let symbols = draft.table.len() / draft.states;
    let mut doomed =
        Vec::from_iter(rng.random::<bool>().then(|| rng.random_range(0..draft.states)));
    while let Some(state) = doomed.pop() {
        keep[state] = false;
        for cell in (state * symbols..(state + 1) * symbols).filter(|&cell| traffic[cell] > 0) {
            let target = draft.table[cell] as usize;
            if keep[target] && rng.random::<f64>() < f64::from(traffic[cell]) / arrivals[target] {
                doomed.push(target);
            }
        }
    }
    keep[START as usize] = true;
    damaged.retain(&keep)
}

/// `solution` without the least used states, in which `share` of the words end, and without the
/// transitions whose words end there far more often.
///
/// A wrong merge near the start is followed by many states that memorise its words, while the rest
/// of the sample finds the target's own states. The merge shows by where its words end.
///
/// Two states that share a successor would be merged again, as half of their words agree. With
/// `parting`, an opened transition leads to a new state instead, which [`drop_twins`] may undo.
pub(super) fn prune(solution: &Solution, examples: &Examples, share: f64, parting: bool) -> Draft {
    let endings: Vec<f64> = solution.endings().collect();
    let mut states: Vec<usize> = (0..endings.len()).collect();
    states.sort_by(|&a, &b| endings[a].total_cmp(&endings[b]));
    let (mut keep, mut left) = (vec![true; endings.len()], share * endings.iter().sum::<f64>());
    for state in states {
        left -= endings[state];
        keep[state] = left < 0.0;
    }

    let strays = solution.traffic_of(examples, |_, end| !keep[end as usize]);
    let mut draft = solution.draft.clone();
    let suspect = (STRAYING * share).max(LEAST_STRAYING);
    keep[START as usize] = true;
    for (cell, (&taken, strays)) in solution.traffic.iter().zip(strays).enumerate() {
        let (taken, strays) = (f64::from(taken), f64::from(strays));
        if strays + PRESUMED_STRAYS > suspect * taken {
            let target = std::mem::replace(&mut draft.table[cell], OPEN) as usize;
            if parting && strays >= PARTED_STRAYS && keep[cell / examples.symbols] && keep[target] {
                draft.promote(cell);
                keep.push(true);
            }
        }
    }
    draft.retain(&keep)
}

/// `solution` without the states that have the same transitions as an earlier one.
pub(super) fn drop_twins(solution: &Solution) -> Draft {
    let (draft, mut rows) = (&solution.draft, FxHashSet::default());
    let keep: Vec<bool> =
        draft.table.chunks(draft.table.len() / draft.states).map(|row| rows.insert(row)).collect();
    draft.retain(&keep)
}

/// `core` without its lightest merges, which may be chance, and without a few others.
pub(super) fn loosen(core: &Draft, examples: &Examples, rng: &mut Stream) -> Draft {
    let mut traffic = vec![0u32; core.table.len()];
    for word in 0..examples.len() {
        examples.word(word).try_fold(START, |state, symbol| {
            let cell = state as usize * examples.symbols + usize::from(symbol);
            traffic[cell] += 1;
            Some(core.table[cell]).filter(|&target| target != OPEN)
        });
    }
    let (mut draft, ways) = (core.clone(), core.ways_in());
    let is_merge =
        |&cell: &usize| ways.get(core.table[cell] as usize).is_some_and(|&ways| ways > 1);
    let mut merges: Vec<usize> = (0..core.table.len()).filter(is_merge).collect();
    merges.sort_by_key(|&cell| traffic[cell]);
    let (light, heavy) =
        merges.split_at((rng.random_range(LIGHT_MERGES) * merges.len() as f64) as usize);
    let heavy = heavy.iter().filter(|_| rng.random::<f64>() < HEAVY_MERGES / merges.len() as f64);
    light.iter().chain(heavy).for_each(|&cell| draft.table[cell] = OPEN);
    draft.core()
}

/// `solution` with a small tree of new states behind a transition that is to blame for errors.
///
/// Noise lets two states that are alike be merged. A search would merge them again, as that pays at
/// once and parting them only some decisions later, so here they are parted by force.
pub(super) fn split(solution: &Solution, blame: &[f64], rng: &mut Stream) -> Draft {
    let mut draft = solution.draft.clone();
    let used: Vec<usize> =
        (0..draft.table.len()).filter(|&cell| draft.table[cell] != OPEN).collect();
    let guilt = |cell: usize| blame[cell].max(0.0).powi(2);
    for &cell in &used {
        if rng.random_bool((REOPENING * guilt(cell)).min(0.5)) {
            draft.table[cell] = OPEN;
        }
    }
    let Ok(&root) = used.choose_weighted(rng, |&cell| BLAMELESS + guilt(cell)) else {
        return draft;
    };
    let mut leaves = vec![root];
    for _ in 0..rng.random_range(1..=LARGEST_SPLIT) {
        let cell = leaves.swap_remove(rng.random_range(0..leaves.len() as u32) as usize);
        leaves.extend(draft.promote(cell));
    }
    draft
}
