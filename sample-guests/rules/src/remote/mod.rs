//! Matches MCP tools, and the hosts that a call fetches from.

use hookwell_guest::Run;
use hookwell_guest::{ToolCall, ToolKind, Value};
use hookwell_shell::word::is_in;

use crate::command::UNKNOWN;
use crate::rule::{Fit, matches};

const FETCHERS: &str = "aria2c curl http https lynx w3m wget xh";

/// How well a call fits any of these `server/tool`.
pub(crate) fn mcp_fit(patterns: &[String], call: &ToolCall) -> Fit {
    let is_its = |wanted: &str, name: &Option<String>| match name.as_deref() {
        _ if wanted == "*" => Fit::Yes,
        // Not every agent tells the server.
        None | Some("") => Fit::Maybe,
        Some(name) => {
            let wanted = wanted.replace(|c: char| !c.is_ascii_alphanumeric() && c != '*', "_");
            matches(&wanted.to_ascii_lowercase(), &name.to_ascii_lowercase()).into()
        }
    };
    let fit = |pattern: &String| {
        let (server, tool) = pattern.split_once('/').unwrap_or((pattern, "*"));
        is_its(server, &call.mcp_server).min(is_its(tool, &call.mcp_tool))
    };
    Fit::best(patterns.iter().filter(|_| call.kind == ToolKind::Mcp || call.mcp_server.is_some()).map(fit))
}

/// The same for a rule that denies or asks. A server that comes with a plugin has the plugin's name before its own.
pub(crate) fn wide_mcp_fit(patterns: &[String], call: &ToolCall) -> Fit {
    let in_plugins: Vec<_> = patterns.iter().map(|pattern| format!("plugin_*_{pattern}")).collect();
    mcp_fit(patterns, call).max(mcp_fit(&in_plugins, call))
}

/// A host counts with those below it. One that is spelt in an unusual way, or not fully known, may be any.
pub(crate) fn host_fit(patterns: &[String], host: &str) -> Fit {
    let is_its = |it: &String| matches(it, host) || host.strip_suffix(&**it).is_some_and(|rest| rest.ends_with('.'));
    let is_plain = host.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_[]:".contains(&byte));
    if is_plain || patterns.is_empty() { patterns.iter().any(is_its).into() } else { Fit::Maybe }
}

/// The hosts in a fetch tool's input. One agent's tool has its URLs in a prompt.
pub(crate) fn hosts_of_tool(call: &ToolCall) -> Vec<String> {
    let input: Value = if call.kind == ToolKind::Fetch { call.input().unwrap_or_default() } else { Value::Null };
    let urls = input["urls"].as_array().into_iter().flatten().chain([&input["url"]]).filter_map(Value::as_str);
    let hosts: Vec<_> = urls.map(host).collect();
    let in_prompt = input["prompt"].as_str().filter(|_| hosts.is_empty()).unwrap_or_default();
    let starts = in_prompt.match_indices("://").map(|(at, _)| &in_prompt[at..]);
    let urls = starts.filter_map(|url| url.split_whitespace().next());
    hosts.into_iter().chain(urls.map(|url| host(url.trim_end_matches([',', ')', '"', '\''])))).collect()
}

/// The hosts of `curl` and its like. They take a URL with no scheme too.
pub(crate) fn hosts_of_run(run: &Run) -> Vec<String> {
    if !is_in(&hookwell_shell::spelling::program(&run.program), FETCHERS) {
        return Vec::new();
    }
    let words = || run.args.iter().map(|arg| arg.strip_prefix("--url=").unwrap_or(arg));
    let has_scheme =
        |word: &&str| word.split_once("://").is_some_and(|it| it.0.bytes().all(|c| c.is_ascii_alphabetic()));
    let is_bare = |word: &&str| {
        let host = word.split('/').next().unwrap_or_default();
        !word.starts_with(['-', '.', '@']) && !host.contains([' ', '=', '"']) && host.contains(['.', UNKNOWN])
    };
    let urls: Vec<_> = words().filter(has_scheme).collect();
    // Beside a URL, a word after an option is that option's value, such as a file to write.
    let is_value = |at: usize| !urls.is_empty() && at > 0 && run.args[at - 1].starts_with('-');
    let bare = words().enumerate().filter(|(at, word)| is_bare(word) && !is_value(*at)).map(|it| it.1);
    bare.chain(urls.iter().copied()).map(host).collect()
}

fn host(url: &str) -> String {
    let rest = url.trim().split_once("://").map_or(url.trim(), |it| it.1).trim_start_matches('/');
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    // Programs differ in where such a URL leads.
    if authority.contains('\\') {
        return authority.into();
    }
    let host = authority.rsplit('@').next().unwrap_or_default();
    let host = host.rsplit_once(':').filter(|(_, port)| !port.ends_with(']')).map_or(host, |it| it.0);
    host.trim_end_matches('.').to_ascii_lowercase()
}

#[cfg(test)]
mod tests;
