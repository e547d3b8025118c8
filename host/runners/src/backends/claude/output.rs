//! Reads what `claude -p --output-format json` prints: the result, or an array of messages that holds it.

use serde_json::Value;

use crate::backends::{Received, check_stop, garbled, items, text, tokens};
use crate::fault::{Fault, Reason, Result};
use crate::{Auth, Usage};

pub(super) fn read(stdout: &str, needs_structure: bool, received: &mut Received) -> Result<()> {
    // A wrapper may print a line of its own first.
    let parsed = serde_json::from_str(stdout).or_else(|_| serde_json::from_str(stdout.lines().last().unwrap_or("")));
    let messages = match parsed.unwrap_or_default() {
        Value::Array(messages) => messages,
        result => vec![result],
    };
    let result = messages.iter().rfind(|message| message["type"] == "result");
    let result = result.ok_or_else(|| garbled("claude printed no result", stdout))?;
    received.usage = Usage { usd: result["total_cost_usd"].as_f64(), ..tokens(&result["usage"]) };
    received.models = models(&messages, result);
    if let Some(fault) = failure(&messages, result) {
        received.auth = auth(&messages, result, received.auth).filter(|_| fault.reason != Reason::NoKey);
        return check_stop(&result["stop_reason"]).and(Err(fault));
    }
    received.auth = auth(&messages, result, received.auth);
    received.unreadable = unreadable(&messages, result);
    let structured = result.get("structured_output").filter(|output| !output.is_null());
    received.answer = structured.map_or_else(|| prose(&messages, result), Value::to_string);
    check_stop(&result["stop_reason"])?;
    if needs_structure && structured.is_none() {
        return Err(Reason::MissingStructuredOutput.because("the model answered, but gave no structured output"));
    }
    Ok(())
}

/// An error from the provider comes with the subtype `success`.
fn failure(messages: &[Value], result: &Value) -> Option<Fault> {
    let subtype = text(&result["subtype"]);
    if result["is_error"] != true && !subtype.starts_with("error") {
        return None;
    }
    let said: Vec<_> = items(&result["errors"]).iter().chain([&result["result"]]).filter_map(Value::as_str).collect();
    let said = if said.is_empty() { subtype.into() } else { said.join("; ") };
    // Older versions give the status only in words.
    let in_words = || said.split_once("API Error: ")?.1.get(..3)?.parse().ok();
    let kind = messages.iter().rev().find_map(|message| message["error"].as_str());
    let reason = match (subtype, result["api_error_status"].as_u64().or_else(in_words), kind) {
        ("error_max_turns", ..) => Reason::MaxTurns,
        ("error_max_structured_output_retries", ..) => Reason::InvalidStructuredOutput,
        _ if said.starts_with("Not logged in") => return Some(super::not_logged_in()),
        _ if said.starts_with("Prompt is too long") => Reason::PromptTooLarge,
        (_, Some(status), _) => Reason::of_http(status),
        (.., Some("rate_limit")) => Reason::RateLimited,
        _ if kind == Some("authentication_failed") || said.contains("/login") => Reason::LoginFailed,
        _ => Reason::ProviderError,
    };
    Some(reason.because(said))
}

fn models(messages: &[Value], result: &Value) -> Vec<String> {
    // Its own error messages come from the model `<synthetic>`.
    let named = messages.iter().filter_map(|it| it["message"]["model"].as_str()).filter(|it| !it.starts_with('<'));
    let mut models: Vec<_> = named.map(String::from).collect();
    models.dedup();
    if models.is_empty() {
        // A small model may have done chores beside it.
        let used = result["modelUsage"].as_object().into_iter().flatten();
        models.extend(used.max_by_key(|(_, usage)| usage["outputTokens"].as_u64()).map(|(model, _)| model.clone()));
    }
    models
}

