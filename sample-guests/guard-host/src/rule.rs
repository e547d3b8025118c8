//! A guard's rules: each is a setting that says what happens when it applies.

use hookwell_guest::Decision;
use serde::Deserialize;

use crate::Host;

/// What a rule does when it applies, from the mildest.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
pub enum Action {
    /// Nothing.
    #[default]
    Pass,
    /// The user decides.
    Ask,
    /// The call is refused.
    Deny,
}

/// One rule. The stricter of two is the greater.
#[derive(Clone, Copy, Debug, Default, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(from = "Action")]
pub struct Rule {
    /// What the user has set.
    pub action: Action,
    /// Its setting, with `_` for `-`.
    #[serde(skip)]
    pub name: &'static str,
}

impl From<Action> for Rule {
    fn from(action: Action) -> Self {
        Self { action, name: "" }
    }
}

impl Rule {
    /// For a call to which it only may apply.
    pub fn at_most_ask(self) -> Self {
        Self { action: self.action.min(Action::Ask), ..self }
    }

    /// The decision, for which it is named to the host.
    pub fn decide(self, reason: String, host: &dyn Host) -> Decision {
        if self.action == Action::Pass {
            return Decision::Pass;
        }
        host.cite(&self.name.replace('_', "-"));
        if self.action == Action::Ask { Decision::Ask(reason) } else { Decision::Deny(reason) }
    }
}

/// Defines a guard's `Settings`: its rules, each of which knows its name, and then its other settings.
#[macro_export]
macro_rules! settings {
    ($($rule:ident),+; $($other:ident: $type:ty),*) => {
        #[derive(serde::Deserialize)]
        #[serde(rename_all = "kebab-case")]
        pub(crate) struct Settings {
            $(pub(crate) $rule: $crate::Rule,)+
            $(pub(crate) $other: $type,)*
        }

        impl Settings {
            pub(crate) fn load() -> hookwell_guest::Result<Self> {
                let mut settings: Self = hookwell_guest::settings::all()?;
                $(settings.$rule.name = stringify!($rule);)+
                Ok(settings)
            }
        }
    };
}
