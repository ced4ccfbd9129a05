//! A partial automaton with the sample run into it, changed by undoable decisions.
//!
//! Red states exist; a transition out of one is decided or open. Every word runs from the start
//! until it ends, meets another word (see [`Marks`]) or reaches an open transition, where it is
//! parked. An open transition with parked words is *blue*. Deciding it sends those words on.

use automata::{Class, START, State};

use super::draft::{Draft, OPEN};
use super::examples::{END, Examples};
use super::flock::{FLOCK, Flock, Tally, Visit};
use super::groups::{self, Groups};
use super::marks::{ENOUGH_MEETINGS, Mark, Marks, Meetings, Parked, Row};
use super::noise::Noise;
use super::runs::Runs;

/// A trial of noisy labels this many nats below zero is given up.
const HOPELESS: f64 = -18.0;

/// The factor on labels when runs count too, as those tell much of the same.
const LABELS_BESIDE_RUNS: f64 = 0.5;

/// What speaks for or against a merge.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Evidence {
    /// Labels that meet.
    pub(super) noise: Noise,
    /// Also the [`Runs`] of this class, by rank. Transitions that they do not take stay open.
    pub(super) runs: Option<Class>,
}

/// A partial automaton.
#[derive(Clone, Debug)]
pub(super) struct Partial<'a> {
    examples: &'a Examples,
    evidence: Evidence,

    label_weight: f64,
    states: usize,
    /// The target of each *cell*, `state * symbols + symbol`, or [`OPEN`].
    table: Vec<State>,
    /// For each cell, the words that were parked there.
    parked: Vec<Vec<Parked>>,
    /// For each open cell, how many of its words ask for a decision; 0 for a decided one.
    demand: Vec<i32>,
    marks: Marks,
    groups: Option<Groups>,
    runs: Option<Runs>,
    /// The marks left and the words parked, oldest first.
    left_marks: Vec<Mark>,
    parkings: Vec<Parking>,
    flock: Box<Flock>,
    frames: Vec<Frame>,
    work: u64,
}

#[derive(Clone, Copy, Debug)]
struct Parking {
    cell: u32,
    demands: bool,
}

/// How things stood before a decision.
#[derive(Clone, Copy, Debug)]
struct Frame {
    /// The cell decided, with its demand; `None` for the beginning.
    cell: Option<(usize, i32)>,
    states: usize,
    marks: usize,
    parkings: usize,
    groups: groups::Moment,
    runs: usize,
}

impl<'a> Partial<'a> {
    /// An automaton without states, which can grow to `most_states`.
    pub(super) fn new(examples: &'a Examples, evidence: &Evidence, most_states: usize) -> Self {
        let needs_groups = !evidence.noise.is_clean() || examples.classes.len() > 2;
        Self {
            examples,
            evidence: evidence.clone(),

            label_weight: if evidence.runs.is_some() { LABELS_BESIDE_RUNS } else { 1.0 },
            states: 0,
            table: Vec::new(),
            parked: Vec::new(),
            demand: Vec::new(),
            marks: Marks::new(examples.suffixes),
            groups: needs_groups.then(|| Groups::new(examples, &evidence.noise)),
            runs: evidence.runs.map(|class| Runs::new(examples, class, most_states)),
            left_marks: Vec::new(),
            parkings: Vec::new(),
            flock: Box::new(Flock::new()),
            frames: Vec::new(),
            work: 0,
        }
    }

    /// Forgets everything and runs the words into `draft`. Returns the evidence so far, or `None`
    /// if clean labels clash.
    pub(super) fn begin(&mut self, draft: &Draft) -> Option<f64> {
        while !self.frames.is_empty() {
            self.undo();
        }
        self.open_frame(None);
        self.table.fill(OPEN);
        self.grow(draft.states);
        self.table[..draft.table.len()].copy_from_slice(&draft.table);
        let labels = self.send(None, START, f64::MIN, true)?;
        Some(
            self.label_weight * labels
                + self.runs.as_mut().map_or(0.0, |runs| runs.begin(&self.table)),
        )
    }

    /// The transitions decided so far.
    pub(super) fn draft(&self) -> Draft {
        Draft {
            states: self.states,
            table: self.table[..self.states * self.examples.symbols].to_vec(),
        }
    }

    /// The work done since the last call, in visits of a word to a state.
    pub(super) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// The blue cell that most words wait at, and their number.
    pub(super) fn heaviest_blue(&mut self) -> Option<(usize, usize)> {
        let demand = &self.demand[..self.states * self.examples.symbols];
        self.work += demand.len() as u64 / 8;
        let most = demand.iter().fold(0, |most, &demand| most.max(demand));
        let cell = demand.iter().position(|&demand| demand == most).filter(|_| most > 0)?;
        Some((cell, self.parked[cell].len()))
    }

