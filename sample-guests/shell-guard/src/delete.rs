//! Recursive deletion of the workspace, or of what lies outside it.

use guard_host::{Action, Rule};
use hookwell_shell::word::{self, DEEP, ONE, STAR};
use hookwell_shell::{Command, Options, path, spelling};

use crate::judge::Judge;
use crate::output;

/// What deleting a path would take.
#[derive(Clone, Copy, PartialEq)]
enum Loss {
    Workspace,
    History,
    Protected,
    NearProtected,
    Outside,
    Unresolved,
}

pub(crate) fn check(command: &Command, judge: &mut Judge) {
    let (program, args) = (command.program(), command.args());
    match program {
        "rm" | "rimraf" | "unlink" | "shred" => {
            let options = Options::parse(args, "-r|-R|--recursive -n= -s= --version|--help");
            let is_recursive = program == "rimraf" || options.has("--recursive");
            let program = command.via.filter(|via| *via == "find").unwrap_or(program);
            // Removing each file that `find` finds is recursive too.
            for target in options.operands.iter().filter(|target| !options.has("--help") && !target.is_empty()) {
                if is_recursive || target.contains(DEEP) {
                    check_operand(program, target, command, judge);
                } else if is_everything(path::name(target)) {
                    check_emptied(program, &path::join(command.cwd, target), judge);
                }
            }
        }
        "rsync" if args.iter().any(|arg| arg.starts_with("--del")) => {
            let options =
                Options::parse(args, "-n|--dry-run -e|--rsh= -f|--filter= --exclude= --include= --exclude-from=");
            let [sources @ .., destination] = &options.operands[..] else { return };
            if options.has("--dry-run") || destination.split('/').next().is_some_and(|host| host.contains(':')) {
                return;
            }
            for source in sources {
                // Without a final slash, the source becomes a folder inside the destination.
                let inside = if source.ends_with('/') { "" } else { path::name(source) };
                check_operand("rsync --delete", &format!("{destination}/{inside}"), command, judge);
            }
        }
        _ => {}
    }
}

fn check_operand(program: &str, operand: &str, command: &Command, judge: &mut Judge) {
    check_target(program, &path::join(command.cwd, operand), judge);
    // A path that starts at `$PWD` moves with the folder, as a relative one does.
    let operand = path::below(operand, command.cwd).filter(|_| command.names_cwd).unwrap_or(operand);
    for cwd in command.fallback_cwds.iter().filter(|_| !operand.starts_with('/')) {
        check_after_failed_cd(program, &path::join(cwd, operand), judge);
    }
}

/// Deleting all the files in the home folder, or in one above it, needs no recursion to be a wipe.
fn check_emptied(program: &str, pattern: &str, judge: &mut Judge) {
    let Some(pattern) = judge.links.follow_parent(pattern).filter(|it| it.starts_with('/')) else { return };
    let folder = pattern.rsplit_once('/').map_or("", |(folder, _)| folder);
    if judge.place.home.as_deref().is_some_and(|home| word::is_known(folder) && path::may_hold(folder, home))
        && !judge.place.temp.iter().any(|temp| path::below(folder, temp) == Some(""))
    {
        let (pattern, instead) = (word::shown(&pattern), "Name the files that should go.");
        let reason = format_args!("`{program}` would delete `{pattern}`, which is every file there. {instead}");
        judge.object(judge.settings.delete_outside, reason);
    }
}

/// A `cd` seldom fails, so only the worst outcomes are worth a question.
fn check_after_failed_cd(program: &str, target: &str, judge: &mut Judge) {
    let (place, settings) = (judge.place, judge.settings);
    let Some(target) = judge.links.follow_parent(target).filter(|target| target.starts_with('/')) else { return };
    let mut emptied = target.as_str();
    while let Some((folder, name)) = emptied.rsplit_once('/')
        && (is_everything(name) || name.starts_with(DEEP))
    {
        emptied = folder;
    }
    let (rule, what) = if place.home.as_deref().is_some_and(|home| path::may_hold(emptied, home)) {
        (settings.delete_outside.max(settings.delete_workspace), "home folder")
    } else if judge.folders().any(|folder| path::may_hold(emptied, folder)) {
        (settings.delete_workspace, "workspace")
    } else {
        return;
    };
    let instead = "Use `cd DIR && …`, so that it runs only in the folder that you mean.";
    judge.object(
        rule.at_most_ask(),
        format_args!("If the `cd` before it fails, `{program}` would wipe the whole {what}. {instead}"),
    );
}

fn is_everything(part: &str) -> bool {
    part.contains(STAR) && part.chars().all(|c| c == STAR || c == ONE)
}

