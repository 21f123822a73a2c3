-- One row.
CREATE TABLE identity (cluster TEXT NOT NULL) STRICT;

-- Sealed records. Every segment comes before every record of the tail.
CREATE TABLE segments (
  last_sequence INTEGER PRIMARY KEY,
  first_sequence INTEGER NOT NULL,
  last_time_ms REAL NOT NULL,
  checksum INTEGER NOT NULL,
  data BLOB NOT NULL
) STRICT;

CREATE TABLE tail (
  sequence INTEGER PRIMARY KEY,
  time_ms REAL NOT NULL,
  checksum INTEGER NOT NULL,
  line TEXT NOT NULL
) STRICT;

-- Records that follow a hole: a replica fell behind its topic and never saw the sequences before them.
CREATE TABLE skips (sequence INTEGER PRIMARY KEY) STRICT;

CREATE TABLE resume_versions (kind TEXT PRIMARY KEY, version TEXT NOT NULL) STRICT, WITHOUT ROWID;

-- Apart from the records, so that a trim forgets none.
CREATE TABLE imports (digest TEXT PRIMARY KEY) STRICT, WITHOUT ROWID;

-- Compressed JSON that belongs to a position: the baseline, the survivors of a trim under way, the writer's summary.
CREATE TABLE documents (
  name TEXT PRIMARY KEY,
  sequence INTEGER NOT NULL,
  time_ms REAL NOT NULL,
  checksum INTEGER NOT NULL,
  data BLOB NOT NULL
) STRICT;
