//! Works out a settings file's new text, with Hookwell's entries or without them.
#![expect(missing_docs, reason = "these serve the `hookwell` command, and the names say it")]

mod edit;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use edit::{JsonText, TomlText};
use hookwell_host::files::{self, Care, FileError, Result};
use hookwell_host::text::plain;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::adapter::{Entry, Layout, SettingsFile, is_ours};
use crate::adapters::Agent;
use crate::json::{Syntax, items};

/// What is to become of one file.
#[derive(Default)]
pub struct Plan {
    pub path: PathBuf,
    old: Option<String>,
    /// `None` if the file is not to exist.
    new: Option<String>,
    /// Whether it held anything of ours.
    pub was_wired: bool,
    pub receipt: Receipt,
    pub moved_other_hooks: bool,
    own_folder: Option<PathBuf>,
    pub warnings: Vec<String>,
}

impl Plan {
    /// What is to be done, as a verb. `None` if the file stays as it is.
    pub fn verb(&self) -> Option<&'static str> {
        (self.new != self.old)
            .then(|| self.old.as_ref().map_or("create", |_| self.new.as_ref().map_or("remove", |_| "change")))
    }

    fn new(file: &SettingsFile) -> Result<(Self, Text, Value)> {
        let old = files::read_text(&file.path)?;
        let is_plugin = matches!(file.entries[..], [Entry::Plugin(_)]);
        let text = Text::parse(file, old.as_deref().filter(|_| !is_plugin).unwrap_or_default())?;
        let value = text.value()?;
        let was_wired = !ours(file, &value).is_empty() || (is_plugin && old.as_deref().is_some_and(is_ours));
        let (path, own_folder) = (file.path.clone(), file.own_folder.clone());
        let plan = Self { path, new: old.clone(), old, was_wired, own_folder, ..Self::default() };
        Ok((plan, text, value))
    }
}

/// What a file had that was empty before `setup`, so that `--remove` leaves that and takes what `setup` made.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Receipt {
    /// There was a file.
    file: bool,
    /// It had no JSON value, not even `{}`.
    blank: bool,
    /// It had a `version`.
    versioned: bool,
    /// The empty containers on our entries' paths, with the space between their brackets.
    containers: BTreeSet<(Vec<String>, String)>,
}

/// Changes all the files, or none if any cannot be written. Returns what was done to each, as a verb.
pub fn carry_out(plans: &[Plan], care: Care) -> Result<Vec<(&'static str, &PathBuf)>> {
    let stage = |plan: &Plan| files::stage(&plan.path, plan.new.as_deref().unwrap_or_default().as_bytes(), care);
    let changes = plans.iter().filter(|plan| plan.new != plan.old).map(|plan| Ok((plan, stage(plan)?)));
    let mut done = Vec::new();
    for (Plan { path, old, new, own_folder, .. }, staged) in changes.collect::<Result<Vec<_>>>()? {
        match new {
            Some(_) => staged.commit()?,
            None => {
                drop(staged);
                std::fs::remove_file(path).map_err(FileError::io("remove", path))?
            }
        }
        let verb = old.as_ref().map_or("Created", |_| new.as_ref().map_or("Removed", |_| "Changed"));
        done.push((verb, own_folder.as_ref().unwrap_or(path)));
    }
    for Plan { path, own_folder, .. } in plans.iter().filter(|plan| plan.new.is_none()) {
        let made =
            |folder: &&Path| own_folder.as_deref().and_then(Path::parent).is_some_and(|it| folder.starts_with(it));
        // They go only if they are empty.
        path.ancestors().skip(1).take_while(made).for_each(|folder| drop(std::fs::remove_dir(folder)));
    }
    done.dedup();
    Ok(done)
}

