//! Contributors written in Rust, which run in the embedder's process beside
//! sandboxed ones. The traits mirror the contract's interfaces.
//!
//! ```
//! use std::sync::Arc;
//! use hookwell_host::native::{Call, Contributors, Decision, Guard, async_trait};
//! use hookwell_host::{Extension, Failure, ToolCall};
//!
//! struct NoSudo;
//!
//! #[async_trait]
//! impl Guard for NoSudo {
//!     async fn check(&self, _: &Call, tool: &ToolCall) -> Result<Decision, Failure> {
//!         let sudo = tool.command.as_ref().is_some_and(|command| command.starts_with("sudo "));
//!         Ok(if sudo { Decision::Deny("Work without root.".into()) } else { Decision::Pass })
//!     }
//! }
//!
//! let manifest = r#"
//!     name = "no-sudo"
//!     version = "1.0.0"
//!     description = "Denies sudo"
//!     grants = ["see:tool-input", "deny"]
//! "#;
//! let extension = Extension::native(manifest.parse()?, Contributors::new().guard(Arc::new(NoSudo)));
//! # Ok::<(), hookwell_host::Error>(())
//! ```

use std::sync::Arc;

pub use async_trait::async_trait;

use crate::Contributor;
pub use crate::call::Call;
pub use crate::gates::{
    approval::Approval, approval::Claim, commands::Commands, config::Config, config::ConfigChange, context::Context,
    events::Events, guard::Decision, guard::Guard, guard::PromptGuard, idle_turn::IdleTurn, idle_turn::Proposal,
    output_rewriter::OutputRewriter, rewriter::Rewrite, rewriter::Rewriter, stop_check::StopCheck,
    thread_lifecycle::ThreadLifecycle, token_usage::TokenUsage, tool_lifecycle::ToolLifecycle, tools::Tools,
    turn_item::TurnItem, turn_lifecycle::TurnLifecycle,
};
use crate::sandbox::Guest;

/// Calls a macro with each contributor's module and type name.
macro_rules! each_contributor {
    ($then:ident) => {
        $then! {
            guard Guard, prompt_guard PromptGuard, rewriter Rewriter, output_rewriter OutputRewriter,
            approval Approval, thread_lifecycle ThreadLifecycle, turn_lifecycle TurnLifecycle,
            tool_lifecycle ToolLifecycle, context Context, config Config, token_usage TokenUsage, tools Tools,
            turn_item TurnItem, idle_turn IdleTurn, stop_check StopCheck, events Events, commands Commands,
        }
    };
}
pub(crate) use each_contributor;

macro_rules! contributors {
    ($($field:ident $name:ident,)+) => {
        /// The contributors of one native extension. One value may serve as several.
        #[derive(Clone, Default)]
        #[must_use]
        pub struct Contributors {
            $($field: Option<Arc<dyn $name>>,)+
        }

        impl Contributors {
            /// None yet.
            pub fn new() -> Self {
                Self::default()
            }

            $(
                #[doc = concat!("Sets the [`", stringify!($name), "`].")]
                pub fn $field(mut self, contributor: Arc<dyn $name>) -> Self {
                    self.$field = Some(contributor);
                    self
                }
            )+

            pub(crate) fn has(&self, contributor: Contributor) -> bool {
                match contributor {
                    $(Contributor::$name => self.$field.is_some(),)+
                }
            }

            pub(crate) fn of_guest(guest: &Arc<Guest>) -> Self {
                Self { $($field: guest.exports(Contributor::$name).then(|| guest.clone() as _),)+ }
            }
        }

        /// Each gives the contributor that the gate has just found on the extension.
        impl Call {
            $(pub(crate) fn $field(&self) -> &dyn $name {
                self.extension().contributors.$field.as_deref().expect("only extensions that have it are called")
            })+
        }
    };
}
each_contributor!(contributors);