    /// Lists the red states that `cell` may lead to and that show at least `least` agreements, each
    /// with a part of its meetings.
    pub(super) fn screen(
        &mut self,
        cell: usize,
        least: u32,
        survivors: &mut Vec<(State, Meetings)>,
    ) {
        survivors.clear();
        let clean = self.evidence.noise.is_clean();
        self.work += self.marks.screen(&self.parked[cell], self.states, clean, least, survivors);
    }

    /// The noise model of the labels.
    pub(super) fn noise(&self) -> &Noise {
        &self.evidence.noise
    }

    /// Whether a screening looks at every kind of evidence, if not at every meeting.
    pub(super) fn screens_all_evidence(&self) -> bool {
        self.runs.is_none()
    }

    /// Whether the screening of `cell` saw all the evidence for `target`, since no word can go on
    /// from there.
    pub(super) fn screens_exactly(&self, cell: usize, target: State) -> bool {
        let row =
            target as usize * self.examples.symbols..(target as usize + 1) * self.examples.symbols;
        let counts_all = self.is_plain() && self.parked[cell].len() <= ENOUGH_MEETINGS as usize;
        counts_all && !row.contains(&cell) && self.table[row].iter().all(|&next| next == OPEN)
    }

    /// The evidence for leading `cell` to the red state `target`, or `None` if that is ruled out.
    pub(super) fn try_merge(&mut self, cell: usize, target: State) -> Option<f64> {
        let evidence = self.change(cell, target, true);
        self.undo();
        evidence
    }

    /// Leads `cell` to a red state that [`Self::try_merge`] allows, or promotes it to a new one,
    /// which has the next number.
    pub(super) fn decide(&mut self, cell: usize, target: State) {
        if target as usize == self.states && self.is_plain() {
            self.promote_plainly(cell);
        } else {
            self.change(cell, target, false).expect("the decision was tried before");
        }
    }

    /// Promotes the heaviest blue cells until there are `states` states, and returns the draft.
    pub(super) fn promote_up_to(&mut self, states: usize) -> Draft {
        while self.states < states
            && let Some((cell, _)) = self.heaviest_blue()
        {
            self.decide(cell, self.states as State);
        }
        self.draft()
    }

    /// Takes back the latest decision.
    pub(super) fn undo(&mut self) {
        let frame = self.frames.pop().expect("there is a decision to undo");
        let mut board = self.marks.board();
        self.left_marks[frame.marks..].iter().for_each(|&mark| board.erase(mark));
        self.left_marks.truncate(frame.marks);
        let (parked, demand) = (self.parked.as_mut_slice(), self.demand.as_mut_slice());
        for &Parking { cell, demands } in &self.parkings[frame.parkings..] {
            parked[cell as usize].pop();
            demand[cell as usize] -= i32::from(demands);
        }
        self.parkings.truncate(frame.parkings);
        self.groups.iter_mut().for_each(|groups| groups.undo(frame.groups));
        self.runs.iter_mut().for_each(|runs| runs.undo(frame.runs));
        if let Some((cell, demand)) = frame.cell {
            (self.table[cell], self.demand[cell]) = (OPEN, demand);
            if frame.states < self.states && self.is_plain() {
                self.undo_plain_promotion(cell);
            }
        }
        self.states = frame.states;
    }

    /// Whether marks alone hold all the evidence.
    fn is_plain(&self) -> bool {
        self.groups.is_none() && self.runs.is_none()
    }

    fn set_target(&mut self, cell: usize, target: State) {
        let demand = std::mem::take(&mut self.demand[cell]);
        self.open_frame(Some((cell, demand)));
        self.grow(self.states.max(target as usize + 1));
        self.table[cell] = target;
    }

    /// Most decisions in a hard search are promotions. There no word meets another or goes further
    /// than one step, so this shortcut, which needs no log, doubles the speed of the search.
    fn promote_plainly(&mut self, cell: usize) {
        let (state, symbols) = (self.states, self.examples.symbols);
        self.set_target(cell, state as State);
        let (older, row) = self.parked.split_at_mut(state * symbols);
        self.marks.board().toggle(state as State, &older[cell]);
        let steps = self.examples.steps.as_slice();
        for word in &older[cell] {
            let (symbol, step) = (steps[word.step as usize].symbol, word.step + 1);
            if symbol != END {
                row[usize::from(symbol)].push(Parked { step, row: Row::of(steps[step as usize]) });
            }
        }
        let demands = self.demand[state * symbols..].iter_mut().zip(&row[..symbols]);
        demands.for_each(|(demand, words)| *demand = words.len() as i32);
        self.work += (older[cell].len() + symbols) as u64 / 3;
    }

