//! The one macro line of an extension.

/// Exports a type's contributors, and embeds the `hookwell.toml` that lies
/// beside `Cargo.toml`.
///
/// `export!(Secrets: Guard, OutputRewriter);`
#[macro_export]
macro_rules! export {
    ($extension:ty: $($contributor:ident),+ $(,)?) => {
        // Native builds exist for unit tests, and their linkers refuse the exports' names.
        const _: () = {
            $({
                const fn implements<T: $crate::$contributor>() {}
                implements::<$extension>();
            })+
        };

        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "exports and sections are named by the contract")]
        const _: () = {
            const TEXT: &[u8] = ::core::include_bytes!(::core::concat!(
                ::core::env!("CARGO_MANIFEST_DIR"),
                "/hookwell.toml"
            ));
            #[unsafe(link_section = "hookwell.toml")]
            static MANIFEST: [u8; TEXT.len()] = *TEXT.first_chunk().unwrap();

            type HookwellExtension = $crate::__bindings::Adapter<$extension>;
            $($crate::__export_contributor!($contributor HookwellExtension);)+
        };
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! __export_contributor {
    (Guard $t:ident) => { $crate::__bindings::guard::export_guard!($t with_types_in $crate::__bindings::guard); };
    (PromptGuard $t:ident) => { $crate::__bindings::prompt_guard::export_prompt_guard!($t with_types_in $crate::__bindings::prompt_guard); };
    (Rewriter $t:ident) => { $crate::__bindings::rewriter::export_rewriter!($t with_types_in $crate::__bindings::rewriter); };
    (OutputRewriter $t:ident) => { $crate::__bindings::output_rewriter::export_output_rewriter!($t with_types_in $crate::__bindings::output_rewriter); };
    (Approval $t:ident) => { $crate::__bindings::approval::export_approval!($t with_types_in $crate::__bindings::approval); };
    (ThreadLifecycle $t:ident) => { $crate::__bindings::thread_lifecycle::export_thread_lifecycle!($t with_types_in $crate::__bindings::thread_lifecycle); };
    (TurnLifecycle $t:ident) => { $crate::__bindings::turn_lifecycle::export_turn_lifecycle!($t with_types_in $crate::__bindings::turn_lifecycle); };
    (ToolLifecycle $t:ident) => { $crate::__bindings::tool_lifecycle::export_tool_lifecycle!($t with_types_in $crate::__bindings::tool_lifecycle); };
    (Context $t:ident) => { $crate::__bindings::context::export_context!($t with_types_in $crate::__bindings::context); };
    (Config $t:ident) => { $crate::__bindings::config::export_config!($t with_types_in $crate::__bindings::config); };
    (TokenUsage $t:ident) => { $crate::__bindings::token_usage::export_token_usage!($t with_types_in $crate::__bindings::token_usage); };
    (Tools $t:ident) => { $crate::__bindings::tools::export_tools!($t with_types_in $crate::__bindings::tools); };
    (TurnItem $t:ident) => { $crate::__bindings::turn_item::export_turn_item!($t with_types_in $crate::__bindings::turn_item); };
    (IdleTurn $t:ident) => { $crate::__bindings::idle_turn::export_idle_turn!($t with_types_in $crate::__bindings::idle_turn); };
    (StopCheck $t:ident) => { $crate::__bindings::stop_check::export_stop_check!($t with_types_in $crate::__bindings::stop_check); };
    (Events $t:ident) => { $crate::__bindings::events::export_events!($t with_types_in $crate::__bindings::events); };
    (Commands $t:ident) => { $crate::__bindings::commands::export_commands!($t with_types_in $crate::__bindings::commands); };
}
