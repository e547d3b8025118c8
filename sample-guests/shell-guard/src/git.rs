//! Git commands that discard work which no commit holds, or overwrite a remote's history.

use shell_walk::host::Host;
use shell_walk::{Command, GIT_OPTIONS, Options, word};

use crate::judge::Judge;
use crate::shape;

const STASH_FIRST: &str = "Use `git stash` to set them aside, or ask the user to run this.";
const STASH_FILES: &str = "Use `git stash push -- FILES` to set them aside, or undo your own edits by editing.";
const SWITCH_OR_STASH: &str = "The name looks like a path. If it is a branch, `git switch NAME` changes branch. \
                               If it is a path, use `git stash push -- FILES`, or undo your own edits by editing.";

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    if command.program() != "git" {
        return;
    }
    let (global, rest) = Options::leading(command.args(), GIT_OPTIONS);
    let Some((subcommand, args)) = rest.split_first().filter(|_| !global.has("--help")) else { return };
    let spec = match subcommand.as_str() {
        "reset" => {
            "--hard --soft --mixed --merge --keep -U|--unified|--inter-hunk-context|--pathspec-from-file= -h|--help"
        }
        "checkout" => {
            "-f|--force -b|-B|--orphan= -p|--patch -2|-3|--theirs|--ours --conflict= --pathspec-from-file= \
             -U|--unified= --inter-hunk-context= -d|-t|--track|--detach -h|--help"
        }
        "switch" => "-f|--force --discard-changes -c|-C|--create|--force-create= --orphan= --conflict= -h|--help",
        "restore" => {
            "-S|--staged -W|--worktree -s|--source= -2|-3|--theirs|--ours --conflict= --pathspec-from-file= \
             -U|--unified= --inter-hunk-context= -h|--help"
        }
        "clean" => "-f|--force -n|--dry-run -i|--interactive -e|--exclude= -h|--help",
        "push" => {
            "-f|--force --force-with-lease --force-if-includes --mirror --prune -d|--delete -n|--dry-run \
             -o|--push-option= --repo= --exec|--receive-pack= -h|--help"
        }
        "branch" => "-D -d|--delete -f|--force -h|--help",
        "rm" | "stash" | "worktree" | "submodule" | "checkout-index" | "read-tree" | "reflog" | "update-ref" => {
            "-f|--force -n|--dry-run --cached --reset -u -d --all -m|--message= --prefix= --expire= -h|--help"
        }
        _ => return,
    };
    let options = Options::parse(args, spec);
    if options.has("--help") || options.has("--dry-run") {
        return;
    }
    if let Some((what, instead)) = discards_changes(subcommand, &options, &global, judge.host) {
        judge.object(
            judge.settings.git_discard,
            format_args!("`git {what}` discards uncommitted work for good. {instead}"),
        );
    } else if let Some(what) = discards_stashes(subcommand, &options) {
        let instead = "Leave the stash, as it does no harm, or use `git stash pop` to apply and remove it.";
        judge.object(judge.settings.git_stash, format_args!("`git {what}` discards stashed work for good. {instead}"));
    } else if subcommand == "push" {
        push(&options, judge);
    } else if subcommand == "branch" && (options.has("-D") || options.has("--delete") && options.has("--force")) {
        let reason = "`git branch -D` deletes a branch even if it is not merged. Use `git branch -d`.";
        judge.object(judge.settings.git_delete_branch, format_args!("{reason}"));
    }
}

/// The offending form, and what to do instead.
fn discards_changes(
    subcommand: &str,
    options: &Options,
    global: &Options,
    host: &dyn Host,
) -> Option<(&'static str, &'static str)> {
    let is_forced = options.has("--force");
    let verb = options.operands.first().copied().unwrap_or("");
    // Taking one side of a conflict in named files is how a merge is resolved.
    let resolves_conflict = options.has("--ours") && !options.operands.iter().any(|path| is_sweeping(path));
    Some(match subcommand {
        "reset" if options.given.iter().rfind(|(name, _)| *name != "--pathspec-from-file")?.0 == "--hard" => {
            ("reset --hard", "Use `git stash` to set it aside, or `git reset --keep` to move the branch safely.")
        }
        "checkout" | "restore" if resolves_conflict => return None,
        "checkout" if is_forced => ("checkout --force", STASH_FIRST),
        "checkout" if checks_out_paths(options) => ("checkout FILES", STASH_FILES),
        "checkout" if lone_operand(options).is_some_and(|name| shape::looks_like_path(name, host)) => {
            ("checkout FILES", SWITCH_OR_STASH)
        }
        "switch" if is_forced || options.has("--discard-changes") => ("switch --discard-changes", STASH_FIRST),
        "restore" if options.has("--worktree") || !options.has("--staged") => ("restore", STASH_FILES),
        "clean" if !options.has("--interactive") && (is_forced || global.values("-c").any(waives_force)) => (
            "clean",
            "List the files with `git clean -n` and remove by name those that you made, or use `git stash -u`.",
        ),
        "rm" if is_forced && !options.has("--cached") => {
            ("rm --force", "Leave out --force: git then removes only files whose content is committed.")
        }
        "worktree" if verb == "remove" && is_forced => {
            ("worktree remove --force", "Commit or stash what is in that worktree, then leave out --force.")
        }
        "submodule" if matches!(verb, "deinit" | "update") && is_forced => {
            ("submodule --force", "Commit or stash inside the submodule, then leave out --force.")
        }
        "checkout-index" if is_forced && !options.has("--prefix") => ("checkout-index --force", STASH_FIRST),
        "read-tree" if options.has("--reset") && options.has("-u") => ("read-tree --reset -u", STASH_FIRST),
        _ => return None,
    })
}

fn waives_force(setting: &str) -> bool {
    let setting = setting.to_ascii_lowercase();
    matches!(setting.strip_prefix("clean.requireforce="), Some("false" | "no" | "off" | "0" | ""))
}

fn is_sweeping(pathspec: &str) -> bool {
    matches!(pathspec, "." | "./" | ".." | ":/") || pathspec.contains(['*', word::STAR])
}

fn checks_out_paths(options: &Options) -> bool {
    if options.has("--patch") || options.has("--pathspec-from-file") {
        return true;
    }
    match (options.before_dashes, &options.operands[..]) {
        (Some(before), operands) => operands.len() > before,
        _ if options.has("--orphan") || options.has("--detach") => false,
        (_, []) => false,
        (_, [operand]) => shape::cannot_be_ref(operand),
        _ => true,
    }
}

/// The operand that git takes for a branch if there is one of that name, and otherwise for a path.
fn lone_operand<'a>(options: &Options<'a>) -> Option<&'a str> {
    let [operand] = options.operands[..] else { return None };
    (options.before_dashes.is_none() && !options.has("--orphan") && !options.has("--detach")).then_some(operand)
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
        let action = if is_main { judge.settings.git_force_push } else { judge.settings.git_delete_branch };
        let branch = word::shown(branch);
        judge.object(
            action,
            format_args!("`git push` would delete `{branch}` from the remote. Ask the user to do that."),
        );
    }
}
