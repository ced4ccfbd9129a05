//! Merge, relax and auto on known targets, and on labels that hold nothing.

use std::time::Duration;

use adareg::automata::random::{Family, Problem, Recipe, Strings, Target, stream, uniform_word};
use adareg::automata::{Dfa, Sample, Words};
use adareg::{Basis, Control, Corpus, Learner, Model, Options, Predictor, Stopped};
use rand::RngExt;

fn draw(recipe: Recipe, seed: u64) -> Problem {
    recipe.draw(&mut stream(seed, &[])).unwrap()
}

fn learn(sample: &Sample, learner: Learner) -> Model {
    learn_with(sample, &Options { learner, ..Options::default() })
}

fn learn_with(sample: &Sample, options: &Options) -> Model {
    adareg::learn(&Corpus::numbered(sample.clone()).unwrap(), options).unwrap()
}

fn dfa(model: &Model) -> &Dfa {
    match model.predictor() {
        Predictor::Dfa(dfa) => dfa,
        Predictor::Vote(vote) => panic!("a vote of {}", vote.voters.len()),
    }
}

fn relabelled(sample: &Sample, classes: usize, label: impl FnMut(&[u16]) -> u16) -> Sample {
    Sample::new(
        sample.words().clone(),
        sample.words().iter().map(label).collect(),
        sample.symbols(),
        classes,
    )
}

fn long_strings() -> Recipe {
    Recipe { strings: Strings::Lengths(25..=40), ..Recipe::abbadingo(8, 1_500) }
}

fn protocol() -> Recipe {
    Recipe {
        target: Target::Sparse,
        symbols: 12,
        strings: Strings::Walks,
        test: 500,
        ..Recipe::abbadingo(15, 500)
    }
}

#[test]
fn dense_targets_are_recovered_up_to_equivalence() {
    for (seed, symbols, strings) in [(0, 2, 0..=14), (1, 2, 0..=14), (2, 4, 0..=12)] {
        let recipe = Recipe {
            symbols,
            strings: Strings::Lengths(strings),
            distinct: false,
            ..Recipe::abbadingo(24, 20_000)
        };
        let problem = draw(recipe, seed);
        for learner in [Learner::Merge, Learner::Auto] {
            let model = learn(&problem.train, learner);
            assert_eq!(*dfa(&model), problem.target.minimise());
            assert_eq!((model.report().stopped, model.report().rounds), (Stopped::Explained, 1));
        }
    }
}

#[test]
fn a_sparse_target_is_solved() {
    let problem = draw(Recipe::abbadingo(32, 700), 0);
    assert!(dfa(&learn(&problem.train, Learner::Merge)).errors(&problem.test) <= 36);
}

#[test]
fn many_classes_are_learned_in_one_automaton() {
    let problem = draw(Recipe::abbadingo(32, 2_000), 3);
    let class = |word: &[u16]| (problem.target.topology().run(word) % 5) as u16;
    let model = learn(&relabelled(&problem.train, 5, class), Learner::Merge);
    assert!(dfa(&model).errors(&relabelled(&problem.test, 5, class)) <= 9);
}

#[test]
fn noise_is_seen_through_and_estimated() {
    let problem = draw(Recipe { noise: 0.1, test: 500, ..Recipe::abbadingo(16, 2_500) }, 0);
    for learner in [Learner::Merge, Learner::Auto] {
        let model = learn(&problem.train, learner);
        assert!(dfa(&model).errors(&problem.test) <= 5);
        assert!((model.report().noise.unwrap() - 0.1).abs() < 0.02);
    }
}

#[test]
fn a_protocol_is_learned_from_its_runs() {
    let problem = draw(protocol(), 0);
    for learner in [Learner::Merge, Learner::Auto] {
        assert!(dfa(&learn(&problem.train, learner)).errors(&problem.test) <= 10);
    }
}

