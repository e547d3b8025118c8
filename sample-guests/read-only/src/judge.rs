//! Decides about a whole command line, by following every way in which it could run.

use std::collections::{BTreeMap, BTreeSet};

use guard_host::Host;
use hookwell_guest::call::Place;
use hookwell_shell::word::UNKNOWN;
use serde::Deserialize;

use crate::bounds::Bounds;
use crate::doubt::{Checked, Doubt, require};
use crate::parse;
use crate::tree::{Command, List, Pipeline, Redirect, SEVERAL, Stage, When};

/// Each `cd` may double them.
const MOST_OUTCOMES: usize = 32;

/// The settings of `auto-approve`, whose manifest describes each. By default every command that only reads is listed.
#[derive(Debug, Default, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Settings {
    pub(crate) commands: Option<Vec<String>>,
    pub(crate) extra_commands: Vec<String>,
}

/// Whether a program and its arguments may run in a folder, whatever they do.
type Vouch<'a> = &'a dyn Fn(&[&str], &str) -> bool;

/// What one command leaves for the next.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Shell {
    pub(crate) folder: String,
    pub(crate) variables: BTreeMap<String, String>,
}

/// Each shell that a command could leave, and whether it then succeeded.
type Outcomes = BTreeSet<(Shell, bool)>;

pub(crate) struct Judge<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) bounds: Bounds<'a>,
    pub(crate) start: Shell,
    pub(crate) vouches: Vouch<'a>,
}

/// Checks that each part of a line only reads.
pub fn check(line: &str, cwd: &str, settings: &Settings, place: &Place, host: &dyn Host) -> Result<(), Doubt> {
    check_with(line, cwd, settings, (place, host), &|_, _| false)
}

/// The same, but for the parts that `vouches` accepts. It is asked only about a bare command in the workspace.
pub fn check_with(
    line: &str,
    cwd: &str,
    settings: &Settings,
    (place, host): (&Place, &dyn Host),
    vouches: Vouch<'_>,
) -> Result<(), Doubt> {
    let list = parse::parse(line).ok_or(Doubt::Syntax)?;
    let variables = place.home.iter().map(|home| ("HOME".into(), home.clone())).collect();
    let start = Shell { folder: cwd.into(), variables };
    let judge = Judge { settings, bounds: Bounds::new(place, host), start, vouches };
    judge.list(&list, &judge.start).map(drop)
}

impl Judge<'_> {
    pub(crate) fn list(&self, list: &List, shell: &Shell) -> Checked<Outcomes> {
        let mut outcomes = Outcomes::from([(shell.clone(), true)]);
        for (when, pipeline) in list {
            let runs = |(_, succeeded): &(Shell, bool)| *when == When::Always || *succeeded == (*when == When::Success);
            let (running, skipping): (Outcomes, _) = outcomes.into_iter().partition(runs);
            outcomes = skipping;
            for shell in running.into_iter().map(|(shell, _)| shell).collect::<BTreeSet<_>>() {
                outcomes.extend(self.pipeline(pipeline, &shell)?);
            }
            require(outcomes.len() <= MOST_OUTCOMES, Doubt::Size)?;
        }
        Ok(outcomes)
    }

    fn pipeline(&self, pipeline: &Pipeline, shell: &Shell) -> Checked<Outcomes> {
        let mut last = Outcomes::new();
        for (at, stage) in pipeline.stages.iter().enumerate() {
            last = self.stage(stage, &pipeline.stages[..at], shell)?;
        }
        if pipeline.stages.len() > 1 {
            // The last stage runs in the shell itself in zsh, and in a copy in Bash.
            return Ok(last.iter().map(|(shell, _)| shell).chain([shell]).flat_map(either).collect());
        }
        Ok(last.into_iter().map(|(shell, succeeded)| (shell, succeeded != pipeline.is_negated)).collect())
    }

    /// `before` are the stages that feed it.
    fn stage(&self, stage: &Stage, before: &[Stage], shell: &Shell) -> Checked<Outcomes> {
        self.bounds.step()?;
        let is_fed = !stage.redirects.iter().any(|redirect| matches!(redirect, Redirect::Input(_)));
        let mut outcomes = self.command(&stage.command, if is_fed { before } else { &[] }, shell)?;
        for redirect in &stage.redirects {
            match redirect {
                Redirect::Input(file) => {
                    for file in self.arguments(std::slice::from_ref(file), shell)? {
                        require(!file.contains(UNKNOWN), Doubt::Syntax)?;
                        if file != "/dev/null" {
                            self.bounds.target(&shell.folder, &file)?;
                        }
                    }
                }
                // sh runs what comes before it in the background, where a `cd` or an assignment is lost.
                Redirect::DropBoth => require(outcomes.iter().all(|(it, _)| *it == self.start), Doubt::Syntax)?,
                Redirect::DropErrors | Redirect::Output => {}
            }
            // The command does not run if its redirection fails.
            outcomes.insert((shell.clone(), false));
        }
        Ok(outcomes)
    }

    fn command(&self, command: &Command, before: &[Stage], shell: &Shell) -> Checked<Outcomes> {
        match command {
            Command::Simple(words) => {
                if let Some(folder) = self.simple(&self.arguments(words, shell)?, before, shell)? {
                    return Ok([(Shell { folder, ..shell.clone() }, true), (shell.clone(), false)].into());
                }
            }
            Command::Assign(name, word) => return Ok(either(&with(shell, name, &self.values(word, shell)?.concat())?)),
            Command::Group(list) => return self.list(list, shell),
            Command::Subshell(list) => drop(self.list(list, shell)?),
            Command::If(test, then, otherwise) => {
                let mut outcomes = Outcomes::new();
                for (shell, succeeded) in self.list(test, shell)? {
                    outcomes.extend(self.list(if succeeded { then } else { otherwise }, &shell)?);
                }
                return Ok(outcomes);
            }
            Command::For(name, words, body) => {
                let values = self.arguments(words, shell)?;
                require(!values.is_empty(), Doubt::Syntax)?;
                for value in values.iter().filter(|value| *value != SEVERAL) {
                    self.round(body, &with(shell, name, value)?)?;
                }
            }
            Command::EachLine(name, body) => self.round(body, &with(shell, name, &UNKNOWN.to_string())?)?,
        }
        Ok(either(shell))
    }

    /// A loop's round must end where it began, so it does not matter which others run. Its variables are forgotten.
    fn round(&self, body: &List, shell: &Shell) -> Checked {
        require(self.list(body, shell)?.iter().all(|(after, _)| after.folder == shell.folder), Doubt::Syntax)
    }
}

fn either(shell: &Shell) -> Outcomes {
    [(shell.clone(), true), (shell.clone(), false)].into()
}

/// A variable is set only once, so that no loop can change one.
fn with(shell: &Shell, name: &str, value: &str) -> Checked<Shell> {
    let mut shell = shell.clone();
    require(shell.variables.insert(name.into(), value.into()).is_none(), Doubt::Syntax)?;
    Ok(shell)
}
