//! Async hooks. Each runs under a `hookwell background` process of its own, which outlives the
//! `hook` process and leaves the answer in its thread's folder for a later gate.
//!
//! Places in the queue and turns to run are locks on files, so a supervisor that dies frees its own.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::pin::pin;
use std::time::{Duration, SystemTime};

use hookwell_agents::Agent;
use hookwell_agents::hooks::{Background, Job, MAX_RUNNING, MAX_WAITING, queue_is_full};
use hookwell_executor::Cancel;
use hookwell_host::files::{self, Care, fingerprint};
use hookwell_host::hooks::HookAnswer;

use crate::log::Entry;
use crate::{Dirs, Result};

const FORMAT: u32 = 1;
const POLL: Duration = Duration::from_millis(50);

pub(crate) struct Detached {
    pub dirs: Dirs,
    pub agent: Agent,
}

fn mailbox(dirs: &Dirs, agent: Agent, thread: &str) -> PathBuf {
    dirs.background().join("answers").join(fingerprint(&[agent.name(), thread]))
}

impl Background for Detached {
    fn start(&self, job: &Job) -> Result<(), String> {
        let start = || -> Result<()> {
            let input = serde_json::to_vec(job).map_err(std::io::Error::from)?;
            Ok(self.dirs.own_command("background")?.stdin(input).environment(job.environment()).detach()?)
        };
        start().map_err(|error| format!("could not be started: {error}"))
    }

    fn take_finished(&self, thread: &str, with_context: bool) -> Vec<HookAnswer> {
        let mut paths: Vec<_> = files::ending_in("json", &mailbox(&self.dirs, self.agent, thread)).collect();
        paths.sort();
        let take = |path: &PathBuf| {
            // Its supervisor holds the lock for as long as this is only the answer for the case that it is killed.
            let file = File::open(path).ok()?;
            file.try_lock().ok()?;
            let answer = files::read_stored::<HookAnswer>(path, FORMAT).ok()??;
            // Of the gates that find it at once, the one that removes it has it.
            ((with_context || answer.context.is_none()) && fs::remove_file(path).is_ok()).then_some(answer)
        };
        paths.iter().filter_map(take).collect()
    }
}

/// `hookwell background`: runs a job, until it ends or `termination` does.
pub async fn supervise(dirs: &Dirs, job: Job, termination: impl Future) -> Result<()> {
    let agent = job.hook().agent;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
    let path = mailbox(dirs, agent, job.thread()).join(format!("{now:024}-{}.json", std::process::id()));
    // A full disk must not keep the hook from running.
    let pending = leave_for_now(&path, &job.not_run("was ended with its supervisor"));

    let cancel = Cancel::new();
    let mut work = pin!(run_in_turn(dirs, &job, &cancel));
    let answer = tokio::select! {
        biased;
        _ = termination => {
            cancel.cancel();
            work.await
        }
        answer = &mut work => answer,
    };
    let entry = Entry::new(&job.hook().event, "async").in_thread(agent.name(), Some(job.thread()));
    entry.append(dirs, &[], std::slice::from_ref(&answer));
    if answer.context.is_none() && answer.messages.is_empty() && answer.warnings.is_empty() {
        fs::remove_file(&path)?;
    } else {
        files::write_stored(&path, FORMAT, &answer, Care::Hasty)?;
    }
    pending.map(drop)
}

/// Writes an answer that no gate takes while the returned file is open.
fn leave_for_now(path: &Path, answer: &HookAnswer) -> Result<File> {
    let staged = path.with_extension("new");
    let mut file = files::open_private(&staged)?;
    file.lock()?;
    file.write_all(files::stored_text(FORMAT, answer)?.as_bytes())?;
    fs::rename(staged, path)?;
    Ok(file)
}

async fn run_in_turn(dirs: &Dirs, job: &Job, cancel: &Cancel) -> HookAnswer {
    let claim = |sort: &str, count: usize| -> std::io::Result<Option<File>> {
        let open = |index| files::open_private(&dirs.background().join(format!("{sort}-{index}.lock")));
        (0..count).map(open).find(|file| file.as_ref().map_or(true, |file| file.try_lock().is_ok())).transpose()
    };
    let wait = async {
        let place = claim("place", MAX_RUNNING + MAX_WAITING)?;
        while place.is_some() {
            match claim("turn", MAX_RUNNING)? {
                None if !cancel.is_cancelled() => tokio::time::sleep(POLL).await,
                turn => return Ok(Some((place, turn))),
            }
        }
        std::io::Result::Ok(None)
    };
    match wait.await {
        Ok(Some(_held)) => job.run(cancel).await,
        Ok(None) => job.not_run(&queue_is_full()),
        Err(error) => job.not_run(&format!("could not be queued: {error}")),
    }
}

/// Removes the folders of threads that have got and collected nothing since `cutoff`. The log has their answers.
/// Tells whether there are more than `most`, which then stay for now.
pub(crate) fn expire(dirs: &Dirs, cutoff: SystemTime, most: usize) -> bool {
    let folders = fs::read_dir(dirs.background().join("answers")).into_iter().flatten().flatten();
    let old = folders.filter(|it| it.metadata().and_then(|it| it.modified()).is_ok_and(|time| time < cutoff));
    old.filter(|folder| fs::remove_dir_all(folder.path()).is_ok()).nth(most).is_some()
}
