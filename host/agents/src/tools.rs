//! What several agents' tools have in common.

use std::path::{Path, PathBuf};

use hookwell_host::{Access, BoxError, Effects, File, Json, ToolKind, Toolset};

use crate::Agent;
use crate::fields::Fields;

impl Toolset for Agent {
    fn kind(&self, tool: &str) -> ToolKind {
        if tool.starts_with(self.facts().mcp_affixes.0) { ToolKind::Mcp } else { self.dialect().kind(tool) }
    }

    fn effects(&self, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        match self.kind(tool) {
            ToolKind::Mcp | ToolKind::Fetch | ToolKind::Other => Ok(Effects::default()),
            _ => Ok(self.dialect().effects(tool, &Fields::parse(input.as_str())?)?),
        }
    }
}

/// An edit that replaces one text by another.
pub(crate) fn edit(path: String, input: &Fields<'_>) -> Result<File, String> {
    Ok(File::edit(path, input.text("old_string").unwrap_or_default(), input.required("new_string")?))
}

/// A search reads its folder, and the files in it that its filter picks.
pub(crate) fn search(folder: Option<String>, filter: Option<String>) -> Effects {
    let folder = PathBuf::from(folder.unwrap_or_else(|| ".".into()));
    let picked = filter.filter(|filter| !filter.starts_with('!')).map(|filter| folder.join(Path::new(&filter)));
    Effects::files([folder].into_iter().chain(picked).map(|path| File::new(path, Access::Read)))
}
