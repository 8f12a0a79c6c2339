//! What may be said of a race, given how coarse the clock is.

use planlab_protocol::Race;

use crate::format::{counted, duration};

/// Browsers round their clocks to this, or to more.
const TICK_MS: f64 = 0.1;
/// Ten ticks. Below that, one tick is a large part of a run.
const TELLING_MS: f64 = 1.0;

pub fn time(milliseconds: f64) -> String {
    if milliseconds < TICK_MS / 2.0 { "under 0.1 ms".to_owned() } else { duration(milliseconds) }
}

pub fn median(times: &[f64]) -> f64 {
    let rank = |time: &f64| times.iter().filter(|other| *other < time).count();
    times.iter().copied().filter(|time| rank(time) <= times.len().saturating_sub(1) / 2).fold(0.0, f64::max)
}

/// A headline, and the reason for it.
pub fn conclusion(race: &Race) -> (String, String) {
    let (interpreted, compiled) = (median(&race.interpreted_ms), median(&race.compiled_ms));
    let best = |times: &[f64]| times.iter().copied().fold(f64::INFINITY, f64::min);
    let overlaps =
        interpreted.min(compiled) + 1.5 * TICK_MS > best(&race.interpreted_ms).max(best(&race.compiled_ms));
    let is_unsteady = [&race.interpreted_ms, &race.compiled_ms]
        .into_iter()
        .any(|times| median(times) > 2.0 * best(times).max(TELLING_MS));
    let factor = interpreted.max(compiled) / interpreted.min(compiled).max(TICK_MS);
    let (headline, reason) = if race.routines == 0 {
        ("Nothing was compiled", "The generator covers no pipeline of this plan, so both sides did the same.")
    } else if interpreted.max(compiled) < TELLING_MS {
        (
            "Too quick to tell apart",
            "The browser's clock moves in steps of 0.1 ms or more. Try a query on more rows.",
        )
    } else if is_unsteady {
        (
            "Too unsteady to call",
            "Most runs of one side took over twice as long as its best. The computer may be busy.",
        )
    } else if overlaps || factor < 1.05 {
        ("Too close to call", "The two sides differ by no more than the runs of one side do.")
    } else if compiled > interpreted {
        let reason = "The interpreter also works on whole batches, and here that is the better way.";
        return (format!("Interpreted was {factor:.1} times as fast"), reason.to_owned());
    } else {
        let runs = (race.compiling_ms / (interpreted - compiled)).ceil().max(1.0) as u64;
        let (saved, spent) = (time(interpreted - compiled), time(race.compiling_ms));
        let reason = format!(
            "A run saves {saved}. Making the code took {spent}, which is won back in {}.",
            counted(runs, "run")
        );
        return (format!("Compiled was {factor:.1} times as fast"), reason);
    };
    (headline.to_owned(), reason.to_owned())
}

#[cfg(test)]
mod tests {
    use planlab_protocol::Verdict;

    use super::*;

    fn said(interpreted: &[f64], compiled: &[f64]) -> (String, String) {
        let (interpreted_ms, compiled_ms) = (interpreted.to_vec(), compiled.to_vec());
        let verdict = Verdict::Same;
        conclusion(&Race {
            first_ms: 30.0,
            compiling_ms: 20.0,
            routines: 1,
            interpreted_ms,
            compiled_ms,
            rows: 1,
            verdict,
        })
    }

    #[test]
    fn the_median_is_the_middle_time() {
        assert_eq!(
            [&[3.0, 9.0, 1.0][..], &[2.0, 2.0, 5.0], &[4.0, 1.0], &[]].map(median),
            [3.0, 2.0, 1.0, 0.0]
        );
    }

    #[test]
    fn a_winner_is_named_only_where_the_times_show_one() {
        assert_eq!(said(&[0.3, 0.2, 0.3], &[0.1, 0.0, 0.1]).0, "Too quick to tell apart");
        assert_eq!(said(&[10.0, 14.0, 15.0], &[9.0, 11.0, 16.0]).0, "Too close to call");
        assert_eq!(said(&[1.3, 1.8, 1.9], &[6.0, 22.0, 27.0]).0, "Too unsteady to call");
        assert_eq!(said(&[5.0, 5.0, 5.0], &[9.0, 10.0, 11.0]).0, "Interpreted was 2.0 times as fast");
        let (headline, reason) = said(&[12.0, 11.0, 40.0], &[4.0, 3.9, 4.2]);
        assert_eq!(headline, "Compiled was 3.0 times as fast");
        assert!(reason.ends_with("won back in 3 runs."), "{reason}");
    }
}
