//! Joins against a partial automaton made from scratch, and counts against a naive twin.

use std::collections::{BTreeMap, BTreeSet};
use std::f64::consts::LN_2;

use automata::random::{Recipe, Stream, Strings, stream};
use automata::{START, Sample, State, Symbol, Words};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::overlaps::MANY;
use super::quotient::{ECHOING_MERGES, Quotient};
use super::shape::{Closure, Shape, joined};
use super::suffixes::Suffixes;
use super::worth::{PARTS_OF_A_NAT, Worth};
use crate::Control;
use crate::merge::draft::{Draft, OPEN, Prior};
use crate::merge::examples::Examples;
use crate::merge::marks::Row;
use crate::merge::noise::{CLEAN, Noise};
use crate::merge::partial::{Evidence, Partial};
use crate::merge::workshop::Workshop;

type Pair = [State; 2];

/// A count may be rounded up from here.
const EXACT: u32 = MANY / 2;

fn clean(examples: &Examples) -> Evidence {
    Evidence { noise: Noise::new(CLEAN, &examples.shares), runs: None }
}

/// A sample over two or three symbols, its suffixes, and a trunk of one or two blocks.
fn case(seed: u64) -> (Examples, Suffixes, Draft) {
    let mut recipe = Recipe { test: 0, ..Recipe::abbadingo(24, 500) };
    if seed % 4 == 3 {
        (recipe.symbols, recipe.strings) = (3, Strings::Lengths(0..=8));
    }
    let examples = Examples::new(&recipe.draw(&mut stream(seed, &[])).unwrap().train, None);
    let mut partial = Partial::new(&examples, &clean(&examples), 500);
    partial.begin(&Draft::empty(examples.symbols));
    let trunk = partial.promote_up_to([40, 300][seed as usize % 2]);
    let suffixes = Suffixes::new(&examples);
    (examples, suffixes, trunk)
}

fn listed(quotient: &mut Quotient, least: u32) -> BTreeMap<Pair, u32> {
    let mut pairs = Vec::new();
    quotient.list_pairs(least, &mut pairs);
    let counts: BTreeMap<_, _> =
        pairs.iter().map(|&(pair, count)| (pair, count.min(EXACT))).collect();
    assert_eq!(counts.len(), pairs.len());
    counts
}

/// The state in which `word` from `state` ends or meets an open transition, and what is left of it.
fn stop<'w>(draft: &Draft, mut state: State, mut word: &'w [Symbol]) -> (State, &'w [Symbol]) {
    let symbols = draft.table.len() / draft.states;
    while let [symbol, rest @ ..] = word
        && let next = draft.table[state as usize * symbols + usize::from(*symbol)]
        && next != OPEN
    {
        (state, word) = (next, rest);
    }
    (state, word)
}

/// The pairs that agree at least `least` times and never clash. A state knows a suffix that several
/// words have if it leads from there to where a word stops.
fn naive_pairs(examples: &Examples, draft: &Draft, least: u32) -> BTreeMap<Pair, u32> {
    let words: Vec<Vec<Symbol>> =
        (0..examples.len()).map(|at| examples.word(at).collect()).collect();
    let (mut labels, mut suffixes) = (BTreeMap::new(), BTreeMap::<&[Symbol], u32>::new());
    for (index, word) in words.iter().enumerate() {
        labels.insert(stop(draft, START, word), examples.class(index));
        (0..=word.len()).for_each(|at| *suffixes.entry(&word[at..]).or_default() += 1);
    }
    let prefixes = words.iter().flat_map(|word| (0..=word.len()).map(|end| &word[..end]));
    let states: BTreeSet<State> = prefixes.map(|prefix| stop(draft, START, prefix).0).collect();
    let mut counts: BTreeMap<Pair, Option<u32>> = BTreeMap::new();
    for (suffix, _) in suffixes.into_iter().filter(|&(_, words)| words > 1) {
        let label = |&state: &State| Some((state, labels.get(&stop(draft, state, suffix))?));
        let known: Vec<_> = states.iter().filter_map(label).collect();
        for (index, a) in known.iter().enumerate() {
            for b in &known[index + 1..] {
                let count = counts.entry([a.0, b.0]).or_insert(Some(0));
                *count = count.filter(|_| a.1 == b.1).map(|count| count + 1);
            }
        }
    }
    let enough = |(pair, count): (Pair, Option<u32>)| {
        Some((pair, count.filter(|&count| count >= least)?.min(EXACT)))
    };
    counts.into_iter().filter_map(enough).collect()
}

