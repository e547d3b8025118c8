//! The login that `docker login`, `podman login` or `oras login` stored for a registry.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use hookwell_executor::{Command, Environment, Outcome};
use hookwell_host::files;
use oci_client::secrets::RegistryAuth;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Logins {
    auths: BTreeMap<String, Stored>,
    cred_helpers: BTreeMap<String, String>,
    creds_store: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Stored {
    auth: Option<String>,
    identitytoken: Option<String>,
    registrytoken: Option<String>,
}

pub(super) enum Login {
    Ready(RegistryAuth),
    /// An OAuth refresh token, for which the registry's token server gives a short-lived one.
    Identity(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct FromHelper {
    username: String,
    secret: String,
}

pub(super) async fn find(registry: &str, repository: &str) -> Result<Login> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = std::env::home_dir();
    let docker =
        variable("DOCKER_CONFIG").or_else(|| Some(home.as_ref()?.join(".docker"))).map(|it| it.join("config.json"));
    let podman = [variable("XDG_RUNTIME_DIR"), home.map(|home| home.join(".config"))];
    let podman = podman.into_iter().flatten().map(|folder| folder.join("containers/auth.json"));
    for path in variable("REGISTRY_AUTH_FILE").into_iter().chain(docker).chain(podman) {
        let Some(text) = files::read_text(&path)? else { continue };
        let found = in_file(text.trim_start_matches('\u{feff}'), registry, repository).await;
        if let Some(login) =
            found.with_context(|| format!("cannot read the login for {registry} in {}", path.display()))?
        {
            return Ok(login);
        }
    }
    Ok(Login::Ready(RegistryAuth::Anonymous))
}

async fn in_file(text: &str, registry: &str, repository: &str) -> Result<Option<Login>> {
    // serde's own message could quote a password.
    let logins: Logins =
        serde_json::from_str(text).or_else(|error| bail!("line {} is not as expected", error.line()))?;
    let server = if registry == "docker.io" { "https://index.docker.io/v1/" } else { registry };
    if let Some(helper) = logins.cred_helpers.get(registry).or(logins.creds_store.as_ref()).filter(|it| !it.is_empty())
    {
        let program = format!("docker-credential-{helper}");
        let finished =
            Command::new(&program).arg("get").stdin(server.as_bytes()).environment(Environment::inherit()).run().await;
        match (finished.outcome, serde_json::from_slice(finished.stdout.bytes())) {
            (Outcome::Completed, Ok(FromHelper { username, secret })) if username == "<token>" => {
                return Ok(Some(Login::Identity(secret)));
            }
            (Outcome::Completed, Ok(FromHelper { username, secret })) => {
                return Ok(Some(Login::Ready(RegistryAuth::Basic(username, secret))));
            }
            // It has none for this registry.
            (Outcome::Completed, Err(_)) => {}
            (outcome, _) => eprintln!("warning: {program} gave no login ({}), so none is used.", outcome.as_str()),
        }
    }
    let fitting = logins.auths.into_iter().filter_map(|(key, stored)| Some((fit(&key, registry, repository)?, stored)));
    Ok(match fitting.max_by_key(|(length, _)| *length).map(|(_, stored)| stored) {
        Some(Stored { registrytoken: Some(token), .. }) if !token.is_empty() => {
            Some(Login::Ready(RegistryAuth::Bearer(token)))
        }
        Some(Stored { identitytoken: Some(token), .. }) if !token.is_empty() => Some(Login::Identity(token)),
        Some(Stored { auth: Some(encoded), .. }) if !encoded.is_empty() => {
            let decoded = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            let (user, password) =
                decoded.as_ref().and_then(|it| it.split_once(':')).context("it is not user:password in base64")?;
            Some(Login::Ready(RegistryAuth::Basic(user.into(), password.into())))
        }
        _ => None,
    })
}

/// How closely a login's key fits, if it does. podman's may name a part of the registry. Docker's may be a URL,
/// whose path means nothing.
fn fit(key: &str, registry: &str, repository: &str) -> Option<usize> {
    let (is_url, rest) = key.split_once("://").map_or((false, key), |(_, rest)| (true, rest));
    let (host, path) = rest.split_once('/').unwrap_or((rest, ""));
    let path = if is_url { "" } else { path.trim_end_matches('/') };
    let is_host = host == registry || (registry == "docker.io" && host == "index.docker.io");
    let is_above = path.is_empty() || format!("{repository}/").starts_with(&format!("{path}/"));
    (is_host && is_above).then_some(path.len() + usize::from(!is_url))
}
