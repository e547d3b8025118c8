//! An embedded host under load: on two cores, beside guests that misbehave, and for a million calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use hookwell_host::{Admission, Component, Extension, Host, Place, Prompt, ThreadConfig, ToolOutput, Verdict};

use crate::machine::EVERYDAY;
use crate::measure::{Row, Times, interleaved};
use crate::rig;

const BATCH: usize = 2_000;
const ROUNDS: usize = 100;
const CALLS_IN_A_ROUND: usize = 10_000;

pub(crate) fn run() -> Vec<Row> {
    vec![two_cores(), beside_misbehaviour(), a_million_calls()]
}

fn two_cores() -> Row {
    let host = rig::runtime().block_on(rig::host(rig::builder(), &["shell-guard"]));
    let on = |threads: usize| {
        let share = || {
            let (runtime, place) = (rig::runtime(), Arc::new(Place::new(".")));
            for _ in 0..BATCH / threads {
                assert_eq!(
                    runtime.block_on(host.gates(place.clone()).before_tool(&mut rig::shell(EVERYDAY))),
                    Verdict::Pass
                );
            }
        };
        std::thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(share))));
    };
    let [one, two] = interleaved(20, [&mut || on(1), &mut || on(2)]);
    Row::faster("2,000 `shell-guard` gates on two cores, beside one", &two, &one, 1.4)
}

/// The worst p99 of a good guard, while another thread of the same host and runtime does each of these in turn.
fn beside_misbehaviour() -> Row {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(2).enable_time().build().unwrap();
    let host = runtime.block_on(rig::host(rig::builder(), &["puppet", "shell-guard"]));
    let beside = async |word: &'static str| {
        let stop = Arc::new(AtomicBool::new(false));
        let (bad_host, good_host, stopped) = (host.clone(), host.clone(), stop.clone());
        let bad = tokio::spawn(async move {
            while !stopped.load(Ordering::Relaxed) {
                let verdict =
                    bad_host.gates(Place::new(".")).before_tool(&mut rig::shell(&format!("puppet:{word}"))).await;
                assert!(matches!(verdict, Verdict::Deny(_)), "{word}");
                tokio::task::yield_now().await;
            }
        });
        let good = tokio::spawn(async move {
            let mut times = Vec::new();
            for _ in 0..500 {
                // From the moment at which the call is due, so that waiting for a worker counts.
                let due = Instant::now() + Duration::from_millis(1);
                tokio::time::sleep_until(due.into()).await;
                let gates = good_host.gates(Place::new(".")).without(&["puppet"]);
                assert_eq!(gates.before_tool(&mut rig::shell(EVERYDAY)).await, Verdict::Pass);
                times.push(due.elapsed());
            }
            Times::of(times).p99()
        });
        let p99 = good.await.unwrap();
        stop.store(true, Ordering::Relaxed);
        bad.await.unwrap();
        (p99, word)
    };
    let words = ["spin", "sleep", "recurse", "memory", "flood", "log-flood", "show-flood", "huge", "hoard", "trap"];
    let (p99, word) = words.into_iter().map(|word| runtime.block_on(beside(word))).max().unwrap();
    Row::new("A good guard beside each of ten ways to misbehave", format!("p99 {p99:.2?} at worst, beside `{word}`"))
        .target("≤ 10 ms", p99 <= Duration::from_millis(10))
}

fn resident_kib() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB")?.parse().ok()).unwrap()
}

/// One thread's calls, with the extension loaded anew now and then in the middle of a turn.
async fn round(host: &Host, number: usize) {
    let session = host.start_session(number.to_string());
    let thread = session.start_thread(number.to_string(), ".", ThreadConfig::default()).await.unwrap();
    let turn = thread.start_turn(Prompt::new("Go")).await.unwrap();
    for call in 0..CALLS_IN_A_ROUND {
        if call % 1_000 == 0 {
            let component = Component::from_file(hookwell_tests::guest("no-publish")).unwrap();
            host.add(Extension::new(component).grant_wanted()).await.unwrap();
        }
        match turn.start_tool(rig::shell(if call % 10 == 0 { "npm publish" } else { "ls" })).await {
            Admission::Run(tool) if call % 10 != 0 => drop(tool.complete(ToolOutput::new([""], true)).await),
            Admission::Blocked(objection) if call % 10 == 0 && objection.failure.is_none() => {}
            _ => panic!("call {call} got the wrong answer"),
        }
    }
    turn.stop(None).await;
    session.end().await;
}

fn a_million_calls() -> Row {
    let (runtime, host) = (rig::runtime(), rig::builder().build());
    let after = |number| {
        runtime.block_on(round(&host, number));
        resident_kib()
    };
    let resident: Vec<_> = (0..ROUNDS).map(after).collect();
    let grown = resident[ROUNDS - 1].saturating_sub(resident[ROUNDS / 10]);
    Row::memory("Memory gained over a million gates with 1,000 reloads, after the first tenth", grown, 1)
}
