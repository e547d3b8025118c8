//! Has git write committed files to a scratch folder, as a checkout would: with their filters and line ends.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use hookwell_executor::{Command, Environment};
use hookwell_host::files::FileError;

use super::fault::Result;
use super::git::{Blob, Git, records};
use super::os;
use super::versions::{Source, unhurried};

/// How a file starts that only stands for its content: a pointer of Git LFS, and what git-crypt has encrypted.
const STORED_FORMS: [&[u8]; 2] = [b"version https://git-lfs.github.com/spec/", b"\0GITCRYPT"];

pub(super) struct Checkout<'a> {
    pub source: &'a Source,
    pub files: BTreeMap<&'a Path, &'a Blob>,
    /// The commit's `.gitattributes`.
    pub attributes: Vec<(&'a Path, &'a Blob)>,
    /// If the worktree's are not as they were: the copies of those that were unsaved then.
    pub old_attributes: Option<Vec<(&'a Path, PathBuf)>>,
}

/// A line of `git update-index --index-info`.
pub(super) fn index_line(root: &Path, path: &Path, stage: u8, blob: &Blob) -> Vec<u8> {
    let fields = format!("{:o} {} {stage}\t", blob.mode, blob.id);
    [fields.as_bytes(), os::bytes(path.strip_prefix(root).unwrap_or(path)), b"\0"].concat()
}

impl Checkout<'_> {
    /// Gives each file's place in the empty folder `scratch`, or why git cannot give it back.
    pub(super) async fn run(&self, scratch: &Path) -> Result<BTreeMap<PathBuf, Result<PathBuf, String>>> {
        let (root, out) = (&self.source.root, scratch.join("out"));
        let inside = |path: &Path| path.strip_prefix(root).unwrap_or(path).to_owned();
        // A filter may be a script in the worktree, so git works there if it can.
        let work_tree =
            if self.old_attributes.is_none() && root.is_dir() { root.clone() } else { scratch.join("tree") };
        fs::create_dir_all(&work_tree).map_err(FileError::io("make", &work_tree))?;
        for (path, copy) in self.old_attributes.iter().flatten() {
            let path = work_tree.join(inside(path));
            let copied = fs::create_dir_all(path.parent().unwrap_or(&path)).and_then(|()| fs::copy(copy, &path));
            copied.map_err(FileError::io("write", &path))?;
        }
        let git = Git { folder: Some(self.source.git_folder.clone()), ..Git::new(&work_tree, unhurried()) };
        let command = |settings: &[String], arguments: &[&str]| -> Command {
            let own = ["core.splitIndex=false", "core.sparseCheckout=false", "index.sparse=false"];
            let settings = own.into_iter().chain(settings.iter().map(String::as_str)).flat_map(|it| ["-c", it]);
            git.command(settings.chain(arguments.iter().copied())).env("GIT_INDEX_FILE", scratch.join("index"))
        };
        let entries = self.attributes.iter().copied().chain(self.files.iter().map(|(path, blob)| (*path, *blob)));
        let lines: Vec<_> = entries.flat_map(|(path, blob)| index_line(root, path, 0, blob)).collect();
        git.run(command(&[], &["update-index", "-z", "--add", "--index-info"]).stdin(lines)).await?;

        let names =
            |paths: &[&Path]| paths.iter().flat_map(|it| [os::bytes(&inside(it)), b"\0"].concat()).collect::<Vec<_>>();
        let paths: Vec<_> = self.files.keys().copied().collect();
        let attributes = git.run(command(&[], &["check-attr", "-z", "--stdin", "filter"]).stdin(names(&paths))).await?;
        let config = git.run(command(&[], &["config", "--list", "--name-only", "-z"])).await?;
        let keys: BTreeSet<_> = records(&config).map(String::from_utf8_lossy).collect();
        let mut by_filter = BTreeMap::<_, Vec<_>>::new();
        for (path, filter) in paths.iter().zip(attributes.stdout.bytes().split(|byte| *byte == 0).skip(2).step_by(3)) {
            let filter =
                (!matches!(filter, b"unspecified" | b"unset" | b"set" | b"")).then(|| String::from_utf8_lossy(filter));
            by_filter.entry(filter).or_default().push(*path);
        }

        let mut found = BTreeMap::new();
        for (filter, paths) in by_filter {
            let has = |key: &str| filter.as_ref().is_some_and(|name| keys.contains(&*format!("filter.{name}.{key}")));
            let failure = match &filter {
                Some(name) if !["smudge", "process", "clean"].into_iter().any(has) => {
                    Some(format!("it needs the filter `{name}`, which git's config does not have"))
                }
                _ => {
                    // Otherwise git writes the stored form if the filter fails.
                    let required = filter.iter().filter(|_| has("smudge") || has("process"));
                    let settings: Vec<_> = required.map(|name| format!("filter.{name}.required=true")).collect();
                    let command = command(&settings, &["checkout-index", "-z", "--stdin", "--force", "--prefix"])
                        .arg(out.join(""));
                    // The user runs this, and a filter may need their logins and the network.
                    let command = command.environment(Environment::inherit()).env("GIT_LFS_SKIP_SMUDGE", "0");
                    let command =
                        command.env("GIT_NO_LAZY_FETCH", "0").env("GIT_ALLOW_PROTOCOL", "file:git:http:https:ssh");
                    git.run(command.stdin(names(&paths))).await.err().map(|fault| fault.to_string())
                }
            };
            for path in paths {
                let file = out.join(inside(path));
                let checked = match &failure {
                    // After a failure, the last file may be cut short.
                    Some(failure) => Err(failure.clone()),
                    None if is_stored_form(&file) => Err("git has only a pointer or an encrypted copy".into()),
                    None => Ok(file),
                };
                found.insert(path.to_owned(), checked);
            }
        }
        Ok(found)
    }
}

fn is_stored_form(file: &Path) -> bool {
    let mut start = Vec::new();
    let is_read = !file.is_symlink() && fs::File::open(file).and_then(|it| it.take(64).read_to_end(&mut start)).is_ok();
    is_read && STORED_FORMS.iter().any(|form| start.starts_with(form))
}
