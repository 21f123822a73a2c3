-- What receivers have been told is not a fold over the log, so it has a file of its own, which a rebuild leaves alone.

-- The alerts whose end each receiver is still owed.
CREATE TABLE firing (
  receiver TEXT NOT NULL,
  cluster TEXT NOT NULL,
  finding_id TEXT NOT NULL,
  alert TEXT NOT NULL,
  PRIMARY KEY (receiver, cluster, finding_id)
) STRICT;

-- Each receiver's queue, whose first row is its cursor.
-- A row gets its message_id before the first attempt, and leaves when that message is accepted.
CREATE TABLE notices (
  position INTEGER PRIMARY KEY AUTOINCREMENT,
  receiver TEXT NOT NULL,
  queued_ms INTEGER NOT NULL,
  message_id TEXT,
  notice TEXT NOT NULL
) STRICT;

CREATE INDEX notices_in_order ON notices (receiver, position);
CREATE INDEX notices_by_age ON notices (receiver, queued_ms);
CREATE INDEX notices_by_message ON notices (receiver, message_id) WHERE message_id IS NOT NULL;
