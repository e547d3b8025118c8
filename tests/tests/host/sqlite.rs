//! The SQLite store's file, among other processes and in bad times.

use std::fs;
use std::io::{BufRead, BufReader};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::{Arc, Barrier};
use std::time::{Duration, SystemTime};

use hookwell_host::state::{SqliteStore, Store, StoreError, Write, Written};
use hookwell_host::*;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::sys::signal::{SigSet, Signal};
use rusqlite::Connection;
use tempfile::TempDir;

use crate::state::space;
use crate::support::*;

fn scratch() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("state.db");
    (folder, path)
}

async fn set(store: &SqliteStore, key: &str, value: &[u8]) -> Result<Written, StoreError> {
    store.write(&space("owner", Scope::Thread, "id"), Write::new(key, Some(value))).await
}

async fn get(store: &SqliteStore, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
    store.get(&space("owner", Scope::Thread, "id"), key).await
}

/// Runs SQL as another program would, which leaves all content in the one file.
fn sql(path: &Path, statements: &str) {
    Connection::open(path).unwrap().execute_batch(statements).unwrap();
}

fn pragma<T: rusqlite::types::FromSql>(path: &Path, name: &str) -> T {
    Connection::open(path).unwrap().pragma_query_value(None, name, |row| row.get(0)).unwrap()
}

#[tokio::test]
async fn the_first_write_makes_a_private_file_with_a_format_version() {
    let (folder, _) = scratch();
    let path = &folder.path().join("new/state.db");
    let store = SqliteStore::new(path);
    assert_eq!(get(&store, "key").await, Ok(None));
    store.expire(SystemTime::now()).await.unwrap();
    assert!(!path.exists());

    set(&store, "key", b"value").await.unwrap();
    for file in fs::read_dir(path.parent().unwrap()).unwrap() {
        assert_eq!(file.unwrap().metadata().unwrap().mode() & 0o777, 0o600);
    }
    drop(store);
    assert_eq!((pragma(path, "user_version"), pragma(path, "application_id")), (1, u32::from_be_bytes(*b"HKWL")));
    assert_eq!(get(&SqliteStore::new(path), "key").await, Ok(Some(b"value".into())));
}

#[tokio::test]
async fn a_file_that_cannot_be_used_is_named_and_left_as_it_was() {
    fn edit(path: &Path, change: fn(&mut Vec<u8>)) {
        let mut bytes = fs::read(path).unwrap();
        change(&mut bytes);
        fs::write(path, bytes).unwrap();
    }
    fn foreign(path: &Path, statements: &str) {
        fs::remove_file(path).unwrap();
        sql(path, statements);
    }
    type Damage = fn(&Path);
    let cases: [(Damage, &str); 9] = [
        (|path| sql(path, "PRAGMA user_version = 2"), "format 2, which is from a newer Hookwell"),
        (|path| foreign(path, "CREATE TABLE notes (text)"), "another program's database"),
        (|path| foreign(path, "PRAGMA journal_mode = WAL; CREATE TABLE notes (text)"), "another program's database"),
        (|path| foreign(path, "PRAGMA application_id = -1"), "another program's database"),
        (|path| fs::write(path, "some notes\n").unwrap(), "move it away"),
        (|path| fs::write(path, "x").unwrap(), "move it away"),
        (|path| edit(path, |bytes| bytes[..16].fill(0)), "move it away"),
        (|path| edit(path, |bytes| bytes.truncate(1_300)), "move it away"),
        (|path| edit(path, |bytes| bytes[1_024..].fill(0xaa)), "move it away"),
    ];
    for (case, (damage, expected)) in cases.into_iter().enumerate() {
        let (_folder, path) = scratch();
        set(&SqliteStore::new(&path), "key", b"value").await.unwrap();
        sql(&path, "PRAGMA wal_checkpoint(TRUNCATE)");
        damage(&path);
        let before = fs::read(&path).unwrap();

        let store = SqliteStore::new(&path);
        let results = [get(&store, "key").await.map(drop), set(&store, "key", b"new").await.map(drop)];
        for result in results.into_iter().chain([store.expire(SystemTime::now()).await]) {
            let error = result.expect_err(&format!("case {case}"));
            assert_has(&error, expected);
            assert_has(&error, "state.db");
        }
        drop(store);
        assert!(fs::read(&path).unwrap() == before, "case {case}");

        fs::rename(&path, path.with_extension("old")).unwrap();
        assert_eq!(set(&SqliteStore::new(&path), "key", b"new").await, Ok(Written::Done), "case {case}");
    }
}

