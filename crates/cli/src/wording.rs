//! Numbers and models in plain words.

use std::path::Path;

use adareg::{Basis, ErrorBound, Model, Predictor, Report, Stopped};
use formats::{Source, printable, quoted};

/// The items that a list in a sentence shows.
const LISTED: usize = 6;

/// What was found, its errors, and how far to trust it: a few lines.
pub(crate) fn verdict(model: &Model) -> String {
    let report = model.report();
    let mut lines = vec![finding(model)];
    lines.push(format!(
        "Training error: {} of {}; always giving the commonest label errs on {}.",
        percent(report.train_error),
        count(report.strings, "string"),
        percent(report.baseline_error),
    ));
    lines.extend(report.noise.map(|noise| format!("Estimated label noise: {}.", percent(noise))));
    lines.extend(report.estimated_error.map(|error| {
        let error = percent(error);
        format!("Estimated error: {error}, on strings that steered the search, so not a bound.")
    }));
    lines.extend(report.test_error.map(|error| format!("Test error: {}.", percent(error))));
    lines.push(trust(report));
    lines.extend(ending(report).map(str::to_owned));
    lines.join("\n") + "\n"
}

/// A number with its noun: "1 class", "2 classes".
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = if noun.ends_with('s') { "es" } else { "s" };
    format!("{number} {noun}{}", if number == 1 { "" } else { ending })
}

/// A share to a hundredth of a percent, which is 0% or 100% only if it is exactly that.
pub(crate) fn percent(share: f64) -> String {
    match share {
        0.0 | 1.0 => format!("{}%", 100.0 * share),
        ..0.0001 => "under 0.01%".to_owned(),
        0.9999.. => "over 99.99%".to_owned(),
        _ => format!("{:.2}%", 100.0 * share),
    }
}

/// The first few items, between commas.
pub(crate) fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > LISTED).then(|| "…".to_owned());
    items.take(LISTED).chain(more).collect::<Vec<_>>().join(", ")
}

/// A whole string, in quotes and safe to print.
pub(crate) fn string(text: &str) -> String {
    format!("\"{}\"", printable(&text.replace('\\', "\\\\").replace('"', "\\\"")))
}

/// A path, safe to print.
pub(crate) fn shown(path: &Path) -> String {
    printable(Source::path(path).name()).into_owned()
}

fn finding(model: &Model) -> String {
    let (learner, states) = (model.report().learner.name(), model.states());
    match model.predictor() {
        Predictor::Dfa(dfa) if states == 1 => {
            let label = quoted(model.classes().name(dfa.classes()[0]));
            let most = if model.classes().names().len() == 2 { "commoner" } else { "commonest" };
            format!("No automaton found: nothing better than the {most} label, {label}.")
        }
        Predictor::Dfa(_) => format!("Found one DFA of {states} states, by {learner}."),
        Predictor::Vote(vote) => {
            let equal = vote.voters.iter().all(|voter| voter.states() == states);
            let size = format!("{}{}", if equal { "" } else { "up to " }, count(states, "state"));
            format!("Found a vote of {} of {size}, by {learner}.", count(model.voters(), "DFA"))
        }
    }
}

fn trust(report: &Report) -> String {
    let Some(ErrorBound { error, basis }) = report.error_bound else {
        return "Error bound: none. Learning with a --test FILE of other strings gives one."
            .to_owned();
    };
    let basis = match basis {
        Basis::Occam => "the DFA's size",
        Basis::Test => "the test strings",
    };
    // A bound is rounded up, so that it stays one.
    let shown = percent((error * 1e4).ceil() / 1e4);
    let weak = if error >= report.baseline_error {
        " There are too few strings for a useful bound."
    } else {
        ""
    };
    format!(
        "Error bound: at most {shown} at 95% confidence, from {basis}, if rows are drawn \
         independently.{weak}"
    )
}

fn ending(report: &Report) -> Option<&'static str> {
    match (report.stopped, report.more_time_may_help) {
        (Stopped::Interrupted, _) => Some("Interrupted: this is the best model found until then."),
        (Stopped::DrawsSpent, _) => {
            Some("Stopped: no draw of a round reached the margin. See --max-draws and --margin.")
        }
        (Stopped::TimeLimit, true) => {
            Some("Stopped at the time limit. More time is likely to help.")
        }
        (Stopped::TimeLimit, false) => Some("Stopped at the time limit."),
        (_, true) => Some("More time is likely to help: give a longer --time-limit."),
        (_, false) => None,
    }
}
