//! Finds a file's formatter by the project's own files. A project that names none is left alone.

use std::path::Path;

use hookwell_guest::exec::{Command, Output};
use hookwell_guest::{Result, workspace};

use crate::{black, cargo};

const FOR_PRETTIER: &str = "cjs css cts html js json jsonc jsx less md mjs mts scss ts tsx vue yaml yml";
const FOR_CLANG: &str = "c cc cpp cxx h hh hpp hxx";

pub(crate) struct Formatter {
    /// Its command in the manifest.
    pub name: &'static str,
    edition: Option<&'static str>,
    /// Where it runs, from the workspace root. prettier reads only that folder's `.prettierignore`.
    folder: String,
}

impl Formatter {
    pub(crate) fn run(&self, file: &Path) -> Result<Output> {
        let run = |name: &str| {
            let command = Command::new(name).arg("file", file.to_string_lossy()).cwd(&self.folder);
            self.edition.into_iter().fold(command, |command, edition| command.arg("edition", edition)).run()
        };
        // The project's own version formats as its CI expects.
        match (self.name == "prettier").then(|| run("local-prettier")) {
            Some(Err(error)) if matches!(error.code(), "not-found" | "not-granted") => run(self.name),
            local => local.unwrap_or_else(|| run(self.name)),
        }
    }
}

/// `file` is from the workspace root.
pub(crate) fn formatter(file: &Path) -> Option<Formatter> {
    let ending = file.extension()?.to_str()?;
    let is_among = |endings: &str| endings.split(' ').any(|known| known == ending);
    let folders = || file.ancestors().skip(1);
    let read = |folder: &Path, name: &str| workspace::read_to_string(&folder.join(name).to_string_lossy()).ok();
    let has = |folder: &Path, name: &str, part: &str| read(folder, name).is_some_and(|text| text.contains(part));

    if ending == "rs" {
        let edition = cargo::edition(folders().filter_map(|folder| read(folder, "Cargo.toml")));
        return edition.map(|edition| Formatter { name: "rustfmt", edition: Some(edition), folder: ".".into() });
    }
    let has_prettier = |folder: &Path| {
        // A folder's name, such as `[id]`, is no glob.
        let escape = |c: char| "*?[]{}\\".contains(c).then_some('\\').into_iter().chain([c]);
        let literal: String = folder.to_string_lossy().chars().flat_map(escape).collect();
        let configs = Path::new(&literal).join("{.prettierrc,.prettierrc.*,prettier.config.*}");
        has(folder, "package.json", "\"prettier\"")
            || workspace::list(&configs.to_string_lossy()).is_ok_and(|found| !found.is_empty())
    };
    let name_in = |folder| match ending {
        "go" => has(folder, "go.mod", "").then_some("gofmt"),
        "py" | "pyi" if has(folder, "pyproject.toml", "[tool.black") => Some("black"),
        "py" | "pyi" => [
            ("pyproject.toml", "[tool.ruff]"),
            ("pyproject.toml", "[tool.ruff.format]"),
            ("ruff.toml", ""),
            (".ruff.toml", ""),
        ]
        .iter()
        .any(|(name, part)| has(folder, name, part))
        .then_some("ruff"),
        _ if is_among(FOR_CLANG) => has(folder, ".clang-format", "").then_some("clang-format"),
        _ => (is_among(FOR_PRETTIER) && has_prettier(folder)).then_some("prettier"),
    };
    let (folder, name) = folders().find_map(|folder| Some((folder, name_in(folder)?)))?;
    let from_there = file.strip_prefix(folder).ok()?.to_string_lossy();
    if name == "black" && black::excludes(&read(folder, "pyproject.toml")?, &from_there) {
        return None;
    }
    let ignores = folders().find(|folder| name == "prettier" && has(folder, ".prettierignore", ""));
    let folder = Path::new(".").join(ignores.unwrap_or("".as_ref())).to_string_lossy().into();
    Some(Formatter { name, edition: None, folder })
}