/// Whether the second of `pair` is below the first in a tree over two symbols.
fn follows(tree: &Draft, [first, second]: Pair) -> bool {
    let row = &tree.table[2 * first as usize..][..2];
    first == second || row.iter().any(|&next| next != OPEN && follows(tree, [next, second]))
}

/// Tries to join random pairs, and calls `check` with the joins made, the last pair and what that
/// brought. Each agreement is worth one.
fn join_at_random(
    quotient: &mut Quotient,
    suffixes: &Suffixes,
    (tries, rng): (usize, &mut Stream),
    mut check: impl FnMut(&mut Quotient, &[Pair], Option<u32>),
) -> Vec<Pair> {
    let (mut joins, worth) = (Vec::new(), Worth::uniform(suffixes));
    for _ in 0..tries {
        let pairs: Vec<Pair> = listed(quotient, rng.random_range(1..=2)).into_keys().collect();
        let Some(&pair) = pairs.choose(rng) else { break };
        joins.push(pair);
        quotient.close(pair);
        let agreed = quotient.trial(&worth).inspect(|_| quotient.join(pair));
        check(quotient, &joins, agreed.map(|agreed| agreed.all));
        joins.truncate(joins.len() - usize::from(agreed.is_none()));
    }
    joins
}

#[test]
fn trials_tell_the_meetings_and_the_clashes_of_a_run_from_scratch() {
    let (mut clashes, mut most_joins) = (0, 0);
    for seed in 0..12 {
        let (examples, suffixes, trunk) = case(seed);
        // With even shares, each meeting has the evidence ln 2.
        let even = Evidence { noise: Noise::new(CLEAN, &[0.5; 2]), runs: None };
        let (mut scratch, mut sum) = (Partial::new(&examples, &even, 500), 0);
        let check = |_: &mut Quotient, joins: &[Pair], agreed: Option<u32>| {
            (sum, clashes) = (sum + agreed.unwrap_or(0), clashes + usize::from(agreed.is_none()));
            let draft = joined(&trunk, joins);
            for draft in [draft.core(), draft] {
                let meetings = scratch.begin(&draft).map(|nats| (nats / LN_2).round() as u32);
                assert_eq!(meetings, agreed.and(Some(sum)));
            }
        };
        let (quotient, rng) = (&mut Quotient::new(&suffixes, &trunk), &mut stream(seed, &[1]));
        most_joins = most_joins.max(join_at_random(quotient, &suffixes, (80, rng), check).len());
        assert!(sum > 0);
    }
    assert!(clashes > 5 && most_joins > ECHOING_MERGES, "{clashes} {most_joins}");
}

#[test]
fn listed_pairs_are_those_of_a_naive_count_also_after_undoing_and_from_a_joined_trunk() {
    for seed in 0..4 {
        let (examples, suffixes, trunk) = case(seed);
        let check = |quotient: &mut Quotient, draft: &Draft, joins: usize| {
            let least = 1 + joins as u32 % 4;
            assert_eq!(listed(quotient, least), naive_pairs(&examples, draft, least));
        };
        let (quotient, rng) = (&mut Quotient::new(&suffixes, &trunk), &mut stream(seed, &[1]));
        let mut joins = join_at_random(quotient, &suffixes, (7, rng), |quotient, joins, agreed| {
            agreed.inspect(|_| check(quotient, &joined(&trunk, joins), joins.len()));
        });
        assert!(joins.len() > 2);
        let core = joined(&trunk, &joins).core();
        check(&mut Quotient::new(&suffixes, &core), &core, 0);
        while joins.pop().is_some() {
            quotient.undo();
            check(quotient, &joined(&trunk, &joins), joins.len());
        }
    }
}

#[test]
fn an_agreement_is_worth_little_where_the_ending_decides_the_class() {
    let rng = &mut stream(0, &[]);
    let words = Recipe::abbadingo(64, 3_000).draw(rng).unwrap().train.words().clone();
    let label = |word: &[Symbol]| u16::from(word.ends_with(&[0, 0]) || rng.random_bool(0.5));
    let examples =
        Examples::new(&Sample::new(words.clone(), words.iter().map(label).collect(), 2, 2), None);
    let worth = Worth::new(&examples, &Suffixes::new(&examples), 80.0);
    for (index, &start) in examples.starts.iter().enumerate() {
        let word: Vec<Symbol> = examples.word(index).collect();
        let last_three = examples.steps[start as usize + word.len().saturating_sub(3)];
        let nats = f64::from(worth.of(Row::of(last_three))) / PARTS_OF_A_NAT;
        let expected = if word.ends_with(&[0, 0]) { 0.0..0.15 } else { 0.45..0.95 };
        assert!(word.len() < 3 || expected.contains(&nats), "{word:?}: {nats}");
    }
}

