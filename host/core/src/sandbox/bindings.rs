//! The bindings that are generated from the contract.

#![allow(unreachable_pub, unsafe_code, clippy::allow_attributes_without_reason, reason = "generated")]

wasmtime::component::bindgen!({
    world: "extension",
    imports: {
        "hookwell:extension/state": async,
        "hookwell:extension/workspace": async,
        "hookwell:extension/facts": async,
        "hookwell:extension/exec": async,
        "hookwell:extension/http": async,
        "hookwell:extension/notify": async,
        "hookwell:extension/runner": async,
    },
    exports: { default: async },
});

pub(super) use exports::hookwell::extension as exported;
pub(super) use hookwell::extension as imported;

/// An `extra` with no later fields in it.
pub(super) fn no_extra() -> String {
    "{}".into()
}
