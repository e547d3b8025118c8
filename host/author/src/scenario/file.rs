//! A scenario's file, as `docs/reference/scenarios.md` describes it.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Component, Path};

use anyhow::{Context, bail};
use hookwell_host::{Mode, Scope, files};
use hookwell_runtime::{Error, ExtensionConfig, Origin};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IntoDeserializer};
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::canned::{Canned, Said};
use super::event::Happening;
use super::git::{Files, Git};
use crate::project::shown;

const FORMAT: u32 = 1;
/// For the file, and again for what its `{{names}}` stand for. It is the most that an event may have.
const MAX_SIZE: usize = 16 << 20;
const MAX_EXPANDED: usize = 16 * MAX_SIZE;

pub(crate) struct Scenario {
    pub source: Origin,
    pub setup: Setup,
    /// `[settings]` and `[limits]`, which read as they do in the user's config.
    pub config: ExtensionConfig,
    pub steps: Vec<Step>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct Setup {
    pub agent: Option<String>,
    pub model: Option<String>,
    pub mode: Option<Mode>,
    pub subagent: Option<String>,
    pub environment: BTreeMap<String, String>,
    /// The local time, in RFC 3339.
    pub now: Option<Spanned<String>>,
    /// What was said before the first step.
    pub messages: Vec<Said>,
    /// Whether a command with no canned answer really runs.
    pub real_exec: Option<Spanned<bool>>,
    pub files: Files,
    pub git: Option<Spanned<Git>>,
    pub state: BTreeMap<Scope, BTreeMap<String, Value>>,
    // These are taken out first, and named here for the error that lists the keys.
    version: (),
    texts: (),
    settings: (),
    limits: (),
    step: (),
}

pub(crate) struct Step {
    pub span: Range<usize>,
    pub event: Happening,
    pub canned: Canned,
    pub expect: BTreeMap<Spanned<String>, Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Head {
    version: Option<Spanned<u32>>,
    texts: BTreeMap<Spanned<String>, Text>,
}

/// A text that is too long to write out.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Text {
    repeat: String,
    times: usize,
}

type Result<T> = std::result::Result<T, Error>;

/// `near` is the place of an error that has none of its own.
fn read<T: DeserializeOwned>(source: &Origin, value: DeValue<'_>, near: &Range<usize>) -> Result<T> {
    T::deserialize(Spanned::new(near.clone(), value).into_deserializer()).map_err(|error| source.misread(&error, near))
}

impl Scenario {
    /// `folders` are the texts that every scenario has.
    pub(crate) fn read(path: &Path, folders: &[(&str, &Path)]) -> anyhow::Result<Self> {
        let (name, top) = (shown(path), &(0..0));
        let size = path.metadata().with_context(|| format!("cannot read {name}"))?.len();
        anyhow::ensure!(size <= MAX_SIZE as u64, "{name} is larger than {} MiB", MAX_SIZE >> 20);
        // A string over several lines would keep the line ends that the file was saved with.
        let source =
            Origin { path: name.into(), text: files::read_text(path)?.unwrap_or_default().replace("\r\n", "\n") };
        let mut table = DeTable::parse(&source.text).map_err(|error| source.misread(&error, top))?.into_inner();

        let head: Head = read(&source, take(&mut table, &["version", "texts"]), top)?;
        if let Some(version) = head.version.filter(|version| *version.get_ref() != FORMAT) {
            bail!(source.fault(version.span(), format!("this Hookwell reads version {FORMAT}, not {version}")));
        }
        let mut texts = Texts { source: &source, named: BTreeMap::new(), room: MAX_EXPANDED };
        texts.named.extend(folders.iter().map(|(name, path)| ((*name).into(), path.display().to_string())));
        for (name, Text { repeat, times }) in head.texts {
            texts.spend(repeat.len().saturating_mul(times), &name.span())?;
            texts.named.insert(name.into_inner(), repeat.repeat(times));
        }
        table.iter_mut().try_for_each(|(_, value)| texts.fill(value))?;

        let config = read(&source, take(&mut table, &["settings", "limits"]), top)?;
        let steps = table.remove("step");
        let setup: Setup = read(&source, DeValue::Table(table), top)?;
        let is_inside = |path: &str| Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
        let in_git = setup.git.iter().map(Spanned::get_ref).flat_map(|it| [&it.committed, &it.staged, &it.this_turn]);
        if let Some(path) = in_git.chain([&setup.files]).flat_map(Files::keys).find(|path| !is_inside(path.get_ref())) {
            bail!(source.fault(path.span(), "a file's path starts in the workspace, and has no `.` or `..`"));
        }
        let steps = match steps.map(|steps| (steps.span(), steps.into_inner())) {
            Some((_, DeValue::Array(steps))) if !steps.is_empty() => {
                steps.into_iter().map(|step| read_step(&source, step)).collect::<Result<_>>()?
            }
            other => bail!(source.fault(other.map_or(0..0, |it| it.0), "start each step with `[[step]]`")),
        };
        Ok(Self { source, setup, config, steps })
    }
}

fn read_step(source: &Origin, step: Spanned<DeValue<'_>>) -> Result<Step> {
    let span = step.span();
    let DeValue::Table(mut table) = step.into_inner() else {
        return Err(source.fault(span.clone(), "a step is a table"));
    };
    let expect = table.remove("expect").map(|expect| read(source, expect.get_ref().clone(), &expect.span()));
    let canned = read(source, take(&mut table, Canned::IMPORTS), &span)?;
    if table.len() != 1 {
        let keys: Vec<_> = table.keys().map(|key| format!("`{key}`")).collect();
        let found = if keys.is_empty() { "none".into() } else { keys.join(" and ") };
        let cause = format!("beside `expect` and canned answers, a step has one event, and this has {found}");
        return Err(source.fault(span.clone(), cause));
    }
    let event = read(source, DeValue::Table(table), &span)?;
    Ok(Step { event, canned, expect: expect.transpose()?.unwrap_or_default(), span })
}

/// Moves some keys into a table of their own. serde's `flatten` would lose their lines.
fn take<'a>(table: &mut DeTable<'a>, keys: &[&str]) -> DeValue<'a> {
    DeValue::Table(keys.iter().filter_map(|key| table.remove_entry(*key)).collect())
}

