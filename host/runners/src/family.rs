//! Which maker's line a model belongs to.

use std::cmp::Reverse;

use crate::fault::{Reason, Result};

pub(crate) const ANTHROPIC: &str = "anthropic";
pub(crate) const OPENAI: &str = "openai";

const BUILT_IN: &[(&str, &[&str])] = &[
    (ANTHROPIC, &["claude"]),
    (OPENAI, &["gpt", "codex", "chatgpt"]),
    ("google", &["gemini", "gemma", "codegemma"]),
    ("xai", &["grok"]),
    ("deepseek", &["deepseek"]),
    ("qwen", &["qwen", "qwq"]),
    ("zai", &["glm", "chatglm"]),
    ("moonshot", &["kimi", "moonshot"]),
    ("meta", &["llama", "codellama", "muse"]),
    ("mistral", &["mistral", "mixtral", "codestral", "devstral", "magistral", "ministral", "pixtral"]),
    ("minimax", &["minimax"]),
];
/// Claude Code's short names, which count only as a whole id.
const ALIASES: &[&str] = &["opus", "opusplan", "sonnet", "haiku", "fable"];

/// Maps a model's id to its family.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Families {
    added: Vec<(String, String)>,
}

impl Families {
    /// Puts the models that have this word in their id into a family, new or built in. It beats the built-in words.
    pub fn add(&mut self, family: &str, word: &str) {
        self.added.push((family.to_lowercase(), word.to_lowercase()));
    }

    /// The family of an id, with or without a vendor's or a gateway's prefix. The prefix itself proves nothing: a
    /// gateway calls any model `openai/...` that speaks that API.
    pub fn of(&self, model: &str) -> Option<&str> {
        let id = model.trim().to_lowercase();
        let name = id.rsplit('/').next().unwrap_or_default();
        let built_in = BUILT_IN.iter().flat_map(|(family, words)| words.iter().map(|word| (*family, *word)));
        first_in(&id, self.added.iter().map(|(family, word)| (family.as_str(), word.as_str())))
            .or_else(|| first_in(name, built_in))
            .or_else(|| is_o_series(name).then_some(OPENAI))
            .or_else(|| ALIASES.contains(&name.trim_end_matches("[1m]")).then_some(ANTHROPIC))
    }

    /// Succeeds only if both families are known, and differ.
    pub(crate) fn differ(&self, native: &str, reviewer: Option<&str>) -> Result<()> {
        let known = |model: &str| {
            let advice = "add it to `[review.families]` in the config";
            let unknown = || Reason::UnknownFamily.because(format!("the family of `{model}` is not known; {advice}"));
            self.of(model).ok_or_else(unknown)
        };
        let family = known(native)?;
        let unnamed = || Reason::UnknownFamily.because("this runner does not report its model, so name one");
        let reviewer = reviewer.ok_or_else(unnamed)?;
        if known(reviewer)? == family {
            let detail = format!("`{reviewer}` is of the family {family}, as `{native}` is; choose another reviewer");
            return Err(Reason::SameFamily.because(detail));
        }
        Ok(())
    }
}

/// The first word decides, as in `deepseek-r1-distill-llama`. A version may follow it, but no letter.
fn first_in<'a>(id: &str, words: impl Iterator<Item = (&'a str, &'a str)>) -> Option<&'a str> {
    let found = words.filter(|(_, word)| !word.is_empty()).filter_map(|(family, word)| {
        let stands_alone = |at: &usize| {
            !id[..*at].ends_with(char::is_alphanumeric) && !id[at + word.len()..].starts_with(char::is_alphabetic)
        };
        let at = id.match_indices(word).map(|(at, _)| at).find(stands_alone)?;
        Some((at, Reverse(word.len()), family))
    });
    found.min().map(|(_, _, family)| family)
}

/// `o3`, but not another maker's `marco-o1`.
fn is_o_series(name: &str) -> bool {
    let name = name.trim_start_matches("openai-").trim_start_matches("azure-");
    name.split(['.', ':']).any(|part| {
        let first = part.split(['-', '_', '@']).next().and_then(|first| first.strip_prefix('o'));
        first.is_some_and(|number| number.parse::<u8>().is_ok())
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::sample::select;

    use super::*;

    const IDS: &[(&str, &str)] = &[
        ("claude-opus-5-5", "anthropic"),
        ("us.anthropic.claude-sonnet-4-5-20250929-v1:0", "anthropic"),
        ("claude-opus-4-1@20250805", "anthropic"),
        ("databricks-claude-sonnet-4", "anthropic"),
        ("sonnet[1m]", "anthropic"),
        ("gpt-6.1-sol", "openai"),
        ("gpt4o", "openai"),
        ("ft:gpt-4o:acme::x1", "openai"),
        ("o1", "openai"),
        ("o4-mini", "openai"),
        ("openai:o3-pro", "openai"),
        ("codex-mini-latest", "openai"),
        ("chatgpt-4o-latest", "openai"),
        ("gemini-2.5-pro", "google"),
        ("gemma3:27b", "google"),
        ("grok-4", "xai"),
        ("deepseek-r1-distill-llama-70b", "deepseek"),
        ("qwen2.5-coder", "qwen"),
        ("glm-4.6", "zai"),
        ("kimi-k2", "moonshot"),
        ("meta-llama-3.1-8b", "meta"),
        ("muse-spark", "meta"),
        ("mistral-large", "mistral"),
        ("open-mixtral-8x7b", "mistral"),
        ("codestral-latest", "mistral"),
        ("minimax-m2", "minimax"),
    ];

    #[test]
    fn a_lookalike_or_a_bare_prefix_is_unknown() {
        for id in ["", "openai/house-model", "gemini/", "ollama", "museum-7b", "marco-o1", "opus-mt", "olmo", "egpt"] {
            assert_eq!(Families::default().of(id), None, "{id}");
        }
    }

    #[test]
    fn added_words_make_a_family_or_join_one() {
        let mut families = Families::default();
        families.add("Cohere", "Command-R");
        families.add("anthropic", "acme/gpt-proxy");
        families.add("nothing", "");
        let found = ["command-r-plus", "acme/gpt-proxy", "gpt-5", "command-rx"].map(|id| families.of(id));
        assert_eq!(found, [Some("cohere"), Some("anthropic"), Some("openai"), None]);
    }

    #[test]
    fn only_two_known_and_different_families_pass() {
        let reason = |native, reviewer| Families::default().differ(native, reviewer).err().map(|fault| fault.reason);
        assert_eq!(reason("opus", Some("gpt-5")), None);
        assert_eq!(reason("o3", Some("gpt-5")), Some(Reason::SameFamily));
        for (native, reviewer) in [("house", Some("gpt-5")), ("opus", Some("house")), ("opus", None), ("x", Some("x"))]
        {
            assert_eq!(reason(native, reviewer), Some(Reason::UnknownFamily));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn neither_prefix_nor_case_changes_a_family(
            (id, family) in select(IDS),
            prefix in "((openai|anthropic|gemini|openrouter|meta-llama|[a-z]{1,8})/){0,3}",
        ) {
            let families = Families::default();
            prop_assert_eq!(families.of(&format!("{prefix}{id}")), Some(family));
            prop_assert_eq!(families.of(&format!("{prefix}{id}").to_uppercase()), Some(family));
        }
    }
}
