-- Version 1 of a project's database. docs/project-format.md describes it.

CREATE TABLE settings (
  name TEXT PRIMARY KEY,
  value TEXT NOT NULL
);

CREATE TABLE batches (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL UNIQUE,
  hash TEXT NOT NULL,
  added_at TEXT NOT NULL,
  rows INTEGER NOT NULL,
  is_whole INTEGER NOT NULL,
  queue TEXT NOT NULL,
  audit_rows INTEGER NOT NULL,
  picture TEXT,
  decimal TEXT,
  drawn_for TEXT
);

CREATE TABLE rows (
  batch INTEGER NOT NULL REFERENCES batches,
  start INTEGER NOT NULL,
  identities BLOB NOT NULL,
  cells BLOB,
  numbers BLOB,
  PRIMARY KEY (batch, start)
);

CREATE TABLE pictures (
  batch INTEGER NOT NULL REFERENCES batches,
  name TEXT NOT NULL,
  content BLOB NOT NULL,
  PRIMARY KEY (batch, name)
);

CREATE TABLE lines (
  id INTEGER PRIMARY KEY,
  batch INTEGER NOT NULL REFERENCES batches,
  row INTEGER NOT NULL,
  value INTEGER NOT NULL,
  queue TEXT NOT NULL,
  source TEXT NOT NULL,
  position INTEGER NOT NULL,
  rows INTEGER NOT NULL,
  draws TEXT NOT NULL,
  rank INTEGER NOT NULL,
  place INTEGER,
  answer TEXT NOT NULL,
  candidates TEXT NOT NULL,
  UNIQUE (queue, source, position)
);
CREATE INDEX lines_in_order ON lines (batch, place);
CREATE INDEX lines_by_value ON lines (value);

CREATE TABLE classifications (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  number INTEGER NOT NULL UNIQUE,
  made_at TEXT NOT NULL,
  round INTEGER,
  hierarchy TEXT NOT NULL,
  aliases TEXT NOT NULL,
  places TEXT NOT NULL
);

CREATE TABLE decisions (
  id INTEGER PRIMARY KEY,
  line INTEGER NOT NULL REFERENCES lines,
  classification INTEGER NOT NULL REFERENCES classifications (number),
  class TEXT,
  decided_by TEXT NOT NULL,
  decided_at TEXT NOT NULL,
  is_blind INTEGER NOT NULL,
  settles INTEGER NOT NULL DEFAULT 0,
  undoes INTEGER REFERENCES decisions,
  remarks TEXT NOT NULL DEFAULT ''
);
CREATE INDEX decisions_by_line ON decisions (line);
CREATE INDEX decisions_undone ON decisions (undoes) WHERE undoes NOT NULL;

-- Derived from the decisions, in the transaction that adds one.
CREATE TABLE resolutions (
  line INTEGER PRIMARY KEY REFERENCES lines,
  batch INTEGER NOT NULL,
  value INTEGER NOT NULL,
  state TEXT NOT NULL,
  class TEXT NOT NULL,
  choices TEXT NOT NULL,
  is_blind INTEGER NOT NULL,
  people INTEGER NOT NULL,
  decided_by TEXT NOT NULL,
  decided_at TEXT NOT NULL,
  remarks TEXT NOT NULL,
  decision INTEGER NOT NULL
);
CREATE INDEX resolutions_by_batch ON resolutions (batch);
CREATE INDEX resolutions_by_value ON resolutions (value);
CREATE INDEX resolutions_by_state ON resolutions (state, decision);
CREATE INDEX resolutions_by_people ON resolutions (people);

CREATE TABLE index_entries (
  text TEXT NOT NULL,
  classification INTEGER NOT NULL REFERENCES classifications (number),
  class TEXT NOT NULL
);

CREATE TABLE rounds (
  number INTEGER PRIMARY KEY,
  learned_at TEXT NOT NULL,
  last_decision INTEGER NOT NULL,
  is_set_aside INTEGER NOT NULL DEFAULT 0
);
