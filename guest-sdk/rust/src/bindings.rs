//! Generated bindings. Not part of the SDK's interface: [`export!`](crate::export)
//! only needs a path to them.
//!
//! Each contributor has a world of its own, so that a component exports only
//! the ones that its author named.

#![allow(missing_docs, unsafe_code, clippy::allow_attributes_without_reason, reason = "generated")]

use std::marker::PhantomData;

/// Implements the generated traits for a type that implements the SDK's.
pub struct Adapter<T>(PhantomData<T>);

wit_bindgen::generate!({ world: "imports" });

pub(crate) use hookwell::extension as imports;

macro_rules! contributor {
    ($module:ident, $export:literal, $world:literal) => {
        pub mod $module {
            wit_bindgen::generate!({
                path: "wit",
                inline: $world,
                pub_export_macro: true,
                export_macro_name: $export,
                with: { "hookwell:extension/types@1.2.0": crate::__bindings::hookwell::extension::types },
            });
            pub(crate) use exports::hookwell::extension::$module as wit;
        }
    };
}

contributor!(guard, "export_guard", "package hookwell:sdk; world guard { export hookwell:extension/guard@1.2.0; }");
contributor!(
    prompt_guard,
    "export_prompt_guard",
    "package hookwell:sdk; world prompt-guard { export hookwell:extension/prompt-guard@1.2.0; }"
);
contributor!(
    rewriter,
    "export_rewriter",
    "package hookwell:sdk; world rewriter { export hookwell:extension/rewriter@1.2.0; }"
);
contributor!(
    output_rewriter,
    "export_output_rewriter",
    "package hookwell:sdk; world output-rewriter { export hookwell:extension/output-rewriter@1.2.0; }"
);
contributor!(
    approval,
    "export_approval",
    "package hookwell:sdk; world approval { export hookwell:extension/approval@1.2.0; }"
);
contributor!(
    thread_lifecycle,
    "export_thread_lifecycle",
    "package hookwell:sdk; world thread-lifecycle { export hookwell:extension/thread-lifecycle@1.2.0; }"
);
contributor!(
    turn_lifecycle,
    "export_turn_lifecycle",
    "package hookwell:sdk; world turn-lifecycle { export hookwell:extension/turn-lifecycle@1.2.0; }"
);
contributor!(
    tool_lifecycle,
    "export_tool_lifecycle",
    "package hookwell:sdk; world tool-lifecycle { export hookwell:extension/tool-lifecycle@1.2.0; }"
);
contributor!(
    context,
    "export_context",
    "package hookwell:sdk; world context { export hookwell:extension/context@1.2.0; }"
);
contributor!(config, "export_config", "package hookwell:sdk; world config { export hookwell:extension/config@1.2.0; }");
contributor!(
    token_usage,
    "export_token_usage",
    "package hookwell:sdk; world token-usage { export hookwell:extension/token-usage@1.2.0; }"
);
contributor!(tools, "export_tools", "package hookwell:sdk; world tools { export hookwell:extension/tools@1.2.0; }");
contributor!(
    turn_item,
    "export_turn_item",
    "package hookwell:sdk; world turn-item { export hookwell:extension/turn-item@1.2.0; }"
);
contributor!(
    idle_turn,
    "export_idle_turn",
    "package hookwell:sdk; world idle-turn { export hookwell:extension/idle-turn@1.2.0; }"
);
contributor!(
    stop_check,
    "export_stop_check",
    "package hookwell:sdk; world stop-check { export hookwell:extension/stop-check@1.2.0; }"
);
contributor!(events, "export_events", "package hookwell:sdk; world events { export hookwell:extension/events@1.2.0; }");
contributor!(
    commands,
    "export_commands",
    "package hookwell:sdk; world commands { export hookwell:extension/commands@1.2.0; }"
);
