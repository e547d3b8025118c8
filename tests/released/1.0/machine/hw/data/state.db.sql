PRAGMA journal_mode = wal;
PRAGMA application_id = 1212897100;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE entries (
        scope TEXT, id TEXT, owner TEXT, key TEXT, cost INTEGER NOT NULL, value BLOB NOT NULL,
        PRIMARY KEY (scope, id, owner, key)
    ) STRICT;
INSERT INTO "entries" VALUES('thread','["claude","kept"]','released-wit@file:/hookwell-released/released.wasm','last',78,X'72656D656D6265726564');
CREATE TABLE owners (owner TEXT PRIMARY KEY, total INTEGER NOT NULL) STRICT, WITHOUT ROWID;
INSERT INTO "owners" VALUES('released-wit@file:/hookwell-released/released.wasm',78);
CREATE TABLE scopes (scope TEXT, id TEXT, used INTEGER NOT NULL, PRIMARY KEY (scope, id)) STRICT, WITHOUT ROWID;
INSERT INTO "scopes" VALUES('thread','["claude","kept"]',1798275866164367);
COMMIT;