/// What `{{name}}` stands for. Any other pair of braces stays as it is.
struct Texts<'a> {
    source: &'a Origin,
    named: BTreeMap<String, String>,
    room: usize,
}

impl Texts<'_> {
    fn spend(&mut self, size: usize, span: &Range<usize>) -> Result<()> {
        let limits = format!("a text has at most {} MiB, and all of them {} MiB", MAX_SIZE >> 20, MAX_EXPANDED >> 20);
        let left = self.room.checked_sub(size).filter(|_| size <= MAX_SIZE);
        self.room = left.ok_or_else(|| self.source.fault(span.clone(), limits))?;
        Ok(())
    }

    fn fill(&mut self, value: &mut Spanned<DeValue<'_>>) -> Result<()> {
        let span = value.span();
        match value.get_mut() {
            DeValue::String(text) => *text = self.filled(text, &span)?.into(),
            DeValue::Array(items) => items.iter_mut().try_for_each(|item| self.fill(item))?,
            DeValue::Table(table) => table.iter_mut().try_for_each(|(_, value)| self.fill(value))?,
            DeValue::Datetime(_) => return Err(self.source.fault(span.clone(), "JSON has no dates; put it in quotes")),
            _ => {}
        }
        Ok(())
    }

    fn filled(&mut self, text: &str, span: &Range<usize>) -> Result<String> {
        let mut filled = String::new();
        for piece in text.split_inclusive("}}") {
            let hole = piece.strip_suffix("}}").and_then(|piece| piece.rsplit_once("{{"));
            match hole.filter(|(_, name)| self.named.contains_key(*name)) {
                Some((before, name)) => {
                    self.spend(self.named[name].len(), span)?;
                    filled.extend([before, &self.named[name]]);
                }
                None => filled += piece,
            }
        }
        Ok(filled)
    }
}
