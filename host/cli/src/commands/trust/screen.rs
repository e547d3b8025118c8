//! What the user reads before trusting a project's file.

use anyhow::Result;
use hookwell_agents::hooks::NativeHook;
use hookwell_host::text::{one_line, plain};
use hookwell_host::{Confinement, EventName, EventType};
use hookwell_runtime::config::{About, Check, Rule, When};
use hookwell_runtime::{ConfiguredHost, Origin, ProjectFile, Trusted};

use crate::fetch::Fetched;
use crate::ui::consent::{self, Difference};

/// The file, or what has changed in it, and what that lets run. `configured` is how things would then be.
pub(super) fn of(configured: &ConfiguredHost, before: Option<&Trusted>, fetched: &[Fetched]) -> Result<Vec<String>> {
    let (dirs, file) = (&configured.dirs, &configured.project.file);
    let Origin { path, text } = &file.origin;
    let shown = match before {
        Some(before) => {
            format!("has changed:\n\n{}", similar::TextDiff::from_lines(before.text.as_str(), text).unified_diff())
        }
        None => format!("has:\n\n{}", text.lines().map(|line| format!("  | {line}\n")).collect::<String>()),
    };
    let (mut parts, mut has_new_code) =
        (vec![plain(&format!("{} {shown}", path.display())).trim_end().to_owned()], false);
    for new @ Fetched { component, record } in fetched {
        let own = configured.installed.find(&record.name);
        if !(record.is_default_guard() && own.is_some()) {
            let old = before.and_then(|copy| copy.extensions.iter().find(|it| it.name == record.name));
            let news = match old.and_then(|old| Some((old.component(dirs).ok()?, old))) {
                Some((was, old))
                    if was.summary() == component.summary()
                        && (&old.grants, &old.signer) == (&record.grants, &record.signer) =>
                {
                    None
                }
                Some((was, old)) => Some(Difference::between(&was, old, new).text),
                None => Some(consent::screen(new)),
            };
            has_new_code |= news.is_some();
            parts.extend(news);
            parts.extend(own.map(|own| format!("You have a {} of your own, which is used in its place.", own.name)));
        }
        if let Some(own) = own {
            parts.extend(configured.tightening(own, component.manifest())?.notice(&own.name));
        }
    }
    let passing = file.extensions.iter().filter(|it| reads_secret(&it.1.pass_env).is_some());
    parts.extend(listing(
        "It gives its extensions variables that may hold credentials.  [FULL TRUST]",
        passing.map(|(name, table)| one_line(&format!("{name}: {}", table.pass_env.join(", ")))),
    ));
    parts.extend(commands("native hooks", file.origin.hooks(&file.hooks)?.iter().map(hook).collect()));
    parts.extend(commands("checks", file.checks.iter().map(|it| check(it.get_ref())).collect()));
    parts.extend(listing(
        "It approves these in your place, with no question.  [FULL TRUST]",
        approvals(file).map(approval),
    ));
    let old = before.map(|it| ProjectFile::parse(Origin { path: path.clone(), text: it.text.clone() }));
    if !has_new_code && old.unwrap_or(Ok(ProjectFile::default())).is_ok_and(|old| only_tightens(configured, &old)) {
        parts.push("This only tightens: it runs nothing new, approves nothing new, and drops no rule.".into());
    }
    Ok(parts)
}

/// A hook or a check.
struct Command {
    line: String,
    confinement: Option<Confinement>,
    variables: Vec<String>,
    /// Why it needs full trust, however it is confined.
    power: Option<&'static str>,
}

fn hook(hook: &NativeHook) -> Command {
    let power = match hook.agent.spec().event_type(&hook.event) {
        _ if hook.inherit_env == Some(true) => Some("it gets your variables, which may hold credentials"),
        _ if hook.background == Some(true) => None,
        EventType::BeforeTool | EventType::Permission => Some("its answer can approve or rewrite a call"),
        EventType::Stop | EventType::Notice(EventName::SubagentStop) => {
            Some("its answer can give the agent new orders")
        }
        _ => None,
    };
    let line = format!("{}, {}: {}", hook.agent, plain(&hook.event), hook.command_line());
    Command {
        line,
        confinement: hook.confinement().ok().flatten(),
        variables: hook.pass_env.clone().unwrap_or_default(),
        power,
    }
}

