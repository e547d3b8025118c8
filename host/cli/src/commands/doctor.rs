//! `hookwell doctor`: is Hookwell really in force, and if not, what fixes it.

use std::process::ExitCode;

use anyhow::Result;
use hookwell_host::text::{count, one_line};
use hookwell_runtime::Dirs;
use hookwell_runtime::doctor::{Finding, check};
use serde_json::json;

use crate::ui::{painted, print_json};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only look at the files, and start no test run of an agent
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

pub(super) async fn run(dirs: &Dirs, args: &Args) -> Result<ExitCode> {
    let findings = check(dirs, args.quick).await?;
    let with_status = |status| findings.iter().filter(|finding| finding.status == status).count();
    let (problems, warnings) = (with_status("problem"), with_status("warning"));
    if args.json {
        print_json(&json!({"ok": problems == 0, "findings": findings}))?;
    } else {
        for Finding { check, status, message, fix } in &findings {
            say!("{}  {check:10}  {}", painted(&format!("{status:7}")), one_line(message))?;
            fix.iter().try_for_each(|fix| say!("{:19}  Fix: {}", "", one_line(fix)))?;
        }
        say!("\n{}, {}.", count(problems, "problem"), count(warnings, "warning"))?;
    }
    Ok(if problems == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
