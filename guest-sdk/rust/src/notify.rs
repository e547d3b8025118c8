//! Gets the user's attention outside the agent, at a limited rate. Needs the grant `notify`.

use crate::__bindings::imports::notify as wit;
pub use crate::words::Channel;
use crate::{Error, Result};

/// Sends a notification.
pub fn send(channel: Channel, title: &str, body: &str) -> Result<()> {
    let channel = channel.as_str().into();
    wit::send(&wit::Notification { channel, title: title.into(), body: body.into(), extra: String::new() })
        .map_err(Error::from_wit)
}
