//! Lists what a glob could match, whichever options the shell has: hidden names, either case, and `**` at any depth.

use hookwell_shell::path;
use hookwell_shell::word::{self, ONE, STAR};

use crate::bounds::{Bounds, child};
use crate::doubt::{Checked, Doubt, require};

const MOST_MATCHES: usize = 1_000;

/// Every word that the shell could put in the pattern's place, first the one for when nothing matches.
pub(crate) fn expand(pattern: &str, folder: &str, bounds: &Bounds) -> Checked<Vec<String>> {
    let unmatched = pattern.replace(STAR, "*").replace(ONE, "?");
    require(!bounds.host.is_credential(&path::join(folder, &unmatched)), Doubt::Path)?;
    let mut found = vec![String::from(if pattern.starts_with('/') { "/" } else { "" })];
    for part in path::parts(pattern) {
        let mut next = Vec::new();
        for parent in &found {
            next.extend(matches(parent, part, folder, bounds)?);
            require(next.len() <= MOST_MATCHES, Doubt::Size)?;
        }
        found = next;
    }
    found.retain(|found| !found.is_empty());
    for found in &mut found {
        require(!found.starts_with('-'), Doubt::Names)?;
        bounds.target(folder, found)?;
        if pattern.ends_with('/') {
            *found = child(found, "");
        }
    }
    Ok([vec![unmatched], found].concat())
}

fn matches(parent: &str, part: &str, folder: &str, bounds: &Bounds) -> Checked<Vec<String>> {
    let deep = String::from_iter([STAR, STAR]);
    if part == deep {
        return bounds.tree(folder, parent, &|_| true);
    }
    let mut names = if word::is_known(part) {
        // zsh can ignore case in these parts too. The folders above the workspace cannot be listed.
        let others = bounds.names(folder, parent).unwrap_or_default().into_iter().filter(|name| name != part);
        others.chain([part.into()]).collect()
    } else {
        // `***` follows links in zsh, and systems differ over which letters outside ASCII are the same.
        require(!part.contains(&deep) && part.chars().all(|c| c.is_ascii() || word::is_glob(c)), Doubt::Syntax)?;
        let dots = [".", ".."].into_iter().filter(|_| part.starts_with('.')).map(String::from);
        bounds.names(folder, parent)?.into_iter().chain(dots).collect::<Vec<_>>()
    };
    // `?` is a byte or a character, by the locale.
    let pattern = part.replace(ONE, &STAR.to_string()).to_lowercase();
    names.retain(|name| word::matches_hidden(&pattern, &name.to_lowercase()));
    Ok(names.iter().map(|name| child(parent, name)).collect())
}
