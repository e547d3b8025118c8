//! A tool call: as the agent has it, and in the one shape that extensions see.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{Access, BoxError, Json, Source, ToolKind, paths};

/// Tells the host what an agent's tools do. The host asks again after each
/// rewrite, so that guards judge what will really run.
pub trait Toolset: Send + Sync + 'static {
    /// What sort of work the tool of this name does.
    fn kind(&self, tool: &str) -> ToolKind;

    /// What a call with this input does. An error denies the call, with its message as the cause.
    fn effects(&self, tool: &str, input: &Json) -> Result<Effects, BoxError>;

    /// The same for an agent that looks at the files in the call's folder to settle which one is meant.
    /// This is what the host asks. Default: [`effects`](Self::effects).
    fn effects_in(&self, _folder: &Path, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        self.effects(tool, input)
    }

    /// The server and the tool that a name of the kind [`ToolKind::Mcp`] stands for. Default: not known.
    fn mcp_tool(&self, _tool: &str) -> Option<McpTool> {
        None
    }

    /// What a call of the kind `other` looks like, such as a shell command. Guards then judge it as that, and no
    /// rewriter or approver hears of the guess. Default: nothing.
    fn guess(&self, _tool: &str, _input: &Json) -> Option<(ToolKind, Effects)> {
        None
    }
}

/// A tool of an MCP server, by names that are the same in every agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct McpTool {
    /// The server's name in the agent's settings.
    pub server: String,
    /// The server's name for the tool.
    pub tool: String,
}

impl McpTool {
    /// Some agents keep only ASCII letters and digits of these names, so every other character becomes `_`.
    pub fn new(server: &str, tool: &str) -> Self {
        let [server, tool] = [server, tool].map(|name| name.replace(|c: char| !c.is_ascii_alphanumeric(), "_"));
        Self { server, tool }
    }
}

/// What one tool call does, as a [`Toolset`] reads it from the input.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[must_use]
pub struct Effects {
    command: Option<(&'static str, String)>,
    cwd: Option<PathBuf>,
    files: Vec<File>,
}

impl Effects {
    /// Runs a shell command, which is the input's top-level `field`. A rewritten command goes there.
    pub fn shell(field: &'static str, command: impl Into<String>) -> Self {
        Self { command: Some((field, command.into())), ..Self::default() }
    }

    /// Reads, writes or deletes these files.
    pub fn files(files: impl IntoIterator<Item = File>) -> Self {
        Self { files: files.into_iter().collect(), ..Self::default() }
    }

    /// Also reads, writes or deletes these files.
    pub fn and_files(mut self, files: impl IntoIterator<Item = File>) -> Self {
        self.files.extend(files);
        self
    }

    /// Does so in this folder, which may be relative to the request's.
    pub fn in_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cwd = Some(folder.into());
        self
    }
}

/// A file that a tool call or a prompt names. Give the path as it was named;
/// the host resolves it, and `~` too.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct File {
    /// Absolute, with `.`, `..` and links resolved.
    pub path: PathBuf,
    /// Absolute, with no link followed.
    pub named_path: PathBuf,
    /// What happens to it.
    pub access: Access,
    /// The text that is written: the whole file, or the new lines of an edit.
    pub text: Option<String>,
    /// The text that an edit replaces.
    pub old_text: Option<String>,
}

impl File {
    /// A file, with no text.
    pub fn new(path: impl Into<PathBuf>, access: Access) -> Self {
        let path = path.into();
        Self { named_path: path.clone(), path, access, text: None, old_text: None }
    }

    /// A file that is written whole.
    pub fn write(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { text: Some(text.into()), ..Self::new(path, Access::Write) }
    }

    /// A file in which `old_text` becomes `text`.
    pub fn edit(path: impl Into<PathBuf>, old_text: impl Into<String>, text: impl Into<String>) -> Self {
        Self { old_text: Some(old_text.into()), ..Self::write(path, text) }
    }

