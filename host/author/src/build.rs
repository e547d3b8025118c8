//! `hookwell build`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use hookwell_host::Component;
use hookwell_runtime::{Dirs, step};
use sha2::{Digest, Sha256};

use super::project::{self, MANIFEST, Project};
use super::toolchain::{Toolchains, wait_for_turn};
use super::{languages, pack, sdks};

/// When a build is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum When {
    /// In any case.
    Always,
    /// Only if a source has changed since the last one.
    IfChanged,
}

/// The component of the project at `root`, as its sources are now.
pub async fn current(dirs: &Dirs, root: &Path) -> Result<Component> {
    let project = Project::open(root.canonicalize()?)?;
    if languages::of(&project).is_ok() {
        return build(dirs, &project, When::IfChanged).await;
    }
    // Another toolchain makes it.
    let file = project.component_file();
    let shown = project::shown(&file);
    ensure!(file.exists(), "there is no {shown}; run `hookwell build` or `hookwell pack` first");
    let component = Component::from_file(&file)?;
    let (built, wanted) = (&component.manifest().version, &project.manifest.version);
    ensure!(built == wanted, "{shown} has version {built}, and not {wanted}; run `hookwell pack` again");
    Ok(component)
}

/// Compiles a project, and writes its component. After a change to the manifest alone, the last one is packed again.
pub async fn build(dirs: &Dirs, project: &Project, when: When) -> Result<Component> {
    let language = languages::of(project)?;
    // For a project that `new` did not make, too.
    sdks::refresh(&project.work().join(".gitignore"), "*\n")?;
    let _turn = wait_for_turn(&project.work().join("lock"), "another build of this extension").await?;

    // Taken first, so that a file that is saved during the build counts as changed.
    let sources = if language.is_incremental { None } else { Some(fingerprint(project)?) };
    let (stamp, kept) = (project.work().join("sources"), project.work().join("compiled.wasm"));
    let with_inputs = |sources: &String| format!("{sources} {}", digest_of_inputs(project));
    let is_kept = sources.is_some() && fs::read_to_string(&stamp).ok() == sources.as_ref().map(with_inputs);
    let repacked = is_kept.then(|| fs::read(&kept).ok()).flatten().map(|it| pack::with_manifest(&it, project));
    let written = fs::read(project.component_file()).ok();
    let is_written = |new: &Component| written.as_deref() == new.bytes().ok().as_deref();
    let (component, is_written) = match repacked.transpose()?.map(|it| (is_written(&it), it)) {
        Some((is_written, it)) if (written.is_some() && !is_written) || when == When::IfChanged => (it, is_written),
        _ => {
            sdks::refresh(&stamp, "")?;
            (language.unpack_sdk)(project)?;
            let compiled = (language.compile)(project, &Toolchains::new(dirs)).await?;
            if let Some(sources) = &sources {
                sdks::refresh(&kept, &compiled).and_then(|()| sdks::refresh(&stamp, with_inputs(sources)))?;
            }
            (pack::with_manifest(&compiled, project)?, false)
        }
    };
    let shared = languages::python::on_interpreter(dirs, project, &component).await?;
    let doing = if shared.is_some() || is_kept { "Packing" } else { pack::COMPILING };
    let component = shared.unwrap_or(component);
    if !is_written {
        step(doing, pack::finish(dirs, project, &component)).await?;
    }
    Ok(component)
}

/// A digest of the SDKs, and of the project but for its scenarios. The manifest counts only if a source names it.
fn fingerprint(project: &Project) -> Result<String> {
    let mut digest = Sha256::new_with_prefix(env!("CARGO_PKG_VERSION")).chain_update(crate::packed_sdks());
    let mut files = project.files()?;
    files.retain(|path| !project::is_scenario(path) && *path != Path::new(MANIFEST));
    let hidden = |path: &Path| path.components().count() == 1 && path.to_string_lossy().starts_with('.');
    for path in files.iter().chain(&project::walk(&project.root, hidden)?) {
        let content = fs::read(project.root.join(path)).with_context(|| format!("cannot read {}", path.display()))?;
        let is_python = path.extension().is_some_and(|it| it == "py");
        if is_python && String::from_utf8_lossy(&content).contains(MANIFEST) {
            digest.update(&project.manifest_text);
        }
        digest.update(Sha256::digest(path.as_os_str().as_encoded_bytes()));
        digest.update(Sha256::digest(content));
    }
    Ok(format!("{:x}", digest.finalize()))
}

/// A digest of the files that the bundler listed at the last build, which may lie outside the project.
fn digest_of_inputs(project: &Project) -> String {
    let listed = fs::read_to_string(project.work().join("inputs")).unwrap_or_default();
    let digests = listed.lines().map(|path| Sha256::digest(fs::read(path).unwrap_or_default()));
    format!("{:x}", digests.fold(Sha256::new(), Sha256::chain_update).finalize())
}
