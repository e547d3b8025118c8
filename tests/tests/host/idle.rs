//! The idle-turn scheduler: never two turns, no lost input, no stale prompt and no stuck reservation.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use futures_util::future::join;
use hookwell_host::native::{Call, Commands, Contributors, IdleTurn, Proposal, async_trait};
use hookwell_host::*;
use tokio::task::yield_now;

use crate::support::native::{Recorder, fails, native, native_with, says};
use crate::support::steps::{advance, finish, settle};
use crate::support::*;

/// Proposes the goal that its command set. It confirms anything, so only the scheduler can drop a stale prompt.
struct Goal;

#[async_trait]
impl IdleTurn for Goal {
    async fn propose(&self, call: &Call, _: u32) -> Result<Option<Proposal>, Failure> {
        yield_now().await;
        let goal = call.state(Scope::Thread).get("goal").await?;
        yield_now().await;
        Ok(goal.map(|goal| Proposal::Raw(Item::new(ItemKind::UserMessage, String::from_utf8_lossy(&goal)))))
    }

    async fn confirm(&self, _: &Call, _: &Proposal) -> Result<bool, Failure> {
        yield_now().await;
        Ok(true)
    }
}

#[async_trait]
impl Commands for Goal {
    async fn commands(&self, _: &Call) -> Result<Vec<Command>, Failure> {
        Ok(vec![Command::new("set", "[TEXT]", "")])
    }

    async fn run_command(&self, call: &Call, _: &str, arguments: &[String]) -> Result<Reply, Failure> {
        yield_now().await;
        call.state(Scope::Thread).set("goal", arguments.concat().as_bytes()).await?;
        Ok(Reply::new("", true))
    }
}

/// A quiet thread with the goal `old`.
struct Scene {
    rig: Rig,
    recorder: Arc<Recorder>,
    thread: Thread,
}

impl Scene {
    async fn new() -> Self {
        let (recorder, goal) = (Arc::new(Recorder::default()), Arc::new(Goal));
        let goal = native("goal", Contributors::new().idle_turn(goal.clone()).commands(goal));
        let rig = Rig::of([recorder.extension(), goal]).await;
        let scene = Self { thread: rig.thread().await, rig, recorder };
        scene.set_goal("old").await;
        scene
    }

    async fn set_goal(&self, goal: &str) {
        self.thread.run_command("goal", "set", &words(goal)).await.unwrap();
    }
}

fn proposes(text: &str) -> Contributors {
    Contributors::new().idle_turn(says(Some(Proposal::Context(text.into()))))
}

/// Runs an idle turn, if there is one, and returns its prompt.
async fn idle_turn(thread: &Thread) -> Option<String> {
    let (turn, prompt) = thread.idle().await?;
    turn.stop(None).await;
    Some(prompt.text().into())
}

async fn user_turn(thread: &Thread) {
    thread.start_turn(Prompt::new("user")).await.unwrap().stop(None).await;
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Change {
    Prompt,
    QueuedPrompt,
    PlanMode,
    OtherModel,
    NewGoal,
    NoGoal,
    Removal,
    Replacement,
    Stop,
}

impl Change {
    /// Makes the change. A turn of the user's stays open, as it would while the model works.
    async fn make(self, scene: &Scene) -> Option<Turn> {
        let thread = &scene.thread;
        match self {
            Self::Prompt => return Some(thread.start_turn(Prompt::new("user")).await.unwrap()),
            Self::QueuedPrompt => {
                let pending = thread.announce_work();
                pending.ready().await;
                return Some(thread.start_turn(Prompt::new("user")).await.unwrap());
            }
            Self::PlanMode => thread.configure(ThreadConfig::new("model", Mode::Plan)).await,
            Self::OtherModel => thread.configure(ThreadConfig::new("other", Mode::Default)).await,
            Self::NewGoal => scene.set_goal("new").await,
            Self::NoGoal => scene.set_goal("").await,
            Self::Removal => assert!(scene.rig.host.remove("goal")),
            Self::Replacement => {
                let new = Proposal::Raw(Item::new(ItemKind::UserMessage, "new"));
                scene.rig.add(native("goal", Contributors::new().idle_turn(says(Some(new))))).await;
            }
            Self::Stop => thread.clone().stop().await,
        }
        None
    }

    /// The prompt of an idle turn that starts after the change.
    fn prompt(self) -> Option<&'static str> {
        match self {
            Self::OtherModel => Some("old"),
            Self::NewGoal | Self::Replacement => Some("new"),
            _ => None,
        }
    }
}

