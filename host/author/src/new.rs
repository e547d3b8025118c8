//! `hookwell new`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use hookwell_host::{Manifest, Script};

use super::languages::{self, Language};
use super::project::{MANIFEST, Project, scenario_of};
use super::sdks;

/// What an extension can start as. The first is each language's template, and the others are in `guest-sdk/kinds`.
pub const KINDS: [&str; 5] = ["guard", "rewriter", "after-edit", "before-stop", "tool"];
/// The name in every template, which keeps each a project that tools can check.
const PLACEHOLDER: &str = "my-extension";

/// A project's files, by their paths, and the path of its scenario.
fn template(name: &str, language: &Language, kind: &str) -> (BTreeMap<String, String>, String) {
    let files = sdks::folder("guest-sdk/template").chain(sdks::folder(language.template));
    let mut files: BTreeMap<_, _> = files.map(|(path, text)| (path.to_owned(), text)).collect();
    let scenario = format!("tests/{kind}.toml");
    if kind != KINDS[0] {
        files.retain(|path, _| !path.starts_with("tests/"));
        // tsc would overlook the JavaScript beside TypeScript of the same name.
        let entry = language.entry.trim_start_matches("src/").replace("extension.ts", "ts/extension.ts");
        for (from, to) in [(&*entry, language.entry), (MANIFEST, MANIFEST), ("scenario.toml", &scenario)] {
            files.insert(to.into(), sdks::file(&format!("guest-sdk/kinds/{kind}/{from}")));
        }
    }
    (files.into_iter().map(|(path, text)| (path, text.replace(PLACEHOLDER, name))).collect(), scenario)
}

fn refuse_bundled(name: &str) -> Result<()> {
    ensure!(hookwell_bundled::find(name).is_none(), "a bundled extension is called `{name}`; choose another name");
    Ok(())
}

fn refuse_taken(path: &Path) -> Result<()> {
    let shown = Path::new(".").join(path);
    ensure!(path.symlink_metadata().is_err(), "{} exists; choose another name, or move it away", shown.display());
    Ok(())
}

/// Makes a script and its scenario, and returns the path of that.
pub fn create_script(path: &Path, kind: &str) -> Result<PathBuf> {
    let Some(language) = hookwell_host::Language::of(path) else {
        let languages = languages::names().collect::<Vec<_>>().join("|");
        bail!("for a script, end the name with .py, .js or .ts; for a project, add --lang {languages}")
    };
    let (file, mark) = (path.file_name().unwrap_or_default().to_string_lossy(), language.comment());
    let lang = languages::named(match language {
        hookwell_host::Language::Python => "python",
        _ if file.to_ascii_lowercase().ends_with("ts") => "ts",
        _ => "js",
    })?;
    let (files, scenario) = template(PLACEHOLDER, lang, kind);
    let own = files[MANIFEST].lines().filter(|line| !line.starts_with("name =") && !line.starts_with("version ="));
    let comments = ["/// hookwell"].into_iter().chain(own).chain(["///"]).map(|line| format!("{mark} {line}"));
    let text = comments.map(|line| line.trim_end().to_owned() + "\n").collect::<String>() + &files[lang.entry];
    let script = Script::new(&file, &text)?;
    let name = script.manifest().name();
    script.manifest().check_new()?;
    refuse_bundled(name)?;

    let new = [(path.to_owned(), text), (scenario_of(path), files[&scenario].replace(PLACEHOLDER, name))];
    new.iter().try_for_each(|(path, _)| refuse_taken(path))?;
    for (path, text) in &new {
        let written = File::create_new(path).and_then(|mut file| file.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(scenario_of(path))
}

/// Makes a project in a new folder of this name, and returns the path of its code from there.
pub fn create(name: &str, language: &str, kind: &str) -> Result<&'static str> {
    ensure!(hookwell_host::Language::of(name).is_none(), "the name of a script tells its language; leave out --lang");
    let lang = languages::named(language)?;
    let (files, _) = template(name, lang, kind);
    if !files[MANIFEST].parse::<Manifest>().is_ok_and(|manifest| manifest.name() == name) {
        bail!("{name:?} is no name: use up to 32 of a-z, 0-9 and -, and start with a letter");
    }
    refuse_bundled(name).and_then(|()| refuse_taken(name.as_ref()))?;

    // Filled beside its place, so that an interruption leaves no half of a project.
    let staging = tempfile::Builder::new().prefix(".hookwell-").tempdir_in(".").context("cannot write here")?;
    let root = staging.path().canonicalize()?.join(name);
    files.iter().try_for_each(|(path, text)| sdks::refresh(&root.join(path), text))?;
    (lang.unpack_sdk)(&Project::open(root.clone())?)?;
    fs::rename(root, name).with_context(|| format!("cannot make ./{name}"))?;
    Ok(lang.entry)
}
