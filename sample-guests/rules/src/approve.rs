//! Finds a rule that approves a call. All that the call does must be known, and be approved or only read.

use std::cell::Cell;

use hookwell_guest::{File, ToolCall, ToolKind, call, settings};

use crate::branch::Branches;
use crate::rule::{Action, Fit, Rule};
use crate::{command, files, remote};

/// One of the rules that approve the call.
pub(crate) fn by<'a>(call: &ToolCall, rules: &'a [Rule]) -> Option<&'a Rule> {
    let (branches, cwd) = (Branches::default(), call.cwd.as_deref());
    let find = |folder: Option<&str>, fits: &dyn Fn(&Rule) -> bool| {
        let on_branch = |rule: &Rule| branches.fit(&rule.branch, folder, (&[], "")) == Fit::Yes;
        rules.iter().find(|rule| rule.action == Action::Approve && fits(rule) && on_branch(rule))
    };
    match call.kind {
        ToolKind::Shell => {
            let found = Cell::new(None);
            let vouches = |words: &[&str], folder: &str| {
                let rule = find(Some(folder), &|rule| approves_command(rule, words));
                found.set(found.get().or(rule));
                rule.is_some()
            };
            // Where paths are not POSIX's, the shell may not be either.
            let (cwd, host) = (cwd.filter(|it| it.starts_with('/'))?, (&call::place(), &guard_host::Real as _));
            read_only::check_with(call.command(), cwd, &read_only::Settings::default(), host, &vouches).ok()?;
            found.get()
        }
        ToolKind::Mcp => find(cwd, &|rule| {
            remote::mcp_fit(&rule.mcp, call) == Fit::Yes && remote::mcp_fit(&rule.except, call) == Fit::No
        }),
        ToolKind::Fetch => each(remote::hosts_of_tool(call).iter().map(|host| {
            find(cwd, &|rule| {
                remote::host_fit(&rule.fetch, host) == Fit::Yes && remote::host_fit(&rule.except, host) == Fit::No
            })
        })),
        ToolKind::Read | ToolKind::Search | ToolKind::Write => each(
            call.files
                .iter()
                .map(|file| find(file.path.rsplit_once('/').map(|it| it.0), &|rule| approves_file(rule, file))),
        ),
        _ => None,
    }
}

/// The first rule, if there are any parts and each has one.
fn each<'a>(parts: impl Iterator<Item = Option<&'a Rule>>) -> Option<&'a Rule> {
    parts.collect::<Option<Vec<_>>>()?.first().copied()
}

fn approves_command(rule: &Rule, words: &[&str]) -> bool {
    rule.command.iter().any(|pattern| command::starts_with(pattern, words)) && {
        let args: Vec<_> = words[1..].iter().map(|&word| word.to_owned()).collect();
        let program = hookwell_shell::path::name(words[0]);
        rule.except.iter().all(|pattern| command::fit(pattern, program, &args) == Fit::No)
    }
}

/// A link must not lead out of the approved paths.
fn approves_file(rule: &Rule, file: &File) -> bool {
    let is_listed = |path: &String| settings::lists_path(&rule.paths(), path).unwrap_or(false);
    !rule.access.is_empty()
        && files::concerns(rule, file)
        && [&file.path, &file.named_path].into_iter().all(is_listed)
        && files::committed(rule, &file.path) == Fit::Yes
}
