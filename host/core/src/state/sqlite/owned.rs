//! All that one owner holds, for a user who looks at it or deletes it.

use rusqlite::TransactionBehavior;
use rusqlite::types::Type;

use super::SqliteStore;
use crate::state::{Space, StoreError};

impl SqliteStore {
    /// Each of an owner's keys with its value, in all scopes.
    pub async fn entries(&self, owner: &str) -> Result<Vec<(Space, String, Vec<u8>)>, StoreError> {
        let sql = "SELECT scope, id, key, value FROM entries WHERE owner = ? ORDER BY scope, id, key";
        let entry = |row: &rusqlite::Row<'_>| {
            let scope = row.get::<_, String>(0)?.parse();
            let scope = scope.map_err(|it| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, Box::new(it)))?;
            Ok((Space { owner: owner.into(), scope, id: row.get(1)? }, row.get(2)?, row.get(3)?))
        };
        self.existing(|connection| connection.prepare(sql)?.query_map([owner], entry)?.collect()).await
    }

    /// Deletes them all at once, and tells how many there were.
    pub async fn forget(&self, owner: &str) -> Result<usize, StoreError> {
        self.existing(|connection| {
            let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            let count = transaction.execute("DELETE FROM entries WHERE owner = ?", [owner])?;
            transaction.execute("DELETE FROM owners WHERE owner = ?", [owner])?;
            transaction.commit().map(|()| count)
        })
        .await
    }
}
