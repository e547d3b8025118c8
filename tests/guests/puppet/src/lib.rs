//! Acts on the words `puppet:…` in a shell command or its output.

use std::hint::black_box;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use hookwell_guest::state::Scope;
use hookwell_guest::{
    Decision, Error, Guard, OutputRewriter, Result, Rewrite, Rewriter, ToolCall, ToolOutput, call, log,
};

struct Puppet;

impl Guard for Puppet {
    fn check(call: &ToolCall) -> Result<Decision> {
        let command = call.command();
        for rest in command.split("puppet:").skip(1) {
            match rest.split(|c: char| !c.is_ascii_lowercase() && c != '-').next().unwrap_or_default() {
                "ask" => return Ok(Decision::ask("puppet asks")),
                "deny" => return Ok(Decision::deny(command)),
                "huge" => return Ok(Decision::deny("x".repeat(5 << 20))),
                "calls" => return Ok(Decision::deny(count_call().to_string())),
                "error" => return Err(Error::msg("puppet gave up")),
                "trap" => panic!("puppet trapped"),
                "show" => call::show("shown by puppet"),
                "show-rest" => call::show(rest),
                "nap" => std::thread::sleep(Duration::from_millis(700)),
                "recurse" => drop(black_box(recurse(0).to_string())),
                "hoard" => (0..).try_for_each(|key: u32| Scope::User.set(&key.to_string(), &"x".repeat(1 << 16)))?,
                "spin" => forever(|| black_box(())),
                "sleep" => forever(|| std::thread::sleep(Duration::from_secs(3600))),
                "memory" => forever(|| std::mem::forget(black_box(Vec::<u8>::with_capacity(1 << 20)))),
                "flood" => forever(|| println!("{}", "flood ".repeat(100))),
                "log-flood" => forever(|| log::info(&"flood ".repeat(100))),
                "show-flood" => forever(|| call::show(&"flood ".repeat(100))),
                _ => {}
            }
        }
        Ok(Decision::Pass)
    }
}

impl Rewriter for Puppet {
    fn rewrite(call: &ToolCall) -> Result<Rewrite> {
        assert!(!call.command().contains("puppet:rewrite-trap"), "puppet trapped");
        if call.command().contains("puppet:old") {
            return Ok(Rewrite::Command(call.command().replace("puppet:old", "puppet:new")));
        }
        Ok(Rewrite::Keep)
    }
}

impl OutputRewriter for Puppet {
    fn rewrite_output(_: &ToolCall, output: &ToolOutput) -> Result<Option<Vec<String>>> {
        let has = |word| output.parts.iter().any(|part| part.contains(word));
        assert!(!has("puppet:output-trap"), "puppet trapped");
        let hide = |part: &String| part.replace("puppet:secret", "puppet:hidden");
        Ok(has("puppet:secret").then(|| output.parts.iter().map(hide).collect()))
    }
}

/// How many calls this instance has seen.
fn count_call() -> u32 {
    static CALLS: AtomicU32 = AtomicU32::new(0);
    CALLS.fetch_add(1, Ordering::Relaxed) + 1
}

fn forever(step: impl Fn()) -> ! {
    loop {
        step();
    }
}

/// Keeps nothing in linear memory, so that it is the host's stack that runs out.
#[inline(never)]
fn recurse(depth: u64) -> u64 {
    if depth == u64::MAX { depth } else { recurse(depth + 1).rotate_left(7).wrapping_mul(depth | 3) ^ depth }
}

hookwell_guest::export!(Puppet: Guard, Rewriter, OutputRewriter);
