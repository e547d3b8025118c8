//! Keeps the agent away from credentials and from Hookwell's own files. The
//! manual is `docs/extensions/path-guard.md`.

mod agents;
mod contents;
mod files;
mod hookwell;
mod judge;
mod kinds;
mod settings;
mod shell;
mod shown;
#[cfg(test)]
mod tests;
mod tools;

use hookwell_guest::{Decision, File, Guard, Prompt, PromptGuard, Result, ToolCall, ToolKind, call};
use no_wasi as _;

use crate::judge::Judge;

struct PathGuard;

impl Guard for PathGuard {
    fn check(tool: &ToolCall) -> Result<Decision> {
        let files: Vec<_> = tool.files.iter().map(file).collect();
        decide(|judge| {
            if tool.kind == ToolKind::Search {
                return tools::check_search(&tool.name, &tool.raw_input().parse().unwrap_or_default(), &files, judge);
            }
            if tool.kind == ToolKind::Shell {
                shell::check(tool.command(), tool.cwd.as_deref(), judge);
            }
            files.iter().for_each(|file| tools::check(file, judge));
        })
    }
}

impl PromptGuard for PathGuard {
    fn check_prompt(prompt: &Prompt) -> Result<Decision> {
        if prompt.files.is_empty() {
            return Ok(Decision::Pass);
        }
        decide(|judge| {
            judge.is_prompt = true;
            prompt.files.iter().filter_map(|it| tools::check_attached(&file(it), judge)).for_each(|it| call::show(&it));
        })
    }
}

fn file(file: &File) -> tools::File<'_> {
    let edit = file.old_text.as_deref().zip(file.text.as_deref());
    tools::File { named: &file.named_path, resolved: &file.path, access: &file.access, edit }
}

fn decide(check: impl FnOnce(&mut Judge)) -> Result<Decision> {
    let (place, settings) = (call::place(), settings::Settings::load()?);
    let mut judge = Judge::new(&place, &settings, &guard_host::Real);
    check(&mut judge);
    Ok(judge.decision())
}

hookwell_guest::export!(PathGuard: Guard, PromptGuard);
