//! Which of this process's variables a child gets.

use std::ffi::{OsStr, OsString};

/// What programs need to find their tools, their files and their language. A `*` at the end matches any rest.
#[rustfmt::skip]
const BASE: &[&str] = if cfg!(windows) {
    &[
        "PATH", "PATHEXT", "COMSPEC", "SYSTEMROOT", "SYSTEMDRIVE", "WINDIR", "TEMP", "TMP", "HOME", "HOMEDRIVE",
        "HOMEPATH", "USERNAME", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "PROGRAMDATA", "PROGRAMFILES",
        "PROGRAMFILES(X86)", "LANG",
    ]
} else {
    &["PATH", "HOME", "USER", "LOGNAME", "SHELL", "TMPDIR", "TZ", "TERM", "LANG", "LANGUAGE", "LC_*"]
};

/// Model providers' prefixes. Their variables, like agents', are withheld if they also hold one of [`SECRET_WORDS`].
#[rustfmt::skip]
const PROVIDERS: &[&str] = &[
    "AI_GATEWAY_", "ANTHROPIC_", "AWS_BEARER_", "AZURE_AI_", "AZURE_OPENAI_", "CEREBRAS_", "CHATGPT_", "COHERE_",
    "DASHSCOPE_", "DEEPSEEK_", "FIREWORKS_", "GOOGLE_GENERATIVE_AI_", "GROK_", "GROQ_", "HF_", "HUGGINGFACE_",
    "HUGGING_FACE_", "LITELLM_", "LLAMA_", "MINIMAX_", "MISTRAL_", "MOONSHOT_", "OLLAMA_", "OPENAI_",
    "OPENROUTER_", "PERPLEXITY_", "REPLICATE_", "TOGETHER_", "XAI_", "ZAI_", "ZHIPUAI_",
];

/// Whole words between underscores, so that `OPENAI_MAX_OUTPUT_TOKENS` is no secret.
const SECRET_WORDS: &[&str] = &["KEY", "APIKEY", "TOKEN", "SECRET", "PASSWORD", "PASSPHRASE", "HEADERS"];

/// Secrets that the rule above misses.
const SECRETS: &[&str] = &["AZURE_API_KEY", "CO_API_KEY", "GOOGLE_API_KEY", "GOOGLE_CLOUD_ACCESS_TOKEN"];

/// Which of this process's variables a child gets. The default is [`Environment::allow`] with no further names.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Environment {
    inherit: bool,
    named: Vec<OsString>,
}

impl Environment {
    /// Only these variables, and a base: `PATH`, `HOME`, `USER`, `LOGNAME`, `SHELL`, `TMPDIR`, `TZ`, `TERM` and the
    /// locale's, or what stands for them on Windows.
    pub fn allow(names: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Self {
        names.into_iter().fold(Self::default(), Self::pass)
    }

    /// Every variable but model providers' keys and agents' own tokens. Other secrets, such as `GITHUB_TOKEN`, pass.
    pub fn inherit() -> Self {
        Self { inherit: true, named: Vec::new() }
    }

    /// Lets this variable through, even if it is a key.
    pub fn pass(mut self, name: impl AsRef<OsStr>) -> Self {
        self.named.push(name.as_ref().into());
        self
    }

    /// Whether a child would get this variable.
    pub fn passes(&self, name: impl AsRef<OsStr>) -> bool {
        let name = name.as_ref();
        self.named.iter().any(|named| same_name(named, name))
            || if self.inherit { !is_secret(&name.to_string_lossy().to_ascii_uppercase()) } else { is_base(name) }
    }
}

pub(crate) fn same_name(one: &OsStr, other: &OsStr) -> bool {
    if cfg!(windows) { one.eq_ignore_ascii_case(other) } else { one == other }
}

fn is_base(name: &OsStr) -> bool {
    BASE.iter().any(|base| match base.strip_suffix('*') {
        Some(prefix) => name.as_encoded_bytes().starts_with(prefix.as_bytes()),
        None => same_name(base.as_ref(), name),
    })
}

fn is_secret(name: &str) -> bool {
    let agents = hookwell_footprints::ALL.iter().flat_map(|agent| agent.variable_prefixes);
    SECRETS.contains(&name)
        || name.split('_').any(|word| SECRET_WORDS.contains(&word))
            && PROVIDERS.iter().chain(agents).any(|prefix| name.starts_with(prefix))
}
