//! The `hookwell` command, run as a process.

#![cfg(unix)]

mod adoption;
mod answers;
mod bad_events;
mod calls;
mod config;
mod consent;
mod disorder;
mod doctor;
mod failures;
mod faults;
mod history;
mod hooks_check;
mod idle;
mod lifecycle;
mod log;
mod manage;
mod manners;
mod mcp;
mod misbehaving;
mod native;
mod native_async;
mod overrule;
mod patterns;
mod publishing;
mod reach;
mod reaching_bundled;
mod registry;
mod released;
mod replay;
mod rig;
mod run;
mod setup;
mod state;
mod thread;
mod trust;
mod try_out;
mod uninstall;
mod usage;
mod waits;
mod workspace;
