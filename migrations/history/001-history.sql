-- History is a fold over the log: `twin rebuild` remakes all of it.

CREATE TABLE progress (
  id INTEGER PRIMARY KEY CHECK (id = 1),
  value TEXT NOT NULL
);

-- A kind in a namespace, which is '' for a kind that has none.
CREATE TABLE collections (
  collection INTEGER PRIMARY KEY,
  kind TEXT NOT NULL,
  namespace TEXT NOT NULL,
  UNIQUE (kind, namespace)
);

-- One row for each life of a name, from its first record to its deletion. `id` is the sequence of that first record.
CREATE TABLE objects (
  id INTEGER PRIMARY KEY,
  name_key INTEGER NOT NULL,
  collection INTEGER NOT NULL,
  name TEXT NOT NULL,
  -- A UUID as its 16 bytes, anything else as text.
  packed_uid BLOB NOT NULL,
  -- 0 for an object known only from its deletion: it never takes the name from a living one.
  lived INTEGER NOT NULL,
  -- For an Event: hashes of the name and of the uid of what it is about.
  about_key INTEGER,
  about_uid_key INTEGER
);
CREATE INDEX objects_by_name ON objects (name_key, collection);
CREATE INDEX objects_by_subject ON objects (about_key) WHERE about_key IS NOT NULL;

-- One row for each record. A version holds from its sequence up to the object's next row.
CREATE TABLE records (
  sequence INTEGER PRIMARY KEY,
  time_ms INTEGER NOT NULL,
  -- Sequences since the object's first record. SQLite stores a 0 in no bytes.
  age INTEGER,
  object_id INTEGER AS (sequence - age),
  type INTEGER NOT NULL,
  listed INTEGER NOT NULL,
  -- Packed numbers: see ModelCodec.
  model BLOB
);
-- Without first records, which an object's id names.
CREATE INDEX later_records ON records (object_id) WHERE object_id < sequence;

-- The pieces that models share: specs, labels, owners, states. A part's id tells its page and its line.
CREATE TABLE parts (
  page INTEGER PRIMARY KEY,
  -- Deflated.
  json_lines BLOB NOT NULL
);

-- Objects coming into a scope and leaving it: a node, an owner, a namespace. Only a scope's last row grows.
CREATE TABLE memberships (
  scope_key INTEGER NOT NULL,
  first_sequence INTEGER NOT NULL,
  moves BLOB NOT NULL,
  PRIMARY KEY (scope_key, first_sequence)
) WITHOUT ROWID;

-- A scope's members at one sequence, so that a reader need not start from the scope's beginning.
CREATE TABLE open_sets (
  scope_key INTEGER NOT NULL,
  sequence INTEGER NOT NULL,
  object_ids BLOB NOT NULL,
  UNIQUE (scope_key, sequence)
);

CREATE TABLE marks (
  topic TEXT NOT NULL,
  key TEXT NOT NULL,
  sequence INTEGER NOT NULL,
  time_ms INTEGER NOT NULL,
  json TEXT NOT NULL
);
CREATE INDEX marks_by_topic ON marks (topic, sequence);
CREATE INDEX marks_by_key ON marks (topic, key, sequence);

-- One row for each version of a condition. `until_sequence` is 2^53 - 1 while it holds.
CREATE TABLE conditions (
  id TEXT NOT NULL,
  subject TEXT NOT NULL,
  from_sequence INTEGER NOT NULL,
  from_ms INTEGER NOT NULL,
  until_sequence INTEGER NOT NULL,
  until_ms INTEGER,
  due_ms INTEGER NOT NULL,
  -- Set when it ends: whether the clock had reached `due_ms` while it held.
  came_due INTEGER,
  json TEXT NOT NULL
);
CREATE INDEX conditions_by_id ON conditions (id);
CREATE INDEX conditions_by_end ON conditions (until_sequence);
CREATE INDEX conditions_by_subject ON conditions (subject, until_sequence);

CREATE TABLE gaps (
  sequence INTEGER PRIMARY KEY,
  from_ms INTEGER NOT NULL,
  to_ms INTEGER,
  kinds TEXT NOT NULL,
  reason TEXT NOT NULL
);

-- The kinds recorded from this sequence on.
CREATE TABLE covered_kinds (
  sequence INTEGER PRIMARY KEY,
  kinds TEXT NOT NULL
);

-- What people and pipelines did. A Namespace's own edits bear its name as their namespace.
CREATE TABLE edits (
  sequence INTEGER PRIMARY KEY,
  time_ms INTEGER NOT NULL,
  subject_key INTEGER NOT NULL,
  kind TEXT NOT NULL,
  namespace TEXT NOT NULL,
  name TEXT NOT NULL,
  json TEXT NOT NULL
);
CREATE INDEX edits_by_subject ON edits (subject_key);
CREATE INDEX edits_by_namespace ON edits (namespace);

-- Who asked for a write, from the audit webhook. `time_ms` is by the API server's clock.
CREATE TABLE requests (
  sequence INTEGER PRIMARY KEY,
  subject_key INTEGER NOT NULL,
  time_ms INTEGER NOT NULL,
  json TEXT NOT NULL
);
CREATE INDEX requests_by_subject ON requests (subject_key, time_ms);
