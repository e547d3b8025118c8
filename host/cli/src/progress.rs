//! Tells the user what takes time.

use std::io::IsTerminal;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Waits for `work`, with a spinner and the time so far on a terminal, and after one line anywhere else.
pub(crate) async fn step<T>(doing: &str, work: impl Future<Output = T>) -> T {
    if !std::io::stderr().is_terminal() || std::env::var_os("TERM").is_none_or(|term| term == "dumb") {
        eprintln!("{doing}...");
        return work.await;
    }
    let style = ProgressStyle::with_template("{spinner} {msg}... {elapsed}").expect("the template is valid");
    let spinner = ProgressBar::new_spinner().with_style(style).with_message(doing.to_owned());
    let spinner = spinner.with_finish(ProgressFinish::AndClear);
    spinner.enable_steady_tick(Duration::from_millis(100));
    let result = work.await;
    spinner.finish_and_clear();
    result
}
