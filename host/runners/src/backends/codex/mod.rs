//! `codex exec`.

mod events;
mod settings;

use std::io::Write;
use std::path::Path;

use async_trait::async_trait;
use semver::Version;

use self::settings::{Login, Settings};
use super::program::Program;
use super::{Backend, Job, Received};
use crate::deadline::Deadline;
use crate::fault::{Reason, Result};
use crate::{Auth, MARKER, Options};

/// The oldest that is known to have these flags.
const MINIMUM: Version = Version::new(0, 122, 0);
const MAX_CHARACTERS: usize = 1 << 20;
const VARIABLES: &[&str] = &["OPENAI_*", "CODEX_HOME", "CODEX_API_KEY", "CODEX_ACCESS_TOKEN", "CODEX_CA_CERTIFICATE"];

/// A rule that allows a command also lets it out of the sandbox.
const LOCKED: &[&str] = &["-s", "read-only", "--ignore-rules", "--ephemeral", "--skip-git-repo-check"];
/// Not `--disable`, which fails for a feature that this version does not know.
const OVERRIDES: &[&str] = &[
    "approval_policy=\"never\"",
    "features.hooks=false",
    "features.codex_hooks=false",
    "features.plugins=false",
    "features.apps=false",
    "features.memories=false",
    "features.unbounded_connection_retries=false",
    "notify=[]",
    "web_search=\"disabled\"",
    // The commands that it runs get no key.
    "shell_environment_policy.inherit=\"core\"",
];

/// A command that the sandbox could not start is in no event, only in the log of tools' results.
const LOG: &str = "error,codex_otel.log_only[{tool_name}]=info";

pub(super) struct Codex {
    program: Program,
    settings: Settings,
    auth: Option<Auth>,
}

impl Codex {
    pub(super) async fn open(options: &Options, workspace: &Path, deadline: &Deadline) -> Result<Self> {
        let settings = Settings::read(workspace)?;
        let variables: Vec<_> =
            settings.variables.iter().map(String::as_str).chain(VARIABLES.iter().copied()).collect();
        let program = Program::find("codex", MINIMUM, &variables, options, deadline).await?;
        let auth = match &settings.login {
            Login::Known(auth) => *auth,
            Login::Lacks(name) => {
                return Err(Reason::NoKey.because(format!("Codex's provider takes its key from {name}; set that")));
            }
            // A run would send the prompt without a key, several times.
            Login::Unseen => {
                let status = program.probe(&["login", "status"], deadline).await?;
                let said = [status.stdout.text(), status.stderr.text()].concat();
                if said.contains("Not logged in") {
                    return Err(
                        Reason::NoKey.because("Codex is not logged in; run `codex login`, or set CODEX_API_KEY")
                    );
                }
                let ways = [("ChatGPT", Auth::Subscription), ("API key", Auth::ApiKey)];
                ways.into_iter().find_map(|(words, auth)| said.contains(words).then_some(auth))
            }
        };
        Ok(Self { program, settings, auth })
    }
}

#[async_trait]
impl Backend for Codex {
    fn describe(&self) -> String {
        self.program.describe()
    }

    fn key_names(&self) -> Vec<String> {
        self.settings.variables.clone()
    }

    async fn ask(&self, job: &Job<'_>, received: &mut Received) -> Result<()> {
        if job.prompt.len() > MAX_CHARACTERS && job.prompt.chars().count() > MAX_CHARACTERS {
            return Err(Reason::PromptTooLarge.because(format!("Codex takes at most {MAX_CHARACTERS} characters")));
        }
        let schema = job.schema.map(|schema| {
            let mut file = tempfile::Builder::new().prefix("hookwell-schema-").suffix(".json").tempfile()?;
            file.write_all(schema.to_string().as_bytes()).map(|()| file)
        });
        let unwritten = |error| Reason::Misconfigured.because(format!("cannot write the schema for Codex: {error}"));
        let schema = schema.transpose().map_err(unwritten)?;

        let instructions = job.instructions.as_deref().map(toml::Value::from);
        let overrides = (OVERRIDES.iter().map(|setting| setting.to_string()))
            .chain([format!("shell_environment_policy.set.{MARKER}=\"1\"")])
            .chain(self.settings.overrides())
            .chain(instructions.map(|text| format!("developer_instructions={text}")));
        let command = (self.program.command.clone())
            .env("RUST_LOG", LOG)
            .args(["exec", "-", "--json"])
            .args(LOCKED)
            .args(overrides.flat_map(|setting| ["-c".into(), setting]))
            .args(job.model.iter().flat_map(|model| ["--model", model]))
            .args(schema.iter().flat_map(|file| ["--output-schema".as_ref(), file.path()]))
            .stdin(job.prompt.as_bytes());
        received.auth = self.auth;
        let finished = self.program.run(command, job, received).await?;
        let read = events::read(&finished.stdout.text(), &finished.stderr.text(), received);
        self.program.conclude(&finished, read)
    }
}