#[test]
fn a_fingerprint_depends_on_the_set_of_joins_and_not_on_their_order() {
    let (.., trunk) = case(1);
    let fingerprint = |pairs: &[Pair]| {
        let (mut shape, mut closure) = (Shape::new(&trunk), Closure::default());
        let mut standing: Vec<State> = (0..trunk.states as State).collect();
        pairs.iter().fold(0u64, |sum, pair| {
            shape.close(pair.map(|state| standing[state as usize]), &mut closure);
            shape.join(&closure, &mut Vec::new());
            standing.iter_mut().for_each(|state| *state = closure.heirs[*state as usize]);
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
fn a_trial_tells_the_agreements_after_the_best_symbol() {
    let (examples, suffixes, trunk) = case(0);
    let mut ends = BTreeMap::<State, BTreeSet<Vec<Symbol>>>::new();
    for word in (0..examples.len()).map(|index| examples.word(index).collect::<Vec<_>>()) {
        for (prefix, suffix) in (0..=word.len()).map(|at| word.split_at(at)) {
            if let (state, []) = stop(&trunk, START, prefix) {
                ends.entry(state).or_default().insert(suffix.to_vec());
            }
        }
    }
    let (mut quotient, mut even_leaves) = (Quotient::new(&suffixes, &trunk), 0);
    // Only if one state follows the other do the symbols' closures overlap.
    for pair in listed(&mut quotient, 1).into_keys().filter(|&pair| !follows(&trunk, pair)) {
        let common = || ends[&pair[0]].intersection(&ends[&pair[1]]);
        let after = |first| common().filter(|suffix| suffix.first() == first).count() as u32;
        quotient.close(pair);
        let agreed = quotient.trial(&Worth::uniform(&suffixes)).unwrap();
        assert_eq!(
            Some(agreed.best_branch),
            [None, Some(&0), Some(&1)].map(after).into_iter().max()
        );
        let is_leaf = trunk.table[2 * pair[1] as usize..][..2] == [OPEN; 2];
        even_leaves += usize::from(is_leaf && agreed.best_branch < agreed.all);
    }
    assert!(even_leaves > 10, "{even_leaves}");
}

#[test]
fn a_long_ending_that_all_words_share_changes_no_worth() {
    let rng = &mut stream(0, &[]);
    let mut words = Words::new();
    for word in Recipe::abbadingo(64, 1_000).draw(rng).unwrap().train.words().iter() {
        words.push(&[word, &[0; 200]].concat());
    }
    let labels = (0..words.len()).map(|_| rng.random_bool(0.5).into()).collect();
    let examples = Examples::new(&Sample::new(words, labels, 2, 2), None);
    let worth = Worth::new(&examples, &Suffixes::new(&examples), 80.0);
    for &step in examples.steps.iter().rev().take(200) {
        let nats = f64::from(worth.of(Row::of(step))) / PARTS_OF_A_NAT;
        assert!((0.5..1.0).contains(&nats), "{nats}");
    }
}

#[test]
fn a_trial_is_charged_for_a_lone_long_word() {
    let mut words = Words::new();
    [&[0; 100_000][..], &[1]].into_iter().for_each(|word| words.push(word));
    let suffixes = Suffixes::new(&Examples::new(&Sample::new(words, vec![0, 1], 2, 2), None));
    let mut quotient =
        Quotient::new(&suffixes, &Draft { states: 2, table: vec![1, OPEN, OPEN, OPEN] });
    quotient.close([0, 1]);
    quotient.take_work();
    quotient.trial(&Worth::uniform(&suffixes)).unwrap();
    assert!(quotient.take_work() > 40_000);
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

#[test]
fn beams_of_different_widths_grow_the_same_nucleus_in_different_ways() {
    let problem = Recipe::abbadingo(256, 11_255).draw(&mut stream(77, &[0])).unwrap();
    let examples = Examples::new(&problem.train, None);
    let peak = |width| {
        let (prior, control) = (Prior { nodes: 320.0 }, &Control::default());
        let mut workshop = Workshop::new(&examples, clean(&examples));
        workshop.search_in_any_order(prior, width, u64::MAX, control).peak
    };
    let peaks = [17, 18, 19].map(peak);
    assert!(peaks.iter().all(|&peak| peak > 3_000.0), "{peaks:?}");
    assert!(peaks[0] != peaks[1] && peaks[1] != peaks[2], "{peaks:?}");
}
