//! The best results so far, of the two kinds that are judged differently.
//!
//! Holding strings out would cripple merge on a sparse sample, so its automata, and those of relax,
//! are judged by how much they compress the labels. All other models are judged on held-out strings.

use std::borrow::Cow;
use std::time::Duration;

use automata::Sample;
use search::Control;
use search::merge::{Found, ProtocolSearch, Search};
use search::relax::Restarts;

use super::{part, protocol};
use crate::learn::Fit;
use crate::{Learner, Options, Predictor, Stopped};

/// The first look takes this share of merge's full effort, or a few passes over a large sample.
const GLANCE: f64 = 0.007;
const GLANCE_PASSES: u64 = 6;
/// With long strings it is shorter, down to this share.
const LEAST_REACH: f64 = 0.25;
/// A model with at most this share of the commonest label's errors has caught what the data is
/// about. One DFA is then unlikely to do better, and the search for it gets the smaller share.
pub(super) const CAUGHT: f64 = 0.35;
const EFFORT_ONCE_CAUGHT: f64 = 0.015;
/// A held-out error this low leaves nothing to look for.
const NEARLY_PERFECT: f64 = 0.005;
/// An exact DFA needs no second opinion with this compression, or with this share of short strings
/// unless they look like runs.
const BEYOND_DOUBT: f64 = 0.9;

/// About this share of the strings stands behind a held-out error.
const HELD_OUT_SHARE: f64 = 0.2;
/// Relax gets no effort if merge has evidence from this share of the strings.
const FULL_REACH: f64 = 0.8;
/// Auto tries relax over at most this many symbols, as its cost grows with them.
const RELAX_SYMBOLS: usize = 16;
/// The work in which relax finds an easy target; less is of no use. Over few symbols, where a vote
/// can come close to such a target, it always gets that much.
const RELAX_RUN: u64 = 3_000_000;
const FEW_SYMBOLS: usize = 4;
/// Such a target shows at once: relax saves this share of the labels' information in its first moment.
const QUICK_START: f32 = 0.15;
/// The share of the time that is left for boosting, where that may gain; more once it has caught on.
const BOOSTING_TIME: [f64; 2] = [0.3, 0.7];
/// Merge sees at most about this many symbols and rows × classes, which bounds its memory.
const MOST_SYMBOLS: usize = 24_000_000;
const MOST_COUNTS: usize = 50_000_000;

pub(super) struct Contest<'a> {
    sample: &'a Sample,
    /// As much of it as merge can hold.
    searched: Cow<'a, Sample>,
    options: &'a Options,
    control: &'a Control,
    search: Search,
    /// Who found the search's best automaton.
    finder: Learner,
    /// The model with the lowest held-out error.
    rival: Option<Fit>,
    /// The share of the distinct strings outside their commonest class.
    baseline: f64,
    /// The time that the search leaves unused if boosting may gain.
    reserve: Option<Duration>,
}

impl<'a> Contest<'a> {
    pub(super) fn new(
        sample: &'a Sample,
        weights: Option<&[f64]>,
        options: &'a Options,
        control: &'a Control,
    ) -> Self {
        let most_rows = MOST_COUNTS / sample.classes();
        let (searched, weights) =
            if sample.words().symbols().len() <= MOST_SYMBOLS && sample.len() <= most_rows {
                (Cow::Borrowed(sample), weights.map(Cow::Borrowed))
            } else {
                let rows = part::rows_within(sample, most_rows, MOST_SYMBOLS, options.seed);
                let weights = weights.map(|weights| rows.iter().map(|&row| weights[row]).collect());
                (Cow::Owned(sample.select(rows)), weights)
            };
        let search = Search::new(&searched, weights.as_deref(), options.states, options.seed);
        let (finder, baseline) = (Learner::Merge, search.baseline());
        Self {
            sample,
            searched,
            options,
            control,
            search,
            finder,
            rival: None,
            baseline,
            reserve: None,
        }
    }

    /// Gives merge the moment in which it solves an easy problem.
    pub(super) fn glance(&mut self) {
        let work = (GLANCE
            * self.search.reach().max(LEAST_REACH)
            * self.search.full_effort() as f64) as u64;
        self.search.run(work.max(self.search.passes(GLANCE_PASSES)), self.control, |_| false);
    }

