//! Matches a rule's paths against the files of a call.

use hookwell_guest::{Access, File, facts, settings};

use crate::command::UNKNOWN;
use crate::rule::{Fit, Rule};

/// Whether a rule is about what happens to this file.
pub(crate) fn concerns(rule: &Rule, file: &File) -> bool {
    (file.access == Access::Read) == (rule.access == "read")
}

/// How well a file fits a rule that denies or asks. A glob counts for what it matches, and a deleted folder for
/// what it holds.
pub(crate) fn fit(rule: &Rule, file: &File) -> Fit {
    let (list, mut paths) = (rule.paths(), vec![&file.named_path, &file.path]);
    paths.dedup();
    let of_path = |path: &String| {
        if settings::lists_path(&list, path).unwrap_or(false) {
            return committed(rule, path);
        }
        let any = |glob: &str| settings::lists_any(&list, glob).map_or(Fit::Maybe, Fit::from);
        let as_glob = if path.contains(['*', '?']) { any(path) } else { Fit::No };
        let inside = if file.access == Access::Delete { any(&format!("{path}/**")) } else { Fit::No };
        as_glob.max(inside).and(|| committed(rule, path))
    };
    Fit::best(paths.into_iter().filter(|path| path.starts_with('/') && concerns(rule, file)).map(of_path))
}

/// Of a name that is not known, only its folder can be asked about.
pub(crate) fn committed(rule: &Rule, path: &str) -> Fit {
    let Some(wanted) = rule.committed else { return Fit::Yes };
    let open = path.find(['*', '?', UNKNOWN]);
    let known = open.map_or(path, |at| path[..at].rsplit_once('/').map_or("/", |it| it.0));
    match facts::is_committed(known) {
        Ok(true) if open.is_some() && (!wanted || path.contains(UNKNOWN)) => Fit::Maybe,
        Ok(is_committed) => (is_committed == wanted).into(),
        // It is in no repository.
        Err(error) if error.code() == "not-granted" => (!wanted).into(),
        Err(_) => Fit::Maybe,
    }
}
