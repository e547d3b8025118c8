//! Every limit stops what exceeds it, with its own failure, and the next call works.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use futures_util::future::join_all;
use hookwell_host::native::{Call, Contributors, Decision, Guard, async_trait};
use hookwell_host::state::{Space, Store, StoreError, Write, Written};
use hookwell_host::*;
use serde_json::json;

use crate::support::native::{Held, native, says};
use crate::support::*;
use hookwell_tests::wat::{Wat, greedy};

const MIB: usize = 1 << 20;

fn with_and_without_a_pool() -> [Rig; 2] {
    [false, true].map(|pooling| Rig::with(|host| host.pooling(pooling)))
}

/// `puppet` as a guard alone, so that only the call that misbehaves has the brief limit.
fn hurried_puppet() -> Extension {
    let mut summary = serde_json::to_value(component("puppet").summary()).unwrap();
    summary["contributors"] = json!(["guard"]);
    let guard = Component::stored(hookwell_tests::guest("puppet"), serde_json::from_value(summary).unwrap());
    trusted(guard.unwrap()).limits(limits(|limits| limits.time = BRIEF))
}

#[test]
fn the_defaults_are_those_that_are_documented() {
    let it = Limits::default();
    assert_eq!((it.time.as_secs(), it.tool_time.as_secs()), (1, 30));
    assert_eq!((it.memory, it.result, it.log, it.state), (128 * MIB, 4 * MIB, 64 << 10, 16 * MIB));
    assert_eq!((it.context_tokens, it.idle_prompt_tokens, it.idle_turns), (2_500, 4_000, 25));
}

#[tokio::test]
async fn a_guard_that_fails_denies_and_poisons_nothing() {
    for rig in with_and_without_a_pool() {
        rig.add(guest("puppet")).await;
        for (word, kind, cause) in [
            ("puppet:trap", "crash", "it panicked or aborted"),
            ("puppet:rewrite-trap", "crash", "it panicked or aborted"),
            ("puppet:error", "error", "(failed): puppet gave up"),
            ("puppet:recurse", "crash", "call stack exhausted"),
            ("puppet:memory", "memory", "its 128 MiB of memory"),
            ("puppet:huge", "result-size", "more than 4 MiB"),
        ] {
            let objection = denial(rig.judge(word).await);
            assert_eq!(objection.extension.as_deref(), Some("puppet"));
            assert_eq!(objection.failure.as_ref().map(Failure::kind), Some(kind), "{objection}");
            assert_has(objection.for_model(), cause);
            assert_eq!(rig.judge("ls").await, Verdict::Pass, "after {word}");
        }
    }
}

#[tokio::test]
async fn a_guard_that_never_ends_is_stopped_with_its_output_capped() {
    for rig in with_and_without_a_pool() {
        for word in ["puppet:spin", "puppet:sleep", "puppet:flood", "puppet:log-flood", "puppet:show-flood"] {
            rig.host.add_lazily(hurried_puppet()).unwrap();
            assert_eq!(failure(rig.judge(word).await), Failure::Time(BRIEF), "{word}");
            let report = rig.last_report();
            assert!(report.log.len() < 65 << 10 && report.messages.len() <= 4, "{word}");
            rig.add(guest("puppet")).await;
            assert_eq!(rig.judge("ls").await, Verdict::Pass, "after {word}");
        }
    }
}

#[tokio::test]
async fn a_start_function_that_spins_is_stopped() {
    let wat = Wat { inner: "(func $start (loop br 0)) (start $start)".into(), ..Wat::default() };
    let spinner = trusted(wat.component().unwrap()).limits(limits(|limits| limits.time = BRIEF));
    assert!(matches!(Rig::new().host.add(spinner).await, Err(Error::Start(Failure::Time(BRIEF)))));
}

#[tokio::test]
async fn tools_and_commands_have_a_time_of_their_own() {
    for (gate, tool) in [("tool", true), ("command", false)] {
        let sleeper = guest("probe").setting("sleep-in", gate).limits(limits(|limits| limits.tool_time = BRIEF));
        let rig = Rig::of([sleeper]).await;
        let reply = match tool {
            true => rig.gates().run_tool("probe_get", &json!({}).into()).await,
            false => rig.gates().run_command("probe", "place", &[]).await,
        };
        let Err(RunError::Failed(objection)) = reply else { panic!("{reply:?}") };
        assert_eq!(objection.failure, Some(Failure::Time(BRIEF)));
    }
}

