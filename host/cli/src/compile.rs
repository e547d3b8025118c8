//! Compiles a stranger's component in a process with limits, since compiling has none of its own.
//! The code lands in the cache. A component that got through once is later compiled in place.

use std::io::Read;
use std::time::Duration;

use anyhow::{Result, bail};
use hookwell_agents::Agent;
use hookwell_executor::Outcome;
use hookwell_host::{Component, Extension, Host};
use hookwell_runtime::{Config, Dirs};

const MEMORY: u64 = 4 << 30;
/// Of CPU time. An interpreter takes about a second for each MiB, and a build with no optimisation far more.
const BASE_TIME: Duration = Duration::from_secs(if cfg!(debug_assertions) { 120 } else { 10 });
const TIME_PER_MIB: Duration = Duration::from_secs(if cfg!(debug_assertions) { 30 } else { 4 });

pub(crate) async fn compile(dirs: &Dirs, config: &Config, component: &Component) -> Result<()> {
    let bytes = component.bytes()?.into_owned();
    let time = config.compile_time().unwrap_or(BASE_TIME + TIME_PER_MIB * (bytes.len() >> 20) as u32);
    // A busy machine must not make it fail, so the CPU's time is the limit that counts.
    let command = dirs.own_command("compile")?.stdin(bytes).memory_limit(MEMORY).cpu_limit(time).timeout(time * 20);
    let finished = command.run().await;
    let advice = format!("if you trust it, raise `compile-time-ms` in {}", dirs.config_file().display());
    match (finished.outcome, finished.exit_code, finished.error) {
        (Outcome::Completed, Some(0), _) => Ok(()),
        (Outcome::SpawnError, _, Some(error)) => bail!("cannot start the compiler: {error}"),
        _ if finished.stderr.text().contains("memory allocation") => {
            bail!("compiling it takes more than {} GiB of memory", MEMORY >> 30)
        }
        (Outcome::Completed, Some(_), _) => bail!("the compiler failed: {}", finished.stderr.text().trim()),
        _ => bail!("compiling it takes more than {} s of CPU time; {advice}", time.as_millis().div_ceil(1000)),
    }
}

/// `hookwell compile`: the component is on standard input. Any fault in it is for the caller's own check to tell.
pub(crate) async fn serve(dirs: &Dirs) -> Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().take(Component::MAX_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    let host = Host::builder("hookwell", Agent::ALL[0]).pooling(false).dry_run(true).cache(dirs.compiled()).build();
    let _ = host.add(Extension::new(Component::from_bytes(bytes)?)).await;
    Ok(())
}
