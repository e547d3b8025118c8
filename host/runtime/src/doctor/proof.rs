//! Starts a real agent with a prompt that the hook holds back, and sees what the agent does.

use std::fs;
use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use hookwell_agents::{Agent, Folders, Health, Probe, Stage};
use hookwell_executor::{Cancel, Finished, Outcome};
use hookwell_host::BoxError;
use hookwell_host::text::cut_middle;

use crate::hook::probe;

const PROMPT: &str = "This-is-a-test-by-hookwell-doctor";
const PATIENCE: Duration = Duration::from_secs(60);
const MAX_REQUEST: usize = 8 << 20;

pub(super) enum Proof {
    /// The hook ran, and the agent did as it said.
    Obeyed,
    /// It obeyed exit code 2, but could not read the hook's JSON.
    OnlyExitCode,
    /// The hook ran, and the prompt went on all the same.
    Ignored,
    /// The prompt went on, and the hook never ran. With what the agent complained of.
    NotCalled(String),
    /// Why nothing can be told.
    NotProved(String),
}

pub(super) async fn prove(agent: Agent, folders: &Folders, health: &Health) -> Proof {
    let both = async {
        Ok::<_, BoxError>(match run(agent, folders, health, probe::BY_JSON).await? {
            Proof::Ignored => match run(agent, folders, health, "").await? {
                Proof::Obeyed => Proof::OnlyExitCode,
                other => other,
            },
            other => other,
        })
    };
    both.await.unwrap_or_else(|error| Proof::NotProved(error.to_string()))
}

async fn run(agent: Agent, folders: &Folders, health: &Health, manner: &str) -> Result<Proof, BoxError> {
    let mut builder = tempfile::Builder::new();
    // It may get a copy of the user's settings.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    let folder =
        builder.prefix(probe::PREFIX).tempdir().map_err(|error| format!("cannot make a scratch folder: {error}"))?;
    let scratch = &folder.path().canonicalize()?;
    let (work, heard) = (probe::work_folder(scratch), probe::heard_file(scratch));
    fs::create_dir(&work).and_then(|()| fs::write(&heard, ""))?;
    let (url, has_asked) = serve().map_err(|error| format!("cannot listen on loopback: {error}"))?;
    let Probe { command, litters } = agent.probe(folders, &Stage { work: &work, scratch, url: &url, health })?;

    let command = command.stdin(format!("{PROMPT} {manner}").into_bytes()).timeout(PATIENCE).cancel_on(&has_asked);
    let finished = command.run().await;
    let heard = fs::read_to_string(heard)?;
    let threads = heard.lines().filter_map(|line| line.split(' ').nth(1)).filter(|id| id.len() >= 16);
    let own_name = scratch.file_name().unwrap_or_default().to_string_lossy();
    tidy_up(&litters, &threads.chain([&*own_name]).collect::<Vec<_>>());
    Ok(match (heard.lines().any(|line| line.starts_with("prompt ")), has_asked.is_cancelled()) {
        (true, true) => Proof::Ignored,
        (false, true) => Proof::NotCalled(complaint(&finished)),
        (true, false) if finished.outcome == Outcome::Completed => Proof::Obeyed,
        _ if finished.outcome == Outcome::Timeout => {
            Proof::NotProved(format!("it did not finish in {} s", PATIENCE.as_secs()))
        }
        _ => {
            let said = finished.error.as_ref().map_or_else(|| last_words(&finished), ToString::to_string);
            Proof::NotProved(format!("it ended before it took the prompt: {said}"))
        }
    })
}

/// What it printed about its settings or hooks.
fn complaint(finished: &Finished) -> String {
    let printed = finished.stderr.text();
    let lines = printed.lines().filter(|line| ["settings", "hook", "Hook"].iter().any(|word| line.contains(word)));
    let lines: Vec<_> = lines.filter(|it| !it.replace('_', "-").contains("hookwell-doctor")).map(str::trim).collect();
    cut_middle(&lines.join(" "), 600).into()
}

fn last_words(finished: &Finished) -> String {
    let printed = [finished.stdout.text(), finished.stderr.text()].join("\n");
    let lines: Vec<_> = printed.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    cut_middle(&lines[lines.len().saturating_sub(4)..].join(" "), 600).into()
}

/// Removes what is named after the run's thread or its folder.
fn tidy_up(folders: &[PathBuf], names: &[&str]) {
    let is_ours =
        |path: &Path| path.file_name().is_some_and(|it| names.iter().any(|name| it.to_string_lossy().contains(name)));
    let entries = folders.iter().flat_map(|folder| hookwell_host::files::paths_in(folder));
    // What stays does no harm.
    entries.filter(|path| is_ours(path)).for_each(|path| drop(fs::remove_dir_all(path)));
}

/// Starts a server that refuses every request. Returns its URL, and a signal that the prompt has arrived.
fn serve() -> std::io::Result<(String, Cancel)> {
    let (listener, has_asked) = (TcpListener::bind("127.0.0.1:0")?, Cancel::new());
    let (url, signal) = (format!("http://{}", listener.local_addr()?), has_asked.clone());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            let signal = signal.clone();
            std::thread::spawn(move || refuse(stream, &signal));
        }
    });
    Ok((url, has_asked))
}

fn refuse(mut stream: TcpStream, has_asked: &Cancel) -> std::io::Result<()> {
    let (mut request, mut piece) = (Vec::new(), vec![0; 64 << 10]);
    stream.set_read_timeout(Some(Duration::from_secs(5)))?;
    while let Ok(length @ 1..) = stream.read(&mut piece) {
        request.extend_from_slice(&piece[..length]);
        if String::from_utf8_lossy(&request).contains(PROMPT) {
            has_asked.cancel();
        }
        let is_post = b"POST".starts_with(&request[..request.len().min(4)]);
        if has_asked.is_cancelled() || !is_post || request.len() > MAX_REQUEST {
            break;
        }
    }
    stream.write_all(b"HTTP/1.1 400 Bad Request\r\nconnection: close\r\ncontent-length: 0\r\n\r\n")
}
