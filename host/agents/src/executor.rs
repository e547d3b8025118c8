//! Runs extensions' commands, supervised as native hooks are.

use std::path::PathBuf;

use hookwell_executor::{Command, Environment, Labels, Outcome};
use hookwell_host::native::async_trait;
use hookwell_host::reach::{CommandOutput, CommandRequest, Exec, ReachError};

use crate::confine::{self, Scene};

/// Runs the commands that extensions were granted on `hookwell-executor`. Give it to `HostBuilder::exec`.
#[derive(Clone, Debug, Default)]
pub struct Executor {
    private: Vec<PathBuf>,
}

impl Executor {
    /// Keeps these folders from every confined command, whatever it was granted.
    #[must_use]
    pub fn hiding(mut self, folders: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        self.private.extend(folders.into_iter().map(Into::into));
        self
    }
}

#[async_trait]
impl Exec for Executor {
    fn why_not_confining(&self) -> Option<&str> {
        hookwell_executor::why_not_confining()
    }

    async fn run(&self, request: CommandRequest) -> Result<CommandOutput, ReachError> {
        let [program, arguments @ ..] = &request.argv[..] else { return Err(ReachError::new("invalid", "no program")) };
        let mut labels = Labels::new("", "exec");
        (labels.mode, labels.source) = ("sync".into(), request.name.clone());
        let mut command = request.env.iter().fold(Command::new(program), |it, (name, value)| it.env(name, value));
        let mut note = None;
        if let Some(confinement) = request.confinement {
            // The other words may be the extension's choice.
            let line = arguments.get(1).filter(|_| program == "sh" && arguments[0] == "-c");
            let words = line.map_or_else(|| vec![program.clone()], |line| confine::words_of(line));
            let words = if request.is_the_users { words } else { Vec::new() };
            let (root, workspace, private) = (request.repository, request.workspace, self.private.clone());
            let reach = Scene { root, workspace, private, words }.reach(confinement).await;
            let reach = reach.map_err(|cause| ReachError::new("limit", format!("{program}: {cause}")))?;
            note = Some(reach.note(&format!("[extensions.{}] in config.toml", request.extension)));
            command = command.confine(reach.paths);
        }
        let finished = command
            .args(arguments)
            .cwd(request.cwd)
            .absolute_path()
            .stdin(request.input)
            .environment(request.pass_env.iter().fold(confine::environment(), Environment::pass))
            .timeout(request.timeout)
            .output_limit(request.output_limit)
            .labels(labels)
            .run()
            .await;
        let (code, cause) = match (finished.outcome, finished.error) {
            (Outcome::Completed, _) => {
                let mut ran = CommandOutput::default();
                (ran.output, ran.error_output) = (finished.stdout.bytes().into(), finished.stderr.bytes().into());
                (ran.exit_code, ran.truncated) =
                    (finished.exit_code, finished.stdout.omitted() + finished.stderr.omitted() > 0);
                ran.note =
                    note.filter(|_| ran.exit_code != Some(0)).map(|it| format!("`{}` failed. {it}", request.name));
                return Ok(ran);
            }
            (Outcome::Timeout, _) => ("timeout", format!("it took more than {} ms", request.timeout.as_millis())),
            (_, Some(error)) if error.kind() == std::io::ErrorKind::NotFound => ("not-found", error.to_string()),
            (outcome, error) => ("failed", error.map_or(outcome.as_str().into(), |error| error.to_string())),
        };
        let note = note.filter(|_| code != "not-found").map_or(String::new(), |note| format!(". {note}"));
        let mut error = ReachError::new(code, format!("{program}: {cause}{note}"));
        error.output = (code == "timeout").then(|| [finished.stdout.text(), finished.stderr.text()].concat());
        Err(error)
    }
}
