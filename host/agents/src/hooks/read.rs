//! Walks a settings file as its agent does.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::tree::{self, Node, Value};
use super::{Hook, Listing, Problem, Syntax, command, matcher};
use crate::Agent;
use crate::adapter::{Rules, Subject};

const SHAPE: &str = r#"[{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}]"#;

struct Reader {
    agent: Agent,
    rules: &'static Rules,
    listing: Listing,
    /// The line of each hook so far, by its event, matcher and command.
    seen: HashMap<(String, Option<String>, String), usize>,
    /// The names of the hooks that the file turns off.
    disabled: HashSet<String>,
}

pub(super) fn list(agent: Agent, text: &str, syntax: Syntax) -> Result<Listing, Problem> {
    let mut reader = Reader {
        agent,
        rules: &agent.spec().hooks,
        listing: Listing::default(),
        seen: HashMap::new(),
        disabled: HashSet::new(),
    };
    let body = text.strip_prefix('\u{feff}').unwrap_or(text);
    let root = match syntax {
        Syntax::Toml => Some(tree::toml(body)?),
        Syntax::Json => {
            let root = tree::json(body, true, true)?;
            reader.strict_json(body, body.len() < text.len(), root.as_ref());
            root
        }
    };
    root.iter().for_each(|root| reader.file(root));
    reader.listing.problems.sort_by_key(|problem| problem.line);
    Ok(reader.listing)
}

impl Reader {
    fn problem(&mut self, line: usize, message: impl Into<String>) {
        self.listing.problems.push(Problem { fatal: false, ..Problem::fatal(line, message.into()) });
    }

    fn fatal(&mut self, line: usize, message: String) {
        self.listing.problems.push(Problem::fatal(line, message));
    }

    /// A part that the agent passes over, with the commands that are lost with it.
    fn lost(&mut self, node: &Node, cause: &str) {
        self.problem(node.line, format!("{cause}{}", never_run(node)));
    }

    /// What keeps the agent from reading a JSON file at all.
    fn strict_json(&mut self, body: &str, has_mark: bool, root: Option<&Node>) {
        let unread = format!("so {} runs none of this file's hooks", self.agent);
        if has_mark && !self.rules.reads_byte_order_mark {
            self.fatal(1, format!("the file starts with a byte order mark, {unread}; save it as plain UTF-8"));
        }
        if let Err(Problem { line, message, .. }) = tree::json(body, self.rules.reads_comments, false) {
            self.fatal(line, format!("{message}, {unread}"));
        }
        for (key, node) in root.map_or(&[][..], Node::members) {
            if self.rules.only_top_keys.is_some_and(|keys| !keys.contains(&key.as_str())) {
                self.fatal(node.line, format!("the top-level key {key:?} is unknown, {unread}"));
            }
        }
    }

    fn file(&mut self, root: &Node) {
        if !matches!(root.value, Value::Table(_)) {
            return self.lost(root, "the file should be one object, with the key \"hooks\"");
        }
        let lists = ["hooksConfig", "hooks"].into_iter().filter_map(|key| root.get(key)?.get("disabled")?.list());
        self.disabled.extend(lists.flatten().filter_map(Node::text).map(String::from));
        let (keys, off) = self.rules.switch;
        let switch = keys.iter().try_fold(root, |node, key| node.get(key));
        if let Some(node) = switch.filter(|node| matches!(node.value, Value::Flag(flag) if flag == off)) {
            let problem = Problem::fatal(node.line, format!("{} is {off}, so no hook runs", keys.join(".")));
            self.listing.problems.push(Problem { is_switch: true, ..problem });
        }
        for (key, node) in self.last_of_each(root) {
            match &node.value {
                _ if self.rules.subject(key).is_some() => self.lost(node, &format!("{key} belongs inside \"hooks\"")),
                _ if key != "hooks" && key.eq_ignore_ascii_case("hooks") => {
                    self.lost(node, "the key is \"hooks\", in lower case")
                }
                _ if key != "hooks" => {}
                Value::Text(path) => self.problem(node.line, format!("the hooks are in {path}; check that file")),
                // A plugin's manifest may hold a whole file of hooks.
                Value::Table(_) => {
                    self.events(node.get("hooks").filter(|inner| !inner.members().is_empty()).unwrap_or(node))
                }
                _ => self.lost(node, "\"hooks\" should be an object, with a key for each event"),
            }
        }
    }

