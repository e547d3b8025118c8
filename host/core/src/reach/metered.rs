//! What a call may do outside, and how often. Notifications and reviews are counted in the store, across processes.

use std::time::SystemTime;

use super::{Notification, ReachError, RunnerRequest, RunnerResponse, provided};
use crate::call::Call;
use crate::report::Withheld;
use crate::state::{Space, Write, Written};
use crate::text::{cut_middle, plain};
use crate::{Grant, Scope, lock};

const WINDOW_SECS: u64 = 60;

impl Call {
    /// Fails where a call may change nothing outside.
    pub(super) fn may_act(&self, effect: Withheld) -> Result<(), ReachError> {
        let why = match () {
            () if self.0.host.outside.dry_run => "a dry run",
            () if self.extension().shadow => "an extension in shadow mode",
            () if self.0.manner.read_only => "this call",
            () => return Ok(()),
        };
        // If the call itself may have the effect, only the dry run or shadow mode withholds it.
        if !self.0.manner.read_only {
            let mut withheld = lock(&self.0.withheld);
            *withheld = withheld.filter(|first| first.may_change_answer()).or(Some(effect));
        }
        Err(ReachError::new("read-only", format!("{why} can have no effect outside")))
    }

    /// Waits count towards no time of the extension's, so their number is what bounds a loop.
    pub(super) fn count_wait(&self) -> Result<(), ReachError> {
        const MAX_WAITS: usize = 64;
        let within = self.0.waits.fetch_add(1, std::sync::atomic::Ordering::Relaxed) < MAX_WAITS;
        let cause = || format!("one call may make {MAX_WAITS} commands, requests and notifications");
        within.then_some(()).ok_or_else(|| ReachError::new("limit", cause()))
    }

    pub(crate) async fn notify(&self, channel: &str, title: &str, body: &str) -> Result<(), ReachError> {
        let extension = self.extension();
        extension.has(&Grant::Notify).then_some(()).ok_or_else(|| ReachError::lacks(&Grant::Notify))?;
        if !["desktop", "bell"].contains(&channel) {
            return Err(ReachError::invalid("the channel is `desktop` or `bell`"));
        }
        self.may_act(Withheld::Notify).and_then(|()| self.count_wait())?;
        let notifier = provided(&self.0.host.outside.notifier, "notify")?;
        let most = extension.limits.notifications;
        if !self.count(Scope::User, "notify", most, WINDOW_SECS).await? {
            return Err(ReachError::new("limit", format!("an extension may send {most} notifications a minute")));
        }
        let notification = Notification {
            extension: extension.name().into(),
            channel: channel.into(),
            title: plain(&cut_middle(title, 120)).replace('\n', " "),
            body: plain(&cut_middle(body, 500)).into(),
        };
        self.0.clock.waiting(notifier.notify(notification)).await
    }

    /// `request` has the runner that the guest named, if any.
    pub(crate) async fn ask_runner(&self, mut request: RunnerRequest) -> Result<RunnerResponse, ReachError> {
        let (extension, granted) = (self.extension(), &self.extension().permits.runners);
        match request.runners.first() {
            None if !granted.is_empty() => request.runners.clone_from(granted),
            Some(name) if granted.contains(name) => {}
            name => return Err(ReachError::lacks(&Grant::Runner(name.map_or("NAME".into(), String::clone)))),
        }
        self.may_act(Withheld::Runner).and_then(|()| self.count_wait())?;
        let runners = provided(&self.0.host.outside.runners, "runner")?;
        let (scope, window, per) = match self.place().thread_id {
            Some(_) => (Scope::Thread, u64::MAX, "thread"),
            None => (Scope::User, 60 * WINDOW_SECS, "hour outside any thread"),
        };
        let most = extension.limits.runner_calls;
        if !self.count(scope, "runner", most, window).await? {
            return Err(ReachError::new("limit", format!("an extension may ask a runner {most} times in one {per}")));
        }
        let response = self.0.clock.waiting(runners.run(request)).await;
        if response.as_ref().is_ok_and(|response| response.free) {
            self.change_uses(scope, "runner", |times| times.pop().is_some()).await?;
        }
        response
    }

    /// Notes one more use, unless there were `most` in the last `window` seconds.
    async fn count(&self, scope: Scope, key: &str, most: u32, window: u64) -> Result<bool, ReachError> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let add = |times: &mut Vec<u64>| {
            times.retain(|time| now.abs_diff(*time) < window);
            times.push(now);
            times.len() <= most as usize
        };
        self.change_uses(scope, key, add).await
    }

    /// Changes the times of use in one step, if `change` says so.
    async fn change_uses(
        &self,
        scope: Scope,
        key: &str,
        change: impl Fn(&mut Vec<u64>) -> bool,
    ) -> Result<bool, ReachError> {
        // No extension's name starts so, and so none can reset its count.
        let (host, owner) = (&self.0.host, format!("#{}", self.extension().owner));
        let Some(space) = Space::at(&owner, scope, &host.agent, self.place()) else { return Ok(false) };
        let note = async {
            loop {
                let old = host.store.get(&space, key).await?;
                let mut times = old.as_deref().and_then(|old| serde_json::from_slice(old).ok()).unwrap_or_default();
                if !change(&mut times) {
                    return Ok(false);
                }
                let new = serde_json::Value::from(times).to_string();
                let write = Write { expected: Some(old.as_deref()), ..Write::new(key, Some(new.as_bytes())) };
                match host.store.write(&space, write).await? {
                    Written::Mismatch => {}
                    written => return Ok::<_, crate::state::StoreError>(written == Written::Done),
                }
            }
        };
        self.0.clock.waiting(note).await.map_err(|error| ReachError::new("failed", error))
    }
}
