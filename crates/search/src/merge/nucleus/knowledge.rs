//! All that each state knows about the labels of suffixes, with a log to take it back.
//!
//! A state knows the label of a suffix if a word has passed it with that suffix. It also knows it if
//! the state after the suffix's first symbol knows the rest, though from a word that came by another
//! way. Such *echoes* hold most of the evidence for the merges that a nucleus makes possible.

use automata::{State, Symbol};
use fearless_simd::Simd;

use super::overlaps::Overlaps;
use super::shape::Shape;
use super::sightings::Sightings;
use super::suffixes::Suffixes;
use crate::merge::marks::Row;

/// A state's rows from some index on.
#[derive(Clone, Copy, Debug)]
struct Lesson {
    state: State,
    first: u32,
}

#[derive(Clone, Debug)]
pub(super) struct Knowledge<'a> {
    suffixes: &'a Suffixes,
    pub(super) sightings: Sightings,
    /// The sightings of each state as a list, oldest first.
    rows: Vec<Vec<Row>>,
    /// For each state, how many of those have been echoed.
    echoed: Vec<usize>,
    pub(super) overlaps: Overlaps,
    /// What was learnt, oldest first.
    log: Vec<Lesson>,
    /// Room for the rows on offer to a state.
    offer: Vec<Row>,
    pub(super) work: u64,
}

impl<'a> Knowledge<'a> {
    pub(super) fn new(suffixes: &'a Suffixes, states: usize) -> Self {
        Self {
            suffixes,
            sightings: Sightings::new(suffixes.count, states),
            rows: vec![Vec::new(); states],
            overlaps: Overlaps::empty(states),
            echoed: vec![0; states],
            log: Vec::new(),
            offer: vec![Row::default(); suffixes.count + 1],
            work: 0,
        }
    }

    /// Counts the overlaps afresh, so that each shows in the rows of both states, and drops the log.
    #[inline(always)]
    pub(super) fn recount<S: Simd>(&mut self, simd: S) {
        self.overlaps = Overlaps::new(simd, &self.rows, &self.sightings);
        self.log = Vec::new();
    }

    /// A point in the log, to go back to.
    pub(super) fn mark(&mut self) -> usize {
        self.overlaps.mark();
        self.log.len()
    }

    /// Forgets all since the latest mark, `moment`.
    pub(super) fn go_back(&mut self, moment: usize) {
        self.overlaps.go_back();
        for Lesson { state, first } in self.log.drain(moment..) {
            let (rows, echoed) = (&mut self.rows[state as usize], &mut self.echoed[state as usize]);
            if let Some(forgotten) = rows.get(first as usize..) {
                forgotten.iter().for_each(|&row| self.sightings.remove(state, row));
                rows.truncate(first as usize);
                *echoed = rows.len().min(*echoed);
            }
        }
    }

    /// Lets a word pass `state`, and returns whether it is the first there with its suffix.
    #[inline(always)]
    pub(super) fn pass<S: Simd>(&mut self, simd: S, state: State, row: Row) -> bool {
        let is_first = self.sightings.insert(state, row);
        if is_first & row.is_shared() {
            let rows = &mut self.rows[state as usize];
            self.log.push(Lesson { state, first: rows.len() as u32 });
            rows.push(row);
            self.overlaps.add(simd, state, &[row], &self.sightings);
        }
        is_first
    }

    /// Lets `heir` know all that `gone` does.
    #[inline(always)]
    pub(super) fn inherit<S: Simd>(&mut self, simd: S, heir: State, gone: State) {
        let rows = &self.rows[gone as usize];
        self.offer[..rows.len()].copy_from_slice(rows);
        self.learn(simd, heir, rows.len());
    }

    /// Echoes a lesson to the `source` that leads to its state by `symbol`.
    #[inline(always)]
    fn echo<S: Simd>(
        &mut self,
        simd: S,
        (source, symbol): (State, Symbol),
        Lesson { state, first }: Lesson,
    ) {
        let (longer, mut count) = (self.suffixes.after(symbol), 0);
        let (rows, offer) =
            (&self.rows[state as usize][first as usize..], self.offer.as_mut_slice());
        for &row in rows {
            let row = row.with_suffix(longer[row.suffix()]);
            offer[count] = row;
            count += usize::from(row.is_shared());
        }
        self.work += 2 + rows.len() as u64 / 8;
        self.learn(simd, source, count);
    }

    /// Echoes all since `moment` to the states before, and so on until `most_work` is done. The
    /// `new_ways` of `shape` echo all that their targets know.
    #[inline(always)]
    pub(super) fn spread<S: Simd>(
        &mut self,
        simd: S,
        moment: usize,
        shape: &Shape,
        new_ways: &[u32],
        most_work: u64,
    ) {
        let (first_echo, limit) = (self.log.len(), self.work + most_work);
        for &cell in new_ways {
            let all = Lesson { state: shape.table[cell as usize], first: 0 };
            self.echo(simd, shape.source(cell), all);
        }
        let mut next = moment;
        while let Some(&Lesson { state, first }) = self.log.get(next).filter(|_| self.work < limit)
        {
            next += 1;
            // A word that came by a state's only way in is known there already.
            if next > first_echo || shape.is_junction(state) {
                let known = self.rows[state as usize].len();
                let first =
                    first.max(std::mem::replace(&mut self.echoed[state as usize], known) as u32);
                for cell in shape.ways_in(state).filter(|_| (first as usize) < known) {
                    self.echo(simd, shape.source(cell), Lesson { state, first });
                }
            }
        }
    }

    /// Lets `state` know the first `count` rows on offer.
    #[inline(always)]
    fn learn<S: Simd>(&mut self, simd: S, state: State, count: usize) {
        let (offer, mut fresh) = (&mut self.offer[..count], 0);
        for index in 0..count {
            let row = offer[index];
            offer[fresh] = row;
            fresh += usize::from(self.sightings.insert(state, row));
        }
        self.work += 2 + count as u64 / 2;
        if fresh > 0 {
            let rows = &mut self.rows[state as usize];
            self.log.push(Lesson { state, first: rows.len() as u32 });
            rows.extend_from_slice(&offer[..fresh]);
            self.overlaps.add(simd, state, &offer[..fresh], &self.sightings);
        }
    }
}
