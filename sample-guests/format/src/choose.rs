//! Finds a file's formatter by the project's own files. A project that names none is left alone.

use std::path::Path;

use hookwell_guest::exec::{Command, Output};
use hookwell_guest::{Result, workspace};

const EDITIONS: [&str; 4] = ["2015", "2018", "2021", "2024"];
const FOR_PRETTIER: &str = "cjs css cts html js json jsonc jsx less md mjs mts scss ts tsx vue yaml yml";
const FOR_CLANG: &str = "c cc cpp cxx h hh hpp hxx";

pub(crate) struct Formatter {
    /// Its command in the manifest.
    pub name: &'static str,
    edition: Option<&'static str>,
}

impl Formatter {
    pub(crate) fn run(&self, file: &Path) -> Result<Output> {
        let run = |name: &str| {
            let command = Command::new(name).arg("file", file.to_string_lossy());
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
        // A member's edition may be its workspace's, further up.
        let manifests: Vec<_> = folders().filter_map(|folder| read(folder, "Cargo.toml")).collect();
        let edition = manifests.iter().find_map(|text| edition(text)).or(manifests.first().map(|_| EDITIONS[0]));
        return edition.map(|edition| Formatter { name: "rustfmt", edition: Some(edition) });
    }
    let has_prettier = |folder: &Path| {
        // A folder's name, such as `[id]`, is no glob.
        let escape = |c: char| "*?[]{}\\".contains(c).then_some('\\').into_iter().chain([c]);
        let literal: String = folder.to_string_lossy().chars().flat_map(escape).collect();
        let configs = Path::new(&literal).join("{.prettierrc,.prettierrc.*,prettier.config.*}");
        has(folder, "package.json", "\"prettier\"")
            || workspace::list(&configs.to_string_lossy()).is_ok_and(|found| !found.is_empty())
    };
    let name = folders().find_map(|folder| match ending {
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
    });
    name.map(|name| Formatter { name, edition: None })
}

fn edition(manifest: &str) -> Option<&'static str> {
    let mut values =
        manifest.lines().filter_map(|line| line.split_once('=').filter(|(key, _)| key.trim() == "edition"));
    values.find_map(|(_, value)| EDITIONS.into_iter().find(|edition| value.trim().get(1..5) == Some(edition)))
}