#[test]
fn long_strings_are_learned_by_relax() {
    let problem = draw(long_strings(), 1);
    for learner in [Learner::Relax, Learner::Auto] {
        let model = learn(&problem.train, learner);
        assert!(dfa(&model).errors(&problem.test) <= 2);
        assert!(dfa(&model).states() <= problem.target.states());
    }
}

#[test]
fn coin_flips_yield_no_automaton_however_often_they_repeat() {
    let words = draw(Recipe::abbadingo(32, 150), 0).train;
    for (seed, chance) in [(0, 0.5), (1, 0.5), (2, 0.1), (3, 0.9)] {
        let mut rng = stream(seed, &[]);
        let flips = relabelled(&words, 2, |_| rng.random_bool(chance).into());
        let repeated = flips.select((0..600).map(|row| row % 150));
        for learner in [Learner::Merge, Learner::Relax, Learner::Auto] {
            let model = learn(if seed % 2 == 0 { &flips } else { &repeated }, learner);
            assert_eq!((model.states(), model.report().stopped), (1, Stopped::NothingFound));
        }
    }
}

#[test]
fn a_string_of_a_million_symbols_overflows_no_stack() {
    let problem = draw(Recipe::abbadingo(8, 600), 0);
    let long = uniform_word(1_000_000, 2, &mut stream(0, &[]));
    let words: Words = problem.train.words().iter().chain([&long[..], &long[1..]]).collect();
    let labels = words.iter().map(|word| problem.target.classify(word)).collect();
    let model = learn(&Sample::new(words, labels, 2, 2), Learner::Merge);
    assert_eq!(dfa(&model).distinguish(&problem.target), None);
}

#[test]
fn degenerate_samples_give_a_model() {
    let samples = [
        Sample::new([[], []].into_iter().collect(), vec![0, 1], 0, 2),
        Sample::new([[0], [0]].into_iter().collect(), vec![0, 1], 1, 2),
        Sample::new([&[][..], &[0]].into_iter().collect(), vec![0, 2], 1, 3),
    ];
    for sample in samples {
        for learner in [Learner::Merge, Learner::Relax, Learner::Auto] {
            assert!(learn(&sample, learner).report().train_error <= 0.5);
        }
    }
}

#[test]
fn the_model_is_the_same_on_any_number_of_threads() {
    for recipe in [Recipe::abbadingo(32, 560), protocol(), long_strings()] {
        let sample = draw(recipe, 1).train;
        let on = |threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| learn(&sample, Learner::Auto).to_bytes())
        };
        assert!(on(1) == on(3));
    }
}

#[test]
fn a_halted_search_leaves_a_model_and_says_why() {
    let corpus = Corpus::numbered(draw(Recipe::abbadingo(64, 1_000), 0).train).unwrap();
    let interrupted = Control::default();
    interrupted.interrupt();
    for learner in [Learner::Merge, Learner::Relax, Learner::Auto] {
        let options = Options { learner, ..Options::default() };
        let model = adareg::learn_with(&corpus, &options, &interrupted).unwrap();
        assert_eq!(model.report().stopped, Stopped::Interrupted);
        let model =
            adareg::learn(&corpus, &Options { time_limit: Some(Duration::ZERO), ..options })
                .unwrap();
        assert_eq!(model.report().stopped, Stopped::TimeLimit);
        assert!(model.report().more_time_may_help);
    }
}

#[test]
fn more_rounds_of_merge_find_what_one_automaton_misses() {
    // The majority of three automata, whose product is too large for the sample to show.
    let recipe = Recipe {
        symbols: 3,
        strings: Strings::Lengths(0..=9),
        test: 500,
        ..Recipe::abbadingo(8, 500)
    };
    let (problem, mut rng) = (draw(recipe, 0), stream(0, &[]));
    let voters =
        [(); 3].map(|()| Dfa::new(Family::Permutation.draw(4, 3, &mut rng), vec![0, 1, 0, 1]));
    let label = |word: &[u16]| voters.iter().map(|voter| voter.classify(word)).sum::<u16>() / 2;
    let (train, test) = (relabelled(&problem.train, 2, label), relabelled(&problem.test, 2, label));
    let errors = |rounds| {
        let model = learn_with(
            &train,
            &Options { learner: Learner::Merge, rounds: Some(rounds), ..Options::default() },
        );
        model.predictor().errors(&test)
    };
    let (one, four) = (errors(1), errors(4));
    assert!(four < one / 2, "{four} against {one}");
}

