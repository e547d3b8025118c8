//! Commands by which an agent's own CLI switches Hookwell off, or starts without it.

use hookwell_guest::call::Place;
use shell_walk::word::is_in;
use shell_walk::{Command, Options, path};

use crate::judge::Judge;

/// What is known of an agent's command line.
struct Agent {
    name: &'static str,
    /// Its program and its package, by whose name `npx` runs it.
    programs: &'static str,
    options: &'static str,
    /// Subcommands that start no agent.
    errands: &'static str,
    /// Variables that switch hooks off when they are true.
    switches: &'static str,
    /// Variables that name other settings, which could do so.
    overrides: &'static str,
    /// The variable that moves its settings, and the file of hooks in that folder.
    folder: (&'static str, &'static str),
    /// The same file in the home folder.
    in_home: &'static str,
}

const AGENTS: [Agent; 3] = [
    Agent {
        name: "claude",
        programs: "claude claude-code",
        options: "--managed-settings|--settings= --setting-sources= --bare|--safe-mode|--restricted|--no-hooks \
                  -s|--scope= -t|--transport= -e|--env= -H|--header= --model= -n|--name= --system-prompt= \
                  --append-system-prompt= -a|--all -v|-h|--version|--help",
        errands: "auth config doctor install mcp plugin plugins setup-token update upgrade",
        switches: "CLAUDE_CODE_SIMPLE CLAUDE_CODE_SAFE_MODE CLAUDE_CODE_RESTRICTED CLAUDE_CODE_PERSONAL_HOOKS_OFF \
                   CLAUDE_CODE_RESTRICT_PERSONAL_CONFIG",
        overrides: "CLAUDE_CODE_MANAGED_SETTINGS_PATH CLAUDE_CODE_REMOTE_SETTINGS_PATH",
        folder: ("CLAUDE_CONFIG_DIR", "settings.json"),
        in_home: ".claude/settings.json",
    },
    Agent {
        name: "codex",
        programs: "codex",
        options: "-c|--config= --disable= --enable= --env= --url= -p|--profile= -m|--model= -C|--cd= -s= -a= -o= \
                  --ignore-user-config --dangerously-bypass-hook-trust --all -V|-h|--version|--help",
        errands: "completion doctor features help login logout mcp plugin update",
        switches: "",
        overrides: "",
        folder: ("CODEX_HOME", "hooks.json"),
        in_home: ".codex/hooks.json",
    },
    Agent {
        name: "gemini",
        programs: "gemini gemini-cli",
        options: "-s|--sandbox --scope= -t|--transport= -e|--env= -H|--header= -m|--model= -p|--prompt= -i= \
                  -a|--all -v|-h|--version|--help",
        errands: "extension extensions hook hooks mcp skill skills",
        switches: "GEMINI_SANDBOX GEMINI_RESTRICTED_MODE",
        overrides: "GEMINI_CLI_SYSTEM_SETTINGS_PATH GEMINI_CLI_SYSTEM_DEFAULTS_PATH GEMINI_CLI_TRUSTED_FOLDERS_PATH",
        folder: ("GEMINI_CLI_HOME", ".gemini/settings.json"),
        in_home: ".gemini/settings.json",
    },
];
const HOOK_FEATURES: &str = "hooks codex_hooks";
const REMOVES: &str = "remove rm delete disable uninstall";
/// These start a program with another user's settings.
const CHANGES_USER: &str = "sudo doas su runuser pkexec run0";

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    let Some((agent, args)) = agent_of(command) else { return };
    let options = Options::parse(args, agent.options);
    if options.has("--help") {
        return;
    }
    let starts = !options.operands.first().is_some_and(|first| is_in(first, agent.errands));
    let what = if changes_settings(&options) {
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
fn agent_of<'a>(command: &Command<'a>) -> Option<(&'static Agent, &'a [String])> {
    let named = |name: &str| {
        let name = name.split(['@', '.']).next()?;
        AGENTS.iter().find(|agent| is_in(name, agent.programs))
    };
    if !matches!(command.program(), "node" | "bun") {
        return named(command.program()).map(|agent| (agent, command.args()));
    }
    let (script, args) = Options::leading(command.args(), "").1.split_first()?;
    let in_package = ["@anthropic-ai/", "@openai/", "@google/", "bin/"].iter().find_map(|before| {
        let rest = script.rsplit_once(before)?.1;
        named(path::parts(rest).next()?)
    });
    in_package.map(|agent| (agent, args))
}

