//! `claude -p`.

mod output;

use async_trait::async_trait;
use semver::Version;
use serde_json::{Value, json};

use super::program::Program;
use super::{Backend, Job, Received};
use crate::deadline::Deadline;
use crate::fault::{Fault, Reason, Result};
use crate::{Auth, Options, variable};

const MINIMUM: Version = Version::new(2, 1, 0);
/// An older one would take `auth status` for a prompt.
const TELLS_LOGIN: Version = Version::new(2, 1, 100);

#[rustfmt::skip]
const VARIABLES: &[&str] = &[
    "ANTHROPIC_*", "CLAUDE_CONFIG_DIR", "CLAUDE_CODE_OAUTH_TOKEN", "CLAUDE_CODE_CLIENT_CERT", "CLAUDE_CODE_CLIENT_KEY*",
    "CLAUDE_CODE_CERT_STORE", "CLAUDE_CODE_SKIP_*", "CLAUDE_CODE_DISABLE_*", "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
    "CLAUDE_CODE_TMPDIR", "CLAUDE_CODE_GIT_BASH_PATH", "API_TIMEOUT_MS", "DISABLE_*", "AWS_PROFILE", "AWS_REGION",
    // Without its switch, the diff would go to another provider than the user's.
    "CLAUDE_CODE_USE_*",
];
/// The switch for each cloud, and the credentials that are passed only when it is on.
const CLOUDS: &[(&str, &[&str])] = &[
    ("CLAUDE_CODE_USE_BEDROCK", &["AWS_*"]),
    ("CLAUDE_CODE_USE_MANTLE", &["AWS_*"]),
    ("CLAUDE_CODE_USE_ANTHROPIC_AWS", &["AWS_*"]),
    ("CLAUDE_CODE_USE_VERTEX", GOOGLE),
    ("CLAUDE_CODE_USE_ANTHROPIC_GOOGLE_CLOUD", GOOGLE),
    ("CLAUDE_CODE_USE_GATEWAY", &[]),
    ("CLAUDE_CODE_USE_FOUNDRY", &["AZURE_*"]),
];
const GOOGLE: &[&str] = &[
    "CLOUD_ML_REGION",
    "VERTEX_*",
    "GOOGLE_APPLICATION_CREDENTIALS",
    "GOOGLE_CLOUD_*",
    "GCLOUD_PROJECT",
    "CLOUDSDK_CONFIG",
];
const CLOUD_KEYS: &[&str] = &["AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AZURE_CLIENT_SECRET"];

/// The user's settings stay, as they may name a gateway or a key helper. The project's could run a command.
#[rustfmt::skip]
const LOCKED: &[&str] = &[
    "--no-session-persistence",
    "--setting-sources", "user",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--permission-mode", "dontAsk",
    "--tools", "Read,Grep,Glob",
];
/// As variables, which a version that lacks one ignores.
const SWITCHES: &[&str] = &[
    "CLAUDE_CODE_SAFE_MODE",
    // Otherwise `@PATH` in a diff would attach that file.
    "CLAUDE_CODE_DISABLE_ATTACHMENTS",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY",
    "DISABLE_AUTOUPDATER",
];
/// Its own ten retries take three minutes, even for a wrong key.
const RETRIES: u8 = 2;

pub(super) struct Claude {
    program: Program,
    default_model: String,
    uses_cloud: bool,
}

impl Claude {
    pub(super) async fn open(options: &Options, deadline: &Deadline) -> Result<Self> {
        let is_on = |switch| variable(switch).is_some_and(|value| !matches!(&*value, "0" | "false"));
        let clouds = CLOUDS.iter().filter(|(switch, _)| is_on(switch));
        let cloud: Vec<_> = clouds.flat_map(|(switch, names)| [&[*switch], *names].concat()).collect();
        Ok(Self {
            program: Program::find("claude", MINIMUM, &[VARIABLES, &cloud].concat(), options, deadline).await?,
            default_model: variable("ANTHROPIC_MODEL").unwrap_or("claude".into()),
            uses_cloud: !cloud.is_empty(),
        })
    }

    /// How the variables log it in, if they do.
    fn auth(&self) -> Option<Auth> {
        let has = |name| variable(name).is_some();
        let by_key = (has("ANTHROPIC_API_KEY") || has("ANTHROPIC_AUTH_TOKEN")).then_some(Auth::ApiKey);
        self.uses_cloud
            .then_some(Auth::Cloud)
            .or(by_key)
            .or(has("CLAUDE_CODE_OAUTH_TOKEN").then_some(Auth::Subscription))
    }
}

fn not_logged_in() -> Fault {
    Reason::NoKey.because("Claude Code is not logged in; run `claude` and log in, or set ANTHROPIC_API_KEY")
}

#[async_trait]
impl Backend for Claude {
    fn describe(&self) -> String {
        self.program.describe()
    }

    fn default_model(&self) -> Option<&str> {
        Some(&self.default_model)
    }

    fn key_names(&self) -> Vec<String> {
        CLOUD_KEYS.iter().map(|name| name.to_string()).collect()
    }

    async fn check_login(&self, deadline: &Deadline) -> Result<()> {
        if self.auth().is_some() || self.program.version < TELLS_LOGIN {
            return Ok(());
        }
        let status = self.program.probe(&["auth", "status"], deadline).await?;
        let status: Value = serde_json::from_slice(status.stdout.bytes()).unwrap_or_default();
        if status["loggedIn"] == false { Err(not_logged_in()) } else { Ok(()) }
    }

    async fn ask(&self, job: &Job<'_>, received: &mut Received) -> Result<()> {
        // With hooks off, `path-guard` no longer stands before these.
        let settings = json!({"disableAllHooks": true, "permissions": {"deny": ["Read(**/.env)", "Read(**/.env.*)"]}});
        let retries = variable("CLAUDE_CODE_MAX_RETRIES").and_then(|count| count.parse().ok()).unwrap_or(RETRIES);
        // It would run this as a command of its own, and ask no model.
        let lead = if job.prompt.trim_start().starts_with('/') { "The prompt:\n" } else { "" };
        let command = (SWITCHES.iter().fold(self.program.command.clone(), |command, name| command.env(name, "1")))
            .env("CLAUDE_CODE_MAX_RETRIES", retries.min(RETRIES).to_string())
            .args(["-p", "--output-format", "json", "--verbose"])
            .args(LOCKED)
            .args(["--settings", &settings.to_string(), "--max-turns", &job.max_turns.to_string()])
            .args(job.model.iter().flat_map(|model| ["--model", model]))
            .args(job.instructions.iter().flat_map(|text| ["--append-system-prompt", text]))
            .args(job.schema.iter().flat_map(|schema| ["--json-schema".into(), schema.to_string()]))
            .stdin([lead, job.prompt].concat().into_bytes());
        received.auth = self.auth();
        let finished = self.program.run(command, job, received).await?;
        let read = output::read(&finished.stdout.text(), job.request.schema.is_some(), received);
        self.program.conclude(&finished, read)
    }
}
