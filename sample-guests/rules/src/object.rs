//! Finds the strictest rule that denies a call or asks about it.

use std::cell::OnceCell;

use hookwell_guest::Run;
use hookwell_guest::{Decision, File, ToolCall, call};

use crate::branch::{self, Branches};
use crate::rule::{Action, Fit, Rule};
use crate::{command, files, remote};

/// A call, and what the host has told of it so far. A line that is too complex to read has `None`.
struct Subject<'a> {
    call: &'a ToolCall,
    runs: OnceCell<Option<Vec<Run>>>,
    files: OnceCell<Option<Vec<File>>>,
    branches: Branches,
}

/// A rule that only may apply asks.
pub(crate) fn decision(call: &ToolCall, rules: &[Rule]) -> Decision {
    let subject = Subject { call, runs: OnceCell::new(), files: OnceCell::new(), branches: Branches::default() };
    let mut asking = None;
    for rule in rules.iter().filter(|rule| rule.action != Action::Approve) {
        match (subject.fit(rule), asking) {
            (Fit::Yes, _) if rule.action == Action::Deny => return Decision::Deny(reason(rule, Fit::Yes)),
            (Fit::No, _) | (_, Some((_, Fit::Yes))) | (Fit::Maybe, Some(_)) => {}
            (fit, _) => asking = Some((rule, fit)),
        }
    }
    asking.map_or(Decision::Pass, |(rule, fit)| Decision::Ask(reason(rule, fit)))
}

fn reason(Rule { name, message, .. }: &Rule, fit: Fit) -> String {
    call::cite(name);
    match fit {
        Fit::Yes => format!("{message} (rule `{name}`)"),
        _ => format!("Not all of this call is known before it runs, so the rule `{name}` may apply: {message}"),
    }
}

impl Subject<'_> {
    fn fit(&self, rule: &Rule) -> Fit {
        let on_branch = || self.branches.fit(&rule.branch, self.call.cwd.as_deref(), (&[], ""));
        if !rule.mcp.is_empty() {
            let is_excepted = remote::mcp_fit(&rule.except, self.call) == Fit::Yes;
            return remote::wide_mcp_fit(&rule.mcp, self.call).min((!is_excepted).into()).and(on_branch);
        }
        if !rule.fetch.is_empty() {
            let of_hosts = |mut hosts: Vec<String>| {
                hosts.retain(|host| remote::host_fit(&rule.except, host) != Fit::Yes);
                Fit::best(hosts.iter().map(|host| remote::host_fit(&rule.fetch, host)))
            };
            let by_tool = of_hosts(remote::hosts_of_tool(self.call)).and(on_branch);
            return by_tool.max(self.of_runs(rule, |run| of_hosts(remote::hosts_of_run(run))));
        }
        if rule.command.is_empty() {
            return self.of_files(rule, &rule.branch);
        }
        let of_run = |run: &Run| {
            let of_reading = |(program, args)| {
                let is_excepted = || rule.except.iter().any(|it| command::is_excepted(it, program, args));
                Fit::best(rule.command.iter().map(|it| command::fit(it, program, args))).and(|| (!is_excepted()).into())
            };
            Fit::best(command::readings(&run.program, &run.args).map(of_reading))
        };
        self.of_runs(rule, of_run).and(|| if rule.access.is_empty() { Fit::Yes } else { self.of_files(rule, &[]) })
    }

    fn runs(&self) -> Option<&[Run]> {
        self.runs.get_or_init(|| self.call.runs().ok()).as_deref()
    }

    fn of_runs(&self, rule: &Rule, fit: impl Fn(&Run) -> Fit) -> Fit {
        let Some(runs) = self.runs() else { return Fit::Maybe };
        let on_branch = |at: usize| {
            self.branches.fit(&rule.branch, branch::folder_of(&runs[at]).as_deref(), (&runs[..at], self.call.command()))
        };
        Fit::best((0..runs.len()).map(|at| fit(&runs[at]).and(|| on_branch(at))))
    }

    /// A file's branch is that of the worktree that it is in, once the line has switched before anything else.
    fn of_files(&self, rule: &Rule, branches: &[String]) -> Fit {
        let Some(all) = self.files.get_or_init(|| self.call.all_files().ok()) else { return Fit::Maybe };
        let on_branch = |file: &File| {
            let folder = file.path.rsplit_once('/').map(|it| it.0);
            let before = if branches.is_empty() { &[] } else { self.runs().unwrap_or_default() };
            let only_moves = |run: &&Run| {
                (run.program == "cd" || run.program.eq_ignore_ascii_case("git")) && run.redirections.is_empty()
            };
            let count = before.iter().take_while(only_moves).count();
            self.branches.fit(branches, folder, (&before[..count], self.call.command()))
        };
        Fit::best(all.iter().map(|file| files::fit(rule, file).and(|| on_branch(file))))
    }
}
