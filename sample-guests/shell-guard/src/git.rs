//! Git commands that discard stashes or branches, or overwrite a remote's history.

use hookwell_shell::{Command, Options, discards, word};

use crate::judge::Judge;

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    let Some((_, subcommand, args)) = discards::git(command) else { return };
    let spec = match subcommand {
        "push" => {
            "-f|--force --force-with-lease --force-if-includes --mirror --prune -d|--delete -n|--dry-run \
             -o|--push-option= --repo= --exec|--receive-pack= -h|--help"
        }
        "branch" => "-D -d|--delete -f|--force -h|--help",
        "stash" | "reflog" | "update-ref" => "-n|--dry-run -d --all -m|--message= --expire= -h|--help",
        _ => return,
    };
    let options = Options::parse(args, spec);
    if options.has("--help") || options.has("--dry-run") {
        return;
    }
    if let Some(what) = discards_stashes(subcommand, &options) {
        let instead = "Leave the stash, as it does no harm, or use `git stash pop` to apply and remove it.";
        judge.object(judge.settings.git_stash, format_args!("`git {what}` discards stashed work for good. {instead}"));
    } else if subcommand == "push" {
        push(&options, judge);
    } else if subcommand == "branch" && (options.has("-D") || options.has("--delete") && options.has("--force")) {
        let reason = "`git branch -D` deletes a branch even if it is not merged. Use `git branch -d`.";
        judge.object(judge.settings.git_delete_branch, format_args!("{reason}"));
    }
}

fn discards_stashes(subcommand: &str, options: &Options) -> Option<&'static str> {
    let names_stash =
        options.operands.iter().any(|name| name.trim_start_matches("refs/").split('@').next() == Some("stash"));
    let expires_all = options.has("--all") && matches!(options.value("--expire"), Some("now" | "all"));
    match (subcommand, *options.operands.first()?) {
        // With an option first, as in `git stash -- drop`, the operands are paths.
        ("stash", _) if options.before_dashes == Some(0) || options.has("--message") => None,
        ("stash", "drop") => Some("stash drop"),
        ("stash", "clear") => Some("stash clear"),
        ("reflog", "expire" | "delete" | "drop") if names_stash || expires_all => Some("reflog"),
        ("update-ref", _) if options.has("-d") && names_stash => Some("update-ref -d"),
        _ => None,
    }
}

fn push(options: &Options, judge: &mut Judge) {
    let refspecs = options.operands.get(usize::from(!options.has("--repo"))..).unwrap_or_default();
    // Both `--force` and `+` switch a lease off.
    let forced = ["--force", "--mirror"].into_iter().find(|option| options.has(option));
    if let Some(how) = forced.or(refspecs.iter().any(|refspec| refspec.starts_with('+')).then_some("+BRANCH")) {
        let instead = "Use `git push --force-with-lease` on its own, which refuses if someone else has pushed.";
        judge.object(
            judge.settings.git_force_push,
            format_args!("`git push {how}` overwrites remote history. {instead}"),
        );
    }
    let deleted =
        refspecs.iter().filter_map(|refspec| refspec.strip_prefix(':').or(options.has("--delete").then_some(refspec)));
    for branch in deleted.chain(options.has("--prune").then_some("*")).filter(|branch| !branch.is_empty()) {
        let is_main = word::is_in(branch.trim_start_matches("refs/heads/"), "main master trunk develop production *");
        let rule = if is_main { judge.settings.git_force_push } else { judge.settings.git_delete_branch };
        let branch = word::shown(branch);
        judge
            .object(rule, format_args!("`git push` would delete `{branch}` from the remote. Ask the user to do that."));
    }
}
