//! `hookwell hooks restore`.

use std::path::Path;

use anyhow::Result;
use hookwell_agents::hooks::NativeHook;
use hookwell_agents::install::JsonText;
use hookwell_agents::{Agent, Folders};
use hookwell_host::files::{self, Care, fingerprint};
use hookwell_host::text::count;
use hookwell_runtime::{Dirs, config};
use serde_json::json;

use super::moving::{Ends, hooks_in, read_settings};

/// Puts the imported hooks back as they are now, and tells how many. Hold the lock on edits.
pub(crate) fn restore(dirs: &Dirs, folders: &Folders, agent: Agent, project: Option<&Path>) -> Result<usize> {
    let ends = Ends::new(dirs, folders.clone(), agent, project)?;
    let mut ours = config::open(&ends.ours)?;
    let mut hooks = Vec::new();
    for (index, hook) in hooks_in(&ours)?.into_iter().enumerate().rev() {
        let listed = ours.value()?["hooks"][index].take();
        if listed["agent"] != agent.name() || listed["imported-from"].is_null() {
            continue;
        }
        let why = match hook {
            Some(hook) if hook.imported_from != Some(ends.mark()) => "it is from another file",
            Some(hook) if hook.enabled == Some(false) => "it is turned off",
            Some(hook) => {
                ours.remove_item("hooks", index);
                hooks.insert(0, hook);
                continue;
            }
            None => "it cannot be read",
        };
        let command = hookwell_host::text::plain(listed["command"].as_str().unwrap_or_default());
        eprintln!("warning: the hook `{command}` stays in {}, as {why}.", ends.ours.display());
    }
    if hooks.is_empty() {
        return Ok(0);
    }
    let text = read_settings(&ends)?;
    back_up_what_is_lost(dirs, &ends, &hooks)?;
    let exact = backup_for(dirs, &ends, &text, &hooks);
    let (is_exact, file) = (exact.is_some(), ends.settings.clone());
    let new = exact.map_or_else(|| put_back(&ends, &text, &hooks), Ok)?;
    // The agent's file comes first, so that no hook is ever in neither.
    let (settings, write_ours) = ends.stage(dirs, &new, &ours)?;
    settings.commit()?;
    write_ours()?;
    say!("Put {} back into {}.", count(hooks.len(), "hook"), file.display())?;
    if !is_exact && agent.spec().trusts_by_position {
        say!("{agent} skips a hook that has changed or moved until you review it again.")?;
    }
    Ok(hooks.len())
}

fn back_up_what_is_lost(dirs: &Dirs, ends: &Ends, hooks: &[NativeHook]) -> Result<()> {
    for hook in hooks.iter().filter(|hook| !hook.keys_without_field().is_empty()) {
        let text = files::read_text(&ends.ours)?.unwrap_or_default();
        let backup = dirs.backups().join(format!("{:.8}.toml", fingerprint(&[&text])));
        files::write(&backup, text.as_bytes(), Care::Private)?;
        let (title, keys, agent) = (hook.title(), hook.keys_without_field().join("`, `"), hook.agent);
        eprintln!("warning: {title} loses `{keys}`, as {agent} has no such field. {} keeps that.", backup.display());
    }
    Ok(())
}

/// The backup whose import gives just what there is now. With that, the file comes back to the byte.
fn backup_for(dirs: &Dirs, ends: &Ends, text: &str, hooks: &[NativeHook]) -> Option<String> {
    let is_same = |moved: &[NativeHook]| moved.iter().map(in_settings).eq(hooks.iter().map(in_settings));
    let mut texts = files::paths_in(&ends.backups(dirs)).filter_map(|path| files::read_text(&path).ok().flatten());
    texts.find(|backup| ends.plan(backup).is_ok_and(|moved| moved.text == text && is_same(&moved.hooks)))
}

/// Each goes into a group that the import left empty, or else into a new one after the others.
fn put_back(ends: &Ends, text: &str, hooks: &[NativeHook]) -> Result<String> {
    let mut json = JsonText::parse(&ends.settings, text)?;
    let mut there = ends.plan(text)?.hooks;
    for hook in hooks {
        if let Some(same) = there.iter().position(|it| in_settings(it) == in_settings(hook)) {
            there.remove(same);
            continue;
        }
        let groups = json.value()?["hooks"][&hook.event].take();
        let is_free =
            |group: &serde_json::Value| group["hooks"] == json!([]) && group["matcher"] == json!(hook.matcher);
        match (groups.as_array().and_then(|groups| groups.iter().position(is_free)), &hook.matcher) {
            (Some(group), _) => json.push(&["hooks", &hook.event, &group.to_string(), "hooks"], &hook.handler()),
            (None, Some(matcher)) => {
                json.push(&["hooks", &hook.event], &json!({"matcher": matcher, "hooks": [hook.handler()]}))
            }
            (None, None) => json.push(&["hooks", &hook.event], &json!({"hooks": [hook.handler()]})),
        }?;
    }
    Ok(json.text())
}

/// All of a hook that an agent's settings can hold.
fn in_settings(hook: &NativeHook) -> (&str, Option<&str>, serde_json::Value) {
    (&hook.event, hook.matcher.as_deref(), hook.handler())
}