#[tokio::test]
async fn when_the_gate_runs_out_of_time_unfinished_guards_deny() {
    let rig = Rig::with(|host| host.gate_time(BRIEF));
    rig.add(guest("puppet").on_failure(OnFailure::Pass)).await;
    rig.add(native("next", Contributors::new().guard(says(Decision::Pass)))).await;
    for word in ["puppet:spin", "puppet:sleep"] {
        let objection = denial(rig.judge(word).await);
        assert_eq!((objection.extension.as_deref(), objection.failure), (Some("next"), Some(Failure::GateTime)));
    }
}

#[tokio::test]
async fn the_policy_pass_forgives_failures_but_not_denials() {
    let rig = Rig::of([guest("puppet").on_failure(OnFailure::Pass)]).await;
    for word in ["puppet:trap", "puppet:rewrite-trap", "puppet:error", "puppet:huge"] {
        assert_eq!(rig.judge(word).await, Verdict::Pass);
        assert!(rig.reports().iter().any(|report| report.failure.is_some()), "{word} is reported");
    }
    assert_eq!(denial(rig.judge("puppet:deny").await).failure, None);
    let mut output = ToolOutput::new(["puppet:output-trap"], true);
    assert_eq!(rig.gates().rewrite_output(&shell("ls"), &mut output).await, OutputChange::Kept);
    assert_eq!(output.parts, ["puppet:output-trap"]);
}

#[tokio::test]
async fn a_native_guard_fails_by_the_same_rules() {
    struct Panics;

    #[async_trait]
    impl Guard for Panics {
        async fn check(&self, _: &Call, _: &ToolCall) -> Result<Decision, Failure> {
            panic!("on purpose")
        }
    }

    let rig = Rig::of([native("native", Contributors::new().guard(Arc::new(Panics)))]).await;
    assert_has(failure(rig.judge("ls").await), "a panic in the host: on purpose");
    let held = native("native", Contributors::new().guard(Held::new(Decision::Pass)));
    rig.add(held.limits(limits(|limits| limits.time = BRIEF))).await;
    assert_eq!(failure(rig.judge("ls").await), Failure::Time(BRIEF));
}

#[tokio::test]
async fn memories_tables_and_handles_are_bounded() {
    let cases = greedy();
    for rig in with_and_without_a_pool() {
        for (wat, expected) in &cases {
            let small = trusted(wat.component().unwrap()).limits(limits(|limits| limits.memory = 2 * MIB));
            rig.host.add_lazily(small).unwrap();
            rig.gates().event(&Event::new(EventName::Notification)).await;
            let failure = rig.last_report().failure;
            assert_eq!(failure.as_ref().map(Failure::kind), *expected, "{} {}: {failure:?}", wat.inner, wat.body);
        }
    }
}

#[tokio::test]
async fn a_result_may_be_as_large_as_its_input_and_a_reason_is_capped() {
    let rig = Rig::of([guest("puppet").limits(limits(|limits| limits.result = 1 << 10))]).await;
    let long = "x".repeat(100_000);
    let mut request = shell(&format!("puppet:old puppet:deny {long} end"));
    let objection = denial(rig.gates().before_tool(&mut request).await);
    assert!(objection.reason.starts_with("puppet:new") && objection.reason.ends_with(" end"), "{objection}");
    assert!(objection.reason.len() <= 2_000 && request.input.as_str().contains(&long));

    let mut output = ToolOutput::new(vec!["puppet:secret"; 1_000], true);
    assert_eq!(rig.gates().rewrite_output(&shell("ls"), &mut output).await, OutputChange::Rewritten);
}

#[tokio::test]
async fn a_log_is_cut_to_its_limit_as_it_is_reported() {
    let rig = Rig::of([guest("outsider").limits(limits(|limits| limits.log = 3_072))]).await;
    for count in [2_000, 100_000] {
        assert!(
            rig.gates()
                .run_command("outsider", "try", &words(&format!("print-controls {count}")))
                .await
                .unwrap()
                .success
        );
        assert_eq!(rig.last_report().log, "\u{fffd}".repeat(1_024) + "\n[output past 3 KiB was dropped]\n");
    }
}

#[test]
fn recursion_does_not_reach_a_small_stack_of_the_embedder() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    for rig in with_and_without_a_pool() {
        runtime.block_on(rig.add(guest("puppet")));
        std::thread::scope(|scope| {
            let small = std::thread::Builder::new().stack_size(256 << 10);
            let judge = small.spawn_scoped(scope, || runtime.block_on(rig.judge("puppet:recurse")));
            assert_has(failure(judge.unwrap().join().unwrap()), "call stack exhausted");
        });
    }
}