    /// A table's members, less those that a later one of the same name replaces.
    fn last_of_each<'a>(&mut self, table: &'a Node) -> Vec<&'a (String, Node)> {
        let mut later = HashSet::new();
        let (mut last, replaced): (Vec<_>, Vec<_>) =
            table.members().iter().rev().partition(|(key, _)| later.insert(key));
        for (key, node) in replaced {
            self.lost(node, &format!("{key:?} comes again below, which replaces it"));
        }
        last.reverse();
        last
    }

    fn events(&mut self, events: &Node) {
        for (event, groups) in self.last_of_each(events) {
            match (self.rules.subject(event), groups.list()) {
                _ if self.rules.settings_keys.contains(&event.as_str()) => {}
                (None, _) => self.lost(groups, &self.unknown_event(event)),
                (_, None) => self.lost(groups, &format!("{event} should be a list, as in {SHAPE}")),
                (Some(subject), Some(groups)) => groups.iter().for_each(|group| self.group(event, subject, group)),
            }
        }
    }

    fn unknown_event(&self, event: &str) -> String {
        let letters = |name: &str| name.replace(['_', '-'], "").to_lowercase();
        let misspelt = self.rules.events.iter().map(|(name, _)| *name).find(|name| letters(name) == letters(event));
        let moments = Agent::ALL.iter().flat_map(|other| other.spec().events).filter(|(name, _)| *name == event);
        let mut ours = moments
            .flat_map(|(_, event_type)| self.agent.spec().events.iter().filter(move |(_, ours)| ours == event_type));
        let advice =
            misspelt.or(ours.next().map(|(name, _)| *name)).map_or(String::new(), |name| format!(" (use {name})"));
        format!("{} has no event {event:?}{advice}", self.agent)
    }

    fn group(&mut self, event: &str, subject: Subject, group: &Node) {
        let Some(handlers) = group.get("hooks").and_then(Node::list) else {
            return self.lost(group, &format!("a group needs a list \"hooks\", as in {SHAPE}"));
        };
        if let Some(Node { line, value: Value::Text(command) }) = group.get("command") {
            self.problem(*line, format!("a command belongs in the list \"hooks\"; this never runs: `{command}`"));
        }
        let matcher = match group.get("matcher") {
            Some(Node { line, value: Value::Text(matcher) }) => {
                matcher::mistakes(self.agent, event, subject, matcher)
                    .into_iter()
                    .for_each(|it| self.problem(*line, it));
                Some(matcher.as_str())
            }
            None | Some(Node { value: Value::Other, .. }) => None,
            Some(_) => return self.lost(group, "the matcher should be a string, such as \"Edit|Write\""),
        };
        handlers.iter().for_each(|handler| self.handler(event, matcher, handler));
    }

    fn handler(&mut self, event: &str, matcher: Option<&str>, handler: &Node) {
        match handler.get("type").and_then(Node::text) {
            Some("command") => {}
            Some(other) if self.rules.other_handlers.contains(&other) => return,
            other => {
                let cause = other.map_or("a handler needs \"type\": \"command\"".into(), |it| {
                    format!("{} has no handler type {it:?}", self.agent)
                });
                if self.rules.only_top_keys.is_none() {
                    return self.lost(handler, &cause);
                }
                return self
                    .fatal(handler.line, format!("{cause}, and drops the whole file for that{}", never_run(handler)));
            }
        }
        let Some((line, command)) = handler.get("command").and_then(|node| Some((node.line, node.text()?))) else {
            return self.problem(handler.line, "a command handler needs \"command\", as a string");
        };
        let args = handler.get("args").and_then(|args| self.args(args));
        if args.is_none() {
            command::mistakes(self.agent, command).into_iter().for_each(|mistake| self.problem(line, mistake));
        }
        let (event, matcher, command) = (event.to_owned(), matcher.map(String::from), command.to_owned());
        if let Some(first) = self.seen.insert((event.clone(), matcher.clone(), command.clone()), line)
            && self.rules.runs_duplicates
        {
            self.problem(line, format!("the same hook is on line {first}, and {} runs both", self.agent));
        }
        let timeout = handler.get("timeout").and_then(|timeout| self.timeout(timeout));
        let timeout = timeout.unwrap_or_else(|| (self.rules.default_timeout)(&event));
        let name = handler.get("name").and_then(Node::text).unwrap_or(&command);
        let conditional = self.disabled.contains(name) || ["if", "once"].iter().any(|key| handler.get(key).is_some());
        let background = handler.get("async").is_some_and(|node| matches!(node.value, Value::Flag(true)));
        self.listing.hooks.push(Hook { event, matcher, command, args, timeout, line, conditional, background });
    }

    fn args(&mut self, node: &Node) -> Option<Vec<String>> {
        let args = node.list().and_then(|args| args.iter().map(|arg| arg.text().map(String::from)).collect());
        if !self.rules.has_args {
            self.problem(node.line, format!("{} ignores \"args\"; put them into the command", self.agent));
        } else if args.is_none() {
            self.problem(node.line, "\"args\" should be a list of strings");
        }
        args.filter(|_| self.rules.has_args)
    }

    fn timeout(&mut self, node: &Node) -> Option<Duration> {
        let unit = self.rules.timeout_unit;
        let count = if let Value::Number(count) = node.value { count } else { 0.0 };
        let Some(timeout) = Duration::try_from_secs_f64(count * unit.as_secs_f64()).ok().filter(|it| !it.is_zero())
        else {
            self.problem(node.line, "the timeout should be a number above 0");
            return None;
        };
        // Half an hour and an hour are meant as they stand.
        let mistake = if unit.as_secs() == 1 && count >= 1000.0 && ![1800.0, 3600.0].contains(&count) {
            let (minutes, meant) = ((count / 60.0).round(), count / 1000.0);
            format!("counts seconds, so {count} is {minutes} minutes; for {count} ms, write {meant}")
        } else if unit.as_secs() == 0 && count <= 600.0 {
            let meant = count * 1000.0;
            format!("counts milliseconds, so this ends the hook after {count} ms; for {count} s, write {meant}")
        } else {
            return Some(timeout);
        };
        self.problem(node.line, format!("{} {mistake}", self.agent));
        Some(timeout)
    }
}

/// The end of a message, with the commands in a part that the agent passes over.
fn never_run(node: &Node) -> String {
    let commands: Vec<_> = node.commands().iter().map(|command| format!("`{command}`")).collect();
    if commands.is_empty() { String::new() } else { format!("; this never runs: {}", commands.join(", ")) }
}
