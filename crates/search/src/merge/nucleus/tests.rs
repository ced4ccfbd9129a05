//! Joins against a partial automaton made from scratch, and counts against a naive twin.

use std::collections::{BTreeMap, BTreeSet};

use automata::random::{Recipe, Stream, Strings, stream};
use automata::{START, Sample, State, Symbol};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::overlaps::{Agreements, MANY};
use super::quotient::Quotient;
use super::shape::{Closure, Shape, joined};
use crate::Control;
use crate::merge::draft::{Draft, OPEN, Prior};
use crate::merge::examples::Examples;
use crate::merge::marks::Meetings;
use crate::merge::noise::{CLEAN, Noise};
use crate::merge::partial::{Evidence, Partial};
use crate::merge::workshop::Workshop;

type Pair = [State; 2];

fn clean(examples: &Examples) -> Evidence {
    Evidence { noise: Noise::new(CLEAN, &examples.shares), runs: None }
}

/// A sample over two or three symbols, and a trunk of one or two blocks.
fn case(seed: u64) -> (Examples, Draft) {
    let mut recipe = Recipe { test: 0, ..Recipe::abbadingo(24, 500) };
    if seed % 4 == 3 {
        (recipe.symbols, recipe.strings) = (3, Strings::Lengths(0..=8));
    }
    let examples = Examples::new(&recipe.draw(&mut stream(seed, &[])).unwrap().train, None);
    let mut partial = Partial::new(&examples, &clean(&examples), 500);
    partial.begin(&Draft::empty(examples.symbols));
    let trunk = partial.promote_up_to([40, 300][seed as usize % 2]);
    (examples, trunk)
}

fn listed(quotient: &mut Quotient, least: u32) -> BTreeMap<Pair, u32> {
    let mut pairs = Vec::new();
    quotient.list_pairs([least; 2], &mut pairs);
    let counts: BTreeMap<_, _> =
        pairs.iter().map(|&(pair, count)| (pair, count.min(MANY))).collect();
    assert_eq!(counts.len(), pairs.len());
    counts
}

/// The pairs that agree at least `least` times and never clash, from each state's suffixes.
fn naive_pairs(examples: &Examples, draft: &Draft, least: u32) -> BTreeMap<Pair, u32> {
    let mut holders: BTreeMap<Vec<Symbol>, BTreeSet<(State, u16)>> = BTreeMap::new();
    for index in 0..examples.len() {
        let (word, mut state) = (examples.word(index).collect::<Vec<_>>(), START);
        for at in 0..=word.len() {
            holders.entry(word[at..].to_vec()).or_default().insert((state, examples.class(index)));
            let next = |&symbol: &Symbol| {
                draft.table[state as usize * examples.symbols + usize::from(symbol)]
            };
            let Some(next) = word.get(at).map(next).filter(|&next| next != OPEN) else { break };
            state = next;
        }
    }
    let mut counts: BTreeMap<Pair, Option<u32>> = BTreeMap::new();
    for holders in holders.values() {
        for (a, b) in holders
            .iter()
            .flat_map(|a| holders.iter().filter(move |b| a.0 < b.0).map(move |b| (a, b)))
        {
            let count = counts.entry([a.0, b.0]).or_insert(Some(0));
            *count = count.filter(|_| a.1 == b.1).map(|count| count + 1);
        }
    }
    let enough = |(pair, count): (Pair, Option<u32>)| {
        Some((pair, count.filter(|&count| count >= least)?.min(MANY)))
    };
    counts.into_iter().filter_map(enough).collect()
}

/// Whether the second of `pair` is below the first in a tree over two symbols.
fn follows(tree: &Draft, [first, second]: Pair) -> bool {
    let row = &tree.table[2 * first as usize..][..2];
    first == second || row.iter().any(|&next| next != OPEN && follows(tree, [next, second]))
}

fn evidence_of(examples: &Examples, agreements: Agreements) -> f64 {
    clean(examples).noise.evidence(Meetings { agreements, clashes: 0 })
}

