//! Makes a server from a client's options.

use hookwell_host::files::paths_in;
use hookwell_host::{Component, EventKind, Opening};
use serde_json::{Value, json};

use super::protocol::{Initialize, Left, ToolShape};
use super::{Fault, Result, Server};
use crate::configured::{Embedder, Given};
use crate::events::Shared;
use crate::{Dirs, Record};

impl Server {
    /// `fetched` has the record and the component of each extension that the options name.
    pub async fn open(dirs: Dirs, options: Initialize, fetched: Vec<(Record, Component)>) -> Result<Self> {
        let refused = |cause: String| Fault::Options(cause);
        if let Some(name) = options.tools.keys().find(|name| name.is_empty() || name.contains(' ')) {
            return Err(refused(format!("{name:?} is not the name of a tool, which has no spaces")));
        }
        let state =
            options.state.map(|it| Dirs::find(Some(it), None)).transpose().map_err(|it| refused(it.to_string()))?;
        let has_own = !(options.extensions.is_empty() && options.config.is_empty() && options.default_guards);
        if options.user_config && (has_own || state.is_some()) {
            return Err(refused("with the user's config, there can be no other extensions, settings or state".into()));
        }
        // A folder that holds anything else is not one that a client has made for this.
        let is_ours = |dirs: &Dirs| {
            let (own, data) = (dirs.own_files(), dirs.all()[1]);
            dirs.all()[..2].iter().flat_map(|it| paths_in(it)).all(|it| it == data || own.contains(&it))
        };
        let temporary = state.as_ref().filter(|it| options.temporary && is_ours(it)).map(|it| it.all()[0].into());
        let (mut config, mut extensions) = (Value::from(options.config), Vec::new());
        for (named, (record, component)) in options.extensions.into_iter().zip(fetched) {
            if !named.settings.is_empty() {
                let table = ["extensions", &record.name, "settings"]
                    .iter()
                    .try_fold(&mut config, |table, key| Some(table.as_object_mut()?.entry(*key).or_insert(json!({}))));
                let table = table.and_then(Value::as_object_mut);
                table
                    .ok_or_else(|| refused("the config's `extensions` is a table of tables".into()))?
                    .extend(named.settings);
            }
            extensions.push((granted(record, &component, named.grants).map_err(refused)?, component));
        }
        let config = toml::to_string(&config).map_err(|_| refused("a setting or a rule cannot be null".into()))?;
        let given = Given { extensions, without_default_guards: !options.default_guards, config, state };
        let server_of = |(name, shape): (&String, &ToolShape)| match shape {
            ToolShape::Mcp { server } => Some((name.clone(), server.clone())),
            _ => None,
        };
        let mcp_servers = options.tools.iter().filter_map(server_of).collect();
        let tools = options.tools.into_iter().filter_map(|(name, shape)| shape.spec(name)).collect();
        let shared = Shared::open(dirs, Embedder::new(options.agent, tools), (!options.user_config).then_some(given));
        let (shared, (built_on, threads, sessions)) =
            (shared.await.map_err(|it| refused(it.to_string()))?, Default::default());
        let server = Self { shared, built_on, threads, sessions, mcp_servers, temporary };
        for Left { thread, workspace, session, holder, turn, work } in options.threads {
            // One whose workspace is gone is not open, and its requests say so.
            let Ok(scope) = server.enter(&thread, &workspace, session.as_ref()) else { continue };
            // An earlier server that was told to end has ended it.
            if !server.shared.record(&thread).is_ok_and(|it| it.is_some_and(|it| it.is_open())) {
                let _ = server.tell(&scope.event(EventKind::SessionStart(Opening::Resume))).await;
            }
            scope.change.lock().await.holders.insert(holder);
            scope.turn.send_modify(|known| *known = turn.or(known.take()));
            work.into_iter().for_each(|work| scope.announce(work));
        }
        Ok(server)
    }
}

/// The record with only these of the grants that it asks for. Nobody is there to consent to a stranger's.
fn granted(
    mut record: Record,
    component: &hookwell_host::Component,
    grants: Option<Vec<hookwell_host::Grant>>,
) -> Result<Record, String> {
    let asked = Value::from_iter(record.grants.iter().map(ToString::to_string));
    match grants {
        None if record.source.summary().is_none() || record.grants.is_empty() => {}
        None => return Err(format!("{} needs its grants named; it asks for {asked}", record.name)),
        Some(grants) => match grants
            .iter()
            .find(|it| !component.manifest().grants.iter().any(|own| own == *it || own.unconfined() == **it))
        {
            Some(other) => return Err(format!("{} does not ask for `{other}`; it asks for {asked}", record.name)),
            None => record.grants = grants.into_iter().collect(),
        },
    }
    Ok(record)
}
