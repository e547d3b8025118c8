//! `context`: joined in order, within a budget.

use super::Gates;
use super::dispatch::Gate;
use crate::extension::Added;
use crate::limits::BYTES_PER_TOKEN;
use crate::native::{Call, async_trait};
use crate::{Contributor, Failure, Grant, MomentName, Slot, ToolCall, ToolOutput, ToolRequest, text};

/// Adds text to the model's prompt.
#[async_trait]
pub trait Context: Send + Sync {
    /// Returns text for any of the slots, or nothing.
    async fn context(&self, call: &Call, moment: Moment<'_>) -> Result<Vec<(Slot, String)>, Failure>;
}

/// When context is asked for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Moment<'a> {
    /// A thread starts or resumes.
    ThreadStart,
    /// A thread was compacted.
    Compaction,
    /// A turn starts.
    #[non_exhaustive]
    TurnStart {
        /// The user's prompt. Needs `see:prompts`.
        prompt: Option<&'a str>,
    },
    /// A tool has run.
    #[non_exhaustive]
    AfterTool {
        /// The call. All but its id, name and kind needs `see:tool-input`.
        call: &'a ToolCall,
        /// The output, as rewritten. Needs `see:tool-output`.
        output: Option<&'a ToolOutput>,
    },
}

impl Moment<'_> {
    /// Which it is.
    pub fn name(self) -> MomentName {
        match self {
            Self::ThreadStart => MomentName::ThreadStart,
            Self::Compaction => MomentName::Compaction,
            Self::TurnStart { .. } => MomentName::TurnStart,
            Self::AfterTool { .. } => MomentName::AfterTool,
        }
    }
}

/// One extension's or native hook's text for one slot of the prompt.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fragment {
    /// Whose it is.
    pub extension: String,
    /// Where it goes.
    pub slot: Slot,
    text: String,
    budget: usize,
    by_hook: bool,
}

impl Fragment {
    pub(crate) fn of_hook(hook: &str, text: &str) -> Self {
        Self { extension: hook.into(), slot: Slot::UserContext, text: text.into(), budget: text.len(), by_hook: true }
    }

    /// A rewriter's note to the model. `None` if it is blank.
    pub(crate) fn of_note(extension: &Added, note: &str) -> Option<Self> {
        fragments(extension, vec![(Slot::UserContext, note.into())]).ok()?.pop()
    }

    /// The extension and the text within its budget, to be kept until the model can be told.
    pub(crate) fn put_off(self) -> (String, String) {
        let text = text::cut_middle(&self.text, self.budget).into();
        (self.extension, text)
    }

    pub(crate) fn taken_up((extension, text): (String, String)) -> Self {
        Self { extension, slot: Slot::UserContext, budget: text.len(), text, by_hook: false }
    }

    /// Whether it is a native hook's. That is the user's own, so its text has no markers.
    pub fn is_from_hook(&self) -> bool {
        self.by_hook
    }

    fn within(&self, max: usize) -> String {
        if self.by_hook {
            text::cut_middle(&self.text, max).into()
        } else {
            text::label(&self.extension, &self.text, max)
        }
    }

    /// The text as a model should get it: within the extension's budget, between markers with its name.
    pub fn for_model(&self) -> String {
        self.within(self.budget)
    }

    /// Joins fragments, in order, into at most `max` bytes. The longest are cut first, and no marker is.
    pub fn join(fragments: &[Self], max: usize) -> String {
        let markers: usize = fragments.iter().map(|it| it.within(0).len() + 1).sum();
        let sizes: Vec<_> = fragments.iter().map(|it| it.text.len().min(it.budget)).collect();
        let Some(room) = max.checked_sub(markers) else {
            return Self::join(&fragments[..fragments.len() - 1], max);
        };
        fragments.iter().zip(share(room, &sizes)).map(|(it, size)| it.within(size)).collect::<Vec<_>>().join("\n")
    }
}

/// Shares `budget` out, so that each gets what it wants or as much as any other.
fn share(mut budget: usize, wants: &[usize]) -> Vec<usize> {
    let mut order: Vec<_> = (0..wants.len()).collect();
    order.sort_by_key(|&index| wants[index]);
    let mut shares = vec![0; wants.len()];
    for (served, index) in order.into_iter().enumerate() {
        shares[index] = wants[index].min(budget / (wants.len() - served));
        budget -= shares[index];
    }
    shares
}

