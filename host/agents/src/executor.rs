//! Runs extensions' commands, supervised as native hooks are.

use hookwell_executor::{Command, Environment, Labels, Outcome};
use hookwell_host::native::async_trait;
use hookwell_host::reach::{CommandOutput, CommandRequest, Exec, ReachError};

/// Where toolchain managers keep the programs on the `PATH`, which do not start without them.
const TOOLCHAINS: [&str; 7] =
    ["CARGO_HOME", "RUSTUP_HOME", "PYENV_ROOT", "VIRTUAL_ENV", "GOROOT", "JAVA_HOME", "XDG_CONFIG_HOME"];

/// Runs the commands that extensions were granted on `hookwell-executor`. Give it to `HostBuilder::exec`.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Executor;

#[async_trait]
impl Exec for Executor {
    async fn run(&self, request: CommandRequest) -> Result<CommandOutput, ReachError> {
        let [program, arguments @ ..] = &request.argv[..] else { return Err(ReachError::new("invalid", "no program")) };
        let mut labels = Labels::new("", "exec");
        (labels.mode, labels.source) = ("sync".into(), request.name);
        let command = request.env.iter().fold(Command::new(program), |command, (name, value)| command.env(name, value));
        let finished = command
            .args(arguments)
            .cwd(request.cwd)
            .absolute_path()
            .stdin(request.input)
            .environment(request.pass_env.iter().fold(Environment::allow(TOOLCHAINS), Environment::pass))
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
                return Ok(ran);
            }
            (Outcome::Timeout, _) => ("timeout", format!("it took more than {} ms", request.timeout.as_millis())),
            (_, Some(error)) if error.kind() == std::io::ErrorKind::NotFound => ("not-found", error.to_string()),
            (outcome, error) => ("failed", error.map_or(outcome.as_str().into(), |error| error.to_string())),
        };
        let mut error = ReachError::new(code, format!("{program}: {cause}"));
        error.output = (code == "timeout").then(|| [finished.stdout.text(), finished.stderr.text()].concat());
        Err(error)
    }
}
