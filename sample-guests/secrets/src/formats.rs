//! The known formats of one-line keys, indexed at compile time: every call is
//! a fresh instance, so whatever is built at run time is built on every call.

use crate::alphabet::{ANY_BASE64, Alphabet, BASE32, BASE62, BASE64, CAPITALS, DOTTED, HEX, URL_SAFE};

pub(crate) const PRIVATE_KEY: &str = "private-key";
pub(crate) const CUSTOM_KEY: &str = "custom-key";
pub(crate) const NAMED_SECRET: &str = "named-secret";

/// Issuers lengthen their keys, so only a prefix that could occur by chance comes with a longest body.
pub(crate) const OPEN: usize = usize::MAX;

/// A prefix, then a body of `shortest..=longest` characters.
pub(crate) struct Format<'a> {
    pub(crate) kind: &'static str,
    pub(crate) prefix: &'a str,
    /// The prefix is the name that the key is assigned to, and no part of it.
    pub(crate) labelled: bool,
    pub(crate) alphabet: &'static Alphabet,
    pub(crate) shortest: usize,
    pub(crate) longest: usize,
}

pub(crate) static FORMATS: &[Format] = &[
    token("1password-token", "ops_eyJ", &ANY_BASE64, 100, OPEN),
    token("age-secret-key", "AGE-SECRET-KEY-1", &CAPITALS, 58, OPEN),
    token("anthropic-key", "sk-ant-", &URL_SAFE, 80, OPEN),
    token("atlassian-token", "ATATT3", &ANY_BASE64, 100, OPEN),
    token("aws-access-key-id", "AKIA", &BASE32, 16, 16),
    token("aws-access-key-id", "ASIA", &BASE32, 16, 16),
    token("aws-bedrock-key", "ABSKQmVkcm9ja0FQSUtleS", &BASE64, 80, OPEN),
    token("aws-bedrock-key", "bedrock-api-key-", &BASE64, 100, OPEN),
    labelled("aws-secret-key", "secret_access_key", &BASE64, 40, 40),
    labelled("aws-secret-key", "SECRET_ACCESS_KEY", &BASE64, 40, 40),
    labelled("aws-secret-key", "SecretAccessKey", &BASE64, 40, 40),
    labelled("aws-secret-key", "secretAccessKey", &BASE64, 40, 40),
    labelled("aws-session-token", "aws_session_token", &BASE64, 200, OPEN),
    labelled("aws-session-token", "AWS_SESSION_TOKEN", &BASE64, 200, OPEN),
    labelled("aws-session-token", "SessionToken", &BASE64, 200, OPEN),
    labelled("azure-key", "AccountKey", &BASE64, 44, 88),
    labelled("azure-key", "SharedAccessKey", &BASE64, 44, 88),
    token("databricks-token", "dapi", &HEX, 32, 32),
    token("digitalocean-token", "doo_v1_", &HEX, 64, OPEN),
    token("digitalocean-token", "dop_v1_", &HEX, 64, OPEN),
    token("digitalocean-token", "dor_v1_", &HEX, 64, OPEN),
    token("docker-token", "dckr_pat_", &URL_SAFE, 27, OPEN),
    token("docker-token", "dckr_oat_", &URL_SAFE, 27, OPEN),
    token("doppler-token", "dp.pt.", &DOTTED, 40, OPEN),
    token("doppler-token", "dp.st.", &DOTTED, 40, OPEN),
    token("doppler-token", "dp.sa.", &DOTTED, 40, OPEN),
    token("doppler-token", "dp.ct.", &DOTTED, 40, OPEN),
    token("fly-token", "fm2_", &BASE64, 100, OPEN),
    token("github-token", "ghp_", &BASE62, 36, OPEN),
    token("github-token", "gho_", &BASE62, 36, OPEN),
    token("github-token", "ghu_", &BASE62, 36, OPEN),
    token("github-token", "ghr_", &BASE62, 36, OPEN),
    token("github-token", "ghs_", &DOTTED, 36, OPEN),
    token("github-token", "github_pat_", &URL_SAFE, 82, OPEN),
    token("gitlab-token", "glpat-", &DOTTED, 20, OPEN),
    token("gitlab-token", "gldt-", &DOTTED, 20, OPEN),
    token("gitlab-token", "glrt-", &DOTTED, 20, OPEN),
    token("gitlab-token", "glptt-", &DOTTED, 20, OPEN),
    token("gitlab-token", "glcbt-", &DOTTED, 20, OPEN),
    token("gitlab-token", "gloas-", &DOTTED, 20, OPEN),
    token("gitlab-token", "glagent-", &DOTTED, 20, OPEN),
    token("google-api-key", "AIza", &URL_SAFE, 35, 35),
    token("google-oauth-secret", "GOCSPX-", &URL_SAFE, 28, OPEN),
    token("google-oauth-token", "ya29.", &DOTTED, 50, OPEN),
    token("grafana-token", "glsa_", &URL_SAFE, 41, OPEN),
    token("grafana-token", "glc_", &BASE64, 32, OPEN),
    token("groq-key", "gsk_", &BASE62, 48, OPEN),
    token("huggingface-token", "hf_", &BASE62, 34, 40),
    token("linear-key", "lin_api_", &BASE62, 40, OPEN),
    token("notion-token", "ntn_", &BASE62, 46, OPEN),
    token("npm-token", "npm_", &BASE62, 36, OPEN),
    token("openai-key", "sk-proj-", &URL_SAFE, 48, OPEN),
    token("openai-key", "sk-svcacct-", &URL_SAFE, 48, OPEN),
    token("openai-key", "sk-admin-", &URL_SAFE, 48, OPEN),
    token("openai-key", "sk-", &BASE62, 48, 48),
    token("openrouter-key", "sk-or-v1-", &HEX, 64, OPEN),
    token("perplexity-key", "pplx-", &BASE62, 48, OPEN),
    token("planetscale-token", "pscale_tkn_", &DOTTED, 32, OPEN),
    token("planetscale-token", "pscale_pw_", &DOTTED, 32, OPEN),
    token("planetscale-token", "pscale_oauth_", &DOTTED, 32, OPEN),
    token("postman-key", "PMAK-", &URL_SAFE, 59, OPEN),
    token("pulumi-token", "pul-", &HEX, 40, 40),
    token("pypi-token", "pypi-AgE", &URL_SAFE, 60, OPEN),
    token("replicate-token", "r8_", &BASE62, 37, 37),
    token("rubygems-key", "rubygems_", &HEX, 48, OPEN),
    token("sendgrid-key", "SG.", &DOTTED, 66, 67),
    token("sentry-token", "sntrys_", &ANY_BASE64, 60, OPEN),
    token("sentry-token", "sntryu_", &HEX, 64, OPEN),
    token("shopify-token", "shpat_", &HEX, 32, OPEN),
    token("shopify-token", "shpca_", &HEX, 32, OPEN),
    token("shopify-token", "shppa_", &HEX, 32, OPEN),
    token("shopify-token", "shpss_", &HEX, 32, OPEN),
    token("slack-token", "xoxb-", &URL_SAFE, 30, OPEN),
    token("slack-token", "xoxp-", &URL_SAFE, 30, OPEN),
    token("slack-token", "xoxe-", &URL_SAFE, 30, OPEN),
    token("slack-token", "xapp-", &URL_SAFE, 30, OPEN),
    token("slack-webhook", "hooks.slack.com/services/", &BASE64, 43, OPEN),
    token("stripe-key", "sk_live_", &BASE62, 24, OPEN),
    token("stripe-key", "rk_live_", &BASE62, 24, OPEN),
    token("stripe-webhook-secret", "whsec_", &BASE64, 32, OPEN),
    token("supabase-key", "sbp_", &HEX, 40, OPEN),
    token("supabase-key", "sb_secret_", &URL_SAFE, 31, OPEN),
    token("tailscale-key", "tskey-", &URL_SAFE, 40, OPEN),
    token("vault-token", "hvs.", &URL_SAFE, 90, OPEN),
    token("vault-token", "hvb.", &URL_SAFE, 90, OPEN),
    token("xai-key", "xai-", &BASE62, 80, OPEN),
    // The first line of a private key, encoded once more as in a kubeconfig or a Kubernetes secret.
    token(PRIVATE_KEY, "LS0tLS1CRUdJTiBSU0EgUFJJVkFU", &BASE64, 100, OPEN),
    token(PRIVATE_KEY, "LS0tLS1CRUdJTiBQUklWQVRFIEtF", &BASE64, 100, OPEN),
    token(PRIVATE_KEY, "LS0tLS1CRUdJTiBFQyBQUklWQVRF", &BASE64, 100, OPEN),
    token(PRIVATE_KEY, "LS0tLS1CRUdJTiBPUEVOU1NIIFBS", &BASE64, 100, OPEN),
];

