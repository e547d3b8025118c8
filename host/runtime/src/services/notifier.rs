//! Shows extensions' notifications on the desktop, or rings the terminal's bell.

use std::fs::File;
use std::io::{IsTerminal, Write};
use std::path::Path;
use std::time::Duration;

use hookwell_executor::{Command, Environment, Outcome};
use hookwell_host::native::async_trait;
use hookwell_host::reach::{Notification, Notifier, ReachError};

const DESKTOP_VARIABLES: [&str; 4] = ["DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"];

pub(crate) struct Desktop;

#[async_trait]
impl Notifier for Desktop {
    async fn notify(&self, notification: Notification) -> Result<(), ReachError> {
        if notification.channel == "bell" {
            let mut terminal = terminal().ok_or_else(|| ReachError::new("unavailable", "there is no terminal"))?;
            return terminal.write_all(b"\x07").map_err(|error| ReachError::new("failed", error));
        }
        // The name comes first, so the title cannot pose as another's, or be an option.
        let title = format!("{}: {}", notification.extension, notification.title);
        let (program, command) = if cfg!(target_os = "macos") {
            let script =
                ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
            let script = script.into_iter().flat_map(|line| ["-e", line]);
            ("osascript", Command::new("osascript").args(script).args([title, notification.body]))
        } else {
            // It reads escapes in the body, and the desktop then reads markup.
            let body = notification.body.replace('\\', "\\\\").replace('&', "&amp;").replace('<', "&lt;");
            ("notify-send", Command::new("notify-send").args(["--app-name=Hookwell", "--", &title, &body]))
        };
        let finished =
            command.environment(Environment::allow(DESKTOP_VARIABLES)).timeout(Duration::from_secs(5)).run().await;
        match (finished.outcome, finished.exit_code) {
            (Outcome::Completed, Some(0)) => Ok(()),
            (Outcome::SpawnError, _) => Err(ReachError::new("unavailable", format!("{program} is not installed"))),
            _ => Err(ReachError::new("unavailable", format!("{program} failed: {}", finished.stderr.text().trim()))),
        }
    }
}

/// Agents start hooks in a session of their own, so there the terminal is found among the ancestors' files.
fn terminal() -> Option<File> {
    let parent = |pid: &String| {
        let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:")).map(|pid| pid.trim().to_owned())
    };
    let ancestors = std::iter::successors(Some("self".to_owned()), parent).take(8);
    let inherited = ancestors.filter_map(|pid| std::fs::read_link(format!("/proc/{pid}/fd/1")).ok());
    let devices =
        inherited.filter(|path| path.starts_with("/dev/pts") || path.to_string_lossy().starts_with("/dev/tty"));
    let open = |path: &Path| {
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, nix::fcntl::OFlag::O_NOCTTY.bits());
        options.write(true).open(path).ok().filter(File::is_terminal)
    };
    std::iter::once("/dev/tty".into()).chain(devices).find_map(|path: std::path::PathBuf| open(&path))
}
