//! What `find` finds, and what it runs on that.

use super::inner::Inner;
use crate::walker::{STEP, Walker};
use crate::word::{self, DEEP, NAME, STAR};
use crate::{Result, path};

/// The tests that were passed on the way to an action.
#[derive(Default)]
struct Filter {
    names: Vec<String>,
    /// Whether a test on something other than the name leaves out most files.
    is_narrow: bool,
    only_starts: bool,
}

impl Walker<'_> {
    /// The commands that `find` runs. `-delete` counts as `rm`.
    pub(super) fn find(&mut self, args: &[String]) -> Result<Vec<Inner>> {
        let args =
            &args[args.iter().take_while(|arg| word::is_in(arg, "-H -L -P -E -x -s -d -O1 -O2 -O3 --")).count()..];
        let (starts, expression) =
            args.split_at(args.iter().take_while(|arg| !arg.starts_with(['-', '(', '!'])).count());
        let here = [".".into()];
        let starts = if starts.is_empty() { &here } else { starts };

        let (mut filter, mut inner, mut printed) = (Filter::default(), Vec::new(), None);
        // Those before an `-o`. No later action gets what they find, but with no action it is printed.
        let mut alternatives = Vec::new();
        // For each open parenthesis, whether it is negated.
        let mut groups = Vec::new();
        let (mut negates_next, mut prunes) = (false, false);
        let mut tokens = expression.iter();
        while let Some(token) = tokens.next() {
            let is_negated = std::mem::take(&mut negates_next) != groups.last().copied().unwrap_or(false);
            match token.as_str() {
                "!" | "-not" => negates_next = true,
                "(" => groups.push(is_negated),
                ")" => drop(groups.pop()),
                "-prune" => prunes = true,
                "-o" | "-or" if prunes || groups.is_empty() => {
                    let next = Filter { only_starts: filter.only_starts, ..Filter::default() };
                    let passed = std::mem::replace(&mut filter, next);
                    alternatives.extend((!std::mem::take(&mut prunes)).then_some(passed));
                }
                "-name" | "-iname" | "-path" | "-ipath" | "-wholename" => {
                    let pattern = word::glob(tokens.next().map_or("", String::as_str));
                    let name = path::name(&pattern);
                    if is_negated
                        || pattern.chars().all(|c| matches!(c, STAR | '/' | '.'))
                            && pattern.ends_with(STAR)
                            && !token.ends_with("name")
                    {
                        continue;
                    }
                    let is_folder = name.len() < pattern.len() && name.chars().all(|c| c == STAR);
                    filter.names.push(if is_folder { NAME.into() } else { name.into() });
                }
                "-maxdepth" => filter.only_starts = tokens.next().is_some_and(|depth| depth == "0"),
                "-type" => {
                    filter.is_narrow |= tokens.next().is_some_and(|kind| kind != "f" && kind != "d") && !is_negated
                }
                "-delete" => {
                    let found = self.found(starts, &filter)?;
                    inner.push(Inner::Command([vec!["rm".into(), "--".into()], found].concat()));
                }
                "-exec" | "-execdir" | "-ok" | "-okdir" => {
                    let command: Vec<_> =
                        tokens.by_ref().take_while(|word| *word != ";" && *word != "+").cloned().collect();
                    let found = self.found(starts, &filter)?;
                    inner.extend(self.fill_in(&command, "{}", &found)?.into_iter().map(Inner::Command));
                }
                "-print" | "-print0" => printed = Some(self.found(starts, &filter)?),
                test => filter.is_narrow |= !is_negated && is_narrowing(test),
            }
        }
        if self.stdout.is_some() && (printed.is_some() || inner.is_empty()) {
            let all =
                || alternatives.iter().chain([&filter]).map(|it| self.found(starts, it)).collect::<Result<Vec<_>>>();
            let found = printed.map(|printed| vec![printed]).map_or_else(all, Ok)?.concat();
            self.write(&(found.join("\n") + "\n"))?;
        }
        Ok(inner)
    }

    fn found(&mut self, starts: &[String], filter: &Filter) -> Result<Vec<String>> {
        let any = [STAR.to_string()];
        let mut found = Vec::new();
        for start in starts {
            for name in if filter.names.is_empty() { &any } else { &filter.names[..] } {
                self.spend(start.len() + name.len() + STEP)?;
                found.push(match name {
                    _ if filter.only_starts => start.clone(),
                    name if filter.is_narrow && *name == any[0] => format!("{start}/{DEEP}/{NAME}"),
                    name => format!("{start}/{DEEP}/{name}"),
                });
            }
        }
        Ok(found)
    }
}

fn is_narrowing(test: &str) -> bool {
    test.starts_with("-newer")
        || word::is_in(
            test,
            "-empty -size -mtime -mmin -atime -amin -ctime -cmin -regex -iregex -perm -executable -xtype -lname \
             -inum -samefile -links -nouser",
        )
}
