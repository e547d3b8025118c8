//! Sessions, threads, turns and tool calls each end exactly once, whatever the embedder does.

use std::pin::pin;
use std::sync::Arc;

use futures_util::future::{join, join_all};
use futures_util::stream::{FuturesUnordered, StreamExt};
use hookwell_host::native::{Call, Contributors, Decision, TurnLifecycle, async_trait};
use hookwell_host::state::{MemoryStore, Space, Store};
use hookwell_host::*;

use crate::support::native::{Held, Recorder, native, says};
use crate::support::steps::{advance, finish, settle};
use crate::support::*;
use hookwell_tests::wat::{Wat, manifest};

async fn recorded() -> (Rig, Arc<Recorder>) {
    let recorder = Arc::new(Recorder::default());
    (Rig::of([recorder.extension()]).await, recorder)
}

async fn begin(thread: &Thread, prompt: &str) -> Turn {
    thread.start_turn(Prompt::new(prompt)).await.unwrap()
}

fn output() -> ToolOutput {
    ToolOutput::new(["output"], true)
}

/// Ends a scope in every way that there is.
async fn story(host: Host) {
    let session = host.start_session("session");
    let thread = session.start_thread("thread", ".", ThreadConfig::default()).await.unwrap();
    assert!(matches!(thread.start_turn(Prompt::new("deny")).await, Err(ScopeError::Refused(_))));

    let turn = begin(&thread, "first").await;
    let (a, b) = join(turn.start_tool(shell("a")), turn.start_tool(shell("b"))).await;
    drop(join(running(a).complete(output()), running(b).fail(true)).await);
    assert!(matches!(turn.start_tool(shell("deny")).await, Admission::Blocked(_)));
    question(turn.start_tool(shell("ask-1")).await).refuse().await;
    question(turn.start_tool(shell("ask-2")).await).allow().await.unwrap().block().await;
    let denied = running(turn.start_tool(shell("c")).await).seek_approval("deny").await;
    assert!(matches!(denied, Admission::Blocked(_)));
    drop(turn.start_tool(shell("dropped")).await);
    let late = running(turn.start_tool(shell("late")).await);
    turn.stop(None).await;
    drop(late.complete(output()).await);

    let replaced = begin(&thread, "second").await;
    let waiting = question(replaced.start_tool(shell("ask-3")).await);
    let turn = begin(&thread, "third").await;
    assert!(!replaced.is_open() && waiting.allow().await.is_err());
    assert!(matches!(replaced.start_tool(shell("never")).await, Admission::TurnOver(_)));
    replaced.stop(None).await;
    let aborted = running(turn.start_tool(shell("d")).await).seek_approval("abort").await;
    assert!(matches!(aborted, Admission::TurnOver(_)) && !turn.is_open());
    begin(&thread, "fourth").await.abort(AbortReason::Error).await;
    thread.stop().await;

    let thread = session.resume_thread("thread", ".", ThreadConfig::default()).await.unwrap();
    let _open = begin(&thread, "fifth").await;
    session.end().await;
}

#[tokio::test]
async fn each_way_to_end_has_its_outcome() {
    let (rig, recorder) = recorded().await;
    finish(story(rig.host.clone())).await;
    recorder.assert_all_ended("whole");
    let mut lines = recorder.lines();
    lines.retain(|line| !line.starts_with("guard"));
    // Calls that run side by side may take either order.
    lines[2..4].sort();
    lines[4..6].sort();
    let expected = [
        "thread-start",
        "turn-start first",
        "tool-start a",
        "tool-start b",
        "tool-finish a Completed { success: true }",
        "tool-finish b Failed { handler_ran: true }",
        "tool-finish deny Blocked",
        "tool-finish ask-1 Blocked",
        "tool-start ask-2",
        "tool-finish ask-2 Blocked",
        "tool-start c",
        "tool-finish c Blocked",
        "tool-start dropped",
        "tool-finish dropped Aborted",
        "tool-start late",
        "tool-finish late Aborted",
        "turn-stop",
        "turn-start second",
        "tool-finish ask-3 Aborted",
        "turn-abort replaced",
        "turn-start third",
        "tool-start d",
        "tool-finish d Blocked",
        "turn-abort interrupted",
        "turn-start fourth",
        "turn-abort error",
        "thread-stop",
        "thread-resume",
        "turn-start fifth",
        "turn-abort interrupted",
        "thread-stop",
    ];
    assert_eq!(lines, expected);
}

