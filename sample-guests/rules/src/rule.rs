//! A rule, as the host hands it over.

use hookwell_guest::{Result, settings};
use hookwell_shell::word;
use serde::Deserialize;

#[derive(Clone, Copy, Default, Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Action {
    #[default]
    Deny,
    Ask,
    Approve,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(crate) struct Rule {
    pub(crate) name: String,
    pub(crate) action: Action,
    pub(crate) message: String,
    pub(crate) command: Vec<String>,
    pub(crate) mcp: Vec<String>,
    pub(crate) fetch: Vec<String>,
    pub(crate) except: Vec<String>,
    pub(crate) branch: Vec<String>,
    pub(crate) committed: Option<bool>,
    /// `read` or `write`, if it has paths.
    pub(crate) access: String,
    /// Its setting, and its place in that.
    #[serde(skip)]
    place: (&'static str, usize),
}

impl Rule {
    /// The name under which the host has its paths.
    pub(crate) fn paths(&self) -> String {
        let field = if self.action == Action::Approve { "approved-paths" } else { "paths" };
        format!("{}.{}.{field}", self.place.0, self.place.1)
    }
}

pub(crate) fn all() -> Result<Vec<Rule>> {
    #[derive(Deserialize)]
    struct Settings {
        own: Vec<Rule>,
        project: Vec<Rule>,
    }
    let Settings { own, project } = settings::all()?;
    let placed = |(name, rules): (_, Vec<Rule>)| (0..).zip(rules).map(move |(at, it)| Rule { place: (name, at), ..it });
    Ok([("own", own), ("project", project)].into_iter().flat_map(placed).collect())
}

/// How well a condition holds. The least of several is how well all do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Fit {
    No,
    /// It depends on what is not known before the call runs.
    Maybe,
    Yes,
}

impl From<bool> for Fit {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

impl Fit {
    pub(crate) fn best(fits: impl IntoIterator<Item = Self>) -> Self {
        fits.into_iter().max().unwrap_or(Self::No)
    }

    /// `next` is not asked if this settles it.
    pub(crate) fn and(self, next: impl FnOnce() -> Self) -> Self {
        if self == Self::No { self } else { self.min(next()) }
    }
}

/// Whether a text is this one, in which `*` stands for anything.
pub(crate) fn matches(pattern: &str, text: &str) -> bool {
    pattern == text
        || (pattern.contains('*') && word::matches_hidden(&pattern.replace('*', &word::STAR.to_string()), text))
}