fn check(check: &Check) -> Command {
    let when = if check.when == When::Edit { "after an edit" } else { "before a stop" };
    let line = format!("{when}: {}", one_line(&check.title()));
    Command { line, confinement: check.confinement(), variables: check.pass_env.clone(), power: None }
}

fn commands(sort: &str, all: Vec<Command>) -> impl Iterator<Item = String> {
    const CHANGE: &str = "The scripts that they start can change with no new question.";
    let obstacle = hookwell_executor::why_not_confining().filter(|_| all.iter().any(|it| it.confinement.is_some()));
    let (confined, free): (Vec<_>, Vec<_>) =
        all.into_iter().partition(|it| it.confinement.is_some() && obstacle.is_none());
    let why = obstacle.map_or(String::new(), |why| format!("\nThe file asks to confine them, but {why}."));
    let heading = format!("Its {sort} run outside the sandbox, with all your rights.  [FULL TRUST]{why}\n{CHANGE}");
    let described = |Command { line, confinement, variables, power }| {
        let (how, names): (Confinement, _) = (confinement.unwrap_or_default(), one_line(&variables.join(", ")));
        let leak = how.network.then_some("  [COULD LEAK: it can send what it reads to others]".into());
        let mark = how
            .why_full_trust()
            .or(power)
            .or(reads_secret(&variables))
            .map(|why| format!("  [FULL TRUST: {why}]"))
            .or(leak);
        let names = if names.is_empty() { names } else { format!(" It gets your variables {names}.") };
        format!("{line}{}\n    Confined: {how}.{names}", mark.unwrap_or_default())
    };
    let confined = listing(&format!("These {sort} run confined.\n{CHANGE}"), confined.into_iter().map(described));
    listing(&heading, free.into_iter().map(|it| it.line)).into_iter().chain(confined)
}

fn reads_secret(variables: &[String]) -> Option<&'static str> {
    let is_secret = |name: &String| {
        ["KEY", "TOKEN", "SECRET", "PASS", "AUTH", "URL"].iter().any(|it| name.to_uppercase().contains(it))
    };
    variables.iter().any(is_secret).then_some("it gets variables that may hold credentials")
}

fn listing(heading: &str, lines: impl Iterator<Item = String>) -> Option<String> {
    let lines: String = lines.map(|line| format!("\n  - {line}")).collect();
    (!lines.is_empty()).then(|| heading.to_owned() + &lines)
}

fn approvals(file: &ProjectFile) -> impl Iterator<Item = &Rule> {
    file.rules.iter().filter(|rule| rule.action == "approve")
}

/// By its patterns, since a rule's name could say anything.
fn approval(rule: &Rule) -> String {
    let (verb, key) = match rule.about {
        About::Command => ("running", "command"),
        About::Read => ("reading", "approved-paths"),
        About::Write => ("writing", "approved-paths"),
        About::Mcp => ("the MCP tools", "mcp"),
        About::Fetch => ("fetching from", "fetch"),
    };
    let patterns = rule.setting[key].as_array().into_iter().flatten().filter_map(|it| it.as_str());
    one_line(&format!(
        "{verb} {}",
        patterns.map(|it| format!("`{}`", it.replace('\t', " "))).collect::<Vec<_>>().join(", ")
    ))
}

fn only_tightens(configured: &ConfiguredHost, old: &ProjectFile) -> bool {
    let new = &configured.project.file;
    let is_in = |file: &ProjectFile, rule: &Rule| file.rules.iter().any(|it| it.setting == rule.setting);
    let tables = |file: &ProjectFile| file.origin.parse::<serde_json::Value>().unwrap_or_default()["extensions"].take();
    let (were, are) = (tables(old), tables(new));
    // A table for one of the user's own extensions can only tighten, so more keys in it do too.
    let is_kept = |(name, was): (&String, &serde_json::Value)| {
        let has = |(key, value): (&String, &serde_json::Value)| are[name]["settings"][key] == *value;
        are[name] == *was
            || (configured.own(name).is_some() && was["settings"].as_object().into_iter().flatten().all(has))
    };
    approvals(new).all(|rule| is_in(old, rule))
        && old.rules.iter().all(|rule| rule.action == "approve" || is_in(new, rule))
        && (&old.hooks, &old.checks) == (&new.hooks, &new.checks)
        && !(new.confines() && hookwell_executor::why_not_confining().is_some())
        && (old.allowed_signers.is_none() || old.allowed_signers == new.allowed_signers)
        && were.as_object().into_iter().flatten().all(is_kept)
}
