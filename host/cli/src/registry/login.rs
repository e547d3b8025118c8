//! The login that `docker login`, `podman login` or `oras login` stored for a registry.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use base64::prelude::{BASE64_STANDARD, Engine};
use hookwell_executor::{Command, Environment, Outcome};
use oci_client::secrets::RegistryAuth;
use serde::Deserialize;

use crate::files;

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
    registrytoken: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct FromHelper {
    username: String,
    secret: String,
}

pub(super) async fn find(registry: &str) -> Result<RegistryAuth> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let home = std::env::home_dir();
    let docker =
        variable("DOCKER_CONFIG").or_else(|| Some(home.as_ref()?.join(".docker"))).map(|it| it.join("config.json"));
    let podman = [variable("XDG_RUNTIME_DIR"), home.map(|home| home.join(".config"))];
    let podman = podman.into_iter().flatten().map(|folder| folder.join("containers/auth.json"));
    for path in variable("REGISTRY_AUTH_FILE").into_iter().chain(docker).chain(podman) {
        let Some(text) = files::read_text(&path)? else { continue };
        let found = in_file(text.trim_start_matches('\u{feff}'), registry).await;
        if let Some(login) =
            found.with_context(|| format!("cannot read the login for {registry} in {}", path.display()))?
        {
            return Ok(login);
        }
    }
    Ok(RegistryAuth::Anonymous)
}

async fn in_file(text: &str, registry: &str) -> Result<Option<RegistryAuth>> {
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
            (Outcome::Completed, Ok(FromHelper { username, secret })) => {
                return Ok(Some(RegistryAuth::Basic(username, secret)));
            }
            // It has none for this registry.
            (Outcome::Completed, Err(_)) => {}
            (outcome, _) => eprintln!("warning: {program} gave no login ({}), so none is used.", outcome.as_str()),
        }
    }
    let host = |key: &str| key.split_once("://").map_or(key, |(_, rest)| rest).split('/').next().map(String::from);
    Ok(match logins.auths.into_iter().find(|(key, _)| host(key) == host(server)).map(|(_, stored)| stored) {
        Some(Stored { registrytoken: Some(token), .. }) => Some(RegistryAuth::Bearer(token)),
        Some(Stored { auth: Some(encoded), .. }) if !encoded.is_empty() => {
            let decoded = BASE64_STANDARD.decode(encoded).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            let (user, password) =
                decoded.as_ref().and_then(|it| it.split_once(':')).context("it is not user:password in base64")?;
            Some(RegistryAuth::Basic(user.into(), password.into()))
        }
        _ => None,
    })
}
