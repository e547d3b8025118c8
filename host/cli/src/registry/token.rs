//! Trades an identity token, as Azure's logins are, for one that the registry takes.

use anyhow::{Context, Result, ensure};
use oci_client::Reference;
use oci_client::secrets::RegistryAuth;
use reqwest::header::{CONTENT_TYPE, WWW_AUTHENTICATE};
use reqwest::redirect::Policy;
use serde_json::Value;
use url::Url;

use super::{PATIENCE, is_local};

/// `actions` is `pull`, or `pull,push`.
pub(super) async fn exchange(reference: &Reference, identity: &str, actions: &str) -> Result<RegistryAuth> {
    let client = |url: &Url| {
        // A redirect would carry the token to another server.
        let builder = reqwest::Client::builder().redirect(Policy::none()).timeout(PATIENCE);
        if is_local(url.authority()) { builder.no_proxy() } else { builder }.build()
    };
    let registry = reference.resolve_registry();
    let start = Url::parse(&format!("{}://{registry}/v2/", if is_local(registry) { "http" } else { "https" }))?;
    let answer = client(&start)?.get(start).send().await?;
    let header = answer.headers().get(WWW_AUTHENTICATE).and_then(|header| header.to_str().ok()).unwrap_or_default();
    let challenges = http_auth::parse_challenges(header).unwrap_or_default();
    let Some(challenge) = challenges.iter().find(|challenge| challenge.scheme.eq_ignore_ascii_case("bearer")) else {
        return Ok(RegistryAuth::Anonymous);
    };
    let parameter =
        |name| challenge.params.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|it| it.1.to_unescaped());
    let realm: Url =
        parameter("realm").context("it names no token server")?.parse().context("its token server is no URL")?;
    ensure!(realm.scheme() == "https" || is_local(realm.authority()), "its token server does not use HTTPS");
    let form = url::form_urlencoded::Serializer::new(String::new())
        .extend_pairs([("grant_type", "refresh_token"), ("refresh_token", identity), ("client_id", "hookwell")])
        .append_pair("service", &parameter("service").unwrap_or_default())
        .append_pair("scope", &format!("repository:{}:{actions}", reference.repository()))
        .finish();
    let request = client(&realm)?.post(realm).header(CONTENT_TYPE, "application/x-www-form-urlencoded").body(form);
    let answer: Value = request.send().await?.error_for_status()?.json().await?;
    let token =
        answer["access_token"].as_str().or(answer["token"].as_str()).context("its token server gave no token")?;
    Ok(RegistryAuth::Bearer(token.into()))
}
