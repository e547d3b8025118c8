//! A host with what an embedder has chosen, whatever the user has set up.

use std::path::PathBuf;
use std::sync::Arc;

use hookwell_host::Component;
use hookwell_host::files::FileError;
use hookwell_host::state::{MemoryStore, SqliteStore, Store};

use super::{ConfiguredHost, HostOptions, rules};
use crate::catalog::installed::{Installed, Record, Source};
use crate::catalog::project::InForce;
use crate::config::{Config, Origin};
use crate::managed::Policy;
use crate::{Dirs, Error, Result, checks};

/// What an embedder has chosen. By default that is the default guards, with state in memory.
#[derive(Clone, Default)]
pub(crate) struct Given {
    /// More extensions. One that is a default guard takes that guard's place.
    pub extensions: Vec<(Record, Component)>,
    pub without_default_guards: bool,
    /// The text of a `config.toml`.
    pub config: String,
    /// The folder that keeps threads and extensions' state, for a later runtime to go on with.
    pub state: Option<Dirs>,
}

impl ConfiguredHost {
    /// Fails if an extension cannot start, or the config does not fit.
    pub(crate) async fn of_given(dirs: &Dirs, options: HostOptions<'_>, given: &Given) -> Result<Self> {
        Self::try_given(dirs, options, given).await.map_err(|error| for_embedder(error, &given.config))
    }

    async fn try_given(dirs: &Dirs, options: HostOptions<'_>, given: &Given) -> Result<Self> {
        let config = Config::parse(Origin { path: PathBuf::new(), text: given.config.clone() })?;
        if let Some(hook) = config.hooks.first() {
            return Err(config.origin.fault(hook.span(), "native hooks run only in the agents that they are for"));
        }
        let (mut installed, rules) = (Installed::defaults(), rules::record(&config.rules));
        installed.extensions.retain(|_| !given.without_default_guards);
        for (record, _) in &given.extensions {
            installed.extensions.retain(|it| !(it.name == record.name && record.is_default_guard()));
            if installed.extensions.iter().chain(&rules).any(|it| it.name == record.name) {
                return Err(Error::Options(format!("two extensions are named `{}`", record.name)));
            }
            installed.extensions.push(record.clone());
        }
        let store: Arc<dyn Store> = match (options.earlier, &given.state) {
            (Some(earlier), _) => earlier.store.clone(),
            (None, Some(state)) => Arc::new(SqliteStore::new(state.state_file())),
            (None, None) => Arc::new(MemoryStore::new()),
        };
        // A runtime that is started again reads them anew.
        let files = given.extensions.iter().filter_map(|(record, _)| match &record.source {
            Source::File { path, .. } => Some(path.as_path()),
            _ => None,
        });
        let protected: Vec<_> = files.chain(given.state.iter().map(|it| it.all()[0])).collect();
        let options = HostOptions { protected: &protected, ..options };
        let built = Self::build(dirs, options, (config, installed, InForce::default()), store)?;
        let configured = Self { rules, ..built };
        let mut names = configured.config.extensions.keys().chain(&configured.config.order).map(|it| it.get_ref());
        if let Some(name) = names.find(|name| configured.find(name).is_none() && *name != checks::NAME) {
            return Err(Error::Options(format!("there are settings for `{name}`, which is none of the extensions")));
        }
        let policy = Policy::load()?;
        for record in configured.enabled() {
            policy.iter().try_for_each(|policy| policy.admit(record))?;
            let own = given.extensions.iter().find(|it| it.0.name == record.name).map(|it| Ok(it.1.clone()));
            let extension = configured.extension(record, own.unwrap_or_else(|| record.component(dirs))?)?;
            configured.host.add(extension).await.map_err(|error| configured.explain(record, error))?;
        }
        configured.add_checks(true)?;
        configured.check_examples().await?;
        Ok(configured)
    }
}

/// An embedder has no file whose line could be named, and no use for advice about the user's commands.
fn for_embedder(error: Error, config: &str) -> Error {
    match error {
        Error::WithAdvice { cause, .. } => *cause,
        Error::File(FileError::Invalid { path, line, cause }) if path.as_os_str().is_empty() => {
            let before: Vec<_> = config.lines().take(line.unwrap_or_default()).collect();
            let table = before.iter().rfind(|line| line.starts_with('[')).filter(|it| Some(*it) != before.last());
            let place: Vec<_> = table.into_iter().chain(before.last()).copied().collect();
            Error::Options(format!("at `{}`: {cause}", place.join(" ")))
        }
        error => error,
    }
}
