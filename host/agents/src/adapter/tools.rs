//! An agent's tools, each described in a line.

use std::path::{Path, PathBuf};

use hookwell_host::{Access, BoxError, Effects, File, Json, McpTool, ToolKind, Toolset};

use super::{guess, patch};
use crate::json::Fields;

/// The name under which Hookwell's MCP server is registered.
pub(crate) const SERVER: &str = "hookwell";

type Reader = fn(&Path, &Fields<'_>) -> Result<Effects, String>;

/// One tool: its name, and which of its arguments hold the command, the path and the text.
/// A call that lacks its command or its path is denied. An argument with several names has `|` between them, and
/// one that the tool does not have is `""`.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct ToolSpec {
    /// Several are separated by spaces.
    names: &'static str,
    kind: ToolKind,
    shape: Shape,
}

#[derive(Clone, Copy, Debug)]
enum Shape {
    Nothing,
    Shell { command: &'static str, folder: &'static str },
    File { path: &'static str, access: Access },
    Write { path: &'static str, old_text: Option<&'static str>, text: &'static str },
    Search { folder: &'static str, filter: &'static str },
    Patch(&'static str),
    Custom(Reader),
}

impl ToolSpec {
    /// Runs a shell command.
    pub const fn shell(name: &'static str, command: &'static str) -> Self {
        Self::shell_in(name, command, "")
    }

    /// Runs a shell command, in the folder that another argument may name.
    pub const fn shell_in(name: &'static str, command: &'static str, folder: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Shell, shape: Shape::Shell { command, folder } }
    }

    /// Reads a file.
    pub const fn read(name: &'static str, path: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Read, shape: Shape::File { path, access: Access::Read } }
    }

    /// Writes a whole file.
    pub const fn write(name: &'static str, path: &'static str, text: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Write, shape: Shape::Write { path, old_text: None, text } }
    }

    /// Replaces one text in a file by another.
    pub const fn edit(name: &'static str, path: &'static str, old_text: &'static str, text: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Write, shape: Shape::Write { path, old_text: Some(old_text), text } }
    }

    /// Deletes a file.
    pub const fn delete(name: &'static str, path: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Write, shape: Shape::File { path, access: Access::Delete } }
    }

    /// Searches one or more folders, in the files that a glob picks. Both arguments may be left out of a call.
    pub const fn search(name: &'static str, folder: &'static str, filter: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Search, shape: Shape::Search { folder, filter } }
    }

    /// Runs no command and names no file, whatever its input looks like.
    pub const fn plain(name: &'static str, kind: ToolKind) -> Self {
        Self { names: name, kind, shape: Shape::Nothing }
    }

    /// Changes a file, in a way that its input does not show.
    pub(crate) const fn touch(name: &'static str, path: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Write, shape: Shape::File { path, access: Access::Write } }
    }

    pub(crate) const fn patch(name: &'static str, patch: &'static str) -> Self {
        Self { names: name, kind: ToolKind::Write, shape: Shape::Patch(patch) }
    }

    pub(crate) const fn custom(name: &'static str, kind: ToolKind, read: Reader) -> Self {
        Self { names: name, kind, shape: Shape::Custom(read) }
    }

    pub(crate) fn effects(
        &self,
        input: &Fields<'_>,
        at: &Path,
        clean: fn(&Path, &str) -> String,
    ) -> Result<Effects, String> {
        let all = |keys: &str| keys.split('|').flat_map(|key| input.texts(key)).collect::<Vec<_>>();
        // It cannot be known which of its names the agent goes by, so each counts.
        let paths = |keys: &'static str| {
            let mut given: Vec<_> = keys.split('|').filter(|key| input.raw(key).is_some()).collect();
            given.extend(keys.split('|').take(given.is_empty().into()));
            given.into_iter().map(|key| Ok(clean(at, &input.required(key)?))).collect::<Result<Vec<_>, String>>()
        };
        Ok(match self.shape {
            Shape::Nothing => Effects::default(),
            Shape::Shell { command, folder } => all(folder)
                .into_iter()
                .take(1)
                .fold(Effects::shell(command, input.required(command)?), Effects::in_folder),
            Shape::File { path, access } => Effects::files(paths(path)?.iter().map(|path| File::new(path, access))),
            Shape::Write { path, old_text, text } => {
                let (paths, text) = (paths(path)?, input.required(text)?);
                Effects::files(paths.iter().map(|path| match old_text {
                    Some(key) => File::edit(path, input.text(key).unwrap_or_default(), &text),
                    None => File::write(path, &text),
                }))
            }
            Shape::Search { folder, filter } => search(all(folder), all(filter)),
            Shape::Patch(key) => Effects::files(patch::files(&input.required(key)?)),
            Shape::Custom(read) => read(at, input)?,
        })
    }
}

