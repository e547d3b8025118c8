//! The file's format, and how it is opened.

use std::path::Path;
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, TransactionBehavior, ffi};

use super::Fault;
use super::journal::Journal;
use crate::disk;

/// "HKWL", in the file's `application_id`.
const APPLICATION: i64 = 0x484b_574c;
/// The file's `user_version`.
const FORMAT: i64 = 1;

const SCHEMA: &str = "
    CREATE TABLE entries (
        scope TEXT, id TEXT, owner TEXT, key TEXT, cost INTEGER NOT NULL, value BLOB NOT NULL,
        PRIMARY KEY (scope, id, owner, key)
    ) STRICT;
    CREATE TABLE owners (owner TEXT PRIMARY KEY, total INTEGER NOT NULL) STRICT, WITHOUT ROWID;
    -- `used` is in microseconds since 1970.
    CREATE TABLE scopes (scope TEXT, id TEXT, used INTEGER NOT NULL, PRIMARY KEY (scope, id)) STRICT, WITHOUT ROWID;
";

pub(super) fn open(path: &Path) -> Result<Connection, Fault> {
    create_private(path)?;
    // SQLite takes a file of one byte for an empty one, and writes over it.
    if std::fs::metadata(path)?.len() == 1 {
        return Err(rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_NOTADB), None).into());
    }
    let journal = Journal::fit_for(path)?;
    let (mode, synchronous) = journal.pragmas();
    let flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let mut connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(Duration::ZERO)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.pragma_update(None, "synchronous", synchronous)?;
    if is_empty(&connection.transaction()?)? {
        // Most values are small, and so the log is too.
        connection.execute_batch("PRAGMA page_size = 1024")?;
        connection.pragma_update(None, "journal_mode", mode)?;
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if is_empty(&transaction)? {
            transaction.execute_batch(SCHEMA)?;
            transaction.pragma_update(None, "application_id", APPLICATION)?;
            transaction.pragma_update(None, "user_version", FORMAT)?;
        }
        transaction.commit()?;
    }
    journal.tend(&connection, path);
    Ok(connection)
}

/// Whether the file is still to be set up. Fails if it is neither that nor ours.
fn is_empty(snapshot: &rusqlite::Transaction<'_>) -> Result<bool, Fault> {
    let pragma = |name| snapshot.pragma_query_value(None, name, |row| row.get::<_, i64>(0));
    match (pragma("application_id")?, pragma("user_version")?) {
        (APPLICATION, FORMAT) => Ok(false),
        (APPLICATION, format) if format > FORMAT => Err(Fault::Newer(format)),
        (0, 0) if pragma("schema_version")? == 0 => Ok(true),
        _ => Err(Fault::Foreign),
    }
}

/// SQLite gives its other files this one's permissions.
fn create_private(path: &Path) -> std::io::Result<()> {
    // Closing any descriptor of the file would drop this process's locks on it, so an existing one is not opened.
    if disk::exists(path)? {
        return Ok(());
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    std::fs::create_dir_all(folder)?;
    match tempfile::NamedTempFile::new_in(folder)?.into_temp_path().persist_noclobber(path) {
        Err(failure) if failure.error.kind() != std::io::ErrorKind::AlreadyExists => Err(failure.error),
        _ => Ok(()),
    }
}