pub fn add(agent: Agent, file: SettingsFile) -> Result<Plan> {
    let (mut plan, mut text, before) = Plan::new(&file)?;
    let whole = match &file.entries[..] {
        [Entry::Whole(content)] => Some((format!("{content:#}\n"), "its folder")),
        [Entry::Plugin(text)] => Some((text.clone(), "it")),
        _ => None,
    };
    if let Some((text, what)) = whole {
        if plan.old.is_some() && !plan.was_wired {
            return Err(FileError::invalid(&file.path, format!("it is not Hookwell's; move {what} away")));
        }
        return Ok(Plan { new: Some(text), ..plan });
    }
    if plan.old.is_some() {
        let json = if let Text::Json(json) = &text { Some(json) } else { None };
        let paths = file.entries.iter().map(|it| container(&file, it));
        let paths = paths.flat_map(|path| (0..=path.len()).map(move |end| path[..end].to_vec()));
        let containers = paths.filter(|path| before.pointer(&pointer(path)).is_some_and(is_empty)).map(|path| {
            let space = json.and_then(|json| json.space_in(&path)).map_or("", |(_, space)| space);
            (path.into_iter().map(String::from).collect(), space.into())
        });
        let (blank, versioned) = (json.is_some_and(JsonText::was_blank), !before["version"].is_null());
        plan.receipt = Receipt { file: true, blank, versioned, containers: containers.collect() };
    }
    if file.layout == Layout::Flat && before["version"].is_null() {
        text.set(&["version"], &json!(1))?;
    }
    for entry in &file.entries {
        let path = container(&file, entry);
        match entry {
            // In place, since an agent's trust may go with the position.
            Entry::Hook(event, handler) => match handler_paths(&file, &before, event).into_iter().next() {
                Some(found) if file.layout == Layout::Listed => text.replace(&found, handler)?,
                Some(found) => text.set(&found.iter().map(String::as_str).collect::<Vec<_>>(), handler)?,
                None if matches!(file.layout, Layout::Flat | Layout::Listed) => text.push(&path, handler)?,
                None => text.push(&path, &json!({"hooks": [handler]}))?,
            },
            Entry::Table(_, fields) => {
                if before.pointer(&pointer(&path)).is_some_and(|table| !is_our_server(table) && !is_empty(table)) {
                    let cause = format!("`{}` is another server; rename it", path.join("."));
                    return Err(FileError::invalid(&file.path, cause));
                }
                fields.iter().try_for_each(|(key, value)| text.set(&[path[0], path[1], key], value))?;
            }
            Entry::Item(_, item, true) if position(&before, &path, item).is_none() => text.push(&path, &json!(item))?,
            Entry::Switch(_) => text.set(&path, &json!(true))?,
            _ => {}
        }
    }
    plan.new = text.changed().or(plan.new);
    let new = plan
        .new
        .as_deref()
        .filter(|_| agent.spec().has_native_hooks || file.layout == Layout::Flat)
        .unwrap_or_default();
    plan.warnings = (agent.fatal_problems(new, Syntax::of(&file.path)))
        .map(|problem| format!("{}, {problem}", file.path.display()))
        .chain(file.disabled_in(&before))
        .map(|cause| format!("{}. Until that is fixed, nothing is guarded.", plain(&cause)))
        .collect();
    Ok(plan)
}

/// Goes by what the file means, not by its text, so it works after the agent has rewritten the file.
pub fn remove(file: SettingsFile, receipt: &Receipt) -> Result<Plan> {
    let (mut plan, mut text, mut value) = Plan::new(&file)?;
    if let [Entry::Whole(_) | Entry::Plugin(_)] = file.entries[..] {
        return Ok(Plan { new: plan.old.clone().filter(|_| !plan.was_wired), ..plan });
    }
    while let Some(found) = ours(&file, &value).pop() {
        let mut path: Vec<_> = found.iter().map(String::as_str).collect();
        // A group goes with its last handler.
        if let [ref list @ .., group, "hooks", _] = path[..]
            && value.pointer(&pointer(&path[..path.len() - 1])).is_some_and(|handlers| items(handlers).len() == 1)
        {
            let groups = value.pointer(&pointer(list)).map_or(0, |it| items(it).len());
            plan.moved_other_hooks |= group.parse().is_ok_and(|group: usize| group + 1 < groups);
            path.truncate(path.len() - 2);
        }
        loop {
            text.remove(&file.path, &path)?;
            value = text.value()?;
            path.pop();
            let kept = receipt.containers.iter().any(|(at, _)| *at == path);
            if path.is_empty() || kept || !value.pointer(&pointer(&path)).is_some_and(is_empty) {
                break;
            }
        }
    }
    if plan.was_wired {
        // Any hook that is left needs the version.
        let has_hooks = value["hooks"].as_object().is_some_and(|events| !events.values().all(is_empty));
        if file.layout == Layout::Flat && !receipt.versioned && !has_hooks && value["version"] == 1 {
            text.remove(&file.path, &["version"])?;
        }
        if let Text::Json(json) = &mut text {
            for (path, space) in &receipt.containers {
                json.set_space_in(&path.iter().map(String::as_str).collect::<Vec<_>>(), space);
            }
            if receipt.blank {
                json.make_blank();
            }
        }
        let only_ours = |new: &String| matches!(new.trim(), "" | "{}") && !receipt.file && !file.path.is_symlink();
        plan.new = text.changed().filter(|new| !only_ours(new));
    }
    Ok(plan)
}

