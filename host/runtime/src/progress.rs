//! Tells the user what takes time, if the program has set a way to show that. As with the `log` crate, there is one
//! for the process.

use std::any::Any;
use std::sync::OnceLock;

/// Shows progress.
pub trait Progress: Sync {
    /// Shows that this work is under way, until the result is dropped.
    fn start(&self, doing: &str) -> Box<dyn Any + Send>;

    /// Shows how far a work has come, which has at most this many such steps, until the result is dropped.
    fn start_steps(&self, doing: &str, count: u64) -> Box<dyn Any + Send>;

    /// Shows a warning, or what a compiler said.
    fn note(&self, text: &str);
}

/// Set it to show progress. By default nothing is shown.
pub static SHOWN_BY: OnceLock<&dyn Progress> = OnceLock::new();

/// Waits for `work`, which takes time.
pub async fn step<T>(doing: &str, work: impl Future<Output = T>) -> T {
    let _shown = SHOWN_BY.get().map(|progress| progress.start(doing));
    work.await
}

/// The same for work that is mostly done at once, and then shows nothing.
pub async fn step_if_slow<T>(doing: &str, work: impl Future<Output = T>) -> T {
    let mut work = std::pin::pin!(work);
    match tokio::time::timeout(std::time::Duration::from_millis(500), &mut work).await {
        Ok(done) => done,
        Err(_) => step(doing, work).await,
    }
}

/// Waits for `work`, which has at most this many [`step`]s.
pub async fn steps<T>(doing: &str, count: u64, work: impl Future<Output = T>) -> T {
    let _shown = SHOWN_BY.get().map(|progress| progress.start_steps(doing, count));
    work.await
}

/// Passes on a text, unless it is blank.
pub fn note(text: &str) {
    SHOWN_BY.get().filter(|_| !text.trim().is_empty()).inspect(|progress| progress.note(text.trim_end()));
}