    fn undo_plain_promotion(&mut self, cell: usize) {
        let (state, symbols) = (self.states - 1, self.examples.symbols);
        self.marks.board().toggle(state as State, &self.parked[cell]);
        self.parked[state * symbols..][..symbols].iter_mut().for_each(Vec::clear);
        self.demand[state * symbols..][..symbols].fill(0);
    }

    /// Decides `cell`. A `trial` may give up, and parks no words.
    fn change(&mut self, cell: usize, target: State, trial: bool) -> Option<f64> {
        self.set_target(cell, target);
        let mut evidence = 0.0;
        if let Some(runs) = &mut self.runs {
            let (before, folded) = (runs.moment(), runs.decide(cell, &self.table, trial));
            self.work += 3 * (runs.moment() - before) as u64;
            evidence = folded?;
        }
        let labels =
            self.send(Some(cell), target, if trial { HOPELESS } else { f64::MIN }, !trial)?;
        Some(evidence + self.label_weight * labels)
    }

    /// Sends the words parked at `cell`, or else all words, into the state `target` and on.
    /// Returns the labels' evidence, or `None` once they clash or it falls below `floor`.
    fn send(&mut self, cell: Option<usize>, target: State, floor: f64, park: bool) -> Option<f64> {
        let words = cell.map_or(self.examples.len(), |cell| self.parked[cell].len());
        let mut evidence = 0.0;
        for first in (0..words).step_by(FLOCK) {
            let (flock, moving) = (&mut *self.flock, FLOCK.min(words - first));
            let parked = cell.map(|cell| self.parked[cell].as_slice());
            for (visit, word) in flock.moving.iter_mut().zip(first..words) {
                let step =
                    parked.map_or_else(|| self.examples.starts[word], |parked| parked[word].step);
                *visit = Visit { place: target, step };
            }
            let mut tally = Tally { moving, ..Tally::default() };
            while tally.moving > 0 {
                self.work += tally.moving as u64;
                let clashed = flock.advance(
                    &mut tally,
                    self.examples,
                    &self.table,
                    self.marks.board(),
                    self.groups.is_some(),
                );
                self.left_marks.extend_from_slice(&flock.marks[..tally.marks]);
                if clashed && self.evidence.noise.is_clean() {
                    return None;
                }
                if let Some(groups) = &mut self.groups {
                    self.work += ((8 + self.examples.classes.len()) * tally.shared / 2) as u64;
                    evidence += groups.record(
                        &flock.shared[..tally.shared],
                        self.examples,
                        &self.evidence.noise,
                    )?;
                    if evidence < floor {
                        return None;
                    }
                }
            }
            if self.groups.is_none() {
                evidence += self
                    .evidence
                    .noise
                    .evidence(Meetings { agreements: tally.meetings, clashes: 0 });
            }
            if park {
                self.park(tally.stopped);
            }
        }
        Some(evidence)
    }

    /// Parks the words of the flock that reached an open transition.
    fn park(&mut self, stopped: usize) {
        let (parked, demand) = (self.parked.as_mut_slice(), self.demand.as_mut_slice());
        let (steps, runs) = (self.examples.steps.as_slice(), self.evidence.runs);
        self.parkings.extend(self.flock.stopped[..stopped].iter().map(
            |&Visit { place: cell, step }| {
                let next = steps[step as usize];
                let demands = runs.is_none_or(|class| next.class == class);
                parked[cell as usize].push(Parked { step, row: Row::of(next) });
                demand[cell as usize] += i32::from(demands);
                Parking { cell, demands }
            },
        ));
    }

    fn open_frame(&mut self, cell: Option<(usize, i32)>) {
        self.frames.push(Frame {
            cell,
            states: self.states,
            marks: self.left_marks.len(),
            parkings: self.parkings.len(),
            groups: self.groups.as_ref().map(Groups::moment).unwrap_or_default(),
            runs: self.runs.as_ref().map_or(0, Runs::moment),
        });
    }

    fn grow(&mut self, states: usize) {
        self.states = states;
        let cells = states * self.examples.symbols;
        if cells >= self.table.len() {
            self.table.resize(cells, OPEN);
            self.parked.resize(cells, Vec::new());
            self.demand.resize(cells, 0);
            self.marks.reserve(states);
        }
    }
}

#[cfg(test)]
impl<'a> Partial<'a> {
    /// Everything that a decision changes.
    pub(super) fn snapshot(&self) -> impl PartialEq + use<'a> {
        let waiting = self.parked.iter().cloned().zip(self.demand.clone()).enumerate();
        let waiting: Vec<_> =
            waiting.filter(|(_, (words, demand))| !words.is_empty() || *demand != 0).collect();
        (
            self.draft(),
            waiting,
            self.marks.set_bits(),
            self.groups.clone(),
            self.runs.as_ref().map(Runs::snapshot),
        )
    }
}
