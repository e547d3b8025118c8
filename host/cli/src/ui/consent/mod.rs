//! Says in plain words what an extension could do, and asks the user.

mod screen;
mod wording;

use std::io::IsTerminal;

use anyhow::{Result, bail};
use hookwell_host::Component;
use hookwell_host::text::plain;
pub(crate) use screen::{Difference, screen};
pub(crate) use wording::{could_leak, is_full_trust};

/// Fails unless the user agrees, now or by `--yes`.
pub(crate) fn require(yes: bool, question: &str, otherwise: &str) -> Result<()> {
    require_for(&[], yes, question, otherwise)
}

/// The same about extensions. The user is offered the text of those that are scripts.
pub(crate) fn require_for(about: &[&Component], yes: bool, question: &str, otherwise: &str) -> Result<()> {
    if yes {
        return Ok(());
    }
    let texts = about.iter().filter_map(|it| script_text(it).transpose()).collect::<Result<Vec<_>>>()?;
    let choices = if texts.is_empty() { "y/N" } else { "y/N, or s to show the text" };
    loop {
        match prompt(question, choices)?.as_deref() {
            Some("s" | "show") if !texts.is_empty() => eprintln!("\n{}\n", texts.join("\n\n")),
            Some("y" | "yes") => return Ok(()),
            Some(_) => bail!("{otherwise}"),
            None => {
                texts.iter().for_each(|text| eprintln!("{text}\n"));
                bail!("there is no terminal to ask for your consent on; read the above, and run this again with --yes")
            }
        }
    }
}

/// A script's name, and its lines with their numbers. None can pass for Hookwell's own, or hide anything.
pub(crate) fn script_text(component: &Component) -> Result<Option<String>> {
    let Some(file) = component.summary().script() else { return Ok(None) };
    let text = String::from_utf8_lossy(&component.bytes()?).into_owned();
    let lines = (1..).zip(text.lines()).map(|(number, line)| format!("\n{number:4} | {}", plain(line)));
    Ok(Some(format!("{file}:{}", lines.collect::<String>())))
}

/// Asks a question whose default is no. `None` if there is no terminal to ask on.
pub(crate) fn ask(question: &str) -> Result<Option<bool>> {
    Ok(prompt(question, "y/N")?.map(|answer| matches!(answer.as_str(), "y" | "yes")))
}

/// `None` if there is no terminal.
pub(crate) fn prompt(question: &str, choices: &str) -> Result<Option<String>> {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return Ok(None);
    }
    eprint!("{question} [{choices}] ");
    let mut answer = String::new();
    // The end of the input is no answer, and must not count as Enter.
    if std::io::stdin().read_line(&mut answer)? == 0 {
        answer = "no".into();
    }
    Ok(Some(answer.trim().to_lowercase()))
}