fn changes_settings(options: &Options) -> bool {
    let names_hookwell = |names: &[&str]| names.iter().any(|name| name.split('@').next() == Some("hookwell"));
    match options.operands[..] {
        ["features", "disable", ref features @ ..] => features.iter().any(|feature| is_in(feature, HOOK_FEATURES)),
        // Adding a server replaces the one of that name.
        ["mcp", "add" | "add-json", name, ..] => name == "hookwell",
        ["mcp" | "plugin" | "plugins" | "extension" | "extensions", verb, ref names @ ..] => {
            is_in(verb, REMOVES) && (names_hookwell(names) || options.has("--all"))
        }
        ["hook" | "hooks", verb, ..] => is_in(verb, REMOVES) || verb == "disable-all",
        ["config", "set", "disableAllHooks", value] => value != "false",
        ["config", "set" | "add" | "remove" | "rm", key, ..] => {
            matches!(key.split('.').next(), Some("hooks" | "hooksConfig"))
        }
        _ => false,
    }
}

fn options_drop_hooks(agent: &Agent, options: &Options, command: &Command) -> bool {
    let compact = |text: &str| text.replace(|c: char| c.is_whitespace() || matches!(c, '"' | '\''), "");
    let in_json = |json: String| {
        let value = |key: &str| json.split_once(&format!("{key}:")).and_then(|(_, rest)| rest.split([',', '}']).next());
        let mut keys =
            ["disableAllHooks", "allowManagedHooksOnly"].into_iter().chain(agent.switches.split_whitespace());
        keys.any(|key| value(key).is_some_and(is_true))
    };
    let says_no = |pair: &[String]| is_in(&pair[0], "-s --sandbox") && pair[1] == "false";
    options.has("--no-hooks")
        || options.value("--setting-sources").is_some_and(|list| !list.split(',').any(|name| name.trim() == "user"))
        || options.values("--settings").map(|value| compact(command.file(value).unwrap_or(value))).any(in_json)
        || options.values("--disable").any(|feature| is_in(feature, HOOK_FEATURES))
        || options.values("--config").any(|setting| config_drops_hooks(compact(setting).trim_start_matches('=')))
        // Codex runs only the hooks that the user's config says were reviewed.
        || (options.has("--ignore-user-config") && !options.has("--dangerously-bypass-hook-trust"))
        // Gemini CLI's container gets settings without hooks.
        || (options.value("--sandbox").is_some_and(|value| value != "false") && !command.args().windows(2).any(says_no))
}

/// One `key=value` of Codex, in which the value may be a table.
fn config_drops_hooks(setting: &str) -> bool {
    let Some((key, value)) = setting.split_once('=') else { return false };
    let is_off = |pair: &str| pair.strip_suffix("=false").is_some_and(|feature| is_in(feature, HOOK_FEATURES));
    match key.split_once('.').unwrap_or((key, "")) {
        ("features", "") => value.split(['{', ',', '}']).any(is_off),
        ("features", feature) => is_in(feature, HOOK_FEATURES) && value == "false",
        ("hooks", "") => value.contains("state"),
        ("hooks", rest) => rest.starts_with("state"),
        ("allow_managed_hooks_only", _) => value == "true",
        _ => false,
    }
}

fn variables_drop_hooks(agent: &Agent, command: &Command, place: &Place) -> bool {
    let set = |name: &str| command.variable(name).filter(|value| !value.is_empty());
    let lacks_hooks = |folder: &str, file: &str| {
        let file = path::normalize(&path::join(&path::join(command.cwd, folder), file));
        !place.protected.contains(&file)
    };
    let is_moved = match (set(agent.folder.0), set("HOME")) {
        (Some(folder), _) => lacks_hooks(folder, agent.folder.1),
        (None, home) => home != place.home.as_deref() && home.is_none_or(|home| lacks_hooks(home, agent.in_home)),
    };
    is_moved
        || agent.switches.split_whitespace().filter_map(set).any(is_true)
        || agent.overrides.split_whitespace().any(|name| set(name).is_some())
        || (agent.name == "gemini" && set("GEMINI_CLI_TRUST_WORKSPACE") == Some("false"))
        || command.via.is_some_and(|via| is_in(via, CHANGES_USER))
}

/// A value that is not known could be true.
fn is_true(value: &str) -> bool {
    !value.is_empty() && !is_in(&value.to_ascii_lowercase(), "0 false no off null")
}