#[tokio::test]
async fn a_lock_is_waited_for_and_then_follows_the_failure_policy() {
    let (_folder, path) = scratch();
    let patient = SqliteStore::new(&path).patience(AMPLE);
    set(&patient, "key", b"old").await.unwrap();
    let holder = Connection::open(&path).unwrap();
    holder.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(get(&patient, "key").await, Ok(Some(b"old".into())));

    let rig = Rig::with(|host| host.store(Arc::new(SqliteStore::new(&path).patience(BRIEF))));
    rig.add(guest("counter")).await;
    assert_has(failure(rig.judge("ls").await), "another process holds it");
    rig.add(guest("counter").on_failure(OnFailure::Pass)).await;
    assert_eq!(rig.judge("ls").await, Verdict::Pass);

    let (written, ()) = tokio::join!(biased; set(&patient, "key", b"new"), async { drop(holder) });
    assert_eq!(written, Ok(Written::Done));
}

#[test]
fn stores_that_are_released_together_on_no_file_all_write() {
    for _ in 0..10 {
        let ((_folder, path), start) = (scratch(), Barrier::new(12));
        let runtime = || tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
        std::thread::scope(|scope| {
            for key in 0..12 {
                let (store, start) = (SqliteStore::new(&path).patience(AMPLE), &start);
                scope.spawn(move || {
                    start.wait();
                    runtime().block_on(set(&store, &key.to_string(), b"")).unwrap();
                });
            }
        });
        let keys = runtime().block_on(SqliteStore::new(&path).keys(&space("owner", Scope::Thread, "id"), ""));
        assert_eq!(keys.unwrap().len(), 12);
    }
}

#[tokio::test]
async fn a_full_disk_is_an_error_that_loses_nothing_and_leaves_state_readable() {
    let Some(path) = child::argument() else {
        let (_folder, path) = scratch();
        child::run(&path);
        return assert_eq!(pragma::<String>(&path, "integrity_check"), "ok");
    };
    let value = vec![7; 50_000];
    for key in 0..30 {
        set(&SqliteStore::new(&path), &key.to_string(), &value).await.unwrap();
    }
    // The signal goes to the thread that writes, and would end the process.
    SigSet::from(Signal::SIGXFSZ).thread_block().unwrap();
    let (before, most) = getrlimit(Resource::RLIMIT_FSIZE).unwrap();
    setrlimit(Resource::RLIMIT_FSIZE, fs::metadata(&path).unwrap().len(), most).unwrap();
    let mut written = 30;
    let error = loop {
        match set(&SqliteStore::new(&path), &written.to_string(), &value).await {
            Ok(_) => written += 1,
            Err(error) => break error,
        }
    };
    assert_has(error, "cannot use the state in");

    let store = SqliteStore::new(&path);
    for key in 0..=written {
        assert_eq!(get(&store, &key.to_string()).await.map(|it| it == Some(value.clone())), Ok(key < written));
    }
    setrlimit(Resource::RLIMIT_FSIZE, before, most).unwrap();
    assert_eq!(set(&store, "again", &value).await, Ok(Written::Done));
}

#[tokio::test]
async fn the_log_stays_small_over_many_short_lives() {
    let (folder, path) = scratch();
    for life in 0..200 {
        set(&SqliteStore::new(&path), "key", life.to_string().as_bytes()).await.unwrap();
        assert!(fs::metadata(folder.path().join("state.db-wal")).unwrap().len() < 320 << 10, "life {life}");
    }
}

#[tokio::test]
async fn a_kill_at_any_moment_loses_nothing_that_was_acknowledged() {
    let value = |count: u32| count.to_string().repeat(2_000).into_bytes();
    if let Some(path) = child::argument() {
        println!("\nwrote 0");
        let mut store = SqliteStore::new(&path);
        // Ends by itself only if the parent has gone.
        for count in 1..100_000 {
            set(&store, &count.to_string(), &value(count)).await.unwrap();
            println!("wrote {count}");
            if count % 4 == 0 {
                store = SqliteStore::new(&path);
            }
        }
        return;
    }
    let mut seed = 1_u32;
    let mut below = |bound: u32| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 8) % bound
    };
    for round in 0..40 {
        let (_folder, path) = scratch();
        let mut writer = child::command(&path).stdout(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(writer.stdout.take().unwrap()).lines();
        let mut counts = lines.filter_map(|line| line.ok()?.strip_prefix("wrote ")?.parse::<u32>().ok());
        // Half of the kills come while the file is being set up.
        let reached = counts.nth(if round % 2 == 0 { 0 } else { below(40) as usize }).expect("the child writes");
        std::thread::sleep(Duration::from_micros(below(4_000).into()));
        writer.kill().unwrap();
        writer.wait().unwrap();

        let (acknowledged, store) = (counts.last().unwrap_or(reached), SqliteStore::new(&path));
        for count in 1..=acknowledged + 1 {
            let held = get(&store, &count.to_string()).await.unwrap();
            assert!(held == Some(value(count)) || (count > acknowledged && held.is_none()), "round {round}: {count}");
        }
        assert_eq!(set(&store, "after", b"").await, Ok(Written::Done), "round {round}");
        assert_eq!(pragma::<String>(&path, "integrity_check"), "ok", "round {round}");
    }
}
