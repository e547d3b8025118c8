//! Keeps keys out of files and out of the model's sight. The manual is `docs/extensions/secrets.md`.
//!
//! Only this file talks to the host, so the rest runs in native tests.

mod alphabet;
mod formats;
mod guard;
mod marker;
mod placeholder;
mod printers;
mod private_key;
mod scan;
mod settings;
mod shell;
mod shown;
#[cfg(test)]
mod tests;

use hookwell_guest::{Access, Decision, Guard, OutputRewriter, Result, ToolCall, ToolKind, ToolOutput};
use no_wasi as _;

use crate::guard::{Action, Edit};
use crate::settings::Settings;

struct Secrets;

impl Guard for Secrets {
    fn check(call: &ToolCall) -> Result<Decision> {
        let edits: Vec<_> = (call.files.iter())
            .filter(|file| file.access == Access::Write)
            .filter_map(|file| {
                Some(Edit { path: &file.path, text: file.text.as_ref()?, old: file.old_text.as_deref() })
            })
            .collect();
        let action = match call.kind {
            _ if !edits.is_empty() => Action::Edits(edits),
            ToolKind::Read | ToolKind::Search | ToolKind::Fetch => return Ok(Decision::Pass),
            ToolKind::Shell => Action::Shell(call.command(), call.cwd.as_deref().unwrap_or("/")),
            _ => Action::Tool { name: &call.name, input: call.raw_input() },
        };
        Ok(guard::judge(&action, &guard_host::Real, &Settings::load()?))
    }
}

impl OutputRewriter for Secrets {
    fn rewrite_output(call: &ToolCall, output: &ToolOutput) -> Result<Option<Vec<String>>> {
        let settings = Settings::load()?;
        Ok(marker::redact(&output.parts, call.raw_input(), &settings))
    }
}

hookwell_guest::export!(Secrets: Guard, OutputRewriter);
