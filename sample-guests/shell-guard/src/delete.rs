//! Recursive deletion of the workspace, or of what lies outside it.

use shell_walk::word::{self, DEEP, ONE, STAR};
use shell_walk::{Command, Options, path};

use crate::judge::Judge;
use crate::settings::Action;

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
        "rm" | "grm" | "rimraf" | "unlink" | "shred" => {
            let options = Options::parse(args, "-r|-R|--recursive -n= -s= --version|--help");
            let is_recursive = program == "rimraf" || options.has("--recursive");
            let program = command.via.filter(|via| *via == "find").unwrap_or(program);
            // Removing each file that `find` finds is recursive too.
            for target in options.operands.iter().filter(|target| is_recursive || target.contains(DEEP)) {
                if !options.has("--help") && !target.is_empty() {
                    check_operand(program, target, command, judge);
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
    for cwd in command.fallback_cwds.iter().filter(|_| !operand.starts_with('/')) {
        check_after_failed_cd(program, &path::join(cwd, operand), judge);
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
    let (action, what) = if place.home.as_deref().is_some_and(|home| path::may_hold(emptied, home)) {
        (settings.delete_outside.max(settings.delete_workspace), "home folder")
    } else if path::may_hold(emptied, &place.workspace) {
        (settings.delete_workspace, "workspace")
    } else {
        return;
    };
    let instead = "Use `cd DIR && …`, so that it runs only in the folder that you mean.";
    judge.object(
        action.min(Action::Ask),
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
    let (action, why) = match loss {
        Loss::Workspace => {
            (settings.delete_workspace, "which takes the whole workspace. Name the files or subfolders that should go")
        }
        Loss::History => (settings.delete_workspace, "which takes the repository's history. Ask the user to do that"),
        Loss::Protected => (Action::Deny, "which the user has protected. Ask the user to do that"),
        Loss::NearProtected => {
            (Action::Ask, "which may find files that the user has protected. Start the search beside those")
        }
        Loss::Outside => (
            settings.delete_outside,
            "which reaches outside the workspace and the temp folders' contents. Ask the user to do that",
        ),
        Loss::Unresolved => (
            settings.unresolved_target,
            "a path that is not known until it runs. Print the path first, then write it out in the command",
        ),
    };
    judge.object(action, format_args!("`{program}` would recursively delete `{path}`, {why}."));
}

fn loss(path: &str, judge: &mut Judge) -> Option<Loss> {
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
        .chain([&judge.place.workspace])
        .any(|safe| path::may_hold(known, safe) || (loss != Loss::Outside && path::below(known, safe).is_some()));
    Some(if may_be_harmless { Loss::Unresolved } else { loss })
}

/// What `find` finds is judged as if it lay right in the folder where the search starts.
fn loss_of_search(path: &str, judge: &mut Judge) -> Option<Loss> {
    let Some((start, found)) = path.split_once(DEEP) else { return loss_of_pattern(path, judge) };
    let place = judge.place;
    let is_above = |folder: &String| path::may_hold(start, folder) && path::below(start, folder).is_none();
    let holds = |setting: &String| is_above(&path::from_setting(setting, &place.workspace, place.home.as_deref()));
    let leaves_workspace = path::below(start, &place.workspace).is_none() && place.home.iter().any(is_above);
    loss_of_pattern(&path::normalize(&[start, found].concat()), judge)
        .or((is_above(&place.workspace) || leaves_workspace).then_some(Loss::Outside))
        .or(judge.settings.protect_paths.iter().any(holds).then_some(Loss::NearProtected))
}

fn loss_of_pattern(pattern: &str, judge: &mut Judge) -> Option<Loss> {
    let (place, settings) = (judge.place, judge.settings);
    let (workspace, home) = (place.workspace.as_str(), place.home.as_deref());
    let mut listed = |paths: &[String], test: &dyn Fn(&str) -> bool| {
        paths
            .iter()
            .map(|setting| path::from_setting(setting, workspace, home))
            .any(|folder| test(&folder) || judge.links.follow(&folder).is_some_and(|resolved| test(&resolved)))
    };
    if listed(&settings.protect_paths, &|folder| path::may_hold(pattern, folder) || path::may_be_in(pattern, folder)) {
        return Some(Loss::Protected);
    }
    // Some folders above the workspace fall under both rules, and the stricter one holds.
    if path::may_hold(pattern, workspace) {
        let is_outside = pattern != workspace && settings.delete_outside > settings.delete_workspace;
        return Some(if is_outside { Loss::Outside } else { Loss::Workspace });
    }
    if home.is_some_and(|home| path::may_hold(pattern, home)) {
        return Some(Loss::Outside);
    }
    if let Some(inside) = path::below(pattern, workspace) {
        return loss_in_workspace(inside);
    }
    let in_temp = place.temp.iter().any(|temp| {
        let holds_home = |home: &str| path::below(home, temp).is_some() && path::may_be_in(pattern, home);
        path::below(pattern, temp).is_some_and(|inside| !inside.is_empty()) && !home.is_some_and(holds_home)
    });
    if in_temp || listed(&settings.allow_paths, &|folder| path::below(pattern, folder).is_some()) {
        return None;
    }
    Some(Loss::Outside)
}

fn loss_in_workspace(pattern: &str) -> Option<Loss> {
    let mut parts = path::parts(pattern).filter(|part| !is_everything(part));
    let Some(first) = parts.next() else { return Some(Loss::Workspace) };
    let is_git = pattern.starts_with(first) && word::matches(first, ".git");
    (is_git && matches!((parts.next(), parts.next()), (None | Some("objects" | "refs"), None))).then_some(Loss::History)
}
