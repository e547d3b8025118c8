//! Tells a stop check of the files that a step names, in the place of snapshots.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use hookwell_host::native::async_trait;
use hookwell_host::{Saved, Site, Snapshots, ToolCall, lock};

#[derive(Clone, Default)]
pub(crate) struct Changed(pub Arc<Mutex<Vec<PathBuf>>>);

#[async_trait]
impl Snapshots for Changed {
    async fn before_call(&self, _: &Site, _: &ToolCall) -> Saved {
        Saved::default()
    }

    fn after_call(&self, _: &Site) {}

    async fn turn_start(&self, _: &Site) {}

    async fn turn_end(&self, _: &Site, _: bool) {}

    async fn changed(&self, site: &Site, _: &[String]) -> Option<Vec<PathBuf>> {
        Some(lock(&self.0).iter().map(|path| site.root().join(path)).collect())
    }
}
