//! `hookwell allow`: the way past a wrong denial.

use anyhow::{Context, Result, bail};
use hookwell_host::text::plain;
use hookwell_runtime::{Allowance, Dirs, Entry, Extent};
use serde_json::json;

use super::{journal, refuse_agents};
use crate::ui::consent::prompt;
use crate::ui::print_json;

/// So many denials are offered.
const LATEST: usize = 9;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  hookwell allow                   Pick one of the latest denials
  hookwell allow 3fa9c1            Let that call through once
  hookwell allow 3fa9c1 --always
  hookwell allow 3fa9c1 --rule
  hookwell allow --list
  hookwell allow 3fa9c1 --undo")]
pub(crate) struct Args {
    /// The id that came with the denial [default: ask which]
    #[arg(conflicts_with = "list")]
    id: Option<String>,
    /// Let that exact call through every time, in the folder where it was denied
    #[arg(long, conflicts_with_all = ["list", "undo"])]
    always: bool,
    /// Turn off the rule that denied it, in that repository
    #[arg(long, conflicts_with_all = ["list", "undo", "always"])]
    rule: bool,
    /// Take an allowance back
    #[arg(long, requires = "id", conflicts_with = "list")]
    undo: bool,
    /// List the allowances
    #[arg(long)]
    list: bool,
    /// With --list: print JSON
    #[arg(long, requires = "list", conflicts_with = "id")]
    json: bool,
}

fn describe(Allowance { extension, tool, summary, project, rule, whole_rule, .. }: &Allowance) -> String {
    let summary = if summary.is_empty() { String::new() } else { format!(" `{}`", summary.replace('\n', "\\n")) };
    let what = match rule.as_ref().filter(|_| *whole_rule) {
        Some(rule) => format!("every call past the rule `{rule}` of {extension}"),
        None => format!("{tool}{summary} past {extension}"),
    };
    plain(&format!("{what} in {}", project.display())).into()
}

fn log(dirs: &Dirs, command: &str, it: &Allowance) {
    let (extension, id, rule) = (Some(it.extension.clone()), Some(it.id.clone()), it.rule.clone());
    let subject = Some(format!("{}: {}", how_often(it), if it.whole_rule { "the whole rule" } else { &it.summary }));
    journal::record(dirs, command, Entry { extension, id, rule, subject, ..Entry::default() });
}

fn how_often(allowance: &Allowance) -> &'static str {
    if allowance.always { "always" } else { "once" }
}

pub(crate) fn run(dirs: &Dirs, args: Args) -> Result<()> {
    if args.list {
        return list(dirs, args.json);
    }
    if let Some(id) = args.id.as_ref().filter(|_| args.undo) {
        let found = Allowance::all(dirs).into_iter().find(|it| it.id == *id && it.remove(dirs));
        let found =
            found.with_context(|| format!("no allowance has the id {id:?}; see {}", dirs.advice("allow --list")))?;
        log(dirs, "allow --undo", &found);
        return Ok(say!("No longer allowed: {}.", describe(&found))?);
    }
    refuse_agents("allow")?;
    let given = args.always.then_some(Extent::Always).or(args.rule.then_some(Extent::Rule));
    let (id, extent) = args.id.map_or_else(|| pick(dirs, given), |id| Ok((id, given.unwrap_or(Extent::Once))))?;
    let _lock = dirs.lock()?;
    let allowance = Allowance::grant(dirs, &id, extent)?;
    log(dirs, "allow", &allowance);
    Ok(say!("Allowed {}: {}. Ask the agent to try again.", how_often(&allowance), describe(&allowance))?)
}

/// Shows the latest denials, and asks which one to allow and how far.
fn pick(dirs: &Dirs, given: Option<Extent>) -> Result<(String, Extent)> {
    let mut denials = Allowance::denials(dirs);
    denials.truncate(LATEST);
    anyhow::ensure!(!denials.is_empty(), "nothing was denied in the last day");
    for (number, it) in (1..).zip(&denials) {
        let rule = it.rule.as_ref().map_or(String::new(), |rule| format!(", by the rule `{rule}`"));
        eprintln!("{number}  {}  {}{rule}", it.id, describe(it));
    }
    let Some(answer) = prompt("\nAllow which?", &format!("1-{}, or Enter for none", denials.len()))? else {
        bail!(
            "there is no terminal to ask on; name one of these ids, as in {}",
            dirs.advice(&format!("allow {}", denials[0].id))
        )
    };
    let picked = answer.parse::<usize>().ok().and_then(|number| denials.get(number.checked_sub(1)?));
    let picked = picked.context("nothing was allowed")?;
    if let Some(extent) = given {
        return Ok((picked.id.clone(), extent));
    }
    let of_rule = if picked.rule.is_some() { ", r for that rule in this repository" } else { "" };
    let extent = match prompt("How far?", &format!("Enter for once, a for that call always{of_rule}"))?.as_deref() {
        Some("" | "o" | "once") => Extent::Once,
        Some("a" | "always") => Extent::Always,
        Some("r" | "rule") => Extent::Rule,
        _ => bail!("nothing was allowed"),
    };
    Ok((picked.id.clone(), extent))
}

fn list(dirs: &Dirs, json: bool) -> Result<()> {
    let all = Allowance::all(dirs);
    if json {
        let row = |it: &Allowance| json!({"id": it.id, "always": it.always, "extension": it.extension, "tool": it.tool, "summary": it.summary, "project": it.project, "rule": it.rule.as_ref().filter(|_| it.whole_rule)});
        return Ok(print_json(&json!({"allowances": all.iter().map(row).collect::<Vec<_>>()}))?);
    }
    if all.is_empty() {
        say!("Nothing is allowed past an extension.")?;
    }
    Ok(all.iter().try_for_each(|it| say!("{}  {:6}  {}", it.id, how_often(it), describe(it)))?)
}
