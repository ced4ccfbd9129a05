//! The commonest prefixes with the sample run into them, changed by undoable joins of any two.
//!
//! Every word runs until it ends, meets another or reaches an open transition. Unlike in a
//! [`Partial`](crate::merge::partial::Partial), each state lists the words that pass it, so that
//! they can move when the state is joined to another.

use automata::{START, State};
use fearless_simd::{Level, dispatch};

use super::overlaps::{Agreements, BLOCK, Bits, Overlaps, Sightings, contains};
use super::shape::{Closure, Shape};
use crate::merge::draft::{Draft, OPEN};
use crate::merge::examples::{Examples, Step};
use crate::merge::flock::Visit;
use crate::merge::marks::{Parked, Row};

/// A pair is judged by up to about this many of those that follow from it.
const SUCCESSORS: usize = 16;
/// A state is near a junction that is up to this many symbols later.
const NEAR: u8 = 3;

/// What a join is expected to bring.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Estimate {
    pub(super) all: Agreements,
    /// The most agreements that follow one symbol.
    pub(super) best_branch: u32,
}

/// How things stand after some joins.
#[derive(Clone, Debug)]
struct Frame {
    shape: Shape,
    overlaps: Overlaps,
    /// The length of the log before the last join.
    logged: usize,
}

impl Frame {
    fn agreements_below(&self, pair: [State; 2], own: u32, depth: u32) -> Option<u32> {
        let [ours, theirs] = pair.map(|state| self.shape.row(state));
        let mut sum = 0;
        for (&a, &b) in ours.iter().zip(theirs).filter(|&(&a, &b)| a != OPEN && b != OPEN && a != b)
        {
            let own = self.overlaps.between([a, b])?;
            sum += if depth > 1 { self.agreements_below([a, b], own, depth - 1)? } else { own };
        }
        Some(sum.max(own))
    }
}

/// The *trunk*, a draft of the commonest prefixes, with some states joined.
#[derive(Clone, Debug)]
pub(super) struct Quotient<'a> {
    steps: &'a [Step],
    /// The frame after each number of joins up to `joins`; later ones are spare.
    frames: Vec<Frame>,
    joins: usize,
    sightings: Sightings,
    /// For each cell, the words that took it or stopped at it.
    words: Vec<Vec<Parked>>,
    /// The cells that words were added to, oldest first.
    log: Vec<u32>,
    closure: Closure,
    near_junctions: Vec<Bits>,
    queue: Vec<Visit>,
    stopped: Vec<(State, Row)>,
    level: Level,
    /// The symbols after a pair for which its successors are judged too.
    look_down: u32,
    work: u64,
}

impl<'a> Quotient<'a> {
    /// The words run into `trunk`, in which their labels must not clash.
    pub(super) fn new(examples: &'a Examples, trunk: &Draft) -> Self {
        let shape = Shape::new(trunk);
        let mut quotient = Self {
            steps: &examples.steps,
            words: vec![Vec::new(); shape.table.len()],
            frames: vec![Frame { shape, overlaps: Overlaps::new(trunk.states), logged: 0 }],
            joins: 0,
            sightings: Sightings::new(examples.suffixes, trunk.states),
            log: Vec::new(),
            closure: Closure::default(),
            near_junctions: Vec::new(),
            queue: examples.starts.iter().map(|&step| Visit { place: START, step }).collect(),
            stopped: Vec::new(),
            level: Level::new(),
            look_down: SUCCESSORS.ilog(examples.symbols.max(2)).max(1),
            work: (examples.suffixes * trunk.states.div_ceil(BLOCK)) as u64,
        };
        quotient.run().expect("labels do not clash in the trunk");
        quotient
    }

    /// The work done since the last call, in visits of a word to a state.
    pub(super) fn take_work(&mut self) -> u64 {
        std::mem::take(&mut self.work)
    }

    /// Lists the pairs of states whose own words do not clash and agree at least `least[0]` times,
    /// or `least[1]` times if the pair is [near a junction](Self::is_near_junction).
    pub(super) fn list_pairs(&mut self, least: [u32; 2], pairs: &mut Vec<([State; 2], u32)>) {
        let Frame { shape, overlaps, .. } = &self.frames[self.joins];
        shape.find_near_junctions(NEAR, &mut self.near_junctions);
        let (stands, favoured) = (&shape.stands, &self.near_junctions);
        dispatch!(self.level, simd => overlaps.list(simd,stands, favoured, least, pairs));
        self.work +=
            overlaps.size() + (shape.table.len() / 4 + (1 + shape.columns) * pairs.len()) as u64;
    }