/// Makes a change after `steps` of the scheduler, which meanwhile goes on or is
/// left unpolled. Returns false once there are no more await points.
async fn check(change: Change, steps: usize, unpolled: bool) -> bool {
    let case = format!("{change:?} after {steps} steps, unpolled: {unpolled}");
    let scene = Scene::new().await;
    let mut idle = pin!(idle_turn(&scene.thread));
    if advance(idle.as_mut(), steps).await.is_some() {
        return false;
    }
    let too_late = scene.recorder.turns_begun() > 0;
    // Queued work rightly waits for a turn that has begun, so that one must be polled.
    let (users, prompt) = if unpolled && !(too_late && change == Change::QueuedPrompt) {
        (finish(change.make(&scene)).await, finish(idle).await)
    } else {
        finish(join(change.make(&scene), idle)).await
    };

    if !too_late {
        // An attempt that gave way to a command is made again by the embedder.
        let prompt = if prompt.is_none() { finish(idle_turn(&scene.thread)).await } else { prompt };
        assert_eq!(prompt.as_deref(), change.prompt(), "{case}");
        assert_eq!(scene.recorder.turns_begun(), usize::from(prompt.is_some() || users.is_some()), "{case}");
    }
    if let Some(turn) = users {
        assert!(turn.is_open(), "{case}: the user's turn was lost");
        turn.stop(None).await;
        assert_eq!(finish(idle_turn(&scene.thread)).await.as_deref(), Some("old"), "{case}");
    }
    finish(scene.thread.announce_work().ready()).await;
    finish(scene.thread.clone().stop()).await;
    scene.recorder.assert_all_ended(&case);
    let replaced = scene.recorder.lines().contains(&"turn-abort replaced".into());
    assert!(!replaced || (too_late && change == Change::Prompt), "{case}");
    true
}

#[tokio::test]
async fn a_change_at_any_await_point_is_heeded() {
    use Change::*;
    for change in [Prompt, QueuedPrompt, PlanMode, OtherModel, NewGoal, NoGoal, Removal, Replacement, Stop] {
        for unpolled in [false, true] {
            let mut steps = 0;
            while check(change, steps, unpolled).await {
                steps += 1;
            }
            assert!(steps > 6, "the scheduler has await points");
        }
    }
}

#[tokio::test]
async fn cancelled_at_any_await_point_it_leaves_the_thread_free() {
    for steps in 0.. {
        let scene = Scene::new().await;
        let ended = advance(pin!(scene.thread.idle()), steps).await.is_some();
        // A turn that had begun counts as interrupted.
        let expected = (scene.recorder.turns_begun() == 0).then_some("old");
        assert_eq!(finish(idle_turn(&scene.thread)).await.as_deref(), expected, "after {steps} steps");
        finish(user_turn(&scene.thread)).await;
        assert_eq!(finish(idle_turn(&scene.thread)).await.as_deref(), Some("old"), "after {steps} steps");
        scene.thread.stop().await;
        scene.recorder.assert_all_ended(&format!("after {steps} steps"));
        if ended {
            break;
        }
    }
}

#[tokio::test]
async fn two_attempts_at_once_start_one_turn() {
    for steps in 0.. {
        let scene = Scene::new().await;
        let mut first = pin!(scene.thread.idle());
        if advance(first.as_mut(), steps).await.is_some() {
            break;
        }
        let (second, first) = finish(join(scene.thread.idle(), first)).await;
        assert!(first.is_some() != second.is_some() && scene.recorder.turns_begun() == 1, "after {steps} steps");
    }
}

#[tokio::test]
async fn pending_work_goes_first_and_is_woken_when_the_turn_ends() {
    let scene = Scene::new().await;
    let withdrawn = scene.thread.announce_work();
    assert!(scene.thread.idle().await.is_none());
    assert_eq!(scene.recorder.lines(), ["thread-start"]);
    drop(withdrawn);

    let (turn, _) = scene.thread.idle().await.unwrap();
    assert!(scene.thread.idle().await.is_none());
    let pending = scene.thread.announce_work();
    let waiting = tokio::spawn(async move { pending.ready().await });
    settle().await;
    assert!(!waiting.is_finished());
    turn.stop(None).await;
    finish(waiting).await.unwrap();
}

#[tokio::test]
async fn no_idle_turn_follows_an_interrupt_until_the_next_prompt() {
    let scene = Scene::new().await;
    scene.thread.start_turn(Prompt::new("user")).await.unwrap().abort(AbortReason::Interrupted).await;
    assert_eq!(idle_turn(&scene.thread).await, None);
    assert!(scene.thread.start_turn(Prompt::new("deny")).await.is_err());
    assert_eq!(idle_turn(&scene.thread).await, None);
    user_turn(&scene.thread).await;
    assert!(idle_turn(&scene.thread).await.is_some());
}

