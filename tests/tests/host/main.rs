//! Tests of `hookwell-host` through its public API, with real components and native contributors.

mod cache;
mod components;
mod gates;
mod grants;
mod handles;
mod hooks;
mod idle;
mod limits;
mod sandbox;
mod sqlite;
mod state;
mod support;
