//! A stop: the turn ends, and the thread is idle.

use hookwell_agents::Effect;
use hookwell_host::Fragment;
use hookwell_host::hooks::{self, Occasion};

use super::visit::Visit;

impl Visit<'_> {
    /// The agent waits for the answer, so the turn is as good as reserved, and one proposal is enough.
    pub(super) async fn stop(&mut self, last_message: Option<&str>) {
        let hooked = self.hooks(Occasion::Stop { last_message, in_a_row: self.record.turns_in_a_row() }).await;
        if !self.record.is_open() || self.event.subagent_id.is_some() {
            return;
        }
        let agent_turn = self.event.turn_id.as_deref();
        self.update(|record| record.stop_turn(agent_turn, last_message)).await;
        // Without a record to count in, nothing would end the continuations.
        if self.record.id.is_none() || self.unsaved.is_some() || self.record.is_in_turn() || hooked.halt.is_some() {
            return;
        }
        let most = self.event.agent.most_continuations().filter(|most| self.record.stops_without_call >= *most);
        if let Some(objection) = hooked.continuation() {
            if let Some(most) = most {
                return self.tell_of_limit(most);
            }
            self.update(|record| {
                record.start_idle_turn(hooks::STARTER);
                record.expect_continuation(&objection.reason);
            })
            .await;
            self.outcome.answer.effect = Effect::Block(self.outcome.for_user(self.embedded, objection));
            return;
        }
        let gates = self.gates();
        gates.thread_idle().await;

        let Some(in_a_row) = self.record.may_idle() else { return };
        let Some(offer) = gates.propose(in_a_row).await else { return };
        if let Some(most) = most {
            return self.tell_of_limit(most);
        }
        if !gates.confirm(&offer).await {
            return;
        }
        let started = self.update(|record| {
            let undisturbed = record.may_idle() == Some(in_a_row);
            undisturbed.then(|| record.start_idle_turn(offer.extension()))
        });
        if started.await.is_none() {
            return;
        }
        // No agent has a prompt event for this turn at which context could be added.
        let context = self.gates().context_at_turn_start(None).await;
        let parts: Vec<_> =
            [offer.prompt().text().into()].into_iter().chain(context.iter().map(Fragment::for_model)).collect();
        let prompt = parts.join("\n");
        self.update(|record| record.expect_continuation(&prompt)).await;
        if self.unsaved.is_none() {
            self.outcome.answer.effect = Effect::Continue(prompt);
        }
    }

    /// The agent would ignore one more continuation, and its turn would never end.
    fn tell_of_limit(&mut self, most: u32) {
        let agent = self.event.agent;
        let message = format!("Hookwell: {agent} stops after {most} continuations in a row with no tool call.");
        self.outcome.answer.messages.push(message);
    }
}