#[tokio::test]
async fn the_cap_ends_a_run_of_idle_turns_and_says_why() {
    let quiet = native("endless", proposes("go on")).limits(limits(|limits| limits.log = 0));
    let rig = Rig::of([quiet]).await;
    let thread = rig.thread().await;
    for _ in 0..2 {
        for _ in 0..25 {
            assert!(idle_turn(&thread).await.is_some());
        }
        assert_eq!(idle_turn(&thread).await, None);
        assert_eq!(rig.last_report().messages, ["Stopped after 25 idle turns in a row. Send a prompt to go on."]);
        user_turn(&thread).await;
    }
}

#[tokio::test]
async fn the_first_proposal_that_counts_wins() {
    let rig = Rig::of([
        native("blank", proposes(" \n")),
        native("failing", Contributors::new().idle_turn(fails())),
        native("worker", proposes("work")),
        native_with("planner", "idle-in-plan-mode = true", proposes("plan")),
    ]);
    let thread = rig.await.thread().await;
    assert_eq!(idle_turn(&thread).await.unwrap(), "<extension name=\"worker\">work</extension>");
    thread.configure(ThreadConfig::new("model", Mode::Plan)).await;
    assert_eq!(idle_turn(&thread).await.unwrap(), "<extension name=\"planner\">plan</extension>");
}

#[tokio::test]
async fn the_second_answer_is_used_and_proposing_cannot_write() {
    #[derive(Default)]
    struct Counts(AtomicUsize);

    #[async_trait]
    impl IdleTurn for Counts {
        async fn propose(&self, call: &Call, _: u32) -> Result<Option<Proposal>, Failure> {
            let (answer, written) = (self.0.fetch_add(1, SeqCst) + 1, call.state(Scope::Thread).set("key", b"").await);
            Ok((answer < 4).then(|| Proposal::Context(format!("answer {answer}: {written:?}"))))
        }
    }

    let rig = Rig::of([native("counts", Contributors::new().idle_turn(Arc::new(Counts::default())))]).await;
    let thread = rig.thread().await;
    assert_has(idle_turn(&thread).await.unwrap(), "answer 2: Err(ReadOnly)");
    assert_eq!(idle_turn(&thread).await, None);
    rig.reports();
    assert_eq!(idle_turn(&thread).await, None);
    assert_eq!(rig.reports().len(), 1, "with nothing to do, it is asked once");
}

#[tokio::test]
async fn without_a_confirmation_no_turn_starts_and_the_thread_is_free() {
    let probe = || guest("probe").setting("idle-prompt", "go on");
    for unwilling in [probe().setting("idle-confirm", false), probe().setting("trap-in", "idle-confirm")] {
        let rig = Rig::of([unwilling]).await;
        let thread = rig.thread().await;
        assert_eq!(idle_turn(&thread).await, None);
        rig.add(probe()).await;
        assert!(idle_turn(&thread).await.is_some());
    }
}

#[tokio::test]
async fn either_kind_of_prompt_is_cut_in_the_middle() {
    for raw in [false, true] {
        let long = format!("start{}end", "x".repeat(20_000));
        let rig = Rig::of([guest("probe").setting("idle-prompt", long).setting("idle-raw", raw)]).await;
        let (_turn, prompt) = rig.thread().await.idle().await.unwrap();
        assert_eq!(matches!(prompt, IdlePrompt::Raw(_)), raw);
        let text = prompt.text().replace("<extension name=\"probe\">", "").replace("</extension>", "");
        assert!(text.len() == 16_000 && text.starts_with("start") && text.ends_with("end"));
        assert_eq!(text == prompt.text(), raw);
    }
}

/// Objects twice.
struct Strict;

#[async_trait]
impl hookwell_host::native::StopCheck for Strict {
    async fn check_stop(&self, _: &Call, _: &[File], retries: u32) -> Result<Option<String>, Failure> {
        Ok((retries < 2).then(|| format!("problem {retries}")))
    }
}

#[tokio::test]
async fn a_stop_check_comes_before_an_idle_turn_and_only_after_a_turn() {
    let scene = Scene::new().await;
    scene.rig.host.add(native("strict", Contributors::new().stop_check(Arc::new(Strict)))).await.unwrap();
    let mut prompts = Vec::new();
    for _ in 0..4 {
        let (turn, prompt) = scene.thread.idle().await.unwrap();
        prompts.push(prompt.text().replace("<extension name=\"strict\">", "").replace("</extension>", ""));
        turn.stop(None).await;
    }
    assert_eq!(prompts, ["old", "problem 0", "problem 1", "old"]);
}
