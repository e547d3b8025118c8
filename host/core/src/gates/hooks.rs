//! Native hooks: they run in parallel, and their answers merge in configured order.

use super::Gates;
use crate::hooks::{HookAnswer, HookDecision, Hooked, MAX_CONTINUATIONS, Occasion};
use crate::{Fragment, Json, Objection, Ruling, ToolRequest, Verdict, clock};

impl Gates {
    /// Runs the native hooks. [`before_tool`](Self::before_tool) and [`review`](Self::review) run their own,
    /// so that guards judge a new input.
    pub async fn hooks(&self, occasion: Occasion<'_>) -> Hooked {
        let Some(hooks) = self.host.hooks.as_ref().filter(|_| self.with_hooks) else { return Hooked::default() };
        let mut answers = hooks.run(&self.place, occasion, clock::time_for_outside(self.end)).await;
        if let Occasion::Stop { in_a_row: in_a_row @ MAX_CONTINUATIONS.., .. } = occasion {
            for answer in answers.iter_mut().filter(|answer| matches!(answer.decision, HookDecision::Deny(_))) {
                answer.decision = HookDecision::Pass;
                let hook = &answer.hook;
                answer.messages.push(format!("Stopped after {in_a_row} continuations, though {hook} still objects."));
            }
        }
        self.merged(answers)
    }

    /// What background hooks that have ended add to the prompt. They decide nothing. Without
    /// `with_context` only those are collected that add none, for the observer.
    pub fn finished_hooks(&self, with_context: bool) -> Vec<Fragment> {
        let finished = self.host.hooks.as_ref().map(|hooks| hooks.take_finished(&self.place, with_context));
        self.merged(finished.unwrap_or_default()).context
    }

    /// As [`before_tool`](Self::before_tool), with what else native hooks said: that they allow the call,
    /// halt the turn or add context. Rewriters' notes to the model come first in that.
    pub async fn before_tool_in_full(&self, request: &mut ToolRequest) -> Hooked {
        let mut notes = Vec::new();
        let mut tool = match self.rewrite_input(request, &mut notes).await {
            Ok(tool) => tool,
            Err(objection) => return Hooked { verdict: Verdict::Deny(objection), ..Hooked::default() },
        };
        let mut hooked = self.hooks(Occasion::BeforeTool(request)).await;
        if let Some(input) = &hooked.input {
            (request.input, tool) = (input.clone(), None);
        }
        hooked.verdict = self.judge(request, tool, hooked.verdict).await;
        hooked.allowed &= hooked.verdict == Verdict::Pass;
        hooked.context.splice(..0, notes);
        hooked
    }

    /// When the agent would ask the user `prompt` about a call: native hooks and approvers may claim it. None can
    /// allow a call that a guard asked about. If hooks allow it with another input, guards judge that, and the
    /// request has it.
    pub async fn review(&self, request: &mut ToolRequest, prompt: &str, guard_asked: bool) -> Ruling {
        let Hooked { mut verdict, allowed, halt, input, .. } = self.hooks(Occasion::Permission(request)).await;
        let mut reviewed = request.clone();
        if let Some(input) = input.filter(|_| allowed) {
            reviewed.input = input;
            verdict = self.judge(&reviewed, None, verdict).await;
        }
        let by_hooks = match (verdict, halt) {
            (Verdict::Deny(objection), Some(_)) | (_, Some(objection)) => Ruling::Abort(objection),
            (Verdict::Deny(objection), None) => Ruling::Deny(objection),
            (Verdict::Ask(objection), None) => Ruling::Ask(Some(objection)),
            (Verdict::Pass, None) if allowed && !guard_asked => Ruling::Allow,
            (Verdict::Pass, None) => Ruling::Ask(None),
        };
        let ruling = by_hooks.or_weightier(self.claims(&reviewed, prompt, guard_asked).await);
        if ruling == Ruling::Allow {
            *request = reviewed;
        }
        ruling
    }

    fn merged(&self, mut answers: Vec<HookAnswer>) -> Hooked {
        let hooked = merge(&mut answers);
        self.recorded.iter().for_each(|recorded| crate::lock(recorded).1.extend(answers.iter().cloned()));
        if let Some(observer) = &self.host.hook_observer {
            answers.into_iter().for_each(|answer| observer(&self.place, answer));
        }
        hooked
    }
}

