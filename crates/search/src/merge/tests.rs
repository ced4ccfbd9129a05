//! The partial automaton against a naive twin, and pruning. The `adareg` crate tests whole searches.

use std::collections::BTreeMap;

use automata::random::{Recipe, Stream, Strings, Target, stream};
use automata::{START, Sample, State, Symbol};
use rand::RngExt;

use super::draft::{Draft, OPEN};
use super::examples::{END, Examples};
use super::ladder::Search;
use super::noise::{CLEAN, Noise};
use super::partial::{Evidence, Partial};
use super::solution::Solution;
use super::workshop::Workshop;
use crate::Control;

/// Clean labels, three classes, weighted noisy labels, and runs.
fn cases(seed: u64) -> [(Examples, Evidence); 4] {
    let mut rng = stream(seed, &[]);
    let two = Recipe::abbadingo(12, 150).draw(&mut rng).unwrap();
    let ends = two.train.words().iter().map(|word| (two.target.topology().run(word) % 3) as u16);
    let three = Sample::new(two.train.words().clone(), ends.collect(), 2, 3);
    let weights: Vec<f64> = (0..150).map(|_| rng.random_range(0.5..2.0)).collect();
    let protocol = Recipe {
        target: Target::Sparse,
        symbols: 4,
        strings: Strings::Walks,
        test: 0,
        ..Recipe::abbadingo(8, 80)
    };
    let walks = protocol.draw(&mut rng).unwrap().train;
    let case = |sample, weights, rate, runs| {
        let examples = Examples::new(sample, weights);
        let noise = Noise::new(rate, &examples.shares);
        (examples, Evidence { noise, runs })
    };
    [
        case(&two.train, None, CLEAN, None),
        case(&three, None, CLEAN, None),
        case(&two.train, Some(&weights), 0.3, None),
        case(&walks, None, CLEAN, Some(0)),
    ]
}

/// Makes a random decision that is allowed, and returns its evidence.
fn decide_at_random(partial: &mut Partial, rng: &mut Stream) -> Option<f64> {
    let ((cell, _), states) = (partial.heaviest_blue()?, partial.draft().states as State);
    let target = rng.random_range(0..=states);
    let evidence = if target < states { partial.try_merge(cell, target) } else { None };
    partial.decide(cell, if evidence.is_some() { target } else { states });
    Some(evidence.unwrap_or(0.0))
}

/// The evidence of the labels, from the words grouped by where they stop and what they have left.
fn naive_evidence(examples: &Examples, draft: &Draft, noise: &Noise) -> f64 {
    let mut groups: BTreeMap<(State, Vec<Symbol>), Vec<f32>> = BTreeMap::new();
    let mut apart = 0.0;
    for index in 0..examples.len() {
        let (mut state, mut rest) = (START, examples.word(index).collect::<Vec<_>>());
        let next =
            |state, symbol| draft.table[state as usize * examples.symbols + usize::from(symbol)];
        while let Some(target) =
            rest.first().map(|&symbol| next(state, symbol)).filter(|&target| target != OPEN)
        {
            state = target;
            rest.remove(0);
        }
        let mut alone = vec![0.0; examples.classes.len()];
        alone[usize::from(examples.class(index))] = (examples.weights[index] * 64.0).round() / 64.0;
        apart += noise.fit(alone.iter().copied());
        let group = groups.entry((state, rest)).or_insert_with(|| vec![0.0; alone.len()]);
        group.iter_mut().zip(alone).for_each(|(sum, weight)| *sum += weight);
    }
    groups.values().map(|counts| noise.fit(counts.iter().copied())).sum::<f64>() - apart
}

#[test]
fn equal_suffixes_and_only_those_share_a_number() {
    for (examples, _) in cases(0) {
        let mut holders: BTreeMap<Vec<Symbol>, Vec<_>> = BTreeMap::new();
        for (at, &step) in examples.steps.iter().enumerate() {
            let rest = examples.steps[at..]
                .iter()
                .map(|step| step.symbol)
                .take_while(|&symbol| symbol != END);
            holders.entry(rest.collect()).or_default().push(step);
        }
        let mut numbers = Vec::new();
        for steps in holders.values() {
            assert!(steps.iter().all(
                |step| step.is_shared() == (steps.len() > 1) && step.suffix == steps[0].suffix
            ));
            numbers.extend(steps[0].is_shared().then_some(steps[0].suffix));
        }
        numbers.sort_unstable();
        assert!(numbers.is_sorted_by(|a, b| a < b));
    }
}

#[test]
fn incremental_evidence_equals_evidence_from_scratch() {
    for seed in 0..8 {
        for (examples, evidence) in cases(seed) {
            let (mut rng, mut partial) =
                (stream(seed, &[1]), Partial::new(&examples, &evidence, 500));
            let mut scratch = partial.clone();
            let mut sum = partial.begin(&Draft::empty(examples.symbols)).unwrap();
            while let Some(gain) = decide_at_random(&mut partial, &mut rng) {
                sum += gain;
                assert!((scratch.begin(&partial.draft()).unwrap() - sum).abs() < 1e-3);
                if evidence.runs.is_none() {
                    assert!(
                        (naive_evidence(&examples, &partial.draft(), &evidence.noise) - sum).abs()
                            < 1e-2
                    );
                }
            }
            assert!(sum != 0.0);
        }
    }
}