#[tokio::test]
async fn dropped_at_any_await_point_every_scope_ends_once_and_its_state_with_it() {
    for steps in 0.. {
        let (store, recorder) = (Arc::new(MemoryStore::new()), Arc::new(Recorder::default()));
        let rig = Rig::with(|host| host.store(store.clone()));
        rig.add(recorder.extension()).await;
        let ended = advance(pin!(story(rig.host.clone())), steps).await.is_some();
        settle().await;
        recorder.assert_all_ended(&format!("after {steps} steps"));
        for report in rig.reports() {
            for scope in [Scope::Turn, Scope::Session] {
                let Some(space) = Space::at("recorder@native", scope, "tester", &report.place) else { continue };
                assert_eq!(store.get(&space, "open").await, Ok(None), "{scope} state after {steps} steps");
            }
        }
        finish(rig.thread()).await;
        if ended {
            return assert!(steps > 40, "the story has await points");
        }
    }
}

#[tokio::test]
async fn a_future_that_is_left_unpolled_holds_up_no_other() {
    for steps in 0.. {
        let (rig, recorder) = recorded().await;
        let thread = rig.thread().await;
        let mut work = pin!(async {
            let turn = thread.start_turn(Prompt::new("go")).await.ok()?;
            thread.context().await;
            let Admission::Run(tool) = turn.start_tool(shell("a")).await else { return None };
            Some(tool.seek_approval("abort").await)
        });
        let ended = advance(work.as_mut(), steps).await.is_some();
        finish(thread.clone().stop()).await;
        recorder.assert_all_ended(&format!("after {steps} steps"));
        if ended {
            break;
        }
    }
}

#[tokio::test]
async fn calls_can_be_run_one_by_one_as_they_are_admitted() {
    let (rig, recorder) = recorded().await;
    let thread = rig.thread().await;
    let turn = begin(&thread, "go").await;
    let mut admissions: FuturesUnordered<_> =
        ["a", "b", "c"].into_iter().map(|id| turn.start_tool(shell(id))).collect();
    while let Some(admission) = finish(admissions.next()).await {
        drop(finish(running(admission).complete(output())).await);
    }
    assert_eq!(recorder.lines().iter().filter(|line| line.contains("Completed")).count(), 3);
}

#[tokio::test]
async fn a_thread_that_is_reopened_at_once_resumes_after_its_stop() {
    let (rig, recorder) = recorded().await;
    let session = rig.host.start_session("session");
    let open = || session.resume_thread("thread", ".", ThreadConfig::default());
    let thread = open().await.unwrap();
    assert_eq!(open().await.err(), Some(ScopeError::AlreadyOpen));
    drop(begin(&thread, "go").await);
    drop(thread);
    let thread = open().await.unwrap();
    session.clone().end().await;
    assert_eq!(open().await.err(), Some(ScopeError::Ended));
    assert_eq!(thread.start_turn(Prompt::new("late")).await.err(), Some(ScopeError::Ended));
    assert!(thread.idle().await.is_none());
    let expected =
        ["thread-resume", "turn-start go", "turn-abort interrupted", "thread-stop", "thread-resume", "thread-stop"];
    assert_eq!(recorder.lines(), expected);
}

