//! Beside a hook for the same job, and beside another host for WebAssembly plugins. `scripts/bench` installs both.

use std::ffi::{c_char, c_void};
use std::ptr::{null, null_mut};
use std::sync::Arc;

use hookwell_host::{Place, Verdict};
use libloading::Library;

use crate::machine::{EVERYDAY, Machine, answer, feed, target};
use crate::measure::{Row, interleaved};
use crate::rig;

const COMMAND: &str = "cargo test --workspace";
const BATCH: u32 = 100;

pub(crate) fn run() -> Vec<Row> {
    safety_net().into_iter().chain(extism()).collect()
}

fn safety_net() -> [Row; 2] {
    let (machine, script) = (Machine::new(), target().join("peers/node_modules/.bin/cc-safety-net"));
    let (peer, event) = (["/usr/bin/node", script.to_str().unwrap(), "hook", "--claude-code"], machine.shell(EVERYDAY));
    assert!(String::from_utf8_lossy(&feed(&peer, &machine.shell("git reset --hard"), &[]).stdout).contains("\"deny\""));
    let [peer, ours] = interleaved(100, [&mut || answer(&peer, &event), &mut || machine.hook(&event)]);
    [
        Row::new("`cc-safety-net hook --claude-code` 2.4.5", &peer),
        Row::faster("`hookwell hook claude`, default guards", &ours, &peer, 25.0),
    ]
}

type Handle = *mut c_void;
type Message = *mut *mut c_char;

/// The plugin is compiled once, as Hookwell's guard is, and has no WASI.
#[expect(unsafe_code, reason = "Extism's own crate needs another wasmtime, so this calls its C library")]
fn extism() -> [Row; 7] {
    let wasm = std::fs::read(target().join("peers/wasm32-unknown-unknown/release/extism_guard.wasm")).unwrap();
    let runtime = rig::runtime();
    let (host, place) = (runtime.block_on(rig::host(rig::builder(), &["no-publish"])), Arc::new(Place::new(".")));
    let request = rig::shell(COMMAND);
    let mut gate =
        || assert_eq!(runtime.block_on(host.gates(place.clone()).before_tool(&mut request.clone())), Verdict::Pass);

    // SAFETY: the signatures are those of extism.h, each handle is checked, and none is used after it is freed.
    let ([fresh, warm, ours], batches) = unsafe {
        let library = Library::new(target().join("peers/extism/extism_sys/libextism_sys.so")).unwrap();
        let compile = library
            .get::<unsafe extern "C" fn(*const u8, u64, *const Handle, u64, bool, Message) -> Handle>(
                b"extism_compiled_plugin_new",
            )
            .unwrap();
        let start =
            library.get::<unsafe extern "C" fn(Handle, Message) -> Handle>(b"extism_plugin_new_from_compiled").unwrap();
        let call = library
            .get::<unsafe extern "C" fn(Handle, *const c_char, *const u8, u64) -> i32>(b"extism_plugin_call")
            .unwrap();
        let length = library.get::<unsafe extern "C" fn(Handle) -> u64>(b"extism_plugin_output_length").unwrap();
        let free = library.get::<unsafe extern "C" fn(Handle)>(b"extism_plugin_free").unwrap();

        let compiled = compile(wasm.as_ptr(), wasm.len() as u64, null(), 0, false, null_mut());
        assert!(!compiled.is_null());
        let denies = |plugin: Handle, command: &str| {
            assert!(!plugin.is_null() && call(plugin, c"check".as_ptr(), command.as_ptr(), command.len() as u64) == 0);
            length(plugin) > 0
        };
        let kept = start(compiled, null_mut());
        assert!(denies(kept, "npm publish"));
        let mut fresh = || {
            let plugin = start(compiled, null_mut());
            assert!(!denies(plugin, COMMAND));
            free(plugin);
        };
        let times = interleaved(10_000, [&mut fresh, &mut || assert!(!denies(kept, COMMAND)), &mut gate]);
        let batches = interleaved(
            100,
            [
                &mut || (0..BATCH).for_each(|_| fresh()),
                &mut || (0..BATCH).for_each(|_| assert!(!denies(kept, COMMAND))),
                &mut || (0..BATCH).for_each(|_| gate()),
            ],
        );
        // Its timer's thread still runs.
        std::mem::forget(library);
        (times, batches)
    };
    let [fresh_in_a_row, warm_in_a_row, ours_in_a_row] = batches.map(|times| times.each_of(BATCH));
    [
        Row::new("Extism 1.41: a fresh plugin and one call", &fresh),
        Row::faster("An embedded gate with the same logic, in a fresh instance", &ours, &fresh, 10.0),
        Row::new("Extism: a call to a warm plugin", &warm),
        Row::ratio("The gate, beside that", &ours, &warm, "its time", 1.0),
        Row::new("In batches: Extism's fresh plugin; its warm one", format!("{fresh_in_a_row}; {warm_in_a_row}")),
        Row::faster("In batches: the gate, beside the fresh plugin", &ours_in_a_row, &fresh_in_a_row, 10.0),
        Row::ratio("In batches: the gate, beside the warm plugin", &ours_in_a_row, &warm_in_a_row, "its time", 1.0),
    ]
}