/// `by_variables` is how the environment logs it in. Its settings may do so instead.
fn auth(messages: &[Value], result: &Value, by_variables: Option<Auth>) -> Option<Auth> {
    let mut providers = result["modelUsage"].as_object().into_iter().flatten().map(|(_, it)| text(&it["provider"]));
    if by_variables == Some(Auth::Cloud) || providers.any(|it| matches!(it, "bedrock" | "vertex" | "foundry")) {
        return Some(Auth::Cloud);
    }
    match messages.iter().find_map(|message| message["apiKeySource"].as_str()) {
        Some("none") => by_variables.or(Some(Auth::Subscription)),
        Some(_) => Some(Auth::ApiKey),
        None => by_variables,
    }
}

fn blocks<'a>(messages: &'a [Value], kind: &'a str) -> impl Iterator<Item = &'a Value> {
    messages.iter().flat_map(|message| items(&message["message"]["content"])).filter(move |block| block["type"] == kind)
}

/// After a reminder to give structured output, `result` has only the answer to the reminder.
fn prose(messages: &[Value], result: &Value) -> String {
    let last = messages.rsplit(|it| blocks(std::slice::from_ref(it), "tool_result").next().is_some()).next();
    let answers: Vec<_> = last.unwrap_or_default().iter().filter(|it| it["type"] == "assistant").cloned().collect();
    let said: Vec<_> = blocks(&answers, "text").map(|block| text(&block["text"])).collect();
    if said.len() > 1 { said.join("\n\n") } else { text(&result["result"]).into() }
}

/// It was refused a read, and no other read worked.
fn unreadable(messages: &[Value], result: &Value) -> Option<String> {
    let reads = |name: &Value| matches!(text(name), "Read" | "Grep" | "Glob");
    let denied = items(&result["permission_denials"]).iter().find(|denial| reads(&denial["tool_name"]))?;
    let calls: Vec<_> = blocks(messages, "tool_use").filter(|call| reads(&call["name"])).map(|it| &it["id"]).collect();
    let worked =
        blocks(messages, "tool_result").any(|it| it["is_error"] != true && calls.contains(&&it["tool_use_id"]));
    (!worked).then(|| format!("{} was denied", text(&denied["tool_name"])))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::backends::fixture;

    fn reading(name: &str, needs_structure: bool) -> (Received, Option<Reason>) {
        let mut received = Received::default();
        let outcome = read(&fixture(&format!("claude/{name}.json")), needs_structure, &mut received);
        (received, outcome.err().map(|fault| fault.reason))
    }

    #[test]
    fn the_object_and_the_array_give_the_same_facts() {
        for (name, answer) in [("success", "Looks fine."), ("success-verbose", "done")] {
            let (received, reason) = reading(name, false);
            assert_eq!(
                (reason, &*received.answer, &received.models[..]),
                (None, answer, &["claude-opus-5-5".into()][..])
            );
            assert_eq!((received.usage.input_tokens, received.usage.output_tokens), (Some(150), Some(15)));
            assert!((received.usage.usd.unwrap() - 0.000786).abs() < 1e-9);
        }
        assert_eq!(reading("structured", true).0.answer, r#"{"verdict":"pass"}"#);
    }

    #[test]
    fn each_failure_has_its_own_reason() {
        for (name, reason) in [
            ("401", Reason::LoginFailed),
            ("no-key", Reason::NoKey),
            ("429", Reason::RateLimited),
            ("529", Reason::RateLimited),
            ("500", Reason::ProviderError),
            ("server-down", Reason::ProviderError),
            ("max-turns", Reason::MaxTurns),
            ("structured-never-called", Reason::MissingStructuredOutput),
            ("structured-invalid", Reason::InvalidStructuredOutput),
        ] {
            assert_eq!(reading(name, true).1, Some(reason), "{name}");
        }
        assert_eq!(reading("max-turns", false).0.usage.output_tokens, Some(45));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn output_that_was_cut_short_is_garbled(cut in 0..4900usize) {
            let outcome = read(&fixture("claude/success-verbose.json")[..cut], false, &mut Received::default());
            prop_assert_eq!(outcome.unwrap_err().reason, Reason::GarbledOutput);
        }
    }
}
