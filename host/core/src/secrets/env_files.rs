//! Finds the env files whose values could be in an output.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use crate::Site;
use crate::paths::credentials::is_env_file;

/// This runs after every call, so the search has limits. It takes the nearest folders first.
const MAX_DEPTH: usize = 3;
const MAX_FOLDERS: usize = 200;
const MAX_ENTRIES: usize = 20_000;
const MAX_NAMED: usize = 32;

/// Folders of other people's code, or of a project's own with no settings in them.
const SKIPPED: [&str; 14] = [
    "__pycache__",
    "assets",
    "build",
    "components",
    "coverage",
    "dist",
    "docs",
    "migrations",
    "node_modules",
    "public",
    "static",
    "target",
    "vendor",
    "venv",
];

/// Those near the workspace's root, those at and above `folder`, and those that a call names or leads to.
pub(super) fn find(site: &Site, folder: &Path, input: &str, output: &[String]) -> BTreeSet<PathBuf> {
    let (root, mut search, mut starts) = (site.root(), Search::default(), vec![folder.to_owned()]);
    // A command may go to another folder, or run a script there.
    let words: Vec<_> = input.split(is_separator).filter(|word| (1..256).contains(&word.len())).take(400).collect();
    let is_path =
        |&(at, word): &(usize, &&str)| word.contains('/') || (at > 0 && matches!(words[at - 1], "cd" | "-C" | "--cwd"));
    let paths = words.iter().enumerate().filter(is_path).take(MAX_NAMED);
    starts.extend(paths.map(|(_, word)| expanded(word, site.home(), folder)));
    let texts = [input].into_iter().chain(output.iter().map(String::as_str));
    let named = texts.flat_map(named_env_files).take(MAX_NAMED * 8);
    search.found.extend(named.map(|file| expanded(file, site.home(), folder)));
    for start in &starts {
        let top = site.repository(start).filter(|_| !start.starts_with(root)).unwrap_or(root);
        for above in start.ancestors().take_while(|it| it.starts_with(top) || *it == folder) {
            search.list(above);
        }
    }
    let mut queue = VecDeque::from([(root.to_owned(), if site.is_too_wide(root) { MAX_DEPTH } else { 0 })]);
    while let Some((folder, depth)) = queue.pop_front().filter(|_| search.seen.len() < MAX_FOLDERS) {
        let inside = search.list(&folder).iter().filter(|_| depth < MAX_DEPTH);
        queue.extend(inside.map(|folder| (folder.clone(), depth + 1)));
    }
    search.found
}

#[derive(Default)]
struct Search {
    found: BTreeSet<PathBuf>,
    /// Each folder that was listed, with the folders in it.
    seen: BTreeMap<PathBuf, Vec<PathBuf>>,
    entries: usize,
}

impl Search {
    fn list(&mut self, folder: &Path) -> &[PathBuf] {
        self.seen.entry(folder.into()).or_insert_with(|| {
            let mut folders = Vec::new();
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                self.entries += 1;
                if self.entries > MAX_ENTRIES {
                    self.found.extend([".env", ".env.local"].map(|name| folder.join(name)));
                    break;
                }
                let name = entry.file_name();
                let name = name.to_string_lossy();
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    let is_skipped = (name.starts_with('.') && !name.contains("env")) || SKIPPED.contains(&&*name);
                    folders.extend((!is_skipped && name != ".venv").then(|| entry.path()));
                } else if is_env_file(&name) {
                    self.found.insert(entry.path());
                }
            }
            folders.sort();
            folders
        })
    }
}

fn is_separator(c: char) -> bool {
    c.is_whitespace() || "\"'`:;,=()<>|&".contains(c)
}

/// As `grep -r` has them before each line.
fn named_env_files(text: &str) -> impl Iterator<Item = &str> {
    let mut last = "";
    let starts = memchr::memchr2_iter(b'v', b'V', text.as_bytes()).filter_map(|last| last.checked_sub(3));
    starts.filter(|&at| text.as_bytes()[at..at + 3].eq_ignore_ascii_case(b".en")).filter_map(move |at| {
        let around = text.floor_char_boundary(at.saturating_sub(256))..text.floor_char_boundary(at + 64);
        let start = at - text[around.start..at].rsplit(is_separator).next()?.len();
        let path = &text[start..at + text[at..around.end].split(is_separator).next()?.len()];
        let is_new = std::mem::replace(&mut last, path) != path;
        (is_new && is_env_file(path.rsplit('/').next()?)).then_some(path)
    })
}

fn expanded(path: &str, home: Option<&Path>, folder: &Path) -> PathBuf {
    let in_home = ["~/", "$HOME/"].iter().find_map(|start| Some(home?.join(path.strip_prefix(start)?)));
    crate::paths::tidy(&in_home.unwrap_or_else(|| folder.join(path)))
}