    pub(crate) fn resolved(self, from: &Path, home: Option<&Path>) -> Self {
        let named = match (self.named_path.strip_prefix("~"), home) {
            (Ok(rest), Some(home)) => home.join(rest),
            _ => from.join(&self.named_path),
        };
        Self { path: paths::resolve(&named), named_path: paths::tidy(&named), ..self }
    }
}

/// A tool call as the model made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolRequest {
    /// Unique within the thread.
    pub id: String,
    /// The agent's own name for the tool.
    pub name: String,
    /// In the agent's own form. Rewriters replace it.
    pub input: Json,
    /// Default: direct.
    pub source: Source,
    /// The folder that the call runs in. Default: the workspace root.
    pub cwd: Option<PathBuf>,
    /// Which MCP tool it is, where its name does not tell. Default: as the [`Toolset`] says.
    pub mcp: Option<McpTool>,
}

impl ToolRequest {
    /// A direct call in the workspace root.
    pub fn new(id: impl Into<String>, name: impl Into<String>, input: impl Into<Json>) -> Self {
        Self { id: id.into(), name: name.into(), input: input.into(), source: Source::Direct, cwd: None, mcp: None }
    }
}

/// A tool call in the one shape that extensions see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolCall {
    /// Unique within the thread.
    pub id: String,
    /// The agent's own name for the tool.
    pub name: String,
    /// What sort of work the tool does.
    pub kind: ToolKind,
    /// The server and the tool of an MCP call.
    pub mcp: Option<McpTool>,
    /// The command line of a shell call.
    pub command: Option<String>,
    /// The files that the input names.
    pub files: Vec<File>,
    /// The folder that the call runs in.
    pub cwd: Option<PathBuf>,
    /// The input in the agent's own form.
    pub input: Json,
    pub(crate) command_field: Option<&'static str>,
}

impl ToolCall {
    pub(crate) fn new(
        request: &ToolRequest,
        kind: ToolKind,
        effects: Effects,
        root: &Path,
        home: Option<&Path>,
    ) -> Self {
        let mut cwd = root.to_owned();
        cwd.extend([&request.cwd, &effects.cwd].into_iter().flatten());
        let cwd = if cwd == root { root.into() } else { paths::resolve(&cwd) };
        let (command_field, command) = effects.command.unzip();
        Self {
            id: request.id.clone(),
            name: request.name.clone(),
            kind,
            mcp: request.mcp.clone(),
            command,
            files: effects.files.into_iter().map(|file| file.resolved(&cwd, home)).collect(),
            cwd: Some(cwd),
            input: request.input.clone(),
            command_field,
        }
    }

    /// All that an extension without `see:tool-input` gets.
    pub(crate) fn public_part(&self) -> Self {
        let (id, name, kind, mcp) = (self.id.clone(), self.name.clone(), self.kind, self.mcp.clone());
        let (command, files, cwd, command_field) = Default::default();
        Self { id, name, kind, mcp, command, files, cwd, input: Json::null(), command_field }
    }

    pub(crate) fn size(&self) -> usize {
        self.input.as_str().len()
    }
}

/// What a tool gave back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolOutput {
    /// Each piece of text, in order. Rewriters change the pieces, never their number.
    pub parts: Vec<String>,
    /// False if the tool reported a failure.
    pub success: bool,
}

impl ToolOutput {
    /// An output of one or more pieces of text.
    pub fn new(parts: impl IntoIterator<Item = impl Into<String>>, success: bool) -> Self {
        Self { parts: parts.into_iter().map(Into::into).collect(), success }
    }

    /// The size that counts against the limit on results, which a list's items do too.
    pub(crate) fn size(&self) -> usize {
        self.parts.iter().map(|part| part.len() + size_of::<String>()).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_folder_that_is_the_root_is_spelt_as_the_root() {
        for folder in ["", ".", "./", "/no-such-project/", "sub/.."] {
            let (request, effects) =
                (ToolRequest::new("id", "tool", Json::null()), Effects::default().in_folder(folder));
            let call = ToolCall::new(&request, ToolKind::Shell, effects, Path::new("/no-such-project"), None);
            assert_eq!(call.cwd.unwrap().as_os_str(), "/no-such-project", "{folder}");
        }
    }
}
