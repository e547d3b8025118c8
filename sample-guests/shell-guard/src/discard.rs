//! Git commands that discard unsaved work. What the agent changed in this turn may go, as a snapshot holds it.

use guard_host::Action;
use hookwell_guest::facts::Status;
use hookwell_shell::discards::{self, Discard};
use hookwell_shell::word::{self, NAME};
use hookwell_shell::{Command, path};

use crate::earlier::{self, Earlier};
use crate::judge::Judge;
use crate::shape;

/// So many files are named in a reason.
const MAX_NAMED: usize = 5;
/// With more pathspecs than this, it is quicker to list the whole repository.
const MAX_ASKED: usize = 32;

pub(crate) fn check(command: &Command, earlier: &Earlier, judge: &mut Judge) {
    let rule = judge.settings.git_discard;
    let Some(discard) = discards::of(command).filter(|_| rule.action != Action::Pass) else { return };
    for (index, cwd) in [command.cwd].iter().chain(command.fallback_cwds).enumerate() {
        let folder = discard.folder.as_ref().and_then(|folder| judge.links.follow(&path::join(cwd, folder)));
        // If the `cd` before it can succeed, the command does not run in the folder before.
        if index > 0
            && (is_made(command.cwd, earlier, judge) || judge.host.status(command.cwd).is_some_and(|it| it.is_folder))
        {
            return;
        }
        match folder.as_ref().and_then(|folder| at_stake(&discard, folder, earlier, judge)) {
            Some((form, files)) if !files.is_empty() => {
                let (count, instead) = (files.len(), instead(form));
                let names: Vec<_> = files.iter().take(MAX_NAMED).map(|it| format!("`{}`", word::shown(it))).collect();
                let more = if count > MAX_NAMED { format!(" and {} more", count - MAX_NAMED) } else { String::new() };
                let lost = format_args!("unsaved work from before this turn in {}{more}", names.join(", "));
                judge.object(rule, format_args!("`git {form}` would discard {lost}. {instead}"));
            }
            Some(_) => {}
            None if folder.is_some_and(|folder| is_scratch(&folder, judge)) => {}
            None => by_shape(&discard, judge),
        }
    }
}

/// Whether it is in a temp folder, where all of it may be deleted too.
fn is_scratch(folder: &str, judge: &Judge) -> bool {
    let is_inside = |above: &String| path::below(folder, above).is_some();
    judge.place.temp.iter().any(is_inside)
        && !folder.contains(word::is_unknown)
        && !judge.folders().chain(&judge.place.home).any(is_inside)
}

/// Whether this line makes the repository that a folder is in.
fn is_made(folder: &str, earlier: &Earlier, judge: &Judge) -> bool {
    let is_from_mktemp = |temp: &String| {
        path::below(folder, temp).and_then(|inside| path::parts(inside).next()).is_some_and(|it| it.contains(NAME))
    };
    let is_new = |made: &String| {
        let made = judge.host.resolve_path(made).unwrap_or_else(|| made.clone());
        path::below(folder, &made).is_some() && judge.host.status(&made).is_none_or(|it| it.repository != Some(made))
    };
    !folder.contains(word::is_unknown)
        && (judge.place.temp.iter().any(is_from_mktemp) || earlier.made.iter().any(is_new))
}

