//! How wide the beam over sets of merges is on each level, and when it ends.

use crate::Control;
use crate::merge::effort::Clock;

/// Up to this many merges, the right set is hardest to tell from the rest.
const DECISIVE: usize = 8;
/// After that the width falls by this factor on each level.
const FADE: f64 = 0.7;
/// It falls to a share of the first width: a small one, or a large one while the score is above
/// `PROMISING`, as a nucleus may climb slowly for a long time.
const LEAST_SHARES: [f64; 2] = [0.01, 0.25];
const PROMISING: f64 = 10.0;
/// The widths that suffice once the last `SLOPE_LEVELS` merges have each gained so many nats.
const CLIMBING: (f64, usize) = (10.0, 16);
const SOARING: f64 = 20.0;
pub(super) const CRUISING: usize = 4;
const SLOPE_LEVELS: usize = 3;
/// The beam ends after this many levels without a gain, but a wide one not before the other.
const IDLE_LEVELS: usize = 8;
const LEAST_LEVELS: usize = 20;
/// Each level holds a copy of all the counts, and by now other prefixes are the commonest.
const MOST_LEVELS: usize = 64;

/// The course of one beam.
pub(super) struct Pace<'c> {
    width: usize,
    /// The leader's score on each level, from that of the start.
    scores: Vec<f64>,
    peak: f64,
    /// The last level that raised the peak by a nat.
    last_gain: usize,
    clock: Clock<'c>,
}

impl<'c> Pace<'c> {
    /// A beam of at most `width`, from a start with the score `lead`.
    pub(super) fn new(width: usize, lead: f64, control: &'c Control) -> Self {
        Self { width, scores: vec![lead], peak: lead, last_gain: 0, clock: Clock::start(control) }
    }

    /// The width of the next level, if there is to be one.
    pub(super) fn width(&self) -> Option<usize> {
        let level = self.scores.len() - 1;
        let is_idle = level >= self.last_gain + IDLE_LEVELS;
        if is_idle && (self.width <= CLIMBING.1 || level >= LEAST_LEVELS) || level >= MOST_LEVELS {
            return None;
        }
        let slope = (self.scores[level] - self.scores[level.saturating_sub(SLOPE_LEVELS)])
            / SLOPE_LEVELS as f64;
        let faded = libm::pow(FADE, (level + 1).saturating_sub(DECISIVE) as f64);
        let share = faded.max(LEAST_SHARES[usize::from(self.peak > PROMISING)]);
        let width = if slope > SOARING {
            CRUISING
        } else if slope > CLIMBING.0 || self.clock.is_late() {
            CLIMBING.1
        } else {
            CLIMBING.1 + (share * self.width as f64) as usize
        };
        Some(width.min(self.width))
    }

    /// Notes what the leader of a new level has `gained` over the start.
    pub(super) fn record(&mut self, gained: f64) {
        let score = self.scores[0] + gained;
        if score > self.peak + 1.0 {
            (self.peak, self.last_gain) = (score, self.scores.len());
        }
        self.scores.push(score);
    }
}
