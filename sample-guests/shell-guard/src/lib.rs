//! Denies shell commands that lose work for good. The manual is `docs/extensions/shell-guard.md`.

mod delete;
mod discard;
mod disk;
mod download;
mod earlier;
mod git;
mod interactive;
mod judge;
mod lasting;
mod output;
mod settings;
mod shape;
mod shell;
#[cfg(test)]
mod tests;

use hookwell_guest::{Decision, Guard, Result, ToolCall, call};
use no_wasi as _;

struct ShellGuard;

impl Guard for ShellGuard {
    fn check(tool: &ToolCall) -> Result<Decision> {
        let settings = settings::Settings::load()?;
        let source = hookwell_shell::source(&tool.name, tool.command());
        Ok(shell::command_line(&source, tool.cwd.as_deref(), &call::place(), &settings, &guard_host::Real))
    }
}

hookwell_guest::export!(ShellGuard: Guard);
