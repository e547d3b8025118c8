//! An extension, with what its user decided about it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Map, Value};

use crate::native::Contributors;
use crate::reach::{Narrowing, Permits};
use crate::sandbox::{Guest, Sandbox};
use crate::setters::setters;
use crate::settings::Settings;
use crate::{Component, Confinement, Contributor, Error, Failure, Grant, Limits, Manifest, OnFailure, ToolKind};

/// An extension, with what its user decided about it. Give it to [`Host::add`](crate::Host::add).
#[must_use]
pub struct Extension {
    manifest: Arc<Manifest>,
    code: Code,
    source: String,
    grants: BTreeSet<Grant>,
    settings: Map<String, Value>,
    setting_folders: BTreeMap<String, PathBuf>,
    limits: Limits,
    on_failure: OnFailure,
    narrowing: Narrowing,
    shadow: bool,
}

enum Code {
    Wasm(Component),
    Native(Box<Contributors>),
}

impl Extension {
    /// A sandboxed extension, with no grants.
    pub fn new(component: Component) -> Self {
        Self::with_code(component.manifest.clone(), Code::Wasm(component))
    }

    /// Rust code of your own, with the grants that its manifest asks for. It is
    /// called in the same order and by the same rules as a component, but it is
    /// not confined, and can be stopped only where it awaits.
    pub fn native(manifest: Manifest, contributors: Contributors) -> Self {
        Self::with_code(Arc::new(manifest), Code::Native(Box::new(contributors))).source("native").grant_wanted()
    }

    fn with_code(manifest: Arc<Manifest>, code: Code) -> Self {
        Self {
            manifest,
            code,
            source: String::new(),
            grants: BTreeSet::new(),
            settings: Map::new(),
            setting_folders: BTreeMap::new(),
            limits: Limits::default(),
            on_failure: OnFailure::Deny,
            narrowing: Narrowing::default(),
            shadow: false,
        }
    }

    setters! {
        self;

        /// In shadow mode its answers are reported and none is used. It can read, but has no effect outside. Default:
        /// off.
        shadow(shadow: bool) => self.shadow = shadow;

        /// Where it came from, such as a registry reference. State is keyed by name
        /// and source, so a namesake from elsewhere gets none of it. Default: empty.
        source(source: impl Into<String>) => self.source = source.into();

        /// Default: [`Limits::default`].
        limits(limits: Limits) => self.limits = limits;

        /// What a failure of its guards and rewriters means. Default: deny.
        on_failure(policy: OnFailure) => self.on_failure = policy;

        /// Grants all that the manifest asks for. Get the user's consent first.
        grant_wanted() => self.grants = self.manifest.grants.clone();

        /// Takes a grant away again. A `read:` or `write:` glob is taken out of whichever grants cover it.
        revoke(grant: Grant) => self.narrowing.revoked.push(grant);

        /// Confines reading or writing to what this `read:` or `write:` glob, or another given here, covers too.
        only(grant: Grant) => self.narrowing.only.push(grant);

        /// The value of a secret that its manifest names. The host attaches it to requests for
        /// its host, over HTTPS or to a loopback address, and masks it in responses. Default: none.
        secret(name: impl Into<String>, value: impl Into<String>) =>
            self.narrowing.secrets.insert(name.into(), value.into());

        /// Passes one more variable to the commands that it runs. Default: only the usual few.
        pass_env(name: impl Into<String>) => self.narrowing.pass_env.push(name.into());

        /// Lets its confined commands reach this too. Default: only what its manifest says.
        widen(more: &Confinement) => self.narrowing.wider = std::mem::take(&mut self.narrowing.wider).widened(more);

        /// Runs its commands with all the user's rights, even those that its manifest confines. Default: no.
        unconfined(unconfined: bool) => self.narrowing.unconfined = unconfined;

        /// A candidate is only being tried, without the user's consent, so it runs no command. Default: no.
        candidate(candidate: bool) => self.narrowing.is_candidate = candidate;

        /// Where the relative paths in a setting start, until it is set again. Default: the workspace root.
        setting_folder(name: impl Into<String>, folder: impl Into<PathBuf>) =>
            self.setting_folders.insert(name.into(), folder.into());
    }

