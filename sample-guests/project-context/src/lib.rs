//! Tells the model where the project stands. The manual is `docs/extensions/project-context.md`.

use hookwell_guest::exec::Command;
use hookwell_guest::workspace::{self, EntryKind};
use hookwell_guest::{Context, Fragment, Moment, MomentName, Result, call, settings};
use no_wasi as _;

/// More of one note would not fit into any context.
const MAX_NOTE: u64 = 256 << 10;

struct ProjectContext;

impl Context for ProjectContext {
    fn context(moment: &Moment) -> Result<Vec<Fragment>> {
        if !matches!(moment.name, MomentName::ThreadStart | MomentName::Compaction) {
            return Ok(Vec::new());
        }
        let mut parts = Vec::from_iter(status(settings::get("max-files")?));
        let mut paths = Vec::new();
        for glob in settings::get::<Vec<String>>("notes")? {
            for entry in workspace::list(&glob)?.into_iter().filter(|entry| entry.kind != EntryKind::Folder) {
                if entry.size > MAX_NOTE {
                    call::show(&format!("{} is left out, as it has over {} KiB.", entry.path, MAX_NOTE >> 10));
                } else if !paths.contains(&entry.path) {
                    paths.push(entry.path);
                }
            }
        }
        for path in paths {
            match workspace::read_to_string(&path) {
                Ok(text) => parts.push(format!("From {path}:\n{}", text.trim_start_matches('\u{feff}').trim())),
                Err(error) => call::show(&format!("A note is left out: {error}")),
            }
        }
        Ok(Vec::from_iter((!parts.is_empty()).then(|| Fragment::user(parts.join("\n\n")))))
    }
}

/// `None` outside a repository, and without git.
fn status(most: usize) -> Option<String> {
    let output = Command::new("git-status").run().ok().filter(|output| output.success())?;
    let text = String::from_utf8_lossy(&output.stdout);
    let (branch, changed) = text.strip_prefix("## ")?.split_once('\n')?;
    let (count, named) = (changed.lines().count(), changed.lines().take(most).flat_map(|line| ["\n", line]));
    let files = match count {
        0 => "No file has changed since the last commit.".into(),
        _ if count <= most => format!("Changed since the last commit:{}", named.collect::<String>()),
        _ => format!("Changed since the last commit:{}\n... and {} more", named.collect::<String>(), count - most),
    };
    Some(format!("Git branch: {branch}\n{files}"))
}

hookwell_guest::export!(ProjectContext: Context);
