//! A tool call as a scenario writes it, and the agent that makes it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use hookwell_host::{Access, BoxError, Effects, File, Json, McpTool, Source, ToolKind, ToolRequest, Toolset, lock};
use serde::Deserialize;
use serde_json::{Map, Value};

#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Call {
    id: Option<String>,
    name: Option<String>,
    kind: Option<ToolKind>,
    /// `SERVER/TOOL`
    mcp: Option<String>,
    command: Option<String>,
    files: Vec<NamedFile>,
    cwd: Option<PathBuf>,
    input: Map<String, Value>,
    source: Option<Source>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct NamedFile {
    path: PathBuf,
    access: Option<Access>,
    text: Option<String>,
    old_text: Option<String>,
}

impl NamedFile {
    fn file(&self) -> File {
        let access = self.access.unwrap_or(if self.text.is_some() { Access::Write } else { Access::Read });
        let mut file = File::new(&self.path, access);
        (file.text, file.old_text) = (self.text.clone(), self.old_text.clone());
        file
    }
}

impl Call {
    fn kind(&self) -> ToolKind {
        self.kind.unwrap_or_else(|| match &self.files[..] {
            _ if self.command.is_some() => ToolKind::Shell,
            _ if self.mcp.is_some() => ToolKind::Mcp,
            [] => ToolKind::Other,
            files if files.iter().all(|named| named.file().access == Access::Read) => ToolKind::Read,
            _ => ToolKind::Write,
        })
    }
}

/// The tools of a scenario's agent: whatever the current step says.
#[derive(Clone, Default)]
pub(crate) struct Tools(Arc<Mutex<Call>>);

impl Tools {
    /// Makes this the current call.
    pub(crate) fn request(&self, call: Call) -> ToolRequest {
        let mut input = call.input.clone();
        input.extend(call.command.clone().map(|command| ("command".into(), command.into())));
        let (id, name) = (call.id.as_deref().unwrap_or("call-1"), call.name.as_deref().unwrap_or(call.kind().as_str()));
        let mut request = ToolRequest::new(id, name, Value::Object(input));
        (request.cwd, request.source) = (call.cwd.clone(), call.source.unwrap_or(Source::Direct));
        let names = call.mcp.as_deref().map(|names| names.split_once('/').unwrap_or((names, "")));
        request.mcp = names.map(|(server, tool)| McpTool::new(server, tool));
        *lock(&self.0) = call;
        request
    }
}

impl Toolset for Tools {
    fn kind(&self, _: &str) -> ToolKind {
        lock(&self.0).kind()
    }

    fn effects(&self, _: &str, input: &Json) -> Result<Effects, BoxError> {
        let call = lock(&self.0);
        let files = call.files.iter().map(NamedFile::file);
        if call.kind() != ToolKind::Shell {
            return Ok(Effects::files(files));
        }
        let input: Value = input.parse()?;
        Ok(Effects::shell("command", input["command"].as_str().ok_or("it has no `command`")?).and_files(files))
    }
}