/// For each of a prefix's first bytes, the formats that have that byte there: one bit a format.
static INDEX: [[u128; 256]; 3] = {
    let mut index = [[0; 256]; 3];
    let mut format = 0;
    while format < FORMATS.len() {
        let mut place = 0;
        while place < index.len() {
            index[place][FORMATS[format].prefix.as_bytes()[place] as usize] |= 1 << format;
            place += 1;
        }
        format += 1;
    }
    index
};

/// The formats whose prefix starts with the first three bytes of `text`.
pub(crate) fn candidates(text: &[u8]) -> impl Iterator<Item = &'static Format<'static>> {
    let mut bits = match *text {
        [a, b, c, ..] => INDEX[0][usize::from(a)] & INDEX[1][usize::from(b)] & INDEX[2][usize::from(c)],
        _ => 0,
    };
    std::iter::from_fn(move || {
        (bits != 0).then(|| {
            let format = &FORMATS[bits.trailing_zeros() as usize];
            bits &= bits - 1;
            format
        })
    })
}

/// The format of a prefix from the user's settings.
pub(crate) fn custom(prefix: &str) -> Format<'_> {
    token(CUSTOM_KEY, prefix, &URL_SAFE, 16, OPEN)
}

pub(crate) fn kinds() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().map(|format| format.kind).chain([CUSTOM_KEY, NAMED_SECRET])
}

const fn token<'a>(
    kind: &'static str,
    prefix: &'a str,
    alphabet: &'static Alphabet,
    shortest: usize,
    longest: usize,
) -> Format<'a> {
    Format { kind, prefix, labelled: false, alphabet, shortest, longest }
}

const fn labelled<'a>(
    kind: &'static str,
    label: &'a str,
    alphabet: &'static Alphabet,
    shortest: usize,
    longest: usize,
) -> Format<'a> {
    Format { labelled: true, ..token(kind, label, alphabet, shortest, longest) }
}
