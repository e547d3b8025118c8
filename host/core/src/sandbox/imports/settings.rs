//! The `settings` import.

use super::{Data, error};
use crate::Grant;
use crate::paths::patterns::{Anchors, PathList};
use crate::sandbox::bindings::imported::{settings, types};

const MAX_LISTS: usize = 4096;
static NONE: PathList = PathList::EMPTY;

impl Data {
    fn path_list(&mut self, name: String) -> Result<&PathList, types::Error> {
        if !self.path_lists.contains_key(&name) {
            super::call::check_size(&name)?;
            let (workspace, named) = (&self.call.place().workspace, &self.call.0.host.landmarks);
            let extension = self.call.extension();
            let mut keys = name.split('.');
            let head = keys.next().unwrap_or_default();
            let (mut setting, mut value) = (extension.manifest.settings.get(head), self.call.settings().get(head));
            for key in keys {
                match key.parse::<usize>() {
                    Ok(index) => value = value.and_then(|it| it.get(index)),
                    Err(_) => {
                        (setting, value) = (setting.and_then(|it| it.fields.get(key)), value.and_then(|it| it.get(key)))
                    }
                }
            }
            let manner = setting.and_then(|setting| setting.path_manner());
            let manner = manner.ok_or_else(|| error("invalid", "no setting of that name is a `path-list`"))?;
            // A guest can make up any number of names, which must not fill the host's memory.
            let Some(entries) = value.and_then(|it| it.as_array()).filter(|_| self.path_lists.len() < MAX_LISTS) else {
                return if value.is_none() { Ok(&NONE) } else { Err(error("limit", "it asked about too many lists")) };
            };
            let anchors = Anchors {
                home: self.call.landmarks().home.as_deref(),
                start: &workspace.start,
                project: extension.setting_folders.get(head).map(AsRef::as_ref),
                roots: workspace.roots(named),
            };
            let list = PathList::new(entries.iter().filter_map(|it| it.as_str()), manner, anchors);
            self.path_lists.insert(name.clone(), list);
        }
        Ok(&self.path_lists[&name])
    }
}

impl settings::Host for Data {
    fn all(&mut self) -> String {
        self.call.extension().settings.json.as_str().into()
    }

    fn get(&mut self, name: String) -> Option<String> {
        self.call.settings().get(&name).map(ToString::to_string)
    }

    fn lists_path(&mut self, name: String, path: String) -> Result<bool, types::Error> {
        let path = self.absolute(&path)?;
        Ok(self.path_list(name)?.has(&path))
    }

    fn lists_any(&mut self, name: String, glob: String) -> Result<bool, types::Error> {
        if !self.call.extension().has(&Grant::SeeToolInput) {
            return Err(error("not-granted", format!("it lacks the grant `{}`", Grant::SeeToolInput)));
        }
        if !glob.starts_with('/') {
            return Err(error("invalid", "the glob must start with `/`"));
        }
        let glob = self.count_lookup().and_then(|()| self.absolute(&glob))?;
        self.path_list(name)?.has_any(&glob).map_err(|cause| error("limit", cause))
    }
}