/// Tries to join random pairs, and calls `check` with the joins made and what the last brought.
/// One that clashes is then taken back.
fn join_at_random(
    quotient: &mut Quotient,
    rng: &mut Stream,
    mut check: impl FnMut(&mut Quotient, &[Pair], Option<Agreements>),
) -> Vec<Pair> {
    let mut joins = Vec::new();
    for _ in 0..25 {
        let pairs: Vec<Pair> = listed(quotient, rng.random_range(1..=2)).into_keys().collect();
        let Some(&pair) = pairs.choose(rng) else { break };
        joins.push(pair);
        let agreements = quotient.join(pair);
        check(quotient, &joins, agreements);
        if agreements.is_none() {
            quotient.undo();
            joins.pop();
        }
    }
    joins
}

#[test]
fn joins_bring_the_evidence_and_the_clashes_of_a_run_from_scratch() {
    let mut clashes = 0;
    for seed in 0..12 {
        let (examples, trunk) = case(seed);
        let (mut scratch, mut sum) = (Partial::new(&examples, &clean(&examples), 500), 0.0);
        join_at_random(
            &mut Quotient::new(&examples, &trunk),
            &mut stream(seed, &[1]),
            |_, joins, agreements| {
                let draft = joined(&trunk, joins);
                let (expected, of_core) = (scratch.begin(&draft), scratch.begin(&draft.core()));
                assert_eq!([expected.is_some(), of_core.is_some()], [agreements.is_some(); 2]);
                clashes += usize::from(agreements.is_none());
                sum += agreements.map_or(0.0, |agreements| evidence_of(&examples, agreements));
                assert!(
                    expected
                        .into_iter()
                        .chain(of_core)
                        .all(|expected| (expected - sum).abs() < 1e-6)
                );
            },
        );
        assert!(sum > 0.0);
    }
    assert!(clashes > 5);
}

#[test]
fn listed_pairs_are_those_of_a_naive_count_also_after_undoing() {
    for seed in 0..4 {
        let (examples, trunk) = case(seed);
        let mut quotient = Quotient::new(&examples, &trunk);
        let check = |quotient: &mut Quotient, joins: &[Pair]| {
            let least = 1 + joins.len() as u32 % MANY;
            assert_eq!(
                listed(quotient, least),
                naive_pairs(&examples, &joined(&trunk, joins), least)
            );
        };
        let mut joins = join_at_random(
            &mut quotient,
            &mut stream(seed, &[1]),
            |quotient, joins, agreements| {
                agreements.inspect(|_| check(quotient, joins));
            },
        );
        assert!(joins.len() > 3);
        while joins.pop().is_some() {
            quotient.undo();
            check(&mut quotient, &joins);
        }
    }
}

#[test]
fn an_estimate_rules_out_only_clashes_and_is_mostly_exact() {
    let (examples, trunk) = case(1);
    let (mut tried, mut exact) = (0, 0);
    join_at_random(
        &mut Quotient::new(&examples, &trunk),
        &mut stream(1, &[1]),
        |quotient, _, agreements| {
            for (pair, count) in
                listed(quotient, 3).into_iter().take(20).filter(|_| agreements.is_some())
            {
                quotient.close(pair);
                let (below, estimate) =
                    (quotient.agreements_below(pair, count), quotient.estimate());
                let truth = quotient.join(pair);
                quotient.undo();
                assert!(truth.is_none() || estimate.is_some() && below.is_some());
                (tried, exact) = (
                    tried + 1,
                    exact + usize::from(estimate.map(|estimate| estimate.all) == truth),
                );
            }
        },
    );
    assert!(tried > 100 && 5 * exact > 4 * tried, "{exact} of {tried}");
}

#[test]
fn a_fingerprint_depends_on_the_set_of_joins_and_not_on_their_order() {
    let (_, trunk) = case(1);
    let fingerprint = |pairs: &[Pair]| {
        let (mut shape, mut closure) = (Shape::new(&trunk), Closure::default());
        let mut standing: Vec<State> = (0..trunk.states as State).collect();
        pairs.iter().fold(0u64, |sum, pair| {
            shape.close(pair.map(|state| standing[state as usize]), &mut closure);
            shape.join(&closure);
            standing.iter_mut().for_each(|state| *state = closure.heir(*state));
            sum.wrapping_add(closure.fingerprint)
        })
    };
    let (rng, mut seen) = (&mut stream(0, &[1]), BTreeSet::new());
    for _ in 0..200 {
        let mut pairs: Vec<Pair> =
            (0..4).map(|_| [rng.random_range(1..60), rng.random_range(60..300)]).collect();
        let first = fingerprint(&pairs);
        pairs.shuffle(rng);
        assert_eq!(fingerprint(&pairs), first);
        assert!(seen.insert(first));
    }
}

