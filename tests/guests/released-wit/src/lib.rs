//! Denies the command `recall` with the text that it has in its thread's state, and stores any other command there.

wit_bindgen::generate!({
    path: "../../released/1.0/contract.wit",
    inline: "package hookwell:released; world guest {
        import hookwell:extension/state@1.0.0;
        export hookwell:extension/guard@1.0.0;
    }",
    generate_all,
});

use exports::hookwell::extension::guard::{Error, Guest, ToolCall, Verdict};
use hookwell::extension::state;
use hookwell::extension::types::Decision;

#[unsafe(link_section = "hookwell.toml")]
static _MANIFEST: [u8; include_bytes!("../hookwell.toml").len()] = *include_bytes!("../hookwell.toml");

struct Released;

impl Guest for Released {
    fn check(call: ToolCall) -> Result<Verdict, Error> {
        let decision = match call.command.unwrap_or_default().as_str() {
            "recall" => {
                Decision::Deny(String::from_utf8_lossy(&state::get("thread", "last")?.unwrap_or_default()).into())
            }
            command => state::set("thread", "last", command.as_bytes()).map(|()| Decision::Pass)?,
        };
        Ok(Verdict { decision, extra: String::new() })
    }
}

export!(Released);
