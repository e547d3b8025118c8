//! Reads what `codex exec --json` prints: one event a line.

use serde_json::Value;

use crate::backends::{Received, garbled, text, tokens};
use crate::fault::{Fault, Reason, Result};

/// How a command's output begins when the sandbox does not start. Codex exits with 0 all the same.
const BROKEN_SANDBOX: [&str; 2] = ["bwrap: ", "sandbox-exec: "];
/// What it logs when no command can be started at all.
const BROKEN_TOOLS: [&str; 4] = ["gRPC code-mode", "code-mode host", "Failed to create unified exec", "Landlock"];

pub(super) fn read(stdout: &str, stderr: &str, received: &mut Received) -> Result<()> {
    // Warnings and retries are errors too, so only the end of the turn tells.
    let mut end = None;
    let (mut has_read, mut broken) = (false, broken_tools(stderr));
    let events = stdout.lines().filter(|line| line.starts_with('{'));
    for event in events.filter_map(|line| serde_json::from_str::<Value>(line).ok()) {
        let item = &event["item"];
        match (text(&event["type"]), text(&item["type"])) {
            ("turn.started", _) => end = None,
            ("turn.completed", _) => (end, received.usage) = (Some(Ok(())), tokens(&event["usage"])),
            ("turn.failed", _) => end = Some(Err(failure(text(&event["error"]["message"])))),
            ("item.completed", "agent_message") => received.answer = text(&item["text"]).into(),
            ("item.completed", "command_execution") if item["exit_code"] == 0 => has_read = true,
            ("item.completed", "command_execution") => {
                broken = broken.or(broken_tools(text(&item["aggregated_output"])))
            }
            _ => {}
        }
    }
    received.unreadable = broken.filter(|_| !has_read);
    end.unwrap_or_else(|| Err(garbled("codex printed no end of its turn", stdout)))
}

fn broken_tools(output: &str) -> Option<String> {
    let error = |line| str::split_once(line, " ERROR ").map(|(_, error)| error);
    let logged = output.lines().filter_map(error).find(|error| BROKEN_TOOLS.iter().any(|sign| error.contains(sign)));
    output.lines().find(|line| BROKEN_SANDBOX.iter().any(|sign| line.starts_with(sign))).or(logged).map(String::from)
}

fn failure(message: &str) -> Fault {
    let status =
        message.split("status").skip(1).find_map(|rest| rest.trim_start_matches([':', ' ']).get(..3)?.parse().ok());
    let says = |signs: &[&str]| signs.iter().any(|sign| message.to_lowercase().contains(sign));
    let reason = match status {
        Some(status) => Reason::of_http(status),
        None if says(&["missing environment variable"]) => Reason::NoKey,
        None if says(&["rate limit", "usage limit", "at capacity", "overloaded"]) => Reason::RateLimited,
        None if says(&["sign in again", "log in again", "refresh token"]) => Reason::LoginFailed,
        None if says(&["context window"]) => Reason::PromptTooLarge,
        None => Reason::ProviderError,
    };
    reason.because(message)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backends::fixture;

    fn reading(names: &[&str]) -> (Received, Option<Reason>) {
        let stdout: String = names.iter().map(|name| fixture(&format!("codex/{name}.jsonl"))).collect();
        let mut received = Received::default();
        let outcome = read(&stdout, "", &mut received);
        (received, outcome.err().map(|fault| fault.reason))
    }

    #[test]
    fn the_last_message_and_the_last_total_count_and_a_retry_is_no_failure() {
        let (received, reason) = reading(&["429-retry-after", "success"]);
        assert_eq!((reason, &*received.answer, received.unreadable), (None, "Looks fine.", None));
        assert_eq!((received.usage.input_tokens, received.usage.output_tokens), (Some(240), Some(30)));
        assert_eq!(reading(&["429-retry-after"]).1, None);
    }

    #[test]
    fn each_failure_has_its_own_reason() {
        for (name, reason) in [
            ("401", Reason::LoginFailed),
            ("no-key", Reason::NoKey),
            ("429", Reason::RateLimited),
            ("529", Reason::RateLimited),
            ("500", Reason::ProviderError),
            ("server-down-bounded", Reason::ProviderError),
            ("server-down", Reason::GarbledOutput),
        ] {
            assert_eq!(reading(&["success", name]).1, Some(reason), "{name}");
        }
    }
}
