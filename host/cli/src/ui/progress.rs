//! Tells the user what takes time: with a bar or a spinner on a terminal, and with one line anywhere else.

use std::any::Any;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

pub(crate) struct Terminal;

impl hookwell_runtime::progress::Progress for Terminal {
    fn start(&self, doing: &str) -> Box<dyn Any + Send> {
        let spinner = bar(doing, "{spinner} {msg}... {elapsed}", 0);
        spinner.enable_steady_tick(Duration::from_millis(100));
        Box::new(spinner)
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
