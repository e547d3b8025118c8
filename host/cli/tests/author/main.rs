//! The author's commands, as processes, with the real toolchains.

#![cfg(unix)]

mod c;
mod commands;
mod contract;
mod dev;
mod js;
mod languages;
mod python;
mod released;
mod rig;
mod rust;
mod scenarios;
mod scripts;
mod stand_in;
