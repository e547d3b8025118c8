//! Follows what a line reads of credentials, and objects if that is shown, copied or handed on whole.

use std::cell::RefCell;

use guard_host::Links;
use hookwell_shell::leaks::{self, Sources};
use hookwell_shell::{Start, path, word};

use crate::judge::Judge;

struct Credentials<'a> {
    judge: &'a Judge<'a>,
    links: RefCell<Links<'a>>,
    /// The last one that was read and holds secrets.
    read: RefCell<String>,
}

impl Sources for Credentials<'_> {
    fn file(&self, joined: &str) -> Option<String> {
        let resolved = || self.links.borrow_mut().follow(joined);
        let is_credential = |path: &String| self.judge.is_credential(path);
        let path = Some(path::normalize(joined)).filter(is_credential).or_else(|| resolved().filter(is_credential))?;
        self.judge.stand_in(&path).inspect(|_| *self.read.borrow_mut() = path)
    }
}

pub(crate) fn check(source: &str, start: &Start, judge: &mut Judge) {
    let credentials = Credentials { judge, links: Links::new(judge.host).into(), read: RefCell::default() };
    let leaks = leaks::follow(source, start, &credentials);
    let (path, rule) = (credentials.read.into_inner(), judge.settings.read_credentials);
    // One secret may go where no commit takes it.
    let is_private =
        |file: &str| judge.is_in_temp(file) || judge.host.status(file).is_some_and(|it| it.ignored && !it.tracked);
    let mut copies =
        leaks.copies.iter().filter(|(file, is_whole)| !judge.is_credential(file) && (*is_whole || !is_private(file)));
    let copy = copies.next().map(|(file, _)| file);
    let (rule, what) = match (copy, &leaks.receiver) {
        _ if leaks.is_shown => (rule, "show them".into()),
        (Some(copy), _) => (rule, format!("copy them to `{}`", word::shown(copy))),
        (_, Some(program)) => (rule, format!("hand all of them to `{}`", word::shown(program))),
        _ if leaks.problem.is_some() && !path.is_empty() => {
            (rule.at_most_ask(), "need more checking than is possible".into())
        }
        _ => return,
    };
    let instead = crate::judge::instead_of_reading(&path);
    judge.object(rule, format_args!("`{}` holds credentials, and this would {what}. {instead}", word::shown(&path)));
}
