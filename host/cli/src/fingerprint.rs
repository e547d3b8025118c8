//! A short digest, for file names and for knowing a text again without keeping it.

use sha2::{Digest, Sha256};

/// Stored files are named by it, so neither it nor what it is given may change.
pub(crate) fn fingerprint(parts: &[impl AsRef<std::ffi::OsStr>]) -> String {
    let add = |hasher: Sha256, part: &[u8]| hasher.chain_update(part).chain_update([0]);
    let hasher = parts.iter().map(|part| part.as_ref().as_encoded_bytes()).fold(Sha256::new(), add);
    format!("{:.32x}", hasher.finalize())
}
