//! Types that several contributors receive.

use serde::de::DeserializeOwned;

use crate::__bindings::imports::types as wit;
use crate::{Access, ItemKind, Mode, Result, ToolKind};

/// A tool call, in the same shape for every agent. Without the grant
/// `see:tool-input` it has only its id, name and kind.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolCall {
    /// Unique within the thread.
    pub id: String,
    /// The agent's own name for the tool.
    pub name: String,
    /// What sort of work the tool does.
    pub kind: ToolKind,
    /// The server of an MCP call. It is the same in every agent, with `_` for whatever is no ASCII letter or digit.
    pub mcp_server: Option<String>,
    /// That server's name for the tool, in the same form.
    pub mcp_tool: Option<String>,
    /// The files and folders that the input names, those in a patch too. A
    /// shell command's are in [`all_files`](Self::all_files).
    pub files: Vec<File>,
    /// The absolute folder that the call runs in, if known.
    pub cwd: Option<String>,
    command: String,
    input: String,
}

impl ToolCall {
    /// The command line of a shell call. Empty for any other call.
    pub fn command(&self) -> &str {
        &self.command
    }

    /// The input in the agent's own form, as [`Value`](crate::Value) or a type of yours.
    pub fn input<T: DeserializeOwned>(&self) -> Result<T> {
        Ok(serde_json::from_str(&self.input)?)
    }

    /// The input in the agent's own form, as JSON text.
    pub fn raw_input(&self) -> &str {
        &self.input
    }

    pub(crate) fn from_wit(call: wit::ToolCall) -> Self {
        // These names need no escapes, and a JSON parser would make every guard larger and slower to load.
        let name = |start: &str| Some(call.extra.split_once(start)?.1.split_once('"')?.0.into());
        let (mcp_server, mcp_tool) = (name("\"mcp-server\":\""), name("\"mcp-tool\":\""));
        Self {
            mcp_server,
            mcp_tool,
            id: call.id,
            name: call.name,
            kind: call.kind.into(),
            files: call.files.into_iter().map(File::from_wit).collect(),
            cwd: call.cwd,
            command: call.command.unwrap_or_default(),
            input: call.input,
        }
    }
}

/// A file that a tool call or a prompt names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct File {
    /// The absolute path, with `.`, `..` and links resolved.
    pub path: String,
    /// The absolute path as it was named, with no link followed.
    pub named_path: String,
    /// What happens to it.
    pub access: Access,
    /// The text that is written: the whole file, or the new lines of an edit.
    pub text: Option<String>,
    /// The text that an edit replaces.
    pub old_text: Option<String>,
}

impl File {
    pub(crate) fn from_wit(file: wit::File) -> Self {
        Self {
            path: file.path,
            named_path: file.named_path,
            access: file.access.into(),
            text: file.text,
            old_text: file.old_text,
        }
    }
}

/// What a tool gave back.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ToolOutput {
    /// Each piece of text, in order: standard output and standard error, say.
    pub parts: Vec<String>,
    /// False if the tool reported a failure. True if the agent does not tell.
    pub success: bool,
}

impl ToolOutput {
    pub(crate) fn from_wit(output: wit::ToolOutput) -> Self {
        Self { parts: output.parts, success: output.success }
    }
}

/// How a thread is configured.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ThreadConfig {
    /// The model's id, if known.
    pub model: Option<String>,
    /// How freely the agent may act, if known.
    pub mode: Option<Mode>,
}

impl ThreadConfig {
    pub(crate) fn from_wit(config: wit::ThreadConfig) -> Self {
        Self { model: config.model, mode: config.mode.map(Mode::from) }
    }
}

/// One piece of a conversation.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Item {
    /// The agent's id for it, if it has one.
    pub id: Option<String>,
    /// What it is.
    pub kind: ItemKind,
    /// What it says.
    pub text: String,
}

impl Item {
    /// An item with no id.
    pub fn new(kind: ItemKind, text: impl Into<String>) -> Self {
        Self { id: None, kind, text: text.into() }
    }

    pub(crate) fn from_wit(item: wit::Item) -> Self {
        Self { id: item.id, kind: item.kind.into(), text: item.text }
    }

    pub(crate) fn into_wit(self) -> wit::Item {
        wit::Item { id: self.id, kind: self.kind.as_str().into(), text: self.text, extra: String::new() }
    }
}
