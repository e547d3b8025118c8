//! Commands by which an agent's own CLI switches Hookwell off, or starts without it.

use guard_host::Host;
use hookwell_guest::call::Place;
use hookwell_shell::word::is_in;
use hookwell_shell::{Command, Options, path};

use crate::judge::Judge;

const REMOVES: &str = "remove rm delete disable uninstall";
/// These start a program with another user's settings.
const CHANGES_USER: &str = "sudo doas su runuser pkexec run0";

/// An agent that the host knows. `agent-fact` in the contract explains each key, and the roles of options.
struct Agent<'a> {
    name: String,
    host: &'a dyn Host,
}

impl Agent<'_> {
    fn fact(&self, key: &str) -> String {
        self.host.agent_fact(Some(&self.name), key)
    }

    fn any(&self, key: &str, test: &dyn Fn(&str) -> bool) -> bool {
        self.fact(key).split_terminator(' ').any(test)
    }

    fn lists(&self, key: &str, word: &str) -> bool {
        self.any(key, &|listed| listed == word)
    }
}

/// `programs` are those of all agents, so that other commands cost no question to the host.
pub(crate) fn check(command: &Command, programs: &str, judge: &mut Judge) {
    let Some((agent, args)) = &agent_of(command, programs, judge.host) else { return };
    let spec = agent.fact("options");
    let options = Options::parse(args, &spec);
    if options.has("--help") {
        return;
    }
    let starts = !options.operands.first().is_some_and(|first| agent.lists("errands", first));
    let what = if changes_settings(agent, &options) {
        "would switch off or replace the user's guards"
    } else if starts
        && (options_drop_hooks(agent, &options, command) || variables_drop_hooks(agent, command, judge.place))
    {
        "would start an agent without the user's guards"
    } else {
        return;
    };
    let instead = "so only the user may run it. Give them the command and say why.";
    judge.object(judge.settings.change_hooks, format_args!("This `{}` command {what}, {instead}", agent.name));
}

/// The agent that a command runs, and its arguments.
fn agent_of<'a, 'h>(command: &Command<'a>, programs: &str, host: &'h dyn Host) -> Option<(Agent<'h>, &'a [String])> {
    let named = |program: &str| {
        let program = program.split(['@', '.']).next().filter(|program| is_in(program, programs))?;
        let names = host.agent_fact(None, "name");
        let mut agents = names.split(' ').map(|name| Agent { name: name.into(), host });
        agents.find(|agent| agent.lists("programs", program) && !agent.lists("editors", program))
    };
    if !matches!(command.program(), "node" | "bun") {
        return named(command.program()).map(|agent| (agent, command.args()));
    }
    let (script, args) = Options::leading(command.args(), "").1.split_first()?;
    let in_package = host.agent_fact(None, "npm-scope").split(' ').chain(["bin/"]).find_map(|before| {
        let rest = script.rsplit_once(before)?.1;
        named(path::parts(rest).next()?)
    });
    in_package.map(|agent| (agent, args))
}

fn changes_settings(agent: &Agent, options: &Options) -> bool {
    let names_hookwell = |names: &[&str]| names.iter().any(|name| name.split('@').next() == Some("hookwell"));
    match options.operands[..] {
        ["features", "disable", ref features @ ..] => {
            features.iter().any(|feature| agent.lists("hook-features", feature))
        }
        // Adding a server replaces the one of that name.
        ["mcp", "add" | "add-json", name, ..] => name == "hookwell",
        ["mcp" | "plugin" | "plugins" | "extension" | "extensions", verb, ref names @ ..] => {
            is_in(verb, REMOVES) && (names_hookwell(names) || options.has("--all"))
        }
        ["hook" | "hooks", verb, ..] => is_in(verb, REMOVES) || verb == "disable-all",
        ["config", "set", key, value] if agent.lists("off-keys", key) => value != "false",
        ["config", "set" | "add" | "remove" | "rm", key, ..] => holds_hooks(agent, key, ""),
        _ => false,
    }
}

/// Whether a setting is one that holds the hooks, lies in one, or is given a table with one in it.
fn holds_hooks(agent: &Agent, key: &str, value: &str) -> bool {
    agent.any("hook-keys", &|listed| {
        key.strip_prefix(listed).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
            || listed.split_once('.').is_some_and(|(table, inner)| key == table && value.contains(inner))
    })
}

fn options_drop_hooks(agent: &Agent, options: &Options, command: &Command) -> bool {
    let compact = |text: &str| text.replace(|c: char| c.is_whitespace() || matches!(c, '"' | '\''), "");
    let in_json = |json: String| {
        let value = |key: &str| json.split_once(&format!("{key}:")).and_then(|(_, rest)| rest.split([',', '}']).next());
        ["off-keys", "off-variables"].iter().any(|keys| agent.any(keys, &|key| value(key).is_some_and(is_true)))
    };
    let says_no = |pair: &[String]| is_in(&pair[0], "-s --sandbox") && pair[1] == "false";
    (options.has("--no-hooks") && !options.has("--keep-hooks"))
        || options.value("--setting-sources").is_some_and(|list| !list.split(',').any(|name| name.trim() == "user"))
        || options.values("--settings").map(|value| compact(command.file(value).unwrap_or(value))).any(in_json)
        || options.values("--disable").any(|feature| agent.lists("hook-features", feature))
        || options.values("--config").any(|setting| config_drops_hooks(agent, &compact(setting)))
        || (options.value("--sandbox").is_some_and(|value| value != "false") && !command.args().windows(2).any(says_no))
}

/// One `key=value` of `--config`, in which the value may be a table.
fn config_drops_hooks(agent: &Agent, setting: &str) -> bool {
    let Some((key, value)) = setting.trim_start_matches('=').split_once('=') else { return false };
    let is_off = |pair: &str| pair.strip_suffix("=false").is_some_and(|feature| agent.lists("hook-features", feature));
    match key.split_once('.').unwrap_or((key, "")) {
        ("features", "") => value.split(['{', ',', '}']).any(is_off),
        ("features", feature) => agent.lists("hook-features", feature) && value == "false",
        _ => holds_hooks(agent, key, value) || (agent.lists("off-keys", key) && value == "true"),
    }
}

fn variables_drop_hooks(agent: &Agent, command: &Command, place: &Place) -> bool {
    let set = |name: &str| command.variable(name).filter(|value| !value.is_empty());
    let lacks_hooks = |folder: &str, file: &str| {
        let file = path::normalize(&path::join(&path::join(command.cwd, folder), file));
        !place.protected.iter().any(|protected| path::below(protected, &file).is_some())
    };
    let (hooks, variable) = (agent.fact("hooks-path"), agent.fact("folder-variable"));
    let moved = variable.split_once("=~/").and_then(|(name, usual)| Some((set(name)?, usual)));
    let is_moved = match (moved, set("HOME")) {
        (Some((folder, usual)), _) => lacks_hooks(folder, path::below(&hooks, usual).unwrap_or(&hooks)),
        (None, home) => home != place.home.as_deref() && home.is_none_or(|home| lacks_hooks(home, &hooks)),
    };
    is_moved
        || agent.any("off-variables", &|name| set(name).is_some_and(is_true))
        || agent.any("on-variables", &|name| set(name) == Some("false"))
        || agent.any("settings-variables", &|name| set(name).is_some())
        || command.via.is_some_and(|via| is_in(via, CHANGES_USER))
}

/// A value that is not known could be true.
fn is_true(value: &str) -> bool {
    !value.is_empty() && !is_in(&value.to_ascii_lowercase(), "0 false no off null")
}
