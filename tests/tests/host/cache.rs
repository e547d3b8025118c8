//! Compiled code on disk.

use std::fs::{self, Permissions};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};

use hookwell_host::*;

use crate::support::*;
use hookwell_tests::wat::Wat;

fn good() -> Component {
    Wat::default().component().unwrap()
}

/// Adds a component to a new host, and calls it.
async fn run(cache: &Path, pooling: bool, component: Component) -> Result<(), String> {
    let rig = Rig::with(|host| host.cache(cache).pooling(pooling));
    rig.host.add(trusted(component)).await.map_err(|error| error.to_string())?;
    rig.gates().event(&Event::new(EventName::Notification)).await;
    rig.last_report().failure.map_or(Ok(()), |failure| Err(failure.to_string()))
}

/// Whether the good component runs with no bytes to compile it from.
async fn is_cached(cache: &Path, pooling: bool) -> bool {
    run(cache, pooling, Component::stored(cache.join("absent.wasm"), good().summary().clone()).unwrap()).await.is_ok()
}

fn entries(cache: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(cache).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "cwasm")).collect()
}

fn chmod(path: &Path, mode: u32) {
    fs::set_permissions(path, Permissions::from_mode(mode)).unwrap();
}

fn mode(path: &Path) -> u32 {
    path.metadata().unwrap().mode() & 0o7777
}

/// Changes a file and keeps its time, as a restored backup might.
fn rewrite_unseen(path: &Path, change: fn(&mut Vec<u8>)) {
    let (mut bytes, time) = (fs::read(path).unwrap(), path.metadata().unwrap().modified().unwrap());
    change(&mut bytes);
    fs::write(path, bytes).unwrap();
    fs::File::options().write(true).open(path).unwrap().set_modified(time).unwrap();
}

#[tokio::test]
async fn a_second_host_uses_it_and_nobody_else_can() {
    let folder = tempfile::tempdir().unwrap();
    let cache = &folder.path().join("new/cache");
    assert!(!is_cached(cache, false).await);
    run(cache, false, good()).await.unwrap();
    assert!(is_cached(cache, false).await && is_cached(cache, true).await);
    assert_eq!((mode(cache), mode(&entries(cache)[0])), (0o700, 0o600));
}

#[tokio::test]
async fn a_doubtful_entry_is_never_run_and_heals() {
    type Damage = fn(&Path);
    let cases: [(&str, Damage); 8] = [
        ("emptied", |entry| fs::write(entry, "").unwrap()),
        ("truncated", |entry| rewrite_unseen(entry, |bytes| bytes.truncate(bytes.len() / 2))),
        ("overwritten", |entry| fs::write(entry, vec![0xcc; entry.metadata().unwrap().len() as usize]).unwrap()),
        ("written to", |entry| fs::write(entry, fs::read(entry).unwrap()).unwrap()),
        ("from another wasmtime", |entry| {
            rewrite_unseen(entry, |bytes| {
                // The section starts with its format, and the length and text of the version.
                let is_version = |at: &[u8]| at[..2] == [0, 2] && at[2..] == *b"48";
                let at = bytes.windows(4).position(is_version).expect("the entry names its wasmtime");
                bytes[at + 2] = b'3';
            })
        }),
        ("group-writable", |entry| chmod(entry, 0o660)),
        ("in a group-writable folder", |entry| {
            chmod(entry.parent().unwrap(), 0o770);
            fs::write(entry, "").unwrap();
        }),
        ("a link", |entry| {
            fs::rename(entry, entry.with_extension("moved")).unwrap();
            symlink(entry.with_extension("moved"), entry).unwrap();
        }),
    ];
    for (case, damage) in cases {
        let folder = tempfile::tempdir().unwrap();
        let cache = folder.path();
        run(cache, false, good()).await.unwrap();
        damage(&entries(cache)[0]);
        assert!(!is_cached(cache, false).await, "{case}");
        assert_eq!(run(cache, false, good()).await, Ok(()), "{case}");
        assert!(is_cached(cache, false).await, "{case}");
        assert_eq!(mode(cache), 0o700, "{case}");
    }
}

/// Whoever can write to the folder can rename an entry, without writing to it.
#[tokio::test]
async fn an_entry_does_not_count_under_another_name() {
    let folder = tempfile::tempdir().unwrap();
    let cache = folder.path();
    run(cache, false, Wat { body: "unreachable", ..Wat::default() }.component().unwrap()).await.unwrap_err();
    let trapping = entries(cache).remove(0);
    run(cache, false, good()).await.unwrap();
    chmod(cache, 0o770);
    fs::rename(&trapping, entries(cache).iter().find(|entry| **entry != trapping).unwrap()).unwrap();
    assert_eq!(run(cache, false, good()).await, Ok(()));
}

#[tokio::test]
async fn a_folder_that_cannot_be_made_only_makes_it_slow() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let cache = &file.path().join("cache");
    assert_eq!(run(cache, false, good()).await, Ok(()));
    assert!(!is_cached(cache, false).await);
}

#[tokio::test]
async fn a_folder_that_is_meant_for_all_users_is_not_taken_from_them() {
    let folder = tempfile::tempdir().unwrap();
    chmod(folder.path(), 0o1777);
    assert_eq!(run(folder.path(), false, good()).await, Ok(()));
    assert_eq!((mode(folder.path()), entries(folder.path())), (0o1777, Vec::new()));
}

#[tokio::test]
async fn it_does_not_grow_without_end() {
    let folder = tempfile::tempdir().unwrap();
    for old in 0..200 {
        let entry = fs::File::create(folder.path().join(format!("{old}.cwasm"))).unwrap();
        entry.set_times(fs::FileTimes::new().set_accessed(std::time::UNIX_EPOCH)).unwrap();
    }
    run(folder.path(), false, good()).await.unwrap();
    assert_eq!(entries(folder.path()).len(), 128);
    assert!(is_cached(folder.path(), false).await);
}
