//! What several agents' tools have in common.

use std::path::{Path, PathBuf};

use hookwell_host::{Access, BoxError, Effects, File, Json, McpTool, ToolKind, Toolset};

use crate::Agent;
use crate::fields::Fields;

impl Toolset for Agent {
    fn kind(&self, tool: &str) -> ToolKind {
        if tool.starts_with(self.facts().mcp_affixes.0) { ToolKind::Mcp } else { self.dialect().kind(tool) }
    }

    fn effects(&self, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        self.effects_in(Path::new("."), tool, input)
    }

    fn effects_in(&self, folder: &Path, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        match self.kind(tool) {
            ToolKind::Mcp | ToolKind::Fetch | ToolKind::Other => Ok(Effects::default()),
            _ => Ok(self.dialect().effects(folder, tool, &Fields::parse(input.as_str())?)?),
        }
    }

    fn mcp_tool(&self, tool: &str) -> Option<McpTool> {
        let (before, between) = self.facts().mcp_affixes;
        tool.strip_prefix(before)?.split_once(between).map(|(server, tool)| McpTool::new(server, tool))
    }
}

/// An edit that replaces one text by another.
pub(crate) fn edit(path: String, input: &Fields<'_>) -> Result<File, String> {
    Ok(File::edit(path, input.text("old_string").unwrap_or_default(), input.required("new_string")?))
}

/// A search reads its folder, and the files in it that its filters pick.
pub(crate) fn search<'a>(folder: Option<String>, filters: impl IntoIterator<Item = &'a str>) -> Effects {
    let folder = PathBuf::from(folder.unwrap_or_else(|| ".".into()));
    let filters = filters.into_iter().filter(|filter| !filter.is_empty() && !filter.starts_with('!'));
    // To ripgrep, a slash at the start stands for the folder that is searched.
    let picked = filters.flat_map(|filter| [folder.join(filter), folder.join(filter.trim_start_matches('/'))]);
    let mut paths: Vec<_> = [folder.clone()].into_iter().chain(picked).collect();
    paths.dedup();
    Effects::files(paths.into_iter().map(|path| File::new(path, Access::Read)))
}
