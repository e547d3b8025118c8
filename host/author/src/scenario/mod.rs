//! Scenarios: data files that say what happens to an extension and what must come of it, in any language.

mod call;
mod canned;
mod changed;
mod event;
mod expect;
mod file;
mod git;
mod happen;
mod stage;

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail};
use hookwell_host::{Component, Contributor, Extension, Failure, Limits, Place, Report};
use hookwell_runtime::{Dirs, Origin};
use serde_json::{Value, json};

use self::expect::{differences, quoted};
use self::file::{Scenario, Step};
use self::stage::Stage;
pub(crate) use self::stage::builder;

/// Does what `add` does before it installs, and has the host look at the tools that the component offers.
pub(crate) async fn validate(dirs: &Dirs, component: &Component) -> Result<()> {
    let host = builder(dirs, "hookwell", Default::default()).build();
    // A build keeps the machine busy, and time is for scenarios to judge.
    let mut limits = Limits::default();
    limits.time = Duration::from_secs(30);
    host.add(Extension::new(component.clone()).limits(limits).grant_wanted()).await?;
    let gates = host.gates(Place::new(".")).recording();
    gates.tools().await;
    // Any other failure may be for want of a setting.
    match gates.take_recorded().0.pop().and_then(|report| report.failure) {
        Some(Failure::BadResult(cause)) => bail!("its tools cannot be offered: {cause}"),
        _ => Ok(()),
    }
}

/// Takes a scenario's steps up to the first that fails, and returns how many there are. `reached` gains the
/// contributors that were called. Without `may_exec`, a scenario that asks to run real commands fails.
pub async fn run(
    dirs: &Dirs,
    component: &Component,
    path: &Path,
    may_exec: bool,
    reached: &mut BTreeSet<Contributor>,
) -> Result<usize> {
    let scratch = tempfile::Builder::new().prefix("hookwell-").tempdir().context("cannot make a scratch folder")?;
    let root = scratch.path().canonicalize()?;
    let (workspace, home) = (root.join("workspace"), root.join("home"));
    [&workspace, &home].into_iter().try_for_each(std::fs::create_dir)?;

    let Scenario { source, setup, config, steps } =
        Scenario::read(path, &[("workspace", &workspace), ("home", &home)])?;
    // A script is sandboxed whoever wrote it, and so is testing it, unless the user says otherwise.
    if let Some(asked) = setup.real_exec.as_ref().filter(|asked| *asked.get_ref() && !may_exec) {
        bail!(source.fault(asked.span(), "it runs real commands, outside the sandbox; to let it, add --real-exec"));
    }
    let mut stage = Stage::set(dirs, component, &source, (setup, config), [&workspace, &home]).await?;
    let count = steps.len();
    for step in steps {
        take(step, &source, &mut stage, reached).await?;
    }
    Ok(count)
}

async fn take(step: Step, source: &Origin, stage: &mut Stage<'_>, reached: &mut BTreeSet<Contributor>) -> Result<()> {
    stage.outside.can(step.canned);
    let mut actual = happen::happen(step.event, stage).await?;
    let reports = std::mem::take(&mut *hookwell_host::lock(&stage.reports));
    reached.extend(reports.iter().map(|report| report.contributor));

    let failed = |report: &Report| Some(format!("`{}` failed: {}", report.contributor, report.failure.as_ref()?));
    let failures: Vec<_> =
        actual["failure"].as_str().map(Into::into).into_iter().chain(reports.iter().filter_map(failed)).collect();
    let log: String = reports.iter().map(|report| report.log.as_str()).collect();
    let expects = |key: &str| step.expect.contains_key(key);
    actual["state"] = if expects("state") { stage.state().await? } else { Value::Null };
    actual["files"] = if expects("files") { stage.files()? } else { Value::Null };
    actual["messages"] = reports.iter().flat_map(|report| report.messages.clone()).collect();
    actual["log"] = json!(log);
    actual["failure"] = json!((!failures.is_empty()).then(|| failures.join("\n")));

    // A guard that crashes denies, which must not pass for its decision.
    let unexpected = failures.into_iter().filter(|_| !expects("failure"));
    let here = source.place(&step.span);
    let mut faults: Vec<_> =
        stage.outside.take_faults().into_iter().chain(unexpected).map(|it| format!("{here}: {it}")).collect();
    for (key, expected) in &step.expect {
        let Some(actual) = actual.get(key.get_ref()) else {
            let keys: Vec<_> = actual.as_object().into_iter().flat_map(|it| it.keys()).map(String::as_str).collect();
            let cause = format!("nothing of this step is called `{key}`; expect any of: {}", keys.join(", "));
            return Err(source.fault(key.span(), cause).into());
        };
        let found = differences(key.get_ref(), expected, actual);
        faults.extend(found.into_iter().map(|difference| format!("{}: {difference}", source.place(&key.span()))));
    }
    if faults.is_empty() {
        return Ok(());
    }
    if reports.is_empty() {
        faults.push("No contributor was called. Check what the extension exports, and `tool-kinds`.".into());
    }
    faults.extend(reports.iter().flat_map(|report| &report.refusals).map(|it| format!("An import refused: {it}")));
    if !log.trim().is_empty() {
        faults.push(format!("The extension's log:\n{}", quoted(&log)));
    }
    bail!(faults.join("\n"))
}