    /// Whether merge has an answer that no other learner would improve on.
    pub(super) fn is_beyond_doubt(&self) -> bool {
        let is_plain = || {
            self.search.reach() >= BEYOND_DOUBT
                && ProtocolSearch::class_of_runs(self.sample).is_none()
        };
        let sure = |found: Found| found.compression >= BEYOND_DOUBT || found.is_exact && is_plain();
        self.search.is_settled() && self.search.found().is_some_and(sure)
    }

    /// Whether merge has evidence from nearly all the strings.
    pub(super) fn is_in_reach(&self) -> bool {
        self.search.reach() >= FULL_REACH
    }

    /// Lets a model with a held-out error compete. Of equals the later wins.
    pub(super) fn enter(&mut self, fit: Fit) {
        if fit.stopped != Stopped::NothingFound
            && (self.rival.is_none() || self.error_of(&fit) <= self.rival_error())
        {
            self.rival = Some(fit);
        }
    }

    /// Whether the best model so far is one whose boosting ran out of effort.
    pub(super) fn rival_is_unfinished(&self) -> bool {
        let leads =
            self.search.found().is_none_or(|found| self.rival_error() <= found.implied_error);
        leads
            && self.rival.as_ref().is_some_and(|rival| {
                rival.learner == Learner::Climb && rival.stopped == Stopped::EffortSpent
            })
    }

    /// Ends the search before the time limit if boosting may then improve on the best model.
    pub(super) fn leave_time_for_boosting(&mut self) {
        let share = BOOSTING_TIME[usize::from(self.is_caught() && self.rival_is_unfinished())];
        self.reserve = self.control.with_share_of_time(share).time_left();
    }

    /// Takes the strings of one class as runs of a system, if they look like it.
    pub(super) fn try_runs(&mut self) {
        let to_beat =
            self.search.found().map_or(1.0, |found| found.implied_error).min(self.rival_error());
        if to_beat > NEARLY_PERFECT && self.control.halt().is_none() && !self.is_beyond_doubt() {
            let (effort, control) =
                (self.search.full_effort(), &self.control.with_share_of_time(0.5));
            if let Some(fit) =
                protocol::fit(&self.searched, to_beat, self.baseline, effort, self.options, control)
            {
                self.enter(fit);
            }
        }
    }

    /// Runs merge with `share` of its effort, or for all the time that is left.
    pub(super) fn merge(&mut self, share: f64) {
        self.merge_until(share, self.control);
    }

    /// Runs relax with `share` of its effort, or for all the time that is left.
    pub(super) fn relax(&mut self, share: f64) {
        let mut restarts = Restarts::new(self.sample, self.options.seed);
        let full = restarts.full_effort(self.search.information());
        let least = if self.options.learner == Learner::Relax
            || self.sample.symbols() <= FEW_SYMBOLS && full >= RELAX_RUN / 2
        {
            RELAX_RUN
        } else {
            0
        };
        let effort = self.effort(full, share).max(least);
        while effort >= RELAX_RUN && full > 0 && !self.is_over() && restarts.work() < effort {
            self.advance_relax(&mut restarts, effort);
            if self.is_caught()
                && self.control.time_left().is_none()
                && restarts.best_saving() < QUICK_START
            {
                break;
            }
        }
        // A halt between two moments leaves runs that have yet to give their automata.
        if restarts.work() > 0 && self.control.halt().is_some() {
            self.advance_relax(&mut restarts, effort);
        }
    }

    /// Divides `share` of the effort, or the time that is left, by how short the strings are.
    pub(super) fn merge_and_relax(&mut self, share: f64) {
        let reach = self.search.reach();
        if self.is_in_reach() || self.sample.symbols() > RELAX_SYMBOLS {
            self.merge(share);
        } else {
            self.merge_until(share * reach, &self.control.with_share_of_time(reach));
            self.relax(share * (1.0 - reach));
        }
    }

    /// Lets an automaton from elsewhere compete, after repair.
    pub(super) fn offer(&mut self, fit: &Fit) {
        if fit.searched_dfa().is_some_and(|dfa| self.search.offer(dfa, self.control)) {
            self.finder = fit.learner;
        }
    }

