//! Keeps the agent away from credentials and from Hookwell's own files. The
//! manual is `docs/extensions/path-guard.md`.

mod agents;
mod hookwell;
mod judge;
mod settings;
mod shell;
#[cfg(test)]
mod tests;

use hookwell_guest::{Decision, File, Guard, Prompt, PromptGuard, Result, ToolCall, ToolKind, call};
use no_wasi as _;

use crate::judge::Judge;

struct PathGuard;

impl Guard for PathGuard {
    fn check(tool: &ToolCall) -> Result<Decision> {
        decide(&tool.files, |judge| {
            if tool.kind == ToolKind::Shell {
                shell::check(tool.command(), tool.cwd.as_deref(), judge);
            }
        })
    }
}

impl PromptGuard for PathGuard {
    fn check_prompt(prompt: &Prompt) -> Result<Decision> {
        if prompt.files.is_empty() { Ok(Decision::Pass) } else { decide(&prompt.files, |judge| judge.is_prompt = true) }
    }
}

fn decide(files: &[File], first: impl FnOnce(&mut Judge)) -> Result<Decision> {
    let (place, settings) = (call::place(), hookwell_guest::settings::all()?);
    let mut judge = Judge::new(&place, &settings, &guard_host::Real);
    first(&mut judge);
    for file in files {
        judge.tool_file(&file.named_path, &file.path, &file.access);
    }
    Ok(judge.decision())
}

hookwell_guest::export!(PathGuard: Guard, PromptGuard);
