//! The agent's own tools, and what the host must know about them.

use std::process::Stdio;

use hookwell_host::{BoxError, Effects, File, Json, Reply, RunError, Tool, ToolKind, ToolOutput, ToolRequest, Toolset};
use serde::Deserialize;
use serde_json::json;

use crate::Result;

#[derive(Deserialize)]
struct ShellInput {
    command: String,
}

#[derive(Deserialize)]
struct WriteInput {
    path: String,
    text: String,
}

/// Gives every call one shape, so that a guard written for any agent works in this one.
pub(crate) struct Builtin;

impl Toolset for Builtin {
    fn kind(&self, tool: &str) -> ToolKind {
        match tool {
            "shell" => ToolKind::Shell,
            "write_file" => ToolKind::Write,
            _ => ToolKind::Other,
        }
    }

    fn effects(&self, tool: &str, input: &Json) -> std::result::Result<Effects, BoxError> {
        let effects = match tool {
            "shell" => input.parse().map(|ShellInput { command }| Effects::shell("command", command)),
            "write_file" => input.parse().map(|WriteInput { path, text }| Effects::files([File::write(path, text)])),
            _ => Ok(Effects::default()),
        };
        Ok(effects?)
    }
}

pub(crate) fn describe() -> [Tool; 2] {
    let text = json!({"type": "string"});
    let shell = json!({"type": "object", "properties": {"command": text}, "required": ["command"]});
    let write = json!({"type": "object", "properties": {"path": text, "text": text}, "required": ["path", "text"]});
    [Tool::new("shell", "Runs a command with sh.", shell), Tool::new("write_file", "Writes a whole file.", write)]
}

/// The agent's own tools are not confined, so it asks before each call. An extension's run in the sandbox.
pub(crate) fn needs_approval(call: &ToolRequest) -> bool {
    Builtin.kind(&call.name) != ToolKind::Other
}

/// Runs one of the agent's own tools, and leaves any other name to `extension_tool`.
pub(crate) async fn run<F>(name: &str, input: &Json, extension_tool: impl FnOnce() -> F) -> ToolOutput
where
    F: Future<Output = std::result::Result<Reply, RunError>>,
{
    let output = match name {
        "shell" => shell(input).await,
        "write_file" => write_file(input),
        _ => match extension_tool().await {
            Ok(reply) => Ok(ToolOutput::new([reply.text], reply.success)),
            Err(RunError::Failed(objection)) => Err(objection.for_model().into()),
            Err(error) => Err(error.into()),
        },
    };
    output.unwrap_or_else(|error| ToolOutput::new([error.to_string()], false))
}

async fn shell(input: &Json) -> Result<ToolOutput> {
    let ShellInput { command } = input.parse()?;
    let mut shell = tokio::process::Command::new("sh");
    let output = shell.args(["-c", &command]).env_remove("OPENAI_API_KEY").stdin(Stdio::null()).output().await?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    let status = if output.status.success() { String::new() } else { format!("\n{}", output.status) };
    Ok(ToolOutput::new([stdout, stderr, status.into()], output.status.success()))
}

fn write_file(input: &Json) -> Result<ToolOutput> {
    let WriteInput { path, text } = input.parse()?;
    std::fs::write(&path, text)?;
    Ok(ToolOutput::new([format!("Wrote {path}.")], true))
}
