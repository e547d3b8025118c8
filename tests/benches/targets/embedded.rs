//! A gate in an embedder's process, beside wasmtime alone.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Duration;

use hookwell_host::{Item, ItemKind, Place, Prompt, ThreadConfig, Usage, Verdict};
use wasmtime::component::{Component, Linker, ResourceTable};
use wasmtime::{Config, Enabled, Engine, PoolingAllocationConfig, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::measure::{Row, Times, interleaved};
use crate::rig;

const GUARD: &str = "no-publish";
const COMMAND: &str = "cargo test --workspace";
const BATCH: u32 = 1000;

#[allow(unreachable_pub, unsafe_code, reason = "generated")]
mod bindings {
    wasmtime::component::bindgen!({
        path: "../wit",
        inline: "package hookwell:bench; world bare { export hookwell:extension/guard@1.2.0; }",
        exports: { default: async },
    });
}
use bindings::hookwell::extension::types::{Decision, ToolCall};

struct Wasi(WasiCtx, ResourceTable);

impl WasiView for Wasi {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.0, table: &mut self.1 }
    }
}

/// wasmtime at its fastest: a tuned pool, no epochs and no limiter.
fn bare_guard() -> bindings::BarePre<Wasi> {
    let mut pool = PoolingAllocationConfig::new();
    pool.linear_memory_keep_resident(2 << 20).table_keep_resident(64 << 10).pagemap_scan(Enabled::Auto);
    let engine = Engine::new(Config::new().allocation_strategy(pool)).unwrap();
    let mut linker = Linker::new(&engine);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker).unwrap();
    let component = Component::from_file(&engine, hookwell_tests::guest(GUARD)).unwrap();
    bindings::BarePre::new(linker.instantiate_pre(&component).unwrap()).unwrap()
}

pub(crate) fn run() -> Vec<Row> {
    let runtime = rig::runtime();
    let host = runtime.block_on(rig::host(rig::builder(), &[GUARD]));
    let (bare, place, request) = (bare_guard(), Arc::new(Place::new(".")), rig::shell(COMMAND));
    let call = ToolCall {
        id: request.id.clone(),
        name: request.name.clone(),
        kind: "shell".into(),
        command: Some(COMMAND.into()),
        files: Vec::new(),
        cwd: place.workspace().to_str().map(Into::into),
        input: request.input.as_str().into(),
        extra: "{}".into(),
    };
    let alone = || async {
        let mut store = Store::new(bare.engine(), Wasi(WasiCtx::builder().build(), ResourceTable::new()));
        let instance = bare.instantiate_async(&mut store).await.unwrap();
        let verdict = instance.hookwell_extension_guard().call_check(&mut store, &call).await.unwrap().unwrap();
        assert!(matches!(verdict.decision, Decision::Pass));
    };
    let gate =
        || async { assert_eq!(host.gates(place.clone()).before_tool(&mut request.clone()).await, Verdict::Pass) };
    let [alone, gate] = interleaved(20_000, [&mut || runtime.block_on(alone()), &mut || runtime.block_on(gate())]);

    let mut rows = vec![
        Row::new("wasmtime alone: instantiate a Rust guard and call it", &alone),
        Row::ratio("An embedded gate with that guard", &gate, &alone, "wasmtime", 1.5),
    ];
    rows.extend(unwanted(&runtime));
    rows
}

/// Gates that none of three extensions exports, through the handles that an embedder uses.
fn unwanted(runtime: &tokio::runtime::Runtime) -> [Row; 2] {
    let host = runtime.block_on(rig::host(rig::builder(), &["shell-guard", "path-guard", "secrets"]));
    let session = host.start_session("session");
    let thread = runtime.block_on(session.start_thread("thread", ".", ThreadConfig::default())).unwrap();
    let turn = runtime.block_on(thread.start_turn(Prompt::new("Go"))).unwrap();
    let usage = || async {
        for _ in 0..BATCH {
            thread.record_usage(black_box(Usage::default())).await;
        }
    };
    let item = || async {
        for _ in 0..BATCH {
            black_box(turn.edit_item(Item::new(ItemKind::Message, "Done")).await);
        }
    };
    let [usage, item] = interleaved(500, [&mut || runtime.block_on(usage()), &mut || runtime.block_on(item())]);
    let row = |gate: &str, batches: Times| {
        let times = batches.each_of(BATCH);
        Row::new(format!("A gate that no extension exports: `{gate}`"), &times)
            .target("< 1µs", times.median() < Duration::from_micros(1))
    };
    [row("token-usage", usage), row("turn-item", item)]
}
