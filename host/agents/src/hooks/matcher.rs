//! Matchers, by each agent's own rule, and the ones that cannot fire.

use regex_lite::Regex;

use crate::Agent;
use crate::adapter::{Matching, Subject};

enum Matcher<'a> {
    All,
    Names(Vec<&'a str>),
    Regex(Regex),
    /// A regex that only JavaScript can run, with a look-around or a back-reference.
    JavaScript,
    Broken(regex_lite::Error),
}

impl<'a> Matcher<'a> {
    fn new(agent: Agent, subject: Subject, text: &'a str) -> Self {
        let is_name = |c: char| c.is_ascii_alphanumeric() || "_- ".contains(c);
        match agent.spec().hooks.matching {
            _ if matches!(text.trim(), "" | "*") => Self::All,
            Matching::Names(separators) if text.chars().all(|c| is_name(c) || separators.contains(&c)) => {
                Self::Names(text.split(separators).map(str::trim).filter(|name| !name.is_empty()).collect())
            }
            Matching::Regex if subject != Subject::Tool => Self::Names(vec![text.trim()]),
            _ => match Regex::new(text) {
                Ok(regex) => Self::Regex(regex),
                Err(_)
                    if agent.spec().hooks.has_javascript_regex
                        && ["(?=", "(?!", "(?<=", "(?<!", "\\1"].iter().any(|it| text.contains(it)) =>
                {
                    Self::JavaScript
                }
                Err(error) => Self::Broken(error),
            },
        }
    }

    fn may_match(&self, subject: &str) -> bool {
        match self {
            Self::All | Self::JavaScript => true,
            Self::Names(names) => names.contains(&subject),
            Self::Regex(regex) => regex.is_match(subject),
            Self::Broken(_) => false,
        }
    }
}

/// Whether a hook with this matcher runs. An event with no subject matches all.
pub(super) fn fires(agent: Agent, event: &str, text: Option<&str>, subject: Option<&str>) -> bool {
    let sort = agent.spec().hooks.subject(event).filter(|sort| *sort != Subject::Nothing);
    let (Some(sort), Some(text), Some(subject)) = (sort, text, subject) else { return true };
    let aliases = agent.spec().hooks.aliases.iter().filter(|(tool, _)| *tool == subject).map(|(_, alias)| *alias);
    let matcher = Matcher::new(agent, sort, text);
    aliases.chain([subject]).any(|name| matcher.may_match(name))
}

/// Fails for a matcher that Hookwell cannot run.
pub(super) fn check(agent: Agent, event: &str, text: &str) -> Result<(), String> {
    let sort = agent.spec().hooks.subject(event).filter(|sort| *sort != Subject::Nothing);
    match sort.map(|sort| Matcher::new(agent, sort, text)) {
        Some(Matcher::JavaScript) => Err(format!("only JavaScript can run its matcher {text:?}")),
        Some(Matcher::Broken(error)) => Err(format!("its matcher {text:?} is no valid regex ({error})")),
        _ => Ok(()),
    }
}

/// What is likely wrong with a matcher.
pub(super) fn mistakes(agent: Agent, event: &str, subject: Subject, text: &str) -> Vec<String> {
    let matcher = Matcher::new(agent, subject, text);
    let never = format!("the matcher {text:?} never matches");
    match (subject, &matcher) {
        (_, Matcher::All) => Vec::new(),
        (Subject::Nothing, _) if text == ".*" => Vec::new(),
        (Subject::Nothing, _) => {
            vec![format!("{agent} ignores the matcher {text:?} at {event}, so the hook always runs")]
        }
        (_, Matcher::Broken(error)) => vec![format!("{never}, as it is no valid regex ({error})")],
        (Subject::Word(words), _) if !words.iter().any(|word| matcher.may_match(word)) => {
            let whole = if agent.spec().hooks.matching == Matching::Regex { ", and it must equal one" } else { "" };
            vec![format!("{never}: at {event} {agent} compares it with {}{whole}", words.join(", "))]
        }
        (Subject::Tool, _) => tool_mistakes(agent, &matcher, text),
        _ => Vec::new(),
    }
}

fn tool_mistakes(agent: Agent, matcher: &Matcher<'_>, text: &str) -> Vec<String> {
    let tools = agent.spec().hooks.tools;
    if let Some((tool, _)) =
        text.strip_suffix(')').and_then(|rule| rule.split_once('(')).filter(|(tool, _)| tools.contains(tool))
    {
        return vec![format!(
            "the matcher {text:?} is written as a permission rule, but sees only the tool's name; use {tool:?}"
        )];
    }
    let names = match matcher {
        Matcher::Names(names) => names.clone(),
        _ if text.contains(',') && !text.contains('{') => {
            return vec![format!("{agent} takes no comma in the matcher {text:?}; separate the names with |")];
        }
        _ => text.split('|').collect(),
    };
    let whole = matches!(matcher, Matcher::Names(_));
    let mistake = |name: &str| {
        if tools.iter().any(|tool| if whole { *tool == name } else { tool.contains(name) }) {
            return None;
        }
        if let Some(tool) = tools.iter().find(|tool| tool.eq_ignore_ascii_case(name)) {
            return Some(format!("{name:?} in the matcher never matches, as case counts; use {tool:?}"));
        }
        if whole && name.strip_prefix("mcp__").is_some_and(|rest| !rest.trim_end_matches('_').contains("__")) {
            let server = name.trim_end_matches('_');
            return Some(format!(
                "{name:?} in the matcher never matches, as it must be a tool's whole name; use \"{server}__.*\""
            ));
        }
        let (before, after) = agent.spec().tools.mcp_affixes;
        if name.starts_with("mcp__") && before != "mcp__" {
            return Some(format!(
                "{name:?} in the matcher never matches: {agent} names such tools {before}SERVER{after}TOOL"
            ));
        }
        let owner = Agent::ALL.iter().find(|other| other.spec().hooks.tools.contains(&name))?;
        Some(format!("{name:?} in the matcher is {owner}'s tool, and {agent} has none of that name"))
    };
    names.into_iter().filter_map(mistake).collect()
}