/// The paths of all that is ours in a file. Hooks count under any event, as another release may have wired others.
fn ours(file: &SettingsFile, value: &Value) -> Vec<Vec<String>> {
    let others = file.entries.iter().filter_map(|entry| match entry {
        Entry::Table(path, _) => {
            value.pointer(&pointer(path)).filter(|table| is_our_server(table)).map(|_| path.map(String::from).into())
        }
        Entry::Item(path, item, _) => {
            Some(vec![path[0].into(), path[1].into(), position(value, path, item)?.to_string()])
        }
        Entry::Whole(content) => (content == value).then(Vec::new),
        Entry::Hook(..) | Entry::Switch(_) | Entry::Plugin(_) => None,
    });
    file.events(value).into_iter().flat_map(|event| handler_paths(file, value, event)).chain(others).collect()
}

fn is_our_server(table: &Value) -> bool {
    let words = [&table["command"], &table["args"]].into_iter().flat_map(|it| items(it).iter().chain([it]));
    let words: Vec<_> = words.filter_map(Value::as_str).collect();
    // The user may have renamed the program, but then its folders are pinned.
    words.last() == Some(&"mcp") && words.iter().any(|it| it.contains("hookwell") || matches!(*it, "--dirs" | "--home"))
}

fn handler_paths(file: &SettingsFile, value: &Value, event: &str) -> Vec<Vec<String>> {
    let path = |(group, index, _): (usize, Option<usize>, _)| {
        let inside = index.into_iter().flat_map(|index| ["hooks".into(), index.to_string()]);
        file.hooks_at(event).into_iter().map(String::from).chain([group.to_string()]).chain(inside).collect()
    };
    file.handlers(value, event).1.into_iter().map(path).collect()
}

fn position(value: &Value, path: &[&str], item: &str) -> Option<usize> {
    items(value.pointer(&pointer(path))?).iter().position(|element| element == item)
}

/// The list or table that an entry goes into.
fn container(file: &SettingsFile, entry: &Entry) -> Vec<&'static str> {
    match entry {
        Entry::Hook(event, _) => file.hooks_at(event),
        Entry::Table(path, _) | Entry::Item(path, ..) | Entry::Switch(path) => path.into(),
        Entry::Whole(_) | Entry::Plugin(_) => unreachable!("it is alone in its file, and is not put into anything"),
    }
}

fn pointer(path: &[&str]) -> String {
    path.iter().map(|key| format!("/{}", key.replace('~', "~0").replace('/', "~1"))).collect()
}

fn is_empty(value: &Value) -> bool {
    *value == json!({}) || *value == json!([])
}

enum Text {
    Json(JsonText),
    Toml(Box<TomlText>),
}

impl Text {
    fn parse(file: &SettingsFile, text: &str) -> Result<Self> {
        match Syntax::of(&file.path) == Syntax::Toml {
            true => TomlText::parse(&file.path, text).map(Box::new).map(Self::Toml),
            false => JsonText::parse(&file.path, text).map(Self::Json),
        }
    }

    fn value(&self) -> Result<Value> {
        match self {
            Self::Json(json) => json.value(),
            Self::Toml(toml) => toml.value(),
        }
    }

    fn set(&mut self, path: &[&str], value: &Value) -> Result<()> {
        match (self, path) {
            (Self::Json(json), _) => json.set(path, value),
            (Self::Toml(toml), [table @ .., key]) => toml.set(table, key, value),
            (Self::Toml(_), []) => unreachable!("every entry has a key"),
        }
    }

    fn push(&mut self, path: &[&str], value: &Value) -> Result<()> {
        match self {
            Self::Json(json) => json.push(path, value),
            Self::Toml(toml) => toml.push_table(path[0], value),
        }
    }

    /// Puts a new item at the end of a list, in place of the one at this path, unless that is the same.
    fn replace(&mut self, found: &[String], value: &Value) -> Result<()> {
        let list = items(&self.value()?[&found[0]]).to_vec();
        let old =
            list.iter().position(|it| it["event"] == value["event"] && it["command"].as_str().is_some_and(is_ours));
        match old.filter(|index| list[*index] != *value) {
            Some(index) => {
                self.remove("".as_ref(), &[&found[0], &index.to_string()]).and_then(|()| self.push(&[&found[0]], value))
            }
            None => Ok(()),
        }
    }

    fn remove(&mut self, file: &Path, path: &[&str]) -> Result<()> {
        match (self, path) {
            (Self::Json(json), _) => json.remove(path),
            (Self::Toml(toml), [key, index]) if let Ok(index) = index.parse() => {
                toml.remove_item(key, index);
                Ok(())
            }
            (Self::Toml(toml), _) => {
                let removed = path.split_last().is_some_and(|(key, table)| toml.remove(table, key));
                let stuck =
                    || FileError::invalid(file, format!("cannot remove `{}`; delete it by hand", path.join(".")));
                removed.then_some(()).ok_or_else(stuck)
            }
        }
    }

    fn changed(&self) -> Option<String> {
        match self {
            Self::Json(json) => Some(json.text()),
            Self::Toml(toml) => toml.changed(),
        }
    }
}