    /// Whether other words join those of a listed `pair` soon after it, which its count lacks.
    pub(super) fn is_near_junction(&self, pair: [State; 2]) -> bool {
        pair.iter().any(|&state| contains(&self.near_junctions, state))
    }

    /// How often the words of `pair` agreed before any join.
    pub(super) fn agreements_alone(&self, pair: [State; 2]) -> u32 {
        self.frames[0].overlaps.between(pair).unwrap_or(0)
    }

    /// The `own` agreements of `pair` or, if they are more, those of the pairs that follow from it.
    /// These include the words that get there by another way. `None` is for a clash.
    pub(super) fn agreements_below(&self, pair: [State; 2], own: u32) -> Option<u32> {
        self.frames[self.joins].agreements_below(pair, own, self.look_down)
    }

    /// Works out what follows from joining `pair`, for [`Self::estimate`], and returns what that
    /// adds to the fingerprint.
    pub(super) fn close(&mut self, pair: [State; 2]) -> u64 {
        self.frames[self.joins].shape.close(pair, &mut self.closure);
        self.work += (self.frames[0].shape.columns * self.closure.pairs.len()) as u64;
        self.closure.fingerprint
    }

    /// The agreements that the last closure would bring, or `None` if labels would clash. It
    /// changes nothing, and so misses the words that would meet only by the new transitions.
    pub(super) fn estimate(&mut self) -> Option<Estimate> {
        let (first, columns) = (*self.closure.pairs.first()?, self.frames[0].shape.columns);
        let mut estimate = Estimate::default();
        for column in 0..columns {
            let mut branch = [0; 2];
            self.queue.clear();
            self.cross(first, column, &mut branch)?;
            for index in self.closure.branches.get(column).cloned().unwrap_or_default() {
                (0..columns).try_for_each(|column| {
                    self.cross(self.closure.pairs[index], column, &mut branch)
                })?;
            }
            self.follow(&mut branch)?;
            estimate.all = [0, 1].map(|side| estimate.all[side] + branch[side]);
            estimate.best_branch = estimate.best_branch.max(branch[0] + branch[1]);
        }
        Some(estimate)
    }

    /// Takes the words that stopped in `column` of one state of `pair` to the other. They meet its
    /// words there, or are queued to go on.
    #[inline]
    fn cross(
        &mut self,
        pair: [State; 2],
        column: usize,
        agreements: &mut Agreements,
    ) -> Option<()> {
        let Shape { columns, table, .. } = &self.frames[self.joins].shape;
        let [kept, gone] = pair.map(|state| (state, state as usize * columns + column));
        let [(_, from), (state, to)] =
            if table[gone.1] == OPEN { [gone, kept] } else { [kept, gone] };
        let words = self.words[from].iter();
        match (table[from], table[to]) {
            (OPEN, OPEN) => {
                self.work += words.len() as u64 / 4;
                return self.sightings.meet(words.map(|word| (state, word.row)), agreements);
            }
            (OPEN, place) => {
                self.queue.extend(words.map(|word| Visit { place, step: word.step + 1 }))
            }
            _ => {}
        }
        Some(())
    }

    /// Follows the words of the queue to where they would stop, and lets them meet those there.
    fn follow(&mut self, agreements: &mut Agreements) -> Option<()> {
        let Shape { columns, table, .. } = &self.frames[self.joins].shape;
        let mut moving = self.queue.len();
        self.stopped.resize(moving.max(self.stopped.len()), Default::default());
        let (queue, stops) = (self.queue.as_mut_slice(), self.stopped.as_mut_slice());
        while moving > 0 {
            self.work += moving as u64 / 2;
            let mut stopped = 0;
            for index in 0..std::mem::take(&mut moving) {
                let Visit { place, step: at } = queue[index];
                let step = self.steps[at as usize];
                let next = table[cell_of(place, step, *columns)];
                queue[moving] = Visit { place: next, step: at + 1 };
                stops[stopped] = (place, Row::of(step));
                moving += usize::from(next != OPEN);
                stopped += usize::from(next == OPEN);
            }
            self.sightings.meet(stops[..stopped].iter().copied(), agreements)?;
        }
        Some(())
    }

