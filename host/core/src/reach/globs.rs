//! Which paths the `read:` or `write:` grants cover.

use std::borrow::Cow;
use std::path::Path;
use std::sync::OnceLock;

use globset::{Glob, GlobBuilder, GlobSet};

use crate::paths::case;

const SPECIAL: [char; 5] = ['*', '?', '[', '{', '\\'];
const MAX_GLOB: usize = 512;

/// Globs that were checked. They are compiled when they are first needed.
#[derive(Default)]
pub(super) struct Globs {
    texts: Vec<String>,
    compiled: OnceLock<Option<GlobSet>>,
    /// The texts are folded, and so must a path be.
    is_folded: bool,
}

/// One sort of access to files.
#[derive(Default)]
pub(super) struct FileRules {
    pub granted: Globs,
    /// If there are any, a path must match one of these too.
    pub only: Globs,
    pub revoked: Globs,
    folded: OnceLock<Box<FileRules>>,
}

fn compile(text: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(text).literal_separator(true).backslash_escape(true).build()
}

/// Fails for what is no glob, or could never match a path from the workspace root.
pub(crate) fn check(text: &str) -> Result<(), String> {
    if text.len() > MAX_GLOB || text.contains(char::is_control) {
        return Err(format!("a glob is one line of at most {MAX_GLOB} bytes"));
    }
    if text.starts_with('~') || text.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err("a glob is a plain path from the workspace root, such as src/**".into());
    }
    compile(text).map(drop).map_err(|error| error.kind().to_string())
}

/// The folders at the start of a glob that have no wildcard.
pub(super) fn fixed_part(text: &str) -> &str {
    let fixed = &text[..text.find(SPECIAL).unwrap_or(text.len())];
    &fixed[..fixed.rfind('/').unwrap_or(0)]
}

impl Globs {
    pub(super) fn push(&mut self, text: &str) {
        self.texts.push(text.into());
    }

    pub(super) fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    fn folded(&self) -> Self {
        Self { texts: self.texts.iter().map(|text| case::fold(text)).collect(), is_folded: true, ..Self::default() }
    }

    fn spelled<'a>(&self, path: &'a Path) -> Cow<'a, Path> {
        if self.is_folded { case::fold_path(path).into() } else { path.into() }
    }

    /// `None` if they are too large to compile.
    pub(super) fn matches(&self, path: &Path) -> Option<bool> {
        let path = &*self.spelled(path);
        let build =
            || GlobSet::new(self.texts.iter().map(|text| compile(text)).collect::<Result<Vec<_>, _>>().ok()?).ok();
        Some(self.names(path) || (!self.is_empty() && self.compiled.get_or_init(build).as_ref()?.is_match(path)))
    }

    /// Whether one is this very path, with no wildcard.
    pub(super) fn names(&self, path: &Path) -> bool {
        let path = &*self.spelled(path);
        self.texts.iter().any(|text| !text.contains(SPECIAL) && Path::new(text) == path)
    }

    /// Whether one names a path below this folder.
    pub(super) fn names_below(&self, folder: &Path) -> bool {
        let folder = &*self.spelled(folder);
        self.texts.iter().any(|text| !text.contains(SPECIAL) && Path::new(text).starts_with(folder))
    }
}

impl FileRules {
    /// The rules as they hold on a file system that ignores case, or on one that does not.
    pub(super) fn where_case(&self, is_ignored: bool) -> &Self {
        let fold = || {
            let [granted, only, revoked] = [&self.granted, &self.only, &self.revoked].map(Globs::folded);
            Box::new(Self { granted, only, revoked, ..Self::default() })
        };
        if is_ignored { self.folded.get_or_init(fold) } else { self }
    }

    pub(super) fn allow(&self, path: &Path, protected: bool) -> bool {
        (if protected { self.granted.names(path) } else { self.granted.matches(path) == Some(true) })
            && (self.only.is_empty() || self.only.matches(path) == Some(true))
            && self.revoked.matches(path) == Some(false)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn rules([granted, only, revoked]: [&[&str]; 3]) -> FileRules {
        let globs =
            |texts: &[&str]| Globs { texts: texts.iter().map(|&text| text.into()).collect(), ..Globs::default() };
        FileRules { granted: globs(granted), only: globs(only), revoked: globs(revoked), ..FileRules::default() }
    }

    #[test]
    fn a_star_stays_in_its_folder() {
        for (glob, path, allowed) in
            [("*.md", "a.md", true), ("*.md", "d/a.md", false), ("**/*.md", "a.md", true), ("src/**", "srcs/a", false)]
        {
            assert_eq!(rules([&[glob], &[], &[]]).allow(path.as_ref(), false), allowed, "{glob} {path}");
        }
    }

    #[test]
    fn a_glob_that_leaves_the_workspace_is_refused() {
        for text in ["", "/etc/*", "../*", "a/../b", "~/.ssh/*", "./a", "a/", "a[", "a\nb"] {
            assert!(check(text).is_err(), "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn narrowing_and_protection_never_widen(
            globs in prop::array::uniform3("(a|b|\\*|\\*\\*)(/(a|b|\\*|\\*\\*)){0,2}"),
            path in "(a|b)(/(a|b)){0,2}",
        ) {
            let [granted, only, revoked] = globs.each_ref().map(|glob| [glob.as_str()]);
            let covers = |glob: &[&str]| rules([glob, &[], &[]]).allow(path.as_ref(), false);
            let narrowed = rules([&granted, &only, &revoked]);
            prop_assert_eq!(narrowed.allow(path.as_ref(), false), covers(&granted) && covers(&only) && !covers(&revoked));
            prop_assert!(!narrowed.allow(path.as_ref(), true) || granted == [path.as_str()]);
        }
    }
}
