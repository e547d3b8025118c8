//! Makes a guest a contributor like any other: converts to the contract's types
//! and back, once, here. The files are grouped as the contract's are.

mod guards;
mod lifecycles;
mod notices;
mod offers;
mod rewriters;
mod steering;

use super::bindings::imported::types as wit;
use super::bindings::no_extra;
use crate::{File, Item, ThreadConfig, ToolCall, ToolOutput};

/// Calls one function of one export in a fresh instance, and gives its answer or a `Failure`.
macro_rules! call_export {
    ($guest:expr, $call:expr, $input_size:expr, $export:ident.$function:ident($($argument:expr),*)) => {{
        let mut fresh = $guest.instantiate($call, $input_size).await?;
        let indices = fresh.loaded.exports.$export.as_ref().expect("only exported contributors are called");
        let answer = match indices.load(&mut fresh.store, &fresh.instance) {
            Ok(export) => export.$function(&mut fresh.store, $(&$argument),*).await,
            Err(error) => fresh.check_types().map(|()| Err(error))?,
        };
        answer
            .map_err(|error| $crate::sandbox::instance::trap_failure(error, $call))?
            .map_err(|error| $crate::Failure::Error { code: error.code, message: error.message })
    }};
}
use call_export;

fn tool_call(call: &ToolCall) -> wit::ToolCall {
    wit::ToolCall {
        id: call.id.clone(),
        name: call.name.clone(),
        kind: call.kind.to_string(),
        command: call.command.clone(),
        files: call.files.iter().map(file).collect(),
        cwd: call.cwd.as_ref().map(|cwd| cwd.to_string_lossy().into()),
        input: call.input.as_str().into(),
        extra: call.mcp.as_ref().map_or_else(no_extra, |mcp| {
            serde_json::json!({"mcp-server": mcp.server, "mcp-tool": mcp.tool}).to_string()
        }),
    }
}

fn file(file: &File) -> wit::File {
    wit::File {
        path: file.path.to_string_lossy().into(),
        named_path: file.named_path.to_string_lossy().into(),
        access: file.access.to_string(),
        text: file.text.clone(),
        old_text: file.old_text.clone(),
        extra: no_extra(),
    }
}

fn tool_output(output: &ToolOutput) -> wit::ToolOutput {
    wit::ToolOutput { parts: output.parts.clone(), success: output.success, extra: no_extra() }
}

fn thread_config(config: &ThreadConfig) -> wit::ThreadConfig {
    wit::ThreadConfig { model: config.model.clone(), mode: config.mode.map(|mode| mode.to_string()), extra: no_extra() }
}

pub(super) fn item(item: &Item) -> wit::Item {
    wit::Item { id: item.id.clone(), kind: item.kind.to_string(), text: item.text.clone(), extra: no_extra() }
}