    /// Sets the grants. Those that the manifest does not ask for are left out. A confined command that is granted
    /// [unconfined](Grant::unconfined) is still confined wherever it can be.
    pub fn grants(mut self, grants: impl IntoIterator<Item = Grant>) -> Self {
        let granted: BTreeSet<_> = grants.into_iter().collect();
        self.grants = self.manifest.grants.iter().filter(|grant| grant.is_covered_by(&granted)).cloned().collect();
        self.narrowing.granted = granted;
        self
    }

    /// The user's value for a setting. Default: the manifest's.
    pub fn setting(mut self, name: impl Into<String>, value: impl Into<Value>) -> Self {
        let name = name.into();
        self.setting_folders.remove(&name);
        self.settings.insert(name, value.into());
        self
    }

    pub(crate) fn install(mut self, sandbox: &Arc<Sandbox>, lacking: &[Contributor]) -> Result<Added, Error> {
        let settings = Settings::new(&self.manifest.settings, self.settings)?;
        let permits = Permits::new(&self.manifest, &mut self.grants, &settings.values, self.narrowing)?;
        let (contributors, guest) = match self.code {
            Code::Native(contributors) => {
                self.manifest.check(&Contributor::ALL.iter().copied().filter(|&c| contributors.has(c)).collect())?;
                (*contributors, None)
            }
            Code::Wasm(component) => {
                let guest = Guest::new(sandbox, component);
                (Contributors::of_guest(&guest), Some(guest))
            }
        };
        let is_needed = |&&gate: &&Contributor| {
            self.manifest.needs.contains(&gate) || (gate.is_guarding() && contributors.has(gate))
        };
        if let Some(&gate) = lacking.iter().find(is_needed) {
            return Err(Error::MissingGate(gate));
        }
        Ok(Added {
            owner: crate::state::Space::owner(self.manifest.name(), &self.source),
            manifest: self.manifest,
            contributors,
            guest,
            grants: self.grants,
            settings,
            setting_folders: self.setting_folders,
            limits: self.limits,
            on_failure: self.on_failure,
            permits,
            shadow: self.shadow,
        })
    }
}

/// An extension in a host. It never changes: a replacement is another one.
pub(crate) struct Added {
    pub manifest: Arc<Manifest>,
    /// Whose state is whose.
    pub owner: String,
    pub contributors: Contributors,
    pub guest: Option<Arc<Guest>>,
    grants: BTreeSet<Grant>,
    pub settings: Settings,
    pub setting_folders: BTreeMap<String, PathBuf>,
    pub limits: Limits,
    pub on_failure: OnFailure,
    pub permits: Permits,
    pub shadow: bool,
}

impl Added {
    pub(crate) fn name(&self) -> &str {
        self.manifest.name()
    }

    pub(crate) fn has(&self, grant: &Grant) -> bool {
        self.grants.contains(grant)
    }

    pub(crate) fn require(&self, grant: &Grant) -> Result<(), Failure> {
        if self.has(grant) { Ok(()) } else { Err(Failure::NotGranted(grant.clone())) }
    }

    /// `value`, if this extension may see it.
    pub(crate) fn sees<T>(&self, grant: &Grant, value: Option<T>) -> Option<T> {
        value.filter(|_| self.has(grant))
    }

    /// Whether it is called as `contributor`, for a tool of this kind if the gate is about one.
    pub(crate) fn wants(&self, contributor: Contributor, kind: Option<ToolKind>) -> bool {
        self.contributors.has(contributor)
            && kind.is_none_or(|kind| {
                self.manifest.wants_kind(kind)
                    && (contributor != Contributor::Rewriter
                        || self.manifest.grants.contains(&Grant::RewriteInput(kind)))
            })
    }
}
