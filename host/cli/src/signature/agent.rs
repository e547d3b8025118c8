//! Asks the SSH agent for one signature. The libraries for agents all need an older `ssh-key`.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use ssh_key::encoding::{Decode, Decoder, Encode};
use ssh_key::{PublicKey, Signature};

const SIGN_REQUEST: u8 = 13;
const SIGN_RESPONSE: u8 = 14;
/// Without it, an RSA key would sign with SHA-1.
const RSA_SHA2_512: u32 = 4;
/// An agent may ask its user first.
const PATIENCE: Duration = Duration::from_secs(120);

/// `None` if there is no agent, or it will not sign with this key.
pub(super) fn sign(key: &PublicKey, data: &[u8]) -> Result<Option<Signature>> {
    let Some(Ok(mut agent)) = std::env::var_os("SSH_AUTH_SOCK").map(UnixStream::connect) else { return Ok(None) };
    let mut request = vec![SIGN_REQUEST];
    key.to_bytes()?.encode(&mut request)?;
    data.encode(&mut request)?;
    (if key.algorithm().is_rsa() { RSA_SHA2_512 } else { 0 }).encode(&mut request)?;
    let mut exchange = || {
        agent.set_read_timeout(Some(PATIENCE))?;
        agent.write_all(&request.encode_vec()?)?;
        let mut length = [0; 4];
        agent.read_exact(&mut length)?;
        let length = u32::from_be_bytes(length) as usize;
        ensure!(length <= super::MAX_SIZE, "its answer is too long");
        let mut answer = vec![0; length];
        agent.read_exact(&mut answer)?;
        let [SIGN_RESPONSE, rest @ ..] = &answer[..] else { return Ok(None) };
        let signature = Vec::<u8>::decode(&mut Decoder::new(rest)?)?;
        Ok(Some(Signature::try_from(signature.as_slice())?))
    };
    exchange().context("the SSH agent failed")
}
