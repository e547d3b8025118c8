use hookwell_guest::exec::Command;
use hookwell_guest::{Result, Stop, StopCheck};

struct Extension;

impl StopCheck for Extension {
    fn check_stop(stop: &Stop) -> Result<Option<String>> {
        if stop.files.is_empty() {
            return Ok(None);
        }
        let result = Command::new("test").run()?;
        let said = [&result.stdout[..], &result.stderr].concat();
        Ok((!result.success()).then(|| format!("The tests fail:\n{}", String::from_utf8_lossy(&said))))
    }
}

hookwell_guest::export!(Extension: StopCheck);
