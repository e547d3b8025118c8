//! What a thread has used, and who has been told.

use serde::{Deserialize, Serialize};

use crate::settings::{Count, Settings};

/// Tokens in each way of counting, so that the setting can change while a thread runs.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Counts {
    pub(crate) uncached: u64,
    pub(crate) all: u64,
    pub(crate) output: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Meter {
    total: Counts,
    /// The total at the last reset.
    start: Counts,
    /// What the user has added to both limits.
    added: u64,
    model_knows: Stage,
    user_knows: Stage,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Serialize, Deserialize)]
pub(crate) enum Stage {
    #[default]
    Within,
    Low,
    Spent,
}

/// A meter as the settings read it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Reading {
    pub(crate) used: u64,
    pub(crate) count: Count,
    pub(crate) warn_limit: Option<u64>,
    pub(crate) hard_limit: Option<u64>,
}

impl Meter {
    /// Checkpoints may repeat or come out of order, so the highest total stands.
    pub(crate) fn record(&mut self, total: Counts) {
        self.total = Counts {
            uncached: self.total.uncached.max(total.uncached),
            all: self.total.all.max(total.all),
            output: self.total.output.max(total.output),
        };
    }

    pub(crate) fn read(&self, settings: &Settings) -> Reading {
        let pick = |counts: Counts| match settings.count {
            Count::Uncached => counts.uncached,
            Count::All => counts.all,
            Count::Output => counts.output,
        };
        let [warn_limit, hard_limit] = settings.limits().map(|limit| Some(limit?.saturating_add(self.added)));
        Reading { used: pick(self.total) - pick(self.start), count: settings.count, warn_limit, hard_limit }
    }

    pub(crate) fn reset(&mut self) {
        *self = Self { total: self.total, start: self.total, ..Self::default() };
    }

    /// Gives `tokens` more, however far the thread has overshot its limit.
    pub(crate) fn extend(&mut self, tokens: u64, settings: &Settings) {
        let reading = self.read(settings);
        let overshoot = reading.hard_limit.or(reading.warn_limit).map_or(0, |limit| reading.used.saturating_sub(limit));
        self.added = self.added.saturating_add(overshoot).saturating_add(tokens);
        (self.model_knows, self.user_knows) = Default::default();
    }

    /// The reading, if it has reached a stage that the model has not heard of.
    pub(crate) fn news_for_model(&mut self, settings: &Settings) -> Option<Reading> {
        self.read(settings).news(&mut self.model_knows)
    }

    pub(crate) fn news_for_user(&mut self, settings: &Settings) -> Option<Reading> {
        self.read(settings).news(&mut self.user_knows)
    }
}

impl Reading {
    pub(crate) fn stage(&self) -> Stage {
        match [self.warn_limit, self.hard_limit].map(|limit| limit.is_some_and(|limit| self.used >= limit)) {
            [_, true] => Stage::Spent,
            [true, false] => Stage::Low,
            [false, false] => Stage::Within,
        }
    }

    /// `known` follows the stage down too, so that a limit that was raised is warned of again.
    fn news(self, known: &mut Stage) -> Option<Self> {
        (self.stage() > std::mem::replace(known, self.stage())).then_some(self)
    }
}
