//! Gives words their values.

use hookwell_shell::word::{self, ONE, STAR, UNKNOWN};

use crate::doubt::{Checked, Doubt, require};
use crate::glob;
use crate::judge::{Judge, Shell};
use crate::tree::{Part, SEVERAL, Word};

const MOST_CHOICES: usize = 64;
/// In bytes.
const LONGEST: usize = 4_096;

impl Judge<'_> {
    /// Every argument that the words could become. Text that is decided at run time is [`UNKNOWN`].
    pub(crate) fn arguments(&self, words: &[Word], shell: &Shell) -> Checked<Vec<String>> {
        let mut arguments = Vec::new();
        for word in words {
            let values = self.values(word, shell)?;
            if values.len() > 1 || values.iter().any(|value| value.contains(word::is_glob)) {
                arguments.push(SEVERAL.into());
            }
            for value in values {
                self.bounds.step()?;
                if value.contains(word::is_glob) {
                    require(!value.contains(UNKNOWN), Doubt::Syntax)?;
                    arguments.extend(glob::expand(&value, &shell.folder, &self.bounds)?);
                } else {
                    arguments.push(value);
                }
            }
        }
        Ok(arguments)
    }

    /// What a word is before globs are matched. There are several if it has braces.
    pub(crate) fn values(&self, word: &Word, shell: &Shell) -> Checked<Vec<String>> {
        let mut values = vec![String::new()];
        for part in word {
            let text = match part {
                Part::Text(text) => text.clone(),
                Part::Variable { name, is_quoted } => variable(name, *is_quoted, shell)?,
                Part::Output(list) => self.list(list, shell).map(|_| UNKNOWN.into())?,
                Part::Choice(choices) => {
                    // sh leaves them as they are. Bash expands them first, which can lengthen a variable's name.
                    let kept = format!("{{{choices}}}");
                    let mut names = word.iter().filter(|part| matches!(part, Part::Variable { is_quoted: false, .. }));
                    require(names.next().is_none(), Doubt::Syntax)?;
                    let choices = || choices.split(',').chain([&*kept]);
                    values = values.iter().flat_map(|value| choices().map(move |it| format!("{value}{it}"))).collect();
                    require(values.len() <= MOST_CHOICES, Doubt::Size)?;
                    continue;
                }
            };
            values.iter_mut().for_each(|value| value.push_str(&text));
            require(values.iter().all(|value| value.len() <= LONGEST), Doubt::Size)?;
        }
        Ok(values)
    }
}

fn variable(name: &str, is_quoted: bool, shell: &Shell) -> Checked<String> {
    if name == "?" {
        return Ok(UNKNOWN.into());
    }
    let value = shell.variables.get(name).ok_or(Doubt::Syntax)?;
    if is_quoted {
        return Ok(value.clone());
    }
    // Without quotes Bash splits and globs the value, and zsh does not.
    let is_one_word = !value.is_empty() && value.chars().all(|c| c.is_alphanumeric() || "-_./:,+%@=~^*?{}".contains(c));
    require(is_one_word, Doubt::Syntax)?;
    Ok(value.replace('*', &STAR.to_string()).replace('?', &ONE.to_string()))
}
