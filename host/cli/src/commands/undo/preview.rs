//! Shows what an undo would do.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use hookwell_host::text::{count, one_line};
use hookwell_runtime::undo::{History, Plan, Step, Target, Wanted};

use super::list::{age, title};
use super::shown;
use crate::ui::painted_diff;

/// A larger file is only named.
const MAX_SIZE: u64 = 1 << 20;
/// So many lines of one file's difference are shown, and ten times as many of all.
const MAX_LINES: usize = 200;
const MAX_LOST: usize = 5;

pub(super) fn print(history: &History, plan: &Plan, target: Target<'_>, here: &Path) -> Result<()> {
    let record = &history.records[plan.first];
    let what = match target {
        Target::Turn => format!("the turn of {} that began", one_line(&record.agent)),
        Target::Last | Target::Since(_) => format!("{},", title(record)),
    };
    for path in plan.lost.iter().take(MAX_LOST) {
        eprintln!(
            "warning: {} is gone, and no snapshot holds it: git ignores it, or it was too much to save.",
            shown(path, here)
        );
    }
    if plan.lost.len() > MAX_LOST {
        eprintln!("warning: so are {} more; `--list --json` has them all.", plan.lost.len() - MAX_LOST);
    }
    if plan.kept > 0 {
        eprintln!("warning: keeping {} that may hold what is gone.", count(plan.kept, "new file"));
    }
    if plan.is_empty() {
        let all = if plan.refused.is_empty() && plan.lost.is_empty() { "" } else { "other " };
        return Ok(say!("The {all}files are already as they were before {what} {}.", age(record))?);
    }
    let mut room = 10 * MAX_LINES;
    for step in &plan.steps {
        let Some(diff) = (room > 0).then(|| diff(step, here)).flatten() else { continue };
        let lines: Vec<_> = diff.lines().collect();
        lines.iter().take(MAX_LINES).try_for_each(|line| say!("{}", painted_diff(line)))?;
        if lines.len() > MAX_LINES {
            say!("[{} more]", count(lines.len() - MAX_LINES, "line"))?;
        }
        room = room.saturating_sub(lines.len().min(MAX_LINES));
    }

    say!("\nBack to before {what} {} ({}):", age(record), record.id)?;
    let is_parent =
        |index: usize| plan.steps.get(index + 1).is_some_and(|next| next.path.starts_with(&plan.steps[index].path));
    for (index, step) in plan.steps.iter().enumerate() {
        let word = match step.wanted {
            Wanted::Absent => "delete",
            _ if step.finds_nothing() || step.is_folder() => "restore",
            _ => "replace",
        };
        let is_folder = step.is_folder();
        let later = if step.has_later_changes { "  (with the changes made to it since)" } else { "" };
        if !(is_folder && is_parent(index)) {
            say!("  {word:8} {}{}{later}", shown(&step.path, here), if is_folder { "/" } else { "" })?;
        }
    }
    plan.staged().try_for_each(|path| say!("  {:8} {}", "index", shown(path, here)))?;
    for (root, head, branch) in &plan.moved {
        let branch = branch.as_ref().map_or(String::new(), |it| format!(" on {}", one_line(it)));
        say!("No branch is moved. Before, {} was at {head:.12}{branch}.", one_line(&root.to_string_lossy()))?;
    }
    if plan.others > 0 && !matches!(target, Target::Since(_)) {
        say!("Left alone: {} that changed since, in other ways.", count(plan.others, "file"))?;
    }
    Ok(())
}

/// From the file as it is to the file as it was. `None` if either is no small text, or may hold credentials.
fn diff(step: &Step, here: &Path) -> Option<String> {
    let text = |path: &Path| {
        path.metadata().ok().filter(|it| it.len() <= MAX_SIZE)?;
        std::fs::read_to_string(path).ok().filter(|text| !text.contains('\0'))
    };
    let inside = step.path.strip_prefix(here).unwrap_or(&step.path);
    if hookwell_paths::credentials::is_likely(inside) || step.path.iter().any(|name| name == ".git") {
        return None;
    }
    let now = if step.finds_file() { text(&step.path)? } else { String::new() };
    let before = if let Wanted::File { content, .. } = &step.wanted { text(content)? } else { String::new() };
    let (name, diff) = (
        shown(&step.path, here),
        similar::TextDiff::configure().timeout(Duration::from_millis(200)).diff_lines(&now, &before),
    );
    (now != before)
        .then(|| diff.unified_diff().header(&format!("{name} (now)"), &format!("{name} (after the undo)")).to_string())
}
