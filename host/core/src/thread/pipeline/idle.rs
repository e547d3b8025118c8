//! A stop: the turn ends, and the thread is idle.

use super::Pipeline;
use crate::hooks::{Occasion, STARTER};
use crate::thread::event::AgentEvent;
use crate::thread::response::Action;
use crate::{Fragment, Gates, Offer, Unchecked};

/// Whether a proposal may become the next turn.
pub(crate) enum Reservation {
    Held,
    /// The turn is reserved only now, so the proposal may be stale, and is asked for again.
    Taken,
    Refused,
}

/// Tells extensions that the thread is idle, unless they `know`, and returns the confirmed proposal, if any.
/// `in_a_row` is `None` where no turn may follow. `work` is what remains to be checked, before and after.
pub(crate) async fn find_idle_turn(
    gates: &Gates,
    know: &mut bool,
    in_a_row: Option<u32>,
    work: &mut Unchecked,
    reserve: impl FnOnce(&Offer) -> Reservation,
) -> Option<Offer> {
    if !*know {
        gates.thread_idle().await;
        *know = true;
    }
    // A check may take minutes, so it is not asked again.
    if let Some(offer) = gates.check_stop(work, in_a_row?).await {
        return (!matches!(reserve(&offer), Reservation::Refused)).then_some(offer);
    }
    *work = Unchecked::default();
    let first = gates.propose(in_a_row?).await?;
    let offer = match reserve(&first) {
        Reservation::Held => first,
        Reservation::Taken => gates.propose(in_a_row?).await?,
        Reservation::Refused => return None,
    };
    gates.confirm(&offer).await.then_some(offer)
}

impl Pipeline<'_> {
    pub(super) async fn stop(&mut self, event: &AgentEvent, last_message: Option<&str>) {
        let (in_a_row, is_over, stops) = self
            .update(|state| {
                let is_own = state.session.is_some() && event.subagent_id.is_none();
                let in_a_row = state.idle_turns;
                if is_own {
                    state.stop_turn(event.turn_id.as_deref(), last_message);
                }
                (in_a_row, is_own && state.turn.is_none(), state.stops_without_call)
            })
            .await;
        let hooked = self.hooks(Occasion::Stop { last_message, in_a_row }).await;
        // Without a state to count in, nothing would end the continuations.
        if !is_over || !self.keeper.is_kept() || hooked.halt.is_some() {
            return;
        }
        match hooked.continuation().cloned() {
            Some(objection) if self.can_go_on(stops) => {
                self.update(|state| {
                    state.start_idle_turn(STARTER);
                    state.expect_continuation(&objection.reason);
                })
                .await;
                self.response.object(Action::Block, objection.to_string(), objection);
            }
            None if self.capabilities.idles_at_stop => self.idle().await,
            _ => {}
        }
    }

    /// The agent waits for the answer, so the turn is as good as reserved.
    pub(super) async fn idle(&mut self) {
        let (in_a_row, stops, mut work) =
            self.update(|state| (state.may_idle(), state.stops_without_call, state.unchecked.clone())).await;
        let (gates, in_a_row) = (self.keeper.gates(), in_a_row.filter(|_| self.keeper.is_kept()));
        let reserve = |offer: &Offer| {
            self.response.proposal = Some(offer.prompt());
            if self.can_go_on(stops) { Reservation::Held } else { Reservation::Refused }
        };
        let Some(offer) = find_idle_turn(&gates, &mut false, in_a_row, &mut work, reserve).await else { return };
        let started = self.update(|state| {
            (state.may_idle() == in_a_row).then(|| {
                state.unchecked = work;
                state.start_idle_turn(offer.extension())
            })
        });
        if started.await.is_none() {
            return;
        }
        let mut context = self.keeper.gates().context_at_turn_start(None).await;
        // The answer to a stop has room only for the prompt.
        if !self.capabilities.idles_at_stop {
            self.response.context.append(&mut context);
        }
        let parts: Vec<_> =
            [offer.prompt().text().into()].into_iter().chain(context.iter().map(Fragment::for_model)).collect();
        let prompt = parts.join("\n");
        self.update(|state| state.expect_continuation(&prompt)).await;
        if self.keeper.is_kept() {
            (self.response.action, self.response.reason) = (Action::Continue, prompt);
        }
    }

    /// An agent that ignored a continuation would leave its turn open for ever.
    fn can_go_on(&mut self, stops: u32) -> bool {
        let most = self.capabilities.continuations;
        if stops >= most {
            let notice = format!("Hookwell: this agent stops after {most} continuations in a row with no tool call.");
            self.response.notices.push(notice);
        }
        stops < most
    }
}
