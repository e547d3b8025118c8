//! Sends the model back until `test.sh` passes, if any file has changed.

use hookwell_guest::{Result, Stop, StopCheck, exec};

struct Checker;

impl StopCheck for Checker {
    fn check_stop(stop: &Stop) -> Result<Option<String>> {
        if stop.files.is_empty() || exec::Command::new("test").run()?.success() {
            return Ok(None);
        }
        let name = |path: &str| path.rsplit('/').next().unwrap_or(path).to_owned();
        let files: Vec<_> = stop.files.iter().map(|it| format!("{} {}", it.access.as_str(), name(&it.path))).collect();
        Ok(Some(format!("The tests fail after {} retries: {}.", stop.retries, files.join(", "))))
    }
}

hookwell_guest::export!(Checker: StopCheck);
