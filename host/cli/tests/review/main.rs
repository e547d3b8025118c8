//! `hookwell review` and `hookwell runners`, with CLIs that misbehave and a provider on loopback. The real CLIs are in
//! `tests/agents`.

#![cfg(unix)]

mod api;
mod bad_input;
mod changes;
mod clis;
mod fallback;
mod families;
mod provider;
mod rig;
mod subagent;
