//! Build output in a checkout beside the workspace, which may be deleted as the workspace's own may.

use hookwell_shell::word::{self, is_in};
use hookwell_shell::{build_output, path};

use crate::judge::Judge;

/// These are output too, where git ignores them.
const IF_IGNORED: &str = "bin obj cache assets packs";
/// Only Rails' own are known to be made again.
const OF_RAILS: [&str; 3] = ["/tmp/cache", "/public/assets", "/public/packs"];
const MAX_MATCHES: usize = 64;

/// Whether a path outside the workspace holds only what a build makes again.
pub(crate) fn is_beside(pattern: &str, judge: &Judge) -> bool {
    let is_sure = |name: &str| build_output::is_sure(name) || name.ends_with(".egg-info");
    let is_output = |name: &&str| {
        is_sure(name) || build_output::is_likely(name) || is_in(name, IF_IGNORED) || name.starts_with("build-")
    };
    let parts: Vec<_> = path::parts(pattern).collect();
    let Some(at) = parts.iter().rposition(is_output).filter(|_| !pattern.contains(word::is_unknown)) else {
        return false;
    };
    let (folder, name) = (format!("/{}", parts[..=at].join("/")), parts[at]);
    let (known, glob) = path::split_known(&folder);
    let is_made = |folder: &str| {
        let is_saved = || judge.host.unsaved_below(folder).is_some_and(|unsaved| unsaved.is_empty());
        let status = judge.host.status(folder).filter(|it| it.repository.as_ref().is_some_and(|root| root != folder));
        status.is_some_and(|it| {
            !it.exists
                || (!it.tracked
                    && (is_sure(name)
                        || (it.ignored && OF_RAILS.iter().any(|end| folder.ends_with(end)))
                        || is_saved()))
        })
    };
    match judge.host.status(known).map(|it| it.repository) {
        Some(Some(_)) if glob.is_empty() => is_made(known),
        Some(Some(_)) if glob.contains('/') => is_sure(name),
        Some(Some(_)) => judge.host.names_in(known).is_some_and(|names| {
            let matches: Vec<_> = names.iter().filter(|name| word::matches(glob, name)).collect();
            matches.len() <= MAX_MATCHES && matches.iter().all(|name| is_made(&[known, name].concat()))
        }),
        // A checkout that is not there has nothing to lose. The home folder is no checkout.
        Some(None) => {
            let checkout = format!("/{}", parts[..at].join("/"));
            at > 0
                && judge.place.home.as_ref() != Some(&checkout)
                && judge.host.status(known).is_some_and(|it| !it.exists)
        }
        // With no repository to ask, only a name that no one else uses will do.
        None => {
            let beside = judge.place.workspace.rsplit_once('/').map(|(parent, _)| parent).filter(|it| !it.is_empty());
            let is_in_project =
                |root| path::below(&folder, root).is_some_and(|it| it.contains('/') && !it.starts_with('.'));
            is_sure(name) && beside.into_iter().chain(judge.place.home.as_deref()).any(is_in_project)
        }
    }
}
