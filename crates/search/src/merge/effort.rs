//! How much a search may do.

use std::time::{Duration, Instant};

use crate::Control;

/// A beam is late when this share of the time or the work that it began with is left.
const LATE: f64 = 0.15;

/// Tells a beam when to hurry.
pub(super) struct Clock<'a> {
    control: &'a Control,
    late: Option<Duration>,
    late_work: u64,
}

impl<'a> Clock<'a> {
    pub(super) fn start(control: &'a Control, work_limit: u64) -> Self {
        let late = control.time_left().map(|left| left.mul_f64(LATE));
        Self { control, late, late_work: ((1.0 - LATE) * work_limit as f64) as u64 }
    }

    pub(super) fn is_late(&self, work: u64) -> bool {
        work > self.late_work || self.control.time_left() < self.late
    }
}

/// A budget in units of work, each about one step of one word: some 10 ns on one core. A time limit
/// lowers it to what the remaining time is expected to allow.
pub(super) struct Effort<'a> {
    pub(super) control: &'a Control,
    budget: u64,
    spent: u64,
    began: Instant,
}

impl<'a> Effort<'a> {
    pub(super) fn new(budget: u64, control: &'a Control) -> Self {
        Self { control, budget, spent: 0, began: Instant::now() }
    }

    pub(super) fn spend(&mut self, work: u64) {
        self.spent += work;
    }

    /// The work that the budget still allows.
    pub(super) fn allowed(&self) -> u64 {
        if self.control.halt().is_some() { 0 } else { self.budget.saturating_sub(self.spent) }
    }

    /// The work that both the budget and the time are expected to allow.
    pub(super) fn expected(&self) -> u64 {
        let rate = self.spent as f64 / self.began.elapsed().as_secs_f64();
        let in_time = self
            .control
            .time_left()
            .filter(|_| self.spent > 0)
            .map(|time| time.as_secs_f64() * rate);
        self.allowed().min(in_time.map_or(u64::MAX, |work| work as u64))
    }
}