/// The command's form, and the files in which it would discard the user's work. `None` if the facts cannot be had.
fn at_stake(discard: &Discard, folder: &str, earlier: &Earlier, judge: &Judge) -> Option<(&'static str, Vec<String>)> {
    let (host, nothing) = (judge.host, Some((discard.form, Vec::new())));
    if is_made(folder, earlier, judge) {
        return nothing;
    }
    let mut folder = word::is_known(folder).then_some(folder)?;
    if discard.form.starts_with("worktree")
        && host.status(folder).is_none_or(|it| it.repository.as_deref() != Some(folder))
    {
        // Git also takes a worktree's last name, and refuses any other.
        let Some(named) = judge.folders().find(|it| path::name(it) == path::name(folder)) else {
            return host.status(&judge.place.workspace)?.repository.and(nothing);
        };
        folder = named;
    }
    let root = host.status(folder)?.repository?;
    let is_path = |name: &str| match word::is_known(name) {
        _ if shape::cannot_be_ref(name) => Some(true),
        true => Some(!host.is_branch(name, folder)? && host.status(&path::join(folder, name))?.tracked),
        false => Some(discard.picks_side),
    };
    let as_commit = discard.if_commit();
    let discard = match (discard.name.as_deref().map_or(Some(true), is_path)?, &as_commit) {
        (true, _) => discard,
        (false, Some(as_commit)) => as_commit,
        (false, None) => return nothing,
    };
    let is_own = |status: &Status| status.repository.as_ref() == Some(&root);
    let is_here = |at: &str| at == folder || host.status(at).is_some_and(|it| is_own(&it));
    let steps: Vec<_> = earlier.steps.iter().filter(|step| is_here(&step.folder)).collect();
    if earlier::pop_older_stash(&steps) {
        return Some((discard.form, vec!["stash@{0}".into()]));
    }
    let named = |pathspec: &String| path::normalize(&path::join(folder, pathspec));
    let is_plain = |it: &String| {
        word::is_known(it) && !it.contains([':', '*', '?', '[']) && path::below(&named(it), &root).is_some()
    };
    // There may be too much to list in the whole repository.
    let unsaved = match discard.takes {
        _ if (1..=MAX_ASKED).contains(&discard.pathspecs.len()) && discard.pathspecs.iter().all(is_plain) => {
            discard.pathspecs.iter().map(|it| host.unsaved_below(&named(it))).collect::<Option<Vec<_>>>()?.concat()
        }
        takes if !takes.ignored && !takes.nested && !host.status(&root)?.changed => Vec::new(),
        _ => host.unsaved_below(&root)?,
    };
    // This is how a merge is given up, and what is staged then came from the merge.
    if discard.form == "reset --merge" && unsaved.iter().any(|it| it.conflict && is_own(it)) {
        return nothing;
    }
    let is_loose = |it: &Status| {
        let parent = it.path.rsplit_once('/').map_or("", |(parent, _)| parent);
        !it.is_folder && (parent == folder || host.status(parent).is_none_or(|parent| parent.tracked))
    };
    let is_taken = |it: &&Status| match (is_own(it), discard.takes) {
        (true, takes) if takes.own => {
            // The commit has a file of this name, or git would refuse.
            let is_replaced = discard.has_source
                && !it.tracked
                && !it.is_folder
                && discard.pathspecs.iter().any(|spec| named(spec) == it.path);
            earlier::after(&steps, it).is_some_and(|it| {
                (is_replaced && it.exists)
                    || (takes_kind(discard, &it) && (it.tracked || it.staged || takes.folders || is_loose(&it)))
            })
        }
        (false, takes) if takes.nested => discard.form == "clean" || takes_kind(discard, it),
        _ => false,
    };
    let files =
        unsaved.iter().filter(|it| !it.clean_before_turn && discard.names(folder, &root, &it.path)).filter(is_taken);
    let shown = |it: &Status| path::below(&it.path, &judge.place.workspace).unwrap_or(&it.path).to_owned();
    Some((discard.form, files.map(shown).collect()))
}

/// Bringing back a deleted file loses nothing.
fn takes_kind(Discard { takes, picks_side, .. }: &Discard, it: &Status) -> bool {
    match () {
        () if it.conflict => takes.conflicts || (it.unstaged && (*picks_side || takes.staged)),
        () if it.staged && takes.staged && (it.tracked || it.exists) => true,
        () if it.tracked => it.unstaged && it.exists && takes.unstaged,
        () if it.ignored => takes.ignored,
        () => it.exists && takes.untracked,
    }
}

fn by_shape(discard: &Discard, judge: &mut Judge) {
    let is_sweeping = |it: &String| matches!(it.as_str(), "." | "./" | ".." | ":/") || it.contains(['*', word::STAR]);
    // Taking one side of a conflict in named files is how a merge is resolved.
    if discard.picks_side && !discard.pathspecs.iter().any(is_sweeping) {
        return;
    }
    let (form, instead) =
        match (discard.name.as_deref().filter(|name| !shape::cannot_be_ref(name)), discard.if_commit()) {
            (None, _) => (discard.form, instead(discard.form)),
            (Some(_), Some(Discard { form, .. })) => (form, instead(form)),
            (Some(name), None) if shape::looks_like_path(name, judge.host) => (
                discard.form,
                "The name looks like a path. If it is a branch, `git switch NAME` changes branch. \
             If it is a path, use `git stash push -- FILES`, or undo your own edits by editing.",
            ),
            (Some(_), None) => return,
        };
    judge
        .object(judge.settings.git_discard, format_args!("`git {form}` discards uncommitted work for good. {instead}"));
}

fn instead(form: &str) -> &'static str {
    match form {
        "reset --hard" | "reset --merge" => {
            "Use `git stash` to set it aside, or `git reset --keep` to move the branch safely."
        }
        "checkout FILES" | "restore" => {
            "Use `git stash push -- FILES` to set them aside, or undo your own edits by editing."
        }
        "clean" => "List the files with `git clean -n` and remove by name those that you made, or use `git stash -u`.",
        "rm --force" => "Leave out --force: git then removes only files whose content is committed.",
        "worktree remove --force" => "Commit or stash what is in that worktree, then leave out --force.",
        "submodule --force" => "Commit or stash inside the submodule, then leave out --force.",
        _ => "Use `git stash` to set them aside, or ask the user to run this.",
    }
}
