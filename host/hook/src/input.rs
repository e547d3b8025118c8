//! Standard input, with a bound on the wait for it.

use std::io::{self, Read};

pub(crate) struct Input;

#[cfg(unix)]
impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        use std::os::fd::AsFd;

        use nix::poll::{PollFd, PollFlags, poll};

        /// An agent writes its event at once.
        const PATIENCE: std::time::Duration = std::time::Duration::from_secs(20);
        let (stdin, mut patience) = (io::stdin(), hookwell_host::patience::Patience::new(PATIENCE));
        while poll(&mut [PollFd::new(stdin.as_fd(), PollFlags::POLLIN)], 50_u8)? == 0 {
            if !patience.lasts() {
                return Err(io::Error::other(format!("no more of it came for {} s", PATIENCE.as_secs())));
            }
        }
        Ok(nix::unistd::read(stdin, buffer)?)
    }
}

#[cfg(not(unix))]
impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer)
    }
}