/// One fragment for each slot that has text, so that markers cannot multiply the budget.
fn fragments(extension: &Added, given: Vec<(Slot, String)>) -> Result<Vec<Fragment>, Failure> {
    let mut fragments = Vec::new();
    for &slot in Slot::ALL {
        let texts = given.iter().filter(|(to, text)| *to == slot && !text.trim().is_empty());
        let text = text::defused(&texts.map(|(_, text)| text.trim()).collect::<Vec<_>>().join("\n\n"));
        if !text.is_empty() {
            if slot != Slot::UserContext {
                extension.require(&Grant::DeveloperContext)?;
            }
            fragments.push(Fragment { extension: extension.name().into(), slot, text, budget: 0, by_hook: false });
        }
    }
    let sizes: Vec<_> = fragments.iter().map(|fragment| fragment.text.len()).collect();
    let budgets = share(extension.limits.context_tokens.saturating_mul(BYTES_PER_TOKEN), &sizes);
    Ok(fragments.into_iter().zip(budgets).map(|(fragment, budget)| Fragment { budget, ..fragment }).collect())
}

impl Gates {
    /// Context for a thread that starts or resumes.
    pub async fn context_at_thread_start(&self) -> Vec<Fragment> {
        self.context(Moment::ThreadStart).await
    }

    /// Context for a thread that was compacted.
    pub async fn context_after_compaction(&self) -> Vec<Fragment> {
        self.context(Moment::Compaction).await
    }

    /// Context for a turn that starts.
    pub async fn context_at_turn_start(&self, prompt: Option<&str>) -> Vec<Fragment> {
        self.context(Moment::TurnStart { prompt }).await
    }

    /// Context after a tool call. Rewrite the output first.
    pub async fn context_after_tool(&self, request: &ToolRequest, output: &ToolOutput) -> Vec<Fragment> {
        if self.wanting(Contributor::Context, Some(self.kind(request))).next().is_none() {
            return Vec::new();
        }
        self.context(Moment::AfterTool { call: &self.describe_anyhow(request), output: Some(output) }).await
    }

    async fn context(&self, moment: Moment<'_>) -> Vec<Fragment> {
        let mut gate = Gate::new(Contributor::Context, "contribute");
        if let Moment::AfterTool { call, .. } = moment {
            gate = gate.about(&call.name, call.kind);
        }
        let mut all = Vec::new();
        for extension in self.each(gate).filter(|it| it.manifest.wants_moment(moment.name())) {
            let contribute = |call: Call| async move {
                let view;
                let moment = match moment {
                    Moment::TurnStart { prompt } => {
                        Moment::TurnStart { prompt: extension.sees(&Grant::SeePrompts, prompt) }
                    }
                    Moment::AfterTool { call, output } => {
                        view = extension.view(call);
                        Moment::AfterTool { call: &view, output: extension.sees(&Grant::SeeToolOutput, output) }
                    }
                    public => public,
                };
                fragments(extension, call.context().context(&call, moment).await?)
            };
            let added =
                self.call(extension, gate, |new| (if new.is_empty() { "none" } else { "add" }, None), contribute);
            all.extend(added.await.unwrap_or_default());
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn joined_fragments_fit_and_keep_their_markers(sizes in prop::collection::vec(1usize..300, 0..6), max in 0usize..1500) {
            let fragment = |&size| Fragment { extension: "x".into(), slot: Slot::UserContext, text: "a".repeat(size), budget: size, by_hook: false };
            let fragments: Vec<_> = sizes.iter().map(fragment).collect();
            let whole = fragments.iter().map(Fragment::for_model).collect::<Vec<_>>().join("\n");
            let joined = Fragment::join(&fragments, max);
            prop_assert!(joined.len() <= max);
            prop_assert_eq!(joined.matches("<extension").count(), joined.matches("</extension>").count());
            prop_assert!(whole.len() >= max || joined == whole);
        }
    }
}
