//! Build output in a checkout beside the workspace, which may be deleted as the workspace's own may.

use hookwell_shell::word::{self, DEEP, is_in};
use hookwell_shell::{build_output, path};

use crate::judge::Judge;

/// Whether a path outside the workspace holds only what a build makes again.
pub(crate) fn is_beside(pattern: &str, judge: &Judge) -> bool {
    let is_output = |name: &str| build_output::is_sure(name) || build_output::is_likely(name);
    let parts: Vec<_> = path::parts(pattern).collect();
    let Some(at) = parts.iter().rposition(|name| is_output(name)).filter(|_| !pattern.contains(word::is_unknown))
    else {
        return false;
    };
    let (folder, is_sure) = (format!("/{}", parts[..=at].join("/")), build_output::is_sure(parts[at]));
    let known = path::split_known(&folder).0;
    match judge.host.status(known) {
        Some(status) if status.repository.as_ref().is_some_and(|root| path::below(&folder, root) != Some("")) => {
            // Git has nothing there, and the checkout's snapshots would hold nothing either.
            let is_unsaved = || judge.host.unsaved_below(known).is_none_or(|unsaved| !unsaved.is_empty());
            let is_made = || !status.exists || (!status.tracked && (is_sure || !is_unsaved()));
            if known == folder { is_made() } else { is_sure }
        }
        Some(_) => false,
        // With no repository to ask, it must be at the top of a project beside this one, or have a name that only tools use.
        None => {
            let beside = judge.place.workspace.rsplit_once('/').map(|(parent, _)| parent).filter(|it| !it.is_empty());
            let inside =
                |root: &str| path::below(&folder, root).filter(|it| it.contains('/') && !it.starts_with(['.', DEEP]));
            let is_plain = is_sure || is_in(parts[at], "build dist target");
            is_plain
                && beside
                    .into_iter()
                    .chain(judge.place.home.as_deref().filter(|_| is_sure))
                    .any(|root| inside(root).is_some())
        }
    }
}
