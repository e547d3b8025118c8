//! Native hooks' part in an event.

use hookwell_agents::hooks::Spill;
use hookwell_agents::{Effect, Moment};
use hookwell_host::hooks::{Hooked, Occasion};

use super::visit::Visit;

impl Visit<'_> {
    /// Runs the hooks for the event. That must happen once for each.
    pub(super) async fn hooks(&mut self, occasion: Occasion<'_>) -> Hooked {
        let hooked = self.gates().hooks(occasion).await;
        self.heed(hooked)
    }

    /// Puts into the answer what means the same at every event.
    pub(super) fn heed(&mut self, mut hooked: Hooked) -> Hooked {
        self.outcome.answer.context.append(&mut hooked.context);
        self.outcome.answer.halt =
            hooked.halt.as_ref().map(|objection| self.outcome.for_user(self.embedded, objection));
        hooked
    }

    /// Adds what async hooks have left, and all hooks' messages. Returns their warnings.
    pub(super) fn finish_hooks(&mut self) -> Vec<String> {
        let (event, gates, answer) = (self.event, self.gates(), &mut self.outcome.answer);
        // Their supervisors have logged the async ones.
        self.outcome.hooks = self.embedded.take_hook_answers();
        let reaches_the_model = event.moment.takes_context(event.agent)
            && event.subagent_id.is_none()
            && answer.halt.is_none()
            && !matches!((event.moment, &answer.effect), (Moment::Prompt | Moment::BeforeTool, Effect::Deny(_)));
        // Nobody reads the answer at a session's end.
        if event.moment != Moment::SessionEnd {
            answer.context.extend(gates.finished_hooks(reaches_the_model));
        }
        answer.spill(&Spill::new(self.embedded.dirs.spill()));
        let finished = self.embedded.take_hook_answers();
        let all = || self.outcome.hooks.iter().chain(&finished);
        answer.messages.extend(all().flat_map(|hook| hook.messages.iter().cloned()));
        all().flat_map(|hook| hook.warnings.iter().cloned()).collect()
    }
}
