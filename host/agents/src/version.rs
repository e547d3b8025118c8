//! Which version of an agent is installed, and whether the guards work in it.

use std::time::Duration;

use hookwell_executor::{Command, Environment, Outcome};
use semver::Version;

use crate::{Agent, Ailment};

#[doc(hidden)]
impl Agent {
    /// Asks the installed agent.
    pub async fn version(self) -> Option<Version> {
        let command = Command::new(self.program()?).arg("--version").timeout(Duration::from_secs(30));
        // Otherwise Gemini CLI starts twice.
        let command = command.environment(Environment::inherit()).env("GEMINI_CLI_NO_RELAUNCH", "true");
        let finished = command.cwd("/").run().await;
        (finished.outcome == Outcome::Completed).then_some(())?;
        finished.stdout.text().split_whitespace().find_map(|word| word.parse().ok())
    }

    /// What is wrong with a version that is too old.
    pub fn too_old(self, version: &Version) -> Option<Ailment> {
        let (least, otherwise) = &self.facts().least_version;
        let fix = format!("Upgrade it to {least} or later, and run `hookwell setup {}` again.", self.name());
        (version < least).then(|| Ailment::new(format!("{self} {version} is too old: {otherwise}"), fix))
    }
}
