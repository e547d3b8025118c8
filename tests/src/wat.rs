//! Components that no compiler would write. Each exports `events`, the smallest contributor.

use hookwell_host::{Component, Error};

/// The interface that they export.
pub const EVENTS: &str = "hookwell:extension/events@1.2.0";

/// The parts of a component's text that tests vary.
pub struct Wat {
    /// Items of the component, before its module.
    pub outer: String,
    /// Arguments of the module's instantiation.
    pub with: &'static str,
    /// Items of the module, before its own memory.
    pub inner: String,
    /// What `notice` does before it returns `ok`.
    pub body: &'static str,
    /// The name of the export.
    pub interface: &'static str,
    /// The name of its function.
    pub function: &'static str,
    /// The type of an event's `name`.
    pub name_type: &'static str,
}

impl Default for Wat {
    fn default() -> Self {
        let (outer, inner) = (manifest("wat"), String::new());
        Self { outer, with: "", inner, body: "", interface: EVENTS, function: "notice", name_type: "string" }
    }
}

/// The custom section of an extension of this name.
pub fn manifest(name: &str) -> String {
    format!(r#"(@custom "hookwell.toml" "name = '{name}'\nversion = '1.0.0'\ndescription = 'd'")"#)
}

impl Wat {
    /// Assembles it.
    pub fn component(&self) -> Result<Component, Error> {
        let Self { outer, with, inner, body, interface, function, name_type } = self;
        let text = format!(
            r#"(component
                {outer}
                (core module $module
                    {inner}
                    (memory $own (export "memory") 1)
                    (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 1024)
                    (func (export "notice") (param i32 i32 i32 i32 i32 i32 i32 i32 i32 i32) (result i32)
                        {body}
                        i32.const 0))
                (core instance $core (instantiate $module {with}))
                (alias core export $core "memory" (core memory $memory))
                (alias core export $core "realloc" (core func $realloc))
                (type $error (record (field "code" string) (field "message" string) (field "extra" string)))
                (type $event (record
                    (field "name" {name_type}) (field "detail" (option string))
                    (field "text" (option string)) (field "extra" string)))
                (func $notice (param "event" $event) (result (result (error $error)))
                    (canon lift (core func $core "notice") (memory $memory) (realloc $realloc)))
                (instance $events
                    (export "error" (type $error)) (export "event" (type $event)) (export "{function}" (func $notice)))
                (export "{interface}" (instance $events)))"#
        );
        Component::from_bytes(wat::parse_str(text).unwrap())
    }
}

/// Guests that take memory or handles or give a result that is none, each with the kind of its failure, if it must
/// fail with 2 MiB of memory.
pub fn greedy() -> Vec<(Wat, Option<&'static str>)> {
    let module = |inner: &str, body| Wat { inner: inner.into(), body, ..Wat::default() };
    let making = |outer: &str, parameters: &str, body| Wat {
        outer: manifest("wat") + outer,
        with: r#"(with "host" (instance (export "make" (func $make))))"#,
        ..module(&format!(r#"(import "host" "make" (func $make (param {parameters}) (result i32)))"#), body)
    };
    let own_handles = "(type $thing (resource (rep i32))) (core func $make (canon resource.new $thing))";
    let wasi_handles = r#"
        (import "wasi:io/poll@0.2.0" (instance $poll (export "pollable" (type (sub resource)))))
        (alias export $poll "pollable" (type $pollable))
        (import "wasi:clocks/monotonic-clock@0.2.0" (instance $clock
            (export "subscribe-duration" (func (param "when" u64) (result (own $pollable))))))
        (core func $make (canon lower (func $clock "subscribe-duration")))"#;
    let two = "(memory $a 0) (memory $b 0) (table $t 0 funcref)";
    // The limit is 32 pages, of which the module's own memory takes one.
    vec![
        (module(two, "(drop (memory.grow $a (i32.const 15))) (drop (memory.grow $b (i32.const 16)))"), None),
        (module(two, "(drop (memory.grow $a (i32.const 16))) (drop (memory.grow $b (i32.const 16)))"), Some("memory")),
        (module(two, "(drop (memory.grow $a (i32.const 60000)))"), Some("memory")),
        (
            module(
                two,
                "(drop (memory.grow $a (i32.const 20))) (drop (table.grow $t (ref.null func) (i32.const 99999)))",
            ),
            Some("memory"),
        ),
        (module("(memory 16) (memory 16)", ""), Some("memory")),
        // What a module's own maximum refuses takes no memory.
        (
            module("(memory $a 0 1)", "(drop (memory.grow $a (i32.const 20))) (drop (memory.grow $a (i32.const 20)))"),
            None,
        ),
        (making(own_handles, "i32", "(loop (drop (call $make (i32.const 1))) (br 0))"), Some("crash")),
        (making(wasi_handles, "i64", "(loop (drop (call $make (i64.const 1))) (br 0))"), Some("crash")),
        (making(wasi_handles, "i64", "(drop (call $make (i64.const 1)))"), None),
        // Results that lie outside memory, are of no case, and hold text that is not UTF-8.
        (module("", "(return (i32.const -4))"), Some("crash")),
        (module("", "(i32.store8 (i32.const 0) (i32.const 7))"), Some("crash")),
        (
            module(
                "",
                "(i64.store (i32.const 0) (i64.const 0x4000000001)) (i32.store (i32.const 8) (i32.const 1)) (i32.store8 (i32.const 64) (i32.const 255))",
            ),
            Some("crash"),
        ),
    ]
}
