//! `hookwell hooks import`.

use anyhow::{Result, bail, ensure};
use hookwell_agents::hooks::{Listing, Syntax};
use hookwell_agents::is_ours;
use hookwell_host::Confine;
use hookwell_host::files::{self, Care};
use hookwell_host::text::{count, cut_middle, one_line};
use hookwell_runtime::{Config, Dirs, config};

use super::Whose;
use crate::commands::imported::moving::{Ends, Move, hooks_in, read_settings};
use crate::commands::setup;
use crate::ui::consent;

const OFFER: &str = "They keep all your rights, unless you confine them. A confined hook reads the workspace (read) or \
    changes it too (write). Outside it, it gets only its script and your toolchains, and it has no network. One that \
    needs more, such as the transcript or a package manager's cache, fails and says what to grant.";

pub(super) async fn run(dirs: &Dirs, whose: Whose, confine: Option<&str>, yes: bool) -> Result<()> {
    let obstacle = hookwell_executor::why_not_confining();
    if let Some(why) = obstacle.filter(|_| confine.is_some()) {
        bail!("they cannot be confined: {why}");
    }
    let (agent, ends) =
        (whose.agent, Ends::new(dirs, hookwell_runtime::agent_folders()?, whose.agent, whose.folder()?.as_deref())?);
    // With a broken config, the hooks would not run.
    Config::load(dirs)?;
    ends.require_trusted(dirs)?;
    let (file, text) = (ends.settings.display().to_string(), read_settings(&ends)?);
    let listing = match agent.list_hooks(&text, Syntax::Json) {
        Ok(listing) => listing,
        Err(problem) => bail!("{file}, {problem}"),
    };
    if let Some(problem) = listing.problems.iter().find(|problem| problem.fatal) {
        bail!("{file}, {problem}; fix that first");
    }
    let shown = ends.plan(&text)?;
    show(&ends, &shown, &listing)?;
    if shown.hooks.is_empty() {
        return Ok(say!("There is nothing to import from {file}.")?);
    }
    let is_wired =
        shown.hooks.iter().all(|hook| listing.hooks.iter().any(|it| it.event == hook.event && is_ours(&it.command)));
    if !is_wired {
        eprintln!("Hookwell is not set up in these settings, so `hookwell setup {}` comes first.", agent.name());
    }
    consent::require(yes, "Move them?", "nothing was imported")?;
    let answer = match confine {
        None if obstacle.is_none() && !yes => {
            eprintln!("\n{OFFER}");
            consent::prompt("Confine them?", "read/write/No")?
        }
        _ => confine.map(Into::into),
    };
    let confine = match answer.as_deref() {
        Some("read" | "r" | "yes" | "y") => Some(Confine::Read),
        Some("write" | "w") => Some(Confine::Write),
        _ => None,
    };
    if !is_wired {
        setup::wire(dirs, agent, ends.root(), None).await?;
    }

    let _lock = dirs.lock()?;
    let text = read_settings(&ends)?;
    let Move { text: new, hooks, shifts, .. } = ends.plan(&text)?;
    ensure!(hooks == shown.hooks, "{file} has changed meanwhile; run this again");
    let mut ours = config::open(&ends.ours)?;
    // An installer may have put its hook back, or an import may have been cut off.
    let mut there = hooks_in(&ours)?;
    for hook in &hooks {
        let confined = |confine| hook.clone().confined_to(confine);
        let forms = [hook.clone(), confined(Confine::Read), confined(Confine::Write)];
        match there.iter_mut().find(|it| it.as_ref().is_some_and(|it| forms.contains(it))) {
            Some(same) => *same = None,
            None => ours.push_table("hooks", confine.map_or_else(|| hook.clone(), confined))?,
        }
    }
    let name = ends.settings.file_name().unwrap_or_default().display();
    let backup = ends.backups(dirs).join(format!("{}-{name}", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%S%.3f")));
    files::write(&backup, text.as_bytes(), Care::Private)?;
    let target = ends.ours.clone();
    // Ours comes first. If the rest is cut off, the agent still runs the hooks and Hookwell leaves them to it.
    let (settings, write_ours) = ends.stage(dirs, &new, &ours)?;
    write_ours()?;
    settings.commit()?;

    let restore =
        dirs.advice(&format!("hooks restore {}{}", agent.name(), if whose.project { " --project" } else { "" }));
    say!("Moved {} to {}.", count(hooks.len(), "hook"), target.display())?;
    say!("The old settings are in {}, and {restore} puts the hooks back.", backup.display())?;
    if confine.is_none() && obstacle.is_none() {
        say!("They keep all your rights. To confine one, add `confine = \"read\"` or `\"write\"` to it there.")?;
    }
    if shifts && agent.spec().trusts_by_position {
        say!("\nA hook that stays has moved up in its group. {agent} skips it until you review it again.")?;
    }
    Ok(())
}

fn show(ends: &Ends, Move { hooks, staying, .. }: &Move, listing: &Listing) -> Result<()> {
    let (file, line) = (ends.settings.display(), |text: &str| cut_middle(&one_line(text), 200).into_owned());
    if !hooks.is_empty() {
        say!("These move from {file} to {}:", ends.ours.display())?;
        for hook in hooks {
            let matcher = hook.matcher.as_ref().map_or(String::new(), |matcher| format!(" {matcher:?}"));
            say!("  {}{matcher}: {}", hook.event, hook.command_line())?;
        }
        say!("They no longer get model providers' keys, unless their `pass-env` names one.\n")?;
    }
    let stays =
        staying.iter().map(|(it, why)| format!("{}: {}\n      {}", line(&it.event), line(&it.title), line(why)));
    let mut stays: Vec<_> = stays.collect();
    let here = ends.root().map_or_else(std::env::current_dir, |root| Ok(root.into()))?;
    let others = ends.folders.hook_files_in(ends.agent.spec(), &here).into_iter();
    for path in others.filter(|path| *path != ends.settings && (ends.root().is_none() || path.starts_with(&here))) {
        let text = files::read_text(&path).ok().flatten();
        let listing = text.and_then(|text| ends.agent.list_hooks(&text, Syntax::of(&path)).ok());
        let is_shared = path.starts_with(&here) && path.file_name() == ends.settings.file_name();
        let advice = if is_shared { "; `--project` imports those" } else { "" };
        let hooks = listing.into_iter().flat_map(|listing| listing.hooks).filter(|hook| !is_ours(&hook.command));
        stays.extend(hooks.map(|it| {
            format!("{}: {}\n      it is in {}{advice}", line(&it.event), line(&it.command), path.display())
        }));
    }
    if !stays.is_empty() {
        say!("These stay, and {} goes on running them:\n  {}\n", ends.agent, stays.join("\n  "))?;
    }
    listing.problems.iter().for_each(|it| eprintln!("warning: {file}:{}: {}", it.line, line(&it.message)));
    Ok(())
}
