//! The files in a patch that starts with `*** Begin Patch`.

use std::path::Path;

use hookwell_host::{Access, File};

/// Every file that a patch adds, changes, moves or deletes. Agents trim a header's
/// line, so this does too: naming a file too many is safer than missing one.
pub(crate) fn files(patch: &str) -> Vec<File> {
    let mut files: Vec<File> = Vec::new();
    for line in patch.lines() {
        match line.trim().strip_prefix("*** ").and_then(|header| header.split_once(':')) {
            Some(("Add File", path)) => files.push(File::write(path.trim(), "")),
            Some(("Update File", path)) => files.push(File::edit(path.trim(), "", "")),
            Some(("Delete File", path)) => files.push(File::new(path.trim(), Access::Delete)),
            Some(("Move to", path)) => {
                let source = files.pop().map(|source| File::new(source.path, Access::Delete));
                files.extend(source.into_iter().chain([File::edit(path.trim(), "", "")]));
            }
            _ => {
                let side = files.last_mut().and_then(|file| match line.split_at_checked(1)? {
                    ("+", text) => Some((file.text.as_mut()?, text)),
                    ("-", text) => Some((file.old_text.as_mut()?, text)),
                    _ => None,
                });
                if let Some((side, text)) = side {
                    side.extend([text, "\n"]);
                }
            }
        }
    }
    files
}

/// The same for a patch that a shell command gives to `apply_patch`, after a `cd FOLDER &&` if there is one.
pub(crate) fn files_in_shell(command: &str) -> Vec<File> {
    let applied = |(before, _): &(&str, &str)| before.contains("apply_patch") || before.contains("applypatch");
    let Some((before, patch)) = command.split_once("*** Begin Patch").filter(applied) else { return Vec::new() };
    let folder = before.trim_start().strip_prefix("cd ").and_then(|rest| rest.split_once("&&"));
    let folder = Path::new(folder.map_or("", |(folder, _)| folder.trim().trim_matches(['"', '\''])));
    let mut files = files(patch);
    for file in &mut files {
        file.path = folder.join(&file.path);
        file.named_path.clone_from(&file.path);
    }
    files
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_section_is_read() {
        let patch = "*** Begin Patch\r\n*** Add File: a b.txt\r\n+one\r\n+*** Add File: not\r\n  *** Delete File: gone\n\
                     *** Update File: old\n*** Move to: new\n@@ fn x\n same\n-é\n+two\n*** End of File\n*** End Patch";
        assert_eq!(
            files(patch),
            [
                File::write("a b.txt", "one\n*** Add File: not\n"),
                File::new("gone", Access::Delete),
                File::new("old", Access::Delete),
                File::edit("new", "é\n", "two\n"),
            ]
        );
    }

    #[test]
    fn a_patch_in_a_shell_command_counts_only_if_it_is_applied() {
        let body = "<<'EOF'\n*** Begin Patch\n*** Delete File: x\n*** End Patch\nEOF";
        assert_eq!(files_in_shell(&format!("apply_patch {body}")), [File::new("x", Access::Delete)]);
        assert_eq!(files_in_shell(&format!("cd 'a b' && apply_patch {body}")), [File::new("a b/x", Access::Delete)]);
        assert_eq!(files_in_shell(&format!("cat {body}")), []);
    }
}
