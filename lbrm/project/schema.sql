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
  drawn_in_round INTEGER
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

CREATE TABLE decisions (
  id INTEGER PRIMARY KEY,
  line INTEGER NOT NULL REFERENCES lines,
  value INTEGER NOT NULL,
  class TEXT,
  is_blind INTEGER NOT NULL,
  decided_by TEXT NOT NULL,
  decided_at TEXT NOT NULL
);
CREATE INDEX decisions_by_line ON decisions (line);
CREATE INDEX decisions_by_value ON decisions (value);

-- Each line's latest decision, unless that was an undo.
CREATE VIEW standing AS
SELECT * FROM decisions AS own
WHERE class IS NOT NULL AND id = (SELECT max(id) FROM decisions WHERE line = own.line);

CREATE TABLE rounds (
  number INTEGER PRIMARY KEY,
  learned_at TEXT NOT NULL,
  last_decision INTEGER NOT NULL,
  is_set_aside INTEGER NOT NULL DEFAULT 0
);
