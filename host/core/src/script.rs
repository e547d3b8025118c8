//! A script: one file of Python, JavaScript or TypeScript, with its manifest in a comment.

use std::path::Path;

use crate::manifest::is_name;
use crate::text::{self, Size};
use crate::{Error, Manifest, files};

const FENCE: &str = "///";
const NEEDS_PROJECT: &str = "a script cannot have packages; make it a project, with `hookwell new NAME --lang`";
/// What the manifest of a script may leave out. Each takes a line ahead of the script's own.
const DEFAULTS: [&str; 3] = ["name", "version", "description"];

/// The language of a script, which has one [`Interpreter`](crate::Interpreter).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    /// `.py`
    Python,
    /// `.js`, `.mjs`, `.ts` and `.mts`
    JavaScript,
}

impl Language {
    /// The language that a file's name stands for, if it is a script's.
    pub fn of(file: impl AsRef<Path>) -> Option<Self> {
        match file.as_ref().extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "py" => Some(Self::Python),
            "js" | "mjs" | "ts" | "mts" => Some(Self::JavaScript),
            _ => None,
        }
    }

    /// What starts a comment.
    pub fn comment(self) -> &'static str {
        match self {
            Self::Python => "#",
            Self::JavaScript => "//",
        }
    }
}

/// A script that has not run yet. [`Host::load_script`](crate::Host::load_script) finds its gates.
#[derive(Clone, Debug)]
pub struct Script {
    pub(crate) file: String,
    pub(crate) text: String,
    language: Language,
    /// With the defaults.
    pub(crate) manifest_text: String,
    pub(crate) manifest: Manifest,
}

impl Script {
    /// The most bytes that a script may have: 256 KiB.
    pub const MAX_SIZE: usize = 256 << 10;

    /// Reads a script's manifest, and runs nothing. `file` is a name with no folder, and tells the language.
    pub fn new(file: &str, text: &str) -> Result<Self, Error> {
        let is_plain = file.len() <= 128 && !file.contains(['/', '\\', '\n', '\t']) && text::plain(file) == file;
        let language = Language::of(file).filter(|_| is_plain);
        let language = language.ok_or_else(|| Error::Script("a script's name is as guard.py, .js or .ts".into()))?;
        if text.len() > Self::MAX_SIZE {
            return Err(too_large(file));
        }
        // Git may check a file out with either line ending, and a project pins it by its digest.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        // An interpreter ends a comment there, though a terminal or an editor may show the line as going on.
        if let Some(at) = text.find(['\r', '\u{2028}', '\u{2029}']) {
            let line = files::line_at(text.as_bytes(), at);
            return Err(fault(file, line, "it has an unusual line break; end lines with LF or CRLF, or use an escape"));
        }
        let manifest_text = manifest_of(file, &text, language)?;
        let manifest = Manifest::parse(&manifest_text, file, DEFAULTS.len())?;
        Ok(Self { file: file.into(), text, language, manifest_text, manifest })
    }

    /// As [`new`](Self::new), with the file's name and content.
    pub fn from_file(path: impl AsRef<Path>) -> Result<Self, Error> {
        let (path, file) = (path.as_ref(), path.as_ref().file_name().unwrap_or_default().to_string_lossy());
        let size = path.metadata().map_err(|cause| Error::Read { path: path.into(), cause })?.len();
        if size > Self::MAX_SIZE as u64 {
            return Err(too_large(&file));
        }
        let text = files::read_text(path).map_err(|error| Error::Script(error.to_string()))?;
        Self::new(&file, &text.unwrap_or_default())
    }

    /// Its language.
    pub fn language(&self) -> Language {
        self.language
    }

    /// What it says about itself.
    pub fn manifest(&self) -> &Manifest {
        &self.manifest
    }
}

fn too_large(file: &str) -> Error {
    Error::Script(format!("{} is larger than the {} that a script may have", text::plain(file), Size(Script::MAX_SIZE)))
}

fn fault(file: &str, line: usize, cause: &str) -> Error {
    Error::Manifest(format!("{file}, line {line}: {cause}"))
}

/// The TOML in the block of comments of this type, as PEP 723 has them. Each line keeps its number.
fn block(file: &str, text: &str, mark: &str, of_type: &str) -> Result<Option<String>, Error> {
    let comments: Vec<_> = text.lines().map(|line| line.strip_prefix(mark)).collect();
    let is_fence = |at: &usize, word| comments[*at].and_then(|it| it.trim().strip_prefix(FENCE)).map(str::trim) == word;
    let mut starts = (0..comments.len()).filter(|at| is_fence(at, Some(of_type)));
    let Some(start) = starts.next() else { return Ok(None) };
    if let Some(second) = starts.next() {
        return Err(fault(file, second + 1, &format!("it has a second `{mark} {FENCE} {of_type}`; keep only one")));
    }
    let is_blank = |at: &usize| text.lines().nth(*at).is_some_and(|line| line.trim().is_empty());
    let mut inside = (start + 1..comments.len()).take_while(|at| comments[*at].is_some() || is_blank(at));
    let unclosed = || fault(file, start + 1, &format!("these comments need a last line `{mark} {FENCE}`"));
    let end = inside.find(|at| is_fence(at, Some(""))).ok_or_else(unclosed)?;
    let lines = comments[start + 1..end].iter().map(|it| it.map_or("", |it| it.strip_prefix(' ').unwrap_or(it)));
    Ok(Some("\n".repeat(start + 1) + &lines.collect::<Vec<_>>().join("\n")))
}

