//! Binds a file that the agent's own subagent wrote to the prompt that it was given. Nothing is run.

use std::fs::File;
use std::io::Read;

use async_trait::async_trait;

use super::{Backend, Job, MAX_ANSWER, Received, too_large};
use crate::fault::{Reason, Result};

pub(super) struct Subagent;

#[async_trait]
impl Backend for Subagent {
    fn describe(&self) -> String {
        "the result file of the agent's own subagent".into()
    }

    async fn ask(&self, job: &Job<'_>, received: &mut Received) -> Result<()> {
        let unnamed = || Reason::InvalidInput.because("host-subagent needs the file that the subagent wrote");
        let path = job.request.result.as_ref().ok_or_else(unnamed)?;
        let name = path.display().to_string();
        // Opening a pipe would wait past any deadline.
        if !path.is_file() {
            return Err(Reason::NoResult.because(format!("{name} is not a file; let the subagent write it first")));
        }
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_ANSWER as u64 + 1).read_to_end(&mut bytes));
        if read.map_err(|error| Reason::NoResult.because(format!("cannot read {name}: {error}")))? > MAX_ANSWER {
            return Err(too_large(&name, MAX_ANSWER));
        }
        let garbled = |error| Reason::GarbledOutput.because(format!("{name} is not UTF-8 text: {error}"));
        received.answer = String::from_utf8(bytes).map_err(garbled)?;
        Ok(())
    }
}
