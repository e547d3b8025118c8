//! What Codex's own config has to say. It stays in force for its providers, so its MCP servers are turned off by name.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use toml::{Table, Value};

use crate::fault::{Reason, Result};
use crate::{Auth, variable};

/// For each of its two nested loops.
const RETRIES: i64 = 2;

pub(super) enum Login {
    Known(Option<Auth>),
    /// The variable that should hold the key.
    Lacks(String),
    /// It may be in the system's keyring.
    Unseen,
}

pub(super) struct Settings {
    pub login: Login,
    /// Those that its providers read.
    pub variables: Vec<String>,
    servers: Table,
    providers: Table,
}

impl Settings {
    pub(super) fn read(workspace: &Path) -> Result<Self> {
        let home = variable("CODEX_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".codex")));
        let home = home.unwrap_or_default();
        let own = [load(&home)?, load("/etc/codex".as_ref())?];
        let workspace = std::path::absolute(workspace).unwrap_or_default();
        let projects = workspace.ancestors().map(|folder| load(&folder.join(".codex"))).collect::<Result<Vec<_>>>()?;

        let mut servers = Table::new();
        for (name, server) in own.iter().chain(&projects).flat_map(|config| entries(config, "mcp_servers")) {
            // Codex may not load the project that defines it, and rejects a server with no way to reach it.
            let reach = if server.contains_key("url") { ("url", "http://off.invalid") } else { ("command", "off") };
            let off = [("enabled".into(), false.into()), (reach.0.into(), reach.1.into())];
            servers.entry(name).or_insert(Table::from_iter(off).into());
        }

        let defined: Vec<_> = own.iter().flat_map(|config| entries(config, "model_providers")).collect();
        let (mut variables, mut providers) = (Vec::new(), Table::new());
        for (name, provider) in &defined {
            let headers =
                provider.get("env_http_headers").and_then(Value::as_table).into_iter().flat_map(Table::values);
            variables.extend(headers.chain(provider.get("env_key")).filter_map(Value::as_str).map(String::from));
            // A built-in provider takes no such setting.
            if provider.contains_key("base_url") {
                let bounded = ["request_max_retries", "stream_max_retries"].map(|key| {
                    (key.into(), provider.get(key).and_then(Value::as_integer).unwrap_or(RETRIES).min(RETRIES).into())
                });
                providers.entry(*name).or_insert(Table::from_iter(bounded).into());
            }
        }

        let chosen = own.iter().find_map(|config| config.get("model_provider")?.as_str()).unwrap_or("openai");
        let provider = defined.iter().find(|(name, _)| *name == chosen).map(|(_, provider)| provider);
        let setting = |key| provider.and_then(|provider| provider.get(key));
        let login = match setting("env_key").and_then(Value::as_str) {
            Some(name) if variable(name).is_none() => Login::Lacks(name.into()),
            Some(_) => Login::Known(Some(Auth::ApiKey)),
            None if chosen == "openai" || setting("requires_openai_auth") == Some(&true.into()) => openai_login(&home),
            None => Login::Known(None),
        };
        Ok(Self { login, variables, servers, providers })
    }

    /// Values for `-c`, which Codex merges into its own. As tables, since it would split a name at a dot.
    pub(super) fn overrides(&self) -> impl Iterator<Item = String> {
        let tables = [("mcp_servers", &self.servers), ("model_providers", &self.providers)];
        let tables = tables.into_iter().filter(|(_, table)| !table.is_empty());
        tables.map(|(key, table)| format!("{key}={}", Value::from(table.clone())))
    }
}

fn openai_login(home: &Path) -> Login {
    let stored = std::fs::read(home.join("auth.json")).unwrap_or_default();
    let stored: serde_json::Value = serde_json::from_slice(&stored).unwrap_or_default();
    if variable("CODEX_API_KEY").is_some() {
        Login::Known(Some(Auth::ApiKey))
    } else if stored["tokens"].is_object() || variable("CODEX_ACCESS_TOKEN").is_some() {
        Login::Known(Some(Auth::Subscription))
    } else if stored["OPENAI_API_KEY"].is_string() {
        // `codex exec` does not read the variable of that name.
        Login::Known(Some(Auth::ApiKey))
    } else {
        Login::Unseen
    }
}

/// A config that cannot be read is an error, since its servers could not be turned off.
fn load(folder: &Path) -> Result<Table> {
    let path = folder.join("config.toml");
    let unusable =
        |place: String, cause: &str| Reason::Misconfigured.because(format!("{}{place}: {cause}", path.display()));
    let text = match path
        .metadata()
        .and_then(|file| if file.is_file() { std::fs::read_to_string(&path) } else { Ok(String::new()) })
    {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => String::new(),
        read => read.map_err(|error| unusable(String::new(), &error.to_string()))?,
    };
    // The error's own text quotes the line, which may hold a key.
    text.parse().map_err(|error: toml::de::Error| {
        let breaks = text.bytes().take(error.span().unwrap_or_default().start).filter(|byte| *byte == b'\n').count();
        unusable(format!(", line {}", breaks + 1), error.message())
    })
}

fn entries<'a>(config: &'a Table, key: &str) -> impl Iterator<Item = (&'a String, &'a Table)> {
    let entries = config.get(key).and_then(Value::as_table).into_iter().flatten();
    entries.filter_map(|(name, entry)| Some((name, entry.as_table()?)))
}
