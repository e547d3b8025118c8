//! `hookwell doctor`: is Hookwell really in force, and if not, what fixes it.

mod agents;
mod own;
mod proof;

use std::process::ExitCode;

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::output::{count, one_line, painted, print_json, say};
use crate::dirs::Dirs;

#[derive(clap::Args)]
pub(crate) struct Args {
    /// Only look at the files, and start no test run of an agent
    #[arg(long)]
    quick: bool,
    /// Print JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Finding {
    /// An agent's name, or a part of Hookwell.
    check: &'static str,
    status: &'static str,
    message: String,
    fix: Option<String>,
}

impl Finding {
    fn ok(check: &'static str, message: impl ToString) -> Self {
        Self { check, status: "ok", message: message.to_string(), fix: None }
    }

    fn warning(check: &'static str, message: impl ToString, fix: impl ToString) -> Self {
        Self { status: "warning", fix: Some(fix.to_string()), ..Self::ok(check, message) }
    }

    fn problem(check: &'static str, message: impl ToString, fix: impl ToString) -> Self {
        Self { status: "problem", ..Self::warning(check, message, fix) }
    }
}

pub(super) async fn run(dirs: &Dirs, args: &Args) -> Result<ExitCode> {
    let mut findings = own::check(dirs).await;
    findings.extend(agents::check(dirs, args.quick).await?);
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