#[tokio::test]
async fn every_end_of_a_session_waits_for_its_last_gate() {
    let (rig, recorder) = recorded().await;
    let session = rig.host.start_session("session");
    let _thread = session.start_thread("thread", ".", ThreadConfig::default()).await.unwrap();
    assert_eq!(advance(pin!(session.clone().end()), 1).await, None);
    session.end().await;
    assert_eq!(recorder.lines(), ["thread-start", "thread-stop"]);
}

#[tokio::test]
async fn handles_may_be_dropped_outside_the_runtime() {
    let (rig, recorder) = recorded().await;
    let thread = rig.thread().await;
    let turn = begin(&thread, "go").await;
    let tool = running(turn.start_tool(shell("a")).await);
    std::thread::spawn(move || drop((thread, turn, tool))).join().unwrap();
    settle().await;
    recorder.assert_all_ended("dropped elsewhere");
}

#[test]
fn handles_may_outlive_the_runtime() {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (rig, recorder) = runtime.block_on(recorded());
    let turn = runtime.block_on(async { begin(&rig.thread().await, "go").await });
    drop(runtime);
    drop(turn);
    assert_eq!(recorder.lines(), ["thread-start", "turn-start go"]);
}

#[tokio::test]
async fn a_gate_that_waited_in_line_still_has_its_whole_time() {
    struct NeverAborts;

    #[async_trait]
    impl TurnLifecycle for NeverAborts {
        async fn turn_abort(&self, _: &Call, _: AbortReason) -> Result<(), Failure> {
            std::future::pending().await
        }
    }

    let recorder = Arc::new(Recorder::default());
    let rig = Rig::with(|host| host.gate_time(10 * BRIEF));
    rig.add(recorder.extension()).await;
    rig.add(native("slow", Contributors::new().turn_lifecycle(Arc::new(NeverAborts)))).await;
    let thread = rig.thread().await;
    let _turns = (begin(&thread, "first").await, begin(&thread, "second").await);
    thread.stop().await;
    let turns = ["turn-start first", "turn-abort replaced", "turn-start second", "turn-abort interrupted"];
    assert_eq!(recorder.lines(), [&["thread-start"][..], &turns, &["thread-stop"]].concat());
}

#[tokio::test]
async fn only_thread_project_and_user_state_come_back_on_resume() {
    let rig = Rig::of([guest("probe")]).await;
    for expected in [["1", "1", "1", "1", "1"], ["1", "2", "1", "2", "2"]] {
        let session = rig.host.start_session("session");
        let thread = session.resume_thread("thread", rig.root(), ThreadConfig::default()).await.unwrap();
        let add = async |scope| thread.run_command("probe", "add", &words(&format!("{scope} key"))).await;
        assert_has(add(Scope::Turn).await.unwrap_err(), "(unavailable): this call is outside any turn");
        let _turn = begin(&thread, "go").await;
        for (&scope, expected) in Scope::ALL.iter().zip(expected) {
            assert_eq!(add(scope).await.unwrap().text, expected, "{scope}");
        }
        session.end().await;
    }
}

#[tokio::test]
async fn approval_is_for_one_request_and_never_for_what_a_guard_asked_about() {
    let (rig, _) = recorded().await;
    let turn = begin(&rig.thread().await, "go").await;
    let allowed = running(running(turn.start_tool(shell("a")).await).seek_approval("allow").await);
    assert!(question(allowed.seek_approval("again").await).objection().is_none());
    assert!(question(running(turn.start_tool(shell("a")).await).seek_approval("same").await).objection().is_none());

    let asked = question(turn.start_tool(shell("ask")).await).allow().await.unwrap();
    assert_has(question(asked.seek_approval("allow").await).objection().unwrap(), "A guard asked");
}

