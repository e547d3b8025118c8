//! What a hook printed. Each agent's `hooks.rs` says what that means.

use hookwell_host::hooks::{HookAnswer, HookDecision};
use hookwell_host::text::{cut_middle, plain};
use hookwell_host::{EventType, Json};
use serde_json::value::RawValue;

use crate::json::Fields;

/// The top-level fields of an answer, in every agent.
pub(crate) const COMMON_FIELDS: [&str; 7] =
    ["continue", "stopReason", "suppressOutput", "systemMessage", "decision", "reason", "hookSpecificOutput"];

/// So many lines are tried as the start of an answer among noise.
const MAX_STARTS: usize = 64;

/// A hook that ended by itself.
pub(crate) struct Said<'a> {
    pub event: &'a str,
    pub event_type: EventType,
    /// Whether context reaches the model at this event.
    pub takes_context: bool,
    /// What it was sent.
    pub payload: &'a Fields<'a>,
    /// `None` if a signal ended it.
    pub exit: Option<i32>,
    pub stdout: &'a str,
    pub stderr: &'a str,
}

/// A hook's JSON answer.
pub(crate) struct Spoken<'a> {
    pub top: Fields<'a>,
    /// Its `hookSpecificOutput`, which may be empty.
    pub specific: Fields<'a>,
    /// Other text stood around it. The agent would have missed it, so it cannot allow anything.
    pub noisy: bool,
}

impl<'a> Said<'a> {
    /// Whether a block means anything here.
    pub(crate) fn can_block(&self) -> bool {
        self.event_type.can_block() && self.event_type != EventType::Permission
    }

    /// Whether Claude Code and Codex give the model plain output.
    pub(crate) fn takes_plain_context(&self) -> bool {
        matches!(self.event_type, EventType::SessionStart | EventType::Prompt)
    }

    /// The JSON object in `text`, though a shell's profile or a debug line printed around it.
    pub(crate) fn spoken(&self, text: &'a str, answer: &mut HookAnswer) -> Option<Spoken<'a>> {
        let text = text.trim_start_matches('\u{feff}').trim();
        let of = |top: Fields<'a>, noisy| Spoken {
            specific: top.object("hookSpecificOutput").unwrap_or_default(),
            top,
            noisy,
        };
        if let Ok(top) = Fields::parse(text) {
            return Some(of(top, false));
        }
        let starts = text.rmatch_indices("\n{").map(|(at, _)| at + 1).take(MAX_STARTS).chain([0]);
        let (top, before, after) = starts.into_iter().find_map(|start| {
            let json: &RawValue = serde_json::Deserializer::from_str(&text[start..]).into_iter().next()?.ok()?;
            let top =
                Fields::parse(json.get()).ok().filter(|top| top.keys().any(|key| COMMON_FIELDS.contains(&key)))?;
            Some((top, &text[..start], text.get(start + json.get().len()..)?))
        })?;
        // Context may well quote an answer.
        if self.takes_plain_context() && !after.is_empty() {
            return None;
        }
        let noise = excerpt(&format!("{before}{after}"));
        answer.warnings.push(format!("printed other text around its answer, which holds all the same: {noise}"));
        Some(of(top, true))
    }

    /// Reads an exit with no JSON as Claude Code and Codex do.
    pub(crate) fn plain_text(&self, answer: &mut HookAnswer) -> Result<(), String> {
        match self.stdout.trim() {
            _ if self.exit != Some(0) => Err(self.exit_cause()),
            text if self.takes_plain_context() => {
                answer.context = Some(text.into());
                Ok(())
            }
            text if text.starts_with('{') => Err(format!("printed broken JSON: {}", excerpt(text))),
            _ => Ok(()),
        }
    }

    pub(crate) fn exit_cause(&self) -> String {
        let how = self.exit.map_or("was killed by a signal".into(), |code| format!("exited with {code}"));
        if self.stderr.trim().is_empty() { how } else { format!("{how}: {}", excerpt(self.stderr)) }
    }

    /// Blocks by the exit code. A missing script does that too, so the user is told which hook it is.
    pub(crate) fn block_by_exit(&self, reason: &str, answer: &mut HookAnswer) {
        answer.decision = HookDecision::Deny(reason.into());
        (answer.failure, answer.blocks_by_exit) = (Some(self.exit_cause()), true);
    }
}

impl Spoken<'_> {
    pub(crate) fn reason(&self) -> String {
        self.top.text("reason").unwrap_or_default()
    }

    pub(crate) fn halt(&self) -> Option<String> {
        (self.top.get("continue") == Some(false)).then(|| self.top.text("stopReason").unwrap_or_default())
    }

    /// Reads the answer to a permission request, in the form that Claude Code and Codex share.
    pub(crate) fn permission(&self, answer: &mut HookAnswer) {
        let Some(decision) = self.specific.object("decision") else { return };
        let message = decision.text("message").unwrap_or_default();
        match decision.text("behavior").as_deref() {
            Some("allow") if !self.noisy => {
                (answer.decision, answer.input) = (HookDecision::Allow, decision.raw("updatedInput").map(Json::from));
                pass_over(&decision, &["behavior", "updatedInput", "message"], answer);
            }
            Some("deny") => {
                answer.halt = (decision.get("interrupt") == Some(true)).then(|| message.clone());
                answer.decision = HookDecision::Deny(message);
            }
            _ => {}
        }
    }
}

/// Tells the user of the fields that are not among those `read`.
pub(crate) fn pass_over(fields: &Fields<'_>, read: &[&str], answer: &mut HookAnswer) {
    let unread: Vec<_> = fields.keys().filter(|key| !read.contains(key)).collect();
    if !unread.is_empty() {
        answer.warnings.push(format!("answered with `{}`, which has no effect here", excerpt(&unread.join("`, `"))));
    }
}

pub(crate) fn excerpt(text: &str) -> String {
    plain(&cut_middle(text.trim(), 400)).into_owned()
}
