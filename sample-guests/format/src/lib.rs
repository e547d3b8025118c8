//! Runs the project's formatter on edited files. The manual is `docs/extensions/format.md`.

mod black;
mod cargo;
mod choose;

use std::path::Path;

use hookwell_guest::exec::Output;
use hookwell_guest::state::Scope;
use hookwell_guest::{Access, Context, Fragment, Moment, Result, call, settings};
use no_wasi as _;

use crate::choose::Formatter;

/// A call may start 64 commands, and a formatter may take two tries.
const MAX_FILES: usize = 32;
const MAX_LINES: usize = 30;

struct Format;

impl Context for Format {
    fn context(moment: &Moment) -> Result<Vec<Fragment>> {
        let Some(tool) = &moment.call else { return Ok(Vec::new()) };
        let root = call::place().workspace;
        let written = tool.files.iter().filter(|file| file.access == Access::Write);
        let mut files: Vec<_> = written.filter_map(|file| Path::new(&file.path).strip_prefix(&root).ok()).collect();
        files.retain(|file| !settings::lists_path("skip", &file.to_string_lossy()).unwrap_or(true));
        files.sort();
        files.dedup();
        if files.len() > MAX_FILES {
            call::show(&format!("Only {MAX_FILES} of these {} files are formatted.", files.len()));
        }
        let mut failures = Vec::new();
        for file in files.into_iter().take(MAX_FILES) {
            let Some(formatter) = choose::formatter(file) else { continue };
            match formatter.run(&Path::new(&root).join(file)) {
                Ok(output) if output.success() => {}
                Ok(output) => failures.push(Fragment::user(failure(&formatter, file, &output))),
                // The user took that command away.
                Err(error) if error.code() == "not-granted" => {}
                // The model could not mend this, and the user need hear it only once.
                Err(error) => {
                    if !Scope::Session.update(formatter.name, |told| std::mem::replace(told, true))? {
                        call::show(&format!("{} was not formatted: {error}", file.display()));
                    }
                }
            }
        }
        Ok(failures)
    }
}

fn failure(formatter: &Formatter, file: &Path, output: &Output) -> String {
    let said = String::from_utf8_lossy(if output.stderr.is_empty() { &output.stdout } else { &output.stderr });
    let lines: Vec<_> = said.lines().take(MAX_LINES).collect();
    format!("{} could not format {}:\n{}", formatter.name, file.display(), lines.join("\n"))
}

hookwell_guest::export!(Format: Context);