#[tokio::test]
async fn a_late_output_is_still_rewritten() {
    let rig = Rig::of([guest("puppet")]).await;
    let thread = rig.thread().await;
    let turn = begin(&thread, "go").await;
    let tool = running(turn.start_tool(shell("echo puppet:old")).await);
    assert_eq!(tool.input().as_str(), r#"{"command":"echo puppet:new"}"#);
    thread.stop().await;
    assert_eq!(tool.complete(ToolOutput::new(["puppet:secret"], true)).await.output.parts, ["puppet:hidden"]);
}

#[tokio::test]
async fn a_call_under_way_finishes_on_the_extensions_that_it_began_with() {
    let guard = |name, decision| native(name, Contributors::new().guard(says(decision)));
    let held = Held::new(Decision::Pass);
    let first = native("first", Contributors::new().guard(held.clone()));
    let rig = Rig::of([first, guest("puppet"), guard("last", Decision::Ask("old".into()))]).await;
    let called = || rig.reports().iter().map(|it| format!("{} {}", it.extension, it.answer)).collect::<Vec<_>>();
    let mut under_way = pin!(rig.judge("ls"));
    while rig.reports().is_empty() {
        assert_eq!(advance(under_way.as_mut(), 2).await, None);
    }

    rig.add(guard("first", Decision::Deny("new".into()))).await;
    rig.add(guard("added", Decision::Pass)).await;
    assert!(rig.host.remove("last") && !rig.host.remove("last"));
    assert_eq!(denial(rig.judge("ls").await).reason, "new");
    assert_eq!(called(), ["puppet keep", "first deny", "puppet pass", "added pass"]);

    held.open();
    assert!(matches!(under_way.await, Verdict::Ask(objection) if objection.reason == "old"));
    assert_eq!(called(), ["first pass", "puppet pass", "last ask"]);
}

#[tokio::test]
async fn a_bad_replacement_leaves_the_old_one() {
    let rig = Rig::of([guest("puppet")]).await;
    let misfit = Wat { outer: manifest("puppet"), function: "note", ..Wat::default() };
    for bad in [
        trusted(misfit.component().unwrap()),
        guest("puppet").setting("unknown", true),
        guest("puppet").limits(limits(|limits| limits.memory = 1)),
    ] {
        rig.host.add(bad).await.unwrap_err();
        assert_eq!(denial(rig.judge("puppet:deny").await).failure, None);
    }
}

/// That this compiles shows that handles and their futures are `Send`.
#[tokio::test(flavor = "multi_thread", worker_threads = 4)]
async fn threads_run_in_parallel_while_an_extension_is_replaced() {
    let rig = Rig::with(|host| host.pooling(true));
    rig.add(guest("counter")).await;
    let session = rig.host.start_session("session");
    let work = |id: usize| {
        let (session, host) = (session.clone(), rig.host.clone());
        tokio::spawn(async move {
            let thread = session.start_thread(id.to_string(), ".", ThreadConfig::default()).await.unwrap();
            let turn = Arc::new(begin(&thread, "go").await);
            let call =
                |turn: Arc<Turn>| async move { running(turn.start_tool(shell("ls")).await).complete(output()).await };
            let calls: Vec<_> = (0..20).map(|_| tokio::spawn(call(turn.clone()))).collect();
            host.add(guest("counter")).await.unwrap();
            assert!(join_all(calls).await.iter().all(Result::is_ok));
            assert!(thread.idle().await.is_none());
            thread.run_command("counter", "get", &[]).await.unwrap().text
        })
    };
    for count in join_all((0..8).map(work)).await {
        assert_eq!(count.unwrap(), "20");
    }
    let (rig, recorder) = recorded().await;
    tokio::spawn(story(rig.host.clone())).await.unwrap();
    recorder.assert_all_ended("in parallel");
}

#[tokio::test]
async fn a_dropped_call_finishes_before_the_next_is_judged() {
    let (rig, recorder) = recorded().await;
    let turn = begin(&rig.thread().await, "go").await;
    drop(running(turn.start_tool(shell("a")).await));
    let _next = turn.start_tool(shell("b")).await;
    let place = |start| recorder.lines().iter().position(|line| line.starts_with(start)).unwrap();
    assert!(place("tool-finish a") < place("guard b"), "{:?}", recorder.lines());
}
