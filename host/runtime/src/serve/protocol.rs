//! The messages of `hookwell serve`. They have types of their own, so that no change to the library's changes them.
//! The comments are the schema's text.

use std::collections::BTreeMap;
use std::path::PathBuf;

use hookwell_host::{
    AbortReason, Action, EventName, Grant, ItemKind, Json, Mode, Response, Slot, Source, ToolKind, ToolRequest,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// It changes only if a client that follows the schema would break.
pub const VERSION: u32 = 1;

/// Declares parameters. A key that is misspelt is refused, and never left unread.
macro_rules! params {
    ($($item:item)*) => {$(
        #[derive(Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        $item
    )*};
}

macro_rules! results {
    ($($item:item)*) => {$(
        #[derive(Default, Serialize, JsonSchema)]
        $item
    )*};
}

params! {
    pub struct Initialize {
        /// The version of the protocol that the client speaks.
        #[schemars(extend("const" = VERSION))]
        pub protocol: u32,
        /// The agent's name, which extensions and the log are told.
        pub agent: String,
        /// The agent's tools, by name.
        #[serde(default)]
        pub tools: BTreeMap<String, ToolShape>,
        /// Uses the user's extensions, config, pause and allowances, and writes to their log. It excludes `extensions`,
        /// `config`, `state`, and turning `default_guards` off.
        #[serde(default)]
        pub user_config: bool,
        /// Whether the default guards run.
        #[serde(default = "yes")]
        pub default_guards: bool,
        /// More extensions.
        #[serde(default)]
        pub extensions: Vec<Named>,
        /// The keys of a `config.toml`, such as `rules`, `undo` and `extensions`.
        #[serde(default)]
        pub config: serde_json::Map<String, serde_json::Value>,
        /// The folder that keeps threads and extensions' state, for a later server. Default: they are in memory.
        pub state: Option<PathBuf>,
        /// Whether the server removes that folder when it has ended its scopes.
        #[serde(default)]
        pub temporary: bool,
        /// The threads that an earlier server left open. They go on, or are resumed if it ended them.
        #[serde(default)]
        pub threads: Vec<Left>,
    }

    /// What a tool does. Each field but `kind` is the name of one of its arguments.
    #[serde(tag = "kind", rename_all = "kebab-case")]
    pub enum ToolShape {
        Shell { command: String, cwd: Option<String> },
        Read { path: String },
        Write { path: String, content: String },
        Edit { path: String, old: String, new: String },
        Delete { path: String },
        Search { folder: Option<String>, glob: Option<String> },
        /// It fetches its argument `url`.
        Fetch {},
        /// It is a tool of the MCP server of this name, which rules can then match. Guards go by its input's looks.
        Mcp { server: String },
        /// It runs no command and names no file, whatever its input looks like.
        Plain {},
    }

    pub struct Named {
        /// A bundled extension's name, the path of a script or a component, or `oci://REF`.
        pub source: String,
        /// What it may do. Only a bundled extension can go without, and gets what it asks for.
        #[schemars(with = "Option<Vec<String>>")]
        pub grants: Option<Vec<Grant>>,
        /// Its settings.
        #[serde(default)]
        pub settings: serde_json::Map<String, serde_json::Value>,
    }

    pub struct Left {
        pub thread: String,
        pub workspace: PathBuf,
        pub session: Option<String>,
        #[serde(default)]
        pub holder: String,
        /// The turn that runs.
        pub turn: Option<String>,
        /// The work that is pending.
        #[serde(default)]
        pub work: Vec<String>,
    }

    pub struct Nothing {}

    pub struct CancelRequest {
        /// The request's id.
        pub id: serde_json::Value,
    }

    pub struct SessionEnd {
        pub session: String,
    }

    pub struct ThreadStart {
        /// An id of your choice. State is stored under it.
        pub thread: String,
        /// The folder in which the agent works.
        pub workspace: PathBuf,
        /// An id of your choice, which starts a session if it is new. Default: the thread has a session of its own.
        pub session: Option<String>,
        /// For a thread that several parts of a client use. It starts for its first holder, and ends with its last.
        #[serde(default)]
        pub holder: String,
        /// Whether it is an earlier conversation. One that the server has a record of is resumed in any case.
        #[serde(default)]
        pub resume: bool,
        pub model: Option<String>,
        #[schemars(with = "Option<String>", extend("examples" = Mode::ALL))]
        pub mode: Option<Mode>,
    }

    pub struct ThreadEnd {
        pub thread: String,
        #[serde(default)]
        pub holder: String,
    }

    pub struct OfThread {
        pub thread: String,
    }

    pub struct Configure {
        pub thread: String,
        /// Default: it stays as it was.
        pub model: Option<String>,
        #[schemars(with = "Option<String>", extend("examples" = Mode::ALL))]
        pub mode: Option<Mode>,
    }

    pub struct Usage {
        pub thread: String,
        /// The tokens of the model's last response.
        pub last: Tokens,
        /// Those of the whole thread. Default: the server adds them up.
        pub total: Option<Tokens>,
        pub context_window: Option<u64>,
    }

    #[derive(Clone, Copy, Default)]
    #[serde(default)]
    pub struct Tokens {
        /// All input, the cached part included.
        pub input: u64,
        pub cached_input: u64,
        /// All output, reasoning included.
        pub output: u64,
        pub reasoning: u64,
    }

    pub struct Notice {
        pub thread: String,
        #[schemars(with = "String", extend("enum" = EventName::ALL))]
        pub name: EventName,
        /// What brought it about, or the subagent's type.
        pub detail: Option<String>,
        pub text: Option<String>,
        pub subagent: Option<String>,
    }

    pub struct Work {
        pub thread: String,
        /// An id of your choice.
        pub work: String,
    }

    pub struct Idle {
        pub thread: String,
        /// The id for the turn, should one start.
        pub turn: String,
    }

    pub struct TurnStart {
        pub thread: String,
        /// An id of your choice.
        pub turn: String,
        pub prompt: String,
        /// The files that are attached to the prompt.
        #[serde(default)]
        pub files: Vec<PathBuf>,
        /// Set if the model wrote the prompt, for this subagent. It is then judged, and starts no turn.
        pub subagent: Option<String>,
    }

    pub struct TurnStop {
        pub thread: String,
        pub turn: String,
        /// The model's last message.
        pub message: Option<String>,
    }

    pub struct TurnAbort {
        pub thread: String,
        pub turn: String,
        #[schemars(with = "String", extend("enum" = AbortReason::ALL))]
        pub reason: AbortReason,
    }

    pub struct EditItem {
        pub thread: String,
        #[schemars(with = "String", extend("enum" = ItemKind::ALL))]
        pub kind: ItemKind,
        pub text: String,
        pub id: Option<String>,
    }

    pub struct Call {
        /// Unique within the thread.
        pub id: String,
        /// The tool's name.
        pub name: String,
        #[schemars(with = "serde_json::Value")]
        pub input: Json,
        /// The folder that it runs in. Default: the workspace.
        pub cwd: Option<PathBuf>,
        /// The subagent that makes it.
        pub subagent: Option<String>,
        /// The MCP server whose tool it is, and that server's name for the tool.
        pub mcp: Option<(String, String)>,
        /// Whether code that the model wrote makes it.
        #[serde(default)]
        pub from_code: bool,
    }

    pub struct ToolStart {
        pub thread: String,
        pub call: Call,
        /// Whether the user can be asked. If not, a guard's question is a denial.
        #[serde(default = "yes")]
        pub can_ask: bool,
    }

    pub struct ToolApprove {
        pub thread: String,
        pub call: Call,
        /// What the user would be asked.
        pub question: String,
    }

    pub struct ToolFinish {
        pub thread: String,
        pub call: Call,
        /// Each piece of the tool's text.
        pub output: Vec<String>,
        #[serde(default = "yes")]
        pub success: bool,
    }

    pub struct ToolEnd {
        pub thread: String,
        pub call: Call,
        pub outcome: Outcome,
    }

    /// `blocked` if you or the user refused it, `failed` if it could not be run, `aborted` if it was cut short.
    #[serde(rename_all = "kebab-case")]
    pub enum Outcome { Blocked, Failed, Aborted }

    pub struct InWorkspace {
        pub workspace: PathBuf,
    }

    pub struct RunTool {
        pub thread: String,
        pub name: String,
        #[schemars(with = "serde_json::Value")]
        pub input: Json,
    }

    pub struct OfExtension {
        pub thread: String,
        pub extension: String,
    }

    pub struct RunCommand {
        pub thread: String,
        pub extension: String,
        pub command: String,
        #[serde(default)]
        pub arguments: Vec<String>,
    }

    pub struct Hook {
        /// The agent whose format the event has, as `hookwell hook` names it.
        pub format: String,
        /// The event, as that agent gives it to a hook.
        #[schemars(with = "serde_json::Value")]
        pub event: Json,
        /// The thread that it belongs to, whatever it says itself.
        pub thread: String,
        #[serde(default = "yes")]
        pub can_ask: bool,
    }
}

fn yes() -> bool {
    true
}

results! {
    pub struct Greeting {
        /// The version of the protocol.
        pub protocol: u32,
        /// Hookwell's version.
        pub version: &'static str,
    }

    pub struct Done {}

    /// The answer to an event. A key that would be empty is left out.
    pub struct Answer {
        pub decision: Decision,
        /// The text that goes with the decision. It is for the user at a prompt and in a question, and else for the model.
        #[serde(default, skip_serializing_if = "String::is_empty")]
        pub reason: String,
        /// The extension that objects.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub extension: Option<String>,
        /// The rule that it named.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub rule: Option<String>,
        /// The input to run the tool with, if that is not the model's.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<serde_json::Value>")]
        pub input: Option<Json>,
        /// The text to give the model, if that is not the tool's.
        #[serde(skip_serializing_if = "Option::is_none")]
        pub output: Option<Vec<String>>,
        /// With `continue`: the kind of item that `reason` is. Without it, `reason` is context, and not the user's words.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schemars(with = "Option<String>")]
        pub item: Option<ItemKind>,
        /// What to add to the model's prompt.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub context: Vec<Fragment>,
        /// What to show the user, and never the model.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notices: Vec<String>,
    }

    #[derive(Clone, Copy)]
    #[serde(rename_all = "kebab-case")]
    pub enum Decision {
        /// Carry on as without Hookwell. This is no approval.
        #[default]
        Pass,
        /// The call needs no question to the user.
        Allow,
        /// Run the call only if the user agrees.
        Ask,
        /// Refuse the prompt or the call, or withhold the output.
        Deny,
        /// Refuse the call, and end the turn.
        Abort,
        /// An idle turn has started, with `reason` as its prompt.
        Continue,
    }

    pub struct Fragment {
        pub extension: String,
        /// Where in the prompt it goes.
        #[schemars(extend("enum" = Slot::ALL))]
        pub slot: &'static str,
        /// Labelled with the extension's name.
        pub text: String,
    }

    /// What came of a tool, a command or an item.
    pub struct Reply {
        pub text: String,
        pub success: bool,
        /// What to show the user, and never the model.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notices: Vec<String>,
    }

    pub struct Tools {
        pub tools: Vec<Tool>,
        /// What to show the user, and never the model.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notices: Vec<String>,
    }

    pub struct Tool {
        pub name: String,
        pub description: String,
        pub input_schema: serde_json::Value,
        pub read_only: bool,
    }

    pub struct Commands {
        pub commands: Vec<Command>,
    }

    pub struct Command {
        pub name: String,
        pub usage: String,
        pub description: String,
    }

    pub struct HookAnswer {
        /// What a hook would print.
        pub answer: serde_json::Value,
        /// What to show the user, and never the model.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        pub notices: Vec<String>,
    }
}

impl ToolShape {
    /// A server reads these once, so their names may live as long as it does.
    pub(super) fn spec(self, name: String) -> Option<hookwell_agents::ToolSpec> {
        use hookwell_agents::ToolSpec;
        let keep = |text: String| &*text.leak();
        let (name, or_none) = (keep(name), |text: Option<String>| keep(text.unwrap_or_default()));
        Some(match self {
            Self::Mcp { .. } => return None,
            Self::Shell { command, cwd } => ToolSpec::shell_in(name, keep(command), or_none(cwd)),
            Self::Read { path } => ToolSpec::read(name, keep(path)),
            Self::Write { path, content } => ToolSpec::write(name, keep(path), keep(content)),
            Self::Edit { path, old, new } => ToolSpec::edit(name, keep(path), keep(old), keep(new)),
            Self::Delete { path } => ToolSpec::delete(name, keep(path)),
            Self::Search { folder, glob } => ToolSpec::search(name, or_none(folder), or_none(glob)),
            Self::Fetch {} => ToolSpec::plain(name, ToolKind::Fetch),
            Self::Plain {} => ToolSpec::plain(name, ToolKind::Other),
        })
    }
}

impl From<Call> for ToolRequest {
    fn from(call: Call) -> Self {
        let mut request = Self::new(call.id, call.name, call.input);
        (request.cwd, request.source) = (call.cwd, if call.from_code { Source::Code } else { Source::Direct });
        request.mcp = call.mcp.map(|(server, tool)| hookwell_host::McpTool::new(&server, &tool));
        request
    }
}

impl From<Tokens> for hookwell_host::Tokens {
    fn from(Tokens { input, cached_input, output, reasoning }: Tokens) -> Self {
        Self::new(input, cached_input, output, reasoning)
    }
}

impl From<&hookwell_host::Fragment> for Fragment {
    fn from(it: &hookwell_host::Fragment) -> Self {
        Self { extension: it.extension.clone(), slot: it.slot.as_str(), text: it.for_model() }
    }
}

impl From<Response> for Answer {
    fn from(response: Response) -> Self {
        let decision = match response.action {
            Action::Pass => Decision::Pass,
            Action::Allow => Decision::Allow,
            Action::Ask => Decision::Ask,
            // Only native hooks block, and none runs here.
            Action::Deny | Action::Block => Decision::Deny,
            Action::Abort => Decision::Abort,
            Action::Continue => Decision::Continue,
        };
        let rule = response.rule().map(Into::into);
        let Response { reason, objection, input, output, proposal, context, notices, .. } = response;
        let item = match (proposal, decision) {
            (Some(hookwell_host::IdlePrompt::Raw(item)), Decision::Continue) => Some(item.kind),
            _ => None,
        };
        let (extension, context) = (objection.and_then(|it| it.extension), context.iter().map(Into::into).collect());
        Self { decision, reason, extension, rule, input, output, item, context, notices }
    }
}