/// The files that a path stands for in an agent which, if that one is missing, reads one whose name looks the same.
pub(crate) fn with_lookalikes(at: &Path, path: &str) -> Vec<File> {
    let looks =
        |name: &std::ffi::OsStr| name.to_string_lossy().replace(|c: char| !c.is_ascii_graphic() || c == '\'', "");
    let (named, mut paths) = (at.join(path), vec![PathBuf::from(path)]);
    if let Some((folder, name)) = named.parent().zip(named.file_name()).filter(|_| !named.exists()) {
        paths
            .extend(hookwell_host::files::paths_in(folder).filter(|it| it.file_name().map(looks) == Some(looks(name))));
    }
    paths.into_iter().map(|path| File::new(path, Access::Read)).collect()
}

/// A search reads its folders, and the files in them that its filters pick.
pub(crate) fn search(mut folders: Vec<String>, mut filters: Vec<String>) -> Effects {
    folders.extend(folders.is_empty().then(|| ".".into()));
    filters.retain(|filter| !filter.is_empty() && !filter.starts_with('!'));
    let mut paths = Vec::new();
    for folder in folders.into_iter().map(PathBuf::from) {
        paths.push(folder.clone());
        // To ripgrep, a slash at the start stands for the folder that is searched.
        paths.extend(filters.iter().flat_map(|it| [folder.join(it), folder.join(it.trim_start_matches('/'))]));
    }
    paths.dedup();
    Effects::files(paths.into_iter().map(|path| File::new(path, Access::Read)))
}

/// A [`Toolset`] from a list of tools. One that is not in the list is shown to the guards as a command or a file,
/// if its input looks like one.
pub struct Tools<L = &'static [ToolSpec]> {
    pub(crate) list: L,
    /// What comes before an MCP server's name in a tool's, and after it. With nothing after it, the name is left out.
    pub(crate) mcp_affixes: (&'static str, &'static str),
    /// What the agent makes of a path that a call in this folder names.
    pub(crate) clean: fn(&Path, &str) -> String,
}

impl<L: AsRef<[ToolSpec]>> Tools<L> {
    /// These tools, and those of MCP servers under the names `mcp__SERVER__TOOL`.
    pub const fn new(list: L) -> Self {
        Self { list, mcp_affixes: ("mcp__", "__"), clean: |_, path| path.into() }
    }

    /// The name of the first tool.
    pub fn first(&self) -> &'static str {
        self.list.as_ref().iter().flat_map(|tool| tool.names.split(' ')).next().unwrap_or_default()
    }

    /// The name of a tool of Hookwell's MCP server.
    pub fn extension_tool(&self, tool: &str) -> String {
        let (before, after) = self.mcp_affixes;
        [before, if after.is_empty() { "" } else { SERVER }, after, tool].concat()
    }

    /// Whether the list describes this tool.
    pub fn has(&self, name: &str) -> bool {
        self.find(name).is_some()
    }

    pub(crate) fn find(&self, name: &str) -> Option<&ToolSpec> {
        self.list.as_ref().iter().find(|tool| tool.names.split(' ').any(|it| it == name))
    }
}

impl<L: AsRef<[ToolSpec]> + Send + Sync + 'static> Toolset for Tools<L> {
    fn kind(&self, tool: &str) -> ToolKind {
        let (before, between) = self.mcp_affixes;
        let is_mcp = if before.is_empty() { tool.contains(between) } else { tool.starts_with(before) };
        self.find(tool).map_or(if is_mcp { ToolKind::Mcp } else { ToolKind::Other }, |tool| tool.kind)
    }

    fn effects(&self, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        self.effects_in(Path::new("."), tool, input)
    }

    fn effects_in(&self, folder: &Path, tool: &str, input: &Json) -> Result<Effects, BoxError> {
        match self.find(tool).filter(|tool| !matches!(tool.shape, Shape::Nothing)) {
            Some(tool) => Ok(tool.effects(&Fields::parse(input.as_str())?, folder, self.clean)?),
            None => Ok(Effects::default()),
        }
    }

    fn mcp_tool(&self, tool: &str) -> Option<McpTool> {
        let (before, between) = self.mcp_affixes;
        let names = tool.strip_prefix(before).filter(|_| self.find(tool).is_none())?;
        // Servers have a hyphen in their names more often than tools do.
        let at_last = between == "-" && !names.starts_with(SERVER);
        if at_last { names.rsplit_once(between) } else { names.split_once(between) }.map(|it| McpTool::new(it.0, it.1))
    }

    fn guess(&self, tool: &str, input: &Json) -> Option<(ToolKind, Effects)> {
        self.find(tool).is_none().then(|| guess::effects(tool, input.as_str()))?
    }
}