fn manifest_of(file: &str, text: &str, language: Language) -> Result<String, Error> {
    let mark = language.comment();
    let Some(own) = block(file, text, mark, "hookwell")? else {
        let example =
            ["/// hookwell", r#"grants = ["see:tool-input", "deny"]"#, FENCE].map(|it| format!("\n  {mark} {it}"));
        return Err(Error::Manifest(format!("{file} has no manifest; start it as in{}", example.concat())));
    };
    for toml in [Some(own.clone()), block(file, text, mark, "script")?].into_iter().flatten() {
        let packages = toml.parse::<toml::Table>().ok().and_then(|mut table| table.remove("dependencies"));
        if packages.is_some_and(|packages| packages.as_array().is_none_or(|list| !list.is_empty())) {
            let line = toml.lines().position(|line| line.contains("dependencies")).unwrap_or_default();
            return Err(fault(file, line + 1, NEEDS_PROJECT));
        }
    }
    // The manifest's own parser tells what is wrong with broken TOML.
    let given = own.parse::<toml::Table>().ok();
    let lacks = |key: &str| given.as_ref().is_some_and(|given| !given.contains_key(key));
    let stem = Path::new(file).file_stem().unwrap_or_default().to_string_lossy();
    let name = stem.to_ascii_lowercase().replace(['_', ' ', '.'], "-");
    if lacks("name") && !is_name(&name) {
        let cause = "its name cannot be an extension's; rename it, or put a line such as name = \"my-guard\" here";
        return Err(fault(file, own.lines().take_while(|line| line.is_empty()).count(), cause));
    }
    let values = [name, "0.0.0".into(), format!("A script in {language:?}")];
    let line = |(key, value): (&&str, String)| if lacks(key) { format!("{key} = \"{value}\"\n") } else { "\n".into() };
    Ok(DEFAULTS.iter().zip(values).map(line).collect::<String>() + &own)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    const PLAIN: &str =
        "#!/usr/bin/env python3\n# /// hookwell\n# grants = [\n#   \"deny\",\n#\n# ]\n# ///\nimport re\n";

    #[test]
    fn the_name_is_the_files_unless_the_manifest_has_one() {
        let script = Script::new("No_Publish.py", PLAIN).unwrap();
        assert_eq!((script.manifest.name(), script.manifest.version.as_str()), ("no-publish", "0.0.0"));
        assert_eq!(script.manifest.grants, [crate::Grant::Deny].into());
        let named = Script::new("1.ts", "// /// hookwell\n//name = 'one'\n\n// version = '2.0.0'\n// ///").unwrap();
        assert_eq!((named.manifest.name(), named.manifest.version.as_str()), ("one", "2.0.0"));
    }

    #[test]
    fn a_file_saved_on_windows_has_the_same_text() {
        let saved = format!("\u{feff}{}", PLAIN.replace('\n', "\r\n"));
        assert_eq!(Script::new("a.py", &saved).unwrap().text, PLAIN);
    }

    #[test]
    fn a_fault_is_named_with_the_scripts_own_line() {
        for (file, text, expected) in [
            ("a.py", "import re", "a.py has no manifest; start it as in\n  # /// hookwell\n"),
            ("a.js", "/// hookwell\n///", "start it as in\n  // /// hookwell\n"),
            ("a.py", "\n# /// hookwell\n# grant = []\n# ///", "a.py, line 3: unknown field `grant`"),
            ("a.py", "# /// hookwell\n# name = 'a'\n# grants = [“deny”]\n# ///", "a.py, line 3: "),
            ("a.py", "\n# /// hookwell\nimport re\n# ///", "a.py, line 2: these comments need a last line `# ///`"),
            ("a.py", "# /// hookwell\n# ///\n# /// hookwell\n# ///", "a.py, line 3: it has a second"),
            ("a.py", "# /// hookwell\n# dependencies = ['six']\n# ///", "a.py, line 2: a script cannot have packages"),
            ("a.py", "# /// hookwell\n# ///\n# /// script\n# dependencies = ['six']\n# ///", "line 4: a script cannot"),
            (
                "a.js",
                "// /// hookwell\n// ///\n// harmless\u{2028}harm()",
                "a.js, line 3: it has an unusual line break",
            ),
            ("1.py", "# /// hookwell\n# ///", "1.py, line 1: its name cannot be an extension's"),
            ("../a.py", PLAIN, "a script's name is as"),
            ("a\u{1b}.py", PLAIN, "a script's name is as"),
            ("a.py", &PLAIN.repeat(5000), "larger than the 256 KiB"),
        ] {
            let error = Script::new(file, text).unwrap_err().to_string();
            assert!(error.contains(expected), "{text:.80}: {error}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn only_the_block_grants_anything(before in "(x = 1\n|# grants = \\['notify'\\]\n|\n|# ///\n){0,4}", after in "[# a=\n]{0,20}") {
            let script = Script::new("a.py", &format!("{before}{PLAIN}{after}")).unwrap();
            prop_assert_eq!(script.manifest.grants, [crate::Grant::Deny].into());
        }
    }
}
