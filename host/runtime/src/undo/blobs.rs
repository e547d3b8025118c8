//! Copies content out of git, as git keeps it.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Seek};
use std::sync::Arc;

use hookwell_host::files::FileError;

use super::fault::Result;
use super::git::Git;
use super::store::Store;

/// Adds blobs to the store, and gives the hash of each by git's id. One that git lacks is left out, and so is all
/// that comes after `most` bytes or the deadline.
pub(super) async fn copy(git: &Git, ids: &[&str], store: &Store, most: u64) -> Result<BTreeMap<String, String>> {
    let failed = || FileError::io("write to", &store.folder);
    let file = Arc::new(tempfile::tempfile_in(&store.folder).map_err(failed())?);
    let command = git.command(["cat-file", "--batch"]).stdin((ids.join("\n") + "\n").into_bytes());
    // What it has written until then is still good.
    let _ = git.run(command.stdout_to(file.clone()).output_limit(most.try_into().unwrap_or(usize::MAX))).await;
    (&*file).rewind().map_err(failed())?;
    let (mut output, mut copies, mut line) = (BufReader::new(&*file), BTreeMap::new(), String::new());
    while output.read_line(&mut line).map_err(failed())? > 0 {
        if let [id, _, size] = line.trim_end().split(' ').collect::<Vec<_>>()[..]
            && let Ok(size) = size.parse()
        {
            let (hash, found) = store.put(output.by_ref().take(size), size, git.end)?;
            copies.extend((found == size).then(|| (id.to_owned(), hash)));
        }
        line.clear();
    }
    Ok(copies)
}
