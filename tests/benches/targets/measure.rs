//! Times pieces of work in turn, and prints figures beside their targets.

use std::fmt;
use std::time::{Duration, Instant};

/// The times of one piece of work, in order of size.
pub(crate) struct Times(Vec<Duration>);

impl Times {
    pub(crate) fn of(times: impl IntoIterator<Item = Duration>) -> Self {
        let mut times = Vec::from_iter(times);
        times.sort();
        Self(times)
    }

    pub(crate) fn p99(&self) -> Duration {
        self.0[self.0.len() * 99 / 100]
    }

    pub(crate) fn median(&self) -> Duration {
        self.0[self.0.len() / 2]
    }

    pub(crate) fn over(&self, other: &Self) -> f64 {
        self.median().div_duration_f64(other.median())
    }

    /// For work that was a batch of `count`.
    pub(crate) fn each_of(self, count: u32) -> Self {
        Self(self.0.into_iter().map(|time| time / count).collect())
    }
}

impl fmt::Display for Times {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.2?} (p99 {:.2?})", self.median(), self.p99())
    }
}

/// Runs each piece once in every round, so that all meet the same machine. A tenth as many rounds warm up.
pub(crate) fn interleaved<const N: usize>(rounds: usize, pieces: [&mut dyn FnMut(); N]) -> [Times; N] {
    let mut times = [const { Vec::new() }; N];
    for round in 0..rounds + rounds / 10 {
        for index in (0..N).map(|index| (index + round) % N) {
            let started = Instant::now();
            pieces[index]();
            times[index].extend((round >= rounds / 10).then(|| started.elapsed()));
        }
    }
    times.map(Times::of)
}

/// One line of the table.
pub(crate) struct Row {
    work: String,
    measured: String,
    target: Option<(String, bool)>,
}

impl Row {
    pub(crate) fn new(work: impl ToString, measured: impl ToString) -> Self {
        Self { work: work.to_string(), measured: measured.to_string(), target: None }
    }

    pub(crate) fn target(self, target: impl ToString, met: bool) -> Self {
        Self { target: Some((target.to_string(), met)), ..self }
    }

    /// Work whose median may be `most` times that of `base`.
    pub(crate) fn ratio(work: &str, times: &Times, base: &Times, base_name: &str, most: f64) -> Self {
        let ratio = times.over(base);
        let tail = times.p99().div_duration_f64(base.p99());
        Self::new(work, format!("{times}: {ratio:.2} × {base_name} (p99 {tail:.2} ×)"))
            .target(format!("≤ {most} ×"), ratio <= most)
    }

    /// Work whose median must be `least` times shorter than that of `base`.
    pub(crate) fn faster(work: &str, times: &Times, base: &Times, least: f64) -> Self {
        let (ratio, tail) = (base.over(times), base.p99().div_duration_f64(times.p99()));
        Self::new(work, format!("{times}: {ratio:.2} × as fast (p99 {tail:.2} ×)"))
            .target(format!("≥ {least} ×"), ratio >= least)
    }

    pub(crate) fn memory(work: &str, kib: u64, most_mib: u64) -> Self {
        Self::new(work, format!("{:.1} MiB", kib as f64 / 1024.0))
            .target(format!("< {most_mib} MiB"), kib < most_mib << 10)
    }

    pub(crate) fn missed(&self) -> bool {
        self.target.as_ref().is_some_and(|(_, met)| !met)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (target, met) =
            self.target.as_ref().map_or(("", ""), |(target, met)| (target, if *met { "yes" } else { "NO" }));
        write!(f, "| {} | {} | {target} | {met} |", self.work, self.measured)
    }
}

/// Runs this benchmark again with these arguments, and reads the number that it prints.
pub(crate) fn in_own_process(arguments: &[&str]) -> u64 {
    let output = std::process::Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().parse().unwrap()
}

/// The peak resident memory of this process or its children, in KiB.
pub(crate) fn peak_kib(whose: nix::sys::resource::UsageWho) -> u64 {
    let peak = u64::try_from(nix::sys::resource::getrusage(whose).unwrap().max_rss()).unwrap();
    if cfg!(target_os = "macos") { peak / 1024 } else { peak }
}
