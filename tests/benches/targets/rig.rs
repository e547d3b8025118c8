//! An embedded host with one shell tool.

use std::path::Path;

use hookwell_host::{BoxError, Component, Effects, Extension, Host, HostBuilder, Json, ToolKind, ToolRequest, Toolset};
use serde::Deserialize;
use tokio::runtime::Runtime;

struct Shell;

impl Toolset for Shell {
    fn kind(&self, _: &str) -> ToolKind {
        ToolKind::Shell
    }

    fn effects(&self, _: &str, input: &Json) -> Result<Effects, BoxError> {
        #[derive(Deserialize)]
        struct Input {
            command: String,
        }
        Ok(Effects::shell("command", input.parse::<Input>()?.command))
    }
}

pub(crate) fn runtime() -> Runtime {
    tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap()
}

pub(crate) fn builder() -> HostBuilder {
    Host::builder("bench", Shell).cache(Path::new(env!("CARGO_TARGET_TMPDIR")).join("bench-cache"))
}

pub(crate) async fn host(builder: HostBuilder, guests: &[&str]) -> Host {
    let host = builder.build();
    for guest in guests {
        let component = Component::from_file(hookwell_tests::guest(guest)).unwrap();
        host.add(Extension::new(component).grant_wanted()).await.unwrap();
    }
    host
}

pub(crate) fn shell(command: &str) -> ToolRequest {
    ToolRequest::new("call", "shell", serde_json::json!({"command": command}))
}