#[test]
fn the_bound_is_occams_until_a_test_gives_a_better_one() {
    let problem = draw(Recipe { distinct: false, ..Recipe::abbadingo(16, 2_000) }, 0);
    let mut model = learn(&problem.train, Learner::Auto);
    let occam = model.report().error_bound.unwrap();
    assert!(occam.basis == Basis::Occam && occam.error < 0.06);

    model.record_test(0, 10);
    let halved = model.report().error_bound.unwrap();
    assert!(halved.basis == Basis::Occam && halved.error > occam.error);
    model.record_test(0, 1_000);
    // With no errors, the bound is the ε at which (1 − ε)¹⁰⁰⁰ = δ/2.
    assert!(
        (model.report().error_bound.unwrap().error - (1.0 - 0.025f64.powf(0.001))).abs() < 1e-6
    );
}

#[test]
fn a_large_sample_is_learned_from_a_part_and_its_rare_strings_count() {
    let problem = draw(Recipe { test: 0, ..long_strings() }, 1);
    let mut rng = stream(0, &[]);
    let mut words: Words =
        (0..120_000).map(|_| uniform_word(rng.random_range(4..40), 2, &mut rng)).collect();
    // A third symbol, in a few strings only, flips the label.
    (0..40).for_each(|_| words.push(&[uniform_word(39, 2, &mut rng), vec![2]].concat()));
    let label = |word: &[u16]| match word {
        [front @ .., 2] => 1 - problem.target.classify(front),
        _ => problem.target.classify(word),
    };
    let sample = relabelled(&Sample::new(words, vec![0; 120_040], 3, 2), 2, label);
    let model = learn(&sample, Learner::Auto);
    assert_eq!((dfa(&model).errors(&sample), model.report().train_error), (0, 0.0));
}

fn unary(strings: usize, accepts: impl Fn(usize) -> bool) -> Sample {
    let words: Words = (0..strings).map(|length| vec![0; length]).collect();
    Sample::new(words, (0..strings).map(|length| accepts(length).into()).collect(), 1, 2)
}

#[test]
fn a_cheap_search_outgrows_its_guess_and_takes_no_structure_for_noise() {
    let cases = [(unary(200, |n| n % 17 == 0), 17), (unary(200, |n| n % 3 == 0 || n % 5 == 0), 15)];
    for (sample, states) in cases {
        for learner in [Learner::Merge, Learner::Auto] {
            let model = learn(&sample, learner);
            assert_eq!((model.states(), model.report().noise), (states, Some(0.0)));
        }
    }
}

#[test]
fn few_distinct_strings_get_no_estimate_and_no_advice_to_wait() {
    let ties = Sample::new([[0], [0], [1], [1]].into_iter().collect(), vec![0, 1, 0, 1], 2, 2);
    for few in [ties, unary(6, |n| n % 4 < 2), draw(Recipe::abbadingo(8, 20), 0).train] {
        let report =
            learn(&few.select((0..600).map(|row| row % few.len())), Learner::Auto).report().clone();
        assert_eq!((report.estimated_error, report.more_time_may_help), (None, false));
    }
}

