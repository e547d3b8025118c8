//! Keeps text that is too long for the model in a file.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;
use std::time::Duration;

use hookwell_host::text::cut_middle;
use serde::{Deserialize, Serialize};

const PREFIX: &str = "hook-";
const KEEP: Duration = Duration::from_hours(7 * 24);
const MAX_FILES: usize = 256;

/// A folder for hooks' text that is too long for the model. Only this user can read the files. When
/// one is added, those older than a week are removed, and the oldest beyond 256.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Spill(PathBuf);

impl Spill {
    /// The folder is made when it is first needed.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The text if it fits into `max` bytes, or else the file's path with the head and the tail.
    pub(crate) fn fit(&self, text: &str, max: usize) -> String {
        if text.len() <= max {
            return text.into();
        }
        // It comes first, so that a later cut in the middle leaves it.
        let notice = self.keep(text);
        format!("{notice}{}", cut_middle(text, max.saturating_sub(notice.len())))
    }

    /// Saves the text, and returns a line that tells the model where.
    pub(crate) fn keep(&self, text: &str) -> String {
        match self.write(text) {
            Ok(path) => format!("[This is shortened. All {} bytes are in {} ]\n", text.len(), path.display()),
            Err(error) => format!("[This is shortened. The whole could not be saved: {error}]\n"),
        }
    }

    fn write(&self, text: &str) -> io::Result<PathBuf> {
        hookwell_host::files::create_private_folder(&self.0)?;
        self.remove_old();
        let mut file = tempfile::Builder::new().prefix(PREFIX).suffix(".txt").tempfile_in(&self.0)?;
        file.write_all(text.as_bytes())?;
        Ok(file.keep()?.1)
    }

    /// Removes the files that are too old or too many.
    pub fn remove_old(&self) {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let ours = entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(PREFIX));
        let aged = |entry: fs::DirEntry| {
            Some((entry.metadata().ok()?.modified().ok()?.elapsed().unwrap_or_default(), entry.path()))
        };
        let mut files: Vec<_> = ours.filter_map(aged).collect();
        files.sort();
        for (_, (_, path)) in files.iter().enumerate().filter(|(rank, (age, _))| *age > KEEP || rank + 1 >= MAX_FILES) {
            // Another process may be at it too.
            let _ = fs::remove_file(path);
        }
    }
}