    /// One DFA if it explains the sample, and else whatever promises the lowest error.
    pub(super) fn winner(self) -> Fit {
        let (rival_error, caught) = (self.rival_error(), self.is_caught());
        let unfinished = |otherwise: Stopped| otherwise.or_halt(self.control);
        let found = self.search.found().map(|found| (found.dfa.errors(self.sample), found));
        let wins = |(errors, found): &(usize, Found)| match &self.rival {
            None => true,
            Some(Fit {
                stopped: Stopped::Explained,
                predictor: Predictor::Dfa(rule),
                train_errors: Some(0),
                ..
            }) => *errors == 0 && found.dfa.states() < rule.states(),
            // One DFA is what users want, so it gets the benefit of the doubt on both sides.
            Some(rival) if found.explains && rival.learner != Learner::Merge => {
                let strings = self.sample.len() as f64;
                let held_out = HELD_OUT_SHARE * strings;
                let rival_at_worst =
                    rival_error + 2.0 * (rival_error / held_out).sqrt() + 3.0 / held_out;
                (*errors as f64 / strings + found.implied_error) / 2.0 <= rival_at_worst
            }
            Some(_) => found.implied_error < rival_error,
        };
        let finished = |rival: &Fit| {
            !matches!(
                rival.stopped,
                Stopped::TimeLimit | Stopped::Interrupted | Stopped::EffortSpent
            )
        };
        let searched_out =
            (self.search.is_exhausted() || caught) && self.rival.as_ref().is_none_or(finished);
        let fit = match (found.filter(wins), self.rival) {
            (Some((errors, found)), _) => {
                // Mistakes on rows that the search never saw are no noise.
                let missed = matches!(self.searched, Cow::Owned(_)) && found.is_exact && errors > 0;
                let stopped = if found.explains && !missed {
                    Stopped::Explained
                } else {
                    unfinished(Stopped::EffortSpent)
                };
                let fit = Fit::commonest_label(self.sample, self.finder, stopped);
                Fit {
                    predictor: Predictor::Dfa(found.dfa),
                    rounds: 1,
                    train_errors: Some(errors),
                    ..fit
                }
            }
            (None, Some(rival)) if caught && rival.stopped == Stopped::Explained => rival,
            (None, Some(rival)) if caught => Fit { stopped: unfinished(rival.stopped), ..rival },
            (None, Some(rival)) => Fit { stopped: unfinished(Stopped::EffortSpent), ..rival },
            (None, None) => {
                Fit::commonest_label(self.sample, self.finder, unfinished(Stopped::NothingFound))
            }
        };
        Fit { searched_out, ..fit }
    }

    fn advance_relax(&mut self, restarts: &mut Restarts, effort: u64) {
        for dfa in restarts.next(effort, self.control) {
            if self.search.offer(&dfa, self.control) {
                self.finder = Learner::Relax;
            }
        }
    }

    fn merge_until(&mut self, share: f64, control: &Control) {
        if !self.is_over() {
            let (effort, makes_way) =
                (self.effort(self.search.full_effort(), share), self.makes_way());
            self.search.run(effort, control, makes_way);
        }
    }

    /// Tells whether a search should end, so that boosting gets its time.
    fn makes_way(&self) -> impl Fn(&Search) -> bool + use<'a> {
        let (control, reserve, rival_error, unfinished) =
            (self.control, self.reserve, self.rival_error(), self.rival_is_unfinished());
        move |search| {
            reserve.is_some()
                && control.time_left() < reserve
                && search
                    .found()
                    .filter(|found| found.implied_error < rival_error)
                    .map_or(unfinished, |found| !found.is_exact && !search.suspects_noise())
        }
    }

    fn is_over(&self) -> bool {
        let explained =
            self.rival.as_ref().is_some_and(|rival| rival.stopped == Stopped::Explained);
        self.search.is_settled()
            || explained && self.rival_error() <= NEARLY_PERFECT
            || self.control.halt().is_some()
            || self.makes_way()(&self.search)
    }

    fn is_caught(&self) -> bool {
        self.rival_error() <= CAUGHT * self.baseline
    }

    /// With a time limit, the clock alone ends a search.
    fn effort(&self, full: u64, share: f64) -> u64 {
        let share = share
            * if self.is_caught() && !self.search.suspects_noise() {
                EFFORT_ONCE_CAUGHT
            } else {
                1.0
            };
        if self.control.time_left().is_some() { u64::MAX } else { (full as f64 * share) as u64 }
    }

    fn rival_error(&self) -> f64 {
        self.rival.as_ref().map_or(self.baseline, |rival| self.error_of(rival))
    }

    fn error_of(&self, fit: &Fit) -> f64 {
        fit.estimated_error.unwrap_or(self.baseline)
    }
}
