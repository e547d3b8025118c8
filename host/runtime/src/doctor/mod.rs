//! Is Hookwell really in force, and if not, what fixes it.

mod agents;
mod own;
mod proof;

pub use agents::check_agents;

use crate::{Dirs, Result};

/// The result of one check.
#[derive(serde::Serialize)]
pub struct Finding {
    /// An agent's name, or a part of Hookwell.
    pub check: &'static str,
    /// `ok`, `warning` or `problem`.
    pub status: &'static str,
    /// What was found.
    pub message: String,
    /// What the user can do.
    pub fix: Option<String>,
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

/// Checks Hookwell's files and each agent. Unless `quick`, that starts each agent for a test.
pub async fn check(dirs: &Dirs, quick: bool) -> Result<Vec<Finding>> {
    Ok(own::check(dirs).await.into_iter().chain(agents::check(dirs, quick).await?).collect())
}
