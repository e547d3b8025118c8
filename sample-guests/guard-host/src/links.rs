//! Follows the links in paths that may hold marks.

use std::collections::BTreeMap;

use hookwell_shell::path::{MAX_LENGTH, normalize, split_known};
use hookwell_shell::spelling::folded;
use hookwell_shell::word::is_known;

use crate::Host;

/// Resolves links through the host, and asks about each path only once.
pub struct Links<'a> {
    host: &'a dyn Host,
    seen: BTreeMap<String, Option<String>>,
}

impl<'a> Links<'a> {
    /// With nothing asked yet.
    pub fn new(host: &'a dyn Host) -> Self {
        Self { host, seen: BTreeMap::new() }
    }

    /// Where a joined path leads, with links followed in its known part.
    pub fn follow(&mut self, path: &str) -> Option<String> {
        // Well above what the host answers, and low enough to bound the cache.
        const MAX_QUESTIONS: usize = 12_000;
        let (known, rest) = split_known(path);
        if known.is_empty() || known.len() > MAX_LENGTH {
            return Some(normalize(path));
        }
        if !self.seen.contains_key(known) && self.seen.len() < MAX_QUESTIONS {
            self.seen.insert(known.into(), self.host.resolve_path(known));
        }
        Some(normalize(&[self.seen.get(known)?.as_ref()?, "/", rest].concat()))
    }

    /// As [`Links::follow`], but as `rm` sees it: a final link is followed only before a slash.
    pub fn follow_parent(&mut self, path: &str) -> Option<String> {
        match path.rsplit_once('/') {
            Some((parent, name)) if !matches!(name, "" | "." | "..") && !parent.is_empty() => {
                let named = normalize(&[&self.follow(parent)?, "/", name].concat());
                // The host gives a name the spelling in which it is stored, but only where it follows links too.
                let stored = is_known(&named).then(|| self.follow(&named)).flatten();
                Some(stored.filter(|stored| is_respelled(&named, stored)).unwrap_or(named))
            }
            Some(("", _)) => Some(normalize(path)),
            _ => self.follow(path),
        }
    }
}

/// Only the host has Unicode's tables, so in one folder any two names outside ASCII count.
fn is_respelled(named: &str, stored: &str) -> bool {
    let Some(((folder, name), (its_folder, its_name))) = named.rsplit_once('/').zip(stored.rsplit_once('/')) else {
        return false;
    };
    folder == its_folder && (folded(name) == folded(its_name) || !(name.is_ascii() || its_name.is_ascii()))
}
