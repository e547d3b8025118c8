//! `hookwell log --stats`.

use std::collections::BTreeMap;
use std::time::Duration;

use hookwell_host::text::{count, one_line};
use hookwell_runtime::Entry;
use serde_json::{Value, json};

const BAR: usize = 24;

#[derive(Default)]
pub(super) struct Stats {
    decisions: BTreeMap<String, usize>,
    /// By extension or hook.
    parts: BTreeMap<String, Tally>,
}

#[derive(Default)]
struct Tally {
    answers: BTreeMap<String, usize>,
    micros: Vec<u64>,
}

impl Tally {
    fn percentile(&mut self, percent: usize) -> u64 {
        let rank = self.micros.len() * percent / 100;
        *self.micros.select_nth_unstable(rank).1
    }
}

impl Stats {
    pub(super) fn add(&mut self, entry: &Entry) {
        *self.decisions.entry(entry.decision.clone()).or_default() += 1;
        for part in entry.calls.iter() {
            let tally = self.parts.entry(part.extension.clone()).or_default();
            *tally.answers.entry(part.answer.clone()).or_default() += 1;
            tally.micros.push(part.micros);
        }
    }

    pub(super) fn json(mut self) -> Value {
        let row = |(name, tally): (&String, &mut Tally)| {
            let (median, p99) = (tally.percentile(50), tally.percentile(99));
            json!({"name": name, "calls": tally.micros.len(), "answers": tally.answers, "median_micros": median, "p99_micros": p99})
        };
        let called: Vec<_> = self.parts.iter_mut().map(row).collect();
        json!({"events": self.decisions.values().sum::<usize>(), "decisions": self.decisions, "called": called})
    }

    pub(super) fn print(mut self) -> std::io::Result<()> {
        let listed = |counts: &BTreeMap<String, usize>| {
            one_line(&counts.iter().map(|(word, count)| format!("{count} {word}")).collect::<Vec<_>>().join(", "))
        };
        say!("{}: {}", count(self.decisions.values().sum(), "event"), listed(&self.decisions))?;
        let Some(slowest) = self.parts.values_mut().map(|tally| tally.percentile(99).max(1)).max() else {
            return Ok(());
        };
        let width = self.parts.keys().map(|name| name.chars().count().min(40)).max().unwrap_or(0);
        say!("\n{:width$}  {:>6}  {:>9}  {:>9}  {:BAR$}  ANSWERS", "", "CALLS", "MEDIAN", "P99", "█ MEDIAN ░ P99")?;
        for (name, tally) in &mut self.parts {
            let times = [50, 99].map(|percent| tally.percentile(percent));
            let [median, p99] =
                times.map(|micros| (u128::from(micros) * BAR as u128).div_ceil(slowest.into()) as usize);
            let bar = "█".repeat(median) + &"░".repeat(p99 - median);
            let [median, p99] = times.map(Duration::from_micros);
            let (name, calls, answers) = (one_line(name), tally.micros.len(), listed(&tally.answers));
            say!("{name:width$.width$}  {calls:6}  {median:>9.1?}  {p99:>9.1?}  {bar:BAR$}  {answers}")?;
        }
        Ok(())
    }
}