#[tokio::test]
async fn more_calls_at_once_than_the_pool_has_slots_all_get_their_turn() {
    let rig = Rig::with(|host| host.pooling(true));
    rig.add(guest("puppet")).await;
    rig.host.add_lazily(hurried_puppet()).unwrap();
    for verdict in join_all((0..300).map(|_| rig.judge("puppet:sleep"))).await {
        assert_eq!(failure(verdict), Failure::Time(BRIEF));
    }
    rig.add(guest("puppet")).await;
    assert!(join_all((0..300).map(|_| rig.judge("ls"))).await.iter().all(|verdict| *verdict == Verdict::Pass));
}

#[tokio::test]
async fn long_tool_calls_hold_up_no_gate() {
    let rig = Rig::with(|host| host.pooling(true));
    rig.add(guest("outsider")).await;
    rig.add(guest("puppet")).await;
    let (thread, sleep) = (rig.thread().await, words("sleep"));
    let turn = thread.start_turn(Prompt::new("go")).await.unwrap();
    let sleepers = join_all((0..150).map(|_| thread.run_command("outsider", "try", &sleep)));
    let gates = async {
        let mut described = 0;
        while described < 150 {
            tokio::task::yield_now().await;
            described += rig.reports().len();
        }
        running(turn.start_tool(shell("ls")).await).complete(ToolOutput::new(["puppet:secret"], true)).await
    };
    tokio::select! {
        replies = sleepers => panic!("they sleep for ever, yet gave {:?}", replies[0]),
        completion = gates => assert_eq!(completion.output.parts, ["puppet:hidden"]),
    }
}

/// Holds nothing, and takes this long to say so.
struct SlowStore(Duration);

#[async_trait]
impl Store for SlowStore {
    async fn get(&self, _: &Space, _: &str) -> Result<Option<Vec<u8>>, StoreError> {
        tokio::time::sleep(self.0).await;
        Ok(None)
    }

    async fn keys(&self, _: &Space, _: &str) -> Result<Vec<String>, StoreError> {
        Ok(Vec::new())
    }

    async fn write(&self, _: &Space, _: Write<'_>) -> Result<Written, StoreError> {
        Ok(Written::Done)
    }

    async fn clear(&self, _: Scope, _: &str) -> Result<(), StoreError> {
        Ok(())
    }

    async fn touch(&self, _: Scope, _: &str) -> Result<(), StoreError> {
        Ok(())
    }

    async fn expire(&self, _: SystemTime) -> Result<(), StoreError> {
        Ok(())
    }
}

/// Reads state this many times.
struct Reads(usize);

#[async_trait]
impl Guard for Reads {
    async fn check(&self, call: &Call, _: &ToolCall) -> Result<Decision, Failure> {
        for _ in 0..self.0 {
            call.state(Scope::User).get("key").await?;
        }
        Ok(Decision::Pass)
    }
}

#[tokio::test]
async fn waiting_for_the_store_is_free_but_no_way_to_spin_for_ever() {
    let second = Duration::from_secs(1);
    for (delay, reads, expected) in [(second + BRIEF, 1, None), (BRIEF / 50, 1_500, Some(Failure::Time(second)))] {
        let rig = Rig::with(|host| host.store(Arc::new(SlowStore(delay))));
        rig.add(native("reader", Contributors::new().guard(Arc::new(Reads(reads)))).limits(Limits::default())).await;
        let verdict = rig.judge("ls").await;
        assert_eq!(rig.last_report().failure, expected, "{verdict:?}");
    }
}

#[tokio::test]
async fn a_guest_that_is_left_unpolled_loses_none_of_its_time() {
    let second = Duration::from_secs(1);
    let rig = Rig::of([guest("outsider").limits(limits(|it| (it.time, it.tool_time) = (second, second)))]).await;
    let (gates, arguments) = (rig.gates(), words("work"));
    let mut command = std::pin::pin!(gates.run_command("outsider", "try", &arguments));
    let early = steps::advance(command.as_mut(), 1).await;
    tokio::time::sleep(second + BRIEF).await;
    assert_eq!(if let Some(reply) = early { reply } else { command.await }, Ok(Reply::new("", true)));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn guests_run_where_address_space_is_scarce() {
    use nix::sys::resource::{Resource, setrlimit};
    if child::argument().is_none() {
        Rig::of([guest("no-publish")]).await;
        return child::run("");
    }
    setrlimit(Resource::RLIMIT_AS, 4 << 30, 4 << 30).unwrap();
    for rig in with_and_without_a_pool() {
        rig.add(guest("no-publish")).await;
        assert_eq!(rig.judge("ls").await, Verdict::Pass);
    }
}
