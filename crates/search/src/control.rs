//! Stopping and watching a search from outside.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A handle shared between a search and whoever watches it. Clones share the interruption and
/// the progress.
#[derive(Clone, Debug, Default)]
pub struct Control {
    shared: Arc<Shared>,
    deadline: Option<Instant>,
}

#[derive(Debug, Default)]
struct Shared {
    interrupted: AtomicBool,
    progress: Mutex<Progress>,
}

/// Why a search must end now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    /// [`Control::interrupt`] was called.
    Interrupted,
    /// The time limit has passed.
    TimeLimit,
}

/// What a search is doing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The learner at work.
    pub learner: &'static str,
    /// The steps made.
    pub done: u64,
    /// The steps planned, if that is known.
    pub total: Option<u64>,
    /// The effort and the best result so far, in words.
    pub detail: String,
}

impl Control {
    /// Asks the search to end with the best that it has.
    pub fn interrupt(&self) {
        self.shared.interrupted.store(true, Ordering::Relaxed);
    }

    /// A clone that also halts once `limit` has passed from now.
    pub fn with_time_limit(&self, limit: Duration) -> Self {
        let deadline = self.deadline.into_iter().chain(Instant::now().checked_add(limit)).min();
        Self { shared: Arc::clone(&self.shared), deadline }
    }

    /// A clone that also halts after `share` of the time that is left, if there is a limit.
    pub fn with_share_of_time(&self, share: f64) -> Self {
        let part = |left: Duration| {
            Duration::try_from_secs_f64(share * left.as_secs_f64()).unwrap_or(left)
        };
        self.time_left().map_or(self.clone(), |left| self.with_time_limit(part(left)))
    }

    /// The time until the limit, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// Why the search must end, if it must.
    pub fn halt(&self) -> Option<Halt> {
        if self.shared.interrupted.load(Ordering::Relaxed) {
            Some(Halt::Interrupted)
        } else {
            self.time_left().filter(Duration::is_zero).map(|_| Halt::TimeLimit)
        }
    }

    /// The progress last reported.
    pub fn progress(&self) -> Progress {
        self.shared.progress.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// Reports progress.
    pub fn report(&self, progress: Progress) {
        *self.shared.progress.lock().unwrap_or_else(PoisonError::into_inner) = progress;
    }
}
