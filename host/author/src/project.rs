//! A folder with an extension's manifest, sources and scenarios.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result};
use hookwell_host::{Manifest, files};

/// The name of a project's manifest.
pub const MANIFEST: &str = "hookwell.toml";
/// What tools make, at any depth.
const MADE: &[&str] = &["__pycache__", "node_modules"];
/// What tools make at the top.
const MADE_AT_TOP: &[&str] = &["dist", "target", "venv"];

/// An extension's folder.
pub struct Project {
    /// Absolute, with links resolved.
    pub(crate) root: PathBuf,
    pub(crate) manifest: Manifest,
    pub(crate) manifest_text: String,
}

impl Project {
    /// This folder, or with none the current one or the nearest above it that has a manifest.
    pub fn find_root(folder: Option<&Path>) -> Result<PathBuf> {
        let named = folder.unwrap_or(Path::new("."));
        let start = named.canonicalize().with_context(|| format!("cannot open {}", named.display()))?;
        let mut candidates = start.ancestors().take(if folder.is_some() { 1 } else { usize::MAX });
        let root = candidates.find(|folder| folder.join(MANIFEST).exists()).map(Path::to_owned);
        root.with_context(|| {
            format!("{} has no {MANIFEST}; name a script, or start an extension with `hookwell new`", start.display())
        })
    }

    /// Its scenario files. There must be one.
    pub fn scenarios(&self) -> Result<Vec<PathBuf>> {
        let paths: Vec<_> =
            self.files()?.iter().filter(|path| is_scenario(path)).map(|path| self.root.join(path)).collect();
        anyhow::ensure!(!paths.is_empty(), "there is no scenario in {}", shown(&self.root.join("tests/*.toml")));
        Ok(paths)
    }

    /// Reads its manifest.
    pub fn open(root: PathBuf) -> Result<Self> {
        let path = root.join(MANIFEST);
        let manifest_text = files::read_text(&path)?.with_context(|| format!("{} is missing", path.display()))?;
        let manifest: Manifest = manifest_text.parse()?;
        manifest.check_new()?;
        Ok(Self { manifest, manifest_text, root })
    }

    /// Where the SDK and a build's own files go. It can be deleted at any time.
    pub(crate) fn work(&self) -> PathBuf {
        self.root.join(".hookwell")
    }

    /// Where a build puts its component.
    pub fn component_file(&self) -> PathBuf {
        self.root.join("dist").join(format!("{}.wasm", self.manifest.name()))
    }

    /// The files that its author wrote, from its root and in order.
    pub(crate) fn files(&self) -> Result<Vec<PathBuf>> {
        walk(&self.root, is_authored)
    }
}

/// The files below `root`, from there and in order, in the folders and with the names that are `wanted`.
pub(crate) fn walk(root: &Path, wanted: fn(&Path) -> bool) -> Result<Vec<PathBuf>> {
    let (mut found, mut folders) = (Vec::new(), vec![PathBuf::new()]);
    let mut seen = BTreeSet::from([root.to_owned()]);
    while let Some(folder) = folders.pop() {
        let cannot = || format!("cannot list {}", root.join(&folder).display());
        for entry in root.join(&folder).read_dir().with_context(cannot)? {
            let entry = entry.with_context(cannot)?;
            let path = folder.join(entry.file_name());
            if !wanted(&path) {
                continue;
            }
            if entry.path().is_dir() {
                // Links may lead in a circle.
                folders.extend(seen.insert(entry.path().canonicalize().with_context(cannot)?).then_some(path));
            } else if entry.path().is_file() {
                found.push(path);
            }
        }
    }
    found.sort();
    Ok(found)
}

/// Whether a path from a project's root is the author's, and no tool's or editor's.
pub(crate) fn is_authored(path: &Path) -> bool {
    let is_made = |(depth, part): (usize, Component<'_>)| {
        let name = &*part.as_os_str().to_string_lossy();
        name.starts_with('.')
            || name.ends_with('~')
            || MADE.contains(&name)
            || depth == 0 && MADE_AT_TOP.contains(&name)
    };
    !path.components().enumerate().any(is_made)
}

/// A file of the project at `root` that has changed since `built` was made.
pub fn newer_source(root: &Path, built: &Path) -> Option<PathBuf> {
    let changed = |path: &Path| path.metadata().and_then(|it| it.modified()).ok();
    let (project, built) = (Project::open(Path::new(".").join(root)).ok()?, changed(built));
    project.files().ok()?.into_iter().find(|path| !is_scenario(path) && changed(&project.root.join(path)) > built)
}

/// Whether a path from a project's root is a scenario's.
pub(crate) fn is_scenario(path: &Path) -> bool {
    path.parent() == Some(Path::new("tests")) && path.extension().is_some_and(|extension| extension == "toml")
}

/// Where a script has its scenario.
pub fn scenario_of(script: &Path) -> PathBuf {
    script.with_extension("test.toml")
}

/// A path as short as it can be from the current folder.
pub fn shown(path: &Path) -> String {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}