#[test]
fn undo_restores_everything() {
    for seed in 0..4 {
        for (examples, evidence) in cases(seed) {
            let (mut rng, mut partial) =
                (stream(seed, &[1]), Partial::new(&examples, &evidence, 500));
            partial.begin(&Draft::empty(examples.symbols));
            let mut history = vec![partial.snapshot()];
            while decide_at_random(&mut partial, &mut rng).is_some() {
                history.push(partial.snapshot());
            }
            for before in history.iter().rev().skip(1) {
                assert!(partial.snapshot() != *before);
                partial.undo();
                assert!(partial.snapshot() == *before);
            }
        }
    }
}

#[test]
fn a_screening_rules_out_only_clashes_and_is_exact_where_it_says() {
    let [(examples, evidence), ..] = cases(0);
    let (mut rng, mut partial) = (stream(0, &[1]), Partial::new(&examples, &evidence, 500));
    partial.begin(&Draft::empty(2));
    let (mut survivors, mut exact) = (Vec::new(), 0);
    while let Some((cell, _)) = partial.heaviest_blue() {
        partial.screen(cell, 2, &mut survivors);
        let agreeing: Vec<State> = survivors.iter().map(|(state, _)| *state).collect();
        partial.screen(cell, 0, &mut survivors);
        let twice = survivors.iter().filter(|(_, seen)| seen.agreements.iter().sum::<u32>() >= 2);
        assert!(twice.map(|(state, _)| *state).eq(agreeing));
        for target in 0..partial.draft().states as State {
            let tried = partial.try_merge(cell, target);
            match survivors.iter().find(|(state, _)| *state == target) {
                None => assert_eq!(tried, None),
                Some(&(_, seen)) if partial.screens_exactly(cell, target) => {
                    assert!((tried.unwrap() - evidence.noise.evidence(seen)).abs() < 1e-3);
                    exact += 1;
                }
                Some(_) => {}
            }
        }
        decide_at_random(&mut partial, &mut rng);
    }
    assert!(exact > 20);
}

#[test]
fn marks_keep_their_states_when_the_rows_widen() {
    let [(examples, evidence), ..] = cases(0);
    let mut partial = Partial::new(&examples, &evidence, 500);
    partial.begin(&Draft::empty(2));
    let before = partial.snapshot();
    let mut states = 1;
    while let Some((cell, _)) = partial.heaviest_blue() {
        partial.decide(cell, states);
        states += 1;
    }
    assert!(states > 400);
    (1..states).for_each(|_| partial.undo());
    assert!(partial.snapshot() == before);
}

#[test]
fn pruning_replaces_a_memorising_part_with_the_targets_own_states() {
    let problem = Recipe::abbadingo(32, 3_000).draw(&mut stream(0, &[])).unwrap();
    let examples = Examples::new(&problem.train, None);
    // The words that start with 0 go to the target, and the others into a prefix tree.
    let target = Draft::of(problem.target.topology());
    let mut draft = Draft { states: 1 + target.states, table: vec![target.table[0] + 1, OPEN] };
    draft.table.extend(target.table.iter().map(|state| state + 1));
    for word in 0..examples.len() {
        examples.word(word).fold(START, |state, symbol| {
            let cell = 2 * state as usize + usize::from(symbol);
            if draft.table[cell] == OPEN {
                draft.table[cell] = draft.states as State;
                draft.states += 1;
                draft.table.extend([OPEN; 2]);
            }
            draft.table[cell]
        });
    }
    let memorising = Solution::new(&examples, draft, None, 0.0);
    assert!(memorising.to_dfa(&examples, None).errors(&problem.test) > 200);

    let evidence = Evidence { noise: Noise::new(CLEAN, &examples.shares), runs: None };
    let pruned =
        Workshop::new(&examples, evidence).prune(memorising, u64::MAX, &Control::default());
    assert!(pruned.draft.states <= target.states + 1);
    assert!(pruned.to_dfa(&examples, None).errors(&problem.test) < 10);
}

#[test]
fn a_search_does_not_settle_on_a_merge_of_states_that_only_share_a_successor() {
    // The first automaton for each of these has such a merge, and some 40 states to make up for it.
    for instance in [26, 74] {
        let problem = Recipe::abbadingo(256, 11_255).draw(&mut stream(77, &[instance])).unwrap();
        let mut search = Search::new(&problem.train, None, None, 0);
        search.run(search.full_effort(), &Control::default(), |_| false);
        let found = search.found().unwrap();
        let errors = found.dfa.errors(&problem.test);
        assert!(errors <= 18, "{instance}: {errors} errors; settled: {}", found.explains);
    }
}
