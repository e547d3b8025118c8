//! What the SDKs' stand-in hosts cannot do themselves: read a shell line, and a manifest's settings.

use std::path::PathBuf;

use anyhow::Result;
use hookwell_host::{Language, Script};
use hookwell_shell::{Start, path, runs};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::Project;

/// One question. The names are those of the contract's `shell`.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    /// Each program that a line would run.
    Runs(Line),
    /// The files that it may touch.
    Files(Line),
    /// The line with new words for some runs, each after its index.
    Replace(Line, Vec<(usize, Vec<String>)>),
    /// The settings in force with these values, for a script, or for the project around a folder.
    Settings(PathBuf, Map<String, Value>),
}

/// A command, the folder in which it starts, and the workspace.
#[derive(Deserialize)]
pub struct Line(String, Option<String>, String);

/// The answer under `ok`, in the shape of the contract's types, or else the contract's error under `error`.
pub fn answer(question: Question) -> Result<Value> {
    let (Line(command, cwd, workspace), changes) = match &question {
        Question::Settings(of, given) => {
            let manifest = match Language::of(of) {
                Some(_) => Script::from_file(of)?.manifest().clone(),
                None => {
                    let root = of.ancestors().find(|folder| folder.join(crate::MANIFEST).exists());
                    let Some(root) = root else { return Ok(json!({"ok": given})) };
                    Project::open(root.into())?.manifest
                }
            };
            return Ok(json!({"ok": manifest.settings_with(given.clone())?}));
        }
        Question::Runs(line) | Question::Files(line) => (line, &[][..]),
        Question::Replace(line, changes) => (line, &changes[..]),
    };
    let cwd = path::normalize(&path::join(workspace, cwd.as_deref().unwrap_or_default()));
    let start = Start { cwd: &cwd, workspace, home: Some("/home/user"), temp: Some("/tmp"), variables: &[] };
    let error = |code: &str, message: &str| Ok(json!({"error": {"code": code, "message": message}}));
    let (Ok(all), Ok(files)) = (runs::runs(command, &start), runs::files(command, &start)) else {
        return error("limit", "the command is too complex to read");
    };
    let ok: Value = match question {
        Question::Runs(_) => all.into_iter().map(run).collect(),
        Question::Files(_) => {
            let named = files.iter().map(|(named, how)| (path::normalize(named), how.access()));
            named.map(|(path, access)| json!({"path": path, "named-path": path, "access": access})).collect()
        }
        _ => {
            let changes: Vec<_> = changes.iter().filter_map(|(at, words)| Some((all.get(*at)?, &words[..]))).collect();
            match runs::replace(command, &changes) {
                Ok(line) => line.into(),
                Err((_, cause)) => return error("invalid", &format!("cannot replace a run: {cause}")),
            }
        }
    };
    Ok(json!({"ok": ok}))
}

fn run(run: runs::Run) -> Value {
    let (place, program) = (run.place(), run.words.first().map_or("", String::as_str));
    let attached = run.redirects.into_iter().map(|it| it.into_parts());
    json!({
        "program": path::name(program),
        "path": program,
        "args": run.words.get(1..),
        "cwd": run.cwd,
        "via": run.via,
        "redirections": attached.map(|(kind, target)| json!({"kind": kind, "target": target})).collect::<Value>(),
        "unresolved": run.unresolved,
        "start": place.as_ref().map(|it| it.start),
        "end": place.map(|it| it.end),
    })
}
