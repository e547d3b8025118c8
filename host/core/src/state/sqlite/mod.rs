//! State in a SQLite file, which many processes may share.

mod journal;
mod open;
mod owned;

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, SystemTime};

use async_trait::async_trait;
use rusqlite::{Connection, ErrorCode, OptionalExtension, TransactionBehavior, ffi, params};

use super::{Space, Store, StoreError, Write, Written, expires};
use crate::patience::Patience;
use crate::{Scope, disk, lock};

/// SQLite's own busy handler backs off, and starves under contention. It would also block the runtime.
const RETRY_AFTER: Duration = Duration::from_millis(1);
/// How many scopes expire in one transaction, during which no other process can write.
const BATCH: i64 = 100;

/// A [`Store`] in a SQLite file. What was written survives the death of the
/// process at any moment; a loss of power may take the last writes, never the file.
///
/// The file is opened on first use and made on the first write. One that is
/// damaged, another program's or from a newer Hookwell is left as it is.
pub struct SqliteStore {
    path: PathBuf,
    patience: Duration,
    connection: Mutex<Option<Connection>>,
}

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] std::io::Error),
    #[error("it is another program's database")]
    Foreign,
    #[error("it has format {0}, which is from a newer Hookwell")]
    Newer(i64),
}

impl SqliteStore {
    /// A store in this file. It waits up to 10 s for another process's lock.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), patience: Duration::from_secs(10), connection: Mutex::new(None) }
    }

    /// Sets how long to wait for another process's lock.
    #[must_use]
    pub fn patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// Reads the whole file, if there is one, and fails if any of it is damaged.
    pub async fn check(&self) -> Result<(), StoreError> {
        let corrupt = |found| rusqlite::Error::SqliteFailure(ffi::Error::new(ffi::SQLITE_CORRUPT), Some(found));
        self.existing(|connection| match connection.query_row("PRAGMA quick_check(1)", [], |row| row.get(0))? {
            Some::<String>(found) if found != "ok" => Err(corrupt(found)),
            _ => Ok(()),
        })
        .await
    }

    /// Runs `work` on the file if there is one. A file that is not there holds nothing.
    async fn existing<T: Default>(
        &self,
        work: impl Fn(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        let missing = lock(&self.connection).is_none() && disk::exists(&self.path).is_ok_and(|exists| !exists);
        if missing { Ok(T::default()) } else { self.patiently(work).await }
    }

    /// Runs `work`, and again while the file is locked. No lock is held across an await.
    async fn patiently<T>(&self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T, StoreError> {
        let mut patience = Patience::new(self.patience);
        loop {
            let fault = match self.once(&work) {
                Ok(value) => return Ok(value),
                Err(fault) => fault,
            };
            let code = if let Fault::Sqlite(error) = &fault { error.sqlite_error_code() } else { None };
            let advice = match code {
                Some(ErrorCode::DatabaseBusy) if patience.lasts() => {
                    tokio::time::sleep(RETRY_AFTER).await;
                    continue;
                }
                Some(ErrorCode::DatabaseBusy) => "; another process holds it",
                Some(ErrorCode::NotADatabase | ErrorCode::DatabaseCorrupt) => "; move it away to start with no state",
                _ => "",
            };
            return Err(StoreError::new(format!("cannot use the state in {}: {fault}{advice}", self.path.display())));
        }
    }

    fn once<T>(&self, work: impl Fn(&mut Connection) -> rusqlite::Result<T>) -> Result<T, Fault> {
        let mut slot = lock(&self.connection);
        let connection = match &mut *slot {
            Some(connection) => connection,
            none => none.insert(open::open(&self.path)?),
        };
        Ok(work(connection)?)
    }
}

fn micros(time: SystemTime) -> i64 {
    time.duration_since(SystemTime::UNIX_EPOCH).map_or(0, |since| since.as_micros().try_into().unwrap_or(i64::MAX))
}

fn get(connection: &Connection, space: &Space, key: &str) -> rusqlite::Result<Option<Vec<u8>>> {
    connection
        .prepare_cached("SELECT value FROM entries WHERE scope = ? AND id = ? AND owner = ? AND key = ?")?
        .query_row((space.scope.as_str(), &space.id, &space.owner, key), |row| row.get(0))
        .optional()
}

fn write(connection: &mut Connection, space: &Space, write: Write<'_>) -> rusqlite::Result<Written> {
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let run = |sql, values: &[&dyn rusqlite::ToSql]| transaction.prepare_cached(sql)?.execute(values);
    let total: Option<i64> = transaction
        .prepare_cached("SELECT total FROM owners WHERE owner = ?")?
        .query_row([&space.owner], |row| row.get(0))
        .optional()?;
    let total = match write.decide(get(&transaction, space, write.key)?.as_deref(), total.unwrap_or(0).max(0) as usize)
    {
        Ok(total) => total as i64,
        Err(refusal) => return Ok(refusal),
    };
    let (scope, id, owner, key) = (space.scope.as_str(), &space.id, &space.owner, write.key);
    match write.value {
        Some(value) => {
            let cost = Write::cost(key, value) as i64;
            // Each page that is written makes the log longer, which the next process must read.
            let sql =
                "INSERT INTO entries VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT DO UPDATE SET cost = ?5, value = ?6";
            run(sql, params![scope, id, owner, key, cost, value])?
        }
        None => run(
            "DELETE FROM entries WHERE scope = ? AND id = ? AND owner = ? AND key = ?",
            params![scope, id, owner, key],
        )?,
    };
    run(
        "INSERT INTO owners VALUES (?1, ?2) ON CONFLICT DO UPDATE SET total = ?2 WHERE total != ?2",
        params![owner, total],
    )?;
    if expires(space.scope) {
        run("REPLACE INTO scopes VALUES (?, ?, ?)", params![scope, id, micros(SystemTime::now())])?;
    }
    transaction.commit().map(|()| Written::Done)
}

/// Clears the scopes, given by kind and id, that `select` finds, and tells how many there were.
fn clear(connection: &mut Connection, select: &str, values: impl rusqlite::Params + Copy) -> rusqlite::Result<usize> {
    // Most scopes hold nothing, and then no lock is needed.
    if !connection.prepare_cached(select)?.exists(values)? {
        return Ok(0);
    }
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let scopes: Vec<(String, String)> =
        transaction.prepare_cached(select)?.query_map(values, |row| row.try_into())?.collect::<Result<_, _>>()?;
    for (scope, id) in &scopes {
        for sql in [
            "UPDATE owners SET total = total - freed.cost
             FROM (SELECT owner, sum(cost) AS cost FROM entries WHERE scope = ?1 AND id = ?2 GROUP BY owner) AS freed
             WHERE owners.owner = freed.owner",
            "DELETE FROM entries WHERE scope = ?1 AND id = ?2",
            "DELETE FROM scopes WHERE scope = ?1 AND id = ?2",
        ] {
            transaction.prepare_cached(sql)?.execute((scope, id))?;
        }
    }
    transaction.commit().map(|()| scopes.len())
}

#[async_trait]
impl Store for SqliteStore {
    async fn get(&self, space: &Space, key: &str) -> Result<Option<Vec<u8>>, StoreError> {
        self.existing(|connection| get(connection, space, key)).await
    }

    async fn keys(&self, space: &Space, prefix: &str) -> Result<Vec<String>, StoreError> {
        let sql = "SELECT key FROM entries WHERE scope = ? AND id = ? AND owner = ? AND key >= ? ORDER BY key";
        self.existing(|connection| {
            connection
                .prepare_cached(sql)?
                .query_map((space.scope.as_str(), &space.id, &space.owner, prefix), |row| row.get::<_, String>(0))?
                .take_while(|key| key.as_ref().map_or(true, |key| key.starts_with(prefix)))
                .collect()
        })
        .await
    }

    async fn write(&self, space: &Space, change: Write<'_>) -> Result<Written, StoreError> {
        self.patiently(|connection| write(connection, space, change)).await
    }

    async fn clear(&self, scope: Scope, id: &str) -> Result<(), StoreError> {
        let select = "SELECT scope, id FROM entries WHERE scope = ? AND id = ? LIMIT 1";
        self.existing(|connection| clear(connection, select, (scope.as_str(), id))).await.map(drop)
    }

    async fn touch(&self, scope: Scope, id: &str) -> Result<(), StoreError> {
        let sql = "UPDATE scopes SET used = ? WHERE scope = ? AND id = ?";
        self.existing(|connection| connection.execute(sql, (micros(SystemTime::now()), scope.as_str(), id)).map(drop))
            .await
    }

    async fn expire(&self, cutoff: SystemTime) -> Result<(), StoreError> {
        let select = "SELECT scope, id FROM scopes WHERE used < ? LIMIT ?";
        while self.existing(|connection| clear(connection, select, [micros(cutoff), BATCH])).await? == BATCH as usize {
            // Others get the lock meanwhile, and a caller that gives up here keeps what was done.
            tokio::time::sleep(RETRY_AFTER * 2).await;
        }
        Ok(())
    }
}
