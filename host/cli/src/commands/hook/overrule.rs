//! Where the user overrules an extension: by `hookwell allow`, or by a pause.

use hookwell_agents::Moment;
use hookwell_host::{Gates, Objection};

use super::visit::Visit;
use crate::allowances::{Allowance, Subject};

impl Visit<'_> {
    /// The gates without the extensions that the user has let this past.
    pub(super) fn excusing(&self, allowances: &[Allowance]) -> Gates {
        self.gates().without(&allowances.iter().map(|it| it.extension.as_str()).collect::<Vec<_>>())
    }

    /// Uses up one allowance for each extension, for what no other stops. Objects if one is gone by now.
    pub(super) fn spend(&self, allowances: &[Allowance]) -> Option<Objection> {
        let extensions: std::collections::BTreeSet<_> = allowances.iter().map(|it| &it.extension).collect();
        let is_paid = |extension: &&String| {
            let own = || allowances.iter().filter(|it| it.extension == **extension);
            own().any(|it| it.always) || own().any(|it| it.remove(&self.embedded.dirs))
        };
        let objection = || Objection::of_host("The user allowed it once, and another call has used that.");
        (!extensions.iter().all(is_paid)).then(objection)
    }

    /// Gives the user, and not the model, the id with which to allow what an extension denied.
    pub(super) fn offer_to_allow(&mut self, subject: Subject<'_>, objection: &Objection) {
        let dirs = &self.embedded.dirs;
        if let Some(extension) = &objection.extension
            && let Ok(id) = subject.denied(dirs, extension)
        {
            let allow = dirs.advice(&format!("allow {id}"));
            self.outcome
                .answer
                .messages
                .push(format!("Hookwell: to let this past {extension} once, run {allow} in another terminal."));
            self.outcome.id = Some(id);
        }
    }

    pub(super) fn tell_of_pause(&mut self, notice: &str) {
        if matches!(self.event.moment, Moment::SessionStart | Moment::Prompt | Moment::BeforeTool) {
            self.outcome.answer.messages.push(notice.into());
        }
    }
}