fn check_target(program: &str, target: &str, judge: &mut Judge) {
    let resolved = judge.links.follow_parent(target);
    let Some(loss) = resolved.as_deref().map_or(Some(Loss::Unresolved), |path| loss(path, judge)) else { return };
    let (settings, path) = (judge.settings, word::shown(resolved.as_deref().unwrap_or(target)));
    let (rule, why) = match loss {
        Loss::Workspace => {
            (settings.delete_workspace, "which takes the whole workspace. Name the files or subfolders that should go")
        }
        Loss::History => (settings.delete_workspace, "which takes the repository's history. Ask the user to do that"),
        Loss::Protected => (
            Rule { action: Action::Deny, name: "protect_paths" },
            "which the user has protected. Ask the user to do that",
        ),
        Loss::NearProtected => (
            Rule { action: Action::Ask, name: "protect_paths" },
            "which may find files that the user has protected. Start the search beside those",
        ),
        Loss::Outside => (
            settings.delete_outside,
            "which reaches outside the workspace and the temp folders' contents. Ask the user to do that",
        ),
        Loss::Unresolved => (
            settings.unresolved_target,
            "a path that is not known until it runs. Print the path first, then write it out in the command",
        ),
    };
    judge.object(rule, format_args!("`{program}` would recursively delete `{path}`, {why}."));
}

fn loss(path: &str, judge: &Judge) -> Option<Loss> {
    if !path.starts_with('/') || path.len() > path::MAX_LENGTH {
        return Some(Loss::Unresolved);
    }
    if !path.contains(word::is_unknown) {
        return loss_of_search(path, judge);
    }
    // An accident makes a variable empty, or names the wrong folder. If both are harmless, so is the command.
    let any = path.replace(word::is_unknown, &STAR.to_string());
    let empty = path::normalize(&path.replace(word::is_unknown, ""));
    let loss = loss_of_search(&any, judge).or_else(|| loss_of_search(&empty, judge))?;
    let known = path::split_known(path).0;
    let may_be_harmless = judge
        .place
        .temp
        .iter()
        .chain(judge.folders())
        .any(|safe| path::may_hold(known, safe) || (loss != Loss::Outside && path::below(known, safe).is_some()));
    Some(if may_be_harmless { Loss::Unresolved } else { loss })
}

/// What `find` finds is judged as if it lay right in the folder where the search starts.
fn loss_of_search(path: &str, judge: &Judge) -> Option<Loss> {
    let Some((start, found)) = path.split_once(DEEP) else { return loss_of_pattern(path, judge) };
    let place = judge.place;
    let is_above = |folder: &String| path::may_hold(start, folder) && path::below(start, folder).is_none();
    let is_inside = judge.folders().any(|folder| path::below(start, folder).is_some());
    let leaves_workspace = !is_inside && judge.folders().chain(&place.home).any(is_above);
    loss_of_pattern(&path::normalize(&[start, found].concat()), judge)
        .or(leaves_workspace.then_some(Loss::Outside))
        .or_else(|| protected_loss(start, judge).map(|_| Loss::NearProtected))
}

fn protected_loss(pattern: &str, judge: &Judge) -> Option<Loss> {
    if judge.settings.protect_paths.is_empty() {
        return None;
    }
    match judge.host.lists_any("protect-paths", &(guard_host::glob(pattern) + "/**")) {
        Some(is_listed) => is_listed.then_some(Loss::Protected),
        None => Some(Loss::NearProtected),
    }
}

fn loss_of_pattern(pattern: &str, judge: &Judge) -> Option<Loss> {
    let protected = protected_loss(pattern, judge);
    protected.filter(|loss| *loss == Loss::Protected).or_else(|| unlisted_loss(pattern, judge)).or(protected)
}

fn unlisted_loss(pattern: &str, judge: &Judge) -> Option<Loss> {
    let (place, settings, home) = (judge.place, judge.settings, judge.place.home.as_deref());
    let inside = judge.folders().filter_map(|folder| path::below(pattern, folder)).min_by_key(|inside| inside.len());
    // Some folders above the workspace fall under both rules, and the stricter one holds.
    if judge.folders().any(|folder| path::may_hold(pattern, folder)) {
        let is_outside = inside.is_none() && settings.delete_outside.action > settings.delete_workspace.action;
        return Some(if is_outside { Loss::Outside } else { Loss::Workspace });
    }
    if home.is_some_and(|home| path::may_hold(pattern, home)) {
        return Some(Loss::Outside);
    }
    if let Some(inside) = inside {
        return loss_in_workspace(inside);
    }
    let in_temp = place.temp.iter().any(|temp| {
        let holds_home = |home: &str| path::below(home, temp).is_some() && path::may_be_in(pattern, home);
        path::below(pattern, temp).is_some_and(|inside| !inside.is_empty()) && !home.is_some_and(holds_home)
    });
    if in_temp || (!settings.allow_paths.is_empty() && judge.host.lists_path("allow-paths", pattern)) {
        return None;
    }
    (!output::is_beside(pattern, judge)).then_some(Loss::Outside)
}

fn loss_in_workspace(pattern: &str) -> Option<Loss> {
    let mut parts = path::parts(pattern).filter(|part| !is_everything(part));
    let Some(first) = parts.next() else { return Some(Loss::Workspace) };
    let is_git = pattern.starts_with(first) && word::matches(&spelling::folded(first), ".git");
    (is_git && matches!((parts.next(), parts.next()), (None | Some("objects" | "refs"), None))).then_some(Loss::History)
}