#[test]
fn any_order_finds_targets_that_the_heaviest_first_order_misses_with_more_work() {
    let (mut found, mut work) = ([0; 2], [0; 2]);
    for seed in 0..8 {
        let problem = Recipe::abbadingo(256, 12_000).draw(&mut stream(seed, &[])).unwrap();
        let examples = Examples::new(&problem.train, None);
        let (prior, control) = (Prior { nodes: 320.0 }, &Control::default());
        for order in 0..2 {
            let mut workshop = Workshop::new(&examples, clean(&examples));
            let attempt = match order {
                0 => workshop.search(prior, 32, u64::MAX, control),
                _ => workshop.search_in_any_order(prior, 16, u64::MAX, control),
            };
            let errors = attempt
                .solution
                .map(|solution| solution.to_dfa(&examples, None).errors(&problem.test));
            found[order] += usize::from(errors.is_some_and(|errors| errors < 360));
            work[order] += workshop.work;
        }
    }
    assert!(found[1] > found[0] && work[1] < work[0], "{found:?} {work:?}");
}

#[test]
fn the_result_and_the_work_are_the_same_on_any_number_of_threads() {
    let problem = Recipe::abbadingo(64, 1_800).draw(&mut stream(0, &[])).unwrap();
    let examples = Examples::new(&problem.train, None);
    let search = || {
        let mut workshop = Workshop::new(&examples, clean(&examples));
        let attempt =
            workshop.search_in_any_order(Prior { nodes: 80.0 }, 200, u64::MAX, &Control::default());
        (attempt.solution.unwrap().draft, workshop.work)
    };
    let on = |threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(search)
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn labels_from_a_coin_give_no_nucleus() {
    for share in [0.5, 0.1] {
        let rng = &mut stream(0, &[]);
        let words = Recipe::abbadingo(64, 3_000).draw(rng).unwrap().train.words().clone();
        let labels = (0..words.len()).map(|_| rng.random_bool(share).into()).collect();
        let examples = Examples::new(&Sample::new(words, labels, 2, 2), None);
        let mut workshop = Workshop::new(&examples, clean(&examples));
        let attempt = workshop.search_in_any_order(
            Prior { nodes: 100.0 },
            200,
            u64::MAX,
            &Control::default(),
        );
        assert!(attempt.solution.is_none() && attempt.filled);
    }
}

#[test]
fn an_estimate_tells_the_agreements_after_the_best_symbol() {
    let (examples, trunk) = case(1);
    let mut quotient = Quotient::new(&examples, &trunk);
    let mut branches = 0;
    for (pair, _) in listed(&mut quotient, 3) {
        let successors =
            [0, 1].map(|symbol| pair.map(|state| trunk.table[2 * state as usize + symbol]));
        if !successors.as_flattened().contains(&OPEN) {
            let counts = successors.map(|pair| quotient.agreements_alone(pair));
            quotient.close(pair);
            // Only if one state follows the other do the symbols' closures overlap.
            if let Some(estimate) = quotient.estimate().filter(|_| !follows(&trunk, pair)) {
                assert_eq!(estimate.best_branch, counts[0].max(counts[1]));
                branches += 1;
            }
        }
    }
    assert!(branches > 20, "{branches}");
}

#[test]
fn a_stalled_nucleus_is_finished_within_the_work_limit() {
    let is_stalled_and_finished = |seed: u64| {
        let problem = Recipe::abbadingo(64, 1_521).draw(&mut stream(seed, &[])).unwrap();
        let examples = Examples::new(&problem.train, None);
        let mut workshop = Workshop::new(&examples, clean(&examples));

        let attempt = workshop.search_in_any_order(
            Prior { nodes: 80.0 },
            64,
            14_000_000,
            &Control::default(),
        );
        attempt.solution.is_some() && (30.0..100.0).contains(&attempt.peak)
    };
    assert!((0..60).any(is_stalled_and_finished));
}
