//! `hookwell undo --list`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::Result;
use hookwell_host::text::{ago, cut_middle, one_line};
use hookwell_runtime::undo::{Change, History, Kind, Record};
use serde_json::json;

use super::shown;
use crate::ui::print_json;

/// So many of a call's changes are shown to people.
const MAX_SHOWN: usize = 8;

/// A call or an undo with its changes; or a snapshot with the changes after it that were nobody's call.
struct Row<'a> {
    record: &'a Record,
    is_its_doing: bool,
    changes: Vec<&'a Change>,
}

fn rows(history: &History) -> Vec<Row<'_>> {
    let mut rows = BTreeMap::<_, Vec<_>>::new();
    for change in &history.changes {
        rows.entry(change.by.map_or((change.after, true), |by| (by, false))).or_default().push(change);
    }
    let row = |((index, is_other), mut changes): ((usize, bool), Vec<_>)| {
        // A folder is worth a line only if nothing in it has one.
        let parents: BTreeSet<_> = changes.iter().flat_map(|it: &&Change| it.path.ancestors().skip(1)).collect();
        changes.retain(|it| !it.is_folder() || !parents.contains(&*it.path));
        changes.sort_by_key(|it| (it.word() == "index", &it.path));
        changes.dedup_by_key(|it| (it.word(), it.path.clone()));
        Row { record: &history.records[index], is_its_doing: !is_other, changes }
    };
    rows.into_iter().map(row).collect()
}

/// What a snapshot was taken before.
pub(super) fn title(record: &Record) -> String {
    match record.kind {
        Kind::End => "the end of a turn".into(),
        Kind::Undo => format!("hookwell undo, back to {}", record.summary),
        Kind::Call => one_line(cut_middle(&format!("{}  {}", record.tool, record.summary), 100).trim_end()),
    }
}

pub(super) fn age(record: &Record) -> String {
    ago(jiff::Timestamp::now().duration_since(record.time()).try_into().unwrap_or_default())
}

pub(super) fn print(history: &History, here: &Path, json: bool) -> Result<()> {
    let rows = rows(history);
    if json {
        let row = |Row { record, is_its_doing, changes }: &Row| {
            let changes: Vec<_> =
                changes.iter().map(|it| json!({"path": it.path.to_string_lossy(), "change": it.word()})).collect();
            let kind = if *is_its_doing { json!(record.kind) } else { json!("other") };
            let [tool, summary] = [&record.tool, &record.summary].map(|it| is_its_doing.then_some(it));
            json!({"id": record.id, "time": record.time().to_string(), "kind": kind, "agent": record.agent, "thread": record.thread, "turn": record.turn, "tool": tool, "summary": summary, "changes": changes})
        };
        return Ok(print_json(
            &json!({"snapshots": rows.iter().map(row).collect::<Vec<_>>(), "more": history.has_more}),
        )?);
    }
    if history.has_more {
        say!("There are older turns; --all lists them.\n")?;
    }
    if rows.is_empty() {
        say!("No file here has changed since a snapshot was taken.")?;
    }
    let mut turn = None;
    for Row { record, is_its_doing, changes } in &rows {
        let key = (*is_its_doing && record.kind == Kind::Call).then(|| record.turn_key());
        if turn.replace(key.clone()).is_none_or(|before| before != key || key.is_none()) {
            match (is_its_doing, record.kind) {
                (true, Kind::Call) => say!("A turn of {}, {}", one_line(&record.agent), age(record))?,
                (true, _) => say!("An undo, {}", age(record))?,
                (false, _) => say!("Not by an agent's call, since {}", age(record))?,
            }
        }
        say!("  {}  {}", record.id, if *is_its_doing { title(record) } else { String::new() })?;
        for change in changes.iter().take(MAX_SHOWN) {
            say!(
                "      {:8} {}{}",
                change.word(),
                shown(&change.path, here),
                if change.is_folder() { "/" } else { "" }
            )?;
        }
        if changes.len() > MAX_SHOWN {
            say!("      and {} more", changes.len() - MAX_SHOWN)?;
        }
    }
    Ok(())
}
