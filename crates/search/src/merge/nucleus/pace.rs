//! How wide the beam over sets of merges is on each level, and when it ends.

/// The right set is hardest to tell from the rest on this many levels for each nat of the width: a
/// target that needs a wider beam sinks for longer.
const DECISIVE: f64 = 0.6;
/// After that the width falls by this factor on each level, to this share of the first.
const FADE: (f64, f64) = (0.65, 0.01);
/// A nucleus may climb slowly for a long time. So above this score the beam keeps this share of its
/// width, which falls by the factor e with each so many nats more.
const PROMISING: (f64, f64, f64) = (10.0, 0.25, 10.0);
/// The widths that suffice once the last `SLOPE_LEVELS` merges have each gained so many nats.
const CLIMBING: (f64, usize) = (10.0, 16);
const SOARING: f64 = 20.0;
pub(super) const CRUISING: usize = 4;
const SLOPE_LEVELS: usize = 3;
/// The beam ends after this many levels without a gain, but a wide one not before the other.
const IDLE_LEVELS: usize = 8;
const LEAST_LEVELS: usize = 20;
/// By now other prefixes are the commonest.
const MOST_LEVELS: usize = 64;

/// The course of one beam.
pub(super) struct Pace {
    width: usize,
    /// The leader's score on each level, from that of the start.
    scores: Vec<f64>,
    peak: f64,
    /// The last level that raised the peak by a nat.
    last_gain: usize,
}

impl Pace {
    /// A beam of at most `width`, from a start with the score `lead`.
    pub(super) fn new(width: usize, lead: f64) -> Self {
        Self { width, scores: vec![lead], peak: lead, last_gain: 0 }
    }

    /// The width of the next level, if there is to be one.
    pub(super) fn width(&self, is_late: bool) -> Option<usize> {
        let level = self.scores.len() - 1;
        let is_idle = level >= self.last_gain + IDLE_LEVELS;
        if is_idle && (self.width <= CLIMBING.1 || level >= LEAST_LEVELS) || level >= MOST_LEVELS {
            return None;
        }
        let slope = (self.scores[level] - self.scores[level.saturating_sub(SLOPE_LEVELS)])
            / SLOPE_LEVELS as f64;
        let fading = (level as f64 - DECISIVE * libm::log(self.width as f64)).max(0.0);
        let least = match self.peak - PROMISING.0 {
            ..=0.0 => FADE.1,
            lead => PROMISING.1 * libm::exp(-lead / PROMISING.2),
        };
        let share = libm::pow(FADE.0, fading).max(least);
        let width = if slope > SOARING {
            CRUISING
        } else if slope > CLIMBING.0 || is_late {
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

#[cfg(test)]
mod tests {
    use super::*;

    /// The widths of a beam of 10,000 whose leader has `score(level)`.
    fn widths(score: impl Fn(f64) -> f64, is_late: bool) -> Vec<usize> {
        let (mut pace, mut widths) = (Pace::new(10_000, 0.0), Vec::new());
        while let Some(width) = pace.width(is_late) {
            widths.push(width);
            pace.record(score(widths.len() as f64));
        }
        widths
    }

    #[test]
    fn a_beam_fades_and_ends_unless_it_climbs() {
        let sunk = widths(|_| -3.0, false);
        assert_eq!((sunk.len(), sunk[5], sunk[LEAST_LEVELS - 1]), (LEAST_LEVELS, 10_000, 116));
        let slow = widths(|level| level - 3.0, false);
        assert!(slow.len() == MOST_LEVELS && slow[18] > 10 * sunk[18] && slow[60] < sunk[18]);
        assert_eq!(widths(|level| 30.0 * level, false)[3], CRUISING);
    }

    #[test]
    fn a_late_beam_is_narrow() {
        assert!(widths(|level| level, true).iter().all(|&width| width == CLIMBING.1));
    }
}
