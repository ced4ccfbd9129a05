//! What a join would bring, exactly, from the parked words that it would move.

use super::{Quotient, Visit};
use crate::merge::draft::OPEN;
use crate::merge::nucleus::shape::Shape;
use crate::merge::nucleus::worth::Worth;

/// The worth of the agreements that a join brings.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::merge::nucleus) struct Agreed {
    pub(in crate::merge::nucleus) all: u32,
    /// The most of that which follows one symbol.
    pub(in crate::merge::nucleus) best_branch: u32,
}

impl Quotient<'_> {
    /// What the last closure would bring, or `None` if labels would clash.
    pub(in crate::merge::nucleus) fn trial(&mut self, worth: &Worth) -> Option<Agreed> {
        let table = &mut self.frames[self.joins].shape.table;
        self.closure.adopted.iter().for_each(|&(cell, target)| table[cell] = target);
        let (mut branches, mut sighted, mut first) = (0..self.closure.branch_ends.len(), 0, 0);
        let add_branch = |sum: Agreed, branch: usize| {
            let end = self.closure.branch_ends[branch];
            self.rouse(std::mem::replace(&mut first, end)..end);
            let stopped = self.follow(sighted);
            let agreed = self.meet(&mut sighted, stopped, worth)?;
            Some(Agreed { all: sum.all + agreed, best_branch: sum.best_branch.max(agreed) })
        };
        let agreed = branches.try_fold(Agreed::default(), add_branch);

        let sightings = &mut self.knowledge.sightings;
        self.stops[..sighted].iter().for_each(|&(state, row)| sightings.remove(state, row));
        let table = &mut self.frames[self.joins].shape.table;
        self.closure.adopted.iter().for_each(|&(cell, _)| table[cell] = OPEN);
        agreed
    }

    /// Follows the words of the queue to where they would be parked. Puts those places after the
    /// first `stopped` stops, and returns the new number.
    fn follow(&mut self, mut stopped: usize) -> usize {
        let &Shape { columns, ref table, .. } = &self.frames[self.joins].shape;
        let (nodes, heirs) = (self.suffixes.nodes.as_slice(), self.closure.heirs.as_slice());
        let (queue, stops, table) = (&mut self.queue[..], &mut self.stops[..], &table[..]);
        let (mut moving, mut steps) = (queue.len(), 0);
        while moving > 0 {
            steps += moving as u64;
            for index in 0..std::mem::take(&mut moving) {
                let Visit { place, node } = queue[index];
                let (state, node) = (heirs[place as usize], nodes[node as usize]);
                let next = table[state as usize * columns + node.column as usize];
                queue[moving] = Visit { place: next, node: node.next };
                stops[stopped] = (state, node.row);
                moving += usize::from(next != OPEN);
                stopped += usize::from(next == OPEN);
            }
        }
        self.work += steps / 2;
        stopped
    }

    /// The worth of the agreements at the stops from `sighted` to `stopped`, or `None` for a clash.
    /// A word that is the first at its stop leaves a sighting, and the stop joins the `sighted` ones.
    fn meet(&mut self, sighted: &mut usize, stopped: usize, worth: &Worth) -> Option<u32> {
        let (sightings, stops) =
            (&mut self.knowledge.sightings, &mut self.stops[*sighted..stopped]);
        let (mut agreed, mut clash, mut fresh) = (0, false, 0);
        for index in 0..stops.len() {
            let (state, row) = stops[index];
            clash |= sightings.contradict(state, row);
            let is_first = sightings.insert(state, row);
            stops[fresh] = (state, row);
            fresh += usize::from(is_first);
            agreed += u32::from(!is_first) * worth.of(row);
        }
        *sighted += fresh;
        (!clash).then_some(agreed)
    }
}