    /// Joins `pair`, and returns the agreements, or `None` if labels clash. Either way
    /// [`Self::undo`] takes it back.
    pub(super) fn join(&mut self, pair: [State; 2]) -> Option<Agreements> {
        self.close(pair);
        if self.frames.len() == self.joins + 1 {
            self.frames.push(self.frames[self.joins].clone());
        }
        let [old, new] =
            self.frames.get_disjoint_mut([self.joins, self.joins + 1]).expect("both exist");
        self.joins += 1;
        new.logged = self.log.len();
        new.overlaps.copy_from(&old.overlaps);
        new.shape.copy_from(&old.shape);
        new.shape.join(&self.closure);
        self.work += old.overlaps.size() + old.shape.table.len() as u64 / 4;

        // Words that had stopped travel on. The others are further on already, and only pass.
        let columns = old.shape.columns;
        self.queue.clear();
        for &(cell, _) in &self.closure.adopted {
            let (state, place) = ((cell / columns) as State, new.shape.table[cell]);
            let words = self.words[cell].iter().filter(|_| self.closure.heir(state) == state);
            self.queue.extend(words.map(|word| Visit { place, step: word.step + 1 }));
        }
        dispatch!(self.level, _ => { for &[_, gone] in &self.closure.pairs {
            let place = self.closure.heir(gone);
            for column in 0..columns {
                let cells = [gone, place].map(|state| state as usize * columns + column);
                let [from, to] = self.words.get_disjoint_mut(cells).expect("two states");
                if old.shape.table[cells[0]] == OPEN {
                    self.queue.extend(from.iter().map(|word| Visit { place, step: word.step }));
                    continue;
                }
                self.work += from.len() as u64 / 2;
                for &word in from.iter().filter(|word| word.row.is_shared()) {
                    match self.sightings.find(place, word.row) {
                        (_, true) => return None,
                        (true, _) => continue,
                        _ => {}
                    }
                    new.overlaps.add(place, word.row, &self.sightings);
                    self.sightings.toggle(place, word.row);
                    to.push(word);
                    self.log.push(cells[1] as u32);
                }
            } } Some(()) })?;
        self.run()
    }

    /// Takes back the latest join.
    pub(super) fn undo(&mut self) {
        let frame = &self.frames[self.joins];
        let columns = frame.shape.columns as u32;
        for cell in self.log.drain(frame.logged..) {
            let word = self.words[cell as usize].pop().expect("the log has an entry for each word");
            self.sightings.toggle(cell / columns, word.row);
        }
        self.joins -= 1;
    }

    /// Runs the words of the queue, a step of each in turn so that their memory accesses overlap.
    fn run(&mut self) -> Option<Agreements> {
        let Frame { shape, overlaps, .. } = &mut self.frames[self.joins];
        let (mut moving, mut agreements) = (self.queue.len(), [0; 2]);
        dispatch!(self.level, _ => {
            while moving > 0 {
                self.work += moving as u64;
                for index in 0..std::mem::take(&mut moving) {
                    let Visit { place, step: at } = self.queue[index];
                    let step = self.steps[at as usize];
                    let (row, cell) = (Row::of(step), cell_of(place, step, shape.columns));
                    match self.sightings.find(place, row) {
                        (_, true) => return None,
                        (true, _) => {
                            agreements[row.side()] += 1;
                            continue;
                        }
                        _ => {}
                    }
                    overlaps.add(place, row, &self.sightings);
                    self.sightings.toggle(place, row);
                    self.words[cell].push(Parked { step: at, row });
                    self.log.push(cell as u32);
                    self.queue[moving] = Visit { place: shape.table[cell], step: at + 1 };
                    moving += usize::from(shape.table[cell] != OPEN);
                }
            }
            Some(agreements)
        })
    }
}

/// The cell of `step` from `state`. A word's end has the highest symbol, and so the last column.
#[inline(always)]
fn cell_of(state: State, step: Step, columns: usize) -> usize {
    state as usize * columns + usize::from(step.symbol).min(columns - 1)
}