/// A rewrite that is not used is taken out of its answer, which gets a warning and allows nothing.
fn merge(answers: &mut [HookAnswer]) -> Hooked {
    let mut all = Hooked::default();
    let withholding = answers.iter().find(|answer| answer.withholds && answer.output.is_some());
    let mut rewriter = withholding.map(|answer| all.take_rewrite(answer));
    for answer in answers.iter_mut() {
        let objection = |reason: &str| Objection::of_hook(&answer.hook, reason);
        match (&mut all.verdict, &answer.decision) {
            (Verdict::Deny(first), HookDecision::Deny(reason)) => first.reason += &format!("\n{reason}"),
            (_, HookDecision::Deny(reason)) => all.verdict = Verdict::Deny(objection(reason)),
            (Verdict::Pass, HookDecision::Ask(reason)) => all.verdict = Verdict::Ask(objection(reason)),
            _ => {}
        }
        all.halt = all.halt.or(answer.halt.as_deref().map(objection));
        all.context.extend(answer.context.as_deref().map(|text| Fragment::of_hook(&answer.hook, text)));

        let dropped = match answer.input.as_ref().map(|input| Json::object(input.as_str(), &[])).transpose() {
            Err(_) => Some(format!("The new input from {} is no JSON object.", answer.hook)),
            Ok(None) if answer.output.is_none() => None,
            Ok(input) => {
                answer.input = input;
                let first = rewriter.get_or_insert_with(|| all.take_rewrite(answer));
                ((&all.input, &all.output) != (&answer.input, &answer.output))
                    .then(|| format!("The rewrite by {} is not used, as {first} comes first.", answer.hook))
            }
        };
        match dropped {
            Some(warning) => {
                (answer.input, answer.output, answer.response) = (None, None, None);
                answer.warnings.push(warning);
            }
            None => all.allowed |= answer.decision == HookDecision::Allow,
        }
    }
    all.allowed &= all.verdict == Verdict::Pass;
    all
}

impl Hooked {
    /// Returns whose it is.
    fn take_rewrite(&mut self, answer: &HookAnswer) -> String {
        (self.input, self.output) = (answer.input.clone(), answer.output.clone());
        self.response = answer.response.clone();
        answer.hook.clone()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    #[test]
    fn an_allow_goes_with_an_input_that_cannot_be_used() {
        let answer =
            HookAnswer { decision: HookDecision::Allow, input: Some(json!("ls").into()), ..HookAnswer::new("hook") };
        assert!(!merge(&mut [answer]).allowed);
    }

    #[test]
    fn withholding_an_output_beats_an_earlier_rewrite() {
        let answer =
            |text: &str, withholds| HookAnswer { output: Some(vec![text.into()]), withholds, ..HookAnswer::new(text) };
        let mut answers = [answer("trimmed", false), answer("withheld", true), answer("later", true)];
        assert_eq!(merge(&mut answers).output.unwrap(), ["withheld"]);
        assert_eq!(answers.map(|answer| answer.warnings.len()), [1, 0, 1]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_strictest_decision_and_the_first_rewrite_win(
            given in prop::collection::vec((0usize..4, prop::option::of(0u8..3)), 0..6),
        ) {
            let decisions = [HookDecision::Pass, HookDecision::Allow, HookDecision::Ask("a".into()), HookDecision::Deny("d".into())];
            let answer = |&(decision, input): &(usize, Option<u8>)| HookAnswer {
                decision: decisions[decision].clone(),
                input: input.map(|n| json!({"n": n}).into()),
                ..HookAnswer::new("hook")
            };
            let mut answers: Vec<_> = given.iter().map(answer).collect();
            let all = merge(&mut answers);
            let rank = match all.verdict { Verdict::Deny(_) => 3, Verdict::Ask(_) => 2, Verdict::Pass => all.allowed.into() };
            let first = given.iter().find_map(|it| it.1);
            let counting = given.iter().filter(|(decision, input)| *decision != 1 || input.is_none() || *input == first);
            prop_assert_eq!(rank, counting.map(|it| it.0).max().unwrap_or(0));
            prop_assert_eq!(all.input, first.map(|n| json!({"n": n}).into()));
            for (answer, (_, input)) in answers.iter().zip(&given) {
                prop_assert_eq!(!answer.warnings.is_empty(), input.is_some() && *input != first);
            }
        }
    }
}
