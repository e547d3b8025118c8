//! Input and output.
#![cfg(unix)]

mod common;

use common::{Scratch, sh};
use hookwell_executor::{Cancel, Command, Outcome};

const MIB: usize = 1 << 20;

async fn check(command: Command, exit_code: i32, stdout: &str, stderr: &str) {
    let finished = command.run().await;
    assert_eq!((finished.outcome, finished.exit_code, finished.signal), (Outcome::Completed, Some(exit_code), None));
    assert_eq!((&*finished.stdout.text(), &*finished.stderr.text()), (stdout, stderr));
    assert!(finished.error.is_none());
    assert_eq!(finished.started + finished.duration, finished.ended);
}

#[tokio::test]
async fn input_is_closed_after_it_is_written() {
    check(sh("cat >/dev/null; echo '{}'").stdin(vec![b'x'; MIB]), 0, "{}\n", "").await;
    check(sh("cat"), 0, "", "").await;
}

#[tokio::test]
async fn input_arrives_whole() {
    let input: String = (0..100_000).map(|number| format!("{number}\n")).collect();
    check(sh("cat").stdin(input.as_bytes()), 0, &input, "").await;
}

#[tokio::test]
async fn unread_input_is_no_failure() {
    check(sh("echo no >&2; exit 2").stdin(vec![b'x'; MIB]), 2, "", "no\n").await;
    check(sh("exec <&-; sleep 0.05; echo no >&2; exit 2").stdin(vec![b'x'; MIB]), 2, "", "no\n").await;
}

#[tokio::test]
async fn both_pipes_are_drained_while_input_waits() {
    let script = "head -c 1048576 /dev/zero; head -c 1048576 /dev/zero >&2; cat >/dev/null";
    check(sh(script).stdin(vec![b'x'; MIB]), 0, &"\0".repeat(MIB), &"\0".repeat(MIB)).await;
}

#[tokio::test]
async fn bytes_that_are_not_utf8_are_replaced() {
    check(sh(r"printf 'caf\351' >&2; exit 2"), 2, "", "caf\u{FFFD}").await;
}

#[tokio::test]
async fn long_output_keeps_its_head_and_tail() {
    let command = sh("printf head; head -c 3000000 /dev/zero; printf tail").output_limit(8);
    check(command, 0, "head\n[... 3000000 bytes omitted ...]\ntail", "").await;
}

#[tokio::test]
async fn a_process_that_closes_its_pipes_is_still_awaited() {
    check(sh("exec <&- >&- 2>&-; sleep 0.05; exit 7"), 7, "", "").await;
}

#[tokio::test]
async fn endless_output_is_bounded_and_starves_nothing() {
    let (scratch, cancel) = (Scratch::new(), Cancel::new());
    let command = scratch.sh("yes >&2 & yes | head -c 1000000; touch flooded; yes");
    let run = tokio::spawn(command.output_limit(1000).cancel_on(&cancel).run());
    while !scratch.0.path().join("flooded").exists() {
        tokio::time::sleep(std::time::Duration::from_millis(5)).await;
    }
    cancel.cancel();
    let finished = run.await.unwrap();
    assert_eq!((finished.outcome, finished.stdout.bytes().len()), (Outcome::Cancelled, 1000));
    assert!(finished.stdout.omitted() >= 999_000 && finished.stdout.text().contains("bytes omitted"));
}

#[tokio::test]
async fn a_helper_that_keeps_the_pipes_holds_nothing_up_and_lives() {
    let scratch = Scratch::new();
    let helper = "exec 3<&0; (while [ -e stay ] && [ ! -e go ]; do sleep 0.02; done; echo lived >after) &";
    scratch.write("stay", "");
    check(scratch.sh(&format!("{helper} echo '{{}}'")).stdin(vec![b'x'; MIB]), 0, "{}\n", "").await;
    scratch.write("go", "");
    assert_eq!(scratch.line("after"), "lived");
}

#[tokio::test]
async fn output_goes_to_a_file_as_far_as_the_limit() {
    let scratch = Scratch::new();
    for (size, is_whole) in [(3 * MIB, true), (5 * MIB, false)] {
        let file = std::sync::Arc::new(std::fs::File::create(scratch.0.path().join("out")).unwrap());
        let command = sh(&format!("head -c {size} /dev/zero")).stdout_to(file.clone()).output_limit(4 * MIB);
        let (stdout, written) = (command.run().await.stdout, file.metadata().unwrap().len());
        assert_eq!((stdout.bytes().len(), written + stdout.omitted()), (0, size as u64));
        assert!(written <= 4 * MIB as u64 && is_whole == (stdout.omitted() == 0));
    }
}