#[test]
fn an_interruption_is_reported_even_after_a_good_model() {
    // Noise keeps the search going after climb has found the pattern.
    let (words, mut rng) =
        (draw(Recipe { symbols: 20, ..long_strings() }, 0).train, stream(0, &[]));
    let sample =
        relabelled(&words, 2, |word| (word[..10].contains(&3) ^ rng.random_bool(0.02)).into());
    let (corpus, control) = (Corpus::numbered(sample).unwrap(), Control::default());
    let options = Options { time_limit: Some(Duration::from_secs(60)), ..Options::default() };
    let model = std::thread::scope(|scope| {
        let run = scope.spawn(|| adareg::learn_with(&corpus, &options, &control).unwrap());
        for learner in ["climb", "merge"] {
            while control.progress().learner != learner && !run.is_finished() {
                std::thread::yield_now();
            }
        }
        control.interrupt();
        run.join().unwrap()
    });
    assert!(model.report().train_error < 0.05);
    assert_eq!(model.report().stopped, Stopped::Interrupted);
}

#[test]
fn an_exception_that_fills_many_rows_is_no_noise() {
    let problem =
        draw(Recipe { strings: Strings::Lengths(0..=14), ..Recipe::abbadingo(4, 3_000) }, 0);
    let exception = [0, 1, 1, 0, 1, 0, 0, 0, 1, 1, 1, 0, 1, 0, 1, 1];
    let words = problem.train.words().iter().chain(std::iter::repeat_n(&exception[..], 6_000));
    let label = |word: &[u16]| problem.target.classify(word) ^ u16::from(word == exception);
    let sample = relabelled(&Sample::new(words.collect(), vec![0; 9_000], 2, 2), 2, label);
    for learner in [Learner::Merge, Learner::Auto] {
        let model = learn(&sample, learner);
        assert_eq!((model.report().train_error, dfa(&model).errors(&problem.test)), (0.0, 0));
    }
}

#[test]
fn repeated_noise_is_not_memorised_and_not_boosted_on() {
    let problem = draw(Recipe { noise: 0.05, test: 200, ..Recipe::abbadingo(16, 1_000) }, 0);
    let sample = problem.train.select((0..20_000).map(|row| row % 1_000));
    let options = Options { learner: Learner::Merge, rounds: Some(3), ..Options::default() };
    let model = learn_with(&sample, &options);
    assert_eq!(model.report().stopped, Stopped::Explained);
    assert!(dfa(&model).states() <= problem.target.states());
}

#[test]
fn a_wrong_hint_at_the_size_only_costs_time() {
    let problem = draw(Recipe::abbadingo(128, 9_000), 0);
    let options = Options { learner: Learner::Merge, states: Some(4), ..Options::default() };
    assert!(dfa(&learn_with(&problem.train, &options)).errors(&problem.test) <= 18);
}

#[test]
fn an_interruption_keeps_what_a_part_of_the_sample_gave() {
    let recipe = Recipe { noise: 0.1, train: 50_000, ..long_strings() };
    let problem = draw(recipe, 0);
    let (corpus, control) = (Corpus::numbered(problem.train).unwrap(), Control::default());
    let options = Options { learner: Learner::Relax, ..Options::default() };
    let model = std::thread::scope(|scope| {
        let run = scope.spawn(|| adareg::learn_with(&corpus, &options, &control).unwrap());
        while control.progress().done < 1_000_000 && !run.is_finished() {
            std::thread::yield_now();
        }
        control.interrupt();
        run.join().unwrap()
    });
    assert!(model.report().train_error < 0.15);
}

#[test]
fn one_huge_string_hides_no_others_from_climb() {
    let short = draw(Recipe { strings: Strings::Lengths(5..=12), ..Recipe::abbadingo(4, 300) }, 0);
    let huge = vec![0; 600_000];
    let words: Words = short.train.words().iter().chain([&huge[..]]).collect();
    let label = |word: &[u16]| (word.iter().sum::<u16>() % 3 == 0).into();
    let sample = relabelled(&Sample::new(words, vec![0; 301], 2, 2), 2, label);
    for seed in 0..4 {
        let options = Options { learner: Learner::Climb, seed, ..Options::default() };
        assert_eq!(dfa(&learn_with(&sample, &options)).states(), 3);
    }
}
