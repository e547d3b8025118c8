//! Hookwell as an extension of Gemini CLI. In a folder that it does not trust, only extensions' hooks run.
//! Elsewhere it takes two hooks with the same name and command for one.

use std::path::PathBuf;

use serde_json::json;

use super::spec::SPEC;
use crate::adapter::{Entry, Folders, SERVER, SettingsFile};

pub(super) fn folder(folders: &Folders) -> PathBuf {
    folders.of(&SPEC).join("extensions").join(SERVER)
}

pub(super) fn files(folders: &Folders, hooks: Vec<Entry>) -> [SettingsFile; 3] {
    let folder = folder(folders);
    let about = json!({"name": SERVER, "version": "1.0.0", "description": "Calls Hookwell in every folder"});
    [
        ("hooks/hooks.json", hooks),
        ("gemini-extension.json", vec![Entry::Whole(about)]),
        // Without this it crashes where `security.allowedExtensions` is set.
        (".gemini-extension-install.json", vec![Entry::Whole(json!({"source": SERVER, "type": "local"}))]),
    ]
    .map(|(name, entries)| SettingsFile {
        own_folder: Some(folder.clone()),
        ..SettingsFile::new(folder.join(name), entries)
    })
}
