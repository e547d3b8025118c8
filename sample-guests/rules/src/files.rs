//! Matches a rule's paths against the files of a call.

use hookwell_guest::{Access, File, facts, settings};

use crate::command::UNKNOWN;
use crate::rule::{Fit, Rule, matches};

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
        let is_listed = |path: &str| settings::lists_path(&list, path).unwrap_or(false);
        // `a/**` names all that is in the folder, which reading the folder reads.
        if is_listed(path) || (file.access == Access::Read && is_listed(&format!("{path}/{UNKNOWN}"))) {
            // `mkdir -p` changes none of a folder's committed files.
            let is_folder = || file.access == Access::Write && facts::names_in(path).is_ok();
            return committed(rule, path).and(|| (rule.committed != Some(true) || !is_folder()).into());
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
    let name = path[known.len()..].trim_start_matches('/').replace(['?', UNKNOWN], "*");
    let is_new = || facts::names_in(known).is_ok_and(|names| !names.iter().any(|it| matches(&name, it)));
    if open.is_some() && !name.contains('/') && is_new() {
        return (!wanted).into();
    }
    match facts::is_committed(known) {
        Ok(true) if open.is_some() && (!wanted || path.contains(UNKNOWN)) => Fit::Maybe,
        Ok(is_committed) => (is_committed == wanted).into(),
        // It is in no repository.
        Err(error) if error.code() == "not-granted" => (!wanted).into(),
        Err(_) => Fit::Maybe,
    }
}
