//! Native hooks in an embedded host: the same ones that `tests/agents` runs in each real agent.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use hookwell_agents::Agent;
use hookwell_agents::hooks::{Hooks, MAX_RUNNING, MAX_WAITING, NativeHook, Spill};
use hookwell_host::hooks::HookAnswer;
use hookwell_host::native::{Contributors, Proposal};
use hookwell_host::*;
use serde_json::json;

use crate::support::native::{native, says};
use crate::support::*;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/hooks/hook.sh");

struct Hooked {
    rig: Rig,
    hooks: Arc<Hooks>,
    heard: Arc<Mutex<Vec<HookAnswer>>>,
}

fn host_with(hooks: impl IntoIterator<Item = NativeHook>) -> Hooked {
    let spill = Spill::new(std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("host-spill"));
    let (hooks, heard) = (Arc::new(Hooks::new(hooks, spill).unwrap()), Arc::new(Mutex::new(Vec::new())));
    let kept = heard.clone();
    let rig = Rig::with(|it| it.hooks(hooks.clone()).hook_observer(move |_, answer| kept.lock().unwrap().push(answer)));
    Hooked { rig, hooks, heard }
}

fn in_background(command: &str) -> NativeHook {
    let mut hook = NativeHook::new(Agent::Claude, "UserPromptSubmit", command);
    (hook.background, hook.timeout_ms) = (Some(true), 120_000.try_into().ok());
    hook
}

async fn until(mut is_so: impl AsyncFnMut() -> bool) {
    let wait = async {
        while !is_so().await {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(AMPLE, wait).await.unwrap();
}

#[tokio::test]
async fn each_agents_hooks_deny_rewrite_add_context_and_block_a_stop() {
    for &agent in Agent::ALL.iter().filter(|agent| agent.spec().has_native_hooks) {
        let [tool, prompt, stop] = match agent {
            Agent::Gemini => ["BeforeTool", "BeforeAgent", "AfterAgent"],
            _ => ["PreToolUse", "UserPromptSubmit", "Stop"],
        };
        let effects =
            [("deny-by-exit", tool), ("deny-by-json", tool), ("rewrite", tool), ("context", prompt), ("stop", stop)];
        let hook = |(effect, event)| NativeHook::new(agent, event, format!("sh '{SCRIPT}' {effect} {}", agent.name()));
        let Hooked { rig, .. } = host_with(effects.map(hook));
        let thread = rig.thread().await;
        let turn = thread.start_turn(Prompt::new("Go")).await.unwrap();
        assert_has(Fragment::join(&turn.context().await, usize::MAX), "said-as-context");
        for way in ["by-exit", "by-json"] {
            let Admission::Blocked(objection) = turn.start_tool(shell(&format!("touch {way}.made"))).await else {
                panic!("{agent} {way} is not blocked")
            };
            assert_eq!(objection.for_model(), format!("said-{way}"));
        }
        let tool = running(turn.start_tool(shell("touch old.made")).await);
        assert_eq!(*tool.input(), json!({"command": "touch new.made"}).into());
        drop(tool.complete(ToolOutput::new([""], true)).await);
        turn.stop(Some("Done")).await;
        let (next, prompt) = thread.idle().await.expect("the stop was blocked");
        assert_eq!(prompt.text(), "said-at-stop");
        next.stop(Some("Done")).await;
        assert!(thread.idle().await.is_none());
    }
}

#[tokio::test]
async fn an_async_hook_under_way_outlasts_a_reconfiguring_and_its_context_arrives_later() {
    let Hooked { rig, hooks, .. } = host_with([in_background("until [ -e go ]; do sleep 0.02; done; echo late")]);
    let thread = rig.thread().await;
    let turn = thread.start_turn(Prompt::new("Go")).await.unwrap();
    assert_eq!(turn.context().await, []);
    hooks.reconfigure([]).unwrap();
    std::fs::write(rig.root().join("go"), "").unwrap();
    until(async || {
        let done = running(turn.start_tool(shell("ls")).await).complete(ToolOutput::new([""], true)).await;
        Fragment::join(&done.context, usize::MAX).contains("late")
    })
    .await;
}

#[tokio::test]
async fn the_queue_is_bounded_and_shutdown_cancels_and_joins_it() {
    let all = (0..=MAX_RUNNING + MAX_WAITING).map(|index| in_background(&format!("echo $$ > {index}; exec sleep 600")));
    let Hooked { rig, hooks, heard } = host_with(all);
    let thread = rig.thread().await;
    let _turn = thread.start_turn(Prompt::new("Go")).await.unwrap();
    assert_has(heard.lock().unwrap()[0].failure.as_ref().unwrap(), "was not run");
    let pids = || -> Vec<i32> {
        rig.root()
            .read_dir()
            .unwrap()
            .filter_map(|it| std::fs::read_to_string(it.ok()?.path()).ok()?.trim().parse().ok())
            .collect()
    };
    until(async || pids().len() >= MAX_RUNNING).await;

    let left = hooks.shutdown().await;
    assert_eq!((left.len(), pids().len()), (MAX_RUNNING + MAX_WAITING, MAX_RUNNING));
    assert!(left.iter().all(|answer| answer.failure.as_deref() == Some("was cancelled")));
    assert!(pids().into_iter().all(|pid| nix::sys::signal::kill(nix::unistd::Pid::from_raw(pid), None).is_err()));
}

#[test]
fn a_hook_that_could_never_run_is_refused() {
    let misspelt = || [NativeHook::new(Agent::Claude, "PreTooluse", "check")];
    assert_has(Hooks::new(misspelt(), Spill::new("unused")).err().unwrap(), "the hook `check` cannot run");
    assert_has(host_with([]).hooks.reconfigure(misspelt()).unwrap_err(), "\"PreTooluse\"");
}

#[tokio::test]
async fn hooks_run_without_handles_too() {
    let deny =
        r#"echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}'"#;
    let hooks = [("PreToolUse", "echo no >&2; exit 2"), ("PermissionRequest", deny)];
    let Hooked { rig, .. } = host_with(hooks.map(|(event, command)| NativeHook::new(Agent::Claude, event, command)));
    assert_eq!(denial(rig.judge("ls").await).reason, "no");
    assert!(matches!(rig.gates().review(&mut shell("ls"), "Run?", false).await, Ruling::Deny(_)));
}

#[tokio::test]
async fn a_halt_at_a_stop_holds_idle_turns_back_and_a_subagent_can_be_kept_going() {
    let halt = r#"test -e halt && echo '{"continue": false}'; true"#;
    let hooks = [("Stop", halt), ("SubagentStop", "echo more >&2; exit 2")];
    let Hooked { rig, .. } = host_with(hooks.map(|(event, command)| NativeHook::new(Agent::Claude, event, command)));
    let proposes = says(Some(Proposal::Context("Go on".into())));
    rig.add(native("goal", Contributors::new().idle_turn(proposes))).await;
    let thread = rig.thread().await;
    assert_eq!(thread.event(Event::new(EventName::SubagentStop)).await.continuation.unwrap().reason, "more");

    thread.start_turn(Prompt::new("Go")).await.unwrap().stop(None).await;
    let (turn, _) = thread.idle().await.expect("nothing has halted yet");
    std::fs::write(rig.root().join("halt"), "").unwrap();
    turn.stop(None).await;
    assert!(thread.idle().await.is_none());
}
