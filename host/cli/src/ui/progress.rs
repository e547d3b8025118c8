//! Tells the user what takes time: with a bar or a spinner on a terminal, and with one line anywhere else.

use std::any::Any;
use std::sync::Mutex;
use std::time::Duration;

use hookwell_host::lock;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle, WeakProgressBar};

const TICK: Duration = Duration::from_millis(100);

/// The bar of a work with several steps, while that is under way.
static OF_STEPS: Mutex<Option<WeakProgressBar>> = Mutex::new(None);

pub(crate) struct Terminal;

/// Moves the bar on when it is dropped.
struct Step(ProgressBar);

impl Drop for Step {
    fn drop(&mut self) {
        self.0.inc(1);
    }
}

impl hookwell_runtime::progress::Progress for Terminal {
    fn start(&self, doing: &str) -> Box<dyn Any + Send> {
        if let Some(bar) = lock(&OF_STEPS).as_ref().and_then(WeakProgressBar::upgrade).filter(|it| !it.is_hidden()) {
            bar.set_prefix(doing.to_owned());
            return Box::new(Step(bar));
        }
        let spinner = bar(doing, "{spinner} {msg}... {elapsed}", 0);
        spinner.enable_steady_tick(TICK);
        Box::new(spinner)
    }

    fn start_steps(&self, doing: &str, count: u64) -> Box<dyn Any + Send> {
        let bar = bar(doing, "{msg}\n{spinner} [{bar:24}] {prefix}... {elapsed}", count);
        bar.enable_steady_tick(TICK);
        *lock(&OF_STEPS) = Some(bar.downgrade());
        Box::new(bar)
    }

    fn note(&self, text: &str) {
        eprintln!("{text}");
    }
}

/// It is cleared when it is dropped.
pub(crate) fn bar(doing: &str, template: &str, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template(template).expect("the template is valid");
    let bar =
        ProgressBar::new(length).with_style(style).with_message(doing.to_owned()).with_finish(ProgressFinish::AndClear);
    if bar.is_hidden() {
        eprintln!("{doing}...");
    }
    bar
}
